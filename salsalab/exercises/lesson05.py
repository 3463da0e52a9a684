"""Checkers for lesson 5, Cores side by side."""

import random
import tracemalloc
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from salsalab.exercises.answers import one_number, whole_number
from salsalab.exercises.checker import checker, compare, expect, within
from salsalab.exercises.shortcuts import expect_without
from salsalab.spec.words import INTEGERS


def _pack(words: Sequence[int]) -> int:
    return sum(word << 40 * lane for lane, word in enumerate(words))


@checker
def packed_subtract(function: Callable[[int, int], Any]) -> str:
    chance = random.Random(5)
    cases = [([9, 8, 7, 6], [1, 2, 3, 4]), ([0, 5, 5, 5], [1, 2, 2, 2]), ([0] * 4, [2**32 - 1] * 4)]
    for _ in range(50):
        words = [chance.getrandbits(32) for _ in range(8)]
        cases.append((words[:4], words[4:]))
    mask = _pack([2**32 - 1] * 4)
    for a, b in cases:
        result = whole_number(function(_pack(a), _pack(b)), "Return one packed integer.")
        expected = list(map(INTEGERS.sub, a, b))
        got = [result >> 40 * lane & 2**32 - 1 for lane in range(4)]
        borrowed = (
            f"In {a} minus {b}, a lane borrowed from its neighbour. "
            "Give each lane something of its own to borrow."
        )
        mistakes = [((_pack(a) - _pack(b)) & mask, borrowed)]
        hint = f"{a} minus {b} should be {expected}, not {got}."
        compare(result & mask, _pack(expected), mistakes, hint)
        expect(
            result == _pack(expected),
            "The words are right, but the spare bits are not zero. Clear them with a mask.",
        )
    expect_without(function, "unpack", "backends", "packed_words", defined=["unpack"])
    return "No borrow leaves its lane."


@checker
def rotate_in_place(function: Callable[[Any, int, Any], Any]) -> str:
    start, junk = np.random.default_rng(5).integers(2**32, size=(2, 1 << 16), dtype=np.uint32)
    for n in (7, 9, 13, 18):
        x, spare = start.copy(), junk.copy()
        borrowed = _peak_memory(function, x, n, spare)
        up, down = start << n, start >> 32 - n
        renames = "`x = ...` only renames: write into x, with `|=` or `out=x`."
        mistakes = [
            (start, f"x has not changed. {renames}"),
            (up, f"x holds only x << {n}: the top bits have not come back in. {renames}"),
            (down, f"x holds only x >> {32 - n}: the other bits have not come back in. {renames}"),
            (INTEGERS.rotl(start, 32 - n), "That rotates right. Rotate left."),
            (up | up >> 32 - n, "The top bits are lost. Save them in `spare` before x changes."),
            (up | start >> n, f"The top {n} bits must move down by 32 - n places, not by n."),
            (up | junk >> 32 - n, "`spare` starts full of rubbish. Fill it from x first."),
            (up >> 32 - n, "`spare = x` is no copy, so both shifts changed x. Use `out=spare`."),
            (down << n, "`spare = x` is no copy, so both shifts changed x. Use `out=spare`."),
        ]
        hint = f"That is not a left rotation by {n}. It is x << {n}, or-ed with x >> {32 - n}."
        compare(x, up | down, mistakes, hint, np.array_equal)
        expect(
            borrowed < start.nbytes / 2,
            "The words are right, but an array was made on the way. `x >> n` makes one; "
            "numpy's functions take `out=`.",
        )
    return "The right words, and no new array."


def _peak_memory(function: Callable[..., object], *arguments: object) -> int:
    """The most bytes that the call held at once. numpy reports its arrays to tracemalloc."""
    already_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before, _ = tracemalloc.get_traced_memory()
        function(*arguments)
        return tracemalloc.get_traced_memory()[1] - before
    finally:
        if not already_tracing:
            tracemalloc.stop()


@checker
def break_even(function: Callable[[float, float, float], Any]) -> str:
    for wait, slow, fast in ((2.0, 100.0, 500.0), (0.3, 1.5, 4000.0)):
        got = one_number(function(wait, slow, fast))
        size = 1e6 * wait / (1 / slow - 1 / fast)
        mistakes = [
            (size / 1e6, "That is in MB. Give bytes."),
            (size / 1e6 * 2**20, "Nearly: 1 MB is 1,000,000 bytes; 2**20 bytes make 1 MiB."),
            (-size, "The sign is wrong: the slow backend has the larger cost per byte."),
            (1e6 * wait * slow, "That is the slow one's head start. It carries on after the wait."),
            (1e6 * wait * (fast - slow), "Subtract the times for a byte, not the speeds."),
        ]
        hint = "Write down the seconds that each needs for n bytes, and set the two equal."
        compare(got, size, mistakes, hint, within(1e-5))
    return "For less data than that, the slow backend finishes first."
