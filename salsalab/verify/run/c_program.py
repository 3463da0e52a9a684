"""Our side of a C program; `host.c` is the other."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from salsalab.spec.words import to_words
from salsalab.toolchain.processes import split
from salsalab.verify.calls import Call, CannotCheck, Function, Misbehaved, Parameter
from salsalab.verify.handins import Sources
from salsalab.verify.options import Options
from salsalab.verify.run.c_build import SANITIZE, SANITIZER_SETTINGS, WATCH, CBuild, filling, host
from salsalab.verify.run.c_prototypes import Unit
from salsalab.verify.run.child import Child
from salsalab.verify.run.programs import Program, Recording, Reply, Request, parse_reply

UNWRITTEN = 0xA5  # what the output holds before the call
_BUFFERS = {"key": "K", "nonce": "N", "message": "M", "state": "M", "output": "O", "counter": "C"}
_BUFFERS["constants"] = "S"
# Forms that spread a key or a nonce out, each with the items of its array.
SPREAD_FORMS: dict[str, Callable[[bytes], Iterable[int]]] = {
    "a list of bytes": bytes,
    "hex": lambda data: data.hex().encode(),
    "hex digits": lambda data: (int(digit, 16) for digit in data.hex()),
}
# As the loaders of Linux and macOS put it. The second starts C names with an underscore.
_UNDEFINED = re.compile(r"(?:undefined symbol: |[Ss]ymbol not found[\w :]*?[ '(]+_)(\w+)")
# A shared library does not keep its prototypes, so we take it to have one of these.
_USUAL = """
void salsa20_core(uint32_t output[16], const uint32_t input[16]);
void salsa20_crypt(size_t mlen, const uint8_t *msg, uint8_t *cipher, uint32_t key[8], uint64_t iv);
int crypto_stream_salsa20_xor(uint8_t *c, const uint8_t *m, uint64_t mlen, uint8_t *n, uint8_t *k);
void ECRYPT_keysetup(struct ecrypt *ctx, const uint8_t *key, uint32_t keysize, uint32_t ivsize);
void ECRYPT_ivsetup(struct ecrypt *ctx, const uint8_t *iv);
void ECRYPT_encrypt_bytes(struct ecrypt *ctx, const uint8_t *m, uint8_t *c, uint32_t bytes);
"""


class CProgram(Program):
    language = "C"

    def __init__(self, code: Sources | Path, options: Options, sanitize: bool = True) -> None:
        """`code` is sources or a shared library."""
        super().__init__(options.timeout)
        self._build: CBuild | None = None
        self._libraries: dict[str, Path] = {}
        self._exported: set[str] = set()
        self._sanitized = sanitize and isinstance(code, Sources) and host(True) is not None
        if not self._sanitized and host(False) is None:
            raise CannotCheck("The C compiler cannot build even our own test program.")
        if sanitize and not self._sanitized:
            self.untested.append(
                "stray reads, and stray writes inside the code's own arrays: "
                "finding those takes the sources and AddressSanitizer"
            )
        if isinstance(code, Sources):
            self._read(code, options)
        else:
            self._libraries[""] = code
            self.functions = [f for f in _usual_functions(options) if self._has(f.name)]

    def _read(self, sources: Sources, options: Options) -> None:
        self._take_in(sources)
        self.is_compiled = True
        self._build = CBuild(sources, split(options.flags), self.scratch)
        self.remarks = self._build.problems
        units = self._build.units.values()
        prototypes = {function.name: function for function in _usual_functions(options)}
        prototypes |= {name: f for unit in units for name, f in unit.declared.items()}
        for unit in units:
            in_assembly = sorted(unit.public & prototypes.keys() - unit.defined.keys())
            self.functions += unit.defined.values()
            self.functions += [replace(prototypes[name], file=unit.file) for name in in_assembly]

    def _has(self, name: str) -> bool:
        try:
            return self._ask(f"has {name}") == "1"
        except Misbehaved as error:
            said = error.printed.strip()[-500:]
            raise CannotCheck(f"It cannot be loaded: {said or error.text}") from None

    def forms(self, parameter: Parameter, role: str) -> Sequence[str]:
        if parameter.holds == "number":
            return ["an integer"]
        may_spread = role in ("key", "nonce")
        if parameter.holds == "text" and role != "output":
            return ["bytes", "text", *["hex"] * may_spread]
        if parameter.holds == "words" and may_spread:
            return ["words", "a list of bytes", "hex digits"]
        return ["words"] if parameter.holds in ("words", "object") else ["bytes"]

    def prepare(self, calls: Sequence[Call]) -> None:
        self._exported = {step.function.name for call in calls for step in call.steps}
        if self._build and not calls:
            self.remarks += self._build.syntax_errors()

    def command(self, call: Call) -> list[Path]:
        """The host and the library for this call."""
        return self._command(self._unit(call))

    def _unit(self, call: Call) -> str:
        """The files of its steps, as one name."""
        return "\n".join(dict.fromkeys(step.function.file for step in reversed(call.steps)))

    def _command(self, name: str) -> list[Path]:
        watching = name.startswith("\n")
        if self._build and name not in self._libraries:
            flags = []
            if watching or self._sanitized:
                flags = [*(["-O0", WATCH] if watching else SANITIZE), *filling()]
            files = name.strip("\n").split("\n")
            self._libraries[name] = self._build.library(files, self._exported, flags)
        program = host(self._sanitized and not watching)
        assert program
        return [program, self._libraries[name]]

    def _start(self, name: str) -> Child:
        return self._spawn(self._command(name), SANITIZER_SETTINGS)

    def requests(self, call: Call, request: Request, times: int = 1) -> str:
        return f"use {' '.join(_plan(call, request))}\n{_spread(call, request).line(times)}"

    def run(
        self, call: Call, request: Request, times: int = 1, timeout: float | None = None
    ) -> Reply:
        unit = self._unit(call)
        try:
            reply = parse_reply(self._ask(self.requests(call, request, times), timeout, unit))
        except Misbehaved as error:
            if unit in self._children:
                self._children[unit].close()  # its memory cannot be trusted
            raise self._explained(error) from None
        is_state = reply.changed == "message" and call.kind == "words"
        return replace(reply, changed="input") if is_state else reply

    def watch(self, call: Call, request: Request) -> Recording | None:
        if self._build and not call.function.file.lower().endswith(".s"):
            line = self.requests(call, request).replace("\ncrypt", "\nwatch")
            with contextlib.suppress(Misbehaved, CannotCheck):
                return _recording(self._ask(line, child="\n" + self._unit(call)), request.key)
        return None

    def _explained(self, error: Misbehaved) -> Exception:
        """Turns what the loader or AddressSanitizer printed into a sentence."""
        if undefined := _UNDEFINED.search(error.printed):
            return CannotCheck(f"It calls {undefined[1]}, which none of its files defines.")
        found = re.search(r"ERROR: AddressSanitizer:? ([\w-]+)(.*)", error.printed, re.DOTALL)
        if not found:
            exits = error.text.startswith("ended the whole program")
            return Misbehaved("exit", f"called exit, and {error.text}") if exits else error
        kind, details = found.groups()
        if access := re.search(r"^(READ|WRITE) of size", details, re.MULTILINE):
            verb = "read" if access[1] == "READ" else "wrote"
            place = "memory already freed" if "after" in kind else "outside an array"
            place = "outside a buffer that it was given" if kind == "use-after-poison" else place
            code, text = "out-of-bounds", f"{verb} {place}"
        else:
            names = {"SEGV": "it used an invalid address", "ABRT": "it aborted, as assert does"}
            code = "endless-memory" if "allocat" in kind + details[:80] else "crash"
            text = f"crashed: {names.get(kind, kind)}"
        return Misbehaved(code, text + self._place(details))

    def _place(self, stack: str) -> str:
        for function, path, line in re.findall(r"#\d+ \S+ in (\w+) (.+?):(\d+)", stack):
            file = self._build.root / path if self._build else Path(path)
            if self._build and file.is_relative_to(self._build.root) and file.is_file():
                source = file.read_bytes().splitlines()[int(line) - 1 : int(line)]
                text = b"".join(source).decode(errors="replace").strip()
                return f"\n  in {function}, {file.name}:{line}: {text:.120}"
        return ""


def _usual_functions(options: Options) -> Iterator[Function]:
    usual = Unit("").read(_USUAL).declared
    is_nacl = (options.crypt or "").startswith("crypto_stream")
    asked = {"salsa20_core": options.core}
    asked["crypto_stream_salsa20_xor" if is_nacl else "salsa20_crypt"] = options.crypt
    for name, function in usual.items():
        names = [name.replace("salsa", variant.design.name) for variant in options.variants]
        for each in dict.fromkeys(filter(None, [asked.get(name), *names])):
            yield replace(function, name=each)


def _spread(call: Call, request: Request) -> Request:
    changes: dict[str, Any] = {}
    for parameter, (role, form, _) in call.arguments():
        if form in SPREAD_FORMS:
            items = SPREAD_FORMS[form](getattr(request, role))
            changes[role] = b"".join(item.to_bytes(parameter.width, "little") for item in items)
    return request._replace(**changes)


def _plan(call: Call, request: Request) -> Iterator[str]:
    first = call.steps[0]
    is_returned = len(call.steps) > 1 and all(role != "context" for role, *_ in first.arguments)
    integers = {"nonce": int.from_bytes(request.nonce, "little"), "counter": request.counter}
    for function, arguments in call.steps:
        yield f":{function.name}"
        for argument in arguments:
            role, form, part = argument
            if role == "context":
                yield "R" if is_returned else "X"
            elif form == "an integer":
                yield f"#{integers[role] % 2**64}"
            elif role in _BUFFERS:
                yield "H" if part else _BUFFERS[role]
            else:
                yield f"#{request.number(argument)}"
    if any(argument.form in ("text", "hex") for _, argument in call.arguments()):
        yield "+"
    yield f"%{request.constants.hex()}"
    if call.takes("output"):
        yield "=O"
    elif call.function.returns:
        yield "=R"
    else:
        yield "=X" if call.kind == "block" else "=M"


def _recording(changes: str, key: bytes) -> Recording:
    """Memory has no lists: any sixteen words in a row with some of the key may be a state."""
    key_words = {*to_words(key), *to_words(key[::-1])}
    recording = Recording()
    memory: dict[int, int] = {}
    holding_key: set[int] = set()
    for moment in changes.split(","):
        pairs = [change.split(":") for change in moment.split()]
        changed = {int(place, 16): int(word, 16) for place, word in pairs}
        memory |= changed
        recording.words |= dict.fromkeys(changed.values(), ())
        holding_key -= changed.keys()
        holding_key |= {place for place, word in changed.items() if word in key_words}
        near = {place for place in changed if any(abs(place - at) < 16 for at in holding_key)}
        for start in sorted({place - back for place in near for back in range(16)}):
            window = range(start, start + 16)
            if len(holding_key.intersection(window)) >= 4:
                recording.states[tuple(memory.get(place, 0) for place in window)] = ()
    return recording
