"""What a Mac or Windows does, played on any POSIX system by stand-ins."""

import ast
import os
import shlex
import signal
import subprocess
import sys
import time
from ctypes import c_size_t

import pytest
from helpers import ROOT, need, posix_only, salsalab
from verify.students import check, hand_in

from salsalab import bench
from salsalab.bench.loops import C_FOLDER
from salsalab.handin.c import build as c_build
from salsalab.handin.c.program import CProgram
from salsalab.handin.calls import Misbehaved
from salsalab.toolchain import alarm, packages, processes
from salsalab.toolchain import compiler as toolchain
from salsalab.toolchain.library import PTR, SIZE, declare

pytestmark = posix_only


@pytest.fixture
def real_cc():
    need(toolchain.have_compiler(), "a C compiler")
    return shlex.join(toolchain.compiler())


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def test_a_stub_for_a_compiler_is_tried_once_and_counts_as_none(tmp_path, monkeypatch):
    stub = script(tmp_path / "cc", f"echo called >>'{tmp_path}/calls'; echo 'No tools' >&2; exit 1")
    monkeypatch.setenv("CC", stub)
    assert not toolchain.have_compiler()
    assert bench.ours().looped_in == "Python"
    assert (tmp_path / "calls").read_text() == "called\n"
    done = salsalab("info")
    assert done.returncode == 0 and b"cc cannot compile anything" in done.stdout


def test_a_working_compiler_is_found_behind_a_stub(tmp_path, monkeypatch, real_cc):
    script(tmp_path / "cc", "exit 1")
    gcc = script(tmp_path / "gcc", f'exec {real_cc} "$@"')
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert toolchain.compiler() == [gcc]


def test_a_sanitizer_that_hangs_before_main_is_done_without(tmp_path, monkeypatch, real_cc):
    (hang := tmp_path / "hang.c").write_text(
        "unsigned sleep(unsigned); __attribute__((constructor)) void hang(void) { sleep(600); }"
    )
    lines = f'case "$*" in *-DSANITIZED*) set -- "$@" \'{hang}\';; esac\nexec {real_cc} "$@"'
    monkeypatch.setenv("CC", script(tmp_path / "cc", lines))
    monkeypatch.setattr(c_build, "START_SECONDS", 2)
    report = check(hand_in(tmp_path / "work", "macros.c"))
    assert report.ok and "AddressSanitizer" in " ".join(report.untested)


def test_a_compiler_that_hangs_is_stopped(monkeypatch):
    monkeypatch.setattr(toolchain, "_SECONDS", 0.2)
    with pytest.raises(toolchain.CompileError, match="sleep did not finish"):
        toolchain.run(["sleep", "600"])


def test_every_child_process_has_a_time_limit():
    """These three keep their own clocks. Any other use of subprocess must give a timeout."""
    unlimited = {
        file.name
        for file in ROOT.glob("salsalab/**/*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).removeprefix("subprocess.")
        in ("Popen", "Group", "check_output", "check_call", "run", "call")
        and (isinstance(node.func, ast.Attribute) or node.func.id == "Group")
        and "timeout" not in [keyword.arg for keyword in node.keywords]
    }
    assert unlimited == {"processes.py", "child.py", "arduino_run.py"}


def test_homebrews_headers_and_libraries_are_found(tmp_path, monkeypatch, real_cc):
    (tmp_path / "include").mkdir(), (tmp_path / "lib").mkdir()
    (tmp_path / "include/brewed.h").write_text("int brewed(void);")
    (tmp_path / "brewed.c").write_text("int brewed(void) { return 42; }")
    build = f"{real_cc} -fPIC -c brewed.c && ar rc lib/libbrewed.a brewed.o"
    subprocess.run(build, shell=True, cwd=tmp_path, check=True)
    (dylib := tmp_path / "lib/libbrewed.1.dylib").touch()
    monkeypatch.setenv("HOMEBREW_PREFIX", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "darwin")
    code = "#include <brewed.h>\nint f(void) { return brewed(); }"
    assert toolchain.compile_c(code, "-lbrewed").f() == 42
    assert packages.find_library("brewed.1") == str(dylib)


@pytest.mark.parametrize(
    ("system", "words"), [("linux", "apt install"), ("darwin", "brew install"), ("win32", "MSYS2")]
)
def test_the_advice_is_for_this_system(monkeypatch, system, words):
    monkeypatch.setattr(sys, "platform", system)
    assert words in packages.how_to_install("libsodium")
    assert ("dev container" in packages.how_to_install("valgrind")) == (system != "linux")


@pytest.mark.parametrize(
    "said",
    [
        "host: symbol lookup error: submission.so: undefined symbol: rotl",
        "dlopen(submission.so, 0x0001): symbol not found in flat namespace '_rotl'",
        "dlopen(submission.so, 0x0001): symbol not found in flat namespace (_rotl)",
        "dyld: lazy symbol binding failed: Symbol not found: _rotl\n  Referenced from: x.so",
    ],
)
def test_each_loaders_missing_symbol_is_recognised(said):
    explained = CProgram._explained(None, Misbehaved("crash", "crashed", said))
    assert explained.code == "missing" and "calls rotl," in str(explained)


def test_a_macs_allocator_sizes_the_agility_scenario(tmp_path, real_cc):
    (tmp_path / "malloc").mkdir()
    (tmp_path / "malloc/malloc.h").write_text(
        "static size_t used; struct mstats { size_t bytes_used; };\n"
        "static struct mstats mstats(void) { return (struct mstats){used}; }"
    )
    adapter = f"""#include <stdlib.h>
        #define __APPLE__ 1
        #include "{C_FOLDER}/loop.h"
        static context *new_context(const void *c) {{ return used += 4096, malloc(1); }}
        static void free_context(context *c) {{ free(c); }}
        static void set_key(context *c, const uint8_t *key, size_t size) {{}}
        static void set_nonce(context *c, const uint8_t *nonce) {{}}
        static void encrypt_bytes(context *c, const uint8_t *in, uint8_t *out, size_t n) {{}}"""
    built = toolchain.compile_c(adapter, shlex.join([f"-I{tmp_path}"]))
    pool = declare(built.pool_new, PTR, PTR, PTR, SIZE, PTR, SIZE, SIZE)(
        0, b"", 0, b"", 0, 16 << 20
    )
    assert c_size_t.from_address(pool).value == (16 << 20) // 4096


def test_a_windows_path_keeps_its_backslashes(monkeypatch):
    assert processes.split(r"a\ b 'c d'") == ["a b", "c d"]
    monkeypatch.setattr(sys, "platform", "win32")
    line = r'"C:\Program Files\java.exe" src\Salsa.java #1'
    assert processes.split(line) == [r"C:\Program Files\java.exe", r"src\Salsa.java", "#1"]


def test_windows_alarm_waits_for_an_inner_one_and_lets_ctrl_c_by(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    rung, before = [], signal.getsignal(signal.SIGINT)
    with alarm.alarm(0.3, lambda: rung.append("outer")):
        with alarm.alarm(0.6, lambda: rung.append("inner")):
            while not rung:
                time.sleep(0.01)
        while "outer" not in rung:
            time.sleep(0.01)
    assert rung[0] == "inner" and signal.getsignal(signal.SIGINT) is before
    with pytest.raises(KeyboardInterrupt), alarm.alarm(600, rung.clear):
        signal.raise_signal(signal.SIGINT)
