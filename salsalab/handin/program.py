"""A program in any language, and the one protocol in which it is called.

A request is a line: any settings as `@name=value`, then calls separated by ` ; `, then how many
times to make them. A call is a name and its arguments, each as `form:hex`. The reply is `=` and
then results as `place:hex` and notes as `name=value`; or `?` or `!` and a reason. The `crypt` line
of docs/checking.md is the plainest case, with no settings, forms or places.
"""

import contextlib
import re
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from salsalab.handin.calls import (
    PROMPTED,
    Function,
    Misbehaved,
    Obstacle,
    Outcome,
    Parameter,
    Request,
    Step,
    Value,
)
from salsalab.handin.child import Child
from salsalab.handin.sources import Scratch, Sources
from salsalab.handin.trace import TRACE_FILE, Trace, line_in
from salsalab.toolchain.processes import split

START_SECONDS = 60  # starting may include importing numba, or compiling Java
_MOST_REPEATS = 1 << 24


class Program:
    """After a call crashes or meets a limit, the next one gets a new process."""

    language = ""
    is_compiled = False  # by us, so that flags matter

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.functions: list[Function] = []
        self.variables: set[str] = set()  # the global ones that can be changed
        self.texts: dict[str, str] = {}  # by file
        self.problems: list[str] = []  # the parts that could not be read or built, and why
        self.untested: list[str] = []
        self._scratch = Scratch()
        self.scratch = self._scratch.path
        self._reach: dict[Function, frozenset[Function]] = {}
        self._children: dict[object, Child] = {}

    def forms(self, parameter: Parameter) -> Sequence[str]:
        """Return the forms in which this parameter might take bytes, the likeliest first."""
        return ["bytes"]

    def reach(self, function: Function) -> frozenset[Function]:
        """Return the other functions that it may call. A name means its own file's, if any."""
        found = [function]
        for each in found if function not in self._reach else ():
            named = [f for f in self.functions if f.short_name in {*each.mentions, each.owner}]
            near = {f.name for f in named if f.file == each.file and f != each}
            meant = (f for f in named if f.file == each.file or f.name not in near)
            found += [f for f in meant if f not in found and not f.is_main]
        return self._reach.setdefault(function, frozenset(found[1:]))

    def mentions(self, function: Function) -> set[str]:
        """Return the names and operators in it, and in all that it may call."""
        return {name for each in (function, *self.reach(function)) for name in each.mentions}

    @property
    def names(self) -> set[str]:
        return {function.short_name for function in self.functions}

    def errors(self) -> list[str]:
        """Return what is known to be unreadable, for when nothing in it could be called."""
        return self.problems

    def run(self, request: Request, timeout: float | None = None) -> Outcome:
        """Make the calls. If they misbehave, the outcome says how."""
        (log := self.scratch / TRACE_FILE).unlink(missing_ok=True)
        request, files = self._with_files(request)
        try:
            outcome = self._outcome(request, timeout or self.timeout)
        except Misbehaved as error:
            outcome = Outcome(error=error)
        if not outcome.error:
            outcome.results.update({n: f.read_bytes() for n, f in files.items() if f.is_file()})
        if request.observe and log.exists():
            most = 0 if outcome.error else request.observe
            return replace(outcome, trace=Trace.read(log.read_bytes(), self.texts, most))
        return outcome

    def seconds_for(self, request: Request) -> float:
        outcome = self.run(request)
        if outcome.error:
            raise outcome.error
        return outcome.seconds

    def line(self, request: Request) -> str:
        """Return the request as it is sent."""
        settings = [f"@{name}={getattr(request, name)}" for name in ("want", "size", "observe")]
        calls = " ; ".join(self._spelt(step, request) for step in request.steps)
        return " ".join([*settings, f"@profile={request.profile}", calls, str(request.times)])

    def _spelt(self, step: Step, request: Request) -> str:
        raise NotImplementedError

    def _start(self, request: Request) -> Child:
        raise NotImplementedError

    def _child_for(self, request: Request) -> object:
        """Return what requests have in common if one process can serve them."""
        return None

    def _outcome(self, request: Request, timeout: float) -> Outcome:
        key = self._child_for(request)
        if key not in self._children or not self._children[key].close.alive:
            self._children[key] = self._start(request)
        fields = self._answer(self._children[key].ask(self.line(request), timeout)).split()
        notes = dict(field.split("=", 1) for field in fields if "=" in field)
        results = dict(
            field.rsplit(":", 1) for field in fields if ":" in field and "=" not in field
        )
        bare = "".join(field for field in fields if not {*":="} & {*field[:80]} and field != "-")
        try:
            named = {name: bytes.fromhex(digits) for name, digits in results.items()}
            return Outcome(named or {"": bytes.fromhex(bare)}, notes)
        except ValueError:
            raise Misbehaved("result", f"answered {bare!r:.60}, which is not hex") from None

    def _answer(self, reply: str) -> str:
        """Return what follows `=`, or raise. Our hosts give a reason as `[code|file|line] text`."""
        mark, rest = reply[0], reply[1:].strip()
        if mark == "=":
            return rest
        if ours := re.match(r"\[([a-z-]+)(?:\|(.+?)\|(\d+))?\] (.*)", rest):
            line = line_in(self.texts, ours[2], int(ours[3])) if ours[2] else None
            raise Misbehaved(ours[1], ours[4], line=line)
        raise Misbehaved("refused" if mark == "?" else "exception", f"answered {reply.strip()!r}")

    def _with_files(self, request: Request) -> tuple[Request, dict[str, Path]]:
        """Write what is to be typed, and the files that are passed by name. Return those too."""
        typed, files = [], {}
        steps: list[Step] = []
        for function, given in request.steps:
            values = list(given)
            for number, (parameter, (form, data)) in enumerate(zip(function.parameters, given)):
                if form == "a file name":
                    files[str(number)] = file = self.scratch / f"salsalab{len(steps)}{number}.txt"
                    file.write_bytes(data)
                    values[number] = Value("text", file.name.encode())
                elif form and parameter.holds in PROMPTED:
                    digits = (
                        str(int.from_bytes(data, "little")) if "integer" in form else data.hex()
                    )
                    values[number] = Value("text", data if form == "text" else digits.encode())
                typed += [values[number].data + b"\n"] * bool(form and parameter.holds == "line")
            steps.append(Step(function, tuple(values)))
        (self.scratch / "salsalab.typed").write_bytes(b"".join(typed))
        return request._replace(steps=tuple(steps)), files

    def _take_in(self, sources: Sources) -> None:
        """The code runs among copies of the files that it names, since it may write to them."""
        self._sources = sources
        for file, name in sources.data_files():
            (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(PermissionError):
                shutil.copyfile(file, self.scratch / name)

    def close(self) -> None:
        for child in self._children.values():
            child.close()
        self._scratch.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True)
class Command:
    """A command line that starts a program which speaks the protocol, for `check`."""

    line: str

    def __str__(self) -> str:
        return self.line


class CommandProgram(Program):
    """A program that speaks the protocol itself. It must answer one of the `greetings`."""

    def __init__(self, command: Command, timeout: float, greetings: Sequence[Request]) -> None:
        super().__init__(timeout)
        try:
            self._command = split(command.line)
        except ValueError as error:
            raise Obstacle(f"The command cannot be read: {str(error).lower()}.") from None
        if not self._command:
            raise Obstacle("The command is empty.")
        self._enough: dict[int, int] = {}
        self._greetings = list(greetings)
        self._children[None] = self._start(greetings[0])

    def line(self, request: Request) -> str:
        [(function, values)] = request.steps
        numbers = {v: int.from_bytes(v.data, "little") for v in values if v.form == "an integer"}
        words = [numbers.get(value, value.data.hex() or "-") for value in values]
        return " ".join(map(str, [function.name, *words, request.times]))

    def _start(self, request: Request) -> Child:
        """The first reply may take long, so it is to a request that is known not to crash it."""
        while True:
            child = Child(self._command, self.scratch, Path.cwd(), {"PYTHONUNBUFFERED": "1"})
            try:
                child.ask(self.line(self._greetings[0]), 5 * self.timeout)
                return child
            except Misbehaved as error:
                if error.is_costly or len(self._greetings) == 1:
                    advice = " Flush after each reply." * (error.code == "hang")
                    raise Obstacle(
                        f"It gave no reply that starts with '= ' to its first request: it "
                        f"{error.text}.{advice}\n{error.printed[-1000:]}".rstrip()
                    ) from None
                del self._greetings[0]

    def _outcome(self, request: Request, timeout: float) -> Outcome:
        start = time.perf_counter()
        results = super()._outcome(request, timeout).results
        return Outcome(results, {"seconds": str(time.perf_counter() - start)})

    def seconds_for(self, request: Request) -> float:
        """It is timed from outside, so it must repeat its work until the hex hardly counts."""

        def timed(times: int) -> float:
            return Program.seconds_for(self, request._replace(times=times))

        once, repeats = (
            min(timed(1), timed(1)),
            max(request.times, self._enough.get(request.size, 1)),
        )
        while (seconds := timed(repeats + 1) - once) < 3 * once + 0.005:
            if (repeats := 2 * repeats) > _MOST_REPEATS:
                raise Misbehaved("result", "took no longer for more repeats: does it read TIMES?")
            self._enough[request.size] = repeats
        return seconds * request.times / repeats
