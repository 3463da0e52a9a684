"""Pairs of inputs that differ in chosen bits, and counting the differences in their outputs."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from salsalab.analysis import lanes
from salsalab.analysis.runner import results
from salsalab.spec.variant import Variant, checked_variant

Bit = tuple[int, int]  # (word, bit), with bit 0 the least significant
Masks = tuple[Sequence[int], Sequence[int]]
Output = Literal["rounds", "keystream"]

MAX_SAMPLES = 1 << 50
_TASK = 1 << 22  # samples in one piece of work; it divides 2**32
_CHUNK = 8160  # samples at a time: they stay in the cache, and it is no power of two


def checked_bits(bits: Iterable[Bit], variant: Variant, role: str) -> tuple[Bit, ...]:
    checked_variant(variant)
    try:
        found = tuple((operator.index(word), operator.index(bit)) for word, bit in bits)
    except (TypeError, ValueError):
        raise TypeError(f"{role} must be a list of (word, bit) pairs, like [(7, 31)]") from None
    for word, bit in found:
        if not (0 <= word < 16 and 0 <= bit < variant.word_bits):
            raise ValueError(
                f"{role} has ({word}, {bit}), but words run from 0 to 15 "
                f"and bits from 0 to {variant.word_bits - 1}"
            )
    if not found or len(set(found)) < len(found):
        raise ValueError(f"{role} must name at least one bit, and none twice")
    return found


def checked_count(count: int, role: str) -> int:
    if isinstance(count, str) or count != int(count) or not 1 <= count <= MAX_SAMPLES:
        raise ValueError(f"{role} must be a whole number from 1 to 2**50, not {count}")
    return int(count)


def standard_error(value: ArrayLike, samples: int) -> NDArray[np.float64]:
    """Return the standard error of a bias or correlation that was measured on so many samples.

    The spread is taken as if two more samples had fallen each way (Agresti and Coull's rule), since
    a few that happen to agree do not show that all must.
    """
    tempered = np.asarray(value) * (samples / (samples + 4))
    return np.asarray(np.sqrt((1 - tempered**2) / samples))


def as_mask(bits: Iterable[Bit]) -> list[int]:
    mask = [0] * 16
    for word, bit in bits:
        mask[word] |= 1 << bit
    return mask


def parity(words: lanes.States, bits: Sequence[Bit]) -> lanes.States:
    """For each column, the xor of those bits."""
    total = words[bits[0][0]] >> bits[0][1]
    for word, bit in bits[1:]:
        total ^= words[word] >> bit
    return np.asarray(total & 1)


@dataclass(frozen=True)
class Inputs:
    """Which states an experiment draws from, and what it does to them."""

    variant: Variant
    fixed: tuple[int, ...]  # the words that do not vary
    free: tuple[int, ...]  # all ones in the words that do
    seed: int
    start: float = 0  # the rounds that pass before the experiment begins

    def __post_init__(self) -> None:
        if operator.index(self.seed) < 0:
            raise ValueError(f"the seed cannot be negative, and is {self.seed}")

    @classmethod
    def of_cipher(
        cls, variant: Variant, key: bytes | None, output: Output, seed: int, start: float = 0
    ) -> "Inputs":
        """The variant's constants, a random nonce and counter, and a random or a given key."""
        if output not in ("rounds", "keystream"):
            raise ValueError(f"output must be 'rounds' or 'keystream', not {output!r}")
        if (start := variant.checked_round("start", start)) and output == "keystream":
            raise ValueError("a difference that enters after the start is seen only in 'rounds'")
        design, ones = variant.design, (1 << variant.word_bits) - 1
        fixed = dict(zip(design.constants, variant.constant_words()))
        if key is not None:
            state = variant.state(key, bytes(variant.size_of(design.nonce)))
            fixed = {place: state[place] for place in (*design.constants, *design.key)}
        return cls(
            variant if output == "keystream" else replace(variant, feed_forward=False),
            tuple(fixed.get(place, 0) for place in range(16)),
            tuple(0 if place in fixed else ones for place in range(16)),
            seed,
            start,
        )

    @classmethod
    def at_random(cls, variant: Variant, seed: int, start: float = 0) -> "Inputs":
        """Wholly random states, and the rounds alone."""
        ones, start = (1 << variant.word_bits) - 1, variant.checked_round("start", start)
        return cls(replace(variant, feed_forward=False), (0,) * 16, (ones,) * 16, seed, start)

    def differences(
        self, flip: Sequence[Bit], stream: int, begin: int, end: int, masks: Masks | None = None
    ) -> Iterator[lanes.States]:
        """Samples begin to end. Each flip, and each `stream`, has samples of its own."""
        run = lanes.differences(self.variant, *self._states(flip, stream), self.start, masks)
        chunk = _CHUNK * (8 if masks else 1)  # with masks, the result has just one row
        for first in range(begin, end, chunk):
            yield run(first, min(chunk, end - first))

    def guessed_differences(
        self,
        flip: Sequence[Bit],
        down_to: float,
        observe: Sequence[Bit],
        unknown: Sequence[Bit],
        stream: int,
    ) -> Callable[[int, int], lanes.States]:
        masks = as_mask(observe), as_mask(unknown)
        return lanes.guessed_differences(self.variant, *self._states(flip, stream), down_to, *masks)

    def _states(
        self, flip: Sequence[Bit], stream: int
    ) -> tuple[Sequence[int], Sequence[int], Sequence[int], Sequence[int]]:
        mask = as_mask(flip)
        seed = np.random.SeedSequence(self.seed, spawn_key=(stream, *mask)).generate_state(16)
        return self.fixed, self.free, mask, seed.tolist()


def summed(
    counters: Sequence[Callable[[int, int], Any]], samples: int, executor: Executor | None
) -> list[Any]:
    """For each, the sum of `counter(begin, end)` over runs that cover so many samples."""
    starts = range(0, samples, _TASK)
    tasks = (
        partial(counter, start, min(start + _TASK, samples))
        for counter in counters
        for start in starts
    )
    sums = [0] * len(counters)
    for done, piece in enumerate(results(tasks, len(counters) * len(starts), executor)):
        sums[done // len(starts)] += piece
    return sums


def count_odd(
    inputs: Inputs,
    flip: Sequence[Bit],
    masks: Masks,
    samples: int,
    executor: Executor | None,
    stream: int = 0,
) -> int:
    """In how many samples an odd number of the masked bits are 1, over both twins."""
    return int(summed([partial(_count_odd, inputs, flip, masks, stream)], samples, executor)[0])


def count_each_bit(
    inputs: Inputs, flips: Sequence[Bit], samples: int, executor: Executor | None
) -> NDArray[np.int64]:
    """A row for each flipped bit, a column for each output bit: in how many samples it differs."""
    counts = summed([partial(_count_each_bit, inputs, flip) for flip in flips], samples, executor)
    return np.array([each[:, : inputs.variant.word_bits].ravel() for each in counts])


def _count_odd(
    inputs: Inputs, flip: Sequence[Bit], masks: Masks, stream: int, start: int, stop: int
) -> int:
    chunks = inputs.differences(flip, stream, start, stop, masks)
    return sum(int(np.count_nonzero(chunk)) for chunk in chunks)


def _count_each_bit(inputs: Inputs, flip: Bit, start: int, stop: int) -> NDArray[np.int64]:
    counts = np.zeros((16, 4, 8), np.int64)
    for chunk in inputs.differences([flip], 0, start, stop):
        # Four bits of a word at once, each summed in its own byte, which holds up to 255.
        cuts = np.arange(0, chunk.shape[1], 255)
        for bit in range(8):
            sums = np.add.reduceat(chunk >> bit & 0x01010101, cuts, axis=1, dtype=np.uint32)
            counts[:, :, bit] += sums.view(np.uint8).reshape(16, -1, 4).sum(axis=1, dtype=np.int64)
    return counts.reshape(16, 32)
