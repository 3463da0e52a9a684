"""RFC 8439's appendix is all there, and the self-test runs all of it on every backend."""

import pytest

from salsalab import available_backends
from salsalab.vectors import published
from salsalab.verify import self_test

COUNTS = {"A.1": 5, "A.2": 3, "A.3": 11, "A.4": 3}
APPENDIX = [f"RFC 8439 {part}, no. {n + 1}" for part in COUNTS for n in range(COUNTS[part])]
APPENDIX += ["RFC 8439 A.5"]
ANSWERS = {
    "keystream": "stream",
    "encryption": "ciphertext",
    "poly1305": "tag",
    "aead_decryption": "tag",
}


@pytest.mark.parametrize("backend", available_backends("chacha"))
def test_each_vector_passes_and_would_fail_with_its_last_bit_changed(backend, monkeypatch):
    def failures():
        [outcome] = [o for o in self_test(backend, random_cases=0) if o.family == "chacha"]
        return sorted(failure.split(":")[0] for failure in outcome.failures)

    assert failures() == []
    for table, field in ANSWERS.items():
        for case in published(table):
            if case["source"] in APPENDIX:
                answer = case[field]
                monkeypatch.setitem(case, field, f"{answer[:-1]}{int(answer[-1], 16) ^ 1:x}")
    assert failures() == sorted(APPENDIX)
