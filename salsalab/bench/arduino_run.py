"""One operation, linked with the harness and run in simavr."""

import re
import struct
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from salsalab.bench.arduino_build import ARRAYS, CALLS, CLOCK_HZ, STRICT, Build
from salsalab.nacl import crypto_box_afternm, crypto_box_beforenm, x25519
from salsalab.spec.x25519 import BASE_POINT
from salsalab.toolchain.library import folder
from salsalab.vectors import published

# Simulated seconds after which a run has hung. The count of cycles would wrap at 268.
PATIENCE = {"keypair": 250, "box": 250, "open": 250, "beforenm": 250}
PATIENCE |= {"afternm": 10, "open_afternm": 10}
# What avr_guards.h prints: the outcome, and its explanation
_STOPS = {
    "m": ("out of RAM", ""),
    "h": ("hung", ""),
    "e": ("crashed", "it called exit or abort"),
    "r": ("crashed", "it jumped to the start of the program"),
}
# Let a program that is too large be linked, so that it can be measured.
_ANY_SIZE = [f"-Wl,--defsym,__{part}_REGION_LENGTH__=0x400000" for part in ("TEXT", "DATA")]


@dataclass(frozen=True)
class Chip:
    name: str
    ram: int
    flash: int
    first_address: int = 0x100  # of RAM


@dataclass(frozen=True)
class Run:
    outcome: str  # "ok", "wrong", "hung", "crashed", "out of RAM" or "out of flash"
    flash: int
    variables: int
    why: str = ""  # what went wrong, or for RAM, a bound on the bytes needed
    peak: int | None = None
    cycles: int | None = None


def run_operation(
    build: Build, chip: Chip, operation: str, length: int, trial: bool = False
) -> Run:
    """A `trial` keeps watch on the stack and the time, so its cycles mean nothing."""
    header, expected = _inputs(build, operation, length)
    tools = build.tools
    (tools.place / "inputs.h").write_text(header)
    flags = [*STRICT, f"-I{folder('native')}", "-I.", "-Wl,--gc-sections", *_ANY_SIZE]
    flags += [] if build.is_ours else ["-DGUARDED", "-Wl,--wrap=malloc"]
    flags += [f"-DMAX_CYCLES={int(PATIENCE[operation] * CLOCK_HZ)}UL"] if trial else []
    harness = Path(__file__).with_name("c") / "avr_harness.c"
    tools.gcc(*flags, harness, *build.objects, "-o", "program")
    flash, variables = sizes = tools.sizes("program")
    if variables >= chip.ram:
        return Run("out of RAM", *sizes)
    if flash > chip.flash:
        return Run("out of flash", *sizes)

    said, late = _simavr(chip, tools.place / "program", 5 + 2 * PATIENCE[operation])
    if stop := re.search(r"@!([mher])", said):
        outcome, why = _STOPS[stop[1]]
        return Run(outcome, *sizes, why)
    if stack := re.search(r"\*\*\* Invalid .* SP=(\w+)", said):
        if not variables <= int(stack[1], 16) - chip.first_address < chip.ram:
            return Run("out of RAM", *sizes)
        return Run("crashed", *sizes, "it used an address outside the RAM, or a bad instruction")
    letters = re.findall(r"@([a-p])([a-p])", said)
    answer = bytes(16 * (ord(high) - ord("a")) + ord(low) - ord("a") for high, low in letters)
    if len(answer) < 7:
        return Run("hung", *sizes) if late else Run("crashed", *sizes, "the simulator stopped")

    (cycles, untouched, status), out = struct.unpack_from("<IHb", answer), answer[7:]
    if not untouched:
        return Run("out of RAM", *sizes)
    if operation == "keypair" and len(out) == 64:  # it may have chosen or clamped the secret key
        expected = x25519(out[32:], BASE_POINT) + out[32:]
    if status or not out.endswith(expected):
        why = "it returned an error" if status else "its output differs from ours"
        return Run("wrong", *sizes, why, chip.ram - untouched)
    return Run("ok", *sizes, "", chip.ram - untouched, cycles)


def _inputs(build: Build, operation: str, length: int) -> tuple[str, bytes]:
    """The harness's inputs.h, and what this machine gets from the same inputs, unpadded."""
    example = published("box")[0]
    names = ("alice_secret", "alice_public", "bob_public", "nonce")
    secret_key, own_public_key, public_key, nonce = (bytes.fromhex(example[name]) for name in names)
    key = crypto_box_beforenm(public_key, secret_key)
    message = bytes(i % 251 for i in range(length))
    box = crypto_box_afternm(message, nonce, key)
    text, expected = (box, message) if "open" in operation else (message, box)
    expected = {"keypair": own_public_key, "beforenm": key}.get(operation, expected)
    out = bytes(len(expected))
    if build.is_ours:
        call = CALLS[operation].format(**ARRAYS)
        lines = [f"#define LENGTH {length}", f"#define OPERATION {call}"]
    else:
        text = text.rjust(32 + length, b"\0")
        out = {"keypair": out + secret_key, "beforenm": out}.get(operation, bytes(len(text)))
        entry = build.entries[operation]
        lines = [f"int {entry}(void);", f"#define OPERATION {entry}()"]
    for name, data in zip(ARRAYS.values(), (secret_key, public_key, key, nonce, text, out)):
        values = ", ".join(map(str, data))
        lines.append(f"uint8_t {name}[{len(data)}] = {{{values}}};")
    return "\n".join([*lines, ""]), expected


def _simavr(chip: Chip, program: Path, seconds: float) -> tuple[str, bool]:
    """What it printed, and whether it had to be stopped after that many real seconds.

    It reports a crash only with -v, and then waits for a debugger, so it is stopped there too.
    """
    command = ["simavr", "-v", "-m", chip.name, "-f", str(CLOCK_HZ), str(program)]
    said, deadline = [], time.monotonic() + seconds
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    ) as process:
        alarm = threading.Timer(seconds, process.kill)
        alarm.start()
        try:
            for line in process.stdout or ():
                said.append(line)
                if "*** Invalid" in line or "crashed" in line:
                    break
            return "".join(said), time.monotonic() >= deadline
        finally:
            alarm.cancel()
            process.kill()
