"""The two designs that also have a plain text, fast backends and a checker."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from salsalab.spec import chacha, salsa20
from salsalab.spec.designs import DESIGNS


class Family:
    """The functions are the plain text's. The rest is the design's, with `constants` as places."""

    def __init__(self, name: str, title: str, text: ModuleType, subkey: tuple[int, ...]) -> None:
        self.name, self.title = name, title
        self.subkey = subkey  # the words that HSalsa20 or HChaCha20 keeps
        self.quarterround: Callable[..., tuple[Any, ...]] = text.quarterround
        self.doubleround = text.doubleround
        self.core, self.input_block = text.core, text.input_block
        design = DESIGNS[name]
        self.groups = tuple(tuple(map(tuple, groups)) for groups in design.schedule)
        self.constants, self.key = tuple(design.constants), tuple(design.key)
        self.nonce, self.counter = tuple(design.nonce), tuple(design.counter)
        self.role = design.role


SALSA = Family("salsa", "Salsa20", salsa20, salsa20.HSALSA_OUTPUT)
CHACHA = Family("chacha", "ChaCha20", chacha, chacha.HCHACHA_OUTPUT)
FAMILIES = {family.name: family for family in (SALSA, CHACHA)}


def family_named(name: str) -> Family:
    if name not in FAMILIES:
        raise ValueError(f"the family must be 'salsa' or 'chacha', not {name!r}")
    return FAMILIES[name]
