"""A wrong program gets its own cause and no other."""

import subprocess

import pytest
from verify.students import check, hand_in, line_of

SPEC, TURN, ARRAYS, MACROS, ECRYPT = (
    "spec.py",
    "transposing.py",
    "arrays.py",
    "macros.c",
    "ecrypt.c",
)
ROTL = "(x << n) | (x >> (32 - n))"
FEED = "[(a + b) % 2**32 for a, b in zip(z, x)]"
COUNTER = 'i.to_bytes(8, "little")'
TRANSPOSE = "x = [x[4 * (i % 4) + i // 4] for i in range(16)]"
HALVES = "key[:16], key[16:]"
BLOCKS = "(len(message) + 63) // 64"
XOR = "cipher[done + j] = msg[done + j] ^"
TAIL = "mlen - done < 64 ? mlen - done : 64"
IV = "in[6] = iv; in[7] = iv >> 32;"
BSWAP = "__builtin_bswap32"

# The causes, the program, then its edits: old, new, old, new...
# fmt: off
ONE_MISTAKE = [
    ("rounds", SPEC, "range(10)", "range(20)"),
    ("rounds", SPEC, "range(10)", "range(1, 10)"),
    ("rounds", TURN, "range(20)", "range(10)"),
    ("rounds", TURN, "range(20)", "range(1, 20)"),
    ("rounds", MACROS, "i += 2", "i++"),
    ("rounds", ECRYPT, "round < 20", "round <= 20"),
    ("no-feed-forward", SPEC, FEED, "z"),
    ("no-feed-forward", MACROS, "x[i] + input[i]", "x[i]"),
    ("rotate-right", SPEC, ROTL, "(x >> n) | (x << (32 - n))"),
    ("rotate-right", ECRYPT, "v << n | v >> (32 - n)", "v >> n | v << (32 - n)"),
    ("shift-for-rotate", SPEC, ROTL, "x << n"),
    ("shift-for-rotate", MACROS, " | ((a) >> (32 - (b)))", ""),
    ("rotation-distance", SPEC, "z1, 13)", "z1, 12)"),
    ("rotation-distance", MACROS, "d + c, 18", "d + c, 17"),
    ("no-row-round", TURN, TRANSPOSE, "pass"),
    ("no-row-round", SPEC, "rowround(columnround(x))", "columnround(x)"),
    ("no-row-round", MACROS, "; ROWS(x);", ";"),
    ("no-row-round", ECRYPT, "int j = 0; j < i", "int j = 0; j < 4"),  # swaps each pair twice
    ("no-column-round", MACROS, "COLUMNS(x); ", "ROWS(x); "),
    ("round-order", SPEC, "rowround(columnround(x))", "columnround(rowround(x))"),
    ("xor-for-add", MACROS, "x[i] + input[i]", "x[i] ^ input[i]"),
    ("missing-mask", SPEC, "    x &= 0xFFFFFFFF\n", ""),
    ("missing-mask exception", SPEC, "(32 - n))) & 0xFFFFFFFF", "(32 - n)))",
     "(a + b) % 2**32", "a + b"),
    ("missing-mask", TURN, "(x[p] + x[q]) & MASK", "x[p] + x[q]"),
    ("missing-mask", TURN, "(x[p] + x[q]) & MASK", "x[p] + x[q]", "t << n & MASK", "t << n"),
    ("missing-mask exception", TURN, "(x[i] + words[i]) & MASK", "x[i] + words[i]"),
    ("signed-words", MACROS, "uint32_t x[16]", "int x[16]"),
    ("signed-bytes", ECRYPT, "const u8 *p", "const signed char *p"),
    ("big-endian-key", TURN, '"<8I"', '">8I"'),
    ("big-endian-key", MACROS, "key[i]", f"{BSWAP}(key[i])", "key[4 + i]", f"{BSWAP}(key[4 + i])"),
    ("big-endian-nonce", TURN, '"<2I"', '">2I"'),
    ("big-endian-nonce", MACROS, IV, "in[6] = iv >> 32; in[7] = iv;"),
    ("big-endian-counter", SPEC, COUNTER, 'i.to_bytes(8, "big")'),
    ("big-endian-counter", ECRYPT, "(!++input[8]) ++input[9]", "(!++input[9]) ++input[8]"),
    ("big-endian-constants", TURN, '"<4I"', '">4I"'),
    ("big-endian-output", SPEC, '(4, "little")', '(4, "big")'),
    ("big-endian-output", MACROS, "8 * (j % 4)", "8 * (3 - j % 4)"),
    ("nonce-counter-swapped", SPEC, f"nonce + {COUNTER}", f"{COUNTER} + nonce"),
    ("nonce-counter-swapped", MACROS, IV, "in[8] = iv; in[9] = iv >> 32;",
     "in[8] = counter; in[9]", "in[6] = counter; in[7]"),
    ("key-halves-swapped", SPEC, HALVES, "key[16:], key[:16]"),
    ("key-halves-swapped", MACROS, "[1 + i] = key[i]", "[11 + i] = key[i]",
     "[11 + i] = key[4", "[1 + i] = key[4"),
    ("key-half-repeated", TURN, "*k[4:]", "*k[:4]"),
    ("key-half-repeated", ECRYPT, "if (kbits == 256) k += 16;", ""),
    ("key-half-missing", SPEC, "key, key", "key, bytes(16)"),
    ("other-constants", TURN, "32-byte k\"", "16-byte k\""),
    ("other-constants", SPEC, "expand 16", "expand 32"),
    ("other-constants", MACROS, "0x3320646e", "0x3120646e", "0x79622d32", "0x79622d36"),
    ("other-constants", ECRYPT, "sigma : tau", "tau : sigma"),
    ("nonce-cut", MACROS, IV, "in[6] = iv;"),
    ("counter-starts-at-1", TURN, "counter = 0", "counter = 1"),
    ("counter-starts-at-1", MACROS, "in[8] = counter;", "in[8] = ++counter;", "counter++;", ""),
    ("counter-stands-still", TURN, "counter += 1", "pass"),
    ("counter-stands-still", ECRYPT, "if (!++input[8]) ++input[9];", ""),
    ("counter-step", TURN, "counter & MASK, counter >> 32", "start & MASK, start >> 32"),
    ("counter-wraps-8", SPEC, COUNTER, "bytes([i % 256]) + bytes(7)"),
    ("counter-wraps-8", MACROS, "uint64_t counter", "uint8_t counter"),
    ("dropped-partial-block", SPEC, BLOCKS, "len(message) // 64"),
    ("dropped-partial-block", TURN, "range(0, len(out), 64)", "range(0, len(out) - 63, 64)"),
    ("dropped-partial-block", MACROS, "done < mlen", "done + 64 <= mlen"),
    ("overrun-partial-block", SPEC, "64 * i + 64]", "64 * i + 64].ljust(64, b'\\0')"),
    ("overrun-partial-block", MACROS, TAIL, "64"),
    ("stale-partial-block", ECRYPT, "if (bytes) next_block(stream, ctx->input);", ""),
    ("no-xor", MACROS, XOR, "cipher[done + j] ="),
    ("changed-input", MACROS, "const uint8_t *msg", "uint8_t *msg", XOR, XOR + "="),
]
TWO_MISTAKES = [
    ("rounds no-feed-forward", SPEC, "range(10)", "range(20)", FEED, "z"),
    ("big-endian-key counter-starts-at-1", TURN, '"<8I"', '">8I"', "counter = 0", "counter = 1"),
    ("rotation-distance counter-stands-still", MACROS, "b + a, 9", "b + a, 8", "counter++;", ""),
    ("key-half-repeated dropped-partial-block", MACROS, "key[4 + i]", "key[i]",
     "done < mlen", "done + 64 <= mlen"),
    ("rotate-right rounds", ECRYPT, "v << n | v >>", "v >> n | v <<", "round < 20", "round < 10"),
]
FROM_THE_DESIGN = [
    ("wrong-operand", SPEC, "rotl(z1 + y[0], 9)", "rotl(y[1] + y[0], 9)"),
    ("wrong-operand", MACROS, "b + a, 9", "b + d, 9"),
    ("wrong-constant", TURN, "byte k", "byte K"),
    ("wrong-constant", MACROS, "0x6b206574", "0x6b206547"),
    ("layout", MACROS, "key[4 + i]", "key[3 + i]"),
    ("wrong-operator", ECRYPT, "^= rotate", "+= rotate"),
    ("wrong-modulus", SPEC, "(a + b) % 2**32", "(a + b) % (2**32 - 1)"),
    ("half-blocks", MACROS, "done += 64", "done += 32", TAIL, TAIL.replace("64", "32")),
    ("message-offset", MACROS, "msg[done + j]", "msg[j]"),
    ("first-block-only", MACROS, "done < mlen", "done < mlen && !done"),
]
# fmt: on


def each(rows):
    cases = [pytest.param(row[0], row[1], row[2:], id=f"{row[1]} {row[0]} ") for row in rows]
    return pytest.mark.parametrize(("causes", "name", "edits"), cases)


def assert_causes(report, causes):
    assert report.status == "wrong" and not report.ok, str(report)
    assert set(report.causes) == set(causes.split()), str(report)


@each(ONE_MISTAKE + TWO_MISTAKES + FROM_THE_DESIGN)
def test_the_mistakes_are_named_and_nothing_else(tmp_path, causes, name, edits):
    assert_causes(check(hand_in(tmp_path, name, *edits)), causes)


@each(
    [
        ("counter-wraps-16", ARRAYS, "blocks, dtype=np.uint32)", "blocks).astype(np.uint16)"),
        ("counter-wraps-16", MACROS, "uint64_t counter", "unsigned short counter"),
    ]
)
def test_a_16_bit_counter_is_caught_or_declared_untested(tmp_path, causes, name, edits):
    path = hand_in(tmp_path, name, *edits)
    report = check(path, patience=120)
    assert_causes(report, causes)
    assert report.as_dict()["failures"][0]["divergence"]["block"] == 2**16
    hurried = check(path, patience=0)
    assert not hurried.ok or "16" in " ".join(hurried.untested)


def test_an_unlisted_mistake_is_located_and_not_guessed_at(tmp_path):
    path = hand_in(tmp_path, SPEC, "rotl(z2 + z1, 13)", "rotl(z2 * z1, 13)")
    report = check(path)
    assert_causes(report, "")
    failure = report.as_dict()["failures"][-1]
    assert (failure["stages"], failure["line"]) == (("rounds",), line_of(path, "z2 * z1"))
    assert failure["cleared"] == ("input state", "feed-forward", "output bytes")
    assert "Next, for the rounds" in str(report) and "Likely cause" not in str(report)
    shown = failure["divergence"]
    assert shown["got"][shown["word"]] + "*" in str(report)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "edits"),
    [
        (TURN, ("*n, *b", "*n, 77777, b[0]", "x[p] + x[q]", "x[p] * x[q] + 1", "<16I", ">16I")),
        (MACROS, (IV, "in[6] = ~iv; in[7] = iv >> 32;", "b + a, 9", "b * a, 9", "8 * (j % 4)",
                  "8 * (3 - j % 4)")),
    ],
)  # fmt: skip
def test_three_unrelated_faults_are_each_placed(tmp_path, name, edits):
    report = check(hand_in(tmp_path, name, *edits))
    assert report.stages == ["input state", "rounds", "output bytes"], str(report)
    assert "feed-forward" in report.failures[-1].cleared


def test_their_sixteen_words_are_shown_with_the_line_that_made_them(tmp_path):
    path = hand_in(tmp_path, TURN, "*n, *b", "*n, 77777, b[0]")
    (failure,) = check(path).failures
    assert (failure.input_state.word, failure.input_state.got[8]) == (8, f"{77777:08x}")
    assert failure.line == line_of(path, "77777")


def test_a_shared_library_is_diagnosed_from_its_output_alone(tmp_path):
    path, library = hand_in(tmp_path, MACROS, "b + a, 9", "b + c, 9"), tmp_path / "mine.so"
    subprocess.run(["cc", "-shared", "-fPIC", path, "-o", library], check=True)
    assert_causes(check(library), "wrong-operand")


def test_a_chacha_mistake_is_named(tmp_path):
    path = hand_in(tmp_path, "chacha.py", "(8, 7)", "(8, 9)")
    assert_causes(check(path, family="chacha"), "rotation-distance")


def test_the_other_cipher_is_recognised(tmp_path):
    assert_causes(check(hand_in(tmp_path, "chacha.c"), family="salsa"), "other-cipher layout")


@pytest.mark.parametrize(
    ("name", "edits", "length", "block", "word"),
    [
        (TURN, ("counter = 0", "counter = 1"), 1, 0, 0),
        (TURN, ("counter += 1", "pass"), 65, 1, 0),
        (MACROS, ("uint64_t counter", "uint8_t counter"), 256 * 64 + 1, 256, 0),
        (ECRYPT, ("+ input[i / 4])", "+ (i < 60 ? input[i / 4] : 0))"), 61, 0, 15),
    ],
)
def test_the_smallest_input_and_first_wrong_word(tmp_path, name, edits, length, block, word):
    (failure,) = check(hand_in(tmp_path, name, *edits)).as_dict()["failures"]
    smallest = failure["smallest_input"]
    assert smallest["message"].replace(",", "").startswith(f"{length} byte")
    assert set(smallest["key"] + smallest["nonce"]) == {"0"}
    assert (failure["divergence"]["block"], failure["divergence"]["word"]) == (block, word)


def test_a_key_mistake_is_shown_with_a_key_that_reveals_it(tmp_path):
    report = check(hand_in(tmp_path, SPEC, HALVES, "key[16:], key[:16]"))
    (failure,) = report.as_dict()["failures"]
    key = bytes.fromhex(failure["smallest_input"]["key"])
    assert key[:16] != key[16:]
    assert "salsa20_core" in report.passed


def test_the_parts_that_are_right_are_listed(tmp_path):
    report = check(hand_in(tmp_path, SPEC, "z[7], z[4] =", "z[4], z[7] ="))
    assert report.stages == ["rounds"] and "rowround" not in report.passed
    assert {"quarterround", "columnround"} <= set(report.passed)


def test_a_wrong_distance_is_given_with_the_right_one(tmp_path):
    report = check(hand_in(tmp_path, SPEC, "z1, 13)", "z1, 11)"))
    (cause,) = report.as_dict()["failures"][0]["causes"]
    assert "11" in cause["text"] and "13" in cause["text"]
