from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from designs import stirred
from helpers import assert_hint

from salsalab.exercises import lesson13 as exercises
from salsalab.spec import DESIGNS, salsa20

TOP = 0x80000000
RUNS = [0x10000000, 0x30000000, 0x70000000, 0xF0000000]


def test_the_accepted_chances_are_those_of_real_sums():
    x, y = np.indices((16, 16), dtype=np.uint32) << 28
    seen, counts = np.unique((x + y) ^ ((x ^ 1 << 28) + y), return_counts=True)
    assert exercises.carry_chain(dict(zip(seen, counts / 256))).ok


def test_an_impossible_difference_may_be_listed_with_no_chance():
    assert exercises.carry_chain({**dict(zip(RUNS, [1 / 2, 1 / 4, 1 / 8, 1 / 8])), 0: 0}).ok


@pytest.mark.parametrize(
    ("answer", "hint"),
    [
        (RUNS, "dictionary"),
        ({}, "dictionary"),
        ({"10000000": 0.5}, "dictionary"),
        ({0x1F0000000: 1 / 16}, "is lost"),
        (dict(zip(RUNS, [1, 2, 3, 3])), "rather than weights"),
        ({0x18000000: 0.25}, "upwards"),
        ({0x20000000: 0.25}, "always flips"),
        ({0x50000000: 0.25}, "gap"),
        ({0x10000000: 0.5, 0x30000000: 0.5}, "missing"),
        (dict(zip(RUNS, [1 / 2, 1 / 4, 1 / 8, 1 / 16])), "longest run"),
        (dict.fromkeys(RUNS, 0.25), "0x10000000 is not 0.25"),
    ],
)
def test_wrong_chances(answer, hint):
    assert_hint(exercises.carry_chain(answer), hint)


def test_a_crossing_is_accepted_just_when_all_pairs_agree():
    y = np.random.default_rng(13).integers(2**32, size=(4, 500), dtype=np.uint32)
    accepted = 0
    for y1, y2 in product([0, 0x40, 0x80, TOP, TOP | 0x40], [0, 0x100, TOP, TOP | 0x100]):
        difference = (TOP, y1, y2, 0)
        twin = y ^ np.array(difference, np.uint32)[:, None]
        after = np.bitwise_xor(salsa20.quarterround(y), salsa20.quarterround(twin))
        verdict = exercises.free_crossing(difference)
        assert verdict.ok == (after == after[:, :1]).all()
        accepted += verdict.ok
    assert accepted == 2


@pytest.mark.parametrize(
    ("answer", "hint"),
    [
        ((0x40, 0x100), "4 integers"),
        ((TOP, 1 << 38, 1 << 40, 0), "32 bits"),
        ((TOP, ..., ..., 0), "fill in"),
        ((TOP,) * 4, "0 in y3"),
        ((TOP, 0, 0, 0), "0x00000040 in z1"),
        ((TOP, 0x80, 0x200, 0), "Count again"),
        ((TOP, 0x40, 0, 0), "0x00000100 in z2"),
        ((TOP, 0x40, TOP | 0x100, 0), "same difference"),
    ],
)
def test_wrong_crossings(answer, hint):
    assert_hint(exercises.free_crossing(answer), hint)


def test_a_bound_found_by_recursion_is_accepted():
    def bound(rounds, two, three):
        pieces = [(length, weight) for length, weight in [(2, two), (3, three)] if length <= rounds]
        return max((w + bound(rounds - length, two, three) for length, w in pieces), default=0)

    assert exercises.chained_bound(bound).ok


@pytest.mark.parametrize(
    ("function", "hint"),
    [
        (lambda r, two, three: None, "`return`"),
        (lambda r, two, three: r // 2 * two, "two alone"),
        (lambda r, two, three: r // 3 * three, "unused"),
        (lambda r, two, three: r // 3 * three + r % 3 // 2 * two, "fewer pieces of three"),
        (lambda r, two, three: r / 3 * three, "Part of a piece"),
        (lambda r, two, three: (r - 2) * three, "overlap"),
        (lambda r, two, three: (r - 1) * two, "overlap"),
        (lambda r, two, three: 100, "gives 112, not 100"),
    ],
)
def test_wrong_bounds(function, hint):
    assert_hint(exercises.chained_bound(function), hint)


def four_steps(y, arx, rotations):
    a, b, c, d = y
    for distance in rotations:
        a, b, c, d = b, c, d, arx.rotl(arx.add(a, arx.xor(c, d)), distance)
    return a, b, c, d


def five_steps(y, arx, rotations):
    a, b, c, d = four_steps(y, arx, rotations)
    return arx.add(a, arx.xor(c, d)), b, c, d


def lossy(y, arx, rotations):
    a, b, c, d = y
    return arx.add(a, b), arx.xor(a, b), c, d


def design(quarterround, rotations=(8, 16, 24, 8)):
    return replace(DESIGNS["chacha"], quarterround=quarterround, rotations=rotations)


def test_a_fifth_addition_raises_the_weight():
    assert exercises.heavier_design(design(five_steps)).ok


def test_a_design_need_not_be_undone_a_step_at_a_time():
    assert exercises.heavier_design(design(stirred(five_steps, 3, 11))).ok


@pytest.mark.parametrize(
    ("answer", "hint"),
    [
        (five_steps, "whole design"),
        (DESIGNS["salsa"], "schedule"),
        (design(four_steps, (8,) * 6), "6 additions"),
        (design(lossy), "give the same output"),
        (design(stirred(five_steps, 3)), "cannot be undone, since (0x"),
        (design(four_steps), "remains"),
        (design(four_steps, (0, 0, 0, 0)), "weight 0 + 0"),
    ],
)
def test_wrong_designs(answer, hint):
    assert_hint(exercises.heavier_design(answer), hint)


def test_a_search_that_runs_out_of_time_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(exercises, "SOLVER_SECONDS", 1e-9)
    assert exercises.heavier_design(design(five_steps)).outcome == "Not checked"
