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
from salsalab.toolchain.library import Unavailable
from salsalab.verify.calls import CannotCheck, Misbehaved
from salsalab.verify.checking import examine, name_of, programs_in
from salsalab.verify.definition import Case
from salsalab.verify.entry import Entry
from salsalab.verify.options import Options, make_options
from salsalab.verify.run.c_program import CProgram
from salsalab.verify.run.python_program import PythonProgram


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
    """The ways into its outermost functions."""
    report, verdicts = examine(submission, options, patience)
    if not report.ok:
        error = WrongOutput if report.failures else Unavailable
        raise error(f"only code that passes is timed.\n{report}")
    if verdicts[0].role not in ("core", "block", "keystream", "crypt"):
        raise ValueError("only a core, or a function that encrypts, can be timed")
    if verdicts[0].entry.program.knows_one_answer:
        raise ValueError("pasted output cannot be timed")
    return [verdict.entry for verdict in verdicts]


def _rebuilt(submission: Any, options: Options, entry: Entry, flags: str) -> Entry:
    """The same way into a new copy of the program, without the sanitizer."""
    options = replace(options, flags=f"{options.flags} {flags}", timeout=TIMEOUT)
    programs = programs_in(submission, options, sanitize=False)
    program = next(each for each in programs if each.language == entry.program.language)
    program.prepare([entry.call])
    return replace(entry, program=program)


def _contestant(name: str, entry: Entry, rebuild: Callable[[str], Entry]) -> Contestant:
    last = entry.probe()

    def encrypt(key: bytes, nonce: bytes, message: bytes, output: bytearray) -> None:
        nonlocal last
        # Zeros before the nonce make RFC 8439's stream the same as the original's.
        given = key[: entry.key_size], nonce.rjust(entry.nonce_size, b"\0"), message
        try:
            trial = entry.attempt(Case(*given))
        except CannotCheck as obstacle:
            raise Unavailable(f"{name}: {obstacle}") from None
        if not trial.is_right:
            fault = trial.error.text if trial.error else "encrypts wrongly"
            raise WrongOutput(f"on {len(message):,} bytes, {name} {fault}")
        last, output[:] = trial.case, trial.reply.data

    def again(loops: int) -> float:
        try:
            return entry.seconds_for(last, loops)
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
    request, times = entry.repeated(entry.case(0, SAMPLE))
    if isinstance(entry.program, PythonProgram):
        return entry.program.profile(entry.call, request, times, by_line)
    if not isinstance(entry.program, CProgram):
        raise Unavailable("only Python and C can be profiled")

    def build(flags: str) -> Run:
        code = rebuild(flags).program
        assert isinstance(code, CProgram)
        requests = partial(code.requests, entry.call, request)
        return Run(code, code.command(entry.call), lambda n: requests(n * times))

    source = entry.program.texts.get(entry.call.function.file, "")
    return profile_c(build, source, level, tool, by_line)
