"""What must work on every laptop. `.ci/windows` also runs this under wine, from the wheel."""

import csv
import json
import os
import shutil
import subprocess
import sys
import time
import urllib.request

import psutil
import pytest
from helpers import ROOT, SALSALAB, jupyter_address, need, need_c_library, need_module, salsalab
from verify.students import check, hand_in

from salsalab import Salsa20, available_backends, bench
from salsalab.exercises import checker
from salsalab.handin.child import Child
from salsalab.toolchain.compiler import IS_X86, assembly, compile_c, have_compiler
from salsalab.toolchain.processes import Group, finish

AWKWARD = b"\r\n\n\r\x1a\0" + bytes(range(256))  # which text mode would change, or stop at
SECRETS = "-k", "0x" + "00" * 32, "-n", "00" * 8
CIPHERTEXT = Salsa20(bytes(32), bytes(8), backend="python").encrypt(AWKWARD)
SPEAKER = """import sys
from salsalab import Salsa20
for line in sys.stdin:
    _, key, nonce, counter, message, _ = line.split()
    key, nonce, message = (bytes.fromhex(text.strip("-")) for text in (key, nonce, message))
    try:
        print("=", Salsa20(key, nonce, counter=int(counter)).encrypt(message).hex())
    except ValueError as error:
        print("?", error)
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    (folder := tmp_path / "Zoë's week 3").mkdir()
    monkeypatch.chdir(folder)
    return folder


def test_the_self_test_passes_on_the_vector_kernels():
    need_c_library()
    kernels = {"c-sse2", "c-avx2", "c-avx512", "c-neon"} & set(available_backends())
    assert "c-sse2" in kernels or not IS_X86
    for name in kernels:
        done = salsalab("selftest", "-n", 5, "--backend", name)
        assert done.returncode == 0 and done.stdout.split()[-2:] == [b"0", b"failed"]


def test_crypt_replaces_its_own_input_and_keeps_a_pipe_binary(home):
    (file := home / "my file").write_bytes(AWKWARD)
    assert salsalab("crypt", file, *SECRETS, "-o", file).returncode == 0
    assert file.read_bytes() == CIPHERTEXT and list(home.iterdir()) == [file]
    assert salsalab("crypt", *SECRETS, input=CIPHERTEXT).stdout == AWKWARD


def test_a_file_is_sealed_and_opened_in_place_and_a_stored_one_opens(home):
    (home / "password.txt").write_bytes("\ufeffcafé au lait\r\n".encode())  # as Notepad saves it
    (file := home / "diary").write_bytes(AWKWARD)
    password = "--password-file", "password.txt"
    for verb in "seal", "open":
        assert salsalab(verb, file, "-o", file, *password).returncode == 0
        assert (file.read_bytes() == AWKWARD) == (verb == "open")
    stored = salsalab("open", ROOT / "tests/cli/version-1.sealed", *password)
    assert stored.stdout == b"Version 1 must always open.\n"


def test_files_a_notebook_and_a_command_are_checked(home):
    demo = "def salsa20_crypt", "import time\ntime.sleep(600)\nwhile True: pass\ndef salsa20_crypt"
    hand_in(home, "spec.py", *demo).rename(home / "Łucja.py")
    for name in "wrong_operand.py", "hex_notebook.ipynb":
        shutil.copy(ROOT / "tests/verify/handins" / name, home)
    (home / "speaker.txt").write_text(SPEAKER)
    # Only on Windows is a wildcard ours to expand.
    files = ["*.py"] if sys.platform == "win32" else ["wrong_operand.py", "Łucja.py"]
    speaker = f'"{sys.executable}" .{os.sep}speaker.txt'
    options = "--run", speaker, "--format", "csv", "--patience", 0, "--timeout", 30
    said = salsalab("check", *files, "hex_notebook.ipynb", *options).stdout.decode()
    rows = [(row["submission"], row["status"]) for row in csv.DictReader(said.splitlines())]
    assert rows == [
        ("wrong_operand.py", "wrong"),
        ("Łucja.py", "pass"),
        ("hex_notebook.ipynb", "pass"),
        (speaker, "pass"),
    ]


def test_an_endless_answer_is_stopped(monkeypatch):
    def endless():
        while True:
            pass

    monkeypatch.setattr(checker, "PATIENCE", 0.2)
    assert "never ends" in checker.checker(lambda answer: answer())(endless).message


def test_a_time_limit_ends_a_child_and_its_children(home):
    sleeper = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {sleeper!r}])"
    with Group([sys.executable, "-c", parent]) as group:
        assert psutil.pid_exists(int(group.stdout.readline()))
        group.stop()
        assert group.stdout.read() == b""  # which ends once nobody holds the pipe
    with pytest.raises(subprocess.TimeoutExpired):
        finish([sys.executable, "-c", parent], 0.5)


def test_lab_serves_the_course(home):
    quiet = "--no-browser", "--ip=127.0.0.1", "--LabApp.extension_manager=readonly"
    with Group([*SALSALAB, "lab", *(f"--jupyter={each}" for each in quiet)], text=True) as server:
        try:
            address, token = jupyter_address(server.stderr)
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            listing = json.load(direct.open(f"{address}/api/contents?{token}", timeout=120))
            page = direct.open(f"{address}/lab?{token}", timeout=120).read()
            assert server.poll() is None  # the command lasts as long as the server
        finally:
            server.stop()
    assert "00-start-here.ipynb" in [file["name"] for file in listing["content"]]
    assert b"<title>JupyterLab" in page


def test_short_work_is_timed_though_the_coarse_clocks_stand_still(monkeypatch):
    for name in "thread_time", "process_time", "monotonic", "time":
        monkeypatch.setattr(time, name, lambda: 0.0)
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr("salsalab.bench.timer.machine", str)

    def taking(seconds):
        return lambda: clock.__setitem__(0, clock[0] + seconds)

    frame = bench.race({"one": taking(1e-6), "three": taking(3e-6)}, None)
    assert list(frame["seconds"]) == pytest.approx([1e-6, 3e-6])


def test_c_is_checked_in_a_cell_and_timed_in_a_child(home):
    need(have_compiler(), "a C compiler")
    shell = need_module("IPython").InteractiveShell.instance()
    shell.run_line_magic("load_ext", "salsalab.magic")
    text = (ROOT / "tests/verify/handins/reversed_key_words.c").read_text()
    assert shell.run_cell_magic("check_c", "--patience 0", text).causes == ["big-endian-key"]
    crashes = hand_in(home, "macros.c", "in[15] = 0x6b206574;", "*(volatile int *)8 = 1;")
    assert "it used an invalid address" in str(check(crashes))
    frame = bench.scenarios([bench.trivium(), bench.ours(rounds=8)], ["40", "agility"], trials=3)
    assert set(frame["looped in"]) == {"C"} and (frame["median"] > 0).all()


@pytest.mark.parametrize(
    ("backend", "flags"), [("c-avx2", "-O0 -mavx2"), ("c-avx512", "-O2 -mavx512f")]
)
def test_vector_code_builds_and_runs_wherever_the_stack_stands(backend, flags):
    need(have_compiler(), "a C compiler")
    if backend not in available_backends():
        pytest.skip(f"this processor cannot run {backend}")
    source = """typedef unsigned word __attribute__((vector_size(32)));
    __attribute__((noinline)) word twice(word x) { return x + x; }
    __attribute__((noinline)) unsigned first(unsigned n) { return twice((word){n})[0]; }
    unsigned lower(unsigned n) { *(volatile char *)__builtin_alloca(n) = 0; return first(n) + 1; }
    #ifdef __AVX512F__
    void use_a_high_register(void) { __asm__("" ::: "xmm16"); }
    #endif
    """
    assert list(map(compile_c(source, flags).lower, [16, 32, 48, 64])) == [33, 65, 97, 129]
    assert set(assembly(source, flags)) <= {"twice", "first", "lower", "use_a_high_register"}


def test_without_a_compiler_c_says_how_to_get_one(home, monkeypatch):
    path = hand_in(home, "spec.py").with_suffix(".c")
    path.write_text("void salsa20_core(unsigned out[16], const unsigned in[16]) {}")
    monkeypatch.setenv("CC", "no-such-compiler")
    cure = {"win32": "MSYS2", "darwin": "xcode-select"}.get(sys.platform, "apt install gcc")
    assert cure in check(path).obstacle


def test_a_slow_pipe_is_not_taken_for_a_hang(tmp_path):
    dawdler = """import sys, time
print("= ready", flush=True)
sys.stdin.readline(), sys.stdin.readline()
for piece in ["= "] + ["0" * 65536] * 20:
    print(piece, end="", flush=True), time.sleep(0.2)
print()"""
    child = Child([sys.executable, "-c", dawdler], tmp_path / "scratch", tmp_path, {})
    child.ask("first", 120)
    assert child.ask("second", 2).count("0") == 20 * 65536
    child.close()
