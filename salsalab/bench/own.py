"""Our own backends as contestants."""

from collections.abc import Sequence
from ctypes import CDLL
from dataclasses import replace
from functools import cache, partial

from salsalab.backends import available_backends, load
from salsalab.bench.contestants import Contestant
from salsalab.bench.hosted import Hosted, call
from salsalab.bench.loops import start_in_c, start_in_python, ways_into_function
from salsalab.bench.profilers import SAMPLE, Profiler, Run, profile_c
from salsalab.spec.family import family_named
from salsalab.stream import CIPHERS
from salsalab.toolchain.compiler import compile_c, have_compiler, link_flags

# One file of native/ behind NaCl's interface. The installed library supplies what it calls.
_ALONE = """#include "{stem}.c"
#include "kernels.h"
int stream_xor(uint8_t *out, const uint8_t *in, unsigned long long length, const uint8_t *nonce,
               const uint8_t *key) {{
    uint8_t block[64];
    salsalab_input_block(SALSALAB_{FAMILY}, block, key, 32, nonce, 8, 0);
    salsalab_{family}_{stem}(block, {rounds}, length, in, out);
    return 0;
}}
"""


def backends(
    names: Sequence[str] | str | None = None, family: str = "salsa", rounds: int = 20
) -> list[Contestant]:
    """The named backends, or all that run here, for one cipher. Each has its backend's name."""
    names = [names] if isinstance(names, str) else names
    chosen = available_backends(family) if names is None else names
    return [_backend(name, family, rounds) for name in chosen]


def ours(family: str = "salsa", rounds: int = 20, backend: str = "auto") -> Contestant:
    """One backend, named for a race between ciphers: "Salsa20/8, salsalab c-avx2"."""
    entry = _backend(backend, family, rounds)
    return replace(entry, name=f"{entry.cipher}, {entry.library}")


def compiled(backend: str, flags: str, family: str = "salsa", rounds: int = 20) -> Contestant:
    """A C backend's file in `native/`, compiled now with these flags: "c-scalar -O0"."""
    if not backend.startswith("c-"):
        raise ValueError(f"only C backends can be compiled, and {backend!r} is not one")
    _backend(backend, family, rounds)  # refuses instructions that this processor lacks
    source = _alone(backend, family, rounds)
    ways = ways_into_function(_built(source, flags).stream_xor)
    entry = Contestant(f"{backend} {flags}", **ways, kind="C", family=family, rounds=rounds)
    return replace(entry, profiler=_profiler(source, flags))


def _backend(choice: str, family: str, rounds: int) -> Contestant:
    # Loading may compile, which belongs to the first call. It also resolves "auto", or refuses.
    is_listed = choice in available_backends(family)
    name, cipher = choice if is_listed else load(choice, family_named(family)).name, CIPHERS[family]
    cipher(bytes(32), bytes(8), rounds=rounds, backend="python")  # refuses odd rounds

    def encrypt(key: bytes, nonce: bytes, message: bytes, output: bytearray) -> None:
        cipher(key, nonce, rounds=rounds, backend=name).encrypt(message, output)

    kind = {"c": "C", "numba": "numba"}.get(name.split("-")[0], "Python")
    entry = Contestant(name, encrypt, kind, family, rounds, library=f"salsalab {name}")
    if kind != "C" or not have_compiler():
        new = partial(cipher, rounds=rounds, backend=name)
        return replace(entry, start=partial(start_in_python, new))
    kernel = f"{family} {rounds} {name.removeprefix('c-')}".encode()
    start = partial(start_in_c, "salsalab.c", link_flags(), kernel)
    profiler = _profiler(_alone(name, family, rounds))
    return replace(entry, start=start, looped_in="C", profiler=profiler)


def _alone(backend: str, family: str, rounds: int) -> str:
    stem = backend.removeprefix("c-").replace("-", "_")
    return _ALONE.format(stem=stem, family=family, FAMILY=family.upper(), rounds=rounds)


@cache
def _built(source: str, flags: str) -> CDLL:
    return compile_c(source, f"{flags} {link_flags()}")


def _profiler(source: str, flags: str = "") -> Profiler:
    def build(level: str) -> Run:
        program = Hosted()
        program.build(source, f"{flags} -g {level} {link_flags()}")
        message = bytes(SAMPLE)
        return program.as_run(
            [], call("stream_xor", message, message, SAMPLE, bytes(8), bytes(32), output=0)
        )

    return partial(profile_c, build, source)
