"""A row for each student, in a table or a spreadsheet. Their text stays text."""

import csv
import sys
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import TypeVar

Result = TypeVar("Result")


@contextmanager
def gathered(
    each: Generator[tuple[int, Result], None, None], count: int, unit: str
) -> Iterator[list[Result]]:
    """The results in order of number. After Ctrl-C, the body still gets the finished ones."""
    from tqdm import tqdm

    finished: dict[int, Result] = {}
    hidden = True if count == 1 else None  # None: shown only on a terminal
    try:
        with closing(each):
            finished.update(tqdm(each, total=count, disable=hidden, leave=False, unit=unit))
    finally:
        yield [finished[number] for number in sorted(finished)]


def print_table(rows: Sequence[Mapping[str, object]]) -> None:
    from tabulate import tabulate

    shown = [{column: _on_one_line(str(cell)) for column, cell in row.items()} for row in rows]
    print(tabulate(shown, "keys", disable_numparse=True), end="\n" * bool(rows))


def _on_one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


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
