"""What all checkers share. They never raise, so Run All passes with the exercises unsolved."""

import functools
import html
import json
import math
import operator
import os
import re
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NoReturn

from salsalab.toolchain.alarm import alarm
from salsalab.verify.report import UNWRAPPED

PATIENCE = 10.0  # seconds of work for the processor, so a busy machine does not shorten it
LOG = "SALSALAB_VERDICTS"  # `salsalab grade` sets this variable to a file, to collect the verdicts
RESTARTED = "If a cell above defines it, the kernel has forgotten that cell or never ran it"
_GREY = "#8A8A8A"
# A hint may quote a string, such as a bad decryption, whose backticks are data.
_STRING_OR_CODE = re.compile(r"""`([^`]+)`|(?<![\w`])b?(['"])(?:\\.|(?!\2).)*\2""")

Outcome = Literal["Correct", "Not yet", "Your turn", "Not checked"]


@dataclass(frozen=True, repr=False)
class Verdict:
    outcome: Outcome
    message: str  # one line of prose; any further lines are laid out already

    @property
    def ok(self) -> bool:
        return self.outcome == "Correct"

    @property
    def attempted(self) -> bool:
        return self.outcome != "Your turn"

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"{self.outcome}. {self.message}"

    def _repr_html_(self) -> str:
        colour = {"Correct": "#009E73", "Not yet": "#D55E00"}.get(self.outcome, _GREY)
        return as_html(repr(self), colour)


def as_html(message: str, colour: str = _GREY) -> str:
    """Return the message beside a coloured rule, with its `code` in the typeface for code."""
    style = f"border-left: 4px solid {colour}; padding: 0.3em 0.8em; white-space: pre-wrap"
    prose, _, rest = html.escape(message, quote=False).partition("\n")
    prose = _STRING_OR_CODE.sub(lambda m: f"<code>{m[1]}</code>" if m[1] else m[0], prose)
    listing = f'<pre style="{UNWRAPPED}">{rest}</pre>' if rest else ""
    return f'<div style="{style}">{prose}{listing}</div>'


class Hint(Exception):
    """Raised inside a checker to tell the reader what is wrong."""


class NotChecked(Exception):
    """Raised inside a checker that cannot tell whether the answer is right."""


def expect(condition: object, hint: str) -> None:
    if not condition:
        raise Hint(hint)


def compare(
    got: Any,
    right: Any,
    mistakes: Iterable[tuple[Any, str]],
    otherwise: str,
    same: Callable[[Any, Any], object] = operator.eq,
) -> None:
    """Expect the right result. Each known mistake is the result that it leads to, and its hint."""
    if same(got, right):
        return
    for wrong, hint in mistakes:
        expect(not same(got, wrong), hint)
    raise Hint(otherwise)


def within(share: float = 1e-6, *, distance: float = 0) -> Callable[[float, float], bool]:
    """A `same` for numbers that may have been rounded."""
    return functools.partial(math.isclose, rel_tol=share, abs_tol=distance)


def checker(judge: Callable[..., str]) -> Callable[..., Verdict]:
    """Wraps a function that raises `Hint` for a wrong answer and returns a remark for a right one.

    An answer that is all `...`, or that raises NotImplementedError, has not been attempted.
    """

    @functools.wraps(judge)
    def check(*answers: Any, **named: Any) -> Verdict:
        verdict = reach_verdict(*answers, **named)
        if log := os.environ.get(LOG):
            with Path(log).open("a", encoding="utf-8") as file:
                name = f"{judge.__module__.rpartition('.')[2]}.{judge.__name__}"
                print(json.dumps([name, verdict.outcome, verdict.message]), file=file)
        return verdict

    def reach_verdict(*answers: Any, **named: Any) -> Verdict:
        parts = [*answers, *named.values()]
        try:
            if all(part is ... for part in parts):
                raise NotImplementedError
            limit = alarm(PATIENCE, _give_up, processor_time=True)
            with limit if any(map(callable, parts)) else nullcontext():
                return Verdict("Correct", judge(*answers, **named))
        except NotImplementedError:
            return Verdict("Your turn", "Fill in the cell and run it again.")
        except NotChecked as obstacle:
            return Verdict("Not checked", str(obstacle))
        except (Hint, _OutOfTime) as hint:
            return Verdict("Not yet", str(hint))
        except Exception as error:
            if advice := restart_advice(error):
                return Verdict("Not checked", advice)
            return Verdict("Not yet", f"Trying your answer raised {type(error).__name__}: {error}")

    return check


def restart_advice(error: BaseException | None) -> str | None:
    """Return what to do about an unknown name or magic, or None for any other error."""
    if type(error) is NameError:  # its subclass, UnboundLocalError, is a fault in the code
        unknown = f"The {error}."
    elif re.match(r"Cell magic `.*` not found", str(error)):
        unknown = str(error)
    else:
        return None
    return (
        f"{unknown} {RESTARTED}, as after a restart: choose Run ▸ Run All Above Selected Cell "
        "(or Run All Cells), and try again. Otherwise, check its spelling."
    )


class _OutOfTime(BaseException):
    """Not an Exception, so that the answer's own `except Exception` cannot swallow it."""


def _give_up() -> NoReturn:
    raise _OutOfTime(
        f"Your answer was stopped after {PATIENCE:g} s. "
        "Look for a loop that never ends, or a number that grows without limit."
    )
