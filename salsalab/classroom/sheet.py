"""A student's sheet: their parameters, and a worked example of every layer."""

import textwrap
from collections.abc import Sequence

from salsalab.classroom.ciphers import STOCK
from salsalab.classroom.record import letters_of
from salsalab.classroom.roster import label_of
from salsalab.spec import salsa20
from salsalab.spec.variant import Variant
from salsalab.spec.words import INTEGERS, on_groups

_KEY, _NONCE = bytes(range(1, 33)), bytes(range(101, 109))
_MESSAGE = b"Sixty-four bytes fill one block, so this message needs a second one."

_SHEET = """\
A cipher for {name}

Implement Salsa20/20 with the two changes below. All else is as in the specification.
This is an exercise: real secrets belong in an audited library.

             yours                Salsa20's
  rotations  {rotations:21}{stock_rotations}
  constants  {letters:21}expand 32-byte k

The constants are 16 ASCII letters and digits. As little-endian words, they go in places 0, 5, 10
and 15 of the state: {constants}.
Keys have 32 bytes and nonces 8.

WORKED EXAMPLES, in hex. Test each layer before you write the next.

1. The quarterround. Sums are modulo 2^32, and <<< rotates left.

  y0 y1 y2 y3 = {y}
{steps}

2. The input state of block 0, row by row.

  key    {key}
  nonce  {nonce}

{state}

3. The column round and the row round. Together they are the first double round.

{rounds}

4. Ten double rounds, and the core, which adds the input state to them word by word.

{core}

5. Keystream block 0: the core's words, each with its lowest byte first.

{block}

6. Encryption, with that key and nonce. In block 1 the counter, word 8, is 1.

  "{message}"

{ciphertext}

CHECK IT, and hand it in as {label}.py, {label}.c or a folder or zip of that name.
Leave the ordinary Salsa20 out of it: every version in a hand-in must be your cipher.

  salsalab check {label}.py {options}
"""


def sheet(name: str, cipher: Variant) -> str:
    state = cipher.state(_KEY, _NONCE)
    columns = on_groups(cipher.quarterround, salsa20.COLUMNS, state, INTEGERS)
    rows = on_groups(cipher.quarterround, salsa20.ROWS, columns, INTEGERS)
    stream = cipher.keystream(_KEY, _NONCE, len(_MESSAGE))
    y = [0x89ABCDEF, 0x01234567, 0x76543210, 0xFEDCBA98]  # its first sum does not fit in a word
    z = cipher.quarterround(y)
    steps = zip((1, 2, 3, 0), ("y0 + y3", "z1 + y0", "z2 + z1", "z3 + z2"), cipher.distances)
    distances = ",".join(map(str, cipher.distances))
    return _SHEET.format(
        name=name,
        label=label_of(name),
        rotations=distances.replace(",", ", "),
        stock_rotations=", ".join(map(str, STOCK.distances)),
        letters=letters_of(cipher),
        constants=_words(cipher.constant_words()),
        y=_words(y),
        steps="\n".join(f"  z{i} = y{i} ^ (({s}) <<< {n:2}) = {z[i]:08x}" for i, s, n in steps),
        key=_KEY.hex(),
        nonce=_NONCE.hex(),
        state=_side_by_side({"the input state": state}),
        rounds=_side_by_side({"after the column round": columns, "then the row round": rows}),
        core=_side_by_side(
            {"after 20 rounds": cipher.permute(state), "the core": cipher.core(state)}
        ),
        block=_bytes(stream[:64]),
        message=_MESSAGE.decode(),
        ciphertext=_bytes(bytes(m ^ k for m, k in zip(_MESSAGE, stream))),
        options=f"--cipher salsa --rounds 20 --rotations {distances} "
        f"--constants {letters_of(cipher)}",
    )


def _words(words: Sequence[int]) -> str:
    return " ".join(f"{word:08x}" for word in words)


def _side_by_side(states: dict[str, Sequence[int]]) -> str:
    rows = [[*states], *([_words(x[at : at + 4]) for x in states.values()] for at in (0, 4, 8, 12))]
    return "\n".join("".join(f"  {cell:38}" for cell in row).rstrip() for row in rows)


def _bytes(data: bytes) -> str:
    return textwrap.indent(textwrap.fill(data.hex(), 64), "  ")
