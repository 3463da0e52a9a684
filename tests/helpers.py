"""What several test files share."""

import importlib
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from salsalab import available_backends

ROOT = Path(__file__).parents[1]
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
SALSALAB = [sys.executable, "-m", "salsalab"]
EVERY_BACKEND = [
    (family, name) for family in ("salsa", "chacha") for name in available_backends(family)
]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs Linux or macOS")


def need(present, what):
    """Skip for a user who lacks something optional. CI installs everything, so there it fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need_program(*names):
    for name in names:
        need(shutil.which(name), f"the program {name}")


def need_module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        need(False, f"the Python module {name}")


def need_c_library():
    need("c-scalar" in available_backends(), "the C library, and so a C compiler")


def xor(a, b):
    return bytes(x ^ y for x, y in zip(a, b, strict=True))


def assert_hint(verdict, words):
    """A checker turned a wrong answer down, and its hint has these words."""
    assert verdict.attempted and not verdict.ok
    assert words in verdict.message


def salsalab(*arguments, input=b"", **options):
    """Run the command."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 600, **options}
    return subprocess.run([*SALSALAB, *map(str, arguments)], input=input, **options)


def assert_one_line(done, cause):
    [line] = done.stderr.decode().splitlines()
    assert done.returncode != 0 and line.startswith("salsalab: ") and cause in line


def jupyter_address(log):
    """Its address and `token=...`, once it listens: it names them a little earlier."""
    found = (re.search(r"(http://127\S+:(\d+))/lab\?(token=\w+)", line) for line in log)
    address, port, token = next(filter(None, found)).groups()
    for _ in range(300):
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", int(port))):
            break
        time.sleep(0.2)
    return address, token
