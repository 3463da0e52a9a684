"""Quarterrounds as readers might write them, each awkward in its own way."""

from dataclasses import replace
from functools import reduce

from salsalab.spec import DESIGNS, chacha


def mirrored_salsa(y, arx, rotations):
    """The word that changes is each xor's second operand."""
    a, b, c, d = y
    b = arx.xor(arx.rotl(arx.add(d, a), rotations[0]), b)
    c = arx.xor(arx.rotl(arx.add(a, b), rotations[1]), c)
    d = arx.xor(arx.rotl(arx.add(b, c), rotations[2]), d)
    a = arx.xor(arx.rotl(arx.add(c, d), rotations[3]), a)
    return a, b, c, d


def speck_like(y, arx, rotations):
    """Two words, a constant, a rotation to the right, and the words returned crosswise."""
    a, b = y
    a = arx.xor(arx.add(arx.rotl(a, -rotations[0]), b), 0x9E3779B9)
    b = arx.xor(arx.rotl(b, rotations[1]), a)
    return b, a


def tangled(y, arx, rotations):
    """Subtraction both ways, two values in passing at once, and a word's old value."""
    a, b, c, d = y
    first, second, old = arx.rotl(b, rotations[0]), arx.rotl(c, 32 - rotations[1]), a
    a = arx.sub(arx.xor(first, second), a)
    d = arx.sub(d, old)
    b = arx.add(arx.rotl(d, 5), b)
    c = arx.add(c, a)
    return [a, b, c, d]


def lossy(y, arx, rotations):
    a, b, c, d = y
    return arx.add(a, b), arx.xor(a, b), arx.rotl(c, rotations[0]), d


def forgetful(y, arx, rotations):
    a, b, c, _ = y
    return arx.add(a, b), b, c, arx.rotl(c, rotations[0])


def repeats_a_word(y, arx, rotations):
    a, b, c, _ = DESIGNS["chacha"].quarterround(y, arx, rotations)
    return a, b, c, c


def stirred(quarterround, *distances):
    """Return that quarterround, with rotations of its first output xored into that output."""

    def stirring(y, arx, rotations):
        a, *rest = quarterround(y, arx, rotations)
        return reduce(arx.xor, [arx.rotl(a, n) for n in distances], a), *rest

    return stirring


def like_chacha(quarterround, **changes):
    name = quarterround.__name__
    return replace(DESIGNS["chacha"], name=name, prefix="", quarterround=quarterround, **changes)


MIRRORED = replace(DESIGNS["salsa"], name="Mirrored", quarterround=mirrored_salsa)
PAIRS = [[(w, w + step) for w in range(16) if not w & step] for step in (1, 2, 4, 8)]
SPECKLED = like_chacha(speck_like, schedule=PAIRS, rotations=(8, 3))
TANGLED = like_chacha(
    tangled,
    schedule=[chacha.COLUMNS, [(0, 1, 2, 3), (3, 4, 5, 6), (9, 8, 7, 6)], chacha.DIAGONALS],
    rotations=(9, 9),
)
LOSSY, FORGETFUL = like_chacha(lossy), like_chacha(forgetful)
INVERTIBLE = [*DESIGNS.values(), MIRRORED, SPECKLED, TANGLED]
