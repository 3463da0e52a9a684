"""One kind of contestant: whoever wrote it, it goes into every measurement, checked whole."""

import hashlib
from dataclasses import replace
from importlib import import_module

import pytest
from helpers import need, need_c_library, need_module
from verify.students import hand_in

from salsalab import Salsa20, bench
from salsalab.bench import answers
from salsalab.bench.contestants import SET_NONCE, Case
from salsalab.bench.loops import start_in_c
from salsalab.toolchain.compiler import link_flags
from salsalab.toolchain.library import Unavailable
from salsalab.toolchain.packages import how_to_install

table = import_module("salsalab.bench.libraries")


def library(name, cipher):
    need(name not in bench.missing_libraries(cipher), name)
    return table.from_library(name, cipher)


def test_every_kind_goes_into_throughput_and_scenarios(tmp_path):
    need_c_library()

    def encrypt(key, nonce, message, output):
        Salsa20(key, nonce).encrypt(message, output)

    field = [
        bench.ours("chacha", 8),
        *bench.backends(["bigint", "c-scalar"]),
        bench.compiled("c-transpose", "-O1", rounds=12),
        library("libsodium", "Salsa20/20"),
        library("OpenSSL", "AES-128-CTR"),
        *bench.yours(hand_in(tmp_path, "chacha.c"), patience=0),
        bench.trivium(),
        bench.Contestant("a function", encrypt),
    ]
    speeds = bench.throughput(field, [100, 1500], trials=3)
    costs = bench.scenarios(field, ["40", "long", 77], trials=3)
    assert (speeds["MB/s"] > 0).sum() == 2 * len(field)
    assert (costs["median"] > 0).sum() == 3 * len(field)
    assert list(costs["cipher"][: len(field)]) == list(speeds["cipher"][: len(field)])
    assert {"ChaCha8", "Salsa20/12", "AES-128-CTR", "ChaCha20", "Trivium"} < set(costs["cipher"])
    whole = costs[costs["note"].str.contains("every packet")]
    assert set(whole["name"]) == {"chacha.c -O2", "a function"} and 77 not in set(whole["case"])


@pytest.mark.parametrize("cipher", ["Salsa20/20", "AES-128-CTR", "RC4"])
@pytest.mark.parametrize("written", [16, 1499])
def test_a_rival_that_stops_early_is_not_timed(cipher, written):
    honest = library("libgcrypt", cipher)

    def start(*inputs):
        loop = honest.start(*inputs)
        return lambda message, output, times: loop(message[:written], output, times)

    with pytest.raises(bench.WrongOutput, match="1,500 bytes"):
        bench.scenarios([replace(honest, start=start)], ["1500"], trials=3)


def test_a_library_that_is_wrong_late_in_its_stream_fails_the_digest():
    honest = library("OpenSSL", "AES-128-CTR")

    def encrypt(key, nonce, message, output):
        honest.encrypt(key, nonce, message, output)
        output[-1] ^= 1

    with pytest.raises(bench.WrongOutput, match="known answer"):
        answers.digested_answer("AES-128-CTR", "it", encrypt).ciphertext(b"x")


def test_the_digests_of_aes_and_rc4_belong_to_the_published_streams():
    aes, rc4 = (need_module(f"Crypto.Cipher.{name}") for name in ("AES", "ARC4"))
    key, counter, _ = map(bytes.fromhex, answers._DIGESTS["AES-128-CTR"])
    ciphers = {
        "AES-128-CTR": aes.new(key, aes.MODE_CTR, nonce=b"", initial_value=counter),
        "RC4": rc4.new(bytes.fromhex(answers._DIGESTS["RC4"][0])),
    }
    starts = {"AES-128-CTR": "ec8cdf7398607cb0", "RC4": "9ac7cc9a609d1ef7"}  # SP 800-38A, RFC 6229
    for name, cipher in ciphers.items():
        stream = cipher.encrypt(bytes(1 << 20))
        assert stream[:8].hex() == starts[name]
        assert hashlib.sha256(stream).hexdigest() == answers._DIGESTS[name][2]


def test_a_size_that_cannot_be_checked_is_not_run():
    frame = bench.throughput([library("OpenSSL", "AES-128-CTR")], [1 << 20, 1 << 21], trials=3)
    assert frame["MB/s"].notna().tolist() == [True, False] and "1 MiB" in frame["note"][1]


@pytest.mark.parametrize(
    ("file", "flags", "name"),
    [
        ("openssl.c", "-lcrypto", b"Serpent"),
        ("libgcrypt.c", "-lgcrypt", b"Trivium"),
        ("cryptopp.cpp", "-lcryptopp", b"Trivium"),
        ("salsalab.c", None, b"rumba 20 scalar"),
    ],
)
def test_an_adapter_refuses_a_name_that_it_does_not_know(file, flags, name):
    need(not bench.missing_libraries(), bench.missing_libraries())
    with pytest.raises(Unavailable, match="has no cipher"):
        start_in_c(file, flags or link_flags(), name, bytes(32), bytes(8), Case(SET_NONCE, 1))


def test_an_unknown_cipher_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match=r"Rabbit.*not 'Rabit'"):
        bench.libraries("Rabit")


def test_a_missing_library_says_how_to_install_it(monkeypatch):
    ways_in = table.partial(table._adapted, "openssl.c", "-lnothing", "OpenSSL")
    monkeypatch.setitem(table.LIBRARIES, "Absent", table.Library({"RC4": "rc4"}, ways_in))
    assert how_to_install("OpenSSL") in bench.missing_libraries("RC4")["Absent"]


def test_a_label_names_what_the_question_left_open():
    need(not bench.missing_libraries(), bench.missing_libraries())
    assert [peer.name for peer in bench.libraries("salsa", 8)] == ["libsodium", "Crypto++"]
    assert "RC4, libgcrypt" in [rival.name for rival in bench.libraries()]
    assert bench.ours(rounds=8, backend="numpy").name == "Salsa20/8, salsalab numpy"
    assert [core.name for core in bench.backends(["numpy"])] == ["numpy"]
