"""What holds for every checker: types that do not matter, restarts, and endless loops."""

import ast
import importlib
import math
import signal

import nbformat
import numpy as np
import pytest
from helpers import LESSONS, assert_hint, posix_only
from nbclient import NotebookClient

from salsalab.exercises import checker, lesson01, lesson03, lesson06, lesson08, lesson09, lesson12
from salsalab.exercises.answers import as_words, one_number, some_bytes, whole_number

ADVICE = "Run All Above Selected Cell"


def exercise_cells(path):
    cells = nbformat.read(path, as_version=4).cells
    return [cell for cell in cells if "exercise" in cell.metadata.get("tags", [])]


def checkers_of_functions():
    for path in LESSONS:
        module = importlib.import_module(f"salsalab.exercises.lesson{path.name[:2]}")
        for k, cell in enumerate(exercise_cells(path), 1):
            *_, answer, call = ast.parse(cell.source).body
            if isinstance(answer, ast.FunctionDef):
                yield pytest.param(getattr(module, call.value.func.attr), id=f"{path.name[:2]}.{k}")


each_checker_of_a_function = pytest.mark.parametrize("check", list(checkers_of_functions()))


@pytest.mark.parametrize("number", [554, 554.0, np.uint32(554), np.float32(554), np.array(554)])
def test_the_type_of_a_number_does_not_matter(number):
    assert whole_number(number) == one_number(number) == 554
    assert lesson12.longest_message(number)


@pytest.mark.parametrize("number", [554.5, "554", [554], math.nan, math.inf, 2.0**60, None, ...])
def test_what_is_no_whole_number_gets_a_hint(number):
    with pytest.raises(checker.Hint):
        whole_number(number)


@pytest.mark.parametrize("kind", [list, tuple, iter, np.array, np.uint32, np.float64])
def test_the_type_of_a_list_does_not_matter(kind):
    assert as_words(kind([1, 2**32 - 1]), 2) == (1, 2**32 - 1)
    assert lesson01.by_hand(kind([0x40020000, 0, 0x80000000, 0x1000]))
    assert lesson03.unmoved_state(kind([(c - r) % 4 for r in range(4) for c in range(4)]))
    assert lesson06.turns_round_b(kind([3, 0, 1, 2]))
    assert lesson09.free_round(kind([(10, 18), (6, 0), (2, 0)]))


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, lambda b: np.uint8(list(b))])
def test_the_type_of_bytes_does_not_matter(kind):
    assert some_bytes(kind(b"abc")) == b"abc"
    assert lesson08.shortest_test(kind(bytes(range(32))), kind(b"a nonce!"), 16385.0)


def test_functions_may_calculate_with_numpy():
    assert lesson01.read_word(lambda data: np.dot(list(data), 256.0 ** np.arange(4)))
    assert lesson08.speed_up(lambda share, factor: np.float32(1 / (1 - share + share / factor)))
    assert lesson12.messages_needed(lambda a, each, share: np.ceil(a * (1 / share - 1) / each))
    assert lesson12.single_steps(lambda n: np.abs(n - 8 * np.round(n / 8)))


@each_checker_of_a_function
def test_a_stub_has_not_been_attempted(check):
    def stub(*arguments):
        raise NotImplementedError

    assert check(stub).outcome == "Your turn"


@each_checker_of_a_function
def test_an_unknown_name_is_not_called_wrong(check):
    verdict = check(lambda *arguments: defined_above(*arguments))  # noqa: F821
    assert verdict.outcome == "Not checked"
    assert all(text in verdict.message for text in ("'defined_above'", ADVICE, "spelling"))


def test_a_variable_used_before_it_is_set_is_wrong():
    def steps(n):
        count += n  # noqa: F821
        return count

    assert lesson12.single_steps(steps).outcome == "Not yet"


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a Unix timer")
@each_checker_of_a_function
@posix_only
def test_an_endless_loop_is_stopped(check, monkeypatch):
    def endless(*arguments):
        while True:
            pass

    monkeypatch.setattr(checker, "PATIENCE", 0.05)
    handler = signal.getsignal(signal.SIGVTALRM)
    assert_hint(check(endless), "never ends")
    assert signal.getsignal(signal.SIGVTALRM) == handler
    assert signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_an_exercise_cell_can_be_the_first_to_run(path):
    for cell in exercise_cells(path):
        *statements, call = ast.parse(cell.source).body
        names = {}
        exec("\n".join(map(ast.unparse, statements)), names)
        assert eval(ast.unparse(call), names).outcome == "Your turn"


def advice_counts(sources, folder, *arguments):
    """How often each cell gets the advice, in a new kernel with these arguments."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, allow_errors=True, extra_arguments=list(arguments)).execute(cwd=folder)
    return [sum(ADVICE in str(output) for output in cell.outputs) for cell in notebook.cells]


def test_any_kernel_advises_once_an_exercise_has_been_run(tmp_path):
    stub = exercise_cells(LESSONS[3])[2].source
    sources = [stub.replace("first = ...", "first = checkerboard(1)"), "no_exercise", "1 / 0"]
    assert advice_counts(sources, tmp_path) == [1, 1, 0]


def test_a_kernel_with_the_extension_advises_from_its_first_cell(tmp_path):
    sources = ["Salsa20(key, nonce)", "%%check_c\nint x;", "import salsalab.exercises\nkey", "1"]
    assert advice_counts(sources, tmp_path, "--ext=salsalab.exercises") == [1, 1, 1, 0]


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Use `x << n` or `y`.", "Use <code>x &lt;&lt; n</code> or <code>y</code>."),
        ("Bob's `key` and Eve's", "Bob's <code>key</code> and Eve's"),
        ("It starts 'a`b`c'. Try `d`.", "It starts 'a`b`c'. Try <code>d</code>."),
        ('Bob read b"\'`b`".', 'Bob read b"\'`b`".'),
    ],
)
def test_backticks_mark_code_except_in_a_quoted_string(message, shown):
    assert shown in checker.Verdict("Not yet", message)._repr_html_()


def test_a_verdict_keeps_the_layout_of_a_report_and_escapes_it():
    shown = checker.Verdict("Not yet", "a < b\n  expected   <yours>")._repr_html_()
    assert "a &lt; b<pre" in shown and "white-space: pre;" in shown
    assert "  expected   &lt;yours&gt;" in shown
