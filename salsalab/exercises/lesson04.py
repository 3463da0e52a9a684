"""Checkers for lesson 4, xor streams."""

import hashlib
import random
import re
from collections.abc import Callable
from unittest.mock import patch

from salsalab.analysis.xor_streams import xor
from salsalab.exercises.answers import some_bytes
from salsalab.exercises.checker import Hint, checker, compare, expect
from salsalab.exercises.shortcuts import expect_without
from salsalab.spec import salsa20
from salsalab.stream import Salsa20

# Two messages under one key and nonce. Only a digest of one is kept, so reading on spoils nothing.
INTERCEPTED = (
    bytes.fromhex(
        "4585bc1ae96bd40d0dfb4ea2ca618b29228122d3f279cc4bede73a"
        "d9e761299bf0483b55de370bfb9bbf4b966d5d7b1c22f5057fdb"
    ),
    bytes.fromhex(
        "5c88bc4ebe63d05907fb54ebd36cc7316a876adef579c11fe7ed29"
        "c5f0247d80f542694ade3245f393ac0e82284260016cfb0d72dc"
    ),
)
_DIGEST = "a8e7397483e4ff4c"
_KEY, _NONCE = bytes(range(100, 132)), b"lesson 4"


def _keystream(position: int, n: int) -> bytes:
    cipher = Salsa20(_KEY, _NONCE, backend="python")
    cipher.seek(position)
    return cipher.keystream(n)


@checker
def read_stuck(answer: Callable[[bytes, bytes], bytes]) -> str:
    for size in (256, 1000):
        message = random.Random(size).randbytes(size)
        known = message[:64]
        stream = salsa20.keystream_block(_KEY, _NONCE) * 16
        ciphertext = xor(message, stream)
        got = some_bytes(answer(ciphertext, known))
        repeated = (
            "It is the keystream that repeats, not the plaintext `known`. "
            "Find the keystream of block 0 first, and repeat that."
        )
        mistakes = [
            (xor(ciphertext, known * 16), repeated),
            ((known * 16)[:size], repeated),
            (stream[:64], "That is the keystream. Now xor the ciphertext with it."),
            (stream[:size], "That is the keystream. Now xor the ciphertext with it."),
            (known, "That is one block. The same 64 bytes of keystream open the rest."),
        ]
        if got[:64] != known:
            hint = "Start with the keystream: ciphertext xor plaintext."
        elif len(got) != size:
            hint = f"You returned {len(got)} of {size} bytes. The last block may be a partial one."
        else:
            hint = "Block 0 is right. Byte i needs byte i % 64 of its keystream."
        compare(got, message, mistakes, hint)
    return "One known block gave you every other, and you never had the key."


@checker
def keystream_at(answer: Callable[[bytes, bytes, int, int], bytes]) -> str:
    cases = [
        (0, 64, "Begin with position 0, which is the start of block 0."),
        (128, 64, "Byte 128 starts block 2: the counter counts blocks, not bytes."),
        (130, 10, "Byte 130 is not the first of its block: drop the bytes before it."),
        (60, 10, "These bytes lie in two blocks. Count the ones you drop as well as the n."),
        (1000, 300, "These bytes lie in six blocks, each with a counter of its own."),
        (77, 0, "No bytes were asked for."),
    ]
    for position, n, hint in cases:
        got = some_bytes(answer(_KEY, _NONCE, position, n))
        expect(got == _keystream(position, n), f"Wrong for position {position}, n = {n}. {hint}")

    # Count the blocks near the start, where an answer that begins at block 0 still comes to an end.
    wasteful = "Compute only the blocks that you need, each once, starting at position // 64."
    with patch.object(salsa20, "core", wraps=salsa20.core) as core:
        answer(_KEY, _NONCE, 6400, 100)
    expect(
        core.call_count <= 4, f"That took {core.call_count} blocks, where 2 would do. {wasteful}"
    )

    far = 2**69 + 1000
    try:
        got = some_bytes(answer(_KEY, _NONCE, far, 100))
    except (MemoryError, OverflowError):
        raise Hint(f"No memory holds the stream up to position 2**69. {wasteful}") from None
    expect(
        got == _keystream(far, 100),
        "Right near the start, but wrong for position 2**69 + 1000. `/` makes a float, "
        "which keeps only 53 bits: divide with // or divmod.",
    )
    expect_without(answer, "Salsa20", "seek", "keystream")
    return "The bytes are right, and position 2**69 is as quick as position 0."


@checker
def intercepted(answer: str | bytes) -> str:
    answer = answer.encode() if isinstance(answer, str) else answer
    guess = some_bytes(answer, "Give one of the two messages, as a string.")
    both = xor(*INTERCEPTED)
    other = xor(both, guess)
    shown = "".join(chr(byte) if 32 <= byte < 127 else "·" for byte in other)
    remark = f"If one message starts like yours, the other starts {shown!r}."
    if stray := re.search("[^a-z ]", guess.decode(errors="replace")):
        only = "The messages have only small letters and spaces"
        raise Hint(f"{only}, but yours has {stray[0]!r} at position {stray.start()}. {remark}")
    expect(len(guess) == len(both), f"You gave {len(guess)} bytes of {len(both)}. {remark}")
    digests = {hashlib.sha256(text).hexdigest()[:16] for text in (guess, other)}
    expect(_DIGEST in digests, f"{remark} Look for the place where either stops making sense.")
    return f"The other message is {shown!r}."


@checker
def forge(answer: Callable[[bytes, int, bytes, bytes], bytes]) -> str:
    for message, old, new in (
        (b"Bob is to be paid 100 pounds", b"Bob", b"Eve"),
        (b"pay 100 pounds to Bob on Monday", b"Bob", b"Eve"),
        (b"the vote is postponed", b"postponed", b"cancelled"),
    ):
        at = message.index(old)
        stream = _keystream(0, len(message))
        forged = some_bytes(answer(xor(message, stream), at, old, new))
        expect(len(forged) == len(message), "Return the whole ciphertext, at its old length.")
        read = xor(forged, stream)
        piece = slice(at, at + len(old))
        expect(forged[piece] != new, "Bob will xor your bytes with keystream, and read noise.")
        expect(read[piece] != xor(old, new), "You xored the new text in. Take the old out, too.")
        expect(
            read == message.replace(old, new),
            f"Change only the {len(old)} bytes that start at byte {at}. Bob read {read!r}.",
        )
    return "Bob reads what you chose, and nothing tells him so."
