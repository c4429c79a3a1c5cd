"""Who is what to whom, in a family or an organisation, and the steps that show it.

Both consist of households. A household has one or two heads (parents, or co-leads) and any number of members (their
children, or their direct reports). A person heads at most one, and is a member of at most one.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from msgspec import Struct

from reasoning_core.core.errors import Skipped
from reasoning_core.core.fields import Field, Integer, Slipping, listed, number_off
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.inference.common import STORIES

PARENT, CHILD, SIBLING, SPOUSE = "parent", "child", "sibling", "spouse"
FAMILY, ORGANISATION = SETTINGS = ("family", "organisation")
WHO, COUNT, RELATION = QUESTIONS = ("who", "count", "relation")
INVERSE = {PARENT: CHILD, CHILD: PARENT, SIBLING: SIBLING, SPOUSE: SPOUSE}
# One's aunt is found by going to a parent, and then to a sibling.
ROUTES = {
    "grandparent": [(PARENT, PARENT)],
    "grandchild": [(CHILD, CHILD)],
    "parent's sibling": [(PARENT, SIBLING)],
    "sibling's child": [(SIBLING, CHILD)],
    "parent-in-law": [(SPOUSE, PARENT)],
    "child-in-law": [(CHILD, SPOUSE)],
    "sibling-in-law": [(SPOUSE, SIBLING), (SIBLING, SPOUSE)],
}


class Term(NamedTuple):
    relation: str
    plural: str
    is_marked: bool | None = None
    """None where the word fits anyone."""


TERMS = {setting: {word: Term(**term) for word, term in STORIES["terms"][setting].items()} for setting in SETTINGS}
WORDS: dict[str, dict[tuple[str, bool | None], str]] = {
    setting: {(term.relation, term.is_marked): word for word, term in terms.items()} for setting, terms in TERMS.items()
}


class Tie(Struct, frozen=True, array_like=True):
    """`person` is `anchor`'s parent, child, sibling or spouse."""

    person: str
    relation: str
    anchor: str
    form: int = 0
    """Which sentence says it."""


class Puzzle(Struct, frozen=True):
    """The question is about the person who is reached from `start` by way of `hops`."""

    setting: str
    ties: tuple[Tie, ...]
    marked: tuple[str, ...]
    """The women of a family, or those in an organisation who work remotely."""
    start: str
    hops: tuple[str, ...]
    question: str
    topic: str
    """The term to count, or the person whose relation is asked for, or nothing."""
    offers: tuple[str, ...]


class Household(Struct):
    heads: list[str]
    members: list[str]


class Clan:
    """All that follows from some ties."""

    def __init__(self, setting: str, ties: Sequence[Tie], marked: Sequence[str]) -> None:
        self.setting, self.marked = setting, set(marked)
        self.stated: dict[str, dict[str, str]] = {}
        """For each person, those who share a tie with them, and what they are to that person."""
        self._headed: dict[str, Household] = {}
        self._born_in: dict[str, Household] = {}
        for tie in ties:
            self.stated.setdefault(tie.anchor, {})[tie.person] = tie.relation
            self.stated.setdefault(tie.person, {})[tie.anchor] = INVERSE[tie.relation]
            one = self._household(tie.person, heads=tie.relation in (PARENT, SPOUSE))
            other = self._household(tie.anchor, heads=tie.relation in (CHILD, SPOUSE))
            if one is not other:
                other.heads += one.heads
                other.members += one.members
                self._headed.update(dict.fromkeys(one.heads, other))
                self._born_in.update(dict.fromkeys(one.members, other))

    def _household(self, person: str, heads: bool) -> Household:
        homes = self._headed if heads else self._born_in
        if person not in homes:
            homes[person] = Household([person], []) if heads else Household([], [person])
        return homes[person]

    def related(self, anchor: str, relation: str) -> list[str]:
        if relation in ROUTES:
            routes = ROUTES[relation]
            found = [end for one, two in routes for via in self.related(anchor, one) for end in self.related(via, two)]
            return list(dict.fromkeys(found))
        home = (self._headed if relation in (CHILD, SPOUSE) else self._born_in).get(anchor)
        if home is None:
            return []
        return [person for person in (home.heads if relation in (PARENT, SPOUSE) else home.members) if person != anchor]

    def named(self, anchor: str, word: str) -> list[str]:
        """Those who are `anchor`'s sons, say."""
        relation, _, is_marked = TERMS[self.setting][word]
        return [person for person in self.related(anchor, relation) if is_marked in (None, person in self.marked)]

    def word(self, person: str, relation: str) -> str:
        words = WORDS[self.setting]
        return words.get((relation, person in self.marked)) or words[relation, None]

    def close_relation(self, person: str, anchor: str) -> str | None:
        return next((relation for relation in INVERSE if person in self.related(anchor, relation)), None)

    def distances(self, start: str) -> dict[str, int]:
        """How many stated ties lie between `start` and each person."""
        distance, queue = {start: 0}, [start]
        for person in queue:
            for other in self.stated[person]:
                if other not in distance:
                    distance[other] = distance[person] + 1
                    queue.append(other)
        return distance


def another_name(name: str, at: Slipping) -> str:
    """The slip that names someone who is nothing of the kind."""
    puzzle, step = at.problem, at.step
    clan = Clan(puzzle.setting, puzzle.ties, puzzle.marked)
    wrong = [other for other in clan.stated if other not in (step.anchor, *clan.named(step.anchor, step.word))]
    return at.rng.choice([other for other in wrong if (other in clan.marked) == (name in clan.marked)] or wrong)


_NAME = Field("[a-z]++", read=str.capitalize)
_WORD = Field("(?:remote |on-site )?(?:direct |skip-level )?[a-z-]++", read=str.lower)
Name = Annotated[str, _NAME]
Word = Annotated[str, _WORD]
Names = Annotated[tuple[str, ...], listed(_NAME)]


class Link(Kind):
    """a relation that is stated, either way round, or that follows from two known ones by way of a third person"""

    form = "{person} is {anchor}'s {word}[[, being the {second} of {owner}'s {first} {via}|]]."
    slips = {"person": another_name}

    person: Name
    anchor: Name
    word: Word
    second: Word = ""
    owner: Name = ""
    first: Word = ""
    via: Name = ""

    def check(self, known: "Links") -> None:
        relation = known.true_relation(self.person, self.word, self.anchor)
        if not self.via:
            known.need_link(self.person, relation, self.anchor)
        else:
            require(self.owner == self.anchor, f"the way does not start from {self.anchor}")
            first = known.true_relation(self.via, self.first, self.anchor)
            second = known.true_relation(self.person, self.second, self.via)
            in_one_household = relation in INVERSE and first in INVERSE and second in INVERSE
            if not in_one_household and (first, second) not in ROUTES.get(relation, ()):
                raise Skipped("those two relations do not give it in one step")
            known.need_link(self.via, first, self.anchor)
            known.need_link(self.person, second, self.via)
        known.establish((self.person, relation, self.anchor))


class Count(Kind):
    """how many relatives of one kind a person has, once each of them is known"""

    form = "{anchor} has {count} {word}[[: {people}|]]."
    slips = {"count": number_off}

    anchor: Name
    count: Integer
    word: Word
    people: Names = ()

    def check(self, known: "Links") -> None:
        terms = TERMS[known.problem.setting]
        word = next((word for word, term in terms.items() if self.word in (word, term.plural)), "")
        require(word and self.anchor in known.clan.stated, f"the story has no {self.word} of {self.anchor}")
        people = known.clan.named(self.anchor, word)
        require(self.count == len(people), f"{self.anchor} has {len(people)}")
        require(not self.people or sorted(self.people) == sorted(people), "those are not the ones")
        for person in people:
            known.need_link(person, terms[word].relation, self.anchor)
        known.establish((self.anchor, word))


class Links(Ledger[Puzzle, str]):
    """Its facts are relations, as (person, relation, anchor), and counts, as (anchor, word)."""

    def __init__(self, problem: Puzzle) -> None:
        super().__init__(problem)
        self.clan = Clan(problem.setting, problem.ties, problem.marked)
        self._terms = TERMS[problem.setting]

    def true_relation(self, person: str, word: str, anchor: str) -> str:
        require(word in self._terms and person in self.clan.named(anchor, word), f"{person} is not {anchor}'s {word}")
        return self._terms[word].relation

    def need_link(self, person: str, relation: str, anchor: str) -> None:
        if self.clan.stated[anchor].get(person) != relation and not self.use((anchor, INVERSE.get(relation), person)):
            self.need((person, relation, anchor), f"no line has shown what {person} is to {anchor}")

    def support(self, answer: str) -> None:
        puzzle, anchor = self.problem, self.problem.start
        for word in puzzle.hops:
            (person,) = self.clan.named(anchor, word)
            self.need((person, self._terms[word].relation, anchor), f"no line has found {anchor}'s {word}")
            anchor = person
        if puzzle.question == COUNT:
            self.need((anchor, puzzle.topic), f"no line has counted for {anchor}")
        elif puzzle.question == RELATION:
            self.need((puzzle.topic, self._terms[answer].relation, anchor), "no line has found the relation")


class Derivation:
    """Writes the steps that show relations, each of them once."""

    def __init__(self, clan: Clan) -> None:
        self._clan = clan
        self.steps: list[Kind] = []
        self._lines: dict[tuple[str, str, str], int] = {}

    def show(self, person: str, relation: str, anchor: str) -> int:
        """The position of the line that says so."""
        clan, fact = self._clan, (person, relation, anchor)
        if fact not in self._lines:
            step = Link(person, anchor, clan.word(person, relation))
            if clan.stated[anchor].get(person) != relation:
                first, step.via, second = self._way(person, relation, anchor)
                step.cites = (*self.premise(step.via, first, anchor), *self.premise(person, second, step.via))
                step.owner, step.first, step.second = anchor, clan.word(step.via, first), clan.word(person, second)
            self._lines[fact] = len(self.steps)
            self.steps.append(step)
        return self._lines[fact]

    def premise(self, person: str, relation: str, anchor: str) -> tuple[int, ...]:
        """The line that a step must cite for this relation, if it is not stated."""
        if self._clan.stated[anchor].get(person) == relation:
            return ()
        if (inverse := self._lines.get((anchor, INVERSE.get(relation, ""), person))) is not None:
            return (inverse,)
        return (self.show(person, relation, anchor),)

    def _way(self, person: str, relation: str, anchor: str) -> tuple[str, str, str]:
        """What a third person is to `anchor`, that person, and what `person` is to them."""
        clan = self._clan
        for first, second in ROUTES.get(relation, ()):
            for via in clan.related(anchor, first):
                if person in clan.related(via, second):
                    return first, via, second
        # The ties within a household form a tree. Follow them out from the anchor, until one leads to the person.
        inside = (CHILD, SPOUSE) if relation in (CHILD, SPOUSE) else (PARENT, SIBLING)
        household = {other: role for role in inside for other in clan.related(anchor, role)}
        queue = [anchor]
        for via in queue:
            if person in clan.stated[via]:
                return household[via], via, clan.stated[via][person]
            queue += [other for other in clan.stated[via] if other in household and other not in queue]
        raise ValueError(f"{person} is not {anchor}'s {relation}")


STEPS: Kinds[Puzzle, str] = Kinds(Links, Link, Count)
