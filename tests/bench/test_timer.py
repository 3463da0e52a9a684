"""What the timer does and refuses to do. No test here depends on how fast anything is."""

import time

import numpy as np
import pytest
from helpers import need_c_library

import salsalab
from salsalab import bench
from salsalab.timing import interleave

[HONEST] = bench.backends(["auto"])


def test_contestants_take_turns_and_costs_are_for_one_loop():
    order = []

    def stopwatch(name, cost):
        def watch(loops):
            order.append(name)
            time.sleep(0.011)
            return cost * loops

        return watch

    assert interleave([stopwatch("a", 2), stopwatch("b", 5)], 3) == [[2] * 3, [5] * 3]
    assert [sorted(order[-6:][i : i + 2]) for i in (0, 2, 4)] == [["a", "b"]] * 3


def test_a_race_reports_median_spread_and_machine():
    frame = bench.race({"list": lambda: [1, 2], "array": lambda: np.arange(1, 3)}, [1, 2], trials=3)
    assert list(frame["name"]) == ["list", "array"]
    assert ((frame["low"] <= frame["seconds"]) & (frame["seconds"] <= frame["high"])).all()
    assert HONEST.name in frame.attrs["machine"]


def test_a_wrong_answer_is_not_timed():
    with pytest.raises(bench.WrongOutput, match="b does not"):
        bench.race({"a": lambda: 1, "b": lambda: 2}, 1)


def test_doing_nothing_does_not_pass_on_the_last_contestants_output():
    with pytest.raises(bench.WrongOutput, match="idle"):
        bench.throughput([HONEST, bench.Contestant("idle", lambda *_: None)], 1000)


def test_one_wrong_byte_at_the_end_is_found():
    def nearly(key, nonce, message, output):
        HONEST.encrypt(key, nonce, message, output)
        output[-1] ^= 1

    with pytest.raises(bench.WrongOutput, match="nearly"):
        bench.throughput([bench.Contestant("nearly", nearly)], 100_000)


def test_a_slow_core_is_left_out_and_never_extrapolated():
    frame = bench.throughput(bench.backends(["python"]), [64, 2**25], trials=3)
    small, large = frame.to_dict("records")
    assert small["MB/s"] == pytest.approx(64e-6 / small["seconds"]) and small["trials"] == 3
    assert np.isnan([large["MB/s"], large["seconds"]]).all() and "not run" in large["note"]


def test_by_default_every_backend_and_peer_runs():
    frame = bench.throughput(sizes=256, trials=3)
    assert list(frame["name"]) == salsalab.available_backends() + [
        p.name for p in bench.libraries("salsa")
    ]


@pytest.mark.parametrize("size", [0, -1, 2**30 + 1])
def test_sizes_have_limits(size):
    with pytest.raises(ValueError, match="1 byte to 1 GiB"):
        bench.throughput([HONEST], size)


def test_a_backend_compiled_with_other_flags_joins_in():
    need_c_library()
    entries = [bench.compiled("c-transpose", "-O0"), bench.compiled("c-scalar", "-O3", "chacha", 8)]
    assert bench.throughput(entries, 1000, trials=3)["MB/s"].notna().all()
