"""Judging code by a run that we can observe, when its answer is out of our reach."""

from dataclasses import replace

from salsalab.handin.calls import Misbehaved
from salsalab.handin.trace import SMALL
from salsalab.spec.words import INTEGERS, to_bytes, to_words
from salsalab.verify.definition import Case, each_word_reversed, first_difference, swapped, xor
from salsalab.verify.entry import WHOLE_RUN, Entry
from salsalab.verify.explain import blocks, lines
from salsalab.verify.explain.blocks import Diagnosis
from salsalab.verify.explain.follow import Course, Run
from salsalab.verify.explain.mistakes import after_the_rounds
from salsalab.verify.explain.model import Model
from salsalab.verify.explain.streams import CAUSES, last_line
from salsalab.verify.report import FEED_FORWARD, INPUT, OUTPUT, ROUNDS, STAGES, STREAM
from salsalab.verify.verdict import OWN_RUN, Verdict

_FEWEST_BYTES = 6  # of keystream: fewer might match by chance


def witnessed(
    entry: Entry, run: Run, course: Course | None, error: Misbehaved | None
) -> Verdict | None:
    """Return the verdict on one run, if it shows enough. `error` is a fault of the code's own."""
    case, call = entry.probe(), entry.call
    longer = entry.attempt(entry.probe(135), WHOLE_RUN).outcome
    if call.slot("message") and course and longer.trace and not longer.error:
        case, run = entry.probe(135), Run(longer.trace, entry.variant)
        course = course if (again := run.course(course.state)).steps < course.steps else again
    if course and not (course.missing or error or course.rounds > 2 or run.is_fed_forward(course)):
        return None  # it only tries a round or two out
    has_constants = course and {*entry.constants} & {*course.state, *map(swapped, course.state)}
    found, good = (
        _first_block(entry, case, run, course)
        if has_constants or run.xors > 60
        else (Diagnosis(()), 0)
    )
    what = "It was seen to go wrong."
    is_silent = longer.notes.get("spoke") == "0" and not (entry.result or call.function.is_main)
    if good and is_silent and call.slot("key") and call.slot("message") and course:
        line = lines.of_the_xor(run, course.end)
        error = Misbehaved("result", "encrypts the message, and then returns nothing", line=line)
    if error:
        found.misbehaved(error, None if error.line else last_line(entry, case))
        what = f"It {error.text}."
    if found.wrong or found.causes:
        failure = found.failure(entry.name, what, {})
        return Verdict(entry, failure=failure, rounds=found.rounds)
    may_hide_more = call.slot("message") and not good and not call.function.is_main
    if (
        not found.verdicts.get(ROUNDS)
        or may_hide_more
        or (longer.error and not call.function.is_main)
    ):
        return None
    seen = f"one run, in which it encrypts {good:,} bytes" if good else "one block, in one run"
    untested = (
        "other keys, nonces and lengths, and how its own become words: we could only observe it"
    )
    part = "crypt" if good else "block" if INPUT in found.stages else "core"
    return Verdict(replace(entry, part=part), seen, [OWN_RUN], [untested])


def _first_block(
    entry: Entry, case: Case, run: Run, course: Course | None
) -> tuple[Diagnosis, int]:
    """Return what its first block shows, and how many bytes it was seen to encrypt rightly."""
    found, variant = Diagnosis(STAGES), entry.variant
    fed = run.fed(b"")
    sums = [run.events[at].result for at in fed[1]] if fed else []
    if course and not course.missing:
        added = map(INTEGERS.add, course.words, course.state)
        sums = list(added) if run.is_fed_forward(course) else sums
    ended = course.words if course and not course.missing and not sums else sums
    since = max((run.first.get(word, 0) for word in ended[:1]), default=0)
    message, pad = _xored(run, since, to_bytes(ended), case.message)
    if (
        course
        and not pad
        and not {*variant.constant_words()} & {*course.state, *map(swapped, course.state)}
    ):
        found.stages, right = STAGES[1:3], course.state  # it only tries its core out
        blocks.diagnose(found, Model.of(variant), lambda _: right, to_bytes(ended), run)
        return found, 0
    number = case.counter + entry.first_block
    blocks.diagnose(
        found,
        Model.of(variant),
        lambda m: m.state(case.key, case.nonce, number),
        to_bytes(ended),
        run,
    )
    found.verdicts.pop(OUTPUT, None)
    if not pad or not course or found.verdicts.get(FEED_FORWARD) is False:
        return found, 0
    if not to_bytes(ended).startswith(pad[:_FEWEST_BYTES]):
        named = (h[0] for h in after_the_rounds() if len(h) == 1 and h[0].stage == OUTPUT)
        causes = [
            m.cause
            for m in named
            if m.changes["output"](to_bytes(ended)).startswith(pad[:_FEWEST_BYTES])
        ]
        found.blame(OUTPUT, *causes)
        found.seen.append(
            ("The block's words become bytes here", lines.of_the_output(run, ended, since))
        )
        return found, 0
    found.verdicts[OUTPUT] = True
    stream = (
        entry.expected(case._replace(message=bytes(len(pad))))
        if not found.wrong
        else to_bytes(ended)
    )
    good = first_difference(stream, pad)
    good -= good % 64 if good % 64 < 3 and good < len(pad) else 0  # by chance
    rest, is_decrypting = (
        pad[good:][:_FEWEST_BYTES],
        xor(message, pad).startswith(message[good:][:4]),
    )
    is_ours = case.message.startswith(message[: good + _FEWEST_BYTES])
    if good % 64 == 0 and len(rest) == _FEWEST_BYTES and not is_decrypting:
        stands_still = pad.startswith(rest)
        if stands_still or (is_ours and not found.wrong):
            found.blame(STREAM, *[CAUSES["counter-stands-still"]] * stands_still)
            found.seen.append(
                (
                    "Look first at this line, which has to do with the counter",
                    lines.of_the_counter(run, 0, course.start),
                )
            )
    return found, good


def _xored(run: Run, since: int, block: bytes, ours: bytes) -> tuple[bytes, bytes]:
    """Return the message and the keystream, from the xors that follow a block and use its bytes."""
    words = {*to_words(block), *to_words(each_word_reversed(block))}
    xors = [event for event in run.events[since:] if event.kind == "^"]
    by_words = [e for e in xors if {e.a, e.b} & words and e.a | e.b >= SMALL][:16]
    small = [event for event in xors if event.a | event.b < 256]
    sides = [bytes(event.a for event in small), bytes(event.b for event in small)]
    if len(by_words) >= 2 and len(sides[0]) < _FEWEST_BYTES:
        pad = to_bytes([e.a if e.a in words else e.b for e in by_words])
        message = xor(pad, to_bytes([e.result for e in by_words]))
        is_turned = ours.startswith(each_word_reversed(message[:8]))
        return (
            (each_word_reversed(message), each_word_reversed(pad)) if is_turned else (message, pad)
        )
    for message, pad in (sides, sides[::-1]):
        start = pad[:_FEWEST_BYTES]
        if len({*start}) > 3 and {*start} <= {*block}:
            return message, pad
    return b"", b""


def own_secrets(entry: Entry, state: tuple[int, ...], kept: set[str]) -> Entry:
    """Return the entry with the key, the nonce and the first block that this state holds.

    The roles in `kept` stay ours.
    """
    design, case = entry.variant.design, entry.probe()
    is_long = entry.variant.family == "chacha" and ("nonce" not in kept or len(case.nonce) == 12)
    counter, nonce_places = (
        (design.counter[:1], [design.counter[1], *design.nonce])
        if is_long
        else (design.counter, design.nonce)
    )
    key, nonce, count = (
        to_bytes([state[i] for i in places]) for places in (design.key, nonce_places, counter)
    )
    is_short = (
        key[:16] == key[16:]
        and design.short_key
        and state[list(design.constants)[1]] == design.short_key[1]
    )
    first = int.from_bytes(count, "little")
    if not any(nonce) and first >= 2**32:  # a nonce in the counter's place
        nonce, first = count, 0
    # A program may choose where to start. A function that we call without a counter may not.
    may_choose = (
        entry.call.function.is_main
        or first >= 2**16
        or (first == 1 and entry.variant.family == "chacha")
    )
    own = (
        case.key if "key" in kept else key[: 16 if is_short else None],
        case.nonce if "nonce" in kept else nonce,
    )
    return replace(entry, own=own, first_block=first * (may_choose and first < 2**63))
