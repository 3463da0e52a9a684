"""A Jupyter kernel for running somebody's cells, whose output nobody listens to."""

import os
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty
from subprocess import DEVNULL
from threading import Event
from typing import Self

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

_GRACE = 5  # seconds for an interrupted cell to stop


class Stopped(Exception):
    """The kernel can run nothing more. The message says why."""


class Kernel:
    def __init__(self, place: Path, settings: dict[str, str], cancelled: Event) -> None:
        # With no folders to search, "python3" is this very Python, whatever else is installed.
        specs = KernelSpecManager(kernel_dirs=[])
        self._manager = KernelManager(kernel_name="python3", kernel_spec_manager=specs)
        streams = {"stdout": DEVNULL, "stderr": DEVNULL}
        no_history = ["--HistoryManager.enabled=False"]
        self._manager.start_kernel(
            cwd=str(place), env=os.environ | settings, extra_arguments=no_history, **streams
        )
        self._client = self._manager.blocking_client()
        self._client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        self._cancelled = cancelled

    def run(self, code: str, seconds: float) -> str | None:
        """What went wrong, if anything did. A cell that runs out of time is interrupted."""
        self._client.execute(code, allow_stdin=False, stop_on_error=False)
        with suppress(Empty):
            return self._outcome(seconds)
        self._manager.interrupt_kernel()
        try:
            self._outcome(_GRACE)
        except Empty:
            raise Stopped("ran out of time, and could not be interrupted") from None
        return "ran out of time"

    def _outcome(self, seconds: float) -> str | None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if self._cancelled.is_set():
                raise Stopped("was cancelled")
            with suppress(Empty):
                reply = self._client.get_shell_msg(timeout=0.2)["content"]
                return None if reply["status"] == "ok" else f"raised {reply.get('ename')}"
            if not self._manager.is_alive():
                raise Stopped("crashed the kernel")
        raise Empty

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)
