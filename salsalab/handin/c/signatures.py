"""The functions of a C file, read by tree-sitter from the preprocessor's output."""

import math
import re
import struct
from dataclasses import dataclass, field, replace

import tree_sitter_c
from tree_sitter import Language, Node, Parser

from salsalab.handin.calls import LIBRARY, Function, Parameter

_LANGUAGE = Language(tree_sitter_c.language())
_LIBRARIES = re.compile("crypto_|sodium_|EVP_|gcry_|mbedtls_|wc_")
MARKER = re.compile(rb'^# (\d+) "(.*)"(.*)$', re.MULTILINE)
_SIZES = {r"char|8_t|void|[bB]ool": 1, "short|16_t": 2, "64_t|long long|size_t": 8}
_SIZES |= {"long": struct.calcsize("l"), "int|signed|enum": 4}  # on Windows, a long has 4 bytes


@dataclass(frozen=True)
class _Type:
    name: str = "int"
    pointers: int = 0  # an array, of any shape, counts as one
    count: int = 0  # of an array's items
    constant: bool = False

    @property
    def width(self) -> int:
        """Of one item, in bytes; 0 for a structure."""
        if self.name.startswith(("struct", "union")):
            return 0
        if re.fullmatch(r"__m\d+i|\w+x\d+_t", self.name):
            return 4
        return next((size for name, size in _SIZES.items() if re.search(name, self.name)), 0)

    def parameter(self, name: str, restricted: bool) -> Parameter:
        pointed_at = {0: "object", 1: "text" if self.name == "char" else "bytes"}
        if self.pointers > 1 or not (self.pointers or self.width):
            holds = "other"
        elif not self.pointers:
            holds = "number"
        else:
            holds = "file" if self.name == "FILE" else pointed_at.get(self.width, "words")
        size = self.width * (self.count if self.pointers else 1)
        return Parameter(name, holds, self.name, False, self.constant, restricted, size, self.width)


@dataclass
class Unit:
    """What one file defines and declares, with its own headers."""

    file: str
    preprocessed: str = ""
    defined: dict[str, Function] = field(default_factory=dict)
    declared: dict[str, Function] = field(default_factory=dict)
    public: set[str] = field(default_factory=set)  # functions and variables that others may use
    variables: set[str] = field(default_factory=set)
    inline: set[str] = field(default_factory=set)
    mentions: set[str] = field(default_factory=set)
    _types: dict[str, _Type] = field(default_factory=dict)

    def read(self, preprocessed: str) -> "Unit":
        self.preprocessed = preprocessed
        for node in parse(preprocessed.encode()).named_children:
            if node.type in ("type_definition", "declaration", "function_definition"):
                for declarator in node.children_by_field_name("declarator"):
                    self._add(node, declarator)
        return self

    def _add(self, node: Node, declarator: Node) -> None:
        name, kind, parameters = self._declared(node, declarator)
        storage = {text_of(child) for child in node.children if "storage" in child.type}
        if node.type == "type_definition":
            self._types[name] = replace(kind, name=f"struct {name}") if "{" in kind.name else kind
            return
        mentions = _mentions(node.child_by_field_name("body") or declarator)
        is_definition = node.type == "function_definition"
        if "static" not in storage and (is_definition or not (parameters or "extern" in storage)):
            self.public.add(name)
        if not parameters and not kind.constant:
            self.variables.add(name)
        if is_definition or not parameters:
            self.mentions |= mentions
        if parameters:
            listed = (self._parameter(child) for child in parameters.named_children)
            given = tuple(p for p in listed if (p.type, p.holds) != ("void", "number"))
            function = Function(name, self.file, given, mentions, kind.name * (kind.pointers == 1))
            (self.defined if is_definition else self.declared)[name] = function
            if storage == {"inline"}:
                self.inline.add(name)

    def _parameter(self, node: Node) -> Parameter:
        name, kind, parameters = self._declared(node, node.child_by_field_name("declarator"))
        if parameters or node.type != "parameter_declaration":
            return Parameter(name, "other")
        return kind.parameter(name, bool(re.search(r"\b_*restrict_*\b", text_of(node))))

    def _declared(self, node: Node, declarator: Node | None) -> tuple[str, _Type, Node | None]:
        """Return the name, its type and, if it is a function, its parameters."""
        base = re.sub(r"\s+", " ", text_of(node.child_by_field_name("type")))
        base = re.sub(r"^(struct \w+|enum).*", r"\1", base)
        kind = self._types.get(base, _Type(base))
        constant = kind.constant or any(text_of(child) == "const" for child in node.children)
        pointers, counts, parameters = kind.pointers, [], None
        while declarator and not declarator.type.endswith(("identifier", "primitive_type")):
            if "pointer" in declarator.type:
                pointers += 1
            elif "array" in declarator.type:
                size = text_of(declarator.child_by_field_name("size")).strip("()uU")
                counts.append(int(size) if size.isdecimal() else 0)
            parameters = declarator.child_by_field_name("parameters") or parameters
            inner = declarator.named_children[:1] * ("parenthesized" in declarator.type)
            declarator = inner[0] if inner else declarator.child_by_field_name("declarator")
        if counts:
            array = _Type(kind.name, pointers + 1, math.prod(counts), constant)
            return text_of(declarator), array, None
        return text_of(declarator), replace(kind, pointers=pointers, constant=constant), parameters


def parse(preprocessed: bytes) -> Node:
    """Return the tree of the hand-in's own code. The rest is blanked, so that offsets hold.

    The system's types are known by name, and its extensions would only trouble the parser.
    """
    markers, own = list(MARKER.finditer(preprocessed)), bytearray(preprocessed)
    system = {marker[2] for marker in markers if marker[3].startswith(b" 1 3")}
    for marker, end in zip(markers, [*(each.start() for each in markers[1:]), len(own)]):
        end = end if marker[2] in system else marker.end()
        own[marker.start() : end] = b" " * (end - marker.start())
    return Parser(_LANGUAGE).parse(bytes(own)).root_node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _mentions(node: Node) -> frozenset[str]:
    code = re.sub(r'"(\\.|[^"\\])*"', "", text_of(node))
    found = re.findall(r"[A-Za-z_]\w*|\^|<<|>>|(?<!\+)\+(?!\+)", code)
    return frozenset(found + [LIBRARY] * any(map(_LIBRARIES.match, found)))
