"""salsalab seal and salsalab open"""

import argparse
import sys
import warnings
from pathlib import Path
from typing import Any

from salsalab.cli.files import protect, read_whole, reading, warn, writing
from salsalab.cli.parsing import add_files, command

_MAX_PASSWORD = 4096
_EXAMPLES = """
    salsalab seal diary.txt -o diary.sealed
    salsalab open diary.sealed --password-file password.txt -o diary.txt
"""


def register(commands: Any) -> None:
    for name, run in (("seal", run_seal), ("open", run_open)):
        parser = command(commands, name, run, _EXAMPLES)
        add_files(parser)
        parser.add_argument(
            "--password-file", type=Path, metavar="FILE", help="one line of UTF-8 (default: ask)"
        )


def run_seal(arguments: argparse.Namespace) -> int:
    """Protect a file of up to 1 GiB with a password.

    scrypt turns the password into a key, and NaCl's secretbox encrypts and authenticates.
    For study: real secrets belong in an audited tool.
    """
    from salsalab.nacl import sealed

    protect(arguments.password_file, "the password file", arguments.output)
    if arguments.output == "-" and sys.stdout.isatty():
        raise ValueError("a sealed file is no use on a terminal: give -o OUT")
    with (
        reading(arguments.file) as source,
        writing(arguments.output, source, force=arguments.force) as target,
    ):
        plaintext = read_whole(source, sealed.MAX_PLAINTEXT)
        target.write(sealed.seal(plaintext, _password(arguments.password_file, confirm=True)))
    return 0


def run_open(arguments: argparse.Namespace) -> int:
    """Open a file made by seal.

    With a wrong password or a damaged file, nothing is written and the exit status is 1.
    Only its owner can read the file that -o makes.
    """
    from salsalab.nacl import CryptoError, sealed

    protect(arguments.password_file, "the password file", arguments.output)
    try:
        with (
            reading(arguments.file) as source,
            writing(arguments.output, source, private=True, force=arguments.force) as target,
        ):
            data = read_whole(source, sealed.MAX_PLAINTEXT + sealed.OVERHEAD)
            sealed.read_header(data)  # before troubling anyone for a password
            target.write(sealed.unseal(data, _password(arguments.password_file, confirm=False)))
    except CryptoError as error:
        print(f"salsalab: {error}", file=sys.stderr)
        return 1
    return 0


def _password(path: Path | None, confirm: bool) -> str:
    if not (password := _from_file(path) if path else _from_prompt(confirm)):
        raise ValueError("the password is empty")
    return password


def _from_file(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MAX_PASSWORD + 1)
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    lines = [line for line in text.split("\n") if line.strip()]
    if len(lines) > 1 or len(text) > _MAX_PASSWORD or "\0" in text:
        raise ValueError(f"{path} must be one line of UTF-8, of up to {_MAX_PASSWORD} characters")
    password = "".join(lines)
    if password != password.strip():
        warn(f"the password in {path} starts or ends with a space, which counts as part of it")
    return password


def _from_prompt(confirm: bool) -> str:
    from getpass import GetPassWarning, getpass

    try:
        with warnings.catch_warnings(action="error", category=GetPassWarning):
            password = getpass("Password: ")
            if confirm and password and getpass("Again: ") != password:
                raise ValueError("the two passwords differ")
    except (GetPassWarning, EOFError):
        raise ValueError("no password could be asked for: give --password-file") from None
    return password
