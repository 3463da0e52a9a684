"""One program, from its functions to the verdicts that count, and what they leave open."""

import re
from dataclasses import dataclass, field, replace

from salsalab.handin.calls import LIBRARY, Function, Obstacle
from salsalab.handin.program import Program
from salsalab.spec.variant import Variant
from salsalab.verify import declared
from salsalab.verify.attempts import Attempt, attempt, recognised
from salsalab.verify.bind import THOROUGH, Search
from salsalab.verify.definition import ON_WORDS, PARTS
from salsalab.verify.examining import Examination
from salsalab.verify.explain.failures import failed
from salsalab.verify.options import Options
from salsalab.verify.verdict import OWN_RUN, Verdict

# As operators, or in the names of a library. A slip may have put another in an addition's place.
_OPERATIONS = r"[-+*|]|add", r"<<|>>|[%*]|ro[tlr]|s[lr]l|sh[lr]|shift", r"\^|[xe]or"
_PUBLISHED_ROUNDS = (8, 12)
_MOST_SEARCHES = 6  # thorough ones; a large project's other functions get shorter ones


@dataclass
class Conclusion:
    program: Program
    options: Options
    patience: float
    given: Function | None = None  # the one that the caller passed
    verdicts: dict[Function, Verdict] = field(default_factory=dict)
    unjudged: dict[Function, Attempt | None] = field(default_factory=dict)  # yet they may encrypt
    reduced: dict[Function, Variant] = field(default_factory=dict)  # right, at another count
    computes: str | None = None  # which of the options' `others`

    def users(self, function: Function) -> list[Verdict]:
        """Return the verdicts on the functions that call this one."""
        reach = self.program.reach
        return [
            v for f, v in self.verdicts.items() if function in reach(f) and f not in reach(function)
        ]

    def parts(self, function: Function) -> list[Verdict]:
        return [v for f, v in self.verdicts.items() if f in self.program.reach(function)]

    def run(self) -> "Conclusion":
        """From the outside in, since what has a verdict speaks for its parts."""
        functions = sorted(
            self._candidates(), key=lambda f: (f.is_main, -len(self.program.reach(f)))
        )
        for function in (f for f in functions if not f.is_main):  # the easy ones first
            self._decide(function, 0)
        searches = 0
        for function in (f for f in functions if f not in self.verdicts):
            is_settled = any(verdict.is_complete for verdict in self.users(function))
            is_wrapper = any(verdict.encrypts for verdict in self.parts(function))
            is_wrapper &= self.program.language == "Python" or len(function.parameters) < 4
            is_minor = is_wrapper or (searches >= _MOST_SEARCHES and not function.is_main)
            if self._is_asked_for(function) or not (
                is_settled or self._only_uses_verdicts(function)
            ):
                is_last = searches >= 3 * _MOST_SEARCHES and not function.is_main
                self._decide(function, 1 if is_last else THOROUGH // (5 if is_minor else 1))
                searches += 1
        self._find_idle_encryptors()
        self._keep_what_counts()
        return self

    def _is_asked_for(self, function: Function) -> bool:
        is_named = {function.name, function.short_name} & {self.options.core, self.options.crypt}
        return bool(is_named) or (function == self.given and not function.returns)

    def _candidates(self) -> list[Function]:
        """Return the functions that could compute the cipher, or a part of it."""
        program = self.program
        functions = [f for f in program.functions if not f.name.startswith("set ")]
        for name in filter(None, (self.options.core, self.options.crypt)):
            if program.language and not any(name in (f.name, f.short_name) for f in functions):
                raise Obstacle("\n".join([f"It has no function {name}.", *program.errors()]))
        mixing = list(filter(self._mixes, functions))
        if asked := list(filter(self._is_asked_for, functions)):
            return [*asked, *(f for f in mixing if any(f in program.reach(a) for a in asked))]
        return mixing or [f for f in functions if "+" in program.mentions(f)]

    def _mixes(self, function: Function) -> bool:
        """Return whether it seems to add, rotate and xor, or has that done for it."""
        mentions = self.program.mentions(function)
        said = " ".join(name for name in mentions if name not in self.program.names).lower()
        return LIBRARY in mentions or all(re.search(operation, said) for operation in _OPERATIONS)

    def _only_uses_verdicts(self, function: Function) -> bool:
        """Return whether it takes no data, and all its xors are in functions judged to encrypt."""
        reach = self.program.reach
        judged = [f for f, v in self.verdicts.items() if v.entry.part == "crypt" or v.failure]
        own = {function, *reach(function)} - {each for f in judged for each in (f, *reach(f))}
        takes_data = not function.is_main and (
            function.owner or any(p.holds != "line" for p in function.parameters)
        )
        return bool(judged) and not takes_data and not any("^" in each.mentions for each in own)

    def _decide(self, function: Function, patience: int) -> None:
        """With no patience, only a right answer counts."""
        search, users = Search(self.program, self.options, function), self.users(function)
        is_asked_for = self._is_asked_for(function)
        try:
            best = search.run(patience, declared.calls(self.program, function, search))
        except Obstacle as obstacle:
            self.program.problems.append(str(obstacle))
            return
        is_worth_it = best and (
            best.is_exact
            or (
                patience
                and (is_asked_for or not any(v.passed and OWN_RUN not in v.limits for v in users))
            )
        )
        callers = (f for f in self.program.functions if f.parameters and not f.is_main)
        is_outermost = not any(function in self.program.reach(f) for f in callers if f != function)
        is_helper = any(
            v.entry.part == "crypt" and v.passed and {*v.limits} <= {LIBRARY} for v in users
        )
        each = best and Examination(
            search, best, self.patience, is_helper, is_outermost, is_asked_for
        )
        verdict = each.verdict() if each and is_worth_it else None
        if best and not (verdict and verdict.passed):
            titles = {
                v: title for title, v in self.options.others if v not in self.options.variants
            }
            if not self.computes and (other := recognised(best.entry, best.outcome, titles)):
                self.computes = (
                    f"the {other.part} of " * (other.part in ON_WORDS) + titles[other.variant]
                )
        if verdict:
            self.verdicts[function] = verdict
        elif patience and (function.parameters or function.owner) and not function.is_main:
            self.unjudged[function] = best
        if each and verdict and verdict.rounds and verdict.rounds % 2 == 0:
            variant, entry = replace(verdict.entry.variant, rounds=verdict.rounds), verdict.entry
            search = Search(self.program, replace(self.options, variants=(variant,)), function)
            again = attempt(self.program, entry.call, [variant], entry.is_declared)
            if (
                fewer := replace(each, search=search, attempt=again, patience=0).verdict()
            ) and fewer.passed:
                self.reduced[function] = variant

    def _find_idle_encryptors(self) -> None:
        """If nothing encrypts, a function that returns one of three arguments was meant to."""
        if not self.verdicts or any(v.entry.part == "crypt" for v in self.verdicts.values()):
            return
        program = self.program
        used = {each for f in program.functions if not f.is_main for each in program.reach(f)}
        for function in (f for f in program.functions if f not in used and not f.is_main):
            is_small = len(program.mentions(function)) < 12  # and so can do little harm
            if len(function.parameters) >= 3 and is_small and not self._mixes(function):
                self._decide(function, 1)
                self.unjudged.pop(function, None)
                if function in self.verdicts and self.verdicts[function].codes != ["no-xor"]:
                    del self.verdicts[function]

    def _keep_what_counts(self) -> None:
        wholes = [
            v for v in self.verdicts.values() if v.passed and v.entry.part not in ON_WORDS[:5]
        ]
        wholes = [verdict for verdict in wholes if not {LIBRARY, OWN_RUN} & {*verdict.limits}]
        for function, verdict in list(self.verdicts.items()):
            part, users = verdict.entry.part, self.users(function)
            is_beside_right = any(PARTS.index(v.entry.part) >= PARTS.index(part) for v in wholes)
            if (
                part == "rounds"
                and verdict.passed
                and not (users or wholes or self._adds_apart(function))
            ):
                core = replace(verdict.entry, part="core")
                self.verdicts[function] = failed(core, core.attempt(core.probe()))
            elif not verdict.failure or self._is_asked_for(function) or verdict.needs_counter:
                continue
            elif any(
                v.encrypts or (v.failure and v.is_complete and part != "crypt") for v in users
            ):
                del self.verdicts[function]  # its callers' verdicts speak for it
            elif verdict.is_mishap and any(v.entry.part == "crypt" for v in self.parts(function)):
                del self.verdicts[function]  # such as a test, or a menu
                self.unjudged |= (
                    {function: None}
                    if "result" not in verdict.codes and not function.is_main
                    else {}
                )
            elif (
                is_beside_right
                and function in self.reduced
                and self.reduced[function].rounds in _PUBLISHED_ROUNDS
            ):
                # It fails nothing, and earns nothing.
                self.verdicts[function] = Verdict(
                    replace(verdict.entry, part="rounds"), f"as {self.reduced.pop(function)}"
                )
            elif not function.is_main and (
                (wholes and part in ON_WORDS[:5]) or (is_beside_right and verdict.is_unexplained)
            ):
                del self.verdicts[function]  # such as an inverse, or an experiment
                self.unjudged |= {function: None} if part not in ON_WORDS[:5] else {}
        if all(verdict.entry.part in ON_WORDS for verdict in self.verdicts.values()):
            xoring = (
                f for f in self.program.functions if "^" in f.mentions and len(f.parameters) > 2
            )
            self.unjudged |= {
                f: None
                for f in xoring
                if f not in {*self.verdicts, *self.unjudged} and not f.is_main
            }
        self.unjudged = {f: best for f, best in self.unjudged.items() if not self.users(f)}

    def _adds_apart(self, rounds: Function) -> bool:
        """Return whether some other function might do the feed-forward."""
        others = set(self.program.functions) - {rounds, *self.program.reach(rounds)}
        return any(
            "+" in f.mentions for f in others if f.parameters or rounds in self.program.reach(f)
        )
