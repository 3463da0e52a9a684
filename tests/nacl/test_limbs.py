"""The C against Python's integers where carries go wrong, for every size of limb and lane."""

import ctypes
import platform
import random
import subprocess
from itertools import product

import pytest
from helpers import ROOT, need_program

from salsalab.spec.poly1305 import CLAMP, poly1305
from salsalab.spec.x25519 import P, x25519
from salsalab.vectors import published

BUILDS = {f"{bits}-bit limbs": [f"-DLIMB_BITS={bits}"] for bits in (8, 32, 64)}
BUILDS["all that this processor has"] = []
if platform.machine() == "x86_64":
    BUILDS["IFMA, emulated"] = ["-DSALSALAB_EMULATE_AVX512", "-Wno-psabi"]


@pytest.fixture(scope="module", params=BUILDS)
def library(request, tmp_path_factory):
    need_program("cc")
    path, native = tmp_path_factory.mktemp("limbs") / "limbs.so", ROOT / "native"
    sources = [*native.glob("poly1305*.c"), *native.glob("x25519*.c"), native / "cpu.c"]
    flags = ["-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", *BUILDS[request.param]]
    subprocess.run(["cc", *flags, *sources, "-o", path], check=True)
    built = ctypes.CDLL(str(path))
    built.salsalab_mask_cpu_features(0 if "limbs" in request.param else -1)
    return built


def near_carries(rng, bits, widths):
    """A number whose limbs, of one of these widths, are each 0, 1 or nearly all ones."""
    width = rng.choice(widths)
    limbs = [rng.choice([0, 1, -1, -1, -2, -5, -19]) % 2**width for _ in range(bits // width + 1)]
    return sum(limb << width * i for i, limb in enumerate(limbs)) % 2**bits


def tag(library, key, message):
    result = ctypes.create_string_buffer(16)
    library.salsalab_poly1305(result, ctypes.c_size_t(len(message)), message, key)
    return result.raw


def test_poly1305_gives_the_published_tags(library):
    for case in published("poly1305"):
        key, message = bytes.fromhex(case["key"]), bytes.fromhex(case["message"])
        assert tag(library, key, message).hex() == case["tag"], case["source"]


def test_poly1305_near_its_carries(library):
    rng = random.Random(0)

    def block():
        return near_carries(rng, 128, [8, 26, 32, 44, 64]).to_bytes(16, "little")

    for blocks in [*range(6)] * 100 + [*range(38, 140)] * 3:
        key = rng.choice([block(), b"\xff" * 16, b"\x01" + bytes(15)]) + block()
        message = rng.choice([b"\xff" * 16 * blocks, b"".join(block() for _ in range(blocks))])
        message += block()[: rng.randrange(16)]
        assert tag(library, key, message) == poly1305(key, message)


def test_poly1305_when_the_sum_lands_beside_the_prime(library):
    p, rng, tried = 2**130 - 5, random.Random(1), 0
    for target, blocks, _ in product(range(-6, 7), (1, 40, 72), range(24)):
        r, start = rng.getrandbits(128) & CLAMP, rng.randbytes(16 * blocks - 16)
        h = 0
        for at in range(0, len(start), 16):
            h = (h + int.from_bytes(start[at : at + 16] + b"\1", "little")) * r % p
        last = (target * pow(r, -1, p) - h - 2**128) % p
        if last < 2**128:
            key, tried = r.to_bytes(16, "little") + bytes(16), tried + 1
            expected = (target % p % 2**128).to_bytes(16, "little")
            assert tag(library, key, start + last.to_bytes(16, "little")) == expected
    assert tried > 100


def test_x25519_near_its_carries(library):
    rng, result = random.Random(2), ctypes.create_string_buffer(32)
    points = [*range(10), *range(P - 3, P + 19), 2**256 - 1]
    for u in points + [near_carries(rng, 256, [8, 32, 51, 64]) for _ in range(120)]:
        scalar = rng.choice([bytes(32), b"\xff" * 32, rng.randbytes(32)])
        library.salsalab_x25519(result, scalar, point := u.to_bytes(32, "little"))
        assert result.raw == x25519(scalar, point)
