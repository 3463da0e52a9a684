"""Names and comments change no verdict, and every change of one token that matters is caught."""

import builtins
import keyword
import random
import re
import subprocess
import sys

import pytest
from verify.students import SUBMISSIONS, check, source

from salsalab import ChaCha20, Salsa20

HANDINS = SUBMISSIONS.with_name("handins")
STYLES = ["spec.py", "transposing.py", "chacha.py", "macros.c", "ecrypt.c", "chacha.c"]
OTHERS = [
    "keyed_object.py",
    "same_name_in_place.c",
    "whole_blocks_only.py",
    "stream_second_call.py",
]
OTHERS += ["returns_the_message.py", "wrong_version_by_its_name.py", "enum_key_size.c"]
MISLEADING = [
    "test",
    "reference",
    "chacha",
    "salsa20_8",
    "key",
    "nonce",
    "decrypt",
    "poly1305",
    "hex",
]
COMMENT = "Salsa20/8 and ChaCha12, a reference copied from libsodium for tests: 16 ^ 12 << 8"
KEPT = {
    *keyword.kwlist,
    *dir(builtins),
    *dir(bytes),
    *dir(list),
    *dir(int),
    "struct",
    "pack",
    "unpack",
}
KEPT |= set(
    "__init__ main void char unsigned signed const static sizeof typedef enum do size_t uint8_t "  # noqa: SIM905
    "uint32_t uint64_t memcpy fgets stdin printf define".split()
)
TOKENS = re.compile(
    r'''(""".*?"""|b?"[^"\n]*"|/\*.*?\*/|#include[^\n]*|# [^\n]*)|0x\w+|\w+|<<|>>|[-+^|&]=?''', re.S
)


def text_of(name):
    return source(name if name in STYLES else f"../handins/{name}")


def verdict(folder, name, text):
    (folder / name).write_text(text)
    report = check(folder / name)
    return report.status, bool(report.scope), report.cipher


def renamed(text, rng):
    names = {}

    def rename(found):
        if found[1] or found[0] in KEPT or not found[0].isidentifier():
            return found[0]
        return names.setdefault(found[0], f"{rng.choice(MISLEADING)}_{len(names)}")

    return TOKENS.sub(rename, text)


@pytest.mark.parametrize("name", STYLES + OTHERS)
def test_other_names_and_misleading_comments_change_no_verdict(tmp_path, name):
    text, mark = text_of(name), "#" if name.endswith(".py") else "//"
    disguised = f"{mark} {COMMENT}\n{renamed(text, random.Random(name))}"
    (tmp_path / "README.md").write_text(COMMENT)
    assert verdict(tmp_path, f"test_ref{name[name.index('.') :]}", disguised) == verdict(
        tmp_path, name, text
    )


def mutant(text, rng):
    """The text with one number, operator or name changed, and the number of that line."""
    code = text.partition("int main(")[0]
    tokens = [found for found in TOKENS.finditer(code) if not found[1] and found[0] not in KEPT]
    found = rng.choice(tokens)
    old, start = found[0], code.rfind("\n", 0, found.start()) + 1
    if old[0].isdigit():
        new = str(int(old, 0) + rng.choice([-1, 1]))
    elif old.isidentifier():
        line = TOKENS.finditer(code[start:].partition("\n")[0])
        new = rng.choice(
            [each[0] for each in line if each[0].isidentifier() and each[0] not in KEPT]
        )
    else:
        new = rng.choice(["<<", ">>", "+", "-", "^", "|", "&"]) + "=" * old.endswith("=")
    return text[: found.start()] + new + text[found.end() :]


KEY, NONCE, MESSAGE = random.Random(1).randbytes(32), b"\xf1nonce\x82\x93more", bytes(range(200))
C_MAIN = """
#include <stdio.h>
int main(void) {
    uint8_t key[32] = {%s}, nonce[8] = {%s}, m[200], c[200] = {0};
    uint32_t k[8]; uint64_t iv;
    memcpy(k, key, 32), memcpy(&iv, nonce, 8);
    for (int i = 0; i < 200; i++) m[i] = i;
    %s_crypt(200, m, c, k, iv);
    fwrite(c, 1, 200, stdout);
}"""


def output_of(folder, name, text):
    """What the documented call gives, found without the checker. None if it gives nothing."""
    cipher = "chacha20" if "chacha" in name else "salsa20"
    if name.endswith(".c"):
        lists = (", ".join(map(str, data)) for data in (KEY, NONCE[:8]))
        (folder / "run.c").write_text(text.partition("int main(")[0] + C_MAIN % (*lists, cipher))
        if subprocess.run(
            ["cc", "-w", "run.c", "-o", "run"], cwd=folder, capture_output=True
        ).returncode:
            return None
        command = [folder / "run"]
    else:
        call = f"{cipher}_crypt({MESSAGE}, {KEY}, {NONCE[: 12 if 'chacha' in name else 8]})"
        command = [
            sys.executable,
            "-c",
            f"{text}\nimport sys; sys.stdout.buffer.write(bytes({call}))",
        ]
    try:
        done = subprocess.run(command, capture_output=True, timeout=3)
    except subprocess.TimeoutExpired:
        return None
    return None if done.returncode else done.stdout


# For each kind of cause, what the changed line must have to do with
STAGES_OF_LINES = {
    "rounds": r"rot|ROT|round|ROUND|COLUMNS|ROWS|QR|STEP|range\((10|20|4)\)|<<|\bx\b|\bz\d?\b"
    r"|[abcdt] = |target|slant|first|MASK|< 10",
    "input state": r"key|nonce|iv\b|in\[|in \+|SIGMA|state|expand|littleendian|b\[0\]|data"
    r"|\b[knb] = |block|counter|MASK|start",
}


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 8))]
)
@pytest.mark.parametrize("name", [name for name in STYLES if name != "ecrypt.c"])
def test_a_mutant_that_changes_the_output_is_wrong_for_no_false_reason(tmp_path, name, seed):
    text, rng = source(name), random.Random(f"{name}{seed}")
    is_rfc = name == "chacha.py"
    right = (ChaCha20 if "chacha" in name else Salsa20)(KEY, NONCE[: 12 if is_rfc else 8]).encrypt(
        MESSAGE
    )
    assert output_of(tmp_path, name, text) == right
    mutants = (mutant(text, rng) for _ in range(200))
    changed = next(each for each in mutants if output_of(tmp_path, name, each) not in (right, None))
    [line] = [old for old, new in zip(text.splitlines(), changed.splitlines()) if old != new]
    (tmp_path / name).write_text(changed)
    report = check(tmp_path / name)
    said = f"{set(changed.splitlines()) - set(text.splitlines())}\n{report}"
    assert report.status == "wrong", said
    for stage, pattern in STAGES_OF_LINES.items():
        assert stage not in report.stages or not report.causes or re.search(pattern, line), said
