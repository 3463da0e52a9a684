"""Trying many sets of rotation distances on one quarterround, a set in each vector lane."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial, reduce
from itertools import islice, product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from salsalab.analysis.runner import results
from salsalab.analysis.vector_code import Code, Shape, States, run, shape_of
from salsalab.backends.llvm import SIZE
from salsalab.spec.options import integer
from salsalab.spec.variant import Variant, checked_variant
from salsalab.spec.words import Arx

MAX_SETS = 1 << 22
_TASK = 1 << 13  # sets in one piece of work
_BATCH = 1 << 10  # samples in one call: they stay in the cache, and their squares fit a word


def sweep(
    variant: Variant,
    rotations: Iterable[Sequence[int]] | None = None,
    samples: int = 1 << 14,
    *,
    seed: int = 0,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """A row for each set of `rotations`, or for every set that there is, the best first.

    `diffusion` is how many bits of each output word change, on average, when one input bit of one
    quarterround is flipped. All sets get the same samples, rounded up to a multiple of 1,024.
    """
    sets = _checked_sets(checked_variant(variant), rotations)
    batches = -(-integer("samples", samples, 1, 1 << 24) // _BATCH)
    shape, _ = shape_of(variant)
    distances = _distances_of_gates(variant, sets, shape.rotations)
    piece = partial(_count_changes, shape, batches, integer("the seed", seed, 0, 2**64))
    tasks = [partial(piece, distances[:, at : at + _TASK]) for at in range(0, len(sets), _TASK)]
    count, width = batches * _BATCH, variant.design.width
    mean, mean_square = np.hstack([*results(tasks, len(tasks), executor)]) / count
    variance = np.maximum(mean_square - mean**2, 1 / count)  # at least that of one stray bit
    columns = {"rotations": list(map(tuple, sets.tolist())), "diffusion": mean / width}
    frame = pd.DataFrame(columns | {"stderr": np.sqrt(variance / count) / width})
    return frame.sort_values("diffusion", ascending=False, kind="stable", ignore_index=True)


def _checked_sets(variant: Variant, rotations: Iterable[Sequence[int]] | None) -> NDArray[np.int64]:
    bits, count = variant.word_bits, len(variant.design.rotations)
    given = product(range(bits), repeat=count) if rotations is None else rotations
    if len(listed := list(islice(given, MAX_SETS + 1))) > MAX_SETS:
        raise ValueError(f"there are over {MAX_SETS:,} sets of rotations: choose some")
    with suppress(ValueError):  # ragged
        sets = np.array(listed)
        is_table = sets.shape[1:] == (count,) and (sets.dtype.kind in "ui" or not count)
        if is_table and ((sets >= 0) & (sets < bits)).all():
            return sets.astype(np.int64)
    raise ValueError(
        f"rotations must list sets of {count} integers from 0 to {bits - 1}, "
        f"such as [{variant.distances}]"
    )


def _distances_of_gates(variant: Variant, sets: NDArray[np.int64], gates: int) -> States:
    """A row for each rotation in the quarterround, found by giving it whole columns of sets."""
    found: list[Any] = []

    def ignore(*_: Any) -> None:
        pass

    noting: Arx[Any] = Arx(ignore, lambda _, distance: found.append(distance), ignore, ignore)
    try:
        variant.design.quarterround([None] * variant.design.width, noting, tuple(sets.T))
    except (TypeError, ValueError) as error:
        raise ValueError("to be swept, a quarterround must not branch on its rotations") from error
    rows = [np.broadcast_to(distance, len(sets)) % variant.word_bits for distance in found]
    return np.array(rows, np.uint32).reshape(gates, len(sets))


def _count_changes(shape: Shape, batches: int, seed: int, distances: States) -> NDArray[np.float64]:
    """For each column of distances: the sums of the bits changed, and of their squares."""
    width, bits = shape.schedule.quarterround.words, shape.word_bits
    rng, totals = np.random.default_rng(seed), np.zeros((2, distances.shape[1]))
    for batch in range(batches):
        pairs = rng.integers(1 << bits, size=(_BATCH, 1, width)).repeat(2, axis=1)
        word, bit = np.divmod((batch * _BATCH + np.arange(_BATCH)) % (width * bits), bits)
        pairs[range(_BATCH), 1, word] ^= 1 << bit  # each input bit in turn
        totals += run(_write_changes, shape, pairs.ravel(), totals.shape, distances)
    return totals


def _write_changes(code: Code) -> None:
    """The settings are the pairs of inputs, and the source is the distances."""
    builder, vectors, gates = code.builder, code.vectors, code.shape.schedule.quarterround
    with code.each_batch() as column:
        arx = code.arx(code.load(code.shape.rotations, column))

        def add_a_sample(totals: Sequence[Any], sample: Any) -> list[Any]:
            at = builder.mul(sample, SIZE(2 * gates.words))
            places = [builder.add(at, SIZE(i)) for i in range(2 * gates.words)]
            pair = [vectors.splat(code.setting(place)) for place in places]
            one, twin = gates.run(pair[: gates.words], arx), gates.run(pair[gates.words :], arx)
            counts = [code.intrinsic("llvm.ctpop", v) for v in map(arx.xor, one, twin)]
            changed = reduce(builder.add, counts)
            return list(map(builder.add, totals, [changed, builder.mul(changed, changed)]))

        code.store(vectors.fold(SIZE(_BATCH), add_a_sample, [vectors.constant(0)] * 2), column)
