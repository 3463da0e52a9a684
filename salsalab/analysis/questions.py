"""The usual questions about a cipher, put to the prover."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from salsalab.analysis.one_to_one import is_one_to_one
from salsalab.analysis.proofs import Claim, Proof, prove
from salsalab.analysis.symmetry import shift, shifts
from salsalab.spec.salsa20 import transpose
from salsalab.spec.variant import Variant, checked_variant
from salsalab.spec.words import Arx

Words = Sequence[Any]


def properties(variant: Variant, timeout: float = 10) -> dict[str, Proof]:
    """The questions that make sense for this variant, each proved, refuted or left unknown."""
    v, design = checked_variant(variant), variant.design
    width, top = design.width, 1 << v.word_bits - 1

    def ask(claim: Claim, words: int) -> Proof:
        return prove(claim, words, bits=v.word_bits, timeout=timeout)

    def commutes(change: Any, function: Any, words: int) -> Proof:
        return ask(lambda x, a: (function(change(x, a), a), change(function(x, a), a)), words)

    def linear(x: Words, a: Arx[Any]) -> tuple[Words, Words]:
        y, z = x[:width], x[width:]
        apart = map(a.xor, v.quarterround(y, a), v.quarterround(z, a))
        return v.quarterround(list(map(a.xor, y, z)), a), list(apart)

    def transposing(x: Words, a: Arx[Any]) -> tuple[Words, Words]:
        z = x
        for _ in range(int(v.rounds)):
            z = transpose(replace(v, rounds=1).permute(z, a))
        return z, v.permute(x, a)

    found = {"the rounds can be undone": is_one_to_one(v, timeout)}
    if len(shifts(design)) > 1:
        found["the shift commutes with the core"] = commutes(
            lambda x, _: shift(x, 1, design), v.core, 16
        )
    # Asked of whole rounds, z3 times out. Of one quarterround, the rest follows by induction.
    found["flipping all top bits commutes with the quarterround"] = commutes(
        lambda x, a: [a.xor(word, top) for word in x], v.quarterround, width
    )
    found["rotating all words commutes with the quarterround"] = commutes(
        lambda x, a: [a.rotl(word, 1) for word in x], v.quarterround, width
    )
    found["the quarterround is linear over xor"] = ask(linear, 2 * width)
    across = transpose(range(16))
    transposed = {tuple(across[word] for word in group) for group in design.schedule[0]}
    if [*map(set, design.schedule[1:])] == [transposed]:
        found["the transposing form gives the same rounds"] = ask(transposing, 16)
    return found
