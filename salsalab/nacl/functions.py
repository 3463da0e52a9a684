"""NaCl's six functions, with PyNaCl's order of arguments, and their relatives."""

import os
from collections.abc import Callable
from typing import Any

from salsalab import backends
from salsalab.nacl import in_c, in_python
from salsalab.spec.buffers import hex_hint
from salsalab.spec.x25519 import BASE_POINT
from salsalab.toolchain.memory import Bytes, Readable, blank_bytes, blank_instance, byte_view

TAG_SIZE = 16
_engine = in_c if "c-scalar" in backends.available_backends() else in_python


class CryptoError(Exception):
    """A message is forged, cut or under another key, or a key cannot be used."""


# Each of these is also the built-in error that PyNaCl's users catch for the same mistake.
class SizeError(CryptoError, ValueError):
    """A key, nonce or message has the wrong size."""


class KeyTypeError(CryptoError, TypeError):
    """A key is of the wrong kind."""


class PrivateKeySizeError(SizeError, TypeError):
    """A TypeError as in PyNaCl, and a ValueError like every other wrong size."""


class LowOrderError(CryptoError, RuntimeError):
    """A public key would give the same shared key to everyone."""


def exactly(size: int, value: Any, role: str, error: type[SizeError] = SizeError) -> bytes:
    data = value if type(value) is bytes else bytes(byte_view(value, role))
    if len(data) != size:
        raise error(f"{role} must have {size} bytes, not {len(data)}{hex_hint(data, size)}")
    return data


def poly1305(key: Any, message: Any) -> bytes:
    """The 16-byte tag. A key must serve for one message only."""
    return bytes(_engine.poly1305(exactly(32, key, "the key"), _readable(message)))


def x25519(scalar: Any, point: Any) -> bytes:
    """The bare function of RFC 7748, which returns zeros for a point of low order."""
    return bytes(_engine.x25519(exactly(32, scalar, "the scalar"), exactly(32, point, "the point")))


def crypto_box_keypair() -> tuple[bytes, bytes]:
    """A new public key and its secret key."""
    secret_key = os.urandom(32)
    return x25519(secret_key, BASE_POINT), secret_key


def crypto_box_beforenm(pk: Any, sk: Any) -> bytes:
    """The key that the owners of these two keys share."""
    key = _engine.shared_key(exactly(32, pk, "the public key"), exactly(32, sk, "the secret key"))
    if key is None:
        raise LowOrderError("the public key has low order, so anyone could work out the shared key")
    return bytes(key)


def crypto_box_afternm(message: Any, nonce: Any, k: Any) -> bytes:
    """The tag, then the ciphertext: 16 bytes more than the message. This is crypto_secretbox."""
    return box_after(b"", message, nonce, k)


def crypto_box_open_afternm(ciphertext: Any, nonce: Any, k: Any) -> bytes:
    secrets = exactly(24, nonce, "the nonce"), exactly(32, k, "the key")
    return _open(_engine.open_box, ciphertext, *secrets)


def crypto_box(message: Any, nonce: Any, pk: Any, sk: Any) -> bytes:
    """Both steps: from the owner of `sk` to the owner of `pk`."""
    return crypto_box_afternm(message, nonce, crypto_box_beforenm(pk, sk))


def crypto_box_open(ciphertext: Any, nonce: Any, pk: Any, sk: Any) -> bytes:
    return crypto_box_open_afternm(ciphertext, nonce, crypto_box_beforenm(pk, sk))


def box_after(prefix: bytes, message: Any, nonce: Any, key: Any) -> bytes:
    """`prefix` and then the box, without copying the box to put it there."""
    secrets = exactly(24, nonce, "the nonce"), exactly(32, key, "the key")
    return _seal(_engine.seal_box, prefix, _readable(message), *secrets)


def box_after_nonce(kind: type[Bytes], message: Any, nonce: bytes, key: bytes) -> Bytes:
    """The nonce and then the box, made in place as a `kind`. The nonce and key come checked."""
    message = message if type(message) is bytes else _readable(message)
    result, view = blank_instance(kind, 24 + TAG_SIZE + len(message))
    view[:24] = nonce
    _engine.seal_box(view[24:], message, nonce, key)
    return result


class ChaCha20Poly1305:
    """RFC 8439's authenticated encryption, used as the `cryptography` package's class is."""

    _MAX_LENGTH = 64 * (2**32 - 1)

    def __init__(self, key: Any) -> None:
        self._key = exactly(32, key, "the key")

    @staticmethod
    def generate_key() -> bytes:
        return os.urandom(32)

    def encrypt(self, nonce: Any, data: Any, associated_data: Any = None) -> bytes:
        """The ciphertext, then a tag that covers the associated data too."""
        message = _readable(data)
        rest = self._rest(len(message), nonce, associated_data)
        return _seal(_engine.seal_aead, b"", message, *rest)

    def decrypt(self, nonce: Any, data: Any, associated_data: Any = None) -> bytes:
        sealed = _readable(data)
        rest = self._rest(len(sealed) - TAG_SIZE, nonce, associated_data)
        return _open(_engine.open_aead, sealed, *rest)

    def _rest(self, length: int, nonce: Any, extra: Any) -> tuple[bytes, bytes, bytes]:
        if length > self._MAX_LENGTH:
            raise SizeError("the message is too long for a 32-bit counter: the limit is 256 GiB")
        extra = b"" if extra is None else byte_view(extra, "the associated data")
        return bytes(extra), exactly(12, nonce, "the nonce"), self._key


def _readable(data: Any) -> Readable:
    return data if isinstance(data, bytes) else byte_view(data, "the message")


def _seal(seal: Callable[..., None], prefix: bytes, message: Readable, *secrets: bytes) -> bytes:
    result = blank_bytes(len(prefix) + TAG_SIZE + len(message))
    result.write(prefix)
    seal(result.getbuffer()[len(prefix) :], message, *secrets)
    return result.getvalue()


def _open(unseal: Callable[..., bool], data: Any, *secrets: bytes) -> bytes:
    sealed = _readable(data)
    if len(sealed) < TAG_SIZE:
        raise CryptoError("the message is too short to hold a tag: it has been cut")
    result = blank_bytes(len(sealed) - TAG_SIZE)
    if unseal(result.getbuffer(), sealed, *secrets):
        return result.getvalue()
    *_, nonce, _key = secrets
    if sealed[: len(nonce)] == nonce:
        raise CryptoError(
            f"the message already starts with its nonce: pass message[{len(nonce)}:] with the "
            "nonce, or to a box, the whole message and no nonce"
        )
    raise CryptoError("the tag is wrong: the message was altered or cut, or the key is another")
