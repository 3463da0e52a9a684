"""The forms in which Python code takes its data, and the ways of reading what it gives back."""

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
    "hex bytes": lambda data: data.hex(" ").split(),
    "bits": _bits,
    "a list of bits": lambda data: list(map(int, _bits(data))),
    "rows of words": lambda data: [list(to_words(data))[at : at + 4] for at in range(0, 16, 4)],
    "a square array": lambda data: _array(data, "<u4").reshape(4, 4),
}


def enough_of(items: Iterator[Any], size: int) -> list[Any]:
    """Return about `size` bytes' worth of what may be an endless stream."""
    taken = list(islice(items, 1 if size else 0))
    if taken and hasattr(taken[0], "__len__") and len(taken[0]) >= 16:
        return taken + list(islice(items, (size - 1) // 64))
    return taken + list(islice(items, max(size - 1, 0)))


def readings(value: Any, size: int) -> Iterator[tuple[str, bytes]]:
    """Yield each way of taking the value for bytes. A number is taken to have `size` of them."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, bytes | bytearray):
        yield "bytes", bytes(value)
        value = value.decode() if value.isascii() else None
    if isinstance(value, str):
        yield from _from_text(value)
    elif type(value) is int and 0 <= value < 256**size:
        yield from (("number", value.to_bytes(size)), ("integer", value.to_bytes(size, "little")))
    elif isinstance(value, list | tuple):
        items = flattened(value)
        if all(isinstance(item, Integral) for item in items):
            yield from _from_numbers(list(map(int, items)))
        if all(isinstance(item, str) for item in items):
            base = 2 if all(re.fullmatch("[01]{8}|[01]{32}", item) for item in items) else 16
            with contextlib.suppress(ValueError):
                yield from _from_numbers([int(item, base) for item in items])
            yield from _from_text("".join(items))


def flattened(items: Any) -> list[Any]:
    items = items.tolist() if hasattr(items, "tolist") else items
    if not isinstance(items, list | tuple | bytes | bytearray):
        return [items]
    return [leaf for item in items for leaf in ([item] if type(item) is int else flattened(item))]


def _from_numbers(numbers: list[int]) -> Iterator[tuple[str, bytes]]:
    if set(numbers) <= {0, 1} and len(numbers) % 8 == 0:
        digits = "".join(map(str, numbers))
        yield "bits", int(digits or "0", 2).to_bytes(len(digits) // 8)
        yield "low-bits-first", int(digits[::-1] or "0", 2).to_bytes(len(digits) // 8, "little")
    with contextlib.suppress(ValueError):
        yield "bytes", bytes(numbers)
    yield "words", to_bytes([number & MASK for number in numbers])


def _from_text(text: str) -> Iterator[tuple[str, bytes]]:
    if re.fullmatch("([01]{8})*", digits := "".join(text.split())):
        yield "bits", int(digits or "0", 2).to_bytes(len(digits) // 8)
    with contextlib.suppress(ValueError):
        yield "hex", hexadecimal.parse(text)
    with contextlib.suppress(ValueError):
        yield "base64", base64.b64decode(text, validate=True)
    with contextlib.suppress(ValueError):
        yield "text", text.encode("latin-1")
