"""A way of calling somebody's functions: what each parameter is given, and in which form."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from salsalab.handin.c.program import UNWRITTEN
from salsalab.handin.calls import Function, Parameter, Step, Value

# In these forms the data are numbers, and have no byte order until the code gives them one.
NUMERIC_FORMS = ("an integer", "words", "wide words", "a word array", "hex words")
HALVES = ("first half of the key", "second half of the key")
_SIZES_OF = {"length": "message", "key size": "key", "nonce size": "nonce"}
_UNITS = {"bytes": 8, "bits": 1, "words": 32, "blocks": 512}


class Argument(NamedTuple):
    """With no role, the parameter keeps its default."""

    role: str = ""
    form: str = ""
    number: int = 0  # a fixed number; which word of a state; or a counter's size in bytes

    def __str__(self) -> str:
        if self.role == "word":
            return f"word {self.number}"
        if self.role in ("number", "answer"):
            return str(self.number) if self.role == "number" else repr(self.form)
        return self.role if self.form in ("", "bytes") else f"{self.role} as {self.form}"


class Slot(NamedTuple):
    step: int
    place: int
    parameter: Parameter
    argument: Argument


@dataclass(frozen=True)
class Call:
    """The last step gives the result. Any before it make and set up an object or a context."""

    steps: tuple[tuple[Function, tuple[Argument, ...]], ...]
    key_size: int = 32
    nonce_size: int = 8  # 16 if the counter is joined to it, as in the specification
    size: int = 64  # of the message or the state on which it is first tried

    @property
    def function(self) -> Function:
        return self.steps[-1][0]

    @property
    def is_complete(self) -> bool:
        """Return whether it gives all that a block depends on."""
        return bool(self.slot("state") or (self.slot("key") and self.slot("nonce")))

    @property
    def is_sound(self) -> bool:
        """Return whether no step has a role twice, and no two roles rule each other out."""
        for _, arguments in self.steps:
            roles = [a.role for a in arguments if a.role not in ("", "number", "word", "answer")]
            if len(set(roles)) < len(roles) or (HALVES[0] in roles) != (HALVES[1] in roles):
                return False
        if (output := self.slot("output")) and output.step < len(self.steps) - 1:
            return False
        if sum(slot.argument.role == "counter" for slot in self.slots()) > 1:
            return False
        is_keyed = any(map(self.slot, ("key", "nonce", "message", "counter", "length", "context")))
        is_joined = self.nonce_size == 16
        return not (self.slot("state") and is_keyed) and not (is_joined and self.slot("counter"))

    def slots(self) -> Iterator[Slot]:
        for step, (function, arguments) in enumerate(self.steps):
            for place, pair in enumerate(zip(function.parameters, arguments)):
                yield Slot(step, place, *pair)

    def slot(self, role: str) -> Slot | None:
        roles = (role, *HALVES) if role == "key" else (role, "word") if role == "state" else (role,)
        return next((slot for slot in self.slots() if slot.argument.role in roles), None)

    def form(self, role: str) -> str:
        return slot.argument.form if (slot := self.slot(role)) else ""

    def given(self, slot: Slot, argument: Argument) -> Self:
        """Return the same call, but for this argument."""
        steps, (function, old) = list(self.steps), self.steps[slot.step]
        steps[slot.step] = function, (*old[: slot.place], argument, *old[slot.place + 1 :])
        return replace(self, steps=tuple(steps))

    def after(self, function: Function, arguments: tuple[Argument, ...]) -> Self:
        """Return the same call, with this step just before its last."""
        return replace(self, steps=(*self.steps[:-1], (function, arguments), self.steps[-1]))

    def step(self, number: int, data: Mapping[str, bytes], in_place: bool = False) -> Step:
        """Return a step with values. `data` has the bytes for each role, and the rounds."""
        function, arguments = self.steps[number]
        values = [_value(p, given, data) for p, given in zip(function.parameters, arguments)]
        roles = [argument.role for argument in arguments]
        if in_place and {"message", "output"} <= {*roles}:
            values[roles.index("output")] = values[roles.index("message")]
            values[roles.index("message")] = Value("same", bytes([roles.index("output")]))
        return Step(function, tuple(values))

    def __str__(self) -> str:
        shown = [(f.name, ", ".join(str(a) for a in given if a.role)) for f, given in self.steps]
        return ", then ".join(f"{name}({given})" for name, given in shown)


def _value(parameter: Parameter, argument: Argument, data: Mapping[str, bytes]) -> Value:
    role, form, number = argument
    if role in _SIZES_OF:
        return Value.of(-(-8 * len(data[_SIZES_OF[role]]) // _UNITS[form]))
    if role in ("number", "rounds"):
        return Value.of(number if role == "number" else data["rounds"][0] // (1 + bool(form)))
    if role in ("", "context", "answer"):
        return Value("text", form.encode()) if role == "answer" else Value(role)
    if role == "output":
        size = len(data["message"]) * (form != "a file name") + (form == "text")
        is_plain = parameter.width and form in ("bytes", "words", "text")
        return (
            Value("blank", size.to_bytes(8, "little"))
            if is_plain
            else Value(form, bytes([UNWRITTEN]) * size)
        )
    if role == "word":
        return Value(form, data["message"][4 * number :][:4])
    if role in HALVES:
        return Value(form, data["key"][:16] if role == HALVES[0] else data["key"][-16:])
    return Value(form, data["message" if role == "state" else role])
