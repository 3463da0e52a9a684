"""Somebody's program, in any language, and the line protocol that docs/checking.md describes."""

import contextlib
import re
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from salsalab.toolchain.processes import split
from salsalab.verify.calls import Argument, Call, CannotCheck, Function, Misbehaved, Parameter, Step
from salsalab.verify.handins import Scratch, Sources
from salsalab.verify.run.child import Child

_MOST_REPEATS = 1 << 24
START_SECONDS = 60  # starting may include importing numba, or compiling Java


class Request(NamedTuple):
    key: bytes = b""
    nonce: bytes = b""
    counter: int = 0
    message: bytes = b""  # or the words of a state
    constants: bytes = b""
    rounds: int = 0

    def line(self, times: int = 1) -> str:
        key, nonce, message = (data.hex() or "-" for data in (self.key, self.nonce, self.message))
        return f"crypt {key} {nonce} {self.counter} {message} {times}"

    def number(self, argument: Argument) -> int | None:
        """The value of an argument that is a plain count."""
        role, form, _ = argument
        sizes = {"length": self.message, "key size": self.key, "nonce size": self.nonce}
        if role in sizes:
            size = len(sizes[role])
            return {"bits": 8 * size, "blocks": -(-size // 64), "0": 0, "1": 1}.get(form, size)
        if role == "rounds":
            return self.rounds // 2 if form == "double rounds" else self.rounds
        return None


@dataclass(frozen=True)
class Reply:
    data: bytes = b""
    seconds: float = 0.0
    changed: str = ""  # the argument that the call altered, if any
    spill: str = ""  # "wide" or "negative", if it returned words that are not of 32 bits


class Line(NamedTuple):
    file: str
    number: int
    text: str
    in_helper: bool = False  # in a function of a word or two, such as a rotation


@dataclass
class Recording:
    """What one call had in its variables, in order of appearance, with the lines then running."""

    words: dict[int, tuple[Line, ...]] = field(default_factory=dict)
    states: dict[tuple[int, ...], tuple[Line, ...]] = field(default_factory=dict)


class Program:
    """After a call misbehaves, the next one gets a new process."""

    language = ""
    _readme = ""
    text = ""  # all its source
    knows_one_answer = 0  # its length, if the program is only pasted output
    is_compiled = False  # by us, so that flags matter
    slow_start = False  # the first call of a function may compile it

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.functions: list[Function] = []
        self.texts: dict[str, str] = {}  # by file
        self.calls: list[Call] = []  # known without looking for them
        self.remarks: list[str] = []  # what went wrong on the way, and may explain an obstacle
        self.untested: list[str] = []
        self._scratch = Scratch()
        self.scratch = self._scratch.path
        self._children: dict[str, Child] = {}

    def text_of(self, function: Function) -> str:
        """Its own file, if that names a cipher, and the first cipher that a README names."""
        own = f"{function.file} {self.texts.get(function.file, '')}"
        text = own if re.search("salsa|chacha", own, re.IGNORECASE) else self.text
        return text + " ".join(re.findall(r"(?i)salsa ?20/\d+|chacha\d+", self._readme)[:1])

    def forms(self, parameter: Parameter, role: str) -> Sequence[str]:
        """The forms in which this parameter might want that data, the likeliest first."""
        return ["bytes"]

    def prepare(self, calls: Sequence[Call]) -> None:
        """These are the calls that may be made."""

    def run(
        self, call: Call, request: Request, times: int = 1, timeout: float | None = None
    ) -> Reply:
        raise NotImplementedError

    def seconds_for(self, call: Call, request: Request, times: int) -> float:
        return self.run(call, request, times).seconds

    def watch(self, call: Call, request: Request) -> Recording | None:
        return None

    def _take_in(self, sources: Sources) -> None:
        """The code runs among copies of the files that it names, since it may write to them."""
        self._sources, self.text = sources, sources.text
        self._readme = sources.readme
        self.texts = {f.relative_to(sources.root).as_posix(): t for f, t in sources.texts.items()}
        for file, name in sources.data_files():
            (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(PermissionError):
                shutil.copyfile(file, self.scratch / name)

    def _start(self, name: str) -> Child:
        raise NotImplementedError

    def _spawn(self, command: Sequence[str | Path], settings: Mapping[str, str]) -> Child:
        return Child(command, self.scratch, self.scratch, settings)

    def _ask(self, request: str, timeout: float | None = None, child: str = "") -> str:
        """What follows the reply's `=`. Any other reply is raised."""
        if child not in self._children or not self._children[child].close.alive:
            self._children[child] = self._start(child)
        return answer(self._children[child].ask(request, timeout or self.timeout))

    def close(self) -> None:
        for child in self._children.values():
            child.close()
        self._scratch.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def answer(line: str) -> str:
    mark, rest = line[0], line[1:].strip()
    if mark == "=":
        return rest
    code, text = "refused" if mark == "?" else "exception", rest.replace("\t", "\n")
    if labelled := re.match(r"\[([a-z-]+)\] (.*)", text, re.DOTALL):
        code, text = labelled.groups()
    elif mark == "!":
        text = f"failed: {text}"
    raise Misbehaved(code, text[:2000])


def parse_reply(text: str) -> Reply:
    fields = text.split()
    notes = dict(field.split("=", 1) for field in fields if "=" in field)
    try:
        data = bytes.fromhex("".join(f for f in fields if "=" not in f and f != "-"))
        seconds = float(notes.get("seconds", 0))
    except ValueError:
        raise Misbehaved("result", f"answered {text!r:.60}, which is not hex") from None
    return Reply(data, seconds, notes.get("changed", ""), notes.get("spill", ""))


def protocol_call(name: str, last: str = "message") -> Call:
    """How a program is called when it speaks the protocol itself."""
    roles = "key", "nonce", "counter", "message"
    arguments = (*(Argument(role, "bytes") for role in roles[:3]), Argument(last, "bytes"))
    step = Step(Function(name, "", tuple(map(Parameter, roles))), arguments)
    return Call((step,), is_ours=True)


@dataclass(frozen=True)
class Command:
    """A command line that starts a program which speaks the protocol, for `check`."""

    line: str

    def __str__(self) -> str:
        return self.line


class CommandProgram(Program):
    def __init__(self, command: Command, timeout: float) -> None:
        super().__init__(timeout)
        try:
            self._command = split(command.line)
        except ValueError as error:
            raise CannotCheck(f"The command cannot be read: {str(error).lower()}.") from None
        if not self._command:
            raise CannotCheck("The command is empty.")
        self._enough: dict[int, int] = {}
        self.calls, self.text = [protocol_call("crypt")], command.line
        self._children[""] = self._start("")

    def _start(self, name: str) -> Child:
        child = Child(self._command, self.scratch, Path.cwd(), {"PYTHONUNBUFFERED": "1"})
        try:
            child.ask(Request(bytes(32), bytes(8), 0, bytes(64)).line(), 5 * self.timeout)
        except Misbehaved as error:
            advice = " Flush after each reply." if error.code == "hang" else ""
            raise CannotCheck(
                f"It gave no reply that starts with '= ' to its first request: it {error.text}."
                f"{advice}\n{error.printed[-1000:]}".rstrip()
            ) from None
        return child

    def run(
        self, call: Call, request: Request, times: int = 1, timeout: float | None = None
    ) -> Reply:
        line = request.line(times)
        start = time.perf_counter()
        text = self._ask(line, timeout)
        seconds = time.perf_counter() - start
        reply = parse_reply(text)
        return Reply(reply.data, seconds)

    def seconds_for(self, call: Call, request: Request, times: int) -> float:
        """It is timed from outside, so it must repeat its work until the hex hardly counts."""
        once, size = min(self.run(call, request).seconds for _ in range(2)), len(request.message)
        repeats = max(times, self._enough.get(size, 1))
        while (seconds := self.run(call, request, repeats + 1).seconds - once) < 3 * once + 0.005:
            if (repeats := 2 * repeats) > _MOST_REPEATS:
                raise Misbehaved("result", "took no longer for more repeats: does it read TIMES?")
            self._enough[size] = repeats
        return seconds * times / repeats
