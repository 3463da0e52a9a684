"""The program that speaks the protocol for Python code: `python -m` this module, in a child.

Beside `crypt` it takes `load`, `use`, `watch`, `profile` and `trace`, which speak JSON.
"""

import io
import json
import linecache
import os
import pickle
import secrets
import struct
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from salsalab.spec.words import to_words
from salsalab.timing import measure
from salsalab.toolchain.tracing import profile_python
from salsalab.verify.calls import Misbehaved
from salsalab.verify.run import python_loading
from salsalab.verify.run.python_forms import FORMS, best_reading
from salsalab.verify.run.python_functions import Catalogue
from salsalab.verify.run.python_watch import Watcher, is_theirs


class Host:
    def __init__(self) -> None:
        self.catalogue = Catalogue()
        self.plan: dict[str, Any] = {}

    def load(self, text: str) -> str:
        wanted = json.loads(text)
        if "pickle" in wanted:
            sys.path[:0] = wanted["path"]
            code, cells = pickle.loads(Path(wanted["pickle"]).read_bytes())
            linecache.cache.update(cells)
            self.catalogue.add(code, wanted["name"])
        else:
            files, root = [Path(file) for file in wanted["files"]], Path(wanted["root"])
            for file, module in zip(files, python_loading.load(files, root)):
                self.catalogue.add(module, file.relative_to(root).as_posix())
        return json.dumps(
            {
                "functions": [asdict(function) for function in self.catalogue.callables],
                "problems": python_loading.problems,
                "compiles": "numba" in sys.modules,
            },
            default=list,
        )

    def use(self, text: str) -> None:
        self.plan = json.loads(text)

    def crypt(self, text: str) -> str:
        run, times = self._prepared(text), int(text.rpartition(" ")[2])
        seconds = measure(partial(run.repeat, times)).seconds
        data, spill = run.result()
        return f"{data.hex()} seconds={seconds} spill={spill} changed={run.changed()}"

    def watch(self, text: str) -> str:
        run, watcher = self._prepared(text), Watcher()
        if not watcher.watch(partial(run.repeat, 1)):
            raise Misbehaved("refused", "is too slow to watch")
        return json.dumps([list(watcher.words.items()), list(watcher.states.items())])

    def profile(self, text: str, by_line: bool = False) -> str:
        run, times = self._prepared(text), int(text.rpartition(" ")[2])
        measured, costs = profile_python(partial(run.repeat, times), by_line)
        return json.dumps([measured, list(costs.items())])

    def trace(self, text: str) -> str:
        return self.profile(text, by_line=True)

    def _prepared(self, text: str) -> "_Run":
        *fields, _ = text.split()
        counter = int(fields.pop(2))
        key, nonce, message = (bytes.fromhex(field.strip("-")) for field in fields)
        data = {
            "key": key,
            "nonce": nonce,
            "counter": counter.to_bytes(self.plan["counter size"], "little"),
            "message": message,
            "state": message,
            "output": bytes(len(message)),
            "constants": bytes.fromhex(self.plan["constants"]),
        }
        return _Run(self.plan, list(self.catalogue.callables.values()), data)


class _Run:
    """One plan on one input. Its arguments are made beforehand, and are not timed."""

    def __init__(
        self, plan: dict[str, Any], callables: list[Callable[..., Any]], data: dict[str, bytes]
    ) -> None:
        self.plan, self.callables, self.data = plan, callables, data
        self.given: dict[str, Any] = {}
        self.arguments = [[self._made(*entry) for entry in step[2]] for step in plan["steps"]]
        self.context = self.returned = None

    def _made(self, name: str, role: str, form: str, detail: Any) -> tuple[str, str, Any]:
        if role not in self.data:
            return name, role, detail
        data = self.data[role]
        if detail is not None:  # one half of the key, or one word of a state
            piece = len(data) // 2 if role == "key" else 4
            data = data[detail * piece :][:piece]
        try:
            self.given[role] = FORMS[form](data)
        except ValueError:
            raise Misbehaved("refused", f"cannot be given this {role} as {form}") from None
        return name, role, self.given[role]

    def repeat(self, times: int) -> None:
        _Randomness.nonce = None if "nonce" in self.given else self.data["nonce"]
        for _ in range(times):
            self.context = None
            for (number, is_method, _), arguments in zip(self.plan["steps"], self.arguments):
                positional, named = [self.context] if is_method else [], {}
                for name, role, value in arguments:
                    value = self.context if role == "context" else value
                    if name:
                        named[name] = value
                    else:
                        positional.append(value)
                self.returned = self.callables[number](*positional, **named)
                if self.context is None and len(self.arguments) > 1:
                    self.context = self.returned
            if isinstance(self.returned, Iterator):  # which has not done its work yet
                self.returned = (best_reading(self.returned, self._size, b"") or [None])[0]

    @property
    def _size(self) -> int:
        return len(self.data["message"])

    def result(self) -> tuple[bytes, str]:
        nonce, as_words = self.data["nonce"], "state" in self.given
        readings = (best_reading(value, self._size, nonce, as_words) for value in self._results())
        found = [reading for reading in readings if reading]
        if not found:
            raise Misbehaved("result", f"returned {self.returned!r:.60}, not bytes or words")
        if self.plan["result"] >= len(found):
            raise Misbehaved("refused", "has no further result")
        chosen: tuple[bytes, str] = found[self.plan["result"]]
        return chosen

    def _results(self) -> list[Any]:
        """What it returned, or the parts of that; failing those, what it may have written to."""
        returned = self.returned
        if isinstance(returned, dict):
            return list(returned.values())
        if isinstance(returned, tuple) and len(returned) < 4 and type(returned[-1:][0]) is not int:
            return list(returned)
        if isinstance(returned, int) and self._size == 4:
            return [[returned]]
        if returned is not None and not isinstance(returned, int):
            return [returned]
        buffers = [self.given.get(role) for role in ("output", "message")]
        if "state" in self.given and not self._is_left_alone(self.given["state"]):
            buffers.append(self.given["state"])
        kept = reversed(getattr(self.context, "__dict__", {}).values())
        written = [value for value in buffers if not isinstance(value, bytes | str)]
        return written + [v for v in kept if hasattr(v, "__len__") and len(v) >= self._size // 4]

    def _is_left_alone(self, state: Any) -> bool:
        """Right code does leave some states as they were, but those have words that repeat."""
        words, reading = to_words(self.data["state"]), best_reading(state, self._size, b"")
        return len(set(words)) == len(words) and reading == (self.data["state"], "")

    def changed(self) -> str:
        for role in ("state", "message", "key", "nonce"):
            reading = best_reading(self.given.get(role), len(self.data[role]), b"")
            if reading and reading[0] != self.data[role] and self.returned is not None:
                return "input" if role == "state" else role
        return ""


class _Randomness:
    """Stands in for the system's, so that code which draws its own nonce draws ours."""

    nonce: bytes | None = None

    def __call__(self, size: int = 32, real: Callable[[int], bytes] = os.urandom) -> bytes:
        return self.nonce if self.nonce and size == len(self.nonce) else real(size)


class _NobodyTypes(io.TextIOBase):
    def read(self, *_: Any) -> NoReturn:
        raise _AskedForInput("it asks for input")

    readline = read


class _AskedForInput(BaseException):
    """Not an Exception, or a loop that asks until it likes the answer would never end."""


def _as_misbehaviour(error: BaseException) -> Misbehaved:
    if isinstance(error, Misbehaved):
        return error
    frames = [f for f in traceback.extract_tb(error.__traceback__) if is_theirs(f.filename)]
    text, line = f"raised {type(error).__name__}: {error!s:.300}", ""
    if isinstance(error, SystemExit):
        text = "called exit, where it should return its result"
    elif isinstance(error, _AskedForInput):
        text = "read from standard input"
    if frames:
        line = frames[-1].line or ""
        text += f"\n  in {frames[-1].name}, line {frames[-1].lineno}: {line}"
    return Misbehaved(_classify(error, line), text)


def _classify(error: BaseException, line: str) -> str:
    said = str(error)
    kinds = {
        _AskedForInput: "waits-for-input",
        SystemExit: "exit",
        MemoryError: "endless-memory",
        IndexError: "index-error",
        OverflowError: "overflow",
        ImportError: "missing-name",
        NameError: "missing-name",
        NotImplementedError: "exception",
    }
    for kind, code in kinds.items():
        if isinstance(error, kind):
            return code
    if isinstance(error, TypeError) and "'bytes' object does not support item assignment" in said:
        return "writes-to-bytes"
    unpackable = isinstance(error, struct.error) and ("number <=" in said or "range" in said)
    if unpackable or "range(0, 256)" in said:
        return "overflow"
    return "objection" if line.startswith(("raise ", "assert ", "assert(")) else "exception"


def main() -> None:
    # The protocol moves aside, so that the code may print and read as it likes.
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdin = _NobodyTypes()
    os.urandom = secrets.token_bytes = _Randomness()  # type: ignore[assignment]
    host, process = Host(), os.getpid()
    for line in requests:
        verb, _, text = line.rstrip().partition(" ")
        try:
            reply = getattr(host, verb)(text)
            reply = reply if reply is None else f"= {reply}"
        except BaseException as error:
            fault = _as_misbehaviour(error)
            reply = f"! [{fault.code}] " + "\t".join(fault.text.splitlines())
        if os.getpid() != process:  # the code has forked, and one answer is enough
            os._exit(0)
        if reply:
            print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
