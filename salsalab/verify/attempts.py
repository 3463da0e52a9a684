"""One try of a call: whether its answer is right, and else how near it came."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from salsalab.handin.calls import Misbehaved, Outcome
from salsalab.handin.program import Program
from salsalab.handin.trace import GLANCE, SMALL
from salsalab.spec.variant import Variant
from salsalab.spec.words import to_words
from salsalab.verify.calls import HALVES, Call
from salsalab.verify.definition import ON_WORDS, first_difference, nonce_sizes, swapped, xor
from salsalab.verify.entry import Entry, Result

_BEFORE = (0, 8, 12, 16, 24, 28, 32, 40)  # a nonce, a salt or a tag may come first
_MOST_AFTER = 48
_WORTH = {"key": 8, "nonce": 4, "constants": 8, "state": 12, "stored": 1, "any": 1}
WHOLE = 0.85  # a share that counts as all


@dataclass(frozen=True)
class Attempt:
    entry: Entry
    outcome: Outcome
    arrived: dict[str, float]  # for each role, the share of its words that were added or xored
    is_exact: bool = False
    fit: float = 0  # from 0.5 on, its result changes just where the message does
    errors: list[Misbehaved] = field(default_factory=list)  # of all the calls that were tried

    @property
    def score(self) -> float:
        call, error = self.entry.call, self.outcome.error
        score = sum(_WORTH[role] * share for role, share in self.arrived.items())
        score += 4 * self.fit + 50 * self.is_exact + 0.2 * (call.size > 16) - 0.1 * len(call.steps)
        score += 0.05 * call.is_complete + 4 * self.arrived.get("key", 0) * (call.key_size > 16)
        output, result = call.slot("output"), self.entry.result
        score -= 0.3 * bool(output and not (result and result.place.startswith(str(output.place))))
        if not error:  # then what never arrives may be meant for something else
            return (
                score
                + 3
                - self.arrived.get("stored", 0)
                - 0.1 * (self.arrived.get("nonce") == 0 and call.function.is_main)
            )
        is_stuck = self.entry.program.language == "Python" and error.code not in (
            "exception",
            "objection",
            "refused",
            "missing",
        )
        return (
            score
            + 0.5 * ("NameError" in error.text or is_stuck)
            + (error.line.number if error.line else 0) / 1e5
        )

    @property
    def has_come_far(self) -> bool:
        """Return whether it was seen to do rounds, on constants or on a state of ours."""
        return (
            self.arrived["any"] > 0.5
            and max(map(self.arrived.get, ("constants", "state"), (0, 0))) >= 0.5
        )

    @property
    def settled(self) -> set[str]:
        """Return the roles that are seen to be given as the code wants them."""
        roles = {role for role in ("key", "nonce", "state") if self.arrived.get(role, 0) > WHOLE}
        roles = roles | {"state", *HALVES} if "key" in roles else roles - {"nonce"}
        return set() if self.outcome.error else roles | ({"message"} if self.fit == 1 else set())


def attempt(
    program: Program, call: Call, variants: Sequence[Variant], is_declared: bool = False
) -> Attempt:
    if call.nonce_size == 16 and len(variants) > 1:  # each cipher joins its counter in its own way
        each = (attempt(program, call, [variant], is_declared) for variant in variants)
        return max(each, key=lambda tried: tried.score)
    entry = Entry(program, call, variants[0], _parts(call, variants[0])[0], None, is_declared)
    outcome = program.run(entry.request(entry.probe())._replace(observe=GLANCE))
    last = (slot for slot in call.slots() if slot.step == len(call.steps) - 1)
    inputs = {str(s.place) for s in last if s.argument.role not in ("message", "output", "state")}
    has_returned = any(
        len(data) >= 16 for p, data in outcome.results.items() if p.startswith("returned/")
    )
    inputs |= {str(slot.place) for slot in call.slots() if has_returned}
    places = {p: data for p, data in outcome.results.items() if p.partition("/")[0] not in inputs}
    outcome = replace(outcome, results=places)
    if exact := recognised(entry, outcome, variants):
        return Attempt(exact, outcome, _arrivals(entry, outcome), is_exact=True)
    fit, result = max(_results(entry, outcome), key=lambda pair: pair[0], default=(0, None))
    return Attempt(replace(entry, result=result), outcome, _arrivals(entry, outcome), fit=fit)


def _parts(call: Call, variant: Variant) -> Sequence[str]:
    """Return what such a call could compute, the likeliest first."""
    if call.slot("state"):
        return ON_WORDS[:0:-1] if call.size == 64 else ON_WORDS[:1]
    if call.slot("message") or call.slot("length"):
        return ["crypt" if call.slot("message") else "keystream"]
    return ["block", *["subkey"] * (call.nonce_size == 16 and 24 in nonce_sizes(variant))]


def recognised(entry: Entry, outcome: Outcome, variants: Iterable[Variant]) -> Entry | None:
    """Return the entry with the cipher, the reading and the result that make its answer right."""
    call, places = entry.call, sorted(outcome.results.items(), key=lambda pair: len(pair[1]))
    if not (call.slot("key") or call.slot("state")) or not any(
        len(data) > 15 for _, data in places
    ):
        return None
    for variant in (v for v in variants if call.nonce_size in (16, *nonce_sizes(v))):
        for part in _parts(call, variant):
            for each in replace(entry, variant=variant, part=part).readings():
                right, is_crypt = (
                    each.expected(each.probe()),
                    part == "crypt" and not entry.is_declared,
                )
                for place, data in places:
                    if (before := data.find(right)) in (_BEFORE if is_crypt else [0]):
                        after = (len(data) - before - len(right)) * is_crypt
                        return replace(
                            each, result=Result(place, before, after * (after <= _MOST_AFTER))
                        )
    return None


def _results(entry: Entry, outcome: Outcome) -> Iterable[tuple[float, Result]]:
    """Yield where a wrong answer might be, with how sure that is."""
    case = entry.probe()
    size, places = (
        len(case.message),
        {p: data for p, data in outcome.results.items() if len(data) >= 8},
    )
    if (
        entry.part == "crypt" and places and not entry.is_declared
    ):  # a ciphertext changes just where the message does
        other = case._replace(message=case.message[::-1])
        again = entry.program.run(entry.request(other)._replace(observe=1)).results
        for place, before, is_swapped in product(places, _BEFORE, (False, True)):
            after = len(places[place]) - before - size
            result = Result(
                place, before, after * (0 < after <= _MOST_AFTER), is_swapped and "words" in place
            )
            first, second = result.taken(places[place]), result.taken(again.get(place, b""))
            same = first_difference(xor(first, second), xor(case.message, other.message))
            if same >= 8 and not first.startswith(case.message[:8]):
                yield 0.5 + same / size / 2 - 0.001 * bool(result.after), result
    given = {value.data for step in entry.request(case).steps for value in step.values}
    for place, data in outcome.results.items():
        if (
            data not in given and len(set(data)) > 1 and len(data) >= min(size, 32)
        ) or entry.is_declared:
            yield 0.1 + 0.1 * (len(data) == size), Result(place)
        elif (
            data == case.message
            and entry.part == "crypt"
            and place != str(getattr(entry.call.slot("message"), "place", ""))
        ):
            yield 0.45, Result(place)


def _arrivals(entry: Entry, outcome: Outcome) -> dict[str, float]:
    events, call, case = outcome.trace.events if outcome.trace else [], entry.call, entry.probe()
    used = {n for kind, a, b, *_ in events if kind in "+^" for n in (a, b)}
    stored = {event.result for event in events}

    def share(words: Sequence[int], among: set[int]) -> float:
        return sum(1 if w in among else 0.9 * (swapped(w) in among) for w in words) / len(words)

    is_mixing = sum(kind == "^" and a | b >= SMALL for kind, a, b, *_ in events) >= 3
    found = {"any": is_mixing / 2 + min(len(events), 100) / 200}
    if entry.part in ON_WORDS:
        return found | {"state": share(to_words(case.message), used)}
    given = {"key": case.key, "nonce": case.nonce[:16]}
    words = {
        role: to_words(data + bytes(-len(data) % 4))
        for role, data in given.items()
        if call.slot(role)
    }
    # Of two sizes that both arrive whole, the larger says more.
    found |= {
        role: share(each, used) * (1 + 0.01 * (len(each) in (3, 8))) for role, each in words.items()
    }
    found["stored"] = sum(share(each, stored) for each in words.values()) / 2
    return found | {"constants": share(entry.constants, used)}
