"""The C on its own: under sanitizers and Valgrind, with features masked, and on other machines."""

import ctypes
import platform
import subprocess
import zlib
from functools import cache
from pathlib import Path

import pytest
from helpers import ROOT, need, need_c_library, need_program

import salsalab
from salsalab.nacl import in_python
from salsalab.spec import salsa20, to_bytes
from salsalab.spec.x25519 import BASE_POINT, x25519
from salsalab.stream import CIPHERS
from salsalab.toolchain.compiler import assembly, inner_loops
from salsalab.toolchain.library import library

STRICT = "-std=c11 -O2 -Wall -Wextra -Wpedantic -Wshadow -Wvla -Werror"
SANITIZE = "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all"
SSE2, AVX2, AVX512, QUICK_VECTORS, IFMA, ADX = 1, 2, 4, 8, 16, 32
# The tests of one file go to one worker, which can then reuse its builds.
pytestmark = pytest.mark.xdist_group("native")


def secret(size):
    return bytes((size + 7 * i * i) % 251 for i in range(size))


def encrypt(family, key, nonce, message, **options):
    return CIPHERS[family](key, nonce, backend="bigint", **options).encrypt(message)


@cache
def expected_checksum(family):
    """What driver.c does, done without the C library."""
    if family == "nacl":
        return expected_boxes()
    lengths = [0, 1, 63, 64, 65, 128, 255, 256, 513, 1023, 1024, 2048, 3137, 5000]
    counters, outputs = [0, 0xFFFFFFFF, 0xFFFFFFDF, 0x80000000FFFFFFFB], []
    for i in range(12 * len(lengths)):
        inputs = secret(32 if i % 5 else 16), secret(8), secret(lengths[i // 12])
        outputs.append(encrypt(family, *inputs, rounds=(2, 8, 20)[i % 3], counter=counters[i % 4]))
    for nonce_size in (8,) if family == "salsa" else (8, 12):
        for count, length in [(1, 40), (16, 1), (32, 40), (37, 130)]:
            for i in range(count):
                inputs = [secret(n * count)[n * i :][:n] for n in (32, nonce_size, length)]
                outputs.append(encrypt(family, *inputs, rounds=12))
    return f"{zlib.crc32(b''.join(outputs)):08x}"


def expected_boxes():
    key, nonce = in_python.shared_key(x25519(secret(32), BASE_POINT), secret(32)), secret(24)
    outputs = []
    for i, length in enumerate([0, 1, 32, 33, 131, 640, 1500, 4099]):
        box, sealed = (memoryview(bytearray(length + 16)) for _ in range(2))
        in_python.seal_box(box, secret(length), nonce, key)
        in_python.seal_aead(sealed, secret(length), secret(700)[: 100 * i], nonce[:12], key)
        outputs += [box, sealed, secret(length)]
    return f"{zlib.crc32(b''.join(outputs)):08x}"


def expected_course():
    words = [0x01020304 * (i + 1) for i in range(16)]
    nonce = bytes.fromhex("8877665544332211")
    checksum = zlib.crc32(encrypt("salsa", to_bytes(words[:8]), nonce, secret(1000)))
    return [f"{word:08x}" for word in (*salsa20.core(words)[::15], checksum)]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @cache
    def compile_driver(compiler, flags=""):
        need_program(compiler)
        program = tmp_path_factory.mktemp("native") / "driver"
        sources = [Path(__file__).with_name("driver.c"), *(ROOT / "native").glob("*.c")]
        options = f"{STRICT} {flags}".split()
        subprocess.run(
            [compiler, *options, "-I", ROOT / "native", *sources, "-o", program], check=True
        )
        return program

    return compile_driver


def run_and_check(*command):
    """Checks every kernel that ran. Returns the default one, and the names of all."""
    lines = subprocess.check_output(list(map(str, command)), text=True).splitlines()
    (_, default), (_, *course), *kernels = map(str.split, lines)
    assert course == expected_course()
    for family, name, checksum in kernels:
        assert checksum == expected_checksum(family), (family, name)
    return default, {name for _, name, _ in kernels}


def need_x86():
    if platform.machine() != "x86_64":
        pytest.skip("needs Linux on x86-64")


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("cc", ""),
        *(
            pytest.param(*each, marks=pytest.mark.slow)
            for each in [("clang", ""), ("cc", SANITIZE)]
        ),
    ],
)
def test_every_kernel_from_plain_c(build, compiler, flags):
    need_c_library()
    _, names = run_and_check(program := build(compiler, flags))
    installed = {*salsalab.available_backends(), *salsalab.available_backends("chacha")}
    assert {f"c-{name}" for name in names} == {name for name in installed if name[:2] == "c-"}
    # Without the hint, the kernels interleave two batches, as they do on a Zen 5.
    assert run_and_check(program, 31 - QUICK_VECTORS)[1] == names


@pytest.mark.slow
@pytest.mark.parametrize("mask", range(64))
def test_every_subset_of_features_with_sixteen_lanes_emulated(build, mask):
    need_x86()
    need("c-avx2" in salsalab.available_backends(), "a processor with AVX2")
    program = build("gcc", "-O1 -DSALSALAB_EMULATE_AVX512 -Wno-psabi -fsanitize=address")
    default, names = run_and_check(program, mask)
    allowed = [n for n, bit in {"avx512": AVX512, "avx2": AVX2, "sse2": SSE2}.items() if mask & bit]
    assert {name.split("-")[0] for name in names} == {*allowed, "scalar", "transpose"}
    assert default == [*allowed, "scalar"][0]


@pytest.mark.parametrize(
    ("xcr0", "features"),
    [
        (0xE7, SSE2 | AVX2 | AVX512 | IFMA),
        (0x67, SSE2 | AVX2),
        (0x07, SSE2 | AVX2),
        (0x03, SSE2),
        (0, SSE2),
    ],
)
def test_wide_registers_need_the_operating_system_too(xcr0, features):
    need_c_library()
    zen5, everything = 0x00B00F21, ctypes.c_uint32(0xFFFFFFFF)
    assert library().salsalab_x86_features(zen5, everything, everything, xcr0) == features | ADX


@pytest.mark.slow
@pytest.mark.parametrize(
    ("compiler", "flags", "emulator", "default"),
    [
        ("aarch64-linux-gnu-gcc", "-static", "qemu-aarch64", "neon"),
        ("arm-linux-gnueabihf-gcc", "-static", "qemu-arm", "scalar"),
        ("arm-linux-gnueabihf-gcc", "-static -mfpu=neon", "qemu-arm", "neon"),
        ("s390x-linux-gnu-gcc", "-static", "qemu-s390x", "scalar"),
        ("cc", "", "qemu-x86_64 -cpu Nehalem", "sse2"),
        ("cc", "", "qemu-x86_64 -cpu Haswell", "avx2"),
        ("cc", "", "qemu-x86_64 -cpu Haswell,-xsave", "sse2"),
    ],
)
def test_other_machines(build, compiler, flags, emulator, default):
    need_x86()
    need_program(emulator.split()[0])
    assert run_and_check(*emulator.split(), build(compiler, flags))[0] == default


@pytest.mark.slow
@pytest.mark.parametrize(
    ("compiler", "flags"), [("gcc", ""), ("clang", "-gdwarf-4"), ("gcc", "-O1 -DLIMB_BITS=8")]
)
def test_no_branch_or_address_depends_on_a_secret(build, compiler, flags):
    need_program("valgrind")
    valgrind = [
        "valgrind",
        "--quiet",
        "--error-exitcode=9",
        build(compiler, f"-DWITH_VALGRIND {flags}"),
    ]
    for features in (0, SSE2 | AVX2, SSE2 | AVX2 | QUICK_VECTORS)[: 1 if "LIMB" in flags else 3]:
        assert "scalar" in run_and_check(*valgrind, features)[1]
    control = subprocess.run([*valgrind, "0", "leak"], capture_output=True, text=True)
    assert control.returncode == 9 and "depends on uninitialised" in control.stderr


def test_gcc_keeps_no_loop_over_the_two_batches(monkeypatch):
    """Such a loop sends every vector through memory, and costs up to a quarter of the speed."""
    need_program("gcc")
    need(platform.machine() == "x86_64", "a compiler for x86-64")
    monkeypatch.setenv("CC", "gcc")
    functions = assembly(ROOT / "native/avx512.c")
    for stem in "salsa_interleaved", "chacha_interleaved":
        [name] = [name for name in functions if name.startswith(stem)]  # GCC may add a suffix
        [only_inner_loop] = inner_loops(functions[name])
        assert any("vprol" in line for line in only_inner_loop)
