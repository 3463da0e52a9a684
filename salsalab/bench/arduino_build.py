"""The cross-compilers, and our C built with them."""

import re
from dataclasses import dataclass
from pathlib import Path

from salsalab.toolchain.compiler import run
from salsalab.toolchain.library import folder

CLOCK_HZ = 16_000_000
STRICT: tuple[str, ...] = "-Wall", "-Wextra"
# What the harness calls. Each {name} is one of its arrays.
CALLS = {
    "keypair": "(salsalab_box_keypair({out}, {secret_key}), 0)",
    "box": "salsalab_box({out}, LENGTH, {text}, {nonce}, {public_key}, {secret_key})",
    "open": "salsalab_box_open({out}, LENGTH, {text}, {nonce}, {public_key}, {secret_key})",
    "beforenm": "salsalab_box_beforenm({out}, {public_key}, {secret_key})",
    "afternm": "(salsalab_box_afternm({out}, LENGTH, {text}, {nonce}, {key}), 0)",
    "open_afternm": "salsalab_box_open_afternm({out}, LENGTH, {text}, {nonce}, {key})",
}
# The prefix keeps them apart from a reader's names.
ARRAYS = {n: f"harness_{n}" for n in ("secret_key", "public_key", "key", "nonce", "text", "out")}

_SOURCES = ("box.c", "layout.c", "poly1305.c", "scalar.c", "x25519.c")


@dataclass(frozen=True)
class Tools:
    """A cross-compiler for one chip and level, and the folder in which it works."""

    prefix: str
    flags: tuple[str, ...]
    place: Path

    def gcc(self, *arguments: str | Path) -> str:
        common = "-std=gnu11", "-ffunction-sections", "-fdata-sections"
        return run([f"{self.prefix}-gcc", *common, *self.flags, *arguments], self.place)

    def sizes(self, file: str) -> tuple[int, int]:
        """Its bytes of flash, and of variables."""
        line = run([f"{self.prefix}-size", file], self.place).splitlines()[1]
        code, data, zeroed = map(int, line.split()[:3])
        return code + data, data + zeroed


@dataclass(frozen=True)
class Build:
    """Compiled code, ready to be linked."""

    tools: Tools
    objects: list[str]  # and any flags that they need from the linker
    entries: dict[str, str]  # the function for each operation that it has
    is_ours: bool = False

    def code_size(self) -> int:
        keep = [f"-Wl,-u,{name}" for name in self.entries.values()]
        self.tools.gcc("-nostdlib", "-r", "-Wl,--gc-sections", *keep, *self.objects, "-o", "all")
        return self.tools.sizes("all")[0]


def build_ours(tools: Tools) -> Build:
    tools.gcc(*STRICT, "-c", *(folder("native") / name for name in _SOURCES))
    entries = {name: re.findall(r"salsalab_\w+", call)[0] for name, call in CALLS.items()}
    return Build(tools, [name.replace(".c", ".o") for name in _SOURCES], entries, is_ours=True)
