"""The kinds of step: narrow a variable's values, suppose one, reach a contradiction, and rule it out."""

import re
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated

from msgspec import Struct

from reasoning_core.core.errors import Skipped, Unreadable
from reasoning_core.core.fields import Field, Integer, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.kits.constraints.clues import mask_of, values_in
from reasoning_core.kits.constraints.puzzle import Puzzle, in_words

if TYPE_CHECKING:
    from reasoning_core.kits.constraints.ledger import Worksheet

_PLACES = re.compile(r"(?:(?:in|at|on) (?:(?!or )[a-z]++ )?)?\d{1,3}+(?:(?:,? or |, ?)\d{1,3}+)*+")


class Fact(Struct, frozen=True, gc=False):
    """A variable takes one of the values in a mask."""

    variable: int
    values: int


def show_fact(puzzle: Puzzle, fact: Fact) -> str:
    name, values = puzzle.names[fact.variable], values_in(fact.values)
    if puzzle.states:
        return f"{name} is {puzzle.states[values[0]]}"
    return f"{name} is {puzzle.place} {in_words([str(value + 1) for value in values], 'or')}"


def read_fact(puzzle: Puzzle, text: str) -> Fact:
    name, _, said = text.lower().removeprefix("the ").partition(" is ")
    names = [known.lower().removeprefix("the ") for known in puzzle.names]
    denied, said = said.startswith("not "), said.removeprefix("not ")
    if said in puzzle.states:
        values = 1 << puzzle.states.index(said)
    elif puzzle.place and _PLACES.fullmatch(said.removeprefix(f"{puzzle.place} ")):
        values = mask_of(int(number) - 1 for number in re.findall(r"\d+", said))
    else:
        raise Unreadable(f"not a value in this puzzle: {said[:40]!r}")
    if name not in names:
        raise Unreadable(f"not a name in this puzzle: {name!r}")
    return Fact(names.index(name), (~values if denied else values) & (1 << puzzle.size) - 1)


Stated = Annotated[Fact, Field(r"[\w -]{1,40}? is [\w ,]{1,400}", read_fact, show_fact, contextual=True)]


def value_moved(fact: Fact, at: Slipping) -> Fact | None:
    """One of the values is exchanged for another near it."""
    old = at.rng.choice(values_in(fact.values))
    near = [new for new in range(max(0, old - 2), min(at.problem.size, old + 3)) if not fact.values >> new & 1]
    return Fact(fact.variable, fact.values ^ 1 << old | 1 << at.rng.choice(near)) if near else None


class Narrow(Kind):
    """what one clue and the lines above leave for one name, such as `Ann is in seat 2 or 5` or `P is true`"""

    form = "By [[clue|statement|clause|rule]] {clue}, {fact}."
    slips = {"fact": value_moved}

    clue: Integer
    fact: Stated

    def check(self, known: "Worksheet") -> None:
        left = known.left_by(self.clue)
        known.conclude_from(self.fact, left.get(self.fact.variable), left)


class Taken(Kind):
    """the places that remain for one name without those that others of its kind have"""

    form = "Leaving out what is taken, {fact}."
    slips = {"fact": value_moved}

    fact: Stated

    def check(self, known: "Worksheet") -> None:
        domain = known.domains[self.fact.variable]
        placed = [peer for peer in known.peers(self.fact.variable) if known.domains[peer].bit_count() == 1]
        holders = [peer for peer in placed if known.domains[peer] & domain]
        taken = reduce(or_, [known.domains[peer] for peer in holders], 0)
        known.conclude_from(self.fact, domain & ~taken, holders)


class Only(Kind):
    """a place that must be filled, and that no other name of this kind can have"""

    form = "No other can go there, so {fact}."
    slips = {"fact": value_moved}

    fact: Stated

    def check(self, known: "Worksheet") -> None:
        domain, peers = known.domains[self.fact.variable], known.peers(self.fact.variable)
        unclaimed = domain & ~reduce(or_, [known.domains[peer] for peer in peers], 0)
        must_fill = len(peers) + 1 == known.problem.size and unclaimed
        known.conclude_from(self.fact, unclaimed & self.fact.values or unclaimed if must_fill else domain, peers)


class Suppose(Kind):
    """opens a case, on which the lines below rest until it is ruled out or set aside"""

    form = "[[Suppose|Assume]] [[|that ]]{fact}."

    fact: Stated

    def check(self, known: "Worksheet") -> None:
        require(self.fact.values, "that is no value in this puzzle")
        known.open_case(self.fact)


class Clash(Kind):
    """in the open case, a clue cannot be met. "The places cannot be shared out" may stand for the first words"""

    form = "[[Clue {clue} cannot be met|The places cannot be shared out]]: a contradiction."
    fails = True

    clue: Integer = 0

    def check(self, known: "Worksheet") -> None:
        if self.clue:
            left = known.left_by(self.clue)
            variables = [] if any(left.values()) else list(left)
        else:
            variables = known.overcrowded()
        if not variables:
            require(not known.supposes_the_truth(), "the clues can all be met here")
            raise Skipped("the lines above do not yet show a contradiction")
        known.note_clash(variables)


class RuleOut(Kind):
    """closes a case that has met a contradiction, with what remains possible"""

    form = "So instead, {fact}."
    slips = {"fact": value_moved}

    fact: Stated

    def check(self, known: "Worksheet") -> None:
        known.rule_out(self.fact)


class SetAside(Kind):
    """closes a case and keeps nothing of it"""

    form = "That settles nothing yet, so set it aside."
    fails = True

    def check(self, known: "Worksheet") -> None:
        known.close_case()
