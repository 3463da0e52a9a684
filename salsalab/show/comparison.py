"""What `analysis.report` returns, as a table and as pictures."""

import math
from itertools import chain, cycle
from typing import Literal

from IPython.display import HTML
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from salsalab.analysis.comparison import BACKWARDS, EXAMINED_ROUNDS, LAST_BIAS, LOSES, Comparison
from salsalab.show import text
from salsalab.show.canvas import BLUE, COLOURS, GREEN, INK, ORANGE, PINK, SKY, canvas, figure

Measure = Literal["bits_changed", "biased", "bias"]
_LABELS: dict[Measure, str] = {
    "bits_changed": "mean bits changed by one flip",
    "biased": "biased pairs of bits",
    "bias": "size of the strongest bias found",
}
_OTHERS = list(zip((INK, SKY, GREEN, ORANGE, PINK, BLUE), "s^vDPX"))


def table(report: Comparison) -> HTML:
    """The summary, in words where they are clearer than numbers."""

    def cell(measure: str, value: float) -> str:
        if math.isinf(value):
            return f"over {EXAMINED_ROUNDS}" if value > 0 else "none"
        if measure == BACKWARDS:
            return "yes" if value else "not by our tests"
        if measure == LOSES:
            return {0.0: "no", 1.0: "yes"}.get(value, "unknown")
        if measure == LAST_BIAS:
            return f"{value:.3f}"
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:g}"

    cells = report.summary.astype(object)
    for measure, values in report.summary.iterrows():
        cells.loc[str(measure)] = [cell(str(measure), value) for value in values]
    return text.table(cells.rename(columns={"yours": f"yours: {report.ciphers['yours']}"}), True)


def by_round(report: Comparison, measure: Measure, *, ax: Axes | None = None) -> Figure:
    """One measure, with a line for each cipher. A bias that was not confirmed is hollow."""
    if measure not in _LABELS:
        raise ValueError(f"the measure must be one of {', '.join(_LABELS)}, not {measure!r}")
    picture, axes = canvas(ax, (5, 3.4))
    looks = chain([(COLOURS["yours"], "o")], cycle(_OTHERS))
    for (name, rows), (colour, marker) in zip(report.by_round.groupby("cipher", sort=False), looks):
        rounds, values = rows["rounds"], rows[measure].abs()
        style = {"color": colour, "marker": marker, "zorder": 4 if name == "yours" else 3}
        style |= {"clip_on": False, "in_layout": False}  # whole markers, even on the axis
        axes.plot(rounds, values, label=name, **style)
        if measure == "bias":
            luck = ~rows["confirmed"]
            axes.plot(rounds[luck], values[luck], ls="", mfc="white", **style)
    if measure != "bits_changed":  # logarithmic, but with room for zero
        axes.set_yscale("symlog", linthresh=1 if measure == "biased" else 0.01)
    axes.set(xlabel="rounds", ylabel=_LABELS[measure], ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    if ax is None:
        axes.legend(frameon=False)
    return picture  # type: ignore[no-any-return]


def overview(report: Comparison, title: str = "") -> Figure:
    """All three measures side by side."""
    picture, axes = figure(1, 3, (9, 3.5))
    for ax, measure in zip(axes, _LABELS):
        by_round(report, measure, ax=ax)
    hollow = Line2D([], [], ls="", marker="o", color=INK, mfc="white", label="bias not confirmed")
    handles = [*axes[0].lines, hollow]
    picture.legend(handles=handles, loc="outside lower center", ncols=6, frameon=False)
    picture.suptitle(title)
    return picture
