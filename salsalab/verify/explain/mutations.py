"""Every single change to a design: of an operand, operator, distance, index, constant or place."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, permutations, product

from salsalab.spec.words import to_bytes
from salsalab.verify.explain.mistakes import Mistake, mistake
from salsalab.verify.explain.model import VALUE, Groups, Model, Step
from salsalab.verify.report import INPUT, ROUNDS

_NOUNS = {"add": "addition", "sub": "subtraction", "xor": "xor", "or": "or", "and": "and"}
_ROTATIONS = {"rotr": "goes to the right", "shift left": "is only a shift"}
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]


def _title(steps: Sequence[Step], place: int) -> str:
    kind = steps[place].kind
    rank = sum(step.kind == kind for step in steps[:place])
    ordinal = _ORDINALS[rank] if rank < len(_ORDINALS) else f"{rank + 1}th"
    return f"{ordinal} {_NOUNS.get(kind, 'rotation' if kind == 'rotl' else kind)}"


def _changes(step: Step, names: dict[int, str]) -> Iterator[tuple[str, str, Step]]:
    """Each with its code, and the end of a sentence. `names` lists what may be an operand."""
    for side in ("left",) if step.has_number else ("left", "right"):
        old = getattr(step, side)
        for new in sorted(names.keys() - {old}) if old in names else ():
            changed = step._replace(left=new) if side == "left" else step._replace(right=new)
            text = f"{names[new]}, not {names[old]}"
            yield "wrong-operand", f"takes {text}", changed
            if old == step.word and new < VALUE:
                yield "wrong-operand", f"changes {text}", changed._replace(word=new)
                yield "wrong-operand", f"is stored in {text}", step._replace(word=new)
    if step.kind == "rotl":
        for distance in sorted(set(range(32)) - {step.right}):
            text = f"is by {distance}, not by {step.right}"
            yield "rotation-distance", text, step._replace(right=distance)
        for kind, text in _ROTATIONS.items():
            yield "wrong-operator", text, step._replace(kind=kind)
    elif step.kind in _NOUNS:
        for kind in sorted(_NOUNS.keys() - {step.kind}):
            yield "wrong-operator", f"is done as {_NOUNS[kind]}", step._replace(kind=kind)
        for kept in (step.left, step.right):
            yield "step-missing", "is left out", Step("copy", kept, 0, step.word)


def _gates(model: Model) -> list[int]:
    return [
        place for place, step in enumerate(model.steps) if step.kind not in ("copy", "constant")
    ]


def of_the_quarterround(model: Model) -> Iterator[Mistake]:
    steps, width = model.steps, len(model.schedule[0][0])
    letters = "abcdefghijklmnop"[:width]
    for place in _gates(model):
        names = dict(enumerate(letters))
        names |= {VALUE + i: f"the old {letter}" for i, letter in enumerate(letters)}
        names |= {VALUE + i: f"the {_title(steps, i)}'s result" for i in range(width, place)}
        for code, text, step in _changes(steps[place], names):
            text = f"the quarterround's {_title(steps, place)} {text}."
            yield mistake(ROUNDS, code, text, steps=(*steps[:place], step, *steps[place + 1 :]))
    kept = [Step("copy", word, 0, None) for word in range(width)]
    for order in _reorderings(width):
        moves = [Step("copy", VALUE + len(steps) + word, 0, i) for i, word in enumerate(order)]
        text = f"the quarterround returns its words as {', '.join(letters[i] for i in order)}."
        yield mistake(ROUNDS, "group-order", text, steps=(*steps, *kept, *moves))


def _reorderings(width: int) -> list[tuple[int, ...]]:
    return list(permutations(range(width)))[1:120]


def of_the_schedule(model: Model) -> Iterator[Mistake]:
    def changed(number: int, groups: Groups) -> tuple[Groups, ...]:
        return (*model.schedule[:number], groups, *model.schedule[number + 1 :])

    for number, groups in enumerate(model.schedule):
        orders = _reorderings(len(groups[0]))
        for order in orders:
            turned = tuple(tuple(group[i] for i in order) for group in groups)
            text = f"the groups are out of order: {turned[0]} for {groups[0]}, and so on."
            yield mistake(ROUNDS, "group-order", text, schedule=changed(number, turned))
        for place, group in enumerate(groups):
            others: list[tuple[str, tuple[int, ...]]] = [("step-missing", ())]
            others += [("group-order", tuple(group[i] for i in order)) for order in orders]
            for i, word in product(range(len(group)), range(16)):
                others.append(("wrong-index", (*group[:i], word, *group[i + 1 :])))
            for code, other in others:
                text = f"the quarterround on the words {group} is "
                text += f"done on {other}." if other else "left out."
                schedule = changed(number, (*groups[:place], other, *groups[place + 1 :]))
                yield mistake(ROUNDS, code, text, schedule=schedule)


def of_one_line(model: Model) -> Iterator[Mistake]:
    """In code that is written out in full, one step of one quarterround may be wrong alone."""
    names = {word: f"word {word}" for word in range(16)}
    groups = [group for groups in model.schedule for group in groups]
    for (number, group), place in product(enumerate(groups), _gates(model)):
        for code, text, step in _changes(model.steps[place].on(group), names):
            text = f"on the words {group} alone, the {_title(model.steps, place)} {text}."
            yield mistake(ROUNDS, code, text, patch=(number, place, step))


def word_names(model: Model) -> list[str]:
    design = model.variant.design
    names = {0: "", 16: "zero"}
    for role in ("constants", "key", "nonce", "counter"):
        label = "constant" if role == "constants" else f"{role} word"
        names |= {place: f"{label} {i}" for i, place in enumerate(getattr(design, role))}
    return [names[place] for place in range(17)]


def of_the_layout(model: Model) -> Iterator[Mistake]:
    names, design = word_names(model), model.variant.design

    def laid_out(text: str, moves: dict[int, int]) -> Mistake:
        return mistake(INPUT, "layout", text, layout=[moves.get(i, i) for i in range(16)])

    for i, j in combinations(range(16), 2):
        yield laid_out(f"{names[i]} and {names[j]} are in each other's places.", {i: j, j: i})
    for i, j in product(range(16), range(17)):
        yield laid_out(f"word {i} of the state holds {names[j]}, not {names[i]}.", {i: j})
    half = len(design.key) // 2
    parts = {
        "the constants": [*design.constants],
        "the key's first half": design.key[:half],
        "the key's second half": design.key[half:],
        "the nonce": design.nonce,
        "the counter": design.counter,
    }
    for order in permutations(parts):
        sources = [source for part in order for source in parts[part]]
        yield laid_out(f"the state holds, in a row: {', '.join(order)}.", dict(enumerate(sources)))
    for places, shift in product((design.key[:half], design.key[half:]), (-1, 1)):
        moved = {p: design.key[(design.key.index(p) + shift) % len(design.key)] for p in places}
        yield laid_out(f"words {places} of the state take their key words one place off.", moved)
    yield laid_out("the state is filled by columns.", {i: i % 4 * 4 + i // 4 for i in range(16)})


def of_the_constants(model: Model) -> Iterator[Mistake]:
    """One wrong letter or hex digit, or two neighbours swapped."""
    right = to_bytes(model.variant.constant_words())
    typos = {
        right[:at] + bytes([b]) + right[at + 1 :]
        for at in range(len(right))
        for b in range(32, 127)
    }
    digits = right[::-1].hex()
    for at in range(len(digits)):
        slips = [digits[:at] + new + digits[at + 1 :] for new in "0123456789abcdef"]
        slips.append(digits[:at] + digits[at : at + 2][::-1] + digits[at + 2 :])
        typos |= {bytes.fromhex(slip)[::-1] for slip in slips}
    for typo in sorted(typos - {right}):
        at = next(at for at in range(0, len(right), 4) if typo[at : at + 4] != right[at : at + 4])
        wrong, wanted = (data[at : at + 4][::-1].hex() for data in (typo, right))
        text = f"constant {at // 4} is {wrong}, not {wanted}."
        yield mistake(INPUT, "wrong-constant", text, constants=partial(lambda new, _: new, typo))
