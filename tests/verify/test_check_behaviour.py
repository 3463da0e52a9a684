"""Code that misbehaves yields a report, and leaves nothing running."""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys

import psutil
import pytest
from helpers import SALSALAB, posix_only
from verify.students import check, hand_in, line_of

PY, C = "transposing.py", "macros.c"
HOOK = {PY: "assert len(key) == 32", C: "in[15] = 0x6b206574;"}  # a line of salsa20_crypt

# The cause, the program, and a statement for its salsa20_crypt. The allocating loops stop at
# 3 GiB, so that a broken limit fails a test and not the machine.
# fmt: off
MISBEHAVIOUR = [
    ("exception", PY, "key[32]"),
    ("exception", PY, "salsa20_crypt(message, key, nonce)"),
    ("no-xor", PY, "return message"),
    ("crash", PY, "import ctypes; ctypes.string_at(0)"),
    ("crash", C, "*(volatile int *)0 = 1;"),
    ("crash", C, "abort();"),
    ("crash", C, "exit(0);"),
    ("hang", PY, "while True: pass"),
    ("hang", C, "for (volatile size_t i = 15; i >= 0; i--) {}"),
    ("waits-for-input", PY, "input('Key: ')"),
    ("waits-for-input", C, 'int n; scanf("%d", &n);'),
    ("endless-output", PY, "while True: print(key, nonce, 'x' * 200)"),
    ("endless-output", C, 'for (;;) printf("block %200d\\n", 0);'),
    ("endless-memory", PY, "kept = [b'x' * 2**24 for _ in range(192)]\n    while True: pass"),
    ("endless-memory", C, "for (int i = 0; i < 192; i++) { char *volatile p = malloc(1 << 24);"
     " memset(p, 1, 1 << 24); } for (;;) {}"),
    ("unsteady", PY, "import time; nonce = nonce[:4] + time.time_ns().to_bytes(8)[4:]"),
    ("unsteady", C, "static uint64_t calls; counter = calls++;"),
]
OBSTACLES = {
    "Python that does not parse": ("line 23", PY, "range(20):", "range(20)"),
    "C that does not compile": ("macros.c:19", C, "uint32_t x[16];", "uint32_t x[16] = ;"),
    "C that does not link": ("rotl32", C, "ROTL(a + d", "rotl32(a + d"),
    "a missing header": ("salsa.h", C, "#define ROUNDS 20", '#include "salsa.h"'),
    "no way in": ("adapter", PY, "assert len(key) == 32", "key = key.reveal()"),
}
# fmt: on


def with_statement(folder, name, statement):
    return hand_in(folder, name, HOOK[name], f"{HOOK[name]}\n    {statement}")


@pytest.fixture(autouse=True)
def no_child_is_left():
    before = set(psutil.Process().children(recursive=True))
    yield
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.slow
@pytest.mark.parametrize(("cause", "name", "statement"), MISBEHAVIOUR, ids=lambda text: text[:20])
def test_misbehaviour_is_named(tmp_path, capfd, cause, name, statement):
    timeout = {"hang": 1, "waits-for-input": 1}.get(cause, 30)
    report = check(with_statement(tmp_path, name, statement), timeout=timeout)
    assert (report.status, set(report.causes)) == ("wrong", {cause}), str(report)
    assert "salsa20_core" in report.passed
    assert len(str(report)) < 5000 and json.dumps(report.as_dict())
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("case", OBSTACLES)
def test_an_obstacle_is_explained(tmp_path, case):
    words, *program = OBSTACLES[case]
    report = check(hand_in(tmp_path, *program))
    assert (report.status, report.ok) == ("could not check", False), str(report)
    assert words in report.obstacle


@pytest.mark.parametrize("name", ["empty.py", "empty.c", "empty.so", "empty.pdf"])
def test_an_empty_file_cannot_be_checked(tmp_path, name):
    (tmp_path / name).touch()
    assert check(tmp_path / name).status == "could not check"


@pytest.mark.parametrize("name", [PY, C])
def test_a_function_asked_for_by_name_must_exist(tmp_path, name):
    report = check(hand_in(tmp_path, name), crypt="salsa20_crypt_v2")
    assert report.status == "could not check" and "salsa20_crypt_v2" in report.obstacle


def test_a_static_function_is_checked_like_any_other(tmp_path):
    path = hand_in(tmp_path, C, "void salsa20_crypt", "static void salsa20_crypt", "counter++;", "")
    assert check(path).causes == ["counter-stands-still"]


def test_a_missing_module_is_named(tmp_path):
    report = check(hand_in(tmp_path, PY, "import struct", "import my_words as struct"))
    assert report.status == "could not check" and "my_words" in str(report)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("i < 16; i++) output[i] = x[i] + input[i]", "i < 16; i++) output[i + 1] = x[i]"),
        ("memcpy(x, input, sizeof x);", "for (int i = 0; i <= 16; i++) x[i] = input[i];"),
        ("in[15] = 0x6b206574;", "in[15] = 0x6b206574; cipher[mlen] = 0;"),
    ],
    ids=["the output", "an array of its own", "a terminator"],
)
def test_the_line_that_goes_out_of_bounds_is_named(tmp_path, old, new):
    path = hand_in(tmp_path, C, old, new)
    report = check(path)
    assert set(report.causes) == {"out-of-bounds"}, str(report)
    assert f"macros.c:{line_of(path, new)}" in str(report)


def test_the_line_that_raises_is_named(tmp_path):
    path = hand_in(tmp_path, PY, "stream[j]", "stream[start + j]")
    report = check(path)
    assert "IndexError" in str(report) and "stream[start + j]" in str(report)
    assert f"transposing.py:{line_of(path, 'stream[start + j]')}:" in str(report)


def test_python_that_exits_does_not_take_the_caller_along():
    def salsa20_crypt(message, key, nonce):
        raise SystemExit(0)

    assert check(salsa20_crypt).status == "wrong"


def test_a_crash_is_not_dumped_by_the_callers_fault_handler(tmp_path):
    """pytest installs one, on a copy of the terminal's descriptor."""
    path = with_statement(tmp_path, PY, "import ctypes; ctypes.string_at(0)")
    script = (
        "import faulthandler, os, sys; faulthandler.enable(os.dup(2))\n"
        "from salsalab import verify; assert not verify.check(sys.argv[1]).ok"
    )
    result = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_the_workers_of_hung_code_are_ended_too(tmp_path):
    record = tmp_path / "pids"
    statement = (
        "import subprocess; worker = subprocess.Popen(['sleep', '60']);"
        f" print(worker.pid, file=open({str(record)!r}, 'a'), flush=True); worker.wait()"
    )
    assert set(check(with_statement(tmp_path, PY, statement), timeout=1).causes) == {"hang"}
    for pid in record.read_text().split():
        with contextlib.suppress(psutil.NoSuchProcess):
            worker = psutil.Process(int(pid))
            assert worker.status() == psutil.STATUS_ZOMBIE or not psutil.wait_procs([worker], 5)[1]


@posix_only
@pytest.mark.parametrize("stop", ["SIGHUP", "SIGKILL"])
@pytest.mark.parametrize(
    ("name", "statement"),
    [
        (PY, "import os; os.fork(); os.write(os.open('FIFO', 1), b'!')\n    while True: pass"),
        (C, 'FILE *fifo = fopen("FIFO", "w"); fputc(33, fifo); fflush(fifo); for (;;) {}'),
    ],
    ids=[PY, C],
)
def test_an_endless_loop_dies_with_the_checker(tmp_path, name, statement, stop):
    os.mkfifo(fifo := tmp_path / "fifo")
    path = with_statement(tmp_path, name, statement.replace("FIFO", str(fifo)))
    with (
        subprocess.Popen(
            [*SALSALAB, "check", path, "--timeout", "60"],
            env=os.environ | {"TMPDIR": str(tmp_path)},
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
        ) as checker,
        fifo.open("rb", buffering=0) as alive,  # which waits for the loop to start
    ):
        checker.send_signal(signal.Signals[stop])
        while (ready := select.select([alive], [], [], 30)[0]) and alive.read(1):
            pass
        assert ready  # the pipe has ended, so nothing holds it


@pytest.mark.parametrize(
    ("name", "statement"),
    [(PY, "key = key.reveal('<img src=x>')"), (C, "#error <img src=x>")],
    ids=[PY, C],
)
def test_html_stays_text(tmp_path, name, statement):
    path = with_statement(tmp_path, name, statement)
    html = check(path.rename(path.with_stem("<blink>")))._repr_html_()
    assert "&lt;img" in html and "<img" not in html and "<blink" not in html
