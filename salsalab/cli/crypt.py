"""salsalab crypt"""

import argparse
import codecs
import io
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from salsalab.cli.files import pieces, protect, reading, size_of, warn, writing
from salsalab.cli.parsing import add_cipher_options, add_files, command
from salsalab.spec import hexadecimal
from salsalab.stream import CIPHERS

_CHUNK = 1 << 17  # small enough to stay in the cache from reading to writing
_MAX_KEY_FILE = 4096  # room for a key in hex, however it is laid out
_TEXT = re.compile(r"[^\0-\x08\x0e-\x1f\ufffd]+")  # valid UTF-8, and no control codes
_EXAMPLES = """
    salsalab crypt notes.txt --key-file key.bin -n 0011223344556677 -o notes.enc
    salsalab crypt notes.enc --key-file key.bin -n 0011223344556677
    echo Hello | salsalab crypt -k "sixteen byte key" -n 00:11:22:33:44:55:66:77 --hex-out
    salsalab crypt notes.txt --key-file key.hex --key-as hex -n 0011223344556677 --hex-out
    salsalab crypt big.bin --key-file key.bin -n 0011223344556677 --repeat 10 -o /dev/null
"""


def register(commands: Any) -> None:
    parser = command(commands, "crypt", run, _EXAMPLES)
    add_files(parser)
    keys = parser.add_mutually_exclusive_group(required=True)
    keys.add_argument("-k", "--key", help="0x and hex, or text; others on this machine may see it")
    keys.add_argument("--key-file", type=Path, metavar="FILE", help="16 or 32 bytes, raw or in hex")
    add = parser.add_argument
    add("--key-as", choices=("hex", "text"), help="how to take a key that could be either")
    add("-n", "--nonce", required=True, help="hex: 8 or 24 bytes, or for ChaCha also 12")
    add_cipher_options(parser)
    add("--counter", type=int, default=0, metavar="N", help="the first block (default: 0)")
    add("--backend", default="auto", metavar="NAME", help="see salsalab info")
    add("--repeat", type=int, metavar="N", help="do the work N times, write it once, and time it")
    add("--hex-in", action="store_true", help="the input is hex, or a dump as from xxd")
    add("--hex-out", action="store_true", help="write hex, in 76 columns")


def run(arguments: argparse.Namespace) -> int:
    """Apply the bare stream cipher to a file or a pipe.

    The same command encrypts and decrypts. Nothing detects a wrong key or an altered file: for
    that, use seal. Never use a nonce twice with one key. Only its owner can read the file that
    -o makes.
    """
    if arguments.repeat is not None and arguments.repeat < 1:
        raise ValueError(f"--repeat must be at least 1, not {arguments.repeat}")
    protect(arguments.key_file, "the key file", arguments.output)
    nonce = _nonce(arguments.nonce, arguments.cipher)
    key, doubts = (
        _key_from_file(arguments.key_file, arguments.key_as)
        if arguments.key_file
        else _typed_key(arguments.key, arguments.key_as)
    )
    settings = {name: getattr(arguments, name) for name in ("rounds", "counter", "backend")}
    cipher = CIPHERS[arguments.cipher](key, nonce, **settings)
    with (
        reading(arguments.file) as source,
        writing(arguments.output, source, private=True, force=arguments.force) as target,
    ):
        for doubt in doubts:
            warn(doubt)
        plain = _from_hex(source) if arguments.hex_in else pieces(source, _CHUNK)
        with _progress(None if arguments.hex_in else size_of(source)) as bar:
            mixed = _encrypted(cipher, plain, arguments.repeat, bar)
            for piece in hexadecimal.write(mixed) if arguments.hex_out else mixed:
                target.write(piece)
    return 0


def _nonce(text: str, family: str) -> bytes:
    nonce = hexadecimal.parse(text, "the nonce")
    if len(nonce) != 16:
        return nonce
    if family == "chacha":
        sizes = "8, 12 or 24"
        layout = "OpenSSL's -iv, a counter and then a nonce"
        counter, rest = nonce[:4], nonce[4:]
    else:
        sizes = "8 or 24"
        layout = "the specification's nonce and then counter"
        rest, counter = nonce[:8], nonce[8:]
    raise ValueError(
        f"the nonce must have {sizes} bytes, not 16. If this is {layout}, "
        f"give -n {rest.hex()} --counter {int.from_bytes(counter, 'little')}"
    )


def _decoded(given: bytes, form: str | None, role: str) -> bytes:
    """Return the key that was typed or stored. Bare hex digits could be text, so are refused."""
    text = given.decode("utf-8-sig", errors="replace")
    is_marked = text.lstrip()[:2].lower() == "0x" and _TEXT.fullmatch(text)  # not random bytes
    if form == "hex" or (form is None and is_marked):
        return hexadecimal.parse(text, role)
    if form is None and hexadecimal.resembles(text):
        raise ValueError(
            f"{role} looks like hex, but could be text. For hex, add --key-as hex or start it "
            "with 0x; for the characters themselves, add --key-as text"
        )
    return given


def _key_from_file(path: Path, form: str | None) -> tuple[bytes, list[str]]:
    """Return the key, and what its owner should be warned of."""
    with path.open("rb") as file:
        stored = file.read(_MAX_KEY_FILE + 1)
    key = stored if len(stored) > _MAX_KEY_FILE else _decoded(stored, form, str(path))
    text = key.decode("utf-8-sig", errors="replace")
    doubts = []
    is_padded = text != text.strip() or key.startswith(codecs.BOM_UTF8)
    if key == stored and _TEXT.fullmatch(text) and is_padded:
        extra = "a line end or a space" if text != text.strip() else "a byte-order mark"
        doubts.append(f"{path} looks like text with {extra}, which counts as part of the key")
    if len(key) not in (16, 32):
        size = "over 32" if len(key) > 32 else len(key)
        rule = f"{path} must hold a key of exactly 16 or 32 bytes, and it has {size}"
        raise ValueError("; ".join([rule, *doubts]))
    return key, doubts


def _typed_key(text: str, form: str | None) -> tuple[bytes, list[str]]:
    """Return the key, and what its owner should be warned of."""
    key = _decoded(text.encode(errors="surrogateescape"), form, "the key")
    if not 0 < len(key) <= 32:
        raise ValueError(f"the key must have 1 to 32 bytes, not {len(key)}")
    doubts = []
    if len(key) not in (16, 32):
        doubts.append(f"the key has {len(key)} bytes, so it is padded with zeros to 32")
        key = key.ljust(32, b"\0")
    return key, doubts


def _from_hex(file: BinaryIO) -> Iterator[bytes]:
    """Yield the bytes of a hex file, about a chunk at a time."""
    text = io.TextIOWrapper(file, encoding="utf-8-sig")
    chunk = bytearray()
    try:
        for piece in hexadecimal.read(text, "the input"):
            chunk += piece
            if len(chunk) >= _CHUNK:
                yield bytes(chunk)
                chunk.clear()
        yield bytes(chunk)
    except UnicodeDecodeError:
        raise ValueError("the input is not hex in ASCII or UTF-8") from None
    finally:
        if not file.closed:
            text.detach()


def _progress(total: int | None) -> AbstractContextManager[Any]:
    if not sys.stderr.isatty():
        return nullcontext()
    from tqdm import tqdm

    return tqdm(total=total, unit="B", unit_scale=True, unit_divisor=1024, delay=0.3, leave=False)


def _encrypted(
    cipher: Any, chunks: Iterable[bytes], repeat: int | None, bar: Any
) -> Iterator[memoryview]:
    """Each result is overwritten by the next."""
    buffer = memoryview(bytearray(2 * _CHUNK))
    seconds = 0.0
    total = 0
    for chunk in chunks:
        position = cipher.tell()
        output = buffer[: len(chunk)]
        start = time.perf_counter()
        for _ in range(repeat or 1):
            cipher.seek(position)
            cipher.encrypt(chunk, output)
        seconds += time.perf_counter() - start
        total += len(chunk)
        if bar is not None:
            bar.update(len(chunk))
        yield output
    if repeat and total:
        if bar is not None:
            bar.close()
        speed = f"{repeat * total / seconds / 1e6:,.1f} MB/s on {cipher.backend}"
        work = f"{repeat} x {total:,} bytes in {seconds:.3g} s"
        print(f"{work}: {speed}, cipher only", file=sys.stderr)
