"""From the best call of one function to a verdict, if what we saw is enough for one.

Code is wrong only on a call that is shown to fit, or for a fault that no call of ours could cause.
"""

import re
from dataclasses import dataclass, replace
from itertools import product

from salsalab.handin.calls import LIBRARY, PROMPTED, Misbehaved
from salsalab.spec.variant import Variant
from salsalab.spec.words import to_words
from salsalab.verify import hints
from salsalab.verify.attempts import WHOLE, Attempt
from salsalab.verify.bind import Search
from salsalab.verify.calls import Call
from salsalab.verify.definition import ON_WORDS, Case, nonce_sizes, swapped
from salsalab.verify.entry import WHOLE_RUN, Entry, Trial
from salsalab.verify.explain import blocks
from salsalab.verify.explain.failures import failed
from salsalab.verify.explain.follow import Course, Run, agreement
from salsalab.verify.explain.witness import own_secrets, witnessed
from salsalab.verify.judge import Judge
from salsalab.verify.report import OUTPUT, STREAM
from salsalab.verify.verdict import Verdict

_OWN_RUN = 250_000  # events
_ABOUT_TYPES = re.compile("raised (Type|Attribute)Error")


@dataclass
class Examination:
    search: Search
    attempt: Attempt
    patience: float
    is_helper: bool = False  # a function that has a verdict calls it
    is_outermost: bool = False  # nothing but the main program calls it
    is_asked_for: bool = False  # the user says that this is the cipher

    def verdict(self) -> Verdict | None:
        entry = self.attempt.entry
        if self.attempt.is_exact:
            return self._judged(entry)
        if self._is_doubtful(entry.call):
            return None
        is_stuck = self.attempt.outcome.error and self.attempt.outcome.error.is_costly
        if (
            (is_stuck and not entry.call.function.is_main)
            or not (run := self._run(entry))
            or not run.xors
        ):
            return self._unobserved(entry)
        entry, run, course = self._nearest(entry, run)
        if not (entry.is_declared or self._resembles(entry, run, course)):
            return self._unobserved(entry) if self.is_asked_for or self._has("state") else None
        if (
            course
            and entry.part == "crypt"
            and {*course.state} & {*to_words(entry.probe().message)}
        ):
            return None  # what we took for the message is something else
        if entry.part in ON_WORDS:
            entry = _as_part(entry, run)
        elif course:
            entry = self._with_own_secrets(entry, course)
        trial = entry.attempt(entry.probe())
        is_steady = not trial.error and (
            not entry.own or entry.attempt(trial.case).got == trial.got
        )
        if is_steady and trial.is_right:
            return self._judged(entry)
        if is_steady and (course or any(map(self._has, ("key", "stored", "state")))):
            message, place = entry.call.slot("message"), entry.result and entry.result.place
            is_apart = (
                message and str(message.place) != str(place).partition("/")[0]
            )  # or it is an output
            is_unmixed = len(trial.got) == len(trial.case.message) and self._has("key") and is_apart
            if entry.part == "crypt" and (
                self.attempt.fit >= 0.5 or is_unmixed or entry.is_declared
            ):
                return failed(entry, trial)
            if entry.part != "crypt" and self._is_shown(verdict := failed(entry, trial)):
                return verdict
        error = trial.outcome.error
        own_error = error if error and self._is_own(error) else None
        if entry.part in ON_WORDS or (own_error and entry.result):
            return failed(entry, trial) if own_error else None
        is_astray = entry.call.slot("key") and not (self._has("key") or entry.own)
        is_broken_off = (
            error and not entry.call.function.is_main and not (course and course.missing)
        )
        if not own_error and (is_astray or is_broken_off):
            return None
        return witnessed(entry, run, course, own_error)

    def _is_doubtful(self, call: Call) -> bool:
        """Return whether only a right answer could vouch for such a call."""
        setters = [function for function, _ in call.steps[:-1] if not function.returns]
        state = call.slot("state")
        is_overlaid = bool(state and state.parameter.holds == "object")
        return is_overlaid or any("^" in self.search.program.mentions(each) for each in setters)

    def _has(self, role: str) -> bool:
        return self.attempt.arrived.get(role, 0) > WHOLE

    def _is_shown(self, verdict: Verdict) -> bool:
        """What takes no message may return anything, so a result that differs is not enough."""
        assert verdict.failure
        stages, causes = set(verdict.failure.stages), verdict.failure.causes
        is_seen = verdict.is_reproduced if causes else bool(stages - {OUTPUT, STREAM})
        return self.is_asked_for or (is_seen and bool(stages))

    def _run(self, entry: Entry, case: Case | None = None) -> Run | None:
        events = _OWN_RUN if entry.call.function.is_main else WHOLE_RUN
        trace = entry.attempt(case or entry.probe(), events).outcome.trace
        return (
            Run(trace, entry.variant) if trace and blocks.can_be_modelled(entry.variant) else None
        )

    def _resembles(self, entry: Entry, run: Run, course: Course | None) -> bool:
        """Return whether this is our cipher, and not another, nor a helper that we misused."""
        missing = run.furthest()
        has_steps = bool(run.quarterrounds or (missing and missing.gate > 2))
        if entry.part in ON_WORDS:
            return self._has("state") and (has_steps or self.is_asked_for)
        constants = sum(run.appears(w) or run.appears(swapped(w)) for w in entry.constants)
        is_keyed = self._has("key") and not entry.call.form("key").endswith("words")
        is_whole = (
            entry.call.function.is_main or is_keyed or (self._has("key") and self._has("nonce"))
        )
        return constants > 1 or (
            is_whole and (has_steps or (self._has("nonce") and run.xors > 100))
        )

    def _variants(self, entry: Entry) -> list[Variant]:
        """Return the ciphers that it may be, with the one that it speaks of most first."""
        text = " ".join([*entry.program.texts, *entry.program.texts.values()])
        favourite = hints.favourite(entry.call.function, text)
        return sorted(self.search.options.variants, key=lambda variant: variant.family != favourite)

    def _nearest(self, entry: Entry, run: Run) -> tuple[Entry, Run, Course | None]:
        """Return the cipher and the reading that the trace is most like, and its course."""
        found, trial = [], entry.attempt(entry.probe())
        output = trial.keystream if self.attempt.fit >= 0.5 else b""
        for variant in self._variants(entry):
            each, seen = replace(entry, variant=variant), Run(run.trace, variant)
            right = each.state(each.probe())
            courses = blocks.their_states(seen, right, output) if len(right) == 16 else []
            if not entry.call.slot("key") and not entry.call.slot("state"):  # it may try several
                tried = sorted(map(seen.course, seen.states(right)), key=seen.is_fed_forward)
                courses = [course for course in tried[::-1] if not course.missing][-1:] or courses
                courses = [next((c for c in tried if seen.is_fed_forward(c)), c) for c in courses]
            likeness = 0, 0 if len(right) == 16 else seen.course(right, [[range(len(right))]]).steps
            if course := next(iter(courses), None):
                each = max(
                    each.readings(), key=lambda e: agreement(course.state, e.state(e.probe()))
                )
                likeness = (
                    min(course.rounds, 2) // 2,
                    agreement(course.state, each.state(each.probe())),
                )
            is_silent = not re.search("(?i)salsa|chacha", "".join(entry.program.texts.values()))
            found.append(
                ((*likeness, is_silent and bool(seen.quarterrounds)), (each, seen, course))
            )
        return max(found, key=lambda pair: pair[0])[1]

    def _with_own_secrets(self, entry: Entry, course: Course) -> Entry:
        """A key or a nonce is the code's own if it takes none, ignores ours, or hashes ours."""
        case, kept = entry.probe(), set()
        for role, most in ("key", 3), ("nonce", 1):  # words that one changed bit may reach
            if not (slot := entry.call.slot(role)):
                continue
            data, changed = getattr(case, role), 1
            other = case._replace(**{role: bytes([data[0] ^ 1]) + data[1:]})
            if self.attempt.arrived[role] < 0.4 and (run := self._run(entry, other)):
                states = [each.state for each in blocks.their_states(run, course.state, b"")]
                changed = sum(a != b for x in states[:1] for a, b in zip(x, course.state))
                is_read = (
                    any(map(run.appears, to_words(data)[1:])) and not entry.call.function.is_main
                )
                changed = changed or is_read or hints.suggests(slot.parameter, role)
                changed = changed * (slot.argument.form != "text")  # which it may tidy as it likes
            kept |= {role} if 0 < changed <= most else set()
        return entry if len(kept) == 2 else own_secrets(entry, course.state, kept)

    def _unobserved(self, entry: Entry) -> Verdict | None:
        """With no trace to go by, it is wrong if we can reproduce it, or if the call is certain."""
        trial = entry.attempt(entry.probe())
        if trial.outcome.error:
            return failed(entry, trial) if self._is_own(trial.outcome.error) else None
        is_certain = entry.is_declared or self.is_asked_for
        is_plausible = (
            self._has("key")
            or self._has("state")
            or not self.attempt.outcome.trace
            or trial.got == trial.case.message
        )
        if not entry.call.is_complete or not (is_certain or (entry.result and is_plausible)):
            return None
        if entry.part == "crypt" and trial.got == trial.case.message:
            is_plain = self.is_outermost and len(entry.call.steps) == 1
            return failed(entry, trial) if is_plain or is_certain else None
        verdicts: list[Verdict] = []
        for variant, size in product(
            self._variants(entry), dict.fromkeys([entry.call.nonce_size, 12])
        ):
            each = replace(entry, variant=variant, call=replace(entry.call, nonce_size=size))
            trial = each.attempt(each.probe())
            if verdicts and (trial.error or size not in nonce_sizes(variant)):
                continue
            verdicts.append(verdict := failed(each, trial))
            if verdict.is_reproduced and "other-cipher" not in verdict.codes:
                return verdict
        return max(verdicts, key=_passed_through) if is_certain else None

    def _is_own(self, error: Misbehaved) -> bool:
        """Return whether the code would fail so on any call, and not just on ours."""
        entry, call = self.attempt.entry, self.attempt.entry.call
        if error.code in ("missing", "refused"):
            return False
        if entry.is_declared or self.is_asked_for:
            return True
        has_run = self._has("key") and self.attempt.has_come_far
        if entry.program.language == "C":  # where a call of ours can break anything
            fits = self.attempt.fit >= 0.5 or not call.slot("message")
            return has_run and self._has("nonce") and fits and not error.is_deliberate
        first, forms = self.attempt.outcome.error, call.form("key") + call.form("nonce")
        is_plain = len(call.steps) <= 1 + bool(call.function.owner) and "integer" not in forms
        if not has_run and not (
            self.is_outermost and is_plain and first and first.line == error.line
        ):
            return False
        if "NameError" in error.text or (call.function.is_main and not call.function.parameters):
            return error.code == "exception"
        is_prompted = any(slot.parameter.holds in PROMPTED for slot in call.slots())
        if error.is_deliberate or is_prompted or not (call.is_complete or has_run):
            return False
        if error.code != "exception":
            return "MemoryError" not in error.text
        # An error that is about our arguments changes with them.
        here = (other.text for other in self.attempt.errors if other.line == error.line)
        texts = {re.sub("(IndexError).*", r"\1", text) for text in here}
        if not _ABOUT_TYPES.match(error.text):
            texts = {text for text in texts if not _ABOUT_TYPES.match(text)}
        elif "AttributeError" in error.text or not (has_run or "argument" in error.text):
            return False  # it may want an object of its own
        return len(texts) == 1 and len(self.attempt.errors) > 50

    def _judged(self, entry: Entry) -> Verdict:
        verdict = Judge(entry, self.search, self.is_helper).run(self.patience)
        mentions = entry.program.mentions(entry.call.function)
        trace = self.attempt.outcome.trace
        is_idle = bool(trace and trace.events) and self.attempt.arrived["any"] < 0.6
        if LIBRARY in mentions and (is_idle or "^" not in mentions):
            verdict.limits.insert(0, LIBRARY)
        return verdict


def _as_part(entry: Entry, run: Run) -> Entry:
    """How many words it xors says which part it is meant to be."""
    parts = ["core"] if run.xors > 40 else ["doubleround"] if run.xors > 20 else ON_WORDS[1:3]
    tried = [
        replace(entry, part=part) for part in (parts if entry.call.size == 64 else ON_WORDS[:1])
    ]
    state = entry.state(entry.probe())
    return max(
        tried, key=lambda e: run.course(state, blocks.model_of(e.variant, e.part).schedule).steps
    )


def _passed_through(verdict: Verdict) -> int:
    """Return how many words come out as they went in, plus a constant, if this is its cipher."""
    entry = verdict.entry

    def rest(trial: Trial) -> list[int]:
        block = to_words(trial.keystream[: len(trial.keystream) // 4 * 4])
        return [(word - x) % 2**32 for word, x in zip(block, entry.state(trial.case))]

    first, second = (rest(entry.attempt(entry.case(seed, 64))) for seed in range(2))
    return sum(a == b for a, b in zip(first, second))
