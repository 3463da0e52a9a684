"""A way into somebody's code: a call, what it computes, and how its data stand for ours."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

from salsalab.handin.calls import Misbehaved, Outcome, Request
from salsalab.handin.program import Program
from salsalab.handin.trace import short_name
from salsalab.spec.variant import Variant
from salsalab.spec.words import to_bytes, to_words
from salsalab.verify import definition, pasted
from salsalab.verify.calls import NUMERIC_FORMS, Call
from salsalab.verify.definition import (
    ON_WORDS,
    Case,
    Words,
    each_word_reversed,
    halves_swapped,
    words_reversed,
    xor,
)

# Each is its own inverse. They say how numbers, which have no bytes, stand for our bytes.
ORDERS: dict[str, Callable[[bytes], bytes]] = {
    "little-endian": bytes,
    "big-endian throughout": lambda data: data[::-1],
    "in big-endian words": each_word_reversed,
    "with its last word first": words_reversed,
    "with its halves swapped": halves_swapped,
    "big-endian in each half": lambda data: halves_swapped(data[::-1]),
}
PLAIN, IN_BYTES = "little-endian", "in bytes, not blocks"
WHOLE_RUN = 60_000  # events: enough for a few blocks
_PRINTABLE = bytes(byte if 33 <= byte < 127 else 33 + byte % 94 for byte in range(256))


class Result(NamedTuple):
    """Where the answer is, and how many bytes of something else lie before it and after it."""

    place: str
    before: int = 0
    after: int = 0
    is_swapped: bool = False  # its words hold the message big-endian

    def taken(self, data: bytes) -> bytes:
        data = data[self.before : len(data) - self.after]
        return each_word_reversed(data) if self.is_swapped else data


@dataclass(frozen=True)
class Trial:
    case: Case
    expected: bytes
    got: bytes
    outcome: Outcome
    error: Misbehaved | None = None
    flaw: str = ""  # a fault that the bytes do not show: "wide" words, or the role "changed"

    @property
    def is_right(self) -> bool:
        return not self.error and self.got == self.expected

    @property
    def keystream(self) -> bytes:
        return xor(self.case.message, self.got)


@dataclass(frozen=True)
class Entry:
    program: Program = field(repr=False)
    call: Call
    variant: Variant
    part: str
    result: Result | None = None
    is_declared: bool = False  # the manual fixes this call, so it has only one reading
    key_order: str = PLAIN
    nonce_order: str = PLAIN
    counter_order: str = PLAIN  # or IN_BYTES
    first_block: int = 0
    is_blockwise: bool = False  # it takes a message, but only one block of it
    own: tuple[bytes, bytes] | None = None  # the key and the nonce that it made for itself

    @property
    def name(self) -> str:
        """Return the function's, with its file if another has the same."""
        function = self.call.function
        twins = [other for other in self.program.functions if other.name == function.name]
        return function.name + f" in {short_name(function.file)}" * (len(twins) > 1)

    @property
    def constants(self) -> Words:
        is_short = self.call.key_size == 16 and self.variant.design.short_key
        return self.variant.constant_words(16 if is_short else 32)

    @property
    def takes_counter(self) -> bool:
        return bool(self.call.slot("counter")) or self.call.nonce_size == 16

    @property
    def has_one_size(self) -> bool:
        """Return whether nothing could tell it the length of a message."""
        is_sized = self.call.slot("length") or self.call.form("message") in ("text", "a file name")
        return (
            self.is_blockwise
            or self.part not in ("crypt", "keystream")
            or (self.program.language == "C" and not is_sized)
        )

    def __str__(self) -> str:
        call = self.call
        orders = {"key": self.key_order, "nonce": self.nonce_order}
        remarks = {
            f"the {r} read {o}": call.form(r) in NUMERIC_FORMS for r, o in orders.items()
        } | {
            f"a {call.key_size}-byte key": call.key_size == 16,
            f"a {call.nonce_size}-byte nonce": call.nonce_size in (12, 24),
            "the counter joined to the nonce": call.nonce_size == 16 and self.part != "subkey",
            f"the counter {self.counter_order}": self.counter_order != PLAIN,
            f"starting at block {self.first_block}": self.first_block > 0,
        }
        return "; ".join([str(call), *(text for text, holds in remarks.items() if holds)])

    def readings(self) -> Iterator["Entry"]:
        """Yield every way in which it may be right. ChaCha may start at block 1, as in RFC 8439."""
        keys, nonces = (
            list(ORDERS)[: count if self.call.form(role) in NUMERIC_FORMS else 1]
            for role, count in (("key", 6), ("nonce", 4))
        )
        may_skip = (
            self.variant.family == "chacha"
            and not self.takes_counter
            and self.part in ("crypt", "keystream")
        )
        if self.is_declared:
            yield self
            return
        for start, key, nonce in product(range(1 + may_skip), keys, nonces):
            yield replace(self, key_order=key, nonce_order=nonce, first_block=start)

    def probe(self, length: int = 0) -> Case:
        """Return the input that every call is first tried on. Any form can hold it."""
        call, size = self.call, length or self.call.size
        nonce = (pasted.NONCE + b"w5=Ok8^Ej2~U")[: 8 if call.nonce_size == 16 else call.nonce_size]
        if self.part in ON_WORDS:
            return Case(b"", b"", self.case(0, 0).message)
        given = Case(pasted.KEY[: call.key_size], nonce, pasted.MESSAGE[:size])
        return self._fitted(self._reordered(given))

    def case(self, seed: int, length: int) -> Case:
        """Return a random key and nonce, or state. Byte i of the message is i mod 251."""
        rng, message = random.Random(seed), (bytes(range(251)) * (length // 251 + 1))[:length]
        if self.part in ON_WORDS:
            words = [rng.getrandbits(self.variant.word_bits) for _ in range(self.call.size // 4)]
            return Case(b"", b"", to_bytes(words))
        key, nonce, *_ = self.probe()
        return self._fitted(Case(rng.randbytes(len(key)), rng.randbytes(len(nonce)), message))

    def secrets(self) -> list[tuple[bytes, bytes]]:
        """Return keys and nonces, from the simplest on."""
        key, nonce = map(len, self.probe()[:2])
        counting = bytes(range(key)), bytes(range(32, 32 + nonce))
        chosen = [(bytes(key), bytes(nonce)), counting, (b"\xff" * key, b"\xff" * nonce)]
        return [*chosen, *(self.case(seed, 0)[:2] for seed in (1, 2))]

    def _reordered(self, case: Case) -> Case:
        key, nonce = ORDERS[self.key_order](case.key), ORDERS[self.nonce_order](case.nonce)
        return case._replace(key=key, nonce=nonce)

    def _fitted(self, case: Case) -> Case:
        """Code that takes text gets printable characters; code that takes no message, zeros."""
        if self.part in ON_WORDS:
            return case
        texts = [role for role in ("key", "nonce", "message") if self.call.form(role) == "text"]
        case = case._replace(**{role: getattr(case, role).translate(_PRINTABLE) for role in texts})
        case = case._replace(key=self.own[0], nonce=self.own[1]) if self.own else case
        return case if self.part == "crypt" else case._replace(message=bytes(len(case.message)))

    def state(self, case: Case, block: int = 0) -> Words:
        if self.part in ON_WORDS:
            return to_words(case.message)
        number = case.counter + self.first_block + block
        return definition.input_state(self.variant, case.key, case.nonce, number)

    def expected(self, case: Case) -> bytes:
        moved = case._replace(counter=case.counter + self.first_block)
        return definition.expected(self.variant, self.part, moved)

    def attempt(self, case: Case, observe: int = 0, timeout: float | None = None) -> Trial:
        case = self._fitted(case)
        outcome = self.program.run(self.request(case)._replace(observe=observe), timeout)
        expected, error, notes = self.expected(case), outcome.error, outcome.notes
        got = outcome.results.get(self.result.place) if self.result else None
        if got is None or not self.result:
            said = {"NoneType": "nothing"}.get(kind := notes.get("returned", ""), f"a {kind}")
            error = error or Misbehaved(
                "result", f"returned {said}, where we expected bytes or words"
            )
            return Trial(case, expected, b"", outcome, error)
        got = self.result.taken(got)[: None if self.part == "crypt" else len(expected)]
        flaw = "wide" if "wide" in notes and self.part in ("core", "block") else ""
        for slot in self.call.slots() if self.is_declared else ():
            is_result = str(slot.place) == self.result.place.partition("/")[0]
            if str(slot.place) in notes.get("changed", "") and not is_result and not case.layout:
                flaw = slot.argument.role if slot.argument.role != "context" else flaw
        return Trial(case, expected, got, outcome, error, flaw)

    def request(self, case: Case) -> Request:
        call, variant = self.call, self.variant
        key, nonce, *_ = self._reordered(case)
        if self.own:
            key, nonce, *_ = replace(self, own=None, key_order=PLAIN, nonce_order=PLAIN).probe()
        slot, number = call.slot("counter"), case.counter
        number = 64 * number + case.offset if self.counter_order == IN_BYTES else number
        size = slot.argument.number if slot and slot.argument.number else 8
        counter = ORDERS.get(self.counter_order, bytes)(
            (number % 256**size).to_bytes(size, "little")
        )
        nonce = definition.joined(variant, nonce, counter) if call.nonce_size == 16 else nonce
        data = {
            "key": key,
            "nonce": nonce,
            "counter": counter,
            "constants": to_bytes(self.constants),
        }
        data |= {"rounds": bytes([int(variant.rounds) % 256]), "message": case.message}
        steps = [call.step(number, data) for number in range(len(call.steps) - 1)]
        piece = case.piece or len(case.message)
        for at in range(0, len(case.message), piece) if piece else [0]:
            data["message"] = case.message[at : at + piece]
            steps.append(call.step(-1, data, case.layout == "in place"))
        want = self.result.place if self.result else ""
        return Request(tuple(steps), want, piece, odd=case.layout == "at odd addresses")
