"""Published keystreams, to try a backend on."""

from collections.abc import Callable
from dataclasses import dataclass

from salsalab.stream import CIPHERS
from salsalab.vectors import published

__all__ = ["KnownAnswer", "known_answers", "published"]


@dataclass(frozen=True)
class KnownAnswer:
    """Pieces of one keystream, as somebody else computed them."""

    source: str
    family: str
    rounds: int
    key: bytes
    nonce: bytes
    pieces: dict[int, bytes]  # by their offsets in the stream
    xor_digest: bytes | None = None  # the xor of all blocks, to the end of the last piece

    @property
    def length(self) -> int:
        """Of the keystream to the end of the last piece."""
        return max(offset + len(piece) for offset, piece in self.pieces.items())

    def mismatch(self, backend: str = "auto") -> str | None:
        """Where this backend disagrees, or None if it agrees."""
        cipher = CIPHERS[self.family](self.key, self.nonce, rounds=self.rounds, backend=backend)

        def read(offset: int, size: int) -> bytes:
            cipher.seek(offset)
            return cipher.keystream(size)

        return self._mismatch(read)

    def mismatch_in(self, stream: bytes) -> str | None:
        """The same for the first `length` bytes of a keystream."""
        return self._mismatch(lambda offset, size: stream[offset : offset + size])

    def _mismatch(self, read: Callable[[int, int], bytes]) -> str | None:
        for offset, expected in self.pieces.items():
            if read(offset, len(expected)) != expected:
                return f"{self.source}: bytes {offset} to {offset + len(expected) - 1} differ"
        if self.xor_digest is not None:
            stream, digest = read(0, self.length), 0
            for start in range(0, len(stream), 64):
                digest ^= int.from_bytes(stream[start : start + 64], "little")
            if digest.to_bytes(64, "little") != self.xor_digest:
                return f"{self.source}: the xor-digest differs"
        return None


def known_answers(family: str = "salsa") -> list[KnownAnswer]:
    """Published keystreams for 8, 12 and 20 rounds, both key sizes and every form of nonce."""
    return [
        KnownAnswer(
            case["source"],
            family,
            case["rounds"],
            bytes.fromhex(case["key"]),
            bytes.fromhex(case["nonce"]),
            {64 * case.get("counter", 0) + case.get("offset", 0): bytes.fromhex(case["stream"])},
        )
        for case in published("keystream")
        if case["family"] == family
    ]
