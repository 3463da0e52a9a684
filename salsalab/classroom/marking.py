"""Checking each hand-in against its author's own cipher."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from salsalab.classroom.ciphers import STOCK
from salsalab.classroom.record import Record
from salsalab.classroom.roster import named_in
from salsalab.handin.program import Command
from salsalab.spec.variant import Variant
from salsalab.verify.batch import check_each
from salsalab.verify.report import Report


def mark_each(
    handins: Sequence[str | Command], options: dict[str, Any], record: Record
) -> Generator[tuple[int, Report], None, None]:
    """As `check_each`. Whose a hand-in is comes from its name, and never from what it computes."""
    ciphers = {f"the cipher of {name}": cipher for name, cipher in record.ciphers.items()}
    ciphers |= {"stock Salsa20": STOCK, "stock ChaCha20": Variant("chacha")}
    authors = [_authors(handin, record) for handin in handins]
    owned = [number for number, names in enumerate(authors) if len(names) == 1]
    for number, (handin, names) in enumerate(zip(handins, authors)):
        if len(names) != 1:
            whom = " and ".join(names) or "nobody in the class"
            said = f"Its name fits {whom}: rename it after its author's sheet."
            yield number, Report(getattr(handin, "line", str(handin)), "their own", obstacle=said)
    own = [record.ciphers[authors[number][0]] for number in owned]
    jobs = [(handins[n], options | {"variant": v, "others": ciphers}) for n, v in zip(owned, own)]
    with closing(check_each(jobs)) as reports:
        for job, report in reports:
            yield owned[job], replace(report, student=authors[owned[job]][0])


def _authors(handin: str | Command, record: Record) -> list[str]:
    if isinstance(handin, Command):
        return named_in(handin.line, record.ciphers)
    path = Path(handin).absolute()
    names = named_in(path.name if path.is_dir() else path.stem, record.ciphers)
    return names or named_in(path.parent.name, record.ciphers)
