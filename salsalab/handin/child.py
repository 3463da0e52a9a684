"""A child process that answers a line with a line, within limits of time, memory and output.

This keeps accidents away from a notebook's kernel. It is no sandbox: the code can do whatever
its user can.
"""

import contextlib
import os
import queue
import signal
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, NoReturn

import psutil

from salsalab.handin.calls import Misbehaved, Obstacle
from salsalab.toolchain.processes import Group

MEMORY_LIMIT = 1 << 30
OUTPUT_LIMIT = 4 << 20  # for one call; a long message earns more, since code may print each block
_CROWDED = 4  # code that gets little of the processor may take so many times its allowance
_PIECE = 1 << 16
_POLL_SECONDS = 0.1 if sys.platform == "win32" else 0.01  # there, each look lists every process
_LONGEST_LINE = 1 << 28
_REPLY_MARKS = (b"=", b"?", b"!")
# The child has its own session, out of a closing terminal's reach, and we may be killed before we
# can stop it. So a guard waits for its input to end, as it does however we die.
_GUARD = 'read -r nothing; kill -s KILL -- "-$1"; rm -rf -- "$2"'
_WINDOWS_CRASHES = {
    0xC0000005: "it used an invalid address",
    0xC000001D: "illegal instruction",
    0xC0000094: "division by zero",
    0xC00000FD: "stack overflow",
}


class Child:
    def __init__(
        self,
        command: Sequence[str | Path],
        scratch: Path,
        folder: Path,
        settings: Mapping[str, str],
    ) -> None:
        """It runs in `folder`, with `settings` in its environment. If we die, `scratch` goes."""
        try:
            self._process = Group(command, cwd=folder, env=os.environ | dict(settings))
        except OSError as error:
            raise Obstacle(f"{command[0]} cannot be started: {error.strerror}.") from None
        guard = _guard(self._process, scratch)
        self._pipes = _Pipes(self._process)
        self.close = weakref.finalize(self, _stop, self._process, guard, self._pipes)

    def ask(self, request: str, timeout: float) -> str:
        """Send a request and wait for the reply. If none comes, the child is stopped."""
        try:
            self._pipes.amount_printed = 0
            self._pipes.requests.put(request.encode() + b"\n")
            reply = self._wait(timeout, OUTPUT_LIMIT + 50 * len(request))
            self._pipes.printed.clear()
            return reply.decode(errors="replace")
        except BaseException:
            self.close()
            raise

    def _wait(self, timeout: float, output_limit: int) -> bytes:
        """Time in the pipes, or in waiting for a busy processor, is no fault of the code."""
        start, used = time.monotonic(), None
        while True:
            with contextlib.suppress(queue.Empty):
                return self._pipes.replies.get(timeout=_POLL_SECONDS)
            if (status := self._process.poll()) is not None:
                self.close()  # which lets its last words arrive
                with contextlib.suppress(queue.Empty):
                    return self._pipes.replies.get_nowait()
                self._fail("crash", _ending(status))
            if self._pipes.amount_printed > output_limit:
                self._fail("endless-output", f"printed over {output_limit >> 20} MiB in one call")
            with contextlib.suppress(psutil.Error):
                process = _working(psutil.Process(self._process.pid))
                if process.memory_info().rss > MEMORY_LIMIT:
                    self._fail("endless-memory", f"took over {MEMORY_LIMIT >> 30} GiB of memory")
                used = sum(process.cpu_times()[:2]) if used is None else used
                waited = time.monotonic() - max(start, self._pipes.last_moved)
                has_had_its_turn = sum(process.cpu_times()[:2]) - used > timeout
                has_had_its_turn |= process.status() == psutil.STATUS_SLEEPING
                if waited > timeout and (has_had_its_turn or waited > _CROWDED * timeout):
                    self._fail("hang", f"did not return within {timeout:g} s")

    def _fail(self, code: str, text: str) -> NoReturn:
        raise Misbehaved(code, text, b"".join(self._pipes.printed.copy()).decode(errors="replace"))


class _Pipes:
    """A thread for each, so a child that stops reading or never stops writing blocks nobody."""

    def __init__(self, process: Group) -> None:
        self.requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.printed: deque[bytes] = deque(maxlen=200)
        self.amount_printed = 0
        self.last_moved = 0.0  # when a piece of a request or a reply last got through
        self.threads = [
            threading.Thread(target=self._write, args=[process.stdin], daemon=True),
            threading.Thread(target=self._read, args=[process.stdout, _REPLY_MARKS], daemon=True),
            threading.Thread(target=self._read, args=[process.stderr, ()], daemon=True),
        ]
        for thread in self.threads:
            thread.start()

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:  # it has died: the wait will say how
            for request in iter(self.requests.get, b""):
                for start in range(0, len(request), _PIECE):
                    pipe.write(request[start : start + _PIECE])
                    pipe.flush()
                    self.last_moved = time.monotonic()

    def _read(self, pipe: IO[bytes], marks: tuple[bytes, ...]) -> None:
        with pipe:
            while line := pipe.readline(_PIECE):
                if line[:2].rstrip() in marks:
                    self.replies.put(self._whole(line, pipe))
                else:
                    self.printed.append(line[-1000:])
                    self.amount_printed += len(line)

    def _whole(self, start: bytes, pipe: IO[bytes]) -> bytes:
        line = bytearray(piece := start)
        while len(piece) == _PIECE and not piece.endswith(b"\n") and len(line) < _LONGEST_LINE:
            self.last_moved = time.monotonic()
            line += (piece := pipe.readline(_PIECE))
        return bytes(line)


def _ending(status: int) -> str:
    if status < 0:
        return f"crashed: {signal.strsignal(-status)}"
    if status >= 0xC0000000:
        return f"crashed: {_WINDOWS_CRASHES.get(status, f'exception {status:#x}')}"
    return f"ended the whole program, with status {status}"


def _working(process: psutil.Process) -> psutil.Process:
    """On Windows, a virtual environment's Python only starts the real one."""
    launched = process.children() if sys.platform == "win32" else []
    return max([process, *launched], key=lambda each: each.memory_info().rss)


def _guard(process: Group, scratch: Path) -> Group | None:
    if sys.platform == "win32":  # where a group ends with us anyway
        return None
    return Group(["/bin/sh", "-c", _GUARD, "salsalab-guard", str(process.pid), scratch])


def _stop(process: Group, guard: Group | None, pipes: _Pipes) -> None:
    process.stop()
    if guard:
        with guard:  # which closes its pipes
            guard.stop()
    pipes.requests.put(b"")
    for thread in pipes.threads:
        if thread is not threading.current_thread():  # any thread may collect garbage
            thread.join(0.5)
