"""Finding the cipher in a trace. Steps are linked by their values, and never by their order."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import cycle, islice
from typing import NamedTuple

from salsalab.handin.trace import SMALL, Trace
from salsalab.spec.circuits import SYMBOLS
from salsalab.spec.variant import Variant
from salsalab.spec.words import INTEGERS, to_words
from salsalab.verify.definition import Words, swapped

_LONG_AGO = 300  # events: a word that is older was there before the rounds
_MOST_STATES = 12


class Missing(NamedTuple):
    """The first step of the definition whose result never appears."""

    round: int  # from 1; 0 if only a quarterround was followed
    group: Sequence[int]
    gate: int  # its place in the circuit
    values: Sequence[int | None]  # of the circuit, as far as they are known
    since: int  # the last event that was right


class Course(NamedTuple):
    """How far the definition, run from `state`, agrees with the trace."""

    state: Words
    steps: int
    rounds: int
    words: Words  # after those whole rounds
    start: int  # events
    end: int
    missing: Missing | None  # None if the code just stops there


class Quarterround(NamedTuple):
    inputs: Words
    outputs: Words
    events: list[int]


class Run:
    def __init__(self, trace: Trace, variant: Variant) -> None:
        self.trace, self.events, self.variant = trace, trace.events, variant
        self.circuit = variant.circuit
        self.first: dict[int, int] = {}  # where each value appears
        self.made: dict[int, int] = {}  # where it is first a sum or a xor
        self.uses: dict[tuple[str, int], list[int]] = defaultdict(list)
        for at, (kind, a, b, result, _) in enumerate(self.events):
            for value in a, b, result:
                self.first.setdefault(value, at)
            if kind in ("+", "^"):
                self.made.setdefault(result, at)
            if kind not in ("=", "[]=", "move"):
                for value in {a, b}:
                    self.uses[kind, value].append(at)
        self.xors = sum(kind == "^" and min(a, b) >= SMALL for kind, a, b, *_ in self.events)

    def appears(self, value: int) -> bool:
        return value < SMALL or value in self.first

    def course(self, state: Words, schedule: Sequence[Sequence[Sequence[int]]] = ()) -> Course:
        """Follow these rounds once, or else the cipher's for as long as the code does."""
        x, steps, end, start = list(state), 0, 0, None
        rounds = schedule or list(
            islice(cycle(self.variant.design.schedule), 4 * int(self.variant.rounds))
        )
        for done, groups in enumerate(rounds):
            before, ended = tuple(x), end
            for group in groups:
                values = self.circuit.values([x[i] for i in group])
                # What is hidden, as in assembly, is right if all that comes of it is.
                is_whole = all(self.appears(values[n]) for n in self.circuit.outputs)
                for place, (number, gate) in enumerate(self.circuit.numbered()):
                    if gate.kind in ("rotl", "constant"):
                        continue
                    if not is_whole and not self.appears(values[number]):
                        has_stopped = (
                            done and end == ended and not (schedule or self._goes_on(before, end))
                        )
                        missing = (
                            None if has_stopped else Missing(done + 1, group, place, values, end)
                        )
                        return Course(state, steps, done, before, start or 0, ended, missing)
                    at = self.made.get(values[number], self.first.get(values[number]))
                    if values[number] >= SMALL and at is not None:
                        steps, end, start = steps + 1, max(end, at), at if start is None else start
                for place, number in zip(group, self.circuit.outputs):
                    x[place] = values[number]
        return Course(state, steps, len(rounds), tuple(x), start or 0, end, None)

    def _goes_on(self, words: Words, since: int) -> bool:
        """Return whether two of these words are mixed with each other, as in one more round."""
        large = {word for word in words if word >= SMALL}
        uses = (self.events[at] for word in large for kind in "+^-" for at in self.uses[kind, word])
        return any(
            e.a != e.b and {e.a, e.b} <= large and self.first[e.result] > since for e in uses
        )

    def is_fed_forward(self, course: Course) -> bool:
        return all(map(self.appears, map(INTEGERS.add, course.words, course.state)))

    def _followed(self, at: int, operands: tuple[int, int]) -> tuple[list[int | None], list[int]]:
        """Return the values and events that fit, if this is a quarterround's first step."""
        values: list[int | None] = [None] * (self.circuit.words + len(self.circuit))
        for number, operand in zip(self.circuit[0].inputs, operands):
            values[number] = operand
        events: list[int] = []
        for number, gate in self.circuit.numbered():
            known = [value for i in gate.inputs if (value := values[i]) is not None]
            if len(known) < len(gate.inputs):  # a word that it has not used yet
                uses = self.uses.get((SYMBOLS[gate.kind], known[0]), []) if known else []
                later = next((self.events[use] for use in uses if use >= at), None)
                if not later:
                    break
                unknown = next(i for i in gate.inputs if values[i] is None)
                values[unknown] = other = later.a ^ later.b ^ known[0]
                known.insert(gate.inputs.index(unknown), other)
            result = gate.apply(known, INTEGERS)
            if gate.kind not in ("rotl", "constant"):
                if not self.appears(result):
                    break
                events.append(self.first.get(result, at) if result >= SMALL else at)
            values[number] = result
        return values, events

    @cached_property
    def _beginnings(self) -> list[tuple[list[int | None], list[int]]]:
        symbol = SYMBOLS.get(self.circuit[0].kind)
        starts = {
            (e.a, e.b): at for at, e in reversed(list(enumerate(self.events))) if e.kind == symbol
        }
        ordered = sorted((at, pair) for pair, at in starts.items() if max(pair) >= SMALL)
        return [self._followed(at, each) for at, (a, b) in ordered for each in ((a, b), (b, a))]

    @cached_property
    def quarterrounds(self) -> list[Quarterround]:
        """Return every right quarterround, on whatever words."""
        whole = [
            ([v for v in values if v is not None], events)
            for values, events in self._beginnings
            if None not in values
        ]
        found = [
            Quarterround(
                tuple(v[: self.circuit.words]), tuple(v[n] for n in self.circuit.outputs), e
            )
            for v, e in whole
        ]
        return [each for each in found if sum(map(self.first.__contains__, each.outputs)) > 1]

    def furthest(self) -> Missing | None:
        """Return where the first quarterround departs, for when the input state is unknown."""
        xors = [at for at, e in enumerate(self.events) if e.kind == "^" and e.a | e.b >= SMALL]
        early = [
            each
            for each in self._beginnings
            if xors and each[1] and abs(each[1][0] - xors[0]) < 100
        ]
        if self.quarterrounds or not early:
            return None
        values, events = max(early, key=lambda each: (len(each[1]), -abs(each[1][0] - xors[0] + 4)))
        gate = values.index(None, self.circuit.words) - self.circuit.words
        return Missing(0, (), gate, values, events[-1])

    def states(self, like: Words) -> list[Words]:
        """Return the states that right quarterrounds start from, in order of time.

        The rounds cannot tell a state from its shifts, so of those we take the nearest to `like`.
        """
        columns, *others = self.variant.design.schedule
        made = {
            word: (each, i) for each in self.quarterrounds for i, word in enumerate(each.outputs)
        }
        first = [each for each in self.quarterrounds if not {*each.inputs} & made.keys() - {0}]
        found: list[tuple[int, Words]] = []
        for second in self.quarterrounds if others else ():
            sources = [made.get(word) for word in second.inputs]
            if all(source and source[0] in first for source in sources):
                shifts = [
                    _placed(columns, dict(zip(group, filter(None, sources)))) for group in others[0]
                ]
                for state in sorted(filter(None, shifts), key=lambda x: -agreement(x, like))[:1]:
                    found.append((min(source[0].events[0] for source in sources if source), state))
        is_in_a_row = (
            len(first) >= len(columns)
            and first[len(columns) - 1].events[0] < first[0].events[0] + _LONG_AGO
        )
        if not found and is_in_a_row:  # its second round is wrong, so go by time
            words = {
                place: word
                for group, each in zip(columns, first)
                for place, word in zip(group, each.inputs)
            }
            found = [(0, tuple(words.get(i, 0) for i in range(16)))]
        return list(dict.fromkeys(state for _, state in sorted(found)))[:_MOST_STATES]

    def fed(self, output: bytes) -> tuple[Words, list[int]] | None:
        """Return the state that is added back after the rounds, with the events that do so.

        They are the sums that the output holds or, with no output, sixteen sums in a row that
        each add a new word to an old one.
        """

        def born(word: int) -> int:
            return self.first[word] if word >= SMALL else -1

        sums = {e.result: at for at, e in reversed(list(enumerate(self.events))) if e.kind == "+"}
        runs: list[list[int]] = [[]]
        for at in sorted(sums.values()):
            old, new = sorted(at - born(word) for word in self.events[at][1:3])[::-1]
            if old > max(_LONG_AGO, 2 * new):
                runs[-1].append(at)
            elif runs[-1]:
                runs.append([])
        if len(output) >= 64:
            words = to_words(output[:64])
            runs = [[sums[w] for w in each if w in sums] for each in (words, map(swapped, words))]
        for run in (run[-16:] for run in runs if len(run) >= 16):
            if all(self.events[at].a != self.events[at].b for at in run):
                return tuple(min(self.events[at][1:3], key=born) for at in run), run
        return None


def _placed(
    columns: Sequence[Sequence[int]], sources: dict[int, tuple[Quarterround, int]]
) -> Words | None:
    """Return the state in which each of these places is that output of that quarterround."""
    words: dict[int, int] = {}
    for place, (quarterround, output) in sources.items():
        groups = [group for group in columns if group[output] == place]
        words |= dict(zip(groups[0], quarterround.inputs)) if groups else {}
    return tuple(words[i] for i in range(16)) if len(words) == 16 else None


def agreement(state: Words, other: Words) -> int:
    """Return how many words are alike. One with its bytes reversed counts half as much."""
    return sum(2 if a == b else a == swapped(b) for a, b in zip(state, other))
