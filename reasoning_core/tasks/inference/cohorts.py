"""Samples a family as three copies of one pattern, which marry into each other.

A cohort is the three people who have the same place in the pattern. They are of one sex and generation, and have the
same kinds of relatives, so a description leads from each of one cohort to a different one of another. An organisation
is made in the same way, with its remote staff in the place of the women.
"""

from dataclasses import dataclass, field

from reasoning_core.core.rng import Rng
from reasoning_core.tasks.inference.common import STORIES
from reasoning_core.tasks.inference.relatives import CHILD, INVERSE, PARENT, SIBLING, SPOUSE, Tie

COPIES = 3
TIE_FORMS = STORIES["ties"]
NAMES = {True: STORIES["names"]["women"].split(), False: STORIES["names"]["men"].split()}


@dataclass(slots=True, eq=False)
class Cohort:
    people: list[str]
    female: bool
    generation: int
    blood: int
    """A bit for each line of descent. Cohorts that share none are not blood relatives."""
    born_in: "Homes | None" = None
    heads: "Homes | None" = None


@dataclass(slots=True, eq=False)
class Homes:
    """A household in each copy."""

    heads: list[Cohort] = field(default_factory=list)
    members: list[Cohort] = field(default_factory=list)
    shift: int = 0
    """How many copies along the second head comes from."""


class Pattern:
    def __init__(self, rng: Rng, size: int, names: dict[bool, list[str]], rings: int = 1) -> None:
        """It starts from brothers and sisters who marry round a ring, and grows to `size` cohorts.

        With a second ring their children do the same, either way round. Then the words of a description no longer
        tell how far round it leads.
        """
        self._rng, self._names = rng, {female: iter(pool) for female, pool in names.items()}
        self.cohorts: list[Cohort] = []
        self.homes: list[Homes] = []
        self.women: list[str] = []
        self._extras: dict[tuple[Homes, int], list[str]] = {}
        first = self._cohort(rng.chance(0.5), generation=0, blood=1)
        for ring in range(rings):
            if ring:
                first = self._add_member(self._headed(first), rng.chance(0.5))
            self._marry(first, self._add_member(self._born_in(first), not first.female), shift=1)
        while len(self.cohorts) < size:
            self._grow(rng.choice(self.cohorts), rng.choice((PARENT, CHILD, CHILD, SIBLING, SPOUSE, SPOUSE)))

    def _people(self, female: bool, count: int) -> list[str]:
        people = [next(self._names[female]) for _ in range(count)]
        self.women += people * female
        return people

    def _cohort(self, female: bool, generation: int, blood: int) -> Cohort:
        self.cohorts.append(Cohort(self._people(female, COPIES), female, generation, blood))
        return self.cohorts[-1]

    def _born_in(self, cohort: Cohort) -> Homes:
        if cohort.born_in is None:
            cohort.born_in = Homes(members=[cohort])
            self.homes.append(cohort.born_in)
        return cohort.born_in

    def _headed(self, cohort: Cohort) -> Homes:
        if cohort.heads is None:
            cohort.heads = Homes(heads=[cohort])
            self.homes.append(cohort.heads)
        return cohort.heads

    def _marry(self, one: Cohort, other: Cohort, shift: int) -> None:
        other.heads = homes = self._headed(one)
        homes.heads.append(other)
        homes.shift = shift

    def _add_member(self, homes: Homes, female: bool) -> Cohort:
        if homes.members:
            generation, blood = homes.members[0].generation, homes.members[0].blood
        else:
            generation, blood = homes.heads[0].generation + 1, homes.heads[0].blood | homes.heads[-1].blood
        cohort = self._cohort(female, generation, blood)
        cohort.born_in = homes
        homes.members.append(cohort)
        return cohort

    def _grow(self, cohort: Cohort, relation: str) -> None:
        """Give the cohort such a relative, if it has room for one. There are at most four generations."""
        rng = self._rng
        if relation == SIBLING or (relation == CHILD and cohort.generation < 1):
            homes = self._born_in(cohort) if relation == SIBLING else self._headed(cohort)
            if len(homes.members) < 2:
                self._add_member(homes, not homes.members[0].female if homes.members else rng.chance(0.5))
        elif relation == PARENT and cohort.generation > -2 and not self._born_in(cohort).heads:
            parent = self._cohort(rng.chance(0.5), cohort.generation - 1, cohort.blood)
            parent.heads = self._born_in(cohort)
            parent.heads.heads.append(parent)
        elif relation == SPOUSE and len((homes := self._headed(cohort)).heads) < 2:
            free = [
                other
                for other in self.cohorts
                if (other.female, other.generation, other.heads) == (not cohort.female, cohort.generation, None)
                and not other.blood & cohort.blood
                and not homes.members
            ]
            blood = homes.members[0].blood if homes.members else 1 << len(self.cohorts)
            self._marry(cohort, free[0] if free else self._cohort(not cohort.female, cohort.generation, blood), 1)

    def add_uneven_members(self, most: int) -> None:
        """Give each copy of one household a different number of further members, to be counted."""
        homes, female = self._rng.choice(self.homes), self._rng.chance(0.5)
        for copy, count in enumerate(self._rng.sample(range(most + 1), COPIES)):
            self._extras[homes, copy] = self._people(female, count)

    def ties(self) -> list[Tie]:
        """Just enough ties to imply the rest: a random tree over each household."""
        rng, ties = self._rng, []
        for homes in self.homes:
            for copy in range(COPIES):
                heads = [head.people[copy - homes.shift * place] for place, head in enumerate(homes.heads)]
                people = [*heads, *[member.people[copy] for member in homes.members]]
                people += self._extras.get((homes, copy), ())
                rng.shuffle(people)
                for place in range(1, len(people)):
                    person, anchor = people[place], people[rng.below(place)]
                    if person in heads:
                        relation = SPOUSE if anchor in heads else PARENT
                    else:
                        relation = CHILD if anchor in heads else SIBLING
                    if rng.chance(0.5):
                        person, relation, anchor = anchor, INVERSE[relation], person
                    ties.append(Tie(person, relation, anchor, rng.below(len(TIE_FORMS["sole"]))))
        return ties
