"""Build the README, the lessons and the manual into site/, from the saved outputs.

Sphinx works on a fresh copy, so nothing of an earlier build can linger.
"""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

import nbformat
from pygments.lexers import find_lexer_class_for_filename
from sphinx.cmd.build import main as sphinx

ROOT = Path(__file__).absolute().parents[1]
README = (ROOT / "README.md").read_text("utf-8")
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))
# In the order of the README's table, which is its last mention of each. Any other page follows.
MANUAL = sorted(
    ROOT.glob("docs/*.md"),
    key=lambda page: (len(README.rsplit(f"(docs/{page.name})", 1)[0]), page),
)
PAGES = [ROOT / "README.md", *LESSONS, *MANUAL]


def name(path: Path) -> str:
    return path.relative_to(ROOT).as_posix()


def contents(caption: str, pages: list[Path]) -> str:
    entries = "\n".join(map(name, pages))
    return f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}\n```\n"


def linked(page: Path) -> list[Path]:
    """What it links to in the repository. Sphinx reports the links that lead nowhere."""
    text = page.read_text("utf-8")
    if page.suffix == ".ipynb":
        cells = nbformat.reads(text, as_version=4).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    links = re.findall(r"\]\(([^)#\s]+)", re.sub(r"(?s)```.*?```", "", text))
    paths = [Path(os.path.normpath(page.parent / unquote(link))) for link in links]
    return [path for path in paths if ROOT in path.parents and path.exists()]


def add_listing(path: Path, source: Path) -> None:
    """A page that shows a file or a folder. It has that name, so links need no rewriting."""
    copy, page = source / name(path), source / f"{name(path)}.md"
    if path in PAGES or page.exists():
        return
    page.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir():
        files = sorted(set(path.glob("[!.]*")) - {path / "__pycache__"})
        body = "\n".join(f"- [`{file.name}`](</{name(file)}>)" for file in files)
        for file in files:
            add_listing(file, source)
    elif path.suffix == ".svg" or b"\0" in path.read_bytes():  # a picture, or a download
        shutil.copy(path, copy)
        return
    else:
        lexer = find_lexer_class_for_filename(path.name)
        body = f"~~~~~~{lexer.aliases[0] if lexer else 'text'}\n{path.read_text('utf-8')}\n~~~~~~"
    unlisted = "---\norphan: true\nnosearch: true\n---"
    page.write_text(f"{unlisted}\n# `{name(path)}`\n\n{body}\n", "utf-8")


def build(source: Path, output: Path) -> None:
    for page in PAGES:
        (source / name(page)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(page, source / name(page))
        for path in linked(page):
            add_listing(path, source)
    front = README + contents("Lessons", LESSONS) + contents("Manual", MANUAL)
    (source / "README.md").write_text(front, "utf-8")
    folders = ["--conf-dir", ROOT / "book", "--doctree-dir", output.with_name("trees")]
    if sphinx(["--quiet", "--fail-on-warning", *map(str, [*folders, source, output])]):
        sys.exit("The site was not built.")
    shutil.copy(output / "README.html", output / "index.html")


with tempfile.TemporaryDirectory() as scratch:
    build(Path(scratch, "source"), built := Path(scratch, "site"))
    if (site := ROOT / "site").exists():
        shutil.rmtree(site)
    shutil.move(built, site)
print("Open", (site / "index.html").as_uri())
