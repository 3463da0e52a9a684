"""Checkers for lesson 11, inside the box."""

import random
from collections.abc import Callable
from functools import partial
from typing import Any

from salsalab import nacl
from salsalab.exercises.answers import several, some_bytes, whole_number, whole_numbers
from salsalab.exercises.checker import checker, compare, expect
from salsalab.exercises.shortcuts import expect_without
from salsalab.spec.poly1305 import CLAMP, P, poly1305
from salsalab.spec.salsa20 import hsalsa20
from salsalab.spec.x25519 import BASE_POINT, ladder


@checker
def best_forgery(answer: Callable[[list[int], int], Any]) -> str:
    for numbers, tag in (([7, 1, 42], 30), ([100, 55, 0], 99)):
        shape = "Return a pair: a list of three numbers, and a tag."
        pair = several(answer(list(numbers), tag), 2, shape)
        forged = whole_numbers(pair[0], 3, shape)
        guess = whole_number(pair[1], shape)
        expect(all(0 <= c < 101 for c in (*forged, guess)), "Reduce every number modulo 101.")
        expect(list(forged) != numbers, "That is Alice's own message. A forgery must differ.")
        d1, d2, d3 = (new - old for new, old in zip(forged, numbers))
        fooled = sum((d1 * r**3 + d2 * r**2 + d3 * r + tag - guess) % 101 == 0 for r in range(101))
        expect(d1, "Change the first number too, or the difference is not a cubic.")
        expect(
            fooled == 3,
            f"That fools {fooled} of the keys. Your equation minus Alice's is a cubic in r. "
            "Which cubics have three different roots?",
        )
    return "Three keys in 101, and no forgery can do better."


@checker
def recover_r(answer: Callable[[bytes, bytes, bytes, bytes], int]) -> str:
    rng = random.Random(11)
    right = 0
    trials = 40
    for _ in range(trials):
        key, one, two = rng.randbytes(32), rng.randbytes(16), rng.randbytes(16)
        r = int.from_bytes(key[:16], "little") & CLAMP
        try:
            got = answer(one, poly1305(key, one), two, poly1305(key, two))
        except StopIteration:
            continue
        if got is not None:  # a search that found nothing
            got = whole_number(got)
            expect(got != P - r, "That is -r. Subtract tags and messages in one order.")
            if got == r:
                right += 1
    expect(right, "Subtract the tags, and divide by the difference of the messages modulo P1305.")
    expect(
        right == trials,
        f"Right for {right} of {trials} keys. The true difference may be the tags' difference "
        "plus or minus a few times 2**128. Try each, and keep the r that is clamped.",
    )
    return "Two tags, and the key is gone."


@checker
def eavesdrop(answer: Callable[[int, int, int, int, int], int]) -> str:
    # Many secrets act alike. On the larger curve, no small number can stand in for either of these.
    for a, b, base, p, curve in ((4, 5, 14, 101, 6), (1597, 2024, 9, 10007, 7)):
        alice, bob = ladder(a, base, p, curve), ladder(b, base, p, curve)
        search = (
            f"Try each k below p (here {p}) until k times the base point is Alice's public key."
        )
        try:
            got = answer(alice, bob, base, p, curve)
        except (StopIteration, UnboundLocalError):
            got = None
        expect(got is not None, f"Your search found nothing, or returned nothing. {search}")
        got = whole_number(got)
        right = ladder(a, bob, p, curve)
        expect(got < p, "That is too large. Give ladder the toy p and curve every time.")
        is_secret = ladder(got, base, p, curve) in (alice, bob)
        mistakes = [
            (alice * bob % p, "Multiplying two x coordinates does not add points."),
            (alice, "That is a public key. Use one's secret on the other."),
            (bob, "That is a public key. Use one's secret on the other."),
        ]
        hint = "That is a secret key. Now use it as its owner would." if is_secret else search
        compare(got, right, mistakes, hint)
    return "The toy falls to counting."


@checker
def as_if_from_alice(answer: Callable[[bytes, bytes, bytes, bytes], bytes]) -> str:
    rng = random.Random(25519)
    for message in (b"pay 900 pounds to Bob", rng.randbytes(100)):
        alice, bob, nonce = rng.randbytes(32), rng.randbytes(32), rng.randbytes(24)
        public = nacl.x25519(alice, BASE_POINT)
        got = some_bytes(answer(message, nonce, public, bob))
        expect(len(got) == len(message) + 16, "Return just the 16-byte tag and the ciphertext.")
        box = nacl.crypto_box(message, nonce, nacl.x25519(bob, BASE_POINT), alice)
        seal = partial(nacl.crypto_box_afternm, message, nonce)
        swapped = hsalsa20(nacl.x25519(public, bob), bytes(16))
        mistakes = [
            (seal(nacl.x25519(bob, public)), "The shared x is not yet a key: it needs HSalsa20."),
            (seal(swapped), "x25519 takes the secret key first."),
            (box[16:] + box[:16], "The tag goes first."),
        ]
        hint = "Follow the diagram. Which of its values can Bob compute for himself?"
        compare(got, box, mistakes, hint)
    expect_without(answer, "nacl")
    return "Byte for byte what Alice would have sent."
