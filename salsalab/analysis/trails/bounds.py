"""Closing in on the least weight: from above with trails, and from below with proofs."""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import chain, cycle, islice, product

from salsalab.analysis.symmetry import shifts
from salsalab.analysis.trails.clauses import TRUE, Count, at_most
from salsalab.analysis.trails.question import Question
from salsalab.analysis.trails.solver import Solver
from salsalab.analysis.trails.trail import Trail

MAX_WEIGHT = 200  # the solver counts no higher
_COUNTING_CLAUSES = 400_000  # about so many; in a long trail it therefore stops counting sooner
_TURNS_FOR_A_PART = 40


class Bounds:
    def __init__(self, question: Question) -> None:
        self.best: Trail | None = None
        self.lower = 0
        self._question, self._solver = question, Solver(question)
        self._most = MAX_WEIGHT  # of the trails that are still sought
        self._weight: Count = []
        # A pattern spreads both ways from its waist, so with open ends that is best in the middle.
        steps = len(question.cuts) - 1
        edge = (steps - 1) // 2 if question.has_open_ends else 0
        self._waists = range(edge, steps - edge)
        if question.has_open_ends:
            self._solver.model.break_symmetry(shifts(question.variant.design)[1:])

    @property
    def upper(self) -> float:
        return self.best.weight if self.best else math.inf

    def turns(self) -> Iterator[None]:
        """Each is a moment's work. They end when the bounds meet, or pass what can be counted."""
        model = self._solver.model
        yield from self._find_any()
        if self.upper == 0:
            return
        parts = yield from self._weigh_parts()
        *before, self.lower = _least_sums(parts)
        *after, _ = _least_sums(parts[::-1])
        tosses = 1 + sum(len(each) for step in model.tosses for each in step)
        self._most = min(self._most, _COUNTING_CLAUSES // tosses)
        if self.lower <= self._most:
            self._weight, steps = model.weigh(self._most, before, after[::-1])
            yield from self._close_in(steps)

    def _close_in(self, steps: list[Count]) -> Iterator[None]:
        """Between proofs, try trails that are light at a waist: the xor-like ones, and all."""
        levels = dict.fromkeys(product([self._solver.model.as_xor, TRUE], self._waists), 0)
        for kind, waist in cycle(levels):
            while self._ask(at_most(self._weight, self.lower)) is False:
                self.lower += 1
                if self.lower > self._most:
                    return
                yield
            while max(level := levels[kind, waist], self.lower) <= self._most:
                yield
                if (answer := self._ask([kind, *at_most(steps[waist], level)])) is None:
                    break
                levels[kind, waist] += not answer
            if self.lower > self._most:
                return
            yield

    def _ask(self, assumptions: list[int]) -> bool | None:
        """For a trail lighter than the best, which it then becomes."""
        for literal in at_most(self._weight, self._most):
            self._solver.model.require(literal)
        answer = self._solver.ask(assumptions)
        if answer and (found := self._solver.take_trail()).weight < self.upper:
            self.best, self._most = found, min(self._most, found.weight - 1)
        return answer

    def _find_any(self) -> Iterator[None]:
        """Guesses that need no counting: weight 0, and xor-like with one step of weight 0."""
        model = self._solver.model
        free = [[-toss for tosses in step for toss in tosses] for step in model.tosses]
        guesses = [[model.as_xor, *free[step]] for step in self._waists]
        for guess in list(chain(*free)), *guesses, [model.as_xor]:
            self._ask(guess)
            yield
        while not self.best:
            if self._ask([]) is False:
                raise ValueError(f"{self._question.variant} has no trail that meets the conditions")
            yield

    def _weigh_parts(self) -> Generator[None, None, list[int]]:
        """For each two steps in a row, a weight that no trail can cross them under."""
        question, cuts = self._question, self._question.cuts
        # With no inverse a pattern may die out, and the rest of its trail cost nothing.
        if len(cuts) <= 3 or not question.has_open_ends or not question.variant.circuit.has_inverse:
            return [0] * (len(cuts) - 2)
        period = len(question.variant.design.schedule)
        known: dict[Question, int] = {}
        parts = []
        for start, end in zip(cuts, cuts[2:]):
            done = int(start) // period * period
            # A trail that is trivial for a whole period is so throughout; for less it need not be.
            skip = question.skip_trivial and end - start >= period
            variant = replace(question.variant, rounds=end - done)
            part = Question(variant, question.kind, start - done, skip_trivial=skip)
            if part not in known:
                yield from islice((bounds := Bounds(part)).turns(), _TURNS_FOR_A_PART)
                known[part] = bounds.lower
            parts.append(known[part])
        return parts


def _least_sums(parts: list[int]) -> list[int]:
    """Lower bounds for the first step, the first two, and so on, from parts that do not overlap."""
    sums = [0, 0]
    for least in parts:
        sums.append(max(sums[-1], sums[-2] + least))
    return sums[1:]
