"""Compiling a C hand-in as it is, and the host that calls it."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count
from pathlib import Path

from salsalab.handin.c import observing
from salsalab.handin.c.signatures import Unit
from salsalab.handin.calls import Obstacle
from salsalab.handin.sources import Scratch, Sources
from salsalab.toolchain.compiler import IS_X86, compiler, if_understood
from salsalab.toolchain.packages import search_flags
from salsalab.toolchain.processes import finish, status_of

COMPILE_SECONDS = 60
START_SECONDS = 10  # with some of Apple's compilers, a sanitized program hangs before `main`
ECRYPT_HEADERS = Path(__file__).with_name("ecrypt")  # which its framework supplied to every cipher
SANITIZE = ["-fsanitize=address", "-fno-omit-frame-pointer"]
SANITIZER_SETTINGS = {
    "ASAN_OPTIONS": "detect_leaks=0:detect_odr_violation=0:handle_abort=1:handle_sigill=1"
}
# Intrinsics do not compile unless their instruction set is switched on.
_DEFAULTS = ["-O2", "-g", "-fPIC", *["-march=native"] * IS_X86]
# One system's headers include each other, and code that leans on that fails on the next.
_FORGOTTEN = [f"-include{name}.h" for name in ("stdint", "stdbool", "stdio", "stdlib", "string")]
_INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">\n]+)[">]', re.MULTILINE)
_ABSENT = re.compile(r"error: '?(\w[\w/-]*\.h)(?:: No such file|' file not found)")
_HOST = "host.exe"  # as Windows requires
LINKING = {
    "darwin": ["-Wl,-undefined,dynamic_lookup"],
    "win32": ["-Wl,--allow-multiple-definition,--export-all-symbols"],
}.get(sys.platform, ["-Wl,-Bsymbolic,-z,muldefs"])


class CBuild:
    """Each file is linked with just the files that it needs, so versions may share names."""

    def __init__(self, sources: Sources, flags: Sequence[str], scratch: Path) -> None:
        self.root, self._flags, self._scratch = sources.root, list(flags), scratch
        self._objects: dict[tuple[str, ...], Path] = {}
        self.texts: dict[str, str] = {}  # of every file that it compiles or includes
        self._numbers = count()
        self._absent: list[str] = []
        files = [file.relative_to(self.root) for file in sources.files]
        included = {name.replace("\\", "/") for name in _INCLUDE.findall(sources.text)}
        folders = {folder for file in files for folder in file.parents}
        self._includes = [f"-idirafter./{folder.as_posix()}" for folder in sorted(folders)]
        self._aliases = self._alias_headers(sources, included)
        # The working folder has a notebook's headers.
        for folder in (self._aliases, Path.cwd(), ECRYPT_HEADERS):
            self._includes.append(f"-idirafter{folder}")
        self._includes += search_flags()
        code = [file for file in files if file.suffix.lower() != ".h"] or files
        self.units: dict[str, Unit] = {}
        self.problems: list[str] = []
        # A .c file that another includes would be defined twice if it were compiled as well.
        names, swallowed = {Path(name).name for name in included}, set()
        for file in sorted(code, key=lambda file: file.name in names):
            text = sources.texts[self.root / file]
            try:
                if file.name not in swallowed:
                    self.units[file.as_posix()] = self._read(file.as_posix(), text)
                swallowed |= {Path(name).name for name in _INCLUDE.findall(text)}
            except Obstacle as problem:
                self.problems.append(str(problem))
        for unit in self.units.values():
            self.texts |= observing.files_in(unit.preprocessed, self.root)
        observing.mark(self.texts, scratch / "marked")

    def _alias_headers(self, sources: Sources, included: Collection[str]) -> Path:
        """On Windows and macOS, "salsa20.h" finds Salsa20.h. So it does here."""
        aliases = self._scratch / "headers"
        aliases.mkdir()
        beside = [*sources.files, *self.root.glob("*.[hH]"), *self.root.glob("include/*.h")]
        for name in (name for name in included if ".." not in name and name[0] != "/"):
            for file in (file for file in beside if file.name.lower() == Path(name).name.lower()):
                (aliases / name).parent.mkdir(parents=True, exist_ok=True)
                (aliases / name).write_bytes(b'#include "%s"\n' % os.fsencode(file.as_posix()))
        return aliases

    def _read(self, file: str, text: str) -> Unit:
        if file.lower().endswith(".s"):
            names = set(re.findall(r"\.globa?l\s+_?(\w+)", text))
            return Unit(file, public=names, mentions={"^", "+", "<<", *re.findall(r"\w+", text)})
        options = [*_DEFAULTS, *self._includes, *self._flags, "-E", "-xc", f"./{file}"]
        while True:
            try:
                return Unit(file).read(self._compiler(options))
            except Obstacle as problem:
                # A header that was not handed in may not be needed. If it is, compiling will fail.
                absent = _ABSENT.search(str(problem))
                if not absent or (blank := self._aliases / absent[1]).exists():
                    raise
                blank.parent.mkdir(parents=True, exist_ok=True)
                blank.touch()
                self._absent.append(absent[1])

    def objects(self, files: Sequence[str], flags: Sequence[str] = ()) -> list[Path]:
        """Compile these files, and those that they need."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(lambda file: self._object(file, flags), self._needed_by(files)))

    def library(self, files: Sequence[str], flags: Sequence[str]) -> Path:
        objects = self.objects(files, flags)
        library = Path(tempfile.mkdtemp(dir=self._scratch), "submission.so")
        flags = [*self._flags, *flags, *search_flags()]
        self._compiler(["-shared", *LINKING, *objects, *flags, "-lm", "-o", library])
        return library

    def _needed_by(self, files: Sequence[str]) -> list[str]:
        nearest = sorted(self.units, key=lambda name: -len(os.path.commonprefix([files[0], name])))  # noqa: RUF071
        needed = list(files)
        defined = {name for file in files for name in self.units[file].public}
        for name in needed:
            unit = self.units[name]
            for other in nearest:
                wanted = unit.mentions - defined - unit.defined.keys() - {"main"}
                if wanted & self.units[other].public:
                    needed.append(other)
                    defined |= self.units[other].public
        return needed

    def _object(self, file: str, flags: Sequence[str]) -> Path:
        """`salsalab_NAME` points to each of its functions, even to a static one."""
        if (file, *flags) in self._objects:
            return self._objects[file, *flags]
        unit, number = self.units[file], next(self._numbers)
        target = self._scratch / f"{number}.o"
        options = [*_DEFAULTS, *self._includes, *self._flags, *flags, "-w"]
        options += [f"-Dmain=main_of_file_{number}"]
        glue = [f"extern __typeof__({name}) {name};" for name in unit.inline]
        glue += [f"void *salsalab_{name} = (void *){name};" for name in unit.defined]
        if file.lower().endswith(".s"):
            self._compiler([*options, "-c", "-o", target, f"./{file}"])
        else:
            try:
                self._compile(file, options, "\n".join(glue), target)
            except Obstacle as first:
                try:
                    self._compile(file, [*_FORGOTTEN, *options], "\n".join(glue), target)
                except Obstacle:
                    absent = "".join(
                        f"\nIt includes {name}, which is missing." for name in self._absent
                    )
                    raise Obstacle(f"{first}{absent}") from None
        self._objects[file, *flags] = target
        return target

    def _compile(self, file: str, options: Sequence[str], glue: str, target: Path) -> None:
        source = ["-include", f"./{file}"]
        if observing.FLAG in options:
            beside = f"-idirafter{(self.root / file).parent}"
            expand = [*options, beside, *source, "-E", "-CC", "-xc", "-"]
            expanded = self._compiler(expand, glue, self._scratch / "marked")
            glue, source = observing.rewrite(expanded, list(self.texts), self.root), []
            options = [
                each for each in options if each.startswith(("-m", "-f", "-O", "-w", "-std"))
            ]
        self._compiler([*options, *source, "-c", "-o", target, "-xc", "-"], glue)

    def errors(self) -> list[str]:
        """Return the compiler's complaints, for when no function was found."""
        found = []
        for file in list(self.units)[:5]:
            try:
                self._object(file, ["-O0"])
            except Obstacle as problem:
                found.append(str(problem))
        return found

    def _compiler(
        self, arguments: Sequence[str | Path], text: str = "", folder: Path | None = None
    ) -> str:
        try:
            done = finish([*compiler(), *arguments], COMPILE_SECONDS, text, cwd=folder or self.root)
        except subprocess.TimeoutExpired:
            raise Obstacle(f"The compiler did not finish in {COMPILE_SECONDS} s.") from None
        if not done.returncode:
            return done.stdout
        said = done.stderr
        if "No space left on device" in said:
            raise Obstacle("The disk that holds temporary files is full.")
        lines = re.sub(r"(\./)+|" + re.escape(f"{self.root}{os.sep}"), "", said).splitlines()
        first_error = next((i for i, line in enumerate(lines) if "error:" in line), 0)
        is_linking = "-shared" in arguments
        shown = "\n".join(line[:200] for line in lines[0 if is_linking else first_error :][:15])
        shown = shown.replace(f"{self._scratch}{os.sep}", "")
        raise Obstacle(f"It does not {'link' if is_linking else 'compile'}:\n{shown}")


@cache
def _host(sanitized: bool, *command: str) -> Scratch | None:
    flags = ["-DSANITIZED", *SANITIZE] if sanitized else ["-O1"]
    flags += [] if sys.platform == "win32" else ["-rdynamic", "-ldl"]
    program = (folder := Scratch()).path / _HOST
    source = Path(__file__).with_name("host.c")
    build = [*command, "-std=gnu11", str(source), *flags, "-o", str(program)]
    if status_of(build, COMPILE_SECONDS) != 0:
        return None
    # A sanitizer can be installed and yet unable to start.
    started = status_of([program], START_SECONDS, env=os.environ | SANITIZER_SETTINGS)
    return folder if started == 2 else None


def host(sanitized: bool) -> Path | None:
    """Return the program that calls a hand-in, or None if it cannot be built that way."""
    return folder.path / _HOST if (folder := _host(sanitized, *compiler())) else None


def filling() -> list[str]:
    """Return flags that fill unset variables, so that code which reads one is steadily wrong."""
    return if_understood("-ftrivial-auto-var-init=pattern", *compiler())
