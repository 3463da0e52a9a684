"""One program, from its functions to a verdict on each that counts."""

import re
from contextlib import suppress
from dataclasses import replace

from salsalab.spec.variant import Variant
from salsalab.spec.words import to_words
from salsalab.verify.calls import Call, CannotCheck, Function, Misbehaved
from salsalab.verify.entry import Entry
from salsalab.verify.find import adapter
from salsalab.verify.find.candidates import Candidates, decrypts, looks_like_an_encryptor
from salsalab.verify.find.fitting import judge_near_misses
from salsalab.verify.find.probing import Probing, probe, with_forms
from salsalab.verify.find.shapes import (
    INNER_FUNCTIONS,
    is_named,
    stream_shapes,
    word_role,
    word_shapes,
)
from salsalab.verify.judge.helpers import as_a_part, stands
from salsalab.verify.judge.streams import StreamCheck
from salsalab.verify.judge.verdict import Verdict
from salsalab.verify.judge.words import check_words, examples, on_words
from salsalab.verify.options import Options
from salsalab.verify.run.programs import Program

ROLES = (*INNER_FUNCTIONS, "core", "block", "keystream", "crypt")  # from the inside out


class Examination:
    def __init__(self, program: Program, options: Options, is_given: bool = False) -> None:
        """With `is_given`, the program's first function is the one that the caller passed."""
        self.program, self.options = program, options
        self.verdicts: list[Verdict] = []
        self.untested: list[str] = []
        self.obstacle: str | None = None
        self._given = next(iter(program.functions), None) if is_given else None
        self._code = Candidates(program, options, self._given)
        self._probings: dict[Function, Probing] = {}

    def run(self, patience: float) -> "Examination":
        for name in filter(None, (self.options.core, self.options.crypt)):
            if self.program.language and not any(is_named(f, name) for f in self.program.functions):
                raise CannotCheck("\n".join([f"It has no function {name}.", *self.program.remarks]))
        streams, words = self._shapes()
        shapes = [*streams.values(), *(calls for _, calls in words.values())]
        self.program.prepare([call for calls in shapes for call in calls])
        self._judge_streams(streams, patience)
        self._judge_words(words)
        self.verdicts.sort(key=lambda verdict: ROLES.index(verdict.role))
        self._find_obstacle()
        self._drop_other_conventions()
        if not any(v.role not in INNER_FUNCTIONS or self._is_given(v) for v in self.verdicts):
            self.obstacle = self.obstacle or self._explain(next(iter(self._probings), None))
        if names := sorted({f.name for f in self._code.references if looks_like_an_encryptor(f)}):
            self.untested.append(f"{', '.join(names)}: a reference, which earns nothing")
        return self

    def other_cipher(self) -> str | None:
        """Which of the options' `others` the code computes, if it has not passed."""
        titles = {variant: title for title, variant in self.options.others}
        if not titles or not (self.obstacle or any(v.failure for v in self.verdicts)):
            return None
        streams, words = self._shapes()
        known, own = [*self.options.variants, *titles], self.options.variants
        for function in self._probings:
            with suppress(CannotCheck):
                exact = probe(self.program, streams[function], known).exact
                if exact and exact.variant not in own:
                    return titles[exact.variant]
        for function, (role, shapes) in sorted(words.items(), key=lambda f: -ROLES.index(f[1][0])):
            with suppress(CannotCheck):
                entry, is_exact = self._word_entry(function, role, shapes, known)
                if entry and is_exact and entry.variant not in own:
                    return f"the {role} of {titles[entry.variant]}"
        return None

    def _is_given(self, verdict: Verdict) -> bool:
        return verdict.entry.call.function == self._given

    def _variants(self, function: Function) -> list[Variant]:
        text = self.program.text_of(function)
        if len(self.options.variants) > 1 and (settled := [v.entry.variant for v in self.verdicts]):
            text += f" {settled[0].design.name}" * text.lower().count("a")
        return self.options.variants_for(function.name, text)

    def _shapes(self) -> tuple[dict[Function, list[Call]], dict[Function, tuple[str, list[Call]]]]:
        streams = {call.function: self.program.calls for call in self.program.calls}
        words = {}
        for function in self._code.functions:
            is_given = function == self._given or is_named(function, self.options.crypt)
            is_wanted = not (self.options.crypt or self._is_a_given_function)
            is_wanted = is_given or (is_wanted and not self._code.is_a_small_helper(function))
            shapes = stream_shapes(function, self._code.functions, self.options, is_given)
            if shapes and is_wanted and not is_named(function, self.options.core):
                streams[function] = shapes
            role = word_role(function, self.options, function == self._given)
            if role and (shapes := word_shapes(function, role, self.options, is_given)):
                words[function] = role, shapes
        return streams, words

    @property
    def _is_a_given_function(self) -> bool:
        return self._given is not None and not self._given.returns

    def _judge_streams(self, streams: dict[Function, list[Call]], patience: float) -> None:
        """Right answers first, since what they are built on, or wrapped in, needs no diagnosis."""
        order = sorted(
            streams,
            key=lambda f: (decrypts(f), streams[f][0].guesses, -len(self._code.reached_from(f))),
        )
        for function in order:
            if self._is_settled(function, streams[function]):
                continue
            try:
                found = probe(self.program, streams[function], self._variants(function))
            except CannotCheck as obstacle:
                self.program.remarks.insert(0, str(obstacle))
                continue
            self._probings[function] = found
            if found.exact:
                self.verdicts.append(StreamCheck(found.exact).run(patience))
        for function, found in self._probings.items():
            if found.exact or self._is_settled(function, streams[function], is_inexact=True):
                continue
            if verdict := judge_near_misses(found, self._variants(function)):
                self.verdicts.append(verdict)

    def _is_settled(self, function: Function, shapes: list[Call], is_inexact: bool = False) -> bool:
        """Whether a verdict on another function leaves nothing to learn from this one."""
        if any(shape.is_ours for shape in shapes) or self._code.is_asked_for(function):
            return False
        for verdict in self.verdicts:
            other = verdict.entry.call.function
            is_helper = function in self._code.reached_from(other)
            is_wrapper = other in self._code.reached_from(function)
            if verdict.role == "crypt" and (is_helper or decrypts(function) or shapes[0].guesses):
                return True
            if is_inexact and (is_helper or (is_wrapper and verdict.role == "crypt")):
                return True
        return False

    def _judge_words(self, words: dict[Function, tuple[str, list[Call]]]) -> None:
        """From the inside out, so that a fault is found in the smallest function that has it."""
        judged = {verdict.entry.call.function for verdict in self.verdicts}
        wrong: set[Function] = set()
        for function, (role, shapes) in sorted(words.items(), key=lambda f: ROLES.index(f[1][0])):
            if function in judged or (role != "core" and wrong & self._code.reached_from(function)):
                continue
            try:
                entry, is_exact = self._word_entry(function, role, shapes, self._variants(function))
            except CannotCheck as obstacle:
                self.program.remarks.insert(0, str(obstacle))
                continue
            is_vouched_for = any(not verdict.failure for verdict in self._users_of(function))
            if entry and (is_exact or not is_vouched_for):
                self.verdicts.append(verdict := check_words(entry, role))
                wrong |= {function} if verdict.failure else set()

    def _word_entry(
        self, function: Function, role: str, shapes: list[Call], variants: list[Variant]
    ) -> tuple[Entry | None, bool]:
        """The call that gives a right answer. Failing that, the likeliest that gives any."""
        answering, ours, idle = None, None, None
        given = examples(variants[0], role)[-1][0]
        right = {examples(variant, role)[-1][1]: variant for variant in reversed(variants)}
        calls = (pair for shape in shapes for pair in with_forms(self.program, shape))
        for _, call in sorted(calls, key=lambda pair: pair[0]):
            entry = Entry(self.program, call, variants[0])
            ours = ours or (entry if call.is_ours else None)
            try:
                got = to_words(on_words(entry, given).data)
            except Misbehaved as error:
                if error.is_costly or error.code == "waits-for-input":
                    break
                continue
            if got in right:
                return replace(entry, variant=right[got]), True
            if got == given:
                idle = idle or entry
            else:
                answering = answering or entry
        return answering or ours or idle, False

    def _users_of(self, function: Function) -> list[Verdict]:
        reached = self._code.reached_from
        return [v for v in self.verdicts if function in reached(v.entry.call.function)]

    def _find_obstacle(self) -> None:
        """An encrypting function that we could not call must not pass on the strength of others."""
        crypts = [v.entry.call.function for v in self.verdicts if v.role == "crypt"]
        stems = {_stem(function) for function in crypts}
        for function in filter(looks_like_an_encryptor, self._code.functions):
            reached = self._code.reached_from(function)
            if function in crypts or self._users_of(function) or reached & set(crypts):
                continue
            if self.options.crypt or self.options.core or self._is_a_given_function:
                continue
            if function in (v.entry.call.function for v in self.verdicts):
                continue
            uses_cipher = any(v.entry.call.function in reached for v in self.verdicts)
            if not uses_cipher and not re.search("crypt|salsa|chacha", function.short_name.lower()):
                continue
            if not crypts or _stem(function) in stems:
                self.obstacle = self._explain(function)
                return
            self.untested.append(f"{function.name}: we found no way to call it")

    def _explain(self, function: Function | None) -> str:
        probing = self._probings.get(function) if function else None
        return adapter.cannot_call(self.program, function, probing)

    def _drop_other_conventions(self) -> None:
        for verdict in [v for v in self.verdicts if v.failure]:
            users = self._users_of(verdict.entry.call.function)
            if lacking := _missing_module(verdict):
                self.obstacle = f"It needs a module that is not installed: {lacking}"
            is_whole_right = any(v.role == "crypt" and not v.failure for v in self.verdicts)
            if lacking or not (self._is_given(verdict) or stands(verdict, users, is_whole_right)):
                self.verdicts.remove(verdict)
            elif (users or self.obstacle) and not verdict.entry.call.is_ours:
                verdict.failure = as_a_part(verdict)
                if not verdict.failure:
                    self.verdicts.remove(verdict)


def _missing_module(verdict: Verdict) -> str:
    """A name may be unknown only because an import failed here, and not on its author's machine."""
    assert verdict.failure
    said = [*verdict.entry.program.remarks, verdict.failure.what]
    is_lost = re.search("raised (NameError|ModuleNotFound)", verdict.failure.what)
    return next((text for text in said if is_lost and "No module named" in text), "")


def _stem(function: Function) -> str:
    return re.sub(r"_?v?\d+$", "", function.name.lower())
