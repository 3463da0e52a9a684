"""NaCl's boxes, used as PyNaCl's are, and RFC 8439's ChaCha20-Poly1305.

For study: real secrets belong in an audited library. Without the C library everything still
works, in Python whose timing depends on the keys.
"""

from salsalab.nacl.boxes import Box, EncryptedMessage, SealedBox, SecretBox
from salsalab.nacl.functions import (
    ChaCha20Poly1305,
    CryptoError,
    crypto_box,
    crypto_box_afternm,
    crypto_box_beforenm,
    crypto_box_keypair,
    crypto_box_open,
    crypto_box_open_afternm,
    poly1305,
    x25519,
)
from salsalab.nacl.keys import PrivateKey, PublicKey

__all__ = [
    "Box",
    "ChaCha20Poly1305",
    "CryptoError",
    "EncryptedMessage",
    "PrivateKey",
    "PublicKey",
    "SealedBox",
    "SecretBox",
    "crypto_box",
    "crypto_box_afternm",
    "crypto_box_beforenm",
    "crypto_box_keypair",
    "crypto_box_open",
    "crypto_box_open_afternm",
    "poly1305",
    "x25519",
]
