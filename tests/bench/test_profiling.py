import shutil
import subprocess

import pytest
from helpers import ROOT, need, need_c_library, need_program
from verify.students import hand_in

from salsalab import available_backends, bench
from salsalab.toolchain.library import Unavailable


@pytest.fixture
def perf(tmp_path):
    need_program("perf")
    probe = subprocess.run(["perf", "record", "true"], cwd=tmp_path, capture_output=True)
    need(probe.returncode == 0, "permission to use perf")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "tools", "function"),
    [("spec.py", [None], "quarterround"), ("ecrypt.c", ["callgrind", "perf"], "next_block")],
)
def test_a_hand_in_is_profiled_by_function_and_by_line(tmp_path, request, name, tools, function):
    if "perf" in tools:
        need_program("valgrind")
        request.getfixturevalue("perf")
    [code] = bench.yours(path := hand_in(tmp_path, name), patience=0)
    lines = [line.strip() for line in path.read_text().splitlines()]
    for tool in tools:
        functions, places = (bench.profile(code, tool=tool, by=by) for by in ("function", "line"))
        assert list(functions) == ["function", "share"] and function in set(functions["function"])
        assert functions["share"].sum() == pytest.approx(1, abs=0.05)
        own = places[places["file"] == name]
        assert own["share"].sum() > 0.5 and function in set(own["function"])
        assert list(own["source"]) == [lines[number - 1] for number in own["line"]]


def test_our_backends_and_the_example_are_profiled_too():
    need_c_library()
    need_program("valgrind")
    assert bench.profile("c-transpose")["function"][0] == "transposing_core"
    assert bench.profile(bench.trivium(), by="line")["file"][0] == "trivium.c"
    assert "bigint.py" in set(bench.profile("bigint", by="line", family="chacha")["file"])


def test_a_library_is_profiled_by_perf(perf):
    need("libsodium" not in bench.missing_libraries("salsa"), "libsodium")
    assert "sodium" in bench.profile("libsodium")["function"][0]
    with pytest.raises(Unavailable, match="needs C sources"):
        bench.profile("libsodium", tool="callgrind")


@pytest.mark.slow
@pytest.mark.skipif("c-avx512" not in available_backends(), reason="needs AVX-512")
def test_avx512_goes_to_perf_or_says_why_not(tmp_path, perf, monkeypatch):
    need_program("valgrind")
    folder = shutil.copytree(ROOT / "native/examples/trivium", tmp_path / "wide")
    with (folder / "trivium.c").open("a") as file:
        file.write("#include <immintrin.h>\n__m512i f(__m512i x) { return _mm512_abs_epi32(x); }")
    [wide] = bench.yours(folder)
    assert bench.profile(wide).attrs["measure"] == "time, by perf"
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if name == "perf" else which(name))
    with pytest.raises(Unavailable, match=r"perf is missing.*cannot run AVX-512"):
        bench.profile(wide)


def test_an_unknown_way_is_refused():
    with pytest.raises(ValueError, match="profile by"):
        bench.profile("python", by="file")
