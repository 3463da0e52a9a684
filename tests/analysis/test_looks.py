"""A function that looks at a word's value has no one circuit, and is refused wherever it enters."""

import copy
import math

import numpy as np
import pytest
from designs import like_chacha

from salsalab.analysis import Variant, prove
from salsalab.spec import circuit

LOOKS = {
    "==": lambda c: c == 0,
    "== from the right": lambda c: np.uint32(0) == c,
    "!=": lambda c: c != 0,
    "<": lambda c: c < 5,
    "<=": lambda c: c <= 5,
    ">": lambda c: c > 5,
    ">=": lambda c: c >= 5,
    "bool": bool,
    "int": int,
    "float": float,
    "floor": math.floor,
    "hex": hex,
    "str": str,
    "format": lambda c: f"{c:x}",
    "max": lambda c: max(c, 1),
    "index": lambda c: [1, 2][c],
    "dict": lambda c: {0: 1}.get(c),
    "in a tuple": lambda c: c in (0, 1),
    "in a set": lambda c: c in {0, 1},
    "in a range": lambda c: c in range(2),
    "in an array": lambda c: (np.array([c]) == 0).any(),
    "whole lists": lambda c: [c] == [0],
    "method": lambda c: c.bit_count(),
    "attribute": lambda c: c.real,
}


def branching(look):
    return lambda x, arx, *_: [x[1] if look(x[0]) else x[0], *x[1:]]


ENTRANCES = {
    "circuit": lambda f: circuit(f, 4),
    "design": like_chacha,
    "auto": lambda f: prove(lambda x, arx: (f(x, arx), x), 2),
    "sympy": lambda f: prove(lambda x, arx: (f(x, arx), x), 2, engine="sympy"),
    "z3": lambda f: prove(lambda x, arx: (f(x, arx), x), 2, engine="z3"),
    "given": lambda f: prove(lambda x, _: (x, x), 2, given=lambda x, arx: (f(x, arx), x)),
}


@pytest.mark.parametrize("enter", ENTRANCES.values(), ids=ENTRANCES)
@pytest.mark.parametrize("look", LOOKS.values(), ids=LOOKS)
def test_a_look_is_refused(look, enter):
    with pytest.raises(TypeError, match="a word's value cannot be"):
        enter(branching(look))


@pytest.mark.parametrize("enter", ENTRANCES.values(), ids=ENTRANCES)
@pytest.mark.parametrize("look", [lambda c: c & 1, lambda c: 1 << c, lambda c: -c, abs])
def test_so_is_arithmetic_outside_arx(look, enter):
    with pytest.raises(TypeError, match="only with arx"):
        enter(branching(look))


def test_a_look_that_only_other_rotations_reach_is_refused():
    design = like_chacha(lambda y, arx, n: y[::-1] if n[0] == 1 and y[0] == 0 else y)
    with pytest.raises(TypeError, match="a word's value cannot be"):
        Variant(design, rotations=(1, 2, 3, 4))


@pytest.mark.parametrize("distance", [lambda x: (7, x[0]), lambda x: x])
def test_a_word_is_no_distance(distance):
    with pytest.raises(TypeError, match="takes the word first"):
        circuit(lambda x, arx: [arx.rotl(*distance(x))], 2)


def test_words_can_still_be_copied_and_moved_about():
    assert circuit(lambda x, arx: np.roll(copy.deepcopy(x), 1), 3).outputs == (2, 0, 1)
