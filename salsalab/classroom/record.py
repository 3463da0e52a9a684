"""The teacher's record of who has which cipher. docs/assignments.md defines the format."""

import json
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from salsalab.spec.variant import Variant
from salsalab.spec.words import to_bytes

FILE = "class.json"
_VERSION = 1


@dataclass
class Record:
    """It keeps the ciphers themselves, so a later release may draw others and change no task."""

    secret: bytes = field(default_factory=lambda: secrets.token_bytes(32))
    ciphers: dict[str, Variant] = field(default_factory=dict)  # by the student's name

    def as_json(self) -> bytes:
        students = [
            {"name": name, "rotations": cipher.distances, "constants": letters_of(cipher)}
            for name, cipher in self.ciphers.items()
        ]
        stored = {"version": _VERSION, "secret": self.secret.hex(), "students": students}
        return json.dumps(stored, indent=1, ensure_ascii=False).encode() + b"\n"


def letters_of(cipher: Variant) -> str:
    return to_bytes(cipher.constant_words()).decode()


def read_record(folder: Path) -> Record:
    path = folder / FILE
    if not path.exists():
        raise ValueError(f"{folder} has no {FILE}: give the folder that `salsalab assign` made")
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] == _VERSION:
            ciphers = {
                str(each["name"]): Variant(
                    "salsa", rotations=list(each["rotations"]), constants=each["constants"].encode()
                )
                for each in stored["students"]
            }
            return Record(bytes.fromhex(stored["secret"]), ciphers)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} is damaged ({cause}): restore it from a copy") from None
    raise ValueError(
        f"{path} has format version {stored['version']!r}, and this salsalab reads version "
        f"{_VERSION}: install a newer one"
    )
