"""A reader's C with NaCl's interface, built for a microcontroller.

The operations are called from small files that include the reader's header, or failing that their
C. So the compiler, and no parser of ours, follows their macros and knows their types.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from salsalab.bench.arduino_build import ARRAYS, CLOCK_HZ, Build, Tools
from salsalab.handin.calls import Obstacle
from salsalab.handin.sources import Sources, sources_in
from salsalab.toolchain.compiler import CompileError, run

Place = str | os.PathLike[str]

# operation: (what follows crypto_box in its name, its arguments)
_NACL = {
    "keypair": ("_keypair", "{out}, {out} + 32"),
    "box": ("", "{out}, {text}, LENGTH, {nonce}, {public_key}, {secret_key}"),
    "open": ("_open", "{out}, {text}, LENGTH, {nonce}, {public_key}, {secret_key}"),
    "beforenm": ("_beforenm", "{out}, {public_key}, {secret_key}"),
    "afternm": ("_afternm", "{out}, {text}, LENGTH, {nonce}, {key}"),
    "open_afternm": ("_open_afternm", "{out}, {text}, LENGTH, {nonce}, {key}"),
}
_STEMS = "crypto_box", "crypto_box_curve25519xsalsa20poly1305"
_CALLER = """
int harness_{operation}(void) {{ /* a function that returns nothing has succeeded */
    return __builtin_choose_expr(__builtin_types_compatible_p(__typeof__({call}), void),
                                 ({call}, 0), {call}) ? 1 : 0;
}}
"""
_DEFINES_A_BOX = re.compile(r"^[\w \t*]*\bcrypto_box\w*\s*(\([^;{()]*\)\s*\{|:)", re.MULTILINE)
_INCLUDE = re.compile(r'^[ \t]*[#.][ \t]*include\s*["<](?:\.\.?/)*([^">]+)', re.MULTILINE)
# The harness comes first, so its main, randombytes and timer replace any of theirs.
_OURS_FIRST = "-Wl,--allow-multiple-definition"


def open_source(source: Place | Sequence[Place]) -> list[Sources]:
    """The C in files, folders or zips. A zip stays unpacked for as long as the result is kept."""
    found = []
    for place in [source] if isinstance(source, str | os.PathLike) else source:
        path = Path(place).expanduser().resolve()
        if not path.exists():
            raise FileNotFoundError(f"there is no file or folder {os.fspath(place)!r}")
        try:
            parts = sources_in(path)
            in_c = [part for part in parts if part.language == "C" and part.texts]
        except Obstacle as error:
            why = str(error).splitlines()[0].replace("Python or C", "C")
            raise ValueError(f"{path.name}: {why}") from None
        if not in_c:
            raise ValueError(f"{path.name}: It has no C in it.")
        found += in_c
    return found


def build_theirs(
    tools: Tools, sources: Sequence[Sources], operations: Sequence[str], length: int
) -> Build:
    """Whichever of the operations they define. A file that is not needed need not compile."""
    project = _Project(tools, sources, length)
    callers = project.compile_callers(operations)
    objects = [_OURS_FIRST, *project.needed_by(list(dict.fromkeys(callers.values())))]
    entries = {op: f"harness_{op}" for op in callers if project.links(f"harness_{op}", objects)}
    refused = [file for file in project.errors if _DEFINES_A_BOX.search(project.texts[file])]
    if (refused and len(entries) < len(operations)) or (project.errors and not entries):
        raise CompileError(project.complaints())
    return Build(tools, objects, entries)


def nacl_name(operation: str) -> str:
    return "crypto_box" + _NACL[operation][0]


@dataclass(frozen=True)
class _Object:
    source: Path
    name: str
    defines: frozenset[str]
    defaults: frozenset[str]  # weak and common symbols, which several files may have
    needs: frozenset[str]


class _Project:
    def __init__(self, tools: Tools, sources: Sequence[Sources], length: int) -> None:
        self.tools, self.length = tools, length
        self.texts = {file: text for part in sources for file, text in part.texts.items()}
        self.names = {f: str(f.relative_to(part.root)) for part in sources for f in part.files}
        folders = dict.fromkeys(
            part.root / above
            for part in sources
            for file in part.files
            for above in file.relative_to(part.root).parents
        )
        self.flags = [f"-DF_CPU={CLOCK_HZ}UL", *(f"-idirafter{folder}" for folder in folders)]
        self.headers = [file for file in self.texts if file.suffix.lower() == ".h"]
        self.errors: dict[Path, str] = {}
        self.objects: dict[Path, _Object] = {}
        for number, file in enumerate(self.texts):
            try:
                if file not in self.headers:
                    self.objects[file] = self._compile(file, file, f"{number}.o")
            except CompileError as error:
                self.errors[file] = str(error)
        for piece in set().union(*map(self._pieces, self.objects)):
            self.objects.pop(piece, None)
            self.errors.pop(piece, None)
        for symbol in sorted({s for o in self.objects.values() for s in o.defines}):
            if symbol.startswith("crypto_box"):
                self._home_of(symbol)

    def compile_callers(self, operations: Sequence[str]) -> dict[str, _Object]:
        """For each operation that some file declares, an object that calls it."""
        files = [*self.headers, *(file for file in self.objects if file.suffix == ".c")]
        files = [f for f in files if "crypto_box" in self._with_pieces(f)]
        callers: dict[str, _Object] = {}
        for number, file in enumerate(files):
            wanted = [operation for operation in operations if operation not in callers]
            if found := {op: text for op in wanted if (text := self._caller(file, op))}:
                path = self._write(file, "".join(found.values()))
                callers |= dict.fromkeys(found, self._compile(file, path, f"caller{number}.o"))
                self.objects.pop(file, None)  # the caller holds all of it
        return callers

    def needed_by(self, callers: list[_Object]) -> list[str]:
        """These objects and all that they lead to, which leaves out demonstrations and tests."""
        chosen = list(callers)
        for one in chosen:  # it grows
            for symbol in sorted(one.needs - {"randombytes"}):
                if not any(symbol in other.defines for other in chosen):
                    chosen += [home for home in self._home_of(symbol) if home not in chosen]
        return [one.name for one in chosen]

    def links(self, entry: str, objects: Sequence[str]) -> bool:
        """False if the operation was only declared. Anything else that is lacking is an error."""
        supplied = [f"-Wl,--defsym,{name}=0" for name in ("randombytes", *ARRAYS.values())]
        try:
            alone = "-nostartfiles", f"-Wl,--gc-sections,-e,{entry}"
            self.tools.gcc(*alone, *supplied, *objects, "-o", "linked")
        except CompileError as error:
            lacking = sorted(set(re.findall(r"undefined reference to .(?!__)(\w+)", str(error))))
            if not lacking:  # it is too large, or wants a helper that an ESP8266 has in its ROM
                return True
            if all(name.startswith("crypto_box") for name in lacking):
                return False
            said = f"Nothing defines {', '.join(lacking)}. Give all the files that the code needs."
            raise CompileError(f"{said}\n{self.complaints()}".strip()) from None
        return True

    def complaints(self) -> str:
        """What the compiler said of the files that it refused, the likeliest to matter first."""
        pieces = set().union(*map(self._pieces, self.errors))
        files = [file for file in self.errors if file not in pieces] or list(self.errors)
        files.sort(key=lambda file: not _DEFINES_A_BOX.search(self._with_pieces(file)))
        said = [[f"{self.names[f]} does not compile:", *self.errors[f].splitlines()] for f in files]
        return "\n".join(line for lines in said[:3] for line in lines[:20])

    def _compile(self, source: Path, path: Path, name: str) -> _Object:
        self.tools.gcc(*self.flags, "-c", path, "-o", name)
        listing = run([f"{self.tools.prefix}-nm", "-gP", name], self.tools.place)
        symbols = [line.split()[:2] for line in listing.splitlines()]
        kinds = (frozenset(s for s, kind in symbols if kind in k) for k in ("TDBRA", "WVC", "U"))
        return _Object(source, name, *kinds)

    def _home_of(self, symbol: str) -> list[_Object]:
        """The object that defines it, if any. Choosing between rivals is for the reader."""
        homes = [one for one in self.objects.values() if symbol in one.defines]
        if len(homes) > 1 and not set.intersection(*(self._pieces(one.source) for one in homes)):
            names = " and in ".join(self.names[one.source] for one in homes)
            raise CompileError(
                f"{symbol} is defined in {names}. Give one version at a time: "
                "`source` may be a list of the files and folders that it needs."
            )
        return (homes or [one for one in self.objects.values() if symbol in one.defaults])[:1]

    def _pieces(self, file: Path) -> set[Path]:
        """The other files of code that this one includes, directly or not."""
        found = [file]
        for one in found:  # it grows
            found += [piece for piece in self._included(one) if piece not in found]
        return set(found[1:]) - set(self.headers)

    def _included(self, file: Path) -> Iterator[Path]:
        for name in _INCLUDE.findall(self.texts[file]):
            matches = [other for other in self.texts if other.as_posix().endswith(f"/{name}")]
            yield from [file.parent / name] if file.parent / name in matches else matches[:1]

    def _with_pieces(self, file: Path) -> str:
        return "\n".join(self.texts[one] for one in (file, *self._pieces(file)))

    def _caller(self, file: Path, operation: str) -> str | None:
        ending, arguments = _NACL[operation]
        arguments = arguments.format(**ARRAYS).replace("LENGTH", str(32 + self.length))
        for stem in _STEMS:
            text = _CALLER.format(operation=operation, call=f"{stem}{ending}({arguments})")
            strict = "-fsyntax-only", "-Werror=implicit-function-declaration"
            with suppress(CompileError):
                self.tools.gcc(*self.flags, *strict, self._write(file, text))
                return text
        return None

    def _write(self, file: Path, callers: str) -> Path:
        arrays = ", ".join(f"{name}[]" for name in ARRAYS.values())
        path = self.tools.place / "caller.c"
        path.write_text(f'#include "{file}"\nextern unsigned char {arrays};\n{callers}', "utf-8")
        return path
