"""Trying the calls that a function allows, in every form, until one gives the right answer."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product

from salsalab.spec.variant import Variant
from salsalab.verify import definition
from salsalab.verify.calls import DATA_ROLES, Argument, Call, Misbehaved, Step
from salsalab.verify.definition import Case, xor
from salsalab.verify.entry import BY_CALLING, IN_BYTES, ORDERS, UNUSABLE, Entry
from salsalab.verify.run.c_program import SPREAD_FORMS
from salsalab.verify.run.programs import Program

# Limits for one function. They are counts, so that a busy machine reaches the same verdict.
_MOST_TRIES = 1500
_TRIES_AFTER_A_NEAR_MISS = 100  # and as many again that give the key in the same form
_MOST_RESTARTS = 24  # a call that runs into a limit counts for half of them
_SETBACKS = {"crash": 1, "out-of-bounds": 1, "missing-name": 0.2, "waits-for-input": 0.2}
_SECONDS = 30
_UNSTEADY = -50  # as a sensitivity: below that of any call whose output stays the same
_COUNT_FORMS = {
    "key size": ["bytes", "bits", "0", "1"],
    "nonce size": ["bytes", "bits"],
    "rounds": ["number", "double rounds"],
    "length": ["number", "blocks"],
}
_USUAL_FORMS = {"nonce": 6, "counter": 2, "constants": 3}  # how many, beside the key's
_OUR_FORMS = {"Python": {"bytes", "words", "a word array"}, "C": {"bytes", "words", "an integer"}}


@dataclass
class Probing:
    exact: Entry | None = None
    near: list[tuple[int, Entry]] = field(default_factory=list)  # with how fully each takes input
    ours: Entry | None = None  # the manual's call, if the function has its signature
    error: Misbehaved | None = None  # of the likeliest call
    first: Entry | None = None


def with_forms(program: Program, shape: Call) -> list[tuple[float, Call]]:
    """The shape with each likely choice of forms, and how unlikely that is."""
    lists = {
        given.role: _COUNT_FORMS.get(given.role) or list(program.forms(parameter, given.role))
        for parameter, given in shape.arguments()
        if (given.role in DATA_ROLES or given.role in _COUNT_FORMS) and not given.form
    }
    if "key size" in lists and re.search("bits|ECRYPT", str(shape.steps)):
        lists["key size"] = ["bits", "bytes"]
    if program.language == "Python" or "block" not in str(shape.function.parameters).lower():
        lists |= {role: ["number"] for role in lists.keys() & {"length"}}
    chosen: list[tuple[float, dict[str, str]]] = [(0, {})]
    for role in sorted(lists, key=lambda role: role != "key"):
        chosen = [
            (cost + more, forms | {role: form})
            for cost, forms in chosen
            for more, form in _likely(role, lists[role], forms)
        ]
    chosen = sorted(chosen, key=lambda choice: choice[0])[: _MOST_TRIES // 2]
    return [(cost, _filled(program, shape, forms)) for cost, forms in chosen]


def _likely(role: str, forms: list[str], so_far: dict[str, str]) -> list[tuple[float, str]]:
    """People mostly give a nonce, a counter or constants the form that they gave the key."""
    if role not in _USUAL_FORMS or "key" not in so_far:
        return [(rank, form) for rank, form in enumerate(forms)]
    usual = {form: 2.0 + rank for rank, form in enumerate(forms[: _USUAL_FORMS[role]])}
    usual |= {forms[0]: 0 if role == "counter" else 1}
    usual |= {form: 0.5 for form in forms[1:] if form in (so_far["key"], so_far["key"].split()[0])}
    usual |= {form: 0 for form in forms[:1] if form == so_far["key"]}
    return [(cost, form) for form, cost in usual.items()]


def _filled(program: Program, shape: Call, forms: dict[str, str]) -> Call:
    def filled(given: Argument) -> Argument:
        return given._replace(form=given.form or forms.get(given.role, ""))

    steps = tuple(Step(function, tuple(map(filled, given))) for function, given in shape.steps)
    allowed = _OUR_FORMS.get(program.language, {"bytes"})
    if program.language == "Python" and shape.kind != "words":
        allowed = {"bytes"}
    is_ours = shape.is_ours and all(forms[role] in allowed for role in forms.keys() & DATA_ROLES)
    return replace(shape, steps=steps, is_ours=is_ours)


def _entries(program: Program, shapes: Sequence[Call], variant: Variant) -> Iterator[Entry]:
    design = variant.design
    key, nonce = variant.size_of(design.key), variant.size_of(design.nonce)
    keys = [(0, key), (2.5, key // 2)] if design.short_key and program.language else [(0, key)]
    nonces = [(0.0, nonce, False)]
    if variant.family in ("salsa", "chacha") and variant.word_bits == 32:
        # RFC 8439's code may pad a short nonce, and would then seem to lose the carry.
        nonces += [(-0.2 if variant.family == "chacha" else 0.2, 12, False), (3, 8, True)]
    tries = []
    for rank, shape in enumerate(shapes):
        for (cost, call), (key_cost, key_size), (nonce_cost, nonce_size, is_joined) in product(
            with_forms(program, shape), keys, nonces
        ):
            sizes = {"key": key_size, "nonce": 16 if is_joined else nonce_size}
            fits = _is_as_declared(call, sizes)
            if fits and not (is_joined and (call.takes("counter") or not call.takes("nonce"))):
                unlikely = (
                    cost + key_cost + nonce_cost + rank + 2 * shape.guesses - 9 * call.is_ours
                )
                tries.append((unlikely, call, key_size, nonce_size, is_joined))
    for _, call, key_size, nonce_size, is_joined in sorted(tries, key=lambda entry: entry[0])[
        :_MOST_TRIES
    ]:
        yield Entry(program, call, variant, key_size, nonce_size, is_joined)


def _is_as_declared(call: Call, sizes: dict[str, int]) -> bool:
    """C may say how large an array is. A string may have room for its closing zero."""
    for parameter, (role, form, part) in call.arguments():
        if parameter.size and role in sizes and part is None:
            size = sizes[role]
            if form in SPREAD_FORMS:
                size = parameter.width * len(list(SPREAD_FORMS[form](bytes(size))))
            if parameter.size not in (size, size + (parameter.holds == "text")):
                return False
    return True


def probe(program: Program, shapes: Sequence[Call], variants: Sequence[Variant]) -> Probing:
    """`variants` has the likeliest first. A right answer for any of them ends the search."""
    found, outputs = Probing(), set()
    restarts, deadline = 0.0, time.monotonic() + _SECONDS
    near_key, tries = None, 0  # the key's form in the first near miss, and the tries since then
    for entry in _entries(program, shapes, variants[0]):
        if tries >= _TRIES_AFTER_A_NEAR_MISS and entry.call.form("key") != near_key:
            continue
        tries += near_key is not None
        is_spent = tries > 2 * _TRIES_AFTER_A_NEAR_MISS or restarts >= _MOST_RESTARTS
        if is_spent or time.monotonic() > deadline:
            break
        found.first = found.first or entry
        found.ours = found.ours or (entry if entry.call.is_ours else None)
        try:
            for each, output in _results(entry):
                if (
                    novelty := (output, each.call.is_ours, each.key_size, each.nonce_size)
                ) not in outputs:
                    outputs.add(novelty)
                    if exact := _exact(each, output, variants):
                        return replace(found, exact=with_counter(exact))
                    score, is_full = _sensitivity(each, output)
                    found.near += [] if score is None else [(score, each)]
                    near_key = near_key or (each.call.form("key") if is_full else None)
        except Misbehaved as error:
            found.error = found.error or error
            restarts += _MOST_RESTARTS / 2 if error.is_costly else _SETBACKS.get(error.code, 0)
            if entry.call.is_ours and (error.is_costly or error.code == "waits-for-input"):
                break
    found.near.sort(key=lambda pair: -pair[0])
    return found


def _results(entry: Entry) -> Iterator[tuple[Entry, bytes]]:
    """A Python function may return several things, or leave them in its object."""
    case = entry.probe()
    yield entry, entry.encrypt(case).data
    for result in range(1, 5 if entry.program.language == "Python" else 1):
        other = replace(entry, call=replace(entry.call, result=result, is_ours=False))
        try:
            yield other, other.encrypt(case).data
        except Misbehaved:
            return


def _exact(entry: Entry, output: bytes, variants: Sequence[Variant]) -> Entry | None:
    """The reading under which the output starts as it should."""
    case = entry.probe()
    stream = xor(output, case.message)
    for variant in variants if len(stream) >= min(16, len(case.message)) else ():
        readings = list(replace(entry, variant=variant).readings())
        orders = tuple((each.key_order, each.nonce_order, each.first_block) for each in readings)
        for reading, block in zip(readings, _first_blocks(variant, case, orders)):
            if block.startswith(stream):
                return reading
    return None


@lru_cache(maxsize=1 << 14)  # enough for the ciphers of a whole class
def _first_blocks(
    variant: Variant, case: Case, orders: tuple[tuple[str, str, int], ...]
) -> list[bytes]:
    states = [
        definition.input_state(variant, ORDERS[key](case.key), ORDERS[nonce](case.nonce), start)
        for key, nonce, start in orders
    ]
    return definition.blocks_from(variant, states)


def _sensitivity(entry: Entry, output: bytes) -> tuple[int | None, bool]:
    """A call that fits depends on every word of the key and the nonce, and on nothing else."""
    case = entry.probe()

    def changes(role: str, at: int) -> bool:
        data = bytearray(getattr(case, role))
        data[at] ^= 1
        data[at + 3] ^= 1  # both ends of the word: a shift in place of a rotation loses one
        other = (
            case._replace(key=bytes(data)) if role == "key" else case._replace(nonce=bytes(data))
        )
        try:
            return entry.encrypt(other).data != output
        except Misbehaved:
            return False

    if entry.encrypt(case).data != output:
        return None if entry.call.guesses else _UNSTEADY, False
    places = [
        (role, at) for role in ("key", "nonce") for at in range(0, len(getattr(case, role)) - 3, 4)
    ]
    felt = [changes(*place) for place in places]
    if not any(felt) and not entry.program.knows_one_answer:
        return None, False
    is_whole = len(output) == len(case.message)
    return sum(felt) - 2 * felt.count(False) + 2 * is_whole, all(felt) and is_whole


def with_counter(entry: Entry) -> Entry:
    """Finds how it takes a counter other than 0, by asking for its own second block."""
    if entry.call.is_ours or entry.is_joined:
        return entry
    if not entry.call.takes("counter"):
        moving = replace(entry, counter_order=BY_CALLING)
        return moving if _moves_on(entry, moving) else entry
    case = entry.probe()
    is_number = entry.call.form("counter") == "an integer"
    try:
        second = entry.expected(case._replace(counter=1))
        if not entry.is_blockwise:
            second = entry.encrypt(case._replace(message=case.message * 2)).data[len(second) :]
    except Misbehaved:
        second = b""
    for order in ["", IN_BYTES] if is_number else list(ORDERS)[:4]:
        other = replace(entry, counter_order=order)
        try:
            if second and other.encrypt(case._replace(counter=1)).data == second:
                return other
        except Misbehaved:
            continue
    return entry if entry.is_blockwise else replace(entry, counter_order=UNUSABLE)


def _moves_on(entry: Entry, moving: Entry) -> bool:
    """Whether it keeps its place in an object or a context, and gives each block in turn."""
    call, case = entry.call, entry.probe()
    is_in_place = entry.program.language == "C" and call.takes("message") > call.takes("output")
    if len(call.steps) < 2 or call.takes("length") or is_in_place:
        return False
    if not entry.is_blockwise:
        longer = entry.attempt(entry.probe(2 * len(case.message)))
        promises_more = "crypt" in call.function.short_name.lower()
        if promises_more or len(longer.reply.data) > len(case.message):
            return False
    first, second = (moving.attempt(case._replace(counter=number)) for number in range(2))
    has_moved = not second.error and second.reply.data != first.reply.data
    # A state that is only stirred in place also changes, but that is not given a message.
    return second.is_right or (has_moved and call.kind == "crypt")
