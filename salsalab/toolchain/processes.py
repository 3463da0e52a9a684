"""Child processes on every system. Each has a time limit, and takes its own children with it."""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Words = Sequence[str | Path]


def split(line: str) -> list[str]:
    """The words of a command line. On Windows a backslash is part of a path, and no escape."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape = "" if sys.platform == "win32" else "\\"
    return list(words)


class Group(subprocess.Popen[Any]):
    """A process and whatever it starts, with pipes to it, and out of Ctrl-C's reach."""

    def __init__(self, command: Words, **options: Any) -> None:
        options |= dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        if sys.platform == "win32":
            from salsalab.toolchain.windows import Job

            super().__init__(command, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP, **options)
            self._job = Job(self.pid)
        else:
            super().__init__(command, start_new_session=True, **options)

    def stop(self) -> None:
        if sys.platform == "win32":
            self._job.end()
        else:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        self.kill()
        self.wait()


def finish(
    command: Words, seconds: float, text: str = "", **options: Any
) -> subprocess.CompletedProcess[str]:
    """Runs it with `text` as its input. Past the time limit, this raises TimeoutExpired."""
    with Group(command, encoding="utf-8", errors="replace", **options) as process:
        try:
            printed, complaints = process.communicate(text, seconds)
        finally:
            process.stop()
    return subprocess.CompletedProcess(command, process.returncode, printed, complaints)


def status_of(command: Words, seconds: float, text: str = "", **options: Any) -> int | None:
    """For trying a tool out: None if it cannot be started, or hangs."""
    try:
        return finish(command, seconds, text, **options).returncode
    except (OSError, subprocess.TimeoutExpired):
        return None
