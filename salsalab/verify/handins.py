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

from salsalab.verify.calls import CannotCheck

MAX_FILES = 200
MAX_BYTES = 200 << 20  # of a zip's contents
MAX_FILE_BYTES = 20 << 20
SUFFIXES = {"Python": (".py", ".pyw", ".ipynb"), "C": (".c", ".s", ".h")}
_NOT_THEIRS = {"CMakeFiles", "__MACOSX", "__pycache__", "site-packages", "node_modules", "venv"}
_NAMES_THE_CIPHER = re.compile("salsa|chacha|expand.32|0x61707865", re.IGNORECASE)
_MAY_BE_THE_CIPHER = re.compile("<<|nonce|quarter", re.IGNORECASE)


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
    is_folder: bool
    unpacked: Scratch | None = None  # holds them, if they came in a zip

    @cached_property
    def texts(self) -> dict[Path, str]:
        return {file: _read(file) for file in self.files}

    @property
    def text(self) -> str:
        return "\n".join(f"{file.name}\n{text}" for file, text in self.texts.items())

    @property
    def has_rounds(self) -> bool:
        return bool(_NAMES_THE_CIPHER.search(self.text) and "<<" in self.text)

    @property
    def readme(self) -> str:
        """A lone file's neighbours are not its own."""
        beside = sorted(self.root.glob("[Rr][Ee][Aa][Dd][Mm][Ee]*")) if self.is_folder else []
        texts = (path.read_bytes()[:4000] for path in beside if path.is_file())
        return b"".join(texts).decode(errors="replace")

    def relevant(self) -> list[Path]:
        """The files worth running: not a project's other programs, nor its tests."""
        files = [f for f in self.files if not re.match(r"test_|conftest|setup\.|.*_test\.", f.name)]
        files = [
            file
            for file in files
            if _NAMES_THE_CIPHER.search(file.name + self.texts[file])
            or _MAY_BE_THE_CIPHER.search(self.texts[file])
        ]
        return files or list(self.files)

    def data_files(self) -> Iterator[tuple[Path, Path]]:
        """What lies beside the code and is named in it, each with its path from the code."""
        text = self.text
        for folder in dict.fromkeys(file.parent for file in self.files):
            for path in folder.iterdir():
                if re.search(rf"['\"/]{re.escape(path.name)}['\"/]", text):
                    inside = path.rglob("*") if path.is_dir() else [path]
                    small = (f for f in inside if f.is_file() and f.stat().st_size < MAX_FILE_BYTES)
                    yield from ((f, f.relative_to(folder)) for f in islice(small, MAX_FILES))


def sources_in(path: Path, every_language: bool = False) -> list[Sources]:
    """One entry for each language that seems to hold the cipher."""
    unpacked = _unpacked(path) if path.suffix.lower() == ".zip" and path.is_file() else None
    path = unpacked.path if unpacked else path
    root, files = (path, _files_under(path)) if path.is_dir() else (path.parent, [path])
    found = [
        Sources(language, root, chosen, path.is_dir(), unpacked)
        for language, suffixes in SUFFIXES.items()
        if (chosen := tuple(file for file in files if file.suffix.lower() in suffixes))
    ]
    if not found:
        has = "It has no Python or C in it" if path.is_dir() else "It is not Python or C"
        raise CannotCheck(
            f"{has}.\nGive source files, a notebook, a folder, a zip or a shared library. "
            "For another language, see --run; for pasted output, --ask."
        )
    likeliest = max(found, key=lambda sources: len(_NAMES_THE_CIPHER.findall(sources.text)))
    return [sources for sources in found if sources.has_rounds or every_language] or [likeliest]


def _read(file: Path) -> str:
    if not file.is_file():
        raise CannotCheck(f"{file.name} is not an ordinary file.")
    if file.stat().st_size > MAX_FILE_BYTES:
        raise CannotCheck(f"{file.name} has over {MAX_FILE_BYTES >> 20} MiB, too much for source.")
    data = file.read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise CannotCheck(
            f"{file.name} is saved as UTF-16, which Python and C compilers cannot read. "
            "Save it as UTF-8."
        )
    return data.decode(errors="replace")


def _unpacked(path: Path) -> Scratch:
    scratch = Scratch()
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise CannotCheck(f"The zip holds over {MAX_BYTES >> 20} MiB: give a smaller one.")
            archive.extractall(scratch.path)
    except (zipfile.BadZipFile, RuntimeError) as error:  # the second, if it needs a password
        raise CannotCheck(f"The zip cannot be unpacked: {error}.") from None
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
            raise CannotCheck(f"The folder has over {MAX_FILES} source files: give a smaller one.")
    return sorted(found)
