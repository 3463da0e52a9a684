"""A reader's own design gets all that Salsa20 gets."""

import math
import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from designs import (
    FORGETFUL,
    INVERTIBLE,
    LOSSY,
    MIRRORED,
    SPECKLED,
    TANGLED,
    like_chacha,
    repeats_a_word,
    stirred,
)

from salsalab import analysis
from salsalab.analysis import Variant, bias, correlation, lanes, recovery, sweep, vector_code
from salsalab.analysis.comparison import BACKWARDS, EXACT, LAST_BIASED, LOSES, PAST_BIAS
from salsalab.analysis.symmetry import shifts
from salsalab.show import comparison, wiring
from salsalab.spec import DESIGNS, NoInverse, chacha

KEY, NONCE = bytes(range(32)), bytes(range(32, 40))
each_design = pytest.mark.parametrize("design", INVERTIBLE, ids=lambda design: design.name)


@each_design
def test_vector_code_equals_the_definition_between_any_two_parts(design):
    rng = random.Random(design.name)
    bits = 7 if design in (SPECKLED, DESIGNS["chacha"]) else 32
    x = np.random.default_rng(1).integers(1 << bits, size=(16, 35), dtype=np.uint32)
    period = len(design.schedule)
    cuts = [cut + period * n for n in range(3) for cut in Variant(design).schedule.cuts()]
    for _ in range(12):
        start, stop = sorted(rng.choices(cuts, k=2))
        rotations = [rng.randrange(bits) for _ in design.rotations]
        v = Variant(design, stop, rotations=rotations, word_bits=bits)
        assert np.array_equal(lanes.permute(v, x, start), v.permute(x, start=start))
        assert np.array_equal(lanes.unpermute(v, x, start), v.unpermute(x, down_to=start))
        assert np.array_equal(lanes.core(v, x), v.core(x))


def test_other_rotations_and_rounds_compile_nothing():
    bias(Variant("salsa", 4), [(7, 31)], [(1, 14)], 64)
    compiled = vector_code._compiled.cache_info().misses
    for n in range(32):
        bias(Variant("salsa", n / 2, rotations=(n, n, 3, 31 - n)), [(7, 31)], [(1, 14)], 64)
    assert vector_code._compiled.cache_info().misses == compiled


def test_a_difference_can_enter_after_the_start():
    toy, key = Variant("chacha", 2, word_bits=4), b"abcd"
    x = np.array(toy.state(key, b"\0"), np.uint32)[:, None].repeat(2**16, axis=1)
    x[12:] = np.array(list(product(range(16), repeat=4))).T
    one = np.array(replace(toy, rounds=1.5).permute(x))
    twin = one.copy()
    twin[5] ^= 1
    truth = 1 - 2 * ((toy.permute(one, start=1.5)[0] ^ toy.permute(twin, start=1.5)[0]) >> 2 & 1)
    truth = truth.astype(np.int32).mean()
    assert bias(toy, [(5, 0)], [(0, 2)], "all", start=1.5, key=key).value == truth
    sampled = bias(toy, [(5, 0)], [(0, 2)], start=1.5, key=key)
    assert 0 < abs(truth) < 1 and sampled.value == pytest.approx(truth, abs=4 * sampled.stderr)


def test_a_sums_lowest_bit_has_correlation_one_and_a_wrong_mask_none():
    five, outputs = Variant("salsa", 5), [(1, 13), (13, 0), (9, 0)]
    assert correlation(five, [(1, 13)], outputs, start=4).value == 1
    wrong = correlation(five, [(1, 13)], outputs, start=3)
    assert abs(wrong.value) < 4 * wrong.stderr


def test_the_quick_published_results_are_reproduced():
    table = analysis.reproduce(2**26)
    quick = table.dropna()
    assert (len(table), len(quick)) == (45, 38)
    assert (table["needs"][table["measured"].isna()] > 2**26).all()
    assert set(quick["cipher"]) == set(DESIGNS) and {3.5, 4.5} <= set(quick["rounds"])
    for row in quick.itertuples():
        if row.source.startswith("Table 3 of Aumasson"):  # medians over keys; ours are means
            assert row.measured == pytest.approx(row.published, abs=0.045)
        elif row.source.startswith("Remark 2"):
            assert row.measured == pytest.approx(-row.published, abs=4 * row.stderr)
        elif row.cipher == "chacha" and row.rounds == 1 and row.published < 0.5:
            assert row.measured == pytest.approx(row.published * 4 / 3, abs=4 * row.stderr)
        else:
            slack = 4 * row.stderr + 0.01 * abs(row.published)
            assert row.measured == pytest.approx(row.published, abs=slack), row
            assert abs(row.measured) > row.stderr


@pytest.mark.parametrize("design", [DESIGNS["forro"], TANGLED], ids=lambda design: design.name)
def test_a_sweep_agrees_with_flipping_bits_by_hand(design):
    rng, width = np.random.default_rng(2), design.width
    sets = rng.integers(32, size=(3, len(design.rotations)))
    found = sweep(Variant(design), sets)
    assert found["diffusion"].is_monotonic_decreasing
    assert set(found["rotations"]) == set(map(tuple, sets.tolist()))
    for row in found.itertuples():
        v, changed = Variant(design, rotations=row.rotations), []
        for word, bit in product(range(width), range(32)):
            y = rng.integers(2**32, size=(width, 500), dtype=np.uint32)
            before = v.quarterround(y.copy())
            y[word] ^= 1 << bit
            changed.append(np.bitwise_count(np.bitwise_xor(before, v.quarterround(y))).mean())
        assert row.diffusion == pytest.approx(np.mean(changed), abs=4 * row.stderr)


def test_a_sweep_gives_the_known_diffusion_and_by_default_tries_every_set():
    # Without carries a quarterround changes 8 and 12.5 bits, as Bernstein's ChaCha paper says.
    for name, bits in ("salsa", 8), ("chacha", 12.5):
        [found] = sweep(Variant(name, xor_for_add=True), [DESIGNS[name].rotations])["diffusion"]
        assert 4 * found == bits
    assert len(set(sweep(Variant("salsa", word_bits=4), samples=1)["rotations"])) == 4**4


@pytest.mark.parametrize(
    "sets", [(7, 9, 13, 18), [], [(1, 2, 3)], [(1, 2, 3, 32)], [(1,) * 4, (1,)]]
)
def test_a_sweep_refuses_other_things(sets):
    with pytest.raises(ValueError, match="sets of 4 integers from 0 to 31"):
        sweep(Variant("salsa"), sets)


@each_design
def test_wires_proofs_and_diagram(design):
    variant = Variant(design, 2)
    assert not analysis.avalanche(variant, 16)[~analysis.bit_dependencies(variant)].any()
    assert analysis.properties(Variant(design, 6))["the rounds can be undone"]
    assert wiring.diagram(design.circuit()).png().startswith(b"\x89PNG")


@pytest.mark.parametrize("design", [LOSSY, FORGETFUL], ids=lambda design: design.name)
def test_without_an_inverse_the_prover_finds_a_collision(design):
    variant = Variant(design)
    x = analysis.properties(variant)["the rounds can be undone"].counterexample
    assert x[:4] != x[4:] and variant.quarterround(x[:4]) == variant.quarterround(x[4:])
    with pytest.raises(NoInverse):
        analysis.neutral_bits(variant, [(12, 0)], [(0, 0)], 1)


@pytest.mark.parametrize("distances", [(3,), (3, 11), (1, 2, 3), (1, 5, 14, 23)])
def test_an_odd_number_of_rotated_copies_loses_nothing_though_no_step_undoes_it(distances):
    design = like_chacha(stirred(DESIGNS["chacha"].quarterround, *distances))
    assert not design.circuit().has_inverse
    proof = analysis.is_one_to_one(Variant(design))
    assert proof.status == ("refuted" if len(distances) % 2 else "proved")


def test_one_to_one_agrees_with_trying_every_input_of_random_toys():
    def random_steps(y, arx, rotations):
        rng, z = random.Random(seed), list(y)
        for _ in range(3):
            into, one, other = (rng.randrange(4) for _ in range(3))
            mix = rng.choice([arx.add, arx.xor])
            z[into] = mix(z[into], arx.xor(arx.rotl(z[one], 1), arx.rotl(z[other], 2)))
        return z

    inputs, seen = np.indices([16] * 4, np.uint32).reshape(4, -1), set()
    for seed in range(40):
        toy = Variant(like_chacha(random_steps), word_bits=4, xor_for_add=seed % 4 == 0)
        outputs = 16 ** np.arange(4) @ np.array(toy.quarterround(inputs))
        proof = analysis.is_one_to_one(toy)
        assert proof.status == ("proved" if len(set(outputs)) == 16**4 else "refuted")
        seen.add(proof.how)
    assert len(seen) >= 3


@pytest.mark.xdist_group("report")
def test_the_report_ranks_rounds_that_lose_information_last():
    lossy = Variant(like_chacha(repeats_a_word))
    found = analysis.report(lossy, 2**10, beside=[Variant("chacha")])
    assert found.summary.loc[LOSES].tolist() == [1, 0]
    assert found.summary.loc["rank"].tolist() == [2, 1]
    assert not found.summary.index.str.contains("spare").any()
    found.summary.loc[LOSES] = [1, math.nan]
    assert all(word in comparison.table(found).data for word in ("yes", "unknown"))


def test_shifts_come_from_the_schedule():
    assert shifts(DESIGNS["salsa"])[1] == [15, 12, 13, 14, 3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10]
    assert shifts(DESIGNS["chacha"])[1] == [3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14]
    assert [len(shifts(design)) for design in INVERTIBLE] == [4, 4, 4, 4, 1, 1]


def test_forros_shifts_move_its_groups_but_its_order_spoils_them():
    layout = {part: getattr(DESIGNS["chacha"], part) for part in ("key", "counter", "nonce")}
    weak = replace(DESIGNS["forro"], constants=dict.fromkeys(range(4), 0x61707865), **layout)
    assert [(s.shift, s.exact) for s in analysis.symmetries(Variant(weak))] == [
        (by, False) for by in (1, 2, 3)
    ]
    one_round = like_chacha(MIRRORED.quarterround, schedule=[chacha.COLUMNS])
    found = analysis.symmetries(Variant(one_round, constants=[0, 2**31, 0, 2**31]))
    assert [(s.shift, s.flip, s.exact) for s in found] == [(2, False, True)]


def test_a_symmetry_that_holds_only_often_is_not_called_exact():
    def adds_zeros(y, arx, rotations):
        return arx.add(y[0], 0), *y[1:3], arx.add(y[3], arx.xor(y[1], y[1]))

    def one_sum(y, arx, rotations):  # each rotation commutes with it for over a quarter of inputs
        return arx.add(y[0], y[1]), *y[1:]

    for quarterround, exact in (adds_zeros, True), (one_sum, False):
        design = like_chacha(quarterround, schedule=[[(4, 5, 6, 7)]])
        found = analysis.symmetries(Variant(design, 1, constants=[0] * 4))
        assert {s.exact for s in found if s.rotation and not s.shift} == {exact}


def overheard(variant, counter=0):
    block = variant.core(variant.state(KEY, NONCE, counter))
    return block, variant.state(bytes(32), NONCE, counter)


@pytest.mark.parametrize("family", ["salsa", "forro", TANGLED], ids=["salsa", "forro", "tangled"])
def test_each_recovery_works_just_where_its_part_is_missing(family):
    whole, bare = Variant(family, 12), Variant(family, 12, feed_forward=False)
    linear = Variant(family, 12, xor_for_add=True)
    assert recovery.by_running_backwards(bare, *overheard(bare)) == KEY
    key = recovery.by_elimination(linear, *overheard(linear))
    assert linear.keystream(key, b"another!", 99) == linear.keystream(KEY, b"another!", 99)
    assert recovery.by_running_backwards(whole, *overheard(whole)) is None
    assert recovery.by_elimination(whole, *overheard(whole)) is None


def test_a_solver_finds_the_key_of_a_round_and_a_half():
    variant = Variant("salsa", 1.5)
    blocks, known = zip(*(overheard(variant, counter) for counter in range(4)))
    key = recovery.by_solver(variant, blocks, known, timeout=120)
    assert variant.keystream(key, NONCE, 256) == variant.keystream(KEY, NONCE, 256)
    assert recovery.by_solver(Variant("salsa", 8), blocks, known, timeout=0.1) is None


@pytest.mark.parametrize(("rounds", "key"), [(7, KEY), (12, None)])
def test_neutral_bits_give_up_hidden_key_bits_of_seven_rounds(rounds, key):
    variant = Variant("salsa", rounds)
    x = np.array(variant.state(KEY, NONCE), np.uint32)[:, None].repeat(8192, axis=1)
    x[6:10] = np.tile(np.random.default_rng(3).integers(2**32, size=(4, 4096)), 2)
    x[7, 4096:] ^= 1 << 31
    blocks, hidden = lanes.core(variant, x), ([5, 13, 47, 55, 64, 83, 133], range(107, 120))
    assert recovery.by_neutral_bits(variant, blocks, x, [(1, 14)], 4, *hidden) == key


@pytest.mark.slow
@pytest.mark.xdist_group("report")
def test_the_report_ranks_designs():
    bytewise, short = Variant("salsa", rotations=(8, 8, 16, 16)), Variant("salsa", 2)
    beside = [Variant("salsa"), Variant("chacha"), Variant("forro"), short]
    found = analysis.report(bytewise, 2**12, beside=beside)
    assert found.summary.loc["rank"].tolist() == [4, 3, 2, 1, 5]
    assert found.summary.loc[LAST_BIASED].tolist() == [4, 4, 3, 1, 4]
    assert found.summary.loc[PAST_BIAS].tolist() == [16, 16, 17, 13, -2]
    assert found.summary.loc["additions"].tolist() == [336, 336, 336, 352, 48]
    assert not found.summary.loc[BACKWARDS].any()
    assert comparison.overview(found).png().startswith(b"\x89PNG")


@pytest.mark.slow
@pytest.mark.xdist_group("report")
def test_the_report_tests_a_linear_cipher_and_says_where_it_stopped():
    found = analysis.report(Variant("salsa", 30, xor_for_add=True, constants=[0] * 4), 2**12)
    assert found.summary.loc["rounds until no pair is biased"].tolist() == [math.inf, 5, 4]
    assert found.summary.loc[LAST_BIASED].tolist() == [math.inf, 4, 3]
    assert found.summary.loc[EXACT].tolist() == [127, 0, 0]
    assert found.summary.loc[BACKWARDS].tolist() == [1, 0, 0]
    assert found.summary.loc["additions"].tolist() == [0, 336, 336]
    assert found.by_round.query("cipher == 'yours'")["bias"].abs().tolist() == [1] * 20
    assert "over 20" in comparison.table(found).data


@pytest.mark.parametrize("rounds", [0, 10**6])
def test_a_report_refuses_too_few_or_too_many_rounds(rounds):
    with pytest.raises(ValueError, match="a report needs rounds above 0 and up to 1000"):
        analysis.report(Variant("salsa", rounds))


def test_a_name_is_not_a_variant():
    names = "avalanche word_dependencies full_diffusion scan symmetries properties report sweep"
    for name in names.split():
        with pytest.raises(TypeError, match="give a Variant"):
            getattr(analysis, name)("salsa")
