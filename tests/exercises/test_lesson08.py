from itertools import count

import pytest
from helpers import assert_hint

from salsalab import verify
from salsalab.exercises import lesson08 as exercises
from salsalab.spec import salsa20

KEY, NONCE = bytes(range(32)), bytes(range(32, 40))


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda x: None, "returned nothing"),
        (lambda x: x[:4], "16 words"),
        (lambda x: salsa20.permute_transposing(x), "feed-forward"),
        (lambda x: salsa20.core_transposing(x, 10), "10 rounds"),
    ],
)
def test_own_core(answer, words):
    assert_hint(exercises.own_core(answer), words)


def test_a_right_part_of_the_core_is_not_enough():
    def quarterround(words):
        x = list(words)
        for i, distance in enumerate((7, 9, 13, 18)):
            total = (x[i] + x[i - 1]) % 2**32
            x[(i + 1) % 4] ^= (total << distance | total >> 32 - distance) % 2**32
        return x[:4]

    assert_hint(exercises.own_core(quarterround), "not the core")


@pytest.mark.slow
def test_an_endless_core_is_stopped_in_the_child_process():
    def endless(words):
        while True:
            pass

    assert_hint(exercises.own_core(endless), "did not return")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((KEY, NONCE, ...), "still `...`"),
        ((KEY[:16], NONCE, 16385), "32 bytes"),
        ((KEY, 7, 16385), "8 bytes"),
        ((KEY, NONCE, 1e4 + 0.5), "whole number"),
        ((bytes(32), NONCE, 16385), "halves"),
        ((b"a" * 16 + b"b" * 16, NONCE, 16385), "word of the key"),
        ((KEY, bytes(8), 16385), "ignored"),
        ((KEY, b"abbaotto", 16385), "word of the nonce"),
        ((KEY, NONCE, 64), "stands still"),
        ((KEY, NONCE, 257), "in bytes"),
        ((KEY, NONCE, 16384), "Go further"),
        ((KEY, NONCE, 2**40), "shorter"),
    ],
)
def test_shortest_test(answer, words):
    assert_hint(exercises.shortest_test(*answer), words)


def test_shortest_test_notices_a_byte_that_is_right_by_chance():
    nonces = (n.to_bytes(8, "little") for n in count(1))
    block = salsa20.keystream_block
    unlucky = next(n for n in nonces if block(KEY, n, 0)[0] == block(KEY, n, 256)[0])
    assert_hint(exercises.shortest_test(KEY, unlucky, 16385), "Bad luck")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda share, factor: None, "`return`"),
        (lambda share, factor: 1 - share + share / factor, "new time"),
        (lambda share, factor: 1 / (1 - share), "still takes"),
        (lambda share, factor: 2.5, "full factor"),
        (lambda share, factor: 1 - share + share * factor, "old time 1"),
    ],
)
def test_speed_up(answer, words):
    assert_hint(exercises.speed_up(answer), words)


def test_the_third_patient_has_a_fault_that_the_checker_cannot_name():
    assert verify.check(exercises.first_patient).causes == ["rotation-distance"]
    report = verify.check(exercises.third_patient)
    assert (report.status, report.causes) == ("wrong", [])
    assert "rounds" in report.failures[0].cleared


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda x: x[:4], "16 integers"),
        (lambda x: [-1] * 16, "modulo 2**32"),
        (salsa20.core, "correct core"),
        (salsa20.permute, "Most words"),
        (lambda x: (0, *exercises.third_patient(x)[1:]), "words [0]"),
    ],
)
def test_imitates_third(answer, words):
    assert_hint(exercises.imitates_third(answer), words)
