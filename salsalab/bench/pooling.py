"""Timings saved on several machines, joined in one table."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

MAX_FILE_BYTES = 16 << 20
_SCENARIOS = {"name", "cipher", "case", "unit", "median"}
_THROUGHPUT = {"name", "size", "MB/s"}

File = str | os.PathLike[str]


def as_json(frame: pd.DataFrame) -> str:
    """A timing frame and its machine, as `salsalab bench --format json` prints them."""
    rows = json.loads(frame.to_json(orient="records", double_precision=15))
    return json.dumps({**frame.attrs, "rows": rows}, indent=2)


def pool(results: Iterable[File] | Mapping[str, File | pd.DataFrame]) -> pd.DataFrame:
    """The rows of all these JSON files, each with `who` it came from and on what `machine`.

    `who` is the file's name, or its path if names repeat. A dict gives it as the key, and may also
    hold frames. All must come from `scenarios`, or all from `throughput`.
    """
    if not isinstance(results, Mapping):
        given = [results] if isinstance(results, str | os.PathLike) else results
        paths = list(dict.fromkeys(map(Path, given)))
        are_distinct = len({path.stem for path in paths}) == len(paths)
        results = {path.stem if are_distinct else str(path): path for path in paths}
    frames = {
        who: each if isinstance(each, pd.DataFrame) else _read(Path(each))
        for who, each in results.items()
    }
    if not frames:
        raise ValueError("there are no results to pool")
    if len(kinds := {"case" in frame: who for who, frame in frames.items()}) > 1:
        raise ValueError(f"{kinds[True]} has scenarios and {kinds[False]} has sizes: pool one kind")
    labelled = [
        frame if "who" in frame else frame.assign(who=who, machine=frame.attrs.get("machine", ""))
        for who, frame in frames.items()
    ]
    pooled = pd.concat(labelled, ignore_index=True)
    machines = dict(zip(pooled["who"], pooled["machine"]))
    pooled.attrs = {"machine": "\n".join(f"{who}: {text}" for who, text in machines.items())}
    return pooled


def _read(path: Path) -> pd.DataFrame:
    with path.expanduser().open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MiB")
    try:
        saved = json.loads(data)
        frame = pd.DataFrame(saved["rows"])
        figure = "median" if "case" in frame else "MB/s"
        frame[figure] = pd.to_numeric(frame[figure])
        if lacking := (_SCENARIOS if "case" in frame else _THROUGHPUT) - set(frame):
            raise KeyError(lacking)
    except (ValueError, LookupError, TypeError) as error:
        raise ValueError(f"{path} is not timings from `salsalab bench --format json`") from error
    frame.attrs["machine"] = saved.get("machine", "")
    return frame


def speed_ups(frame: pd.DataFrame, of: str | None = None) -> pd.DataFrame:
    """Bernstein's table, from `scenarios` or a pool of them: a column for each case.

    Each machine's first row is the cost of the cipher `of`: by default Salsa20/8, or else one
    that all timed. The other rows are its speed-ups over each rival.
    Where a cipher has several programs the fastest counts, and unchecked ones stand apart.
    """
    rows = frame.assign(who=frame.get("who", "this machine"))
    rows.loc[rows["name"].str.endswith("(unchecked)"), "cipher"] += " (unchecked)"
    timed_by = rows.groupby("cipher", sort=False)["who"].nunique()
    shared = list(map(str, timed_by.index[timed_by == timed_by.max()]))
    of = of or ("Salsa20/8" if "Salsa20/8" in shared else shared[0])
    tables = {}
    for who, own in rows.groupby("who", sort=False):
        best = own.pivot_table("median", "cipher", "case", aggfunc="min", sort=False)
        if of not in best.index:
            raise ValueError(f"{who} did not time {of}, only {', '.join(best.index)}")
        cost = best.loc[[of]].rename({of: f"{of}, {own['unit'].iloc[0]}"})
        tables[who] = pd.concat([cost, best.drop(of).sort_index() / best.loc[of]])
    return pd.concat(tables, names=["who", "cipher"]).rename_axis(columns=None)
