"""Frames on a terminal."""

import pandas as pd
from tabulate import tabulate

from salsalab.bench.pooling import speed_ups
from salsalab.bench.spread import disturbance


def print_timings(frame: pd.DataFrame) -> None:
    """What `salsalab bench` measured or merged, in the shape that suits it."""
    if "who" in frame and "case" in frame:
        table = speed_ups(frame)
        print("Each machine's first row is a cost. The rest are that cipher's speed-ups.\n")
        print_frame(table.reset_index(), frame)
    elif "who" in frame:
        print("MB/s\n")
        table = frame.pivot_table("MB/s", ["name", "size"], "who", sort=False)
        print_frame(table.reset_index(), frame)
    elif "case" in frame:
        print(f"Median {frame['unit'].iloc[0]}; CSV and JSON also give the mean and quartiles.\n")
        wide = frame.pivot_table("median", ["cipher", "library", "looped in"], "case", sort=False)
        print_frame(wide.sort_values("cipher", kind="stable").reset_index(), frame)
        for note, names in frame[frame["note"] != ""].groupby("note", sort=False)["name"]:
            print(f"{'; '.join(names.unique())}: {note}")
    else:
        columns = ["name", "size", "MB/s", "trials", "note"] if "size" in frame else frame.columns
        print_frame(frame[columns], frame)


def print_frame(frame: pd.DataFrame, whole: pd.DataFrame | None = None) -> None:
    """As a Markdown table of three significant figures, then the machine that it came from.

    If it was cut from a `whole` frame of timings, that tells whether they were disturbed.
    """
    whole = frame if whole is None else whole

    def shown(value: object) -> object:
        if not isinstance(value, float):
            return value
        if pd.isna(value):
            return ""
        return f"{value:.0f}" if value >= 100 else f"{value:.3g}"

    rows = [[shown(value) for value in row] for row in frame.itertuples(index=False)]
    print(tabulate(rows, list(map(str, frame.columns)), "github"))
    remarks = whole.attrs.get("machine"), whole.attrs.get("clock"), disturbance(whole)
    print("", *filter(None, remarks), sep="\n")
