"""Both engines, Python and C, against the published examples, PyNaCl and cryptography."""

import copy
import pickle
import random
import tracemalloc

import pytest
from helpers import need_c_library, need_module

from salsalab import nacl
from salsalab.nacl import (
    Box,
    CryptoError,
    PrivateKey,
    PublicKey,
    SecretBox,
    functions,
    in_c,
    in_python,
)
from salsalab.spec.x25519 import P
from salsalab.verify.known import published

KEY, NONCE = bytes(range(32)), bytes(range(24))
ORDER_8 = [
    325606250916557431795983626356110631294008115727848805560023387167927233504,
    39382357235489614581723060781553021112529911719440698176882885853963445705823,
]


@pytest.fixture(params=[in_python, in_c], ids=["python", "c"], autouse=True)
def engine(request, monkeypatch):
    if request.param is in_c:
        need_c_library()
    monkeypatch.setattr(functions, "_engine", request.param)


def examples(table):
    return [
        {
            k: bytes.fromhex(v) if isinstance(v, str) and k != "source" else v
            for k, v in case.items()
        }
        for case in published(table)
    ]


def test_rfc_8439():
    for case in examples("poly1305"):
        assert nacl.poly1305(case["key"], case["message"]) == case["tag"], case["source"]
    [encryption], [decryption] = examples("aead"), examples("aead_decryption")
    for case in (encryption, decryption):
        aead, sealed = nacl.ChaCha20Poly1305(case["key"]), case["ciphertext"] + case["tag"]
        assert aead.encrypt(case["nonce"], case["plaintext"], case["aad"]) == sealed
        assert aead.decrypt(case["nonce"], sealed, case["aad"]) == case["plaintext"]


def test_rfc_7748():
    for case in examples("x25519"):
        scalar, u = case["scalar"], case["u"]
        for _ in range(case["iterations"]):
            scalar, u = nacl.x25519(scalar, u), scalar
        assert scalar == case["output"], case["source"]


def test_nacls_worked_example():
    [case] = examples("box")
    assert bytes(PrivateKey(case["alice_secret"]).public_key) == case["alice_public"]
    alice, bob = (
        (case["bob_public"], case["alice_secret"]),
        (case["alice_public"], case["bob_secret"]),
    )
    assert nacl.crypto_box_beforenm(*alice) == nacl.crypto_box_beforenm(*bob) == case["firstkey"]
    assert nacl.crypto_box(case["message"], case["nonce"], *alice) == case["box"]
    assert nacl.crypto_box_open(case["box"], case["nonce"], *bob) == case["message"]
    assert nacl.crypto_box_afternm(case["message"], case["nonce"], case["firstkey"]) == case["box"]


LENGTHS = [*range(301), 639, 640, 641, 1151, 1152, 5000, 70_001]


def test_secret_boxes_pass_both_ways_with_pynacl_at_every_length():
    theirs, rng = need_module("nacl.secret").SecretBox, random.Random(0)
    for length in LENGTHS:
        key, nonce, message = rng.randbytes(32), rng.randbytes(24), rng.randbytes(length)
        sealed, expected = (
            SecretBox(key).encrypt(message, nonce),
            theirs(key).encrypt(message, nonce),
        )
        assert (sealed, sealed.nonce, sealed.ciphertext) == (expected, nonce, expected.ciphertext)
        assert SecretBox(key).decrypt(theirs(key).encrypt(message)) == message
        assert theirs(key).decrypt(SecretBox(key).encrypt(message)) == message


def test_boxes_and_keys_agree_with_pynacl():
    public, rng = need_module("nacl.public"), random.Random(1)
    for length in range(0, 300, 13):
        seed, other, message = (
            rng.randbytes(32),
            public.PrivateKey(rng.randbytes(32)),
            rng.randbytes(length),
        )
        ours = Box(mine := PrivateKey.from_seed(seed), PublicKey(bytes(other.public_key)))
        theirs = public.Box(other, public.PrivateKey.from_seed(seed).public_key)
        assert ours.shared_key() == theirs.shared_key() and mine == PrivateKey(bytes(mine))
        assert (
            ours.decrypt(theirs.encrypt(message))
            == theirs.decrypt(ours.encrypt(message))
            == message
        )


def test_pynacls_encoders_work():
    hexed, theirs = (
        need_module("nacl.encoding").HexEncoder,
        need_module("nacl.secret").SecretBox(KEY),
    )
    box = SecretBox(KEY.hex().encode(), encoder=hexed)
    sealed, expected = box.encrypt(b"hi", NONCE, hexed), theirs.encrypt(b"hi", NONCE, hexed)
    assert (sealed, sealed.nonce, sealed.ciphertext) == (
        expected,
        expected.nonce,
        expected.ciphertext,
    )
    assert Box.decode(box.encode(hexed), hexed).decrypt(sealed, encoder=hexed) == b"hi"


def test_the_aead_agrees_with_cryptography_at_every_length():
    theirs = need_module("cryptography.hazmat.primitives.ciphers.aead").ChaCha20Poly1305
    rng = random.Random(2)
    for length in LENGTHS:
        key, nonce, message = rng.randbytes(32), rng.randbytes(12), rng.randbytes(length)
        extra = rng.choice([None, rng.randbytes(length % 37), rng.randbytes(900)])
        sealed = theirs(key).encrypt(nonce, message, extra)
        assert nacl.ChaCha20Poly1305(key).encrypt(nonce, bytearray(message), extra) == sealed
        assert nacl.ChaCha20Poly1305(key).decrypt(nonce, sealed, extra) == message


def test_every_change_cut_or_wrong_key_is_refused():
    aead = nacl.ChaCha20Poly1305(KEY)
    for sealed, unseal in [
        (SecretBox(KEY).encrypt(b"pay 100 pounds"), SecretBox(KEY).decrypt),
        (aead.encrypt(NONCE[:12], b"pay 100 pounds"), lambda data: aead.decrypt(NONCE[:12], data)),
    ]:
        forgeries = [sealed + b"\0", *(sealed[:cut] for cut in range(len(sealed)))]
        forgeries += [
            sealed[:i] + bytes([byte ^ 1 << i % 8]) + sealed[i + 1 :]
            for i, byte in enumerate(sealed)
        ]
        for forgery in forgeries:
            with pytest.raises(CryptoError):
                unseal(forgery)
    with pytest.raises(CryptoError):
        SecretBox(bytes(32)).decrypt(SecretBox(KEY).encrypt(b""))
    with pytest.raises(CryptoError):
        aead.decrypt(NONCE[:12], aead.encrypt(NONCE[:12], b"", b"to Bob"), b"to Eve")


def test_a_forgery_releases_no_plaintext():
    box, output = (
        bytearray(nacl.crypto_box_afternm(b"secret", NONCE, KEY)),
        memoryview(bytearray(6)),
    )
    box[0] ^= 1
    assert not functions._engine.open_box(output, bytes(box), NONCE, KEY) and not any(output)


@pytest.mark.parametrize("u", [0, 1, P - 1, P, P + 1, *ORDER_8, 2**255, 2**255 + ORDER_8[0]])
def test_a_public_key_of_low_order_is_refused(u):
    with pytest.raises(CryptoError, match="low order"):
        Box(PrivateKey.generate(), PublicKey(u.to_bytes(32, "little")))


def test_nonces_and_keys_are_fresh_and_never_shown():
    public_key, secret_key = nacl.crypto_box_keypair()
    assert (
        PrivateKey(secret_key).public_key
        == PublicKey(public_key)
        != PrivateKey.generate().public_key
    )
    assert repr(secret_key)[2:12] not in repr(PrivateKey(secret_key))
    first, second = (SecretBox(KEY).encrypt(b"") for _ in range(2))
    assert first.nonce != second.nonce and len(first) == 40
    assert pickle.loads(pickle.dumps(first)).nonce == first.nonce
    assert SecretBox(KEY).decrypt(first.ciphertext, first.nonce) == b""


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: SecretBox(KEY[:16]), ValueError, "32 bytes, not 16"),
        (lambda: SecretBox(KEY.hex().encode()), ValueError, "not 64. It looks like hex"),
        (lambda: PublicKey(KEY.hex().encode() + b"\n"), ValueError, "looks like hex"),
        (lambda: SecretBox("k" * 32), TypeError, "not str"),
        (lambda: SecretBox(KEY).encrypt("text"), TypeError, "not str"),
        (lambda: SecretBox(KEY).encrypt(b"", bytes(8)), CryptoError, "24 bytes, not 8"),
        (lambda: Box(PublicKey(KEY), PrivateKey(KEY)), TypeError, "your PrivateKey and then"),
        (lambda: nacl.ChaCha20Poly1305(KEY).encrypt(NONCE, b""), ValueError, "12 bytes, not 24"),
    ],
)
def test_bad_input_names_its_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_a_nonce_given_twice_is_named():
    box, aead = SecretBox(KEY), nacl.ChaCha20Poly1305(KEY)
    sealed, short = box.encrypt(b"hi", NONCE), NONCE[:12]
    for slip in [
        lambda: box.decrypt(sealed, NONCE),
        lambda: nacl.crypto_box_open_afternm(sealed, NONCE, KEY),
        lambda: aead.decrypt(short, short + aead.encrypt(short, b"hi")),
    ]:
        with pytest.raises(CryptoError, match="already starts with its nonce"):
            slip()
    with pytest.raises(CryptoError, match="tag is wrong"):
        SecretBox(bytes(32)).decrypt(sealed)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_boxes_keys_and_messages_can_be_copied_and_pickled(clone):
    mine, aead = PrivateKey(KEY), nacl.ChaCha20Poly1305(KEY)
    assert clone(mine) == mine and clone(mine).public_key == mine.public_key
    assert clone(aead).decrypt(NONCE[:12], aead.encrypt(NONCE[:12], b"hi")) == b"hi"
    for box in (SecretBox(KEY), Box(mine, mine.public_key)):
        sealed = clone(box.encrypt(b"hi"))
        assert clone(box).decrypt(sealed.ciphertext, sealed.nonce) == b"hi"


def test_a_message_behaves_as_its_bytes_do():
    sealed, plain = SecretBox(KEY).encrypt(b"hi", NONCE), NONCE
    plain += nacl.crypto_box_afternm(b"hi", NONCE, KEY)
    assert isinstance(sealed, bytes) and sealed == plain and repr(sealed) == repr(plain)
    assert sealed in {plain} and plain in {sealed} and hash(memoryview(sealed)) == hash(plain)
    assert nacl.EncryptedMessage(plain).nonce == NONCE


@pytest.mark.parametrize("engine", [in_c], ids=["c"], indirect=True)
def test_a_box_is_held_once_and_then_freed():
    box, message = SecretBox(KEY), bytes(1 << 20)
    tracemalloc.start()
    box.encrypt(message)
    left, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert left < 0.1 * len(message) and len(message) < peak < 1.1 * len(message)
