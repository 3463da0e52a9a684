"""The course as a reader meets it, in a real browser: on the first day, and on later ones."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import nbformat
import pytest
from helpers import ROOT, SALSALAB, jupyter_address, need_module, need_program, posix_only

pytestmark = [pytest.mark.slow, posix_only]
QUIET_BROWSER = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
OFFLINE = [
    "--no-browser",
    "--ip=127.0.0.1",
    "--allow-root",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
LESSON = "00-start-here.ipynb"
AWKWARD_CELLS = [
    "!salsalab info",
    "import time\nfrom salsalab.progress import progress\n"
    "for _ in progress(range(5), doing='dawdling', delay=0): time.sleep(0.3)",
    "def brittle(n):\n    return show.bits([1 // (1 - n)], 'whole')\n"
    "show.explore(brittle, n=range(2))",
]
PATIENCE = 240_000
ASLEEP = "controls are from an earlier run"
# This avoids a race in jupyterlab_widgets 3.0.17. Its `get_model` looks for a widget every 100 ms
# for 2 s, and gives up after the last pause without looking again. Widgets that are restored in
# that pause show "Error displaying widget"; any earlier or later, they appear. Restoring waits
# for the kernel, so it is always later if the page sends the kernel nothing for 2.5 s.
SLOW_KERNEL = """window.WebSocket = class extends WebSocket {
    due = new Promise(resolve => setTimeout(resolve, 2500));
    send(message) { this.due.then(() => super.send(message)); }
}"""


@pytest.fixture
def page():
    need_program("chromium")
    playwright = need_module("playwright.sync_api")
    playwright.expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET_BROWSER
        )
        page = browser.new_page()
        page.set_default_timeout(PATIENCE)
        yield page


@contextmanager
def opened(page, command, folder):
    """A new server, and so a new kernel, with lesson 0 open."""
    (settings := folder / "settings/@jupyterlab/notebook-extension").mkdir(0o777, True, True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    places = {f"JUPYTERLAB_{n.upper()}_DIR": folder / n for n in ("settings", "workspaces")}
    options = {"env": os.environ | places, "stderr": subprocess.PIPE, "text": True}
    server = subprocess.Popen(command, cwd=folder, start_new_session=True, **options)
    try:
        address, token = jupyter_address(server.stderr)
        page.goto(f"{address}/lab/tree/{LESSON}?{token}")
        page.get_by_text("| Idle").wait_for()
        yield
        page.goto("about:blank")
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.communicate()


def choose(page, menu, command):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.click(f'.lm-Menu [data-command="{command}"]')


def test_a_lesson_is_run_saved_and_opened_again(page, tmp_path):
    expect = need_module("playwright.sync_api").expect
    notebook = nbformat.read(ROOT / "notebooks" / LESSON, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if "bench.throughput" not in cell.source]
    notebook.cells += map(nbformat.v4.new_code_cell, AWKWARD_CELLS)
    nbformat.write(notebook, tmp_path / LESSON)
    ours = [*SALSALAB, "lab", tmp_path, *(f"--jupyter={option}" for option in OFFLINE)]
    place = next(i for i, cell in enumerate(notebook.cells) if "def nearly_right" in cell.source)
    rings, brittle = page.locator(".jp-Cell").nth(place), page.locator(".jp-Cell").last
    picture, rounds = rings.locator("img:visible"), rings.locator(".widget-readout").last

    def type_rounds(text):
        before = picture.get_attribute("src")
        rounds.fill(text)
        rounds.press("Enter")
        expect(picture).not_to_have_attribute("src", before)

    def save():
        with page.expect_response(lambda r: r.request.method == "PUT" and LESSON in r.url) as put:
            choose(page, "File", "docmanager:save")
        assert put.value.ok

    def expect_it_as_saved():
        expect(rings.get_by_text(ASLEEP)).to_be_visible()
        expect(brittle.get_by_text(ASLEEP)).to_be_visible()
        expect(picture).to_have_attribute("src", saved)
        expect(page.get_by_text("Error displaying widget")).to_have_count(0)

    with opened(page, ours, tmp_path):
        choose(page, "Run", "runmenu:run-all")
        expect(brittle.locator("img")).to_be_visible()
        expect(page.locator(".jp-OutputArea", has_text="default backend")).to_have_count(1)
        expect(page.locator(".jp-OutputArea", has_text="dawdling")).to_have_count(0)
        expect(rings.get_by_text(ASLEEP)).to_be_hidden()
        type_rounds("7")
        expect(rounds).to_have_text("6")
        brittle.locator(".noUi-handle").press("ArrowRight")
        expect(brittle).to_contain_text("ZeroDivisionError")
        expect(brittle.locator("img")).to_have_count(0)
        brittle.locator(".noUi-handle").press("ArrowLeft")
        expect(brittle.locator("img")).to_be_visible()
        assert page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').count() == 0
        saved = picture.get_attribute("src")
        save()
        assert "widgets" in json.loads((tmp_path / LESSON).read_bytes())["metadata"]
        first_day = (tmp_path / LESSON).read_bytes()

        page.add_init_script(SLOW_KERNEL)  # for this and every later opening
        page.reload()  # the kernel lives on, and so must the sliders
        type_rounds("2")
        expect(picture).to_have_count(1)

    (tmp_path / LESSON).write_bytes(first_day)
    with opened(page, ours, tmp_path):
        expect_it_as_saved()
        save()  # with nothing run, so JupyterLab sends no controls
        page.reload()  # the kernel has none either: they can come only from the file
        page.get_by_text("| Idle").wait_for()
        expect_it_as_saved()
        choose(page, "Run", "runmenu:run-all")
        expect(picture).not_to_have_attribute("src", saved)
        expect(brittle.get_by_text(ASLEEP)).to_be_hidden()
        type_rounds("4")

    without_state = json.loads(first_day)
    del without_state["metadata"]["widgets"]
    (tmp_path / LESSON).write_text(json.dumps(without_state))
    with opened(page, [sys.executable, "-m", "jupyterlab", *OFFLINE], tmp_path):
        expect(picture).to_have_attribute("src", saved)


def test_a_cell_that_is_run_too_early_gets_advice(page, tmp_path):
    cells = [nbformat.v4.new_code_cell("print(ciphertext)")]
    lesson = nbformat.read(ROOT / "notebooks" / LESSON, as_version=4)
    nbformat.write(nbformat.from_dict(lesson | {"cells": cells}), tmp_path / LESSON)
    ours = [*SALSALAB, "lab", tmp_path, *(f"--jupyter={option}" for option in OFFLINE)]
    with opened(page, ours, tmp_path):
        choose(page, "Run", "runmenu:run-all")
        expect = need_module("playwright.sync_api").expect
        expect(page.locator(".jp-OutputArea")).to_contain_text("Run All Above")
