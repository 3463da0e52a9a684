"""Checkers for lesson 3, on the core's symmetries and the constants that shut them out."""

import random
from collections.abc import Callable
from itertools import product
from typing import Any

from salsalab.analysis.symmetry import shift, symmetries
from salsalab.exercises.answers import as_words
from salsalab.exercises.checker import Hint, checker, expect
from salsalab.exercises.shortcuts import expect_without
from salsalab.spec import INTEGERS, Variant
from salsalab.spec.salsa20 import core, transpose

TOP = 1 << 31
TARGET = tuple((0x0BADCAFE, 0xF4523502)[(i // 4 + i) % 2] for i in range(16))


@checker
def unmoved_state(answer: Any) -> str:
    x = as_words(answer)
    expect(len(set(x)) >= 4, f"Use four different words. You have {len(set(x))}.")
    if shift(x) != x:
        expect(transpose(x) != x, "The transpose keeps that state. The shift goes down and right.")
        i = next(i for i in range(16) if shift(x)[i] != x[i])
        raise Hint(f"The shift puts word {shift(range(16))[i]} in place {i}: make them equal.")
    return "Every row of its output is a rotation of " + " ".join(f"{w:08x}" for w in core(x)[:4])


@checker
def right_rotation_rule(rule: Callable[[int, int], Any]) -> str:
    rng = random.Random(3)
    edges = (0, 1, 2, TOP - 1, TOP, TOP + 1, 2**32 - 2, 2**32 - 1)
    pairs = [(rng.getrandbits(32), rng.getrandbits(32)) for _ in range(500)]
    pairs += product(edges, edges)
    said = [rule(a, b) for a, b in pairs]
    expect(all(answer in (True, False) for answer in said), "Return True or False.")
    expect(
        said != [_commutes(a, b, 1) for a, b in pairs],
        "That is the rule for a left rotation. A right rotation cuts just above bit 0.",
    )
    for (a, b), answer in zip(pairs, said):
        if _commutes(a, b, 31):
            reason = "rotation does commute: neither piece overflows"
        elif a & b & 1:
            reason = "rotation does not commute: look at the lowest bits"
        else:
            reason = "rotation does not commute: the sum does not fit in 32 bits"
        expect(answer == _commutes(a, b, 31), f"For a = {a:#x} and b = {b:#x}, {reason}.")
    expect_without(rule, "rotl", "commutes", defined=["rotl", "rotate", "commutes"])
    return f"Your rule is right on all {len(pairs)} pairs tried."


def _commutes(a: int, b: int, distance: int) -> bool:
    add, rotl = INTEGERS.add, INTEGERS.rotl
    return bool(rotl(add(a, b), distance) == add(rotl(a, distance), rotl(b, distance)))


@checker
def two_inputs(first: Any, second: Any) -> str:
    x = _input_for_target(first, "The first")
    expect(second is not ..., "The first is right. For the second: which bit does doubling lose?")
    y = _input_for_target(second, "The first is right. The second")
    expect(x != y, "That input is right, but you gave it twice. Which bit does doubling lose?")
    return "You have run the core backwards, twice."


def _input_for_target(answer: Any, name: str) -> tuple[int, ...]:
    state = as_words(answer)
    if core(state) != TARGET:
        expect(state != TARGET, f"{name} is the target itself, which the core would double.")
        expect(
            tuple(2 * word % 2**32 for word in state) != TARGET,
            f"{name} doubles to the target, but the rounds move it: "
            "neighbours in a checkerboard must add up to 0 modulo 2**32.",
        )
        raise Hint(f"{name} misses. Which states does the core just double?")
    return state


@checker
def flawed_constants(answer: Any) -> str:
    variant = Variant("salsa", constants=as_words(answer, 4))
    found = symmetries(variant)
    exact = [symmetry for symmetry in found if symmetry.exact]
    expect(exact or not found, "Only maps with a bit rotation keep those, and the adds stop them.")
    expect(exact, "No symmetry keeps those. Can one map undo what another does to the diagonal?")
    expect(
        all(symmetry.flip for symmetry in exact),
        "A plain shift keeps those, so the designer's test would catch them.",
    )
    return "Every key of that cipher has related keys, though no shift alone shows it."
