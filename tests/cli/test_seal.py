import os
import re
import shutil
import subprocess
import unicodedata
from pathlib import Path

import pytest
from helpers import ROOT, SALSALAB, assert_one_line, need_module, salsalab

VERSION_1 = Path(__file__).with_name("version-1.sealed")
PASSWORD, PLAINTEXT = "café au lait", b"Version 1 must always open.\n"


@pytest.fixture
def password(tmp_path):
    def saved_as(text=PASSWORD, encoding="utf-8"):
        (tmp_path / "password").write_bytes(text.encode(encoding))
        return "--password-file", tmp_path / "password"

    return saved_as


@pytest.mark.parametrize(
    "text", [PASSWORD, f"\ufeff{PASSWORD}\r\n\r\n", unicodedata.normalize("NFD", PASSWORD) + "\n"]
)
def test_version_1_opens_however_the_password_was_saved(password, text):
    assert salsalab("open", VERSION_1, *password(text)).stdout == PLAINTEXT


@pytest.mark.parametrize("plaintext", [b"", PLAINTEXT * 9999], ids=["empty", "long"])
def test_the_documented_lines_of_pynacl_open_a_new_file(password, tmp_path, monkeypatch, plaintext):
    need_module("nacl")
    monkeypatch.chdir(tmp_path)
    Path("diary.sealed").write_bytes(plaintext)
    assert salsalab("seal", "diary.sealed", "-o", "diary.sealed", *password()).returncode == 0
    assert Path("diary.sealed").read_bytes()[12:28] != VERSION_1.read_bytes()[12:28]
    [recipe] = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/command.md").read_text("utf-8"), re.S
    )
    exec(recipe, names := {"password": PASSWORD})
    assert names["plaintext"] == plaintext == salsalab("open", "diary.sealed", *password()).stdout


def changed(at, value):
    return lambda data: data[:at] + bytes([value]) + data[at + 1 :]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "not a file made by"),
        (lambda data: data[:20], "inside its header"),
        (lambda data: data[:40], "damaged"),
        (lambda data: data[:-1], "damaged"),
        (changed(8, 2), "version 2"),
        (changed(9, 21), "too much of scrypt"),
        (changed(9, 255), "too much of scrypt"),
        (changed(9, 10), "damaged"),
        (changed(10, 0), "too much of scrypt"),
        (changed(11, 255), "too much of scrypt"),
    ],
)
def test_a_damaged_file_gives_one_line_and_stays_as_it_was(password, tmp_path, damage, cause):
    (file := tmp_path / "sealed").write_bytes(data := damage(VERSION_1.read_bytes()))
    assert_one_line(salsalab("open", file, "-o", file, *password()), cause)
    assert file.read_bytes() == data and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("tea", "utf-8", "password is wrong"),
        ("\n", "utf-8", "empty"),
        ("one\ntwo", "utf-8", "one line"),
        (PASSWORD, "latin-1", "save it as UTF-8"),
    ],
)
def test_a_bad_password_gives_one_line_and_no_output(password, text, encoding, cause):
    assert_one_line(done := salsalab("open", VERSION_1, *password(text, encoding)), cause)
    assert done.stdout == b""


def test_an_error_names_the_file_at_fault(password, tmp_path):
    done = salsalab("open", VERSION_1, "-o", tmp_path / "out", "--password-file", "lost.txt")
    assert_one_line(done, "lost.txt: No such file")
    done = salsalab("open", VERSION_1, "-o", tmp_path / "nowhere/out", *password())
    assert_one_line(done, "nowhere/out: No such file")


def test_a_file_over_the_limit_is_refused_unread(password, tmp_path):
    with (huge := tmp_path / "huge").open("wb") as file:
        file.truncate(2**30 + 1)
    assert_one_line(salsalab("seal", huge, *password()), "limit of 1 GiB")


def test_without_a_terminal_the_input_is_not_taken_for_a_password():
    done = salsalab("seal", input=b"first line\nfirst line\n", start_new_session=True)
    assert_one_line(done, "--password-file")


@pytest.mark.parametrize("again", [PASSWORD, "a slip"])
def test_a_password_is_asked_for_twice_and_not_shown(password, tmp_path, again):
    pty = pytest.importorskip("pty")
    file, (terminal, its_end) = shutil.copy(VERSION_1, tmp_path / "file"), pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], its_end)
    command, shown = [*SALSALAB, "seal", file, "-o", file], b""
    with subprocess.Popen(command, start_new_session=True, **streams) as process:
        for prompt, answer in [(b"Password: ", PASSWORD), (b"Again: ", again)]:
            while prompt not in shown:
                shown += os.read(terminal, 100)
            os.write(terminal, answer.encode() + b"\n")
    assert b"lait" not in shown and (process.returncode == 0) == (again == PASSWORD)
    opened = salsalab("open", file, *password()).stdout
    assert opened == (VERSION_1.read_bytes() if again == PASSWORD else PLAINTEXT)
