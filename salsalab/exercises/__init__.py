"""The checkers behind the exercises, in one module for each lesson.

This is also an IPython extension, which advises on any cell that fails on an unknown name. After
a restart nothing has been imported, so `salsalab lab` has each kernel load it as it starts.
"""

import sys
from typing import Any

from salsalab.exercises.checker import as_html, restart_advice


def _advise(result: Any) -> None:
    from IPython.display import display

    if result and (advice := restart_advice(result.error_in_exec)):
        display({"text/plain": advice, "text/html": as_html(advice)}, raw=True)


def load_ipython_extension(shell: Any) -> None:
    shell.events.register("post_run_cell", _advise)  # which ignores a second registration


if _shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
    load_ipython_extension(_shell)
