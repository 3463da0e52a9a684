"""Our side of a C program; `host.c` is the other."""

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from salsalab.handin.c import observing
from salsalab.handin.c.build import SANITIZE, SANITIZER_SETTINGS, CBuild, filling, host
from salsalab.handin.calls import (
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
from salsalab.handin.program import Program
from salsalab.handin.sources import Sources
from salsalab.handin.trace import Line, line_in
from salsalab.spec.words import to_words
from salsalab.toolchain.processes import split

UNWRITTEN = 0xA5  # what an output holds before the call
# The items of an array in each form. Each takes the width of the parameter's type.
_ITEMS: dict[str, Callable[[bytes], Iterable[int]]] = {
    "a list of bytes": bytes,
    "wide words": lambda data: to_words(data + bytes(-len(data) % 4)),
    "hex": lambda data: data.hex().encode(),
    "hex digits": lambda data: (int(digit, 16) for digit in data.hex()),
}
_FORMS = {
    "number": ["an integer"],
    "bytes": ["bytes", "text", "hex"],
    "text": ["bytes", "text", "hex", "a file name"],
    "words": ["words", "a list of bytes", "hex digits"],
    "object": ["words"],
    "file": ["a file name"],
}
_READS = {"scanf", "fscanf", "fgets", "gets", "getchar", "getline", "stdin", "read"}
# As the loaders of Linux and macOS put it. The second starts C names with an underscore.
_UNDEFINED = re.compile(r"(?:undefined symbol: |[Ss]ymbol not found[\w :]*?[ '(]+_)(\w+)")


class LibraryProgram(Program):
    """A shared library. It keeps no prototypes, so the caller says which it may have."""

    language = "C"

    def __init__(self, path: Path, timeout: float, prototypes: Iterable[Function] = ()) -> None:
        super().__init__(timeout)
        self.library = self.scratch / path
        self.functions = [function for function in prototypes if self._has(function.name)]

    def forms(self, parameter: Parameter) -> Sequence[str]:
        return ["wide words"] * (parameter.width == 8 and parameter.holds == "words") + _FORMS.get(
            parameter.holds, []
        )

    def command(self, request: Request) -> list[Path]:
        """Return the host and the library that serve this request."""
        return [_host(False), self.library]

    def _start(self, request: Request) -> Child:
        return Child(self.command(request), self.scratch, self.scratch, SANITIZER_SETTINGS)

    def _has(self, name: str) -> bool:
        try:
            return self._start(Request(())).ask(f"has {name}", self.timeout).strip() == "= 1"
        except Misbehaved as error:
            raise Obstacle(f"It cannot be loaded: {error.printed.strip() or error.text}") from None

    def line(self, request: Request) -> str:
        function, values = request.steps[-1]
        places = [str(i) for i, p in enumerate(function.parameters) if p.width and not p.constant]
        places = ["returned"] * bool(function.returns) + places
        places += ["context"] * (Value("context") in values)
        return super().line(request._replace(want=request.want or ",".join(places)))

    def _spelt(self, step: Step, request: Request) -> str:
        function, values = step
        if function.is_main:
            pairs = zip(function.parameters, values)
            argv = [b"program", *(v.data for p, v in pairs if v.form and p.holds == "argument")]
            return (
                f"main integer:{len(argv):02x} argv:{b''.join(a + b'%c' % 0 for a in argv).hex()}"
            )
        is_returned = Value("context") not in request.steps[0].values
        words = [function.name]
        for parameter, (form, data) in zip(function.parameters, values):
            if form in _ITEMS:
                width = parameter.width or 1
                data = b"".join(n.to_bytes(width, "little") for n in _ITEMS[form](data))
            if form == "context":
                form = "returned" if is_returned else form
            elif form in ("text", "hex"):
                form = "file" if parameter.holds == "file" else "text"
            elif request.odd and parameter.holds in ("bytes", "text"):
                form, data = (
                    "odd",
                    bytes(int.from_bytes(data, "little")) if form == "blank" else data,
                )
            elif form not in ("an integer", "same", "blank"):
                form = "bytes"
            words.append(f"{form.removeprefix('an ')}:{data.hex()}")
        return " ".join(words)

    def _outcome(self, request: Request, timeout: float) -> Outcome:
        function, values = request.steps[-1]
        try:
            outcome = super()._outcome(request, timeout)
        except Misbehaved as error:
            raise self._explained(error) from None
        if function.is_main or outcome.notes["trespassed"] == "1":
            self._children[self._child_for(request)].close()  # its memory cannot be trusted
        if outcome.notes["trespassed"] == "1":
            said = "wrote outside a buffer that it was given"
            outcome = replace(outcome, error=Misbehaved("out-of-bounds", said))
        if outcome.notes["asked"] == "1" and not function.is_main:
            raise Misbehaved("waits-for-input", "read from standard input")
        for number, (parameter, (form, _)) in enumerate(zip(function.parameters, values)):
            if form in ("a list of bytes", "wide words") and (
                data := outcome.results.get(str(number))
            ):
                used, starts = 1 if "bytes" in form else 4, range(0, len(data), parameter.width)
                outcome.results[str(number)] = b"".join(data[at : at + used] for at in starts)
        return outcome

    def _explained(self, error: Misbehaved) -> Misbehaved:
        """Return the error, with what the loader or AddressSanitizer printed as a sentence."""
        if undefined := _UNDEFINED.search(error.printed):
            return Misbehaved("missing", f"calls {undefined[1]}, which none of its files defines")
        found = re.search(r"ERROR: AddressSanitizer:? ([\w-]+)(.*)", error.printed, re.DOTALL)
        if not found:
            exits = error.text.startswith("ended") or re.search("[Aa]ssertion", error.printed)
            return Misbehaved("objection", error.text, error.printed) if exits else error
        kind, details = found.groups()
        if access := re.search(r"^(READ|WRITE) of size", details, re.MULTILINE):
            verb = "read" if access[1] == "READ" else "wrote"
            place = "memory already freed" if "after" in kind else "outside an array"
            place = "outside a buffer that it was given" if kind == "use-after-poison" else place
            code, text = "out-of-bounds", f"{verb} {place}"
        elif "ssertion" in error.printed:
            code, text = "objection", "failed an assertion"
        else:
            names = {"SEGV": "it used an invalid address", "ABRT": "it aborted"}
            code = "endless-memory" if "allocat" in kind + details[:80] else "crash"
            text = f"crashed: {names.get(kind, kind)}"
        return Misbehaved(code, text, line=self._place(details))

    def _place(self, stack: str) -> Line | None:
        for path, line in re.findall(r"#\d+ \S+ in \w+ (.+?):(\d+)", stack):
            for file in self.texts:
                if f"/{Path(path).as_posix()}".endswith(f"/{file.lstrip('/')}"):
                    return line_in(self.texts, file, int(line))
        return None


class CProgram(LibraryProgram):
    """Sources, built once to be judged, with the sanitizer, and once to be observed."""

    is_compiled = True

    def __init__(
        self, sources: Sources, timeout: float, flags: str = "", sanitize: bool = True
    ) -> None:
        super().__init__(Path(), timeout)
        self._take_in(sources)
        with ThreadPoolExecutor(2) as pool:
            sanitizer, _ = pool.submit(lambda: sanitize and host(True)), pool.submit(_host, False)
            self._build = CBuild(sources, split(flags), self.scratch)
        self._is_checked, self._is_sanitized = sanitize, bool(sanitizer.result())
        if sanitize and not self._is_sanitized:
            self.untested.append("stray reads and writes: finding those takes AddressSanitizer")
        self._libraries: dict[object, Path | Obstacle] = {}
        self.texts, self.problems = self._build.texts, self._build.problems
        units = self._build.units.values()
        declared = {name: function for unit in units for name, function in unit.declared.items()}
        for unit in units:
            self.variables |= unit.variables
            self.functions += [f for f in unit.defined.values() if f.name != "main"]
            for name in sorted(unit.public & declared.keys() - unit.defined.keys()):  # in assembly
                mentions = frozenset(unit.mentions)
                self.functions.append(replace(declared[name], file=unit.file, mentions=mentions))
            if main := unit.defined.get("main"):
                prompted = ["argument"] * 5 * bool(main.parameters)
                prompted += ["line"] * 4 * bool(_READS & unit.mentions)
                parameters = tuple(Parameter("", holds, optional=True) for holds in prompted)
                self.functions.append(replace(main, parameters=parameters, is_main=True))

    def errors(self) -> list[str]:
        return self.problems or self._build.errors()

    def _child_for(self, request: Request) -> tuple[bool, tuple[str, ...]]:
        files = dict.fromkeys(step.function.file for step in reversed(request.steps))
        return request.observe > 0, tuple(files)

    def command(self, request: Request) -> list[Path]:
        is_observed, files = key = self._child_for(request)
        is_sanitized = self._is_sanitized and not is_observed
        flags = ["-O0", observing.FLAG] if is_observed else SANITIZE * is_sanitized
        if key not in self._libraries:
            try:
                flags = [*flags, *(filling() if self._is_checked else [])]
                self._libraries[key] = self._build.library(files, flags)
            except Obstacle as obstacle:
                self._libraries[key] = obstacle
        if isinstance(library := self._libraries[key], Path):
            return [_host(is_sanitized), library]
        if is_observed:  # what we cannot rewrite is run as it is, and leaves no trace
            return self.command(request._replace(observe=0))
        raise library


def _host(sanitized: bool) -> Path:
    if program := host(sanitized):
        return program
    raise Obstacle("The C compiler cannot build even our own test program.")
