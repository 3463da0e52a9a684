"""Running thousands of different models at once, one in each lane of numpy's arrays."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from salsalab.spec.words import INTEGERS
from salsalab.verify.definition import Words
from salsalab.verify.explain.model import MASK, VALUE, Groups, Model, Step

_WIDE = (1 << 64) - 1
OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "copy": lambda a, _: a,
    "constant": lambda _, value: value,
    "add": INTEGERS.add,
    "sub": INTEGERS.sub,
    "xor": operator.xor,
    "or": operator.or_,
    "and": operator.and_,
    "add modulo 2^32 - 1": lambda a, b: (a + b) % MASK,
    "rotl": INTEGERS.rotl,
    "rotr": lambda a, n: INTEGERS.rotl(a, -n),
    "rotl signed": lambda a, n: (a << n | (a - (a >> 31 << 32)) >> 32 - n) & MASK,
    "rotl by remainder": lambda a, n: (a << n) % MASK,
    "shift left": lambda a, n: a << n & MASK,
    "shift right": lambda a, n: a >> n,
    "shift right by the rest": lambda a, n: a >> 32 - n,
    # Words grow without bound in these, so they need Python's integers.
    "add unmasked": operator.add,
    "rotl unmasked": lambda a, n: a << n | a >> 32 - n,
    "rotl unmasked before": lambda a, n: (a << n | a >> 32 - n) & MASK,
    "rotl unmasked on the right": lambda a, n: a << n & MASK | a >> 32 - n,
    "rotl unmasked in 64 bits": lambda a, n: (a << n | (a & _WIDE) >> 32 - n) & _WIDE,
    "rotl unmasked after": lambda a, n: (a & MASK) << n | (a & MASK) >> 32 - n,
}
_KINDS = list(OPERATIONS)
_NOTHING = Step("copy", VALUE, 0, None)


def _row(step: Step, place: int) -> tuple[int, int, int, int]:
    """Numbers are written as negatives, to tell them from registers."""
    right = ~step.right if step.has_number else step.right
    target = VALUE + place if step.word is None else step.word
    return _KINDS.index(step.kind), step.left, right, target


@lru_cache(maxsize=4096)
def _quarterround(steps: tuple[Step, ...], group: tuple[int, ...], length: int) -> Any:
    placed = [step.on(group) for step in steps] if group else []
    placed += [_NOTHING] * (length - len(placed))
    return np.array([_row(step, place) for place, step in enumerate(placed)])


@lru_cache(maxsize=16)
def _period(steps: tuple[Step, ...], schedule: tuple[Groups, ...], length: int) -> Any:
    return np.array([_quarterround(steps, g, length) for groups in schedule for g in groups])


def _tables(models: Sequence[Model]) -> Any:
    """Indexed by column, quarterround, step and lane."""
    length = max(len(model.steps) for model in models)
    tables = np.array([_period(model.steps, model.schedule, length) for model in models])
    for lane, model in enumerate(models):
        if model.patch:
            quarterround, place, step = model.patch
            tables[lane, quarterround, place] = _row(step, place)
    return tables.transpose(3, 1, 2, 0)


def run(models: Sequence[Model], states: Sequence[Words], rounds: int) -> Iterator[Any]:
    """The words of every lane before the first round and after each. The array is reused.

    The models' schedules must have the same shape.
    """
    kinds, lefts, rights, targets = _tables(models)
    count, first_number = len(models), VALUE + kinds.shape[1]
    numbers, which = np.unique(~rights[rights < 0], return_inverse=True)
    rights[rights < 0] = first_number + which
    grows = any("unmasked" in _KINDS[kind] for kind in np.unique(kinds))
    registers = np.zeros((first_number + len(numbers), count), object if grows else np.int64)
    registers[:16] = np.array([(*state, *[0] * (16 - len(state))) for state in states]).T
    registers[first_number:] = numbers[:, None]
    lanes, flat = np.arange(count), registers.reshape(-1)
    program = [
        [
            (_by_kind(kind), left * count + lanes, right * count + lanes, target * count + lanes)
            for kind, left, right, target in zip(*quarterround)
        ]
        for quarterround in zip(kinds, lefts, rights, targets)
    ]
    sizes, done = [len(groups) for groups in models[0].schedule], 0
    yield registers[:16]
    for number in range(rounds):
        for _ in range(sizes[number % len(sizes)]):
            for place, (operations, left, right, target) in enumerate(program[done % len(program)]):
                a, b, result = flat[left], flat[right], registers[VALUE + place]
                for operation, chosen in operations:
                    result[chosen] = operation(a[chosen], b[chosen])
                flat[target] = result.copy()
            done += 1
        yield registers[:16]


def _by_kind(kinds: Any) -> list[tuple[Callable[[Any, Any], Any], Any]]:
    present = np.unique(kinds)
    if len(present) == 1:
        return [(OPERATIONS[_KINDS[present[0]]], slice(None))]
    return [(OPERATIONS[_KINDS[kind]], np.flatnonzero(kinds == kind)) for kind in present]


def after_rounds(model: Model, states: Sequence[Words]) -> list[list[int]]:
    *_, words = run([model] * len(states), states, model.rounds)
    return [column[: len(state)] for column, state in zip(words.T.tolist(), states)]
