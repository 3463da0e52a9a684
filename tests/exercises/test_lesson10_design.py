"""Lesson 10's "Design your own", edited as a reader might edit it."""

import re
from pathlib import Path

import nbformat
import pytest

LESSON = Path(__file__).parents[2] / "notebooks" / "10-take-it-apart.ipynb"
pytestmark = pytest.mark.xdist_group("report")


def cells():
    """Return the first cell, and those from the layout to the proofs."""
    code = [cell.source for cell in nbformat.read(LESSON, 4).cells if cell.cell_type == "code"]
    first, last = (
        next(i for i, source in enumerate(code) if mark in source)
        for mark in ("LAYOUT = ", "analysis.properties")
    )
    return [code[0], "key, nonce = bytes(32), bytes(8)", *code[first : last + 1]]


def with_rotations(source, rotations):
    return source.replace("rotations=(8, 16, 24, 8)", f"rotations={rotations}")


@pytest.mark.slow
@pytest.mark.parametrize("rotations", [(), (0, 0, 0, 0), (1, 2, 3, 4, 5, 6)])
def test_the_report_is_on_the_readers_own_rotations(rotations):
    names = {}
    for source in cells():
        fitted = source if rotations else re.sub(r"rotations\[\d\]", "7", source)
        exec(with_rotations(fitted, rotations), names)
    yours, tuned, *_ = names["result"].ciphers.values()
    assert yours.distances == rotations and tuned.design == yours.design
    if rotations == (0, 0, 0, 0):
        assert names["result"].summary.loc["rank", "yours"] == 5


def test_a_design_that_fails_leaves_no_earlier_one_behind():
    names, sources = {}, cells()
    for source in sources[:4]:
        exec(source, names)
    assert names["mine"].rotations == (8, 16, 24, 8)
    with pytest.raises(ValueError, match="does not fit groups of 4 words and 0 rotations"):
        exec(with_rotations(sources[3], ()), names)
    assert names["mine"] is None
