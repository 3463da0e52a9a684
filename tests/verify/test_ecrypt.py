import os
import textwrap
from dataclasses import replace

import numpy as np
import pytest

import salsalab
from salsalab.spec import Variant
from salsalab.verify import known_answers, read_ecrypt, self_test

KEY, NONCE = bytes(range(32)), bytes(range(8))


def vector_file(name="Salsa20", family="salsa", rounds=20):
    stream = Variant(family, rounds).keystream(KEY, NONCE, 512)
    digest = np.bitwise_xor.reduce(np.frombuffer(stream, np.uint8).reshape(8, 64)).tobytes()
    fields = {"key": KEY, "IV": NONCE, "stream[0..63]": stream[:64]}
    fields |= {"stream[448..511]": stream[448:], "xor-digest": digest}
    text = f"Primitive Name: {name}\n=====\nKey size: 256 bits\n\nSet 1, vector#  0:\n"
    for field, value in fields.items():
        text += f"{field:>28} = " + f"\n{'':31}".join(textwrap.wrap(value.hex().upper(), 32)) + "\n"
    return text + "\nEnd of test vectors\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "vectors").write_bytes(text.encode(encoding))
    return read_ecrypt(tmp_path / "vectors")


@pytest.mark.parametrize("backend", salsalab.available_backends())
def test_all_192_estream_vectors_with_their_digests(backend):
    if not (path := os.environ.get("SALSALAB_ESTREAM")):
        pytest.skip("set SALSALAB_ESTREAM to eSTREAM's verified.test-vectors for Salsa20")
    vectors = read_ecrypt(path)
    assert len(vectors) == 192 and all(len(vector.pieces) == 4 for vector in vectors)
    assert {vector.mismatch(backend) for vector in vectors} == {None}


@pytest.mark.parametrize(
    "cipher", [("Salsa20", "salsa", 20), ("Salsa20/8", "salsa", 8), ("ChaCha12", "chacha", 12)]
)
def test_the_heading_gives_the_cipher(tmp_path, cipher):
    [vector] = read(tmp_path, vector_file(*cipher))
    assert (vector.family, vector.rounds, vector.mismatch()) == (*cipher[1:], None)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \n\n"),
        lambda text: text.lower().replace("    ", "\t"),
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}").replace("e\xa0N", "e N"),
    ],
)
def test_files_as_editors_save_them(tmp_path, save):
    [clean], [saved] = read(tmp_path, vector_file()), read(tmp_path, save(vector_file()))
    assert replace(saved, source=clean.source) == clean


def test_a_wrong_piece_or_digest_is_reported(tmp_path):
    [vector] = read(tmp_path, vector_file())
    assert "xor-digest" in replace(vector, xor_digest=bytes(64)).mismatch()
    wrong = replace(vector, pieces={448: bytes(64)})
    [salsa, chacha] = self_test("bigint", random_cases=2, vectors=[wrong])
    assert salsa.failures == ("vectors, line 5 (set 1, vector 0): bytes 448 to 511 differ",)
    assert (salsa.cases, chacha.failures) == (len(known_answers("salsa")) + 2 + 1, ())


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "no vectors"),
        (lambda text: text[:-60], "line 5.*xor-digest is missing"),
        (lambda text: text.replace("000102", "00010G"), "key is missing, or is not 16 or 32"),
        (lambda text: text.replace("Set 1", "Sat 1"), "line 6: no 'Set"),
        (lambda text: text.replace("Salsa20", "Rabbit"), "for 'Rabbit'"),
        (lambda text: text.replace("448..511", "99999999936..99999999999"), "limit of 16 MiB"),
    ],
)
def test_a_damaged_file_names_the_line_and_the_cause(tmp_path, damage, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, damage(vector_file()))


def test_utf16_is_refused_with_the_remedy(tmp_path):
    with pytest.raises(ValueError, match="save it as UTF-8"):
        read(tmp_path, vector_file(), "utf-16")
