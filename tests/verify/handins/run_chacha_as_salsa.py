import struct


def encrypt(key, nonce, text):
    pad = b""
    for i in range(len(text) // 64 + 1):
        start = struct.unpack("<16I", b"expand 32-byte k" + key + i.to_bytes(8, "little") + nonce)
        w = list(start)
        for a, b, c, d in [
            (j, 4 + (j + s) % 4, 8 + (j + 2 * s) % 4, 12 + (j + 3 * s) % 4)
            for s in (0, 1)
            for j in range(4)
        ] * 10:
            for p, q, r, n in (a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7):
                w[p] = (w[p] + w[q]) & 0xFFFFFFFF
                w[r] = (r << n | r >> 32 - n) & 0xFFFFFFFF
        pad += struct.pack("<16I", *[(p + q) & 0xFFFFFFFF for p, q in zip(w, start)])
    return bytes(p ^ q for p, q in zip(text, pad))


import sys

for line in sys.stdin:
    f = line.replace("-", "").split(" ")
    key, nonce, text = (bytes.fromhex(f[i]) for i in (1, 2, 4))
    if len(key) != 32 or len(nonce) != 8 or f[3] != "0":
        print("? sizes", flush=True)
        continue
    print("=", encrypt(key, nonce, text).hex(), flush=True)
