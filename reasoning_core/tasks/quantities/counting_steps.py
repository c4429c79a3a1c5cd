"""The steps of `counting`: each counts a part of the problem from the counts of slightly smaller parts."""

import re
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import reduce
from math import comb, perm, prod
from typing import Annotated, Any, TypeVar

from msgspec.structs import replace

from reasoning_core.core.errors import Skipped, Unreadable
from reasoning_core.core.fields import Field, Slipping, listed
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.expressions.evaluation import Rational, evaluate
from reasoning_core.kits.expressions.parsing import Expression, Operation, expression_field, read_expression
from reasoning_core.tasks.quantities.counting_problems import (
    Colouring,
    Count,
    Lineup,
    Party,
    Quota,
    Selection,
    joinings,
    with_group,
)
from reasoning_core.tasks.quantities.sentences import joined

T = TypeVar("T")
G = TypeVar("G", Quota, Party)

FUNCTIONS = {"C": comb, "P": perm}
LARGEST_ARGUMENT = 100
_NUMBER = re.compile(r"\d++")
_FACTORIAL = re.compile(r"(?<!\d)(\d++)!")


def _parse(work: str) -> Expression:
    return read_expression(_FACTORIAL.sub(r"P(\1, \1)", work), functions=tuple(FUNCTIONS))


def _call(call: Expression) -> int:
    if not isinstance(call, Operation) or len(call.operands) != 2:
        raise Unreadable("C and P take two numbers")
    pool, taken = (evaluate(operand, _call) for operand in call.operands)
    if pool not in range(LARGEST_ARGUMENT) or taken not in range(LARGEST_ARGUMENT):
        raise Unreadable("C and P take small whole numbers")
    return FUNCTIONS[call.operator](int(pool), int(taken))


def _value(work: str) -> Rational:
    return evaluate(_parse(work), _call)


Small = Annotated[int, Field(r"\d{1,3}+", read=int)]
Large = Annotated[int, Field(r"\d{1,3}(?:,\d{3})++|\d{1,150}+", read=lambda text: int(text.replace(",", "")))]
Work = Annotated[str, expression_field(_parse)]
Colour = Annotated[str, Field("[a-z]{1,12}+", read=str.lower)]
Groups = Annotated[tuple[str, ...], listed(Field("[a-z]{1,20}+", read=str.lower))._replace(show=joined)]


class Counts(Ledger[Count, Any]):
    def things(self, kind: type[T]) -> T:
        if not isinstance(self.problem.things, kind):
            raise Unreadable("not a step of this kind of problem")
        return self.problem.things

    def need_one_route(self, routes: Iterable[Collection[Hashable]]) -> None:
        for facts in routes:
            if all(fact in self for fact in facts):
                for fact in facts:
                    self.use(fact)
                return
        raise Skipped("the smaller counts that it rests on have not been made")

    def support(self, answer: Any) -> None:
        things = self.problem.things
        whole: Hashable
        if isinstance(things, Colouring):
            whole = things.length
        else:
            names = frozenset(group.name for group in things.groups)
            whole = (names, things.size) if isinstance(things, Selection) else names
        self.need(whole, "the whole has not been counted")


class Counted(Kind, kw_only=True):
    value: Large
    work: Work = ""

    def require_value(self, value: int) -> None:
        require(not self.work or _value(self.work) == self.value, f"{self.work} is not {self.value}")
        require(self.value == value, f"the count is not {self.value}")

    def slipped(self, at: Slipping) -> "Counted | None":
        """One number of the work is wrong, and the rest follows from it. A wrong 0 or 1 would stand out."""
        for number in at.rng.shuffled(list(_NUMBER.finditer(self.work))):
            wrong = int(number[0]) + at.rng.choice((-1, 1))
            work = f"{self.work[: number.start()]}{wrong}{self.work[number.end() :]}"
            if min(wrong, int(number[0])) > 1 and 0 < (value := _value(work)) != self.value:
                return replace(self, work=work, value=int(value))
        return None


def _named(groups: Sequence[G], names: Sequence[str]) -> list[G]:
    found = [group for group in groups if group.name in names]
    if len(found) != len(names):
        raise Unreadable("these are not different groups of the problem")
    return found


class Coloured(Counted):
    """the ways to colour the first items by the rules, with any last colour or with this one"""

    form = "[[Ways for the first|First]] {length}[[, ending in {colour}|, in all|]]: [[{work} = |]]{value}"
    establishes_first = True

    length: Small
    colour: Colour = ""

    def check(self, known: Counts) -> None:
        row, length = known.things(Colouring), self.length
        if not 0 < length <= row.length or self.colour not in ("", *row.colours):
            raise Unreadable("the row has no such place or colour")
        table = row.endings()
        if self.colour:
            last = row.colours.index(self.colour)
            self.require_value(table[length - 1][last])
            length, colours = length - 1, row.predecessors()[last] if self.value else []
        else:
            self.require_value(sum(table[length - 1]))
            colours = list(range(len(row.colours)))
        known.establish((self.length, self.colour) if self.colour else self.length)
        # The first item's counts are 0 or 1, and need no line.
        known.need_one_route([[(length, row.colours[c]) for c in colours if length > 1 and table[length - 1][c]]])


def _selections(groups: Iterable[Quota]) -> dict[int, int]:
    return reduce(with_group, [group.ways() for group in groups], {0: 1})


class Chosen(Counted):
    """the ways to choose this many people from these groups, by those groups' rules. C(n, k) is n choose k"""

    form = "Choosing {size} from the {groups}: [[{work} = |]]{value}"
    establishes_first = True

    size: Small
    groups: Groups

    def check(self, known: Counts) -> None:
        groups = _named(known.things(Selection).groups, self.groups)
        self.require_value(_selections(groups).get(self.size, 0))
        known.establish((frozenset(self.groups), self.size))
        if len(groups) > 1:
            known.need_one_route(self._parts(groups, last) for last in reversed(groups))

    def _parts(self, groups: list[Quota], last: Quota) -> list[Hashable]:
        rest, others = _selections(group for group in groups if group != last), frozenset(self.groups) - {last.name}
        sizes = [taken for taken in last.ways() if self.size - taken in rest]
        return [fact for taken in sizes for fact in ((others, self.size - taken), (frozenset([last.name]), taken))]


class Lined(Counted):
    """the ways to line up only these groups, by their rules. C(n, k) is n choose k, and P(n, k) is C(n, k) * k!"""

    form = "Lining up the {groups}: [[{work} = |]]{value}"
    establishes_first = True

    groups: Groups

    def check(self, known: Counts) -> None:
        groups, names = _named(known.things(Lineup).groups, self.groups), frozenset(self.groups)
        self.require_value(prod(factor.value for factor in joinings(groups).values()))
        known.establish(names)
        if len(groups) > 1:
            known.need_one_route([names - {name}] for name in self.groups)


def count_colourings(row: Colouring) -> list[Counted]:
    table, predecessors = row.endings(), row.predecessors()
    # Working back from the end finds the counts that matter.
    wanted = [[colour for colour, count in enumerate(table[-1]) if count]]
    for counts in table[-2::-1]:
        feeding = {before for colour in wanted[-1] for before in predecessors[colour]}
        wanted.append([colour for colour, count in enumerate(counts) if count and colour in feeding])
    steps: list[Counted] = []
    lines: dict[int, int] = {}
    for length in range(2, row.length + 1):
        counts, earlier, lines = table[length - 2], lines, {}
        shown = list(map(str, counts))
        for colour in wanted[-length]:
            befores = [before for before in predecessors[colour] if counts[before]]
            work = " + ".join([shown[before] for before in befores]) if len(befores) > 1 else ""
            cites = tuple([earlier[before] for before in befores]) if earlier else ()
            lines[colour] = len(steps)
            steps.append(Coloured(length, row.colours[colour], value=table[length - 1][colour], work=work, cites=cites))
    work = " + ".join([str(count) for count in table[-1] if count]) if len(lines) > 1 else ""
    return [*steps, Coloured(row.length, value=sum(table[-1]), work=work, cites=tuple(lines.values()))]


def count_selections(selection: Selection) -> list[Counted]:
    names, ways = tuple(group.name for group in selection.groups), [group.ways() for group in selection.groups]
    tables = [{0: 1}]
    for group in ways:
        tables.append(with_group(tables[-1], group))
    # Working back from the whole finds how each size that matters splits between a group and those before it.
    splits: list[dict[int, list[int]]] = []
    sizes = [selection.size]
    for group, before in zip(ways[::-1], tables[-2::-1], strict=True):
        splits.insert(0, {size: [taken for taken in group if size - taken in before] for size in sizes})
        sizes = sorted({size - taken for size, takings in splits[0].items() for taken in takings})
    steps: list[Counted] = []
    lines: dict[int, int] = {}
    for place, (group, split) in enumerate(zip(ways, splits, strict=True)):
        own = {}
        for taken in sorted({taken for takings in split.values() for taken in takings}):
            own[taken] = len(steps)
            steps.append(Chosen(taken, (names[place],), value=group[taken].value, work=group[taken].work))
        before, earlier, lines = tables[place], lines, {} if place else own
        for size, takings in split.items() if place else ():
            work = " + ".join([f"{before[size - taken]} * {group[taken].value}" for taken in takings])
            cites = (*[earlier[size - taken] for taken in takings], *[own[taken] for taken in takings])
            lines[size] = len(steps)
            steps.append(Chosen(size, names[: place + 1], value=tables[place + 1][size], work=work, cites=cites))
    return steps


def count_lineups(lineup: Lineup) -> list[Counted]:
    steps: list[Counted] = []
    names: tuple[str, ...] = ()
    count = 1
    for name, factor in joinings(lineup.groups).items():
        work = f"{count} * {factor.work}" if steps else "" if factor.work.isdigit() else factor.work
        names, count = (*names, name), count * factor.value
        steps.append(Lined(names, value=count, work=work, cites=(len(steps) - 1,) if steps else ()))
    return steps
