import random
import struct

GROUPS = [
    (0, 4, 8, 12),
    (5, 9, 13, 1),
    (10, 14, 2, 6),
    (15, 3, 7, 11),
    (0, 1, 2, 3),
    (5, 6, 7, 4),
    (10, 11, 8, 9),
    (15, 12, 13, 14),
]
SIGMA = struct.unpack("<4I", b"expand 32-byte k")


def spin(v, n):
    return (v << n) & 0xFFFFFFFF | v >> 32 - n


def stir(w):
    for a, b, c, d in GROUPS * 10:
        w[b] ^= spin(w[a] + w[d], 7)
        w[c] ^= spin(w[b] + w[a], 9)
        w[d] ^= spin(w[c] + w[b], 13)
        w[a] ^= spin(w[d] + w[c], 18)


class Salsa20:
    def __init__(self, key, nonce):
        k, n = struct.unpack("<8I", bytes.fromhex(key)), struct.unpack("<2I", bytes.fromhex(nonce))
        t = [random.getrandbits(32) for _ in range(4)]
        self.start = [t[0], *k[:4], t[1], *n, 0, 0, t[2], *k[4:], t[3]]
        self.state = list(self.start)
        self.result = []
        self.rounds()

    def rounds(self):
        stir(self.state)
        for p, q in zip(self.state, self.start):
            self.result += struct.pack("<I", (p + q) & 0xFFFFFFFF)

    def encrypt(self, text):
        return bytes(self.result[i] ^ p for i, p in enumerate(text.encode())).hex()
