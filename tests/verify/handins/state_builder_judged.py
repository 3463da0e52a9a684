import struct


def spin(v, n):
    return (v << n | v >> 32 - n) & 0xFFFFFFFF


def quarter_round(a, b, c, d):
    for p, q in (16, 12), (8, 7):
        a = (a + b) & 0xFFFFFFFF
        d = spin(d ^ a, p)
        c = (c + d) & 0xFFFFFFFF
        b = spin(b ^ c, q)
    return a, b, c, d


def salsa_hash(state):
    w = list(state)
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
    return [(p + q) & 0xFFFFFFFF for p, q in zip(w, state)]


def generate_key_words(key, nonce, counter):
    t = struct.unpack("<4I", b"expand 32-byte k")
    return [
        t[0],
        *struct.unpack("<8I", key),
        t[1],
        t[2],
        counter & 0xFFFFFFFF,
        counter >> 32,
        *struct.unpack("<2I", nonce),
        t[3],
    ]


def encrypt(message, key, nonce):
    pad = b"".join(
        struct.pack("<16I", *salsa_hsh(generate_key_words(key, nonce, i)))
        for i in range(len(message) // 64 + 1)
    )
    return bytes(p ^ q for p, q in zip(message, pad))
