"""Probabilistic neutral bits: key bits that an attacker may get wrong and still see a bias."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
from numpy.typing import NDArray

from salsalab.analysis import lanes
from salsalab.analysis.runner import results
from salsalab.analysis.sampling import (
    Bit,
    Inputs,
    as_mask,
    checked_bits,
    checked_count,
    parity,
    standard_error,
)
from salsalab.spec.variant import Variant

_TASK = 4000  # samples


@dataclass(frozen=True)
class Neutrality:
    """For each key bit, 2 Pr[getting it wrong leaves the observed difference as it was] − 1.

    Key bit k is bit k mod 32 of the key's word k // 32.
    """

    values: NDArray[np.float64]
    samples: int

    @property
    def stderr(self) -> NDArray[np.float64]:
        return standard_error(self.values, self.samples)

    def above(self, threshold: float) -> list[int]:
        """The key bits that are at least this neutral."""
        return [int(bit) for bit in np.flatnonzero(self.values >= threshold)]


def neutral_bits(
    variant: Variant,
    flip: Iterable[Bit],
    observe: Iterable[Bit],
    after_round: float,
    samples: int = 1 << 14,
    *,
    seed: int = 0,
    executor: Executor | None = None,
) -> Neutrality:
    """How neutral each key bit is for a bias that is observed `after_round` rounds in.

    For a pair of blocks: take off the feed-forward with that key bit wrong, run back to that
    round, and see whether the observed bits of the difference still come out right.
    """
    flipped = checked_bits(flip, variant, "flip")
    observed = checked_bits(observe, variant, "observe")
    after_round = variant.checked_round("after_round", after_round)
    count = checked_count(samples, "samples")
    inputs = Inputs.of_cipher(variant, None, "keystream", seed)
    starts = range(0, count, _TASK)
    piece = partial(_count_spoilt, inputs, flipped, observed, after_round)
    tasks = (partial(piece, start, min(_TASK, count - start)) for start in starts)
    spoilt = np.asarray(sum(results(tasks, len(starts), executor)))
    return Neutrality(1 - 2 * spoilt / count, count)


def _count_spoilt(
    inputs: Inputs,
    flip: tuple[Bit, ...],
    observe: tuple[Bit, ...],
    after_round: float,
    first: int,
    count: int,
) -> NDArray[np.int64]:
    variant = inputs.variant
    arx = variant.operations()
    fixed, free, mask = np.array([inputs.fixed, inputs.free, as_mask(flip)], np.uint32)[:, :, None]
    noise = np.random.default_rng([inputs.seed, first]).integers(
        1 << 32, size=(16, count), dtype=np.uint32
    )
    x = np.hstack([fixed | noise & free, (fixed | noise & free) ^ mask])  # the pairs, side by side
    z = lanes.permute(variant, x)

    def observed(state: lanes.States) -> lanes.States:
        bits = parity(lanes.unpermute(variant, state, after_round), observe)
        return np.asarray(bits[:count] ^ bits[count:])

    truth = observed(z)
    guess, spoilt = z.copy(), []
    for word, bit in product(variant.design.key, range(variant.word_bits)):
        if variant.feed_forward:
            guess[word] = arx.sub(arx.add(z[word], x[word]), x[word] ^ 1 << bit)
        spoilt.append(np.count_nonzero(observed(guess) != truth))
        guess[word] = z[word]
    return np.array(spoilt)
