"""Loading Python files and notebooks for their functions, without sitting through their demos.

A file is run a statement at a time. Any one may fail or take too long without stopping the rest.
"""

import __future__

import ast
import importlib
import json
import linecache
import re
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from salsalab.toolchain.alarm import alarm

_STATEMENT_SECONDS, _DEFINITION_SECONDS, _MOST_OVERRUNS = 0.5, 30.0, 2
_DEFINITIONS = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom

texts: dict[str, str] = {}  # of their files and cells
modules: list[ModuleType] = []
problems: list[str] = []
lost: dict[str, str] = {}  # the names that loading failed to define, and why


class Stopped(BaseException):
    """Not an Exception, so that the code's own handlers let it by."""


def is_theirs(file: str) -> bool:
    path = Path(file)
    is_installed = "site-packages" in path.parts or path.is_relative_to(sys.base_prefix)
    is_ours = path.is_relative_to(Path(__file__).parents[2])
    return not (is_installed or is_ours or file.startswith("<frozen"))


def tree_of(file: str) -> ast.Module:
    """Return the syntax tree, without IPython's magic lines."""
    return ast.parse(re.sub(r"(?m)^([ \t]*)[%!](?=[%a-z])", r"\1pass  # ", texts[file]), file)


def load(files: Sequence[Path], root: Path) -> None:
    """Add them to `modules`, with whatever they import from under `root`."""
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder(root))
    folders = [folder for file in files for folder in file.parents if folder.is_relative_to(root)]
    sys.path[:0] = dict.fromkeys(map(str, folders))
    sys.path += [str(root.parent)] * (root / "__init__.py").exists()
    sys.argv, sys.dont_write_bytecode = [files[0].name], True
    for number, file in enumerate(files):
        if str(file) not in (module.__file__ for module in modules):
            # A package of its own lets a file import relatively, and have any name.
            package = _package(f"submission{number}", file.parent.parent)
            package = _package(f"{package}.folder", file.parent)
            name = f"{package}.{re.sub(r'[^A-Za-z0-9]', '_', file.stem)}"
            loader = _Loader(name, str(file))
            spec = spec_from_file_location(name, file, loader=loader)
            assert spec
            sys.modules[name] = module_from_spec(spec)
            loader.exec_module(sys.modules[name])
    importlib.invalidate_caches()


def _package(name: str, folder: Path) -> str:
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[name] = module_from_spec(spec)
    return name


class _Finder:
    def __init__(self, root: Path) -> None:
        self._root = root

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        is_source = spec and spec.origin and isinstance(spec.loader, SourceFileLoader)
        origin = str(spec and spec.origin)
        if spec and is_source and Path(origin).is_relative_to(self._root) and is_theirs(origin):
            spec.loader = _Loader(name, origin)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        modules.append(module)
        flags = overruns = 0
        for file, statement in _statements(Path(self.path)):
            nodes = list(ast.walk(statement))
            defines = (
                any(isinstance(node, _DEFINITIONS) for node in nodes) or "numba" in sys.modules
            )
            try:
                if overruns >= _MOST_OVERRUNS and not defines and "Call(" in ast.dump(statement):
                    _stop()
                code = compile(ast.Module([statement], []), file, "exec", flags, True)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                with alarm(_DEFINITION_SECONDS if defines else _STATEMENT_SECONDS, _stop):
                    exec(code, vars(module))
                why = "is not run when the file is imported"
            except BaseException as error:
                overruns += isinstance(error, Stopped)
                why = "took too long" if isinstance(error, Stopped) else f"raised {error!r}"
            names = [n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
            names += [(n.asname or n.name).split(".")[0] for n in nodes if type(n) is ast.alias]
            names += [n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)]
            is_global = not isinstance(statement, ast.FunctionDef | ast.ClassDef) or why[0] != "i"
            for name in (
                n
                for n in names
                if is_global and n not in vars(module) and (n != "*" or why[0] != "i")
            ):
                lost.setdefault(name, f"{Path(file).name}, line {statement.lineno}, {why}")


def pieces_of(file: str) -> list[str]:
    """Return the names among `texts` of a file, or of a notebook's cells."""
    return [name for name in texts if name == file or name.startswith(f"{file}, code cell")]


def _statements(path: Path) -> list[tuple[str, ast.stmt]]:
    """Return the statements, each with the name of its file or cell."""
    try:
        if path.suffix.lower() == ".ipynb":
            cells = json.loads(path.read_bytes())["cells"]
            sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
            texts.update({f"{path}, code cell {n}": text for n, text in enumerate(sources, 1)})
        else:
            texts[str(path)] = decode_source(path.read_bytes())
    except (ValueError, LookupError, TypeError, SyntaxError) as error:
        problems.append(f"Python cannot read {path.name}: {error}")
    found = []
    for name in pieces_of(str(path)):
        linecache.cache[name] = len(texts[name]), None, texts[name].splitlines(True), name
        try:
            found += [(name, statement) for statement in tree_of(name).body]
        except (SyntaxError, ValueError) as error:
            said = f"line {getattr(error, 'lineno', 1)}: {getattr(error, 'msg', error)}"
            quoted = (getattr(error, "text", None) or "").strip()
            problems.append(f"Python cannot read {Path(name).name}, {said}\n  {quoted}")
            lost["*"] = problems[-1]
    return found


def _stop() -> NoReturn:
    raise Stopped
