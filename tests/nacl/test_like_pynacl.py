"""The same calls here and in PyNaCl: what agrees, and the differences in docs/nacl.md."""

import copy
import pickle
import random
import subprocess
import sys
from types import SimpleNamespace

import pytest
from helpers import need_c_library, need_module

from salsalab import nacl
from salsalab.nacl import CryptoError, PrivateKey, SealedBox, functions, in_c, in_python

KEY, NONCE, LOW_ORDER = bytes(range(32)), bytes(range(24)), bytes(32)
CLASSES = ["PublicKey", "PrivateKey", "SecretBox", "Box", "SealedBox"]
ENCODERS = ["Raw", "Hex", "Base16", "Base32", "Base64", "URLSafeBase64"]


@pytest.fixture(params=[in_python, in_c], ids=["python", "c"], autouse=True)
def engine(request, monkeypatch):
    if request.param is in_c:
        need_c_library()
    monkeypatch.setattr(functions, "_engine", request.param)


@pytest.fixture
def theirs():
    """PyNaCl's names in one place, as ours are."""
    names = {}
    for module in ("bindings", "public", "secret"):
        names |= vars(need_module(f"nacl.{module}"))
    return SimpleNamespace(**names, CryptoError=need_module("nacl.exceptions").CryptoError)


def make(library, name):
    private = library.PrivateKey(KEY)
    arguments = {"Box": (private, private.public_key), "SealedBox": (private,)}
    return getattr(library, name)(*arguments.get(name, (KEY,)))


def caught_as(library, call):
    """Which `except` clauses would catch this call's error."""
    try:
        call(library)
    except Exception as error:
        kinds = library.CryptoError, ValueError, TypeError, RuntimeError
        return {k.__name__.removesuffix("Error") for k in kinds if isinstance(error, k)} or {"?"}
    return set()


def test_sealed_boxes_pass_both_ways(theirs):
    rng = random.Random(0)
    for length in [0, 1, 15, 16, 17, 31, 32, 33, 63, 64, 65, 95, 96, 97, 1000, 70_001]:
        secret, message = rng.randbytes(32), rng.randbytes(length)
        for sender, recipient in [(nacl, theirs), (theirs, nacl)]:
            private = recipient.PrivateKey(secret)
            sent = sender.SealedBox(sender.PublicKey(bytes(private.public_key))).encrypt(message)
            assert type(sent) is bytes and len(sent) == length + 48
            assert recipient.SealedBox(private).decrypt(sent) == message


def test_a_sealed_box_needs_no_c_library(theirs):
    program = """
import sys
from salsalab.toolchain import library
library._places = lambda: iter(())
library.library.cache_clear()
from salsalab.nacl import PrivateKey, SealedBox, functions, in_python
assert functions._engine is in_python
box = SealedBox(PrivateKey(bytes(range(32))))
sys.stdout.buffer.write(box.encrypt(box.decrypt(sys.stdin.buffer.read()).upper()))
"""
    box = make(theirs, "SealedBox")
    reply = subprocess.check_output([sys.executable, "-c", program], input=box.encrypt(b"hi"))
    assert box.decrypt(reply) == b"HI"


def test_a_sealed_box_has_a_new_sender_each_time_and_takes_any_buffer():
    box = SealedBox[PrivateKey](PrivateKey(KEY))
    first, second = box.encrypt(bytearray(b"hi")), box.encrypt(memoryview(b"hi"))
    assert first[:32] != second[:32]
    assert box.decrypt(bytearray(first)) == box.decrypt(memoryview(second)) == b"hi"


def test_a_changed_cut_or_misaddressed_sealed_box_is_refused(theirs):
    box, sent = make(nacl, "SealedBox"), make(theirs, "SealedBox").encrypt(b"hi")
    forgeries = [sent + b"\0", LOW_ORDER + sent[32:], *(sent[:n] for n in range(len(sent)))]
    # X25519 ignores the top bit of the sender's key, so there only the nonce notices.
    forgeries += [sent[:i] + bytes([byte ^ 0x80]) + sent[i + 1 :] for i, byte in enumerate(sent)]
    for forgery in forgeries:
        with pytest.raises(CryptoError):
            box.decrypt(forgery)
    with pytest.raises(CryptoError, match="tag is wrong"):
        SealedBox(PrivateKey.generate()).decrypt(sent)


@pytest.mark.parametrize("name", ENCODERS)
def test_encoders_agree(theirs, name):
    encoder = getattr(need_module("nacl.encoding"), f"{name}Encoder")
    text = encoder.encode(KEY)

    def results(n):
        made = [n.PublicKey, n.PrivateKey, n.PrivateKey.from_seed, n.SecretBox, n.Box.decode]
        sent = [make(n, kind).encrypt(b"hi", NONCE, encoder) for kind in ("Box", "SecretBox")]
        return (
            [bytes(constructor(text, encoder)) for constructor in made],
            [make(n, kind).encode(encoder) for kind in CLASSES],
            [(message, message.nonce, message.ciphertext) for message in sent],
            make(n, "Box").decrypt(sent[0].ciphertext, NONCE, encoder),
        )

    assert results(nacl) == results(theirs)
    for sender, recipient in [(nacl, theirs), (theirs, nacl)]:
        sent = make(sender, "SealedBox").encrypt(b"hi", encoder)
        assert make(recipient, "SealedBox").decrypt(sent, encoder) == b"hi"


def test_private_keys_that_differ_only_in_clamped_bits_are_equal(theirs):
    clamped = {0, 1, 2, 254, 255}
    for bit in [*clamped, 3, 100, 253]:
        other = (int.from_bytes(KEY, "little") ^ 1 << bit).to_bytes(32, "little")
        for library in (nacl, theirs):
            a, b = library.PrivateKey(KEY), library.PrivateKey(other)
            assert (a == b) == (len({a, b}) == 1) == (bit in clamped) != (a != b)
            assert bytes(b) == other


def test_keys_equal_only_their_own_kind(theirs):
    for n in (nacl, theirs):
        private, public = n.PrivateKey(KEY), n.PublicKey(KEY)
        assert len({private, private.public_key, public, n.PublicKey(KEY), n.SecretBox(KEY)}) == 4
        assert private != KEY != public and public != n.PublicKey(KEY[:31] + b"\x9f")
        assert make(n, "SealedBox") != make(n, "SealedBox")


@pytest.mark.parametrize("name", CLASSES)
def test_every_attribute_and_constant_is_here(theirs, name):
    ours, other = make(nacl, name), make(theirs, name)
    names = [name for name in dir(other) if not name.startswith("_")]
    assert set(names) <= set(dir(ours)) and bytes(ours) == bytes(other)
    for constant in filter(str.isupper, names):
        assert getattr(ours, constant) == getattr(other, constant)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_copies_and_pickles_work_alike(theirs, clone):
    for name in CLASSES:
        assert bytes(clone(make(nacl, name))) == bytes(clone(make(theirs, name)))
    sent = make(theirs, "SealedBox").encrypt(b"hi")
    assert clone(make(nacl, "SealedBox")).decrypt(sent) == b"hi"


NOT_BYTES = [None, 32, "k" * 32]
SIZES = [b"", KEY[:31], KEY + b"!"]
# A call with one argument left open, and the bad values to put there.
MISTAKES = {
    "PublicKey": (lambda n, x: n.PublicKey(x), [*SIZES, *NOT_BYTES, list(KEY)]),
    "SecretBox": (lambda n, x: n.SecretBox(x), [*SIZES, *NOT_BYTES, list(KEY)]),
    "PrivateKey": (lambda n, x: n.PrivateKey(x), NOT_BYTES),
    "from_seed": (lambda n, x: n.PrivateKey.from_seed(x), NOT_BYTES),
    "Box": (lambda n, x: n.Box(x, n.PublicKey(KEY)), [KEY, None]),
    "Box swapped": (lambda n, x: n.Box(n.PublicKey(x), n.PrivateKey(x)), [KEY]),
    "Box low order": (lambda n, x: n.Box(n.PrivateKey(KEY), n.PublicKey(x)), [LOW_ORDER]),
    "encrypt": (lambda n, x: make(n, "Box").encrypt(x), NOT_BYTES),
    "encrypt nonce": (lambda n, x: make(n, "Box").encrypt(b"", x), [*SIZES, 24, "n" * 24]),
    "decrypt": (lambda n, x: make(n, "SecretBox").decrypt(x), [None, 1, "c" * 40, bytes(40)]),
    "decrypt nonce": (lambda n, x: make(n, "SecretBox").decrypt(KEY, x), [*SIZES, 24, "n" * 24]),
    "SealedBox": (lambda n, x: n.SealedBox(x), [KEY, *NOT_BYTES]),
    "seal": (lambda n, x: make(n, "SealedBox").encrypt(x), NOT_BYTES),
    "seal low order": (lambda n, x: n.SealedBox(n.PublicKey(x)).encrypt(b""), [LOW_ORDER]),
    "unseal": (lambda n, x: make(n, "SealedBox").decrypt(x), [*NOT_BYTES, KEY * 2]),
    "unseal public": (lambda n, x: n.SealedBox(n.PublicKey(KEY)).decrypt(x), [KEY * 2]),
    "beforenm pk": (lambda n, x: n.crypto_box_beforenm(x, KEY), [*SIZES, *NOT_BYTES, LOW_ORDER]),
    "beforenm sk": (lambda n, x: n.crypto_box_beforenm(KEY, x), [*SIZES, *NOT_BYTES]),
    "box": (lambda n, x: n.crypto_box(b"", NONCE, x, KEY), [*SIZES, *NOT_BYTES, LOW_ORDER]),
    "open": (lambda n, x: n.crypto_box_open(x, NONCE, KEY, KEY), [*SIZES, *NOT_BYTES]),
    "afternm": (lambda n, x: n.crypto_box_afternm(b"", NONCE, x), [*SIZES, *NOT_BYTES]),
    "open_afternm": (lambda n, x: n.crypto_box_open_afternm(KEY, x, KEY), [*SIZES, None]),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_caught_by_the_same_clauses(theirs, name):
    call, values = MISTAKES[name]
    for value in values:
        ours, other = (caught_as(n, lambda n, x=value: call(n, x)) for n in (nacl, theirs))
        assert ours and ours == other, value


@pytest.mark.parametrize(
    ("call", "here", "there"),
    [
        (lambda n: n.PublicKey(bytearray(KEY)), "", "Crypto Type"),
        (lambda n: n.SecretBox(KEY).encrypt(bytearray(2)), "", "Type"),
        (lambda n: n.SecretBox(KEY).encrypt([1, 2]), "Type", ""),
        (lambda n: n.PrivateKey(KEY[:31]), "Crypto Type Value", "Crypto Type"),
        (lambda n: n.PrivateKey.from_seed(KEY[:31]), "Crypto Type Value", "Crypto Type"),
        (lambda n: make(n, "Box").decrypt(bytes(23)), "Crypto", "Crypto Value"),
        (lambda n: make(n, "Box").decrypt(bytes(39)), "Crypto", "Crypto Type"),
        (lambda n: make(n, "SealedBox").decrypt(KEY + bytes(15)), "Crypto", "Crypto Type"),
        (lambda n: make(n, "Box").encrypt(b"", "short"), "Type", "Crypto Value"),
        (lambda n: n.crypto_box_beforenm("short", KEY), "Type", "Crypto Value"),
        (lambda n: n.crypto_box_open(KEY, NONCE, LOW_ORDER, KEY), "Crypto Runtime", "Crypto"),
        (lambda n: make(n, "SealedBox").decrypt(LOW_ORDER + KEY), "Crypto Runtime", "Crypto"),
        (lambda n: n.Box.decode(KEY[:31]), "Crypto Value", ""),
        (lambda n: n.Box.decode(KEY[:31]).encrypt(b""), "Crypto Value", "Crypto Value"),
    ],
)
def test_errors_differ_as_documented(theirs, call, here, there):
    assert caught_as(nacl, call) == set(here.split())
    assert caught_as(theirs, call) == set(there.split())


def test_values_differ_as_documented(theirs):
    for name in ("Box", "SecretBox"):
        assert [len({make(n, name), make(n, name)}) for n in (nacl, theirs)] == [1, 2]
    for name in CLASSES:
        ours, shown = make(nacl, name), str(make(theirs, name))
        assert shown == repr(bytes(ours)) and shown not in repr(ours)
        assert (shown in str(ours)) == (name in ("PublicKey", "SealedBox"))
    assert nacl.PublicKey(KEY) != theirs.PublicKey(KEY)
    assert nacl.x25519(KEY, LOW_ORDER) == bytes(32)
    with pytest.raises(theirs.CryptoError):
        theirs.crypto_scalarmult(KEY, LOW_ORDER)


def test_errors_name_their_cause_and_survive_pickling(theirs):
    public = nacl.PublicKey(KEY)
    for call, cause in [
        (lambda: PrivateKey.from_seed(KEY[:16]), "the seed must have 32 bytes, not 16"),
        (lambda: PrivateKey(KEY.hex().encode()), "looks like hex"),
        (lambda: SealedBox(KEY), "PublicKey or PrivateKey, not bytes"),
        (lambda: SealedBox(theirs.PublicKey(KEY)), "not nacl.public.PublicKey"),
        (lambda: nacl.Box(theirs.PrivateKey(KEY), public), "not nacl.public.PrivateKey and"),
        (lambda: SealedBox(public).decrypt(bytes(48)), "the recipient's PrivateKey"),
    ]:
        with pytest.raises(TypeError, match=cause) as raised:
            call()
        assert repr(pickle.loads(pickle.dumps(raised.value))) == repr(raised.value)
