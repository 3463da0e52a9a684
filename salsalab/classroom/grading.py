"""Which of a notebook's exercises are solved, found by running it afresh."""

import json
import os
import re
import shutil
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mode
from threading import Event

from salsalab.classroom import course
from salsalab.classroom.kernel import Kernel, Stopped
from salsalab.exercises.checker import LOG, RESTARTED
from salsalab.handin.sources import MAX_FILE_BYTES, Scratch

# An exercise that is tried several times gets the first of these that it earns.
STATUSES = SOLVED, WRONG, NOT_CHECKED, UNTRIED = "solved", "wrong", "not checked", "untried"
_STATUS_OF = {"Correct": SOLVED, "Not yet": WRONG, "Not checked": NOT_CHECKED, "Your turn": UNTRIED}
_START_SECONDS = 120


@dataclass
class Grade:
    notebook: str
    lesson: int | None = None
    exercises: dict[str, str] = field(default_factory=dict)  # each checker's name, and its status
    notes: list[str] = field(default_factory=list)
    is_complete: bool = False  # whether the run got past the last exercise

    def award(self, checker: str, status: str) -> None:
        if checker in self.exercises:
            self.exercises[checker] = min(self.exercises[checker], status, key=STATUSES.index)

    def checkers_in(self, code: str) -> list[str]:
        """Those that it calls. An answer often has its checker's name, but not the dot."""
        called = re.findall(r"(?m)^[^#\n]*(?:exercises|lesson\d\d)\.(\w+)\(", code)
        return [name for name in called if name in self.exercises]


def grade_each(paths: Sequence[Path], seconds: float) -> Generator[tuple[int, Grade], None, None]:
    """Each grade as soon as it is ready, with the number of its notebook."""
    cancelled, pool = Event(), ThreadPoolExecutor(os.cpu_count())
    try:
        jobs = {pool.submit(_grade, path, seconds, cancelled): n for n, path in enumerate(paths)}
        yield from ((jobs[job], job.result()) for job in as_completed(jobs))
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def _grade(path: Path, seconds: float, cancelled: Event) -> Grade:
    grade, scratch = Grade(str(path)), Scratch()
    place, log = scratch.path / "work", scratch.path / "verdicts"
    try:
        cells = course.sources(course.read_notebook(path), "code")
        grade.lesson = _lesson_in(code := "\n".join(cells))
        grade.exercises = dict.fromkeys(course.checkers(grade.lesson), UNTRIED)
        _copy_neighbours(path, code, place)
        with Kernel(place, {LOG: str(log)}, cancelled) as kernel:
            _run(kernel, cells, seconds, grade)
    except OSError as error:
        grade.notes.append(error.strerror or str(error))
    except ValueError as error:
        grade.notes.append(str(error))
    if log.exists():
        _add_verdicts(log, grade)
    scratch.remove()
    return grade


def _lesson_in(code: str) -> int:
    named = map(int, re.findall(r"salsalab\.exercises\b.*?\blesson(\d\d)", code))
    if not (numbers := [number for number in named if number < len(course.lessons())]):
        raise ValueError("it has none of the course's exercises")
    return mode(numbers)


def _copy_neighbours(path: Path, code: str, place: Path) -> None:
    """It runs among copies of the files and modules that it names, since it may write to them."""
    place.mkdir()
    for file in path.parent.iterdir():
        is_imported = re.search(rf"(?m)^\s*(import|from) +{re.escape(file.stem)}\b", code)
        is_named = file.name in code or (is_imported and file.suffix == ".py")
        if is_named and file.is_file() and file.stat().st_size < MAX_FILE_BYTES:
            shutil.copyfile(file, place / file.name)


def _run(kernel: Kernel, cells: list[str], seconds: float, grade: Grade) -> None:
    """No cell may take over a third of the time, so an endless loop leaves some for the rest."""
    # Cells after the last that mentions a checker cannot change the grade.
    names = "|".join(grade.exercises)
    last = max((n for n, code in enumerate(cells, 1) if re.search(names, code)), default=0)
    number = 0
    try:
        kernel.run("", _START_SECONDS)
        deadline = time.monotonic() + seconds
        for number, code in enumerate(cells[:last], 1):
            if (left := deadline - time.monotonic()) <= 0:
                raise Stopped(f"was not reached in {seconds:g} s")
            if fault := kernel.run(code, min(left, seconds / 3)):
                grade.notes.append(f"code cell {number} {fault}")
                is_cut_short = time.monotonic() > deadline and left < seconds / 3
                for checker in grade.checkers_in(code):
                    grade.award(checker, NOT_CHECKED if is_cut_short else WRONG)
        grade.is_complete = True
    except Stopped as reason:
        grade.notes.insert(0, f"code cell {number} {reason}")
        for checker in grade.checkers_in("\n".join(cells[max(number - 1, 0) :])):
            grade.award(checker, NOT_CHECKED)


def _add_verdicts(log: Path, grade: Grade) -> None:
    for line in log.read_text("utf-8").split("\n")[:-1]:  # a kernel may be killed within a line
        name, outcome, message = json.loads(line)
        lesson, _, checker = name.partition(".")
        # In a run from the top, a name that is not defined is the answer's own fault.
        status = WRONG if RESTARTED in message else _STATUS_OF[outcome]
        if lesson == f"lesson{grade.lesson:02}":
            grade.award(checker, status)
            grade.notes += message.splitlines()[:1] * (status == NOT_CHECKED)
