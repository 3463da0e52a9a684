"""The one kind of contestant, be it ours, a library's or yours, and how it is checked."""

import timeit
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from salsalab.bench.answers import Answer, defined_answer
from salsalab.bench.profilers import Profiler
from salsalab.bench.timer import WrongOutput
from salsalab.spec.variant import Variant
from salsalab.timing import Stopwatch, clocked

SET_NOTHING, SET_NONCE, SET_KEY_AND_NONCE = range(3)  # as in c/loop.h


@dataclass(frozen=True)
class Case:
    """What one packet costs: its set-up, its length, and the memory of contexts that it visits."""

    setup: int
    length: int
    memory: int = 0


Encrypt = Callable[[bytes, bytes, bytes, bytearray], object]  # (key, nonce, message, output)
Loop = Callable[[bytes, bytearray, int], None]  # (message, output, how many times)
Start = Callable[[bytes, bytes, Case], Loop]  # (key, nonce, case)


@dataclass(frozen=True)
class Contestant:
    """`encrypt(key, nonce, message, output)` sets up with 32 and 8 bytes, and fills `output`."""

    name: str
    encrypt: Encrypt = field(repr=False)
    kind: str = "yours"  # or "Python", "numba", "C", "library": its colour in a chart
    family: str = "salsa"
    rounds: int = 20
    # For code in another process: the seconds for n repeats of its last packet, timed there.
    again: Callable[[int], float] | None = field(default=None, repr=False)
    # For code that must be given another input, such as text: it raises if it is wrong.
    checks_itself: bool = field(default=False, repr=False)
    library: str = ""  # whose code it is, if the name says more than that
    other_cipher: Answer | None = field(default=None, repr=False)  # in place of family and rounds
    # For code that can keep a context. Without it, every packet is a call of `encrypt`.
    start: Start | None = field(default=None, repr=False)
    looped_in: str = "Python"
    profiler: Profiler | None = field(default=None, repr=False)  # if it can be compiled again
    note: str = ""

    @property
    def answer(self) -> Answer:
        return self.other_cipher or defined_answer(Variant(self.family, self.rounds))

    @property
    def cipher(self) -> str:
        return self.answer.cipher


def stopwatches(
    contestants: Sequence[Contestant], message: bytes, case: Case | None = None
) -> list[Stopwatch]:
    """Checks every byte from the very loops that will be timed. With no case, that is `encrypt`."""
    answers = {entry.answer for entry in contestants if not entry.checks_itself}
    expected = {answer: answer.ciphertext(message) for answer in answers}
    output = bytearray(len(message))
    watches = []
    for entry in contestants:
        key, nonce = entry.answer.key, entry.answer.nonce
        # Cleared, or doing nothing would pass on the last one's work.
        np.frombuffer(output, np.uint8).fill(0)
        repeat: Callable[[int], object]
        if case and entry.start:
            repeat = partial(entry.start(key, nonce, case), message, output)
            repeat(2 if case.setup else 1)  # a second packet shows whether the set-up was done
        else:
            repeat = timeit.Timer(partial(entry.encrypt, key, nonce, message, output)).timeit
            repeat(1)
        if not entry.checks_itself and output != expected[entry.answer]:
            raise WrongOutput(f"{entry.name} encrypts {len(message):,} bytes wrongly; not timed")
        watches.append(entry.again or clocked(repeat))
    return watches
