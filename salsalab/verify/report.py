"""What a check found."""

import html
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

Status = Literal["pass", "wrong", "could not check"]
_EXIT_CODES = {"pass": 0, "wrong": 1, "could not check": 2}

# JupyterLab breaks a long line of a <pre> at any letter. With this style it scrolls instead.
UNWRAPPED = "white-space: pre; overflow-x: auto"

STAGES = INPUT, ROUNDS, FEED_FORWARD, OUTPUT, STREAM = (
    "input state",
    "rounds",
    "feed-forward",
    "output bytes",
    "stream",
)
_NEXT_STEPS = {
    INPUT: "print your sixteen words before the rounds, beside Variant.state(key, nonce).",
    ROUNDS: "check your quarterround alone, then print the state after each round beside "
    "Variant(family, rounds=n).permute(words).",
    FEED_FORWARD: "see that the input is kept unchanged, and added to the result word by word.",
    OUTPUT: "see that all sixteen words are written in order, each with its lowest byte first.",
    STREAM: "see that block n is made afresh with the counter at n, and is xored with bytes 64n "
    "to 64n + 63.",
}


@dataclass(frozen=True)
class Cause:
    code: str  # for scripts; docs/checking.md lists them
    text: str


@dataclass(frozen=True)
class Divergence:
    """The first wrong word, and the words round it as hex. Dots stand for missing bytes."""

    block: int | None  # of the keystream; None for a function of words
    word: int
    expected: tuple[str, ...]
    got: tuple[str, ...]

    def lines(self, title: str = "First difference") -> Iterator[str]:
        where = "" if self.block is None else f"block {self.block} of the keystream, "
        yield f"{title}: {where}word {self.word}. Wrong words are marked *."
        yield f"  {'expected':38}yours"
        marked = [got + " *"[got != want] for want, got in zip(self.expected, self.got)]
        for row in range(0, len(self.expected), 4):
            left, right = " ".join(self.expected[row : row + 4]), " ".join(marked[row : row + 4])
            yield f"  {left:38}{right}".rstrip()


def divergence(
    expected: Sequence[str], got: Sequence[str], block: int | None = None
) -> Divergence | None:
    wrong = [word for word, pair in enumerate(zip(expected, got)) if pair[0] != pair[1]]
    return Divergence(block, wrong[0], tuple(expected), tuple(got)) if wrong else None


def word_divergence(expected: Sequence[int], got: Sequence[int]) -> Divergence | None:
    return divergence([f"{word:08x}" for word in expected], [f"{word:08x}" for word in got])


@dataclass(frozen=True)
class Failure:
    function: str
    what: str
    smallest_input: dict[str, str]
    causes: tuple[Cause, ...]  # empty if no hypothesis fits
    divergence: Divergence | None = None
    stages: tuple[str, ...] = ()  # found wrong
    cleared: tuple[str, ...] = ()
    undecided: tuple[str, ...] = ()
    line: int | None = None  # its number
    file: str | None = None
    seen: tuple[str, ...] = ()  # what watching it showed, with that line's text
    input_state: Divergence | None = None

    def lines(self) -> Iterator[str]:
        yield self.what
        lists = {"At fault": self.stages, "Cleared": self.cleared, "Undecided": self.undecided}
        if any(lists.values()):
            yield " ".join(f"{k}: {', '.join(stages)}." for k, stages in lists.items() if stages)
        yield from (f"Likely cause: {c.text}" for c in self.causes if c.text[1:] != self.what[1:])
        if not self.causes and (self.divergence or self.stages):
            yield "No mistake that we tried reproduces this, so we will not guess at a cause."
        if self.input_state:
            yield from self.input_state.lines("Your input state departs from the definition")
        yield from self.seen
        if not self.causes:
            for stage in self.stages or self.undecided[:2]:
                yield f"Next, for the {stage}: {_NEXT_STEPS[stage]}"
        yield from ["Smallest failing input found:"] * bool(self.smallest_input)
        yield from (f"  {name:8}{value}" for name, value in self.smallest_input.items())
        if self.divergence:
            yield from self.divergence.lines()


@dataclass(repr=False)
class Report:
    submission: str
    cipher: str
    passed: dict[str, str] = field(default_factory=dict)  # function: what it passed
    failures: list[Failure] = field(default_factory=list)  # innermost first
    untested: list[str] = field(default_factory=list)
    obstacle: str | None = None  # why it could not be checked
    call: str | None = None  # how the code was called
    scope: str | None = None  # the part that was checked, if it is not the whole cipher
    student: str | None = None  # whose it is, if ciphers were assigned
    computes: str | None = None  # the other cipher that it turned out to be
    advice: str | None = None  # the option that would ask for that cipher

    @property
    def status(self) -> Status:
        if self.failures or self.computes:
            return "wrong"
        return "could not check" if self.obstacle else "pass"

    @property
    def ok(self) -> bool:
        return self.status == "pass"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.status]

    @property
    def causes(self) -> list[str]:
        """Return the codes of the causes."""
        return list(dict.fromkeys(c.code for failure in self.failures for c in failure.causes))

    @property
    def stages(self) -> list[str]:
        """Return the stages that were found wrong."""
        return [stage for stage in STAGES if any(stage in f.stages for f in self.failures)]

    def as_dict(self) -> dict[str, Any]:
        verdict = {"status": self.status, "ok": self.ok, "causes": self.causes}
        return verdict | {"stages": self.stages} | asdict(self)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        alone = f", for {self.scope} alone" if self.ok and self.scope else ""
        alone += f". It computes {self.computes}: {self.advice}." if self.advice else ""
        lines = [f"{self.submission}, checked as {self.cipher}: {self.status.upper()}{alone}"]
        lines += [_indent(self.student, "student  ")] if self.student else []
        if self.computes and not self.advice:
            lines.append(_indent(f"It computes {self.computes}.", "NOT OWN  "))
        lines += self.obstacle.splitlines() if self.obstacle else []
        lines += [_indent(self.call, "called   ")] if self.call else []
        lines += [_indent(f"{name}: {what}", "passed   ") for name, what in self.passed.items()]
        told: list[Failure] = []
        for failure in self.failures:
            alike = (f for f in told if (f.causes, f.seen) == (failure.causes, failure.seen))
            if (failure.causes or failure.seen) and (same := next(alike, None)):
                lines.append(f"FAILED   {failure.function}: in the same way as {same.function}")
                continue
            told.append(failure)
            lines.append(f"FAILED   {failure.function}")
            lines += [_indent(line) for line in failure.lines()]
        lines += [_indent(text, "untested ") for text in self.untested]
        # Names and messages come from the submission, and must not steer a terminal.
        return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", "\n".join(lines))

    def _repr_html_(self) -> str:
        colour = ("#009E73", "#D55E00", "#8A8A8A")[self.exit_code]
        style = f"border-left: 4px solid {colour}; margin: 0; padding-left: 0.8em; {UNWRAPPED}"
        return f'<pre style="{style}">{html.escape(repr(self))}</pre>'


def _indent(text: str, lead: str = " " * 9) -> str:
    first, *laid_out = text.splitlines() or [""]
    if first.startswith(" "):
        return lead + textwrap.indent(text, " " * 9)[9:]
    wrapped = textwrap.fill(first, 96, initial_indent=lead, subsequent_indent=" " * 9)
    return "\n".join([wrapped, *(" " * 9 + line for line in laid_out)])
