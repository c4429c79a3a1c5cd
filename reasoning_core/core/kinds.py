"""Kinds of step. One class declares a kind's fields, notation, check and slips, and its instances are steps."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from inspect import getdoc
from typing import Any, ClassVar, Self, get_type_hints

from msgspec import Struct
from msgspec.structs import fields, replace

from reasoning_core.core.answers import unwrap
from reasoning_core.core.errors import Skipped, Unreadable
from reasoning_core.core.fields import Field, Slip, Slipping
from reasoning_core.core.forms import Form
from reasoning_core.core.rng import Rng
from reasoning_core.core.steps import A, Checker, P, TraceRules


class Kind(Struct, kw_only=True, gc=False):
    """A subclass's docstring tells a model what the step claims. A field that a line may leave out needs a default."""

    cites: tuple[int | str, ...] = ()
    """As in `Step`. The solver fills it in; a step that was read from a line has none."""

    form: ClassVar[str]
    """See `core.forms`."""
    slips: ClassVar[Mapping[str, Slip]] = {}
    """How each field may go wrong. The result must be false, and look like a right step."""
    fails: ClassVar[bool] = False
    """Whether such a step is a try that came to nothing. A search that works by trial marks its kinds of dead end."""
    establishes_first: ClassVar[bool] = False
    """Whether `check` establishes its facts once it finds them true, before it looks for a leap. It then grants too."""
    rule: ClassVar[str]
    """The kind's name in reports. By default it is the class's, in snake case."""
    printed: ClassVar[Callable[[Any, Any], str]]

    def __init_subclass__(cls) -> None:
        if "rule" not in vars(cls):
            cls.rule = re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()

    @property
    def claim(self) -> Self:
        return self

    def check(self, known: Any) -> None:
        """Raise `Refuted` if the step is false, and only then `Skipped` if it is a leap. `known` is the `Ledger`."""
        raise NotImplementedError

    def grant(self, known: Any) -> None:
        """`establish` what a leap states, or raise `Refuted` unless that is known to be true of the problem."""
        if not self.establishes_first:
            raise Skipped("it is not known to be true")
        with suppress(Skipped):
            self.check(known)

    def slipped(self, at: Slipping) -> "Kind | None":
        """This step with one of its `slips`. Override it for a slip that changes several fields."""
        for name in at.rng.shuffled(list(self.slips)):
            if (wrong := self.slips[name](getattr(self, name), at)) is not None:
                return replace(self, **{name: wrong})
        return None


class Granted(Kind):
    """A true statement in prose that no kind of step can express, as the ledger's facts. It has no notation."""

    facts: tuple[Hashable, ...]

    def grant(self, known: Any) -> None:
        for fact in self.facts:
            known.establish(fact)


def _fields_of(kind: type[Kind]) -> dict[str, Field]:
    hints = get_type_hints(kind, include_extras=True)
    return {
        name: note
        for name in kind.__struct_fields__
        for note in getattr(hints[name], "__metadata__", ())
        if isinstance(note, Field)
    }


class Kinds(TraceRules[P, A, Any]):
    """A task's trace rules, made from its ledger and its kinds. A line is of the first kind that can read it."""

    def __init__(
        self,
        ledger: Callable[[P], Checker[A, Any]],
        *kinds: type[Kind],
        shows_citations: bool = False,
        max_line: int = TraceRules.max_line,
    ) -> None:
        self._ledger = ledger
        self.classes = kinds
        self._forms = {kind: Form(kind.form, _fields_of(kind)) for kind in kinds}
        self.shows_citations = shows_citations
        self.max_line = max_line
        notations: dict[str, list[str]] = {}
        for kind, form in self._forms.items():
            kind.printed = form.printer({field.name: field.default for field in fields(kind) if not field.required})
            meaning = " ".join((getdoc(kind) or "").split())
            notation = form.notation()
            quoted = f"`` {notation} ``" if "`" in notation else f"`{notation}`"
            notations.setdefault(kind.rule, []).append(f"{quoted}: {meaning}")
        self.kinds = {rule: " ".join(alike) for rule, alike in notations.items()}

    def print(self, problem: P, step: Any) -> str:
        line: str = step.printed(problem)
        return line

    def lines(self, problem: P, steps: Sequence[Any]) -> list[str]:
        return [step.printed(problem) for step in steps]

    def read(self, problem: P, text: str) -> Any:
        fault = Unreadable("not a step of this task")
        for loosely in (False, True):
            # Only a line that is not exactly in our notation is tidied, as a field may hold text where all counts.
            bare = unwrap(text).replace("→", "->") if loosely else text
            for line in (bare, f"{bare}.") if loosely else (bare,):
                for kind, form in self._forms.items():
                    try:
                        if (values := form.read(problem, line, loosely)) is not None:
                            return kind(**values)
                    except Unreadable as error:
                        fault = error if line is bare else fault
        raise fault

    def checker(self, problem: P) -> Checker[A, Any]:
        return self._ledger(problem)

    def corrupt(self, problem: P, steps: Sequence[Any], position: int, rng: Rng) -> Any:
        return steps[position].slipped(Slipping(problem, steps, position, rng))
