"""Code is tried as it is really used, and each way of using it can fail."""

import pytest
from helpers import need_program
from verify.students import check, hand_in, source

from salsalab.spec import chacha, salsa20

EXTENDED = """
def hsalsa(key, nonce):
    z = [littleendian(LAID(key, nonce)[i : i + 4]) for i in range(0, 64, 4)]
    for _ in range(10):
        z = doubleround(z)
    return b"".join(z[i].to_bytes(4, "little") for i in (0, 5, 10, 15, 6, 7, 8, 9))
LAID = lambda k, n: b"expa" + k[:16] + b"nd 3" + n + b"2-by" + k[16:] + b"te k"
def xsalsa(message, key, nonce):
    assert len(nonce) == 24 and len(key) == 32
    return salsa20_crypt(message, hsalsa(key, nonce[:16]), nonce[16:])
"""
SEEKABLE = """
class Stream:
    def __init__(self, key, nonce):
        self.key, self.nonce, self.at = key, nonce, 0
    def seek(self, position):
        self.at = position
    def apply(self, data):
        out = bytearray()
        for byte in data:
            if not out or self.at % 64 == 0:
                block = expand(self.key, self.nonce + (self.at // 64).to_bytes(8, "little"))
            out.append(byte ^ block[self.at % 64])
            self.at += 1
        return bytes(out)
"""


def with_more(folder, text, old="", new=""):
    assert old in text
    (folder / "salsa.py").write_text(source("spec.py") + text.replace(old, new))
    return check(folder / "salsa.py")


def test_the_subkey_is_the_specifications(tmp_path):
    exec(source("spec.py") + EXTENDED, names := {})
    assert names["hsalsa"](bytes(range(32)), bytes(16)) == salsa20.hsalsa20(
        bytes(range(32)), bytes(16)
    )
    report = with_more(tmp_path, EXTENDED)
    assert report.ok and not report.scope and {"xsalsa", "hsalsa"} <= set(report.passed), str(
        report
    )


@pytest.mark.parametrize(
    ("old", "new"), [("6, 7, 8, 9", "8, 9, 6, 7"), ("nonce[16:]", "nonce[:8]")]
)
def test_a_wrong_xsalsa20_fails_beside_a_right_salsa20(tmp_path, old, new):
    report = with_more(tmp_path, EXTENDED, old, new)
    assert "xsalsa" in [failure.function for failure in report.failures], str(report)


def test_xchacha20_and_its_subkey():
    def encrypt(message, key, nonce):
        subkey, blocks = chacha.hchacha20(key, nonce[:16]), range(len(message) // 64 + 1)
        stream = b"".join(chacha.keystream_block(subkey, nonce[16:], n) for n in blocks)
        return bytes(m ^ k for m, k in zip(message, stream))

    assert "24-byte nonce" in check(encrypt).call and check(encrypt).ok
    assert check(lambda key, nonce: chacha.hchacha20(key, nonce)).ok


@pytest.mark.parametrize(
    ("new", "status"),
    [("position", "pass"), ("position - position % 64", "wrong"), ("position % 2**20", "wrong")],
)
def test_an_offset_is_tested(tmp_path, new, status):
    report = with_more(tmp_path, SEEKABLE, "self.at = position", f"self.at = {new}")
    assert report.status == status and "Stream.seek(counter" in report.call, str(report)


def test_an_object_that_starts_again_gets_no_plain_pass(tmp_path):
    report = check(
        hand_in(
            tmp_path,
            "arrays.py",
            "def salsa20_crypt(message, key, nonce):\n    return",
            "_ = lambda: ",
        )
    )
    assert report.scope == "one message to an object", str(report)


@pytest.mark.parametrize(
    ("pointer", "causes"), [("*cipher", ["not-in-place"]), ("*restrict cipher", [])]
)
def test_c_is_tried_in_place_where_its_signature_allows(tmp_path, pointer, causes):
    need_program("cc")
    early = "cipher[done + j] = 0, cipher[done + j] = msg"
    path = hand_in(
        tmp_path,
        "macros.c",
        "cipher[done + j] = msg",
        early,
        "uint8_t *cipher,",
        f"uint8_t {pointer} ,",
    )
    assert check(path).causes == causes


def test_a_package_that_exports_its_class_from_within(tmp_path):
    (package := tmp_path / "cipher").mkdir()
    (package / "_inner.py").write_text(
        source("spec.py").partition("def salsa20_crypt")[0] + SEEKABLE
    )
    (package / "__init__.py").write_text("from ._inner import Stream\n")
    for submission in package, package / "__init__.py":
        assert "Stream.apply" in check(submission).passed


@pytest.mark.parametrize(
    ("old", "new", "causes"),
    [
        ("", "", []),
        ("i // 64", "0", ["counter-stands-still"]),
        ("<16I", ">16I", ["big-endian-output"]),
    ],
)
def test_a_script_that_prompts_is_judged_by_its_own_run(tmp_path, old, new, causes):
    script = source("transposing.py").partition("def salsa20_crypt")[0] + (
        'k = struct.unpack("<8I", bytes.fromhex(input("Key: ")))\n'
        'text = input("Text: ").encode()\n'
        "for i in range(0, len(text), 64):\n"
        "    x = [SIGMA[0], *k[:4], SIGMA[1], 7, 7, i // 64, 0, SIGMA[2], *k[4:], SIGMA[3]]\n"
        '    pad = struct.pack("<16I", *salsa20_core(x))\n'
        "    print([m ^ p for m, p in zip(text[i:], pad)])\n"
    ).replace(old, new)
    (tmp_path / "script.py").write_text(script)
    report = check(tmp_path / "script.py")
    assert report.causes == causes and report.scope == (None if causes else "its own run"), str(
        report
    )
