"""Students' names: reading a list of them, and finding one in the name of a hand-in."""

import csv
import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import combinations, groupby
from pathlib import Path

import webencodings

MAX_STUDENTS = 2000
_MAX_NAME = 200  # bytes: a file's name may have 255
_HEADING = re.compile(r"((full|first|last|given|family|sur|students?|names?|id|number)-?)+")
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")  # no file may be so named on Windows


def words_of(text: str) -> list[str]:
    """Without case, accents and punctuation, which file systems and upload forms do not keep."""
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text).casefold())
    letters = unicodedata.normalize("NFC", plain)
    runs = groupby(letters, key=lambda letter: unicodedata.category(letter)[0] in "LMN")
    return ["".join(run) for is_word, run in runs if is_word]


def label_of(name: str) -> str:
    """Tells one student from another, and is safe as the name of a file on every system."""
    label = "-".join(words_of(name))
    return f"{label}_" if _DEVICES.fullmatch(label) else label


def read_names(path: Path, encoding: str) -> tuple[list[str], str | None]:
    """The names, and the column's heading if there was one."""
    lines = [(n, _tidy(line)) for n, line in enumerate(_text(path, encoding).splitlines(), 1)]
    lines = [(number, name) for number, name in lines if name]
    heading = lines.pop(0)[1] if lines and _HEADING.fullmatch(label_of(lines[0][1])) else None
    if not 0 < len(lines) <= MAX_STUDENTS:
        raise ValueError(f"{path} must have from 1 to {MAX_STUDENTS:,} names, not {len(lines):,}")
    seen: dict[str, str] = {}
    faults = []
    for number, name in lines:
        here, label = f"line {number} ({name[:60]!r})", label_of(name)
        if not label or not name.isprintable():
            faults.append(f"{here} is no name: it needs a letter or digit, and no control codes")
        elif len(label.encode()) > _MAX_NAME:
            faults.append(f"{here} is too long for a name")
        elif (first := seen.setdefault(label, here)) != here:
            faults.append(
                f"{here} repeats {first}: remove one or, if they are two people, add a number"
            )
    if faults:
        raise ValueError("\n  ".join([f"nothing was assigned, because in {path}", *faults[:20]]))
    return [name for _, name in lines], heading


def _text(path: Path, encoding: str) -> str:
    with path.open("rb") as file:
        data = file.read((1 << 20) + 1)
    if len(data) > 1 << 20:
        raise ValueError(f"{path} has over 1 MiB, too much for a list of names")
    try:
        return str(webencodings.decode(data, encoding, errors="strict")[0])  # it heeds a BOM
    except LookupError:
        raise ValueError(f"{encoding!r} is no encoding that we know") from None
    except UnicodeDecodeError:
        raise ValueError(
            f"{path} is not text in {encoding}: save it as UTF-8 (in a spreadsheet, as "
            '"CSV UTF-8"), or name its encoding, as in --encoding windows-1252'
        ) from None


def _tidy(line: str) -> str:
    """A spreadsheet quotes a name that has a comma, and pads a row with empty cells."""
    visible = "".join(letter for letter in line[:1000] if unicodedata.category(letter) != "Cf")
    cells = next(csv.reader([visible.strip()], skipinitialspace=True), [])
    name = ", ".join(filter(None, map(str.strip, cells)))
    return unicodedata.normalize("NFC", " ".join(name.split()).strip("; "))


def newcomers(names: Sequence[str], assigned: Collection[str]) -> list[str]:
    """Those who have no cipher yet. Li Wei and Wei Li are two people only if both are listed."""
    known, listed = set(map(label_of, assigned)), set(map(label_of, names))
    new = [name for name in names if label_of(name) not in known]
    unlisted = {_in_any_order(name): name for name in assigned if label_of(name) not in listed}
    for name in new:
        if earlier := unlisted.get(_in_any_order(name)):
            raise ValueError(
                f"nothing was assigned, because {name!r} may be {earlier!r}, who has a cipher: "
                "put the surname where it was before or, if they are two people, list both"
            )
    return new


def _in_any_order(name: str) -> tuple[str, ...]:
    return tuple(sorted(words_of(name)))


def named_in(text: str, names: Collection[str]) -> list[str]:
    """Those that the text names in full: with any punctuation or none, and the surname at either
    end. Ann Lee is not named by mary-ann-lee.py if Mary Ann Lee is in the class too."""
    words = words_of(text)[:60]
    places = {"".join(words[a:b]): range(a, b) for a, b in combinations(range(len(words) + 1), 2)}
    found: dict[str, tuple[set[int], int]] = {}  # where each is, and how literally it is spelt
    for name in names:
        parts = words_of(name)
        for turn in range(len(parts)):
            if place := places.get("".join(parts[turn:] + parts[:turn])):
                found[name] = set(place), (turn == 0) + ([words[i] for i in place] == parts)
                break
    return [
        name
        for name, (place, fit) in found.items()
        if not any(place < at or (place == at and fit < better) for at, better in found.values())
    ]
