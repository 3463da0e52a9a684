"""The calls that the manual fixes, and the adapter that gives code one of them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from salsalab.handin.c.program import LibraryProgram
from salsalab.handin.c.signatures import Unit
from salsalab.handin.calls import Function, Parameter
from salsalab.handin.program import Program
from salsalab.verify.attempts import Attempt
from salsalab.verify.bind import Search
from salsalab.verify.calls import Argument, Call
from salsalab.verify.options import Options
from salsalab.verify.pasted import PastedProgram

_MIXING = frozenset(["+", "<<", "^"])  # what we take unseen code to mention
CRYPT = Function(
    "crypt", "", tuple(map(Parameter, ("key", "nonce", "counter", "message"))), _MIXING
)
PROTOCOL = Call(
    (
        (
            CRYPT,
            tuple(
                Argument(p.name, "an integer" if p.name == "counter" else "bytes")
                for p in CRYPT.parameters
            ),
        ),
    )
)
# A shared library does not keep its prototypes, so we take it to have some of these.
_PROTOTYPES = """
void salsa20_core(uint32_t output[16], const uint32_t input[16]);
void salsa20_crypt(size_t mlen, const uint8_t *msg, uint8_t *cipher, uint32_t key[8], uint64_t iv);
int crypto_stream_salsa20_xor(uint8_t *c, const uint8_t *m, uint64_t mlen, uint8_t *n, uint8_t *k);
void ECRYPT_keysetup(struct ecrypt *ctx, const uint8_t *key, uint32_t keybits, uint32_t ivbits);
void ECRYPT_ivsetup(struct ecrypt *ctx, const uint8_t *iv);
void ECRYPT_encrypt_bytes(struct ecrypt *ctx, const uint8_t *m, uint8_t *c, uint32_t bytes);
"""
_OURS = [
    ("length", "bytes"),
    ("message", "bytes"),
    ("output", "bytes"),
    ("key", "words"),
    ("nonce", "an integer"),
]
_OUR_TYPES = [("number", 8), ("bytes", 1), ("bytes", 1), ("words", 4), ("number", 8)]
_ADAPTERS = {
    "Python": """\
def salsa20_crypt(message, key, nonce):
    # All three are bytes. Convert them to what your code takes, and its result to bytes.
    return {call}""",
    "C": """\
void salsa20_crypt(size_t mlen, const uint8_t *msg, uint8_t *cipher,
                   const uint32_t key[8], uint64_t iv) {{
    /* The key and iv are little-endian. Convert them to what your code takes, and call {call}. */
}}""",
}


def prototypes(options: Options) -> Iterator[Function]:
    """Yield the functions that a shared library may have."""
    is_nacl = (options.crypt or "").startswith("crypto_stream")
    asked = {"salsa20_core": options.core}
    asked["crypto_stream_salsa20_xor" if is_nacl else "salsa20_crypt"] = options.crypt
    for name, function in Unit("").read(_PROTOTYPES).declared.items():
        names = [name.replace("salsa", variant.design.name) for variant in options.variants]
        for each in dict.fromkeys(filter(None, [asked.get(name), *names])):
            yield replace(function, name=each, mentions=frozenset() if "setup" in name else _MIXING)


def calls(program: Program, function: Function, search: Search) -> list[Call]:
    """Return the only calls that this function may be judged by, if the manual fixes them."""
    if function == CRYPT:
        sizes = [(k, n) for k in search.key_sizes for n in search.nonce_sizes if n != 16]
        calls, lengths = [PROTOCOL], [64, 37]  # some programs fail on just one of the two
        if isinstance(program, PastedProgram):
            calls.append(PROTOCOL.given([*PROTOCOL.slots()][-1], Argument("length", "bytes")))
            lengths = [min(len(program.answer), 64)]
        ways = product(lengths, calls, sizes)
        return [replace(call, key_size=k, nonce_size=n, size=size) for size, call, (k, n) in ways]
    is_ours = [(p.holds, p.width) for p in function.parameters] == _OUR_TYPES
    if isinstance(program, LibraryProgram) and is_ours and not function.parameters[2].constant:
        return [Call(((function, tuple(Argument(*each) for each in _OURS)),))]
    return []


def cannot_call(program: Program, function: Function, attempt: Attempt | None) -> str:
    """Return why the function has no verdict, with an adapter if one could help."""
    error = attempt.outcome.error if attempt else None
    if error and error.code == "missing" and "FileNotFound" not in error.text:
        return f"{function.name} cannot run here: it {error.text}."
    lines = [f"We found no way to give {function.name} a key, a nonce and a message."]
    if attempt and error:
        where = (
            f"\n  {error.line.file}:{error.line.number}: {error.line.text}" if error.line else ""
        )
        lines += [f"Our best try was {attempt.entry.call}, and it {error.text}.{where}"]
    elif attempt:
        lines += [f"Our best try was {attempt.entry.call}, but we saw too little to judge it by."]
    owner = f"{function.owner}(...)." if function.owner else ""
    call = f"{owner}{function.short_name}({', '.join('...' for _ in function.parameters)})"
    adapter = _ADAPTERS[program.language].format(call=call)
    lines += [
        "Fill in this adapter, add it to your code, and check again with --crypt salsa20_crypt:",
        "",
    ]
    return "\n".join(lines + [f"    {line}" for line in adapter.splitlines()] + [""])
