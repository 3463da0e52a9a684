"""A hand-in as it arrives: a file, a folder or a zip, and the source files in it."""

import codecs
import os
import re
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from salsalab.handin.calls import Obstacle

MAX_FILES = 200
MAX_BYTES = 200 << 20  # of a zip's contents
MAX_FILE_BYTES = 20 << 20
SUFFIXES = {"Python": (".py", ".pyw", ".ipynb"), "C": (".c", ".s", ".h")}
_NOT_THEIRS = {"CMakeFiles", "__MACOSX", "__pycache__", "site-packages", "node_modules", "venv"}


class Scratch:
    """A temporary folder that lasts until it is removed, or forgotten."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="salsalab-")).resolve()
        self.remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


@dataclass(frozen=True)
class Sources:
    language: str
    root: Path
    files: tuple[Path, ...]
    unpacked: Scratch | None = None  # holds them, if they came in a zip

    @cached_property
    def texts(self) -> dict[Path, str]:
        return {file: _read(file) for file in self.files}

    @property
    def text(self) -> str:
        return "\n".join(f"{file.name}\n{text}" for file, text in self.texts.items())

    def data_files(self) -> Iterator[tuple[Path, Path]]:
        """Yield the files beside the code that it names, each with its path from the code."""
        text = self.text
        for folder in dict.fromkeys(file.parent for file in self.files):
            for path in folder.iterdir():
                if re.search(rf"['\"/]{re.escape(path.name)}['\"/]", text):
                    inside = path.rglob("*") if path.is_dir() else [path]
                    small = (f for f in inside if f.is_file() and f.stat().st_size < MAX_FILE_BYTES)
                    yield from ((f, f.relative_to(folder)) for f in islice(small, MAX_FILES))


def sources_in(path: Path) -> list[Sources]:
    """Return the source files of a file, a folder or a zip, by language."""
    unpacked = _unpacked(path) if path.suffix.lower() == ".zip" and path.is_file() else None
    path = unpacked.path if unpacked else path
    root, files = (path, _files_under(path)) if path.is_dir() else (path.parent, [path])
    found = [
        Sources(language, root, chosen, unpacked)
        for language, suffixes in SUFFIXES.items()
        if (chosen := tuple(file for file in files if file.suffix.lower() in suffixes))
    ]
    if not found:
        has = "It has no Python or C in it" if path.is_dir() else "It is not Python or C"
        raise Obstacle(
            f"{has}.\nGive source files, a notebook, a folder, a zip or a shared library. "
            "For another language, see --run; for pasted output, --ask."
        )
    return found


def _read(file: Path) -> str:
    if not file.is_file():
        raise Obstacle(f"{file.name} is not an ordinary file.")
    if file.stat().st_size > MAX_FILE_BYTES:
        raise Obstacle(f"{file.name} has over {MAX_FILE_BYTES >> 20} MiB, too much for source.")
    data = file.read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Obstacle(
            f"{file.name} is saved as UTF-16, which Python and C compilers cannot read. "
            "Save it as UTF-8."
        )
    return data.decode(errors="replace")


def _unpacked(path: Path) -> Scratch:
    scratch = Scratch()
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise Obstacle(f"The zip holds over {MAX_BYTES >> 20} MiB: give a smaller one.")
            archive.extractall(scratch.path)
    except (zipfile.BadZipFile, RuntimeError) as error:  # the second, if it needs a password
        raise Obstacle(f"The zip cannot be unpacked: {error}.") from None
    return scratch


def _files_under(folder: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        raise error

    suffixes = tuple(suffix for listed in SUFFIXES.values() for suffix in listed)
    found: list[Path] = []
    for place, folders, names in os.walk(folder, onerror=fail):
        folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_THEIRS]
        # Editors leave lock files whose names start with these marks.
        wanted = [name for name in names if name.lower().endswith(suffixes) and name[0] not in ".~"]
        found += [path for name in wanted if (path := Path(place, name)).is_file()]
        if len(found) > MAX_FILES:
            raise Obstacle(f"The folder has over {MAX_FILES} source files: give a smaller one.")
    return sorted(found)
