"""The files of `salsalab seal`: scrypt on a password, then a SecretBox. See docs/command.md.

`SealedBox`, which encrypts to a public key, is another thing, and is in `boxes.py`.
"""

import hashlib
import os
import struct
import unicodedata

from salsalab.nacl.boxes import SecretBox
from salsalab.nacl.functions import CryptoError, box_after

MAGIC = b"salsalab"
VERSION = 1
HEADER = struct.Struct("8s B B B B 16s")  # magic, version, log2 N, r, p, salt
OVERHEAD = HEADER.size + SecretBox.NONCE_SIZE + SecretBox.MACBYTES
MAX_PLAINTEXT = 1 << 30  # one tag covers it all, so it has to fit in memory
COST = 17, 8, 1  # 128 MiB
MAX_WORK = 1 << 23  # N r p: 1 GiB and a few seconds. The header is not to be trusted.


def seal(plaintext: bytes, password: str) -> bytes:
    header = HEADER.pack(MAGIC, VERSION, *COST, os.urandom(16))
    nonce = os.urandom(SecretBox.NONCE_SIZE)
    return box_after(header + nonce, plaintext, nonce, _key(password, header))


def unseal(sealed: bytes, password: str) -> bytes:
    box = SecretBox(_key(password, sealed))
    try:
        return box.decrypt(memoryview(sealed)[HEADER.size :])
    except CryptoError:
        raise CryptoError("the password is wrong, or the file is damaged") from None


def read_header(sealed: bytes) -> tuple[int, int, int, bytes]:
    """scrypt's N, r and p, and the salt."""
    if not sealed.startswith(MAGIC):
        raise CryptoError("this is not a file made by salsalab seal")
    if len(sealed) < HEADER.size:
        raise CryptoError("the file is damaged: it ends inside its header")
    _, version, log_n, r, p, salt = HEADER.unpack_from(sealed)
    if version != VERSION:
        raise CryptoError(
            f"the file is damaged, or from a newer salsalab: it says version {version}"
        )
    if not (0 < log_n < 16 * r and 0 < r * p << log_n <= MAX_WORK):
        raise CryptoError(
            f"the file is damaged, or asks too much of scrypt: N = 2**{log_n}, r = {r}, p = {p}, "
            "where N r p may be up to 2**23"
        )
    return 1 << log_n, r, p, salt


def _key(password: str, header: bytes) -> bytes:
    n, r, p, salt = read_header(header)
    # Systems differ on whether é is one character or two.
    typed = unicodedata.normalize("NFC", password).encode()
    try:
        return hashlib.scrypt(typed, salt=salt, n=n, r=r, p=p, maxmem=2**31 - 1, dklen=32)
    except ValueError as error:  # the cost has been checked, so OpenSSL could not allocate
        raise MemoryError(f"scrypt needs {128 * n * r >> 20} MiB") from error
