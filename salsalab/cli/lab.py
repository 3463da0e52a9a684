"""salsalab lab"""

import argparse
import json
import os
from pathlib import Path
from typing import Any

from salsalab.cli.files import writing
from salsalab.cli.parsing import command
from salsalab.toolchain.library import folder

_EXAMPLES = """
    salsalab lab
    salsalab lab handout --no-solutions --copy-only
    salsalab lab --jupyter=--no-browser --jupyter=--port=9000
"""


def register(commands: Any) -> None:
    add = command(commands, "lab", run, _EXAMPLES).add_argument
    default = "salsalab-course"
    add("dir", nargs="?", type=Path, default=default, metavar="DIR", help=f"default: {default}")
    add("--no-solutions", action="store_true", help="leave out the worked solutions")
    add("--copy-only", action="store_true", help="do not start JupyterLab")
    add("--jupyter", action="append", default=[], metavar="OPTION", help="pass this to JupyterLab")


def run(arguments: argparse.Namespace) -> int:
    """Copy the course into a folder and open JupyterLab on it.

    A notebook that is already there is left as it is. To start a lesson afresh, delete it.
    """
    place = arguments.dir.expanduser()
    lessons = sorted(folder("notebooks").glob("*.ipynb"))
    if place.resolve() != folder("notebooks").resolve():  # as it is for `make lab`
        _copy(lessons, place, arguments.no_solutions)
    if not arguments.copy_only:
        os.chdir(place)
        _start_jupyter(lessons[0].name, *arguments.jupyter)
    return 0


def _copy(lessons: list[Path], place: Path, no_solutions: bool) -> None:
    place.mkdir(parents=True, exist_ok=True)
    new = [lesson for lesson in lessons if not os.path.lexists(place / lesson.name)]
    for lesson in new:
        text = lesson.read_bytes()
        with writing(str(place / lesson.name)) as copy:
            copy.write(_without_solutions(text) if no_solutions else text)
    print(f"Copied {len(new)} lessons to {place}.", flush=True)
    if kept := len(lessons) - len(new):
        solutions = ", with any solutions that they hold" if no_solutions else ""
        print(f"Left the {kept} that were there already as they are{solutions}.", flush=True)


def _start_jupyter(*options: str) -> None:
    """Run JupyterLab, set to save controls with a notebook: else they reopen as errors."""
    from jupyterlab.labapp import LabApp

    settings = [os.environ.get("JUPYTER_CONFIG_PATH"), str(Path(__file__).with_name("jupyter"))]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    # Containers and WSL often have no other user.
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    LabApp.launch_instance([*as_root, *options])  # type: ignore[no-untyped-call]


def _without_solutions(text: bytes) -> bytes:
    notebook = json.loads(text)
    cells = notebook["cells"]
    notebook["cells"] = [
        cell for cell in cells if "solution" not in cell["metadata"].get("tags", [])
    ]
    return json.dumps(notebook, indent=1).encode()
