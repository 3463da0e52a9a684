"""Reading test vectors in the format of the ECRYPT Stream Cipher Project (eSTREAM)."""

import os
import re
from contextlib import suppress
from pathlib import Path

from salsalab.spec import hexadecimal
from salsalab.verify.known import KnownAnswer

MAX_FILE_BYTES = 16 << 20
MAX_STREAM_BYTES = 16 << 20

_PRIMITIVE = re.compile(r"Primitive Name:\s*(.*)", re.IGNORECASE)
_CIPHER = re.compile(r"(salsa)20(?:\W+(\d+))?|(chacha)(?:20\W+)?(\d+)?", re.IGNORECASE)
_HEADING = re.compile(r"Set\s+(\d+),\s*vector#\s*(\d+):", re.IGNORECASE)
_FIELD = re.compile(r"(key|iv|xor-digest|stream\[\d+\.\.\d+\])\s*=(.*)", re.IGNORECASE)


def read_ecrypt(
    path: str | os.PathLike[str], rounds: int | None = None, *, any_cipher: bool = False
) -> list[KnownAnswer]:
    """Every vector in the file. The cipher, and unless given the rounds, come from its headings.

    With `any_cipher`, keys and nonces may have any size, and `family` may be any name.
    """
    path = Path(path)
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)  # a pipe does not say its size
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"{path.name} is over the limit of {MAX_FILE_BYTES >> 20} MiB")
    try:
        lines = data.decode("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise ValueError(f"{path.name} is not ASCII or UTF-8 text: save it as UTF-8") from error

    found: list[tuple[str, str, dict[str, str]]] = []  # where, the cipher's name, the fields
    primitive, field = "Salsa20", None
    for number, line in enumerate(map(str.strip, lines), start=1):
        where = f"{path.name}, line {number}"
        if match := _PRIMITIVE.fullmatch(line):
            primitive, field = match[1], None
        elif match := _HEADING.fullmatch(line):
            found.append((f"{where} (set {match[1]}, vector {match[2]})", primitive, {}))
            field = None
        elif match := _FIELD.fullmatch(line):
            field = match[1].lower()
            if not found or field in found[-1][2]:
                raise ValueError(f"{where}: no 'Set N, vector# N:' line comes before this {field}")
            found[-1][2][field] = match[2]
        elif field and hexadecimal.resembles(line):
            found[-1][2][field] += line
        elif line:
            field = None
    if not found:
        raise ValueError(f"{path.name} has no line like 'Set 1, vector#  0:', and so no vectors")
    return [_vector(*entry, rounds, any_cipher) for entry in found]


def _vector(
    where: str, primitive: str, fields: dict[str, str], rounds: int | None, any_cipher: bool
) -> KnownAnswer:
    family = primitive
    if cipher := _CIPHER.fullmatch(primitive):
        family, rounds = (
            (cipher[1] or cipher[3]).lower(),
            rounds or int(cipher[2] or cipher[4] or 20),
        )
    elif not any_cipher:
        raise ValueError(f"{where}: these vectors are for {primitive!r}, not Salsa20 or ChaCha")

    def take(name: str, *sizes: int) -> bytes:
        with suppress(ValueError):
            if len(data := hexadecimal.parse(fields.pop(name, ""))) in (sizes or range(1, 257)):
                return data
        wanted = " or ".join(map(str, sizes)) or "up to 256"
        raise ValueError(f"{where}: {name} is missing, or is not {wanted} bytes of hex")

    key, nonce = (take("key"), take("iv")) if any_cipher else (take("key", 16, 32), take("iv", 8))
    digest = take("xor-digest", 64)
    pieces = {}
    for name in list(fields):
        first, last = map(int, re.findall(r"\d+", name))
        if last >= MAX_STREAM_BYTES:
            raise ValueError(f"{where}: {name} is past the limit of {MAX_STREAM_BYTES >> 20} MiB")
        pieces[first] = take(name, last - first + 1)
    if not pieces:
        raise ValueError(f"{where}: the vector has no stream[a..b]")
    return KnownAnswer(where, family, rounds or 0, key, nonce, pieces, digest)
