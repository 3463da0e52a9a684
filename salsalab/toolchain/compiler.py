"""Compiling C from Python, to run it or to read the compiler's output."""

import ctypes
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from salsalab.toolchain.library import Unavailable, folder, library
from salsalab.toolchain.packages import how_to_install, search_flags
from salsalab.toolchain.processes import Words, finish, split, status_of

Source = str | Path  # C text, or a file of it

IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
_SECONDS, _TRIAL_SECONDS = 300, 60
_COMPILERS = {"C": ("CC", "cc", "gcc", "clang"), "C++": ("CXX", "c++", "g++", "clang++")}

KINDS = ("arithmetic", "other", "load", "store")
_ARITHMETIC = re.compile(
    r"v?p?(add|sub|and|x?or|ro[lr]|sh[lr]|sal|s[lr]l|ternlog)|lea|inc|dec"  # x86
    r"|eor|ls[lr]|ushr|usra|s[lr]i"  # and what Arm spells otherwise
)
_LANES = {"%zmm": 16, "%ymm": 8, "%xmm": 4, r"\bv\d+\.2s": 2, r"\b[vq]\d+\b": 4}


class CompileError(ValueError):
    """The compiler refused the code. The message is what it said."""


def compiler(language: str = "C") -> list[str]:
    """The command in $CC, or else the first of `cc`, `gcc` and `clang` that works; so for C++."""
    variable, *usual = _COMPILERS[language]
    commands = [named] if (named := split(os.environ.get(variable, ""))) else [[c] for c in usual]
    present = [(path, *rest) for name, *rest in commands if (path := shutil.which(name))]
    for command in present:
        if _builds(language, *command):
            return [*command, *_for_windows(*command)]
    found = f"{Path(present[0][0]).name} cannot compile anything, so there is " if present else ""
    raise Unavailable(
        f"{found}no {language} compiler{' found' * (not found)}: install one "
        f"({how_to_install(language)}), or name it in ${variable}"
    )


@cache
def _accepts(text: str, *command: str) -> bool:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as place:
        return status_of(command, _TRIAL_SECONDS, text, cwd=place) == 0


def _compiles(text: str, *command: str) -> bool:
    return _accepts(text, *command, "-c", "-xc", "-", "-o", "trial.o")


def _builds(language: str, *command: str) -> bool:
    """A Mac without Apple's tools has a `cc` that only offers to install them."""
    trial = "-shared", "-fPIC", f"-x{language.lower()}", "-", "-o", "trial.so"
    return _accepts("#include <stdint.h>\nint x;\n", *command, *trial)


def _for_windows(*command: str) -> list[str]:
    """What native/CMakeLists.txt does about the faults of MinGW's GCC."""
    if sys.platform != "win32":
        return []
    flags = if_understood(f"-include{folder('native') / 'mingw.h'}", *command)
    # An old one tries to name AVX-512's registers in its unwind tables, which cannot hold them.
    if not _compiles('void f(void) { __asm__("" ::: "xmm16"); }\n', *command, "-mavx512f"):
        flags += if_understood("-fno-asynchronous-unwind-tables", *command)
    return flags


def if_understood(flag: str, *command: str) -> list[str]:
    return [flag] if _compiles("int x;\n", *command, flag, "-Werror") else []


def have_compiler() -> bool:
    try:
        return bool(compiler())
    except Unavailable:
        return False


def compiler_version() -> str:
    return run([*compiler(), "--version"]).splitlines()[0]


def run(command: Words, directory: str | Path | None = None) -> str:
    try:
        done = finish(command, _SECONDS, cwd=directory)
    except subprocess.TimeoutExpired:
        raise CompileError(f"{Path(command[0]).name} did not finish in {_SECONDS} s") from None
    if done.returncode:
        raise CompileError(done.stderr.strip())
    return done.stdout


def _build(source: Source, flags: Sequence[str], output: Path) -> None:
    if isinstance(source, Path):
        name = str(source.resolve())
    else:
        name = "code.c"
        (output.parent / name).write_text(source, encoding="utf-8")
    language = "C++" if name.endswith(".cpp") else "C"
    include = f"-I{folder('native')}"
    run([*compiler(language), include, name, *flags, *search_flags(), "-o", output], output.parent)


def build_library(source: Source, flags: str, output: Path) -> None:
    _build(source, ["-shared", "-fPIC", *split(flags)], output)


def compile_c(source: Source, flags: str = "-O2") -> ctypes.CDLL:
    """Build a shared library and load it. The headers in `native/` may be included."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        output = Path(directory, "code.so")
        build_library(source, flags, output)
        # With winmode=0, Windows looks on the PATH for the compiler's own DLLs.
        return ctypes.CDLL(str(output), winmode=0)


def link_flags() -> str:
    """Flags that let compiled code call the functions in `salsalab.h`."""
    path = Path(library()._name)
    return shlex.join([str(path), *[f"-Wl,-rpath,{path.parent}"] * (sys.platform != "win32")])


def assembly(source: Source, flags: str = "-O2") -> dict[str, list[str]]:
    """The compiler's output by function: instructions and jump labels, and nothing else."""
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory, "code.s")
        _build(source, ["-S", *split(flags)], output)
        text = output.read_text(encoding="utf-8")
    functions: dict[str, list[str]] = {}
    lines: list[str] = []
    for raw in text.splitlines():
        line = " ".join(re.split(r"(?:^|\s)(?:#+\s|//|;)", raw)[0].split())
        if re.fullmatch(r"\.?L(?:BB)?\d\w*:", line):
            lines.append(line)
        elif label := re.fullmatch(r"_?([^.L]\S*):", line):
            lines = functions.setdefault(label[1], [])
        elif line and line[0] not in ".#" and not line.endswith(":"):
            lines.append(line)
    return {name: body for name, body in functions.items() if body}


def inner_loops(lines: Sequence[str]) -> list[list[str]]:
    """The instructions of each loop in a function that holds no other loop, longest first."""
    labels = {line[:-1]: at for at, line in enumerate(lines) if line.endswith(":")}
    spans = [
        (labels[target], at)
        for at, line in enumerate(lines)
        if labels.get(target := re.split(r"[ ,]", line)[-1], at) < at
        and not any(earlier.startswith("ret") for earlier in lines[labels[target] : at])
    ]
    loops = [
        [line for line in lines[start : end + 1] if not line.endswith(":")]
        for start, end in spans
        if not any(start <= first and last < end for first, last in spans)
    ]
    return sorted(loops, key=len, reverse=True)


def kind(line: str) -> str:
    """Which of `KINDS` an instruction of x86 or 64-bit Arm is.

    Whatever uses memory is a load or a store. "other" is mostly copies, shuffles and jumps.
    """
    if line.startswith(("st", "push")):
        return "store"
    if line.startswith(("ld", "pop")):
        return "load"
    if "(" in line and not line.startswith("lea"):  # on x86, where the last operand is written
        return "store" if line.endswith(")") and not line.startswith(("cmp", "test")) else "load"
    return "arithmetic" if _ARITHMETIC.match(line) else "other"


def lanes(line: str) -> int:
    """How many 32-bit words an instruction's widest vector holds, or 1 if it uses none."""
    return next((count for register, count in _LANES.items() if re.search(register, line)), 1)


def rotations(lines: Sequence[str]) -> int:
    """How many words they rotate. A rotation may be spelt as two shifts, so right shifts count."""
    rotating = re.compile(r"\b(v?p?(ro[lr]|srld)|shrl|lsr|ushr|usra|sri)")
    return sum(lanes(line) for line in lines if rotating.search(line))
