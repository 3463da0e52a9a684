"""Folders of C in ECRYPT's interface, in the states in which they are found."""

import shutil

import pytest
from helpers import ROOT, need_c_library

from salsalab import bench
from salsalab.toolchain.library import Unavailable

VECTORS = ROOT / "native/examples/trivium/trivium.test-vectors"
ENCRYPT = "void ECRYPT_encrypt_bytes(ECRYPT_ctx *ctx, const u8 *in, u8 *out, u32 length) {"


@pytest.fixture
def folder(tmp_path):
    need_c_library()
    return shutil.copytree(VECTORS.parent, tmp_path / "my cipher")


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_it_is_unchecked_unless_vectors_are_given(folder):
    [unchecked], [checked] = bench.yours(folder), bench.yours(folder / "trivium.c", vectors=VECTORS)
    frame = bench.scenarios([unchecked, checked], trials=3)
    assert list(frame["name"][:2]) == [
        "Trivium, my cipher -O2 (unchecked)",
        "Trivium, trivium.c -O2",
    ]
    assert set(frame["note"]) == {"80-bit key, 80-bit nonce"} and (frame["median"] > 0).all()


def test_included_files_a_main_and_a_second_version_in_a_zip(folder):
    (folder / "trivium.c").rename(folder / "body.c")
    (folder / "plain.c").write_text('#include "body.c"\n')
    (folder / "test.c").write_text("int main(void) { return 1; }\n")
    shutil.copytree(VECTORS.parent, folder / "fast")
    found = bench.yours(shutil.make_archive(folder, "zip", folder), ["-O0", "-O2"], vectors=VECTORS)
    labels = {entry.library.removeprefix("my cipher.zip ") for entry in found}
    assert labels == {f"{file} -O{n}" for file in ("plain.c", "fast/trivium.c") for n in (0, 2)}


def test_the_authenticated_interface_with_several_sizes(folder):
    header = (folder / "ecrypt-sync.h").rename(folder / "ecrypt-sync-ae.h")
    edit(folder / "trivium.c", "ecrypt-sync.h", header.name)
    for file in header, folder / "trivium.c":
        edit(file, "u32 iv_bits", "u32 iv_bits, u32 mac_bits")
        for name in "ctx", "keysetup", "ivsetup", "encrypt_bytes":
            edit(file, f"ECRYPT_{name}", f"ECRYPT_AE_{name}")
    edit(header, "MAXKEYSIZE 80", "MAXKEYSIZE 512\n#define ECRYPT_MAXMACSIZE 64")
    assert bench.yours(folder)[0].note == "256-bit key, 80-bit nonce"
    assert bench.yours(folder, vectors=VECTORS)[0].note == "80-bit key, 80-bit nonce"


@pytest.mark.parametrize(
    ("old", "new", "vectors", "words"),
    [
        ("S(171)", "S(170)", VECTORS, "fails its vectors"),
        (ENCRYPT, ENCRYPT + "if (length > 16) length = 16;", None, "unwritten"),
        (ENCRYPT, ENCRYPT + "if (length == 1500) length--;", VECTORS, "1,500 bytes wrongly"),
        (ENCRYPT, ENCRYPT + "if (length == 1500) __builtin_trap();", None, "crashed"),
    ],
)
def test_a_faulty_cipher_is_not_timed(folder, old, new, vectors, words):
    edit(folder / "trivium.c", old, new)
    with pytest.raises(bench.WrongOutput, match=words):
        bench.scenarios(bench.yours(folder, vectors=vectors), ["1500"], trials=3)


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("trivium.c", "S(171);", "S(171)", r"does not compile:\s+trivium.c"),
        ("trivium.c", "ECRYPT_ivsetup", "set_iv", "defines ECRYPT_ivsetup"),
        ("trivium.c", "void ECRYPT_keysetup", "void set_key", "ECRYPT_keysetup"),
        ("ecrypt-sync.h", "KEYSIZE(i) (80", "KEYSIZE(i) (128", "sizes that Trivium takes"),
    ],
)
def test_an_obstacle_is_named(folder, file, old, new, words):
    edit(folder / file, old, new)
    with pytest.raises((Unavailable, bench.WrongOutput), match=words):
        bench.yours(folder, vectors=VECTORS)


def test_vectors_are_refused_for_other_code():
    with pytest.raises(ValueError, match="ECRYPT's interface"):
        bench.yours(ROOT / "tests/verify/submissions/spec.py", vectors=VECTORS)
