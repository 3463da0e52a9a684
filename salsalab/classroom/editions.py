"""A reader's copy of the course: its lessons, what they link to, and whether they are current."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from salsalab.classroom.course import Notebook, has_tag, lessons, read_notebook, sources
from salsalab.toolchain.library import folder

_STAMP = "salsalab"  # in a copy's metadata, which Jupyter keeps however the cells are edited


def edition_of(lesson: Path) -> str:
    """It changes with the text and the code, and not with a fresh run."""
    cells = [cell["source"] for cell in read_notebook(lesson)["cells"]]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:12]


def copy_of(lesson: Path, as_handout: bool) -> bytes:
    """A handout has no solutions, and no outputs to give away what the reader is to predict."""
    notebook = read_notebook(lesson)
    notebook["metadata"][_STAMP] = {"edition": edition_of(lesson)}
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


def newer_than_in(place: Path) -> list[Path]:
    """The lessons of which the folder holds only other editions."""
    return [
        lesson
        for lesson in lessons()
        if (copies := _copies(place, lesson)) and not any(_is_current(c, lesson) for c in copies)
    ]


def is_a_handout(place: Path) -> bool:
    """Then it stays one, when a student opens it with a plain `salsalab lab`."""
    copies = [copy for lesson in lessons() for copy in _copies(place, lesson)]
    prose = [text for copy in copies for text in sources(copy, "markdown")]
    return bool(prose) and not any("<summary>Solution" in text for text in prose)


def _copies(place: Path, lesson: Path) -> list[Notebook]:
    """Every notebook that starts with the lesson's name, so renamed ones too."""
    copies = []
    for path in place.glob(f"{lesson.stem}*.ipynb"):
        with suppress(ValueError, OSError):  # one that does not open has no edition
            copies.append(read_notebook(path))
    return copies


def _is_current(copy: Notebook, lesson: Path) -> bool:
    """One without a stamp is from an old release, or was copied by hand: then its prose decides."""
    if isinstance(stamp := copy["metadata"].get(_STAMP), dict):
        return stamp.get("edition") == edition_of(lesson)
    prose = sources(json.loads(copy_of(lesson, as_handout=True)), "markdown")
    theirs = {_relinked(text) for text in sources(copy, "markdown")}
    return all("".join(text) in theirs for text in prose)
