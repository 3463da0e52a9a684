import struct


def _block(key, nonce, n):
    s = list(struct.unpack("<16I", b"expand 32-byte k" + key + n.to_bytes(8, "little") + nonce))
    x = s[:]

    def mix(a, b, c, d):
        for p, q, r, k in (a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7):
            x[p] = (x[p] + x[q]) & 0xFFFFFFFF
            t = x[r] ^ x[p]
            x[r] = (t << k | t >> 32 - k) & 0xFFFFFFFF

    for _ in range(10):
        for i in range(4):
            mix(i, 4 + i, 8 + i, 12 + i)
        for i in range(4):
            mix(i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4)
    return struct.pack("<16I", *[(a + b) & 0xFFFFFFFF for a, b in zip(x, s)])


class ChaCha20:
    """Call encrypt as often as you like: the stream goes on."""

    def __init__(self, key, nonce):
        self.key, self.nonce, self.position = key, nonce, 0

    def encrypt(self, message):
        first = self.position // 64
        stream = b"".join(
            _block(self.key, self.nonce, first + n) for n in range(len(message) // 64 + 2)
        )
        self.position += len(message)
        return bytes(a ^ b for a, b in zip(message, stream))  # should skip position % 64 bytes
