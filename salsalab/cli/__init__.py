"""The salsalab command. Each subcommand imports what it needs when it runs, to start quickly."""

import argparse
import errno
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from salsalab.cli import assign, bench, check, crypt, grade, lab, seal, status

_MODULES = (lab, status, bench, check, assign, grade, crypt, seal)
_STOPS = ("SIGTERM", "SIGHUP", "SIGQUIT")


def main(arguments: Sequence[str] | None = None) -> int:
    closed = _hold_closed_streams()
    if sys.platform == "win32" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a file would get a code page that lacks "−"
    for stop in signal.Signals:
        # Under nohup, SIGHUP is ignored, and must stay so.
        if stop.name in _STOPS and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, _interrupt)
    try:
        outcome = _run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    except BrokenPipeError:  # as when piped into head
        return _fail("", 141)
    except OSError as error:
        if error.errno == errno.EBADF and closed:
            return _fail(", and ".join(f"standard {name} is closed" for name in closed))
        return _fail(": ".join(map(str, filter(None, [error.filename, error.strerror or error]))))
    except ValueError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("out of memory")
    return outcome


def _run(arguments: Sequence[str] | None) -> int:
    parser = argparse.ArgumentParser(
        prog="salsalab",
        description="A course and a laboratory for Salsa20. For study: real secrets belong in an "
        "audited tool.",
        epilog="Each command has examples under its own --help.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in _MODULES:
        module.register(commands)
    try:
        options = parser.parse_args(arguments)
    except SystemExit:
        sys.stdout.flush()  # so that --help fails as any other output does
        raise
    return int(options.run(options))


def _hold_closed_streams() -> list[str]:
    """Names them, and takes their numbers, which would otherwise go to the next files opened.

    Each is opened the wrong way round, so that using it still fails.
    """
    closed = []
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_WRONLY), "r", closefd=False)
        closed.append("input")
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w", closefd=False)
        closed.append("output")
    if sys.stderr is None:
        os.open(os.devnull, os.O_RDONLY)
        sys.stderr = io.StringIO()  # a warning that nobody hears is no reason to stop
    return closed


def _interrupt(stop: int, _frame: object) -> NoReturn:
    """Ends as Ctrl-C does, so that drafts are removed."""
    signal.signal(stop, signal.SIG_IGN)  # a closing terminal sends two, and tidying must finish
    raise KeyboardInterrupt


def _fail(message: str, exit_status: int = 2) -> int:
    if message:
        with suppress(OSError):  # the terminal may be gone
            print(f"salsalab: {message}", file=sys.stderr)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # or Python would try again as it exits, and complain at length
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return exit_status
