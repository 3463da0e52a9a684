"""The checker finds the call in code as people write it, and judges only what it could call."""

import re
import shutil
import textwrap
import zipfile

import pytest
from verify.students import SUBMISSIONS, check, hand_in, source

from salsalab.handin.c.build import filling
from salsalab.spec import Variant

CRYPT = "def salsa20_crypt(message, key, nonce):"
# What the report must say of the call, and a function to stand in for ours, which is now `_go`.
# fmt: off
INTERFACES = {
    "key as hex": "def enc(iv, key, text):\n"
        "    return _go(text.encode(), *map(bytes.fromhex, (key, iv))).hex()",
    "key as text": "def enc(key, nonce, msg):\n"
        "    return list(_go(msg, key.encode(), nonce.encode()))",
    "read big-endian throughout": "def enc(data, key, nonce):\n"
        "    return _go(data, key.to_bytes(32), nonce.to_bytes(8))",
    "key as words": "def enc(key, nonce, m):\n"
        "    return _go(m, struct.pack('<8I', *key), struct.pack('<2I', *nonce))",
    "enc(nonce, message, key)": "def enc(a, b2, z):\n    return _go(b2, z, a)",
    "stream(key, nonce, length)": "def stream(key, nonce, size):\n"
        "    return _go(bytes(size), key, nonce)",
    "enc(key, message)": "from os import urandom\ndef enc(key, data):\n"
        "    iv = urandom(8)\n    return iv + _go(data, key, iv)",
    "set KEY(key), then set NONCE(nonce)": "KEY, NONCE = bytes(32), bytes(8)\n"
        "def enc(data):\n    return _go(data, KEY, NONCE)",
    "then Box.set_iv(nonce), then": (
        "class Box:\n"
        "    def __init__(self, key): self.key = key\n"
        "    def set_iv(self, iv): self.iv = iv\n"
        "    def encrypt(self, data):\n        return _go(data, self.key, self.iv)"),
}
# fmt: on


def with_interface(folder, interface, *edits):
    """The cipher is defined inside whichever function uses it, so that nothing else is a way in."""
    inner = (
        source("transposing.py", *edits).replace("import struct", "") + "\n_go = salsa20_crypt\n"
    )
    before, indent, call = re.fullmatch(r"(?s)(.*\n)( +)([^\n]*_go\(.*)", interface).groups()
    path = folder / "salsa.py"
    path.write_text(f"import struct\n{before}{textwrap.indent(inner, indent)}{indent}{call}\n")
    return path


@pytest.mark.parametrize("said", INTERFACES)
def test_an_interface_is_found_and_stated(tmp_path, said):
    report = check(with_interface(tmp_path, INTERFACES[said]))
    assert report.ok and said in report.call, str(report)


@pytest.mark.parametrize("said", INTERFACES)
def test_a_fault_is_found_behind_any_interface(tmp_path, said):
    report = check(with_interface(tmp_path, INTERFACES[said], "range(20)", "range(18)"))
    assert (report.causes, report.stages) == (["rounds"], ["rounds"]), str(report)


def test_a_hashed_password_passes_for_the_key_that_it_made(tmp_path):
    hashed = "from hashlib import sha256\ndef encrypt(text, key, nonce):\n"
    hashed += "    return _go(text, sha256(key).digest(), nonce)"
    report = check(with_interface(tmp_path, hashed))
    assert report.ok and "makes itself" in report.scope, str(report)
    report = check(with_interface(tmp_path, hashed, "counter += 1", "pass"))
    assert report.causes == ["counter-stands-still"], str(report)


def test_code_that_wants_objects_of_its_own_gets_an_adapter_that_mends_that(tmp_path):
    wanting = "def encrypt(text, key, nonce):\n    return _go(text, key.reveal(), nonce.reveal())"
    report = check(path := with_interface(tmp_path, wanting))
    assert report.status == "could not check" and "encrypt(..., ..., ...)" in report.obstacle
    adapter = textwrap.dedent(report.obstacle.split("\n\n")[-1])
    filled = adapter.replace("..., ..., ...", "message, Secret(key), Secret(nonce)")
    secret = "class Secret(bytes):\n    def reveal(self): return bytes(self)\n"
    path.write_text(path.read_text() + secret + filled)
    assert check(path, crypt="salsa20_crypt").ok and check(path).ok


@pytest.mark.parametrize(("mask", "causes"), [("", []), (" & MASK", ["counter-wraps-32"])])
def test_a_counter_lets_the_carry_be_tested(tmp_path, mask, causes):
    edits = CRYPT, "def encrypt(key, counter, nonce, message):", "    counter = 0\n", ""
    report = check(
        hand_in(tmp_path, "transposing.py", *edits, "counter >> 32", f"(counter{mask}) >> 32")
    )
    assert report.causes == causes and report.ok != bool(causes), str(report)
    assert "2^32" not in " ".join(report.untested)


@pytest.mark.parametrize(("step", "causes"), [(1, []), (2, ["counter-step"])])
def test_an_object_that_does_the_next_block_at_each_call(tmp_path, step, causes):
    interface = f"""
class Box:
    def __init__(self, key, nonce): self.secrets, self.done = (key, nonce), 0
    def next(self, data):
        stream = _go(bytes(64 * self.done + 64), *self.secrets)[-64:]
        self.done += {step}
        return bytes(data[i] ^ stream[i] for i in range(64))"""
    report = check(with_interface(tmp_path, interface))
    assert report.causes == causes and report.ok != bool(causes), str(report)


def test_a_half_built_state_is_not_taken_for_the_input_state(tmp_path):
    layout = "state = [SIGMA[0], *k[:4], SIGMA[1], *n, *b, SIGMA[2], *k[4:], SIGMA[3]]"
    overwritten = """state = [SIGMA[0], *k[:4], SIGMA[1], 0, *k[4:], 0, 0, 0, 0, SIGMA[3]]
        state[6:10] = *n, *b"""
    report = check(hand_in(tmp_path, "transposing.py", layout, overwritten))
    assert report.stages == ["input state"], str(report)


def test_a_word_that_is_never_set_is_pointed_out(tmp_path):
    whole = "in[16] = {0x61707865, 0, 0, 0, 0, 0x3320646e, 0, 0, 0, 0, 0x79622d32};"
    path = hand_in(tmp_path, "macros.c", whole, "in[16]; in[0] = 0x61707865; in[5] = 0x3320646e;")
    if not filling():
        pytest.skip("needs GCC 12 or Clang 8")
    report = check(path)
    assert report.stages == ["input state"] and report.failures[0].input_state.word == 10, str(
        report
    )


@pytest.mark.parametrize("nonce", ["b'constant'", "__import__('random').randbytes(8)"])
def test_with_its_nonce_out_of_reach_it_is_judged_on_its_own(tmp_path, nonce):
    interface = f"def encrypt(key, data):\n    return _go(data, key, {nonce})"
    assert "makes itself" in check(with_interface(tmp_path, interface)).scope
    report = check(with_interface(tmp_path, interface, "(c, b, a, 9)", "(c, b, a, 8)"))
    assert "rounds" in report.stages, str(report)


@pytest.mark.parametrize(
    ("form", "kind", "byte"),
    [
        ("a list of bytes", "int", "in[i]"),
        ("hex digits", "long", "16 * in[2 * i] + in[2 * i + 1]"),
        ("hex", "char", "strtol((char[]){in[2 * i], in[2 * i + 1], 0}, 0, 16)"),
    ],
)
def test_c_may_spread_its_key_over_a_longer_array(tmp_path, form, kind, byte):
    interface = f"""
static void pack(void *out, {kind} *in, int n) {{
    for (int i = 0; i < n; i++) ((uint8_t *)out)[i] = {byte};
}}
void encrypt({kind} *key, {kind} *nonce, uint8_t *data, size_t len) {{
    uint32_t k[8]; uint64_t iv;
    pack(k, key, 32); pack(&iv, nonce, 8);
    do_test(len, data, data, k, iv);
}}
int main("""
    path = hand_in(tmp_path, "macros.c", "salsa20_crypt", "do_test", "int main(", interface)
    report = check(path)
    assert report.ok and f"key as {form}," in report.call, str(report)


def test_salsa_that_insists_on_a_12_byte_nonce_has_the_wrong_state(tmp_path):
    edits = CRYPT, "def enc(key, nonce, message):", '"<2I", nonce', '"<3I", nonce'
    report = check(hand_in(tmp_path, "transposing.py", *edits, "*n, *b,", "*n, b[0],"))
    assert report.stages == ["input state"], str(report)


def test_a_core_alone_says_so_in_its_first_line(tmp_path):
    (tmp_path / "core.py").write_text(source("transposing.py").partition(CRYPT)[0])
    report = check(tmp_path / "core.py")
    assert str(report).splitlines()[0].endswith("PASS, for the core alone")


@pytest.mark.parametrize("name", ["chacha.py", "chacha.c"])
def test_chacha_is_told_from_salsa_unaided(tmp_path, name):
    path = hand_in(tmp_path, name, "chacha20_", "my_")
    report = check(path.rename(path.with_stem("mine")))
    assert report.ok and report.cipher == "ChaCha20"


def test_libsodiums_signature_with_a_12_byte_nonce(tmp_path):
    adapter = """
int crypto_stream_chacha20_ietf_xor(uint8_t *c, const uint8_t *m, unsigned long long mlen,
                                    const uint8_t *n, const uint8_t *k) {
    uint32_t in[16] = {0}, out[16];
    memcpy(in, "expand 32-byte k", 16); memcpy(in + 4, k, 32); memcpy(in + 13, n, 12);
    for (size_t i = 0; i < mlen; i++) {
        if (i % 64 == 0) { chacha20_core(out, in); in[12]++; }
        c[i] = m[i] ^ ((uint8_t *)out)[i % 64];
    }
    return 0;
}"""
    (tmp_path / "ietf.c").write_text(source("chacha.c") + adapter)
    report = check(tmp_path / "ietf.c")
    assert report.ok and "crypto_stream_chacha20_ietf_xor" in report.passed, str(report)


def test_each_version_in_a_folder_has_its_own_verdict(tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include" / "Rounds.h").write_text("#define ROUNDS 20\n")
    for version, edits in (("V0", ()), ("V1", ("counter++;", ""))):
        names = (
            "salsa20_crypt",
            f"salsa20_crypt_{version}",
            "#define ROUNDS 20",
            '#include "rounds.h"',
        )
        hand_in(tmp_path / "src" / version, "macros.c", *names, *edits)
    report = check(tmp_path)
    assert "salsa20_crypt_V0" in report.passed, str(report)
    assert [failure.function for failure in report.failures] == ["salsa20_crypt_V1"]


def test_a_right_reference_gives_no_plain_pass_to_code_that_cannot_be_called(tmp_path):
    hand_in(tmp_path, "ecrypt.c")
    (tmp_path / "mine.c").write_text(
        "struct text { char *p; unsigned a, b; };\n"
        "void salsa_encrypt(struct text t) { t.p[0] ^= (t.a + t.b) << 7; }"
    )
    report = check(tmp_path)
    assert report.scope == "ECRYPT_encrypt_bytes" and "salsa_encrypt" in " ".join(report.untested)


def test_a_zip_with_an_upper_case_suffix_and_a_lock_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "WEEK3.ZIP", "w") as archive:
        archive.writestr("week3/SALSA.PY", source("spec.py"))
        archive.writestr("week3/~$notes.py", b"\x05\x00\xff")
        archive.writestr("__MACOSX/week3/._SALSA.PY", b"\x00\x05")
    assert check(tmp_path / "WEEK3.ZIP").ok


def test_a_package_with_relative_imports_and_a_file_beside_it(tmp_path):
    package = tmp_path / "salsa"
    hand_in(package, "transposing.py", 'b"expand 32-byte k"', 'open("sigma.txt", "rb").read()')
    (package / "sigma.txt").write_text("expand 32-byte k")
    (package / "__init__.py").write_text("from .transposing import salsa20_crypt\n")
    assert check(tmp_path).ok


def test_a_class_is_passed_as_it_is():
    namespace = {"__name__": "mine"}
    exec(source("arrays.py"), namespace)
    report = check(namespace["Salsa20"])
    assert "Salsa20.encrypt" in report.passed and report.scope == "one message to an object"


def test_a_quarterround_in_place_is_checked_alone():
    def quarterround(x, a, b, c, d):
        for to, p, q, n in ((b, a, d, 7), (c, b, a, 9), (d, c, b, 13), (a, d, c, distance)):
            total = (x[p] + x[q]) % 2**32
            x[to] ^= (total << n | total >> 32 - n) % 2**32

    distance = 18
    assert check(quarterround).ok
    distance = 17
    assert check(quarterround).causes == ["rotation-distance"]


@pytest.mark.parametrize(
    "variant",
    [Variant("forro"), Variant("chacha", 3.5), Variant("salsa", 7, feed_forward=False),
     Variant("salsa", 8, word_bits=8)],
    ids=str,
)  # fmt: skip
def test_any_variant_can_be_checked(variant):
    def encrypt(message, key, nonce):
        stream = theirs.keystream(key, nonce, len(message))
        return bytes(m ^ k for m, k in zip(message, stream))

    theirs = variant
    assert check(encrypt, variant=variant).ok
    theirs = Variant(variant.family, variant.rounds + 1, word_bits=variant.word_bits)
    assert check(encrypt, variant=variant).status == "wrong"


def test_own_rotations_and_constants(tmp_path):
    path = hand_in(tmp_path, "macros.c", "b + a, 9", "b + a, 11", "0x6b206574", "0x21206574")
    assert check(path, rotations=(7, 11, 13, 18), constants=b"expand 32-byte !").ok
    report = check(SUBMISSIONS / "macros.c", rotations=(7, 11, 13, 18))
    assert report.causes == ["rotation-distance"]


def test_source_saved_as_utf16_is_named(tmp_path):
    (tmp_path / "salsa.py").write_text(source("spec.py"), encoding="utf-16")
    assert "UTF-16" in check(tmp_path / "salsa.py").obstacle


@pytest.mark.parametrize(
    ("target", "error", "words"),
    [
        ("os.scandir", PermissionError(13, "Permission denied", "week3"), "week3 cannot be read"),
        ("tempfile.mkdtemp", OSError(28, "No space left on device"), "disk"),
    ],
)
def test_trouble_with_the_system_is_named(tmp_path, monkeypatch, target, error, words):
    def fail(*_, **__):
        raise error

    shutil.copy(SUBMISSIONS / "spec.py", tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(target, fail)
        report = check(tmp_path)
    assert report.status == "could not check" and words in report.obstacle
