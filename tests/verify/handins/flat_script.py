import struct

key = bytes(range(32))
nonce = bytes(range(8))
plaintext = b"a short note"


def quarter_round(a, b, c, d):
    spin = lambda v, n: ((v & 0xFFFFFFFF) << n | (v & 0xFFFFFFFF) >> 32 - n) & 0xFFFFFFFF
    b ^= spin(a + d, 7)
    c ^= spin(b + a, 9)
    d ^= spin(c + b, 13)
    return a ^ spin(d + c, 18), b, c, d


t, k, n = (
    struct.unpack("<4I", b"expand 32-byte k"),
    struct.unpack("<8I", key),
    struct.unpack("<2I", nonce),
)
start = [t[0], *k[:4], t[1], 0, 0, *n, t[2], *k[4:], t[3]]
w = list(start)
for a, b, c, d in [
    (0, 4, 8, 12),
    (5, 9, 13, 1),
    (10, 14, 2, 6),
    (15, 3, 7, 11),
    (0, 1, 2, 3),
    (5, 6, 7, 4),
    (10, 11, 8, 9),
    (15, 12, 13, 14),
] * 10:
    w[a], w[b], w[c], w[d] = quarter_round(w[a], w[b], w[c], w[d])
pad = struct.pack("<16I", *[(p + q) & 0xFFFFFFFF for p, q in zip(w, start)])
ciphertext = bytes(p ^ q for p, q in zip(plaintext, pad))
print(ciphertext)
