"""The boxes against their peers. Each function returns a ratio and a remark."""

from collections.abc import Callable

import numpy as np

from salsalab import nacl
from salsalab.bench import arduino
from salsalab.bench._targets.stream import MIB, TRIALS, rates
from salsalab.bench.libraries import optional
from salsalab.bench.timer import race

KEY, NONCE = bytes(range(32)), bytes(range(24))


def _seconds(
    ours: Callable[[bytes], bytes], theirs: Callable[[bytes], bytes], size: int
) -> list[float]:
    message = np.random.default_rng(0).bytes(size)
    entries = {"ours": lambda: ours(message), "theirs": lambda: theirs(message)}
    return list(race(entries, theirs(message), trials=TRIALS)["seconds"])


def secret_box() -> tuple[float, str]:
    ours = nacl.SecretBox(KEY)
    theirs = optional("nacl.secret", "pynacl").SecretBox(KEY)
    seconds = _seconds(lambda m: ours.encrypt(m, NONCE), lambda m: theirs.encrypt(m, NONCE), MIB)
    return rates(seconds, MIB)


def poly1305() -> tuple[float, str]:
    tag = optional("cryptography.hazmat.primitives.poly1305", "cryptography").Poly1305.generate_tag
    return rates(_seconds(lambda m: nacl.poly1305(KEY, m), lambda m: tag(KEY, m), MIB), MIB)


def aead() -> tuple[float, str]:
    module = optional("cryptography.hazmat.primitives.ciphers.aead", "cryptography")
    nonce = NONCE[:12]
    ours, theirs = nacl.ChaCha20Poly1305(KEY), module.ChaCha20Poly1305(KEY)
    seconds = _seconds(
        lambda m: ours.encrypt(nonce, m), lambda m: theirs.encrypt(nonce, m, None), MIB
    )
    return rates(seconds, MIB)


def one_step() -> tuple[float, str]:
    their_box = optional("nacl.bindings", "pynacl").crypto_box
    keys = nacl.crypto_box_keypair()
    ours, theirs = _seconds(
        lambda m: nacl.crypto_box(m, NONCE, *keys), lambda m: their_box(m, NONCE, *keys), 80
    )
    return theirs / ours, f"{ours * 1e6:.0f} against {theirs * 1e6:.0f} µs"


def mega(operation: str) -> tuple[float, str]:
    [ours] = arduino.simulate("mega", [operation])["seconds"]
    theirs = arduino.published_tweetnacl()["key agreement" if operation == "box" else operation][0]
    return theirs / ours, f"{ours:.3g} against {theirs:.3g} s"


def uno() -> tuple[float, str]:
    peak = arduino.simulate("uno", ["box", "open"])["peak RAM"].max()
    _, ram = arduino.BOARDS["uno"]
    return ram / peak, f"{peak} of {ram} bytes at the peak"
