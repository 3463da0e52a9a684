"""Repeating a packet: in C where that can be done, since a Python call costs several packets."""

import ctypes
import itertools
import random
import weakref
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from salsalab.bench.contestants import SET_KEY_AND_NONCE, Case, Loop
from salsalab.toolchain.compiler import compile_c, have_compiler
from salsalab.toolchain.library import PTR, SIZE, Unavailable, declare
from salsalab.toolchain.memory import pointer

C_FOLDER = Path(__file__).with_name("c")


@cache
def adapter(file: str, flags: str = "") -> ctypes.CDLL:
    """A file that fits a library to c/loop.h."""
    built = compile_c(C_FOLDER / file, f"-O2 {flags}")
    declare(built.pool_new, PTR, PTR, PTR, SIZE, PTR, SIZE, SIZE)
    declare(built.pool_run, None, PTR, ctypes.c_int, PTR, PTR, SIZE, SIZE)
    declare(built.pool_free, None, PTR)
    return built


def start_in_c(file: str, flags: str, cipher: Any, key: bytes, nonce: bytes, case: Case) -> Loop:
    """`cipher` is what that adapter knows it by."""
    library = adapter(file, flags)
    pool = library.pool_new(cipher, key, len(key), nonce, len(nonce), case.memory)
    if not pool:
        raise Unavailable(f"the library behind {file} has no cipher {cipher!r}")

    def loop(message: bytes, output: bytearray, times: int) -> None:
        library.pool_run(pool, case.setup, message, pointer(output), len(message), times)

    weakref.finalize(loop, library.pool_free, pool).atexit = False
    return loop


def start_in_python(new: Callable[..., Any], key: bytes, nonce: bytes, case: Case) -> Loop:
    """For classes used as `new(key=, nonce=).encrypt(message, output)`. They cannot change the
    nonce alone, and do not show their size: 512 bytes is assumed."""
    ready = [new(key=key, nonce=nonce) for _ in range(max(case.memory // 512, 1))]
    random.Random(0).shuffle(ready)
    visits = itertools.cycle(ready)

    def loop(message: bytes, output: bytearray, times: int) -> None:
        for _ in range(times):
            (new(key=key, nonce=nonce) if case.setup else next(visits)).encrypt(message, output)

    return loop


def ways_into_adapter(file: str, flags: str, cipher: str) -> dict[str, Any]:
    """A contestant's fields. The adapter makes the library's several calls for one message."""
    start = partial(start_in_c, file, flags, cipher.encode())
    started, case = lru_cache(1)(start), Case(SET_KEY_AND_NONCE, 0)

    def encrypt(key: bytes, nonce: bytes, message: bytes, output: bytearray) -> None:
        started(key, nonce, case)(message, output, 1)

    return {"encrypt": encrypt, "start": start, "looped_in": "C"}


def ways_into_function(xor: Any) -> dict[str, Any]:
    """A contestant's fields, for a C function like NaCl's `crypto_stream_xor`. As with our own
    library, it has no `argtypes`, whose cost would flatter us."""

    def encrypt(key: bytes, nonce: bytes, message: bytes, output: bytearray) -> None:
        xor(pointer(output), message, ctypes.c_ulonglong(len(message)), nonce, key)

    if not have_compiler():
        return {"encrypt": encrypt}
    start = partial(start_in_c, "one_call.c", "", xor)
    return {"encrypt": encrypt, "start": start, "looped_in": "C"}
