"""Many blocks packed into each Python integer: SIMD with no dependency.

Each "word" given to the definition holds that word of up to 1,024 blocks, in slots of five
bytes. The spare byte catches an addition's carry before it can reach the next slot.
"""

import operator
from functools import cache, lru_cache

from salsalab.backends.kernel import Kernel
from salsalab.backends.pieces import carrying
from salsalab.spec.family import Family
from salsalab.spec.words import Arx, to_words
from salsalab.toolchain.memory import Readable

LANES = 1024
SLOT = 5


@lru_cache(maxsize=8)
def packed_words(lanes: int) -> tuple[Arx[int], int, int]:
    """The arithmetic, the integer with 1 in every slot, and the one with 0, 1, 2, ..."""
    ones = int.from_bytes((1).to_bytes(SLOT, "little") * lanes, "little")
    ramp = int.from_bytes(b"".join(i.to_bytes(SLOT, "little") for i in range(lanes)), "little")
    low_bits = cache(lambda n: ones * ((1 << n) - 1))
    mask = low_bits(32)
    arx: Arx[int] = Arx(
        add=lambda a, b: (a + b) & mask,
        rotl=lambda a, n: (a & low_bits(32 - n)) << n | a >> 32 - n & low_bits(n),
        xor=operator.xor,
        sub=lambda a, b: (a + (b ^ mask) + ones) & mask,
    )
    return arx, ones, ramp


def load(name: str, family: Family) -> Kernel:
    def keystream(block: bytes, rounds: int, first: int, lanes: int) -> bytearray:
        arx, ones, ramp = packed_words(lanes)
        state = [word * ones for word in to_words(block)]
        state[family.counter[0]] += first * ones + ramp
        stream = bytearray(64 * lanes)
        for w, packed in enumerate(family.core(state, rounds, arx)):
            slots = packed.to_bytes(SLOT * lanes, "little")
            for byte in range(4):
                stream[4 * w + byte :: 64] = slots[byte::SLOT]
        return stream

    def xor(block: bytes, rounds: int, source: Readable, target: memoryview) -> None:
        for start in range(0, len(source), 64 * LANES):
            piece = source[start : start + 64 * LANES]
            size = len(piece)
            stream = keystream(block, rounds, start // 64, lanes=(size + 63) // 64)[:size]
            mixed = int.from_bytes(piece, "little") ^ int.from_bytes(stream, "little")
            target[start : start + size] = mixed.to_bytes(size, "little")

    return Kernel(name, carrying(family, xor))
