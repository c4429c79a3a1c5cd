"""The world of `coreference`: whom each mention may mean, and the steps that narrow it down.

People are numbered, the women first. Mention 0 is whoever arrived first, and link n brings in mention n + 1.
"""

import re
from collections.abc import Iterable
from typing import Annotated

from msgspec import Struct

from reasoning_core.core.errors import Skipped, Unreadable
from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.state.telling import read_name, series

OPENER = "arrived first"


class Link(Struct, frozen=True, array_like=True):
    """A sentence in which a pronoun acts on the one other person who shares an attribute with them."""

    subject: int
    """The mention that the pronoun goes back to."""
    attribute: int


class Clue(Struct, frozen=True, array_like=True):
    mention: int
    excluded: tuple[int, ...]


class Web(Struct, frozen=True):
    """A story without its words."""

    partners: tuple[tuple[int, ...], ...]
    """For each attribute and person, the one person of the other gender who has the same value."""
    openers: tuple[int, ...]
    """The people of the gender that the first pronoun has."""
    links: tuple[Link, ...]
    clues: tuple[Clue, ...]
    """The first says what someone wore. Each of the others denies one name or value."""
    asked: int


class Gathering(Struct, frozen=True):
    web: Web
    names: tuple[str, ...]
    attributes: dict[str, tuple[str, ...]]
    """For each attribute, everyone's value."""
    verbs: tuple[str, ...]
    """One for each link."""
    denied: tuple[str, ...]
    """For each clue but the first, the attribute that it speaks of, or "name"."""
    garment: str
    wearers: tuple[int, ...]
    occasion: str
    voice: int = 0

    @property
    def vocabulary(self) -> tuple[str, ...]:
        return self.names

    def role(self, mention: int) -> str:
        return f"was {self.verbs[mention - 1]}" if mention else OPENER


def reading(web: Web, opener: int) -> list[int]:
    """Who each mention is, if this person arrived first."""
    people = [opener]
    for link in web.links:
        people.append(web.partners[link.attribute][people[link.subject]])
    return people


def readings(web: Web, clues: Iterable[Clue]) -> list[list[int]]:
    """The readings that agree with these clues."""
    found = [reading(web, opener) for opener in web.openers]
    for clue in clues:
        found = [people for people in found if people[clue.mention] not in clue.excluded]
    return found


def gender_of(web: Web, person: int) -> range:
    """All the people of the same gender as this one."""
    size = len(web.openers)
    return range(size) if person < size else range(size, 2 * size)


class Way(Struct, gc=False):
    """From a mention to its neighbour on the way to the one that is asked about."""

    source: int
    target: int
    link: int


def ways_to(links: tuple[Link, ...], asked: int) -> list[Way]:
    """A way from every other mention. None comes before a way that leads into its source."""
    spine, mention = [], asked
    while mention:
        spine.append(Way(links[mention - 1].subject, mention, mention - 1))
        mention = spine[-1].source
    on_spine = {way.link for way in spine}
    branches = [Way(number + 1, link.subject, number) for number, link in enumerate(links) if number not in on_spine]
    if not spine:
        return branches[::-1]
    ways = []
    for way in reversed(spine):
        ways += [branch for branch in branches if branch.target == way.source]
        ways.append(way)
    return ways


class Referents(Ledger[Gathering, str]):
    """Keeps who each mention may still be. A fact is the number of a link whose pronoun has been resolved."""

    def __init__(self, problem: Gathering) -> None:
        super().__init__(problem)
        (self.truth,) = readings(problem.web, problem.web.clues)
        self.possible = [set(gender_of(problem.web, person)) for person in self.truth]
        self.lines: list[list[int]] = [[] for _ in self.truth]

    def require_among(self, mention: int, people: tuple[int, ...]) -> None:
        require(self.truth[mention] in people, f"that leaves out the one who {self.problem.role(mention)}")

    def narrow(self, mention: int, people: tuple[int, ...], allowed: set[int]) -> bool:
        """Keep only `people`, if being among `allowed` is reason enough."""
        if follows := self.possible[mention] & allowed <= set(people):
            self.rest_on(self.lines[mention])
            self.possible[mention].intersection_update(people)
            self.lines[mention] = [self.position]
        return follows

    def support(self, answer: str) -> None:
        asked = self.problem.web.asked
        if len(self.possible[asked]) > 1:
            raise Skipped(f"the one who {self.problem.role(asked)} could still be someone else")
        self.rest_on(self.lines[asked])


def _read_link(problem: Gathering, verb: str) -> int:
    if verb.lower() not in problem.verbs:
        raise Unreadable(f"nobody was {verb[:40]}")
    return problem.verbs.index(verb.lower())


def _read_role(problem: Gathering, text: str) -> int:
    return 0 if text.lower() == OPENER else 1 + _read_link(problem, text.split()[1])


def _read_people(problem: Gathering, text: str) -> tuple[int, ...]:
    names = [word for word in re.findall(r"\w+", text) if word.lower() != "or"]
    return tuple(problem.names.index(read_name(problem, name)) for name in names)


def _show_people(problem: Gathering, people: tuple[int, ...]) -> str:
    return series([problem.names[person] for person in people], "or")


Role = Annotated[int, Field(f"{OPENER}|was [a-z]++", _read_role, Gathering.role, contextual=True)]
Verb = Annotated[int, Field("[a-z]++", _read_link, lambda problem, link: problem.verbs[link], contextual=True)]
People = Annotated[
    tuple[int, ...], Field("[a-z]++(?:(?:,? or |, ?)[a-z]++)*+", _read_people, _show_people, contextual=True)
]


def _without_the_referent(people: tuple[int, ...], at: Slipping) -> tuple[int, ...]:
    web = at.problem.web
    referent = readings(web, web.clues)[0][at.step.mention]
    stranger = at.rng.choice([person for person in gender_of(web, referent) if person not in people])
    return tuple(sorted({*people, stranger} - {referent}))


def _other_of_sentence_before(mention: int, at: Slipping) -> int:
    link: int = at.step.link
    return link if mention != link else at.problem.web.links[link - 1].subject


class Pronoun(Kind):
    """whom the pronoun of a sentence goes back to"""

    form = "The one who {link} someone is the one who {mention}."
    slips = {"mention": _other_of_sentence_before}

    link: Verb
    mention: Role

    def check(self, known: Referents) -> None:
        subject = known.problem.web.links[self.link].subject
        same = known.truth[self.mention] == known.truth[subject]
        require(same, f"the pronoun does not mean the one who {known.problem.role(self.mention)}")
        if self.mention != subject:
            raise Skipped("the pronoun alone does not show that")
        known.establish(self.link)


class Described(Kind):
    """who is left for a mention, given what the story says of that person"""

    form = "By description, the one who {mention} is {people}."
    slips = {"people": _without_the_referent}

    mention: Role
    people: People

    def check(self, known: Referents) -> None:
        known.require_among(self.mention, self.people)
        ruled_out = [clue.excluded for clue in known.problem.web.clues if clue.mention == self.mention]
        if not known.narrow(self.mention, self.people, known.possible[self.mention].difference(*ruled_out)):
            raise Skipped("the description does not rule out all the others")


class Matched(Kind):
    """who is left for a mention, given who is left for another that shares an attribute with it"""

    form = "By {attribute}, the one who {mention} is {people}."
    slips = {"people": _without_the_referent}

    attribute: Annotated[str, Field("[a-z]++", read=str.lower)]
    mention: Role
    people: People

    def check(self, known: Referents) -> None:
        known.require_among(self.mention, self.people)
        web, attributes = known.problem.web, list(known.problem.attributes)
        for number, link in enumerate(web.links):
            other = {link.subject: number + 1, number + 1: link.subject}.get(self.mention)
            # The first pronoun has only one person to go back to.
            if other is None or attributes[link.attribute] != self.attribute or (number and number not in known):
                continue
            partners = {web.partners[link.attribute][person] for person in known.possible[other]}
            if known.narrow(self.mention, self.people, partners):
                known.use(number)
                known.rest_on(known.lines[other])
                return
        raise Skipped(f"no resolved sentence about the same {self.attribute} rules out all the others")


def derivation(problem: Gathering, truth: list[int]) -> list[Kind]:
    """Carry what the clues leave, from the farthest mention to the one that is asked about."""
    web, attributes = problem.web, list(problem.attributes)
    excluded = {clue.mention: clue.excluded for clue in web.clues}
    steps: list[Kind] = []
    possible: dict[int, list[int]] = {}
    lines: dict[int, tuple[int, ...]] = {}
    for way in ways_to(web.links, web.asked):
        source, target, link = way.source, way.target, web.links[way.link]
        if source in excluded:
            before = possible.get(source) or gender_of(web, truth[source])
            possible[source] = [person for person in before if person not in excluded[source]]
            steps.append(Described(source, tuple(possible[source]), cites=lines.get(source, ())))
            lines[source] = (len(steps) - 1,)
        if source not in possible:
            continue
        cites = lines[source] + lines.get(target, ())
        if way.link:
            cites += (len(steps),)
            steps.append(Pronoun(way.link, link.subject))
        partners = sorted([web.partners[link.attribute][person] for person in possible[source]])
        possible[target] = [person for person in partners if person in possible.get(target, partners)]
        lines[target] = (len(steps),)
        steps.append(Matched(attributes[link.attribute], target, tuple(possible[target]), cites=cites))
    return steps
