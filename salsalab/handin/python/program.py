"""Our side of a Python program; `host.py` is the other."""

import contextlib
import io
import json
import linecache
import marshal
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from salsalab.handin.calls import Function, Misbehaved, Obstacle, Outcome, Parameter, Request, Step
from salsalab.handin.child import Child
from salsalab.handin.program import START_SECONDS, Program
from salsalab.handin.python.forms import FORMS
from salsalab.handin.python.loading import is_theirs
from salsalab.handin.sources import Sources
from salsalab.toolchain.tracing import Place

_SETTINGS = {"MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8", "OMP_NUM_THREADS": "1"}
_SETTINGS["PYTHONHASHSEED"] = "0"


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
        self._children[None] = self._start(Request(()))

    def _files(self, sources: Sources) -> dict[str, Any]:
        self._take_in(sources)
        files = [file for file in sources.files if file.name != "setup.py"] or sources.files
        return {"files": list(map(str, files)), "root": str(sources.root)}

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
                raise Obstacle(
                    f"It cannot be sent to another process: {error}.\n"
                    "Make that object inside the function, or put the code in a file."
                ) from None
        (self.scratch / "code.pickle").write_bytes(pickled.getvalue())
        path = [str(Path(place).absolute()) for place in sys.path]
        return {"pickle": "code.pickle", "name": name, "path": path}

    def _start(self, request: Request) -> Child:
        command = [sys.executable, "-P", "-W", "ignore", "-m", "salsalab.handin.python.host"]
        child = Child(command, self.scratch, self.scratch, _SETTINGS)
        try:
            reply = self._answer(child.ask(f"load {json.dumps(self._wanted)}", START_SECONDS))
        except Misbehaved as error:
            child.close()
            raise Obstacle(f"While it was being loaded, it {error.text}.") from None
        loaded = json.loads(reply)
        self.texts = loaded["texts"]
        self.functions = list(map(_function, loaded["functions"]))
        self.variables = set(loaded["variables"])
        self._numbers = {function: number for number, function in enumerate(self.functions)}
        self.problems, self._modules = loaded["problems"], set(loaded["modules"])
        return child

    def forms(self, parameter: Parameter) -> Sequence[str]:
        usable = [form for form in FORMS if " array" not in form or "numpy" in self._modules]
        return [*usable, "a file name"]

    def profile(self, request: Request, by_line: bool) -> tuple[str, Counter[Place]]:
        """Return what was measured, and how much of it was spent where."""
        outcome = self.run(request._replace(profile="line" if by_line else "function"))
        if outcome.error:
            raise outcome.error
        measured, costs = json.loads(outcome.results["profile"])
        return measured, Counter({Place(*place): cost for place, cost in costs})

    def _spelt(self, step: Step, request: Request) -> str:
        given = (f"{form.replace(' ', '_')}:{data.hex()}" for form, data in step.values)
        return " ".join([str(self._numbers[step.function]), *given])

    def _outcome(self, request: Request, timeout: float) -> Outcome:
        may_compile = "numba" in self._modules
        return super()._outcome(request, max(timeout, START_SECONDS * may_compile))


def _function(fields: dict[str, Any]) -> Function:
    parameters = tuple(Parameter(**parameter) for parameter in fields["parameters"])
    return replace(
        Function(**fields), parameters=parameters, mentions=frozenset(fields["mentions"])
    )
