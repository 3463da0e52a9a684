"""One block per lane, with the vector code written by the definition itself (see `llvm.py`).

numba does not find these vectors in the plain loop on its own, so an intrinsic hands them over.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numba.core import cgutils

from salsalab.backends.kernel import Kernel
from salsalab.backends.llvm import LANES, SIZE, WORD, Vector, Vectors, vector_function
from salsalab.backends.numba_scalar import Bytes, Words, kernel_from
from salsalab.spec.family import Family

BATCH = 64 * LANES


def blocks(vectors: Vectors, x: Sequence[Vector]) -> Iterator[Vector]:
    """From a vector for each word to a vector for each block: `native/lanes_transpose.h`."""

    def in_groups(u: Vector, v: Vector, picks: Sequence[int]) -> Vector:
        return vectors.shuffle(u, v, [group + i for group in range(0, LANES, 4) for i in picks])

    words = [(i, LANES + i, i + 1, LANES + i + 1) for i in (0, 2)]
    pairs = [(i, i + 1, LANES + i, LANES + i + 1) for i in (0, 2)]
    rows = [
        [in_groups(in_groups(a, b, w), in_groups(c, d, w), p) for w in words for p in pairs]
        for a, b, c, d in (x[:4], x[4:8], x[8:12], x[12:])
    ]
    for lane in range(LANES):
        j, group = lane % 4, lane - lane % 4
        both = [half + group + i for half in (0, LANES) for i in range(4)]
        top, bottom = (vectors.shuffle(rows[r][j], rows[r + 1][j], both) for r in (0, 2))
        yield vectors.shuffle(top, bottom, range(16))


def write_loop(family: Family, vectors: Vectors, *arguments: Any) -> None:
    first, rounds, source, target, length = arguments
    builder, arx = vectors.builder, vectors.arx
    counter = family.counter[0]
    state = [vectors.splat(vectors.load(first, w, WORD)) for w in range(16)]
    counters = arx.add(state[counter], vectors.constant(list(range(LANES))))
    later_doublerounds = builder.sub(builder.lshr(rounds, SIZE(1)), SIZE(1))
    with cgutils.for_range(builder, builder.udiv(length, SIZE(BATCH))) as loop:
        blocks_done = builder.trunc(builder.mul(loop.index, SIZE(LANES)), WORD)
        state[counter] = arx.add(counters, vectors.splat(blocks_done))
        # Apart from the rest, so that LLVM can lift out of the loop what the counter has not met.
        x = family.doubleround(state, arx)
        z = vectors.repeat(later_doublerounds, lambda y: family.doubleround(y, arx), x)
        for lane, stream in enumerate(blocks(vectors, list(map(arx.add, z, state)))):
            at = builder.add(builder.mul(loop.index, SIZE(BATCH)), SIZE(64 * lane))
            vectors.store(arx.xor(vectors.load(source, at, stream.type), stream), target, at)


def load(name: str, family: Family) -> Kernel:
    xor_whole_batches = vector_function(partial(write_loop, family))

    def xor_blocks(first: Words, rounds: int, source: Bytes, target: Bytes) -> None:
        whole = len(source) - len(source) % BATCH
        if whole:
            xor_whole_batches(first, rounds, source, target)
        if rest := len(source) - whole:
            state = first.copy()
            state[family.counter[0]] += whole // 64
            stream = np.zeros(BATCH, np.uint8)
            xor_whole_batches(state, rounds, stream, stream)
            np.bitwise_xor(source[whole:], stream[:rest], out=target[whole:])

    return kernel_from(name, family, xor_blocks)
