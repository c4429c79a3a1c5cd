"""The statements of `code_input`, each of which can be run forwards and backwards.

A form is the right-hand side of an assignment to `x`. It may read another variable `y` and the constants `k` and `m`.
No form loops or multiplies two variables, so a run is bounded by the length of its function.
"""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from reasoning_core.tasks.programs.values import compiled

State = tuple[Any, ...]
"""The value of each variable: several integers, or one string."""

# Each table maps a form to the values that `x` may have had before it. Stored rows name these forms, so none may go.
_STRICT_NUMBERS = {
    "{k} * {x} + {y}": "[(x - y) // k]",
    "{k} * {x} - {y}": "[(x + y) // k]",
    "{y} - {k} * {x}": "[(y - x) // k]",
    "{k} * ({x} - {y}) + {m}": "[(x - m) // k + y]",
    "{k} * {x} + {y} % {m}": "[(x - y % m) // k]",
    "{k} * ({m} - {x}) + {y}": "[m - (x - y) // k]",
}
_MIXING_NUMBERS = {
    "{x} + {y}": "[x - y]",
    "{x} - {y}": "[x + y]",
    "{y} - {x} + {m}": "[y - x + m]",
    "{x} + {y} % {m}": "[x - y % m]",
    "{x} - {y} // {k}": "[x + y // k]",
    "{x} + {m} if {y} % 2 == 0 else {x} - {y}": "[x - m, x + y]",
    "{x} - {y} if {y} > {m} else {x} + {k}": "[x + y, x - k]",
    "{x} - abs({y} - {m})": "[x + abs(y - m)]",
    "{x} - min({y}, {m})": "[x + min(y, m)]",
    "{x} + {y} % {k} * {m}": "[x - y % k * m]",
}
_LOSSY_NUMBERS = {
    "({x} + {y}) // {k}": "range(k * x - y, k * x - y + k)",
    "({x} - {y}) // {k}": "range(k * x + y, k * x + y + k)",
    "{x} // {k} + {y}": "range(k * (x - y), k * (x - y) + k)",
    "{y} - {x} // {k}": "range(k * (y - x), k * (y - x) + k)",
    "{x} // {k} - {y} % {m}": "range(k * (x + y % m), k * (x + y % m) + k)",
    "abs({x} - {y})": "[y - x, y + x]",
}
_STRICT_STRINGS = {
    "{x} + {x}[{k}]": "[x[:-1]]",
    "{x}[{m}] + {x}": "[x[1:]]",
    "{x}[:{m}] + {x}[-{k}] + {x}[{m}:]": "[x[:m] + x[m + 1 :]]",
    "{x}[:{m}] + {x}[0] + {x}[{m}:]": "[x[:m] + x[m + 1 :]]",
    "{x}[::-1] + {x}[{m}]": "[x[:-1][::-1]]",
    "{x}[{k}] + {x}[::-1]": "[x[1:][::-1]]",
}
_MIXING_STRINGS = {
    "{x}[{k}:] + {x}[:{k}]": "[x[-k:] + x[:-k]]",
    "{x}[-{k}:] + {x}[:-{k}]": "[x[k:] + x[:k]]",
    "{x}[:{m}][::-1] + {x}[{m}:]": "[x[:m][::-1] + x[m:]]",
    "{x}[:{k}] + {x}[{k}:][::-1]": "[x[:k] + x[k:][::-1]]",
    "{x}[-1] + {x}[1:-1] + {x}[0]": "[x[-1:] + x[1:-1] + x[:1]]",
    "{x}[1:{m}] + {x}[0] + {x}[{m}:]": "[x[m - 1 : m] + x[: m - 1] + x[m:], x[-1:] + x[:-1]]",
    "{x}[::2] + {x}[1::2]": "[interleaved(x)]",
    "{x}[::-2] + {x}[-2::-2]": "[interleaved(x)[::-1]]",
}
_LOSSY_STRINGS = {
    form.replace("pick", pick): sources
    for pick in ("min", "max")
    for form, sources in {
        "pick({x}, {x}[::-1])": "[x, x[::-1]]",
        "pick({x}, {x}[:{m}][::-1] + {x}[{m}:][::-1])": "[x, x[:m][::-1] + x[m:][::-1]]",
        "pick({x}, {x}[::-1], {x}[{k}:] + {x}[:{k}])": "[x, x[::-1], x[-k:] + x[:-k]]",
        "pick({x}, {x}[{k}:] + {x}[:{k}], {x}[-{k}:] + {x}[:-{k}])": "[x, x[k:] + x[:k], x[-k:] + x[:-k]]",
    }.items()
}


class Roles(Struct, frozen=True):
    """The forms for one type of value, by what they mean to someone who works backwards."""

    strict: tuple[str, ...]
    """Most values cannot come out of these."""
    mixing: tuple[str, ...]
    """Each value comes from exactly one."""
    lossy: tuple[str, ...]
    """Several values give the same."""
    k: range
    m: range


NUMBERS = Roles(tuple(_STRICT_NUMBERS), tuple(_MIXING_NUMBERS), tuple(_LOSSY_NUMBERS), range(2, 5), range(5, 20))
STRINGS = Roles(tuple(_STRICT_STRINGS), tuple(_MIXING_STRINGS), tuple(_LOSSY_STRINGS), range(1, 4), range(2, 5))

_SOURCES = _STRICT_NUMBERS | _MIXING_NUMBERS | _LOSSY_NUMBERS | _STRICT_STRINGS | _MIXING_STRINGS | _LOSSY_STRINGS
_FORWARDS = {form: compiled("x, y, k, m", form.format(x="x", y="y", k="k", m="m")) for form in _SOURCES}
_BACKWARDS = {form: compiled("x, y, k, m", sources) for form, sources in _SOURCES.items()}


class Statement(Struct, frozen=True, array_like=True):
    """It assigns to the variable at `target`, and its `y` is the variable before that one, or the last."""

    form: str
    target: int
    k: int
    m: int

    def __post_init__(self) -> None:
        if self.form not in _SOURCES:
            raise ValueError("unknown form of statement")

    def code(self, names: str) -> str:
        name = names[self.target]
        return f"{name} = {self.form.format(x=name, y=names[self.target - 1], k=self.k, m=self.m)}"

    def run(self, state: State) -> State | None:
        """The state after it, or None if the string is too short for an index."""
        try:
            return self._with(state, self._call(_FORWARDS[self.form], state))
        except IndexError:
            return None

    def sources(self, state: State) -> list[State]:
        """Every state that it turns into `state`, in ascending order."""
        return [source for source in self.tries(state) if self.run(source) == state]

    def tries(self, state: State) -> list[State]:
        """The states that someone who undoes it would test."""
        return [self._with(state, value) for value in sorted(set(self._call(_BACKWARDS[self.form], state)))]

    def _call(self, function: Callable[..., Any], state: State) -> Any:
        return function(state[self.target], state[self.target - 1], self.k, self.m)

    def _with(self, state: State, value: Any) -> State:
        return (*state[: self.target], value, *state[self.target + 1 :])


class Function(Struct, frozen=True):
    """A function that returns all its variables, and what it must return."""

    names: str
    """One letter for each parameter."""
    body: list[Statement]
    result: tuple[int | str, ...]

    @property
    def takes_string(self) -> bool:
        return isinstance(self.result[0], str)

    def source(self) -> str:
        variables = ", ".join(self.names)
        lines = [f"def f({variables}):", *[statement.code(self.names) for statement in self.body]]
        return "\n    ".join([*lines, f"return {variables}"])

    def states(self, arguments: State) -> Iterator[State]:
        """The state before each statement and after the last. It stops short where a statement fails."""
        state: State | None = arguments
        yield arguments
        for statement in self.body:
            if state is None or (state := statement.run(state)) is None:
                return
            yield state

    def accepts(self, arguments: State) -> bool:
        states = list(self.states(arguments))
        return len(states) > len(self.body) and states[-1] == self.result
