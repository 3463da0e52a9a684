"""What each parameter might be given. Names only say what to try first."""

import re
from collections.abc import Sequence
from functools import lru_cache

from salsalab.handin.calls import PROMPTED, Function, Parameter
from salsalab.verify.calls import HALVES, Argument

# Each role, with what its name often has in it. With no such word, they are tried in this order.
_NAMES = {
    "message": r"m(es)?sa?g|mens|plain|text|dat[ao]|^in_|input|buf|^cipher|content|payload|chunk"
    r"|^(m|p|pt|ct|c|s|in|inp|src|source|string|block|bytes)$",
    "key": r"key|^k$|secret|passw|clave|llave|chave|chiave|klu[cč]|^cle|schl|kunci|khoa",
    "nonce": r"non[cs]|noun|once|(^|_)iv\d?(_|$)|^[nv]$|vector|salt",
    "length": r"len|size|^(n|l|sz|count)$|^(n|num|number_of)?_?(bytes|bits|blocks)$|amount",
    "counter": r"count|ctr|cnt|cont(ador)?$|pos(ition)?$|offset|block_?(n|i)|^(ic|si|start|seek)$",
    "output": r"out|dst|dest|^res|^(c|ct|ks|z)$|cipher|crypted|stream|buf|block",
    "context": r"ctx|context|state|matri|^(st|s|x|self|cipher|salsa|chacha)\d*$",
    "state": r"state|matri|words|^(x|y|in|input|block|b)$",
    "key size": r"(key|^k)_?(len|size|bit)|(len|size)\w*_key",
    "nonce size": r"(nonce|iv)_?(len|size|bit)",
    "rounds": r"round|iteration|^n?r$|runden|ronda",
    "number": r"mode|flag|choice|option|select|menu",
    "constants": r"const|sigma",
    HALVES[0]: r"^k(ey)?_?[01a]$",
    HALVES[1]: r"^k(ey)?_?[12b]$",
}
_NUMBERS = {"length", "key size", "nonce size", "rounds", "number"}
_ROLES_OF = {
    "anything": {*_NAMES},
    "number": {*_NUMBERS, "counter", "nonce"},
    "object": {"context", "key", "nonce", "state", "output"},
    "file": {"message", "output"},
    "other": set(),
    **dict.fromkeys(["bytes", "text", "words"], _NAMES.keys() - _NUMBERS),
    **dict.fromkeys(
        PROMPTED, frozenset({"message", "key", "nonce", "output", "number", "key size"})
    ),
}
# Roles that have forms of their own, and the forms that others never take
_COUNTS = {
    "length": ["bytes", "bits", "blocks", "words"],
    "key size": ["bytes", "bits"],
    "nonce size": ["bytes", "bits"],
    "rounds": ["", "double rounds"],
    "context": [""],
}
_NEVER = {
    "message": "integer|rows|square|hex words|digits",
    "counter": "text|rows|square|file|hex .|bytearray|byte array|list of bits",
    "state": "integer|text|file|digits",
    "output": "^(?!a bytearray|words|wide|a list of bytes|a word array|a file name)",
    "constants": "^(?!bytes|words|text|hex$)",
}
# What a word in a parameter's name or annotation suggests of its form
_FORM_HINTS = {
    "hex": "hex",
    "word|32": "word",
    "bytearray": "bytearray",
    r"str\b|(?<!plain)(?<!cipher)text|passw": "text|^hex$",
    "bits|bin": "bits",
    "file|path": "file",
    "list|sequence|tuple": "list|^words",
    "array": " array",
    r"(?<!\[)\bint\b": "integer",
    "bytes": "^bytes",
}
_BEAM = 60


def suggests(parameter: Parameter, role: str) -> bool:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", parameter.name).lower().strip("_=")
    return bool(re.search(_NAMES[role], name))


@lru_cache(maxsize=4096)
def choices(
    parameter: Parameter, forms: tuple[str, ...], may_set_rounds: bool
) -> dict[Argument, float]:
    """Return all that it may be given, with how unlikely each is. `forms` are its language's."""
    roles = set(_ROLES_OF[parameter.holds])
    roles -= {"output"} if parameter.constant else set()
    roles -= {"nonce"} if parameter.holds == "number" and parameter.size < 8 else set()
    found = [(0.45, Argument())] * parameter.optional
    if parameter.optional and parameter.holds == "anything":  # its default is part of the code
        roles &= {"rounds", "length"} if parameter.size else roles
        roles -= {"number", "constants", *["rounds"] * (not may_set_rounds)}
    if parameter.holds in PROMPTED:
        forms = ("text", "hex", "an integer", "a file name")
        found += [(1.5, Argument("answer", word)) for word in ("e", "-e", "encrypt", "y", "n")]
    for rank, role in enumerate(role for role in _NAMES if role in roles):
        is_precise = role in ("key size", "nonce size", "rounds", "constants")
        cost = 0.01 * rank + (
            -0.3 * is_precise if suggests(parameter, role) else 1 + is_precise / 2
        )
        cost += 6 * (parameter.holds == "object" and role != "context")
        found += [(cost + 0.05 * n, each) for n, each in enumerate(_ways(parameter, role, forms))]
    return {argument: cost for cost, argument in sorted(found)}


def _ways(parameter: Parameter, role: str, forms: Sequence[str]) -> list[Argument]:
    if role == "number":
        return [Argument(role, "", number) for number in (1, 0, 2)]
    usable = [f for f in forms if not re.search(_NEVER.get(role, "rows|square|file"), f)]
    usable += ["a file name"] * (parameter.holds in PROMPTED and role == "key")
    if role == "output" and parameter.width:
        usable = [form for form in forms if "hex" not in form]
    said = f"{parameter.type} {parameter.name}".lower()
    hinted = [likely for hint, likely in _FORM_HINTS.items() if re.search(hint, said)]
    hinted += {"counter": ["integer"] * 2, "state": ["^words"]}.get(role, [])
    usable = list(_COUNTS.get(role, usable))
    if parameter.holds in ("anything", "number", *PROMPTED):
        usable.sort(key=lambda form: -sum(bool(re.search(hint, form)) for hint in hinted))
    sizes = [8, 4] if role == "counter" and parameter.holds == "anything" else [0]
    return [Argument(role, form, size) for form in usable for size in sizes]


def assignments(
    listed: Sequence[dict[Argument, float]], wanted: dict[str, float]
) -> list[tuple[Argument, ...]]:
    """Return the likeliest ways to give each parameter a role of its own, in its likeliest form.

    `wanted` has the roles to use, each with what it is worth.
    """
    beam: list[tuple[float, tuple[Argument, ...]]] = [(0, ())]
    for each in listed:
        best = {
            a.role: (cost, a)
            for a, cost in reversed(each.items())
            if a.role in wanted or not a.role
        }
        grown = (
            (so_far + cost - wanted.get(role, 0), (*chosen, argument))
            for so_far, chosen in beam
            for role, (cost, argument) in best.items()
            if role in ("", "number", "context") or all(role != other.role for other in chosen)
        )
        beam = sorted(grown, key=lambda pair: pair[0])[:_BEAM]
    return [chosen for _, chosen in beam]


def favourite(function: Function, text: str) -> str:
    """Return the cipher that its name, or else its text, speaks of most."""
    counts = {
        name: (name in function.name.lower(), text.lower().count(name))
        for name in ("salsa", "chacha")
    }
    return max(counts, key=counts.__getitem__)
