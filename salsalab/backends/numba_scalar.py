"""The plain loop, compiled by numba.

numba widens 32-bit integers to 64 bits at every operation, so each result is cast back.
"""

from typing import Any

import numpy as np
from numba import njit, types, uint32
from numpy.typing import NDArray

from salsalab.backends.kernel import Kernel
from salsalab.backends.pieces import carrying
from salsalab.spec.family import Family
from salsalab.toolchain.memory import Readable

Words = NDArray[np.uint32]
Bytes = NDArray[np.uint8]

# One signature, or numba would compile again for each mix of writable and read-only arrays.
SIGNATURE = types.void(
    types.Array(uint32, 1, "C", readonly=True, aligned=False),
    types.int64,
    types.Array(types.uint8, 1, "C", readonly=True),
    types.uint8[::1],
)


@njit
def rotl(word: int, n: int) -> Any:
    word = uint32(word)
    return uint32(word << n | word >> 32 - n)


@njit
def salsa_quarterround(x: Words, a: int, b: int, c: int, d: int) -> None:
    x[b] ^= rotl(x[a] + x[d], 7)
    x[c] ^= rotl(x[b] + x[a], 9)
    x[d] ^= rotl(x[c] + x[b], 13)
    x[a] ^= rotl(x[d] + x[c], 18)


@njit
def chacha_quarterround(x: Words, a: int, b: int, c: int, d: int) -> None:
    for first, second in ((16, 12), (8, 7)):
        x[a] += x[b]
        x[d] = rotl(x[d] ^ x[a], first)
        x[c] += x[d]
        x[b] = rotl(x[b] ^ x[c], second)


QUARTERROUNDS = {"salsa": salsa_quarterround, "chacha": chacha_quarterround}


def load(name: str, family: Family) -> Kernel:
    quarterround = QUARTERROUNDS[family.name]
    groups = family.groups[0] + family.groups[1]
    counter = family.counter[0]

    @njit(SIGNATURE, nogil=True)
    def xor_blocks(first: Words, rounds: int, source: Bytes, target: Bytes) -> None:
        state, x = first.copy(), first.copy()
        stream = x.view(np.uint8)
        for start in range(0, len(source), 64):
            for w in range(16):
                x[w] = state[w]
            for _ in range(rounds // 2):
                for a, b, c, d in groups:
                    quarterround(x, a, b, c, d)
            for w in range(16):
                x[w] += state[w]
            for i in range(min(64, len(source) - start)):
                target[start + i] = source[start + i] ^ stream[i]
            state[counter] += 1

    return kernel_from(name, family, xor_blocks)


def kernel_from(name: str, family: Family, compiled: Any) -> Kernel:
    """Wraps a function of SIGNATURE."""

    def xor(block: bytes, rounds: int, source: Readable, target: memoryview) -> None:
        text, result = np.frombuffer(source, np.uint8), np.frombuffer(target, np.uint8)
        compiled(np.frombuffer(block, np.uint32), rounds, text, result)

    return Kernel(name, carrying(family, xor))
