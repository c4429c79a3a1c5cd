"""A step's form, such as `{node} has degree {count}[[: {near}|]]`, gives its printer, its reader and its notation.

`{name}` is a field. `[[a|b]]` is a choice: either is read, and the first whose fields are all filled is printed. So
`[[: {near}|]]` may be left out, and `[[|So ]]` is read but never printed. A field that may be left out has the default
None, 0, "" or (), and is unfilled when it has that value.
"""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from string import Formatter
from typing import Any, NamedTuple

from reasoning_core.core.fields import Field

_CHOICE = re.compile(r"\[\[(.*?)\]\](?!\])")
_SPACED_SIGN = re.compile(r"(->|[,:;=+*()|]) ?| (?=->|[=+*(|])|( )")


class Piece(NamedTuple):
    """Fixed text, and the field that follows it, if any."""

    text: str
    field: str | None


Run = list[Piece]


def _run(text: str) -> Run:
    return [Piece(fixed, name) for fixed, name, _, _ in Formatter().parse(text)]


def _loosely_spaced(text: str) -> str:
    """A pattern for `text` with any spaces, or none, around its signs."""
    pattern, end = "", 0
    for gap in _SPACED_SIGN.finditer(text):
        # A sign in the piece before may have taken the space already.
        spaced = " *+(?<= )" if gap[2] else f" *+{re.escape(gap[1] or '')} *+"
        pattern, end = pattern + re.escape(text[end : gap.start()]) + spaced, gap.end()
    return pattern + re.escape(text[end:])


class Form:
    def __init__(self, form: str, fields: Mapping[str, Field]) -> None:
        self._fields = fields
        # Fixed stretches and choices alternate. A fixed stretch is a choice of one.
        self._choices = [
            [_run(option) for option in part.split("|")] if place % 2 else [_run(part)]
            for place, part in enumerate(_CHOICE.split(form))
            if part
        ]
        self._slots = [piece.field for options in self._choices for run in options for piece in run if piece.field]
        if unknown := [name for name in self._slots if name not in fields]:
            raise TypeError(f"the form {form!r} shows {unknown[0]!r}, which is not annotated with a Field")

    def notation(self) -> str:
        """The form as a model is told it, with the first of each choice that shows no rare field."""
        rare = {name for name, field in self._fields.items() if field.rare}
        runs = [min(options, key=lambda run: any(field in rare for _, field in run)) for options in self._choices]
        return "".join(text + (field or "").upper() for run in runs for text, field in run)

    def printer(self, defaults: Mapping[str, object]) -> Callable[[Any, Any], str]:
        """A function of a step and its problem. It is compiled to f-strings, since printing is much of generation."""
        shows = {f"show_{name}": field.show for name, field in self._fields.items()}
        source = f"lambda step, problem: {self._source([], self._choices, defaults)}"
        printer: Callable[[Any, Any], str] = eval(source, shows)
        return printer

    def _source(self, settled: Run, choices: list[list[Run]], defaults: Mapping[str, object]) -> str:
        """An expression with one f-string for each way through `choices`."""
        if not choices:
            return " ".join(f"{text!r} {self._field_source(field) if field else ''}" for text, field in settled)
        (first, *others), *rest = choices
        taken = self._source(settled + first, rest, defaults)
        optional = [field for _, field in first if field and field in defaults]
        if not others or not optional:
            return taken
        filled = " and ".join(f"step.{name}{' is not None' * (defaults[name] is None)}" for name in optional)
        return f"({taken} if {filled} else {self._source(settled, [others, *rest], defaults)})"

    def _field_source(self, name: str) -> str:
        field = self._fields[name]
        value = f"step.{name}"
        if field.show:
            value = f"show_{name}(problem, {value})" if field.contextual else f"show_{name}({value})"
        return f'f"{{{value}}}"'

    def read(self, problem: Any, text: str, loosely: bool) -> dict[str, Any] | None:
        """The values of the fields that a line of this form shows, or None for any other line."""
        match = (self._loose if loosely else self._exact).fullmatch(text)
        if match is None:
            return None
        values = {}
        for slot, name in enumerate(self._slots):
            if (shown := match[f"slot{slot}"]) is not None:
                field = self._fields[name]
                values[name] = field.read(problem, shown) if field.contextual else field.read(shown)
        return values

    @cached_property
    def _exact(self) -> re.Pattern[str]:
        return re.compile(self._pattern(re.escape), re.IGNORECASE | re.ASCII)

    @cached_property
    def _loose(self) -> re.Pattern[str]:
        return re.compile(self._pattern(_loosely_spaced) + r"\.?", re.IGNORECASE | re.ASCII)

    def _pattern(self, fixed: Callable[[str], str]) -> str:
        slots = iter(range(len(self._slots)))

        def of_run(run: Run) -> str:
            return "".join(
                fixed(text) + (f"(?P<slot{next(slots)}>{self._fields[field].pattern})" if field else "")
                for text, field in run
            )

        return "".join(f"(?:{'|'.join(map(of_run, options))})" for options in self._choices)
