"""A story names nobody. Its pronouns, descriptions and later facts leave one person that a mention can mean."""

from collections.abc import Collection, Sequence
from typing import Any

from msgspec.structs import replace

from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.tasks.state.guest_facts import GuestFacts
from reasoning_core.tasks.state.mentions import (
    Clue,
    Described,
    Gathering,
    Link,
    Matched,
    Pronoun,
    Referents,
    Web,
    derivation,
    gender_of,
    reading,
    readings,
    ways_to,
)
from reasoning_core.tasks.state.telling import PHRASES, STORIES, VOICES, Named, form_of, series

DATA = STORIES["coreference"]
ATTRIBUTES = 3
MOST_OF_A_GENDER = 13
SAME_SUBJECT_SHARE = 0.3


def _draw_partners(draw: Draw, size: int) -> tuple[int, ...]:
    men = draw.shuffled(range(size, 2 * size))
    return (*men, *sorted(range(size), key=men.__getitem__))


def _draw_links(draw: Draw, count: int) -> tuple[Link, ...]:
    """No mention is linked twice by one attribute, since the second link would only undo the first."""
    links, subject, unused = [], 0, draw.shuffled(range(ATTRIBUTES))
    for mention in range(1, count + 1):
        attribute = unused.pop()
        links.append(Link(subject, attribute))
        if not unused or not draw.chance(SAME_SUBJECT_SHARE):
            subject, unused = mention, draw.shuffled([other for other in range(ATTRIBUTES) if other != attribute])
    return tuple(links)


def _draw_web(draw: Draw, backward: bool) -> Web:
    """Each clue rules out readings that no other does, and the clues lie far from the mention that is asked about."""
    size, count = min(MOST_OF_A_GENDER, draw.whole(4 + 1.8 * draw.level)), draw.whole(3 + 2.6 * draw.level)
    first = size * draw.below(2)
    asked, far_end = (0, count) if backward else (count, 0)
    partners = tuple([_draw_partners(draw, size) for _ in range(ATTRIBUTES)])
    web = Web(partners, tuple(range(first, first + size)), _draw_links(draw, count), (), asked)
    wrong = [reading(web, opener) for opener in draw.sample(web.openers, size - 1)]
    # The garment and the denials each rule out about half, so that neither alone leaves a short list.
    undressed, denied = wrong[: len(wrong) // 2], wrong[len(wrong) // 2 :]
    inner = range(count - 1, 0, -1) if backward else range(1, count)
    mentions = sorted(draw.sample(inner[: max(len(denied), count // 3)], len(denied)))
    clues = [Clue(far_end, tuple(sorted([people[far_end] for people in undressed])))]
    clues += [Clue(mention, (people[mention],)) for mention, people in zip(mentions, denied, strict=True)]
    return replace(web, clues=tuple(clues))


def _web_key(web: Web) -> str:
    """Attributes are known by their first use, and people by the clue that rules them out as the opener."""
    used = list(dict.fromkeys([*[link.attribute for link in web.links], *range(ATTRIBUTES)]))
    marks = dict.fromkeys(web.openers, -1)
    for opener in web.openers:
        people = reading(web, opener)
        for clue in web.clues:
            if people[clue.mention] in clue.excluded:
                marks[opener] = clue.mention
    first, second, third = [web.partners[attribute] for attribute in used]
    cast = sorted([(mark, marks[second[first[who]]], marks[third[first[who]]]) for who, mark in marks.items()])
    return f"{web.asked} {[(link.subject, used.index(link.attribute)) for link in web.links]} {cast}"


def _cast(problem: Gathering) -> str:
    size, layout = len(problem.web.openers), DATA["casts"][problem.voice % len(DATA["casts"])]
    values = zip(*problem.attributes.values(), strict=True)
    entries = [layout["entry"].format(name, ", ".join(own)) for name, own in zip(problem.names, values, strict=True)]
    women, men = layout["between"].join(entries[:size]), layout["between"].join(entries[size:])
    cast = layout["form"].format(occasion=problem.occasion, nouns=", ".join(problem.attributes), women=women, men=men)
    wearers = series([problem.names[person] for person in problem.wearers])
    return f"{cast}\n{form_of(DATA['wearers'], problem.voice).format(wearers=wearers, garment=problem.garment)}"


def _story(problem: Gathering) -> str:
    web, voice, nouns = problem.web, problem.voice, list(problem.attributes)
    # Every reading gives each mention the same gender.
    words = [DATA["genders"][person >= len(web.openers)] for person in reading(web, web.openers[0])]
    worn, *denials = web.clues
    sentences = ["Someone arrived first." if worn.mention else f"Someone wearing {problem.garment} arrived first."]
    for number, (link, verb) in enumerate(zip(web.links, problem.verbs, strict=True)):
        form = form_of(DATA["links"], voice, number)
        other = words[number + 1]["noun"]
        sentences.append(form.format(verb=verb, other=other, attribute=nouns[link.attribute], **words[link.subject]))
    facts = []
    for clue, attribute in zip(denials, problem.denied, strict=True):
        value = problem.attributes.get(attribute, problem.names)[clue.excluded[0]]
        facts.append((clue.mention, DATA["denials"][attribute].format(value)))
    if worn.mention:
        facts.append((worn.mention, f"wore {problem.garment}"))
    later = [
        form_of(DATA["facts"], voice, mention).format(
            noun=words[mention]["noun"], role=problem.role(mention), fact=fact
        )
        for mention, fact in facts
    ]
    return f"{' '.join(sentences)}\n{' '.join(later)}"


class Coreference(Task[Gathering, str, Any]):
    spec = Spec(
        name="coreference",
        version=1,
        golden="23b050ec424c0fdc",
        summary="Work out who is meant in a story of pronouns, descriptions and later facts.",
        level_changes="Longer stories, more people and more facts.",
        grading="The person's name, in any letter case.",
        trace_shows="Whom each pronoun goes back to, and who is still possible for each mention.",
        auditor="reasoning_core.audit.state:coreference",
        audited_by="Z3",
        probes="reasoning_core.probes.state.coreference:PROBES",
        variants=("forward", "backward"),
        max_level=20,
    )
    problem_type = Gathering
    answer_type = Named(lambda problem: problem.names)
    trace_rules = Kinds(Referents, Pronoun, Described, Matched)

    def sample(self, draw: Draw) -> Solved[Gathering, Any]:
        backward = draw.pick("forward", "backward") == "backward"
        web = draw.in_split(lambda: _draw_web(draw, backward), _web_key)
        size, (worn, *denials) = len(web.openers), web.clues
        nouns = draw.sample(list(DATA["values"]), ATTRIBUTES)
        attributes = {}
        for noun, partners in zip(nouns, web.partners, strict=True):
            values = draw.sample(DATA["values"][noun], size)
            attributes[noun] = (*values, *[values[woman] for woman in partners[size:]])
        # A value that the next link passes on would rule out a neighbour at a glance.
        onward = {way.source: nouns[web.links[way.link].attribute] for way in ways_to(web.links, web.asked)}
        denied = [draw.choice([noun for noun in (*nouns, "name") if noun != onward[clue.mention]]) for clue in denials]
        wearers = [person for person in gender_of(web, worn.excluded[0]) if person not in worn.excluded]
        wearers += draw.sample(gender_of(web, web.partners[0][wearers[0]]), size // 3)
        problem = Gathering(
            web,
            names=tuple([name for gender in DATA["genders"] for name in sorted(draw.sample(gender["names"], size))]),
            attributes=attributes,
            verbs=tuple(draw.sample(DATA["verbs"], len(web.links))),
            denied=tuple(denied),
            garment=draw.choice(DATA["garments"]),
            wearers=tuple(sorted(wearers)),
            occasion=draw.choice(DATA["occasions"]),
            voice=draw.below(VOICES),
        )
        (truth,) = readings(web, web.clues)
        return Solved(problem, problem.names[truth[web.asked]], derivation(problem, truth))

    def split_key(self, problem: Gathering) -> str:
        return _web_key(problem.web)

    def variants_of(self, problem: Gathering) -> Collection[str]:
        return ["forward" if problem.web.asked else "backward"]

    def candidates(self, problem: Gathering) -> Sequence[str]:
        return sorted([problem.names[people[problem.web.asked]] for people in readings(problem.web, ())])

    def facts(self, problem: Gathering) -> Facts:
        return GuestFacts(problem)

    def word(self, problem: Gathering, say: Say) -> str:
        rule, role = say(PHRASES["pronouns"]), problem.role(problem.web.asked)
        return say(PHRASES["who"], cast=_cast(problem), story=_story(problem), rule=rule, role=role)


TASK = Coreference()
