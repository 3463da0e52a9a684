"""A reader's copy of the course: its lessons, what they link to, and whether they are current."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from salsalab.classroom.course import Notebook, has_tag, lessons, read_notebook, sources
from salsalab.toolchain.library import folder

_STAMP = "salsalab"  # in a copy's metadata, which Jupyter keeps however the cells are edited
# How the installed edition of a lesson stands to a reader's copy
NEWER, OLDER, DIFFERENT = "newer", "older", "different"


def edition_of(lesson: Path) -> str:
    """It changes with the text and the code, and not with a fresh run."""
    cells = [cell["source"] for cell in read_notebook(lesson)["cells"]]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:12]


def copy_of(lesson: Path, as_handout: bool) -> bytes:
    """A handout has no solutions, and no outputs to give away what the reader is to predict."""
    notebook = read_notebook(lesson)
    notebook["metadata"][_STAMP] = {
        "edition": edition_of(lesson),
        "version": version("salsalab"),
        "handout": as_handout,
    }
    if as_handout:
        notebook["cells"] = [cell for cell in notebook["cells"] if not has_tag(cell, "solution")]
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = _relinked(cell["source"])
        elif as_handout:
            cell.update(outputs=[], execution_count=None)
        cell["source"] = cell["source"].splitlines(keepends=True)
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"


def _relinked(text: str) -> str:
    """In a copy, docs/ and native/ lie among the lessons, and not one folder up."""
    return re.sub(r"\]\(\.\./(?=docs/|native/)", "](", text)


def references() -> Iterator[tuple[Path, bytes]]:
    """The manual and the C, each file with its place in a copy."""
    for name in "docs", "native":
        for file in sorted(folder(name).rglob("*")):
            path = Path(name, file.relative_to(folder(name)))
            if file.is_file() and not any(part.startswith(".") for part in path.parts):
                data = file.read_bytes()
                yield path, data.replace(b"](../notebooks/", b"](../")


def changes_in(place: Path) -> dict[Path, str]:
    """Return NEWER, OLDER or DIFFERENT for each lesson that the folder has only in other editions.

    The versions that made the copies decide. A copy with no stamp has no edition.
    """
    stamps = {path: stamp for path, copy in _copies(place).items() if (stamp := _stamp(copy))}
    ours, changes = _numbers(version("salsalab")), {}
    for lesson in lessons():
        own = [stamp for path, stamp in stamps.items() if path.name.startswith(lesson.stem)]
        if own and edition_of(lesson) not in [stamp.get("edition") for stamp in own]:
            theirs = max(_numbers(stamp.get("version")) for stamp in own)
            changes[lesson] = NEWER if ours > theirs else OLDER if ours < theirs else DIFFERENT
    return changes


def is_a_course(place: Path) -> bool:
    """Return whether `salsalab lab` made the folder, or it is the package's own."""
    return is_packaged(place) or any(map(_stamp, _copies(place).values()))


def is_packaged(place: Path) -> bool:
    return Path(os.path.realpath(place)) == folder("notebooks").resolve()


def is_a_handout(place: Path) -> bool:
    """Return whether every lesson in the folder was handed out, or else has no solutions."""
    copies = _copies(place).values()
    return bool(copies) and all(
        _stamp(copy).get("handout") or "<summary>Solution" not in "".join(sources(copy, "markdown"))
        for copy in copies
    )


def _copies(place: Path) -> dict[Path, Notebook]:
    """Return the folder's notebooks that have a stamp, or start with a lesson's name."""
    names, copies = tuple(lesson.stem for lesson in lessons()), {}
    with suppress(OSError):
        for path in place.glob("*.ipynb"):
            with suppress(ValueError, OSError):  # one that does not open has no edition
                if _stamp(copy := read_notebook(path)) or path.name.startswith(names):
                    copies[path] = copy
    return copies


def _stamp(copy: Notebook) -> dict[str, Any]:
    return stamp if isinstance(stamp := copy["metadata"].get(_STAMP), dict) else {}


def _numbers(release: object) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", str(release))[:3]]
