"""Cells that a reader runs again, and figures that a reader drives to their limits."""

import ast
import re
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from helpers import LESSONS

from salsalab import show
from salsalab.show import diffusion, pictures
from salsalab.verify import Report


def code_cells(path):
    cells = nbformat.read(path, as_version=4).cells
    return [c.source for c in cells if c.cell_type == "code" and not c.source.startswith("%")]


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_cell_seeds_the_generator_that_it_draws_from(path):
    """Otherwise a second run draws other numbers, and an assert may fail by chance."""
    for source in code_cells(path):
        statements = [s for s in ast.parse(source).body if not isinstance(s, ast.FunctionDef)]
        names = [n for s in statements for n in ast.walk(s) if isinstance(n, ast.Name)]
        uses = {type(name.ctx) for name in names if name.id in ("rng", "generator")}
        defined_here = "lambda rng" in source
        assert uses != {ast.Load} or defined_here, source


def lesson_until(number, text):
    """The names of a lesson, after its imports and definitions as far as the cell with `text`."""
    names = {}
    for source in code_cells(LESSONS[number]):
        for statement in ast.parse(source).body:
            if isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef):
                exec(ast.unparse(statement), names)
        if text in source:
            return names
    raise LookupError(text)


def test_the_box_of_constants_says_when_it_cuts_the_text():
    lesson = lesson_until(3, "def try_constants")
    lesson |= {"DIAGONAL": (0, 5, 10, 15), "GAP": {}}
    assert not lesson["try_constants"]("expand 32-byte k", 1, True).get_supxlabel()
    assert "16 of your 18" in lesson["try_constants"]("expand 32-byte key", 1, True).get_supxlabel()


def test_the_crib_slider_ends_with_its_message():
    explorer = lesson_until(4, "def crib_dragger")["crib_dragger"](bytes(41), start=0)
    assert explorer.controls["position"].max == 40


def test_a_crib_that_overhangs_the_message_is_cut_with_a_note():
    [axes] = pictures.crib(b" the ", 39, b"ab", {}, 41).axes
    assert max(text.get_position()[0] for text in axes.texts) <= 41
    assert "2 of the crib's 5 bytes" in axes.texts[-1].get_text()


def test_lesson_5_times_a_first_call_in_a_process_that_has_not_loaded_numba():
    [source] = [source for source in code_cells(LESSONS[5]) if "def first_call" in source]
    exec(source, lesson := {})
    # This clock reads 1 once numba has been loaded, and 0 until then.
    clock = "import sys, time; time.perf_counter = lambda: int('numba' in sys.modules)"
    lesson["SCRIPT"] = clock + lesson["SCRIPT"]
    assert [lesson["first_call"](name) for name in ("bigint", "numba", "numba")] == [0, 1, 1]


def test_listing_the_contestants_leaves_compiling_to_their_first_call():
    script = "import sys; from salsalab import bench; bench.backends(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "salsalab.backends.numba_scalar" not in loaded


def test_one_program_can_be_profiled_alone():
    lesson = lesson_until(8, "def profiles")
    lesson["MASK"] = 0xFFFFFFFF
    [axes] = lesson["profiles"]("title", Python=(lesson["salsa20_core"], "")).axes
    assert "quarterround" in [label.get_text() for label in axes.get_yticklabels()]


def test_the_avalanche_matrix_leaves_room_for_its_controls_in_a_small_window():
    figure = diffusion.matrix(np.full((512, 512), 0.5), 0.04)
    assert figure.get_figheight() * figure.dpi <= 480


def test_listings_and_reports_scroll_rather_than_wrap():
    listing = show.source("scalar.c", "static void salsa_core").data
    ems = int(re.match(r'<div style="min-width: (\d+)em">\n\n```c\n', listing)[1])
    assert ems >= 0.6 * max(map(len, listing.splitlines()))
    assert "white-space: pre;" in Report("mine.c", "Salsa20")._repr_html_()
