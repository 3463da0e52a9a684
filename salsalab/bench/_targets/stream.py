"""The stream ciphers against the libraries. Each function returns a ratio and a remark."""

import ctypes
import subprocess
import sys
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median

import numpy as np

from salsalab.backends.numpy_lanes import aligned_rows
from salsalab.bench.answers import KEY, NONCE, defined_answer
from salsalab.bench.contestants import SET_KEY_AND_NONCE, Case, Contestant, stopwatches
from salsalab.bench.libraries import from_library, libraries, optional, sodium_function
from salsalab.bench.own import backends, ours
from salsalab.bench.scenarios import scenarios
from salsalab.bench.throughput import throughput
from salsalab.bench.timer import race
from salsalab.bench.vector_units import vector_limit
from salsalab.spec.variant import Variant
from salsalab.stream import Salsa20
from salsalab.timing import interleave, stopwatch
from salsalab.toolchain.library import Unavailable

MIB = 1 << 20
TRIALS = 61


def rates(seconds: Sequence[float], size: int) -> tuple[float, str]:
    """The first contestant against the fastest of the others."""
    mine, theirs = seconds[0], min(seconds[1:])
    speeds = [size / cost / 1e6 for cost in (mine, theirs)]
    shown = [f"{speed:,.{0 if speed > 20 else 2}f}" for speed in speeds]
    return theirs / mine, f"{shown[0]} against {shown[1]} MB/s"


def into_buffer(
    backend: str, other: str | None, family: str = "salsa", rounds: int = 20, size: int = MIB
) -> tuple[float, str]:
    """`other` is a library, one of our backends, or None for the fastest library."""
    others: list[Contestant]
    if other is None:
        others = libraries(family, rounds)
    elif other in ("auto", "python"):
        others = backends([other], family, rounds)
    else:
        others = [from_library(other, str(Variant(family, rounds)))]
    if not others:
        raise Unavailable("no library with this cipher is installed")
    frame = throughput(
        [*backends([backend], family, rounds), *others], size, trials=TRIALS, limit=60
    )
    ratio, remark = rates(list(frame["seconds"]), size)
    fastest = frame[1:].sort_values("seconds")["name"].iloc[0]
    return ratio, remark if other else f"{remark}, {fastest}"


def looped_in_c() -> tuple[float, str]:
    case = Case(SET_KEY_AND_NONCE, 64 << 10)
    pair = [ours(), from_library("libsodium", "Salsa20/20")]
    timings = interleave(stopwatches(pair, bytes(case.length), case), TRIALS)
    ratio, remark = rates([median(seconds) for seconds in timings], case.length)
    return ratio, f"{remark}; {vector_limit().share:.0%} of the vector units' limit"


def worst_scenario() -> tuple[float, str]:
    """Of the six, for each of four ciphers."""
    found = []
    for cipher in ("salsa", 8), ("salsa", 12), ("salsa", 20), ("chacha", 20):
        if not (others := libraries(*cipher)):
            raise Unavailable("no library with this cipher is installed")
        for case, rows in scenarios([ours(*cipher), *others], trials=TRIALS).groupby("case"):
            mine, best = rows.iloc[0], rows[1:].sort_values("median").iloc[0]
            remark = f"{mine['cipher']}, scenario {case}, {best['name']}"
            found.append((best["median"] / mine["median"], remark))
    return min(found)


def numpy(size: int = 16 * MIB) -> tuple[float, str]:
    """With the most that any program could reach which makes numpy's five passes for each of a
    block's 320 steps: it is charged only for the cheapest pass, at the best length of row."""
    message = np.random.default_rng(0).bytes(size)
    watches = stopwatches([*backends("numpy"), from_library("PyCryptodome", "Salsa20/20")], message)
    rows = [aligned_rows(2, 1 << power) for power in range(12, 18)]
    bare = [stopwatch(partial(np.bitwise_xor, a, b, a)) for a, b in rows]
    mine, theirs, *passes = map(median, interleave([*watches, *bare], TRIALS))
    least = min(seconds / pair.shape[1] for seconds, pair in zip(passes, rows)) * 1600 * size / 64
    ratio, remark = rates([mine, theirs], size)
    return ratio, f"{remark}; 1,600 bare passes would give {theirs / least:.2f}"


def returning_bytes(size: int) -> tuple[float, str]:
    new = optional("Crypto.Cipher.Salsa20", "pycryptodome").new
    message = np.random.default_rng(0).bytes(size)
    entries: dict[str, Callable[[], bytes]] = {
        "ours": lambda: Salsa20(KEY, NONCE).encrypt(message),
        "theirs": lambda: new(KEY, NONCE).encrypt(message),
    }
    frame = race(entries, defined_answer(Variant("salsa")).ciphertext(message), trials=TRIALS)
    if size < MIB:
        mine, theirs = frame["seconds"] * 1e6
        return theirs / mine, f"{mine:.1f} against {theirs:.1f} µs"
    tracemalloc.start()
    entries["ours"]()
    beyond = tracemalloc.get_traced_memory()[1] - size
    tracemalloc.stop()
    ratio, remark = rates(list(frame["seconds"]), size)
    return ratio, f"{remark}; {beyond / 1024:.0f} KiB allocated beyond the output"


def two_threads() -> tuple[float, str]:
    def encrypt(threads: int, key: bytes, nonce: bytes, message: bytes, output: bytearray) -> None:
        Salsa20(key, nonce, threads=threads).encrypt(message, output)

    entries = [Contestant(f"{threads} threads", partial(encrypt, threads)) for threads in (2, 1)]
    frame = throughput(entries, 100 * MIB, trials=TRIALS, limit=60)
    return rates(list(frame["seconds"]), 100 * MIB)


def packets(count: int = 10_000) -> tuple[float, str]:
    xor = sodium_function("salsa20")
    rng = np.random.default_rng(0)
    arrays = [rng.integers(0, 256, (count, size), np.uint8) for size in (32, 8, 40)]
    expected = Salsa20.encrypt_packets(*arrays, backend="numpy")
    # The loop gets its arguments ready-made, and writes into one array as we do.
    result = np.zeros_like(expected)
    length = ctypes.c_ulonglong(40)
    calls = [
        (ctypes.c_void_p(row.ctypes.data), bytes(packet), length, bytes(nonce), bytes(key))
        for key, nonce, packet, row in zip(*arrays, result)
    ]

    def loop() -> object:
        for arguments in calls:
            xor(*arguments)
        return result

    entries = {"ours": lambda: Salsa20.encrypt_packets(*arrays), "theirs": loop}
    mine, theirs = race(entries, expected, trials=TRIALS)["seconds"] / count * 1e9
    return theirs / mine, f"{mine:.0f} against {theirs:.0f} ns a packet"


def numba() -> tuple[float, str]:
    ratio, remark = into_buffer("numba", "auto")
    script = (
        "import salsalab, time; start = time.perf_counter();"
        "salsalab.Salsa20(bytes(32), bytes(8), backend='numba').keystream(2**20);"
        "print(time.perf_counter() - start)"
    )
    first = float(subprocess.check_output([sys.executable, "-c", script], timeout=300))
    return ratio, f"{remark}; first call {first:.1f} s, importing numba included"
