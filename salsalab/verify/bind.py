"""Finding the call: a search, led by how much of our key and nonce reaches the code's arithmetic.

Each call that behaves in a new way is varied, an argument at a time. The search stops at a right
answer, or when it has long found nothing better. It counts calls, never seconds, so a slow machine
finds what a quick one does.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, permutations, product

from salsalab.handin.calls import Function, Misbehaved, Parameter
from salsalab.handin.program import Program
from salsalab.verify import hints
from salsalab.verify.attempts import Attempt, attempt
from salsalab.verify.calls import HALVES, Argument, Call
from salsalab.verify.definition import block_size, key_sizes, nonce_sizes
from salsalab.verify.options import Options

THOROUGH = 1200  # how much work may bring nothing better; a call that gets anywhere counts 4
_ONCE_FOUND = 40
# The roles that a first try uses, with what each is worth
_KEYED = {"key": 6, "nonce": 4.5, "message": 3, "length": 0.9, "output": 0.6, "counter": 0.3}
_KEYED |= dict.fromkeys(["context", "key size", "nonce size", "rounds", "number", "constants"], 0)
_ON_WORDS = {"state": 3, "output": 0.2, "rounds": 0}
_MOST_HANGS = 2
_SEEDS, _MOST_STEPS, _FIRST = 36, 4, -1000.0


class Search:
    def __init__(self, program: Program, options: Options, function: Function) -> None:
        self.program, self.options, self.function = program, options, function
        self.variant = options.variants[0]
        self.key_sizes = key_sizes(self.variant)
        self.nonce_sizes = sorted({size for each in options.variants for size in nonce_sizes(each)})
        self.nonce_sizes += [16] * (24 in self.nonce_sizes)
        self._best: Attempt | None = None
        self._seen: set[Call] = set()
        self._errors: list[Misbehaved] = []
        self._is_declared = self._is_confirmed = False

    def run(self, patience: int, declared: Sequence[Call] = ()) -> Attempt | None:
        """Return the best call. With no patience, or `declared` calls, nothing is varied."""
        order, kinds, idle = count(), set(), 0
        waiting = [(_FIRST, next(order), call) for call in declared or self.seeds()]
        self._is_declared, is_thorough = bool(declared), patience >= THOROUGH
        while waiting and (idle < patience or waiting[0][0] == _FIRST) and not self._is_over():
            if not (tried := self._try(heapq.heappop(waiting)[2])):
                continue
            error, call = tried.outcome.error, tried.entry.call
            is_cheap = error and error.line and tried.arrived["any"] <= 0.5
            idle = idle // 2 if tried is self._best else idle + (1 if is_cheap else 4)
            if {"key", "nonce"} <= tried.settled:
                patience = min(patience, _ONCE_FOUND)
            kind = round(tried.score, 2), len(call.steps), error and (error.line, error.text[:22])
            if kind not in kinds and patience and not declared:
                kinds.add(kind)
                for other in self._neighbours(tried):
                    rank = self._cost(other) - tried.score / 8
                    heapq.heappush(waiting, (rank, next(order), other))
        if self._best and self._is_confirmed and "integer" in self._best.entry.call.form("nonce"):
            self._try(
                replace(self._best.entry.call, nonce_size=12)
            )  # a number may be wider than ours
        elif is_thorough and not declared:
            self._climb()
        return self._best and replace(self._best, errors=self._errors)

    def _climb(self) -> None:
        """Try every change to the best call, however unlikely its names make it."""
        while (start := self._best) and start.has_come_far and not self._is_over():
            for call in sorted(self._neighbours(start), key=self._cost):
                self._try(call)
                if self._is_over() or (self._best and self._best.score > start.score + 0.5):
                    break
            else:
                return

    def _try(self, call: Call) -> Attempt | None:
        if (
            (call := self._plain(call)) in self._seen
            or not call.is_sound
            or self._has_idle_step(call)
        ):
            return None
        self._seen.add(call)
        tried = attempt(self.program, call, self.options.variants, self._is_declared)
        self._errors += filter(None, [tried.outcome.error])
        # The sanitizer may object to what the observed build let by. Another call may then suit.
        if tried.is_exact and tried.entry.attempt(tried.entry.probe()).is_right:
            self._best, self._is_confirmed = tried, True
        elif not self._is_confirmed and (not self._best or tried.score > self._best.score):
            self._best = tried
        return tried

    def _has_idle_step(self, call: Call) -> bool:
        """Return whether a step can pass nothing on, by a context, an object or a variable."""
        earlier = [function for function, _ in call.steps[:-1]]
        is_linked = call.slot("context") or self.function.owner
        return not is_linked and not all(map(self._shares_variables, earlier))

    def _shares_variables(self, other: Function) -> bool:
        shared = other.mentions & self.program.mentions(self.function)
        return bool(shared if other.name.startswith("set ") else shared & self.program.variables)

    def _is_over(self) -> bool:
        """Return whether it has its answer, or has waited too often for a new process."""
        codes = [error.code for error in self._errors]
        waits = sum(code in ("hang", "endless-memory") for code in codes)
        restarts = codes.count("crash") * (self.program.language == "Python")
        waits += (restarts + codes.count("endless-output") * (not self.function.is_main)) // 3
        return self._is_confirmed or waits >= _MOST_HANGS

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
        return sum(costs) - sum(worth for role, worth in _KEYED.items() if call.slot(role)) / 3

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
                keyed += self._calls([*start, setter, function], wanted)[:3]
        found = [replace(call, nonce_size=n) for call in keyed for n in self.nonce_sizes[:2]]
        found += [replace(call, nonce_size=self.nonce_sizes[-1]) for call in keyed[:2]]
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

    def _neighbours(self, tried: Attempt) -> Iterator[Call]:
        call, settled = tried.entry.call, tried.settled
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
                        yield from self._resized(changed.given(rival, other), argument.role, role)
        key, nonce = call.slot("key"), call.slot("nonce")
        if key and nonce and "nonce" in settled:  # both may arrive, each in the other's place
            exchanged = call.given(key, nonce.argument).given(nonce, key.argument)
            if all(a.argument in self.choices(b.parameter) for a, b in permutations([key, nonce])):
                yield exchanged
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

        def is_related(other: Function) -> bool:
            if last.owner or other.owner:
                return (other.owner, other.file) == (last.owner, last.file)
            types = {other.returns, *(p.type for p in other.parameters if not p.constant)}
            may_make_a_state = len(other.parameters) > 1 and "^" not in self.program.mentions(other)
            is_untyped = self.program.language == "Python"
            return self._shares_variables(other) or (
                may_make_a_state if is_untyped else bool(contexts & types)
            )

        others = [f for f in self.program.functions if f not in steps and f not in reach(last)]
        return [
            other
            for other in others
            if not (other.is_main or last.is_main or last in reach(other)) and is_related(other)
        ]
