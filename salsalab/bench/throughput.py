"""How fast ciphers encrypt a message into a buffer, set-up included, called from Python."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from salsalab.bench.answers import MAX_SIZE
from salsalab.bench.contestants import Contestant, stopwatches
from salsalab.bench.libraries import libraries
from salsalab.bench.own import backends
from salsalab.bench.timer import as_frame, summary
from salsalab.timing import interleave, stopwatch

_COLUMNS = ["name", "kind", "family", "rounds", "size", "MB/s", "seconds", "low", "high"]
_COLUMNS += ["trials", "first call", "note", "busy", "cipher"]


def throughput(
    contestants: Sequence[Contestant] | None = None,
    sizes: int | Sequence[int] = 1 << 20,
    *,
    trials: int = 15,
    limit: float = 0.5,
    data: bytes | None = None,
) -> pd.DataFrame:
    """A row for each contestant and size; by default, every Salsa20 backend and installed library.

    `seconds` is the median for one message, `low` and `high` its quartiles. `first call` is the
    time for the contestant's first block, which holds any compiling that was still to do; no
    other column includes it. A contestant that would need over `limit` seconds for one message is
    not run: its row has a `note` and no figures. `data`, if given, is the one message.
    """
    entries = [*backends(), *libraries("salsa")] if contestants is None else list(contestants)
    wanted = [len(data)] if data is not None else [int(size) for size in np.atleast_1d(sizes)]
    if not all(0 < size <= MAX_SIZE for size in wanted):
        raise ValueError(f"a message must have from 1 byte to 1 GiB, not {wanted} bytes")
    first_calls = [_seconds_for(entry, 64) for entry in entries]
    largest = [min(max(wanted), entry.answer.longest) for entry in entries]
    reaches = [min(_reach(entry, most, limit), most) for entry, most in zip(entries, largest)]
    rows: list[dict[str, Any]] = []
    for size in wanted:
        message = np.random.default_rng(size).bytes(size) if data is None else data
        runners = [who for who, reach in enumerate(reaches) if size <= reach]
        watches = stopwatches([entries[who] for who in runners], message)
        costs = dict(zip(runners, interleave(watches, trials)))
        for who, entry in enumerate(entries):
            row: dict[str, Any] = vars(entry) | {"cipher": entry.cipher, "size": size, "trials": 0}
            row["first call"] = first_calls[who]
            if who in costs:
                row |= summary(costs[who])
                row["MB/s"] = size / row["seconds"] / 1e6
            elif size > entry.answer.longest:
                row["note"] = f"not run: its limit is {entry.answer.longest >> 20} MiB"
            else:
                row["note"] = f"not run: would take over {limit:g} s"
            rows.append(row)
    return as_frame(rows).reindex(columns=_COLUMNS)


def _seconds_for(entry: Contestant, size: int) -> float:
    inputs = entry.answer.key, entry.answer.nonce, b"\x01" * size
    return stopwatch(partial(entry.encrypt, *inputs, bytearray(size)))(1)


def _reach(entry: Contestant, largest: int, limit: float) -> float:
    """About how many bytes it does in `limit` seconds. This only decides whether to measure."""
    size = 64
    # The quicker of two tries, so that one hiccup does not rule it out.
    while (seconds := min(_seconds_for(entry, size) for _ in range(2))) < limit / 20:
        if size >= largest:
            return largest
        size = min(4 * size, largest)
    return size * limit / seconds
