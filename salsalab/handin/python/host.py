"""The program that speaks the protocol of ../program.py for Python code: `python -m` this module.

Its first request is `load`, which speaks JSON.
"""

import contextlib
import hashlib
import io
import json
import linecache
import os
import pickle
import random
import secrets
import sys
import traceback
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from salsalab.handin.calls import Function, Misbehaved
from salsalab.handin.python import loading, observing
from salsalab.handin.python.forms import FORMS, MASK, enough_of, flattened, readings
from salsalab.handin.python.signatures import Catalogue
from salsalab.timing import measure
from salsalab.toolchain.tracing import profile_python

catalogue = Catalogue()
_SAMPLE_TEXT = "The quick brown fox jumps over the lazy dog, and then it does so again. " * 2
_CONTEXT, _DEFAULT = object(), object()


def load(wanted: dict[str, Any]) -> str:
    if "pickle" in wanted:
        sys.path[:0] = wanted["path"]
        code, cells = pickle.loads(Path(wanted["pickle"]).read_bytes())
        linecache.cache.update(cells)
        if isinstance(code, ModuleType):
            loading.modules.append(code)
        else:
            catalogue.add(wanted["name"], code, is_given=True)
    else:
        with contextlib.redirect_stdout(io.StringIO()):
            loading.load(list(map(Path, wanted["files"])), Path(wanted["root"]))
    for module in loading.modules:
        catalogue.add_module(module)
    found = {"functions": list(map(asdict, catalogue.callables)), "variables": catalogue.variables}
    facts = {"texts": loading.texts, "problems": loading.problems, "modules": list(sys.modules)}
    return json.dumps(found | facts, default=list)


class Run:
    """One request. Its arguments are made beforehand, and are not timed."""

    def __init__(self, line: str) -> None:
        *words, times = line.split()
        self.times = int(times)
        self.settings = dict(word[1:].split("=") for word in words if word[0] == "@")
        self.size, listed = int(self.settings["size"]), list(catalogue.callables)
        calls = [call.split() for call in " ".join(words[len(self.settings) :]).split(" ; ")]
        self.steps = [(listed[int(name)], list(map(_value, given))) for name, *given in calls]
        self.before = list(map(_value, calls[-1][1:]))
        self.returned: list[Any] = []
        self.context: Any = None
        self.is_observed = int(self.settings["observe"]) > 0 and "numba" not in sys.modules

    def reply(self) -> str:
        events, is_main = int(self.settings["observe"]), self.steps[-1][0].is_main
        if by := self.settings["profile"]:
            measured, costs = profile_python(self.repeat, by == "line")
            return f"profile:{json.dumps([measured, list(costs.items())]).encode().hex()}"
        notes: dict[str, object] = {}
        watching = (
            observing.observed(events, is_main) if self.is_observed else contextlib.nullcontext()
        )
        with _surroundings(self.steps) as output, watching:
            notes["seconds"] = measure(self.repeat).seconds
            notes["spoke"] = int(output.has_spoken)
        results: dict[str, bytes] = {}
        want = self.settings["want"]
        pairs = enumerate(zip(self.before, self.steps[-1][1]))
        self.changed = [i for i, (a, b) in pairs if _is_mutable(a) and flattened(a) != flattened(b)]
        notes["changed"] = "".join(map(str, self.changed))
        self.changed += (
            [int(want[0])] if want[:1].isdigit() and int(want[0]) not in self.changed else []
        )
        calls = [pair for pair in zip(self.steps, self.returned) if pair[0][0] == self.steps[-1][0]]
        for (_, values), returned in calls:
            for place, value in self._places(values, returned):
                if place == (want.partition("/")[0] or place):
                    for way, data in dict(readings(value, self.size)).items():
                        results[f"{place}/{way}"] = results.get(f"{place}/{way}", b"") + data
                    if want.endswith("words") and any(n > MASK for n in _integers(value)):
                        notes["wide"] = 1
        notes["returned"] = type(self.returned[-1]).__name__ if self.returned else "nothing"
        sent = [f"{name}:{data.hex()}" for name, data in results.items() if name == (want or name)]
        return " ".join([*sent, *(f"{name}={value}" for name, value in notes.items())])

    def repeat(self) -> None:
        for _ in range(self.times):
            self.context, self.returned = None, []
            for function, values in self.steps:
                result = self._call(
                    function, [self.context if v is _CONTEXT else v for v in values]
                )
                if isinstance(result, Iterator) and not function.returns:  # its work is yet to do
                    result = enough_of(result, self.size)
                self.context = result if self.context is None else self.context
                is_reused = len(self.steps) > 2 and isinstance(result, list | bytearray)
                self.returned.append(result[:] if is_reused else result)

    def _call(self, function: Function, values: list[Any]) -> Any:
        target = catalogue.callables[function]
        if function.is_main:
            return self._run_script(
                target, [v for p, v in zip(function.parameters, values) if p.holds == "argument"]
            )
        positional, named, by_name = [self.context] if function.owner else [], {}, False
        for parameter, value in zip(function.parameters, values):
            by_name = by_name or value is _DEFAULT or parameter.name.endswith("=")
            if value is _DEFAULT or parameter.holds != "anything":
                continue
            if by_name:
                named[parameter.name.rstrip("=")] = value
            else:
                positional.append(value)
        return target(*positional, **named)

    def _run_script(self, module: ModuleType, arguments: list[Any]) -> None:
        file = str(module.__file__)
        sys.argv = [file, *(argument for argument in arguments if argument is not _DEFAULT)]
        names = {"__name__": "__main__", "__file__": file, "__package__": module.__package__}
        for piece in loading.pieces_of(file):
            plain = partial(compile, loading.tree_of(piece), piece, "exec", dont_inherit=True)
            exec(observing.rewritten(piece) if self.is_observed else plain(), names)

    def _places(self, values: list[Any], returned: Any) -> Iterator[tuple[str, Any]]:
        """Yield wherever a result may be: what came back or its parts, arguments, attributes."""
        yield "returned", returned
        parts = list(returned.values()) if isinstance(returned, dict) else returned
        if isinstance(parts, tuple | list) and len(parts) < 6:
            yield from ((f"returned.{i}", part) for i, part in enumerate(parts))
        yield from ((str(i), values[i]) for i in self.changed if _is_mutable(values[i]))
        is_procedure = returned is None or returned is self.context
        kept = getattr(self.context, "__dict__", {}) if is_procedure else {}
        yield from ((f"self.{n}", value) for n, value in kept.items() if hasattr(value, "__len__"))


def _value(word: str) -> Any:
    form, _, digits = word.replace("_", " ").partition(":")
    if form in ("", "context"):
        return _CONTEXT if form else _DEFAULT
    try:
        return FORMS[form](bytes.fromhex(digits))
    except ValueError:
        raise Misbehaved("refused", f"cannot be given these bytes as {form}") from None


def _is_mutable(value: Any) -> bool:
    return hasattr(value, "__setitem__")


def _integers(value: Any) -> list[int]:
    return [item for item in flattened(value) if isinstance(item, int)]


class _Terminal(io.TextIOWrapper):
    """Standard output, which notes whether anything went to it or to a file.

    It also gives a whole program any file that it reads and that was not handed in.
    """

    has_spoken = supplies_files = has_supplied = False

    def write(self, text: str) -> int:
        self.has_spoken = True
        return super().write(text)

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and self.supplies_files and arguments[1] in ("r", "rb"):
            file = Path(str(arguments[0]))
            if len(file.parts) == 1 and not file.exists():
                file.write_text(_SAMPLE_TEXT)
                self.has_supplied = True
        self.has_spoken |= event == "open" and bool({*"wa+"} & {*str(arguments[1])})


class _Typed(io.StringIO):
    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        return super().readline() or _ask()


def _ask() -> NoReturn:
    raise _AskedForInput


class _AskedForInput(BaseException):
    """Not an Exception, or a loop that asks until it likes the answer would never end."""


_terminal = _Terminal(io.FileIO(2, "w", closefd=False), "utf-8", "replace", line_buffering=True)
_chance = random.Random(0)


@contextlib.contextmanager
def _surroundings(steps: list[tuple[Function, list[Any]]]) -> Iterator[_Terminal]:
    """Each request finds the same randomness and globals, so that its result can be repeated."""
    setters = [catalogue.callables[f] for f, _ in steps if f.name.startswith("set ")]
    undoing = [partial(setter, getattr(*setter.args)) for setter in setters]
    sys.stdin = _Typed(Path("salsalab.typed").read_text("latin-1"))
    for generator in _chance, random, sys.modules.get("numpy.random", random):
        generator.seed(0)
    _terminal.has_spoken, _terminal.supplies_files = False, steps[-1][0].is_main
    try:
        yield _terminal
    finally:
        for undo in undoing:
            undo()


def _reason(error: BaseException) -> str:
    """Return the reply to a request that raised."""
    frames: list[traceback.FrameSummary] = []
    cause: BaseException | None = error
    while cause:  # the first error says more than one that was raised in its place
        stack = traceback.extract_tb(cause.__traceback__)
        frames = [frame for frame in stack if frame.filename in loading.texts] or frames
        cause = cause.__context__
    code, text = "exception", f"raised {type(error).__name__}: {error}"
    text = text if len(text) < 400 else f"raised {type(error).__name__}, with a long message"
    unknown = str(getattr(error, "name", "")) if isinstance(error, NameError) else ""
    if isinstance(error, Misbehaved):
        code, text = error.code, error.text
    elif isinstance(error, _AskedForInput):
        code, text = "waits-for-input", "read from standard input"
    elif isinstance(error, SystemExit):
        code, text = "objection", "called exit"
    elif isinstance(error, MemoryError):
        code = "endless-memory"
    elif unknown in catalogue.variables:
        code, text = "missing", f"needs {unknown}, which another function sets"
    elif unknown and (why := loading.lost.get(unknown) or loading.lost.get("*")):
        code, text = "missing", f"needs {unknown}, but {why}"
    elif isinstance(error, ImportError | OSError) or (
        _terminal.supplies_files and _terminal.has_supplied
    ):
        code = "missing"
    elif frames and (frames[-1].line or "").startswith(("raise ", "assert")):
        code = "objection"
    place = f"|{frames[-1].filename}|{frames[-1].lineno}" if frames else ""
    return f"! [{code}{place}] " + " ".join(text.split())


def _remembered(slow: Any) -> Any:
    """Return the password hash with a memory, since we make the same call many times."""
    known: dict[str, bytes] = {}

    def hashed(*given: Any, **named: Any) -> bytes:
        key = repr((given, named))
        return known.get(key) or known.setdefault(key, slow(*given, **named))

    return hashed


def main() -> None:
    # The protocol moves aside, so that the code may print and read as it likes.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdin, sys.stdout = _Typed(), _terminal
    sys.addaudithook(_terminal.hear)
    os.urandom = secrets.token_bytes = random._urandom = _chance.randbytes  # type: ignore
    hashlib.scrypt, hashlib.pbkdf2_hmac = map(_remembered, (hashlib.scrypt, hashlib.pbkdf2_hmac))
    process, folder = os.getpid(), Path.cwd()
    for line in requests:
        os.chdir(folder)
        try:
            reply = "= " + (load(json.loads(line[5:])) if line[0] == "l" else Run(line).reply())
        except BaseException as error:
            reply = _reason(error)
        if os.getpid() != process:  # the code has forked, and one answer is enough
            os._exit(0)
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
