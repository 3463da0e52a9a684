"""Our C or yours on an Arduino: built with avr-gcc and run in simavr. Every figure is simulated."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from salsalab.bench.arduino_build import CLOCK_HZ, Build, Tools, build_ours
from salsalab.bench.arduino_run import PATIENCE, Chip, Run, run_operation
from salsalab.bench.arduino_source import Place, build_theirs, nacl_name, open_source
from salsalab.bench.timer import WrongOutput
from salsalab.handin.sources import Sources
from salsalab.progress import progress
from salsalab.toolchain.compiler import CompileError
from salsalab.toolchain.library import Unavailable
from salsalab.toolchain.packages import how_to_install

_CHIPS = {
    "mega": Chip("atmega2560", 8192, 256 << 10, 0x200),
    "uno": Chip("atmega328p", 2048, 32768),
}
_ROOMY = Chip("atmega1284p", 16384, 128 << 10)  # no AVR in simavr has more RAM

BOARDS = {board: (chip.name, chip.ram) for board, chip in _CHIPS.items()}
OPERATIONS = ("keypair", "box", "open", "beforenm", "afternm", "open_afternm")
LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os")
MAX_LENGTH = 512
EXAMPLE = Path(__file__).with_name("c") / "avr_example.c"  # a `source` to start from

# target: (the prefix of its tools, flags)
_TARGETS = {"avr": ("avr", ["-mmcu=atmega2560"]), "esp8266": ("xtensa-lx106-elf", ["-mlongcalls"])}


class DidNotFinish(WrongOutput):
    """The code hung or crashed, with RAM to spare."""


def missing_tools() -> dict[str, str]:
    """Which of "avr", "esp8266" and "simavr" are not installed, each with how to install it."""
    programs = {target: f"{prefix}-gcc" for target, (prefix, _) in _TARGETS.items()}
    programs["simavr"] = "simavr"
    return {name: how_to_install(name) for name in programs if not shutil.which(programs[name])}


def simulate(
    board: str = "mega",
    operations: Sequence[str] = OPERATIONS,
    length: int = 80,
    level: str = "-Os",
    *,
    source: Place | Sequence[Place] | None = None,
) -> pd.DataFrame:
    """Each operation on a simulated "mega" or "uno" at 16 MHz, its output checked against ours.

    `cycles` and `seconds` are the operation's. `peak RAM` and `flash` are bytes for a whole small
    program that does just that operation: its keys, message and stack included.

    `source` is your own C with NaCl's interface: a file, a folder, a zip, or a list of them. Each
    row then has an `outcome` and a `note`. The outcome is "ok", or else "out of RAM", "out of
    flash" or "not defined", with no time. A wrong answer raises `WrongOutput`, a hang or a crash
    `DidNotFinish`, and code that cannot be built `CompileError`.
    """
    if board not in BOARDS or not set(operations) <= set(OPERATIONS):
        raise ValueError(f"the board is 'mega' or 'uno', and operations are from {OPERATIONS}")
    if not 1 <= length <= MAX_LENGTH:
        raise ValueError(f"the message must have from 1 to {MAX_LENGTH} bytes, not {length}")
    _require("avr", "simavr")
    sources = None if source is None else open_source(source)
    chip, rows = _CHIPS[board], []
    with tempfile.TemporaryDirectory() as place:

        @cache  # slow too, so done once the bar is up
        def build(chip: Chip) -> Build:
            tools = Tools("avr", (f"-mmcu={chip.name}", level), Path(tempfile.mkdtemp(dir=place)))
            return _build(tools, sources, operations, length)

        for operation in progress(operations, doing=f"simulating the {board}, {level}", delay=0):
            if operation in build(chip).entries:
                figures = _figures(_run(build, chip, operation, length), board, operation)
            else:
                note = f"found no {nacl_name(operation)} that takes NaCl's arguments"
                figures = {"outcome": "not defined", "note": note}
            rows.append({"board": board, "operation": operation, "source": "simulated", **figures})
    columns = ["board", "operation", "cycles", "seconds", "peak RAM", "flash", "source"]
    frame = pd.DataFrame(rows, columns=columns if source is None else [*columns, "outcome", "note"])
    frame.attrs["machine"] = f"simulated in simavr: {chip.name} at 16 MHz, avr-gcc {level}"
    return frame


def code_size(
    target: str = "avr",
    levels: Sequence[str] = LEVELS,
    *,
    source: Place | Sequence[Place] | None = None,
) -> pd.DataFrame:
    """The `bytes` of code in all six operations at each `level`, for "avr" or "esp8266".

    With a `source`, as for `simulate`, the column `operations` names those that were counted.
    """
    if target not in _TARGETS:
        raise ValueError(f"the target is 'avr' or 'esp8266', not {target!r}")
    _require(target)
    sources = None if source is None else open_source(source)
    prefix, flags = _TARGETS[target]
    rows = []
    for level in progress(levels, doing=f"compiling for the {target}", delay=0):
        with tempfile.TemporaryDirectory() as place:
            build = _build(Tools(prefix, (*flags, level), Path(place)), sources, OPERATIONS, 80)
            if not build.entries:
                raise ValueError("the source defines none of NaCl's six crypto_box operations")
            row = {"target": target, "level": level, "bytes": build.code_size()}
            counted = ", ".join(name for name in OPERATIONS if name in build.entries)
            rows.append(row if build.is_ours else row | {"operations": counted})
    return pd.DataFrame(rows)


def published_tweetnacl() -> pd.DataFrame:
    """Not measured here: the seconds that an Arduino port of TweetNaCl reports for 80 bytes or so.

    `key agreement` is each of keypair, box and open. On an Uno, that port ran out of memory.
    The port is NicoHood/tweetnacl-usable on GitHub, and the figures are in its `arduino` branch.
    """
    return pd.read_csv(Path(__file__).with_name("tweetnacl.csv"))


def recorded_tweetnacl() -> pd.DataFrame:
    """Not run now: what `simulate` gave on both boards with TweetNaCl 20140427 as its `source`.

    The message had 80 bytes, the compiler was avr-gcc 5.4 at -Os, and the simulator simavr 1.6.
    """
    frame = pd.read_csv(Path(__file__).with_name("tweetnacl-recorded.csv"))
    frame.insert(3, "seconds", frame["cycles"] / CLOCK_HZ)
    return frame.assign(source="simulated, recorded")


def _require(*names: str) -> None:
    if remedies := [remedy for name, remedy in missing_tools().items() if name in names]:
        raise Unavailable("tools are missing: " + "; ".join(remedies))


def _build(
    tools: Tools, sources: Sequence[Sources] | None, operations: Sequence[str], length: int
) -> Build:
    return (
        build_ours(tools) if sources is None else build_theirs(tools, sources, operations, length)
    )


def _run(build: Callable[[Chip], Build], chip: Chip, operation: str, length: int) -> Run:
    """A stack that overruns can imitate any other fault, so a reader's code has a trial first."""
    trial = None
    with suppress(CompileError):  # code for one chip alone goes without
        if not build(chip).is_ours and operation in build(_ROOMY).entries:
            trial = run_operation(build(_ROOMY), _ROOMY, operation, length, trial=True)
    if trial and trial.outcome == "hung":
        return trial
    if trial and (trial.outcome == "out of RAM" or (trial.peak or 0) > chip.ram):
        return replace(trial, outcome="out of RAM", why=f"more than {_ROOMY.ram:,}", cycles=None)
    run = run_operation(build(chip), chip, operation, length)
    # A Mega's return addresses are a byte longer, so it can overrun where the trial just fitted.
    nearly = trial and trial.outcome == "ok" and (trial.peak or 0) > 0.95 * chip.ram
    if run.outcome == "out of RAM" or (nearly and run.outcome in ("wrong", "hung", "crashed")):
        return replace(run, outcome="out of RAM", why=f"more than {chip.ram:,}", peak=None)
    return run


def _figures(run: Run, board: str, operation: str) -> dict[str, str | float]:
    """The columns for one run, unless it was at fault."""
    chip, where = _CHIPS[board], f"on the {board}"
    if run.outcome == "wrong":
        raise WrongOutput(f"{operation} gave a wrong answer {where}: {run.why}")
    if run.outcome == "crashed":
        raise DidNotFinish(f"{operation} crashed {where}: {run.why}")
    if run.outcome == "hung":
        raise DidNotFinish(f"{operation} hung {where}: it had {PATIENCE[operation]} s to finish")
    figures: dict[str, str | float | None] = {"peak RAM": run.peak, "outcome": run.outcome}
    if run.cycles is not None:
        figures |= {"cycles": run.cycles, "seconds": run.cycles / CLOCK_HZ}
        figures |= {"flash": run.flash, "note": ""}
    elif run.outcome == "out of flash":
        note = f"needs {run.flash:,} bytes of flash, and has {chip.flash:,}"
        figures |= {"flash": run.flash, "note": note}
    else:
        needs = f"about {run.peak:,}" if run.peak else run.why
        cause = "the variables alone take" if run.variables >= chip.ram else "the variables take"
        figures["note"] = f"needs {needs} bytes, and has {chip.ram:,}; {cause} {run.variables:,}"
    return {name: value for name, value in figures.items() if value is not None}
