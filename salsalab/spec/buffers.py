"""Arguments that should be bytes. An array counts by its bytes, not by its items."""

import re
from contextlib import suppress
from typing import Any

from salsalab.spec import hexadecimal


def view_of(data: Any, role: str) -> memoryview:
    """Any buffer that is safe to read and overwrite. `role` names it in errors."""
    try:
        view = memoryview(data)
    except TypeError:
        if isinstance(data, str):
            remedy = "use .encode() or bytes.fromhex()"
            raise TypeError(f"{role} must be bytes, not str: {remedy}") from None
        raise TypeError(f"{role} must be bytes-like, not {type(data).__name__}") from None
    if view.format not in {"B", "H", "I", "L", "Q", "b", "h", "i", "l", "q", "f", "d"}:
        _refuse_objects(view, role)
    return view


def _refuse_objects(view: memoryview, role: str) -> None:
    kinds = re.sub(":[^:]*:", "", view.format)  # without the names of a record's fields
    # A choice of fields from a numpy record shows the others as padding.
    hidden = getattr(getattr(view.obj, "dtype", None), "hasobject", False)
    if "O" in kinds or hidden:
        raise TypeError(f"{role} holds Python objects, not bytes")


def as_bytes(data: Any, role: str) -> bytes:
    """A buffer's bytes, or the bytes whose values are listed."""
    return bytes(data if isinstance(data, bytes | list | tuple | range) else view_of(data, role))


def hex_hint(data: bytes, *sizes: int) -> str:
    """What to add to an error about a wrong size, if the data is the right size in hex."""
    with suppress(ValueError):
        if len(hexadecimal.parse(data.decode())) in sizes:
            return ". It looks like hex: decode it first, with bytes.fromhex()"
    return ""
