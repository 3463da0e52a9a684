"""The lessons that come with the package, and the reading of any notebook."""

import ast
import json
from functools import cache
from pathlib import Path
from typing import Any

from salsalab.toolchain.library import folder

_MAX_BYTES = 50 << 20
Cell = dict[str, Any]
Notebook = dict[str, Any]


def lessons() -> list[Path]:
    return sorted(folder("notebooks").glob("[0-9][0-9]-*.ipynb"))


def read_notebook(path: Path) -> Notebook:
    """With each cell's source as one string. Only what we use of it has to be in order."""
    if path.stat().st_size > _MAX_BYTES or not path.is_file():
        raise ValueError(f"it is not a file of up to {_MAX_BYTES >> 20} MiB")
    try:
        notebook: Notebook = json.loads(path.read_bytes())
        notebook["metadata"] = dict(notebook.get("metadata", {}))
        for cell in notebook["cells"]:
            cell.update(source="".join(cell["source"]), cell_type=str(cell["cell_type"]))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is not a Jupyter notebook, or it is damaged") from None
    return notebook


def sources(notebook: Notebook, kind: str) -> list[str]:
    return [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == kind]


def has_tag(cell: Cell, tag: str) -> bool:
    return tag in cell["metadata"].get("tags", [])


@cache
def checkers(lesson: int) -> list[str]:
    """The names of its exercises' checkers, in order. Each exercise ends by calling one."""
    cells = read_notebook(lessons()[lesson])["cells"]
    calls = [ast.parse(cell["source"]).body[-1] for cell in cells if has_tag(cell, "exercise")]
    return [ast.unparse(call).partition("(")[0].removeprefix("exercises.") for call in calls]
