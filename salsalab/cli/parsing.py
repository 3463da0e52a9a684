"""What the subcommands' parsers share."""

import argparse
import glob
import os
import sys
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

Run = Callable[[argparse.Namespace], int]


def command(commands: Any, name: str, run: Run, examples: str) -> argparse.ArgumentParser:
    """A subcommand, described by the docstring of the function that runs it."""
    summary, _, rest = str(run.__doc__).partition("\n")
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=summary + "\n" + textwrap.dedent(rest).rstrip(),
        epilog="examples:" + textwrap.indent(textwrap.dedent(examples), "  "),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(run=run)
    return parser


def add_cipher_options(parser: argparse.ArgumentParser, are_found: bool = False) -> None:
    """With `are_found`, both default to None."""
    parser.add_argument(
        "--cipher",
        type=lambda name: name.lower().removesuffix("20"),
        choices=("salsa", "chacha"),
        default=None if are_found else "salsa",
        help="default: found" if are_found else "default: salsa",
    )
    rounds = None if are_found else 20
    parser.add_argument("--rounds", type=int, default=rounds, metavar="N", help="default: 20")


def add_files(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", default="-", metavar="FILE", help="default: standard input")
    add("-o", "--output", default="-", metavar="OUT", help="may be FILE (default: standard output)")
    add("--force", action="store_true", help="replace OUT if it is another file that exists")


def expanded(names: Sequence[str]) -> list[str]:
    """Windows' shells leave `handins/*` for the program to expand."""
    if sys.platform != "win32":
        return list(names)
    matches = ([] if os.path.lexists(n) else sorted(glob.glob(n)) for n in names)  # noqa: PTH207
    return [each for name, found in zip(names, matches) for each in found or [name]]
