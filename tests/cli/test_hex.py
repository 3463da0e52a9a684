"""The one hex reader, on what real programs print."""

import random
import subprocess

import pytest
from helpers import need_program, salsalab

from salsalab import Salsa20
from salsalab.spec.hexadecimal import parse
from salsalab.verify import check
from salsalab.verify.pasted import KEY, MESSAGE, NONCE

NOISE = random.Random(0).randbytes(5000)
SAMPLES = [NOISE[size : 2 * size] for size in (*range(1, 35), 135, 2500)]
SAMPLES += [b"abcd", b"12 34 56", b"dead  beef |12| >34<  " * 3, b"0123456789abcdef01234567"]
REPEATS = [bytes(128), bytes(100) + NOISE[:9], NOISE[:16] + b"ab" * 64 + NOISE[:40] + bytes(256)]


def dumped(command, data):
    need_program(command.split()[0])
    return subprocess.check_output(command.split(), input=data).decode()


@pytest.mark.parametrize(
    "command",
    [
        *("xxd", "xxd -u", "xxd -a", "xxd -g1", "xxd -g1 -c8", "xxd -c32", "xxd -p", "xxd -i"),
        *("hexdump -C", "hexdump -Cv", "od -v -tx1", "od -Ax -tx1", "od -v -Ad -tx1"),
        "od -An -v -tx1",
    ],
)
def test_a_dump_is_read(command):
    for data in SAMPLES + REPEATS:
        text = dumped(command, data)
        assert parse(text) == parse(text.replace("\n", "\r\n").rstrip()) == data, text


@pytest.mark.parametrize(
    "command",
    [
        *("hexdump", "hexdump -b", "hexdump -c", "hexdump -d", "hexdump -x", "od", "od -x"),
        *("od -b", "od -c", "od -Ax", "od -Ax -tx4", "od -tx8", "od -tu1", "xxd -e", "xxd -b"),
        *("xxd -s 16", "od -j 16 -Ax -tx1"),
    ],
)
def test_a_dump_of_words_or_of_a_part_is_refused(command):
    for data in NOISE[:135], MESSAGE, bytes(range(24)):
        with pytest.raises(ValueError, match="offset"):
            parse(dumped(command, data))


def test_a_star_is_read_only_where_its_length_is_certain():
    assert parse(dumped("od -tx1", data := NOISE[:16] + bytes(99))) == data
    with pytest.raises(ValueError, match="in doubt"):
        parse(dumped("od -tx1", bytes(64)))  # 0000100 could be hexdump's 256


@pytest.mark.parametrize("command", ["xxd", "hexdump -C", "od -tx1"])
def test_a_lost_or_doubled_line_is_noticed(command):
    lines = dumped(command, NOISE[:135]).splitlines()
    for spoilt in lines[1:], lines[:3] + lines[4:], lines[:4] + lines[3:], lines * 2:
        with pytest.raises(ValueError, match="offset"):
            parse("\n".join(spoilt))


@pytest.mark.parametrize(
    "text",
    [
        *("0x61,0X62, 0x63", r"\x61\x62\x63", "24'h61_6263", "{61:62-63}", "61\n62\n63\n"),
        "000000 61 62 63                                         >abc<\n000003\n",
        "0000 - 61 62-63      abc\n",
        "00: 61 62\n02: 63\n",
    ],
)
def test_other_ways_to_write_it(text):
    assert parse(text) == b"abc"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0x1, 0x2", "odd number"),
        ("1\n2\n", "odd number"),
        ("00000000 61 62 63 64", "may start with an offset"),
        ("00000000 61626364\n00000004 65666768", "order of their bytes"),
        ("00000000: 6162 6365  abcd", "the same as text"),
        ("00000000  61  |a|\n*\n", "ends with a"),
        ("00000000  61 62 63 64  |abcd|\n*\nffffffff0\n", "over 1 MiB"),
    ],
)
def test_what_could_mean_two_things_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse(text)


def test_a_very_long_line_is_cut_between_its_groups():
    data = NOISE * 40
    assert parse("".join(f"\\x{byte:02x} " for byte in data)) == parse(" " + data.hex()) == data


@pytest.mark.parametrize("command", ["xxd", "hexdump -C", "od -tx1"])
def test_check_and_crypt_read_dumps(command, tmp_path):
    text = dumped(command, Salsa20(KEY, NONCE[:8]).encrypt(MESSAGE))
    (answer := tmp_path / "answer.hex").write_text(text)
    assert check(answer).ok
    (key := tmp_path / "key").write_text(dumped(command, KEY))
    options = "--key-file", key, "--key-as", "hex", "-n", NONCE[:8].hex(), "--hex-in"
    assert salsalab("crypt", answer, *options).stdout == MESSAGE
