"""The professional libraries, each called in its fastest way. All are optional."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import import_module
from typing import Any

from salsalab.bench.answers import digested_answer
from salsalab.bench.contestants import Contestant
from salsalab.bench.loops import adapter, start_in_python, ways_into_adapter, ways_into_function
from salsalab.spec.family import FAMILIES
from salsalab.spec.variant import Variant
from salsalab.toolchain.compiler import CompileError
from salsalab.toolchain.library import Unavailable, declare
from salsalab.toolchain.packages import find_library, how_to_install

_VARIANTS = {str(Variant(f, rounds)): (f, rounds) for f in FAMILIES for rounds in (8, 12, 20)}


@dataclass(frozen=True)
class Library:
    ciphers: dict[str, str]  # our name for each, and the library's
    ways_in: Callable[[str], dict[str, Any]]  # from its name, a contestant's fields; or Unavailable


def optional(module: str, package: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise Unavailable(f"pip install {package}") from None


def sodium_function(name: str) -> Any:
    if (path := find_library("sodium")) is None:
        raise Unavailable(how_to_install("libsodium"))
    sodium = ctypes.CDLL(path, winmode=0)
    declare(sodium.sodium_init, ctypes.c_int)()  # without this it never leaves its portable code
    try:
        return sodium[f"crypto_stream_{name}_xor"]
    except AttributeError:
        raise Unavailable(f"this build of libsodium lacks {name}") from None


def _pycryptodome(name: str) -> dict[str, Any]:
    new = optional(f"Crypto.Cipher.{name}", "pycryptodome").new

    def encrypt(key: bytes, nonce: bytes, message: bytes, output: bytearray) -> None:
        new(key=key, nonce=nonce).encrypt(message, output)

    return {"encrypt": encrypt, "start": partial(start_in_python, new)}


def _adapted(file: str, flags: str, package: str, name: str) -> dict[str, Any]:
    if not _builds(file, flags):
        raise Unavailable(f"needs a compiler and its headers: {how_to_install(package)}")
    return ways_into_adapter(file, flags, name)


@cache
def _builds(file: str, flags: str) -> bool:
    try:
        return bool(adapter(file, flags))
    except (CompileError, Unavailable, OSError):
        return False


LIBRARIES = {
    "libsodium": Library(
        {"Salsa20/8": "salsa208", "Salsa20/12": "salsa2012", "Salsa20/20": "salsa20"}
        | {"ChaCha20": "chacha20"},
        lambda name: ways_into_function(sodium_function(name)),
    ),
    "PyCryptodome": Library({"Salsa20/20": "Salsa20", "ChaCha20": "ChaCha20"}, _pycryptodome),
    "OpenSSL": Library(
        {"ChaCha20": "chacha20", "AES-128-CTR": "aes-128-ctr"},
        partial(_adapted, "openssl.c", "-lcrypto", "OpenSSL"),
    ),
    "libgcrypt": Library(
        {"Salsa20/12": "SALSA20R12", "Salsa20/20": "SALSA20", "ChaCha20": "CHACHA20"}
        | {"AES-128-CTR": "AES", "RC4": "ARCFOUR"},
        partial(_adapted, "libgcrypt.c", "-lgcrypt", "libgcrypt"),
    ),
    "Crypto++": Library(
        {name: name for name in [*_VARIANTS, "HC-256", "Rabbit", "Sosemanuk"]},
        partial(_adapted, "cryptopp.cpp", "-std=c++17 -lcryptopp", "Crypto++"),
    ),
}


def libraries(cipher: str | None = None, rounds: int = 20) -> list[Contestant]:
    """The installed libraries that offer "salsa" or "chacha" with these rounds, or a cipher such as
    "AES-128-CTR". With no cipher: every cipher of each, named like "Rabbit, Crypto++"."""
    found = [entry for _, entry in _survey(cipher, rounds) if isinstance(entry, Contestant)]
    return found if cipher else [replace(e, name=f"{e.cipher}, {e.library}") for e in found]


def missing_libraries(cipher: str | None = None, rounds: int = 20) -> dict[str, str]:
    """The others that offer it, each with how to install it."""
    return {library: entry for library, entry in _survey(cipher, rounds) if isinstance(entry, str)}


@cache
def from_library(library: str, cipher: str) -> Contestant:
    """Raises Unavailable, with how to install it, if the library is missing."""
    if library not in LIBRARIES:
        raise ValueError(f"the library must be one of {', '.join(LIBRARIES)}, not {library!r}")
    if cipher not in (names := LIBRARIES[library].ciphers):
        raise ValueError(f"{library} offers {', '.join(names)}, and not {cipher}")
    ways = LIBRARIES[library].ways_in(names[cipher])
    family, rounds = _VARIANTS.get(cipher, ("", 0))
    entry = Contestant(library, **ways, kind="library", family=family, rounds=rounds)
    other = None if family else digested_answer(cipher, library, entry.encrypt)
    return replace(entry, library=library, other_cipher=other)


def _survey(cipher: str | None, rounds: int) -> Iterator[tuple[str, Contestant | str]]:
    known = dict.fromkeys(name for library in LIBRARIES.values() for name in library.ciphers)
    if cipher in FAMILIES:
        cipher = str(Variant(cipher, rounds))
    elif cipher is not None and cipher not in known:
        raise ValueError(f"the cipher must be salsa, chacha or {', '.join(known)}, not {cipher!r}")
    for library, offered in LIBRARIES.items():
        for name in offered.ciphers:
            if cipher in (None, name):
                try:
                    yield library, from_library(library, name)
                except Unavailable as how_to_install:
                    yield library, str(how_to_install)
