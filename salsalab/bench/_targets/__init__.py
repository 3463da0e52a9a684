"""The speeds that the project aims for, each beside what this machine measures.

This is the project's own yardstick, and no part of the reader's toolkit.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from salsalab.backends import available_backends
from salsalab.bench._targets import box, stream
from salsalab.bench._targets.stream import MIB
from salsalab.bench.timer import as_frame
from salsalab.toolchain.library import Unavailable


@dataclass(frozen=True)
class Target:
    work: str
    against: str
    at_least: float  # with AVX-512
    measure: Callable[[], tuple[float, str]]  # the ratio of speeds, and a remark
    narrower: float | None = None  # with AVX2 or any other vectors, if that is less


def _buffer(*arguments: Any, **options: Any) -> Callable[[], tuple[float, str]]:
    return partial(stream.into_buffer, *arguments, **options)


def _bytes(size: int) -> Callable[[], tuple[float, str]]:
    return partial(stream.returning_bytes, size)


TARGETS = [
    Target("Salsa20/20, 1 MiB", "libsodium", 3.8, _buffer("auto", "libsodium"), 1),
    Target("Salsa20/12, 1 MiB", "fastest library", 7, _buffer("auto", None, rounds=12), 2),
    Target("Salsa20/8, 1 MiB", "fastest library", 7, _buffer("auto", None, rounds=8), 2),
    Target("ChaCha20, 1 MiB", "OpenSSL", 1.4, _buffer("auto", "OpenSSL", "chacha"), 1),
    Target("ChaCha20, 1 MiB", "libgcrypt", 1, _buffer("auto", "libgcrypt", "chacha")),
    Target("Salsa20/20, 64 KiB, looped in C", "libsodium", 4, stream.looped_in_c, 1),
    Target("c-avx2, 1 MiB", "libsodium", 1.15, _buffer("c-avx2", "libsodium"), 1),
    Target("100 MiB returned as bytes", "PyCryptodome", 6, _bytes(100 * MIB), 2),
    Target("100 MiB on two threads", "one thread", 1.6, stream.two_threads),
    Target("New cipher plus 64 bytes", "PyCryptodome", 1.5, _bytes(64)),
    Target("Worst of 24 scenarios, in C", "fastest library", 0.95, stream.worst_scenario),
    Target(
        "New cipher plus 64 bytes, into a buffer",
        "libsodium",
        0.5,
        _buffer("auto", "libsodium", size=64),
    ),
    Target("40-byte packets in a batch", "loop over libsodium", 40, stream.packets, 12),
    Target("numba, 1 MiB", "our best C", 0.8, stream.numba),
    Target("numpy, 16 MiB", "PyCryptodome", 0.4, stream.numpy),
    Target("bigint, 1 MiB", "python", 20, _buffer("bigint", "python")),
    Target("SecretBox, 1 MiB", "PyNaCl", 4, box.secret_box, 1.2),
    Target("Poly1305, 1 MiB", "OpenSSL", 1.5, box.poly1305, 1),
    Target("ChaCha20-Poly1305, 1 MiB", "OpenSSL", 1.3, box.aead, 1),
    Target("One-step box, 80 bytes", "PyNaCl", 1, box.one_step),
    Target("Simulated Mega, one-step box", "TweetNaCl, published", 5, partial(box.mega, "box")),
    Target("Simulated Mega, afternm", "TweetNaCl, published", 3, partial(box.mega, "afternm")),
    Target("Simulated Uno, memory for a box", "its 2 KB", 1, box.uno),
]


def measure(chosen: Sequence[Target]) -> pd.DataFrame:
    """Each target beside its measured ratio, for this processor's instruction set."""
    wide = "c-avx512" in available_backends()
    rows = []
    for target in chosen:
        goal = target.at_least if wide else target.narrower or target.at_least
        try:
            ratio, remark = target.measure()
            met = "yes" if ratio >= goal else "no"
        except Unavailable as reason:
            ratio = float("nan")
            remark = f"not measured: {reason}"
            met = ""
        aim = {"work": target.work, "against": target.against, "target": goal}
        rows.append(aim | {"measured": ratio, "met": met, "remark": remark})
    return as_frame(rows)
