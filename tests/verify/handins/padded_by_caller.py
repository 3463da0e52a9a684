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
    v &= 0xFFFFFFFF
    return (v << n | v >> 32 - n) & 0xFFFFFFFF


def stir(w):
    for a, b, c, d in GROUPS * 10:
        w[b] ^= spin(w[a] + w[d], 7)
        w[c] ^= spin(w[b] + w[a], 9)
        w[d] ^= spin(w[c] + w[b], 13)
        w[a] ^= spin(w[d] + w[c], 18)


def lay_out(key, nonce, counter):
    k, n = struct.unpack("<8I", key), struct.unpack("<2I", nonce)
    return [
        SIGMA[0],
        *k[:4],
        SIGMA[1],
        *n,
        counter & 0xFFFFFFFF,
        counter >> 32,
        SIGMA[2],
        *k[4:],
        SIGMA[3],
    ]


def salsa_block(key, nonce, counter):
    start = lay_out(key, nonce, counter)
    w = list(start)
    stir(w)
    return struct.pack("<16I", *[(p + q) & 0xFFFFFFFF for p, q in zip(w, start)])


class Box:
    def __init__(self, key):
        self._key, self._nonce = key, bytes(8)

    def _encrypt_words(self, words):
        out = []
        for i in range(len(words) // 16):
            pad = struct.unpack("<16I", salsa_block(self._key, self._nonce, i))
            out += [p ^ q for p, q in zip(words[16 * i :], pad)]
        return out

    def seal(self, text):
        raw = (text + " " * (-len(text) % 64)).encode("ascii")
        return self._encrypt_words([int(raw[i : i + 4].hex(), 16) for i in range(0, len(raw), 4)])
