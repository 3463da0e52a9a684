"""How fast the vector units could possibly go, and how near a kernel comes."""

from collections.abc import Sequence
from ctypes import c_int
from dataclasses import dataclass
from functools import cache, partial
from statistics import median
from typing import Any

import pandas as pd

from salsalab import backends
from salsalab.bench.contestants import SET_KEY_AND_NONCE, Case, stopwatches
from salsalab.bench.loops import C_FOLDER
from salsalab.bench.own import ours
from salsalab.bench.timer import as_frame
from salsalab.spec.circuits import circuit
from salsalab.spec.family import SALSA
from salsalab.spec.variant import Variant
from salsalab.timing import Stopwatch, clocked, interleave
from salsalab.toolchain.compiler import compile_c
from salsalab.toolchain.library import SIZE, Unavailable, declare

# backend: (lanes, compiler flag, instructions for a rotation, distances that take only one)
_UNITS = {
    "c-sse2": (4, "-msse2", 3, ()),
    "c-avx2": (8, "-mavx2", 3, (8, 16)),
    "c-avx512": (16, "-mavx512f", 1, ()),
    "c-neon": (4, "", 2, (16,)),
}
_MOST_CHAINS = 12


@dataclass(frozen=True)
class VectorLimit:
    backend: str
    lanes: int
    operations: int  # vector instructions for that many blocks, with no step saved
    operations_per_second: float  # of additions and xors that wait for nothing
    bytes_per_second: float  # the kernel, on 64 KiB looped in C, in the same run
    busy: float = 0.0  # the share of that run for which other programs had the processor

    @property
    def limit(self) -> float:
        """Bytes a second, if the units did nothing else and never waited."""
        return 64 * self.lanes * self.operations_per_second / self.operations

    @property
    def share(self) -> float:
        return self.bytes_per_second / self.limit


def vector_rates(backend: str = "auto", chains: Sequence[int] = range(1, 13)) -> pd.DataFrame:
    """`operations/ns` of a lane backend's instructions, by the number of independent `chains`."""
    if not all(1 <= count <= _MOST_CHAINS for count in chains):
        raise ValueError(f"chains must be from 1 to {_MOST_CHAINS}")
    name = _lane_backend(backend)
    timings = interleave([_chains(name, count) for count in chains], 15)
    rates = [16 * count / median(seconds) / 1e9 for count, seconds in zip(chains, timings)]
    rows = [{"chains": c, "operations/ns": r} for c, r in zip(chains, rates)]
    return as_frame(rows, busy=max((costs.busy for costs in timings), default=0))


def vector_limit(backend: str = "auto", family: str = "salsa", rounds: int = 20) -> VectorLimit:
    """Measure a lane backend, and the rate of bare vector operations, turn and turn about."""
    name = _lane_backend(backend)
    lanes, _, rotation, cheap_distances = _UNITS[name]
    core = sum(
        rotation if gate.kind == "rotl" and gate.distance not in cheap_distances else 1
        for gate in circuit(Variant(family, rounds).core, 16)
    )
    shuffles = 16 * (lanes.bit_length() - 1)
    xors_with_message = 16
    case = Case(SET_KEY_AND_NONCE, 64 << 10)
    [watch] = stopwatches([ours(family, rounds, name)], bytes(case.length), case)
    bare, kernel = interleave([_chains(name, _MOST_CHAINS), watch], 41)
    rates = 16 * _MOST_CHAINS / median(bare), case.length / median(kernel)
    return VectorLimit(name, lanes, core + shuffles + xors_with_message, *rates, kernel.busy)


def _lane_backend(backend: str) -> str:
    name = backends.load(backend, SALSA).name
    if name not in _UNITS:
        raise Unavailable(f"{name} is not one of the C lane backends: {', '.join(_UNITS)}")
    return name


@cache
def _run_chains(backend: str) -> Any:
    lanes, flag, *_ = _UNITS[backend]
    # Some Intel processors slow a loop whose last jump straddles a 32-byte boundary.
    built = compile_c(C_FOLDER / "vector_rate.c", f"-O2 -falign-loops=32 -DLANES={lanes} {flag}")
    return declare(built.run_chains, None, c_int, SIZE)


def _chains(backend: str, count: int) -> Stopwatch:
    return clocked(partial(_run_chains(backend), count))
