import csv
import json
import signal
import subprocess
import time

import nbformat
import psutil
import pytest
from helpers import LESSONS, SALSALAB, posix_only, salsalab
from nbformat.v4 import new_code_cell, new_notebook, new_output

from salsalab.classroom.course import checkers

IMPORT = "from salsalab.exercises import lesson00 as exercises\n"
FIRST = IMPORT + "exercises.read_the_reply(b'Which oak? There are two.')"
SECOND = IMPORT + "exercises.recover_keystream(lambda m, c: bytes(a ^ b for a, b in zip(m, c)))"
THIRD = IMPORT + "exercises.seconds_for(lambda size, speed: size / speed / 1e6)"


def save(path, *cells):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    kernel = {"name": "their-conda-env", "display_name": "theirs"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def graded(*arguments):
    done = salsalab("grade", *arguments, "--format", "json")
    return json.loads(done.stdout), done.returncode


def statuses(grade):
    return [exercise["status"] for exercise in grade["exercises"]]


@pytest.mark.slow
def test_a_students_copy_of_a_lesson(tmp_path):
    notebook = nbformat.read(LESSONS[0], as_version=4)
    first, second, third = (c for c in notebook.cells if "exercise" in c.metadata.get("tags", []))
    first.source = first.source.replace("...", 'Salsa20(key, b"reply 01").decrypt(reply)')
    second.source = second.source.replace("raise NotImplementedError", "return message")
    third.outputs = [new_output("stream", text="Correct.")]
    nbformat.write(notebook, path := tmp_path / "mine.ipynb")
    saved = path.read_bytes()
    [grade], exit_status = graded(path)
    assert statuses(grade) == ["solved", "wrong", "untried"] and exit_status == 0
    assert (grade["lesson"], grade["solved"], grade["of"], grade["notes"]) == (0, 1, 3, [])
    assert path.read_bytes() == saved and list(tmp_path.iterdir()) == [path]


def test_a_broken_notebook_costs_only_its_own_row(tmp_path):
    (tmp_path / "a-cut.ipynb").write_text(LESSONS[0].read_text("utf-8")[:999])
    save(tmp_path / "b-other.ipynb", "print('Correct.')")
    save(tmp_path / "c-crash.ipynb", FIRST, "import os; os._exit(1)", SECOND)
    (tmp_path / "mine.py").write_text("def per_second(size, speed): return size / speed / 1e6")
    save(
        tmp_path / "=d.ipynb",
        "!echo noise\nimport os; os.write(1, b'noise')\nopen('mine.py', 'a').write('#')\ninput()",
        IMPORT + "exercises.read_the_reply(b'no colon'",
        IMPORT + "exercises.recover_keystream(lambda m, c: misspelt)",
        IMPORT + "from mine import per_second\nexercises.seconds_for(per_second)",
        IMPORT + "exercises.seconds_for(lambda size, speed: 0)  # an experiment",
    )
    (tmp_path / ".ipynb_checkpoints").mkdir()
    save(tmp_path / ".ipynb_checkpoints/d-checkpoint.ipynb", FIRST)
    done = salsalab("grade", ".", "missing.ipynb", "--format", "csv", cwd=tmp_path)
    heading, *rows = csv.reader(done.stdout.decode().splitlines())
    assert heading[:5] == ["notebook", "lesson", "solved", "of", "exercise 1"]
    assert [row[:-1] for row in rows] == [
        ["'=d.ipynb", "0", "1", "3", "wrong", "wrong", "solved"],
        ["a-cut.ipynb", *[""] * 6],
        ["b-other.ipynb", *[""] * 6],
        ["c-crash.ipynb", "0", "1", "3", "solved", "not checked", "untried"],
        ["missing.ipynb", *[""] * 6],
    ]
    causes = "2 raised SyntaxError", "damaged", "none of the course's", "2 crashed", "No such file"
    assert all(cause in row[-1] for cause, row in zip(causes, rows)) and done.returncode == 2
    assert not done.stderr and not (tmp_path / "mine.py").read_text().endswith("#")


@pytest.mark.slow
def test_an_endless_loop_costs_only_its_own_exercise(tmp_path):
    endless = "while True: print('x' * 999)\nexercises.recover_keystream(f)"
    deaf = "import signal, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\ntime.sleep(999)"
    save(tmp_path / "a.ipynb", FIRST, endless, THIRD)
    save(tmp_path / "b.ipynb", FIRST, deaf, THIRD)
    (looping, stuck), _ = graded(tmp_path, "--timeout", 9)
    assert statuses(looping) == ["solved", "wrong", "solved"] and looping["complete"]
    assert statuses(stuck) == ["solved", "untried", "not checked"] and not stuck["complete"]


@posix_only
def test_ctrl_c_prints_what_is_finished_and_leaves_no_kernel(tmp_path):
    (tmp_path / "a.ipynb").write_text("")
    started = tmp_path / "started"
    save(tmp_path / "b.ipynb", f"open({str(started)!r}, 'w')\nwhile True: pass", FIRST)
    with psutil.Popen([*SALSALAB, "grade", tmp_path], stdout=subprocess.PIPE) as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.1)
        kernels = process.children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert b"a.ipynb" in process.communicate(timeout=60)[0] and process.returncode == 130
    assert kernels and not any(kernel.is_running() for kernel in kernels)


@pytest.mark.parametrize("number", range(len(LESSONS)))
def test_every_exercise_of_the_course_is_known(number):
    module = __import__(f"salsalab.exercises.lesson{number:02}", fromlist=["_"])
    names = [getattr(module, name).__name__ for name in checkers(number)]
    assert names == checkers(number)
    assert len(set(names)) == LESSONS[number].read_text("utf-8").count("### Exercise")
