"""Links lead somewhere, examples run, and the manual lists what the lessons use."""

import ast
import re
import subprocess
import sys
from inspect import ismodule
from pkgutil import resolve_name

import nbformat
import pytest
from helpers import LESSONS, ROOT, need_c_library
from IPython.core.inputtransformer2 import TransformerManager

PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *LESSONS,
]


def prose(page):
    if page.suffix == ".md":
        return page.read_text("utf-8")
    cells = nbformat.read(page, as_version=4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_project_resolves(page):
    text = re.sub(r"```.*?```|`[^`]*`", "", prose(page), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor.lower() in anchors(target)), file


@pytest.mark.parametrize(
    "page", ["README.md", "docs/api.md", "docs/designs.md", "docs/nacl.md", "docs/trails.md"]
)
def test_the_python_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", prose(ROOT / page), re.DOTALL)
    assert examples
    subprocess.run([sys.executable, "-c", "\n".join(examples)], check=True)


def names_used(lesson):
    """What it imports from the package, and what it takes from the modules among those."""
    cells = [c for c in nbformat.read(lesson, as_version=4).cells if c.cell_type == "code"]
    code = "\n".join(TransformerManager().transform_cell(cell.source) for cell in cells)
    nodes = list(ast.walk(ast.parse(code)))
    imported = {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith("salsalab")
        for alias in node.names
    }
    modules = {name for name, full in imported.items() if ismodule(resolve_name(full))}
    return set(imported.values()) | {
        f"{imported[node.value.id]}.{node.attr}"
        for node in nodes
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) in modules
    }


def test_whatever_a_lesson_imports_is_in_the_manual():
    manual = "".join(prose(page) for page in ROOT.glob("docs/*.md") if page.stem != "architecture")
    listed = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", manual))))
    used = set().union(*map(names_used, LESSONS))
    used -= {name for name in used if name.startswith("salsalab.exercises.")}  # listed as one
    assert len(used) > 100
    assert not {name for name in used if not set(name.split(".")[1:]) <= listed}


@pytest.mark.slow
def test_the_c_example_prints_a_published_keystream(tmp_path):
    need_c_library()
    [example] = re.findall(r"```c\n(.*?)```", prose(ROOT / "docs/api.md"), re.DOTALL)
    (tmp_path / "main.c").write_text(example)
    sources = [tmp_path / "main.c", *ROOT.glob("native/*.c")]
    subprocess.run(["cc", "-I", ROOT / "native", *sources, "-o", tmp_path / "main"], check=True)
    assert subprocess.check_output(tmp_path / "main") == b"9a97f65b9b4c721b\n"
