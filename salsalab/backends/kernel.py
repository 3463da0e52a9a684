"""What a backend provides."""

from collections.abc import Callable
from dataclasses import dataclass

from salsalab.toolchain.memory import Readable

Xor = Callable[[bytes, bytes, int, int, Readable, memoryview], None]


@dataclass(frozen=True)
class Kernel:
    """One backend, ready for one cipher. Arguments reach it already checked.

    `xor(key, nonce, counter, rounds, source, target)` writes source xor keystream into target,
    from the start of block `counter`. The two have one length, and may be the same memory.

    `xor_packets(rounds, count, keys, nonces, source, target)`, if there is one, does that for
    `count` packets of one length, each from block 0 under its own 32-byte key and its own nonce.
    """

    name: str
    xor: Xor
    xor_packets: Callable[[int, int, Readable, Readable, Readable, memoryview], None] | None = None
