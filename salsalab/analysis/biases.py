"""Is the xor of some bits a fair coin? Bits of a difference, or of an input and its output."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Literal

import numpy as np
import pandas as pd

from salsalab.analysis import lanes
from salsalab.analysis.sampling import (
    Bit,
    Inputs,
    Output,
    as_mask,
    checked_bits,
    checked_count,
    count_each_bit,
    count_odd,
    parity,
    standard_error,
)
from salsalab.spec.variant import Variant, checked_variant

MAX_ENUMERATED_BITS = 28


@dataclass(frozen=True)
class Bias:
    """2 Pr[the observed bits of the difference xor to 0] − 1. A fair coin has 0."""

    value: float
    stderr: float
    pairs: int

    def __str__(self) -> str:
        return f"{_with_error(self.value, self.stderr)} on {self.pairs:,} pairs"


@dataclass(frozen=True)
class Correlation:
    """2 Pr[the chosen input and output bits xor to 0] − 1."""

    value: float
    stderr: float
    samples: int

    def __str__(self) -> str:
        return f"{_with_error(self.value, self.stderr)} on {self.samples:,} states"


def bias(
    variant: Variant,
    flip: Iterable[Bit],
    observe: Iterable[Bit],
    pairs: int | Literal["all"] = 1 << 20,
    start: float = 0,
    *,
    seed: int = 0,
    key: bytes | None = None,
    output: Output = "rounds",
    executor: Executor | None = None,
) -> Bias:
    """Measure one bias. Bits are (word, bit), with bit 0 the least significant.

    Each pair has a random nonce and counter and, unless `key` is given, a random key. Like the
    literature it looks at the rounds alone; `output="keystream"` adds the feed-forward.
    The difference enters after `start` rounds, which count among the variant's.
    `pairs="all"` tries every input of a toy. A seed gives one answer, whatever the executor.
    """
    flipped = checked_bits(flip, variant, "flip")
    observed = checked_bits(observe, variant, "observe")
    inputs = Inputs.of_cipher(variant, key, output, seed, start)
    if pairs == "all":
        return _exactly(inputs, flipped, observed)
    return _sampled(inputs, flipped, observed, checked_count(pairs, "pairs"), executor)


def correlation(
    variant: Variant,
    inputs: Iterable[Bit],
    outputs: Iterable[Bit],
    samples: int = 1 << 20,
    start: float = 0,
    *,
    seed: int = 0,
    executor: Executor | None = None,
) -> Correlation:
    """Measure a linear approximation on random states: that the xor of the `inputs`, after `start`
    rounds, equals the xor of the `outputs`, after all of them."""
    before = as_mask(checked_bits(inputs, variant, "inputs"))
    after = as_mask(checked_bits(outputs, variant, "outputs"))
    count = checked_count(samples, "samples")
    odd = count_odd(Inputs.at_random(variant, seed, start), [], (after, before), count, executor)
    return Correlation(*_estimate(odd, count), count)


def scan(
    variant: Variant,
    flips: Iterable[Bit] | None = None,
    pairs: int = 1 << 14,
    *,
    top: int = 10,
    alpha: float = 0.01,
    start: float = 0,
    seed: int = 0,
    key: bytes | None = None,
    output: Output = "rounds",
    executor: Executor | None = None,
) -> pd.DataFrame:
    """The strongest biases from one input bit to one output bit, the strongest first.

    By default it flips each bit of the nonce and counter, which an attacker can choose. Among so
    many, some look biased by luck. So `p` is the chance of a value as large as `found` anywhere in
    the scan (Bonferroni's bound), and `bias` and `stderr` come from 16 times as many fresh pairs.
    A row is `confirmed` if those agree in sign and pass at level `alpha`, again corrected.
    """
    design, bits = checked_variant(variant).design, variant.word_bits
    chosen = product([*design.nonce, *design.counter], range(bits)) if flips is None else flips
    flipped = checked_bits(chosen, variant, "flips")
    count = checked_count(pairs, "pairs")
    if not (top >= 1 and 0 < alpha < 1):
        raise ValueError(f"top must be at least 1 and alpha between 0 and 1, not {top} and {alpha}")
    inputs = Inputs.of_cipher(variant, key, output, seed, start)
    found = 1 - 2 * count_each_bit(inputs, flipped, count, executor) / count
    strongest = np.argsort(-np.abs(found), axis=None, kind="stable")[:top]
    rows = []
    for row, column in zip(*np.unravel_index(strongest, found.shape)):
        flip, observe = flipped[row], divmod(int(column), bits)
        value = found[row, column]
        fresh = _sampled(inputs, [flip], [observe], 16 * count, executor, stream=1)
        again = _chance(fresh.value, fresh.pairs, len(strongest))
        rows.append(
            {"flip": flip, "observe": observe, "found": value}
            | {"p": _chance(value, count, found.size), "bias": fresh.value, "stderr": fresh.stderr}
            | {"confirmed": bool(again < alpha and fresh.value * value > 0)}
        )
    frame = pd.DataFrame(rows)
    frame.attrs.update(comparisons=found.size, pairs=count)
    return frame


def _sampled(
    inputs: Inputs,
    flip: Sequence[Bit],
    observe: Sequence[Bit],
    pairs: int,
    executor: Executor | None,
    stream: int = 0,
) -> Bias:
    odd = count_odd(inputs, flip, (as_mask(observe), as_mask(observe)), pairs, executor, stream)
    return Bias(*_estimate(odd, pairs), pairs)


def _estimate(odd: int, count: int) -> tuple[float, float]:
    """The value and its standard error."""
    value = 1 - 2 * odd / count
    return value, float(standard_error(value, count))


def _with_error(value: float, stderr: float) -> str:
    """Format both to five places, or to as many as keep the error from reading as 0."""
    places = max(5, -math.floor(math.log10(stderr or 1)))
    return f"{value:+.{places}f} ± {stderr:.{places}f}"


def _chance(value: float, pairs: int, comparisons: int) -> float:
    """That one of so many fair coins shows a bias this large."""
    return min(comparisons * math.erfc(abs(value) * math.sqrt(pairs / 2)), 1.0)


def _exactly(inputs: Inputs, flip: tuple[Bit, ...], observe: tuple[Bit, ...]) -> Bias:
    variant, places = inputs.variant, np.flatnonzero(inputs.free)
    free_bits = variant.word_bits * len(places)
    if free_bits > MAX_ENUMERATED_BITS:
        raise ValueError(
            f"2**{free_bits} inputs are over the limit of 2**{MAX_ENUMERATED_BITS}: "
            "use smaller words, a fixed key, or a number of pairs"
        )
    mask = np.array(as_mask(flip), np.uint32)[:, None]
    total, odd = 1 << free_bits, 0
    for first in range(0, total, 1 << 13):
        numbers = np.arange(first, min(first + (1 << 13), total), dtype=np.uint32)
        x = np.array(inputs.fixed, np.uint32)[:, None].repeat(len(numbers), axis=1)
        for i, place in enumerate(places):
            x[place] = numbers >> variant.word_bits * i & inputs.free[place]
        x = lanes.permute(replace(variant, rounds=inputs.start), x)
        finish = partial(lanes.permute, start=inputs.start) if inputs.start else lanes.core
        odd += int(parity(finish(variant, x) ^ finish(variant, x ^ mask), observe).sum())
    return Bias(1 - 2 * odd / total, 0.0, total)
