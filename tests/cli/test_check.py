"""The ways into the checker: the command, a test, a notebook, and the timing chart."""

import csv
import json
import os
import re
import signal
import subprocess
import sys

import pytest
from helpers import SALSALAB, need_module, need_program, posix_only
from verify.students import hand_in, line_of, source

from salsalab import Salsa20, bench, verify

RIGHT = ("transposing.py",)
WRONG = ("transposing.py", "counter = 0", "counter = 1")
BROKEN = ("transposing.py", "range(20):", "range(20)")


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def command(*arguments, **options):
    result = python("-m", "salsalab", "check", "--patience", "0", *arguments, **options)
    assert "Traceback" not in result.stderr
    return result


@pytest.fixture
def class_of_three(tmp_path):
    programs = {"ann": RIGHT, "bob": BROKEN, "cy": WRONG}
    return [hand_in(tmp_path / student, *program) for student, program in programs.items()]


@pytest.mark.parametrize(
    ("program", "status", "words"),
    [(RIGHT, 0, "salsa20_crypt"), (WRONG, 1, "Likely cause"), (BROKEN, 2, "range(20)")],
)
def test_exit_status(tmp_path, program, status, words):
    result = command(hand_in(tmp_path, *program).name, cwd=tmp_path)
    assert result.returncode == status and words in result.stdout


def test_a_missing_file_could_not_be_checked(tmp_path):
    result = command(tmp_path / "absent.c")
    assert result.returncode == 2 and "absent.c" in result.stdout + result.stderr


@pytest.mark.parametrize("option", ["--rounds=7", "--cipher=aes", "--timeout=-1"])
def test_a_bad_option_is_not_blamed_on_the_code(tmp_path, option):
    result = command(hand_in(tmp_path, *RIGHT), option)
    assert result.returncode == 2 and result.stderr


def test_options_reach_the_checker(tmp_path):
    path = hand_in(tmp_path, "chacha.c", "i < 10", "i < PAIRS", "chacha20_", "my_")
    options = "--cipher chacha --rounds 8 --core my_core --crypt my_crypt --flags=-DPAIRS=4"
    assert command(path, *options.split()).returncode == 0


def test_several_submissions_give_a_table_and_the_worst_status(class_of_three):
    result = command(*class_of_three)
    assert result.returncode == 2
    for path, words in zip(class_of_three, ["pass", "could not check", "counter-starts-at-1"]):
        (row,) = [line for line in result.stdout.splitlines() if str(path) in line]
        assert words in row.replace(str(path), "")


def test_json_holds_a_report_for_each_and_none_of_their_printing(tmp_path, class_of_three):
    noisy = hand_in(tmp_path, *RIGHT, "import struct", "import struct; print('hello')")
    paths = [*class_of_three, noisy, tmp_path / "absent.py"]
    result = command(*paths, "--json")
    reports = json.loads(result.stdout)
    assert result.returncode == 2
    assert [report["submission"] for report in reports] == list(map(str, paths))
    assert [report["ok"] for report in reports] == [True, False, False, True, False]
    assert [report["status"] for report in reports[:3]] == ["pass", "could not check", "wrong"]
    assert reports[1]["obstacle"] and reports[2]["causes"] == ["counter-starts-at-1"]
    (failure,) = reports[2]["failures"]
    assert set(failure) >= {"function", "what", "smallest_input", "causes", "divergence", "line"}
    assert reports[2]["stages"] == ["stream"] and "salsa20_crypt(" in reports[2]["call"]
    assert set(failure["divergence"]) == {"block", "word", "expected", "got"}


@pytest.mark.slow
def test_time_and_profile_of_code_that_passes(tmp_path):
    need_program("valgrind")
    hand_in(tmp_path, "ecrypt.c")
    result = command("ecrypt.c", "--time", "O0", "O2", "--profile", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    for words in "-O0", "-O2", "MB/s", "c-scalar", "next_block":
        assert words in result.stdout


def test_wrong_code_is_neither_timed_nor_profiled(tmp_path):
    result = command(hand_in(tmp_path, *WRONG), "--time", "--profile")
    assert result.returncode == 1 and "MB/s" not in result.stdout and "Share" not in result.stdout


def test_assert_correct_fails_with_the_report(class_of_three):
    right, broken, wrong = class_of_three
    verify.assert_correct(right, patience=0)
    with pytest.raises(AssertionError, match="Likely cause"):
        verify.assert_correct(wrong, patience=0)
    with pytest.raises(AssertionError, match=r"range\(20\)"):
        verify.assert_correct(broken, patience=0)


def in_ipython(folder, *cells):
    script = (
        "from IPython import InteractiveShell\nshell = InteractiveShell.instance()\n"
        "shell.run_cell('%load_ext salsalab.magic').raise_error()\n"
        f"for cell in {cells!r}: shell.run_cell(cell, store_history=True).raise_error()"
    )
    result = python("-c", script, cwd=folder, env=os.environ | {"IPYTHONDIR": str(folder)})
    assert result.returncode == 0, result.stdout[-1000:]


def in_a_notebook(folder, *cells):
    """The outputs of these cells, run after one that defines Salsa20."""
    nbclient, v4 = need_module("nbclient"), need_module("nbformat").v4
    cells = source("spec.py"), "from salsalab import bench, verify", *cells
    notebook = v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in cells])
    nbclient.execute(notebook, cwd=str(folder), kernel_name="python3", timeout=120)
    return [output for cell in notebook.cells for output in cell.outputs]


def test_the_magic_checks_a_cell_and_numbers_its_lines(tmp_path):
    eight = source("macros.c", "ROUNDS 20", "ROUNDS 8")
    broken = hand_in(tmp_path, "macros.c", "uint32_t x[16];", "uint32_t x[16] = ;")
    in_ipython(
        tmp_path,
        f"%%check_c mine --rounds 8 --patience 0\n{eight}",
        "assert _.ok, _\nassert 'ROUNDS 8' in mine.read_text()",
        f"%%check_c --patience 0\n{eight}",
        "assert list(_.causes) == ['rounds'], _",
        f"%%check_c\n{broken.read_text()}",
        f"assert 'cell.c:{line_of(broken, '= ;') + 1}:' in _.obstacle, _",
    )


def test_a_cell_that_passes_with_a_local_header_can_be_timed(tmp_path):
    (tmp_path / "mine.h").write_text("#define ROUNDS 20\n")
    cell = source("macros.c", "#define ROUNDS 20", '#include "mine.h"')
    in_ipython(
        tmp_path,
        f"%%check_c mine --patience 0\n{cell}",
        "assert _.ok, _",
        "from salsalab import bench\nassert bench.yours(mine, patience=0)",
    )


@pytest.mark.slow
def test_a_notebook_checks_its_own_functions_and_outlives_them(tmp_path):
    (shown,) = in_a_notebook(
        tmp_path,
        "verify.assert_correct(salsa20_crypt, patience=0)",
        "assert 'rotl' in ' '.join(bench.profile(salsa20_crypt, patience=0).function)",
        "def doubleround(x):\n    return columnround(rowround(x))\nverify.check(salsa20_core)",
        "assert list(_.causes) == ['round-order'], _",
        "import ctypes\ndef rotl(x, n):\n    ctypes.string_at(0)\n"
        "assert list(verify.check(salsa20_core).causes) == ['crash']",
        "def rotl(x, n):\n    while True: print('x' * 200)\nreport = verify.check(salsa20_core)\n"
        "assert list(report.causes) == ['endless-output'], report",
    )
    assert "text/html" in shown.data and "Likely cause" in shown.data["text/plain"]


def test_a_notebook_function_that_waits_for_input_is_named(tmp_path):
    in_a_notebook(
        tmp_path,
        "def rotl(x, n):\n    input()\nreport = verify.check(salsa20_core, timeout=1)",
        "assert list(report.causes) == ['waits-for-input'], report",
    )


def test_yours_joins_the_chart_once_for_each_level_of_c(tmp_path):
    core_only = hand_in(tmp_path, "macros.c", "salsa20_crypt", "unfinished")
    c = bench.yours(core_only, ["-O0", "-O2"], patience=0)
    plain = bench.yours(hand_in(tmp_path, *RIGHT), ["-O0", "-O2"], patience=0)
    frame = bench.throughput([*c, *plain], 1024, trials=3, limit=60)
    assert (len(c), len(plain), frame["name"].nunique()) == (2, 1, 3)
    assert frame["MB/s"].notna().all()


@pytest.mark.parametrize("measure", [bench.yours, bench.profile])
def test_wrong_code_is_not_measured(tmp_path, measure):
    with pytest.raises((ValueError, AssertionError), match="Likely cause"):
        measure(hand_in(tmp_path, *WRONG), patience=0)


@posix_only
def test_csv_keeps_text_as_text_and_one_bad_hand_in_costs_only_its_row(tmp_path):
    names = ["=SUM(1,2).py", "forks.py", "~$notes.py", 'Zoë "Z", late.py']
    forks = source(*RIGHT, "counter = 0", "counter = 0; import os; os.fork()")
    for name, text in zip(names, [source(*WRONG), forks, "\x05\x00", source(*RIGHT)]):
        (tmp_path / name).write_text(text)
    result = command(*names, "--format", "csv", cwd=tmp_path)
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert [row["submission"] for row in rows] == [f"'{names[0]}", *names[1:]]
    assert [row["status"] for row in rows] == ["wrong", "pass", "could not check", "pass"]
    assert (rows[0]["stages"], result.returncode) == ("stream", 2)


@posix_only
def test_ctrl_c_keeps_the_finished_reports(tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")
    stuck = f"counter = 0; open({str(fifo)!r}, 'w').write('!'); __import__('time').sleep(99)"
    paths = [hand_in(tmp_path / "ann", *RIGHT)]
    # The last of these can start only when a worker has finished with the first.
    paths += [
        hand_in(tmp_path / str(n), *RIGHT, "counter = 0", stuck) for n in range(os.cpu_count())
    ]
    arguments = [*SALSALAB, "check", *paths, "--json", "--timeout=99", "--patience=0"]
    with (
        fifo.open("r+b", buffering=0) as started,
        subprocess.Popen(arguments, stdout=subprocess.PIPE, start_new_session=True) as checker,
    ):
        for _ in paths[1:]:
            started.read(1)
        os.killpg(checker.pid, signal.SIGINT)
        (report,) = json.loads(checker.communicate(timeout=30)[0])
    assert report["ok"] and checker.returncode == 130


def test_what_ask_prints_can_be_answered(tmp_path):
    key, nonce, message = map(
        bytes.fromhex, re.findall(r"\n +([0-9a-f]+)", command("--ask").stdout)
    )
    (tmp_path / "answer.hex").write_text(Salsa20(key, nonce).encrypt(message).hex())
    assert command(tmp_path / "answer.hex").returncode == 0


def test_rotations_and_constants_as_they_are_typed(tmp_path):
    path = hand_in(
        tmp_path, "spec.py", "z1, 13)", "z1, 15)", "expand 32-byte k", "sixteen letters!"
    )
    assert (
        command(path, "--rotations", "7, 9, 15, 18", "--constants", "sixteen letters!").returncode
        == 0
    )
    assert "16 bytes" in command(path, "--constants", "short").stderr
