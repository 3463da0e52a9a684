"""Where Python spends its time, by function or by line."""

import cProfile
import linecache
import pstats
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from time import perf_counter_ns
from types import FrameType
from typing import Any, NamedTuple


class Place(NamedTuple):
    function: str
    file: str = ""
    line: int = 0
    source: str = ""

    @classmethod
    def at(cls, function: str, file: str, line: int, folder: Path | None = None) -> "Place":
        """A relative `file` is in `folder`. Without a line, there is only the function."""
        if not line:
            return cls(function)
        path = str(folder / file) if folder else file
        linecache.checkcache(path)
        return cls(function, Path(file).name, line, linecache.getline(path, line).strip())


def profile_python(work: Callable[[], object], by_line: bool) -> tuple[str, Counter[Place]]:
    """What was measured, and the nanoseconds spent at each place and not in what it calls."""
    if by_line:
        return "time, by tracing", _by_line(work)
    with cProfile.Profile() as profiler:
        work()
    found = pstats.Stats(profiler).stats  # type: ignore[attr-defined]
    costs: Counter[Place] = Counter()
    for (_, _, function), (_, _, own, *_) in found.items():
        costs[Place(function)] += round(own * 1e9)
    return "time, by cProfile", costs


def _by_line(work: Callable[[], object]) -> Counter[Place]:
    """A line also pays for the compiled code that it calls."""
    costs: Counter[tuple[str, str, int]] = Counter()
    running, since = ("", "", 0), perf_counter_ns()

    def trace(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal running, since
        costs[running] += perf_counter_ns() - since
        frame = frame.f_back or frame if event == "return" else frame
        running = frame.f_code.co_name, frame.f_code.co_filename, frame.f_lineno or 0
        since = perf_counter_ns()
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(earlier)
    return Counter({Place.at(*place): cost for place, cost in costs.items() if place[2]})
