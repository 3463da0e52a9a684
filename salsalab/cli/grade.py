"""salsalab grade"""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from salsalab.cli.parsing import command, expanded
from salsalab.cli.spreadsheet import gathered, print_csv, print_table

if TYPE_CHECKING:
    from salsalab.classroom.grading import Grade

_EXAMPLES = """
    salsalab grade salsalab-course
    salsalab grade handins/*.ipynb --format csv > marks.csv
"""
_NOTES = 3


def register(commands: Any) -> None:
    add = command(commands, "grade", run, _EXAMPLES).add_argument
    add("notebooks", nargs="+", metavar="NOTEBOOK", help="or a folder of them")
    add("--format", choices=("table", "csv", "json"), default="table", help="default: table")
    add("--timeout", type=float, default=300, metavar="S", help="for a notebook (default: 300)")


def run(arguments: argparse.Namespace) -> int:
    """Run notebooks afresh, and say which exercises are solved, wrong or untried.

    This is no sandbox: a notebook can do anything that you can. Grade other people's in a throwaway
    container or virtual machine. Saved outputs count for nothing, and no notebook is changed.
    The exit status is 2 if one could not be run to its last exercise.
    """
    from salsalab.classroom.grading import grade_each

    if not arguments.timeout > 0:
        raise ValueError(f"the timeout must be above 0 seconds, not {arguments.timeout:g}")
    paths = [path for name in expanded(arguments.notebooks) for path in _notebooks_in(name)]
    with gathered(grade_each(paths, arguments.timeout), len(paths), "notebook") as grades:
        if arguments.format == "json":
            print(json.dumps(list(map(_as_dict, grades)), indent=2))
        elif arguments.format == "csv":
            print_csv(_rows(grades))
        else:
            print_table(_rows(grades))
    return 0 if all(grade.is_complete for grade in grades) else 2


def _notebooks_in(name: str) -> list[Path]:
    """A folder with none stands for itself, so that it gets a row."""
    path = Path(name).expanduser()
    found = sorted(path.rglob("*.ipynb")) if path.is_dir() else []
    # Jupyter's checkpoints and a Mac's shadow files are hidden.
    shown = [f for f in found if all(p[0] != "." for p in f.relative_to(path).parts)]
    return shown or [path]


def _as_dict(grade: Grade) -> dict[str, Any]:
    exercises = [
        {"number": number, "checker": checker, "status": status}
        for number, (checker, status) in enumerate(grade.exercises.items(), 1)
    ]
    ran = {"complete": grade.is_complete, "notes": grade.notes}
    return _summary(grade) | {"exercises": exercises} | ran


def _summary(grade: Grade) -> dict[str, Any]:
    statuses = list(grade.exercises.values())
    score = {"solved": statuses.count("solved"), "of": len(statuses)}
    return {"notebook": grade.notebook, "lesson": grade.lesson} | score


def _rows(grades: list[Grade]) -> list[dict[str, Any]]:
    """A notebook that could not be read has blanks for marks, since it has not earned a zero."""
    most = max((len(grade.exercises) for grade in grades), default=0)
    rows = []
    for grade in grades:
        row = _summary(grade)
        if grade.lesson is None:
            row |= dict.fromkeys(["lesson", "solved", "of"], "")
        statuses = [*grade.exercises.values(), *[""] * most]
        row |= {f"exercise {i + 1}": statuses[i] for i in range(most)}
        more = [f"and {len(grade.notes) - _NOTES} more"] * (len(grade.notes) > _NOTES)
        rows.append(row | {"notes": "; ".join([*grade.notes[:_NOTES], *more])})
    return rows
