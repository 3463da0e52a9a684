"""Judging a function that takes a key, whose call is known."""

import random
from collections.abc import Iterator
from dataclasses import replace

from salsalab.spec.words import to_bytes
from salsalab.verify.definition import Case, block_size, first_difference, has_long_nonce, xor
from salsalab.verify.entry import BY_CALLING, IN_BYTES, MOST_CALLS, Entry, Trial
from salsalab.verify.judge.verdict import Verdict
from salsalab.verify.locate.diagnosis import Diagnosis
from salsalab.verify.locate.model import MASK
from salsalab.verify.locate.streams import diagnose
from salsalab.verify.report import Divergence, Failure, divergence

# Every length to two blocks, both sides of each vector width, and a counter past 8 bits.
LENGTHS = [
    *range(131),
    *(64 * n + d for n in (3, 4, 8, 12, 16, 32, 64) for d in (-1, 0, 1)),
    16_500,
]
LONG = (64 << 16) + 200  # a counter past 16 bits
_FEW_LENGTHS = [0, 1, 3, 4, 63, 64, 65, 127, 128, 129, 193, 320]
_SLOW_BLOCK = 0.002  # seconds; slower code gets only those


class StreamCheck:
    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self._verdict = Verdict(entry, entry.call.kind)
        self._longest = self._last_block = 0
        self._refusal: Trial | None = None

    def run(self, patience: float) -> Verdict:
        entry, verdict = self.entry, self._verdict
        probe = entry.attempt(entry.probe())
        is_slow = probe.reply.seconds > _SLOW_BLOCK and not entry.program.slow_start
        cases = self._cases(is_slow)
        if probe.error and (probe.error.is_costly or probe.error.code == "waits-for-input"):
            failed: Trial | None = probe
        else:
            failed = next(filter(self._fails, map(entry.attempt, cases)), None)
        if failed := failed or self._long_failure(patience):
            verdict.diagnosis = diagnose(entry, failed)
            verdict.failure = _failure(entry, failed, verdict.diagnosis)
            return verdict
        self._note_limits()
        if self._longest <= block_size(entry.variant) and not entry.program.knows_one_answer:
            verdict.role = "block"
        sizes = "- and ".join(map(str, self._key_sizes()))
        verdict.passed = f"{sizes}-byte keys, messages of up to {self._longest:,} bytes"
        verdict.passed += f", counters up to {self._last_block:,}" * bool(self._last_block)
        return verdict

    def _cases(self, is_slow: bool) -> Iterator[Case]:
        entry, size = self.entry, block_size(self.entry.variant)
        if entry.program.knows_one_answer:
            yield entry.probe(entry.program.knows_one_answer)
            return
        if entry.is_blockwise:
            lengths = [size, 5 * size] if entry.takes_counter else [size]
        else:
            lengths = _FEW_LENGTHS if is_slow else LENGTHS
        yield from (entry.case(0, length) for length in lengths if length <= self._most("length"))
        sample = entry.case(0, lengths[-1] if entry.is_blockwise else 2 * size + 2)
        yield from (sample._replace(key=key, nonce=nonce) for key, nonce in _secrets(entry))
        yield from (entry.case(0, size)._replace(key=key) for key in _edge_keys(entry))
        if entry.takes_counter:
            last = 256 ** entry.variant.size_of(entry.variant.design.counter) - 1
            last = MASK if has_long_nonce(entry.variant, entry.nonce_size) else last
            last = MOST_CALLS - 1 if entry.counter_order == BY_CALLING else last
            for start in (1, 255, 2**16 - 1, 2**31 - 3, 2**32 - 3, 2**32 - 1, 2**40 + 5):
                needed = start + 2 * entry.is_blockwise
                needed *= 64 if entry.counter_order == IN_BYTES else 1
                if start + 2 <= last and needed <= self._most("counter"):
                    yield entry.case(0, 2 * size + 2)._replace(counter=start)

    def _most(self, role: str) -> int:
        """The largest number that C's parameter for it can hold."""
        for parameter, given in self.entry.call.arguments():
            if given.role == role and parameter.size:
                is_signed = parameter.holds == "number" and not parameter.type.startswith("u")
                return (1 << 8 * parameter.size - is_signed) - 1
        return 2**64 - 1

    def _fails(self, trial: Trial) -> bool:
        case, error = trial.case, trial.error
        if trial.passed:
            self._longest = max(self._longest, len(case.message))
            self._last_block = max(self._last_block, case.counter and case.counter + 2)
            return False
        # Code may decline what its own interface never promised.
        is_odd = not case.message or (error and case.counter > 2**31)
        may_decline = not self.entry.call.is_ours and (
            is_odd or bool(error and error.code == "objection")
        )
        if may_decline or (error and error.code == "refused"):
            self._refusal = self._refusal or (trial if case.message else None)
            return False
        return True

    def _long_failure(self, patience: float) -> Trial | None:
        entry, timeout = self.entry, self.entry.program.timeout
        if entry.is_blockwise or entry.program.knows_one_answer:
            return None
        sample = entry.attempt(entry.case(0, self._longest))
        per_byte = sample.reply.seconds / max(self._longest, 1)
        for length in (n for n in (LENGTHS[-1], LONG) if self._longest < n <= self._most("length")):
            forecast = per_byte * length
            is_worth_it = forecast < 1 or self._last_block < 2**16
            if not is_worth_it or forecast >= (patience if length == LONG else patience + 1):
                break
            quick = 50 * forecast < timeout and entry.program.language == "C"
            trial = entry.attempt(entry.case(0, length), timeout + patience * (not quick))
            # Slow code, or code with a small buffer, may meet a limit here and yet be right.
            if trial.error and not (quick and entry.call.is_ours):
                break
            if self._fails(trial):
                return trial
        return None

    def _note_limits(self) -> None:
        entry, untested = self.entry, self._verdict.untested
        reached = max(self._last_block, self._longest // block_size(entry.variant))
        if self._refusal and self._refusal.error:
            case, said = self._refusal.case, self._refusal.error.text.partition("\n")[0]
            where = f" from block {case.counter}" * bool(case.counter)
            untested.append(
                f"inputs that it declines, such as {len(case.message)} bytes{where}: {said}"
            )
        if entry.program.knows_one_answer:
            untested.append("every input but the one that --ask prints")
        elif reached <= 1:
            untested.append("blocks after the first: we found no way to ask for them")
        elif reached < 2**16:
            untested.append(
                "a counter past 16 bits: that takes a 4 MiB message, which it could not finish in "
                "the time that the option patience allows"
            )
        if 1 < reached < 2**32 and not has_long_nonce(entry.variant, entry.nonce_size):
            untested.append(
                "the counter's carry at block 2^32: an interface with no counter that wide would "
                "need a message of 256 GiB to reach it"
            )

    def _key_sizes(self) -> list[int]:
        """One size of key is enough. Code fails on the other if it plainly means to take it."""
        entry, verdict = self.entry, self._verdict
        is_sized = entry.program.language != "C" or entry.call.takes("key size")
        if not is_sized or not entry.variant.design.short_key or entry.variant.word_bits != 32:
            return [entry.key_size]
        other = replace(entry, key_size=48 - entry.key_size)
        trial = other.attempt(other.case(0, min(self._longest, 130)))
        if trial.passed:
            return [16, 32]
        # A task with other constants says nothing of the short key's, so there code may differ.
        is_held_to_it = entry.call.is_ours and not entry.variant.constants
        if not trial.error and (is_held_to_it or other.key_size == 32):
            found = diagnose(other, trial)
            if _means_to_take(found):
                verdict.diagnosis, verdict.failure = found, _failure(other, trial, found)
        if entry.call.is_ours and not verdict.failure and not entry.program.knows_one_answer:
            outcome = "does not take them" if trial.error else "takes them, but gives wrong results"
            note = f"{other.key_size}-byte keys, which are optional: {entry.name} {outcome}"
            verdict.untested.insert(0, note)
        return [entry.key_size]


def _means_to_take(found: Diagnosis) -> bool:
    """It has one mistake with keys of this size. Code that ignores their size makes two."""
    return len(found.mistakes) == 1 and found.model is not None


def _secrets(entry: Entry) -> list[tuple[bytes, bytes]]:
    """Keys and nonces, from the simplest on."""
    key, nonce = entry.key_size, entry.nonce_size
    return [
        (bytes(key), bytes(nonce)),
        (bytes(range(key)), bytes(range(32, 32 + nonce))),
        (b"\xff" * key, b"\xff" * nonce),
        *(entry.case(seed, 0)[:2] for seed in (1, 0)),
    ]


def _edge_keys(entry: Entry) -> Iterator[bytes]:
    """The first round adds key words to constants. These drive such sums to ffffffff and to 0."""
    constants, count = entry.variant.constant_words(), entry.key_size // 4
    words = [(total - word) & MASK for total in (MASK, 0) for word in constants]
    rng = random.Random(0)
    if entry.variant.word_bits == 32:
        yield from (to_bytes([word] * count) for word in words)
        yield from (to_bytes(rng.choices([*words, 0, MASK], k=count)) for _ in range(4))


def _smallest(entry: Entry, trial: Trial) -> Trial:
    case, error = trial.case, trial.error
    if error and (error.is_costly or error.code == "waits-for-input"):
        return trial  # each further try would cost as much again
    end = len(case.message) if error else first_difference(trial.expected, trial.reply.data) + 1
    shorter = case._replace(message=case.message[:end])
    secrets = [] if end > LENGTHS[-1] else _secrets(entry)
    for key, nonce in [*secrets, case[:2]]:
        timeout = entry.program.timeout + 3 * trial.reply.seconds
        other = entry.attempt(shorter._replace(key=key, nonce=nonce), timeout)
        if not other.passed and bool(other.error) == bool(error):
            return other
    return trial


def _failure(entry: Entry, failed: Trial, found: Diagnosis) -> Failure:
    trial = _smallest(entry, failed)
    case, got, length = trial.case, trial.reply.data, len(trial.case.message)
    shown = {"key": case.key.hex(), "nonce": case.nonce.hex()}
    shown |= {"counter": f"{case.counter:,}"} if case.counter else {}
    shown["message"] = _in_brief(case.message)
    if trial.error:
        return found.failure(entry.name, trial.error.sentence, shown)
    if len(got) != length:
        what = f"It returns {len(got):,} bytes for {length:,}."
    elif got != trial.expected:
        what = "Its output is wrong."
    else:
        what = "It changes an argument." if trial.reply.changed else "Its words are too wide."
    # A whole block says more than the one byte that was enough to fail.
    padded = case._replace(message=entry.case(0, length + -length % 64).message)
    whole = (
        failed if length > LENGTHS[-1] or entry.program.knows_one_answer else entry.attempt(padded)
    )
    view = trial if whole.passed or whole.error else whole
    return found.failure(entry.name, what, shown, _divergence(view))


def _in_brief(message: bytes) -> str:
    text = "1 byte" if len(message) == 1 else f"{len(message):,} bytes"
    if message:
        text += f": {message[:4].hex(' ')}"
    return f"{text} ..." if len(message) > 4 else text


def _divergence(trial: Trial) -> Divergence | None:
    block = first_difference(trial.expected, trial.reply.data) // 64

    def keystream_words(ciphertext: bytes) -> list[str]:
        stream = xor(trial.case.message[64 * block :][:64], ciphertext[64 * block :][:64])
        digits = [f"{byte:02x}" for byte in stream] + [".."] * 64
        return ["".join(digits[at : at + 4][::-1]) for at in range(0, 64, 4)]

    expected, got = map(keystream_words, (trial.expected, trial.reply.data))
    return divergence(expected, got, trial.case.counter + block)
