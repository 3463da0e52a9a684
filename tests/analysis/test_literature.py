"""Published results, reproduced. Each bias must lie within four standard errors of the figure,
plus that figure's own rounding."""

import numpy as np
import pytest

from salsalab import analysis
from salsalab.analysis import Variant, bias

KEY = bytes(range(32))
CHACHA7_NEUTRAL = [3, 6, 15, 16, 31, 35, 67, 68, 71, *range(91, 101), 103, 104, 127, 136, 191]
CHACHA7_NEUTRAL += [223, 224, 225, *range(248, 256)]


@pytest.mark.parametrize(
    ("family", "rounds", "flip", "observe", "published"),
    [
        ("salsa", 4, (7, 31), [(1, 14)], 0.131),  # Aumasson, Fischer, Khazaei, Meier, Rechberger
        ("chacha", 3, (13, 13), [(11, 0)], 0.027),
        ("salsa", 4, (7, 0), [(1, 13)], -0.114),  # Choudhuri and Maitra
        ("salsa", 5, (7, 0), [(9, 0), (13, 0), (1, 13)], -0.114),
        ("chacha", 4, (13, 13), [(1, 0), (11, 0), (12, 0), (12, 8)], 0.027),
        ("salsa", 5, (7, 31), [(1, 14)], 0),  # the controls
        ("salsa", 20, (7, 31), [(1, 14)], 0),
    ],
)
def test_published_biases(family, rounds, flip, observe, published):
    found = bias(Variant(family, rounds=rounds), flip=[flip], observe=observe, pairs=2**22, seed=0)
    assert found.stderr == pytest.approx(2**-11, rel=0.01)
    assert found.value == pytest.approx(published, abs=4 * found.stderr + 0.0005)


def test_the_feed_forward_weakens_a_bias():
    found = bias(Variant("salsa", 4), [(7, 31)], [(1, 14)], 2**22, output="keystream")
    assert found.value == pytest.approx(0.083, abs=0.003)


def test_a_bias_can_depend_on_the_key():
    keys = [np.random.default_rng(i).bytes(32) for i in range(40)]
    values = [bias(Variant("salsa", 4), [(7, 0)], [(1, 13)], 2**16, key=k).value for k in keys]
    assert np.std(values) > 5 * 2**-8 and np.mean(values) == pytest.approx(-0.114, abs=0.025)


def test_standard_errors_match_the_scatter_between_seeds():
    found = [bias(Variant("salsa", 8), [(7, 0)], [(1, 13)], 4000, seed=s) for s in range(400)]
    assert np.std([b.value for b in found]) == pytest.approx(found[0].stderr, rel=0.15)


def test_chacha7_has_the_35_published_neutral_bits():
    found = analysis.neutral_bits(Variant("chacha", 7), [(13, 13)], [(11, 0)], 3, samples=2**17)
    assert found.above(0.5) == CHACHA7_NEUTRAL


def test_twenty_rounds_have_no_neutral_bits():
    found = analysis.neutral_bits(Variant("salsa"), [(7, 31)], [(1, 14)], 4, samples=4096)
    assert np.abs(found.values / found.stderr).max() < 4.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "rounds", "changed"),
    [("salsa", (3, 4, 5), [16.3, 111.6, 234.4]), ("chacha", (2, 3, 4), [26.5, 182.2, 255.9])],
)
def test_full_diffusion_under_each_definition(family, rounds, changed):
    full = analysis.full_diffusion(Variant(family))
    assert (full.wired, full.seen, full.unbiased) == rounds
    steps = analysis.diffusion_by_round(Variant(family, 3), samples=1024)
    assert [step.bits_changed for step in steps] == pytest.approx(changed, abs=0.15)


def test_word_dependencies():
    counts = [analysis.word_dependencies(Variant("salsa", n)).sum() for n in range(4)]
    assert counts == [16, 60, 224, 256]


def test_a_scan_finds_the_known_bias_and_confirms_nothing_at_eight_rounds():
    found = analysis.scan(Variant("salsa", 4), [(7, 31), (7, 30)], top=30)
    [row] = found[found["observe"].isin([(1, 14)]) & found["flip"].isin([(7, 31)])].itertuples()
    assert row.confirmed and row.p < 1e-9 and row.bias == pytest.approx(0.131, abs=0.008)

    luck = analysis.scan(Variant("salsa", 8), pairs=4096)
    assert luck.attrs["comparisons"] == 128 * 512
    assert abs(luck["found"][0]) > 3.5 / 64  # which would pass for a bias, taken alone
    assert not luck["confirmed"].any() and (luck["p"] > 0.01).all()
