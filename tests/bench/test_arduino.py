import shutil
import subprocess

import pytest
from helpers import ROOT, need, need_program

from salsalab.bench import WrongOutput, arduino, arduino_build
from salsalab.bench.arduino_build import CALLS


@pytest.fixture
def tools():
    need(not arduino.missing_tools(), arduino.missing_tools())


@pytest.mark.parametrize("board", arduino.BOARDS)
def test_all_six_operations_give_the_hosts_output(tools, board):
    frame = arduino.simulate(board)
    assert list(frame["operation"]) == list(arduino.OPERATIONS)
    assert set(frame["source"]) == {"simulated"} and (frame["peak RAM"] < 2048).all()


def test_a_wrong_output_is_not_reported_as_a_timing(tools, monkeypatch):
    monkeypatch.setitem(CALLS, "afternm", CALLS["afternm"].replace("key", "secret_key"))
    with pytest.raises(WrongOutput, match="afternm"):
        arduino.simulate("uno", ["afternm"])


def test_the_harness_counts_a_known_delay(tools, monkeypatch):
    call = CALLS["afternm"]
    [plain] = arduino.simulate("uno", ["afternm"], length=1)["cycles"]
    monkeypatch.setitem(CALLS, "afternm", f"(__builtin_avr_delay_cycles(5000000), {call})")
    [delayed] = arduino.simulate("uno", ["afternm"], length=1)["cycles"]
    assert delayed - plain == pytest.approx(5_000_000, rel=0.002)


@pytest.mark.parametrize("target", ["avr", "esp8266"])
def test_code_builds_without_warnings_and_has_a_size(tools, target, monkeypatch):
    monkeypatch.setattr(arduino_build, "STRICT", (*arduino_build.STRICT, "-Werror"))
    sizes = arduino.code_size(target).set_index("level")["bytes"]
    assert 2000 < sizes["-Os"] < sizes["-O0"]


def test_missing_tools_are_named(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(ValueError, match=r"install (gcc-avr avr-libc|avr-gcc); .*install simavr"):
        arduino.simulate()


@pytest.mark.slow
def test_the_sketch_compiles_for_an_uno_and_runs(tmp_path):
    need_program("arduino-builder", "simavr")
    library = shutil.copytree(ROOT / "native", tmp_path / "libraries" / "salsalab")
    (build := tmp_path / "build").mkdir()
    options = {
        "-hardware": "/usr/share/arduino/hardware",
        "-tools": "/usr/bin",
        "-libraries": library.parent,
        "-fqbn": "arduino:avr:uno",
        "-build-path": build,
        "-prefs": "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__",  # for Debian's core
    }
    flags = [
        "-hardware",
        "/usr/share/arduino-builder",
        *(x for pair in options.items() for x in pair),
    ]
    subprocess.run(
        ["arduino-builder", *flags, library / "examples/CryptoBox/CryptoBox.ino"], check=True
    )
    simavr = ["simavr", "-m", "atmega328p", "-f", "16000000", build / "CryptoBox.ino.elf"]
    said = subprocess.run(simavr, capture_output=True, text=True, timeout=300)
    assert (said.stdout + said.stderr).count(": ok") == 5
