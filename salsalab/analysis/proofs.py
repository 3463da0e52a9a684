"""Proving or refuting claims about the definition, for every input.

A claim is a function of `(x, arx)` that returns two sequences of words, and says that they are
equal. It is called once, to record its circuit, which then runs on numbers, terms and bit-vectors.
"""

import operator
import random
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal

import z3

from salsalab.analysis.symbolic import NamedSteps, symbols
from salsalab.spec.circuits import record
from salsalab.spec.words import Arx, integers

Claim = Callable[[Sequence[Any], Arx[Any]], tuple[Sequence[Any], Sequence[Any]]]
_RANDOM_TRIES = 20


@dataclass(frozen=True)
class Proof:
    status: Literal["proved", "refuted", "unknown"]
    how: str
    counterexample: tuple[int, ...] | None = None  # checked on plain integers

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        if self.counterexample is None:
            return f"{self.status}: {self.how}"
        words = " ".join(f"{word:x}" for word in self.counterexample)
        return f"{self.status}: {self.how}, x = {words} (hex)"


def bit_vectors(bits: int = 32) -> Arx[Any]:
    """Words that are z3 bit-vectors. Unlike sympy's terms, they wrap and carry as real ones do."""
    sort = z3.BitVecSort(bits)
    return Arx(
        add=lambda a, b: sort.cast(a) + b,
        rotl=lambda a, n: z3.RotateLeft(sort.cast(a), n % bits),
        xor=lambda a, b: sort.cast(a) ^ b,
        sub=lambda a, b: sort.cast(a) - b,
    )


class _Solver(z3.Solver):  # type: ignore[misc]
    def check(self, *assumptions: Any) -> Any:
        """Search in another thread, since Python sees no signal until a call to C returns."""
        with ThreadPoolExecutor(1) as thread:
            search = thread.submit(super().check, *assumptions)
            try:
                while not search.done():
                    wait([search], 0.1)  # on Windows, Ctrl-C cannot end an endless wait
            finally:
                while not search.done():
                    self.interrupt()
                    wait([search], 0.1)
        return search.result()


def solver_for(seconds: float) -> Any:
    """Return a z3 solver that gives up after so many seconds, and lets Ctrl-C stop the program.

    A plain one takes Ctrl-C for itself, and answers `unknown` as if time had run out.
    """
    solver = _Solver()
    solver.set(timeout=max(int(min(1000 * seconds, 2**31)), 1), ctrl_c=False)
    return solver


def prove(
    claim: Claim,
    words: int = 16,
    *,
    given: Claim | None = None,
    bits: int = 32,
    engine: Literal["auto", "sympy", "z3"] = "auto",
    timeout: float = 10,
) -> Proof:
    """Is the claim true of every x of so many words, or of every x for which `given` is true?

    Random inputs get the first chance to refute it. Then sympy compares the two sides as formulas,
    and a claim without carries is tried a bit at a time. Last, for up to `timeout` seconds, z3
    searches real words for a counterexample.
    """
    if engine not in ("auto", "sympy", "z3"):
        raise ValueError(f"the engine must be 'auto', 'sympy' or 'z3', not {engine!r}")
    if not (words >= 1 and bits >= 1 and timeout > 0):
        raise ValueError("words, bits and timeout must all be above 0")
    sides, premise = _Sides(claim, words, bits), given and _Sides(given, words, bits)

    def refutes(x: Sequence[int]) -> bool:
        return not sides.agree(x) and (premise is None or premise.agree(x))

    rng = random.Random(0)
    for _ in range(_RANDOM_TRIES):
        if refutes(x := tuple(rng.getrandbits(bits) for _ in range(words))):
            return Proof("refuted", "by a random input", x)
    unknowns, solver = [z3.BitVec(f"x{i}", bits) for i in range(words)], solver_for(timeout)
    assumed = z3.sat
    if premise and engine != "sympy":
        solver.add(premises := premise.equalities(unknowns, bit_vectors(bits)))
        if (assumed := solver.check()) == z3.unsat:
            return Proof("unknown", "no x satisfies `given`, so the claim says nothing")
        solver = solver_for(timeout)  # one that has been used before takes a slower route
        solver.add(premises)
    if engine != "z3":
        if all(sides.equalities(symbols(words, "x"), NamedSteps().arx)):
            return Proof("proved", "sympy finds the same formula on both sides")
        if engine == "sympy":
            return Proof("unknown", "sympy finds different formulas, which proves nothing")

    is_affine = engine == "auto" and sides.gates.is_affine  # long chains of xors are hard for z3
    if is_affine and all(map(sides.agree, [(0,) * words, *single_bits(words, bits)])):
        return Proof("proved", "it has no carries, and holds for zero and for each bit alone")

    solver.add(z3.Not(z3.And(sides.equalities(unknowns, bit_vectors(bits)))))
    if (verdict := solver.check()) == z3.unsat:
        if assumed != z3.sat:
            return Proof("unknown", "no x breaks it, but z3 found none that satisfies `given`")
        return Proof("proved", f"z3 shows that no {bits}-bit words break it")
    if verdict != z3.sat:
        return Proof("unknown", f"z3 gave up ({solver.reason_unknown()})")
    x = tuple(solver.model().eval(word, model_completion=True).as_long() for word in unknowns)
    if not refutes(x):
        raise RuntimeError(f"z3's counterexample, {x}, does not break the claim on integers")
    return Proof("refuted", "by z3", x)


def single_bits(words: int, bits: int) -> list[list[int]]:
    """Return every input of so many words that has just one bit set."""
    places = product(range(words), range(bits))
    return [[(word == at) << bit for word in range(words)] for at, bit in places]


class _Sides:
    """A claim as one circuit, whose outputs are its left side and then its right."""

    def __init__(self, claim: Claim, words: int, bits: int) -> None:
        def both(x: Sequence[Any], arx: Arx[Any]) -> list[Any]:
            left, right = claim(tuple(x), arx)
            if len(left) != len(right) or not len(left):
                raise ValueError(f"the claim's sides have {len(left)} and {len(right)} words")
            return [*left, *right]

        self.gates, self._bits = record(both, words), bits

    def equalities(self, x: Sequence[Any], arx: Arx[Any]) -> list[Any]:
        z = self.gates.run(x, replace(arx, constant=lambda value: value % (1 << self._bits)))
        return list(map(operator.eq, z, z[len(z) // 2 :]))

    def agree(self, x: Sequence[int]) -> bool:
        return all(self.equalities(x, integers(self._bits)))
