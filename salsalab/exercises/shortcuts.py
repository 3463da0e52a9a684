"""Refusing an answer that only calls ours. This reads the answer's code, and runs none of it."""

import dis
import inspect
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from salsalab.exercises.checker import expect


def expect_without(
    answer: Callable[..., Any], *imported: str, defined: Collection[str] = ()
) -> None:
    """Raise a hint if the answer uses a barred name: itself, through an alias or in a helper.

    `imported` has patterns, such as "inverse*", for what belongs to this package or another. The
    reader's own functions may have those names. `defined` bars functions of the notebook.
    """
    for name, is_defined in _uses(answer, set()):
        barred = any(
            fnmatchcase(name, pattern) for pattern in (defined if is_defined else imported)
        )
        expect(not barred, f"The results are right. Now do it without `{name}`.")


def _uses(thing: Any, seen: set[CodeType]) -> Iterator[tuple[str, bool]]:
    """Yield each name that `thing` leads to, and whether it names a function of the notebook."""
    if isinstance(thing, partial):
        yield from _uses(thing.func, seen)
    elif inspect.ismodule(thing):
        yield _package(thing.__name__), False
    elif callable(thing):
        thing = inspect.unwrap(thing)
        module = getattr(thing, "__module__", None) or ""
        name = getattr(thing, "__name__", "")
        if not (isinstance(thing, FunctionType) and _is_the_readers(thing)):
            yield from [(name, False), (_package(module), False)]
        elif thing.__code__ not in seen:
            seen.add(thing.__code__)
            yield name, True
            yield from _uses_in(thing.__code__, _scope(thing), seen)


def _uses_in(
    code: CodeType, scope: dict[str, Any], seen: set[CodeType]
) -> Iterator[tuple[str, bool]]:
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            yield from _uses_in(step.argval, scope, seen)
        elif step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            yield from _uses(scope.get(step.argval), seen)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM", "IMPORT_NAME"):
            yield _package(step.argval), False


def _is_the_readers(function: FunctionType) -> bool:
    """Return whether it comes from neither this package, Python's own nor an installed one."""
    top = (function.__module__ or "").partition(".")[0]
    is_installed = "-packages" in function.__code__.co_filename  # site-packages, or dist-packages
    return not (top == "salsalab" or top in sys.stdlib_module_names or is_installed)


def _scope(function: FunctionType) -> dict[str, Any]:
    """Return the variables that it can see outside itself."""
    scope = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with suppress(ValueError):  # not yet assigned
            scope[name] = cell.cell_contents
    return scope


def _package(module: str) -> str:
    """Return its package: "nacl" for salsalab.nacl.keys, "struct" for _struct."""
    return module.removeprefix("salsalab.").partition(".")[0].lstrip("_")
