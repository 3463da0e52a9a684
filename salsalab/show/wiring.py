"""A quarterround as a wiring diagram: a wire for each word, and time running to the right."""

from collections.abc import Collection, Sequence
from itertools import accumulate, count
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from salsalab.show.canvas import INK, ORANGE, SKY, YELLOW, canvas, tint
from salsalab.spec.circuits import Circuit, Operation

Point = tuple[float, float]

_FADED = "#C8C8C8"
_RADIUS = 9  # of a gate, in points
_GATES = {  # name, outline, fill
    "add": ("add", "s", tint(SKY, 0.55)),
    "sub": ("subtract", "s", tint(SKY, 0.2)),
    "rotl": ("rotate", "s", tint(YELLOW, 0.7)),
    "constant": ("constant", "s", tint(ORANGE, 0.5)),
    "xor": ("xor", "o", tint(INK, 0)),
}


def diagram(
    gates: Circuit,
    title: str = "",
    *,
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] | None = None,
    highlight: Collection[int] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw `design.circuit()` or `circuit(quarterround, 4)`. It needs about 7.5 × 2.8 inches.

    `inputs` and `outputs` label the wires' ends. `highlight` fades all but those gates.
    """
    if not isinstance(gates, Circuit):
        raise TypeError(
            "give a circuit, such as design.circuit() or circuit(quarterround, 4), "
            f"not a {type(gates).__name__}"
        )
    words, final = gates.words, gates.holding(len(gates))
    # A returned value that no wire holds at the end gets a row of its own, below the wires.
    loose = [value for value in dict.fromkeys(gates.outputs) if value not in final]
    picture, axes = canvas(ax, (max(8, 0.55 * len(gates)), 1.3 + 0.5 * (words + len(loose))))
    places, held = _places(gates), list(range(words))

    def connect(value: int, target: Point, colour: str) -> None:
        x, row = places[value]
        if not row % 1 and value not in held:  # its wire has moved on, so copy it early
            _connect(axes, (x, row), (x + 0.45, row + 0.25), colour, arrow=False)
            x, row = x + 0.45, row + 0.25
        _connect(axes, (x, row), target, colour)

    for number, gate in enumerate(gates):
        place, lit = places[words + number], highlight is None or number in highlight
        for value in gate.inputs:
            if gate.word is None or value != held[gate.word]:  # else its own wire brings it
                connect(value, place, INK if lit else _FADED)
        _draw_gate(axes, gate, place, lit)
        if gate.word is not None:
            held[gate.word] = words + number
    end = max(x for x, _ in places) + 1
    for wire, before in zip(range(words), inputs or _names("y", words), strict=True):
        axes.plot([0, end], [wire, wire], color=INK, linewidth=2, zorder=1)
        axes.text(-0.15, wire, before, ha="right", va="center", size=13)
    labels = list(zip(gates.outputs, outputs or _names("z", len(gates.outputs)), strict=True))
    for row, value in enumerate(final + loose):
        if value in loose:
            x = places[value][0] + 0.45
            _connect(axes, places[value], (x, row), INK, arrow=False)
            axes.plot([x, end], [row, row], color=INK, linewidth=1.2)
        if names := [name for output, name in labels if output == value]:
            axes.text(end + 0.15, row, " = ".join(names), ha="left", va="center", size=13)
    lowest = max(words + len(loose) - 1, *(row for _, row in places))
    axes.set(xlim=(-0.7, end + 0.7), ylim=(lowest + 0.4, -0.4), title=title)
    axes.set_axis_off()
    _legend(axes, {gate.kind for gate in gates})
    return picture  # type: ignore[no-any-return]


def _names(letter: str, count: int) -> list[str]:
    return [f"${letter}_{{{i}}}$" for i in range(count)]


def _places(gates: Circuit) -> list[Point]:
    """Where each value is made: on a wire if it is a word, between two if it is in passing."""
    places: list[Point] = [(0, row) for row in range(gates.words)]
    widths = [{"rotl": 1.4, "constant": 1.8}.get(gate.kind, 1) for gate in gates]
    for done, (gate, width, edge) in enumerate(zip(gates, widths, accumulate(widths)), start=1):
        row: float | None = gate.word
        if row is None:  # the first gap, from its operands down, that no other value is using
            highest = min((places[value][1] for value in gate.inputs), default=0)
            waiting = gates.crossing(done) - {len(places), *gate.inputs, *gates.outputs}
            taken = {places[value][1] for value in waiting}
            row = next(gap for gap in count(highest // 1 + 0.5) if gap not in taken)
        places.append((edge - width / 2 + 0.4, row))
    return places


def _connect(axes: Axes, source: Point, target: Point, colour: str, arrow: bool = True) -> None:
    (x, row), corner = source, (target[0], source[1])
    if row == target[1]:
        axes.plot([x, target[0]], [row, row], color=colour, linewidth=1.2, zorder=2)
        return
    if row % 1:
        axes.plot([x, target[0]], [row, row], color=colour, linewidth=1.2, zorder=3)
    else:
        axes.plot(*corner, "o", color=colour, markersize=6.5, zorder=4)
    # A white band beneath the arrow cuts the wires that it crosses, so that none looks joined.
    axes.plot(*zip(corner, target), color="white", linewidth=5, solid_capstyle="butt", zorder=1.5)
    head = {"arrowstyle": "-|>", "shrinkB": _RADIUS} if arrow else {"arrowstyle": "-", "shrinkB": 0}
    line = {"color": colour, "lw": 1.2, "shrinkA": 0, **head}
    axes.annotate("", target, corner, arrowprops=line, zorder=2)


def _draw_gate(axes: Axes, gate: Operation, place: Point, lit: bool) -> None:
    _, outline, fill = _GATES[gate.kind]
    ink, face = (INK, fill) if lit else (_FADED, "white")
    if gate.kind in ("rotl", "constant"):
        n = gate.distance or 0
        text = f"{'⋘' if n >= 0 else '⋙'}{abs(n)}" if gate.value is None else f"{gate.value:x}"
        box = {"boxstyle": "round,pad=0.35", "facecolor": face, "edgecolor": ink, "linewidth": 1.2}
        axes.text(*place, text, ha="center", va="center", size=9.5, color=ink, bbox=box, zorder=5)
        return
    for marker in outline, "_" if gate.kind == "sub" else "+":
        axes.plot(*place, marker, color=ink, mfc=face, ms=2 * _RADIUS, mew=1.2, zorder=5)


def _legend(axes: Axes, kinds: Collection[str]) -> None:
    handles = [
        Line2D([], [], linestyle="", marker=outline, color=INK, mfc=fill, ms=9, label=name)
        for kind, (name, outline, fill) in _GATES.items()
        if kind in kinds
    ]
    handles.append(Line2D([], [], marker="o", color=INK, ms=5, label="copy a word"))
    below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0)}
    axes.legend(handles=handles, ncols=6, frameon=False, fontsize=9, borderaxespad=0, **below)
