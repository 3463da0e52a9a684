"""Finding the call: a search, led by how much of our key and nonce reaches the code's arithmetic.

Each call that behaves in a new way is varied, an argument at a time. The search stops at a right
answer, or when it has long found nothing better. It counts calls, never seconds, so a slow machine
finds what a quick one does.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, product

from salsalab.handin.calls import Function, Parameter
from salsalab.handin.program import Program
from salsalab.verify import hints
from salsalab.verify.attempts import Attempt, attempt
from salsalab.verify.calls import HALVES, Argument, Call
from salsalab.verify.definition import block_size, key_sizes, nonce_sizes
from salsalab.verify.options import Options

THOROUGH = 1200  # how much work may bring nothing better; a call that gets anywhere counts 4
_ONCE_FOUND = 200
# The roles that a first try uses, with what each is worth
_KEYED = {"key": 2, "nonce": 1.5, "message": 0.8, "length": 0.3, "output": 0.2, "counter": 0.1}
_KEYED |= dict.fromkeys(["context", "key size", "nonce size", "rounds", "number", "constants"], 0)
_ON_WORDS = {"state": 3, "output": 0.2, "rounds": 0}
_SEEDS, _MOST_STEPS, _FIRST = 24, 4, -1000.0


class Search:
    def __init__(self, program: Program, options: Options, function: Function) -> None:
        self.program, self.options, self.function = program, options, function
        self.variant = options.variants[0]
        self.key_sizes = key_sizes(self.variant)
        self.nonce_sizes = sorted({size for each in options.variants for size in nonce_sizes(each)})
        self.nonce_sizes += [16] * (24 in self.nonce_sizes)

    def run(self, patience: int, declared: Sequence[Call] = ()) -> Attempt | None:
        """Return the best call. With no patience, or `declared` calls, nothing is varied."""
        order, seen, kinds = count(), set(), set()
        waiting = [(_FIRST, next(order), call) for call in declared or self.seeds()]
        best, errors, idle = None, [], 0
        while waiting and (idle < patience or waiting[0][0] == _FIRST):
            *_, call = heapq.heappop(waiting)
            call = self._plain(call)
            if call in seen or not call.is_sound:
                continue
            seen.add(call)
            tried = attempt(self.program, call, self.options.variants, bool(declared))
            if tried.is_exact and tried.entry.attempt(tried.entry.probe()).is_right:
                return tried
            errors += [error] if (error := tried.outcome.error) else []
            is_cheap = error and error.line and tried.arrived["any"] <= 0.5
            idle += 1 if is_cheap else 4
            if not best or tried.score > best.score:
                best, idle = tried, idle // 2
            if sum(each.code == "hang" for each in errors) > 1:
                break
            if {"key", "nonce"} <= best.settled:
                patience = min(patience, _ONCE_FOUND)
            kind = round(tried.score, 2), len(call.steps), error and (error.line, error.text[:22])
            if kind not in kinds and patience and not declared:
                kinds.add(kind)
                for other in self._neighbours(call, tried.settled):
                    heapq.heappush(
                        waiting, (self._cost(other) - tried.score / 8, next(order), other)
                    )
        return best and replace(best, errors=errors)

    def choices(self, parameter: Parameter) -> dict[Argument, float]:
        forms = tuple(self.program.forms(parameter))
        return hints.choices(parameter, forms, self.options.rounds_are_given)

    def _plain(self, call: Call) -> Call:
        """Return the call without the sizes that it has no use for."""
        sizes = {"key_size": self.key_sizes[0]} if not call.slot("key") else {}
        sizes |= {"nonce_size": self.nonce_sizes[0]} if not call.slot("nonce") else {}
        sizes |= (
            {"size": block_size(self.variant)}
            if not (call.slot("message") or call.slot("state"))
            else {}
        )
        return replace(call, **sizes)  # type: ignore[arg-type]

    def _cost(self, call: Call) -> float:
        costs = (self.choices(slot.parameter).get(slot.argument, 1) for slot in call.slots())
        return sum(costs) - sum(worth for role, worth in _KEYED.items() if call.slot(role))

    def _calls(self, functions: Sequence[Function], wanted: dict[str, float]) -> list[Call]:
        listed = [self.choices(p) for function in functions for p in function.parameters]
        calls = []
        for chosen in map(iter, hints.assignments(listed, wanted)):
            steps = tuple((f, tuple(next(chosen) for _ in f.parameters)) for f in functions)
            calls.append(
                Call(steps, self.key_sizes[0], self.nonce_sizes[0], block_size(self.variant))
            )
        return calls

    def seeds(self) -> list[Call]:
        """Return the calls to try first, each parameter in its likeliest form."""
        function, width = self.function, self.variant.circuit.words
        makers = [f for f in self.program.functions if f.name == f.returns == function.owner]
        start = sorted(makers, key=lambda maker: maker.file != function.file)[:1]
        keyed = self._calls([*start, function], _KEYED)[:_SEEDS]
        for setter in self.setters([function])[:6]:
            for wanted in _KEYED, _KEYED | {"nonce": -1}:  # a third step may take the nonce
                keyed += self._calls([*start, setter, function], wanted)[:2]
        found = [replace(call, nonce_size=n) for call in keyed for n in self.nonce_sizes[:2]]
        on_words = self._calls([*start, function], _ON_WORDS)[:3]
        on_words += [replace(call, size=4 * width) for call in on_words]
        words = tuple(Argument("word", "an integer", i) for i in range(width))
        places = (Argument("state", "words"), *(Argument("number", "", i) for i in range(width)))
        for arguments, call in product((words, places), found[:1]):
            if len(arguments) == len(function.parameters):
                steps = (*call.steps[: len(start)], (function, arguments))
                on_words.append(replace(call, steps=steps, size=4 * width))
        found.sort(key=self._cost)
        return [*found[:2], *(call for call in on_words if call.slot("state")), *found[2:]]

    def _neighbours(self, call: Call, settled: set[str]) -> Iterator[Call]:
        yield from self._resized(call, "key", "nonce")
        yield replace(call, size=80 - call.size)
        for slot in (slot for slot in call.slots() if slot.argument.role not in settled):
            for argument in (a for a in self.choices(slot.parameter) if a.role not in settled):
                changed, rival = call.given(slot, argument), call.slot(argument.role)
                yield from self._resized(changed, argument.role.replace("counter", "nonce"))
                if argument.role in HALVES and (key := call.slot("key")):
                    yield changed.given(
                        key, argument._replace(role=HALVES[argument.role == HALVES[0]])
                    )
                elif rival and rival != slot:  # the two change places
                    role = slot.argument.role
                    others = [each for each in self.choices(rival.parameter) if each.role == role]
                    for other in [slot.argument] if slot.argument in others else others[:1]:
                        yield from self._resized(changed.given(rival, other), argument.role)
        key, nonce = call.slot("key"), call.slot("nonce")
        if key and nonce and key.parameter.holds == nonce.parameter.holds and "key" not in settled:
            for argument in (each for each in self.choices(key.parameter) if each.role == "key"):
                both = call.given(key, argument).given(nonce, argument._replace(role="nonce"))
                yield from self._resized(both, "key", "nonce")
        lacking = {role: worth for role, worth in _KEYED.items() if not (worth and call.slot(role))}
        for setter in self.setters([*dict(call.steps)]) if len(call.steps) < _MOST_STEPS else ():
            for added in self._calls([setter], lacking)[:3]:
                yield from self._resized(call.after(*added.steps[0]), "nonce")

    def _resized(self, call: Call, *roles: str) -> Iterator[Call]:
        keys = self.key_sizes if "key" in roles else [call.key_size]
        nonces = self.nonce_sizes if "nonce" in roles else [call.nonce_size]
        return (replace(call, key_size=k, nonce_size=n) for k, n in product(keys, nonces))

    def setters(self, steps: Sequence[Function]) -> list[Function]:
        """Return the other functions that could prepare what the last step works on."""
        last, reach = steps[-1], self.program.reach
        contexts = {
            p.type for p in last.parameters if p.holds in ("object", "words") and not p.size
        }
        used = {name for each in (last, *reach(last)) for name in each.mentions}

        def is_related(other: Function) -> bool:
            if last.owner or other.owner:
                return (other.owner, other.file) == (last.owner, last.file)
            types = {other.returns, *(p.type for p in other.parameters if not p.constant)}
            makes_a_state = self.program.language == "Python" and "^" not in self.program.mentions(
                other
            )
            is_shared = bool(other.mentions & used) and (
                other.name.startswith("set ")
                or bool(other.mentions & used & self.program.variables)
            )
            return (
                bool(contexts & types)
                or is_shared
                or (
                    makes_a_state
                    and len(last.parameters) > 1
                    and other.parameters != ()
                    and not other.name.startswith("set ")
                )
            )

        others = [f for f in self.program.functions if f not in steps and f not in reach(last)]
        return [
            other
            for other in others
            if not (other.is_main or last.is_main or last in reach(other)) and is_related(other)
        ]
