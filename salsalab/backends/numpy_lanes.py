"""One block per array lane: row w of an array holds word w of thousands of blocks.

`core` runs on such rows as it stands, but spends most of its time making temporary arrays. So
we record its operations once, and replay them in place.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from salsalab.backends.kernel import Kernel
from salsalab.backends.pieces import carrying
from salsalab.spec.circuits import Circuit, circuit
from salsalab.spec.family import Family
from salsalab.toolchain.memory import Readable

Lanes = NDArray[np.uint32]

# Enough to hide what a numpy call costs, few enough that a quarterround stays in the cache.
LANES = 32768
_UFUNCS = {"add": np.add, "sub": np.subtract, "xor": np.bitwise_xor}


def aligned_rows(rows: int, lanes: int) -> Lanes:
    """Every row starts on a cache line, so that no vector load straddles two."""
    stride = lanes + -lanes % 16 + 16  # rows a power of two apart would fight for cache slots
    memory = np.empty(rows * stride + 16, np.uint32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + rows * stride].reshape(rows, stride)[:, :lanes]


def in_place(gates: Circuit, x: Lanes) -> list[Callable[[], object]]:
    """The gates as numpy calls on the rows of x, with spare rows for values in passing."""
    last_use = {value: number for number, gate in gates.numbered() for value in gate.inputs}
    values, (wrapped, *free) = list(x), aligned_rows(2, x.shape[1])
    calls: list[Callable[[], object]] = []
    for number, gate in gates.numbered():
        operands = [values[i] for i in gate.inputs]
        passing = {i for i in gate.inputs if i >= len(x) and gates[i - len(x)].word is None}
        free += [values[i] for i in passing if last_use[i] == number]
        if gate.word is not None:
            out = x[gate.word]
        else:
            out = free.pop() if free else np.empty_like(wrapped)
        values.append(out)
        if gate.distance is None:
            calls.append(partial(_UFUNCS[gate.kind], *operands, out))
        else:
            left, right = (np.array(n % 32, np.uint32) for n in (gate.distance, -gate.distance))
            calls.append(partial(np.right_shift, *operands, right, wrapped))
            calls.append(partial(np.left_shift, *operands, left, out))
            calls.append(partial(np.bitwise_or, out, wrapped, out))
    return calls


def load(name: str, family: Family) -> Kernel:
    gates, counter = circuit(family.doubleround, 16), family.counter[0]

    def core_for(lanes: int, rounds: int) -> Callable[[list[Lanes]], NDArray[np.uint8]]:
        """A function from sixteen rows to 64 bytes for each lane. It reuses its memory."""
        x, blocks = aligned_rows(16, lanes), np.empty((lanes, 16), "<u4")
        doubleround = in_place(gates, x)

        def core(state: list[Lanes]) -> NDArray[np.uint8]:
            for row, words in zip(x, state):
                row[:] = words
            for _ in range(rounds // 2):
                for call in doubleround:
                    call()
            for row, words in zip(x, state):
                row += words
            blocks[:] = x.T
            return blocks.view(np.uint8)

        return core

    def xor(block: bytes, rounds: int, source: Readable, target: memoryview) -> None:
        text, result = np.frombuffer(source, np.uint8), np.frombuffer(target, np.uint8)
        lanes = min(-(-len(text) // 64), LANES)
        core = core_for(lanes, rounds)
        state = list(np.frombuffer(block, "<u4").reshape(16, 1))  # broadcast to every lane
        state[counter] = state[counter] + np.arange(lanes, dtype=np.uint32)
        for start in range(0, len(text), 64 * lanes):
            piece = slice(start, start + 64 * lanes)
            np.bitwise_xor(text[piece], core(state).ravel()[: len(text[piece])], result[piece])
            state[counter] += lanes

    def xor_packets(
        rounds: int,
        count: int,
        keys: Readable,
        nonces: Readable,
        source: Readable,
        target: memoryview,
    ) -> None:
        secrets = np.hstack([np.frombuffer(x, "<u4").reshape(count, -1) for x in (keys, nonces)])
        # A 12-byte nonce begins in the counter's high word.
        nonce_places = (
            family.nonce if len(nonces) == 8 * count else (family.counter[1], *family.nonce)
        )
        places = [*family.key, *nonce_places]
        text, result = (np.frombuffer(x, np.uint8).reshape(count, -1) for x in (source, target))
        blank = np.frombuffer(family.input_block(bytes(32), bytes(8), 0), "<u4").reshape(16, 1)
        for first in range(0, count, LANES):
            rows = slice(first, first + LANES)
            state = blank.repeat(len(text[rows]), axis=1)
            state[places] = secrets[rows].T
            core = core_for(len(text[rows]), rounds)
            for start in range(0, text.shape[1], 64):
                piece = text[rows, start : start + 64]
                result[rows, start : start + 64] = piece ^ core(list(state))[:, : piece.shape[1]]
                state[counter] += 1

    return Kernel(name, carrying(family, xor), xor_packets)
