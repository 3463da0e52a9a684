"""Links lead somewhere, examples run, and the manual lists what the lessons use."""

import ast
import builtins
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from functools import cache
from importlib import import_module
from inspect import isclass, ismodule, signature
from pkgutil import resolve_name, walk_packages

import nbformat
import pytest
from helpers import LESSONS, ROOT, need_c_library, salsalab
from IPython.core.inputtransformer2 import TransformerManager

from salsalab.cli import main

MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, ROOT / "CHANGELOG.md", *LESSONS]
NOT_OURS = {"add_subdirectory", *dir(builtins)}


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


def stands_alone(example):
    nodes = list(ast.walk(ast.parse(example)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    given = {name.id for name in names if isinstance(name.ctx, ast.Store)} | set(dir(builtins))
    given |= {
        getattr(n, "asname", 0) or getattr(n, "name", 0) or getattr(n, "arg", 0) for n in nodes
    }
    return {name.id for name in names} <= {str(name).split(".")[0] for name in given}


def scripts():
    """Each example as a reader would save it: alone, or after those whose names it uses."""
    for page in MANUAL:
        saved = []
        for example in re.findall(r"```python\n(.*?)```", prose(page), re.DOTALL):
            saved += [example if stands_alone(example) or not saved else saved.pop() + example]
        for number, script in enumerate(saved):
            slow = re.search("distributed|attack_cost|salsa.c", script)
            yield pytest.param(
                script, id=f"{page.stem}-{number}", marks=[pytest.mark.slow] * bool(slow)
            )


@pytest.mark.parametrize("script", scripts())
def test_an_example_runs_when_saved_as_a_script(script, tmp_path):
    if "salsa.c" in script:
        need_c_library()
        shutil.copy(ROOT / "tests/verify/submissions/macros.c", tmp_path / "salsa.c")
    if "diary.sealed" in script:
        (tmp_path / "password").write_text("hunter2")
        salsalab("seal", "-o", "diary.sealed", "--password-file", "password", cwd=tmp_path)
        script = f"password = 'hunter2'\n{script}"  # which the manual takes as given
    (tmp_path / "example.py").write_text(script, "utf-8")
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, check=True, timeout=600)


@cache
def offered():
    """Every name in the package's modules and classes, with the things that bear it."""
    names = defaultdict(list)
    for found in walk_packages([str(ROOT / "salsalab")], "salsalab."):
        if not found.name.endswith(("__main__", "windows")):
            module = import_module(found.name)
            classes = [thing for thing in vars(module).values() if isclass(thing)]
            for owner in [module, *classes]:
                for name, thing in vars(owner).items():
                    names[name].append(thing)
    return names


def takes(thing, keywords):
    try:
        signature(getattr(thing, "__func__", thing)).bind_partial(**dict.fromkeys(keywords))
    except (TypeError, ValueError):
        return False
    return True


def missing_from_the_package(text):
    """The dotted names, and the calls with their keywords, that it shows and the package lacks."""
    parts = "salsalab|analysis|backends|bench|nacl|show|spec|toolchain|verify"
    for code in re.findall(r"`([^`\n]+)`", re.sub(r"(?s)```.*?```", "", text)):
        dotted = re.match(rf"(?:{parts})(\.\w+)+", code)
        if dotted and not re.search(r"\.(py|h|c|json|exe)$", dotted[0]):
            try:
                resolve_name("salsalab." + dotted[0].removeprefix("salsalab."))
            except (AttributeError, ImportError):
                yield code
        if call := re.fullmatch(r"[\w.]*?(\w+)\(([^()]*)\)", code):
            keywords = re.findall(r"(\w+)=", call[2])
            if call[1] not in NOT_OURS and not any(takes(f, keywords) for f in offered()[call[1]]):
                yield code


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_the_names_that_the_manual_shows_exist(page):
    assert not list(missing_from_the_package(prose(page)))


def test_a_name_that_is_gone_is_noticed():
    gone = ["bench.rivals", "missing_peers()", "bias(variant, pears=1)"]
    shown = " ".join(f"`{code}`" for code in [*gone, "bench.ours", "bias(variant, pairs=1)"])
    assert list(missing_from_the_package(shown)) == gone


def test_the_flags_that_the_manual_shows_exist(capsys):
    text = "\n".join(map(prose, MANUAL))
    shown = re.findall(r"salsalab (\w+) ([^`#\n]*)", text)
    assert len(shown) > 20
    for command in {command for command, rest in shown if "--" in rest}:
        with pytest.raises(SystemExit, match="0"):
            main([command, "--help"])
        flags = " ".join(rest for other, rest in shown if other == command)
        offers = re.findall(r"--[a-z][\w-]*", capsys.readouterr().out)
        assert set(re.findall(r"(?<![=\w])--[a-z][\w-]*", flags)) <= set(offers), command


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
