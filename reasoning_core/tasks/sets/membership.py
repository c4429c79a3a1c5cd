"""The steps of `set_intersection` and `set_equality`: look up one item a line."""

from string import ascii_uppercase
from typing import Annotated

from msgspec import Struct

from reasoning_core.core.errors import Refuted
from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.steps import A
from reasoning_core.kits.items.kinds import KINDS, ItemKind, ItemText, KindName
from reasoning_core.kits.items.sampling import sum_key

NAMES = ascii_uppercase
SETS_DIFFER = "the sets differ"


class Sets(Struct, frozen=True, omit_defaults=True):
    kind: KindName
    sets: list[list[str]]
    two_spellings: bool = False
    """Whether only the first set is written as `kind` writes it."""

    @property
    def reader(self) -> ItemKind:
        """The kind that reads every spelling in the problem. All do, but plain numbers cannot read number words."""
        return KINDS["words" if self.two_spellings and self.kind == "numbers" else self.kind]

    def text(self) -> str:
        return "\n".join([f"{name} = {{{', '.join(items)}}}" for name, items in zip(NAMES, self.sets, strict=False)])

    def values(self) -> list[set[int]]:
        return [set(self.reader.values(", ".join(items))) for items in self.sets]

    def by_name(self) -> dict[str, set[int]]:
        return dict(zip(NAMES, self.values(), strict=False))

    def split_key(self) -> str:
        return sum_key(set().union(*self.values()))


class Lookups(Ledger[Sets, A]):
    """The facts are `SETS_DIFFER`, and the value of each item that has been looked up."""

    def __init__(self, problem: Sets) -> None:
        super().__init__(problem)
        self.kind = problem.reader
        self.sets = problem.by_name()


class InEvery(Kind):
    """one item, found in each set"""

    rule = "common"
    form = "{item} is in [[every set|all sets|all the sets]]"

    item: ItemText

    def check(self, known: Lookups[A]) -> None:
        value = known.kind.value(self.item)
        for name, values in known.sets.items():
            require(value in values, f"{self.item} is not in {name}")
        known.establish(value)

    def slipped(self, at: Slipping) -> Kind:
        if _turns_verdict(at):
            return Absent(self.item, at.rng.choice(NAMES[1 : len(at.problem.sets)]))
        kind, common = KINDS[at.problem.kind], set.intersection(*at.problem.values())
        value = kind.value(self.item)
        near = [other for other in range(len(kind.texts))[max(0, value - 200) : value + 200] if other not in common]
        nearest = sorted(near, key=lambda other: abs(other - value))[:4]
        return type(self)(kind.texts[at.rng.choice(nearest)])


class InBoth(InEvery):
    """the same, where there are two sets"""

    rule = "common"
    form = "{item} is in [[both|both sets]]"


class Absent(Kind):
    """one item, and the name of a set that lacks it"""

    form = "{item} is not in [[|set ]]{name}"

    item: ItemText
    name: Annotated[str, Field("[A-Z]", read=str.upper)]

    def check(self, known: Lookups[A]) -> None:
        value = known.kind.value(self.item)
        if self.name not in known.sets:
            raise Refuted(f"there is no set {self.name}")
        require(value not in known.sets[self.name], f"{self.item} is in {self.name}")
        if any(value in values for values in known.sets.values()):
            known.establish(value)
            known.establish(SETS_DIFFER)

    def slipped(self, at: Slipping) -> Kind:
        sets = at.problem.sets
        if _turns_verdict(at):
            return common_kind(len(sets))(self.item)
        return Absent(self.item, at.rng.choice([NAMES[n] for n, items in enumerate(sets) if self.item in items]))


def common_kind(set_count: int) -> type[InEvery]:
    return InBoth if set_count == 2 else InEvery


def _turns_verdict(at: Slipping) -> bool:
    """Whether a slip gives the opposite verdict. It does so as often each way, so that neither wording marks a slip."""
    alike = sum(other.rule == at.step.rule for other in at.steps)
    return at.rng.chance((len(at.steps) - alike) / alike)
