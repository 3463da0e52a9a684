"""Judging an entry whose call is known, by trying it as it would really be used."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, product

from salsalab.handin.trace import GLANCE
from salsalab.spec.words import to_bytes
from salsalab.verify import counters
from salsalab.verify.bind import Search
from salsalab.verify.calls import Argument, Call
from salsalab.verify.definition import ON_WORDS, Case, block_size, counter_bits, subkey_state
from salsalab.verify.entry import WHOLE_RUN, Entry, Trial
from salsalab.verify.explain.failures import failed
from salsalab.verify.explain.follow import Run
from salsalab.verify.pasted import PastedProgram
from salsalab.verify.verdict import ONE_MESSAGE, Verdict

# Every length to a block, both sides of each vector width, and a counter past 8 bits.
LENGTHS = [*range(67), *(64 * n + d for n in (2, 3, 4, 8, 16) for d in (-1, 0, 1)), 16_500]
LONG = (64 << 16) + 200  # a counter past 16 bits
_STARTS_AGAIN = "a second message: the object starts again at each call, and so reuses keystream"
_SKIPS = "a message in pieces that end inside a block: each call starts a new block"


class Judge:
    def __init__(self, entry: Entry, search: Search, is_helper: bool) -> None:
        """A helper is spared what its callers may never ask of it."""
        self.entry, self.search, self.is_helper = entry, search, is_helper
        self.verdict = Verdict(entry)
        self.size = block_size(entry.variant)
        self.longest = self.last_block = self.tried = 0
        self.declined: list[Trial] = []
        self.key_sizes = [entry.call.key_size]
        self.seconds = 0.0  # for one block

    def run(self, patience: float) -> Verdict:
        entry, verdict = self.entry, self.verdict
        trials = self._on_words() if entry.part in ON_WORDS else self._on_streams(patience)
        if isinstance(entry.program, PastedProgram):
            trial = entry.attempt(entry.probe(len(entry.program.answer)))
            passed = Verdict(
                entry,
                "one input",
                ["the input that --ask prints"],
                ["every input but the one that --ask prints"],
            )
            return passed if trial.is_right else failed(entry, trial)
        for each, trial in trials:
            if not trial.is_right or trial.flaw:
                return failed(each, trial)
            self.tried += 1
            self.longest = max(self.longest, len(trial.case.message))
            self.last_block = max(self.last_block, trial.case.counter)
        verdict.entry, verdict.passed = self.entry, f"{self.tried} inputs"
        if entry.part not in (*ON_WORDS, "subkey"):
            self._note_limits()
        return verdict

    def _on_words(self) -> Iterator[tuple[Entry, Trial]]:
        count, top = self.entry.call.size // 4, (1 << self.entry.variant.word_bits) - 1
        inputs = [[0] * count, [1] + [0] * (count - 1), *([n] * count for n in (top, top // 2 + 1))]
        rng = random.Random(0)  # these drive the first sums to 0 and to ffffffff
        inputs += [rng.choices([0, 0, 1, top, top // 2 + 1], k=count) for _ in range(20)]
        cases = [Case(b"", b"", to_bytes(words)) for words in inputs]
        for case in [*(self.entry.case(seed, 0) for seed in range(8)), *cases]:
            yield self.entry, self.entry.attempt(case)

    def _on_streams(self, patience: float) -> Iterator[tuple[Entry, Trial]]:
        yield self.entry, (first := self.entry.attempt(self.entry.probe()))
        self.seconds = first.outcome.seconds
        counted = counters.counted(self.entry, self.search)
        self.entry = counted[0] if counted else counters.without_counter(self.entry)
        yield from self._lengths(bool(counted))
        entry = self.entry
        sample = entry.case(0, min(self.longest, 2 * self.size + 2))
        yield from self._each(entry, (sample._replace(key=k, nonce=n) for k, n in entry.secrets()))
        one = sample._replace(message=sample.message[: self.size])
        yield from self._each(entry, (one._replace(key=key) for key in _edge_keys(entry)))
        for each in counted:
            yield from self._each(each, counters.cases(each, sample, self.is_helper))
        if not self.is_helper:
            yield from counters.ignored(entry, sample) if not (counted or entry.own) else ()
            for layout, events in product(_layouts(entry), (0, 1)):  # an optimiser may hide a fault
                yield entry, entry.attempt(sample._replace(layout=layout), events)
            yield from self._pieces()
            yield from self._other_sizes(len(sample.message))
            yield from self._long(patience)

    def _attempt(self, entry: Entry, case: Case) -> Trial:
        """Slow code is given time in proportion."""
        allowed = entry.program.timeout + 5 * self.seconds * len(case.message) / self.size
        return entry.attempt(case, timeout=allowed)

    def _each(self, entry: Entry, cases: Iterable[Case]) -> Iterator[tuple[Entry, Trial]]:
        """Yield the trials, but for those that the code may decline."""
        for case in cases:
            error = (trial := self._attempt(entry, case)).error
            if error and (error.is_deliberate or case.counter > 2**31):
                self.declined.append(trial)
            elif case.message or not error:
                yield entry, trial

    def _lengths(self, has_counter: bool) -> Iterator[tuple[Entry, Trial]]:
        entry, call = self.entry, self.entry.call
        if entry.part == "block" and entry.attempt(entry.case(0, 200)).is_right:
            self.entry = entry = replace(entry, part="keystream")  # it gives a stream to draw on
        if entry.has_one_size:
            return
        if entry.part == "crypt" and not call.slot("length") and not entry.is_declared:
            two = entry.case(0, 2 * self.size)
            moves_on = has_counter or (
                self._keeps_state() and _differs(entry.attempt(two._replace(piece=self.size)))
            )
            whole = entry.attempt(two)
            if moves_on and (whole.error or whole.got == whole.expected[: self.size]):
                self.entry = replace(entry, is_blockwise=True)
                return
        in_words = any("word" in call.form(role) for role in ("message", "length"))
        unit = 64 if call.form("length") == "blocks" else 4 if in_words else 1
        self.verdict.limits += ["whole blocks"] * (unit == 64)
        most = counters.largest(call.slot("length")) // (8 if call.form("length") == "bits" else 1)
        lengths = [
            n for n in LENGTHS[: -1 if self.is_helper else None] if n % unit == 0 and n <= most
        ]
        yield from self._each(entry, (entry.case(0, length) for length in lengths))

    def _keeps_state(self) -> bool:
        entry, (*earlier, (_, last)) = self.entry, self.entry.call.steps
        given = {argument.role for argument in last}
        is_overwritten = entry.result and entry.result.place.startswith(("self", "context"))
        has_more = entry.result and (entry.result.before or entry.result.after)
        takes_pieces = "message" in given or not entry.call.slot("message")
        return (
            bool(earlier)
            and takes_pieces
            and not (given & {"key", "nonce", "counter"} or is_overwritten or has_more)
        )

    def _pieces(self) -> Iterator[tuple[Entry, Trial]]:
        """An object may go on, or go on at its next block. If it starts again, it gets a scope."""
        entry, verdict = self.entry, self.verdict
        is_whole = entry.has_one_size or verdict.limits or "word" in entry.call.form("message")
        sizes = [self.size] if is_whole else [self.size, 23]
        cases = [entry.case(0, 4 * size)._replace(piece=size) for size in sizes]
        for _, trial in self._each(entry, cases if self._keeps_state() else ()):
            stream = entry.expected(trial.case._replace(message=bytes(4 * self.size)))
            blocks = [stream[at:][: trial.case.piece] for at in range(0, len(stream), self.size)]
            if trial.keystream == stream[: self.size] * 4:
                verdict.limits += [ONE_MESSAGE] * (entry.part != "block")
                verdict.untested += [_STARTS_AGAIN] * (entry.part != "block")
                return
            if trial.keystream == b"".join(blocks) and not trial.is_right:
                verdict.untested.append(_SKIPS)
            else:
                yield entry, trial

    def _other_sizes(self, length: int) -> Iterator[tuple[Entry, Trial]]:
        """One size of key is enough. Another must be right if the code provides for it."""
        entry, call = self.entry, self.entry.call
        others = [replace(call, key_size=n) for n in self.search.key_sizes if n != call.key_size]
        others += [replace(call, nonce_size=24)] * (
            24 in self.search.nonce_sizes and call.nonce_size in (8, 12)
        )
        for other in others if not entry.own else ():
            is_key = other.key_size != call.key_size
            for each in (replace(entry, call=one) for one in _with_other_numbers(other)):
                trial = each.attempt(each.case(0, length), WHOLE_RUN)
                if trial.is_right or (not trial.error and _is_offered(each, trial, is_key)):
                    yield from self._each(each, (each.case(seed, length) for seed in range(3)))
                    self.key_sizes += [other.key_size] * is_key
                    break

    def _long(self, patience: float) -> Iterator[tuple[Entry, Trial]]:
        entry = self.entry
        is_needed = self.last_block < 2**16 - 1 or entry.program.is_compiled
        if (
            patience
            and is_needed
            and self.longest == LENGTHS[-1]
            and counters.largest(entry.call.slot("length")) >= 8 * LONG
        ):
            forecast = entry.attempt(entry.case(0, 4096)).outcome.seconds * LONG / 4096
            trial = (
                entry.attempt(entry.case(0, LONG), timeout=patience)
                if forecast < patience
                else None
            )
            # Slow code, or code with a small buffer, may meet a limit here and yet be right.
            if trial and (
                not trial.error
                or (entry.is_declared and trial.error.code in ("crash", "out-of-bounds"))
            ):
                yield entry, trial
            else:
                self.verdict.limits.append(f"messages of up to {self.longest:,} bytes")

    def _note_limits(self) -> None:
        entry, verdict = self.entry, self.verdict
        sizes = "- and ".join(map(str, sorted(self.key_sizes)))
        verdict.passed = "its own key or nonce" if entry.own else f"{sizes}-byte keys"
        verdict.passed += f", messages of up to {self.longest:,} bytes"
        verdict.passed += f", counters up to {self.last_block:,}" * bool(self.last_block)
        verdict.limits += ["the key or nonce that it makes itself"] * bool(entry.own)
        verdict.limits += ["one block at a call"] * (entry.has_one_size and entry.part == "crypt")
        for trial in [trial for trial in self.declined if trial.case.message][:1]:
            case, said = trial.case, trial.error and trial.error.text
            where = f" from block {case.counter:,}" * bool(case.counter)
            verdict.untested.append(
                f"inputs that it declines, such as {len(case.message):,} bytes{where}: it {said}"
            )
            verdict.limits += ["the messages that it takes"] * (not case.counter and not case.piece)
        reached = (
            max(self.last_block + 2, self.longest // self.size)
            if self.last_block
            else self.longest // self.size
        )
        if reached <= 1:
            verdict.untested.append("blocks after the first: we found no way to ask for them")
        elif reached < 2**16:
            verdict.untested.append(
                "a counter past 16 bits: that takes a 4 MiB message, and patience for it"
            )
        if 1 < reached < 2**32 and counter_bits(entry.variant, entry.call.nonce_size) > 32:
            verdict.untested.append(
                "the counter's carry at block 2^32: an interface with no counter that wide would "
                "need a message of 256 GiB to reach it"
            )


def _differs(trial: Trial) -> bool:
    """Return whether its second block has a keystream of its own."""
    return not trial.error and trial.keystream[:64] != trial.keystream[64:]


def _layouts(entry: Entry) -> Iterator[str]:
    if entry.program.language == "C" and not entry.call.function.is_main:
        yield "at odd addresses"
        pair = [entry.call.slot(role) for role in ("message", "output")]
        if all(s and s.argument.form == "bytes" and not s.parameter.restricted for s in pair):
            yield "in place"


def _with_other_numbers(call: Call) -> Iterator[Call]:
    """Yield the call, and then with each fixed number changed: one may choose the size."""
    slots = [slot for slot in call.slots() if slot.argument.role in ("number", "key size")]
    ways = [Argument("number", "", n) for n in range(3)] + [
        Argument("key size", u) for u in ("bytes", "bits")
    ]
    return chain([call], (call.given(slot, way) for slot, way in product(slots, ways)))


def _is_offered(entry: Entry, trial: Trial, is_key: bool) -> bool:
    """Return whether the code was seen to treat this size in a way of its own."""
    if not (trace := trial.outcome.trace) or not trace.events:
        return False
    variant, case, run = entry.variant, trial.case, Run(trace, entry.variant)
    if not is_key:  # it makes a subkey if it does all the rounds, and adds nothing back
        course = run.course(subkey_state(variant, case.key, case.nonce))
        return course.rounds == variant.rounds and not run.is_fed_forward(course)
    own, other = (variant.constant_words(n) for n in (len(case.key), 48 - len(case.key)))
    mixed = dict(zip(variant.design.constants, other))
    state = tuple(mixed.get(i, word) for i, word in enumerate(entry.state(case)))
    used = {n for event in trace.events[:GLANCE] if event.kind in "+^" for n in (event.a, event.b)}
    return not variant.constants and (set(own) <= used or run.course(state).rounds > 1)


def _edge_keys(entry: Entry) -> Iterator[bytes]:
    """The first round adds key words to constants. These drive such sums to ffffffff and to 0."""
    constants, count = entry.variant.constant_words(), entry.call.key_size // 4
    words = [(total - word) % 2**32 for total in (-1, 0) for word in constants]
    if entry.variant.word_bits == 32:
        yield from (to_bytes([word] * count) for word in words)
