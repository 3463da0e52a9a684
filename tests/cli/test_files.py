"""What every command does with its files and standard streams, tried from a shell."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import SALSALAB, assert_one_line, posix_only

from salsalab import Salsa20
from salsalab.cli.files import read_whole, writing

KEY, MESSAGE, PASSWORD = bytes(range(32)), b"twelve bytes", "café au lait".encode()
CIPHERTEXT = Salsa20(KEY, bytes(8)).encrypt(MESSAGE)
CRYPT = "crypt --key-file key -n 0000000000000000"
SEAL, OPEN = "seal --password-file password", "open --password-file password"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
is_root = sys.platform != "win32" and os.geteuid() == 0
as_root = pytest.mark.skipif(not is_root, reason="only root can give a file away")
pytestmark = posix_only


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, data in {"in": MESSAGE, "key": KEY, "password": PASSWORD}.items():
        Path(name).write_bytes(data)
    shutil.copyfile(Path(__file__).with_name("version-1.sealed"), "sealed")


def shell(line):
    script = f'salsalab() {{ {shlex.join(SALSALAB)} "$@"; }}; umask 022; {line}'
    return subprocess.run(["sh", "-c", script], input=b"", capture_output=True, timeout=600)


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}


def assert_refused(line, cause):
    before = contents()
    assert_one_line(shell(line), cause)
    assert contents() == before


@pytest.mark.parametrize("redirect", [">", ">>"])
@pytest.mark.parametrize(
    "name",
    [
        "/dev/stdout",
        "/dev/stderr",
        "/dev/fd/7",
        "link",
        pytest.param("/proc/self/fd/1", marks=on_linux),
    ],
)
def test_a_stream_by_name_is_written_where_it_stands(name, redirect):
    Path("link").symlink_to("/dev/stdout")
    shell(f"(echo before; salsalab {CRYPT} in -o {name}; echo after) {redirect} log 2>&1 7>&1")
    assert Path("log").read_bytes() == b"before\n" + CIPHERTEXT + b"after\n"


@on_linux
def test_another_process_keeps_its_log():
    shell(f"exec 7>> log; echo before >&7; salsalab {CRYPT} in -o /proc/$$/fd/7; echo after >&7")
    assert Path("log").read_bytes() == b"before\n" + CIPHERTEXT + b"after\n"


@pytest.mark.parametrize(
    "output", ["-o NAME", "-o soft", "-o hard", ">> NAME", "-o /dev/fd/7 7>> NAME"]
)
@pytest.mark.parametrize(
    ("command", "name"),
    [(f"{CRYPT} in", "key"), (f"{SEAL} in", "password"), (f"{OPEN} sealed", "password")],
)
def test_the_output_is_never_the_secret(command, name, output):
    Path("soft").symlink_to(name)
    Path("hard").hardlink_to(name)
    assert_refused(f"salsalab {command} {output.replace('NAME', name)}", f"is the {name} file")


def test_a_key_that_the_shell_has_emptied_is_named():
    assert_one_line(shell(f"salsalab {CRYPT} in > key"), "the shell's > has emptied")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("bench in.png --plot in.png", "is the input"),
        ("bench --plot in.png", "--force"),
        (f"{CRYPT} key -o password", "--force"),
        (f"{CRYPT} in -o key --force", "is the key file"),
        ("bench - --plot in.png < in.png", "is the input"),
        (f"{CRYPT} in -o /dev/stdout >> in", "into the input"),
        (f"{CRYPT} in -o nowhere/../key", "No such file"),
        (f"{CRYPT} in -o new/", "names a folder"),
        (f"{CRYPT} in -o in/", "names a folder"),
        (f"{SEAL} in -o new/.", "names a folder"),
        (f"{CRYPT} in -o .", "Is a directory"),
        (f"{CRYPT} in -o /dev/fd/77", "/dev/fd/77"),
        (f"{CRYPT} in -o loop.png", "symbolic links"),
        (f"{CRYPT} loop.png", "symbolic links"),
        (f"{OPEN} sealed -o loop.png/out", "symbolic links"),
        ("bench --plot loop.png", "symbolic links"),
        (f"{CRYPT} -o in --force <&-", "standard input is closed"),
        (f"{CRYPT} /dev/stdin -o in --force <&-", "standard input is closed"),
        (f"{SEAL} -o in --force <&-", "standard input is closed"),
        (f"{OPEN} <&-", "standard input is closed"),
        ("bench - <&-", "standard input is closed"),
    ],
)
def test_a_bad_place_gives_one_line_and_changes_nothing(line, cause):
    Path("loop.png").symlink_to("loop.png")
    shutil.copy("in", "in.png")
    assert_refused(f"salsalab {line}", cause)


def test_a_looping_link_cannot_be_checked():
    done = shell("ln -s loop.py loop.py; salsalab check loop.py")
    assert (done.returncode, done.stderr) == (2, b"") and b"symbolic links" in done.stdout


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "info",
        "lab --copy-only",
        "selftest -n 1 --backend bigint",
        "bench --sizes 64 --trials 3 --backend bigint",
        "check salsa.py --patience 0",
        f"{CRYPT} in",
        f"{CRYPT} in -o /dev/stdout",
        f"{SEAL} in",
        f"{OPEN} sealed",
    ],
)
def test_a_command_needs_its_output_and_no_other_stream(command):
    shutil.copy(Path(__file__).parents[1] / "verify/submissions/transposing.py", "salsa.py")
    assert_one_line(shell(f"salsalab {command} >&-"), "standard output is closed")
    done = shell(f"salsalab {command} <&- 2>&-")
    assert done.returncode == 0 and done.stdout


def test_a_message_with_nowhere_to_go_stays_out_of_the_data():
    short_key = "salsalab crypt in -k short -n 0000000000000000"
    expected = Salsa20(b"short".ljust(32, b"\0"), bytes(8)).encrypt(MESSAGE)
    assert shell(f"{short_key} 2>&-").stdout == expected
    assert shell(f"{short_key} -o out <&- >&- 2>&-").returncode == 0
    assert Path("out").read_bytes() == expected
    done = shell(f"{short_key} --rounds 7 2>&-")
    assert (done.returncode, done.stdout) == (2, b"")


@pytest.mark.parametrize("command", [f"{CRYPT} in", f"{SEAL} in", f"{OPEN} sealed"])
def test_another_file_is_replaced_only_by_force(command):
    assert shell(f"salsalab {command} -o out").returncode == 0
    Path("out").write_text("my thesis")
    Path("link").symlink_to("out")
    assert_refused(f"salsalab {command} -o link", "--force")
    assert shell(f"salsalab {command} -o out").returncode == 2
    assert shell(f"salsalab {command} -o /dev/null").returncode == 0
    assert shell(f"salsalab {command} -o out --force").returncode == 0
    assert Path("out").read_bytes() != b"my thesis" and not list(Path().glob(".salsalab-*"))


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("name", ["out", "in"])
def test_a_file_that_is_written_meanwhile_is_kept_and_so_is_the_output(
    name, has_links, monkeypatch
):
    def no_links(*_):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(os, "link", no_links)
    with writing("free") as file:
        file.write(b"ours")
    with pytest.raises(ValueError, match="meanwhile") as error:  # noqa: SIM117
        with Path("in").open("rb") as source, writing(name, source) as file:
            file.write(b"ours")
            Path(name).write_bytes(b"theirs")
    [draft] = Path().glob(".salsalab-*")
    assert draft.name in str(error.value) and Path(name).read_bytes() == b"theirs"
    assert draft.read_bytes() == Path("free").read_bytes() == b"ours"


@pytest.mark.parametrize("command", [CRYPT, OPEN])
@pytest.mark.parametrize("output", ["new", "in", "sealed"])
def test_only_its_owner_can_read_what_may_be_plaintext(command, output):
    Path("in").chmod(0o644)
    Path("sealed").chmod(0o644)
    assert shell(f"salsalab {command} sealed -o {output} --force").returncode == 0
    assert Path(output).stat().st_mode & 0o777 == 0o600


@as_root
@pytest.mark.parametrize("command", [f"{CRYPT} in", f"{OPEN} sealed"])
def test_a_replaced_file_keeps_its_owner_and_is_dated_now(command):
    os.chown("in", 1234, 5678)
    os.utime("in", (0, 0))
    assert shell(f"salsalab {command} -o in --force").returncode == 0
    status = Path("in").stat()
    assert (status.st_uid, status.st_gid) == (1234, 5678) and status.st_mtime > 0


@as_root
def test_an_owner_that_cannot_be_kept_draws_a_warning(monkeypatch, capsys):
    def not_root(*_):
        raise PermissionError

    os.chown("in", 1234, 5678)
    monkeypatch.setattr(os, "fchown", not_root)
    with writing("in", force=True) as file:
        file.write(b"new")
    assert Path("in").read_bytes() == b"new" and "changes its owner" in capsys.readouterr().err


@on_linux
def test_a_small_file_needs_little_memory():
    done = shell(f"ulimit -v 400000; salsalab {SEAL} in | salsalab {OPEN}")
    assert (done.stdout, done.stderr) == (MESSAGE, b"")
    assert_one_line(shell(f"ulimit -v 120000; salsalab {SEAL} in"), "memory")


def test_a_stream_is_read_up_to_the_limit():
    with subprocess.Popen(["head", "-c", "3000000", "/dev/zero"], stdout=subprocess.PIPE) as pipe:
        assert read_whole(pipe.stdout, 3_000_000) == bytes(3_000_000)
    with Path("/dev/zero").open("rb") as endless, pytest.raises(ValueError, match="limit"):
        read_whole(endless, 3_000_000)


def test_piped_vectors_have_the_same_limit():
    done = shell("head -c 17000000 /dev/zero 2>&- | salsalab selftest --vectors /dev/stdin")
    assert_one_line(done, "limit of 16 MiB")
