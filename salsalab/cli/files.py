"""Input and output for commands: a file or a pipe, and never a half-written file."""

import io
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO

_PIECE = 1 << 20


def warn(message: str) -> None:
    print(f"salsalab: warning: {message}", file=sys.stderr)


def reading(name: str) -> BinaryIO:
    stream = 0 if name == "-" else _descriptor(_follow(name))
    return Path(name).open("rb") if stream is None else os.fdopen(stream, "rb", closefd=False)


def size_of(file: BinaryIO) -> int | None:
    """None for a pipe or a device."""
    status = os.fstat(file.fileno())
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def pieces(file: BinaryIO, size: int) -> Iterator[bytes]:
    # A buffered read fills up in a loop, which can miss a signal and go back to waiting.
    return iter(partial(os.read, file.fileno(), size), b"")


def read_whole(file: BinaryIO, limit: int) -> bytes:
    """A file that is too large is refused before it is read."""
    data, rest = io.BytesIO(), pieces(file, _PIECE)  # read(limit) would reserve the limit
    size = size_of(file) or 0
    while size <= limit:
        if not data.write(next(rest, b"")):
            return data.getvalue()
        size = data.tell()
    raise ValueError(f"the input is over the limit of {limit >> 30} GiB")


def protect(name: str | Path | None, role: str, output: str) -> None:
    """Refuses an output that is this file, by whatever name."""
    if name is None:
        return
    status = os.fstat(0) if name == "-" else Path(name).stat()
    if _same_file(status, _status(output)):
        emptied = output == "-" and not status.st_size
        outcome = "which the shell's > has emptied" if emptied else "which would be lost"
        raise ValueError(f"the output is {role}, {name}, {outcome}")


def writing(
    name: str, source: BinaryIO | None = None, *, private: bool = False, force: bool = False
) -> AbstractContextManager[BinaryIO]:
    """Open an output: a stream or a device directly, and a file by way of a draft.

    Without `force`, no file but the source is replaced. A private one is for its owner's eyes only.
    """
    if name.replace(os.sep, "/").endswith(("/", "/.")):  # which a Path would drop
        raise ValueError(f"{name} names a folder: give the name of a file")
    old = _status(name)
    in_place = source is not None and _same_file(os.fstat(source.fileno()), old)
    path = _follow(name)
    stream = 1 if name == "-" else _descriptor(path)
    if stream is not None:
        if in_place:
            raise ValueError("the output is redirected into the input: use -o FILE instead")
        # Opening it again by name would lose the shell's place in the file.
        return os.fdopen(stream, "wb", closefd=False)
    if old and not stat.S_ISREG(old.st_mode):  # such as /dev/null
        return Path(name).open("wb")
    if _is_stream(path):  # another process's
        return Path(name).open("ab")
    if old and not (in_place or force):
        raise ValueError(f"{name} exists: give another name, or --force to replace it")
    return _drafting(name, path, old, source if in_place else None, private, force)


@contextmanager
def _drafting(
    name: str,
    path: Path,
    old: os.stat_result | None,
    replaced: BinaryIO | None,
    private: bool,
    force: bool,
) -> Iterator[BinaryIO]:
    """A file is written beside its place, and moved there only if all goes well."""
    if old:
        os.close(os.open(name, os.O_WRONLY))  # renaming would get round a read-only file
    draft = path.with_name(f".salsalab-{os.urandom(6).hex()}")
    is_kept = False
    try:
        draft.touch(0o600 if old or private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            yield file
            file.flush()
            if replaced:
                os.fsync(file.fileno())  # the only copy must survive a power cut
                replaced.close()  # Windows cannot replace a file that is open
            if old:
                _keep_owner(file.fileno(), old, name)
        if old and not private:
            shutil.copystat(path, draft)  # the mode, and any access list
            os.utime(draft)
        if force or (old and _is_unchanged(old, _status(name))):
            draft.replace(path)
        elif is_kept := not _create(path, draft):
            raise ValueError(f"{name} was written meanwhile, and is kept: the output is in {draft}")
    except OSError as error:
        if error.filename in (None, draft, str(draft)):  # the user has never heard of the draft
            error.filename = name
        raise
    finally:
        if draft.exists() and not is_kept:
            draft.unlink()


def _create(path: Path, draft: Path) -> bool:
    """Give the draft this name unless it is taken, in one step; return whether it was free."""
    try:
        try:
            os.link(draft, path)
        except OSError:  # FAT has no links, so claim the name first
            path.touch(exist_ok=False)
            draft.replace(path)
    except FileExistsError:
        return False
    return True


def _is_unchanged(old: os.stat_result, new: os.stat_result | None) -> bool:
    marks = attrgetter("st_dev", "st_ino", "st_size", "st_mtime_ns")
    return new is not None and marks(old) == marks(new)


def _keep_owner(draft: int, old: os.stat_result, name: str) -> None:
    new = os.fstat(draft)
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        try:
            os.fchown(draft, -1, old.st_gid)  # any member of the group may do this
            os.fchown(draft, old.st_uid, -1)
        except OSError:
            warn(f"{name} changes its owner or group: only root could keep them")


def _status(output: str) -> os.stat_result | None:
    try:
        return os.fstat(1) if output == "-" else Path(output).stat()
    except FileNotFoundError:
        return None


def _same_file(one: os.stat_result, other: os.stat_result | None) -> bool:
    """A terminal or a pipe does not count: it loses nothing by serving twice."""
    return other is not None and os.path.samestat(one, other) and stat.S_ISREG(one.st_mode)


def _follow(name: str) -> Path:
    """Where a name's links lead. It stops at /dev/fd/N, which stands for an open stream."""
    path = Path(name)
    with suppress(FileNotFoundError):
        path.stat()  # fails if they go round in a loop
    while True:
        if path.parent.exists():
            path = path.parent.resolve() / path.name
        if _is_stream(path) or not path.is_symlink():
            return path
        path = path.parent / path.readlink()


def _is_stream(path: Path) -> bool:
    return bool(re.fullmatch(r"/(dev|proc/.+)/fd/\d+", str(path)))


def _descriptor(path: Path) -> int | None:
    """The N of this process's /dev/fd/N."""
    ours = path.parent == Path("/dev/fd").resolve() and path.exists()
    return int(path.name) if ours else None
