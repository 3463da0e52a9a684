"""The log that an observed program writes: each operation, its operands and its line."""

import struct
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

# "=" is a value given a name or returned, "[]=" one stored in an array, "move" a vector's shuffle.
KINDS = ("+", "^", "<<", ">>", "-", "*", "|", "&", "%", "=", "[]=", "move")
SMALL = 1 << 16  # an event with no larger number is about indices, and only a xor is then logged
DEPTH = 12
RECORD = struct.Struct(f"<4I{4 * DEPTH}s")  # a kind, two operands, a result, and the lines
GLANCE = 1500  # so few events are for a quick look, and need no lines
TRACE_FILE = "salsalab.trace"


class Line(NamedTuple):
    file: str
    number: int
    text: str


class Event(NamedTuple):
    """Numbers are cut to 32 bits. A vector or an array gives an event for each item."""

    kind: str
    a: int
    b: int
    result: int
    stack: bytes


def place(file_number: int, line: int) -> int:
    """Return a line's number in the log. A file's number is its place among the texts."""
    return file_number << 20 | line


@dataclass(frozen=True)
class Trace:
    events: list[Event]
    texts: dict[str, str]  # the program's files
    is_cut: bool  # whether the run was longer than the log, or ended in an error

    @classmethod
    def read(cls, log: bytes, texts: dict[str, str], most: int) -> "Trace":
        records = RECORD.iter_unpack(log[: len(log) - len(log) % RECORD.size])
        # Stray writes can reach even the log.
        events = [Event(KINDS[kind], *rest) for kind, *rest in records if kind < len(KINDS)]
        return cls(events, texts, len(events) >= most)

    def file_of(self, line: Line) -> str:
        """Return its file's full name."""
        return next(name for name in self.texts if line_in(self.texts, name, line.number) == line)

    def lines(self, event: Event) -> list[Line]:
        """Return the lines that were running, outermost first. A macro's body counts as a call."""
        files = list(self.texts)
        places = filter(None, struct.unpack(f"<{DEPTH}I", event.stack))
        return [line_in(self.texts, files[at >> 20], at % (1 << 20)) for at in places]


def line_in(texts: dict[str, str], file: str, number: int) -> Line:
    found = texts.get(file, "").split("\n", number)[number - 1 : number]
    return Line(short_name(file), number, "".join(found).strip())


def short_name(file: str) -> str:
    """Return the file's name without the folders of this machine."""
    if "ipykernel_" in file or file.startswith("<ipython"):
        return "cell"
    return PurePath(file).name if PurePath(file).is_absolute() else file
