import pickle
import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from designs import FORGETFUL, INVERTIBLE, LOSSY, MIRRORED, SPECKLED, TANGLED, like_chacha

from salsalab.backends.numpy_lanes import in_place
from salsalab.spec import (
    DESIGNS,
    INTEGERS,
    NoInverse,
    Variant,
    chacha,
    circuit,
    salsa20,
    to_words,
    trace,
)

X = to_words(random.Random(11).randbytes(64))
each_design = pytest.mark.parametrize("design", INVERTIBLE, ids=lambda design: design.name)


def by_hand(design, x, rounds, rotations):
    """With the reader's own function, and no circuit."""
    x = list(x)
    for done in range(rounds):
        for group in design.schedule[done % len(design.schedule)]:
            z = design.quarterround([x[i] for i in group], INTEGERS, rotations)
            for place, word in zip(group, z):
                x[place] = word
    return tuple(x)


@pytest.mark.parametrize(("name", "text"), [("salsa", salsa20), ("chacha", chacha)])
def test_a_design_agrees_with_its_plain_text(name, text):
    for rounds in range(21):
        assert Variant(name, rounds).core(X) == text.core(X, rounds)
    assert DESIGNS[name].circuit() == circuit(text.quarterround, 4)
    assert DESIGNS[name].circuit().inverse == circuit(text.inverse_quarterround, 4)
    assert Variant(DESIGNS[name]) == Variant(name)


def test_forro_gives_its_authors_keystream():
    """From test/test_ref.c in github.com/murcoutinho/forro_cipher: the starts of two blocks."""
    stream = Variant("forro").keystream(b"minha vida e andar por este pais", b"mostro a", 80)
    assert stream[:16].hex() == "c5a96c62f29352aff26295b58da0595c"
    assert stream[64:].hex() == "dcbee0c1271a0cf7e00eb1bc1e6ff86e"


@each_design
def test_a_variant_does_what_the_function_does_and_can_undo_it(design):
    for rotations in design.rotations, range(3, 3 + len(design.rotations)):
        variant = Variant(design, 7, rotations=rotations)
        assert variant.permute(X) == by_hand(design, X, 7, rotations)
        assert variant.unpermute(variant.permute(X)) == X
    assert pickle.loads(pickle.dumps(variant)).core(X) == variant.core(X)


@each_design
def test_rounds_can_be_cut_at_every_part(design):
    whole = Variant(design, 2 * len(design.schedule))
    cuts = whole.schedule.cuts()
    states = [replace(whole, rounds=cut).permute(X) for cut in cuts]
    assert len(set(states)) == len(cuts)
    for cut, state in zip(cuts, states):
        assert whole.permute(state, start=cut) == whole.permute(X)
        assert whole.unpermute(whole.permute(X), down_to=cut) == state
        assert replace(whole, rounds=cut).permute(state, start=cut) == state


def test_a_half_round_is_two_additions_with_their_xors_and_rotations():
    # RFC 8439, 2.1: its example quarterround, worked to the half-way point.
    a, b, c, d = 0x11111111, 0x01020304, 0x9B8D6F43, 0x01234567
    a += b
    d = INTEGERS.rotl(d ^ a, 16)
    c = INTEGERS.add(c, d)
    b = INTEGERS.rotl(b ^ c, 12)
    x = np.repeat([0x11111111, 0x01020304, 0x9B8D6F43, 0x01234567], 4).tolist()
    assert Variant("chacha", 0.5).permute(x)[::4] == (a, b, c, d)
    half, whole = (Variant("salsa", rounds).permute(X) for rounds in (0.5, 1))
    assert half[::4] == (X[0], whole[4], whole[8], X[12])


def test_where_groups_overlap_a_fraction_counts_whole_quarterrounds():
    steps = trace(X, Variant("forro", 1.75), by="quarterround")
    assert len(steps) == 1 + 7 and steps[2].state == Variant("forro", 0.5).permute(X)
    assert str(Variant(TANGLED, 4 / 3)) == "tangled/1.333"
    with pytest.raises(ValueError, match="additions do not fall in two halves"):
        Variant(SPECKLED, 2.5)


@pytest.mark.parametrize("design", [*INVERTIBLE, LOSSY, FORGETFUL], ids=lambda design: design.name)
def test_a_trace_ends_each_round_right_and_marks_what_changed(design):
    steps = trace(X, Variant(design, 3))
    assert {s.round: s.state for s in steps} == {
        n: by_hand(design, X, n, design.rotations) for n in range(4)
    }
    for before, after in pairwise(steps):
        assert {i for i in range(16) if before.state[i] != after.state[i]} <= {*after.changed}


def test_a_trace_reads_well_whatever_the_order_of_operands():
    assert trace(X, Variant(MIRRORED))[1].text == "x4 = ((x12 + x0) <<< 7) ^ x4"
    assert [step.text for step in trace(X, Variant(SPECKLED, 1))[3:7]] == [
        "x0 = x0 ^ 0x9e3779b9",
        "x1 = x1 <<< 3",
        "x1 = x1 ^ x0",
        "x0, x1 = x1, x0",
    ]
    assert trace(X, Variant(TANGLED, 1))[2].text == "x12 = x12 - old x0"


@pytest.mark.parametrize("design", [MIRRORED, DESIGNS["forro"]], ids=lambda design: design.name)
def test_numpy_replays_a_circuit_in_place(design):
    variant, rows = Variant(design, 2), np.array([X, X[::-1]], np.uint32).T.copy()
    for call in in_place(circuit(variant.permute, 16), rows):
        call()
    assert tuple(rows[:, 0]) == variant.permute(X)


def test_a_constant_is_not_taken_for_a_wire():
    gates = circuit(lambda x, arx: [arx.xor(x[0], 1), x[1]], 2)
    assert [(g.kind, g.value, g.word) for g in gates] == [("constant", 1, None), ("xor", None, 0)]
    assert gates.run([4, 8]) == (5, 8)


def test_a_quarterround_with_no_inverse_runs_forwards_and_names_its_step():
    with pytest.raises(NoInverse, match=r"a step at a time: .* operation 2, an arx\.xor"):
        Variant(LOSSY).unpermute(X)
    with pytest.raises(NoInverse, match="the input y3 is lost"):
        Variant(FORGETFUL).unpermute(X)


def test_equal_distances_can_each_be_changed():
    equal = replace(DESIGNS["salsa"], name="Equal", rotations=(8, 8, 16, 16))
    variant = Variant(equal, rotations=(7, 9, 13, 18))
    assert variant.core(X) == salsa20.core(X)


def test_a_design_made_again_sees_the_notebooks_new_globals():
    def quarterround(y, arx, rotations):
        return arx.xor(y[0], salt), *y[1:]

    for salt in 1, 2:
        for rotations in None, (1, 2, 3, 4):
            variant = Variant(like_chacha(quarterround), rotations=rotations)
            assert variant.quarterround([0] * 4)[0] == salt


def test_a_subclass_is_never_taken_for_the_stock_cipher():
    class Mine(Variant):
        def quarterround(self, y, arx=None):
            return y

    class Counting(Variant):
        def core(self, x, arx=None):
            return (0,) * 16

    with pytest.raises(TypeError, match=r"overrides quarterround.*Design"):
        Mine("salsa")
    assert Counting("salsa").keystream(bytes(32), bytes(8), 4) == bytes(4)
    with pytest.raises(TypeError, match="overrides core"):
        trace(X, Counting("salsa"))


def test_another_layout_takes_other_sizes():
    design = like_chacha(DESIGNS["chacha"].quarterround, counter=[12], nonce=[13, 14, 15])
    key, nonce = bytes(range(32)), bytes(range(12))
    assert Variant(design).keystream(key, nonce, 64, 7) == chacha.keystream_block(key, nonce, 7)
    with pytest.raises(ValueError, match="the key must have 32 bytes, not 16"):
        Variant("forro").state(bytes(16), bytes(8))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"schedule": chacha.COLUMNS}, r"write schedule=\[COLUMNS\]"),
        ({"schedule": []}, "empty"),
        ({"schedule": [[(0, 1, 2, 2)]]}, "4 different words"),
        ({"schedule": [[(0, 1, 2, 3), (4, 5, 6)]]}, "4 different words"),
        ({"schedule": [[(0, 1, 2, 16)]]}, "from 0 to 15"),
        ({"schedule": [[(0, 1, 2)]]}, "does not fit groups of 3 words"),
        ({"rotations": (1, 2)}, "does not fit .* 2 rotations"),
        ({"rotations": {1, 2, 3, 4}}, "in order"),
        ({"key": range(4, 13)}, "word 12 is listed 2 times"),
        ({"nonce": [14]}, "word 15 is listed 0 times"),
        ({"constants": (1, 2, 3, 4)}, "must map word numbers"),
        ({"quarterround": lambda y, arx: y}, r"\(words, arx, rotations\)"),
        ({"quarterround": lambda y, arx, r: None}, "must return its words"),
        ({"quarterround": lambda y, arx, r: y[:3]}, "takes 4 words but returns 3"),
        ({"quarterround": lambda y, arx, r: [y[0] + y[1], *y[1:]]}, "only with arx.add"),
    ],
)
def test_a_design_that_makes_no_sense_names_the_cause(changes, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        replace(DESIGNS["chacha"], **changes)
