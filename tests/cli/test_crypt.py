import os
import random
import signal
import subprocess
import sys
import textwrap
import time

import pytest
from helpers import SALSALAB, assert_one_line, need_program, salsalab

from salsalab import ChaCha20, Salsa20

# Windows lacks these. tests/systems has what it must do.
fcntl, pty, resource, termios = map(pytest.importorskip, ["fcntl", "pty", "resource", "termios"])

KEY, NONCE = bytes(range(32)), bytes(range(0xA0, 0xA8))
SECRETS = "-k", "0x" + KEY.hex(), "-n", NONCE.hex()
MESSAGE = random.Random(0).randbytes(300_001)
CIPHERTEXT = Salsa20(KEY, NONCE).encrypt(MESSAGE)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "my file").write_bytes(MESSAGE)
    return tmp_path / "my file"


def test_a_pipe_comes_out_raw_whatever_it_looks_like():
    assert salsalab("crypt", *SECRETS, input=MESSAGE).stdout == CIPHERTEXT
    assert salsalab("crypt", *SECRETS, input=b"deadbeef").stdout == Salsa20(KEY, NONCE).encrypt(
        b"deadbeef"
    )
    assert salsalab("crypt", *SECRETS, "--hex-out").stdout == b""


def test_openssl_decrypts_our_chacha():
    need_program("openssl")
    ours = salsalab("crypt", *SECRETS, "--cipher", "chacha", "--counter", 5, input=MESSAGE).stdout
    openssl = ["openssl", "enc", "-chacha20", "-K", KEY.hex(), "-iv", f"05{'00' * 7}{NONCE.hex()}"]
    assert subprocess.check_output(openssl, input=ours) == MESSAGE


def test_options_reach_the_cipher_and_repeating_changes_nothing(tmp_path):
    (key_file := tmp_path / "key").write_bytes(b"fifteen bytes..\n")
    options = "--cipher", "ChaCha20", "--rounds", 8, "--backend", "bigint", "--repeat", 2
    done = salsalab("crypt", "--key-file", key_file, "-n", "AB:" * 12, *options, input=MESSAGE)
    assert done.stdout == ChaCha20(b"fifteen bytes..\n", b"\xab" * 12, rounds=8).encrypt(MESSAGE)
    assert b"2 x 300,001 bytes" in done.stderr and b"bigint" in done.stderr


@pytest.mark.parametrize(
    "key", ["Hello World", "0x48656C6C6F20576F726C64", "0X48:65:6c 6c6f20576f726c64"]
)
def test_a_short_key_is_padded_with_a_warning(key):
    done = salsalab("crypt", "-k", key, "-n", "00" * 8, "--hex-out", input=bytes(8))
    assert done.stdout == b"455794f4b73d74c4\n" and b"padded with zeros" in done.stderr


@pytest.mark.parametrize("option", ["-k", "--key-file"])
def test_a_key_that_could_be_hex_or_text_must_say_which(option, file):
    def crypt(key, *form):
        file.write_text(key)
        given = key if option == "-k" else file
        return salsalab("crypt", option, given, *form, *SECRETS[2:], input=bytes(8))

    digits = "00112233445566778899aabbccddeeff"
    for key in digits, digits[:16], digits[1:], digits * 2 + "\n", KEY.hex(":").upper():
        assert_one_line(done := crypt(key), "--key-as hex")
        assert (done.returncode, done.stdout) == (2, b"") and b"--key-as text" in done.stderr
    for done in crypt(digits, "--key-as", "hex"), crypt(f"0x{digits}\n"):
        assert (done.stdout, done.stderr) == (
            Salsa20(bytes.fromhex(digits), NONCE).keystream(8),
            b"",
        )
    for key in digits, "0x" + digits[2:]:
        done = crypt(key, "--key-as", "text")
        assert (done.stdout, done.stderr) == (Salsa20(key.encode(), NONCE).keystream(8), b"")


@pytest.mark.parametrize(
    "text",
    [
        MESSAGE.hex(),
        "\ufeff" + MESSAGE.hex(":").upper() + "\r\n\r\n",
        "\r".join(textwrap.wrap(MESSAGE[:5000].hex(), 75)) + " \n" + MESSAGE[5000:].hex(" ", -4),
    ],
    ids=["one line", "colons", "odd columns"],
)
def test_hex_in_and_out(text):
    lines = salsalab("crypt", *SECRETS, "--hex-in", "--hex-out", input=text.encode()).stdout.split()
    assert b"".join(lines).decode() == CIPHERTEXT.hex() and set(map(len, lines[:-1])) == {76}


@pytest.mark.parametrize(
    ("arguments", "data", "cause"),
    [
        (["-k", ""], b"", "1 to 32 bytes, not 0"),
        (["-k", "0x"], b"", "1 to 32 bytes, not 0"),
        (["-k", "é" * 17], b"", "not 34"),
        (["-k", KEY.hex()], b"", "start it with 0x"),
        (["-k", "0x123"], b"", "odd number"),
        (["-k", "0xZZ"], b"", "'Z'"),
        (["-n", "00" * 9], b"", "8 or 24 bytes, not 9"),
        (["-n", "11" * 8 + "05" + "00" * 7], b"", f"-n {'11' * 8} --counter 5"),
        (["--cipher", "chacha", "-n", "07000000" + "11" * 12], b"", f"-n {'11' * 12} --counter 7"),
        (["--rounds", 7], b"", "even"),
        (["--backend", "abacus"], b"", "These run here"),
        (["--counter", 2**64 - 1], bytes(65), "counter runs out"),
        (["--hex-in"], b"00\n11\n2g\n", "line 3, has 'g'"),
        (["--hex-in"], b"00112", "odd number"),
        (["--hex-in"], b"1:2:3:4", "odd number"),
        (["--hex-in"], "00".encode("utf-16"), "UTF-8"),
        (["no such file"], b"", "no such file: No such file"),
    ],
)
def test_bad_input_gives_one_line_and_leaves_the_output_alone(file, arguments, data, cause):
    assert_one_line(
        salsalab("crypt", *SECRETS, *arguments, "-o", file, "--force", input=data), cause
    )
    assert file.read_bytes() == MESSAGE and list(file.parent.iterdir()) == [file]


def test_there_is_no_default_key_or_nonce_and_a_key_file_is_exact(file):
    assert (
        salsalab("crypt", *SECRETS[:2]).returncode
        == salsalab("crypt", *SECRETS[2:]).returncode
        == 2
    )
    assert_one_line(salsalab("crypt", "--key-file", file, *SECRETS[2:]), "exactly 16 or 32")


def test_the_output_may_be_the_input_and_keeps_its_links(file):
    file.chmod(0o640)
    (link := file.with_name("link")).symlink_to(file)
    assert salsalab("crypt", file, *SECRETS, "-o", link).returncode == 0
    assert (
        file.read_bytes() == CIPHERTEXT
        and link.is_symlink()
        and file.stat().st_mode & 0o777 == 0o600
    )


def test_appending_to_the_input_is_refused(file):
    with file.open("ab") as same:
        assert_one_line(salsalab("crypt", file, *SECRETS, stdout=same), "use -o")


def test_a_full_disk_loses_nothing(file):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert_one_line(
        salsalab("crypt", file, *SECRETS, "-o", file, preexec_fn=small_disk), "too large"
    )
    assert file.read_bytes() == MESSAGE and list(file.parent.iterdir()) == [file]
    if sys.platform == "linux":
        assert_one_line(salsalab("crypt", *SECRETS, "-o", "/dev/full", input=b"x"), "No space")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
def test_an_interruption_loses_nothing(file, stop):
    command, pipe = [*SALSALAB, "crypt", *SECRETS, "-o", file, "--force"], subprocess.PIPE

    def as_on_a_terminal():
        signal.signal(stop, signal.SIG_DFL)

    with subprocess.Popen(command, stdin=pipe, stderr=pipe, preexec_fn=as_on_a_terminal) as process:
        process.stdin.write(MESSAGE)  # more than a pipe holds, so this returns once it is at work
        process.send_signal(stop)
        assert process.communicate()[1] == b"salsalab: interrupted\n" and process.returncode == 130
    assert file.read_bytes() == MESSAGE and list(file.parent.iterdir()) == [file]


def test_a_terminal_shows_progress():
    terminal, its_end = pty.openpty()
    termios.tcsetwinsize(its_end, (24, 80))
    command = [*SALSALAB, "crypt", *SECRETS, "-o", os.devnull]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=its_end) as process:
        for _ in range(3):
            process.stdin.write(MESSAGE)
            time.sleep(0.4)
    assert b"B/s" in os.read(terminal, 4096)  # before closing, as a Mac would discard the rest
    os.close(its_end)


def test_closing_the_terminal_leaves_no_draft(file):
    terminal, its_end = pty.openpty()

    def take_the_terminal():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        fcntl.ioctl(2, termios.TIOCSCTTY, 0)

    command = [*SALSALAB, "crypt", *SECRETS, "-o", file, "--force"]
    options = {"stderr": its_end, "start_new_session": True, "preexec_fn": take_the_terminal}
    with subprocess.Popen(command, stdin=subprocess.PIPE, **options) as process:
        process.stdin.write(MESSAGE)
        os.close(terminal)
        assert process.wait(60) == 130
    os.close(its_end)
    assert file.read_bytes() == MESSAGE and list(file.parent.iterdir()) == [file]


def test_under_nohup_it_carries_on(file):
    command = ["nohup", *SALSALAB, "crypt", *SECRETS, "-o", file, "--force"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        process.stdin.write(MESSAGE)
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 0 and file.read_bytes() == CIPHERTEXT


@pytest.mark.parametrize(
    ("key", "doubt"),
    [
        (b"0x" + MESSAGE[:30], None),
        (b"fifteen letters\n", "line end"),
        ("thirteen café\r\n".encode(), "line end"),
        ("\ufeffthirteen more".encode(), "byte-order mark"),
        (b"sixteen byte key", None),
        (MESSAGE[:31] + b"\n", None),
    ],
)
def test_a_key_file_is_raw_with_a_warning_if_that_may_surprise(file, key, doubt):
    file.write_bytes(key)
    done = salsalab("crypt", "--key-file", file, *SECRETS[2:], input=bytes(8))
    assert done.stdout == Salsa20(key, NONCE).keystream(8)
    assert doubt.encode() in done.stderr if doubt else done.stderr == b""


@pytest.mark.parametrize(
    ("text", "cause"), [("0x0123456789ABCD", "it has 7"), ("sixteen byte key\n", "line end")]
)
def test_a_key_file_of_the_wrong_size_is_told_why(file, text, cause):
    file.write_text(text)
    assert_one_line(salsalab("crypt", "--key-file", file, *SECRETS[2:]), cause)


@pytest.mark.parametrize(
    "text", [" 00 00 00 64\n", "00000000 00000001\n00000002 03", "00000000 11", "001122 334455"]
)
def test_leading_zeros_are_no_offset(text):
    done = salsalab("crypt", *SECRETS, "--hex-in", input=text.encode())
    assert done.stdout == Salsa20(KEY, NONCE).encrypt(bytes.fromhex(text))
