"""A class's hand-ins, side by side. One that misbehaves costs only its own report."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from salsalab.verify.checking import check
from salsalab.verify.report import Report

Job = tuple[Any, dict[str, Any]]  # a hand-in, and the options for it


def check_each(jobs: Sequence[Job]) -> Generator[tuple[int, Report], None, None]:
    """Yield each report as soon as it is ready, with the number of its job."""
    if len(jobs) <= 1:
        yield from map(_check, enumerate(jobs))
        return
    workers = min(len(jobs), os.cpu_count() or 1)
    with multiprocessing.get_context("spawn").Pool(workers, _leave_stopping_to_the_parent) as pool:
        reports = pool.imap_unordered(_check, enumerate(jobs))
        with suppress(StopIteration):
            while True:
                with suppress(multiprocessing.TimeoutError):  # Windows hears Ctrl-C between waits
                    yield reports.next(0.2)
        pool.close()
        pool.join()


def _leave_stopping_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # which removes temporary files


def _check(numbered: tuple[int, Job]) -> tuple[int, Report]:
    number, (submission, options) = numbered
    try:
        report = check(submission, **options)
    except Exception as error:
        said = f"The checker itself failed on it, with {error!r:.300}. Please report that."
        report = Report(str(submission), "", obstacle=said)
    return number, replace(report, submission=submission) if isinstance(submission, str) else report
