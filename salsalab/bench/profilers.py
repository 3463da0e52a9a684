"""Running callgrind and perf, and reading what they found."""

import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from salsalab.backends import available_backends
from salsalab.handin.calls import Obstacle
from salsalab.handin.program import Program
from salsalab.toolchain.compiler import IS_X86, CompileError
from salsalab.toolchain.library import Unavailable
from salsalab.toolchain.packages import how_to_install
from salsalab.toolchain.processes import finish
from salsalab.toolchain.tracing import Place

TIMEOUT = 120
SAMPLE = 1 << 15  # bytes in the message that is profiled
TOOLS = {"callgrind": "valgrind", "perf": "perf"}  # each with its program
_SECONDS = 0.5  # of samples, for perf
_PERF = "perf", "record", "--no-buildid-cache", "-e", "cpu-clock:u", "-o", "out"
_AVX512 = re.compile(r"avx.?512|_mm512|zmm\d", re.IGNORECASE)
_NO_AVX512 = "Valgrind cannot run AVX-512"

Profile = tuple[str, Counter[Place]]  # what was counted, and how much of it where
Profiler = Callable[[str, str | None, bool], Profile]  # (level, tool, whether by line)


@dataclass(frozen=True)
class Run:
    """C in a process of its own: the command, and the input that makes it do n messages."""

    program: Program  # which owns the files
    command: Sequence[Path]
    requests: Callable[[int], str]
    folder: Path | None = None  # of the sources


def profile_c(
    build: Callable[[str], Run], source: str, level: str, tool: str | None, by_line: bool
) -> Profile:
    """With `tool`, or else with the first that works."""
    is_wide = bool(_AVX512.search(source)) and "c-avx512" in available_backends()
    reasons = []
    for name in [tool] if tool else ["perf", "callgrind"] if is_wide else TOOLS:
        try:
            _require(name)
            if name == "perf":
                # From DWARF 5, addr2line can give perf the wrong file.
                return "time, by perf", _sample(build(f"{level} -gdwarf-4"), by_line)
            return "instructions, by callgrind" + " without AVX-512" * is_wide, _count(build, level)
        except Unavailable as reason:
            reasons.append(str(reason))
    raise Unavailable(f"the C cannot be profiled: {'; '.join(reasons)}")


def profile_here(work: Callable[[], object], by_line: bool) -> Profile:
    """perf, attached to this very process: for a library, which we cannot compile again."""
    _require("perf")
    with tempfile.TemporaryDirectory() as place, ThreadPoolExecutor(1) as waiter:
        command = [*_PERF, "-p", str(os.getpid()), "--", "sleep", str(_SECONDS)]
        perf = waiter.submit(_run, command, place)
        while not perf.done():
            work()
        perf.result()
        return "time, by perf", _samples(place, by_line)


def _require(tool: str) -> None:
    if not shutil.which(TOOLS[tool]):
        raise Unavailable(f"{tool} is missing ({how_to_install(TOOLS[tool])})")


def _run(command: Sequence[str | Path], place: str, requests: str = "") -> str:
    try:
        done = finish(command, TIMEOUT, requests, cwd=place)
    except subprocess.TimeoutExpired:
        raise Unavailable(f"{Path(command[0]).name} did not finish in {TIMEOUT} s") from None
    if "unhandled instruction bytes: 0x62" in done.stderr:  # the prefix of all AVX-512
        raise Unavailable(_NO_AVX512)
    if done.returncode:
        raise Unavailable(f"{Path(command[0]).name} cannot run here: {done.stderr.strip()[-400:]}")
    return done.stdout


def _sample(run: Run, by_line: bool) -> Counter[Place]:
    with tempfile.TemporaryDirectory() as place:
        seconds = re.findall(r"seconds=(\S+)", _run(run.command, place, f"{run.requests(8)}\n"))
        times = 1 + int(8 * _SECONDS / float(seconds[-1]))
        _run([*_PERF, *run.command], place, f"{run.requests(times)}\n")
        return _samples(place, by_line, run.folder)


def _samples(place: str, by_line: bool, folder: Path | None = None) -> Counter[Place]:
    """Code without symbols counts under the name of its library."""
    keys = "dso,symbol" + ",srcline" * by_line
    report = ["perf", "report", "-i", "out", "-q", "-n", "-t", "\t", "--full-source-path"]
    costs: Counter[Place] = Counter()
    for row in filter(str.strip, _run([*report, "--sort", keys], place).splitlines()):
        _, count, library, symbol, *source = map(str.strip, row.split("\t"))
        function = library if symbol[4:].startswith("0x") else symbol[4:]
        file, line = (re.findall(r"(.+):(\d+)", "".join(source)) or [("", "0")])[0]
        costs[Place.at(function, file, int(line), folder)] += int(count)
    return costs


def _count(build: Callable[[str], Run], level: str) -> Counter[Place]:
    try:
        run = build(level + " -mno-avx512f" * IS_X86)
    except (Obstacle, CompileError):
        build(level)  # raises if AVX-512 is not the trouble
        raise Unavailable(_NO_AVX512) from None
    settings = "--toggle-collect=call_submission", "--compress-strings=no", "--compress-pos=no"
    with tempfile.TemporaryDirectory() as place:
        valgrind = "valgrind", "--tool=callgrind", "--callgrind-out-file=out", *settings
        _run([*valgrind, *run.command], place, f"{run.requests(1)}\n")
        found = Path(place, "out").read_text(errors="replace")
    costs: Counter[Place] = Counter()
    function = file = ""
    # The line after "calls=" is the cost of that call, which belongs to the function called.
    for row in re.sub(r"^calls=.*\n.*\n", "", found, flags=re.MULTILINE).splitlines():
        if row.startswith(("fl=", "fi=", "fe=")):
            file = row[3:]
        elif row.startswith("fn="):
            function = row[3:]
        elif cost := re.fullmatch(r"(\d+) (\d+)", row):
            costs[Place.at(function, file, int(cost[1]), run.folder)] += int(cost[2])
    return costs
