"""Rewriting Python so that it logs its operations, and swapping that code in while it is wanted."""

import ast
import builtins
import contextlib
import gc
import operator
import re
import struct
import sys
from collections.abc import Iterator
from copy import copy
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from salsalab.handin.calls import Misbehaved
from salsalab.handin.python.forms import MASK, flattened
from salsalab.handin.python.loading import Stopped, texts, tree_of
from salsalab.handin.trace import DEPTH, GLANCE, KINDS, RECORD, SMALL, TRACE_FILE, place
from salsalab.spec.words import to_words

# In the order of KINDS
_OPERATORS = [ast.Add, ast.BitXor, ast.LShift, ast.RShift, ast.Sub, ast.Mult]
_OPERATORS += [ast.BitOr, ast.BitAnd, ast.Mod]
_NAMES = "add", "xor", "lshift", "rshift", "sub", "mul", "or", "and", "mod"
_FUNCTIONS = [[getattr(operator, f"__{i}{name}__") for name in _NAMES] for i in ("", "i")]
_XOR, _NAMED, _STORED = map(KINDS.index, ("^", "=", "[]="))
_MOST_ITEMS = 256
_GLANCE_OPERATIONS = 500_000  # a key that is taken for a length would never end


def _logged(name: str, *arguments: int | ast.expr) -> ast.expr:
    given = [ast.Constant(each) if isinstance(each, int) else each for each in arguments]
    return ast.Call(ast.Name(f"_salsalab_{name}", ast.Load()), given, [])


class _Rewriter(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if type(node.op) not in _OPERATORS:
            return node
        call = _logged("operate", _OPERATORS.index(type(node.op)), 0, node.left, node.right)
        return ast.copy_location(call, node)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        """The target's parts are evaluated once, since they may have side effects."""
        self.generic_visit(node)
        if type(node.op) not in _OPERATORS:
            return node
        target, steps = node.target, []
        for part in {"value", "slice"}.intersection(target._fields):
            steps.append(
                ast.Assign([ast.Name(f"_salsalab_{part}", ast.Store())], getattr(target, part))
            )
            setattr(target, part, ast.Name(f"_salsalab_{part}", ast.Load()))
        old = copy(target)
        old.ctx = ast.Load()
        call = _logged("operate", _OPERATORS.index(type(node.op)), 1, old, node.value)
        return [ast.copy_location(step, node) for step in [*steps, ast.Assign([target], call)]]

    def visit_Assign(self, node: ast.Assign | ast.Return) -> ast.AST:
        self.generic_visit(node)
        targets = [part for target in getattr(node, "targets", []) for part in ast.walk(target)]
        kind = _STORED if any(isinstance(part, ast.Subscript) for part in targets) else _NAMED
        if node.value:
            node.value = ast.copy_location(_logged("store", kind, node.value), node.value)
        return node

    visit_Return = visit_Assign

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        node.body = self.visit(ast.Module(node.body, [])).body  # a pattern cannot hold a call
        return node


@cache
def rewritten(file: str) -> CodeType:
    """Return the file's code, made to log."""
    tree = ast.fix_missing_locations(_Rewriter().visit(tree_of(file)))
    return compile(tree, file, "exec", dont_inherit=True)


def _identity(code: CodeType) -> tuple[object, ...]:
    return code.co_filename, code.co_firstlineno, code.co_name, code.co_freevars, code.co_argcount


@cache
def _swaps() -> list[tuple[FunctionType, CodeType, CodeType]]:
    """Return each of their functions, with its plain code and its logging code."""
    bodies = []
    for file in texts:
        with contextlib.suppress(SyntaxError, ValueError):
            bodies.append(rewritten(file))
    for body in bodies:
        bodies += [constant for constant in body.co_consts if isinstance(constant, CodeType)]
    twins: dict[tuple[object, ...], list[CodeType]] = {}
    for body in bodies:
        twins.setdefault(_identity(body), []).append(body)
    functions = [each for each in gc.get_objects() if isinstance(each, FunctionType)]
    found = [(function, twins.get(_identity(function.__code__), [])) for function in functions]
    return [(function, function.__code__, codes[0]) for function, codes in found if len(codes) == 1]


def _words(value: Any) -> list[int]:
    """Return the words that a stored value holds. Bytes are read as little-endian words."""
    if isinstance(value, str):
        base = 2 if re.fullmatch("[01]{32}", value) else 16
        return [int(value, base)] if base == 2 or re.fullmatch("[0-9a-fA-F]{8}", value) else []
    items = _numbers(value) if not isinstance(value, list | tuple | bytes | bytearray) else None
    if items is None:
        items = [n & MASK for n in flattened(value[:64]) if isinstance(n, int)]
    is_bytes = len(items) >= 4 and max(items) < 256
    return list(to_words(bytes(items[: len(items) // 4 * 4]))) if is_bytes else items[:16]


def _numbers(value: Any) -> list[int]:
    if isinstance(value, int):
        return [value & MASK]
    if getattr(getattr(value, "dtype", None), "kind", "") in ("i", "u"):
        return [n & MASK for n in value.ravel()[:_MOST_ITEMS].tolist()]
    return []


class _Log:
    def __init__(self) -> None:
        self.records: list[bytes] = []
        self.most, self.patience, self.stops_when_full = 0, 0, False
        self.numbers: dict[str, int] = {}

    def operate(self, kind: int, in_place: int, a: Any, b: Any) -> Any:
        if not self.most:
            self.patience -= 1
            if self.patience == 0:
                raise Misbehaved("refused", "went on for far too long")
            return _FUNCTIONS[in_place][kind](a, b)
        left, right = _numbers(a), _numbers(b)
        result = _FUNCTIONS[in_place][kind](a, b)
        lanes = _numbers(result) if left and right else []
        self.note(
            kind, [(left[i % len(left)], right[i % len(right)], r) for i, r in enumerate(lanes)]
        )
        return result

    def store(self, kind: int, value: Any) -> Any:
        if self.most:
            self.note(kind, [(word, word, word) for word in _words(value) or [0]])
        return value

    def note(self, kind: int, lanes: list[tuple[int, int, int]]) -> None:
        keeps_all = kind == _XOR or len(self.records) < 100  # how far it gets before an error
        if not (lanes := [lane for lane in lanes if keeps_all or max(lane) >= SMALL]):
            return
        places, frame = [], sys._getframe(2) if self.most > GLANCE else None
        while frame:
            if (number := self.numbers.get(frame.f_code.co_filename)) is not None:
                places.append(place(number, frame.f_lineno))
            frame = frame.f_back
        stack = struct.pack(f"<{len(places[:DEPTH])}I", *places[:DEPTH][::-1])
        self.records += [RECORD.pack(kind, *lane, stack) for lane in lanes]
        if len(self.records) >= self.most:
            self.most = 0
            if self.stops_when_full:
                raise Stopped


_log = _Log()
vars(builtins).update(_salsalab_operate=_log.operate, _salsalab_store=_log.store)


@contextlib.contextmanager
def observed(most: int, is_main: bool) -> Iterator[None]:
    """Log so many events. A whole program is then stopped; a function may finish."""
    _log.records, _log.most, _log.stops_when_full = [], most, is_main
    _log.numbers, file = {name: n for n, name in enumerate(texts)}, Path(TRACE_FILE).absolute()
    _log.patience = _GLANCE_OPERATIONS if most <= GLANCE else 0
    for function, _, logging in _swaps():
        function.__code__ = logging
    try:
        with contextlib.suppress(Stopped):
            yield
    finally:
        _log.most = 0
        for function, plain, _ in _swaps():
            function.__code__ = plain
        file.write_bytes(b"".join(_log.records))
