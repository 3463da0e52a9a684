import struct

M = 0xFFFFFFFF


def rotl(x, n):
    return ((x << n) | (x >> (32 - n))) & M


def quarterround(a, b, c, d):
    b ^= rotl((a + d) & M, 7)
    c ^= rotl((b + a) & M, 9)
    d ^= rotl((c + b) & M, 13)
    a ^= rotl((d + c) & M, 18)
    return a, b, c, d


G = [
    (0, 4, 8, 12),
    (5, 9, 13, 1),
    (10, 14, 2, 6),
    (15, 3, 7, 11),
    (0, 1, 2, 3),
    (5, 6, 7, 4),
    (10, 11, 8, 9),
    (15, 12, 13, 14),
]


def core(s):
    x = list(s)
    for _ in range(10):
        for a, b, c, d in G:
            x[a], x[b], x[c], x[d] = quarterround(x[a], x[b], x[c], x[d])
    return [(p + q) & M for p, q in zip(x, s)]


def block(key, nonce, counter):
    c = struct.unpack("<4I", b"expand 32-byte k")
    k = struct.unpack("<8I", key)
    n = struct.unpack("<2I", nonce)
    s = [c[0], *k[:4], c[1], *n, counter & 0xFFFF, 0, c[2], *k[4:], c[3]]
    return struct.pack("<16I", *core(s))


def encrypt(key, nonce, message):
    out = bytearray()
    for i in range(0, len(message), 64):
        out += bytes(m ^ k for m, k in zip(message[i : i + 64], block(key, nonce, i // 64)))
    return bytes(out)
