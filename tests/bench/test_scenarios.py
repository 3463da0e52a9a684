import sys

import numpy as np
import pytest
from helpers import need, need_c_library

import salsalab
from salsalab import bench
from salsalab.bench._targets import TARGETS, Target, measure
from salsalab.bench.contestants import SET_NOTHING, Case
from salsalab.spec import Variant
from salsalab.toolchain.library import Unavailable


def test_every_rival_passes_its_known_answer_in_every_kind_of_case():
    frame = bench.scenarios(cases=["40k", "576", "long", 8], trials=3)
    assert (frame[["median", "mean"]] > 0).all(axis=None) and set(frame["unit"]) == {
        bench.clock().unit
    }
    need(not bench.missing_libraries(), bench.missing_libraries())
    assert {"AES-128-CTR", "RC4", "HC-256", "Rabbit", "Sosemanuk"} < set(frame["cipher"])


@pytest.mark.parametrize("backend", ["auto", "bigint"])
def test_a_long_stream_moves_on_and_agility_visits_other_contexts(backend):
    entry, output = bench.ours(backend=backend), bytearray(128)
    stream = Variant("salsa").keystream(entry.answer.key, entry.answer.nonce, 384)
    for memory, expected in [(0, stream[256:]), (1 << 16, stream[:128])]:
        case = Case(SET_NOTHING, 128, memory)
        entry.start(entry.answer.key, entry.answer.nonce, case)(bytes(128), output, 3)
        assert output == expected


def test_without_a_cycle_counter_times_are_nanoseconds(monkeypatch):
    monkeypatch.setattr(sys.modules[bench.clock.__module__], "IS_X86", False)
    assert bench.clock.__wrapped__().unit == "ns/byte"


@pytest.mark.parametrize("case", ["short", 0, 2**21])
def test_an_unknown_case_is_refused(case):
    with pytest.raises(ValueError, match="a case is one of"):
        bench.scenarios([], [case])


def test_the_published_table_covers_every_scenario():
    table = bench.published_2006()
    assert set(table["scenario"]) == set(bench.SCENARIOS) and table["cipher"].nunique() == 15


def test_the_limit_counts_the_operations_of_the_definition():
    need_c_library()
    limit = bench.vector_limit(rounds=8)
    per_step = {"c-sse2": 5, "c-avx2": 5, "c-avx512": 3, "c-neon": 4}[limit.backend]
    assert limit.operations == 8 * 16 * per_step + 32 + {4: 32, 8: 48, 16: 64}[limit.lanes]
    assert list(bench.vector_rates(chains=[1, 12])["chains"]) == [1, 12]


def test_targets_report_a_miss_and_what_could_not_be_measured():
    def absent():
        raise Unavailable("install it")

    frame = measure([Target("a", "b", 2, lambda: (1.9, "")), Target("c", "d", 2, absent)])
    assert list(frame["met"]) == ["no", ""] and np.isnan(frame["measured"][1])


def test_the_quick_targets_can_be_measured():
    quick = [t for t in TARGETS if t.against in ("libsodium", "OpenSSL") or "byte" in t.work[:22]]
    frame = measure([target for target in quick if "100 MiB" not in target.work])
    need(
        "c-avx2" in salsalab.available_backends() and not bench.missing_libraries(),
        "AVX2 and peers",
    )
    assert (frame["measured"] > 0).all()
