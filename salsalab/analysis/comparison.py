"""One call that sets a variant beside other ciphers, and ranks them."""

import math
import random
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from salsalab.analysis import lanes, recovery
from salsalab.analysis.biases import scan
from salsalab.analysis.diffusion import FullDiffusion, diffusion_by_round
from salsalab.analysis.one_to_one import is_one_to_one
from salsalab.analysis.symmetry import symmetries
from salsalab.spec.options import integer
from salsalab.spec.variant import Variant, checked_variant
from salsalab.timing import interleave, stopwatch

EXAMINED_ROUNDS = 20
MAX_ROUNDS = 1000
_TIMED_BLOCKS = 2016
_STANDARD = {"Salsa20": Variant("salsa"), "ChaCha20": Variant("chacha")}

UNBIASED = "rounds until no pair is biased"
LAST_BIASED = "last round with a bias from nonce or counter"
LAST_BIAS = "size of that bias"
PAST_BIAS = "rounds past the last single-bit bias found"
EXACT = "of those, true of the rounds"
BACKWARDS = "a block can be run backwards"
LOSES = "the rounds lose information"


@dataclass(frozen=True, repr=False)
class Comparison:
    """`show.comparison` formats it. A count of rounds is infinite if 20 were not enough, and a
    question that z3 could not settle is NaN."""

    summary: pd.DataFrame  # a column of numbers for each cipher
    by_round: pd.DataFrame  # a row for each cipher and round, until nothing more is found
    ciphers: dict[str, Variant]

    def __repr__(self) -> str:
        return self.summary.to_string(float_format="{:g}".format)

    def _repr_html_(self) -> str:
        return self.summary.to_html(float_format="{:g}".format, border=0)


def report(
    variant: Variant,
    pairs: int = 1 << 13,
    *,
    beside: Iterable[Variant] | None = None,
    seed: int = 0,
    executor: Executor | None = None,
) -> Comparison:
    """Diffusion, biases, symmetries, two key recoveries, lost information, cost, and a rank.

    It is set `beside` Salsa20 and ChaCha20, unless others are given. Each design is followed for
    up to 20 rounds, however many its variant has, with single bits and `pairs` pairs. Finding
    nothing is no proof of strength: real attacks go several rounds further than these tests do.
    """
    others = _STANDARD if beside is None else {str(other): other for other in beside}
    ciphers = {"yours": variant, **others}
    for cipher in map(checked_variant, ciphers.values()):
        if not 0 < cipher.rounds <= MAX_ROUNDS:
            raise ValueError(f"a report needs rounds above 0 and up to {MAX_ROUNDS}, not {cipher}")
    pairs = integer("pairs", pairs, 1, 1 << 32)
    columns, rows = {}, []
    for (name, cipher), speed in zip(ciphers.items(), _speeds(ciphers.values())):
        full, found = _examine(replace(cipher, rounds=EXAMINED_ROUNDS), pairs, seed, executor)
        rows += [{"cipher": name, **row} for row in found]
        last, size = _last_bias(found)
        let_through = symmetries(cipher)
        columns[name] = {
            "rounds until every bit is wired to every bit": full.wired or math.inf,
            "rounds until every pair is seen to flip": full.seen or math.inf,
            UNBIASED: full.unbiased or math.inf,
            LAST_BIASED: last,
            LAST_BIAS: size,
            "rounds": cipher.rounds,
            PAST_BIAS: cipher.rounds - last,
            "symmetries let through by the constants": len(let_through),
            EXACT: sum(symmetry.exact for symmetry in let_through),
            BACKWARDS: _gives_up_its_key(cipher, seed),
            LOSES: {"proved": 0, "refuted": 1}.get(is_one_to_one(cipher).status, math.nan),
            **_operations(cipher),
            "MB/s of the core, through numba": speed,
        }
    merits = [_merit(column) for column in columns.values()]
    summary = pd.DataFrame(columns, dtype=float)
    summary.loc["rank"] = [sorted(merits).index(merit) + 1 for merit in merits]
    return Comparison(summary, pd.DataFrame(rows), ciphers)


def _merit(column: dict[str, Any]) -> tuple[float, ...]:
    """Less is better. Outright flaws count first, then how soon the last bias dies."""
    lossy = 0.5 if math.isnan(column[LOSES]) else column[LOSES]
    flaws = column[BACKWARDS], lossy, column[PAST_BIAS] <= 0, column[EXACT] > 0
    return *flaws, column[LAST_BIASED], column[UNBIASED], column[LAST_BIAS], -column[PAST_BIAS]


@lru_cache(maxsize=16)
def _examine(
    variant: Variant, pairs: int, seed: int, executor: Executor | None
) -> tuple[FullDiffusion, list[dict[str, Any]]]:
    full, rows = FullDiffusion(), []
    for step in diffusion_by_round(variant, seed=seed, executor=executor):
        full, shorter = full.after(step), replace(variant, rounds=step.rounds)
        best = scan(shorter, pairs=pairs, top=1, seed=seed, executor=executor).iloc[0]
        rows.append(
            asdict(step) | {c: best[c] for c in ("flip", "observe", "bias", "stderr", "confirmed")}
        )
        if full.unbiased and not best["confirmed"]:
            break
    return full, rows


def _last_bias(rows: list[dict[str, Any]]) -> tuple[float, float]:
    """Its round and its size."""
    last = max(
        ((row["rounds"], abs(row["bias"])) for row in rows if row["confirmed"]), default=(0, 1)
    )
    return (math.inf, last[1]) if last[0] == EXAMINED_ROUNDS else last


def _gives_up_its_key(variant: Variant, seed: int) -> bool:
    """Whether undoing the rounds, or linear algebra, finds a key that fits one random block."""
    design, rng = variant.design, random.Random(seed)
    constants = dict(zip(design.constants, variant.constant_words()))
    x = [constants.get(place, rng.getrandbits(variant.word_bits)) for place in range(16)]
    known = [0 if place in design.key else word for place, word in enumerate(x)]
    methods = recovery.by_running_backwards, recovery.by_elimination
    return any(method(variant, variant.core(x), known) for method in methods)


def _operations(variant: Variant) -> dict[str, int]:
    stages = variant.schedule.stages(0, variant.rounds)
    gates = Counter(gate.kind for stage in stages for gate in stage.gates)
    sums = gates["add"] + gates["sub"] + (16 if variant.feed_forward else 0)
    additions = 0 if variant.xor_for_add else sums
    xors = gates["xor"] + sums - additions
    return {"additions": additions, "rotations": gates["rotl"], "xors": xors}


def _speeds(ciphers: Iterable[Variant]) -> list[float]:
    """In MB/s: the cores alone, each first checked against its plain definition."""
    rng, watches, sizes = np.random.default_rng(0), [], []
    for cipher in ciphers:
        x = rng.integers(1 << cipher.word_bits, size=(16, _TIMED_BLOCKS), dtype=np.uint32)
        if lanes.core(cipher, x)[:, -1].tolist() != list(cipher.core(x[:, -1].tolist())):
            raise AssertionError(f"the vector code of {cipher} disagrees with its definition")
        watches.append(stopwatch(partial(lanes.core, cipher, x)))
        sizes.append(2 * cipher.word_bits * _TIMED_BLOCKS)
    return [size / median(costs) / 1e6 for size, costs in zip(sizes, interleave(watches, 15))]
