"""ECRYPT's timing scenarios, in cycles per byte, and the figures published for them in 2006."""

import random
import time
from collections.abc import Sequence
from ctypes import c_uint64
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean, median

import pandas as pd

from salsalab.bench.contestants import (
    SET_KEY_AND_NONCE,
    SET_NONCE,
    SET_NOTHING,
    Case,
    Contestant,
    stopwatches,
)
from salsalab.bench.libraries import libraries
from salsalab.bench.own import ours
from salsalab.bench.timer import as_frame, summary
from salsalab.timing import interleave
from salsalab.toolchain.compiler import IS_X86, compile_c, have_compiler
from salsalab.toolchain.library import declare

_CASES = {
    "40k": Case(SET_KEY_AND_NONCE, 40),  # k for key
    "40": Case(SET_NONCE, 40),
    "576": Case(SET_NONCE, 576),
    "1500": Case(SET_NONCE, 1500),
    "long": Case(SET_NOTHING, 4096),
    "agility": Case(SET_NOTHING, 256, memory=16 << 20),
}
SCENARIOS = tuple(_CASES)
LENGTHS = (8, 64, 576, 1536, 4096)
_MAX_LENGTH = 1 << 20
_WHOLE = "sets its key and nonce for every packet"


@dataclass(frozen=True)
class Clock:
    unit: str
    per_second: float
    description: str


@cache
def clock() -> Clock:
    """On x86, the time-stamp counter. It ticks at one fixed rate, so seconds convert exactly."""
    if not IS_X86 or not have_compiler():
        return Clock("ns/byte", 1e9, "no cycle counter can be read here, so times are nanoseconds")
    ticks = compile_c("unsigned long long ticks(void) { return __builtin_ia32_rdtsc(); }").ticks
    declare(ticks, c_uint64)

    def ticks_per_second() -> float:
        first = ticks()
        start = time.perf_counter()
        time.sleep(0.02)
        return float(ticks() - first) / (time.perf_counter() - start)

    rate = median(ticks_per_second() for _ in range(5))  # an interruption spoils only one
    description = (
        f"cycles are ticks of the time-stamp counter, at {rate / 1e9:.2f} GHz; "
        "the core itself may run faster or slower"
    )
    return Clock("cycles/byte", rate, description)


def scenarios(
    entrants: Sequence[Contestant] | None = None,
    cases: Sequence[str | int] = SCENARIOS,
    *,
    trials: int = 15,
) -> pd.DataFrame:
    """A row for each contestant and case; by default, Salsa20/8, /12, /20, ChaCha20 and rivals.

    A case is the name of a scenario, or a length in bytes: key, nonce and one such packet.
    `median`, `mean` and the quartiles `low` and `high` are in `unit`, cycles or ns per byte.
    `attrs["clock"]` says what counted them.
    """
    if unknown := [c for c in cases if c not in _CASES and c not in range(1, _MAX_LENGTH + 1)]:
        raise ValueError(f"a case is one of {SCENARIOS} or from 1 byte to 1 MiB, not {unknown}")
    if entrants is None:
        entrants = [ours(rounds=8), ours(rounds=12), ours(), ours("chacha"), *libraries()]
    rows = []
    for label in cases:
        case = _CASES[label] if isinstance(label, str) else Case(SET_KEY_AND_NONCE, label)
        watches = stopwatches(entrants, random.Random(0).randbytes(case.length), case)
        for entry, costs in zip(entrants, interleave(watches, trials)):
            costs[:] = [seconds * clock().per_second / case.length for seconds in costs]
            who = {
                "name": entry.name,
                "cipher": entry.cipher,
                "library": entry.library or entry.name,
            }
            what = {"looped in": entry.looped_in, "case": label, "unit": clock().unit}
            figures = {"mean": fmean(costs)} | summary(costs, "median")
            is_whole = not entry.start and case.setup != SET_KEY_AND_NONCE
            rows.append(who | what | figures | {"note": _WHOLE if is_whole else entry.note})
    return as_frame(rows, clock=clock().description)


def published_2006() -> pd.DataFrame:
    """Not measured here: figures from D. J. Bernstein, "Salsa20/8 and Salsa20/12" (2006).

    Cycles per byte of Salsa20/8, and its speed-up over 14 ciphers, on two machines. Values are
    text, as printed: ">10" occurs, and "" is a figure that could not be read with certainty.
    """
    path = Path(__file__).with_name("salsa208-2006.csv")
    return pd.read_csv(path, dtype=str, keep_default_na=False)
