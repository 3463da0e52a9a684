import re
from ctypes import c_char_p, c_int, c_size_t, c_uint, c_void_p

import pytest
from helpers import ROOT

from salsalab.toolchain.library import SIGNATURES

NUMBERS = {"void": None, "int": c_int, "salsalab_family": c_int, "unsigned": c_uint}
NUMBERS["size_t"] = c_size_t


def ctype(declaration):
    if "char *" in declaration:
        return c_char_p
    return c_void_p if re.search(r"[*\[]", declaration) else NUMBERS[declaration.split()[0]]


@pytest.mark.parametrize("name", SIGNATURES)
def test_the_declared_types_are_the_headers(name):
    header = (ROOT / "native/salsalab.h").read_text("utf-8")
    result, arguments = re.search(rf"^(\w.*){name}\(([^)]*)\);", header, re.MULTILINE).groups()
    assert SIGNATURES[name] == tuple(map(ctype, [result, *arguments.split(",")]))


def test_every_function_in_use_is_declared_but_the_hot_one():
    code = "".join(file.read_text("utf-8") for file in ROOT.glob("salsalab/**/*.py"))
    assert set(re.findall(r"library\(\)\.(salsa\w+)", code)) == {*SIGNATURES, "salsalab_encrypt"}
