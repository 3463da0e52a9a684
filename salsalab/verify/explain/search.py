"""Naming a cause: a hypothesis stands only if it reproduces, exactly, what the code returned."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations, product
from typing import Any, NamedTuple

import numpy as np

from salsalab.spec.words import to_words
from salsalab.verify.definition import Words
from salsalab.verify.explain import machine, mistakes, mutations
from salsalab.verify.explain.mistakes import Hypothesis, Mistake, are_compatible, making
from salsalab.verify.explain.model import MASK, Model

_MOST_HITS = 30
_NO_WORD = 0x5A17A20F


class Observation(NamedTuple):
    state: Callable[[Model], Words]  # the input, as a model would lay it out
    output: bytes

    @classmethod
    def of(cls, state: Words, output: bytes) -> "Observation":
        return cls(lambda _: state, output)


class Explanation(NamedTuple):
    mistakes: Hypothesis
    model: Model


def explain(
    correct: Model, observations: Sequence[Observation], batches: Iterable[Sequence[Hypothesis]]
) -> Explanation | None:
    """Return the simplest hypothesis that reproduces every output.

    A model that is wrong anywhere in the state or the rounds gets no word right. So those are
    searched first, at every count of rounds, for a few words in any order; then the rest.
    """
    hits = (hit for batch in batches if batch for hit in _hits(correct, observations[0], batch))
    return next(filter(None, (_finished(correct, observations, hit) for hit in hits)), None)


def _hits(correct: Model, seen: Observation, batch: Sequence[Hypothesis]) -> list[Hypothesis]:
    models = [making(correct, hypothesis) for hypothesis in batch]
    states = [seen.state(model) for model in models]
    output = seen.output[: len(seen.output) // 4 * 4]
    theirs = np.array([*to_words(output), *to_words(output[::-1])])
    x, size = np.array(states).T, len(states[0])
    is_whole = correct.rounds > 2
    found = []
    for done, z in enumerate(
        machine.run(models, states, (2 * correct.rounds + 4) if is_whole else correct.rounds)
    ):
        if not is_whole and done != correct.rounds:
            continue
        z = (z[:size] & MASK).astype(np.int64)
        if done:  # a word that the rounds have not changed says nothing about them
            z[z == x] = _NO_WORD
        lanes = np.flatnonzero(_matching(z[[0, size // 3]], x[[0, size // 3]], theirs))
        for lane, count in zip(lanes.tolist(), _matching(z[:, lanes], x[:, lanes], theirs)):
            if count >= min(4, size):
                more = [mistakes.wrong_count(correct.rounds, done)] * (done != correct.rounds)
                hypothesis = (*batch[lane], *more)
                found.append((-count, len(hypothesis), len(more), lane, hypothesis))
    return [hit[-1] for hit in sorted(found, key=lambda hit: hit[:4])[:_MOST_HITS]]


def _matching(z: Any, x: Any, theirs: Any) -> Any:
    """For each lane, how many words are among theirs, by one way of feeding forward or another."""
    ways = np.array([z + x, z, z ^ x, 2 * z, z + x + 1]) & MASK
    ordered = np.sort(theirs)
    nearest = ordered[np.searchsorted(ordered, ways) % len(ordered)]
    return (nearest == ways).any(axis=0).sum(axis=0)


def _finished(
    correct: Model, observations: Sequence[Observation], hypothesis: Hypothesis
) -> Explanation | None:
    model = making(correct, hypothesis)
    states = [seen.state(model) for seen in observations]
    rounded = machine.after_rounds(model, states)
    for ending in mistakes.after_the_rounds() if correct.rounds > 2 else [()]:
        ended = making(model, ending)
        blocks = map(ended.finish, rounded, states)
        if all(block.startswith(seen.output) for block, seen in zip(blocks, observations)):
            # A program that transposes after each round ends transposed after an odd count.
            told = [m for m in ending if not (m.cause.code == "transposed" and model.rounds % 2)]
            return Explanation((*hypothesis, *told), ended)
    return None


def _alone(found: Iterable[Mistake]) -> list[Hypothesis]:
    return [(mistake,) for mistake in found]


def state_hypotheses(correct: Model) -> Iterator[list[Hypothesis]]:
    """In batches, from the likeliest on."""
    common = list(mistakes.in_the_state(correct))
    orders = product(*([None, *mistakes.byte_orders(p)] for p in ("key", "nonce", "constants")))
    several = [tuple(filter(None, choice)) for choice in orders]
    yield [(), *_alone(common), *filter(are_compatible, combinations(common, 2)), *several]
    yield _alone(chain(mutations.of_the_layout(correct), mutations.of_the_constants(correct)))


def round_hypotheses(correct: Model) -> Iterator[list[Hypothesis]]:
    common = list(mistakes.in_the_rounds(correct))
    yield [(), *_alone(common), *filter(are_compatible, combinations(common, 2))]
    yield _alone(mistakes.unmasked(correct))
    yield _alone(chain(mutations.of_the_quarterround(correct), mutations.of_the_schedule(correct)))
    yield _alone(mutations.of_one_line(correct))


def any_hypotheses(correct: Model) -> Iterator[list[Hypothesis]]:
    states, rounds = state_hypotheses(correct), round_hypotheses(correct)
    common_states, common_rounds = next(states), next(rounds)
    yield [*common_states, *common_rounds]
    pairs = product(mistakes.in_the_state(correct), mistakes.in_the_rounds(correct))
    yield list(pairs)
    yield next(rounds)
    yield from states
    yield from rounds
