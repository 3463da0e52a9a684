"""Loading Python files and notebooks for their functions, without sitting through their demos.

For the child process only. A file is run a statement at a time. A statement that merely uses the
file's own functions is left out, and any other may fail or take too long without stopping the rest.
"""

import __future__

import ast
import builtins
import contextlib
import importlib
import json
import linecache
import os
import re
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import NoReturn

from salsalab.toolchain.alarm import alarm

STATEMENT_SECONDS, DEFINITION_SECONDS = 1.0, 20.0
_DEFINITIONS = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom
_SETS_UP = re.compile("init|set_?up|make|build|table|factory", re.IGNORECASE)
problems: list[str] = []


class _TookTooLong(BaseException):
    """Not an Exception, so that the script's own handlers let it by."""


def load(files: Sequence[Path], root: Path) -> list[ModuleType]:
    """Whatever they import from under `root` is loaded in the same way."""
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder(root))
    sys.path[:0] = dict.fromkeys(map(str, [*(file.parent for file in files), root]))
    sys.argv, sys.dont_write_bytecode = [files[0].name], True
    vars(builtins)["xrange"] = range  # all that much of Python 2 code needs
    modules = []
    for number, file in enumerate(files):
        # A package of its own lets a file import relatively, and have any name.
        package = _package(f"submission{number}", file.parent.parent)
        package = _package(f"{package}.folder", file.parent)
        name = f"{package}.{re.sub(r'[^A-Za-z0-9]', '_', file.stem)}"
        loaded = (m for m in list(sys.modules.values()) if vars(m).get("__file__") == str(file))
        if (module := next(loaded, None)) is None:
            loader = _Loader(name, str(file))
            spec = spec_from_file_location(name, file, loader=loader)
            assert spec
            module = sys.modules[name] = module_from_spec(spec)
            loader.exec_module(module)
        modules.append(module)
    importlib.invalidate_caches()
    return modules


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
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            file = Path(spec.origin)
            is_ours = name.partition(".")[0] == "salsalab" or file.is_relative_to(sys.base_prefix)
            if (
                file.is_relative_to(self._root)
                and "site-packages" not in file.parts
                and not is_ours
            ):
                spec.loader = _Loader(name, spec.origin)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        statements = list(_statements(Path(self.path)))
        tree = ast.Module([statement for _, statement in statements], [])
        own = {node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        needed = {name for node in tree.body if _defines(node) for name in _globals_read(node)}
        flags = 0
        for file, statement in statements:
            called = {name for call in _nodes(statement, ast.Call) for name in _names(call)} & own
            is_demo = called and not any(map(_SETS_UP.search, called))
            if is_demo and not _defines(statement) and not _names(statement, ast.Store) & needed:
                continue
            place = f"{Path(file).name}, line {statement.lineno}"
            try:
                code = compile(ast.Module([statement], []), file, "exec", flags, True)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                _run_quietly(code, module, _defines(statement) or "numba" in sys.modules)
            except _TookTooLong:
                problems.append(f"{place} was stopped for taking too long")
            except BaseException as error:
                problems.append(f"{place} raised {type(error).__name__}: {error}")


def _statements(path: Path) -> Iterator[tuple[str, ast.stmt]]:
    """Each with the name of its file, or of its cell."""
    pieces: dict[str, str | bytes] = {str(path): path.read_bytes()}
    if path.suffix.lower() == ".ipynb":
        pieces = dict(_cells(path))
    for name, text in pieces.items():
        try:
            yield from ((name, statement) for statement in ast.parse(text, name).body)
        except (SyntaxError, ValueError) as error:
            line = f", line {error.lineno}" if isinstance(error, SyntaxError) else ""
            quoted = (getattr(error, "text", None) or "").strip()
            said = getattr(error, "msg", error)
            problems.insert(0, f"Python cannot read {Path(name).name}{line}: {said}\n  {quoted}")


def _cells(path: Path) -> Iterator[tuple[str, str]]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError):
        problems.insert(0, f"{path.name} is not a notebook that Jupyter could open")
        return
    for number, text in enumerate(texts, start=1):
        name = f"{path}, code cell {number}"
        plain = re.sub(r"^([ \t]*)[%!](?=[%\w])", r"\1pass  # ", text, flags=re.MULTILINE)
        linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
        yield name, plain


def _run_quietly(code: CodeType, module: ModuleType, may_be_slow: bool) -> None:
    nowhere = Path(os.devnull).open("w", errors="replace")  # noqa: SIM115 (a logger may keep it)
    seconds = DEFINITION_SECONDS if may_be_slow else STATEMENT_SECONDS
    with (
        contextlib.redirect_stdout(nowhere),
        contextlib.redirect_stderr(nowhere),
        alarm(seconds, _interrupt),
    ):
        exec(code, vars(module))


def _interrupt() -> NoReturn:
    raise _TookTooLong


def _nodes(tree: ast.AST, kind: type) -> list[ast.AST]:
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


def _defines(statement: ast.stmt) -> bool:
    return any(isinstance(node, _DEFINITIONS) for node in ast.walk(statement))


def _names(node: ast.AST, use: type[ast.expr_context] = ast.Load) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def _globals_read(definition: ast.stmt) -> set[str]:
    parameters = {node.arg for node in ast.walk(definition) if isinstance(node, ast.arg)}
    return _names(definition) - _names(definition, ast.Store) - parameters
