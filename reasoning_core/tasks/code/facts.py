"""What a program's run decides of claims in free text: the values that a variable ever has."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.core.errors import InputError, Undecided
from reasoning_core.engines.events import Call, Set
from reasoning_core.engines.interpreter import run
from reasoning_core.engines.programs import Program
from reasoning_core.kits.python_values import LITERAL, read_literal, value_claims
from reasoning_core.kits.statements import END, NEGATION, START, decided

_LEAD = "|".join(
    rf"(?<=\b{word} )" for word in ("[Ww]ith", "gives", "giving", "get", "makes", "making", "sets", "leaving")
)
_WORKING = r"(?:(?:[^=,:;<>!→(\[]|[(\[][^=;→()\[\]]{0,80}+[)\]]|[(\[]){1,200}+[=→] ?){0,4}"
_BECOMES = (
    r"(?:becomes|is(?: now| set to| still| updated to)?|stays|remains|to|(?:goes|drops|rises) to|ends (?:at|as|up as))"
)
_ASSIGNED = re.compile(
    rf"(?:{START}|(?<=→ )|{_LEAD})(?<!\w\()(?P<name>[a-z_]\w{{0,30}}+)"
    rf"(?: ?= ?{_WORKING}| becomes {_WORKING}| {_BECOMES} | (?:[-+*%]|//)= \d++ (?:→|gives) )"
    rf"(?P<value>{LITERAL})(?:{END}|(?= →))(?!(?:,| and) (?:then )?-?\d++(?:[.,]|$| and))"
)
_ANOTHER_CLAUSE = re.compile(r"\b(?:and|so|then|but|gives(?! \S++$)|giving|since|because|with|where)\b")
_COMPREHENSION = re.compile(r"\S for (\w++)")
_NOT_ARITHMETIC = re.compile(r"[<>≤≥≠^&\[]|[=!]=")
_IN_WORDS = re.compile(r"\b[Tt]he (sum|len|max|min)(?:gth|imum)? of ([a-z_]\w*+)")
_COMPARISONS = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "≤": operator.le,
    "≥": operator.ge,
}
_REASON = re.compile(r"(?:\b(?:[Ss]ince|[Bb]ecause) )(-?\d{1,30}) ([<>]=?|[≤≥]) (-?\d{1,30})(?=,|\.?$)")


class RunFacts(Facts):
    def __init__(self, program: Program, source: str) -> None:
        self._program, self._source = program, source

    def is_arithmetic(self, text: str) -> bool:
        """A comparison may be a test that fails, `^` is no power, and brackets are lists."""
        return not _NOT_ARITHMETIC.search(text)

    @cached_property
    def _values(self) -> dict[str, list[Any]]:
        """Each variable with every value that it has in the run, and perhaps a few more."""
        values: dict[str, dict[str, Any]] = defaultdict(dict)
        parameters = {function.name: function.parameters for function in self._program.functions}
        with suppress(Undecided, InputError):
            for step in run(self._program).steps:
                if isinstance(step, Set | Call):
                    names = parameters[step.subject] if isinstance(step, Call) else step.subject.split(", ")
                    for name, value in zip(names, read_literal(f"[{step.value}]") or (), strict=False):
                        values[name][repr(value)] = value
        # A list may change under another name.
        if parameters or re.search(r"(?m)\w = [a-z_]\w*+(?:$|,)", self._source):
            shared = {text: one for held in values.values() for text, one in held.items() if type(one) in (list, dict)}
            values = {name: held | shared if held.keys() & shared else held for name, held in values.items()}
        hidden = _COMPREHENSION.findall(self._source)
        return {name: list(held.values()) for name, held in values.items() if name not in hidden}

    def table_row(self, cells: Mapping[str, str]) -> str:
        """A cell under a variable's name gives that variable's value."""
        parts = []
        for heading, cell in cells.items():
            name = re.sub(r"^(?:new|old) | \(?(?:after|before)\)?$", "", heading)
            parts.append(f"{name} = {cell}" if name in self._values and not re.match(r"\w++ ?=", cell) else cell)
        return "; ".join(parts)

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from decided(_ASSIGNED, sentence, self._has_value)
        for said in value_claims(_IN_WORDS.sub(r"\1(\2)", sentence), self._values):
            if said.holds or said.text not in self._source:
                yield said
        if not NEGATION.search(sentence):
            yield from decided(_REASON, sentence, lambda said: bool(_COMPARISONS[said[2]](int(said[1]), int(said[3]))))

    def _has_value(self, said: re.Match[str]) -> bool | None:
        held, value = self._values.get(said["name"]), read_literal(said["value"])
        if not held or _ANOTHER_CLAUSE.search(said[0]):
            return None
        # In `a, b = 3, 4` the second name is not given the first value.
        if re.search(r"(?:^|[,:] |\()[a-z_]\w*, $", said.string[max(0, said.start() - 40) : said.start()]):
            return None
        if value in held:
            return True
        # A dictionary may be shown in part.
        is_part = isinstance(value, dict) and any(isinstance(one, dict) and value.items() < one.items() for one in held)
        is_of_its_type = any(type(other) is type(value) for other in held)
        return False if is_of_its_type and not is_part and said[0] not in self._source else None
