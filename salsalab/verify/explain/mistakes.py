"""The mistakes that people often make: what each does to the model, and how to say it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from salsalab.spec.designs import DESIGNS
from salsalab.spec.variant import Variant
from salsalab.spec.words import INTEGERS, to_bytes
from salsalab.verify.definition import each_word_reversed, halves_swapped, words_reversed
from salsalab.verify.explain.machine import OPERATIONS
from salsalab.verify.explain.model import MASK, VALUE, Groups, Model, Step, unchanged
from salsalab.verify.report import FEED_FORWARD, INPUT, OUTPUT, ROUNDS, STREAM, Cause

NO_MASK = Cause(
    "missing-mask",
    "words grow past 32 bits. Only a 32-bit type wraps there by itself: with any other, every "
    "sum and every left shift needs & 0xffffffff.",
)


@dataclass(frozen=True)
class Mistake:
    stage: str
    cause: Cause
    changes: dict[str, Any]  # to the fields of a Model


Hypothesis = tuple[Mistake, ...]


def mistake(stage: str, code: str, text: str, **changes: Any) -> Mistake:
    return Mistake(stage, Cause(code, text), changes)


def making(model: Model, mistakes: Hypothesis) -> Model:
    return replace(model, **{k: v for made in mistakes for k, v in made.changes.items()})


def are_compatible(mistakes: Hypothesis) -> bool:
    fields = [name for made in mistakes for name in made.changes]
    return len(set(fields)) == len(fields)


def wrong_count(rounds: int, done: int) -> Mistake:
    text = f"it does {done} rounds, not {rounds}."
    if done == 0:
        text = "the rounds change nothing: their results are thrown away."
    elif done == 2 * rounds:
        text += f" Rounds were taken for double rounds: loop {rounds // 2} times over two rounds."
    elif 2 * done == rounds:
        text += f" {done} is the number of double rounds, each of which is two rounds."
    return mistake(ROUNDS, "rounds", text, rounds=done)


def _every(steps: tuple[Step, ...], old: str, new: str) -> tuple[Step, ...]:
    return tuple(step._replace(kind=new) if step.kind == old else step for step in steps)


_SHIFTED_RIGHT = "shift-for-rotate", "words are shifted right, not rotated left."
_WRONG_OPERATIONS = {
    ("add", "xor"): ("xor-for-add", "the quarterround xors where it must add."),
    ("xor", "add"): ("wrong-operator", "the quarterround adds where it must xor."),
    ("xor", "or"): ("wrong-operator", "the quarterround ors where it must xor."),
    ("add", "add modulo 2^32 - 1"): (
        "wrong-modulus",
        "sums are taken modulo 0xffffffff, which is one too few. Write % 2**32, or & 0xffffffff.",
    ),
    ("rotl", "rotr"): ("rotate-right", "words are rotated to the right; they must go to the left."),
    ("rotl", "shift left"): (
        "shift-for-rotate",
        "words are shifted left, not rotated: the bits that leave at the top must come back in at "
        "the bottom.",
    ),
    ("rotl", "shift right"): _SHIFTED_RIGHT,
    ("rotl", "shift right by the rest"): _SHIFTED_RIGHT,
    ("rotl", "rotl signed"): (
        "signed-words",
        "words are signed, so the rotation's right shift copies the sign bit. Use uint32_t.",
    ),
    ("rotl", "rotl by remainder"): (
        "rotation-by-remainder",
        "it rotates by taking a remainder modulo 2**32 - 1. That is right for every word but "
        "ffffffff, which it turns into 0.",
    ),
}


def in_the_rounds(model: Model) -> Iterator[Mistake]:
    for (old, new), (code, text) in _WRONG_OPERATIONS.items():
        yield mistake(ROUNDS, code, text, steps=_every(model.steps, old, new))
    stale = tuple(
        step
        if step.has_number or step.word is not None
        else step._replace(**{k: VALUE + getattr(step, k) % VALUE for k in ("left", "right")})
        for step in model.steps
    )
    text = "every step of the quarterround reads its inputs, where it must read the new words."
    yield mistake(ROUNDS, "stale-values", text, steps=stale)
    if model.variant.distances != (usual := tuple(model.variant.design.rotations)):
        text = f"it rotates by the usual distances, {usual}, not by {model.variant.distances}."
        steps = Model.of(replace(model.variant, rotations=None)).steps
        yield mistake(ROUNDS, "rotation-distance", text, steps=steps)
    if [[len(group) for group in groups] for groups in model.schedule] == [[4] * 4] * 2:
        yield from _in_the_schedule(*model.schedule)
    if model.variant.family in ("salsa", "chacha"):
        yield from _from_the_other_cipher(model)


def _in_the_schedule(columns: Groups, others: Groups) -> Iterator[Mistake]:
    second = "row" if others == DESIGNS["salsa"].schedule[1] else "diagonal"
    fix = " is missing" + ", or there is no transposition" * (second == "row")
    nothing = ((),) * 4
    for schedule in ((columns, columns), (columns, nothing)):
        text = f"every round is a column round: the {second} round{fix}."
        yield mistake(ROUNDS, "no-row-round", text, schedule=schedule)
    for schedule in ((others, others), (nothing, others)):
        text = f"every round is a {second} round."
        yield mistake(ROUNDS, "no-column-round", text, schedule=schedule)
    text = f"{second} rounds come first; column rounds must."
    yield mistake(ROUNDS, "round-order", text, schedule=(others, columns))
    mixed = tuple(group for pair in zip(columns, others) for group in pair)
    text = f"columns and {second}s take turns in one loop. All four columns must come first."
    yield mistake(ROUNDS, "rounds-interleaved", text, schedule=(mixed[:4], mixed[4:]))
    tidy = [tuple(tuple(sorted(group)) for group in groups) for groups in (columns, others)]
    for schedule in ((tidy[0], others), (columns, tidy[1]), (tidy[0], tidy[1])):
        text = "a group's words are taken in order of number. Each must start on the diagonal."
        yield mistake(ROUNDS, "group-order", text, schedule=schedule)
    wrapped = tuple(tuple((group[0] + i) % 16 for i in range(4)) for group in others)
    text = "a row's word numbers wrap at 16, and run into the next row. They must wrap in the row."
    yield mistake(ROUNDS, "wrong-index", text, schedule=(columns, wrapped))


def _other_cipher(variant: Variant) -> tuple[str, Variant, tuple[int, ...]]:
    """Its title, itself, and its layout."""
    name, title = ("chacha", "ChaCha20") if variant.family == "salsa" else ("salsa", "Salsa20")
    other, roles = Variant(name, variant.rounds), ("constants", "key", "nonce", "counter")
    pairs = (zip(getattr(other.design, role), getattr(variant.design, role)) for role in roles)
    return title, other, tuple(source for _, source in sorted(p for each in pairs for p in each))


def _from_the_other_cipher(model: Model) -> Iterator[Mistake]:
    title, variant, _ = _other_cipher(model.variant)
    other = Model.of(variant)
    if len(model.schedule) == 2:
        text = f"this is {title}: see the option family."
        yield mistake(
            ROUNDS,
            "other-cipher",
            text,
            variant=variant,
            steps=other.steps,
            schedule=other.schedule,
        )
        text = f"the quarterround is applied to {title}'s groups of words."
        yield mistake(ROUNDS, "other-groups", text, schedule=other.schedule)
    for steps, text in (
        (other.steps, f"the quarterround is {title}'s."),
        (
            Model.of(replace(variant, rotations=model.variant.distances)).steps,
            f"the quarterround has {title}'s steps.",
        ),
        (
            Model.of(replace(model.variant, rotations=variant.distances)).steps,
            f"the distances are {title}'s.",
        ),
    ):
        yield mistake(ROUNDS, "other-quarterround", text, steps=steps)


def unmasked(model: Model) -> Iterator[Mistake]:
    """Each way of leaving out masks: on all the sums, on none, or on one."""
    sums = [place for place, step in enumerate(model.steps) if step.kind == "add"]
    rotations = [kind for kind in OPERATIONS if kind.startswith("rotl unmasked")]
    for bare, rotation in product([sums, [], *([place] for place in sums)], rotations):
        steps = list(_every(model.steps, "rotl", rotation))
        for place in bare:
            steps[place] = steps[place]._replace(kind="add unmasked")
        yield Mistake(ROUNDS, NO_MASK, {"steps": tuple(steps)})


def after_the_rounds() -> Iterator[Hypothesis]:
    """Every combination, from the simplest on."""
    missing = "the input is not added back after the rounds (the feed-forward)."
    doubled = (
        "the result of the rounds is added to itself, not to the input. The rounds must work on a "
        "copy, so that the input is still there to be added back."
    )
    feeding = [
        mistake(FEED_FORWARD, code, text, feed_forward=way)
        for code, text, way in (
            ("no-feed-forward", missing, unchanged),
            ("no-feed-forward", doubled, lambda z, _: 2 * z),
            ("xor-for-add", "the input is xored back; it must be added.", INTEGERS.xor),
            (*_WRONG_OPERATIONS["add", "add modulo 2^32 - 1"], OPERATIONS["add modulo 2^32 - 1"]),
        )
    ] + [
        mistake(
            FEED_FORWARD, "no-feed-forward", f"word {i} of the input is not added back.", unfed=i
        )
        for i in range(16)
    ]
    turned = "the state is transposed once too often or too few."
    transposed = [mistake(ROUNDS, "transposed", turned, transposed=True)]
    writing = [
        mistake(OUTPUT, code, text, output=way)
        for code, text, way in (
            ("big-endian-output", _byte_order("the output is written as"), each_word_reversed),
            ("big-endian-output", "the whole block is written backwards.", lambda data: data[::-1]),
            ("output-order", "the block's words are written last first.", words_reversed),
        )
    ]
    choices = product([None, *feeding], [None, *transposed], [None, *writing])
    return iter(sorted((tuple(filter(None, choice)) for choice in choices), key=len))


def _byte_order(start: str) -> str:
    return f"{start} big-endian words: the lowest byte comes first."


def byte_orders(part: str) -> list[Mistake]:
    """For a Model's field: each word reversed and, as one long number, the other two ways."""
    verb = "are" if part == "constants" else "is"
    ways = {_byte_order(f"the {part} {verb} read as"): each_word_reversed}
    if part != "constants":
        ways[f"the {part} is one big-endian number: the lowest byte comes first."] = _backwards
        ways[f"the {part}'s words are in reverse order: the low one must come first."] = (
            words_reversed
        )
    return [mistake(INPUT, f"big-endian-{part}", text, **{part: way}) for text, way in ways.items()]


def _backwards(data: bytes) -> bytes:
    return data[::-1]


def _sign_extended(data: bytes) -> bytes:
    signed = [(byte - 256 * (byte > 127)) << 8 * (i % 4) for i, byte in enumerate(data)]
    return to_bytes([(a | b | c | d) & MASK for a, b, c, d in zip(*[iter(signed)] * 4)])


def in_the_state(model: Model) -> Iterator[Mistake]:
    design, other_size = model.variant.design, bytes.maketrans(b"3216", b"1632")
    for part in ("key", "nonce", "constants"):
        yield from byte_orders(part)
    places = dict(zip((*design.nonce, *design.counter), (*design.counter, *design.nonce)))
    in_a_row = [*design.constants, *(i for i in range(16) if i not in design.constants)]
    key_half = "key-half-repeated", "the key's {} half is used twice."
    for code, text, field, way in (
        (
            "nonce-counter-swapped",
            "the nonce and the counter are in each other's places in the state.",
            "layout",
            [places.get(i, i) for i in range(16)],
        ),
        ("layout", "the constants lie in a row, in words 0 to 3.", "layout", in_a_row),
        ("key-halves-swapped", "the two halves of the key are swapped.", "key", halves_swapped),
        (key_half[0], key_half[1].format("first"), "key", lambda key: key[:16] * 2),
        (key_half[0], key_half[1].format("second"), "key", lambda key: key[16:] * 2),
        (
            "key-half-missing",
            "the second place for the key holds zeros. A 16-byte key goes in both places.",
            "key",
            lambda key: key[:16] + bytes(16),
        ),
        (
            "other-constants",
            'the constants are those of the other key size: "expand 32-byte k" goes with a '
            '32-byte key, "expand 16-byte k" with a 16-byte one.',
            "constants",
            lambda text: text.translate(other_size),
        ),
        (
            "nonce-cut",
            "only the nonce's first 32 bits are used.",
            "nonce",
            lambda nonce: nonce[:4].ljust(len(nonce), b"\0"),
        ),
        ("nonce-cut", "the nonce is not used at all.", "nonce", lambda nonce: bytes(len(nonce))),
    ):
        yield mistake(INPUT, code, text, **{field: way})
    if model.variant.constants:
        text = "the constants are the usual ones, not those that were asked for."
        for words in filter(None, [design.constants.values(), design.short_key]):
            usual = to_bytes(list(words))
            yield mistake(INPUT, "other-constants", text, constants=lambda _, usual=usual: usual)
    text = "bytes are read as signed char, so those over 127 spoil their word. Use uint8_t."
    yield mistake(INPUT, "signed-bytes", text, key=_sign_extended, nonce=_sign_extended)
    for style in ("d", "x"):
        yield mistake(
            INPUT,
            "counter-as-text",
            "the counter is written as characters, such as '00000001'. It must be a binary number.",
            counter=lambda data, style=style: format(
                int.from_bytes(data, "little"), f"0{len(data)}{style}"
            ).encode()[-len(data) :],
        )
    text = "the counter starts at 1, not 0."
    yield mistake(STREAM, "counter-starts-at-1", text, count=lambda number: number + 1)
    if model.variant.family in ("salsa", "chacha"):
        title, _, layout = _other_cipher(model.variant)
        yield mistake(INPUT, "layout", f"the state is laid out as {title}'s is.", layout=layout)


def in_the_count(start: int) -> Iterator[Mistake]:
    """Yield those that the first block cannot show, for a call that starts at block `start`."""
    still = "the counter never moves, so every block is xored with the same keystream."
    yield mistake(STREAM, "counter-stands-still", still, count=lambda _: start)
    for step, text in ((64, "counts bytes, not blocks"), (2, "goes up by 2 for each block")):
        yield mistake(STREAM, "counter-step", f"the counter {text}.", count=step.__mul__)
    for bits in (8, 16, 32):
        text = (
            f"the counter wraps at {bits} bits, so the keystream repeats after {1 << bits:,} "
            "blocks. It must carry into the next bit."
        )
        yield mistake(STREAM, f"counter-wraps-{bits}", text, count=((1 << bits) - 1).__and__)
    text = "the counter's high word goes up at every block. It must only when the low word wraps."
    yield mistake(STREAM, "counter-step", text, count=lambda n: n + (n - start << 32))
    text = "the counter's low word wraps without carrying into the high one."
    yield mistake(STREAM, "counter-wraps-32", text, count=lambda n: start & ~MASK | n & MASK)
