import json
import re
from pathlib import Path

import nbformat
import pytest
from helpers import LESSONS, ROOT

from salsalab.classroom import editions
from salsalab.cli import lab, main

COURSE = {lesson.name for lesson in LESSONS}
FIRST = "01-quarterround.ipynb"


@pytest.fixture
def copy(tmp_path, capsys):
    def run(*options):
        assert main(["lab", str(tmp_path), "--copy-only", *options]) == 0
        return capsys.readouterr().out

    return run


def read(path):
    return nbformat.read(path, as_version=4)


def another_edition(path, **stamp):
    """Save lesson 1 as another salsalab would have. The first stamps had no version."""
    notebook = read(LESSONS[1])
    notebook.metadata["salsalab"] = {"edition": "0123456789ab", **stamp}
    nbformat.write(notebook, path)
    return path.read_text("utf-8")


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_lab_copies_the_course_and_never_overwrites(copy, tmp_path):
    (mine := tmp_path / FIRST).write_text("my work")
    assert "Left the 1" in copy()
    assert mine.read_text() == "my work"
    assert {path.name for path in tmp_path.iterdir()} == COURSE | {"docs", "native"}
    ours, theirs = (read(place / LESSONS[2].name).cells for place in (LESSONS[2].parent, tmp_path))
    assert [cell.get("outputs") for cell in ours] == [cell.get("outputs") for cell in theirs]


def test_a_handout_has_the_exercises_and_gives_nothing_away(copy, tmp_path):
    copy("--no-solutions")
    for name in COURSE:
        nbformat.validate(notebook := read(tmp_path / name))
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        assert not any(cell.outputs or cell.execution_count for cell in code)
        text = json.dumps(notebook)
        assert '"exercise"' in text and not re.search("<summary>Solution|orked solution", text)


def test_a_handout_stays_one(copy, tmp_path):
    copy("--no-solutions")
    handout = everything_in(tmp_path)
    (tmp_path / FIRST).unlink()
    copy("--add", "1")
    assert everything_in(tmp_path) == handout


@pytest.mark.parametrize("stamp", [{"edition"}, {"edition", "version", "handout"}])
def test_a_trimmed_handout_stays_trimmed_and_opens_on_its_first(copy, tmp_path, monkeypatch, stamp):
    copy("--no-solutions")
    (tmp_path / "native/scalar.c").unlink()
    for name in COURSE - {FIRST, LESSONS[4].name}:
        (tmp_path / name).unlink()
    for path in tmp_path.glob("*.ipynb"):
        notebook = read(path)
        notebook.metadata.salsalab = {key: notebook.metadata.salsalab[key] for key in stamp}
        if "handout" in stamp:
            notebook.cells.append(nbformat.v4.new_markdown_cell("<summary>Solution, as a model"))
        nbformat.write(notebook, path)
    trimmed = everything_in(tmp_path)
    for options in [], ["--update"], ["--no-solutions"]:
        assert "without lessons 0, 2, 3, 5" in copy(*options)
        assert everything_in(tmp_path) == trimmed
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lab, "_start_jupyter", (opened := []).append)
    assert main(["lab", "."]) == 0 and opened == [FIRST]


def test_a_whole_course_gets_a_deleted_lesson_back(copy, tmp_path):
    copy()
    whole = everything_in(tmp_path)
    (tmp_path / FIRST).unlink()
    copy()
    assert everything_in(tmp_path) == whole


@pytest.mark.parametrize(
    ("where", "line", "cause"),
    [
        (".", "handout", "did you mean"),
        (".", "handout --copy-only", "did you mean"),
        ("class/notes", "handout", "did you mean"),
        ("class", "handuot", "right folder"),
        ("class", "other --update --copy-only", "right folder"),
        (".", "class", "right folder"),
        ("class", "other --add 4", "right folder"),
        ("class/handout", "handout", "inside the course"),
        ("class/handout", "", "inside the course"),
        ("class/handout/docs", "again --no-solutions", "inside the course"),
    ],
)
def test_a_slip_starts_no_second_course(where, line, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(lab, "_start_jupyter", lambda *_: None)
    (home := tmp_path / "home").joinpath("class/notes").mkdir(parents=True)
    main(["lab", str(home / "class/handout"), "--no-solutions", "--copy-only"])
    monkeypatch.chdir(home / where)
    before = set(home.rglob("*"))
    assert main(["lab", *line.split()]) == 2 and cause in capsys.readouterr().err
    assert set(home.rglob("*")) == before
    assert main(["lab", *line.split(), "--new"]) == 0 and set(home.rglob("*")) > before


def test_the_default_folder_needs_no_option_the_first_time_or_the_second(tmp_path, monkeypatch):
    monkeypatch.setattr(lab, "_start_jupyter", (opened := []).append)
    (home := tmp_path / "home").mkdir()
    for _ in range(2):
        monkeypatch.chdir(home)
        assert main(["lab"]) == 0 and Path.cwd().name == "salsalab-course"
    assert opened == [LESSONS[0].name] * 2


def test_an_edition_is_newer_only_if_its_version_is(copy, tmp_path, monkeypatch):
    monkeypatch.setattr(editions, "version", lambda _: "0.9.0")
    for version, news in ("0.8.1", "a newer edition"), ("0.9.0", "a different edition"):
        another_edition(tmp_path / FIRST, version=version)
        assert f"{news} of lesson 1." in copy()
    another_edition(tmp_path / FIRST, version="0.10.0")
    (tmp_path / "docs/command.md").write_text("a later manual")
    assert "newer edition" not in (news := copy()) and "upgrade salsalab" in news
    before = everything_in(tmp_path)
    copy("--update")
    assert everything_in(tmp_path) == before


def test_every_link_in_a_copy_leads_somewhere(copy, tmp_path):
    copy("--no-solutions")
    pages = {path: path.read_text("utf-8") for path in tmp_path.glob("docs/*.md")}
    for path in tmp_path.glob("*.ipynb"):
        pages[path] = "\n".join(c.source for c in read(path).cells if c.cell_type == "markdown")
    targets = {
        (path.parent / link).resolve()
        for path, text in pages.items()
        for link in re.findall(r"\]\((?!https?:)([^)#\s]+)", re.sub(r"`[^`]*`", "", text))
    }
    assert {tmp_path / "docs/checking.md", tmp_path / "native/scalar.c"} <= targets
    assert not [path for path in targets if not (path.exists() and path.is_relative_to(tmp_path))]


def test_a_readers_own_edits_are_no_new_edition(copy, tmp_path):
    copy()
    notebook = read(tmp_path / FIRST)
    notebook.cells[0].source += "\nMy note."
    del notebook.cells[3:9]
    nbformat.write(notebook, tmp_path / FIRST)
    (tmp_path / LESSONS[2].name).write_bytes(LESSONS[2].read_bytes())  # copied by hand
    before = everything_in(tmp_path)
    assert "edition" not in copy() + copy("--update")
    assert everything_in(tmp_path) == before


def test_a_returning_reader_is_told_of_a_newer_edition_and_gets_it_beside_their_own(copy, tmp_path):
    mine = another_edition(tmp_path / FIRST)
    assert re.search(r"newer edition of lesson 1\.\n.*\n.*--update", copy())
    assert "01-quarterround-new.ipynb" in copy("--update")
    assert (tmp_path / FIRST).read_text("utf-8") == mine
    assert (tmp_path / "01-quarterround-new.ipynb").read_bytes() == editions.copy_of(
        LESSONS[1], as_handout=False
    )
    assert "edition" not in copy() + copy("--update")
    assert not list(tmp_path.glob("*.md"))


def test_jupyter_opens_on_the_news(tmp_path, monkeypatch):
    another_edition(tmp_path / FIRST)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lab, "_start_jupyter", (opened := []).append)
    main(["lab", str(tmp_path)])
    assert "newer edition of lesson 1" in (tmp_path / opened[0]).read_text()


def test_each_later_edition_of_a_handout_arrives_as_a_handout(copy, tmp_path, monkeypatch):
    copy("--no-solutions")
    edition_of = editions.edition_of
    for mark in "new", "new2":
        monkeypatch.setattr(
            editions,
            "edition_of",
            lambda path, mark=mark: edition_of(path) + mark * (FIRST in str(path)),
        )
        assert "lesson 1." in copy()
        copy("--update")
        assert "<summary>" not in (tmp_path / f"01-quarterround-{mark}.ipynb").read_text("utf-8")


def test_an_edited_c_file_is_kept(copy, tmp_path):
    copy()
    (scalar := tmp_path / "native/scalar.c").write_text("mine")
    copy()
    assert scalar.read_text() == "mine"
    assert "scalar-old.c" in copy("--update")
    assert (tmp_path / "native/scalar-old.c").read_text() == "mine"
    assert scalar.read_bytes() == (ROOT / "native/scalar.c").read_bytes()
