"""The site that `make site` builds, read as files and in a real browser."""

import os
import shutil
import subprocess
import sys
import threading
from base64 import b64encode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from helpers import LESSONS, ROOT, need_module, need_program, posix_only

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site"), posix_only]
QUIET_BROWSER = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
NEW_PAGE = r"""# Zebras

[C](../native/scalar.c), [a folder](../native/examples/), [the front](../README.md#salsalab).

| A formula |
|---|
| $a \oplus b$ |

Too wide for a phone: $a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r$.
"""


def build(root):
    command = [sys.executable, root / "book/build.py"]
    environment = os.environ | {"TMPDIR": str(root)}  # where a leaked path will be noticed
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)


def checkout(root):
    for name in "myst_nb", "furo", "sphinx-mathjax-offline":
        need_module(name)
    shutil.copytree(ROOT / "book", root / "book")
    return root


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Built in a copy, with a page added and one left from an earlier build."""
    root = checkout(tmp_path_factory.mktemp("book"))
    shutil.copytree(ROOT / "docs", root / "docs")
    for path in ROOT.iterdir():
        if path.name not in ("book", "docs", "site"):
            (root / path.name).symlink_to(path)
    (root / "docs/zebras.md").write_text(NEW_PAGE)
    (root / "site").mkdir()
    (root / "site/removed.html").touch()
    done = build(root)
    assert done.returncode == 0, done.stderr
    return root / "site"


@pytest.fixture(scope="module")
def pages(site):
    paths = (path for path in sorted(site.rglob("*.html")) if "_static" not in path.parts)
    return {path: BeautifulSoup(path.read_text("utf-8"), "html.parser") for path in paths}


def test_the_contents_are_the_lessons_and_then_the_manual(site, pages):
    listed = [Path(a["href"]).stem for a in pages[site / "index.html"].select(".sidebar-tree a")]
    assert listed[: len(LESSONS)] == [lesson.stem for lesson in LESSONS]
    assert set(listed[len(LESSONS) : -1]) == {page.stem for page in ROOT.glob("docs/*.md")}
    assert listed[-1] == "zebras" and site / "removed.html" not in pages


def test_every_link_and_anchor_leads_somewhere(site, pages):
    anchors = {path: {"", *(t["id"] for t in page.select("[id]"))} for path, page in pages.items()}
    for path, page in pages.items():
        for tag in page.select("[href], [src]"):
            link = urlsplit(tag.get("href", tag.get("src")))
            if link.scheme or link.netloc:
                assert tag.name == "a", (path, tag)
                continue
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            assert target.is_file() and site in target.parents, (path, tag)
            assert unquote(link.fragment) in anchors.get(target, {""}), (path, tag)
    assert "#include" in pages[site / "native/scalar.c.html"].article.text


def test_no_file_names_a_folder_of_this_machine(site):
    for path in filter(Path.is_file, site.rglob("*")):
        data = path.read_bytes()
        assert not any(bytes(folder) + b"/" in data for folder in (ROOT, site.parent)), path


def test_every_image_has_alt_text(pages):
    for path, page in pages.items():
        for image in page.select("img"):
            assert image["alt"].strip() and not image["alt"].endswith(".png"), path


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)
def test_a_lesson_has_its_figures_its_folded_solutions_and_its_notebook(site, pages, lesson):
    page = pages[site / "notebooks" / f"{lesson.stem}.html"]
    cells = nbformat.read(lesson, as_version=4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    titles = [o.metadata["image/png"]["alt"] for o in outputs if "image/png" in o.get("data", {})]
    assert [image["alt"] for image in page.select(".cell_output img")] == titles
    solutions = [cell for cell in cells if "solution" in cell.metadata.get("tags", [])]
    assert len(page.select("details:has(.highlight-python)")) >= len(solutions) > 0
    assert not page.select("details[open], details .cell")
    download = site / "notebooks" / page.select_one("a[download]")["href"]
    assert nbformat.read(download, as_version=4).cells == cells


def test_a_broken_link_or_an_untitled_figure_stops_the_build(tmp_path):
    root = checkout(tmp_path)
    (root / "README.md").write_text("# Front\n\n[Gone](docs/gone.md)\n")
    picture = b64encode((ROOT / "docs/quarterround.png").read_bytes()).decode()
    figure = nbformat.v4.new_output("display_data", {"image/png": picture})
    cells = [nbformat.v4.new_markdown_cell("# A")] + [
        nbformat.v4.new_code_cell("figure", outputs=[figure], metadata={"tags": tags})
        for tags in (["remove-output"], [])
    ]
    (root / "notebooks").mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=cells), root / "notebooks/a.ipynb")
    done = build(root)
    assert done.returncode and "gone.md" in done.stderr and "without alt text: 1." in done.stderr
    assert not (root / "site").exists()


@pytest.fixture
def server(site):
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def tab(site, server):
    """It stops any request that would leave the site, and fails the test for it."""
    need_program("chromium")
    with need_module("playwright.sync_api").sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET_BROWSER
        )
        tab, outside = browser.new_page(), []
        tab.set_default_timeout(120_000)
        tab.route(
            lambda url: not url.startswith((f"{server}/", site.as_uri())),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        yield tab
        assert not outside


def test_formulas_are_typeset_and_pages_fit_a_phone_and_a_laptop(site, pages, tab):
    stretched = """[...document.images].filter(
        i => !(Math.abs(i.height - i.width * i.naturalHeight / i.naturalWidth) < 2)).length"""
    for path in pages:
        tab.goto(path.as_uri())
        tab.evaluate("async () => { await window.MathJax?.startup?.promise }")
        tab.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        unset = ".math:not(:has(mjx-math)), mjx-merror, mjx-mtext[style*=red]"
        assert tab.locator(unset).all_text_contents() == [], path
        for width in 375, 1280:
            tab.set_viewport_size({"width": width, "height": 800})
            assert tab.evaluate("document.documentElement.scrollWidth") <= width, path
            assert tab.evaluate(stretched) == 0, path
    tab.goto((site / "docs/zebras.html").as_uri())
    tab.locator("td mjx-math").wait_for()


def test_search_finds_lessons_and_the_manual_with_or_without_a_server(site, server, tab):
    for address in site.as_uri(), server:
        tab.goto(f"{address}/index.html")
        tab.get_by_placeholder("Search").fill("quarterround")
        tab.keyboard.press("Enter")
        for page in "docs/designs.html", "notebooks/01-quarterround.html":
            (found := tab.locator(f'#search-results a[href^="{page}"]').first).wait_for()
        found.click()
        tab.locator(".math mjx-math").first.wait_for()
