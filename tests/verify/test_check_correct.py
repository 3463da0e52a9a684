"""Correct code passes, whatever its style."""

import platform
import runpy
import subprocess
import types
from pathlib import Path

import pytest
from helpers import need, need_module, need_program
from verify.students import SUBMISSIONS, check, hand_in, source

x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="written for x86-64")
BOTH = {"salsa20_core", "salsa20_crypt"}
CRYPT = "def salsa20_crypt(message, key, nonce):\n"

# The program, then its edits: old, new, old, new...
# fmt: off
STYLES = {
    "in place, transposing, 32-byte keys only": ["transposing.py"],
    "a class and numpy": ["arrays.py"],
    "an array returned": ["arrays.py", "len(message)]).tobytes()", "len(message)])"],
    "a list returned": ["spec.py", "return bytes(out)", "return list(out)"],
    "32-byte keys assumed": ["spec.py", "if len(key) == 32:", "if True:"],
    "short keys padded": ["transposing.py", "assert len(key) == 32", "key = key.ljust(32, b'\\0')"],
    "a quarterround of four words": [
        "spec.py", "def quarterround(y)", "def quarterround(*y)", "round([", "round(*["],
    "an in-place doubleround": [
        "spec.py", "return rowround(columnround(x))", "x[:] = rowround(columnround(x))",
        "z = x\n", "z = list(x)\n", "z = doubleround(z)", "doubleround(z)"],
    "another meaning of littleendian": [
        "spec.py", "b[0] + (b[1] << 8) + (b[2] << 16) + (b[3] << 24)", "b.to_bytes(4, 'little')",
        "littleendian(data[i : i + 4])", "int.from_bytes(data[i : i + 4], 'little')"],
    "printing in Python": [
        "spec.py", "z = doubleround(z)", "z = doubleround(z); print('état', [hex(w) for w in z])"],
    "constants made by top-level statements": [
        "transposing.py", "COLUMNS = [", "COLUMNS = []\nfor i in range(4):\n"
        "    COLUMNS.append([(5 * i + 4 * j) % 16 for j in range(4)])\nUNUSED = ["],
    "a dataclass": [
        "arrays.py", "import numpy as np", "from __future__ import annotations\n"
        "import dataclasses\nimport numpy as np\n@dataclasses.dataclass\nclass Key:\n    k: bytes",
        "Salsa20(key, nonce)", "Salsa20(Key(key).k, nonce)"],
    "printing in C": [
        "macros.c", "counter++;", 'counter++; printf("%zu\\n", done); fputs("ok\\n", stderr);'],
    "a leak": ["macros.c", "uint32_t block[16];", "uint32_t *block = malloc(64);"],
    "a plain inline function": [
        "macros.c", "#define ROTL(a, b) (((a) << (b)) | ((a) >> (32 - (b))))",
        "inline uint32_t ROTL(uint32_t a, int b) { return a << b | a >> (32 - b); }"],
    "a function that shares its name with libc's": [
        "ecrypt.c", "static u32 rotate", "u32 rotate", "rotate", "step"],
    "a static core": ["macros.c", "void salsa20_core", "static void salsa20_core"],
    "ECRYPT": ["ecrypt.c"],
    "ECRYPT for 32-byte keys only": [
        "ecrypt.c", "kbits == 256 ? sigma : tau", "sigma", "if (kbits == 256) k", "k"],
}
# fmt: on
BENCHMARK = """
import os, sys, time
name = input("Your name: ")
key, nonce = os.urandom(32), os.urandom(8)
message = bytes(100 * 2**20)
start = time.time()
cipher = salsa20_crypt(message, key, nonce)
print(name, len(cipher) / (time.time() - start))
def main():
    assert salsa20_crypt(cipher, key, nonce) == message
main()
sys.exit(0)
"""


def assert_passes(submission, functions=(), **options):
    report = check(submission, **options)
    assert report.ok and report.status == "pass" and not report.causes, str(report)
    assert report.passed and set(functions) <= set(report.passed), str(report)
    return report


@pytest.mark.parametrize("style", STYLES)
def test_a_style_passes(tmp_path, style):
    assert_passes(hand_in(tmp_path, *STYLES[style]))


def test_every_function_of_the_specification_is_checked():
    inner = {"quarterround", "rowround", "columnround", "doubleround"}
    assert_passes(str(SUBMISSIONS / "spec.py"), BOTH | inner)


def test_c_with_a_main_passes_all_but_the_unreachable_carry(tmp_path):
    report = assert_passes(hand_in(tmp_path, "macros.c"), BOTH, patience=40)
    assert any("2^32" in line for line in report.untested)
    assert not any("4 MiB" in line for line in report.untested)
    assert [path.name for path in tmp_path.iterdir()] == ["macros.c"]


def test_numba():
    assert_passes(SUBMISSIONS / "jitted.py", {"salsa20_core"})


def test_a_script_with_a_prompt_and_a_benchmark(tmp_path):
    (tmp_path / "script.py").write_text(source("spec.py") + BENCHMARK)
    assert_passes(tmp_path / "script.py", BOTH)


def test_a_script_that_imports_its_neighbour(tmp_path):
    hand_in(tmp_path, "spec.py")
    (tmp_path / "main.py").write_text(
        f"import spec\n{CRYPT}    return spec.salsa20_crypt(message, key, nonce)\n"
    )
    assert_passes(tmp_path / "main.py", {"salsa20_crypt in main.py"})


def test_closures_made_at_the_top_level_of_a_file(tmp_path):
    body = source("transposing.py").replace("\n", "\n    ")
    (tmp_path / "factory.py").write_text(
        f"def make():\n    {body}\n    return salsa20_core, salsa20_crypt\n"
        "salsa20_core, salsa20_crypt = make()\n"
    )
    assert_passes(tmp_path / "factory.py", BOTH)


def test_a_closure_passed_as_a_function():
    cipher = runpy.run_path(str(SUBMISSIONS / "arrays.py"))["Salsa20"]

    def encrypt(message, key, nonce):
        return cipher(key, nonce).encrypt(message)

    assert_passes(encrypt)


def test_a_module():
    module = types.ModuleType("mine")
    exec(source("transposing.py"), vars(module))
    assert_passes(module, BOTH)


@x86
def test_nacl_with_intrinsics(tmp_path):
    assert_passes(hand_in(tmp_path, "nacl_sse2.c"), {"crypto_stream_salsa20_xor"}, patience=40)


@x86
def test_a_folder_with_assembly_and_its_own_header():
    need_program("cc")
    assert_passes(SUBMISSIONS / "assembly", {"salsa20_core"})


def test_a_shared_library(tmp_path):
    path, library = hand_in(tmp_path, "macros.c"), tmp_path / "libmine.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", path, "-o", library], check=True)
    assert_passes(library, BOTH)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"crypt": "crypto_stream_salsa208_xor", "rounds": 8},
        {"crypt": "crypto_stream_chacha20_xor", "family": "chacha"},
    ],
    ids=["salsa20", "salsa8", "chacha20"],
)
def test_libsodium(options):
    folders = [*Path("/usr/lib").glob("*-linux-*"), Path("/usr/lib64"), Path("/opt/homebrew/lib")]
    names = "libsodium.so*", "libsodium.dylib"
    found = sorted(path for folder in folders for name in names for path in folder.glob(name))
    need(found, "libsodium")
    assert_passes(found[-1], patience=40, **options)


def test_a_wrapper_of_pycryptodome():
    salsa = need_module("Crypto.Cipher.Salsa20")
    assert_passes(lambda message, key, nonce: salsa.new(key, nonce).encrypt(message), patience=40)


@pytest.mark.parametrize("name", ["transposing.py", "macros.c"])
def test_other_names(tmp_path, name):
    path = hand_in(tmp_path, name, "salsa20_core", "hash", "salsa20_crypt", "salsa20_crypt_v2")
    assert_passes(path, {"hash", "salsa20_crypt_v2"}, core="hash", crypt="salsa20_crypt_v2")


def test_flags_reach_the_compiler(tmp_path):
    path = hand_in(tmp_path, "macros.c", "#define ROUNDS 20", "")
    assert check(path).status == "could not check"
    assert_passes(path, BOTH, flags="-DROUNDS=20 -std=c99 -O3 -Wall -Werror")


@pytest.mark.parametrize(
    "program", [("spec.py", "range(10)", "range(4)"), ("macros.c", "ROUNDS 20", "ROUNDS 8")]
)
def test_eight_rounds(tmp_path, program):
    assert_passes(hand_in(tmp_path, *program), BOTH, rounds=8)


@pytest.mark.parametrize("name", ["chacha.py", "chacha.c"])
def test_chacha(tmp_path, name):
    assert_passes(hand_in(tmp_path, name), {"chacha20_core", "chacha20_crypt"}, family="chacha")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("latin-1", "\n")])
@pytest.mark.parametrize(
    ("name", "comment"), [("spec.py", "# coding: {}\n# Zoë\n"), ("macros.c", "/* Zoë */\n")]
)
def test_files_from_other_editors_under_awkward_names(tmp_path, name, comment, encoding, newline):
    path = tmp_path / "Zoë's week 3" / f"final (2) {name}"
    path.parent.mkdir()
    text = comment.format(encoding.removesuffix("-sig")) + source(name)
    path.write_text(text, encoding=encoding, newline=newline)
    assert_passes(path, BOTH)
