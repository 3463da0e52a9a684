"""Three reasons to cut a message into pieces. Each wraps a kernel's `xor` in a new one."""

from collections.abc import Callable

from salsalab.backends.kernel import Xor
from salsalab.spec.family import Family
from salsalab.toolchain.memory import Readable

LOW_WORD = 1 << 32
_THREAD_SHARE = 1 << 20  # for less, starting a thread costs more than it saves


def carrying(family: Family, xor: Callable[[bytes, int, Readable, memoryview], None]) -> Xor:
    """From `xor(block, rounds, source, target)`, which starts at the core's 64-byte input and
    steps only the counter's low word. A message is cut where that word wraps, so no backend can
    lose the carry. `salsalab_xor` does the same for the kernels in C.
    """

    def whole(
        key: bytes, nonce: bytes, counter: int, rounds: int, source: Readable, target: memoryview
    ) -> None:
        source = memoryview(source)
        while source:
            cut = 64 * (LOW_WORD - counter % LOW_WORD)
            xor(family.input_block(key, nonce, counter), rounds, source[:cut], target[:cut])
            counter, source, target = counter + cut // 64, source[cut:], target[cut:]

    return whole


def from_mid_block(xor: Xor, used: int) -> Xor:
    """Goes on after the first `used` bytes of a block, which it computes again."""

    def whole(
        key: bytes, nonce: bytes, counter: int, rounds: int, source: Readable, target: memoryview
    ) -> None:
        source, cut = memoryview(source), 64 - used
        padded = memoryview(bytearray(used) + source[:cut])
        xor(key, nonce, counter, rounds, padded, padded)
        target[:cut] = padded[used:]
        xor(key, nonce, counter + 1, rounds, source[cut:], target[cut:])

    return whole


def on_threads(xor: Xor, most: int) -> Xor:
    """Gives each thread an equal share, in whole blocks."""

    def whole(
        key: bytes, nonce: bytes, counter: int, rounds: int, source: Readable, target: memoryview
    ) -> None:
        threads = min(most, len(source) // _THREAD_SHARE)
        if threads < 2:
            return xor(key, nonce, counter, rounds, source, target)
        from concurrent.futures import ThreadPoolExecutor

        blocks = -(-len(source) // (64 * threads))

        def xor_share(thread: int) -> None:
            first = thread * blocks
            share = slice(64 * first, 64 * (first + blocks))
            xor(key, nonce, counter + first, rounds, memoryview(source)[share], target[share])

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(xor_share, range(threads)))

    return whole
