"""Somebody's own code as contestants."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from salsalab.bench.answers import defined_answer
from salsalab.bench.contestants import Contestant
from salsalab.bench.ecrypt import ecrypt_contestants, other_cipher_in
from salsalab.bench.profilers import SAMPLE, TIMEOUT, Profile, Run, profile_c
from salsalab.bench.timer import WrongOutput
from salsalab.handin.c.program import CProgram
from salsalab.handin.calls import Misbehaved, Obstacle, Request
from salsalab.handin.python.program import PythonProgram
from salsalab.toolchain.library import Unavailable
from salsalab.verify.checking import examine, name_of, programs_in
from salsalab.verify.definition import Case
from salsalab.verify.entry import Entry
from salsalab.verify.options import Options, make_options
from salsalab.verify.pasted import PastedProgram
from salsalab.verify.verdict import OWN_RUN


def yours(
    submission: Any,
    levels: Sequence[str] | str = ("-O2",),
    *,
    vectors: str | os.PathLike[str] | None = None,
    patience: float = 2,
    **options: Any,
) -> list[Contestant]:
    """A contestant for each version, and for C sources at each of these levels.

    Salsa20 or ChaCha must pass `verify.check`, whose options these are. A lone core or block
    function is timed for as many calls as there are blocks. C for any other stream cipher needs
    ECRYPT's interface; it is checked against the file `vectors`, or else labelled unchecked.
    The code is timed in a child process, by a clock there.
    """
    settings = make_options(**options)
    levels = [levels] if isinstance(levels, str) else levels
    if sources := other_cipher_in(submission, has_vectors=vectors is not None):
        return ecrypt_contestants(sources, name_of(submission), levels, settings.flags, vectors)
    versions = _passing(submission, settings, patience)
    found = []
    for entry in versions:
        name = name_of(submission) + f" {entry.name}" * (len(versions) > 1)
        rebuild = partial(_rebuilt, submission, settings, entry)
        for level in levels if entry.program.is_compiled else [""]:
            found.append(_contestant(f"{name} {level}".strip(), rebuild(level), rebuild))
    return found


def _passing(submission: Any, options: Options, patience: float) -> list[Entry]:
    """Return the ways into its outermost functions."""
    report, verdicts = examine(submission, options, patience)
    if not report.ok:
        error = WrongOutput if report.failures else Unavailable
        raise error(f"only code that passes is timed.\n{report}")
    entries = [verdict.entry for verdict in verdicts if OWN_RUN not in verdict.limits]
    if not entries or entries[0].part not in ("core", "block", "keystream", "crypt"):
        raise ValueError("only a core, or a function that encrypts, can be timed")
    if isinstance(entries[0].program, PastedProgram):
        raise ValueError("pasted output cannot be timed")
    return entries


def _rebuilt(submission: Any, options: Options, entry: Entry, flags: str) -> Entry:
    """Return the same way into a new copy of the program, without the sanitizer."""
    options = replace(options, flags=f"{options.flags} {flags}", timeout=TIMEOUT)
    programs = programs_in(submission, options, sanitize=False)
    program = next(each for each in programs if each.language == entry.program.language)
    return replace(entry, program=program)


def _repeated(entry: Entry, case: Case, length: int = 1) -> Request:
    """Return the request for a message of this length: one call, or one for each block."""
    if entry.has_one_size:
        return entry.request(entry.probe())._replace(times=-(-length // 64))
    return entry.request(case)


def _contestant(name: str, entry: Entry, rebuild: Callable[[str], Entry]) -> Contestant:
    last = _repeated(entry, entry.probe())

    def encrypt(key: bytes, nonce: bytes, message: bytes, output: bytearray) -> None:
        nonlocal last
        # Zeros before the nonce make RFC 8439's stream the same as the original's.
        probe = entry.probe()
        given = Case(key[: len(probe.key)], nonce.rjust(len(probe.nonce), b"\0"), message)
        try:
            trial = entry.attempt(probe if entry.has_one_size else given)
        except Obstacle as obstacle:
            raise Unavailable(f"{name}: {obstacle}") from None
        if not trial.is_right:
            fault = trial.error.text if trial.error else "encrypts wrongly"
            raise WrongOutput(f"on {len(message):,} bytes, {name} {fault}")
        last = _repeated(entry, trial.case, len(message))
        output[:] = trial.got[: len(output)].ljust(len(output), b"\0")

    def again(loops: int) -> float:
        try:
            return entry.program.seconds_for(last._replace(times=last.times * loops))
        except Misbehaved as error:
            raise WrongOutput(f"while it was being timed, {name} {error.text}") from None

    cipher = entry.variant.design.name, int(entry.variant.rounds)
    return Contestant(
        name,
        encrypt,
        "yours",
        *cipher,
        again,
        checks_itself=True,
        other_cipher=defined_answer(entry.variant),  # which may have rotations of its own
        looped_in=entry.program.language or "its own program",
        profiler=partial(_profile, entry, rebuild),
    )


def _profile(
    entry: Entry, rebuild: Callable[[str], Entry], level: str, tool: str | None, by_line: bool
) -> Profile:
    request = _repeated(entry, entry.case(0, SAMPLE), SAMPLE)
    if isinstance(entry.program, PythonProgram):
        return entry.program.profile(request, by_line)
    if not isinstance(entry.program, CProgram):
        raise Unavailable("only Python and C can be profiled")

    def build(flags: str) -> Run:
        code = rebuild(flags).program
        assert isinstance(code, CProgram)
        command = code.command(request)
        return Run(code, command, lambda n: code.line(request._replace(times=n * request.times)))

    source = entry.program.texts.get(entry.call.function.file, "")
    return profile_c(build, source, level, tool, by_line)
