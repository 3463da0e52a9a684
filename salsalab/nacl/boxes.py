"""Boxes, as PyNaCl has them: the nonce or a one-time public key, the tag, the ciphertext."""

import hashlib
import os
import sys
from typing import Any, Generic, Self, TypeVar

from salsalab.nacl.functions import (
    TAG_SIZE,
    CryptoError,
    KeyTypeError,
    box_after,
    box_after_nonce,
    crypto_box_beforenm,
    crypto_box_keypair,
    crypto_box_open,
    crypto_box_open_afternm,
    exactly,
)
from salsalab.nacl.keys import Encoder, Key, PrivateKey, PublicKey
from salsalab.toolchain.memory import byte_view

_NONCE_SIZE = 24
_Recipient = TypeVar("_Recipient", PublicKey, PrivateKey)


class EncryptedMessage(bytes):
    """The whole message, and its two parts."""

    _encoded_parts: tuple[bytes, bytes] | None = None

    def __hash__(self) -> int:
        return hash(bytes(self))  # as `blank_instance` requires

    @property
    def nonce(self) -> bytes:
        return self._encoded_parts[0] if self._encoded_parts else self[:_NONCE_SIZE]

    @property
    def ciphertext(self) -> bytes:
        """With the tag in front."""
        return self._encoded_parts[1] if self._encoded_parts else self[_NONCE_SIZE:]


class _Box(Key):
    NONCE_SIZE = _NONCE_SIZE
    MACBYTES = TAG_SIZE

    def encrypt(
        self, plaintext: Any, nonce: Any = None, encoder: Encoder | None = None
    ) -> EncryptedMessage:
        """With a random nonce, unless one is given. Never give the same one twice."""
        if nonce is None:
            nonce = os.urandom(_NONCE_SIZE)
        nonce = exactly(_NONCE_SIZE, nonce, "the nonce")
        message = box_after_nonce(EncryptedMessage, plaintext, nonce, self._key)
        if encoder is None:
            return message
        whole = bytes(message)
        message = EncryptedMessage(encoder.encode(whole))
        message._encoded_parts = encoder.encode(nonce), encoder.encode(whole[_NONCE_SIZE:])
        return message

    def decrypt(self, ciphertext: Any, nonce: Any = None, encoder: Encoder | None = None) -> bytes:
        """The plaintext, or CryptoError. Without `nonce`, the message must start with its own."""
        box = byte_view(encoder.decode(ciphertext) if encoder else ciphertext, "the ciphertext")
        if nonce is None:
            if len(box) < _NONCE_SIZE:
                raise CryptoError("the message is too short to hold a nonce: it has been cut")
            nonce, box = box[:_NONCE_SIZE], box[_NONCE_SIZE:]
        return crypto_box_open_afternm(box, nonce, self._key)


class SecretBox(_Box):
    """XSalsa20 and Poly1305 under a 32-byte key that both sides have."""

    KEY_SIZE = 32
    MESSAGEBYTES_MAX = 2 * sys.maxsize + 1 - TAG_SIZE  # a box's length must fit C's size_t


class Box(_Box):
    """A SecretBox whose key comes from one side's private key and the other's public key."""

    def __init__(self, private_key: PrivateKey, public_key: PublicKey) -> None:
        if not (isinstance(private_key, PrivateKey) and isinstance(public_key, PublicKey)):
            raise KeyTypeError(
                "a Box takes your PrivateKey and then the other side's PublicKey, "
                f"not {_kind(private_key)} and {_kind(public_key)}"
            )
        super().__init__(crypto_box_beforenm(bytes(public_key), bytes(private_key)))

    def shared_key(self) -> bytes:
        return self._key

    @classmethod
    def decode(cls, encoded: Any, encoder: Encoder | None = None) -> Self:
        """The box that has this shared key."""
        box = cls.__new__(cls)
        Key.__init__(box, encoded, encoder)
        return box


class SealedBox(Generic[_Recipient]):
    """A Box from a key pair that is used once, so it says nothing of who sent it.

    The recipient's PublicKey encrypts. Only their PrivateKey decrypts.
    """

    def __init__(self, recipient_key: _Recipient) -> None:
        if not isinstance(recipient_key, PublicKey | PrivateKey):
            raise KeyTypeError(
                "a SealedBox takes the recipient's PublicKey or PrivateKey, "
                f"not {_kind(recipient_key)}"
            )
        self._recipient: PublicKey | PrivateKey = recipient_key

    def __bytes__(self) -> bytes:
        """The recipient's public key, whichever key was given."""
        key = self._recipient
        return bytes(key.public_key if isinstance(key, PrivateKey) else key)

    def __str__(self) -> str:
        return repr(bytes(self))

    def encode(self, encoder: Encoder | None = None) -> bytes:
        return encoder.encode(bytes(self)) if encoder else bytes(self)

    def encrypt(self, plaintext: Any, encoder: Encoder | None = None) -> bytes:
        """The one-time public key, the tag and the ciphertext: 48 bytes more than the plaintext."""
        sender, secret = crypto_box_keypair()
        key = crypto_box_beforenm(bytes(self), secret)
        message = box_after(sender, plaintext, self._nonce(sender), key)
        return encoder.encode(message) if encoder else message

    def decrypt(self, ciphertext: Any, encoder: Encoder | None = None) -> bytes:
        """The plaintext, or CryptoError."""
        if not isinstance(self._recipient, PrivateKey):
            raise TypeError("to decrypt, make the SealedBox from the recipient's PrivateKey")
        view = byte_view(encoder.decode(ciphertext) if encoder else ciphertext, "the ciphertext")
        if len(view) < PublicKey.SIZE:
            raise CryptoError("the message is too short to hold a public key: it has been cut")
        sender, box = bytes(view[: PublicKey.SIZE]), view[PublicKey.SIZE :]
        return crypto_box_open(box, self._nonce(sender), sender, bytes(self._recipient))

    def _nonce(self, sender: bytes) -> bytes:
        # Both sides can work it out, so it is not sent. It is fresh because the sender's key is.
        return hashlib.blake2b(sender + bytes(self), digest_size=_NONCE_SIZE).digest()


def _kind(value: object) -> str:
    """With its module, because PyNaCl's keys have the same names as ours."""
    return f"{type(value).__module__}.{type(value).__name__}".removeprefix("builtins.")
