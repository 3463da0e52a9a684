"""Checkers for lesson 13, Following a difference."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from salsalab.analysis.addition import differential_probability
from salsalab.analysis.one_to_one import is_one_to_one
from salsalab.analysis.trails.search import all_trails
from salsalab.exercises.answers import as_words, one_number, whole_number
from salsalab.exercises.checker import Hint, NotChecked, checker, compare, expect
from salsalab.spec import DESIGNS, Design, Variant
from salsalab.spec.words import INTEGERS

TOP = 1 << 31
SOLVER_SECONDS = 120


@checker
def carry_chain(answer: Any) -> str:
    shape = "Give a dictionary from differences to probabilities, such as {0x10000000: 0.5, ...}."
    expect(isinstance(answer, Mapping) and answer, shape)
    chances = {whole_number(c, shape): one_number(p) for c, p in answer.items()}
    chances = {c: p for c, p in chances.items() if p}
    expect(
        all(0 <= c < 2**32 for c in chances),
        "A difference is a word of 32 bits: the carry out of bit 31 is lost.",
    )
    expect(
        all(0 < p <= 1 for p in chances.values()),
        "Give probabilities, from 0 to 1, rather than weights or counts.",
    )
    flip = 1 << 28
    for c in chances:
        expect(not c % flip, f"{c:#010x} has a bit below 28, but carries only move upwards.")
        expect(c & flip, f"{c:#010x} leaves bit 28 alone, but that bit of the sum always flips.")
        expect(
            differential_probability(flip, 0, c),
            f"{c:#010x} has a gap. Once the carries agree again, nothing higher can differ.",
        )
    expect(len(chances) == 4, "Some are missing. The run of flips can end at any bit from 28 up.")
    expect(
        not math.isclose(chances[0xF0000000], 1 / 16),
        "Look again at the longest run. Does it matter whether the carry out of bit 31 differs?",
    )
    for c, p in sorted(chances.items()):
        expect(
            math.isclose(p, differential_probability(flip, 0, c)),
            f"The chance of {c:#010x} is not {p:g}. Each flipped bit below the top tosses a coin.",
        )
    return "They add up to 1, so nothing else can happen."


@checker
def free_crossing(answer: Any) -> str:
    y0, y1, y2, y3 = as_words(answer, 4)
    expect(y0 == TOP and y3 == 0, "Keep TOP in y0 and 0 in y3. Only y1 and y2 are yours to choose.")
    z1 = y1 ^ INTEGERS.rotl(y0, 7)
    expect(y1 != 1 << 7, "Nearly. Count again: rotating left by 1 takes bit 31 to bit 0.")
    expect(
        z1 in (0, TOP),
        f"The second addition meets the difference {z1:#010x} in z1, and tosses a coin. "
        "Choose y1 to cancel what the first step xors into it.",
    )
    z2 = y2 ^ INTEGERS.rotl(z1 ^ y0, 9)
    expect(
        z2 in (0, TOP),
        f"Two additions are free, but the third meets the difference {z2:#010x} in z2. "
        "Choose y2 to cancel what the second step xors into it.",
    )
    expect(
        z2 == z1,
        "Three additions are free, but the third sum differs in its top bit, which moves to bit 12 "
        "of z3 and makes the fourth toss a coin. Give z1 and z2 the same difference.",
    )
    return "No addition meets a difference below the top bit, so every pair follows this trail."


@checker
def chained_bound(function: Callable[[int, int, int], Any]) -> str:
    for rounds, two, three in (20, 4, 18), (8, 6, 7), (7, 5, 7), (7, 4, 18), (2, 4, 18), (1, 4, 18):
        got = one_number(function(rounds, two, three))
        cuts = [n * three + (rounds - 3 * n) // 2 * two for n in range(rounds // 3 + 1)]
        right, case = max(cuts), f"{rounds=}, {two=}, {three=}"
        overlap = "The pieces must not overlap, or some additions are counted twice."
        mistakes = [
            (
                cuts[0],
                f"For {case}, pieces of three rounds can do better than pieces of two alone.",
            ),
            (rounds // 3 * three, f"For {case}, pieces of three alone leave rounds unused."),
            (cuts[-1], f"For {case}, it pays to use fewer pieces of three than would fit."),
            (rounds * three / 3, "Part of a piece promises nothing: one round can be free."),
            ((rounds - 2) * three, overlap),
            ((rounds - 1) * two, overlap),
        ]
        hint = f"For {case} the best cut gives {right}, not {got:g}."
        compare(got, right, mistakes, hint, math.isclose)
    return "A proof about a few rounds now speaks of any number, though only of single trails."


@checker
def heavier_design(design: Any) -> str:
    expect(isinstance(design, Design), "Give a whole design: replace(mine, quarterround=...).")
    expect(design.schedule == DESIGNS["chacha"].schedule, "Keep ChaCha's schedule.")
    gates = design.circuit()
    additions = sum(gate.kind in ("add", "sub") for gate in gates)
    expect(additions <= 5, f"That takes {additions} additions or subtractions. You may have five.")
    undone = is_one_to_one(Variant(design))
    if undone.status == "unknown":
        raise NotChecked("z3 could not tell whether it can be undone. Try a simpler quarterround.")
    if not undone:
        words = [f"{word:#x}" for word in undone.counterexample or ()]
        pair = f"({', '.join(words[:4])}) and ({', '.join(words[4:])})" if words else "two inputs"
        raise Hint(
            f"It cannot be undone, since {pair} give the same output. "
            "It is safe to add or xor into one word something made from the others."
        )
    light = all_trails(Variant(design, 2), timeout=SOLVER_SECONDS, max_weight=4, skip_trivial=False)
    try:
        trail = next(light, None)
    except TimeoutError:
        raise NotChecked("The solver ran out of time. Try a simpler quarterround.") from None
    if trail is not None:
        first, second = trail.round_weights
        raise Hint(
            f"A trail of weight {first} + {second} remains. Draw the lightest with `show.trail`, "
            "and look for bits that leave the top of a word without meeting another addition."
        )
    return "The solver has proved it for single trails. That is no proof of a secure cipher."
