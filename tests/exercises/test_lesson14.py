import math

import numpy as np
import pytest
from helpers import assert_hint

from salsalab.analysis import Variant, bias, carry_mask
from salsalab.exercises import lesson14 as exercises

BOTH, TOP = 0b11 << 19, 1 << 20
MASK = [(1, 14), (9, 1), (13, 1)]


@pytest.mark.parametrize("mask", [BOTH, TOP])
def test_the_accepted_masks_hold_three_times_in_four_or_once(mask):
    assert exercises.two_bits(mask, np.uint32(mask)).ok
    x, y = np.random.default_rng(14).integers(2**32, size=(2, 2**16))
    odd = np.bitwise_count(x & mask ^ y & mask ^ (x + y) & BOTH) % 2
    assert abs(odd.mean() - 0.5) == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize(
    ("u", "v", "hint"),
    [
        (BOTH, ..., "still `...`"),
        (20, 19, "1 << 20"),
        (-1, BOTH, "32-bit word"),
        (TOP, 1 << 19, "both operands"),
        (BOTH << 1, BOTH, "no higher bit"),
        (BOTH | 1 << 18, BOTH, "correlation is 0"),
        (BOTH | 1 << 18, TOP, "more than one carry"),
    ],
)
def test_wrong_masks_for_two_bits(u, v, hint):
    assert_hint(exercises.two_bits(u, v), hint)


def test_every_lightest_mask_is_accepted_with_the_bias_that_it_has():
    five = Variant("salsa", 5)
    trails = carry_mask(five, [(1, 14)], start=4)
    assert len(trails) == 4
    for trail in trails:
        measured = bias(five, [(7, 31)], trail.bits(-1)).value
        assert exercises.fifth_round(trail.bits(-1), measured).ok


@pytest.mark.parametrize(
    ("mask", "predicted", "hint"),
    [
        ((1, 14), 0.033, "list of"),
        ([], 0.033, "list of"),
        ([(16, 1)], 0.033, "list of"),
        ([*MASK, (9, 1)], 0.033, "twice"),
        ([(1, 14)], 0.033, "`bits(-1)`"),
        ([(1, 14), (0, 7), (3, 7)], 0.033, "its column"),
        ([(9, 1), (13, 1)], 0.033, "new bit 14"),
        ([(1, 14), (9, 14), (13, 14)], 0.033, "rotation by 13"),
        (MASK, ..., "still `...`"),
        (MASK, 0.131, "not free"),
        (MASK, 0.0655, "Both states"),
        (MASK, -0.0655, "Both states"),
        (MASK, -0.033, "square is positive"),
        (MASK, 0.0082, "only once"),
        (MASK, 0.5, "mask is right"),
    ],
)
def test_wrong_fifth_rounds(mask, predicted, hint):
    assert_hint(exercises.fifth_round(mask, predicted), hint)


def timed(combine):
    """An answer that makes this of the tests, the false alarms and the last search."""

    def answer(neutral, size, alpha):
        pairs = ((math.sqrt(2 * math.log(2**alpha)) + 3 * math.sqrt(1 - size**2)) / size) ** 2
        return combine(2 ** (256 - neutral) * pairs, 2 ** (256 - alpha), 2**neutral)

    return answer


def test_the_last_search_may_be_the_average_one():
    verdict = exercises.whole_time(timed(lambda t, alarms, last: math.log2(t + alarms + last / 2)))
    assert verdict.ok and "average search" in verdict.message
    assert "average" not in exercises.whole_time(timed(lambda *t: math.log2(sum(t)))).message


def test_the_whole_time_may_be_rounded():
    assert exercises.whole_time(timed(lambda *terms: round(math.log2(sum(terms)), 1))).ok


@pytest.mark.parametrize(
    ("combine", "hint"),
    [
        (lambda tests, alarms, last: None, "`return`"),
        (lambda tests, alarms, last: tests + alarms + last, "Return the logarithm"),
        (lambda tests, alarms, last: math.log2(tests + alarms), "old formula"),
        (lambda tests, alarms, last: math.log2((tests + alarms) * last), "comes once"),
        (lambda *terms: sum(map(math.log2, terms)), "not their logarithms"),
        (lambda *terms: math.log(sum(terms)), "natural logarithm"),
        (lambda tests, alarms, last: math.log2(tests + last), "false alarms"),
        (lambda *terms: math.log2(max(terms)), "largest term"),
        (lambda *terms: math.log2(sum(terms) / 2), "every guess"),
        (lambda tests, alarms, last: math.log2(tests + (alarms + last) / 2), "holds no key"),
        (lambda *terms: 151, "is 200.00, not 151.00"),
    ],
)
def test_wrong_whole_times(combine, hint):
    assert_hint(exercises.whole_time(timed(combine)), hint)
