"""Any stream cipher in ECRYPT's interface as a contestant."""

import os
import random
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from salsalab.bench.answers import Answer, xor
from salsalab.bench.contestants import SET_KEY_AND_NONCE, Case, Contestant, Loop
from salsalab.bench.ecrypt_build import INTERFACES, EcryptProgram
from salsalab.bench.profilers import Run, profile_c
from salsalab.bench.timer import WrongOutput
from salsalab.handin.c.program import UNWRITTEN
from salsalab.handin.calls import Misbehaved, Obstacle
from salsalab.handin.sources import Sources, sources_in
from salsalab.toolchain.compiler import CompileError
from salsalab.toolchain.library import Unavailable, folder
from salsalab.verify.ecrypt import read_ecrypt
from salsalab.verify.known import KnownAnswer

_LONGEST = 1 << 24  # a message crosses to the child as text
_OTHER_NAME = re.compile(r'#\s*define\s+ECRYPT_NAME\s+"(?!(?i:salsa|chacha))')


def trivium(level: str = "-O2") -> Contestant:
    """Our example of the interface, in `native/examples/trivium`."""
    place = folder("native") / "examples" / "trivium"
    [sources] = sources_in(place)
    return ecrypt_contestants(sources, "example", [level], "", place / "trivium.test-vectors")[0]


def other_cipher_in(submission: Any, has_vectors: bool) -> Sources | None:
    """Its C, if that is in ECRYPT's interface and is not for the checker to judge."""
    if isinstance(submission, str | os.PathLike):
        with suppress(Obstacle, OSError):  # the checker will say what is wrong
            path = Path(os.path.realpath(Path(submission).expanduser(), strict=True))
            for sources in sources_in(path):
                if sources.language == "C" and "ECRYPT_" in sources.text:
                    beside = (f for name in INTERFACES.values() for f in sources.root.glob(name))
                    text = sources.text + "".join(f.read_text("latin-1") for f in beside)
                    if has_vectors or _OTHER_NAME.search(text):
                        return sources
    if has_vectors:
        raise ValueError(f"vectors are for C in ECRYPT's interface, and {submission} has none")
    return None


def ecrypt_contestants(
    sources: Sources,
    name: str,
    levels: Sequence[str],
    flags: str,
    vectors: str | os.PathLike[str] | None,
) -> list[Contestant]:
    known = [] if vectors is None else read_ecrypt(vectors, any_cipher=True)
    with _blaming(name):
        versions = list(EcryptProgram(sources, flags).versions)
    found = []
    for file, level in product(versions, levels):
        label = name + f" {file}" * (len(versions) > 1) + f" {level}" + " (unchecked)" * (not known)
        with _blaming(label):
            found.append(_Version(label, sources, flags, file, level).contestant(known))
    return found


class _Version:
    """One file's cipher at one level."""

    def __init__(self, label: str, sources: Sources, flags: str, file: str, level: str) -> None:
        self._label, self._sources, self._flags, self._file = label, sources, flags, file
        self._program = self._built(level)
        self._last = SET_KEY_AND_NONCE, b""

    def _built(self, level: str) -> EcryptProgram:
        program = EcryptProgram(self._sources, f"{self._flags} {level}")
        program.link(self._file)
        return program

    def contestant(self, known: Sequence[KnownAnswer]) -> Contestant:
        answer = self._checked_answer(known) if known else self._unchecked_answer()

        def for_profiler(level: str) -> Run:
            return self._built(level).for_profiler(answer.key, answer.nonce)

        source = self._sources.texts[self._sources.root / self._file]
        return Contestant(
            f"{answer.cipher}, {self._label}",
            self._encrypt,
            family="",
            rounds=0,
            again=self._again,
            checks_itself=not known,
            library=self._label,
            other_cipher=answer,
            start=self._start,
            looped_in="C",
            profiler=partial(profile_c, for_profiler, source),
            note=f"{8 * len(answer.key)}-bit key, {8 * len(answer.nonce)}-bit nonce",
        )

    def _unchecked_answer(self) -> Answer:
        program, rng = self._program, random.Random(0)
        if not (sizes := list(product(program.key_sizes, program.nonce_sizes))):
            raise Obstacle("Its header allows no key and nonce of up to 256 whole bytes.")
        key, nonce = map(rng.randbytes, max(sizes, key=_preference))
        return Answer(program.cipher, key, nonce, partial(self._output, key, nonce), _LONGEST)

    def _checked_answer(self, known: Sequence[KnownAnswer]) -> Answer:
        """Every vector must pass. The longest of the preferred sizes then vouches for packets."""
        program = self._program
        allowed = set(product(program.key_sizes, program.nonce_sizes))
        if not (usable := [each for each in known if _sizes(each) in allowed]):
            raise Obstacle(f"No vector has a key and nonce of sizes that {program.cipher} takes.")
        for vector in usable:
            stream = self._output(vector.key, vector.nonce, bytes(vector.length))
            if fault := vector.mismatch_in(stream):
                raise WrongOutput(f"{self._label} fails its vectors; not timed. {fault}")
        best = max(usable, key=lambda vector: (_preference(_sizes(vector)), vector.length))
        stream = self._output(best.key, best.nonce, bytes(best.length))

        def ciphertext(message: bytes) -> bytes:
            beyond = self._output(best.key, best.nonce, message)[len(stream) :]
            return xor(message[: len(stream)], stream) + beyond

        return Answer(program.cipher, best.key, best.nonce, ciphertext, _LONGEST)

    def _encrypt(self, key: bytes, nonce: bytes, message: bytes, output: bytearray) -> None:
        self._start(key, nonce, Case(SET_KEY_AND_NONCE, len(message)))(message, output, 1)

    def _output(self, key: bytes, nonce: bytes, message: bytes) -> bytes:
        self._encrypt(key, nonce, message, output := bytearray(len(message)))
        return bytes(output)

    def _start(self, key: bytes, nonce: bytes, case: Case) -> Loop:
        with _blaming(self._label):
            self._program.start(key, nonce, case)

        def loop(message: bytes, output: bytearray, times: int) -> None:
            self._last = case.setup, message
            with _blaming(self._label):
                output[:], _ = self._program.packets(case.setup, message, times)
            if bytes([UNWRITTEN] * 8) in output:
                raise WrongOutput(f"{self._label} leaves some of {len(output):,} bytes unwritten")

        return loop

    def _again(self, times: int) -> float:
        with _blaming(self._label):
            return self._program.packets(*self._last, times)[1]


def _sizes(vector: KnownAnswer) -> tuple[int, int]:
    return len(vector.key), len(vector.nonce)


def _preference(sizes: tuple[int, int]) -> tuple[int, int]:
    """A key as near to Salsa20's 32 bytes as may be, and a nonce as near to the key's size."""
    key, nonce = sizes
    return -abs(key - 32), -abs(nonce - key)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (Obstacle, CompileError) as obstacle:
        raise Unavailable(f"{name} cannot be timed. {obstacle}") from None
    except Misbehaved as error:
        raise WrongOutput(f"{name} {error.text}\n{error.printed[-400:]}".strip()) from None
