"""salsalab assign"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from salsalab.cli.files import writing
from salsalab.cli.parsing import command

if TYPE_CHECKING:
    from salsalab.classroom.record import Record

_EXAMPLES = """
    salsalab assign names.txt week3
    salsalab assign late.csv week3 --encoding windows-1252
    salsalab check handins/* --assigned week3
"""


def register(commands: Any) -> None:
    add = command(commands, "assign", run, _EXAMPLES).add_argument
    add("names", type=Path, metavar="NAMES", help="a file with a name on each line")
    add("dir", type=Path, metavar="DIR")
    add("--encoding", default="UTF-8", help="of NAMES, unless it says itself (default: UTF-8)")


def run(arguments: argparse.Namespace) -> int:
    """Give each student a variant of Salsa20 of their own.

    Hand out the sheets in DIR/sheets, one each, and keep DIR/class.json to yourself. Run it again
    for late joiners: nobody's task changes.
    """
    from tqdm import tqdm

    from salsalab.classroom.ciphers import draw
    from salsalab.classroom.record import FILE, Record, read_record
    from salsalab.classroom.roster import label_of, newcomers, read_names

    names, heading = read_names(arguments.names.expanduser(), arguments.encoding)
    place = arguments.dir.expanduser()
    sheets, is_stored = place / "sheets", (place / FILE).exists()
    if not is_stored and any(sheets.glob("*.txt")):
        raise ValueError(f"{place} has sheets but no {FILE}: restore it, or use a new folder")
    record = read_record(place) if is_stored else Record()
    known, new = len(record.ciphers), newcomers(names, record.ciphers)
    sheets.mkdir(parents=True, exist_ok=True)
    for name in tqdm(new, disable=None, leave=False, unit="cipher"):
        taken = {cipher.rotations for cipher in record.ciphers.values()}
        record.ciphers[name] = draw(record.secret, label_of(name), taken)
    if new:  # before the sheets, so that none exists without its record
        with writing(str(place / FILE), private=True, force=is_stored) as file:
            file.write(record.as_json())
    written = _write_missing_sheets(record, sheets)
    if heading:
        print(f"Took the first line, {heading!r}, for a heading.")
    if known:
        print(f"Assigned already, and unchanged: {known}.")
    print(f"Newly assigned: {len(new)}" + (f" ({'; '.join(new)})." if known and new else "."))
    print(f"Sheets written to {sheets}: {written}. Give each student only their own.")
    print(f"Keep {place / FILE} to yourself, and keep a copy: marking needs it.")
    return 0


def _write_missing_sheets(record: Record, folder: Path) -> int:
    """One that is there may have been edited, or handed out already."""
    from salsalab.classroom.roster import label_of
    from salsalab.classroom.sheet import sheet

    paths = {name: folder / f"{label_of(name)}.txt" for name in record.ciphers}
    missing = [name for name, path in paths.items() if not path.exists()]
    for name in missing:
        with writing(str(paths[name])) as file:
            file.write(sheet(name, record.ciphers[name]).encode())
    return len(missing)
