"""Small hand-ins in the shapes of public code, each with its truth."""

import csv
import shlex
import sys
from pathlib import Path

import pytest
from helpers import need_module, need_program, salsalab
from verify.students import check, hand_in, source

from salsalab.verify import Command

HANDINS = Path(__file__).parent / "handins"
# fmt: off
SCOPES_OF_THE_RIGHT = {
    "keyed_object.py": None, "key_comes_first.py": None, "hex_notebook.ipynb": None,
    "same_name_in_place.c": None, "second_name.py": None, "unused_missing_header.c": None,
    "whole_blocks_only.py": "the messages that it takes",
    "calls_a_library.py": "a call to a library",
    "feed_forward_apart.py": "its own run",
}
# The stages, the causes, and some text of the line that is named
WRONG = {
    "bits_and_prompts.py": ("output bytes", "big-endian-output", ""),
    "bundled_reference.c": ("stream", "counter-stands-still", ""),
    "carry_tested_on_wrong_word.c": ("stream", "counter-step", "s[12]++"),
    "columns_from_the_top.py": ("rounds", "group-order", ""),
    "constants_in_a_row.py": ("input state", "layout", ""),
    "counter_ignored.py": ("stream", "counter-ignored", ""),
    "counter_wraps_at_16_bits.py": ("stream", "counter-wraps-16", "counter & 0xFFFF"),
    "eight_rounds_and_a_comment.py": ("rounds", "rounds", "range(4)"),
    "enum_key_size.c": ("input state", "key-half-repeated", "memcpy(p + 44"),
    "first_block_only.py": ("stream", "first-block-only", "pad(key, nonce, 0)"),
    "flat_script.py": ("input state", "nonce-counter-swapped", "start = ["),
    "forgets_to_return.py": ("stream", "counter-stands-still result", ""),
    "lanes_loaded_backwards.c": ("input state", "layout", "_mm_set_epi32"),
    "last_byte_lost.py": ("stream", "dropped-partial-block", ""),
    "layout_and_overrun.c": ("input state,stream", "layout out-of-bounds", "memcpy(w + 6"),
    "needs_alignment.c": ("stream", "needs-alignment", "_mm_store_si128"),
    "numpy_int32_mask.py": ("", "exception", "v &= 0xFFFFFFFF"),
    "padded_by_caller.py": ("output bytes", "big-endian-output", ""),
    "random_constants.py": ("input state,rounds,stream", "missing-mask exception", "getrandbits"),
    "remainder_rotation.py": ("rounds", "rotation-by-remainder", ""),
    "returns_the_message.py": ("stream", "no-xor", ""),
    "reversed_key_words.c": ("input state", "big-endian-key", "k[7], k[6]"),
    "run_chacha_as_salsa.py": ("", "", ""),
    "run_dies_on_whole_block.py": ("stream", "crash", ""),
    "run_exception_not_shown.py": ("stream", "exception overrun-partial-block", ""),
    "run_no_counter.py": ("stream", "counter-ignored", ""),
    "state_builder_judged.py": ("input state,rounds", "layout other-quarterround exception", ""),
    "stream_second_call.py": ("stream", "keystream-reused", ""),
    "writes_to_file.c": ("input state", "big-endian-constants", "0x65787061"),
    "wrong_operand.py": ("rounds", "wrong-operand", ""),
    "wrong_second_version.c": ("stream", "", ""),
    "wrong_version_by_its_name.py": ("stream", "counter-stands-still", ""),
}
# One statement of a right SSE2 core, changed: the stage, and the statement's old and new text
VECTOR_MISTAKES = [
    ("input state", "_mm_setr_epi32", "_mm_set_epi32"),
    ("rounds", "_mm_shuffle_epi32(d, 0x39)", "_mm_shuffle_epi32(d, 0x93)"),
    ("rounds", "_mm_add_epi32(b, a)", "_mm_add_epi64(b, a)"),
    ("rounds", "_mm_srli_epi32", "_mm_srai_epi32"),
    ("feed-forward", "= B[i] +", "= B[3 - i] +"),
]
# fmt: on


def checked(name):
    if name.endswith(".c"):
        need_program("cc")
    if "library" in name:
        need_module("Crypto")
    runs = name.startswith("run_")
    return check(
        Command(shlex.join([sys.executable, str(HANDINS / name)])) if runs else HANDINS / name
    )


def test_every_hand_in_has_its_truth():
    assert {path.name for path in HANDINS.glob("*.*")} == {*SCOPES_OF_THE_RIGHT, *WRONG}


@pytest.mark.parametrize("name", SCOPES_OF_THE_RIGHT)
def test_a_right_one_passes_with_its_scope(name):
    report = checked(name)
    assert (report.status, report.scope) == ("pass", SCOPES_OF_THE_RIGHT[name]), str(report)


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_one_gets_its_stages_causes_and_line(name):
    report, (stages, causes, words) = checked(name), WRONG[name]
    assert (report.status, ",".join(report.stages)) == ("wrong", stages), str(report)
    assert set(report.causes) == set(causes.split()), str(report)
    assert "adapter, add it" not in str(report)
    assert words in (report.failures[0].seen or [""])[0].rpartition(f"{name}:")[2], str(report)


def test_chacha_is_recognised_behind_run():
    assert checked("run_chacha_as_salsa.py").cipher == "ChaCha20"


@pytest.mark.parametrize(("stage", "old", "new"), VECTOR_MISTAKES)
def test_a_mistake_in_vector_code_is_placed(tmp_path, stage, old, new):
    need_program("cc")
    right = (HANDINS / "lanes_loaded_backwards.c").read_text().replace("_set_", "_setr_")
    (path := tmp_path / "sse2.c").write_text(right.replace(old, new))
    report = check(path)
    assert report.stages == [stage], str(report)
    named = path.read_text().splitlines()[report.failures[0].line - 1]
    assert new in named or stage == "feed-forward", str(report)


def test_fewer_rounds_are_named_in_the_first_line_with_the_option():
    path = HANDINS / "eight_rounds_and_a_comment.py"
    first = str(check(path)).splitlines()[0]
    assert "WRONG" in first and "computes Salsa20/8" in first and "--rounds 8" in first
    assert check(path, rounds=8).ok


@pytest.mark.parametrize(("loops", "status"), [(6, "pass"), (5, "wrong")])
def test_salsa20_12_beside_a_right_version_fails_nothing(tmp_path, loops, status):
    hand_in(tmp_path, "spec.py")
    (tmp_path / "fewer.py").write_text(source("spec.py", "range(10)", f"range({loops})"))
    report = check(tmp_path)
    assert report.status == status and f"Salsa20/{2 * loops}" in str(report), str(report)


def test_the_table_and_the_csv_show_the_scope_and_what_was_untested():
    names = ["whole_blocks_only.py", "counter_wraps_at_16_bits.py"]
    table = salsalab("check", *names, "--patience", 0, cwd=HANDINS).stdout.decode()
    assert "the messages that it takes alone" in table and "inputs that it declines" in table
    said = salsalab(
        "check", *names, "--patience", 0, "--format", "csv", cwd=HANDINS
    ).stdout.decode()
    first, second = csv.DictReader(said.splitlines())
    assert first["scope"] == "the messages that it takes" and "declines" in first["untested"]
    assert second["status"] == "wrong"
