"""Checkers for lesson 8, your own implementation, and some faulty cores to question."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from salsalab.exercises.answers import as_words, one_number, some_bytes, whole_number
from salsalab.exercises.checker import NotChecked, checker, compare, expect, within
from salsalab.exercises.shortcuts import expect_without
from salsalab.spec import INTEGERS, salsa20
from salsalab.stream import Salsa20
from salsalab.verify import check

Core = Callable[[list[int]], Sequence[int]]
_SHAPE = "A core takes a list of 16 words, and must `return` 16 words."


@checker
def own_core(answer: Core) -> str:
    report = check(answer)  # only ever in the child process, which an endless loop cannot hang
    if report.obstacle:
        expect(not report.obstacle.startswith("We found no way"), _SHAPE)
        raise NotChecked(report.obstacle)
    for failure in report.failures:
        if "raised NotImplementedError" in failure.what:
            raise NotImplementedError
        if unknown := re.search("raised NameError: (.*)", failure.what):
            raise NameError(unknown[1])
    expect(report.ok, f"The checker reports:\n{report}")
    ours = "core", "core_transposing", "permute", "permute_transposing", "doubleround"
    expect_without(answer, *ours, defined=["salsa20_core"])
    expect(report.scope == "the core", f"That is right as {report.scope}, but is not the core.")
    return "It agrees with the definition on every input that the checker tried."


@checker
def shortest_test(key: bytes, nonce: bytes, length: int) -> str:
    key = some_bytes(key, "The key must be 32 bytes.", 32)
    nonce = some_bytes(nonce, "The nonce must be 8 bytes.", 8)
    length = whole_number(length, "The length is a whole number of bytes.")
    expect(key[:16] != key[16:], "The key's halves are equal, so swapping them changes nothing.")
    expect(any(nonce), "A nonce of zeros looks just like a nonce that is ignored.")
    for name, data in (("key", key), ("nonce", nonce)):
        pieces = [data[at : at + 4] for at in range(0, len(data), 4)]
        expect(
            any(piece != piece[::-1] for piece in pieces),
            f"Every word of the {name} reads the same backwards, which hides its byte order.",
        )
    expect(length > 64, "Within block 0, a counter that stands still is right.")
    expect(length not in (256, 257), "The counter counts blocks, and the length is in bytes.")
    expect(length > 256 * 64, "An 8-bit counter is right for blocks 0 to 255. Go further.")
    expect(length == 256 * 64 + 1, "That is long enough, but a shorter message can do it.")
    stream = Salsa20(key, nonce, backend="bigint").keystream(length)
    expect(
        stream[-1] != stream[0],
        "Bad luck: with this key and nonce, the one byte that an 8-bit counter should spoil is "
        "right by chance. Change either of them.",
    )
    return "One byte of block 256 is enough for this key and nonce."


@checker
def imitates_third(answer: Core) -> str:
    rng = random.Random(8)
    for _ in range(20):
        x = [rng.getrandbits(32) for _ in range(16)]
        got, wanted = as_words(answer(list(x))), third_patient(x)
        expect(got != salsa20.core(x), "That is the correct core. Make the patient's mistake.")
        wrong = [i for i in range(16) if got[i] != wanted[i]]
        expect(len(wrong) <= 12, "Most words differ. The patient's rounds are right: look again.")
        expect(
            not wrong,
            f"You differ from the patient in words {wrong}. On a random input, take the difference "
            "between its output and that of the rounds alone, and compare that with the input.",
        )
    expect_without(answer, "third_patient")
    return "Your model reproduces the patient exactly, on 20 random inputs."


@checker
def speed_up(answer: Callable[[float, float], float]) -> str:
    for share, factor, hint in (
        (0.8, 4, "Call the old time 1. Add the untouched part to what is left of the other."),
        (1, 4, "If the part is the whole program, the whole gains the full factor."),
        (0, 4, "If the part took no time, nothing changes."),
        (0.5, 3, "Only the share is divided by the factor."),
    ):
        got = one_number(answer(share, factor))
        time = 1 - share + share / factor
        mistakes = [(time, "That is the new time. The speed-up is old time over new.")]
        if share < 1:
            mistakes += [(1 / (1 - share), "The part that you improved still takes some time.")]
        case = f"Wrong for a share of {share} and a factor of {factor}."
        compare(got, 1 / time, mistakes, f"{case} {hint}", within())
    return "This is Amdahl's law."


# The lesson asks you to find these faults from behaviour alone. Reading on spoils that.


def first_patient(words: Sequence[int]) -> tuple[int, ...]:
    """A core with one mistake."""
    arx = replace(INTEGERS, rotl=lambda word, n: INTEGERS.rotl(word, 12 if n == 13 else n))
    return salsa20.core(words, arx=arx)


def third_patient(words: Sequence[int]) -> tuple[int, ...]:
    """A core with one mistake, which is not among the checker's hypotheses."""
    return tuple(map(INTEGERS.add, salsa20.permute(words), salsa20.transpose(words)))
