"""Every backend against the definition, the published values and other libraries."""

import hashlib
import random
import subprocess
import sys
from functools import cache
from itertools import product

import numpy as np
import pytest
from helpers import EVERY_BACKEND, need, need_c_library, need_module, xor

import salsalab
from salsalab import analysis, bench
from salsalab.spec import Variant, chacha, salsa20
from salsalab.stream import CIPHERS
from salsalab.verify import known_answers
from salsalab.verify.known import published

KEY, NONCE = bytes(range(1, 33)), bytes(range(101, 109))
MESSAGE = random.Random(0).randbytes(2**21 + 200)
# Around one block, and around one, two and three batches of every width.
LENGTHS = sorted(
    {0, 1, *(64 * n + d for n in (1, 2, 4, 8, 16, 24, 32, 48, 64) for d in (-1, 0, 1))}
)
every_backend = pytest.mark.parametrize(("family", "backend"), EVERY_BACKEND)


@cache
def reference(family, rounds, key, counter, length):
    stream = Variant(family, rounds).keystream(key, NONCE, length, counter)
    return xor(MESSAGE[:length], stream)


@every_backend
@pytest.mark.parametrize("rounds", [2, 8, 12, 20, 22])
def test_key_sizes_counters_and_boundary_lengths(family, backend, rounds):
    counters = [0, 255, 2**32 - 3, 2**32, 2**63 + 2**31 - 2, 2**64 - 65]
    lengths = [*LENGTHS[:8], LENGTHS[-1]] if backend == "python" else LENGTHS
    for key, counter, length in product([KEY, KEY[:16]], counters, lengths):
        cipher = CIPHERS[family](key, NONCE, rounds=rounds, counter=counter, backend=backend)
        expected = reference(family, rounds, key, counter, LENGTHS[-1])[:length]
        assert cipher.encrypt(MESSAGE[:length]) == expected, (len(key), counter, length)


@every_backend
def test_the_counter_carries_in_every_lane(family, backend):
    expected = Variant(family, 8).keystream(KEY, NONCE, 64 * 70, 2**32 - 33)
    for before in range(1, 34):
        cipher = CIPHERS[family](KEY, NONCE, rounds=8, counter=2**32 - before, backend=backend)
        assert cipher.keystream(64 * (before + 37)) == expected[64 * (33 - before) :]


@every_backend
def test_published_keystreams(family, backend):
    assert {case.mismatch(backend) for case in known_answers(family)} == {None}


@pytest.mark.parametrize("backend", [b for b in salsalab.available_backends() if b != "python"])
def test_published_digests_of_four_mebibytes(backend):
    for case in published("digest"):
        key, nonce = bytes.fromhex(case["key"]), bytes.fromhex(case["nonce"])
        cipher = salsalab.Salsa20(key, nonce, rounds=case["rounds"], backend=backend)
        assert hashlib.sha256(cipher.keystream(case["length"])).hexdigest() == case["sha256"]


@pytest.mark.parametrize("backend", salsalab.available_backends())
def test_a_short_key_is_not_that_key_doubled_and_the_counter_is_little_endian(backend):
    def start(key, counter=0):
        return salsalab.Salsa20(key, bytes(8), counter=counter, backend=backend).keystream(8).hex()

    assert start(bytes(range(16))) == "2dd5c3f7ba2b20f7"
    assert start(bytes(range(16)) * 2) == "6055abb1a80732d9"
    blocks = [start(b"\x80" + bytes(31), counter)[:8] for counter in (0, 1, 3)]
    assert blocks == ["e3be8fdd", "8da2b74e", "57be81f4"]


@every_backend
@pytest.mark.parametrize("rounds", [8, 20])
def test_a_long_nonce_derives_its_key_with_the_same_rounds(family, backend, rounds):
    nonce = bytes(range(24))
    subkey = (salsa20.hsalsa20 if family == "salsa" else chacha.hchacha20)(KEY, nonce[:16], rounds)
    cipher = CIPHERS[family](KEY, nonce, rounds=rounds, counter=7, backend=backend)
    assert cipher.keystream(200) == Variant(family, rounds).keystream(subkey, nonce[16:], 200, 7)
    assert cipher.nonce == nonce


@every_backend
def test_any_split_in_place_at_any_alignment_equals_one_call(family, backend):
    rng = random.Random(1)
    cipher = CIPHERS[family](KEY, NONCE, rounds=8, counter=2**32 - 30, backend=backend)
    view, at = memoryview(bytearray(b"<" + MESSAGE[:6000] + b">")), 1
    while at < 6001:
        piece = view[at : min(at + rng.choice([0, 1, 5, 63, 64, 65, 700, 2100]), 6001)]
        assert cipher.encrypt(piece, output=piece) is None
        at += len(piece)
    assert view == b"<" + reference(family, 8, KEY, 2**32 - 30, 6000) + b">"


@pytest.mark.parametrize(
    ("family", "backend", "nonce_size", "blocks"),
    [(*pair, 8, 2**64) for pair in EVERY_BACKEND]
    + [(*pair, 12, 2**32) for pair in EVERY_BACKEND if pair[0] == "chacha"],
)
def test_the_last_block_works_and_one_byte_more_changes_nothing(
    family, backend, nonce_size, blocks
):
    nonce, module = MESSAGE[:nonce_size], salsa20 if family == "salsa" else chacha
    cipher = CIPHERS[family](KEY, nonce, counter=blocks - 3, backend=backend)
    output = bytearray(193)
    with pytest.raises(ValueError, match="192 are left"):
        cipher.encrypt(bytes(193), output)
    assert output == bytes(193) and cipher.tell() == 64 * (blocks - 3)
    assert cipher.keystream(192)[128:] == module.keystream_block(KEY, nonce, blocks - 1)
    assert cipher.encrypt(b"") == b""
    with pytest.raises(ValueError, match="counter runs out"):
        cipher.keystream(1)


@every_backend
def test_agrees_with_pycryptodome(family, backend):
    peer = need_module("Crypto.Cipher." + {"salsa": "Salsa20", "chacha": "ChaCha20"}[family])
    forms = {"salsa": [(16, 8), (32, 8)], "chacha": [(32, 8), (32, 12), (32, 24)]}[family]
    message = MESSAGE[:3000] if backend == "python" else MESSAGE
    for key_size, nonce_size in forms:
        key, nonce = MESSAGE[:key_size], MESSAGE[-nonce_size:]
        expected = peer.new(key=key, nonce=nonce).encrypt(message)
        assert CIPHERS[family](key, nonce, backend=backend).encrypt(message) == expected


@every_backend
@pytest.mark.parametrize("rounds", [8, 12, 20])
def test_agrees_with_every_peer(family, backend, rounds):
    missing = bench.missing_libraries(family, rounds)
    message = MESSAGE[:5000]
    ours = CIPHERS[family](KEY, NONCE, rounds=rounds, backend=backend).encrypt(message)
    assert ours == reference(family, rounds, KEY, 0, 5000)
    for peer in bench.libraries(family, rounds):
        theirs = bytearray(len(message))
        peer.encrypt(KEY, NONCE, message, theirs)
        assert ours == theirs, peer.name
    need(not missing, missing)


@every_backend
def test_packets_equal_one_cipher_each(family, backend):
    rng, cipher = np.random.default_rng(0), CIPHERS[family]
    forms = [(32, 8), (16, 8), (32, 24), *([(32, 12)] if family == "chacha" else [])]
    shapes = [(0, 40), (3, 0), (1, 1), (35, 40), (16, 64), (17, 200)]
    shapes += [] if backend == "python" else [(17, 4200)]
    for (key_size, nonce_size), (count, length) in product(forms, shapes):
        keys, nonces, packets = (
            rng.integers(0, 256, (count, size), np.uint8) for size in (key_size, nonce_size, length)
        )
        result = cipher.encrypt_packets(keys, nonces, packets, rounds=8, backend=backend)
        assert result.shape == packets.shape and result.dtype == np.uint8
        for key, nonce, packet, row in zip(keys, nonces, packets, result):
            assert row.tobytes() == cipher(key, nonce, rounds=8).encrypt(packet)


def test_the_c_library_offers_what_the_processor_has():
    need_c_library()
    flags = need_module("cpuinfo").get_cpu_info().get("flags", [])
    vectors = {"c-avx512": "avx512f", "c-avx2": "avx2", "c-sse2": "sse2", "c-neon": "asimd"}
    expected = [name for name, flag in vectors.items() if flag in flags]
    assert set(expected) <= set(salsalab.available_backends())
    if expected:
        assert salsalab.Salsa20(KEY, NONCE).backend == expected[0]


@pytest.mark.parametrize(
    ("cipher", "backend", "why"),
    [
        (salsalab.Salsa20, "fortran", "no backend of that name"),
        (salsalab.Salsa20, "c-avx2-rows", "does not implement Salsa20"),
        (salsalab.ChaCha20, "c-transpose", "does not implement ChaCha20"),
        *[(salsalab.Salsa20, *missing) for missing in salsalab.missing_backends().items()],
    ],
)
def test_a_named_backend_never_falls_back(cipher, backend, why):
    with pytest.raises(ValueError, match=f"{why}.*These run here: python, bigint"):
        cipher(KEY, NONCE, backend=backend)


def test_encrypting_in_c_imports_nothing_heavy():
    need_c_library()
    script = (
        "import sys, salsalab; salsalab.available_backends();"
        "salsalab.Salsa20(bytes(32), bytes(8)).encrypt(b'x'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "numba", "sympy", "matplotlib", "pandas"} & set(loaded)


@pytest.mark.slow
@pytest.mark.parametrize("lanes", [4, 32])
def test_numba_is_right_at_the_widths_of_other_processors(lanes):
    script = f"""
import salsalab.backends.llvm
salsalab.backends.llvm.LANES = {lanes}
from salsalab.analysis import Variant, bias
from salsalab.verify import self_test
assert not [outcome.failures for outcome in self_test("numba") if outcome.failures]
print(bias(Variant("salsa", 4), [(7, 31)], [(1, 14)], 10_001))
"""
    expected = analysis.bias(Variant("salsa", 4), [(7, 31)], [(1, 14)], 10_001)
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == f"{expected}\n"
