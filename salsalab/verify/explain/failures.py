"""A trial that failed, as a report gives it: explained, and on the smallest input that we found."""

from salsalab.spec.words import to_words
from salsalab.verify.definition import ON_WORDS, first_difference, xor
from salsalab.verify.entry import Entry, Trial
from salsalab.verify.explain.streams import diagnose
from salsalab.verify.report import Divergence, divergence, word_divergence
from salsalab.verify.verdict import Verdict

_QUICK = 20_000  # bytes: a longer message is tried only once more


def failed(entry: Entry, first: Trial) -> Verdict:
    found, trial = diagnose(entry, first), _smallest(entry, first)
    case, length = trial.case, len(trial.case.message)
    what = "Its bytes are right." if trial.is_right else "Its output is wrong."
    if trial.error:
        what = f"It {trial.error.text}."
    elif len(trial.got) != len(trial.expected):
        what = f"It returns {len(trial.got):,} bytes for {len(trial.expected):,}."
    if entry.part in ON_WORDS:
        shown = {"input": " ".join(f"{word:x}" for word in to_words(case.message)) + " (hex)"}
        got = to_words(trial.got[: len(trial.got) // 4 * 4])
        difference = word_divergence(to_words(trial.expected), got)
    else:
        start = f": {case.message[:4].hex(' ')}" * bool(length) + " ..." * (length > 4)
        shown = {
            "key": case.key.hex(),
            "nonce": case.nonce.hex(),
            "counter": f"{case.counter:,}" * bool(case.counter),
            "offset": f"{case.offset} bytes" * bool(case.offset),
            "message": f"{length:,} byte{'s' * (length != 1)}{start}",
            "given": f"in pieces of {case.piece}" * bool(case.piece) + case.layout,
        }
        # A whole block says more than the one byte that was enough to fail.
        padded = case._replace(message=entry.case(0, length + -length % 64).message)
        whole = entry.attempt(padded) if length < _QUICK and not case.piece else first
        difference = _divergence(trial if whole.is_right or whole.error else whole)
    failure = found.failure(entry.name, what, {k: v for k, v in shown.items() if v}, difference)
    return Verdict(entry, "", [], [], failure, found.is_reproduced, case.counter > 0, found.rounds)


def _smallest(entry: Entry, trial: Trial) -> Trial:
    case, error = trial.case, trial.error
    if entry.part in ON_WORDS or (error and (error.is_costly or error.code == "waits-for-input")):
        return trial  # each further try would cost as much again
    if not (error or case.piece or entry.has_one_size):
        case = case._replace(
            message=case.message[: first_difference(trial.expected, trial.got) + 1]
        )
    for key, nonce in [*(entry.secrets() if len(case.message) < _QUICK else []), case[:2]]:
        timeout = entry.program.timeout + 3 * trial.outcome.seconds
        other = entry.attempt(case._replace(key=key, nonce=nonce), timeout=timeout)
        if not other.is_right and bool(other.error) == bool(error):
            return other
    return trial


def _divergence(trial: Trial) -> Divergence | None:
    block = first_difference(trial.expected, trial.got) // 64

    def keystream_words(ciphertext: bytes) -> list[str]:
        stream = xor(trial.case.message[64 * block :][:64], ciphertext[64 * block :][:64])
        digits = [f"{byte:02x}" for byte in stream] + [".."] * 64
        return ["".join(digits[at : at + 4][::-1]) for at in range(0, 64, 4)]

    expected, got = map(keystream_words, (trial.expected, trial.got))
    return None if trial.error else divergence(expected, got, trial.case.counter + block)
