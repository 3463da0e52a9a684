"""Any language, over the line protocol, and output that is only pasted."""

import shlex
import sys
from pathlib import Path

import pytest
from helpers import need_program
from verify.students import check

from salsalab import ChaCha20, Salsa20, bench
from salsalab.spec import Variant
from salsalab.verify import Command
from salsalab.verify.pasted import KEY, MESSAGE, NONCE

LANGUAGES = Path(__file__).parent / "languages"
PROGRAMS = {"java": "Salsa.java", "node": "chacha.js", "ruby": "salsa.rb"}


def command(folder, runner, old="", new=""):
    need_program(runner)
    text, path = (LANGUAGES / PROGRAMS[runner]).read_text(), folder / PROGRAMS[runner]
    assert old in text
    path.write_text(text.replace(old, new))
    return Command(shlex.join([runner, str(path)]))


@pytest.mark.parametrize(
    ("runner", "cipher", "reaches_the_carry"),
    [("java", "Salsa20/20", True), ("node", "ChaCha20", True), ("ruby", "Salsa20/20", False)],
)
def test_right_programs_pass(tmp_path, runner, cipher, reaches_the_carry):
    report = check(command(tmp_path, runner))
    assert report.ok and report.cipher == cipher, str(report)
    assert any("2^32" in line for line in report.untested) != reaches_the_carry


@pytest.mark.parametrize(
    ("runner", "old", "new", "cause", "stage"),
    [
        ("java", "counter++", "counter++ & 0xffffffffL", "counter-wraps-32", "stream"),
        ("java", "x[c] + x[b], 13", "x[c] + x[a], 13", "wrong-operand", "rounds"),
        ("node", ">>>", ">>", "signed-words", "rounds"),
        ("ruby", 'pack("V*")\nend', 'pack("N*")\nend', "big-endian-output", "output bytes"),
    ],
)  # fmt: skip
def test_wrong_programs_get_their_cause(tmp_path, runner, old, new, cause, stage):
    report = check(command(tmp_path, runner, old, new))
    assert (report.causes, report.stages) == ([cause], [stage]), str(report)


def test_a_program_is_timed_if_it_repeats_its_work(tmp_path):
    frame = bench.throughput(bench.yours(command(tmp_path, "node"), patience=0), 1024, trials=3)
    assert frame["MB/s"][0] > 0
    with pytest.raises(ValueError, match="TIMES"):
        bench.throughput(bench.yours(command(tmp_path, "ruby"), patience=0), 64, trials=3)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("no-such-program", "cannot be started"),
        (f"{sys.executable} -c 'print(\"usage: x\")'", "usage: x"),
        (f"{sys.executable} -c 'import time; time.sleep(60)'", "Flush"),
        ("java 'Salsa", "cannot be read"),
    ],
)
def test_a_program_that_does_not_speak_it_is_not_called_wrong(line, words):
    report = check(Command(line), timeout=0.4)
    assert report.status == "could not check" and words in report.obstacle


def pasted(folder, text):
    (folder / "answer.hex").write_text(text, encoding="utf-8-sig")
    return check(folder / "answer.hex")


@pytest.mark.parametrize(
    "answer",
    [
        Salsa20(KEY, NONCE[:8]).encrypt(MESSAGE).hex(),
        Salsa20(KEY, NONCE[:8]).keystream(64).hex(" ").upper() + "\r\n",
        ", ".join(f"0x{byte:02x}" for byte in ChaCha20(KEY, NONCE).encrypt(MESSAGE)),
    ],
    ids=["ciphertext", "one block of keystream", "ChaCha as C prints it"],
)
def test_a_right_answer_passes_for_that_input_alone(tmp_path, answer):
    report = pasted(tmp_path, answer)
    assert report.ok and "every input but" in " ".join(report.untested), str(report)


@pytest.mark.parametrize(
    ("stream", "cause"),
    [
        (Variant("salsa", feed_forward=False).keystream(KEY, NONCE[:8], 135), "no-feed-forward"),
        (Variant("chacha", rotations=(16, 12, 9, 7)).keystream(KEY, NONCE[:8], 135),
         "rotation-distance"),
        (Salsa20(KEY, NONCE[:8]).keystream(64) * 3, "counter-stands-still"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_a_wrong_answer_is_diagnosed(tmp_path, stream, cause):
    report = pasted(tmp_path, bytes(m ^ k for m, k in zip(MESSAGE, stream)).hex())
    assert report.causes == [cause], str(report)


@pytest.mark.parametrize(("text", "words"), [("abc" * 33, "odd"), ("Result: 00", "hex alone")])
def test_an_unreadable_answer_says_why(tmp_path, text, words):
    assert words in pasted(tmp_path, text).obstacle
