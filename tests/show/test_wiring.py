import pytest

from salsalab import show
from salsalab.show import wiring
from salsalab.show.canvas import INK
from salsalab.spec import chacha, circuit, salsa20


def rotations(picture):
    return [text for text in picture.axes[0].texts if text.get_text().startswith(("⋘", "⋙"))]


def rows_of(picture, marker):
    return [line.get_ydata()[0] for line in picture.axes[0].lines if line.get_marker() == marker]


def arrows(picture):
    """The rows that each arrow leaves and reaches."""
    return [(text.xyann[1], text.xy[1]) for text in picture.axes[0].texts if not text.get_text()]


@pytest.mark.parametrize(
    ("function", "labels"),
    [
        (salsa20.quarterround, "⋘7 ⋘9 ⋘13 ⋘18"),
        (salsa20.inverse_quarterround, "⋘18 ⋘13 ⋘9 ⋘7"),
        (chacha.quarterround, "⋘16 ⋘12 ⋘8 ⋘7"),
        (chacha.inverse_quarterround, "⋙7 ⋙8 ⋙12 ⋙16"),
    ],
)
@pytest.mark.filterwarnings("error")  # such as a glyph that the font lacks
def test_rotations_are_labelled_in_order(function, labels):
    picture = wiring.diagram(circuit(function, 4))
    assert [text.get_text() for text in rotations(picture)] == labels.split()
    assert picture.png().startswith(b"\x89PNG")


def test_salsa_adds_between_the_wires_and_xors_into_one():
    picture = wiring.diagram(circuit(salsa20.quarterround, 4))
    assert rows_of(picture, "s") == [0.5, 0.5, 1.5, 2.5]
    assert arrows(picture)[:3] == [(0, 0.5), (3, 0.5), (0.5, 1)]
    assert [end for _, end in arrows(picture)[2::3]] == [1, 2, 3, 0]


def test_chacha_has_every_gate_on_a_wire():
    picture = wiring.diagram(circuit(chacha.quarterround, 4), inputs="abcd", outputs="abcd")
    assert arrows(picture) == [(1, 0), (0, 3), (3, 2), (2, 1)] * 2
    assert [text.get_position()[1] for text in rotations(picture)] == [3, 1, 3, 1]


def test_highlight_fades_the_other_gates_on_the_callers_axes():
    picture, ax = show.figure()
    assert wiring.diagram(circuit(salsa20.quarterround, 4), highlight=range(3, 6), ax=ax) is picture
    assert [text.get_color() == INK for text in rotations(picture)] == [False, True, False, False]


@pytest.mark.parametrize(
    ("function", "labels"),
    [
        (lambda y, arx: (y[0], y[1], y[2], y[2]), {"a", "b", "c = d"}),
        (lambda y, arx: (y[0], arx.rotl(y[0], 1), arx.rotl(y[0], 2), y[3]), {*"abcd"}),
        (lambda y, arx: (*y[:2], arx.add(*y[:2]), arx.xor(*y[:2])), {*"abcd"}),
    ],
)
def test_no_two_outputs_are_printed_in_one_place(function, labels):
    picture = wiring.diagram(circuit(function, 4), outputs="abcd")
    ends = [text for text in picture.axes[0].texts if text.get_text() in labels]
    assert len({text.get_position() for text in ends}) == len(labels)


def test_two_values_in_passing_do_not_share_a_line():
    gates = circuit(
        lambda y, arx: [arx.xor(y[0], arx.xor(*(arx.rotl(y[1], n) for n in (3, 11)))), y[1]], 2
    )
    assert len({text.get_position()[1] for text in rotations(wiring.diagram(gates))}) == 2


def test_a_list_of_gates_is_not_a_circuit():
    with pytest.raises(TypeError, match="give a circuit"):
        wiring.diagram(list(circuit(salsa20.quarterround, 4)))
