"""What a program's run decides of claims in free text: the values that a variable ever has."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.core.errors import InputError, Undecided
from reasoning_core.engines.events import Call, Set
from reasoning_core.engines.interpreter import run
from reasoning_core.engines.programs import Program
from reasoning_core.kits.statements import END, START, decided

_VALUE = r"-?\d{1,30}+|'\w{0,200}+'|\"\w{0,200}+\"|\[[-\d, ]{0,400}+\]"
_WORKING = r"(?:[^=,:;<>!→]{1,200}+= ?){0,4}"
_ASSIGNED = re.compile(
    rf"(?:{START}|(?<=→ ))(?<!\w\()(?P<name>[a-z_]\w{{0,30}}+)(?: ?= ?{_WORKING}| (?:becomes|is now|is set to|stays) )"
    rf"(?P<value>{_VALUE})(?:{END}|(?= →))"
)
_ANOTHER_CLAUSE = re.compile(r"\b(?:and|so|then|but|gives|giving|since|because|with|where)\b")
_COMPREHENSION = re.compile(r"\S for (\w++)")
_NOT_ARITHMETIC = re.compile(r"[<>≤≥≠^&\[]|[=!]=")


def _compact(text: str) -> str:
    return text.replace(" ", "").replace('"', "'")


class RunFacts(Facts):
    def __init__(self, program: Program, source: str) -> None:
        self._program, self._source = program, source

    def is_arithmetic(self, text: str) -> bool:
        """A comparison may be a test that fails, `^` is no power, and brackets are lists."""
        return not _NOT_ARITHMETIC.search(text)

    @cached_property
    def _values(self) -> dict[str, set[str]]:
        """Each variable with every value that it has in the run, and perhaps a few more."""
        values: dict[str, set[str]] = defaultdict(set)
        with suppress(Undecided, InputError):
            steps = run(self._program).steps
            calls = [step.value for step in steps if isinstance(step, Call)]
            for step in steps:
                for name in step.subject.split(",") if isinstance(step, Set) else ():
                    values[name.strip()].update(re.findall(_VALUE, step.value) if "," in step.subject else [step.value])
            for function in self._program.functions:
                for name in function.parameters:
                    values[name].update(re.findall(_VALUE, " ".join(calls)))
        hidden = _COMPREHENSION.findall(self._source)
        return {name: set(map(_compact, held)) for name, held in values.items() if name not in hidden}

    def statements(self, sentence: str) -> Iterator[Statement]:
        return decided(_ASSIGNED, sentence, self._has_value)

    def _has_value(self, said: re.Match[str]) -> bool | None:
        held, value = self._values.get(said["name"]), _compact(said["value"])
        if not held or _ANOTHER_CLAUSE.search(said[0]):
            return None
        # In `a, b = 3, 4` the second name is not given the first value.
        if re.search(r"(?:^|[,:] |\()[a-z_]\w*, $", said.string[max(0, said.start() - 40) : said.start()]):
            return None
        if value in held:
            return True
        is_of_its_type = any(other[0] == value[0] or (other[-1] + value[-1]).isdigit() for other in held)
        return False if is_of_its_type and said[0] not in self._source else None
