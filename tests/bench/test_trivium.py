"""The example of ECRYPT's interface, against its specification and its published vectors."""

import ctypes
import random
import re
import shlex
from functools import reduce

import pytest
from helpers import ROOT, need, xor

from salsalab.toolchain.compiler import compile_c, have_compiler

EXAMPLE = ROOT / "native/examples/trivium"
HEADERS = ROOT / "salsalab/handin/c/ecrypt"
SOURCE = '#include "trivium.c"\nconst int context_size = sizeof(ECRYPT_ctx);\n'

pytestmark = pytest.mark.xdist_group("trivium")


def specified(key, iv, length):
    """De Cannière and Preneel's pseudo-code, in eSTREAM's final bit order."""

    def bits(data):
        return [int(bit) for bit in f"{int.from_bytes(data, 'little'):080b}"]

    s = [None, *bits(key), *[0] * 13, *bits(iv), *[0] * 4, *[0] * 108, 1, 1, 1]  # s[1] to s[288]
    z = []
    for _ in range(4 * 288 + 8 * length):
        t1 = s[66] ^ s[93]
        t2 = s[162] ^ s[177]
        t3 = s[243] ^ s[288]
        z.append(t1 ^ t2 ^ t3)
        t1 ^= (s[91] & s[92]) ^ s[171]
        t2 ^= (s[175] & s[176]) ^ s[264]
        t3 ^= (s[286] & s[287]) ^ s[69]
        s = [None, t3, *s[1:93], t1, *s[94:177], t2, *s[178:288]]
    return sum(bit << i for i, bit in enumerate(z[4 * 288 :])).to_bytes(length, "little")


@pytest.fixture(scope="module")
def trivium():
    need(have_compiler(), "a C compiler")
    flags = ["-O2", "-Wall", "-Wextra", "-Werror", f"-I{EXAMPLE}", f"-I{HEADERS}"]
    library = compile_c(SOURCE, shlex.join(flags))
    library.ECRYPT_init()
    return library


def start(trivium, key, iv):
    context = ctypes.create_string_buffer(ctypes.c_int.in_dll(trivium, "context_size").value)
    trivium.ECRYPT_keysetup(context, key, 80, 80)
    trivium.ECRYPT_ivsetup(context, iv)
    return context


def encrypt(trivium, context, message):
    out = ctypes.create_string_buffer(len(message) + 8)
    trivium.ECRYPT_encrypt_bytes(context, message, out, len(message))
    assert out.raw[-8:] == bytes(8), "wrote past the end"
    return out.raw[:-8]


@pytest.mark.parametrize("length", [0, 1, 7, 8, 9, 40, 63, 64, 65, 301])
def test_it_follows_the_specification(trivium, length):
    key, iv, message = map(random.Random(length).randbytes, (10, 10, length))
    expected = xor(message, specified(key, iv, length))
    assert encrypt(trivium, start(trivium, key, iv), message) == expected


def test_a_stream_continues_across_calls_and_restarts_with_an_iv(trivium):
    key, *ivs = map(random.Random(1).randbytes, (10, 10, 10))
    context = start(trivium, key, bytes(10))
    for iv in ivs:
        trivium.ECRYPT_ivsetup(context, iv)
        pieces = [encrypt(trivium, context, bytes(length)) for length in (8, 0, 24, 5)]
        assert b"".join(pieces) == specified(key, iv, 37)


def test_it_decrypts_in_place(trivium):
    key, iv, message = map(random.Random(2).randbytes, (10, 10, 21))
    text = ctypes.create_string_buffer(xor(message, specified(key, iv, 21)), 21)
    trivium.ECRYPT_decrypt_bytes(start(trivium, key, iv), text, text, 21)
    assert text.raw == message


def test_it_gives_the_published_vectors(trivium):
    _, *vectors = (EXAMPLE / "trivium.test-vectors").read_text("utf-8").split("vector#")
    assert len(vectors) == 3
    for vector in vectors:
        fields = re.findall(r"(\S+) =((?:\s+[0-9A-F]{20,})+)", vector)
        key, iv, *pieces, digest = (bytes.fromhex(value) for _, value in fields)
        spans = [[int(n) for n in re.findall(r"\d+", name)] for name, _ in fields[2:-1]]
        stream = encrypt(trivium, start(trivium, key, iv), bytes(spans[-1][1] + 1))
        assert [stream[first : last + 1] for first, last in spans] == pieces
        assert reduce(xor, (stream[i : i + 64] for i in range(0, len(stream), 64))) == digest
