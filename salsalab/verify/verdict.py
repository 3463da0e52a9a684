"""What was found of one function."""

from dataclasses import dataclass, field

from salsalab.verify.entry import Entry
from salsalab.verify.report import INPUT, Failure

OWN_RUN, ONE_MESSAGE = "its own run", "one message to an object"


@dataclass
class Verdict:
    entry: Entry
    passed: str = ""  # what it was shown right on
    limits: list[str] = field(default_factory=list)  # why a pass is not for the whole cipher
    untested: list[str] = field(default_factory=list)
    failure: Failure | None = None
    is_reproduced: bool = False  # a model with its mistakes gives its block
    needs_counter: bool = False  # it fails only from a later block on
    rounds: int | None = None  # its count, if that is its only mistake

    @property
    def codes(self) -> list[str]:
        return [cause.code for cause in self.failure.causes] if self.failure else []

    @property
    def is_complete(self) -> bool:
        """Return whether its parts could tell us no more."""
        return bool(self.failure.stages) if self.failure else not self.limits

    @property
    def is_mishap(self) -> bool:
        """Return whether it failed with no answer to go by, and so may have another purpose."""
        if not self.failure or "NameError" in self.failure.what:
            return False
        return not (self.failure.stages and self.failure.smallest_input)

    @property
    def is_unexplained(self) -> bool:
        """Return whether its failure might, beside a right version, be that of a call of ours."""
        stages = self.failure.stages if self.failure else ()
        is_suspect = INPUT in stages if self.entry.part == "crypt" else True
        return is_suspect and not self.is_reproduced

    @property
    def encrypts(self) -> bool:
        """Return whether calling it showed it to be the whole cipher."""
        return self.entry.part == "crypt" and not self.failure and not self.limits
