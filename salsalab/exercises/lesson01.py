"""Checkers for lesson 1, the quarterround."""

import random
from collections.abc import Callable, Sequence

from salsalab.exercises.answers import as_words, several, whole_number
from salsalab.exercises.checker import checker, compare, expect
from salsalab.exercises.shortcuts import expect_without
from salsalab.spec import INTEGERS, salsa20

_DISTANCES = (7, 9, 13, 18)


def _random_words(count: int) -> list[tuple[int, ...]]:
    rng = random.Random(1)
    return [tuple(rng.getrandbits(32) for _ in range(count)) for _ in range(50)]


def _steps(y: Sequence[int], order: Sequence[int]) -> tuple[int, ...]:
    z = list(y)
    for k in order:
        z[(k + 1) % 4] ^= INTEGERS.rotl(INTEGERS.add(z[k], z[k - 1]), _DISTANCES[k])
    return tuple(z)


@checker
def read_word(function: Callable[[bytes], int]) -> str:
    for data in b"\x01\x02\x03\x04", b"expa", b"\xff\x00\x80\xfe", bytes(4):
        got = whole_number(function(data))
        right = int.from_bytes(data, "little")
        backwards = int.from_bytes(data, "big")
        compare(
            got,
            right,
            [(backwards, "That is big-endian. The first byte is the least significant.")],
            f"Bytes {data.hex(' ')} should give {right:08x}, not {got:08x}. Each byte is worth 256 "
            "times the one before; and in Python + is done before <<, so use brackets.",
        )
    expect_without(function, "to_words", "struct", "from_bytes", "frombuffer")
    return "The first byte is the least significant."


@checker
def by_hand(answer: Sequence[int]) -> str:
    given = several(answer, 4, "Give 4 integers, in a tuple or a list.")
    prefix = "Python reads a number as hexadecimal only if it starts with 0x"
    expect(not any(isinstance(word, str) for word in given), f"Leave out the quotes. {prefix}.")
    z = as_words(given, 4)
    right = salsa20.quarterround((0, 0, 1 << 31, 0))
    expect(z != (*right[1:], right[0]), "The words are right, but z0 goes first in the answer.")
    for i, hint in [
        (1, "Look at z1 again. It is made from y1, y0 and y3 alone."),
        (2, "Look at z2 again. What does xoring with zero do to y2?"),
        (3, "Look at z3 again. A bit that leaves at the top returns at bit 0."),
        (0, "Only z0 is wrong. Its sum uses the new z3 and z2, and has two 1s."),
    ]:
        as_decimal = int(f"{right[i]:x}")  # none of the four has a letter among its digits
        compare(z[i], right[i], [(as_decimal, f"z{i} has the right digits, but {prefix}.")], hint)
    return "One bit has become four."


@checker
def inverse(function: Callable[[Sequence[int]], Sequence[int]]) -> str:
    for y in _random_words(4):
        z = salsa20.quarterround(y)
        got = as_words(function(z), 4)
        mistakes = [
            (_steps(z, [0, 1, 2, 3]), "That is the quarterround again. Undo the last step first."),
            (_steps(z, [3, 2, 1]), "Step 0 is still to be undone. Does your loop stop before 0?"),
            (_steps(z, [3, 2]), "y0 and y3 are right. Steps 1 and 0 are still to be undone."),
            ((y[0], y[3], y[2], y[1]), "The words are right. Return them as y0, y1, y2, y3."),
        ]
        if got[0] != y[0]:
            hint = (
                "Start with y0: xor z0 with the very value that step 3 xored in. "
                "Nothing is subtracted, and nothing is rotated right."
            )
        elif got[3] != y[3]:
            hint = "y0 is right. Next comes y3: undo step 2."
        elif got[2] != y[2]:
            hint = "y0 and y3 are right. Next comes y2: step 1 added z1 and y0, not z0."
        else:
            hint = "Only y1 is wrong. Step 0 added y0 and y3, not z0 and z3, and rotated by 7."
        compare(got, y, mistakes, hint)
    expect_without(function, "inverse*", "unpermute", "backwards")
    return "It undid the quarterround on 50 random inputs."


@checker
def across(function: Callable[[Sequence[int], int], Sequence[int]]) -> str:
    for x in _random_words(16):
        for k in range(4):
            got = as_words(function(x, k))
            changed = [i for i in range(16) if got[i] != x[i]]
            targets = sorted(group[(k + 1) % 4] for group in salsa20.COLUMNS)
            expect(
                changed == targets,
                f"Step {k} should change words {targets}, one in each column, but yours changes "
                f"{changed}. Each group of COLUMNS starts on the diagonal.",
            )
            for group in salsa20.COLUMNS:
                expect(
                    tuple(got[i] for i in group) == _steps([x[i] for i in group], [k]),
                    f"Step {k} changes the right words to the wrong values. It adds the two words "
                    f"before the target in its group, and rotates by {_DISTANCES[k]}.",
                )
    return "Steps 0, 1, 2 and 3 of this kind make the same column round."
