"""Hex as people type it and as programs print it: bare digits, or a dump with offsets.

Text that could mean two things is refused with a ValueError, which names it by its `role`.
"""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from typing import TextIO

_COLUMNS = 76
_PIECE = 1 << 17  # a longer line is read in parts
_WORD_DIGITS = 16
_MOST_REPEATED = 1 << 20  # how far a * may make a short text grow in memory
_REMEDY = "dump with xxd or od -v -tx1, or if it is all data, take out the spaces"

_SEPARATORS = re.compile(r"(?:[\s,:_{}\[\]-]|0[xX]|\\x|(?<!\d)\d{1,4}'h)+")
_NOT_HEX = re.compile(r"[^0-9a-fA-F ]")
# An offset is hex too, and would pass for data if it did not stand out from what follows it.
_STARTS_A_DUMP = re.compile(
    r"""\s* (?: (0x)? [0-9a-f]+ : \s+ [0-9a-f]{2,} (\s|$)          # xxd
              | 0{6,7} \s+ \S                                      # od and hexdump
              | [0-9a-f]{4,} \s-\s \w\w \b                         # OpenSSL
              | 0{8} \s\s \w\w \s                                  # hexdump -C
              | (0x)? [0-9a-f]{4,16} (\s+ \w\w \b){3}              # wider than the bytes
              | 0 [0-9a-f]{5,7} (\s+ \w{4} \b){3}                  # wider than the words
              | 0+ \s (\s \w\w \b){3} )                            # set apart from the bytes
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ROW = re.compile(r"\s*(?:0x)?([0-9a-f]{1,16})(:?)(?:\s+(?:- )?(.*?))?\s*", re.IGNORECASE)
_BYTES = re.compile(r"(?:(?:\w\w ){8} )*\w\w(?:[ -]\w\w)*")
_GROUPS = re.compile(r"(?!\w{8}\b|\w{16}\b)\w+(?: \w+)*")  # xxd -e has words, back to front
_AS_TEXT = bytes(byte if 32 <= byte < 127 else ord(".") for byte in range(256))

_Line = tuple[str, str]  # how an error names it, and its text


def parse(text: str, role: str = "the text") -> bytes:
    """Return the bytes that the text spells in hex."""
    data = bytearray()
    for piece in read(io.StringIO(text, newline=None), role):
        data += piece
        if len(data) > len(text) + _MOST_REPEATED:
            raise ValueError(f"{role} has a * that stands for over {_MOST_REPEATED >> 20} MiB")
    return bytes(data)


def resembles(text: str) -> bool:
    """Return whether the text seems meant as hex, even if `parse` would find fault with it."""
    digits = _SEPARATORS.sub("", text)
    return bool(digits and not _NOT_HEX.search(digits)) or bool(_STARTS_A_DUMP.match(text))


def read(file: TextIO, role: str) -> Iterator[bytes]:
    """Yield the bytes that a text file spells in hex, a line at a time."""
    lines = _lines(file, role)
    head = list(islice(lines, 2))
    if not _is_a_dump([line for _, line in head]):
        return _bare(chain(head, lines), role)
    if len(head) == 1 and not _row(*head[0])[2]:
        raise ValueError(f"{role} may start with an offset, {head[0][1].split()[0]!r}: {_REMEDY}")
    return _dump(chain(head, lines), role)


def write(chunks: Iterable[bytes | memoryview]) -> Iterator[bytes]:
    """Yield the bytes as hex, in lines of 76 columns."""
    width = _COLUMNS // 2
    waiting = b""
    for chunk in chunks:
        waiting += chunk
        if whole := len(waiting) - len(waiting) % width:
            yield waiting[:whole].hex("\n", width).encode() + b"\n"
            waiting = waiting[whole:]
    if waiting:
        yield waiting.hex().encode() + b"\n"


def _lines(file: TextIO, role: str) -> Iterator[_Line]:
    """Yield the lines that are not blank. A long one is cut anywhere but in a short group."""
    number = 1
    while line := file.readline(_PIECE):
        for _ in range(_WORD_DIGITS if len(line) == _PIECE else 0):
            line += "" if _SEPARATORS.match(line[-1]) else file.read(1)
        is_ended = line.endswith("\n")
        if not line.isspace():
            yield (f"{role}, line {number}," if is_ended or number > 1 else role), line
        number += is_ended


def _bare(lines: Iterable[_Line], role: str) -> Iterator[bytes]:
    """Yield each line's bytes. Only wrapping may split a byte: is "1 2" 12, or 0102?"""
    half = ""  # a byte's first digit, held over from the line before
    for where, line in lines:
        try:
            data, half = bytes.fromhex(half + line), ""
        except ValueError:
            digits = _SEPARATORS.sub(" ", half + line.strip())
            if stray := _NOT_HEX.search(digits):
                raise ValueError(f"{where} has {stray[0]!r}, which is not a hex digit") from None
            is_split = len(line.strip()) > _WORD_DIGITS and len(digits.rpartition(" ")[2]) % 2
            digits, half = (digits[:-1], digits[-1]) if is_split else (digits, "")
            try:
                data = bytes.fromhex(digits)
            except ValueError:
                raise _odd(where) from None
        yield data
    if half:
        raise _odd(role)


def _odd(where: str) -> ValueError:
    return ValueError(f"{where} has an odd number of hex digits in a group: is a leading 0 lost?")


def _is_a_dump(head: list[str]) -> bool:
    """Return whether the first line has a dump's shape, or the second counts the first's bytes."""
    if len(head) == 2 and (first := re.match(r"\s*(0{4,})\s(.+)", head[0])):
        size, width = len("".join(first[2].split())) // 2, len(first[1])
        if size and head[1].split()[0].lower() in [f"{size:0{width}{base}}" for base in "xod"]:
            return True
    return bool(head and _STARTS_A_DUMP.match(head[0]))


def _dump(lines: Iterable[_Line], role: str) -> Iterator[bytes]:
    """Yield each row's bytes. Every offset must count the bytes before it, all in one base."""
    bases, position, data, is_repeated = {8, 10, 16}, 0, b"", False
    for where, line in lines:
        if line.strip() == "*" and data:
            is_repeated = True
            continue
        previous, (offset, data, _) = data, _row(where, line)
        if is_repeated and len(offset) != 7 and 16 in bases:  # od's other bases have 7 digits
            bases = {16}
        gaps = {b: int(offset, b) - position for b in bases if int(max(offset), 16) < b}
        bases = {
            base
            for base, gap in gaps.items()
            if (gap > 0 and gap % len(previous) == 0 if is_repeated else gap == 0)
        }
        if not bases:
            problem = f"has the offset {offset} after {position} bytes, as if a line were lost"
            raise ValueError(f"{where} {problem}: {_REMEDY}")
        gap, *others = {gaps[base] for base in bases}
        if others:
            raise ValueError(f"{where} leaves in doubt how many lines the * stands for: {_REMEDY}")
        yield from repeat(previous, gap and gap // len(previous))
        yield data
        position, is_repeated = position + gap + len(data), False
    if is_repeated:
        raise ValueError(f"{role} ends with a *, and no offset says how many lines it stands for")


def _row(where: str, line: str) -> tuple[str, bytes, bool]:
    """Return a row's offset, its bytes, and whether a column of text confirms them."""
    if row := _ROW.fullmatch(line):
        offset, is_xxd, rest = row[1].lower(), bool(row[2]), row[3] or ""
        for gap in re.finditer(r"\s\s+", rest):
            if data := _row_bytes(rest[: gap.start()], is_xxd):
                text = data.translate(_AS_TEXT, b" ").decode()
                if rest[gap.end() :].replace(" ", "") in (text, f"|{text}|", f">{text}<"):
                    return offset, data, True
        if (data := _row_bytes(rest, is_xxd)) or not rest:
            return offset, data, False
    raise ValueError(
        f"{where} is not an offset, bytes in hex and perhaps the same as text. "
        f"Words would leave the order of their bytes in doubt: {_REMEDY}"
    )


def _row_bytes(groups: str, is_xxd: bool) -> bytes:
    """Return the bytes, or none if they are not plainly bytes. Only xxd's groups are in order."""
    is_in_order = _BYTES.fullmatch(groups) or (is_xxd and _GROUPS.fullmatch(groups))
    try:
        return bytes.fromhex(groups.replace("-", " ")) if is_in_order else b""
    except ValueError:
        return b""
