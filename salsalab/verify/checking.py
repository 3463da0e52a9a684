"""Check somebody's own implementation, and say what is wrong with it."""

import errno
import os
import re
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from salsalab.toolchain.library import Unavailable
from salsalab.verify.calls import CannotCheck
from salsalab.verify.examining import ROLES, Examination
from salsalab.verify.handins import sources_in
from salsalab.verify.judge.verdict import Verdict
from salsalab.verify.options import Options, make_options
from salsalab.verify.report import Report
from salsalab.verify.run.c_program import CProgram
from salsalab.verify.run.pasted import PastedProgram
from salsalab.verify.run.programs import Command, CommandProgram, Program
from salsalab.verify.run.python_program import PythonProgram

_SCOPES = {"core": "the core", "block": "the block function", "keystream": "the keystream"}


def check(submission: Any, *, patience: float = 40, **options: Any) -> Report:
    """Test an implementation as it is: it finds the call and the cipher by itself.

    `submission` is a function, a class or a module; the path of a Python or C file, a notebook, a
    folder, a zip, a shared library or pasted output in a .hex file; or a `Command`.

    family     "salsa", "chacha" or a Design; by default, whichever of the first two it is
    rounds     20, or another even count
    variant    a Variant, in place of those two
    rotations  the quarterround's distances, if they are not the cipher's own
    constants  four words, or their sixteen bytes
    core       the name of the core, if the checker should not look for it
    crypt      the name of the function that encrypts
    flags      for the C compiler, as one string
    timeout    seconds allowed for a call on a short message
    patience   seconds allowed for the one 4 MiB message; slower code is spared it

    The code runs in a child process, which is no sandbox: check only code that you would run.
    """
    return examine(submission, make_options(**options), patience)[0]


def examine(submission: Any, options: Options, patience: float) -> tuple[Report, list[Verdict]]:
    """With the verdicts on its outermost functions."""
    report, outermost = Report(name_of(submission), " or ".join(map(str, options.variants))), []
    try:
        for program in programs_in(submission, options):
            with program:
                examined = Examination(program, options, callable(submission)).run(patience)
                report.computes = report.computes or examined.other_cipher()
            outermost += _add(report, examined)
    except CannotCheck as obstacle:
        report.obstacle = str(obstacle)
    except Unavailable as error:
        report.obstacle = f"It cannot be compiled: {error}."
    except OSError as error:
        report.obstacle = _from_the_system(error)
    return report, outermost


def assert_correct(submission: Any, **options: Any) -> None:
    """`check`, for a test: fails with the whole report."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    if not (report := check(submission, **options)).ok:
        raise AssertionError(str(report))


def name_of(submission: Any) -> str:
    if isinstance(submission, str | os.PathLike):
        return Path(submission).name or os.fspath(submission)
    if isinstance(submission, Command):
        return submission.line
    return str(getattr(submission, "__name__", "the function"))


def programs_in(submission: Any, options: Options, sanitize: bool = True) -> Iterator[Program]:
    """A folder may hold one in each language."""
    if isinstance(submission, Command):
        yield CommandProgram(submission, options.timeout)
    elif callable(submission) or isinstance(submission, ModuleType):
        yield PythonProgram(submission, name_of(submission), options.timeout)
    elif not isinstance(submission, str | os.PathLike):
        raise TypeError(f"give a function, a module or a path, not {type(submission).__name__}")
    else:
        # Path.resolve would report a looping link as a RuntimeError.
        path = Path(os.path.realpath(Path(submission).expanduser(), strict=True))
        if path.suffix.lower() == ".hex":
            yield PastedProgram(path)
        elif re.search(r"\.(so|dylib|dll)\b", path.name) and not path.is_dir():
            yield CProgram(path, options, sanitize)
        else:
            for sources in sources_in(path):
                if sources.language == "C":
                    yield CProgram(sources, options, sanitize)
                else:
                    yield PythonProgram(sources, path.name, options.timeout)


def _from_the_system(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT) or "No usable temporary" in str(error):
        return "The disk that holds temporary files is full. That is no fault of the code."
    name = Path(os.fsdecode(error.filename)).name if error.filename else "It"
    return f"{name} cannot be read: {error.strerror}."


def _add(report: Report, examined: Examination) -> list[Verdict]:
    verdicts = examined.verdicts
    report.obstacle = report.obstacle or examined.obstacle
    report.failures += [verdict.failure for verdict in verdicts if verdict.failure]
    report.passed |= {v.entry.name: v.passed for v in verdicts if not v.failure}
    if not verdicts:
        return []
    role = verdicts[-1].role
    outermost = [v for v in verdicts if v.role == role]
    report.cipher = " and ".join(dict.fromkeys(str(v.entry.variant) for v in outermost))
    calls = {str(v.entry).replace(v.entry.call.function.name, ""): str(v.entry) for v in outermost}
    report.call = " | ".join(filter(None, [report.call, *calls.values()]))
    report.scope = None if role == ROLES[-1] else _SCOPES.get(role, outermost[0].entry.name)
    notes = [*examined.program.untested, *examined.untested]
    notes += [note for verdict in outermost for note in verdict.untested]
    notes += ["keys, nonces and the counter: they come after the core"] * (
        role == "core" and report.ok
    )
    report.untested += dict.fromkeys(notes)
    return outermost
