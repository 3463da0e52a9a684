"""A timing means little without the machine that it came from."""

import json
import os
import platform
import subprocess
import sys
from functools import cache

from salsalab import backends
from salsalab.spec.family import SALSA
from salsalab.toolchain.processes import finish


@cache
def machine() -> str:
    """One line: processor, cores, system, Python, and the backend that "auto" picks."""
    return (
        f"{_processor()}, {os.cpu_count()} cores, {platform.system()} {platform.machine()}, "
        f"Python {platform.python_version()}, default backend {backends.load('auto', SALSA).name}"
    )


def _processor() -> str:
    """py-cpuinfo asks other programs, and would wait for them for ever."""
    try:
        found = json.loads(finish([sys.executable, "-m", "cpuinfo", "--json"], 30).stdout)
        return str(found["brand_raw"]).strip()
    except (subprocess.TimeoutExpired, ValueError, KeyError):
        return "unknown processor"
