"""An answer that only calls ours is refused, however the call is written."""

import pytest
from helpers import assert_hint

IMPORTS = """
import functools
import numpy as np
from salsalab import Salsa20
from salsalab.backends import bigint
from salsalab.exercises import lesson01, lesson02, lesson03, lesson04, lesson05, lesson08, lesson11
from salsalab.nacl import crypto_box
from salsalab.spec import INTEGERS, Variant, circuit, salsa20
from salsalab.spec.salsa20 import inverse_quarterround as undo
"""


def verdict_of(cell):
    *statements, call = cell.strip().splitlines()
    exec("\n".join([IMPORTS, *statements]), names := {"__name__": "__main__"})
    return eval(call, names)


@pytest.mark.parametrize(
    "cell",
    [
        "lesson01.inverse(salsa20.inverse_quarterround)",
        "lesson01.inverse(lambda z: salsa20.inverse_quarterround(z))",
        "lesson01.inverse(lambda z: undo(z))",
        "lesson01.inverse(functools.partial(undo, arx=INTEGERS))",
        "lesson01.inverse(functools.cache(lambda z: undo(z)))",
        "lesson01.inverse(lambda z: [undo(z)[i] for i in range(4)])",
        "lesson01.inverse((lambda f: lambda z: f(z))(undo))",
        "def helper(z): return undo(z)\nlesson01.inverse(lambda z: helper(z))",
        "lesson01.inverse(lambda z: salsa20.inverse_rowround([*z] * 4)[:4])",
        "def inverse(z): return circuit(salsa20.quarterround, 4).inverse.run(z)\n"
        "lesson01.inverse(inverse)",
        "from struct import unpack\nlesson01.read_word(lambda data: unpack('<I', data)[0])",
        "lesson01.read_word(lambda data: np.frombuffer(data, '<u4')[0])",
        "lesson02.rows_only(salsa20.permute)",
        "lesson02.rows_only(lambda x, n: salsa20.permute_transposing(x, n))",
        "lesson02.rows_only(lambda x, n: Variant('salsa', n).permute(x))",
        "lesson03.right_rotation_rule(lambda a, b: lesson03._commutes(a, b, 31))",
        "def at(key, nonce, position, n):\n"
        "    cipher = Salsa20(key, nonce); cipher.seek(position); return cipher.keystream(n)\n"
        "lesson04.keystream_at(at)",
        "lesson05.packed_subtract(bigint.packed_words(4)[0].sub)",
        "lesson08.own_core(lambda words: salsa20.core_transposing(words))",
        "lesson08.imitates_third(lesson08.third_patient)",
        "lesson08.imitates_third(lambda words: lesson08.third_patient(words))",
        "lesson11.as_if_from_alice(lambda *given: crypto_box(*given))",
    ],
)
def test_a_call_of_our_answer_is_refused(cell):
    assert_hint(verdict_of(cell), "Now do it without")


def test_the_readers_own_functions_may_have_our_names_and_call_themselves():
    assert verdict_of("""
def columnround(x): return salsa20.transpose(salsa20.rowround(salsa20.transpose(x)))
def permute(x, n): return permute(salsa20.rowround(columnround(x)), n - 2) if n else np.array(x)
lesson02.rows_only(permute)
""").ok
