"""Listing the functions, classes and methods that Python code defines."""

import dis
import inspect
import linecache
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, ModuleType
from typing import Any

from salsalab.handin.calls import LIBRARY, Function, Parameter
from salsalab.handin.python.loading import is_theirs, pieces_of, texts, tree_of

_LIBRARIES = re.compile(r"Crypto|cryptography|nacl|\w*sodium|salsa|chacha|ctypes|cffi")
_SETTABLE = (2, 3, 8, 12, 16, 24, 32, 64)  # the lengths of a variable that may be an input
_PROMPT = re.compile(r"""\b(?:input|getpass|readline)\((?:f?["']([^"'\n]*))?""")


class Catalogue:
    def __init__(self) -> None:
        self.callables: dict[Function, Any] = {}
        self.variables: set[str] = set()
        self._seen: list[Any] = []

    def add(self, name: str, value: Any, is_given: bool = False) -> None:
        """Add a function or a class, and whatever of theirs it uses. A second name adds nothing."""
        if not (is_given or _file_of(value)) or any(value is known for known in self._seen):
            return
        self._seen.append(value)
        if not inspect.isclass(value):
            self._add_function(name, value)
            return
        self._add_function(name, value, returns=name)
        for method in dir(value):
            member = inspect.getattr_static(value, method)
            if method.startswith("__") and method not in ("__call__", "__iter__", "__next__"):
                continue
            if inspect.isfunction(member) and (is_given or _file_of(member)):
                self._add_function(f"{name}.{method}", member, owner=name)
            elif isinstance(member, staticmethod | classmethod) and _file_of(member.__func__):
                self._add_function(f"{name}.{method}", getattr(value, method))

    def add_module(self, module: ModuleType) -> None:
        """Add what it defines or exports, a way to set each of its arrays, and its own run."""
        file = getattr(module, "__file__", None) or ""
        for name, value in list(vars(module).items()):
            if callable(value):
                self.add(name, value, getattr(value, "__module__", "") == module.__name__)
            elif (
                isinstance(value, bytes | str | list) and len(value) in _SETTABLE and name[0] != "_"
            ):
                setter = Function(f"set {name}", file, (Parameter(name),), frozenset([name]))
                self.callables[setter] = partial(setattr, module, name)
        mentions: set[str] = set()
        for piece in pieces_of(file):
            with suppress(SyntaxError, ValueError):
                code = compile(tree_of(piece), piece, "exec", dont_inherit=True)
                mentions |= _in_code(code, with_named=False)
        text = "".join(texts[piece] for piece in pieces_of(file))
        main = Function("main program", file, _prompts(text), frozenset(mentions), is_main=True)
        self.callables[main] = module

    def _add_function(self, name: str, value: Any, returns: str = "", owner: str = "") -> None:
        try:
            listed = list(inspect.signature(value).parameters.values())[1 if owner else 0 :]
        except (TypeError, ValueError):
            return
        parameters = []
        for given in listed:
            has_default = given.default is not given.empty
            hint = type(given.default).__name__ if has_default else ""
            hint = hint if given.annotation is given.empty else str(given.annotation)
            if given.kind is given.VAR_POSITIONAL:
                parameters += [Parameter("*", optional=True)] * 4
            elif given.kind is not given.VAR_KEYWORD:
                label = given.name + "=" * (given.kind is given.KEYWORD_ONLY)
                is_setting = type(given.default) is int and given.default > 1
                parameters.append(
                    Parameter(label, type=hint, optional=has_default, size=is_setting)
                )
        body, file = value.__init__ if returns else value, _file_of(value)
        if file and file not in texts:
            texts[file] = "".join(linecache.getlines(file))
        mentions, used = _uses(body)
        if code := _code_of(body):
            self.variables |= {
                i.argval for i in dis.get_instructions(code) if i.opname == "STORE_GLOBAL"
            }
        if not (parameters or owner or returns) and "input" in mentions:
            parameters = list(_prompts(texts.get(file, "")))
        function = Function(name, file, tuple(parameters), frozenset(mentions), returns, owner)
        self.callables[function] = value
        for other_name, other in used.items():
            self.add(other_name, other)


def _prompts(text: str) -> tuple[Parameter, ...]:
    """Return a parameter for each line that the text asks for, or else for its command line."""
    asked = [Parameter(prompt, "line") for prompt in _PROMPT.findall(text)[:7]]
    arguments = (
        [Parameter("", "argument", optional=True)] * 5 * bool(re.search("argv|argparse", text))
    )
    return tuple(asked or arguments)


def _file_of(value: Any) -> str:
    """Return the file of a function or a class, if it is theirs."""
    members = vars(value).values() if inspect.isclass(value) else [value]
    files = (code.co_filename for member in members if (code := _code_of(member)))
    return next(filter(is_theirs, files), "")


def _plain(function: Any) -> Any:
    for wrapper in ("func", "__func__", "py_func", "__wrapped__"):
        function = getattr(function, wrapper, function) if callable(function) else function
    return function


def _code_of(function: Any) -> CodeType | None:
    code = getattr(_plain(function), "__code__", None)
    return code if isinstance(code, CodeType) else None


def _in_code(code: CodeType, with_named: bool = True) -> set[str]:
    """Return the names and operators, with those of inner functions or only of the nameless."""
    found = {*code.co_names, *code.co_freevars}
    found |= {i.argrepr.rstrip("=") for i in dis.get_instructions(code) if i.opname == "BINARY_OP"}
    for inner in code.co_consts:
        if isinstance(inner, CodeType) and (with_named or inner.co_name.startswith("<")):
            found |= _in_code(inner)
    return found


def _uses(function: Callable[..., Any]) -> tuple[set[str], dict[str, Any]]:
    """Return what its body mentions, and the callables of theirs behind those names."""
    if not (code := _code_of(function)) or not is_theirs(code.co_filename):
        return {LIBRARY} if code else set(), {}
    mentions, used = _in_code(code), {}
    known = dict(_plain(function).__globals__)
    with suppress(ValueError):  # an empty cell
        known |= inspect.getclosurevars(_plain(function)).nonlocals
    homes = [name for name in mentions - known.keys() if "." in name or name[:1].isupper()]
    for value in (
        part for name in sorted(mentions & known.keys()) for part in _parts(known[name], mentions)
    ):
        if callable(value) and _file_of(value):
            name = getattr(value, "__name__", "<lambda>")
            used[next((k for k in known if known[k] is value), name) if "<" in name else name] = (
                value
            )
        elif inspect.ismodule(value) and not is_theirs(
            getattr(value, "__file__", None) or "<frozen"
        ):
            homes.append(value.__name__)
        elif callable(value):
            homes.append(str(getattr(value, "__module__", "")))
    return mentions | used.keys() | (
        {LIBRARY} if any(map(_LIBRARIES.match, homes)) else set()
    ), used


def _parts(value: Any, mentions: set[str]) -> Iterator[Any]:
    """Yield the value, its class, and whatever it holds that could be called through it."""
    yield from (value, type(value))
    if inspect.ismodule(value):
        yield from (vars(value)[name] for name in sorted(mentions & vars(value).keys()))
    elif isinstance(value, list | tuple | dict):
        yield from filter(callable, list(value.values() if isinstance(value, dict) else value)[:20])
