"""A trail: weighed without the solver, and measured on random states."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from salsalab.analysis.addition import differential_probability, linear_correlation
from salsalab.analysis.biases import Correlation, correlation
from salsalab.analysis.sampling import Bit, Inputs, checked_count, summed
from salsalab.analysis.trails import walk
from salsalab.analysis.trails.question import Kind, Pattern, Question
from salsalab.spec.variant import Variant
from salsalab.spec.words import integers


class Addition(NamedTuple):
    """The differences, or the masks, on two operands and on their sum."""

    round: int  # from 1
    a: int
    b: int
    sum: int
    weight: int


@dataclass(frozen=True)
class Hits:
    """Of so many pairs, those that `arrived` at a trail's end, and those that `followed` it."""

    followed: int
    arrived: int
    pairs: int

    def __str__(self) -> str:
        followed, arrived = (
            f"{count:,} (2^{math.log2(count / self.pairs):.2f})" if count else "none"
            for count in (self.followed, self.arrived)
        )
        return (
            f"of {self.pairs:,} pairs, {followed} followed the trail and {arrived} reached its end"
        )


@dataclass(frozen=True, repr=False)
class Trail:
    """`states` has sixteen words at the start and after each round; None is a word not followed.

    No trail that answers the same question weighs less than `lower_bound`.
    """

    variant: Variant
    kind: Kind
    start: float
    states: tuple[Pattern, ...]
    additions: tuple[Addition, ...]  # those that the trail touches, in order
    sign: int = 1
    has_open_ends: bool = field(default=True, compare=False)  # in the question that it answers
    lower_bound: int = field(default=0, compare=False)

    @property
    def weight(self) -> int:
        return sum(addition.weight for addition in self.additions)

    @property
    def optimal(self) -> bool:
        """Whether it is proved that none is lighter."""
        return self.weight == self.lower_bound

    @property
    def predicted(self) -> float:
        """The probability or the correlation, if the additions were independent."""
        return self.sign * 0.5**self.weight

    @property
    def cuts(self) -> list[float]:
        """How many rounds are done at each of the states."""
        return walk.cuts(self.variant, self.start)

    @property
    def round_weights(self) -> list[int]:
        rounds = map(math.ceil, self.cuts[1:])
        return [sum(each.weight for each in self.additions if each.round == n) for n in rounds]

    def bits(self, state: int) -> list[Bit]:
        """Of `states[state]`, as the (word, bit) pairs that `bias` and `correlation` take."""
        words, places = enumerate(self.states[state]), range(self.variant.word_bits)
        return [(at, bit) for at, word in words for bit in places if (word or 0) >> bit & 1]

    def __repr__(self) -> str:
        parts = " + ".join(map(str, self.round_weights))
        weight = f"{parts} = {self.weight}" if "+" in parts else parts
        begun = f" from round {self.start}" if self.start else ""
        bound = f"none is below {self.lower_bound}" if self.lower_bound else "no bound was proved"
        proved = "optimal" if self.optimal else bound
        proved += "" if self.has_open_ends else " for the ends asked for"
        return f"<{self.kind} trail of {self.variant}{begun}: weight {weight}; {proved}>"

    def measure(
        self,
        samples: int = 1 << 20,
        *,
        real_inputs: bool = False,
        seed: int = 0,
        executor: Executor | None = None,
    ) -> Hits | Correlation:
        """On random states or, for a difference, on `real_inputs`: those with the constants."""
        variant, start = self.variant, self.start
        if self.kind == "linear":
            if real_inputs:
                raise ValueError("a linear trail is measured on random states only")
            ends = self.bits(0), self.bits(-1)
            return correlation(variant, *ends, samples, start, seed=seed, executor=executor)
        inputs = Inputs.at_random(variant, seed, start)
        if real_inputs:
            inputs = Inputs.of_cipher(variant, None, "rounds", seed, start)
        count = checked_count(samples, "samples")
        [hits] = summed([partial(self._count_hits, inputs)], count, executor)
        followed, arrived = map(int, hits)
        return Hits(followed, arrived, count)

    def _count_hits(self, inputs: Inputs, begin: int, end: int) -> NDArray[np.int64]:
        def agreeing(rounds: float, state: Pattern) -> NDArray[np.bool_]:
            """A sample does not depend on the rounds, so each call sees the same pairs."""
            shorter = replace(inputs, variant=replace(inputs.variant, rounds=rounds))
            known = [at for at, word in enumerate(state) if word is not None]
            wanted = np.array([state[at] for at in known], np.uint32)[:, None]
            chunks = shorter.differences(self.bits(0), 0, begin, end)
            return np.concatenate([(chunk[known] == wanted).all(axis=0) for chunk in chunks])

        agrees = list(map(agreeing, self.cuts[1:], self.states[1:]))
        return np.array([np.all(agrees, axis=0).sum(), agrees[-1].sum()])


def replay(question: Question, end: list[int], choices: Iterator[int]) -> Trail:
    """Walk the solver's answer on plain integers, and weigh each addition by its own rule."""
    variant, start, bits = question.variant, question.start, question.variant.word_bits
    additions: list[Addition] = []
    signs: list[int] = []

    def record(step: int, words: tuple[int, int, int], factor: float) -> None:
        if not factor:
            raise RuntimeError(f"the solver chose an impossible addition, {words}")
        signs.append(-1 if factor < 0 else 1)
        if any(words):
            additions.append(Addition(int(start) + step + 1, *words, -int(math.log2(abs(factor)))))

    def join(step: int, _: bool, a: Any, b: Any) -> int | None:
        if not next(is_followed):
            return None
        record(step, (a, b, c := next(choices)), differential_probability(a, b, c, bits))
        return c

    def split(step: int, is_sub: bool, w: int) -> tuple[int, int]:
        u, v = next(choices), next(choices)
        record(step, (u, v, w), linear_correlation(u, v, w, bits))
        at_constant(-is_sub, u ^ w)  # x − y is ~(~x + y), and ~ xors in a word of ones
        return u, v

    def at_constant(value: int, mask: int) -> None:
        signs.append((-1) ** (value & mask).bit_count())

    plain = integers(bits)
    if question.kind == "linear":
        states = walk.backwards(variant, start, end, plain, split, at_constant)
        additions.reverse()
    else:
        is_followed = iter(question.followed)
        arx = replace(
            plain,
            xor=lambda a, b: None if None in (a, b) else a ^ b,
            rotl=lambda a, n: a and plain.rotl(a, n),
        )
        states = walk.forwards(variant, start, end, arx, join)
    ends = zip(question.first + question.last, states[0] + states[-1])
    if any(wanted not in (None, word) for wanted, word in ends):
        raise RuntimeError("the solver's trail does not have the ends that were asked for")
    found = tuple(states), tuple(additions), math.prod(signs)
    return Trail(variant, question.kind, start, *found, question.has_open_ends)
