"""salsalab check"""

from __future__ import annotations

import argparse
import json
import re
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from salsalab.cli.files import warn
from salsalab.cli.parsing import add_cipher_options, command, expanded
from salsalab.cli.spreadsheet import gathered, print_csv, print_table

if TYPE_CHECKING:
    from salsalab.verify import Report

_EXAMPLES = """
    salsalab check salsa.py
    salsalab check src/ --flags="-DFAST -O3"
    salsalab check salsa.c --time O0 O2 O3 --profile
    salsalab check --run "java Salsa.java"
    salsalab check --ask
    salsalab check mine.py --rotations 5,11,15,20 --constants "sixteen letters!"
    salsalab check handins/* --format csv > marks.csv
    salsalab check handins/* --assigned week3
"""
_FORMATS = ("text", "csv", "json")


def add_check_options(parser: argparse.ArgumentParser) -> None:
    add_cipher_options(parser, are_found=True)
    add = parser.add_argument
    add("--rotations", type=_rotations, metavar="A,B,C,D", help="if not the cipher's own")
    add("--constants", type=_constants, metavar="TEXT", help="16 letters, or four words in hex")
    add("--core", metavar="NAME", help="the core's name (default: found)")
    add("--crypt", metavar="NAME", help="the encrypting function's name (default: found)")
    add("--flags", default="", help='for the C compiler; write --flags="-DFAST"')
    add("--timeout", type=float, default=4, metavar="S", help="seconds for a call (default: 4)")
    add("--patience", type=float, metavar="S", help="for 4 MiB (default: 40)")


def level(text: str) -> str:
    """O2, o2, 02 and 2 are all -O2, which argparse would take for an option."""
    return "-" + re.sub(r"^[o0]?(?=[0-3sgz]$)", "O", text.lstrip("-"))


def _rotations(text: str) -> list[int]:
    if not re.fullmatch(r"[\d\s,()\[\]]+", text):
        raise argparse.ArgumentTypeError(f"give numbers, as in 7,9,13,18, not {text!r}")
    return [int(number) for number in re.findall(r"\d+", text)]


def _constants(text: str) -> bytes | list[int]:
    words = re.split(r"[\s,]+", text.strip())
    if len(words) == 4 and all(re.fullmatch(r"(0[xX])?[0-9a-fA-F]{8}", word) for word in words):
        return [int(word, 16) for word in words]
    return text.encode()


def check_options(arguments: argparse.Namespace) -> dict[str, Any]:
    names = ("rounds", "rotations", "constants", "core", "crypt", "flags", "timeout", "patience")
    options = {"family": arguments.cipher} | {name: getattr(arguments, name) for name in names}
    return {name: value for name, value in options.items() if value is not None}


def register(commands: Any) -> None:
    parser = command(commands, "check", run, _EXAMPLES)
    add = parser.add_argument
    add("submissions", nargs="*", metavar="SUBMISSION")
    add("--run", dest="commands", action="append", metavar="COMMAND", help="any other language")
    add("--ask", action="store_true", help="print one input, whose output you then paste")
    add_check_options(parser)
    add("--assigned", type=Path, metavar="DIR", help="each has a cipher from `salsalab assign`")
    add("--format", choices=_FORMATS, default="text", help="default: text")
    add("--json", dest="format", action="store_const", const="json", help="as --format json")
    add("--time", nargs="*", type=level, metavar="LEVEL", help="time what passes, C at O0 O2 ...")
    add("--profile", action="store_true", help="show where the time goes in what passes")


def run(arguments: argparse.Namespace) -> int:
    """Find the bug in your own Salsa20 or ChaCha, as you wrote it.

    A submission is a Python or C file, a notebook, a folder, a zip or a shared library. It is run,
    and not in a sandbox. The exit status is 0 for a pass, 1 for a wrong implementation and 2 if it
    could not be checked; with several submissions, the highest.
    """
    from salsalab.verify import Command
    from salsalab.verify.batch import check_each
    from salsalab.verify.options import make_options
    from salsalab.verify.pasted import QUESTION

    handins = [*expanded(arguments.submissions), *map(Command, arguments.commands or [])]
    if arguments.ask == bool(handins):
        raise ValueError("give something to check, or else --ask by itself")
    if arguments.ask:
        print(QUESTION)
        return 0
    if arguments.format != "text" and (arguments.time is not None or arguments.profile):
        raise ValueError(f"{arguments.format} is for verdicts: leave out --time and --profile")
    options = check_options(arguments)
    patience = options.pop("patience", 40)
    make_options(**options)  # so that a bad one is not blamed on each hand-in
    if arguments.assigned:
        return _mark(handins, arguments, options | {"patience": patience})
    jobs = [(handin, options | {"patience": patience}) for handin in handins]
    reports = _print_reports(check_each(jobs), len(jobs), arguments)
    if passing := [handin for handin, report in zip(handins, reports) if report.ok]:
        _measure(passing, arguments, options | {"patience": 0})
    return max(report.exit_code for report in reports)


def _mark(handins: list[Any], arguments: argparse.Namespace, options: dict[str, Any]) -> int:
    from salsalab.classroom.marking import mark_each
    from salsalab.classroom.record import read_record

    if options.keys() & {"family", "rounds", "rotations", "constants"}:
        raise ValueError("--assigned chooses each cipher: leave out the options that describe one")
    if arguments.time is not None or arguments.profile:
        raise ValueError("--assigned is for verdicts: leave out --time and --profile")
    record = read_record(arguments.assigned.expanduser())
    reports = _print_reports(mark_each(handins, options, record), len(handins), arguments)
    present = {report.student for report in reports}
    if len(handins) > 1 and (absent := [name for name in record.ciphers if name not in present]):
        warn(f"no hand-in from {len(absent)}: {'; '.join(absent)}")
    return max(report.exit_code for report in reports)


def _print_reports(
    each: Generator[tuple[int, Report], None, None], count: int, arguments: argparse.Namespace
) -> list[Report]:
    columns = ["student"] * bool(arguments.assigned) + ["submission", "status", "finding"]
    with gathered(each, count, "hand-in") as reports:
        rows = [_row(report, bool(arguments.assigned)) for report in reports]
        if arguments.format == "json":
            print(json.dumps([report.as_dict() for report in reports], indent=2))
        elif arguments.format == "csv":
            print_csv(rows)
        elif count > 1:
            shown = [{column: row[column] for column in columns} for row in rows]
            for row, report in zip(shown, reports):  # each note starts with what was not tested
                row["untested"] = "; ".join(note.partition(":")[0] for note in report.untested)
            print_table(shown)
        elif reports:
            print(reports[0])
    return reports


def _finding(report: Report) -> str:
    if report.computes:
        return f"computes {report.computes}" + f": {report.advice}" * bool(report.advice)
    if report.failures:
        found = ": ".join(filter(None, map(", ".join, (report.stages, report.causes))))
        return found or report.failures[0].what
    if report.obstacle:
        return report.obstacle.splitlines()[0].rstrip(":")
    return f"{report.scope} alone" if report.scope else ""


def _row(report: Report, has_student: bool) -> dict[str, str]:
    return ({"student": report.student or ""} if has_student else {}) | {
        "submission": report.submission,
        "status": report.status,
        "cipher": report.cipher,
        "stages": "; ".join(report.stages),
        "causes": "; ".join(report.causes),
        "passed": "; ".join(report.passed),
        "failed": "; ".join(failure.function for failure in report.failures),
        "call": report.call or "",
        "finding": _finding(report),
        "scope": report.scope or "",
        "untested": "; ".join(report.untested),
    }


def _measure(handins: list[Any], arguments: argparse.Namespace, options: dict[str, Any]) -> None:
    if arguments.time is None and not arguments.profile:
        return
    from salsalab import bench
    from salsalab.cli.tables import print_frame

    if arguments.time is not None:
        levels = arguments.time or ["-O2"]
        entries = [entry for handin in handins for entry in bench.yours(handin, levels, **options)]
        cipher = entries[0].family, entries[0].rounds
        entries += [*bench.backends(None, *cipher), *bench.libraries(*cipher)]
        frame = bench.throughput(entries, 1 << 16)
        print("\nEncrypting 64 KiB:")
        print_frame(frame.sort_values("MB/s")[["name", "kind", "MB/s", "note"]], frame)
    if arguments.profile:
        for handin in handins:
            [first, *_] = bench.yours(handin, **options)
            for by, rows in ("function", None), ("line", 12):
                frame = bench.profile(first, by=by)
                print(f"\nShare of {frame.attrs['measure']}, in {handin}, by {by}:")
                print_frame(frame[:rows])
