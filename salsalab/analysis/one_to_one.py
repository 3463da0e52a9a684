"""Whether the rounds lose information, for designs that cannot be undone a step at a time too."""

from collections.abc import Sequence
from typing import Any

from salsalab.analysis.proofs import Proof, prove, single_bits
from salsalab.spec.circuits import Circuit, record
from salsalab.spec.variant import Variant, checked_variant
from salsalab.spec.words import Arx, integers


def is_one_to_one(variant: Variant, timeout: float = 10) -> Proof:
    """Prove or refute that the rounds never give two states the same output.

    A counterexample is two inputs of the quarterround, one after the other.
    """
    stages = checked_variant(variant).schedule.stages(0, variant.rounds)
    # The first stage meets every input, and any later one is the same gates or a half of them.
    first = next((stage.gates for stage in stages), None)
    if first is None:
        return Proof("proved", "there are no rounds")
    gates = record(lambda y, arx: first.run(y, variant.operations(arx)), first.words)
    bits = variant.word_bits
    if gates.has_inverse:
        return Proof("proved", "each step can be undone")
    # A chain of maps on one finite set is one-to-one just if each is, and short ones are easier.
    answers = (_of_piece(piece, bits, timeout) for piece in gates.pieces())
    doubt = next((answer for answer in answers if not answer), None)
    if doubt is None:
        return Proof("proved", "each part of the quarterround is one-to-one")
    whole = _by_z3(gates, bits, timeout)
    if whole.status == "unknown" and doubt.status == "refuted":
        return Proof("refuted", "a part of the quarterround gives two inputs the same output")
    return whole


def _of_piece(gates: Circuit, bits: int, timeout: float) -> Proof:
    if gates.has_inverse:
        return Proof("proved", "each step can be undone")
    if not gates.is_affine:
        return _by_z3(gates, bits, timeout)

    def output(y: Sequence[int]) -> int:
        return sum(word << bits * i for i, word in enumerate(gates.run(y, integers(bits))))

    basis: list[int] = []
    for y in single_bits(gates.words, bits):
        effect = output(y) ^ output([0] * gates.words)
        for row in basis:
            effect = min(effect, effect ^ row)
        basis.append(effect)
    return Proof("proved" if all(basis) else "refuted", "by elimination")


def _by_z3(gates: Circuit, bits: int, timeout: float) -> Proof:
    def inputs(x: Sequence[Any], _: Arx[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
        return x[: gates.words], x[gates.words :]

    def outputs(x: Sequence[Any], arx: Arx[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
        one, other = inputs(x, arx)
        return gates.run(one, arx), gates.run(other, arx)

    return prove(inputs, 2 * gates.words, given=outputs, bits=bits, timeout=timeout)
