"""salsalab bench"""

import csv
import io
import json

import pytest
from helpers import ROOT, assert_one_line, need_c_library, salsalab
from verify.students import hand_in

TRIVIUM = ROOT / "native/examples/trivium"


def rows_from(*arguments):
    done = salsalab("bench", *arguments, "--trials", 3, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["rows"]


@pytest.mark.slow
def test_another_cipher_joins_the_table_of_scenarios_and_its_picture(tmp_path):
    need_c_library()
    options = "--backend", "c-transpose", "--trials", 3, "--plot", tmp_path / "plot.png"
    said = salsalab("bench", "--source", TRIVIUM, *options).stdout.decode()
    words = "40k", "agility", "Salsa20/8", "c-transpose", "(unchecked)", "example -O2", "Python 3"
    assert [word for word in words if word not in said] == []
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_hand_ins_of_one_name_race_at_each_level_against_their_own_cipher(tmp_path):
    need_c_library()
    files = [hand_in(tmp_path / who, "chacha.c") for who in ("ada", "bob")]
    options = "--levels", "O0", "2", "--lengths", 100, 200, "--patience", 0
    rows = rows_from("--source", *files, *options, "--backend", "c-scalar")
    names = [f"{file} -O{level}" for file in files for level in (0, 2)] + ["c-scalar"]
    assert [row["name"] for row in rows[:5]] == names
    assert {(row["cipher"], row["case"]) for row in rows} == {("ChaCha20", 100), ("ChaCha20", 200)}


def test_a_users_file_is_timed_as_csv(tmp_path):
    (file := tmp_path / "data").write_bytes(bytes(1234))
    text = salsalab("bench", file, "--rounds", 4, "--trials", 3, "--format", "csv").stdout.decode()
    rows = list(csv.DictReader(io.StringIO(text)))
    assert {row["size"] for row in rows} == {"1234"} and float(rows[0]["MB/s"]) > 0
    assert rows[0]["machine"] and {"python", "numpy"} < {row["name"] for row in rows}


def test_generated_messages_are_timed_as_json():
    rows = rows_from("--sizes", 64, 100, "--cipher", "chacha", "--rounds", 6, "--backend", "bigint")
    assert [(row["cipher"], row["size"]) for row in rows] == [("ChaCha6", 64), ("ChaCha6", 100)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--vectors", "file"], "exactly one --source"),
        (["--levels", "O0"], "need a --source"),
        (["--merge", "a.json", "--backend", "numpy"], "take no --source"),
        (["--backend", "c-quantum"], "no backend of that name"),
    ],
)
def test_a_mistaken_option_is_named(arguments, cause):
    assert_one_line(salsalab("bench", *arguments), cause)
