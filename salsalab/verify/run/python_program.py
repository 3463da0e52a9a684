"""Our side of a Python program; `python_host.py` is the other."""

import contextlib
import io
import json
import linecache
import marshal
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from salsalab.toolchain.tracing import Place
from salsalab.verify.calls import Call, CannotCheck, Function, Misbehaved, Parameter, Step
from salsalab.verify.handins import Sources
from salsalab.verify.run.child import Child
from salsalab.verify.run.programs import (
    START_SECONDS,
    Line,
    Program,
    Recording,
    Reply,
    Request,
    answer,
    parse_reply,
)
from salsalab.verify.run.python_forms import FORMS
from salsalab.verify.run.python_watch import is_theirs

_SETTINGS = {"MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8", "OMP_NUM_THREADS": "1"}
_SQUARES = ["rows of words", "a 4x4 array"]
_FORMS_OF = {
    "counter": ["an integer", "bytes", "a list of bytes", "words", "hex", "a word array", "bits"],
    "state": ["words", "a word array", "bytes", "a list of bytes", *_SQUARES, "hex words"],
    "output": ["a bytearray", "words"],
    "message": [f for f in FORMS if f not in ("an integer", "hex words", *_SQUARES)],
}
# What a word in a parameter's name or annotation suggests.
_HINTS = {
    "hex": "hex",
    "word|32": "word",
    "bytearray": "bytearray",
    r"str\b|text|passw": "text|^hex$|^bits",
    "bits|bin": "bits",
    "list|sequence|tuple": "list|^words",
    "array": " array",
    r"(?<!\[)\bint\b": "integer",
    "bytes": "^bytes",
}


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):  # whole, since a report needs the name of its file
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


class PythonProgram(Program):
    language = "Python"

    def __init__(self, code: Any, name: str, timeout: float) -> None:
        """`code` is files, or a module, a function or a class of this process."""
        super().__init__(timeout)
        self._wanted = self._files(code) if isinstance(code, Sources) else self._pickled(code, name)
        self._children[""] = self._start("")

    def _files(self, sources: Sources) -> dict[str, Any]:
        self._take_in(sources)
        return {"files": list(map(str, sources.relevant())), "root": str(sources.root)}

    def _pickled(self, code: Any, name: str) -> dict[str, Any]:
        home: Any = code if isinstance(code, ModuleType) else sys.modules.get(code.__module__)
        file = getattr(home, "__file__", None) or ""
        # By value, since the child might not find the module, or might find an older one.
        by_value = file and is_theirs(file) and sys.modules.get(home.__name__) is home
        cells = {name: lines for name, lines in linecache.cache.items() if not Path(name).exists()}
        cells = {name: entry for name, entry in cells.items() if len(entry) == 4}
        with contextlib.ExitStack() as stack:
            if by_value and not home.__name__.startswith("salsalab."):
                cloudpickle.register_pickle_by_value(home)
                stack.callback(cloudpickle.unregister_pickle_by_value, home)
            try:
                _Pickler(pickled := io.BytesIO()).dump((code, cells))
            except Exception as error:
                raise CannotCheck(
                    f"It cannot be sent to another process: {error}.\n"
                    "Make that object inside the function, or put the code in a file."
                ) from None
        (self.scratch / "code.pickle").write_bytes(pickled.getvalue())
        path = [str(Path(place).absolute()) for place in sys.path]
        return {"pickle": "code.pickle", "name": name, "path": path}

    def _start(self, name: str) -> Child:
        host = "salsalab.verify.run.python_host"
        child = self._spawn([sys.executable, "-P", "-W", "ignore", "-m", host], _SETTINGS)
        try:
            loaded = json.loads(
                answer(child.ask(f"load {json.dumps(self._wanted)}", START_SECONDS))
            )
        except Misbehaved as error:
            child.close()
            raise CannotCheck(f"While it was being loaded, it {error.text}") from None
        self.functions = list(map(_function, loaded["functions"]))
        self._numbers = {function: number for number, function in enumerate(self.functions)}
        self.remarks, self.slow_start = loaded["problems"], loaded["compiles"]
        return child

    def forms(self, parameter: Parameter, role: str) -> Sequence[str]:
        forms = _FORMS_OF.get(role, [form for form in FORMS if form not in _SQUARES])
        if not re.search("numpy|numba", self.text or "numpy"):
            forms = [form for form in forms if " array" not in form]
        said = f"{parameter.type} {parameter.name.replace('plaintext', '')}".lower()
        hinted = [likely for hint, likely in _HINTS.items() if re.search(hint, said)]
        return sorted(forms, key=lambda form: -sum(bool(re.search(h, form)) for h in hinted))

    def run(
        self, call: Call, request: Request, times: int = 1, timeout: float | None = None
    ) -> Reply:
        return parse_reply(self._do("crypt", call, request, times, timeout))

    def watch(self, call: Call, request: Request) -> Recording | None:
        try:
            words, states = json.loads(self._do("watch", call, request, 1, 5 + self.timeout))
        except Misbehaved:
            return None
        return Recording(
            {word: tuple(map(Line._make, lines)) for word, lines in words},
            {tuple(state): tuple(map(Line._make, lines)) for state, lines in states},
        )

    def profile(
        self, call: Call, request: Request, times: int, by_line: bool
    ) -> tuple[str, Counter[Place]]:
        verb = "trace" if by_line else "profile"
        measured, costs = json.loads(self._do(verb, call, request, times, None))
        return measured, Counter({Place(*place): cost for place, cost in costs})

    def _do(
        self, verb: str, call: Call, request: Request, times: int, timeout: float | None
    ) -> str:
        steps = [
            [self._numbers[step.function], step.function.owner, list(_arguments(step, request))]
            for step in call.steps
        ]
        plan = {
            "steps": steps,
            "result": call.result,
            "constants": request.constants.hex(),
            "counter size": 4 if len(request.nonce) == 12 else 8,
        }
        line = request.line(times).replace("crypt", verb, 1)
        timeout = max(timeout or self.timeout, START_SECONDS if self.slow_start else 0)
        return self._ask(f"use {json.dumps(plan)}\n{line}", timeout)


def _function(fields: dict[str, Any]) -> Function:
    parameters = tuple(Parameter(**parameter) for parameter in fields["parameters"])
    tidy: dict[str, Any] = {"parameters": parameters, "mentions": frozenset(fields["mentions"])}
    return Function(**fields | tidy)


def _arguments(step: Step, request: Request) -> Iterator[tuple[str, str, str, int | None]]:
    """For each: its keyword if it needs one, its role, its form, and a number or a part."""
    by_name = False
    for parameter, argument in zip(step.function.parameters, step.arguments):
        role, form, part = argument
        by_name = by_name or not role or parameter.name.endswith("=")
        keyword = parameter.name.rstrip("=") if by_name else ""
        if role == "word number":
            yield keyword, role, form, part
        elif role:
            number = request.number(argument)
            yield keyword, role, form, part if number is None else number
