"""C in a notebook cell. `%load_ext salsalab.magic`, then start a cell with `%%check_c`."""

import tempfile
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic_arguments import MagicArgumentParser

from salsalab.cli.check import add_check_options, check_options
from salsalab.toolchain.processes import split
from salsalab.verify import Report, check


def load_ipython_extension(shell: Any) -> None:
    files = tempfile.TemporaryDirectory(prefix="salsalab-")
    parser = MagicArgumentParser(prog="%%check_c")
    parser.add_argument("name", nargs="?", help="a variable to hold the path of the saved code")
    add_check_options(parser)

    def check_c(line: str, cell: str) -> Report:
        arguments = parser.parse_args(split(line))
        name = arguments.name or "cell"
        if not name.isidentifier():
            raise UsageError(f"{name!r} cannot be the name of a variable")
        path = Path(tempfile.mkdtemp(dir=files.name), f"{name}.c")
        path.write_text("\n" + cell, encoding="utf-8")  # so that line numbers match the cell's
        if arguments.name:
            shell.user_ns[name] = path
        return check(path, **check_options(arguments))

    check_c.__doc__ = f"Compile this cell as C and check it.\n\n{parser.format_help()}"
    shell.register_magic_function(check_c, "cell")
