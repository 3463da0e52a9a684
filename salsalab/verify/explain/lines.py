"""The line of source at which each kind of fault shows in a trace."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile

from salsalab.handin.trace import SMALL, Line, line_in
from salsalab.verify.definition import Words, swapped
from salsalab.verify.explain.follow import Course, Missing, Run

_VERBS = {"add": "+", "sub": "-", "xor": "^"}
_LOOP = re.compile(r"(for|while)\b")
_STORES = ("=", "[]=", "move")


def _shared(first: Sequence[Line], second: Sequence[Line]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first, second))))


def chain(run: Run, at: int) -> list[Line]:
    return run.trace.lines(run.events[at])


def innermost(run: Run, events: Iterable[int]) -> Line | None:
    """Return the line of the first of these events."""
    return next((lines[-1] for at in events if (lines := chain(run, at))), None)


def of_a_step(run: Run, missing: Missing) -> tuple[str, Line | None]:
    """Return what the definition does at this step, and the line that does something else."""
    circuit, values = run.circuit, missing.values
    gate = circuit[missing.gate]
    operands = [value for i in gate.inputs if (value := values[i]) is not None]
    where = (
        f"in round {missing.round}, on words {tuple(missing.group)}"
        if missing.round
        else "in its first quarterround"
    )
    for number in gate.inputs:
        made = circuit[number - circuit.words] if number >= circuit.words else None
        value = values[number]
        if made and made.kind == "rotl" and value is not None and not run.appears(value):
            word, distance = values[made.inputs[0]] or 0, made.distance or 0
            said = f"{word:08x} rotated left by {distance} is {value:08x}"
            return f"{where}, {said}", _of_a_rotation(run, word, distance)
    for other in circuit.numbered():  # a rotation may have ended the quarterround before
        for value in (v for v in operands if other[1].kind == "rotl" and not run.appears(v)):
            word = (value >> (distance := other[1].distance or 0) | value << 32 - distance) % 2**32
            if run.appears(word):
                return f"{where}, {value:08x} is needed", _of_a_rotation(run, word, distance)
    symbol = _VERBS.get(gate.kind, gate.kind)
    said = f" {symbol} ".join(f"{value:08x}" for value in operands)
    said += f" is {values[circuit.words + missing.gate]:08x}" if missing.round else " is needed"
    later = [
        at
        for at in range(missing.since + 1, len(run.events))[:400]
        if run.events[at].kind in ("+", "^", "-", "*", "|", "&")
    ]
    later = [at for at in later if run.events[at].a | run.events[at].b >= SMALL]
    same = [
        at
        for value in operands[:1]
        for kind in "+^-*|&"
        for at in run.uses[kind, value]
        if {*run.events[at][1:3]} == {*operands}
    ]
    if same:  # the right words, wrongly joined
        return f"{where}, {said}", innermost(run, same)
    near = [at for at in later if run.events[at].kind == symbol]
    theirs = next(
        iter([at for at in near[:8] if {*run.events[at][1:3]} & {*operands}] + near), None
    )
    return f"{where}, {said}", None if theirs is None else _of_wrong_words(run, theirs, missing)


def _of_a_rotation(run: Run, word: int, distance: int) -> Line | None:
    made = run.first.get(word, 0)
    shifts = sorted(run.uses["<<", word] + run.uses[">>", word])
    amounts = [run.events[at].b for at in shifts]
    if {distance, 32 - distance} & {*amounts}:  # so the rotation itself is at fault
        return innermost(run, shifts)
    lines = [line for at in [*shifts[:1], made] for line in chain(run, at)[::-1]]
    named = (line for line in lines if amounts and re.search(rf"\b{amounts[0]}\b", line.text))
    return next(named, None) or _beside(run, shifts[0] if shifts else made, made)


def _beside(run: Run, at: int, earlier: int) -> Line | None:
    """Return the event's line in the function that also made an earlier one, and not a helper's."""
    lines, others = chain(run, at), chain(run, earlier)
    return lines[min(_shared(lines, others), len(lines) - 1)] if lines else None


def _of_wrong_words(run: Run, at: int, missing: Missing) -> Line | None:
    """A right quarterround on the wrong words is the fault of whatever chose them."""
    listed = run.quarterrounds
    number = next((n for n, each in enumerate(listed) if at in each.events), None)
    if number is None:
        return _beside(run, at, missing.since) if missing.gate else innermost(run, [at])
    own = listed[number]
    strays = set(own.inputs) - set(missing.values)
    moves = (
        i
        for i in range(at, 0, -1)[:200]
        if run.events[i].kind == "move" and run.events[i].result in strays
    )
    lines = chain(run, own.events[0])
    depths = [
        _shared(lines, chain(run, other.events[0]))
        for other in listed[max(number - 1, 0) : number + 2]
    ]
    call = _shared(lines, chain(run, own.events[-1])) - 1
    depth = max((depth for depth in depths if depth < len(lines)), default=call)
    is_unrolled = depth == call + 1
    return innermost(run, moves) or (
        innermost(run, [at]) if is_unrolled else next(iter(lines[depth:]), None)
    )


def of_a_state(run: Run, state: Words, right: Words, start: int) -> Line | None:
    """Return the line that made a wrong word, or else that put a word in the wrong place."""
    wrong = [word for word, wanted in zip(state, right) if word != wanted and word >= SMALL]
    for word in wrong if len({*wrong} & {*right}) < 2 else ():
        if word in right:
            continue
        for file, text in run.trace.texts.items():
            if found := re.search(rf"(?i)0x0*{word:x}|\b{word}\b", text):
                return line_in(run.trace.texts, file, text.count("\n", 0, found.start()) + 1)
        return innermost(run, [run.first[word]] if word in run.first else [])
    large = [word for word in state if word >= SMALL]
    stores = [
        at
        for at in range(start)
        if run.events[at].kind in _STORES and run.events[at].result in large
    ]
    by_line: dict[bytes, list[int]] = {}
    for at in stores:
        by_line.setdefault(run.events[at].stack, []).append(run.events[at].result)
    whole = [at for at in stores if by_line[run.events[at].stack][: len(large)] == large]
    parts = [
        at
        for at in stores
        if run.events[at].kind != "=" and not {*large} <= {*by_line[run.events[at].stack]}
    ]
    single = [at for at in parts if run.events[at].result in wrong]
    return innermost(run, [*single[::-1], *whole, *stores[::-1]])


def of_the_loop(run: Run, course: Course) -> Line | None:
    """Return the loop that repeats the rounds: the nearest one above the line that calls them."""
    lines = chain(run, course.start)
    for line in lines[: _shared(lines, chain(run, course.end)) + 1][::-1]:
        file = run.trace.file_of(line)
        above = (line_in(run.trace.texts, file, n) for n in range(line.number, 0, -1)[:40])
        inside = takewhile(
            lambda each: (
                not re.match(r"def |\w[\w\s*]+\(.*\)\s*\{?$|#\s*define", each.text)
                or _LOOP.match(each.text)
            ),
            above,
        )
        if loops := [each for each in inside if _LOOP.match(each.text)]:
            return next(
                (
                    each
                    for each in loops
                    if not re.search(r"<\s*(4|16)\b|\bin (?!range)", each.text)
                ),
                loops[0],
            )
    return None


def of_the_feed_forward(run: Run, course: Course) -> Line | None:
    words = {word for word in course.words if word >= SMALL}
    later = [
        at for at in range(course.end + 1, len(run.events))[:600] if {*run.events[at][1:3]} & words
    ]
    depth = _shared(chain(run, course.start), chain(run, course.end))
    sums = [at for at in later if run.events[at].kind in ("+", "^", "-")]
    return innermost(
        run, sums or [at for at in later if len(chain(run, at)) <= depth][-1:] or later[-1:]
    )


def of_the_output(run: Run, sums: Sequence[int], since: int) -> Line | None:
    """Return the line that first takes the block's words apart, or turns them round."""
    words, turned = set(sums), {swapped(word) for word in sums}
    later = range(since + 1, len(run.events))[:800]
    shifted = (
        at for at in later if run.events[at].a in words and run.events[at].kind in (">>", "^")
    )
    found = sorted(
        [*islice(shifted, 1), *islice((at for at in later if run.events[at].result in turned), 1)]
    )
    return innermost(run, found) or next(iter(chain(run, since)[-2:]), None)


def of_the_counter(run: Run, since: int, until: int) -> Line | None:
    """Return a line between two blocks that names the counter's place, or else makes the block."""
    places = "|".join(map(str, run.variant.design.counter))
    ran = dict.fromkeys(line for at in range(since, until) for line in chain(run, at))
    for file, name in dict.fromkeys((line.file, run.trace.file_of(line)) for line in ran):
        stepped = (
            rf"\[\s*({places})\s*\]\s*(\+\+|\+=|=(?!=)[^;\n]*\+ ?1\b)|\+\+[\w.>-]+\[({places})\]"
        )
        for found in re.finditer(stepped, text := run.trace.texts[name]):
            number = text.count("\n", 0, found.start()) + 1
            if any(line.file == file and abs(line.number - number) < 8 for line in ran):
                return line_in(run.trace.texts, name, number)
    named = (line for line in ran if re.search(r"(?i)count|ctr|\bpos|block_?n", line.text))
    return next(named, None) or (
        _beside(run, until, until - 1) if until < len(run.events) else None
    )


def of_the_xor(run: Run, since: int) -> Line | None:
    """Return the line that xors the message, as the function that also makes the block sees it."""
    later = range(since + 1, len(run.events))
    at = next((at for at in later if run.events[at].kind == "^"), None)
    return None if at is None else _beside(run, at, since)
