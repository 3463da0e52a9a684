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

_DEFAULT = Path("salsalab-course")
_EXAMPLES = """
    salsalab lab
    salsalab lab my-course --new
    salsalab lab handout --no-solutions --copy-only
    salsalab lab handout --add 4 8
    salsalab lab --update
    salsalab lab --jupyter=--no-browser --jupyter=--port=9000
"""


def register(commands: Any) -> None:
    add = command(commands, "lab", run, _EXAMPLES).add_argument
    add("dir", nargs="?", type=Path, default=_DEFAULT, metavar="DIR", help=f"default: {_DEFAULT}")
    add("--new", action="store_true", help="start a course in DIR, if it has none")
    add("--no-solutions", action="store_true", help="leave out solutions and outputs")
    add("--add", nargs="+", type=int, default=[], metavar="N", help="copy lessons into a handout")
    add("--update", action="store_true", help="put changed lessons beside yours")
    add("--copy-only", action="store_true", help="do not start JupyterLab")
    add("--jupyter", action="append", default=[], metavar="OPTION", help="pass this to JupyterLab")


def run(arguments: argparse.Namespace) -> int:
    """Copy the course into a folder and open JupyterLab on it.

    A notebook that is already there is left as it is. To start a lesson afresh, delete it. A
    handout gets no lesson that it lacks, unless --add names it.
    """
    if not set(arguments.add) <= set(range(len(lessons()))):
        raise ValueError(f"--add takes lessons' numbers, from 0 to {len(lessons()) - 1}")
    place, page = arguments.dir.expanduser(), None
    if not editions.is_packaged(place):  # as it is for `make lab`
        if not (arguments.new or _has_lessons(place)):
            _refuse_a_slip(place, arguments)
        is_handout = editions.is_a_handout(place)
        as_handout = is_handout or arguments.no_solutions
        changes = editions.changes_in(place)
        is_updated = arguments.update and editions.OLDER not in changes.values()
        _copy_references(place, update=is_updated, fill=not is_handout)
        wanted = [
            lesson for n, lesson in enumerate(lessons()) if n in arguments.add or not is_handout
        ]
        _copy_missing(place, wanted, as_handout)
        if arguments.update:
            _copy_editions(place, changes, as_handout)
        page = _announce_editions(place)
    if not arguments.copy_only:
        sys.stdout.flush()
        os.chdir(place)
        first = [page] if page else [each.name for each in lessons() if Path(each.name).exists()]
        _start_jupyter(*first[:1], *arguments.jupyter)
    return 0


def _has_lessons(place: Path) -> bool:
    is_named = any(os.path.lexists(place / lesson.name) for lesson in lessons())
    return is_named or editions.is_a_course(place)


def _refuse_a_slip(place: Path, arguments: argparse.Namespace) -> None:
    """Refuse to start a course where its reader more likely meant to open one."""
    full = Path(os.path.realpath(place))
    remedy = "To start a new course there, add --new"
    if outer := next(filter(editions.is_a_course, full.parents), None):
        raise ValueError(f"{place} would be inside the course {outer}: give that folder. {remedy}")
    if arguments.no_solutions and not arguments.update:  # a second handout gives nothing away
        return
    below = (folder / full.name for folder in full.parent.glob("*/"))
    if near := next(filter(editions.is_a_course, [full.parent.parent / full.name, *below]), None):
        raise ValueError(f"there is no course in {place}: did you mean {near}? {remedy}")
    is_empty = place.is_dir() and not any(place.iterdir())
    is_meant = arguments.copy_only or place == _DEFAULT or is_empty
    if arguments.update or arguments.add or not is_meant:
        raise ValueError(f"there is no course in {place}: is this the right folder? {remedy}")


def _copy_missing(place: Path, wanted: list[Path], as_handout: bool) -> None:
    missing = [lesson for lesson in lessons() if not os.path.lexists(place / lesson.name)]
    if new := [lesson for lesson in missing if lesson in wanted]:
        for lesson in new:
            _write(place / lesson.name, editions.copy_of(lesson, as_handout))
        print(f"Copied {len(new)} lesson{'s' * (len(new) > 1)} to {place}.")
    if kept := len(lessons()) - len(missing):
        is_mixed = as_handout and not editions.is_a_handout(place)
        solutions = ", with the solutions that they hold" if is_mixed else ""
        print(f"Left the {kept} already in {place} as they are{solutions}.")
    if absent := [lesson for lesson in missing if lesson not in wanted]:
        print(f"This handout is without {_listed(absent)}. To get one, give --add and its number.")


def _copy_references(place: Path, update: bool, fill: bool) -> None:
    """Copy the manual and the C. Links need the usual names, so it is an old file that moves."""
    for name, data in editions.references():
        path = place / name
        if update and path.is_file() and path.read_bytes() != data:
            print(f"Updated {name}. The old one is {path.rename(_free(path, 'old')).name}.")
            _write(path, data)
        elif fill and not os.path.lexists(path):
            _write(path, data)


def _copy_editions(place: Path, changes: dict[Path, str], as_handout: bool) -> None:
    for lesson, age in changes.items():
        if age != editions.OLDER:
            _write(path := _free(place / lesson.name, "new"), editions.copy_of(lesson, as_handout))
            print(f"Put the {age} edition beside yours, as {path.name}.")


def _announce_editions(place: Path) -> str | None:
    """Print any news, and return a page of it for JupyterLab, which soon hides the terminal."""
    for page in place.glob("salsalab-*editions.md"):
        page.unlink()
    changes, news = editions.changes_in(place), ""
    for age in dict.fromkeys(changes.values()):
        which = _listed([lesson for lesson in changes if changes[lesson] == age])
        if age == editions.OLDER:
            news += (
                f"A later salsalab than this one made your {which}.\n"
                "If a cell fails, upgrade salsalab.\n"
            )
        else:
            news += (
                f"There is a {age} edition of {which}.\n"
                "Your copies stay as they are. To get the installed ones beside them,\n"
                "run `salsalab lab` again as you just did, with `--update` added.\n"
            )
    if not news:
        return None
    print(news, end="")
    _write(page := place / "salsalab-editions.md", news.encode())
    return page.name


def _listed(some: list[Path]) -> str:
    return f"lesson{'s' * (len(some) > 1)} " + ", ".join(str(int(each.name[:2])) for each in some)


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

    ours = str(Path(__file__).with_name("jupyter"))  # settings, and a kernel that gives advice
    for name in ("JUPYTER_CONFIG_PATH", "JUPYTER_PATH"):
        os.environ[name] = os.pathsep.join(filter(None, [os.environ.get(name), ours]))
    # So that its terminals and `!` cells find the command, though the environment is not activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    # Containers and WSL often have no other user.
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    LabApp.launch_instance([*as_root, *options])  # type: ignore[no-untyped-call]
