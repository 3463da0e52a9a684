"""The stream ciphers: arguments, position and buffers. Backends do the arithmetic."""

from __future__ import annotations

from operator import index
from typing import TYPE_CHECKING, Any, ClassVar, overload

from salsalab import backends
from salsalab.backends.pieces import LOW_WORD, from_mid_block, on_threads
from salsalab.spec.buffers import hex_hint
from salsalab.spec.family import CHACHA, SALSA, Family
from salsalab.spec.words import to_bytes, to_words
from salsalab.toolchain.memory import Readable, address, blank_bytes, byte_view

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_MAX_ROUNDS = 1 << 20


class _StreamCipher:
    _family: ClassVar[Family]
    _counter_bits: ClassVar[dict[int, int]]  # by the nonce's length
    _sixteen_bytes: ClassVar[str]  # advice for those who give a nonce and a counter as one

    def __init__(
        self,
        key: Any,
        nonce: Any,
        *,
        rounds: int = 20,
        counter: int = 0,
        backend: str = "auto",
        threads: int = 1,
    ) -> None:
        if type(key) is not bytes:
            key = bytes(byte_view(key, "the key"))
        if type(nonce) is not bytes:
            nonce = bytes(byte_view(nonce, "the nonce"))
        rounds = index(rounds)
        threads = index(threads)
        position = 64 * index(counter)
        if len(key) not in (16, 32):
            hint = hex_hint(key, 16, 32)
            raise ValueError(f"the key must have 16 or 32 bytes, not {len(key)}{hint}")
        if (bits := self._counter_bits.get(len(nonce))) is None:
            raise ValueError(self._bad_nonce(nonce))
        self._end = 64 << bits
        if rounds % 2 or not 0 < rounds <= _MAX_ROUNDS:
            raise ValueError(f"rounds must be even, from 2 to {_MAX_ROUNDS:,}, not {rounds}")
        if not 0 <= position < self._end:
            raise ValueError(f"the counter must be from 0 to 2**{bits} - 1, not {counter}")
        if threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        self._key: bytes = key
        self._nonce: bytes = nonce
        self._rounds = rounds
        self._threads = threads
        self._position = position
        self._choice = backend
        self._kernel = backends.load(backend, self._family)
        self._direction: str | None = None
        self._short_nonce = nonce
        if len(nonce) == 24:
            self._key = self._subkey()
            self._short_nonce = bytes(8 - bits // 8) + nonce[16:]

    @property
    def nonce(self) -> bytes:
        return self._nonce

    @property
    def backend(self) -> str:
        """The backend's name, once "auto" has chosen."""
        return self._kernel.name

    def __repr__(self) -> str:
        name = type(self).__name__
        return f"<{name}, {self._rounds} rounds, on {self.backend}, at byte {self._position}>"

    def __getstate__(self) -> dict[str, Any]:
        """A kernel belongs to its process, so a pickle holds only the choice of backend."""
        return vars(self) | {"_kernel": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _kernel=backends.load(state["_choice"], self._family))

    def tell(self) -> int:
        """Bytes from the start of block 0."""
        return self._position

    def seek(self, position: int) -> None:
        """Go to a byte of the keystream, counted from the start of block 0."""
        if not 0 <= index(position) <= self._end:
            raise ValueError(f"cannot seek to {position}: the stream has {self._end} bytes")
        self._position = index(position)
        self._direction = None

    @overload
    def encrypt(self, data: Any, output: None = None) -> bytes: ...
    @overload
    def encrypt(self, data: Any, output: Any) -> bytes | None: ...
    def encrypt(self, data: Any, output: Any = None) -> bytes | None:
        """Xor any contiguous buffer with the next bytes of keystream.

        Returns bytes, or fills `output`, which may be `data` itself, and returns None.
        Ctrl-C may leave none, some or all of `output` written.
        """
        return self._crypt("encrypt", data, output)

    @overload
    def decrypt(self, data: Any, output: None = None) -> bytes: ...
    @overload
    def decrypt(self, data: Any, output: Any) -> bytes | None: ...
    def decrypt(self, data: Any, output: Any = None) -> bytes | None:
        """The same xor as `encrypt`, which must start from the same position."""
        return self._crypt("decrypt", data, output)

    def keystream(self, n: int) -> bytes:
        """The next n bytes of keystream."""
        if not 0 <= index(n) <= self._end - self._position:
            raise ValueError(self._no_room(n))
        result = blank_bytes(index(n))
        with result.getbuffer() as zeros:
            self._xor(zeros, zeros)
        return result.getvalue()

    @classmethod
    def encrypt_packets(
        cls, keys: Any, nonces: Any, packets: Any, *, rounds: int = 20, backend: str = "auto"
    ) -> NDArray[np.uint8]:
        """Encrypt, or decrypt, row i of `packets` under row i of `keys` and of `nonces`.

        All three are uint8 arrays with two dimensions. Vector backends give each packet a lane.
        """
        import numpy as np  # here, so that a plain `import salsalab` stays quick

        arrays = {"keys": keys, "nonces": nonces, "packets": packets}
        for role, array in arrays.items():
            if not isinstance(array, np.ndarray) or array.dtype != np.uint8:
                raise TypeError(f"{role} must be a numpy array of uint8")
            if array.ndim != 2 or len(array) != len(keys):
                raise ValueError(f"{role} must have a row for each packet, not shape {array.shape}")
        keys, nonces, packets = map(np.ascontiguousarray, arrays.values())
        key_size, nonce_size = keys.shape[1], nonces.shape[1]
        kernel = cls(bytes(key_size), bytes(nonce_size), rounds=rounds, backend=backend)._kernel
        if backend == "auto" and not kernel.xor_packets:
            kernel = backends.load("numpy", cls._family)
        result = np.empty(packets.shape, np.uint8)
        fits_lanes = key_size == 32 and nonce_size < 24 and packets.shape[1] < 64 * LOW_WORD
        if kernel.xor_packets and fits_lanes and packets.size:
            views = [array.data.cast("B") for array in (keys, nonces, packets, result)]
            kernel.xor_packets(index(rounds), len(keys), *views)
        else:
            for key, nonce, packet, row in zip(keys, nonces, packets, result):
                cls(key, nonce, rounds=rounds, backend=backend).encrypt(packet, output=row)
        return result

    def _crypt(self, direction: str, data: Any, output: Any) -> bytes | None:
        source: Readable = data if type(data) is bytes else byte_view(data, "the data")
        if self._direction and self._direction != direction:
            raise ValueError(
                f"cannot {direction} straight after {self._direction}: the keystream has moved on "
                f"to byte {self._position}. Use a new cipher, or seek() to where the message began"
            )
        if (size := len(source)) > self._end - self._position:
            raise ValueError(self._no_room(size))
        if output is None:
            result = blank_bytes(size)
            self._xor(source, result.getbuffer())
        else:
            self._xor(source, _output_view(output, source, data))
        self._direction = direction
        return result.getvalue() if output is None else None

    def _xor(self, source: Readable, target: memoryview) -> None:
        xor, position = self._kernel.xor, self._position
        if self._threads > 1:
            xor = on_threads(xor, self._threads)
        if position % 64:
            xor = from_mid_block(xor, position % 64)
        xor(self._key, self._short_nonce, position // 64, self._rounds, source, target)
        self._position = position + len(source)

    def _subkey(self) -> bytes:
        """HSalsa20 or HChaCha20 on this backend: one block, with the feed-forward taken off."""
        if len(self._key) != 32:
            raise ValueError("a 24-byte nonce needs a 32-byte key")
        # Sixteen bytes of the nonce fill the places of a short nonce and a counter.
        family, first, second = self._family, self._nonce[:8], self._nonce[8:16]
        nonce, count = (first, second) if family.nonce < family.counter else (second, first)
        inputs = self._key, nonce, int.from_bytes(count, "little")
        z = memoryview(bytearray(64))
        self._kernel.xor(*inputs, self._rounds, z, z)
        before, after = to_words(family.input_block(*inputs)), to_words(bytes(z))
        return to_bytes([(after[i] - before[i]) % 2**32 for i in family.subkey])

    def _no_room(self, n: int) -> str:
        if n < 0:
            return f"the number of bytes cannot be negative, and is {n}"
        left = self._end - self._position
        return f"cannot make {n} bytes of keystream: {left} are left before the counter runs out"

    def _bad_nonce(self, nonce: bytes) -> str:
        *others, last = self._counter_bits
        hint = hex_hint(nonce, *self._counter_bits)
        if len(nonce) == 16 and not hint:
            hint = f". {self._sixteen_bytes}"
        sizes = f"{', '.join(map(str, others))} or {last}"
        return f"the nonce must have {sizes} bytes, not {len(nonce)}{hint}"


def _output_view(output: Any, source: Readable, data: Any) -> memoryview:
    if output is data and type(source) is memoryview:
        target = source
    elif type(output) is bytearray:
        target = memoryview(output)
    else:
        target = byte_view(output, "the output")
    if target.readonly:
        raise TypeError("the output must be writable, such as a bytearray or a numpy array")
    if len(target) != len(source):
        raise ValueError(f"the output has {len(target)} bytes, but the data has {len(source)}")
    # Nothing writable can overlap bytes, and finding addresses is slow.
    may_overlap = type(data) is not bytes and output is not data
    if may_overlap and 0 < abs(address(target) - address(source)) < len(source):
        raise ValueError("the output partly overlaps the data: it must be the same or apart")
    return target


class Salsa20(_StreamCipher):
    """The Salsa20 stream cipher. For study: it hides a message but does not detect changes.

    key      16 or 32 bytes
    nonce    8 bytes, or 24 for XSalsa20. Never use one twice with the same key
    rounds   any even count; 8, 12 and 20 are the standard ones
    counter  the first block to use
    backend  "auto" for the fastest, or a name from `available_backends()`
    threads  how many threads may share a large message
    """

    _family = SALSA
    _counter_bits: ClassVar[dict[int, int]] = {8: 64, 24: 64}
    _sixteen_bytes = (
        "If these are a nonce and then a counter, as in the specification, split them "
        "into nonce=n[:8] and counter=int.from_bytes(n[8:], 'little')"
    )


class ChaCha20(_StreamCipher):
    """The ChaCha stream cipher, with the arguments of `Salsa20`.

    The nonce has 8 bytes (the original), 12 (RFC 8439) or 24 (XChaCha20). The last two leave
    32 bits for the counter, and so 256 GiB for a message.
    """

    _family = CHACHA
    _counter_bits: ClassVar[dict[int, int]] = {8: 64, 12: 32, 24: 32}
    _sixteen_bytes = (
        "OpenSSL's 16 bytes are a counter and then a nonce: split them into "
        "counter=int.from_bytes(iv[:4], 'little') and nonce=iv[4:]"
    )


CIPHERS: dict[str, type[_StreamCipher]] = {"salsa": Salsa20, "chacha": ChaCha20}
