"""salsalab info and salsalab selftest"""

import argparse
from pathlib import Path
from typing import Any

from salsalab.backends import available_backends, missing_backends
from salsalab.cli.parsing import command

_INFO_EXAMPLES = """
    salsalab info
"""
_SELFTEST_EXAMPLES = """
    salsalab selftest
    salsalab selftest -n 1000 --backend c-avx2
    salsalab selftest --vectors verified.test-vectors
"""


def register(commands: Any) -> None:
    command(commands, "info", run_info, _INFO_EXAMPLES)
    add = command(commands, "selftest", run_selftest, _SELFTEST_EXAMPLES).add_argument
    add("-n", type=int, default=20, metavar="RANDOM_CASES", help="for each cipher (default: 20)")
    add("--backend", metavar="NAME", help="default: all that run here")
    add("--vectors", type=Path, metavar="FILE", help="also run a file in ECRYPT's format")


def run_info(_: argparse.Namespace) -> int:
    """Show the processor, the backends, and why any is missing."""
    from importlib.metadata import version

    from tabulate import tabulate

    from salsalab.bench import machine
    from salsalab.toolchain.compiler import compiler_version
    from salsalab.toolchain.library import Unavailable

    print(f"salsalab {version('salsalab')}, for study", machine(), sep="\n")
    try:
        print("C compiler:", compiler_version(), end="\n\n")
    except Unavailable as reason:
        print("C compiler: none found", reason, sep="\n", end="\n\n")
    rows: dict[str, dict[str, str]] = {}
    for family in ("salsa", "chacha"):
        reasons = dict.fromkeys(available_backends(family), "") | missing_backends(family)
        for name, why in reasons.items():
            rows.setdefault(name, {"backend": name, "salsa": "", "chacha": "", "why not": why})
            rows[name][family] = "no" if why else "yes"
    print(tabulate(sorted(rows.values(), key=lambda row: bool(row["why not"])), "keys"))
    return 0


def run_selftest(arguments: argparse.Namespace) -> int:
    """Test the backends on published answers, and against the definition on random input.

    The exit status is 0 if all pass, and 1 if any fails.
    """
    from tabulate import tabulate

    from salsalab.verify import read_ecrypt, self_test

    vectors = read_ecrypt(arguments.vectors) if arguments.vectors else []
    outcomes = self_test(arguments.backend, arguments.n, vectors)
    rows = [
        [o.family, o.backend, o.cases - len(o.failures), len(o.failures), *o.failures[:1]]
        for o in outcomes
    ]
    failed = sum(len(outcome.failures) for outcome in outcomes)
    headers = ["cipher", "backend", "passed", "failed"]
    print(tabulate(rows, [*headers, "first failure"] if failed else headers))
    if arguments.backend is None and "c-scalar" in (missing := missing_backends()):
        print(f"No C backend was tested: {missing['c-scalar']}")
    print(f"{sum(outcome.cases for outcome in outcomes) - failed} passed, {failed} failed")
    return 1 if failed else 0
