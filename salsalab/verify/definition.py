"""The right answers, from a variant's own circuit, many blocks at a time."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from salsalab.spec.family import FAMILIES
from salsalab.spec.variant import Variant
from salsalab.spec.words import to_bytes, to_words

# What a function may compute, from the inside out. The first six take words, and the rest a key.
ON_WORDS = ("quarterround", "first round", "second round", "doubleround", "rounds", "core")
PARTS = (*ON_WORDS, "subkey", "block", "keystream", "crypt")
Words = tuple[int, ...]


class Case(NamedTuple):
    key: bytes
    nonce: bytes
    message: bytes  # or the words of a state
    counter: int = 0
    offset: int = 0  # in bytes, into that block
    piece: int = 0  # the message goes in pieces of this size, one to a call
    layout: str = ""  # "at odd addresses" or "in place"


def block_size(variant: Variant) -> int:
    return 2 * variant.word_bits


def key_sizes(variant: Variant) -> list[int]:
    own = variant.size_of(variant.design.key)
    return [own, 16] if own == 32 and variant.design.short_key else [own]


def nonce_sizes(variant: Variant) -> list[int]:
    """Return its own size, and any of RFC 8439's and the extended one."""
    own = variant.size_of(variant.design.nonce)
    more = {"salsa": [24], "chacha": [12, 24]}.get(str(variant.family), [])
    return [own, *more * (variant.word_bits == 32)]


def counter_bits(variant: Variant, nonce_size: int) -> int:
    is_narrow = variant.family == "chacha" and nonce_size > 8
    return 32 if is_narrow else variant.word_bits * len(variant.design.counter)


def joined(variant: Variant, nonce: bytes, counter: bytes) -> bytes:
    """Return the two in the order in which they lie in the state."""
    return (
        nonce + counter if variant.design.nonce[0] < variant.design.counter[0] else counter + nonce
    )


def subkey_state(variant: Variant, key: bytes, nonce: bytes) -> Words:
    """Return the input of HSalsa20 or HChaCha20, for the first 16 bytes of a nonce."""
    places = sorted([*variant.design.nonce, *variant.design.counter])
    words = dict(zip(places, to_words(nonce[:16])))
    return tuple(words.get(i, word) for i, word in enumerate(variant.state(key, bytes(8))))


def subkey(variant: Variant, state: Words) -> bytes:
    z = variant.permute(state)
    return to_bytes([z[i] for i in FAMILIES[str(variant.family)].subkey])


@lru_cache(maxsize=1024)
def input_state(variant: Variant, key: bytes, nonce: bytes, counter: int) -> Words:
    if len(nonce) == 24 and 24 in nonce_sizes(variant):
        key, nonce = subkey(variant, subkey_state(variant, key, nonce)), nonce[16:]
    if len(nonce) == 12 and 12 in nonce_sizes(variant):
        counter, nonce = counter % 2**32 + (int.from_bytes(nonce[:4], "little") << 32), nonce[4:]
    return variant.state(key, nonce[: variant.size_of(variant.design.nonce)], counter)


def schedule_of(variant: Variant, part: str) -> Sequence[Sequence[Sequence[int]]]:
    """Return the rounds of a part that is less than all of them."""
    rounds = variant.design.schedule
    parts = {"first round": rounds[:1], "second round": rounds[1:2], "doubleround": rounds[:2]}
    return parts.get(part, [[range(variant.circuit.words)]])


def on_words(variant: Variant, part: str, x: Sequence[Any]) -> Sequence[Any]:
    if part in ("core", "rounds"):
        return variant.core(x) if part == "core" else variant.permute(x)
    words = list(x)
    for group in (group for groups in schedule_of(variant, part) for group in groups):
        for place, word in zip(group, variant.quarterround([words[i] for i in group])):
            words[place] = word
    return words


@lru_cache(maxsize=1024)
def _keystream(variant: Variant, key: bytes, nonce: bytes, counter: int, blocks: int) -> bytes:
    first, bits = input_state(variant, key, nonce, counter), variant.word_bits
    if blocks == 1:
        return variant.number(variant.core(first)).to_bytes(block_size(variant), "little")
    states = np.tile(np.array(first, np.uint32), (blocks, 1))
    numbers = np.arange(blocks, dtype=np.uint64) + np.uint64(counter)
    for i, place in enumerate(variant.design.counter[: counter_bits(variant, len(nonce)) // bits]):
        states[:, place] = (numbers >> np.uint64(bits * i)) % (1 << bits)
    words = np.array(variant.core(list(states.T.copy()))).T
    if bits == 32:
        return words.astype("<u4").tobytes()
    return b"".join(variant.number(row).to_bytes(block_size(variant), "little") for row in words)


def expected(variant: Variant, part: str, case: Case) -> bytes:
    if part in ON_WORDS:
        return to_bytes(on_words(variant, part, to_words(case.message)))
    if part == "subkey":
        return subkey(variant, input_state(variant, case.key, case.nonce, case.counter))
    blocks = -(-(case.offset + len(case.message)) // block_size(variant))
    blocks = max(blocks, 20) if blocks > 1 else 1  # so that short messages share
    stream = _keystream(variant, case.key, case.nonce, case.counter, blocks)
    return xor(case.message, stream[case.offset :])


def xor(first: bytes, second: bytes) -> bytes:
    size = min(len(first), len(second))
    return (int.from_bytes(first[:size]) ^ int.from_bytes(second[:size])).to_bytes(size)


def first_difference(first: bytes, second: bytes) -> int:
    """Return the length of their common start."""
    mixed = xor(first, second)
    return len(mixed) - len(mixed.lstrip(b"\0"))


def each_word_reversed(data: bytes) -> bytes:
    return b"".join(data[at : at + 4][::-1] for at in range(0, len(data), 4))


def words_reversed(data: bytes) -> bytes:
    return each_word_reversed(data)[::-1]


def halves_swapped(data: bytes) -> bytes:
    return data[len(data) // 2 :] + data[: len(data) // 2]


def swapped(word: int) -> int:
    return int.from_bytes(word.to_bytes(4), "little")
