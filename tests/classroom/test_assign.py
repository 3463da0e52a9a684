import csv
import json
import re
import shlex
import shutil
import struct
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import ROOT, assert_one_line, need_program, posix_only, salsalab

from salsalab.analysis import Variant, avalanche
from salsalab.classroom.ciphers import draw, is_fit
from salsalab.classroom.record import letters_of, read_record
from salsalab.classroom.roster import label_of, named_in, read_names
from salsalab.classroom.sheet import sheet
from salsalab.cli import main

VERSION_1 = Path(__file__).parent / "version-1"  # this must always open
NAMES = ["Lovelace, Ada", "José García", "Nguyễn Hà"]


def assign(folder, *names):
    (folder / "names.txt").write_text("\n".join(names), "utf-8")
    return main(["assign", str(folder / "names.txt"), str(folder / "class")])


def program(cipher, short_keys_too=True):
    """One of the correct hand-ins, which are independent of the package, with these parameters."""
    text = (ROOT / "tests/verify/submissions/spec.py").read_text("utf-8")
    distances = dict(zip(("7", "9", "13", "18"), cipher.distances))
    text = re.sub(r"(?<=, )(7|9|13|18)(?=\)+;? *\\?\n)", lambda n: str(distances[n[1]]), text)
    sizes = "32|16" if short_keys_too else "32"
    return re.sub(f"expand ({sizes})-byte k", letters_of(cipher), text)


@pytest.mark.parametrize(
    "saved",
    [
        "Lovelace, Ada\nJosé García\nNguyễn Hà".encode(),
        'Name,,\r\n"Lovelace, Ada",,\r\n,,\r\nJosé García,,\r\nNguyễn Hà,,\r\n'.encode("utf-8-sig"),
        "Full name;\rLovelace, Ada;\rJosé García;\rNguyễn Hà;\r;\r".encode(),
        '"Lovelace, Ada"\t\r\nJosé García\t\r\nNguyễn Hà\t\r\n'.encode("utf-16"),
        "\n Lovelace,Ada \n\nJose\u0301\u00a0 García\u200b\nNguyễn\tHà\n\n".encode(),
    ],
)
def test_a_list_is_read_however_it_was_saved(saved, tmp_path):
    (tmp_path / "names").write_bytes(saved)
    assert read_names(tmp_path / "names", "UTF-8")[0] == NAMES


def test_an_old_encoding_is_never_guessed(tmp_path):
    (tmp_path / "names").write_bytes("José García".encode("cp1252"))
    assert_one_line(salsalab("assign", tmp_path / "names", tmp_path / "class"), "--encoding")
    assert read_names(tmp_path / "names", "windows-1252")[0] == ["José García"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["Ann Lee", "Bo", "ANN  LÉE"], r"line 3 \('ANN LÉE'\) repeats line 1"),
        (["Bo", "???"], "line 2 .* is no name"),
        (["B\0o"], "line 1 .* is no name"),
        (["x" * 300], "too long"),
        (["", " "], "from 1 to 2,000 names, not 0"),
        (map(str, range(2001)), "not 2,001"),
        (["x" * (2 << 20)], "over 1 MiB"),
    ],
)
def test_a_faulty_list_is_refused_whole(names, cause, tmp_path, capsys):
    assert assign(tmp_path, *names) == 2
    assert re.search(cause, capsys.readouterr().err) and not (tmp_path / "class").exists()


def test_any_name_makes_a_safe_file(tmp_path):
    assign(tmp_path, "../../etc/passwd", "CON", "C:\\a*b?", "-rf .", "O’Neil", "李 伟", "{name}")
    labels = {path.stem for path in (tmp_path / "class/sheets").iterdir()}
    assert labels == {"etc-passwd", "con_", "c-a-b", "rf", "oneil", "李-伟", "name"}


@posix_only
def test_the_secret_stays_with_the_teacher(tmp_path):
    assign(tmp_path, "Bo")
    assert (tmp_path / "class/class.json").stat().st_mode & 0o077 == 0
    secret = read_record(tmp_path / "class").secret
    assert secret.hex() not in (tmp_path / "class/sheets/bo.txt").read_text()
    assert draw(secret, "bo", ()) == read_record(tmp_path / "class").ciphers["Bo"]
    assert draw(secret, "bo", ()) != draw(bytes(32), "bo", ())


def test_late_joiners_change_nobodys_task(tmp_path):
    place = shutil.copytree(VERSION_1, tmp_path / "class")
    before = read_record(place)
    (edited := place / "sheets/jose-garcia.txt").write_text("with the teacher's note")
    assert assign(tmp_path, "Zed", "JOSE GARCIA", "Abe") == 0
    after = read_record(place)
    assert list(after.ciphers) == [*before.ciphers, "Zed", "Abe"] and after.secret == before.secret
    assert before.ciphers.items() <= after.ciphers.items()
    assert edited.read_text() == "with the teacher's note"
    assert len(list(place.glob("sheets/*"))) == 5


def test_a_list_with_the_surnames_moved_gives_nobody_a_second_cipher(tmp_path, capsys):
    place = shutil.copytree(VERSION_1, tmp_path / "class")
    assert assign(tmp_path, "Zed", "García, José") == 2
    assert "'García, José' may be 'José García'" in capsys.readouterr().err
    assert read_record(place) == read_record(VERSION_1)
    assert assign(tmp_path, "García, José", "José García") == 0
    assert list(read_record(place).ciphers) == [*NAMES, "García, José"]


def test_version_1_opens():
    record = read_record(VERSION_1)
    assert list(record.ciphers) == NAMES
    sent = (VERSION_1 / "sheets/jose-garcia.txt").read_text("utf-8")
    cipher = record.ciphers["José García"]
    assert cipher.keystream(bytes(range(1, 33)), bytes(range(101, 109)), 32).hex() in sent


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace('"version": 1', '"version": 2'), "format version 2"),
        (lambda text: text[:200], "damaged"),
        (lambda text: text.replace("rotations", "turns"), "lacks 'rotations'"),
        (None, "has sheets but no class.json"),
    ],
)
def test_a_record_that_cannot_be_read_is_never_replaced(change, cause, tmp_path, capsys):
    stored = shutil.copytree(VERSION_1, tmp_path / "class") / "class.json"
    text = change and change(stored.read_text("utf-8"))
    stored.write_text(text, "utf-8") if text else stored.unlink()
    assert assign(tmp_path, "Zed") == 2 and cause in capsys.readouterr().err
    assert stored.read_text("utf-8") == text if text else not stored.exists()


def test_rotations_are_never_given_twice():
    first = draw(b"secret", "bo", ())
    assert draw(b"secret", "bo", [first.rotations]).rotations != first.rotations


@pytest.mark.parametrize(
    "rotations", [(1, 2, 3, 4), (15, 31, 16, 17), (7, 14, 22, 24), (0, 8, 9, 3)]
)
def test_the_screen_turns_down_weak_or_familiar_rotations(rotations):
    assert not is_fit(Variant("salsa", rotations=rotations))


def test_the_screen_turns_down_constants_that_repeat():
    fit = draw(b"secret", "bo", ())
    assert is_fit(fit) and not is_fit(replace(fit, constants=b"abcdefghabcdefgh"))


def test_what_passes_the_screen_diffuses_like_salsa20_by_another_measure():
    ciphers = [Variant("salsa"), *(draw(b"secret", label, ()) for label in "ab")]
    stock, *others = (avalanche(replace(each, rounds=3), 256).mean() for each in ciphers)
    assert min(others) > 0.97 * stock


def test_every_example_on_a_sheet_agrees_with_an_independent_program():
    cipher = read_record(VERSION_1).ciphers["José García"]
    text = sheet("José García", cipher)
    exec(program(cipher), own := {})
    key, nonce = (bytes.fromhex(re.search(rf"  {x} +(\w+)", text)[1]) for x in ("key", "nonce"))
    y = [int(word, 16) for word in re.search("y3 = (.*)", text)[1].split()]
    assert all(
        re.search(f"z{i} = .* = {z:08x}", text) for i, z in enumerate(own["quarterround"](y))
    )
    c = letters_of(cipher).encode()
    data = c[:4] + key[:16] + c[4:8] + nonce + bytes(8) + c[8:12] + key[16:] + c[12:]
    stirred = x = struct.unpack("<16I", data)
    for _ in range(10):
        stirred = own["doubleround"](stirred)
    for state in x, own["columnround"](x), own["doubleround"](x), stirred, own["salsa20_core"](x):
        assert all(" ".join(f"{w:08x}" for w in state[i : i + 4]) in text for i in (0, 4, 8, 12))
    for message in bytes(64), re.search('"(.*)"', text)[1].encode():
        assert own["salsa20_crypt"](message, key, nonce).hex() in "".join(text.split())


def test_the_command_on_the_sheet_passes_that_cipher_and_explains_the_stock_one(tmp_path):
    cipher = read_record(VERSION_1).ciphers["José García"]
    _, *command = shlex.split(sheet("José García", cipher).splitlines()[-1])
    (mine := tmp_path / "jose-garcia.py").write_text(program(cipher))
    assert salsalab(*command, "--patience", 0, cwd=tmp_path).returncode == 0
    # The sheet says nothing of 16-byte keys, so their constants may stay as they were.
    mine.write_text(program(cipher, short_keys_too=False))
    assert salsalab(*command, "--patience", 0, cwd=tmp_path).returncode == 0
    mine.write_text(program(Variant("salsa")))
    said = " ".join(salsalab(*command, cwd=tmp_path).stdout.decode().split())
    assert "rotates by the usual distances" in said and "constants are the usual ones" in said


@pytest.mark.parametrize(
    ("handin", "authors"),
    [
        ("Ada Lovelace_1234_assignsubmission_file_", ["Lovelace, Ada"]),
        ("lovelaceada_99_123_salsa", ["Lovelace, Ada"]),
        ("week3-JOSE\u0301_GARCIA (2)", ["José García"]),
        ("mary-ann-lee", ["Mary Ann Lee"]),
        ("AnnLee", ["Ann Lee"]),
        ("li-wei", ["Li Wei"]),
        ("wei-li", ["Wei Li"]),
        ("ann-lee+li-wei", ["Ann Lee", "Li Wei"]),
        ("joann-lee", []),
        ("ada", []),
    ],
)
def test_a_handin_is_known_by_its_name(handin, authors):
    assert named_in(handin, [*NAMES, "Ann Lee", "Mary Ann Lee", "Li Wei", "Wei Li"]) == authors


def test_each_handin_is_marked_against_its_own_cipher(tmp_path):
    need_program("cc")
    shutil.copytree(VERSION_1, tmp_path / "class")
    assign(tmp_path, "Bug", "Half", "=Cee", "Absent")
    ciphers = read_record(tmp_path / "class").ciphers
    ada, stock = ciphers[NAMES[0]], Variant("salsa")
    handins = {
        "Ada Lovelace/salsa.py": program(ada),
        "jose_garcia.py": program(ada),
        f"{label_of(NAMES[2])}.py": program(stock),
        "bug.py": program(ciphers["Bug"]).replace("range(10)", "range(20)"),
        "half.py": program(replace(ciphers["Half"], rotations=ada.rotations)),
        "cee.c": (ROOT / "tests/verify/submissions/macros.c").read_text(),
        "stranger.py": program(ada),
    }
    (tmp_path / "Ada Lovelace").mkdir()
    for name, text in handins.items():
        (tmp_path / name).write_text(text)
    options = "--assigned", "class", "--patience", 0
    done = salsalab("check", *handins, *options, "--format", "csv", cwd=tmp_path)
    rows = list(csv.DictReader(done.stdout.decode().splitlines()))
    assert [(row["student"], row["status"], row["finding"]) for row in rows] == [
        ("Lovelace, Ada", "pass", ""),
        ("José García", "wrong", "computes the cipher of Lovelace, Ada"),
        ("Nguyễn Hà", "wrong", "computes stock Salsa20"),
        ("Bug", "wrong", "rounds: rounds"),
        ("Half", "wrong", "computes the core of the cipher of Lovelace, Ada"),
        ("'=Cee", "wrong", "computes stock Salsa20"),
        ("", "could not check", rows[-1]["finding"]),
    ]
    assert "fits nobody" in rows[-1]["finding"] and b"no hand-in from 1: Absent" in done.stderr
    [report] = json.loads(
        salsalab("check", "jose_garcia.py", *options, "--json", cwd=tmp_path).stdout
    )
    assert (report["student"], report["computes"]) == ("José García", "the cipher of Lovelace, Ada")


@pytest.mark.parametrize(
    ("options", "cause"),
    [([VERSION_1, "--rounds", 8], "chooses each cipher"), ([ROOT], "has no class.json")],
)
def test_assigned_says_what_it_cannot_do(options, cause):
    assert_one_line(salsalab("check", "a.py", "--assigned", *options), cause)
