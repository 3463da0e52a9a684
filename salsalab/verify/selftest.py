"""Every backend against the published values, and against the definition on random input."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from salsalab import backends
from salsalab.nacl import in_c, in_python
from salsalab.spec.family import FAMILIES
from salsalab.spec.variant import Variant
from salsalab.stream import ChaCha20
from salsalab.vectors import published
from salsalab.verify.known import KnownAnswer, known_answers


@dataclass(frozen=True)
class Outcome:
    family: str
    backend: str
    cases: int
    failures: tuple[str, ...]


def self_test(
    backend: str | None = None,
    random_cases: int = 20,
    vectors: Sequence[KnownAnswer] = (),
    seed: int = 0,
) -> list[Outcome]:
    """Test one backend, or all that run here. `vectors` adds cases, as from `read_ecrypt`.

    ChaCha's cases include RFC 8439's for Poly1305 and the AEAD. A C backend is tested with the
    C for those, and any other with the Python.
    """
    if random_cases < 0:
        raise ValueError(f"cannot run {random_cases} random cases")
    outcomes = []
    for family, cipher in FAMILIES.items():
        cases = [*known_answers(family), *_random_cases(family, random_cases, seed)]
        cases += [vector for vector in vectors if vector.family == family]
        fastest = backends.load("auto", cipher).name if backend == "auto" else None
        for name in backends.available_backends(family):
            if backend in (None, name) or name == fastest:
                results = [case.mismatch(name) for case in cases]
                results += _rfc_8439(name) if family == "chacha" else []
                outcomes.append(Outcome(family, name, len(results), tuple(filter(None, results))))
    if not outcomes:
        backends.load(str(backend), FAMILIES["salsa"])  # raises, and says why
    return outcomes


def _rfc_8439(backend: str) -> Iterator[str | None]:
    """For each example that is more than a keystream: what went wrong, or None."""
    engine, language = (in_c, "C") if backend.startswith("c-") else (in_python, "Python")
    for case in published("encryption"):
        yield _encryption(case, case["counter"], backend)
    for case in published("poly1305"):
        key, message, tag = _fields(case, "key message tag")
        right = engine.poly1305(key, message) == tag
        yield None if right else f"{case['source']}: the tag from Poly1305 in {language} differs"
    for case in [*published("aead"), *published("aead_decryption")]:
        plaintext, ciphertext, tag, *rest = _fields(case, "plaintext ciphertext tag aad nonce key")
        sealed, opened = bytearray(len(plaintext) + 16), bytearray(len(plaintext))
        engine.seal_aead(memoryview(sealed), plaintext, *rest)
        right = engine.open_aead(memoryview(opened), ciphertext + tag, *rest)
        right = right and sealed == ciphertext + tag and opened == plaintext
        fault = None if right else f"{case['source']}: ChaCha20-Poly1305 in {language} differs"
        yield _encryption(case, 1, backend) or fault  # the engine chooses its own backend


def _encryption(case: dict[str, Any], counter: int, backend: str) -> str | None:
    key, nonce, plaintext, ciphertext = _fields(case, "key nonce plaintext ciphertext")
    right = ChaCha20(key, nonce, counter=counter, backend=backend).encrypt(plaintext) == ciphertext
    return None if right else f"{case['source']}: the ciphertext differs"


def _fields(case: dict[str, Any], names: str) -> list[bytes]:
    return [bytes.fromhex(case[name]) for name in names.split()]


def _random_cases(family: str, count: int, seed: int) -> Iterator[KnownAnswer]:
    rng = random.Random(seed)
    for number in range(count):
        key, nonce = rng.randbytes(rng.choice((16, 32))), rng.randbytes(8)
        rounds, length = rng.choice((8, 12, 20)), rng.randrange(1, 5000)
        counter = rng.choice((0, 2**32 - rng.randrange(40), rng.getrandbits(63)))
        skip = rng.choice((0, rng.randrange(64)))
        stream = Variant(family, rounds).keystream(key, nonce, skip + length, counter)
        pieces = {64 * counter + skip: stream[skip:]}
        yield KnownAnswer(
            f"random case {number} of seed {seed}", family, rounds, key, nonce, pieces
        )
