"""Check somebody's own implementation, and say what is wrong with it."""

import errno
import os
import re
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from salsalab.handin.c.program import CProgram, LibraryProgram
from salsalab.handin.calls import LIBRARY, Obstacle
from salsalab.handin.program import Command as Command
from salsalab.handin.program import CommandProgram, Program
from salsalab.handin.python.program import PythonProgram
from salsalab.handin.sources import sources_in
from salsalab.toolchain.library import Unavailable
from salsalab.verify import declared
from salsalab.verify.concluding import Conclusion
from salsalab.verify.definition import ON_WORDS, PARTS
from salsalab.verify.entry import Entry
from salsalab.verify.options import Options, make_options
from salsalab.verify.pasted import PastedProgram
from salsalab.verify.report import Report
from salsalab.verify.verdict import ONE_MESSAGE, Verdict

_SCOPES = {"block": "the block function", "subkey": "the subkey function", "crypt": ""}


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
    """Check a hand-in; return its report, and the verdicts on its outermost functions."""
    report, conclusions = Report(name_of(submission), " or ".join(map(str, options.variants))), []
    try:
        for program in programs_in(submission, options):
            with program:
                given = program.functions[0] if callable(submission) and program.functions else None
                conclusions.append(Conclusion(program, options, patience, given).run())
                if not conclusions[-1].verdicts:
                    program.problems = program.errors()
        return report, _fill(report, conclusions)
    except Obstacle as obstacle:
        report.obstacle = str(obstacle)
    except Unavailable as error:
        report.obstacle = f"It cannot be compiled: {error}."
    except OSError as error:
        report.obstacle = _from_the_system(error)
    return report, []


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
    """Yield the program, or for a folder one in each language."""
    if isinstance(submission, Command):
        entry = Entry(Program(1), declared.PROTOCOL, options.variants[0], "crypt")
        greetings = [entry.request(entry.case(0, length)) for length in (64, 37, 1)]
        entry.program.close()
        program = CommandProgram(submission, options.timeout, greetings)
        program.functions = [declared.CRYPT]
        yield program
    elif callable(submission) or isinstance(submission, ModuleType):
        yield PythonProgram(submission, name_of(submission), options.timeout)
    elif not isinstance(submission, str | os.PathLike):
        raise TypeError(f"give a function, a module or a path, not {type(submission).__name__}")
    else:
        # Path.resolve would report a looping link as a RuntimeError.
        path = Path(os.path.realpath(Path(submission).expanduser(), strict=True))
        if path.suffix.lower() == ".hex":
            pasted = PastedProgram(path)
            pasted.functions = [declared.CRYPT]
            yield pasted
        elif re.search(r"\.(so|dylib|dll)\b", path.name) and not path.is_dir():
            yield LibraryProgram(path, options.timeout, declared.prototypes(options))
        else:
            for sources in sources_in(path):
                if sources.language == "C":
                    yield CProgram(sources, options.timeout, options.flags, sanitize)
                else:
                    yield PythonProgram(sources, path.name, options.timeout)


def _from_the_system(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT) or "No usable temporary" in str(error):
        return "The disk that holds temporary files is full. That is no fault of the code."
    name = Path(os.fsdecode(error.filename)).name if error.filename else "It"
    return f"{name} cannot be read: {error.strerror}."


def _fill(report: Report, conclusions: list[Conclusion]) -> list[Verdict]:
    """Put the verdicts on all the hand-in's programs into its report, and return the outermost."""
    verdicts = [verdict for each in conclusions for verdict in each.verdicts.values()]
    verdicts.sort(key=lambda verdict: PARTS.index(verdict.entry.part))
    own = [verdict for verdict in verdicts if LIBRARY not in verdict.limits] or verdicts
    outermost = [verdict for verdict in own if verdict.entry.part == own[-1].entry.part]
    families = {verdict.entry.variant.family for verdict in outermost}
    report.failures = [verdict.failure for verdict in verdicts if verdict.failure]
    report.passed = {
        v.entry.name: v.passed
        for v in verdicts
        if not v.failure and v.entry.variant.family in families
    }
    if report.failures or not any(v.entry.part not in ON_WORDS[:5] for v in verdicts):
        report.computes = next(filter(None, (each.computes for each in conclusions)), None)
    reduced = [variant for each in conclusions for variant in each.reduced.values()]
    if (
        len(reduced) == len(report.failures)
        and len(set(reduced)) == 1
        and not conclusions[0].options.others
    ):
        report.computes, report.advice = (
            str(reduced[0]),
            f"add --rounds {reduced[0].rounds} if that is meant",
        )
    problems = list(dict.fromkeys(text for each in conclusions for text in each.program.problems))
    unjudged = [(each.program, *pair) for each in conclusions for pair in each.unjudged.items()]
    unjudged.sort(key=lambda each: -len(each[0].reach(each[1])))
    is_whole = bool(outermost) and outermost[0].entry.part == "crypt"
    is_asked_for = any(
        each.given or each.options.core or each.options.crypt for each in conclusions
    )
    has_core = bool(outermost) and (outermost[0].entry.part not in ON_WORDS[:4] or is_asked_for)
    is_keyed = bool(outermost) and outermost[0].entry.part not in ON_WORDS
    may_encrypt = [each for each in unjudged if "^" in each[1].mentions or not is_keyed]
    if not report.failures and not is_whole and (problems or may_encrypt or not has_core):
        reasons = [*problems, *(declared.cannot_call(*each) for each in may_encrypt[:1])]
        report.obstacle = [*reasons, "No function that encrypts, and no core, was found."][0]
    if not outermost:
        return []
    report.cipher = " and ".join(dict.fromkeys(str(v.entry.variant) for v in outermost))
    calls = {str(v.entry).replace(v.entry.call.function.name, ""): str(v.entry) for v in outermost}
    report.call = " | ".join(calls.values())
    notes = [note for each in conclusions for note in each.program.untested]
    # One version that is whole makes up for the limits of the rest, but not for reusing keystream.
    best = min(
        outermost, key=lambda verdict: (ONE_MESSAGE not in verdict.limits, len(verdict.limits))
    )
    notes += [
        note
        for note in best.untested
        if best.limits or all(note in v.untested or v.limits for v in outermost)
    ]
    notes += ["keys, nonces and the counter: they come after the core"] * (
        best.entry.part in ON_WORDS and report.ok
    )
    notes += [f"{function.name}: we found no way to judge it" for _, function, _ in unjudged]
    notes += [f"a part of the hand-in. {text}" for text in problems if not report.obstacle]
    notes += [
        f"{v.entry.name} calls a library, and computes nothing itself"
        for v in verdicts
        if LIBRARY in v.limits
    ]
    report.untested = list(dict.fromkeys(notes))
    limits = ["a call to a library" if limit == LIBRARY else limit for limit in best.limits]
    part = _SCOPES.get(best.entry.part, f"the {best.entry.part}")
    names = ", ".join(v.entry.name for v in outermost) * bool(unjudged or problems)
    report.scope = (
        (" and ".join(dict.fromkeys(limits)) or part or names or None) if report.ok else None
    )
    return outermost
