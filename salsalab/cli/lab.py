"""salsalab lab"""

import argparse
import os
import sys
import sysconfig
from itertools import count
from pathlib import Path
from typing import Any

from salsalab.classroom import editions
from salsalab.classroom.course import lessons
from salsalab.cli.files import writing
from salsalab.cli.parsing import command
from salsalab.toolchain.library import folder

_EXAMPLES = """
    salsalab lab
    salsalab lab handout --no-solutions --copy-only
    salsalab lab --update
    salsalab lab --jupyter=--no-browser --jupyter=--port=9000
"""


def register(commands: Any) -> None:
    add = command(commands, "lab", run, _EXAMPLES).add_argument
    default = "salsalab-course"
    add("dir", nargs="?", type=Path, default=default, metavar="DIR", help=f"default: {default}")
    add("--no-solutions", action="store_true", help="leave out solutions and outputs")
    add("--update", action="store_true", help="put newer editions of lessons beside yours")
    add("--copy-only", action="store_true", help="do not start JupyterLab")
    add("--jupyter", action="append", default=[], metavar="OPTION", help="pass this to JupyterLab")


def run(arguments: argparse.Namespace) -> int:
    """Copy the course into a folder and open JupyterLab on it.

    A notebook that is already there is left as it is. To start a lesson afresh, delete it.
    """
    place = arguments.dir.expanduser()
    first = lessons()[0].name
    if place.resolve() != folder("notebooks").resolve():  # as it is for `make lab`
        _copy_missing(place, arguments.no_solutions)
        _copy_references(place, arguments.update)
        if arguments.update:
            _copy_newer(place, arguments.no_solutions)
        first = _announce_newer(place) or first
    if not arguments.copy_only:
        sys.stdout.flush()
        os.chdir(place)
        _start_jupyter(first, *arguments.jupyter)
    return 0


def _copy_missing(place: Path, as_handout: bool) -> None:
    new = [lesson for lesson in lessons() if not os.path.lexists(place / lesson.name)]
    as_handout = as_handout or (bool(new) and editions.is_a_handout(place))
    for lesson in new:
        _write(place / lesson.name, editions.copy_of(lesson, as_handout))
    print(f"Copied {len(new)} lessons to {place}.")
    if kept := len(lessons()) - len(new):
        solutions = ", with any solutions that they hold" if as_handout else ""
        print(f"Left the {kept} that were there already as they are{solutions}.")


def _copy_references(place: Path, update: bool) -> None:
    """Links must find the new file under its usual name, so here it is the old one that moves."""
    for name, data in editions.references():
        path = place / name
        if update and path.is_file() and path.read_bytes() != data:
            print(f"Updated {name}. The old one is {path.rename(_free(path, 'old')).name}.")
        if not os.path.lexists(path):
            _write(path, data)


def _copy_newer(place: Path, as_handout: bool) -> None:
    as_handout = as_handout or editions.is_a_handout(place)
    for lesson in editions.newer_than_in(place):
        _write(path := _free(place / lesson.name, "new"), editions.copy_of(lesson, as_handout))
        print(f"Put the newer edition beside yours, as {path.name}.")


def _announce_newer(place: Path) -> str | None:
    """Also in a page for JupyterLab to open, since the browser soon hides the terminal."""
    page = place / "salsalab-newer-editions.md"
    page.unlink(missing_ok=True)
    if not (numbers := [str(int(lesson.name[:2])) for lesson in editions.newer_than_in(place)]):
        return None
    news = (
        f"There is a newer edition of lesson{'s' * (len(numbers) > 1)} {', '.join(numbers)}.\n"
        "Your copies still work, and stay as they are. To get the new ones beside them,\n"
        "run `salsalab lab` again as you just did, with `--update` added.\n"
    )
    print(news, end="")
    _write(page, news.encode())
    return page.name


def _free(path: Path, mark: str) -> Path:
    """As in 01-quarterround-new.ipynb, and then -new2."""
    names = (path.with_stem(f"{path.stem}-{mark}{n if n > 1 else ''}") for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with writing(str(path)) as file:
        file.write(data)


def _start_jupyter(*options: str) -> None:
    """Run JupyterLab, set to save controls with a notebook: else they reopen as errors."""
    from jupyterlab.labapp import LabApp

    settings = [os.environ.get("JUPYTER_CONFIG_PATH"), str(Path(__file__).with_name("jupyter"))]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    # So that its terminals and `!` cells find the command, though the environment is not activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    # Containers and WSL often have no other user.
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    LabApp.launch_instance([*as_root, *options])  # type: ignore[no-untyped-call]
