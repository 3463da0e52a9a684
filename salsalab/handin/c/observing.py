"""Rewriting a copy of the C so that it logs its operations. `observing.h` has the macros."""

import os
import re
from bisect import bisect
from pathlib import Path

from tree_sitter import Node

from salsalab.handin.c.signatures import MARKER, parse, text_of
from salsalab.handin.trace import KINDS, place

FLAG = "-DSALSALAB_OBSERVED"
# The preprocessor puts a whole macro on the line that uses it. A comment after each operator
# goes along with it, and so tells on which line it was written.
_OPERATORS = re.compile(
    r"""(//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\#\s*include.*"""
    r"""|\b\d[\w.]*[eEpP]\+|\+\+)|(?:<<|>>|[+^])=?"""
)
_MUST_BE_CONSTANT = re.compile("sizeof|alignof|gnu_asm|enum_|designator|attribute|array_declarator")
_INTRINSICS = {
    r"_mm\d*_add_epi\d+|vaddq_u\d+": "+",
    r"_mm\d*_xor_si\d+|veorq_u\d+": "^",
    r"_mm\d*_(sll|rol)\w+": "<<",
    r"_mm\d*_(sr[la]|ror)\w+": ">>",
    r"_mm\d*_(?!store|stream|prefetch|\w*fence|zero)\w+|__builtin_\w*shuf\w*|vextq\w+": "move",
}


def _name(marked: bytes, root: Path) -> str:
    path = Path(os.path.normpath(root / os.fsdecode(marked).replace("\\\\", "/")))
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else path.as_posix()


def files_in(preprocessed: str, root: Path) -> dict[str, str]:
    """Return the text of each file that went into it, but for the system's."""
    markers = MARKER.findall(preprocessed.encode())
    system = {file for _, file, flags in markers if flags.startswith(b" 1 3")}
    names = dict.fromkeys(_name(file, root) for _, file, _ in markers if file not in system)
    files = {name: root / name for name in names if "<" not in name and (root / name).is_file()}
    return {name: file.read_text("utf-8-sig", "replace") for name, file in files.items()}


def mark(texts: dict[str, str], folder: Path) -> None:
    """Copy the files into `folder`, with its place in a comment after each operator."""
    for number, (name, text) in enumerate(texts.items()):
        starts = [found.start() for found in re.finditer("^", text, re.MULTILINE)]
        pieces, done = [], 0
        for found in (found for found in _OPERATORS.finditer(text) if not found[1]):
            at = place(number, bisect(starts, found.start()))
            pieces += [text[done : found.end()], f"/*@{at}*/"]
            done = found.end()
        if not Path(name).is_absolute():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text("".join([*pieces, text[done:]]), "utf-8")


def rewrite(preprocessed: str, files: list[str], root: Path) -> str:
    """Return the code with a macro round each operation, store and call in its functions."""
    header = Path(__file__).with_name("observing.h").read_text("utf-8")
    return header + _Rewriter(preprocessed.encode(), files, root).text()


class _Rewriter:
    """It only inserts text, or replaces single tokens, so everything else stays as it was."""

    def __init__(self, code: bytes, files: list[str], root: Path) -> None:
        self.code, self.files, self.root = code, files, root
        self.markers = list(MARKER.finditer(code))
        self.starts = [marker.start() for marker in self.markers]
        self.types = set(re.findall(r"typedef\b[^;{]*?(\w+)\s*(?:;|__attr)", code.decode()))
        self.edits: list[tuple[int, int, str]] = []

    def text(self) -> str:
        for node in parse(self.code).named_children:
            if node.type == "function_definition" and not node.has_error:
                self.visit(node)
        pieces, done = [], 0
        for start, end, text in sorted(self.edits, key=lambda edit: edit[:2]):
            pieces += [self.code[done:start], text.encode()]
            done = end
        # A line marker may not stand among a macro's arguments.
        return MARKER.sub(b"", b"".join([*pieces, self.code[done:]])).decode()

    def site(self, kind: str, token: Node) -> str:
        """Return the macros' first argument: the kind, the line, and where a macro spelt it."""
        marker = self.markers[bisect(self.starts, token.start_byte) - 1]
        line = int(marker[1]) + self.code.count(b"\n", marker.end() + 1, token.start_byte)
        name = _name(marker[2], self.root)
        used = place(self.files.index(name), line) if name in self.files else 0
        spelt = re.match(rb"\s*/\*@(\d+)", self.code[token.end_byte : token.end_byte + 20])
        return f"({KINDS.index(kind)}, {used}, {int(spelt[1]) if spelt else used})"

    def visit(self, node: Node) -> None:
        children = node.children
        if node.type == "storage_class_specifier" and text_of(node) == "register":
            self.edits.append((node.start_byte, node.end_byte, ""))  # we take addresses
        if _MUST_BE_CONSTANT.search(node.type) or text_of(node).startswith("_Static_assert"):
            return
        if node.type == "declaration" and re.match(r"[\w\s]*\bstatic\b", text_of(node)):
            return
        if node.type in ("case_statement", "subscript_expression"):
            constant = node.child_by_field_name("value") or node.child_by_field_name("index")
            children = [child for child in children if child != constant]
        opening, closing = self.around(node)
        self.edits.append((node.start_byte, node.start_byte, opening))
        for child in children:
            self.visit(child)
        self.edits.append((node.end_byte, node.end_byte, closing))

    def around(self, node: Node) -> tuple[str, str]:
        """Return what goes before and after this node."""
        parent, operator = node.parent, node.child_by_field_name("operator")
        assert parent
        if node.type == "declaration" and parent.type == "compound_statement":
            arrays = re.findall(r"(\w+)\s*(?:\[[^\]]*\])+\s*=", text_of(node))
            return "", "".join(f"SALSALAB_ARRAY({self.site('=', node)}, {a});" for a in arrays)
        if not node.type.endswith("expression") or not re.search(r"\b[A-Za-z_]", text_of(node)):
            return "", ""
        if node.type == "call_expression" and text_of(node.children[0]) not in self.types:
            return self.call(node)
        symbol = text_of(operator) * (
            node.children[0].type != "call_expression" or node.type != "assignment_expression"
        )
        if operator and node.type == "assignment_expression" and symbol == "=":
            kind = "=" if node.children[0].type == "identifier" else "[]="
            return f"SALSALAB_VALUE({self.site(kind, operator)}, (", "))"
        macro = {"binary_expression": "BINARY", "assignment_expression": "UPDATE"}.get(node.type)
        kind = symbol.removesuffix("=") if macro == "UPDATE" else symbol
        is_cast = text_of(node.children[0]).strip("() ") in self.types  # as in (word)&x
        if operator and macro and kind in KINDS and not is_cast:
            self.edits.append((operator.start_byte, operator.end_byte, f"), {symbol}, ("))
            return f"SALSALAB_{macro}({self.site(kind, operator)}, (", "))"
        return "", ""

    def call(self, node: Node) -> tuple[str, str]:
        function, *_, arguments = node.named_children
        name = text_of(function)
        kind = next((kind for names, kind in _INTRINSICS.items() if re.fullmatch(names, name)), "")
        if name in ("memcpy", "memmove") or kind not in ("", "move"):
            commas = [child for child in arguments.children if child.type in "(,)"]
            for token, text in zip(commas, [", (", *["), ("] * (len(commas) - 2), ")"]):
                self.edits.append((token.start_byte, token.end_byte, text))
            macro = "COPY" if not kind else "LANES" if kind in "+^" else "SHIFT"
            return f"SALSALAB_{macro}({self.site(kind or '[]=', node)}, ", ")"
        if not kind and (name.startswith("__builtin") or function.type != "identifier"):
            return "", ""
        return f"SALSALAB_{'VALUE' if kind else 'CALL'}({self.site(kind or '=', node)}, (", "))"
