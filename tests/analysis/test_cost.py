"""The price of an attack, against the plain definition and the figures of 2008."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from designs import INVERTIBLE, LOSSY

from salsalab.analysis import Variant, attack_cost, lanes
from salsalab.analysis.cost import AttackCost
from salsalab.analysis.sampling import as_mask, parity

SALSA = [(7, 31)], [(1, 14)], 4


def priced(
    biases,
    neutral,
):
    return AttackCost(Variant("salsa", 8), list(range(neutral)), biases, pairs=1 << 40)


@pytest.mark.parametrize("design", INVERTIBLE, ids=lambda design: design.name)
def test_the_attackers_view_equals_the_definition(design):
    rng = np.random.default_rng(1)
    bits = 7 if design.name == "chacha" else 32
    variant, seen = Variant(design, 3, word_bits=bits), set()
    arx, cuts = variant.operations(), variant.schedule.cuts()
    flip, observe = as_mask([(design.nonce[0], 5)]), [(word, 4) for word in range(16)]
    for _ in range(24):
        x, unknown = rng.integers(1 << bits, size=(2, 16)).tolist()
        down_to, odd = cuts[rng.integers(3)], 0
        for twin in x, list(map(arx.xor, x, flip)):
            guess = [word & ~mask for word, mask in zip(twin, unknown)]
            z = list(map(arx.sub, variant.core(twin), guess))
            odd ^= parity(variant.unpermute(z, down_to=down_to), observe)
        settings = x, [0] * 16, flip, [0] * 16, down_to, as_mask(observe), unknown
        assert lanes.guessed_differences(variant, *settings)(0, 1).item() == odd
        seen.add(int(odd))
    assert seen == {0, 1}


@pytest.mark.slow
def test_salsa20_7_costs_what_was_published():
    with ThreadPoolExecutor(2) as pool:
        cost = attack_cost(Variant("salsa", 7), *SALSA, 0.5, executor=pool)
    assert len(cost.neutral_bits) == 131 and cost.reliable and cost.is_attack
    assert cost.log2_time == pytest.approx(151, abs=2)
    assert cost.log2_data == pytest.approx(26, abs=2)
    fast, slow = cost.log2_time_range
    assert fast < cost.log2_time < slow


@pytest.mark.parametrize(
    "bias, neutral, time", [(0.00015, 36, 251), (0.00048, 147, 139), (0.00059, 35, 248)]
)
def test_the_formula_turns_the_published_biases_into_the_published_times(bias, neutral, time):
    assert round(priced([bias, -bias] * 5, neutral).log2_time) == time


def test_the_last_search_is_counted_where_it_matters():
    cost = priced([0.00048] * 9, 147)
    assert cost.log2_whole_time == pytest.approx(147, abs=0.01) and "makes it 2^147" in repr(cost)
    assert "as quick" in repr(priced([1.0] * 9, 256))


def test_noise_is_no_attack():
    cost = attack_cost(Variant("salsa", 12), *SALSA, 0, pairs=1 << 16, samples=1 << 10)
    assert len(cost.neutral_bits) > 64 and cost.bias > 0
    assert not cost.reliable and not cost.is_attack and "cannot be told from noise" in repr(cost)
    assert (cost.log2_time, cost.log2_data, cost.log2_time_range) == (256, 0, (256, 256))
    assert replace(cost, pairs=1 << 40).is_attack  # so it was the noise that ruled it out


def test_a_toys_few_inputs_are_noise_however_often_they_are_drawn():
    toy = Variant("salsa", 20, word_bits=3)
    cost = attack_cost(toy, [(7, 2)], [(1, 1)], 4, 0, pairs=1 << 18, samples=1 << 10)
    assert cost.bias > 3 / cost.pairs**0.5 and not cost.reliable and cost.log2_time == 24


def test_a_real_bias_with_no_neutral_bit_is_no_attack():
    cost = attack_cost(Variant("salsa", 12), *SALSA, 0.5, pairs=1 << 16, samples=1 << 10)
    assert cost.reliable and not cost.neutral_bits and not cost.is_attack
    assert cost.bias == pytest.approx(0.131, abs=0.04) and "no neutral bit" in repr(cost)


@pytest.mark.parametrize("keys", [7, 9, 25, 100])
def test_the_range_holds_the_true_median_19_times_in_20(keys):
    draws = np.random.default_rng(keys).random((2000, keys)).tolist()
    ranges = [priced(biases, 36).bias_range for biases in draws]
    assert 0.94 < np.mean([low <= 0.5 <= high for low, high in ranges]) < 0.995


def test_the_answer_depends_on_the_seed_and_not_on_the_executor():
    def cost(**options):
        options |= {"pairs": (1 << 22) + 5, "keys": 7, "samples": 5000}
        return attack_cost(Variant("chacha", 4.5), [(13, 13)], [(11, 0)], 3, 0.9, **options)

    with ThreadPoolExecutor(2) as pool:
        assert cost() == cost(executor=pool) != cost(seed=1)


@pytest.mark.parametrize(
    "options, words",
    [
        ({"flip": [(1, 0)]}, "only the nonce and counter"),
        ({"threshold": 50}, "from 0 to 1"),
        ({"threshold": "0.5"}, "from 0 to 1"),
        ({"after_round": 8}, "after_round"),
        ({"keys": 3}, "keys"),
        ({"pairs": 0}, "pairs"),
        ({"variant": Variant("salsa", 7, feed_forward=False)}, "run a block backwards"),
        ({"variant": Variant(LOSSY, 7), "flip": [(13, 0)]}, "undo|invers"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(options, words):
    usual = dict(zip(["flip", "observe", "after_round"], SALSA), threshold=0.5)
    with pytest.raises(ValueError, match=words):
        attack_cost(**{"variant": Variant("salsa", 7)} | usual | options)
