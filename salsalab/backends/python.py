"""The specification, a block at a time."""

from salsalab.backends.kernel import Kernel
from salsalab.backends.pieces import carrying
from salsalab.spec.family import Family
from salsalab.spec.words import to_bytes, to_words
from salsalab.toolchain.memory import Readable


def load(name: str, family: Family) -> Kernel:
    def xor(block: bytes, rounds: int, source: Readable, target: memoryview) -> None:
        state = list(to_words(block))
        for start in range(0, len(source), 64):
            stream = to_bytes(family.core(state, rounds))
            piece = slice(start, start + 64)
            target[piece] = bytes(m ^ k for m, k in zip(source[piece], stream))
            state[family.counter[0]] += 1

    return Kernel(name, carrying(family, xor))
