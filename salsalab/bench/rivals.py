"""Other names for parts of the toolkit. Readers' programs and notebooks use them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from salsalab.bench.contestants import Contestant
from salsalab.bench.libraries import LIBRARIES, from_library, libraries, missing_libraries
from salsalab.bench.own import backends
from salsalab.spec.family import family_named

cores = backends


def peers(family: str = "salsa", rounds: int = 20) -> list[Contestant]:
    """`libraries(family, rounds)`"""
    return libraries(family_named(family).name, rounds)


def missing_peers(family: str = "salsa", rounds: int = 20) -> dict[str, str]:
    """`missing_libraries(family, rounds)`"""
    return missing_libraries(family_named(family).name, rounds)


def rivals() -> list[Contestant]:
    """`libraries()`"""
    return libraries()


def missing_rivals() -> dict[str, str]:
    """`missing_libraries()`"""
    return missing_libraries()


def entrants_of(library: str) -> dict[str, Contestant]:
    """One library's part of `libraries()`, by cipher. Raises Unavailable if it is missing."""
    ciphers = LIBRARIES[library].ciphers
    return {c: replace(from_library(library, c), name=f"{c}, {library}") for c in ciphers}


def targets(chosen: Sequence[Any] | None = None) -> pd.DataFrame:
    """The project's own speed targets, as `make bench` measures them."""
    from salsalab.bench._targets import TARGETS, measure

    return measure(TARGETS if chosen is None else chosen)
