"""Functions, calls and their outcomes, in the same words for every language."""

from dataclasses import dataclass, field
from typing import NamedTuple

from salsalab.handin.trace import Line, Trace

LIBRARY = "a library"  # among a function's mentions, if it uses somebody else's cryptography
PROMPTED = ("line", "argument")  # what a whole program takes in place of parameters


class Obstacle(Exception):
    """The code could not be read, built or loaded."""


class Misbehaved(Exception):
    """A call did something other than return. `code` says what, for scripts."""

    def __init__(self, code: str, text: str, printed: str = "", line: Line | None = None) -> None:
        super().__init__(text)
        self.code, self.text, self.printed, self.line = code, text, printed, line

    @property
    def is_costly(self) -> bool:
        """Whether it ran into a limit, and would take as long to do so again."""
        return self.code.startswith(("hang", "endless"))

    @property
    def is_deliberate(self) -> bool:
        """Whether the code turned its input down."""
        return self.code in ("refused", "objection")


@dataclass(frozen=True)
class Parameter:
    name: str
    # In Python, "anything". In C: "number", "bytes", "text", "words", "object", "file" or "other".
    holds: str = "anything"
    type: str = ""  # Python's annotation, or the name of C's type
    optional: bool = False
    constant: bool = False
    restricted: bool = False  # it may not overlap another
    size: int = 0  # in bytes, if it is declared; in Python, 1 if its default is a count
    width: int = 0  # in bytes, of one of its items


@dataclass(frozen=True)
class Function:
    name: str  # a class stands for its constructor; a method is Class.method
    file: str = ""
    parameters: tuple[Parameter, ...] = ()
    mentions: frozenset[str] = frozenset()  # the names and operators in its body
    returns: str = ""  # the class that it constructs, or the type that it returns a pointer to
    owner: str = ""  # the class whose instance it needs
    is_main: bool = False  # the whole program, run as its author would run it

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


class Value(NamedTuple):
    """An argument. A number is little-endian. With no form, the parameter keeps its default."""

    form: str = ""
    data: bytes = b""

    @classmethod
    def of(cls, number: int) -> "Value":
        return cls("an integer", number.to_bytes(16, "little"))


class Step(NamedTuple):
    function: Function
    values: tuple[Value, ...]


class Request(NamedTuple):
    """Calls to make in order. The form "context" is an object that they share."""

    steps: tuple[Step, ...]
    want: str = ""  # the one result to send, joined over all calls of the last function
    size: int = 0  # how many bytes to take from a pointer or an iterator that is returned
    times: int = 1
    observe: int = 0  # how many events to record
    odd: bool = False  # whether arrays of bytes start at odd addresses
    profile: str = ""  # by "function" or by "line"


@dataclass(frozen=True)
class Outcome:
    """`results` has what the last call left, by place: "returned", or an argument's number.

    Where the bytes could be read in several ways, each has a suffix, as in "returned/hex".
    """

    results: dict[str, bytes] = field(default_factory=dict)
    # "seconds"; "changed", an argument's number; "wide" words; whether it "spoke", to any file
    notes: dict[str, str] = field(default_factory=dict)
    error: Misbehaved | None = None
    trace: Trace | None = None

    @property
    def seconds(self) -> float:
        return float(self.notes.get("seconds", 0))
