"""The forms in which Python code takes its data, and the forms in which it gives results back."""

import base64
import contextlib
import importlib
import re
from collections.abc import Callable, Iterator
from itertools import islice
from numbers import Integral
from typing import Any

from salsalab.spec import hexadecimal
from salsalab.spec.words import to_bytes, to_words

MASK = 0xFFFFFFFF


def _array(data: bytes, kind: str) -> Any:
    return importlib.import_module("numpy").frombuffer(data, kind).copy()


def _bits(data: bytes) -> str:
    return "".join(f"{byte:08b}" for byte in data)


def _rows(words: list[int]) -> list[list[int]]:
    return [words[at : at + 4] for at in range(0, len(words), 4)]


FORMS: dict[str, Callable[[bytes], Any]] = {
    "bytes": bytes,
    "a list of bytes": list,
    "words": lambda data: list(to_words(data)),
    "text": lambda data: data.decode("ascii"),
    "hex": bytes.hex,
    "an integer": lambda data: int.from_bytes(data, "little"),
    "a bytearray": bytearray,
    "a byte array": lambda data: _array(data, "u1"),
    "a word array": lambda data: _array(data, "<u4"),
    "hex words": lambda data: [f"{word:08x}" for word in to_words(data)],
    "bits": _bits,
    "a list of bits": lambda data: list(map(int, _bits(data))),
    "rows of words": lambda data: _rows(list(to_words(data))),
    "a 4x4 array": lambda data: _array(data, "<u4").reshape(4, 4),
}


def best_reading(
    value: Any, size: int, nonce: bytes, as_words: bool = False
) -> tuple[bytes, str] | None:
    """The value as bytes, and how its words spill over 32 bits.

    `size` settles any doubt. Failing that, small numbers are bytes, unless `as_words`.
    """
    if isinstance(value, Iterator):  # perhaps an endless stream
        value = _enough_of(value, size)
    found = list(_readings(value))
    found += [(data[len(nonce) :], "") for data, _ in found if nonce and data.startswith(nonce)]
    exact = (reading for reading in found if len(reading[0]) == size)
    return next(exact, found[-1 if as_words else 0] if found else None)


def _enough_of(items: Iterator[Any], size: int) -> list[Any]:
    taken = list(islice(items, 1 if size else 0))
    if taken and hasattr(taken[0], "__len__") and len(taken[0]) >= 16:
        return [byte for item in taken + list(islice(items, (size - 1) // 64)) for byte in item]
    return taken + list(islice(items, max(size - 1, 0)))


def _readings(value: Any) -> Iterator[tuple[bytes, str]]:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, bytes | bytearray):
        yield bytes(value), ""
        if len(value) >= 32 and value.isascii():
            value = value.decode()
    if isinstance(value, str):
        yield from ((data, "") for data in _from_text(value))
    elif isinstance(value, list | tuple):
        items = _flattened(value)
        if all(isinstance(item, Integral) for item in items):
            yield from _from_numbers(list(map(int, items)))
        elif all(isinstance(item, str) for item in items):
            base = 2 if all(re.fullmatch("[01]{8}|[01]{32}", item) for item in items) else 16
            with contextlib.suppress(ValueError):
                yield from _from_numbers([int(item, base) for item in items])
            yield from _readings("".join(items))


def _flattened(items: Any) -> list[Any]:
    items = items.tolist() if hasattr(items, "tolist") else items
    if not isinstance(items, list | tuple | bytes | bytearray):
        return [items]
    return [leaf for item in items for leaf in ([item] if type(item) is int else _flattened(item))]


def _from_numbers(numbers: list[int]) -> Iterator[tuple[bytes, str]]:
    least, most = min(numbers, default=0), max(numbers, default=0)
    if least >= 0 and most <= 1 and numbers and len(numbers) % 8 == 0:
        yield from ((data, "") for data in islice(_from_text("".join(map(str, numbers))), 1))
    if least >= 0 and most <= 255:
        yield bytes(numbers), ""
    spill = "wide" if most > MASK else "negative" if least < 0 else ""
    yield to_bytes([number & MASK for number in numbers]), spill


def _from_text(text: str) -> Iterator[bytes]:
    digits = re.sub(r"0x|[\s,:]", "", text)
    if re.fullmatch("([01]{8})+", digits):
        yield int(digits, 2).to_bytes(len(digits) // 8)
    with contextlib.suppress(ValueError):
        yield hexadecimal.parse(text)
    with contextlib.suppress(ValueError):
        yield base64.b64decode(text, validate=True)
    with contextlib.suppress(ValueError):
        yield text.encode("latin-1")
