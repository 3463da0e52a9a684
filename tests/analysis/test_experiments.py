import random
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from designs import like_chacha
from helpers import need_module

from salsalab import analysis
from salsalab.analysis import Variant, bias, lanes, runner, sampling

SALSA4, FLIP, OBSERVE = Variant("salsa", 4), [(7, 31)], [(1, 14)]


@pytest.mark.parametrize("seed", range(10))
def test_the_fast_path_equals_the_definition_on_random_variants(seed):
    rng = random.Random(seed)
    bits = rng.choice([32, 32, 32, 16, 5, 1])
    variant = Variant(
        ("salsa", "chacha")[seed % 2],
        rng.randrange(12),
        rotations=[rng.randrange(bits) for _ in range(4)],
        feed_forward=rng.random() < 0.6,
        xor_for_add=rng.random() < 0.3,
        word_bits=bits,
    )
    states = [[rng.getrandbits(bits) for _ in range(16)] for _ in range(37)]
    x = np.array(states).T
    assert lanes.core(variant, x).T.tolist() == [list(variant.core(s)) for s in states]
    for down_to in range(variant.rounds + 1):
        expected = [list(variant.unpermute(s, down_to=down_to)) for s in states]
        assert lanes.unpermute(variant, x, down_to).T.tolist() == expected
    # With no free bits, the sampling kernel must give the one difference that there is.
    state, flip = states[:2]
    expected = np.bitwise_xor(
        variant.core(state), variant.core(np.bitwise_xor(state, flip).tolist())
    )
    found = lanes.differences(variant, state, [0] * 16, flip, np.zeros(16, np.uint32))(0, 3)
    assert (expected == found.T).all()


def test_a_toy_is_enumerated_exactly_and_sampling_agrees():
    toy, key = Variant("salsa", 2, word_bits=4, constants=(1, 2, 3, 4)), b"abcd"
    x = np.array(toy.state(key, b"\0"), np.uint32)[:, None].repeat(2**16, axis=1)
    x[6:10] = np.array(list(product(range(16), repeat=4))).T
    y = x.copy()
    y[7] ^= 8
    truth = 1 - 2 * ((toy.permute(x)[3] ^ toy.permute(y)[3]) & 1).mean()
    assert bias(toy, [(7, 3)], [(3, 0)], "all", key=key) == analysis.Bias(truth, 0, 2**16)
    sampled = bias(toy, [(7, 3)], [(3, 0)], 2**20, key=key)
    assert truth != 0 and sampled.value == pytest.approx(truth, abs=4 * sampled.stderr)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_samples_that_agree_do_not_make_a_fair_coin_look_certain(count):
    for seed in range(8):
        for measure in bias, analysis.correlation:
            found = measure(Variant("salsa"), FLIP, OBSERVE, count, seed=seed)
            assert abs(found.value) < 2 * found.stderr
    neutral = analysis.neutral_bits(Variant("salsa"), FLIP, OBSERVE, 4, count)
    assert (abs(neutral.values) < 2 * neutral.stderr).all()


def test_only_an_exact_count_has_no_error():
    idle = Variant("salsa", 0)
    assert str(bias(idle, FLIP, OBSERVE)) == "+1.000000 ± 0.000003 on 1,048,576 pairs"
    assert (analysis.scan(idle, FLIP, 1)["stderr"] > 0.1).all()
    unmixed = like_chacha(lambda y, arx, rotations: y, rotations=())
    [row] = analysis.sweep(Variant(unmixed)).itertuples()
    assert (row.rotations, row.diffusion) == ((), 0.25) and row.stderr > 0


def test_avalanche_rows_are_inputs_and_lie_within_the_wires():
    variant = Variant("salsa", 1)
    flips = analysis.avalanche(variant, 300)
    assert flips.shape == (512, 512) and flips[31, 4 * 32 + 6] == 1  # x4 ^= (x0 + x12) <<< 7
    assert not flips[~analysis.bit_dependencies(variant)].any()
    assert (analysis.avalanche(Variant("salsa", 0, word_bits=4), 9) == np.eye(64)).all()


def experiments(executor):
    return (
        bias(SALSA4, FLIP, OBSERVE, 2**23 + 77, seed=5, executor=executor),
        analysis.scan(SALSA4, FLIP, 1000, top=2, executor=executor).to_dict(),
        analysis.neutral_bits(
            Variant("salsa", 6), FLIP, OBSERVE, 4, 5000, executor=executor
        ).values.tolist(),
    )


def test_a_seed_gives_one_answer_however_the_work_is_split(monkeypatch):
    expected = experiments(None)
    monkeypatch.setattr(sampling, "_TASK", 2**17)
    monkeypatch.setattr(sampling, "_CHUNK", 777)
    monkeypatch.setattr(runner, "IN_FLIGHT", 3)
    with ThreadPoolExecutor(3) as threads:
        assert experiments(threads) == expected
    assert bias(SALSA4, FLIP, OBSERVE, 2**23 + 77, seed=6) != expected[0]


@pytest.mark.slow
def test_a_dask_cluster_gives_that_answer_too():
    distributed = need_module("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with distributed.Client(**options, dashboard_address=None) as client:
        assert experiments(client.get_executor()) == experiments(None)


def test_samples_past_2_to_the_32_are_new_ones():
    inputs = sampling.Inputs.of_cipher(SALSA4, None, "rounds", 0)
    [low], [high] = (inputs.differences(FLIP, 0, start, start + 64) for start in (0, 2**32))
    assert (low != high).mean() > 0.9


def test_an_endless_run_queues_little_and_cancels_it_when_interrupted():
    futures = []

    class Interrupted(Future):
        def result(self):
            raise KeyboardInterrupt

    class Queue:
        def submit(self, task):
            futures.append(Interrupted())
            return futures[-1]

    with pytest.raises(KeyboardInterrupt):
        bias(SALSA4, FLIP, OBSERVE, 2**50, executor=Queue())
    assert len(futures) == runner.IN_FLIGHT and all(future.cancelled() for future in futures[1:])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"flip": [(16, 0)]}, r"flip has \(16, 0\), but words run from 0 to 15"),
        ({"observe": [(1, 32)]}, "bits from 0 to 31"),
        ({"observe": [(1, -1)]}, "bits from 0 to 31"),
        ({"variant": Variant("salsa", word_bits=8)}, "bits from 0 to 7"),
        ({"flip": (7, 31)}, r"list of \(word, bit\) pairs"),
        ({"flip": []}, "at least one"),
        ({"observe": [(1, 1), (1, 1)]}, "none twice"),
        ({"variant": "salsa"}, "give a Variant"),
        ({"seed": -1}, "seed cannot be negative"),
        ({"pairs": "many"}, "whole number"),
        ({"pairs": 0}, "from 1 to"),
        ({"pairs": 2**51}, "from 1 to"),
        ({"pairs": "all"}, "over the limit"),
        ({"key": bytes(5)}, "16 or 32 bytes"),
        ({"output": "core"}, "'rounds' or 'keystream'"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        bias(**{"variant": SALSA4, "flip": FLIP, "observe": OBSERVE, **arguments})
