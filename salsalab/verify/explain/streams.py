"""Explaining a trial that failed: its first block, then what joins the blocks to the message."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

from salsalab.handin.c.program import UNWRITTEN
from salsalab.handin.trace import Line
from salsalab.spec.words import to_words
from salsalab.verify.definition import ON_WORDS, Case, Words, first_difference, xor
from salsalab.verify.entry import WHOLE_RUN, Entry, Trial
from salsalab.verify.explain import blocks, lines, machine, mistakes
from salsalab.verify.explain.blocks import Diagnosis, can_be_modelled
from salsalab.verify.explain.follow import Run
from salsalab.verify.explain.mistakes import making
from salsalab.verify.explain.model import Model
from salsalab.verify.explain.search import Observation
from salsalab.verify.report import FEED_FORWARD, ROUNDS, STAGES, STREAM, Cause

_TEXTS = {
    "dropped-partial-block": "the end of the message is left out: a last, partial block needs "
    "xoring too.",
    "overrun-partial-block": "the last block is treated as whole even when the message ends "
    "inside it. Stop at its length.",
    "stale-partial-block": "the last, partial block reuses the keystream of the one before.",
    "first-block-only": "it stops after the first block. A longer message needs a loop.",
    "counter-stands-still": "the counter never moves, so every block is xored with the same "
    "keystream.",
    "counter-ignored": "it starts at block 0 whatever counter it is given. If the code takes no "
    "counter, an adapter for --run should answer '?' unless COUNTER is 0.",
    "keystream-reused": "a later call starts again at the beginning of the block that the last one "
    "ended in, so keystream is used twice.",
    "no-xor": "the message is not xored with the keystream: it returns one of the two.",
    "not-xor": "the message is added to the keystream, or joined to it otherwise than by xor.",
    "message-offset": "every block of keystream is xored with the first 64 bytes of the message.",
    "half-blocks": "it moves to the next block too soon. Each block gives 64 bytes.",
    "output-fed-back": "a block's result becomes the next block's state. Each block must start "
    "afresh from the key.",
    "unsteady": "the same call gives different results. Is something left unset, kept from the "
    "last call, or drawn at random?",
    "changed-input": "it changes an argument that its caller may still need.",
    "needs-alignment": "it fails only if a buffer starts at an odd address. Use unaligned loads "
    "and stores, such as _mm_loadu_si128, or memcpy.",
    "not-in-place": "it fails only if the output is the message's own buffer. Read each byte "
    "before writing it, or declare the two pointers restrict.",
}
CAUSES = {code: Cause(code, text) for code, text in _TEXTS.items()}
_JOINS: list[Callable[[int, int], int]] = [
    int.__add__,
    int.__sub__,
    int.__rsub__,
    int.__or__,
    int.__and__,
]


def diagnose(entry: Entry, failed: Trial) -> Diagnosis:
    """Return what is wrong, going by this trial and by a few like it."""
    stages = (
        STAGES
        if entry.part not in ON_WORDS
        else (ROUNDS, FEED_FORWARD)[: 1 + (entry.part == "core")]
    )
    found, error = Diagnosis(stages[: 4 if entry.part == "subkey" else None]), failed.error
    if error and (error.is_costly or error.code == "waits-for-input"):
        found.misbehaved(error, last_line(entry, failed.case))
        return found
    if failed.flaw and failed.is_right:
        found.blame(
            FEED_FORWARD if failed.flaw == "wide" else STREAM,
            mistakes.NO_MASK if failed.flaw == "wide" else CAUSES["changed-input"],
        )
        return found
    if failed.case.layout:
        found.blame(
            STREAM,
            CAUSES["not-in-place" if failed.case.layout == "in place" else "needs-alignment"],
        )
        found.seen += [(f"It {error.text} here", error.line)] if error else []
        return found
    size = entry.call.size
    single = Case(
        *failed.case[:2],
        failed.case.message if entry.part in ON_WORDS else entry.case(0, size).message,
    )
    trials = [entry.attempt(case) for case in (entry.probe(), entry.case(0, size), single)]
    if not trials[0].error and entry.attempt(trials[0].case).got != trials[0].got:
        found.causes.append(CAUSES["unsteady"])
        trials = [replace(trials[0], got=b"")]
    first = min(trials, key=lambda trial: (bool(trial.error), trial.is_right))
    run = observed(entry, first)
    if entry.part == "crypt" and (code := _mixing(entry, first)) is not None:
        found.blame(STREAM, *[CAUSES[code]] if code else [])
        first = replace(first, got=b"")
    if entry.part in ("keystream", "crypt") and first.keystream in _part_blocks(entry, first.case):
        found.verdicts |= dict.fromkeys(STAGES[:-1], True)
        found.blame(STREAM, CAUSES["half-blocks"])
        return found
    if first.is_right:
        found.verdicts |= dict.fromkeys(STAGES[:-1], True)
        found.model = Model.of(entry.variant) if can_be_modelled(entry.variant) else None
        found.course = run.course(entry.state(first.case)) if run and found.model else None
    elif can_be_modelled(entry.variant):
        controls = [
            Observation(partial(_state, entry, t.case), _block(entry, t))
            for t in trials
            if t.is_right
        ]
        model = blocks.model_of(entry.variant, entry.part)
        blocks.diagnose(
            found, model, partial(_state, entry, first.case), _block(entry, first), run, controls
        )
        if entry.part in ON_WORDS[:4]:
            found.verdicts[ROUNDS] = False
    if entry.part in ("block", "keystream", "crypt") and len(first.got) >= 8:
        _stream(found, entry, first, failed)
    found.is_reproduced &= bool(found.model is None or found.model.rounds or entry.part == "crypt")
    found.rounds = found.rounds if len(found.causes) == len(found.wrong) == 1 else None
    if (
        error
        and not any(cause.code == "overrun-partial-block" for cause in found.causes)
        and ("It was at this line", error.line) not in found.seen
    ):
        found.misbehaved(error, None if error.line else last_line(entry, failed.case))
    return found


def observed(entry: Entry, trial: Trial) -> Run | None:
    """Return the trace of this trial, if observing it does not change what it does."""
    again = entry.attempt(trial.case, WHOLE_RUN)
    is_same = again.got == trial.got or not trial.got
    trace = again.outcome.trace
    return (
        Run(trace, entry.variant) if trace and is_same and can_be_modelled(entry.variant) else None
    )


def last_line(entry: Entry, case: Case) -> Line | None:
    trace = entry.attempt(case, WHOLE_RUN, timeout=1).outcome.trace
    return next(iter(trace.lines(trace.events[-1])[-1:]), None) if trace and trace.events else None


def _part_blocks(entry: Entry, case: Case) -> list[bytes]:
    """Return the first 64 bytes of keystream, if each block gave only 16 or 32."""
    stream = entry.expected(case._replace(message=bytes(256)))
    return [b"".join(stream[at:][:used] for at in range(0, 256, 64))[:64] for used in (16, 32)]


def _block(entry: Entry, trial: Trial) -> bytes:
    if entry.part == "subkey":
        return b""
    return (trial.got if entry.part in ON_WORDS else trial.keystream)[:64]


def _state(entry: Entry, case: Case, model: Model, block: int = 0) -> Words:
    if entry.part in ON_WORDS:
        return to_words(case.message)
    return model.state(case.key, case.nonce, case.counter + entry.first_block + block)


def _mixing(entry: Entry, trial: Trial) -> str | None:
    """Return the code of what is wrong with the way the message goes in, "" if unknown, or None."""
    message, got = trial.case.message, trial.got
    other = entry.attempt(trial.case._replace(message=message[::-1]))
    stream = xor(trial.expected, message)
    if got and got in (message, stream):
        return "no-xor"
    if trial.error or other.error or other.keystream[:8] == trial.keystream[:8]:
        return None
    joined = [bytes(join(m, s) % 256 for m, s in zip(message, stream)) for join in _JOINS]
    return "not-xor" if got in joined else ""


def _keystream(entry: Entry, model: Model, case: Case, count: int, start: int = 0) -> bytes:
    states = [_state(entry, case, model, start + n) for n in range(count)]
    return b"".join(map(model.finish, machine.after_rounds(model, states), states))


def _stream(found: Diagnosis, entry: Entry, first: Trial, failed: Trial) -> None:
    """Compare each of several trials with what the code's own first block leads one to expect."""
    is_alone, model = not found.wrong, found.model
    lengths = [] if entry.has_one_size else [320, 103, 1]
    cases = [
        first.case._replace(message=entry.probe(n).message if n < 135 else entry.case(0, n).message)
        for n in lengths
    ]
    trials = [entry.attempt(case) for case in cases] + [failed] * (
        failed.case not in (first.case, *cases)
    )
    theirs = trials[0].keystream if lengths and len(trials[0].got) >= 320 else first.keystream
    for trial in (each for each in trials if not (each.error and each.error.is_deliberate)):
        case = trial.case
        is_alike = case[:2] == first.case[:2] and not case.counter
        count = len(case.message) // 64 + 2
        stream = (
            _keystream(entry, model, case, count) if model and count < 300 else theirs * is_alike
        )
        if (
            trial.got == xor(case.message, stream[case.offset :])
            and len(stream) >= len(case.message)
            and (model or trial is not trials[0] or theirs[:64] != theirs[64:128])
        ):
            continue
        if (
            model
            and not trial.error
            and (counted := _counting(found, entry, model, trial, trials[0]))
        ):
            model = counted
            _point(found, entry, first, is_counter=True)
            continue
        code = next(
            (code for code, got in _outputs(entry, model, trial, stream) if got == trial.got), ""
        )
        if trial.error:
            is_partial = [bool(t.error and t.error.code == "out-of-bounds") for t in trials[:3]]
            code = "overrun-partial-block" * (is_partial == [False, True, True])
            if code:
                found.seen = [
                    *dict.fromkeys([*found.seen, (f"It {trial.error.text} here", trial.error.line)])
                ]
            else:
                found.misbehaved(trial.error)
        elif code or is_alone:
            is_counter = code.startswith(("counter", "output")) or (
                not code
                and len(trial.got) == len(case.message)
                and first_difference(trial.got, trial.expected) % 64 == 0
            )
            _point(found, entry, first, is_counter)
        if code or is_alone or trial.error:
            found.blame(STREAM, *[CAUSES[code]] if code else [])
        if not trial.error:
            return
    if model:
        found.verdicts.setdefault(STREAM, True)


def _point(found: Diagnosis, entry: Entry, first: Trial, is_counter: bool) -> None:
    case = (
        first.case if entry.has_one_size else first.case._replace(message=entry.probe(135).message)
    )
    run = observed(entry, entry.attempt(case))
    if run and found.course:
        course = run.course(found.course.state)
        later = (each.events[0] for each in run.quarterrounds if each.events[0] > course.end)
        if is_counter:
            line = lines.of_the_counter(run, 0, next(later, course.start))
            found.seen.append(("Look first at this line, which has to do with the counter", line))
        else:
            found.seen.append(
                ("The keystream meets the message here", lines.of_the_xor(run, course.end))
            )


def _counting(
    found: Diagnosis, entry: Entry, model: Model, trial: Trial, also: Trial
) -> Model | None:
    """Accept a mistake in counting that gives its wrong blocks, and return the model."""
    case = trial.case
    start = max(first_difference(trial.expected, trial.got) // 64 - 1, 0)
    theirs = trial.keystream[64 * start :][:320]
    if (
        len(trial.got) != len(case.message)
        or case.offset
        or case.piece % 64
        or (case.counter and trial.got == entry.expected(case._replace(counter=0)))
    ):
        return None
    counts = product(
        [None, *mistakes.in_the_count(case.counter)], [None, *mistakes.byte_orders("counter")]
    )
    for hypothesis in sorted((tuple(filter(None, pair)) for pair in counts), key=len)[1:]:
        changed = making(model, hypothesis)
        fits_both = (
            also.error
            or also.case[:2] != case[:2]
            or _keystream(entry, changed, also.case, 5).startswith(also.keystream[:320])
        )
        if fits_both and _keystream(entry, changed, case, 5, start).startswith(theirs):
            found.accept(hypothesis)
            return changed
    return None


def _outputs(
    entry: Entry, model: Model | None, trial: Trial, stream: bytes
) -> Iterator[tuple[str, bytes]]:
    """Yield what the call would return with each mistake in the loop, given the right `stream`."""
    case = trial.case
    message, length = case.message, len(case.message)
    right, whole = xor(message, stream), length - length % 64
    if case.counter and model:
        yield (
            "counter-ignored",
            xor(message, _keystream(entry, model, case._replace(counter=0), length // 64 + 1)),
        )
    if case.piece:
        starts = range(0, length, case.piece)
        yield (
            "keystream-reused",
            xor(message, b"".join(stream[at - at % 64 :][: case.piece] for at in starts)),
        )
    if len(stream) >= 64 and length >= 128:
        yield "counter-stands-still", xor(message, stream[:64] * length)
    if len(stream) >= length >= 128 and entry.part == "crypt":
        yield "message-offset", xor(message[:64] * length, stream[:length])
    cuts = {
        "first-block-only": [64] * (length >= 128),
        "dropped-partial-block": [whole, length - length % 32, length - length % 4, length - 1],
    }
    for code, cut in (
        (code, cut) for code, each in cuts.items() for cut in each if cut <= len(right)
    ):
        rest = length - cut
        yield from (
            (code, right[:cut] + end)
            for end in (b"", bytes([UNWRITTEN]) * rest, bytes(rest), message[cut:])
        )
    yield "overrun-partial-block", xor(message + bytes(-length % 64), stream)
    yield (
        "stale-partial-block",
        xor(message, stream[:whole] + (stream[whole - 64 : whole] if whole else bytes(64))),
    )
    if model and 64 < length < 1000:
        state, place = _state(entry, case, model), model.variant.design.counter[0]
        for feeds, step in product((True, False), (1, 0)):
            x, made = state, b""
            while len(made) < length:
                [z] = machine.after_rounds(model, [x])
                made += model.finish(z, x)
                words = to_words(made[-64:]) if feeds else z
                x = (*words[:place], (words[place] + step) % 2**32, *words[place + 1 :])
            yield "output-fed-back", xor(message, made)
