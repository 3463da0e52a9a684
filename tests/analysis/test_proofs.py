import random
import subprocess
import sys

import pytest
import sympy

from salsalab.analysis import Variant, properties, prove, symmetries
from salsalab.analysis.symbolic import FORMULAS, symbols
from salsalab.spec import salsa20

SALSA = Variant("salsa")


@pytest.mark.parametrize(
    ("variant", "statuses"),
    [
        (SALSA, "proved proved proved refuted refuted proved"),
        (Variant("salsa", 7, word_bits=8), "proved proved proved refuted refuted refuted"),
        (Variant("chacha"), "proved proved refuted refuted refuted"),
        (Variant("salsa", xor_for_add=True), "proved proved proved proved proved proved"),
    ],
)
def test_the_usual_properties(variant, statuses):
    assert [proof.status for proof in properties(variant).values()] == statuses.split()


def test_a_false_claim_comes_with_an_input_that_breaks_it():
    other = Variant("salsa", rotations=(7, 9, 13, 17))
    proof = prove(lambda x, arx: (SALSA.core(x, arx), other.core(x, arx)))
    assert not proof and SALSA.core(proof.counterexample) != other.core(proof.counterexample)


def only_zero_is_fixed():
    return {"claim": lambda x, _: (x, [0] * 4), "given": lambda x, a: (SALSA.quarterround(x, a), x)}


def test_z3_finds_what_random_inputs_cannot():
    proof = prove(**only_zero_is_fixed(), words=4)
    assert proof.how == "by z3" and any(x := proof.counterexample) and SALSA.quarterround(x) == x


def test_z3_proves_that_these_are_all_the_fixed_points():
    def pattern(x, arx):
        return x, (x[0], arx.sub(0, x[0]), x[0], arx.sub(0, x[0]))

    assert prove(pattern, 4, given=only_zero_is_fixed()["given"])


def test_unequal_formulas_prove_nothing():
    def commutes(x, arx):
        return [arx.xor(x[0], x[1])], [arx.xor(x[1], x[0])]

    assert prove(commutes, 2, engine="sympy").status == "unknown"
    assert "no carries" in prove(commutes, 2).how and "z3" in prove(commutes, 2, engine="z3").how


def test_a_time_out_is_never_a_proof():
    target = salsa20.core(range(16), 8)  # so the claim is false, for an input that z3 cannot find
    proof = prove(
        lambda x, _: ([0], [1]), given=lambda x, a: (salsa20.core(x, 8, a), target), timeout=0.2
    )
    assert proof.status == "unknown" and not proof


@pytest.mark.parametrize(
    "call",
    [
        "recovery.by_solver(v, [target], [[0] * 16], timeout=9000)",
        "prove(lambda x, _: ([0], [1]), given=lambda x, a: (v.core(x, a), target), timeout=9000)",
    ],
)
def test_ctrl_c_stops_z3_and_the_next_proof_works(call):
    script = f"""
import signal, threading, z3
from salsalab.analysis import Variant, prove, recovery
v, check = Variant("salsa", 8), z3.Solver.check
target = v.core(range(16))
def interrupted(solver):
    z3.Solver.check = check
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    return check(solver)
z3.Solver.check = interrupted
try:
    {call}
except KeyboardInterrupt:
    print(prove(lambda x, a: ([a.add(*x)], [a.add(*x[::-1])]), 2, engine="z3").status)
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=300).strip() == b"proved"


@pytest.mark.parametrize("engine", ["auto", "sympy", "z3"])
def test_a_claims_constants_wrap_like_its_words(engine):
    assert prove(lambda x, _: ([-1, 256], [255, 0]), 1, bits=8, engine=engine)


def test_sides_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="4 and 3 words"):
        prove(lambda x, _: (x, x[:3]), 4)


def test_formulas_print_with_their_brackets_and_invert():
    x = symbols(4)
    z = salsa20.quarterround(x, FORMULAS)
    assert str(z[1]) == "(x1 ^ ((x0 + x3) <<< 7))"
    assert r"x_{0} + (x_{1} \oplus" in sympy.latex(z[2])
    assert salsa20.inverse_quarterround(z, FORMULAS) == x


@pytest.mark.parametrize(
    ("constants", "count"),
    [(None, 0), ([0] * 4, 127), (b"expa" * 4, 3), (b"expand 3" * 2, 1), ([0, 0, 2**31, 2**31], 1)],
)
def test_what_constants_let_through(constants, count):
    assert len(symmetries(Variant("salsa", constants=constants))) == count


@pytest.mark.parametrize("family", ["salsa", "chacha"])
@pytest.mark.parametrize("xor_for_add", [False, True])
@pytest.mark.parametrize("constants", [[0] * 4, [0, 0, 2**31, 2**31]])
def test_a_symmetry_is_called_exact_just_when_the_rounds_respect_it(family, xor_for_add, constants):
    variant = Variant(family, 6, constants=constants, xor_for_add=xor_for_add)
    x = random.Random(0).choices(range(2**32), k=16)
    for symmetry in symmetries(variant):
        commutes = variant.permute(symmetry.apply(x, variant)) == symmetry.apply(
            variant.permute(x), variant
        )
        assert commutes == symmetry.exact


@pytest.mark.parametrize("claim", [lambda x, _: ([0], [1]), lambda x, _: (x, x)])
def test_nothing_is_proved_under_a_given_that_nothing_satisfies(claim):
    proof = prove(claim, 1, given=lambda x, arx: ([arx.add(x[0], x[0])], [1]))
    assert not proof and "no x satisfies" in proof.how
