"""A function of words, written down as gates by running it on words that only keep a record.

A circuit can then be run on any other kind of word, cut in two, or turned into its inverse.
A reader's function reaches those other kinds only as a circuit, so what the recording refuses,
such as a look at a word's value, is refused for all of them.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from operator import index
from typing import Any, NoReturn

from salsalab.spec.words import INTEGERS, Arx, Word

SYMBOLS = {"add": "+", "sub": "-", "rotl": "<<<", "xor": "^"}


@dataclass(frozen=True)
class Operation:
    """One gate. Values are numbered: first the input words, then each gate's result in turn."""

    kind: str  # "add", "sub", "rotl", "xor" or "constant"
    inputs: tuple[int, ...]
    distance: int | None = None  # of a rotation
    word: int | None = None  # the word that the result replaces; None for a value in passing
    value: int | None = None  # of a constant

    def apply(self, operands: Sequence[Word], arx: Arx[Word]) -> Word:
        settings = [number for number in (self.distance, self.value) if number is not None]
        result: Word = getattr(arx, self.kind)(*operands, *settings)
        return result


class NoInverse(ValueError):
    """A circuit cannot be undone a step at a time. It may still be one-to-one."""


class Circuit(tuple[Operation, ...]):
    """The gates in order. It takes `words` words, and returns the values numbered in `outputs`."""

    words: int
    outputs: tuple[int, ...]

    def __eq__(self, other: object) -> bool:
        same_outputs = getattr(other, "outputs", self.outputs) == self.outputs
        return same_outputs and super().__eq__(other) is True

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return super().__hash__()

    def numbered(self) -> list[tuple[int, Operation]]:
        """Each gate, after the number of its result."""
        return list(enumerate(self, start=self.words))

    def values(self, x: Sequence[Word], arx: Arx[Word] = INTEGERS) -> list[Word]:
        """The inputs, and then every gate's result."""
        if len(x) != self.words:
            raise ValueError(f"it takes {self.words} words, not {len(x)}")
        values = list(x)
        for gate in self:
            values.append(gate.apply([values[i] for i in gate.inputs], arx))
        return values

    def run(self, x: Sequence[Word], arx: Arx[Word] = INTEGERS) -> tuple[Word, ...]:
        values = self.values(x, arx)
        return tuple(values[i] for i in self.outputs)

    def holding(self, count: int) -> list[int]:
        """The number of the value that each word holds after so many gates."""
        held = list(range(self.words))
        for number, gate in self.numbered()[:count]:
            if gate.word is not None:
                held[gate.word] = number
        return held

    @property
    def is_affine(self) -> bool:
        """Whether it only xors and rotates."""
        return not any(gate.kind in ("add", "sub") for gate in self)

    @cached_property
    def halves(self) -> "tuple[Circuit, Circuit] | None":
        """Cut so that each side has half of the additions, with their xors and rotations."""
        sums = [place for place, gate in enumerate(self) if gate.kind in ("add", "sub")]
        if not sums or len(sums) % 2:
            return None
        middle = len(sums) // 2
        cuts = filter(self._only_words_cross, range(sums[middle - 1] + 1, sums[middle] + 1))
        cut = min(cuts, key=lambda count: abs(2 * count - len(self)), default=None)
        if cut is None:
            return None
        held, gates = self.holding(cut), self.numbered()
        first = self._part(range(self.words), gates[:cut], held)
        return first, self._part(held, gates[cut:], self.outputs)

    def pieces(self) -> "list[Circuit]":
        """Return it in pieces, cut wherever just as many values pass on as it has words."""
        cuts = {cut: sorted(self.crossing(cut)) for cut in range(1, len(self))}
        inner = [(cut, values) for cut, values in cuts.items() if len(values) == self.words]
        edges = [(0, list(range(self.words))), *inner, (len(self), list(self.outputs))]
        return [
            self._part(inputs, self.numbered()[start:end], outputs)
            for (start, inputs), (end, outputs) in pairwise(edges)
        ]

    def crossing(self, cut: int) -> set[int]:
        """Return the numbers of the values that are still needed after so many gates."""
        needed = {*self.outputs, *(value for gate in self[cut:] for value in gate.inputs)}
        return {value for value in needed if value < self.words + cut}

    def _only_words_cross(self, cut: int) -> bool:
        return self.crossing(cut) <= set(self.holding(cut))

    def _part(
        self, inputs: Iterable[int], gates: list[tuple[int, Operation]], outputs: Iterable[int]
    ) -> "Circuit":
        def function(x: Sequence[Word], arx: Arx[Word]) -> list[Word]:
            values = dict(zip(inputs, x))
            for number, gate in gates:
                values[number] = gate.apply([values[i] for i in gate.inputs], arx)
            return [values[i] for i in outputs]

        return circuit(function, self.words)

    @cached_property
    def inverse(self) -> "Circuit":
        """The circuit that undoes this one, a gate at a time. Else NoInverse says why not."""
        return circuit(self._undo, self.words)

    @property
    def has_inverse(self) -> bool:
        """Whether it can be undone a gate at a time."""
        try:
            _ = self.inverse
        except NoInverse:
            return False
        return True

    def _undo(self, z: Sequence[Word], arx: Arx[Word]) -> list[Word]:
        values = dict(zip(self.outputs, z))
        for number, gate, unknowns in self._solving_order():
            if len(unknowns) > 1:
                raise NoInverse(
                    "it cannot be undone a step at a time: the outputs tell us neither operand of "
                    f"operation {number - self.words + 1}, an arx.{gate.kind}"
                )
            [unknown] = unknowns
            if unknown == number:
                values[number] = gate.apply([values[i] for i in gate.inputs], arx)
            else:
                values[unknown] = _solve_for(unknown, gate, values[number], values, arx)
        if lost := [word for word in range(self.words) if word not in values]:
            raise NoInverse(f"the input y{lost[0]} is lost: no step can be undone to give it")
        return [values[word] for word in range(self.words)]

    def _solving_order(self) -> Iterator[tuple[int, Operation, list[int]]]:
        """Read each gate as an equation, and work back from the outputs.

        Gives the latest equation that has just one unknown, again and again. When there is none,
        it gives one with a known result and two unknown operands, and takes the first as known.
        """
        known, pending = set(self.outputs), dict(self.numbered())

        def unknowns(number: int) -> list[int]:
            return [value for value in (number, *pending[number].inputs) if value not in known]

        while pending:
            solvable = (number for number in reversed(pending) if len(unknowns(number)) <= 1)
            stuck = (number for number in reversed(pending) if number in known)
            if (number := next(solvable, None) or next(stuck, None)) is None:
                return
            if missing := unknowns(number):
                yield number, pending[number], missing
                known.add(missing[0])
            del pending[number]


def _solve_for(
    unknown: int, gate: Operation, result: Word, values: dict[int, Word], arx: Arx[Word]
) -> Word:
    if gate.distance is not None:
        return arx.rotl(result, -gate.distance)
    [other] = [values[i] for i in gate.inputs if i != unknown]
    if gate.kind == "xor":
        return arx.xor(result, other)
    if gate.kind == "add":
        return arx.sub(result, other)
    return arx.add(result, other) if unknown == gate.inputs[0] else arx.sub(other, result)


class _Wire:
    """A word on the record. It stands for every value, so it refuses all that an integer does."""

    def __init__(self, number: int) -> None:
        self._number = number

    def __repr__(self) -> str:
        return "<a word>"

    def _refuse_a_look(self, *_: object) -> NoReturn:
        raise TypeError(
            "a word's value cannot be compared, tested, converted or looked up: the function must "
            "take the same steps for every input, with arx.add, arx.sub, arx.xor and arx.rotl"
        )

    def _refuse_arithmetic(self, *_: object) -> NoReturn:
        raise TypeError("compute on words only with arx.add, arx.sub, arx.xor and arx.rotl")

    def __getattr__(self, name: str) -> NoReturn:
        if hasattr(int, name) and not name.startswith("_"):
            self._refuse_a_look()
        raise AttributeError(f"a word has no attribute {name!r}")

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = __bool__ = _refuse_a_look
    __int__ = __index__ = __float__ = __round__ = __str__ = __format__ = _refuse_a_look
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = _refuse_arithmetic
    __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = __invert__ = _refuse_arithmetic
    __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = __neg__ = __abs__ = _refuse_arithmetic
    __mod__ = __rmod__ = __floordiv__ = __truediv__ = __divmod__ = _refuse_arithmetic


def record(function: Callable[..., Sequence[Any]], words: int) -> Circuit:
    """Return the gates of `function(x, arx=...)`, without finding the word that each changes."""
    gates: list[Operation] = []

    def number_of(word: Any) -> int:
        return (word if isinstance(word, _Wire) else constant(word))._number

    def note(kind: str, *operands: Any, **setting: int) -> _Wire:
        gates.append(Operation(kind, tuple(map(number_of, operands)), **setting))
        return _Wire(words + len(gates) - 1)

    def constant(value: int) -> _Wire:
        return note("constant", value=index(value))

    def rotl(word: Any, distance: int) -> _Wire:
        if isinstance(distance, _Wire):
            raise TypeError(
                "arx.rotl(word, distance) takes the word first, and the distance must be a fixed "
                "integer, not a word"
            )
        return note("rotl", word, distance=index(distance))

    recorder: Arx[Any] = Arx(
        add=lambda a, b: note("add", a, b),
        rotl=rotl,
        xor=lambda a, b: note("xor", a, b),
        sub=lambda a, b: note("sub", a, b),
        constant=constant,
    )
    results = function([_Wire(number) for number in range(words)], arx=recorder)
    if not isinstance(results, Iterable):
        raise TypeError(f"the function must return its words, and returned {results!r}")
    outputs = tuple(map(number_of, results))
    return _assemble(words, gates, outputs)


def circuit(function: Callable[..., Sequence[Any]], words: int) -> Circuit:
    """The operations that `function(x, arx=...)` does to that many words, in order.

    For example `circuit(quarterround, 4)` or `circuit(Variant("salsa", 8).core, 16)`.
    """
    recorded = record(function, words := index(words))
    # A gate changes the word that undoing it would give back, whichever operand that is.
    replaced = {number: unknowns[0] for number, _, unknowns in recorded._solving_order()}
    word_in: dict[int | None, int | None] = {word: word for word in range(words)}
    gates = []
    for number, gate in recorded.numbered():
        word_in[number] = word_in.get(replaced.get(number))
        gates.append(replace(gate, word=word_in[number]))
    return _assemble(words, gates, recorded.outputs)


def _assemble(words: int, gates: Iterable[Operation], outputs: tuple[int, ...]) -> Circuit:
    made = Circuit(gates)
    made.words, made.outputs = words, outputs
    return made
