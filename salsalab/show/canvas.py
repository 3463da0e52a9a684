"""The course's colours, and the blank figure that every picture starts from."""

import base64
import html
import io
import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from salsalab.show.printing import for_print

# Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, YELLOW, GREY, INK = "#CC79A7", "#56B4E9", "#F0E442", "#8A8A8A", "#222222"
PALETTE = (BLUE, ORANGE, GREEN, RED, PINK, SKY, INK, GREY)

COLOURS = {
    # The parts of the state,
    "constants": ORANGE,
    "key": BLUE,
    "nonce": GREEN,
    "counter": PINK,
    # what has changed, and what chance alone would give,
    "changed": RED,
    "control": GREY,
    # and the kinds of contestant in a race.
    "Python": SKY,
    "numba": GREEN,
    "C": BLUE,
    "library": GREY,
    "yours": RED,
}

_SHARPNESS = 1.5  # pixels drawn for each one shown


class Picture(Figure):
    """A figure that shows itself when it ends a cell. pyplot never hears of it, so it is not
    shown twice; and it is opaque, so a dark theme cannot hide its labels."""

    def savefig(self, fname: Any, **options: Any) -> None:
        """As matplotlib's, but a PDF, SVG or EPS is fit for print with no further options."""
        with for_print(self, fname, options.get("format")) as defaults:
            super().savefig(fname, **defaults | options)

    def png(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=self.dpi * _SHARPNESS, metadata={"Software": None})
        return file.getvalue()

    @property
    def shown_width(self) -> int:
        return round(self.get_figwidth() * self.dpi)

    @property
    def alt(self) -> str:
        """For a reader who cannot see it: its title, or else its panels' titles, as plain text."""
        panels = [ax.get_title(loc) for ax in self.axes for loc in ("left", "center", "right")]
        title = self.get_suptitle() or "; ".join(filter(None, panels))
        title = re.sub(r"\$(.+?)\$", lambda math: re.sub(r"[{}\\]", "", math[1]), title)
        return " ".join(title.split())

    def html(self) -> str:
        source = f"data:image/png;base64,{base64.b64encode(self.png()).decode()}"
        return f'<img src="{source}" width="{self.shown_width}" alt="{html.escape(self.alt)}">'

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data = {
            "image/png": base64.b64encode(self.png()).decode(),
            "text/plain": f"<Figure: {self.alt or 'untitled'}>",
        }
        return data, {"image/png": {"width": self.shown_width, "alt": self.alt}}


def figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (7.5, 3.6), **options: Any
) -> tuple[Picture, Any]:
    """Like `pyplot.subplots`, in the course's style. End the cell with the figure to see it."""
    picture = Picture(figsize=size, dpi=96, facecolor="white", layout="constrained")
    axes = picture.subplots(rows, columns, **options)
    for ax in np.ravel(axes):
        ax.set_prop_cycle(color=PALETTE)
        ax.spines[["top", "right"]].set_visible(False)
        ax.set_axisbelow(True)
    return picture, axes


def canvas(ax: Axes | None, size: tuple[float, float]) -> tuple[Any, Any]:
    """The caller's axes and their figure, or new ones."""
    return figure(size=size) if ax is None else (ax.figure, ax)


def tint(colour: str, strength: float = 0.3) -> tuple[float, float, float]:
    """A paler colour, to go behind text."""
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return red, green, blue
