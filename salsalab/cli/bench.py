"""salsalab bench"""

from __future__ import annotations

import argparse
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from salsalab.backends import available_backends
from salsalab.cli.check import add_check_options, check_options, level
from salsalab.cli.files import protect, read_whole, reading, writing
from salsalab.cli.parsing import command, expanded

if TYPE_CHECKING:
    import pandas as pd

    from salsalab.bench import Contestant

_EXAMPLES = """
    salsalab bench
    salsalab bench --source salsa.c --levels O0 O2 O3 --backend c-scalar c-avx2
    salsalab bench --source handin.zip --sizes 64 4096 1048576 --plot speed.png
    salsalab bench --source dragon/ --vectors dragon/verified.test-vectors
    salsalab bench --lengths --format csv > lengths.csv
    salsalab bench my-file.bin --cipher chacha
    salsalab bench --format json > ada.json
    salsalab bench --merge ada.json bob.json
"""
_FOR_SOURCES = ("core", "crypt", "rotations", "constants")
_FIELD = ("salsa", 8), ("salsa", 12), ("salsa", 20), ("chacha", 20)


def register(commands: Any) -> None:
    parser = command(commands, "bench", run, _EXAMPLES)
    pick = parser.add_mutually_exclusive_group().add_argument
    pick("file", nargs="?", metavar="FILE", help="encrypt this file, in MB/s")
    pick("--sizes", nargs="+", type=int, metavar="BYTES", help="the same on generated messages")
    pick("--lengths", nargs="*", type=int, metavar="BYTES", help="default: ECRYPT's five")
    pick("--merge", nargs="+", metavar="JSON", help="time nothing: join saved results in one table")
    pick("--targets", action="store_true", help="the project's own speed targets; takes minutes")
    add = parser.add_argument
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    add("--source", **several, metavar="PATH", help="what check takes, or any ECRYPT cipher")
    add(
        "--run", dest="commands", action="append", default=[], metavar="COMMAND", help="as in check"
    )
    add("--levels", **several, type=level, metavar="LEVEL", help="for its C (default: O2)")
    add("--vectors", metavar="FILE", help="test vectors for an ECRYPT cipher")
    add("--backend", **several, metavar="NAME", help="which of ours to time")
    add_check_options(parser)
    add("--format", choices=("table", "csv", "json"), default="table")
    add("--plot", type=Path, metavar="PICTURE", help="also draw it, as .png, .svg or .pdf")
    add("--force", action="store_true", help="replace PICTURE if it exists")
    add("--trials", type=int, default=15, metavar="N", help="default: 15")


def run(arguments: argparse.Namespace) -> int:
    """Time your code and ours beside the installed libraries.

    By default it runs ECRYPT's six scenarios, in cycles per byte, for our Salsa20/8, /12, /20 and
    ChaCha20, the cipher that --cipher and --rounds name, and every rival. Your own Salsa20 or
    ChaCha is checked first, and races only against the same cipher. It is run, and not in a
    sandbox.
    """
    arguments.source = list(dict.fromkeys(expanded(arguments.source)))
    _refuse_conflicts(arguments)
    plot = arguments.plot
    protect(arguments.file, "the input", str(plot or "-"))
    with writing(str(plot), force=arguments.force) if plot else nullcontext() as picture:
        frame, missing = _measure(arguments)
        _print(frame, arguments.format)
        if picture:
            _draw(frame).savefig(picture, format=plot.suffix[1:].lower(), dpi=150)
    for library, remedy in missing.items():
        print(f"Left out: {library} ({remedy})", file=sys.stderr)
    return 0


def _refuse_conflicts(arguments: argparse.Namespace) -> None:
    plot, has_code = arguments.plot, arguments.source or arguments.commands
    if plot and (arguments.targets or plot.suffix.lower() not in (".png", ".svg", ".pdf")):
        raise ValueError("--plot needs a name ending in .png, .svg or .pdf, and no --targets")
    if (arguments.merge or arguments.targets) and (has_code or arguments.backend):
        raise ValueError("--merge and --targets take no --source, --run or --backend")
    if arguments.vectors and len(arguments.source) != 1:
        raise ValueError("--vectors needs exactly one --source, the cipher that they are for")
    if not has_code and (arguments.levels or check_options(arguments).keys() & _FOR_SOURCES):
        raise ValueError(f"--levels and --{', --'.join(_FOR_SOURCES)} need a --source")


def _measure(arguments: argparse.Namespace) -> tuple[pd.DataFrame, dict[str, str]]:
    from salsalab import bench

    if arguments.targets:
        from salsalab.bench._targets import TARGETS, measure

        return measure(TARGETS), {}
    if arguments.merge:
        return bench.pool(expanded(arguments.merge)), {}
    data = _contents(arguments.file) if arguments.file else None
    by_size = bool(arguments.file or arguments.sizes)
    entries, missing = _contestants(arguments, by_size)
    trials = arguments.trials
    if by_size:
        return bench.throughput(
            entries, arguments.sizes, trials=trials, data=data, limit=2
        ), missing
    cases = bench.SCENARIOS if arguments.lengths is None else arguments.lengths or bench.LENGTHS
    return bench.scenarios(entries, cases, trials=trials), missing


def _contestants(
    arguments: argparse.Namespace, by_size: bool
) -> tuple[list[Contestant], dict[str, str]]:
    """With the libraries that are missing."""
    from salsalab import bench
    from salsalab.toolchain.library import Unavailable

    entries, names = _sources(arguments), arguments.backend
    chosen = arguments.cipher or "salsa", 20 if arguments.rounds is None else arguments.rounds
    ciphers = list(dict.fromkeys((entry.family, entry.rounds) for entry in entries)) or [chosen]
    if len(ciphers) == 1 and ciphers[0][0] and (entries or by_size):
        entries += bench.backends(names or (None if by_size else "auto"), *ciphers[0])
        return entries + bench.libraries(*ciphers[0]), bench.missing_libraries(*ciphers[0])
    field = [each for each in dict.fromkeys([*_FIELD, chosen, *ciphers]) if each[0]]
    for name in names or ["auto"]:
        # Some backends have only one family. One that has neither is refused by `ours`.
        offered = [each for each in field if name in available_backends(each[0])]
        entries += [bench.ours(family, rounds, name) for family, rounds in offered or field]
    missing = bench.missing_libraries()
    try:
        entries.append(bench.trivium())
    except Unavailable as reason:
        missing["Trivium"] = str(reason)
    return entries + bench.libraries(), missing


def _sources(arguments: argparse.Namespace) -> list[Contestant]:
    from salsalab import bench
    from salsalab.verify import Command

    options = check_options(arguments) | {"vectors": arguments.vectors}
    handins = [*arguments.source, *map(Command, arguments.commands)]
    levels = list(dict.fromkeys(arguments.levels or ["-O2"]))
    found = [bench.yours(handin, levels, **options) for handin in handins]
    names = [entry.name for entries in found for entry in entries]
    if len(set(names)) < len(names):  # as when two students both handed in salsa.c
        for handin, entries in zip(arguments.source, found):
            place = f"{Path(handin).parent}/"
            entries[:] = [
                replace(e, name=place + e.name, library=place + (e.library or e.name))
                for e in entries
            ]
    return [entry for entries in found for entry in entries]


def _contents(name: str) -> bytes:
    from salsalab.bench.answers import MAX_SIZE

    with reading(name) as file:
        return read_whole(file, MAX_SIZE)


def _print(frame: pd.DataFrame, form: str) -> None:
    from salsalab.bench import as_json
    from salsalab.cli.spreadsheet import inert
    from salsalab.cli.tables import print_timings

    if form == "csv":
        attrs = {str(name): value for name, value in frame.attrs.items() if name not in frame}
        print(frame.assign(**attrs).map(inert).to_csv(index=False, lineterminator="\n"), end="")
    elif form == "json":
        print(as_json(frame))
    else:
        print_timings(frame)


def _draw(frame: pd.DataFrame) -> Any:
    from salsalab.show import speed

    if "who" in frame:
        frame = frame.assign(name=frame["name"] + ", " + frame["who"])
    if "case" in frame:
        return speed.cost_by_case(frame)
    return (speed.speed_by_size if frame["size"].nunique() > 1 else speed.speed_bars)(frame)
