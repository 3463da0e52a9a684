"""Timing, honestly: outputs checked first, contestants interleaved, nothing extrapolated.

`ours`, `backends`, `libraries` and `yours` give contestants. Any of them can go into `throughput`,
`scenarios` and `profile`.
"""

from salsalab.bench import arduino
from salsalab.bench.contestants import Contestant
from salsalab.bench.ecrypt import trivium
from salsalab.bench.libraries import libraries, missing_libraries
from salsalab.bench.machine import machine
from salsalab.bench.own import backends, compiled, ours
from salsalab.bench.pooling import as_json, pool, speed_ups
from salsalab.bench.profiling import profile
from salsalab.bench.scenarios import LENGTHS, SCENARIOS, clock, published_2006, scenarios
from salsalab.bench.spread import Spread, disturbance, leaders, time_ratio
from salsalab.bench.throughput import throughput
from salsalab.bench.timer import WrongOutput, race
from salsalab.bench.vector_units import vector_limit, vector_rates
from salsalab.bench.yours import yours

__all__ = [
    "LENGTHS",
    "SCENARIOS",
    "Contestant",
    "Spread",
    "WrongOutput",
    "arduino",
    "as_json",
    "backends",
    "clock",
    "compiled",
    "disturbance",
    "leaders",
    "libraries",
    "machine",
    "missing_libraries",
    "ours",
    "pool",
    "profile",
    "published_2006",
    "race",
    "scenarios",
    "speed_ups",
    "throughput",
    "time_ratio",
    "trivium",
    "vector_limit",
    "vector_rates",
    "yours",
]
