"""The cipher as data that a mistake can change. Unchanged, it is correct."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from salsalab.spec.circuits import Circuit
from salsalab.spec.salsa20 import transpose
from salsalab.spec.variant import Variant
from salsalab.spec.words import INTEGERS, to_bytes, to_words
from salsalab.verify.definition import Words, counter_bits, input_state

MASK = 0xFFFFFFFF
VALUE = 16  # VALUE + i names the result of a quarterround's step i; smaller numbers name words
Rearrange = Callable[[bytes], bytes]
Groups = tuple[tuple[int, ...], ...]


class Step(NamedTuple):
    kind: str  # one of machine.OPERATIONS
    left: int
    right: int  # for a rotation or a constant, the number itself
    word: int | None  # the word that takes the result

    @property
    def has_number(self) -> bool:
        return self.kind.startswith(("rot", "shift", "constant", "copy"))

    def on(self, group: Sequence[int]) -> "Step":
        """With the quarterround's words replaced by the state's."""

        def place(name: int) -> int:
            return group[name] if name < VALUE else name

        right = self.right if self.has_number else place(self.right)
        return Step(
            self.kind, place(self.left), right, None if self.word is None else group[self.word]
        )


def steps_of(circuit: Circuit, xor_for_add: bool = False) -> tuple[Step, ...]:
    """A quarterround as people write it: on words in place. The first steps keep its inputs."""
    steps = [Step("copy", word, 0, None) for word in range(circuit.words)]
    for done, gate in enumerate(circuit):
        held = circuit.holding(done)
        names = [held.index(value) if value in held else VALUE + value for value in gate.inputs]
        numbers = [number for number in (gate.distance, gate.value) if number is not None]
        left, right = [0, *names, *numbers][-2:]
        kind = "xor" if xor_for_add and gate.kind in ("add", "sub") else gate.kind
        steps.append(Step(kind, left, right % 32 if kind == "rotl" else right, gate.word))
    held = circuit.holding(len(circuit))
    moved = [(word, value) for word, value in enumerate(circuit.outputs) if held[word] != value]
    return (*steps, *(Step("copy", VALUE + value, 0, word) for word, value in moved))


@dataclass(frozen=True)
class Model:
    variant: Variant
    # The rounds
    steps: tuple[Step, ...]
    schedule: tuple[Groups, ...]  # an empty group does nothing
    rounds: int
    patch: tuple[int, int, Step] | None = None  # in one quarterround of the period, one step
    # After them
    transposed: bool = False
    feed_forward: Callable[[int, int], int] = INTEGERS.add  # (after the rounds, before)
    unfed: int | None = None  # a word that the feed-forward leaves out
    output: Rearrange = bytes
    # Before them
    constants: Rearrange = bytes
    key: Rearrange = bytes  # a short key is doubled first
    nonce: Rearrange = bytes
    count: Callable[[int], int] = int
    counter: Rearrange = bytes
    layout: Sequence[int] = range(16)  # which of the right words each place holds; 16 is a zero

    @classmethod
    def of(cls, variant: Variant) -> "Model":
        schedule = tuple(tuple(map(tuple, groups)) for groups in variant.design.schedule)
        add = INTEGERS.xor if variant.xor_for_add else INTEGERS.add
        steps = steps_of(variant.circuit, variant.xor_for_add)
        feed_forward = add if variant.feed_forward else unchanged
        return cls(variant, steps, schedule, int(variant.rounds), feed_forward=feed_forward)

    def state(self, key: bytes, nonce: bytes, number: int) -> Words:
        design, variant = self.variant.design, self.variant
        size = counter_bits(variant, len(nonce)) // 8
        counter = self.counter((self.count(number) % 256**size).to_bytes(size, "little"))
        x = [*input_state(variant, key, self.nonce(nonce), int.from_bytes(counter, "little")), 0]
        for places, change in ((design.key, self.key), (design.constants, self.constants)):
            if change is not bytes:
                for place, word in zip(places, to_words(change(to_bytes([x[i] for i in places])))):
                    x[place] = word
        return tuple(x[source] for source in self.layout)

    def finish(self, z: Sequence[int], x: Sequence[int]) -> bytes:
        """The block, from the words after the rounds and before them."""
        z = transpose(z) if self.transposed else z
        words = [
            a if i == self.unfed else self.feed_forward(a, b) for i, (a, b) in enumerate(zip(z, x))
        ]
        return self.output(to_bytes([word & MASK for word in words]))


def unchanged(after: int, before: int) -> int:
    return after
