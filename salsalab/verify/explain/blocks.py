"""Explaining one wrong block, stage by stage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from salsalab.handin.calls import Misbehaved
from salsalab.handin.trace import SMALL, Line
from salsalab.spec.variant import Variant
from salsalab.spec.words import INTEGERS, to_bytes, to_words
from salsalab.verify.definition import ON_WORDS, Words, each_word_reversed, schedule_of, swapped
from salsalab.verify.explain import lines, machine, search
from salsalab.verify.explain.follow import Course, Run
from salsalab.verify.explain.mistakes import Hypothesis, making
from salsalab.verify.explain.model import Model, unchanged
from salsalab.verify.explain.search import Observation
from salsalab.verify.report import (
    FEED_FORWARD,
    INPUT,
    OUTPUT,
    ROUNDS,
    STAGES,
    Cause,
    Divergence,
    Failure,
    word_divergence,
)

# How a call may end, by the name that a report gives it
_ENDINGS = {"objection": "exception", "missing": "exception", "refused": "exception"}


@dataclass
class Diagnosis:
    stages: Sequence[str]  # those that the function has
    verdicts: dict[str, bool] = field(default_factory=dict)  # whether each is right, if known
    causes: list[Cause] = field(default_factory=list)
    seen: list[tuple[str, Line | None]] = field(default_factory=list)
    input_state: Divergence | None = None
    model: Model | None = None  # that reproduces the block
    is_reproduced: bool = False
    course: Course | None = None
    rounds: int | None = None  # its count, if that is its only mistake

    @property
    def wrong(self) -> tuple[str, ...]:
        return tuple(stage for stage in STAGES if self.verdicts.get(stage) is False)

    def blame(self, stage: str, *causes: Cause) -> None:
        self.verdicts[stage] = False
        self.causes += [cause for cause in causes if cause not in self.causes]

    def accept(self, hypothesis: Hypothesis) -> None:
        for made in hypothesis:
            self.blame(made.stage, made.cause)

    def misbehaved(self, error: Misbehaved, line: Line | None = None) -> None:
        said = error.printed.strip().splitlines()[-1:] if error.code == "crash" else []
        text = f"it {error.text}." + "".join(f" Its last words were: {each}" for each in said)
        code = "crash" if error.text.startswith("ended") else _ENDINGS.get(error.code, error.code)
        if all(cause.code != code for cause in self.causes):
            self.causes.append(Cause(code, text))
            where = "It was at this line" if error.line else "The last step that we saw was here"
            self.seen.append((where, error.line or line))

    def failure(
        self, function: str, what: str, shown: dict[str, str], divergence: Divergence | None = None
    ) -> Failure:
        placed = [(text, line) for text, line in self.seen if line or text[-1] == "."]
        told = [
            f"{text.rstrip('.')}:\n  {line.file}:{line.number}: {line.text}" if line else text
            for text, line in placed
        ]
        first = next((line for _, line in placed if line), None)
        cleared = tuple(stage for stage in self.stages if self.verdicts.get(stage))
        undecided = tuple(stage for stage in self.stages if stage not in self.verdicts)
        return Failure(
            function,
            what,
            shown,
            tuple(self.causes),
            divergence,
            self.wrong,
            cleared,
            undecided,
            first.number if first else None,
            first.file if first else None,
            tuple(told),
            self.input_state,
        )


def can_be_modelled(variant: Variant) -> bool:
    return variant.word_bits == 32 and variant.rounds == int(variant.rounds)


def model_of(variant: Variant, part: str) -> Model:
    model = Model.of(variant)
    if part in ON_WORDS[:4]:
        schedule = tuple(tuple(map(tuple, groups)) for groups in schedule_of(variant, part))
        return replace(model, schedule=schedule, rounds=len(schedule), feed_forward=unchanged)
    return replace(model, feed_forward=unchanged) if part == "rounds" else model


def their_states(run: Run, right: Words, output: bytes) -> list[Course]:
    """Return the course from each state that the code may start with, the likeliest first."""
    fed = run.fed(output)
    if fed and len(output) < 64 and len({*fed[0], *map(swapped, fed[0])} & {*right}) < 3:
        fed = None  # sums in a row may be anything
    is_used = all(run.uses["+", w] or run.uses["^", w] for w in right if w >= SMALL)
    linked = sorted(
        run.states(right), key=lambda x: (not fed or x != fed[0], -len({*x} & {*right}))
    )
    states = [*([fed[0]] if fed else []), *[right] * is_used, *linked[:1]]
    courses = map(run.course, dict.fromkeys(states))
    return sorted(courses, key=lambda course: -course.steps * (course.rounds > 1 or not fed))


def diagnose(
    found: Diagnosis,
    correct: Model,
    state: Callable[[Model], Words],
    output: bytes,
    run: Run | None,
    controls: Sequence[Observation] = (),
) -> None:
    """Fill in `found`. `state` lays out the input; `controls` are blocks that came out right."""
    right, has_input = state(correct), INPUT in found.stages
    courses = []
    if run and run.xors:
        is_part = correct.rounds <= 2 and not has_input
        courses = (
            [run.course(right, correct.schedule)] if is_part else their_states(run, right, output)
        )
        courses = [each for each in courses if has_input or {*each.state} == {*right}] or [
            run.course(right)
        ] * (not has_input)
    if len(output) >= 16:
        _reproduce(found, correct, state, output, courses, controls)
    wanted = to_words(correct.finish(machine.after_rounds(correct, [right])[0], right))
    is_partly_right = (
        sum(a == b for a, b in zip(wanted, to_words(output[: len(output) // 4 * 4]))) >= 4
    )
    if (
        is_partly_right and correct.rounds > 4 and not found.is_reproduced
    ):  # a slip would have spread
        found.verdicts |= dict.fromkeys((INPUT, ROUNDS), True)
    if run and run.xors:
        found.course = found.course or next(iter(courses), None)
        _observe(found, correct, right, output, run)


def _reproduce(
    found: Diagnosis,
    correct: Model,
    state: Callable[[Model], Words],
    output: bytes,
    courses: Sequence[Course],
    controls: Sequence[Observation],
) -> None:
    right, has_input = state(correct), INPUT in found.stages
    best = courses[0] if courses else None
    # If the right words lie in other places, the fault may yet be in the rounds.
    tried = sorted(
        (c for c in courses if best and {*c.state} == {*best.state}), key=lambda c: c.state != right
    )
    starts: Sequence[Course | None] = tried or [None]
    for course in starts:
        start = course.state if course else right
        if start == right and course and _is_only_misplaced(found, correct, course, right, output):
            return
        if start == right or has_input:
            is_known = bool(course) or not has_input
            seen = Observation.of(start, output) if is_known else Observation(state, output)
            batches = (
                search.round_hypotheses(correct) if is_known else search.any_hypotheses(correct)
            )
            observations = [seen, *(controls if start == right else ())]
            if explanation := search.explain(correct, observations, batches):
                found.verdicts |= dict.fromkeys(STAGES[:-1], True)
                found.course, found.model, found.is_reproduced = course, explanation.model, True
                if start != right:
                    _name_the_state(found, correct, state, start)
                found.accept(explanation.mistakes)
                is_count = [made.cause.code for made in explanation.mistakes] == ["rounds"]
                found.rounds = explanation.model.rounds if is_count and start == right else None
                return
    if best and best.state != right:
        _is_only_misplaced(found, correct, best, right, output)


def _state_hypothesis(correct: Model, state: Callable[[Model], Words], theirs: Words) -> Hypothesis:
    tried = (each for batch in search.state_hypotheses(correct) for each in batch)
    return next((each for each in tried if state(making(correct, each)) == theirs), ())


def _name_the_state(
    found: Diagnosis, correct: Model, state: Callable[[Model], Words], theirs: Words
) -> None:
    right, model = state(correct), found.model
    assert model
    if hypothesis := _state_hypothesis(correct, state, theirs):
        found.accept(hypothesis)
        found.model = making(model, hypothesis)
        return
    found.model = None  # we cannot say what its next state would be
    is_moved = {*theirs} <= {*right, 0}
    found.blame(INPUT, *[Cause("layout", "the state's words are in the wrong places.")] * is_moved)


def _is_only_misplaced(
    found: Diagnosis, correct: Model, course: Course, right: Words, output: bytes
) -> bool:
    """Name the fault if every word of the output is a right one from another place."""
    if course.rounds != correct.rounds or len(output) < 64 or sorted(course.state) != sorted(right):
        return False
    words = to_words(output[:64])
    sums = list(map(correct.feed_forward, course.words, course.state))
    rounded = [INTEGERS.sub(word, x) for word, x in zip(words, right)]
    places = [
        (sums, words, OUTPUT, "output-order"),
        (course.words, rounded, FEED_FORWARD, "output-order"),
    ]
    for wanted, got, stage, code in places:
        if (
            sorted(wanted) == sorted(got)
            and len({*got}) == 16
            and (course.state != right or list(got) != list(wanted))
        ):
            order = ", ".join(str(wanted.index(word)) for word in got)
            where = "" if stage == OUTPUT else " of the rounds"
            text = f"the right words come out{where} in the wrong places: in the order {order}."
            if course.state != right:
                order = ", ".join(str(right.index(word)) for word in course.state)
                stage, code = INPUT, "layout"
                text = (
                    f"the right words go into the rounds in the wrong places: in the order {order}."
                )
            elif list(got) == [wanted[i % 4 * 4 + i // 4] for i in range(16)] and stage != OUTPUT:
                return False  # the catalogue has a better name for it
            found.verdicts |= dict.fromkeys(STAGES[:-1], True)
            found.course, found.is_reproduced = course, True
            found.blame(stage, Cause(code, text))
            return True
    return False


def _observe(found: Diagnosis, correct: Model, right: Words, output: bytes, run: Run) -> None:
    """Decide the stages that reproducing has not, and find a line for each that is wrong."""
    course, verdicts, fed = found.course, found.verdicts, run.fed(output)
    missing = course.missing if course else run.furthest()
    seen: dict[str, bool] = {}
    if course and INPUT in found.stages:
        is_added_back = bool(fed and fed[0] == course.state) and sorted(course.state) != sorted(
            right
        )
        is_certain = course.rounds > 0 or is_added_back or bool(fed and fed[0] == right)
        seen |= {INPUT: course.state == right} if is_certain else {}
    elif INPUT in found.stages and not any(map(run.appears, correct.variant.constant_words())):
        seen[INPUT] = False
    is_whole = bool(course and not missing and course.rounds == correct.rounds)
    if missing or (course and (is_whole or not run.trace.is_cut)):
        seen[ROUNDS] = is_whole
    sums = [run.events[at].result for at in fed[1]] if fed else []
    if course and not missing and correct.feed_forward is not unchanged:
        seen[FEED_FORWARD] = run.is_fed_forward(course)
        sums = list(map(INTEGERS.add, course.words, course.state)) * seen[FEED_FORWARD]
    elif fed and course and fed[0] == course.state:
        seen[FEED_FORWARD] = True
    if sums and len(output) >= 4 and OUTPUT in found.stages:
        is_turned = each_word_reversed(to_bytes(sums)).startswith(output)
        is_plain = to_bytes(sums).startswith(output)
        seen |= (
            {OUTPUT: is_plain}
            if is_plain or is_turned or not to_bytes(sums).startswith(output[:16])
            else {}
        )
    found.verdicts = verdicts = {s: v for s, v in seen.items() if s in found.stages} | verdicts

    if (
        course
        and course.state != right
        and (
            verdicts.get(INPUT) is False or "counter-starts-at-1" in (c.code for c in found.causes)
        )
    ):
        found.input_state = word_divergence(right, course.state)
        line = lines.of_a_state(run, course.state, right, course.start or len(run.events))
        found.seen.append(("The input state goes wrong here", line))
    if verdicts.get(ROUNDS) is False and missing:
        step, line = lines.of_a_step(run, missing)
        found.seen.append(
            (f"The first step that departs is {step}, which your code never computes.", line)
        )
    elif verdicts.get(ROUNDS) is False and course and not is_whole:
        line = lines.of_the_loop(run, course)
        found.seen.append((f"It does {course.rounds} right rounds, and then stops.", line))
    if verdicts.get(FEED_FORWARD) is False and course:
        found.seen.append(
            ("The words leave the rounds here", lines.of_the_feed_forward(run, course))
        )
    if verdicts.get(OUTPUT) is False and sums:
        since = max(run.first.get(word, 0) for word in sums[:1])
        found.seen.append(
            ("The block's words become bytes here", lines.of_the_output(run, sums, since))
        )
