"""Finding what the install put beside the package: the C library, its sources, the course."""

import ctypes
import sys
from collections.abc import Iterator
from ctypes import c_char_p, c_int, c_size_t, c_uint, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parents[1]
_FILE = "libsalsalab" + {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")

PTR, SIZE = c_void_p, c_size_t
# From salsalab.h: the result's type, then the arguments'. `backends/c.py` declares one more.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "salsalab_find_kernel": (PTR, c_int, c_char_p),
    "salsalab_kernel_name": (c_char_p, PTR),
    "salsalab_xor_packets": (None, PTR, c_uint, SIZE, PTR, PTR, SIZE, SIZE, PTR, PTR),
    "salsalab_poly1305": (None, PTR, SIZE, PTR, PTR),
    "salsalab_x25519": (None, PTR, PTR, PTR),
    "salsalab_box_beforenm": (c_int, PTR, PTR, PTR),
    "salsalab_box_afternm": (None, PTR, SIZE, PTR, PTR, PTR),
    "salsalab_box_open_afternm": (c_int, PTR, SIZE, PTR, PTR, PTR),
    "salsalab_aead_seal": (None, PTR, SIZE, PTR, SIZE, PTR, PTR, PTR),
    "salsalab_aead_open": (c_int, PTR, SIZE, PTR, SIZE, PTR, PTR, PTR),
}


class Unavailable(ValueError):
    """Something optional is not on this machine. The message says what, and how to get it."""


def declare(function: Any, result: Any, *arguments: Any) -> Any:
    """Gives a C function its types. Without them, ctypes takes every number for an int."""
    function.restype = result
    function.argtypes = arguments
    return function


def folder(name: str) -> Path:
    """`docs`, `native` or `notebooks`: inside an installed package, beside it in a checkout."""
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else _PACKAGE.parent / name


def _places() -> Iterator[Path]:
    yield _PACKAGE / _FILE
    # In a checkout the sources hide the installed package, which is where the library is.
    yield from (Path(entry, "salsalab", _FILE) for entry in sys.path if entry)


@cache
def library() -> ctypes.CDLL:
    """Our C library. ctypes releases the GIL for the length of every call into it."""
    path = next((place for place in _places() if place.is_file()), None)
    if path is None:
        from salsalab.toolchain.packages import how_to_install

        raise Unavailable(
            f"the C library was not built: install a C compiler ({how_to_install('C')}), "
            "then install salsalab again; or install a wheel from `make wheels`"
        )
    try:
        loaded = ctypes.CDLL(str(path))
    except OSError as error:
        raise Unavailable(f"the C library does not load: {error}") from error
    for name, types in SIGNATURES.items():
        declare(getattr(loaded, name), *types)
    return loaded
