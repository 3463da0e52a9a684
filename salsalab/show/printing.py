"""What a figure needs when it is saved for print: real fonts, sharp pixels, and nothing cut off."""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

# Thesis offices and publishers refuse Type 3 fonts, which are matplotlib's default. 42 is TrueType.
# An SVG draws its letters as outlines, and so needs no font.
_FONTS: Any = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "path"}


@contextmanager
def for_print(picture: Figure, target: Any, kind: str | None) -> Iterator[dict[str, Any]]:
    """Gives the defaults for a `savefig` to be called within. Only vector formats have any."""
    suffix = Path(target).suffix[1:] if isinstance(target, str | os.PathLike) else ""
    kind = (kind or suffix or matplotlib.rcParams["savefig.format"]).lower()
    if kind not in ("pdf", "svg", "svgz", "eps", "ps"):
        yield {}
        return
    with ExitStack() as stack:
        if isinstance(target, PdfPages):
            _truetype_throughout(target)
        else:
            stack.enter_context(matplotlib.rc_context(_FONTS))
        # Some viewers blur a grid that they must enlarge, so we enlarge it. Not for PostScript,
        # which would store the result uncompressed.
        for image in picture.findobj(AxesImage):
            if (before := image.get_interpolation()) in ("auto", "antialiased", "nearest"):
                stack.callback(image.set_interpolation, before)
                image.set_interpolation("none" if kind.endswith("ps") else "nearest")
        yield {"dpi": 600, "bbox_inches": "tight", "pad_inches": 0.04}


def _truetype_throughout(pages: Any) -> None:
    """Pages share their fonts, which are written only on closing. So the setting must hold then,
    and while any page is drawn, ours or not: else that page's text comes out as nonsense."""
    file = pages._ensure_file()
    if "finalize" in vars(file) or matplotlib.rcParams["pdf.fonttype"] == 42:
        return
    if pages.get_pagecount():
        warnings.warn(
            "this PDF began with Type 3 fonts, and must keep them: save a figure of "
            "salsalab.show first, or set matplotlib.rcParams['pdf.fonttype'] = 42",
            stacklevel=1,
        )
        return
    drawing, new_page, end_stream = ExitStack(), file.newPage, file.endStream

    def begin(*size: float) -> None:
        new_page(*size)
        drawing.enter_context(matplotlib.rc_context(_FONTS))

    def end() -> None:
        with drawing:
            end_stream()

    file.newPage, file.endStream = begin, end
    file.finalize = matplotlib.rc_context(_FONTS)(file.finalize)
