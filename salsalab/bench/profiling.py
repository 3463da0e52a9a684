"""Where the time goes in a contestant."""

from collections import Counter
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

import pandas as pd

from salsalab.backends import available_backends, missing_backends
from salsalab.bench.contestants import Contestant, stopwatches
from salsalab.bench.libraries import LIBRARIES, from_library
from salsalab.bench.own import backends
from salsalab.bench.profilers import SAMPLE, TOOLS, profile_here
from salsalab.bench.timer import as_frame
from salsalab.bench.yours import yours
from salsalab.spec.family import FAMILIES
from salsalab.spec.variant import Variant
from salsalab.toolchain.library import Unavailable
from salsalab.toolchain.tracing import Place, profile_python

_SECONDS = 0.02  # quick code is repeated for this long


def profile(
    submission: Any,
    level: str = "-O1 -fno-inline",
    tool: str | None = None,
    *,
    by: str = "function",
    **options: Any,
) -> pd.DataFrame:
    """Each `function`, with the `share` of the cost that is spent in it and not in what it calls.
    With `by="line"`, a row is a line of source, and also has `file`, `line` and `source`.

    `submission` is a contestant, the name of a backend or a library, or what `yours` takes; of
    several versions, the first. C is compiled at `level` (inlined functions would vanish) and
    profiled by `tool`: "callgrind" counts instructions, "perf" samples time; by default, the first
    that works. A library needs perf. `attrs["measure"]` says what was counted.
    """
    if by not in ("function", "line") or tool not in (None, *TOOLS):
        raise ValueError('profile by "function" or "line", with the tool "callgrind" or "perf"')
    entry, message = _contestant(submission, options), bytes(SAMPLE)
    [watch] = stopwatches([entry], message)  # wrong code is not measured, and numba now compiles
    work = partial(entry.encrypt, entry.answer.key, entry.answer.nonce, message, bytearray(SAMPLE))
    if entry.profiler:
        measure, costs = entry.profiler(level, tool, by == "line")
    elif tool == "callgrind":
        raise Unavailable(f"callgrind needs C sources, and {entry.name} has none")
    elif tool or entry.kind == "library":
        measure, costs = profile_here(work, by == "line")
    else:
        times = 1 + int(_SECONDS / watch(1))
        measure, costs = profile_python(partial(timeit, work, number=times), by == "line")
    columns = Place._fields if by == "line" else Place._fields[:1]
    shares: Counter[tuple[Any, ...]] = Counter()
    for place, cost in costs.items():
        shares[place[: len(columns)]] += cost
    total = shares.total()
    kept = [(*place, cost / total) for place, cost in shares.most_common() if cost >= total / 1000]
    return as_frame([dict(zip([*columns, "share"], row)) for row in kept], measure=measure)


def _contestant(submission: Any, options: dict[str, Any]) -> Contestant:
    if isinstance(submission, list) and submission:  # as `yours` or `backends` returns
        submission = submission[0]
    if isinstance(submission, Contestant):
        return submission
    if isinstance(submission, str) and not Path(submission).exists():
        if submission in LIBRARIES:
            return from_library(submission, str(Variant(options.pop("family", "salsa"), **options)))
        names = (name for f in FAMILIES for name in [*available_backends(f), *missing_backends(f)])
        if submission in ("auto", *names):
            return backends(submission, **options)[0]
    return yours(submission, **options)[0]
