"""Each lesson is run as it stands, then with its worked solutions, and its widgets are moved."""

import ast
import json
import re
from itertools import pairwise

import nbformat
import numpy as np
import pytest
from helpers import LESSONS, ROOT
from nbclient import NotebookClient

each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)

# A callback that raises does not stop a notebook, so each control is moved from code.
MOVE_EVERY_CONTROL = """
def _move_every_control():
    import gc
    from salsalab.show.widgets import Explorer

    explorers = [thing for thing in gc.get_objects() if type(thing) is Explorer]
    assert explorers, "the lesson has no widget"
    for explorer in explorers:
        pictures = {explorer.picture.png()}
        for control in explorer.controls.values():
            first = control.value
            if hasattr(control, "options"):
                moves = [("index", 0), ("index", len(control.options) - 1)]
            elif hasattr(control, "max"):
                moves = [("value", control.min), ("value", control.max)]
            elif isinstance(first, str):
                moves = [("value", ""), ("value", "$\\\\é{ <b>$" * 12)]
            else:
                moves = [("value", not first)]
            for trait, value in moves:
                setattr(control, trait, value)
                pictures.add(explorer.picture.png())
            control.value = first
        assert len(pictures) > 1, f"moving {list(explorer.controls)} changes nothing"

_move_every_control()
"""


def exercises(notebook):
    """The call that ends each cell tagged "exercise", and the solution folded beneath it."""
    for cell, below in pairwise(notebook.cells):
        if "exercise" in cell.metadata.get("tags", []):
            assert "solution" in below.metadata.get("tags", []) and "<details" in below.source
            solution = re.search(r"```python\n(.*?)```", below.source, re.DOTALL)[1]
            yield ast.unparse(ast.parse(cell.source).body[-1]), solution


def run_with_solutions(notebook, folder, *extra):
    added = list(extra)
    for check, solution in exercises(notebook):
        added += [f"assert not {check}.ok", solution, f"_v = {check}\nassert _v.ok, _v"]
    notebook.cells += map(nbformat.v4.new_code_cell, added)
    NotebookClient(notebook, timeout=900).execute(cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    # A widget needs its kernel, so no picture and no progress bar may be one.
    state = notebook.metadata.widgets["application/vnd.jupyter.widget-state+json"]["state"]
    assert not {"ImageModel", "FloatProgressModel"} & {w["model_name"] for w in state.values()}


@each_lesson
def test_lesson_runs_with_its_widgets_and_solutions(path, tmp_path):
    run_with_solutions(nbformat.read(path, as_version=4), tmp_path, MOVE_EVERY_CONTROL)


def test_lesson_6_finds_the_bend_though_a_lone_chain_runs_fast():
    cells = nbformat.read(LESSONS[6], as_version=4).cells
    exec(next(c.source for c in cells if "def best_bend" in c.source), names := {"np": np})
    chains = np.arange(1, 13)
    like_zen_5 = np.array([3, 3.6, 5.3, 7, 8.7, 10.2, 11.8, 13.1, 13.7, 14, 14, 14.1])
    assert 8 <= names["best_bend"](chains, like_zen_5) <= 10
    assert names["best_bend"](chains, 3.0 * np.minimum(chains, 2)) == 2


@each_lesson
def test_every_exercise_has_a_test_with_a_wrong_answer(path):
    checks = [check for check, _ in exercises(nbformat.read(path, as_version=4))]
    assert len(checks) >= 3
    tests = (ROOT / f"tests/exercises/test_lesson{path.name[:2]}.py").read_text(encoding="utf-8")
    assert not [check for check in checks if check.split("(")[0] not in tests]


@each_lesson
def test_lesson_is_saved_executed_small_and_clean(path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    saved = json.dumps(notebook)
    assert "image/png" in saved and "jupyter.widget" not in saved
    assert not re.search(r"[ '\"(]/(home|root|tmp|work|Users)/", saved)
    assert path.stat().st_size < 1_300_000


@each_lesson
def test_lesson_marks_where_a_reader_can_stop(path):
    cells = nbformat.read(path, as_version=4).cells
    tags = [tag for cell in cells for tag in cell.metadata.get("tags", [])]
    assert tags.count("stop") == 1 and tags.index("exercise") < tags.index("stop")
