"""Rows for a spreadsheet, in which students' text stays text."""

import csv
import sys
from collections.abc import Mapping, Sequence


def print_csv(rows: Sequence[Mapping[str, object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(rows[:1])
    writer.writerows(map(inert, row.values()) for row in rows)


def inert(cell: object) -> object:
    """A spreadsheet would run a cell that starts with one of these marks as a formula."""
    if not isinstance(cell, str):
        return cell
    text = "".join(letter if letter.isprintable() else " " for letter in cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
