"""The rules of an addition and the solver's trails, against counting and against the literature."""

import math
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice

import exhaustive
import numpy as np
import pytest
from designs import INVERTIBLE, LOSSY, TANGLED, like_chacha

from salsalab import show
from salsalab.analysis import (
    Variant,
    all_trails,
    best_trail,
    carry_mask,
    differential_probability,
    linear_correlation,
)
from salsalab.analysis.trails import clauses
from salsalab.spec import DESIGNS

LONG = 900  # seconds, so that a busy machine changes no result
RULES = {"differential": differential_probability, "linear": linear_correlation}
each_kind = pytest.mark.parametrize("kind", RULES)


def with_constants(y, arx, rotations):
    a, b, c, d = y
    a = arx.add(a, 0x9E3779B5)
    b = arx.sub(b, arx.rotl(a, rotations[0]))
    c = arx.xor(arx.xor(c, b), 0x6)
    d = arx.add(arx.rotl(d, rotations[1]), c)
    return b, c, d, a


def small(design, rounds=1, bits=3):
    """On four words alone, so that every state can be tried."""
    four = replace(design, prefix="", schedule=[[(0, 1, 2, 3)], [(2, 0, 3, 1)]])
    return Variant(four, rounds, word_bits=bits)


CONSTANT = like_chacha(with_constants, rotations=(11, 21))
SMALL = [DESIGNS["salsa"], DESIGNS["chacha"], TANGLED, LOSSY]
CROWLEY = {"first": [(9, 31)], "last": [None] * 3 + [0x02002802] + [None] * 12}


def padded(number, bits=3):
    return exhaustive.unpacked(number, bits) + [0] * 12


@each_kind
@pytest.mark.parametrize("bits", [1, 2, 3, 4])
def test_the_rule_of_one_addition_equals_counting(kind, bits):
    for words, counted in np.ndenumerate(exhaustive.addition_table(kind, bits)):
        assert RULES[kind](*words, bits) == counted


def test_the_rules_hold_at_the_top_of_wide_words():
    assert differential_probability(1 << 63, 0, 1 << 63, 64) == 1
    assert differential_probability(1 << 30, 0, 3 << 30) == 0.5
    assert linear_correlation(3 << 30, 1 << 31, 1 << 31) == 0.5
    with pytest.raises(ValueError, match="c must"):
        differential_probability(0, 0, 16, bits=4)


@pytest.mark.slow
@each_kind
@pytest.mark.parametrize("design", SMALL, ids=lambda design: design.name)
def test_optima_on_four_small_words_equal_exhaustive_search(design, kind):
    for rounds, least in zip(range(1, 6), exhaustive.on_four_words(small(design), kind)):
        trail = best_trail(small(design, rounds), kind, LONG)
        assert trail.optimal and trail.weight == least.min()

    rng = random.Random(design.name)
    for first in rng.sample(range(1, 1 << 12), 3):
        _, least = islice(exhaustive.on_four_words(small(design), kind, [first]), 2)
        search = partial(best_trail, small(design, 2), kind, LONG, first=padded(first))
        for weight in set(least[1:]):  # for each, a last state that takes so much to reach
            last = padded(rng.choice(np.flatnonzero(least[1:] == weight)) + 1)
            if weight < math.inf:
                assert search(last=last).weight == weight
            else:
                with pytest.raises(ValueError, match="has no trail"):
                    search(last=last)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name, kind, most",
    [("salsa", "differential", 3), ("chacha", "differential", 3), ("chacha", "linear", 2)],
)
def test_two_rounds_of_sixteen_small_words_equal_exhaustive_search(name, kind, most):
    toy, found = Variant(name, 2, word_bits=3), {}
    for trail in all_trails(toy, kind, LONG, max_weight=most, skip_trivial=False):
        found.setdefault(trail.states[1], trail.weight)
    assert found == exhaustive.middles_of_two_rounds(replace(toy, rounds=1), kind, most)
    assert best_trail(toy, kind, LONG).weight == min(filter(None, found.values()))


@pytest.mark.parametrize("design", [*SMALL, CONSTANT], ids=lambda design: design.name)
@pytest.mark.parametrize("start, rounds", [(0, 1), (1, 2)])
def test_linear_trails_with_the_same_ends_sum_to_the_exact_correlation(design, start, rounds):
    toy, rng = small(design, rounds), random.Random(design.name)
    x = np.array([padded(number) for number in range(1 << 12)], np.uint32).T
    z, exact = np.array(toy.permute(x, start=start)), []
    for _ in range(8):
        last = padded(rng.randrange(1, 1 << 12))
        ends = {"start": start, "last": last, "skip_trivial": False}
        first = best_trail(toy, "linear", LONG, **ends).states[0]
        masked = np.bitwise_xor.reduce(x.T & first ^ z.T & last, axis=1)
        exact.append(exhaustive.signs(masked).mean())
        trails = all_trails(toy, "linear", LONG, max_weight=8, first=first, **ends)
        assert sum(trail.predicted for trail in trails) == exact[-1]
    assert any(exact)


@pytest.mark.parametrize(
    "name, kind, weight",
    [("salsa", "differential", 4), ("chacha", "differential", 2), ("chacha", "linear", 1)],
)
def test_two_round_optima_are_proved_and_measure_as_predicted(name, kind, weight):
    trail = best_trail(Variant(name, 2), kind, LONG)
    assert (trail.weight, trail.optimal, len(trail.states)) == (weight, True, 3)
    measured = trail.measure(1 << 16)
    value = measured.value if kind == "linear" else measured.followed / measured.pairs
    assert value == pytest.approx(trail.predicted, rel=0.1)


@each_kind
@pytest.mark.parametrize("design", INVERTIBLE, ids=lambda design: design.name)
def test_any_design_has_a_trail_that_real_states_follow(design, kind):
    cuts = Variant(design).schedule.cuts()  # for most, from half a round to one and a half
    variant, start = Variant(design, cuts[3]), cuts[1]
    trail = best_trail(variant, kind, LONG, start=start, first=[(word, 3) for word in (0, 9)])
    assert trail.optimal and (trail.cuts[0], trail.cuts[-1]) == (start, variant.rounds)
    x = np.random.default_rng(0).integers(1 << 32, size=(16, 1 << 18), dtype=np.uint32)
    first, last = (np.array(trail.states[i], np.uint32)[:, None] for i in (0, -1))
    z = np.array(variant.permute(x, start=start))
    if kind == "linear":
        seen = exhaustive.signs(np.bitwise_xor.reduce(x & first ^ z & last)).mean()
    else:
        seen = (z ^ variant.permute(x ^ first, start=start) == last).all(axis=0).mean()
    assert abs(trail.predicted) > 1e-4 and 0.25 < seen / trail.predicted < 4


def test_the_free_trail_of_top_bits_is_found_only_on_request():
    trail = best_trail(Variant("salsa", 6), timeout=LONG, skip_trivial=False)
    assert trail.optimal and set(trail.states) == {(1 << 31,) * 16}
    assert trail.measure(1000).followed == 1000


def test_with_xor_for_addition_every_trail_is_free():
    trail = best_trail(Variant("chacha", 5, xor_for_add=True), timeout=LONG, first=[(13, 13)])
    assert trail.weight == 0 and trail.measure(100).followed == 100


def test_a_difference_can_be_kept_to_the_nonce_and_counter():
    trail = best_trail(Variant("chacha", 1), timeout=LONG, nonce_and_counter=True)
    assert trail.optimal and trail.weight > best_trail(Variant("chacha", 1), timeout=LONG).weight
    assert any(trail.states[0][12:]) and not any(trail.states[0][:12])
    assert trail.measure(1 << 16, real_inputs=True).followed


def test_crowleys_difference_is_eight_times_as_likely_as_its_best_trail():
    variant = Variant("salsa", 3)
    trail = best_trail(variant, timeout=LONG, **CROWLEY)
    assert (trail.weight, trail.optimal) == (12, True) and "ends asked for" in repr(trail)
    hits = trail.measure(5 << 20)
    assert math.log2(hits.followed / hits.pairs) == pytest.approx(-12, abs=0.2)
    assert math.log2(hits.arrived / hits.pairs) == pytest.approx(-9, abs=0.2)
    with ThreadPoolExecutor(2) as pool:
        assert trail.measure(5 << 20, executor=pool) == hits
    labels = [text.get_text() for text in show.trail(trail).axes[3].texts]
    assert labels.count("?") == 15 and "02002802" in labels


def test_choudhuri_and_maitras_masks_are_derived():
    [five] = carry_mask(Variant("salsa", 5), [(1, 13)], start=4, timeout=LONG)
    assert (five.bits(-1), five.predicted) == ([(1, 13), (9, 0), (13, 0)], 1)
    lemma_8 = "9:0 8:19 11:19 11:18 13:0 12:23 15:23 15:22 14:5 13:5 1:13 0:6 0:5 3:20 2:20 3:6 "
    mask = sorted(tuple(map(int, bit.split(":"))) for bit in (lemma_8 + "2:25 1:25 1:24").split())
    six = carry_mask(Variant("salsa", 6), [(1, 13)], start=4, timeout=LONG)
    [theirs] = [trail for trail in six if trail.bits(-1) == mask]
    assert theirs.predicted == 2**-6 and len(six[0].bits(-1)) == len(mask)


@pytest.mark.parametrize("mask", [(1, 13), [], [1] + [None] * 15, None])
def test_a_mask_must_be_whole(mask):
    with pytest.raises(ValueError, match="mask"):
        carry_mask(Variant("salsa", 1), mask)


def test_at_its_time_limit_a_search_claims_no_optimum():
    for seconds in (2**n for n in range(10)):  # a busy machine may find no trail at first
        try:
            trail = best_trail(Variant("salsa", 4), timeout=seconds)
            break
        except TimeoutError:
            continue
    assert trail.lower_bound < trail.weight and not trail.optimal
    assert "none is below 3" in repr(replace(trail, lower_bound=3))
    assert repr(replace(trail, lower_bound=0)).endswith("; no bound was proved>")
    with pytest.raises(TimeoutError, match="no trail was found"):
        best_trail(Variant("salsa", 4), timeout=1e-9)
    with pytest.raises(TimeoutError, match="at weight 0"):
        next(all_trails(Variant("salsa", 3), timeout=1e-9, max_weight=17))


def test_a_wrong_clause_is_caught_by_the_second_weighing(monkeypatch):
    monkeypatch.setattr(clauses.Model, "require_even", lambda *_, **__: None)
    with pytest.raises(RuntimeError, match="the solver"):
        best_trail(Variant("salsa", 2), timeout=LONG, first=[(7, 0)])


def test_ctrl_c_stops_a_search_and_the_next_one_works():
    script = """
import signal, threading
from salsalab.analysis import Variant, best_trail
threading.Timer(2, signal.raise_signal, [signal.SIGINT]).start()
try:
    best_trail(Variant("salsa", 4), timeout=float("inf"))
except KeyboardInterrupt:
    print(best_trail(Variant("chacha", 2), timeout=900).weight)
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=LONG).strip() == b"2"


@pytest.mark.parametrize(
    "options, error, words",
    [
        ({"kind": "Linear"}, ValueError, "'differential' or 'linear'"),
        ({"timeout": 0}, ValueError, "over 0"),
        ({"timeout": "60"}, TypeError, "number of seconds"),
        ({"first": (7, 31)}, ValueError, r"like \[\(7, 31\)\]"),
        ({"first": "80000000"}, TypeError, "16 words"),
        ({"last": [(7, 32)]}, ValueError, "bits from 0 to 31"),
        ({"last": [1 << 32] * 16}, ValueError, "a word of last"),
        ({"first": [0] * 16}, ValueError, "has no trail"),
        ({"first": [(0, 0)], "nonce_and_counter": True}, ValueError, "outside the nonce"),
        ({"start": 1, "nonce_and_counter": True}, ValueError, "only at start=0"),
        ({"start": 2}, ValueError, "has 0 after the start"),
        ({"variant": Variant("salsa", 21)}, ValueError, "to 20 rounds"),
        ({"variant": "salsa"}, TypeError, "give a Variant"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(options, error, words):
    with pytest.raises(error, match=words):
        best_trail(**{"variant": Variant("salsa", 2)} | options)
