"""What a contestant's output must be, to its last byte."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from salsalab.bench.timer import WrongOutput
from salsalab.spec.variant import Variant
from salsalab.stream import CIPHERS

KEY, NONCE = bytes(range(32)), bytes(range(32, 40))
MAX_SIZE = 1 << 30

_DIGESTED = 1 << 20
# cipher: (key, nonce, the SHA-256 of that much keystream). No library that we time for the cipher
# made its digest: the first two are PyCryptodome's, the rest from the code submitted to eSTREAM.
_DIGESTS = {
    "AES-128-CTR": (  # the key and counter of NIST SP 800-38A, F.5.1
        "2b7e151628aed2a6abf7158809cf4f3c",
        "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff",
        "a90425bae2e9cc5562ef1b19fe0389b3ef958bbdb70678c468dfbec68b3cde7d",
    ),
    "RC4": (  # a key of RFC 6229
        "0102030405060708090a0b0c0d0e0f10",
        "",
        "18bed12e1271f22506d07929eaf01cccc29f286b4381873a0139b32a374e18d6",
    ),
    "HC-256": (
        "00" * 32,
        "00" * 32,
        "f97f5877479906f7bc73e85893428ff0940144aca8b85848232d1815a17fe8b4",
    ),
    "Rabbit": (
        "00" * 16,
        "00" * 8,
        "b05b66b6d44f1ed1ce3c2c9fe3cd8cd6cfc39eb3a33dbcf44aaa1a0e5f445132",
    ),
    "Sosemanuk": (
        "a7c083feb7",
        "00112233445566778899aabbccddeeff",
        "5e019d79f61e0a7a9b234d2013fe3fcc3a1e82eabcbdca3fc378365d8a1e4ecf",
    ),
}


@dataclass(frozen=True)
class Answer:
    """A cipher, the key and nonce that it is timed with, and what it makes of a message."""

    cipher: str
    key: bytes
    nonce: bytes
    ciphertext: Callable[[bytes], bytes]
    longest: int = MAX_SIZE


@cache
def defined_answer(variant: Variant) -> Answer:
    return Answer(str(variant), KEY, NONCE, partial(_by_definition, variant))


def _by_definition(variant: Variant, message: bytes) -> bytes:
    """From the numpy backend, which shares no code with the C, held to the definition at both
    ends. The definition alone would need minutes for a large message."""
    cipher = CIPHERS[variant.design.name](KEY, NONCE, rounds=int(variant.rounds), backend="numpy")
    result = cipher.encrypt(message)
    for block in (0, (len(message) - 1) // 64):
        piece = slice(64 * block, 64 * block + 64)
        if result[piece] != xor(message[piece], variant.keystream(KEY, NONCE, 64, block)):
            raise WrongOutput("the numpy backend disagrees with the definition")
    return result


def digested_answer(
    cipher: str, library: str, encrypt: Callable[[bytes, bytes, bytes, bytearray], object]
) -> Answer:
    """For a cipher that we do not implement. The library makes one long keystream, which must
    have the digest that other implementations give, and that is then the answer for any packet."""
    key, nonce, digest = map(bytes.fromhex, _DIGESTS[cipher])

    @cache
    def keystream() -> bytes:
        encrypt(key, nonce, bytes(_DIGESTED), stream := bytearray(_DIGESTED))
        if hashlib.sha256(stream).digest() != digest:
            raise WrongOutput(f"{cipher}, {library} fails its known answer; not timed")
        return bytes(stream)

    return Answer(cipher, key, nonce, lambda message: xor(message, keystream()), _DIGESTED)


def xor(message: bytes, keystream: bytes) -> bytes:
    text, stream = (np.frombuffer(data, np.uint8, len(message)) for data in (message, keystream))
    return bytes(text ^ stream)
