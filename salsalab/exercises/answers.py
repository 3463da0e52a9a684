"""Reading an answer. Its value counts and its type does not: 554.0 and numpy's 554 are 554."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from salsalab.exercises.checker import expect


def _plain(answer: Any) -> Any:
    expect(answer is not None, "Your answer is None. Is `return` missing? Printing is not enough.")
    expect(answer is not ..., "That is a start. Now fill in the part that is still `...`.")
    return answer.tolist() if isinstance(answer, np.ndarray | np.generic) else answer


def one_number(answer: Any) -> float:
    number = _plain(answer)
    finite = isinstance(number, Real) and math.isfinite(number)
    expect(finite, f"Give one number, not {number!r:.60}.")
    return float(number)


def whole_number(answer: Any, hint: str = "") -> int:
    number = _plain(answer)
    whole = isinstance(number, Integral) or (isinstance(number, Real) and float(number) % 1 == 0)
    expect(whole, hint or f"Give one whole number, not {number!r:.60}.")
    exact = not isinstance(number, float) or abs(number) <= 2**53
    expect(exact, "A float keeps only 53 bits of so large a number. Stay with integers.")
    return int(number)


def several(answer: Any, count: int | None, hint: str) -> list[Any]:
    """The items of a list, a tuple, an array or the like. A count of None allows any number."""
    expect(isinstance(_plain(answer), Iterable), hint)
    items = list(answer)
    expect(count in (None, len(items)), f"{hint} Yours has {len(items)}.")
    return items


def whole_numbers(answer: Any, count: int, hint: str) -> tuple[int, ...]:
    return tuple(whole_number(item, hint) for item in several(answer, count, hint))


def as_words(answer: Any, count: int = 16) -> tuple[int, ...]:
    numbers = whole_numbers(answer, count, f"Give {count} integers, in one flat list or tuple.")
    fit = all(0 <= number < 2**32 for number in numbers)
    expect(fit, "A word has outgrown its 32 bits, or is negative. Reduce it modulo 2**32.")
    return numbers


def some_bytes(answer: Any, hint: str = "", count: int | None = None) -> bytes:
    plain = _plain(answer)
    if isinstance(answer, np.ndarray) and answer.dtype == np.uint8:
        plain = answer.tobytes()
    hint = hint or f"Return bytes, not {type(answer).__name__}."
    expect(isinstance(plain, bytes | bytearray | memoryview), hint)
    expect(count in (None, len(plain)), f"{hint} Yours has {len(plain)}.")
    return bytes(plain)
