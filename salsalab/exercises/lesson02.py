"""Checkers for lesson 2, on transposition and double rounds."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import sympy

from salsalab.analysis.symbolic import FORMULAS, Rotl, Term, Xor, symbols
from salsalab.exercises.answers import as_words, several
from salsalab.exercises.checker import checker, compare, expect
from salsalab.exercises.shortcuts import expect_without
from salsalab.spec import salsa20, to_words
from salsalab.spec.salsa20 import COLUMNS, ROWS, transpose

Program = list[tuple[int, ...]]

_STATE = to_words(random.Random(2).randbytes(64))
_SWAPS: Program = [(1, 4), (2, 8), (3, 12), (6, 9), (7, 13), (11, 14)]


@checker
def rows_only(answer: Callable[[Sequence[int], int], Sequence[int]]) -> str:
    for rounds in (2, 8, 20):
        got = as_words(answer(list(_STATE), rounds))
        right = salsa20.permute(_STATE, rounds)
        mistakes = [
            (
                transpose(salsa20.permute(transpose(_STATE), rounds)),
                "Your first round mixes the rows, but Salsa20 starts with the columns. "
                "Where must they be lying when rowround is first called?",
            ),
            (transpose(right), "The words are right but transposed: count your transpositions."),
            (
                salsa20.permute(_STATE, 2 * rounds),
                "That is twice as many rounds as were asked for.",
            ),
            (salsa20.core(_STATE, rounds), "Leave out the feed-forward: we want the rounds alone."),
        ]
        hint = f"Wrong after {rounds} rounds. Start from R = T C T, and solve it for C."
        compare(got, right, mistakes, hint)
    ours = "columnround", "doubleround", "permute*", "core*", "forwards"
    expect_without(answer, *ours, defined=["alternating", "transposing"])
    return "It agrees with the double rounds after 2, 8 and 20 rounds."


@checker
def either_way(answer: Callable[[Term, Term], Term]) -> str:
    x = symbols()
    try:
        first = answer(x[0], x[1])
    except TypeError as error:
        expect("Relational" not in str(error), "Formulas have no size. Compare their text.")
        raise
    expect(
        not isinstance(first, sympy.Xor),
        "On symbols, `a ^ b` is sympy's xor of true and false, which cannot take words. "
        "Call this lesson's `Xor(a, b)`, with the two in a fixed order.",
    )
    for a, b in (x[0], x[1]), (x[4], Rotl(x[0] + x[12], 7)), (Rotl(x[0], 7), Rotl(x[0], 9)):
        expect(
            answer(a, b) in (Xor(a, b), Xor(b, a)),
            f"For {a} and {b}, you return {answer(a, b)}. It must still be the Xor of the two, "
            "or the book could prove things that are false.",
        )
        expect(
            answer(a, b) == answer(b, a),
            f"{answer(a, b)} is not the same formula as {answer(b, a)}. Put the two in an order "
            "that does not depend on which came first.",
        )
    book: dict[Term, Term] = {}

    def xor(a: Term, b: Term) -> Term:
        return book.setdefault(answer(a, b), sympy.Symbol(f"t{len(book)}"))

    usual = replace(FORMULAS, xor=xor)
    mirrored = replace(FORMULAS, xor=lambda a, b: xor(b, a))
    expect(
        salsa20.permute(x, 20, usual) == salsa20.permute(x, 20, mirrored),
        "Not known: your order works on small formulas, but not on every pair in twenty rounds.",
    )
    return f"Proved: with every xor the other way round, the rounds use the same {len(book)} names."


@checker
def special_state(answer: Sequence[int]) -> str:
    x = as_words(answer)
    expect(len(set(x)) >= 8, f"Use at least eight different words; you have {len(set(x))}.")
    pairs = zip(salsa20.core_transposing(x, 7), transpose(salsa20.core(x, 7)))
    wrong = [i for i, (ours, theirs) in enumerate(pairs) if ours != theirs]
    expect(
        not wrong,
        f"They differ at positions {wrong}. One is T(y) + x and the other is T(y + x). "
        "What must be true of x?",
    )
    return "For this state, the leftover transposition survives the feed-forward."


@checker
def without_swaps(answer: Callable[[Program], Iterable[Sequence[int]]]) -> str:
    column = COLUMNS[0]
    cases: list[tuple[Program, Program, str]] = [
        ([column], [column], "With no swaps, nothing should change."),
        ([(0, 1), column], [(1, 4, 8, 12)], "Keep a note of where each word really is."),
        ([(0, 4), column], [(4, 0, 8, 12)], "A swap changes the notes for both its positions."),
        ([column, (0, 1)], [column], "A swap affects only the instructions after it."),
        (
            [(0, 1), column, column],
            [(1, 4, 8, 12)] * 2,
            "A swap stays in force after a quarterround.",
        ),
        (
            [(0, 1), (1, 2), ROWS[0]],
            [(1, 2, 0, 3)],
            "A swap exchanges the words that are at those positions now, after earlier swaps.",
        ),
        ([*COLUMNS, *_SWAPS] * 2, [*COLUMNS, *ROWS], "These are two transposing rounds."),
    ]
    for program, right, hint in cases:
        shape = "Return a list of quarterrounds, each a tuple of four positions."
        returned = several(answer(list(program)), None, shape)
        result = [tuple(several(instruction, None, shape)) for instruction in returned]
        expect(all(len(group) == 4 for group in result), "Leave the swaps out of the result.")
        expect(result == right, f"{program} should become {right}, not {result}. {hint}")
    return "Given two transposing rounds, your optimiser writes the double round."
