"""A picture's alt text, and the files that it is saved to."""

import base64
import io
import re

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

from salsalab import show
from salsalab.show import diffusion, wiring
from salsalab.spec import DESIGNS


def alt(picture):
    return picture._repr_mimebundle_()[1]["image/png"]["alt"]


def wires():
    return wiring.diagram(DESIGNS["salsa"].circuit(), "Words and $2^{32}$")


def plain():
    (figure := Figure()).suptitle("QQQ")
    return figure


def saved(picture, kind, **options):
    picture.savefig(file := io.BytesIO(), format=kind, **options)
    return file.getvalue()


def truetype(pdf):
    return b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_the_alt_text_is_the_title_or_else_those_of_the_panels():
    picture, (left, right) = show.figure(1, 2)
    left.set_title("Two\nlines", loc="left")
    right.set_title("$2^{32}$ keys")
    assert alt(picture) == "Two lines; 2^32 keys"
    picture.suptitle('"a" < b')
    assert alt(picture) == '"a" < b'
    assert 'alt="&quot;a&quot; &lt; b"' in picture.html()


def test_files_carry_their_letters_and_leave_the_settings_alone(tmp_path):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        before = dict(matplotlib.rcParams.copy())
        for name in "x.PDF", "x.eps", "x.svg":
            wires().savefig(tmp_path / name)
        assert dict(matplotlib.rcParams.copy()) == before
    assert truetype((tmp_path / "x.PDF").read_bytes())
    assert set(re.findall(rb"/FontType (\d+)", (tmp_path / "x.eps").read_bytes())) == {b"42"}
    assert b"<text" not in (tmp_path / "x.svg").read_bytes()


def test_every_page_of_a_pdf_is_written_for_its_truetype_fonts():
    with matplotlib.rc_context({"pdf.compression": 0}), PdfPages(file := io.BytesIO()) as pages:
        pages.savefig(wires())
        plain().savefig(pages, format="pdf")
        pages.savefig(wires())
        assert matplotlib.rcParams["pdf.fonttype"] == 3
    assert truetype(file.getvalue())
    assert b"\0Q" in file.getvalue()  # Type 3 has one byte to a letter


def test_a_pdf_begun_with_type_3_stays_legible_and_says_so():
    with PdfPages(file := io.BytesIO()) as pages:
        pages.savefig(plain())
        with pytest.warns(UserWarning, match="Type 3"):
            pages.savefig(wires())
    assert b"/FontFile2" not in file.getvalue()


def test_a_long_title_widens_the_page_unless_the_caller_objects():
    def width(**options):
        pdf = saved(show.state(range(16), "A very long title. " * 6), "pdf", **options)
        return float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) / 72

    assert width() > 8 and width(bbox_inches=None) == pytest.approx(4.6)


def test_a_grid_stays_sharp_and_small():
    picture = diffusion.matrix(np.random.default_rng(0).random((512, 512)), 0.4)
    data = re.search(rb'base64,([^"]*)"', saved(picture, "svg"))[1].replace(b"&#10;", b"")
    grid = Image.open(io.BytesIO(base64.b64decode(data)))
    assert grid.width > 4 * 512 and len(grid.getcolors()) <= len(diffusion.BANDS)
    assert len(saved(picture, "pdf")) < 300_000 and len(saved(picture, "eps")) < 2_000_000
    assert picture.axes[0].images[0].get_interpolation() == "nearest"
