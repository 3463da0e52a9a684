"""A variant of Salsa20 for each student, drawn from a secret and screened for diffusion."""

import hmac
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import count

import numpy as np

from salsalab.spec.variant import Variant

STOCK = Variant("salsa")
AS_WELL = 0.98  # of each of Salsa20's figures
_SAMPLES = 64  # for each input bit
_LETTERS = b"abcdefghijkmnpqrstuvwxyz23456789"  # safe in any shell, and none looks like another


def draw(secret: bytes, label: str, taken: Collection[Sequence[int] | None]) -> Variant:
    """The first of this label's candidates that passes. No set of rotations is given out twice,
    so that even a core alone, which has no constants, shows whose it is."""
    attempts = (hmac.digest(secret, f"{n} {label}".encode(), "sha256") for n in count())
    candidates = map(_candidate, attempts)
    return next(each for each in candidates if each.rotations not in taken and is_fit(each))


def _candidate(digest: bytes) -> Variant:
    letters = bytes(_LETTERS[byte % 32] for byte in digest[4:20])
    return Variant("salsa", rotations=[byte % 32 for byte in digest[:4]], constants=letters)


def is_fit(variant: Variant) -> bool:
    distances = variant.distances
    if 0 in distances or any(a == b for a, b in zip(distances, STOCK.distances)):
        return False
    # Equal constants let symmetries through. Equal distances would hide a mix-up of two steps.
    if len(set(variant.constant_words())) < 4 or len(set(distances)) < 4:
        return False
    return all(ours >= AS_WELL * stock for ours, stock in zip(_spread(variant), _stock_spread()))


@cache
def _stock_spread() -> list[float]:
    return list(_spread(STOCK))


def _spread(variant: Variant) -> Iterator[float]:
    """Bits changed by one flipped bit, after two rounds and after three: on average, and for the
    input bit that changes fewest. `analysis.avalanche` tells more, but takes far longer."""
    states = np.random.default_rng(0).integers(2**32, size=(16, 1, _SAMPLES), dtype=np.uint32)
    flips = np.packbits(np.eye(513, 512, dtype=bool), axis=1).view(np.uint32)  # the last is none
    words = tuple(states ^ flips.T[:, :, None])
    for start, end in (0, 2), (2, 3):
        words = replace(variant, rounds=end).permute(words, start=start)
        counts = sum(np.bitwise_count(word[:-1] ^ word[-1]).astype(np.uint16) for word in words)
        changed = np.mean(counts, axis=1)
        yield from (changed.mean(), changed.min())
