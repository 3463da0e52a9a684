"""A design, with a count of rounds and perhaps some of its parts changed."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from operator import index
from typing import Any

from salsalab.spec.buffers import as_bytes
from salsalab.spec.circuits import Circuit
from salsalab.spec.design import Design
from salsalab.spec.designs import DESIGNS, design_of
from salsalab.spec.family import FAMILIES, Family
from salsalab.spec.options import integer, integers_below, spelt
from salsalab.spec.schedule import Schedule
from salsalab.spec.words import Arx, Word, integers, to_words


@dataclass(frozen=True)
class Variant:
    """`Variant("salsa")` is Salsa20, `Variant(design)` your own; each option changes a part.

    family        a Design, or a name from DESIGNS
    rounds        by default the design's. Odd counts and halves are fine
    rotations     the quarterround's distances; by default, scaled to the word size
    constants     words, or their bytes; by default, those that go with the key's size
    feed_forward  whether the input is added back after the rounds
    xor_for_add   whether every addition, the feed-forward too, becomes an xor
    word_bits     32, or less for a toy

    The methods take an `arx` to compute on other kinds of word than integers.
    """

    family: str | Design
    rounds: float = None  # type: ignore[assignment]
    _: KW_ONLY
    rotations: Sequence[int] | None = None
    constants: Sequence[int] | None = None
    feed_forward: bool = True
    xor_for_add: bool = False
    word_bits: int = 32

    def __post_init__(self) -> None:
        _refuse_overrides(self, "quarterround")
        if not isinstance(self.feed_forward, bool) or not isinstance(self.xor_for_add, bool):
            raise TypeError("feed_forward and xor_for_add must each be True or False")
        design, tidy = self.design, vars(self)
        if DESIGNS.get(design.name) == design:
            tidy["family"] = design.name
        tidy["word_bits"] = bits = integer("word_bits", self.word_bits, 1, 32)
        if self.rotations is not None:
            name = "rotations" if bits == 32 else f"rotations of {bits}-bit words"
            tidy["rotations"] = integers_below(name, self.rotations, bits, len(design.rotations))
        if self.constants is not None:
            tidy["constants"] = self._checked_constants(len(design.constants))
        rounds = design.rounds if self.rounds is None else self.rounds
        tidy["rounds"] = self.schedule.checked("rounds", rounds)

    def _checked_constants(self, count: int) -> tuple[int, ...]:
        given = self.constants
        if isinstance(given, str):
            wanted = f"{spelt(count)} integers or {4 * count} bytes"
            raise TypeError(f"constants must be {wanted}, not text: write b{given!r}")
        if isinstance(given, bytes | bytearray):
            if len(given) != 4 * count:
                raise ValueError(f"constants must have {4 * count} bytes, not {len(given)}")
            given = to_words(bytes(given))
        return integers_below("constants", given, 1 << self.word_bits, count)

    def __str__(self) -> str:
        changes = {
            f"rotations {self.rotations}": self.rotations is not None,
            "own constants": self.constants is not None,
            "no feed-forward": not self.feed_forward,
            "xor for addition": self.xor_for_add,
            f"{self.word_bits}-bit words": self.word_bits != 32,
        }
        prefix = self.design.prefix or f"{self.design.name}/"
        made = [change for change, is_made in changes.items() if is_made]
        return ", ".join([f"{prefix}{round(self.rounds, 3)}", *made])

    @property
    def design(self) -> Design:
        return design_of(self.family)

    @property
    def layout(self) -> Family | Design:
        """Where the `constants`, `key`, `nonce` and `counter` lie, and each word's `role`."""
        return FAMILIES.get(self.family, self.design)  # type: ignore[arg-type]

    @property
    def distances(self) -> tuple[int, ...]:
        """The rotation distances in force."""
        if self.rotations is not None:
            return tuple(self.rotations)
        bits = self.word_bits
        return tuple(n and max(round(n * bits / 32), 1) % bits for n in self.design.rotations)

    @property
    def circuit(self) -> Circuit:
        """The design's quarterround with these distances, before any `xor_for_add`."""
        return self.design.circuit(self.distances)

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.design.schedule, self.circuit)

    def checked_round(self, name: str, count: float) -> float:
        """A place between this variant's start and its end."""
        return self.schedule.checked(name, count, self.rounds)

    def constant_words(self, key_size: int = 32) -> tuple[int, ...]:
        """`key_size` is 32 for a whole key, and 16 for one of half the size."""
        if key_size != 32 and (key_size != 16 or self.design.short_key is None):
            raise ValueError(f"{self} has no constants for a key of {key_size} bytes")
        standard = self.design.constants.values() if key_size == 32 else self.design.short_key
        return tuple(self.constants or [word % (1 << self.word_bits) for word in standard or ()])

    def operations(self, arx: Arx[Any] | None = None) -> Arx[Any]:
        """What this variant's gates do to that kind of word."""
        base = arx or integers(self.word_bits)
        sized = replace(base, constant=lambda value: base.constant(value % (1 << self.word_bits)))
        return replace(sized, add=base.xor, sub=base.xor) if self.xor_for_add else sized

    def quarterround(self, y: Sequence[Word], arx: Arx[Word] | None = None) -> tuple[Word, ...]:
        return self.circuit.run(y, self.operations(arx))

    def permute(
        self, x: Sequence[Word], arx: Arx[Word] | None = None, start: float = 0
    ) -> tuple[Word, ...]:
        """The rounds alone, on the state after `start` of them."""
        start = self.checked_round("start", start)
        return self.schedule.forwards(x, self.operations(arx), start, self.rounds)

    def unpermute(
        self, z: Sequence[Word], arx: Arx[Word] | None = None, down_to: float = 0
    ) -> tuple[Word, ...]:
        """From the state after all the rounds back to the state after `down_to` of them."""
        start = self.checked_round("down_to", down_to)
        return self.schedule.backwards(z, self.operations(arx), start, self.rounds)

    def core(self, x: Sequence[Word], arx: Arx[Word] | None = None) -> tuple[Word, ...]:
        z = self.permute(x, arx)
        return tuple(map(self.operations(arx).add, z, x)) if self.feed_forward else z

    def state(self, key: bytes, nonce: bytes, counter: int = 0) -> tuple[int, ...]:
        """The core's input. The key and the nonce fill their words: fewer bytes in a toy."""
        design, bits = self.design, self.word_bits
        key, nonce, counter = as_bytes(key, "the key"), as_bytes(nonce, "the nonce"), index(counter)
        key_size, nonce_size = self.size_of(design.key), self.size_of(design.nonce)
        sizes = [key_size // 2, key_size] if design.short_key else [key_size]
        if len(key) not in sizes:
            wanted = " or ".join(map(str, sizes))
            raise ValueError(f"the key must have {wanted} bytes, not {len(key)}")
        if len(nonce) != nonce_size:
            raise ValueError(f"the nonce must have {nonce_size} bytes, not {len(nonce)}")
        if not 0 <= counter < 1 << (counter_bits := bits * len(design.counter)):
            raise ValueError(f"the counter must be from 0 to 2**{counter_bits} - 1, not {counter}")
        words = dict(zip(design.constants, self.constant_words(32 * len(key) // key_size)))
        for places, number in (
            (design.key, int.from_bytes(key * (key_size // len(key)), "little")),
            (design.nonce, int.from_bytes(nonce, "little")),
            (design.counter, counter),
        ):
            words |= {place: (number >> bits * i) % (1 << bits) for i, place in enumerate(places)}
        return tuple(words[i] for i in range(16))

    def size_of(self, words: Sequence[int]) -> int:
        """In bytes."""
        if len(words) * self.word_bits % 8:
            raise ValueError(f"{len(words)} words do not fill whole bytes with this word_bits")
        return len(words) * self.word_bits // 8

    def keystream(self, key: bytes, nonce: bytes, n: int, counter: int = 0) -> bytes:
        """The first n bytes from block `counter` on, computed plainly and so slowly."""
        n, counter = index(n), index(counter)
        if n < 0:
            raise ValueError(f"the number of bytes cannot be negative, and is {n}")
        size, stream = 2 * self.word_bits, bytearray()
        while len(stream) < n:
            block = self.core(self.state(key, nonce, counter + len(stream) // size))
            stream += self.number(block).to_bytes(size, "little")
        return bytes(stream[:n])

    def number(self, words: Sequence[int]) -> int:
        """The words as one integer, the first least significant."""
        return sum(int(word) << self.word_bits * i for i, word in enumerate(words))


def checked_variant(variant: Variant) -> Variant:
    """For code that works from a variant's circuit, and would never call its methods."""
    if not isinstance(variant, Variant):
        raise TypeError(f"give a Variant, such as Variant('salsa', rounds=4), not {variant!r}")
    _refuse_overrides(variant, "permute", "unpermute", "core")
    return variant


def _refuse_overrides(variant: Variant, *methods: str) -> None:
    for method in methods:
        if getattr(type(variant), method) is not getattr(Variant, method):
            raise TypeError(
                f"{type(variant).__name__} overrides {method}, which would be ignored: "
                "describe the cipher with a Design, and use Variant(design)"
            )
