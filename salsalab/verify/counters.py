"""Which of an entry's parameters and setters move the counter, and how far each can be set."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from salsalab.handin.trace import GLANCE
from salsalab.verify import hints
from salsalab.verify.bind import Search
from salsalab.verify.calls import Argument, Call, Slot
from salsalab.verify.definition import Case, counter_bits
from salsalab.verify.entry import IN_BYTES, ORDERS, PLAIN, WHOLE_RUN, Entry, Trial
from salsalab.verify.explain.follow import Run

_MARK = 67  # a block's number that fits any type, and is no count of rounds
_STARTS = (1, 255, 2**16 - 1, 2**31 - 3, 2**32 - 4)
_WIDE_STARTS = (2**32 - 1, 2**40 + 0x12345678)
_SPARE = ("", "number", "counter")  # so far a counter has only been 0, which any number might be


def counted(entry: Entry, search: Search) -> list[Entry]:
    """Return an entry for each parameter or setter that moves the counter."""
    call, orders = entry.call, list(ORDERS)[:4]
    if call.nonce_size == 16:
        joined = [replace(entry, counter_order=order) for order in orders]
        return [] if entry.own else [*filter(_counts, joined), *joined][:1]
    if entry.is_declared and call.slot("counter"):
        return [entry]
    call, found = without_counter(entry).call, []
    spare = [(call, slot) for slot in call.slots() if slot.argument.role in _SPARE]
    for base, slot in [*spare, *_setters(replace(entry, call=call), search)]:
        ways = [slot.argument, *search.choices(slot.parameter)]
        for way in [way for way in ways if way.role == "counter"][:1]:
            others = [IN_BYTES] if way.form == "an integer" else orders[1:]
            readings = product([PLAIN, *others], {0, entry.first_block})
            given = replace(entry, call=base.given(slot, way))
            tried = [replace(given, counter_order=o, first_block=first) for o, first in readings]
            found += [*filter(_counts, tried), *filter(_moves_counter, tried[:1])][:1]
    return found


def without_counter(entry: Entry) -> Entry:
    """Return the entry with 0 as a plain number, where it was taken for a counter."""
    slot = entry.call.slot("counter")
    if slot and slot.argument.form == "an integer":
        return replace(entry, call=entry.call.given(slot, Argument("number")))
    return entry


def _setters(entry: Entry, search: Search) -> Iterator[tuple[Call, Slot]]:
    """Yield the call with each step that takes one number, if it does not work through it."""
    call = entry.call
    for setter in search.setters([*dict(call.steps)]) if len(call.steps) > 1 else ():
        roles = [
            "context" if p.holds in ("object", "words") else "number" for p in setter.parameters
        ]
        if roles.count("number") == 1 and "^" not in setter.mentions:
            longer = call.after(setter, tuple(Argument(role, "", 1 << 24) for role in roles))
            place = len(call.steps) - 1, roles.index("number")
            if not replace(entry, call=longer).attempt(entry.probe(), GLANCE).error:
                yield longer, next(slot for slot in longer.slots() if slot[:2] == place)


def _counts(entry: Entry) -> bool:
    return entry.attempt(entry.probe()._replace(counter=_MARK), GLANCE).is_right


def _moves_counter(entry: Entry) -> bool:
    """Return whether it is right at 0, and is seen to change the counter's words and no others."""
    if not entry.attempt(case := entry.probe()).is_right:
        return False
    trace = entry.attempt(case._replace(counter=_MARK), WHOLE_RUN).outcome.trace
    start = entry.state(case)
    states = Run(trace, entry.variant).states(start) if trace else []
    changed = {i for state in states[:1] for i in range(16) if state[i] != start[i]}
    return set() < changed <= set(entry.variant.design.counter)


def cases(entry: Entry, sample: Case, is_helper: bool) -> list[Case]:
    """Return the sample from blocks on both sides of each width that its counter can hold."""
    most = largest(entry.call.slot("counter")) // (64 if entry.counter_order == IN_BYTES else 1)
    most = min(most, 2 ** counter_bits(entry.variant, len(sample.nonce)) - 1)
    # No message would take a block function's caller past 2^32.
    starts = _STARTS + _WIDE_STARTS * (entry.part == "crypt" or not is_helper)
    found = [sample._replace(counter=start) for start in starts if start + 3 <= most]
    if entry.counter_order == IN_BYTES and not entry.has_one_size:
        found += [sample._replace(counter=start, offset=37) for start in (0, 1)]
    return found


def ignored(entry: Entry, sample: Case) -> Iterator[tuple[Entry, Trial]]:
    """A parameter that does nothing has no behaviour to go by, so here alone a name counts."""
    for slot in entry.call.slots():
        role, form, size = slot.argument
        if role in _SPARE and hints.suggests(slot.parameter, "counter"):
            way = Argument("counter", form or "an integer", size)
            given = replace(entry, call=entry.call.given(slot, way))
            trial = given.attempt(sample._replace(counter=_MARK))
            if trial.got == entry.expected(sample):
                yield given, trial


def largest(slot: Slot | None) -> int:
    """Return the largest number that the parameter can hold."""
    if not slot:
        return 2**64 - 1
    parameter = slot.parameter
    is_signed = parameter.holds == "number" and not parameter.type.startswith(("u", "size_t"))
    size = parameter.size or (parameter.width > 1 and parameter.width) or slot.argument.number or 8
    return (1 << 8 * size - is_signed) - 1
