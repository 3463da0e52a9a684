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


def salsa_block(state):
    w = list(state)
    stir(w)
    return w


def make_keystream(before, after):
    return [(p + q) & 0xFFFFFFFF for p, q in zip(before, after)]


def main():
    k, n = (
        struct.unpack("<8I", bytes.fromhex(input())),
        struct.unpack("<2I", bytes.fromhex(input())),
    )
    state = [SIGMA[0], *k[:4], SIGMA[1], *n, 0, 0, SIGMA[2], *k[4:], SIGMA[3]]
    print(struct.pack("<16I", *make_keystream(state, salsa_block(state))).hex())
