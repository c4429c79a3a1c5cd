"""Say who, how many or what relation, over a family or an organisation that is told in pieces.

The question describes a person as "Ann's brother's wife". The same words fit the two others of Ann's cohort, and the
offers are the answers for all three. So sex, generation and the question's words rule no offer out. The label says
whether the answer's person is the nearest of those to Ann, the middle one or the farthest.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from reasoning_core.core.answer_types import AnswerType
from reasoning_core.core.answers import read_label, read_number, unwrap
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.core.kinds import Kind
from reasoning_core.core.rng import Rng
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.kits.graphs.graph import shape_key
from reasoning_core.tasks.inference.cohorts import COPIES, NAMES, TIE_FORMS, Pattern
from reasoning_core.tasks.inference.common import PHRASES, in_words
from reasoning_core.tasks.inference.kin_facts import ClanFacts
from reasoning_core.tasks.inference.relatives import (
    COUNT,
    FAMILY,
    ORGANISATION,
    PARENT,
    QUESTIONS,
    RELATION,
    ROUTES,
    SETTINGS,
    SPOUSE,
    STEPS,
    TERMS,
    WHO,
    WORDS,
    Clan,
    Count,
    Derivation,
    Puzzle,
    Tie,
)

# Six ranks divide evenly among two offers or three. The settings differ in depth, so labels keep their shares too.
LABELS = tuple(f"{setting} {rank}" for setting in (FAMILY, FAMILY, ORGANISATION) for rank in range(6))
MOST_EXTRAS = 3
WALKS_A_FAMILY = 12
# A walk that always sought someone new would tend to end far from its middle.
ONWARD_SHARE = 0.3
RELATIONS = {setting: list(dict.fromkeys(term.relation for term in terms.values())) for setting, terms in TERMS.items()}
DEFINED = {
    FAMILY: {"parent's sibling": "aunt", "sibling's child": "niece", "sibling-in-law": "in_law"},
    ORGANISATION: {"grandparent": "skip_level", "grandchild": "skip_level"},
}
NUMBER_WORDS = {"zero": "0", "none": "0", "no": "0", "one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}

Trio = tuple[str, ...]
"""Where each of a cohort's people has been led."""


class Story(NamedTuple):
    pattern: Pattern
    ties: list[Tie]


class Walker:
    """Leads the people of a cohort along the same words, each of which fits exactly one relative."""

    def __init__(self, clan: Clan, pattern: Pattern) -> None:
        self._clan = clan
        self._cohorts = {person: cohort for cohort in pattern.cohorts for person in cohort.people}
        self._hops: dict[Trio, list[tuple[str, Trio]]] = {}

    def _hops_from(self, trio: Trio) -> list[tuple[str, Trio]]:
        if trio not in self._hops:
            clan, hops = self._clan, self._hops.setdefault(trio, [])
            for relation in RELATIONS[clan.setting]:
                for word in dict.fromkeys([clan.word(one, relation) for one in clan.related(trio[0], relation)]):
                    found = [clan.named(person, word) for person in trio]
                    if all(len(people) == 1 and people[0] in self._cohorts for people in found):
                        hops.append((word, tuple([people[0] for people in found])))
        return self._hops[trio]

    def walk(self, rng: Rng, start: Trio, length: int) -> tuple[list[str], list[Trio]] | None:
        """Words, and the trios that they lead through. It goes straight back only if it must."""
        words, trios = [], [start]
        for _ in range(length):
            if not (hops := self._hops_from(trios[-1])):
                return None
            hops = [hop for hop in hops if hop[1] not in trios[-2:]] or hops
            if rng.chance(ONWARD_SHARE):
                hops = [hop for hop in hops if hop[1] not in trios] or hops
            word, trio = rng.choice(hops)
            words.append(word)
            trios.append(trio)
        return None if self._cohorts[trios[-1][0]] is self._cohorts[start[0]] else (words, trios)


def _question(rng: Rng, clan: Clan, question: str, ends: Trio) -> tuple[str, dict[str, str]]:
    """A topic, and the answer for each of `ends` that has one. These are all different, or else there are none."""
    if question == WHO:
        return "", {end: end for end in ends}
    if question == COUNT:
        for word in rng.shuffled(list(TERMS[clan.setting])):
            counts = {end: str(len(clan.named(end, word))) for end in ends}
            if len(set(counts.values())) == COPIES:
                return word, counts
        return "", {}
    words: dict[str, dict[str, list[str]]] = {}
    for end in ends:
        for relation in RELATIONS[clan.setting]:
            for person in clan.related(end, relation):
                words.setdefault(person, {}).setdefault(end, []).append(clan.word(person, relation))
    for person in rng.shuffled(list(words)):
        said = [word for found in words[person].values() for word in found]
        if len(set(said)) == len(said) == len(words[person]) > 1 and ends[0] in words[person]:
            return person, {end: word for end, (word,) in words[person].items()}
    return "", {}


def _solved(puzzle: Puzzle, clan: Clan, answer: str) -> Solved[Puzzle, Kind]:
    derivation, terms, anchor, roots = Derivation(clan), TERMS[puzzle.setting], puzzle.start, []
    for word in puzzle.hops:
        (person,) = clan.named(anchor, word)
        roots.append(derivation.show(person, terms[word].relation, anchor))
        anchor = person
    if puzzle.question == RELATION:
        roots.append(derivation.show(puzzle.topic, terms[answer].relation, anchor))
    elif puzzle.question == COUNT:
        people, term = clan.named(anchor, puzzle.topic), terms[puzzle.topic]
        cites = tuple([line for person in people for line in derivation.premise(person, term.relation, anchor)])
        roots.append(len(derivation.steps))
        word = puzzle.topic if len(people) == 1 else term.plural
        derivation.steps.append(Count(anchor, len(people), word, tuple(people), cites=cites))
    return Solved(puzzle, answer, derivation.steps, roots)


def _names(rng: Rng, setting: str, count: int) -> dict[bool, list[str]]:
    """Names for the marked people and for the others. Only in a family do they go by sex."""
    if setting == FAMILY:
        return {female: rng.sample(pool, count) for female, pool in NAMES.items()}
    names = rng.sample(NAMES[True] + NAMES[False], 2 * count)
    return {True: names[:count], False: names[count:]}


def _sentence(clan: Clan, tie: Tie) -> str:
    is_sole = tie.relation == SPOUSE or (tie.relation == PARENT and clan.setting == FAMILY)
    form = TIE_FORMS["sole" if is_sole else "several"][tie.form]
    word = clan.word(tie.person, tie.relation) if clan.setting == FAMILY else WORDS[clan.setting][tie.relation, None]
    return str(form.format(tie.person, word, tie.anchor))


def shape(ties: Sequence[Tie], marked: Sequence[str]) -> str:
    """The graph of the ties, and how many join each kind of relatives, whichever way round they are said."""
    places: dict[str, int] = {}
    edges = [(places.setdefault(tie.person, len(places)), places.setdefault(tie.anchor, len(places))) for tie in ties]
    relations = [tie.relation for tie in ties]
    return f"{shape_key(len(places), edges)} {relations.count('sibling')} {relations.count('spouse')} {len(marked)}"


class Offer(AnswerType[str]):
    """A name, a number or a term, with or without the words that would stand around it."""

    _OWNER = re.compile(r"^(?:(?:\w++|it) is |it's )?(?:(?:the|an?|his|her|their|\w++'s) )?")

    def read(self, problem: Puzzle, text: str) -> str:
        text = unwrap(text).lower()
        if problem.question == COUNT:
            term = TERMS[problem.setting][problem.topic]
            text = text.removesuffix(f" {term.plural}").removesuffix(f" {problem.topic}")
            number = read_number(NUMBER_WORDS.get(text, text))
            if number.denominator != 1:
                raise Unreadable("not a whole number")
            return str(number)
        names = sorted({name for tie in problem.ties for name in (tie.person, tie.anchor)})
        if problem.question == WHO:
            return read_label(text.removeprefix("it is "), names)
        if any(text.startswith(f"{name.lower()} is ") for name in names if name != problem.topic):
            raise Unreadable("the relation of someone else")
        words = list(TERMS[problem.setting])
        spellings = {word.replace("-", gap): word for word in words for gap in (" ", "")}
        if problem.setting == ORGANISATION:
            # The offers never differ only in where the person works, so that may be left out.
            spellings |= {word.removeprefix("remote ").removeprefix("on-site "): word for word in problem.offers}
        if (word := spellings.get(text := unwrap(self._OWNER.sub("", text)).strip("\"'"), text)) not in words:
            raise Unreadable("not one relation")
        return str(word)


class Kinship(Task[Puzzle, str, Kind]):
    spec = Spec(
        name="kinship",
        version=1,
        golden="8ab21546072ef0b1",
        summary="Say who someone is, how many relatives they have, or what another is to them, from scattered ties.",
        level_changes="A longer description of the person, in a larger family or organisation.",
        grading="The name, number or relation is correct or it is not.",
        trace_shows=(
            "Each relation on the way, from stated ties. That a description fits no one else, and that a count misses "
            "no one, is checked but not shown."
        ),
        auditor="reasoning_core.audit.kinship:kinship",
        audited_by="clingo",
        probes="reasoning_core.probes.inference.kinship:KINSHIP",
        variants=QUESTIONS + SETTINGS,
        max_level=20,
        labels=LABELS,
    )
    problem_type = Puzzle
    answer_type = Offer()
    trace_rules = STEPS

    def sample(self, draw: Draw) -> Solved[Puzzle, Kind]:
        usual_setting, rank = draw.label.split()
        question, setting = draw.pick(*QUESTIONS), draw.asked(*SETTINGS) or usual_setting
        size = draw.whole((3.3 if question == COUNT else 4.3) + 0.5 * draw.level)
        # An organisation has few words that span two ties, so it takes more of them to get round the ring.
        length = draw.whole((2.2 if setting == FAMILY else 3) + 2 * draw.level)
        # In a family a second ring would marry cousins, and words such as "aunt" already hide the way round.
        rings = 2 if setting == ORGANISATION and size > 4 else 1
        most = MOST_EXTRAS - (draw.level < 1)
        names = _names(draw, setting, COPIES * size + most)

        def tell() -> Story:
            pattern = Pattern(draw, size, names, rings)
            if question == COUNT:
                pattern.add_uneven_members(most)
            return Story(pattern, pattern.ties())

        pattern, ties = draw.in_split(tell, lambda story: shape(story.ties, story.pattern.women))
        draw.shuffle(ties)
        clan = Clan(setting, ties, pattern.women)
        walker = Walker(clan, pattern)
        for _ in range(WALKS_A_FAMILY):
            people, copy = draw.choice(pattern.cohorts).people, draw.below(COPIES)
            if not (walk := walker.walk(draw, (*people[copy:], *people[:copy]), length)):
                continue
            hops, (start, *_, ends) = walk
            topic, answers = _question(draw, clan, question, ends)
            if not answers or topic == start[0]:
                continue
            by_distance = sorted(draw.shuffled(list(answers)), key=clan.distances(start[0]).__getitem__)
            if by_distance[int(rank) % len(answers)] == ends[0]:
                marked, offers = tuple(sorted(pattern.women)), tuple(sorted(answers.values()))
                # A story that opened with "Ann is Bob's sister" would read as a reply to a question about Ann.
                opening = next(place for place, tie in enumerate(ties) if tie.person != topic)
                told = (*ties[opening:], *ties[:opening])
                puzzle = Puzzle(setting, told, marked, start[0], tuple(hops), question, topic, offers)
                return _solved(puzzle, clan, answers[ends[0]])
        raise Reject("no description leads to such a question")

    def split_key(self, problem: Puzzle) -> str:
        return shape(problem.ties, problem.marked)

    def variants_of(self, problem: Puzzle) -> list[str]:
        return [problem.question, problem.setting]

    def candidates(self, problem: Puzzle) -> Sequence[str]:
        return problem.offers

    def facts(self, problem: Puzzle) -> Facts:
        return ClanFacts(problem)

    def word(self, problem: Puzzle, say: Say) -> str:
        setting, terms, clan = problem.setting, TERMS[problem.setting], Clan(problem.setting, (), problem.marked)
        story = [_sentence(clan, tie) for tie in problem.ties]
        story.append(say(PHRASES["women" if setting == FAMILY else "remote"], marked=in_words(problem.marked)))
        used = [terms[word].relation for word in (*problem.hops, problem.topic, *problem.offers) if word in terms]
        defined = dict.fromkeys([DEFINED[setting].get(relation) for relation in ROUTES if relation in used])
        question = say(
            PHRASES[problem.question],
            person="'s ".join([problem.start, *problem.hops]),
            topic=terms[problem.topic].plural if problem.question == COUNT else problem.topic,
            offers=in_words(problem.offers, "or"),
        )
        meaning = " ".join([say(PHRASES[name]) for name in (setting, *defined) if name])
        return say(PHRASES["kinship_frame"], story=" ".join(story), meaning=meaning, question=question)


TASK = Kinship()
