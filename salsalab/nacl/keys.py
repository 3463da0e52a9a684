"""Keys, as PyNaCl has them."""

import hashlib
import hmac
import os
from typing import Any, Protocol, Self

from salsalab.nacl.functions import KeyTypeError, PrivateKeySizeError, SizeError, exactly, x25519
from salsalab.spec.x25519 import BASE_POINT
from salsalab.toolchain.memory import byte_view


class Encoder(Protocol):
    """Such as PyNaCl's HexEncoder."""

    def encode(self, data: bytes, /) -> bytes: ...
    def decode(self, data: Any, /) -> bytes: ...


def _key_bytes(value: Any, encoder: Encoder | None, role: str, error: type[SizeError]) -> bytes:
    decoded = encoder.decode(value) if encoder else value
    try:
        view = byte_view(decoded, role)
    except TypeError as refusal:
        raise KeyTypeError(*refusal.args) from None
    return exactly(Key.SIZE, view, role, error)


class Key:
    """32 bytes, which `bytes(key)` gives back and `repr` does not show."""

    SIZE = 32

    def __init__(self, key: Any, encoder: Encoder | None = None) -> None:
        self._key = _key_bytes(key, encoder, "the key", SizeError)

    def __bytes__(self) -> bytes:
        return self._key

    def encode(self, encoder: Encoder | None = None) -> bytes:
        return encoder.encode(self._key) if encoder else self._key

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and hmac.compare_digest(self._key, other._key)

    def __hash__(self) -> int:
        return hash(self._key)


class PublicKey(Key):
    """A point of Curve25519, to be given to others."""

    def __init__(self, public_key: Any, encoder: Encoder | None = None) -> None:
        super().__init__(public_key, encoder)

    def __str__(self) -> str:
        return repr(self._key)


class PrivateKey(Key):
    """A secret scalar, with its `public_key`."""

    SEED_SIZE = 32

    def __init__(self, private_key: Any, encoder: Encoder | None = None) -> None:
        self._key = _key_bytes(private_key, encoder, "the key", PrivateKeySizeError)
        self.public_key = PublicKey(x25519(self._key, BASE_POINT))

    def __eq__(self, other: object) -> bool:
        # X25519 overwrites five bits of a scalar, so different bytes can be the same key.
        return isinstance(other, type(self)) and self.public_key == other.public_key

    def __hash__(self) -> int:
        return hash(self.public_key)

    @classmethod
    def generate(cls) -> Self:
        return cls(os.urandom(cls.SIZE))

    @classmethod
    def from_seed(cls, seed: Any, encoder: Encoder | None = None) -> Self:
        """The key that libsodium derives from these 32 bytes."""
        seed = _key_bytes(seed, encoder, "the seed", PrivateKeySizeError)
        return cls(hashlib.sha512(seed).digest()[: cls.SIZE])
