"""What the caller of `check` has asked for."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from salsalab.spec.design import Design
from salsalab.spec.variant import Variant, checked_variant
from salsalab.toolchain.processes import split


@dataclass(frozen=True)
class Options:
    variants: tuple[Variant, ...]  # the ciphers that the code may be
    rounds_are_given: bool
    core: str | None
    crypt: str | None
    flags: str
    timeout: float
    others: tuple[tuple[str, Variant], ...] = ()  # what it must not be, each with its description


def make_options(
    family: str | Design | Variant | None = None,
    rounds: float | None = None,
    core: str | None = None,
    crypt: str | None = None,
    flags: str | Sequence[str] = "",
    timeout: float = 4,
    variant: Variant | None = None,
    rotations: Sequence[int] | None = None,
    constants: Sequence[int] | None = None,
    others: Mapping[str, Variant] | None = None,
) -> Options:
    if variant is not None and family is not None:
        raise ValueError("give a variant or a family, not both")
    if variant is not None or isinstance(family, Variant):
        variants = [checked_variant(variant or family)]  # type: ignore[arg-type]
    else:
        variants = [Variant(name) for name in (["salsa", "chacha"] if family is None else [family])]
        if isinstance(rounds, int) and rounds % 2 and not isinstance(family, Design):
            raise ValueError(f"rounds must be even, not {rounds}; give a Variant for an odd count")
    changes: dict[str, Any] = {"rounds": rounds, "rotations": rotations, "constants": constants}
    changes = {name: value for name, value in changes.items() if value is not None}
    for name in filter(None, (core, crypt)):
        if not all(part.isidentifier() for part in name.split(".")):
            raise ValueError(f"{name!r} cannot be the name of a function")
    if not timeout > 0:
        raise ValueError(f"the timeout must be above 0 seconds, not {timeout}")
    return Options(
        tuple(replace(each, **changes) for each in variants),
        rounds is not None or variant is not None or isinstance(family, Variant),
        core,
        crypt,
        shlex.join(split(flags) if isinstance(flags, str) else flags),
        timeout,
        tuple((others or {}).items()),
    )
