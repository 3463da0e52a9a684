"""A reader's C on the simulated boards. Most of these programs only recite the right answer."""

import re
import shutil

import pytest
from helpers import need

from salsalab.bench import arduino
from salsalab.bench.arduino_run import PATIENCE
from salsalab.bench.timer import WrongOutput
from salsalab.toolchain.compiler import CompileError
from salsalab.vectors import published


def literal(name):
    return '"' + re.sub("(..)", r"\\x\1", published("box")[0][name]) + '"'


PRELUDE = "#include <stdlib.h>\n#include <string.h>\ntypedef unsigned char u8;\n"
KEYPAIR = f"""
void randombytes(u8 *, unsigned long long);
int crypto_box_keypair(u8 *pk, u8 *sk) {{
    randombytes(sk, 32), memcpy(pk, {literal("alice_public")}, 32);
    return 0;
}}
"""


def beforenm(first=""):
    return f"""
int crypto_box_beforenm(u8 *k, const u8 *pk, const u8 *sk) {{
    {first};
    memcpy(k, {literal("firstkey")}, 32);
    return 0;
}}
"""


def fill(kind, size):
    return f"{kind} volatile u8 room[{size}]; for (int i = 0; i < {size}; i++) room[i] = i"


@pytest.fixture(autouse=True)
def tools(monkeypatch):
    need(not arduino.missing_tools(), arduino.missing_tools())
    monkeypatch.setitem(PATIENCE, "beforenm", 0.1)


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, text in files.items():
            (path := tmp_path / "my code" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(PRELUDE + text if name.endswith(".c") else text)
        return tmp_path / "my code"

    return write


def test_the_example_has_two_operations_and_its_other_rows_say_so():
    frame = arduino.simulate("uno", length=33, source=arduino.EXAMPLE)
    assert list(frame["outcome"]) == ["not defined"] * 4 + ["ok"] * 2
    assert list(frame["seconds"].notna()) == [False] * 4 + [True] * 2


def test_a_zip_with_macros_assembly_included_c_and_programs_of_its_own(folder, tmp_path):
    place = folder(
        {
            "include/mine.h": "#define crypto_box_beforenm mine_agree\n"
            "int mine_agree(unsigned char *, const unsigned char *, const unsigned char *);",
            "src/all.c": '#include <mine.h>\nu8 key; u8 seven(void);\n#include "parts/agree.c"',
            "src/parts/agree.c": beforenm("if (seven() != 7 + key) return -1"),
            "src/seven.S": ".global seven\nseven: ldi r24, 7\nret\n",
            "src/keys.c": KEYPAIR + "int main(void) { for (;;); }",
            "src/random.c": "void randombytes(u8 *x, unsigned n) { for (;;); }",
            "demo.c": "#include <sys/random.h>\nint main(void) { return crypto_box_keypair(); }",
        }
    )
    archive = shutil.make_archive(tmp_path / "mine", "zip", place)
    frame = arduino.simulate("mega", ["keypair", "beforenm", "box"], source=archive)
    assert list(frame["outcome"]) == ["ok", "ok", "not defined"]


def test_one_step_boxes_get_their_keys_and_a_length_of_the_declared_type(folder):
    one_step = f"""
    #include "{arduino.EXAMPLE}"
    {beforenm()}
    #define ONE_STEP(name, second_step) \\
    void name(u8 *out, u8 *in, unsigned long long length, u8 *n, u8 *pk, u8 *sk) {{ \\
        u8 k[32]; \\
        if (memcmp(pk, {literal("bob_public")}, 32) || memcmp(sk, {literal("alice_secret")}, 32)) \\
            return; \\
        crypto_box_beforenm(k, pk, sk), second_step(out, in, length, n, k); \\
    }}
    ONE_STEP(crypto_box, crypto_box_afternm)
    ONE_STEP(crypto_box_open, crypto_box_open_afternm)
    """
    frame = arduino.simulate("uno", ["box", "open"], source=folder({"box.c": one_step}))
    assert list(frame["outcome"]) == ["ok", "ok"]


@pytest.mark.parametrize(
    "greedy", [fill("", 3000), fill("static", 3000), "u8 *volatile p = malloc(3000); free(p)"]
)
def test_too_little_ram_is_a_row_with_the_bytes_needed_and_the_other_rows_stay(folder, greedy):
    source = folder({"box.c": KEYPAIR + beforenm(greedy)})
    short, fits = arduino.simulate("uno", ["beforenm", "keypair"], source=source).to_dict("records")
    assert (short["outcome"], fits["outcome"]) == ("out of RAM", "ok")
    assert 3100 < short["peak RAM"] < 3300 and f"{short['peak RAM']:,.0f} bytes" in short["note"]
    assert ("variables alone" in short["note"]) == ("static" in greedy)


@pytest.mark.parametrize(
    "greedy",
    [
        fill("", 20000),
        fill("static", 20000),
        "volatile u8 deeper = 1; if (deeper) deeper = crypto_box_beforenm(k, pk, sk)",
    ],
)
def test_more_ram_than_any_chip_has(folder, greedy):
    source = folder({"box.c": beforenm(greedy)})
    [row] = arduino.simulate("mega", ["beforenm"], source=source).to_dict("records")
    assert row["outcome"] == "out of RAM" and "more than 16,384 bytes" in row["note"]


def test_too_little_flash_is_a_row(folder):
    source = folder({"box.c": beforenm('__asm__(".skip 33000")')})
    [row] = arduino.simulate("uno", ["beforenm"], source=source).to_dict("records")
    assert row["outcome"] == "out of flash" and row["flash"] > 33000


@pytest.mark.parametrize(
    ("fault", "error", "words"),
    [
        ("return 0", WrongOutput, "wrong answer.*output differs"),
        ("for (;;)", arduino.DidNotFinish, "hung"),
        ("abort()", arduino.DidNotFinish, "crashed.*abort"),
        ("((void (*volatile)(void))0)()", arduino.DidNotFinish, "crashed.*start"),
        ("*(volatile u8 *)0xf000 = 1", arduino.DidNotFinish, "crashed.*outside the RAM"),
        ("oops", CompileError, "(?s)box.c does not compile.*oops"),
        ("void helper(void); helper()", CompileError, "Nothing defines helper"),
    ],
)
def test_other_faults_are_told_apart(folder, fault, error, words):
    with pytest.raises(error, match=words) as caught:
        arduino.simulate("uno", ["beforenm"], source=folder({"box.c": beforenm(fault)}))
    assert caught.type is error


def test_two_versions_are_not_chosen_between(folder):
    place = folder({"old.c": beforenm(), "new.c": beforenm(), "keys.c": KEYPAIR})
    with pytest.raises(CompileError, match=r"defined in new\.c and in old\.c"):
        arduino.code_size(levels=["-Os"], source=place)
    sizes = arduino.code_size(levels=["-Os"], source=[place / "new.c", place / "keys.c"])
    assert sizes["operations"][0] == "keypair, beforenm"


@pytest.mark.parametrize("target", ["avr", "esp8266"])
def test_code_size_leaves_out_what_no_operation_uses(folder, target):
    demo = "const u8 table[5000] = {1}; int main(int n, char **_) { return table[n]; }"
    [size] = arduino.code_size(target, ["-Os"], source=folder({"a.c": KEYPAIR + demo}))["bytes"]
    assert 50 < size < 500


def test_a_source_that_is_absent_or_not_c_or_not_nacl(folder):
    place = folder({"box.py": "pass"})
    with pytest.raises(FileNotFoundError, match=r"box\.c"):
        arduino.simulate(source=place / "box.c")
    with pytest.raises(ValueError, match="no C in it"):
        arduino.simulate(source=place)
    with pytest.raises(ValueError, match="defines none"):
        arduino.code_size(source=folder({"empty.c": ""}))


def test_the_recorded_tweetnacl_is_near_the_published_time_and_overfills_an_uno():
    recorded = arduino.recorded_tweetnacl().set_index(["board", "operation"])
    quoted = arduino.published_tweetnacl()["key agreement"][0]
    assert recorded["seconds"]["mega", "box"] == pytest.approx(quoted, rel=0.1)
    assert recorded["outcome"]["uno", "box"] == "out of RAM"
