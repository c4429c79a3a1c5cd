"""What routes, moved things and beliefs decide of free text."""

import re
from collections.abc import Iterator, Mapping, Sequence

from reasoning_core.core.claims import Statement
from reasoning_core.kits.mentions import any_of, opens_clause, subject
from reasoning_core.kits.statements import END, NEGATION, LabelFacts, decided
from reasoning_core.tasks.state.beliefs import Scene, belief
from reasoning_core.tasks.state.placements import Tracking, history, outwards

_ARROW = r" ?(?:→|->) ?"
_STEP = re.compile(r"(?:After step|Step|After) (\d{1,3})[:,.] ", re.IGNORECASE)
_BACKWARDS = re.compile(r"revers|back|undo|inver", re.IGNORECASE)


def _moments(sentence: str, last: int) -> Sequence[int]:
    """The numbers of steps after which a sentence may be meant to hold."""
    step = _STEP.match(sentence)
    if not step or not 0 < int(step[1]) <= last or re.search(r"\d", sentence[step.end() :]):
        return range(last + 1)
    number = int(step[1])
    return [number] if sentence[0] in "Aa" else [number - 1, number]


def _verdict(holds: Sequence[bool]) -> bool | None:
    """What holds at only some of the moments that may be meant is left alone."""
    return all(holds) if len(set(holds)) == 1 else None


class RouteFacts(LabelFacts):
    def __init__(self, links: Mapping[str, Mapping[str, str]], is_one_way: bool) -> None:
        """`is_one_way` says that no link needs to be followed against its direction."""
        self._is_one_way = is_one_way
        self._pairs = {
            link.lower(): {(source.lower(), target.lower()) for source, target in table.items()}
            for link, table in links.items()
        }
        link = rf"(?P<link>{any_of(links)})(?: in reverse| reversed| \(reversed?\))?"
        stop = any_of(stop for table in links.values() for stop in table)
        source, target = rf"(?:the )?(?P<source>{stop})", rf"(?:the )?(?P<target>{stop})"
        forms = (
            rf"{link}\)?(?::|,| leads| goes)? (?:from )?{source}(?:{_ARROW}| to |: ){target}{END}",
            rf"{link}[:,] {source} (?:passes|hands|gives|sends)(?: it| the [a-z]++)?(?: on)? to {target}{END}",
            rf"{source} ?[-—]{{1,2}} ?{link} ?-?(?:→|->) ?{target}",
            rf"\| {link} \| {source}(?: \| |{_ARROW}){target} \|$",
        )
        self._forms = [re.compile(form) for form in forms]
        self._link = re.compile(any_of(links))

    def statements(self, sentence: str) -> Iterator[Statement]:
        # After several links, two stops may be the ends of them all.
        if not NEGATION.search(sentence) and len(self._link.findall(sentence)) == 1:
            for form in self._forms:
                yield from decided(form, sentence, self._leads)

    def _leads(self, match: re.Match[str]) -> bool | None:
        pairs, pair = self._pairs[match["link"].lower()], (match["source"].lower(), match["target"].lower())
        if re.search(r"\b(?:twice|two|three|times|both|hops|cycle)\b|\d ?[x*]", match.string, re.IGNORECASE):
            return None
        if self._is_one_way and not _BACKWARDS.search(match.string):
            return pair in pairs
        return None if pair in pairs or pair[::-1] in pairs else False


class TrackingFacts(LabelFacts):
    def __init__(self, problem: Tracking) -> None:
        self._states = history(problem)
        self._things = {thing.lower(): thing for thing in problem.start}
        thing, holder = any_of(problem.start), any_of([*problem.spots, *problem.containers])
        # An arrow from a container may say where its contents go.
        loose = any_of(set(problem.start) - set(problem.containers))
        verb = r"(?: is| stays| remains| ends up| goes| moves)(?: now| still)?"
        to = rf"{verb} (?:from (?:the )?{holder} )?(?:in|on|inside|with|at|to|into|onto) "
        self._forms = [
            re.compile(rf"{subject(thing)}{to}(?:the )?(?P<holder>{holder}){END}"),
            re.compile(rf"{subject(loose)}(?:: (?:{holder}{_ARROW})?|{_ARROW})(?P<holder>{holder}){END}"),
            re.compile(rf"{subject(holder)} (?:now )?(?:has|holds) the (?P<thing>{thing}){END}"),
        ]

    def statements(self, sentence: str) -> Iterator[Statement]:
        for form in () if NEGATION.search(sentence) else self._forms:
            yield from decided(form, sentence, self._is_there)

    def _is_there(self, match: re.Match[str]) -> bool | None:
        named = match.groupdict()
        thing = self._things[named.get("thing", match["subject"]).lower()]
        holder = named.get("holder", match["subject"]).lower()
        states = [self._states[moment] for moment in _moments(match.string, len(self._states) - 1)]
        holds = [holder in [around.holder.lower() for around in outwards(state, thing)] for state in states]
        return _verdict(holds) if opens_clause(match) else None


class BeliefFacts(LabelFacts):
    own_words = re.compile(r"\bthinks\b")

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._people = {person.lower(): person for person in scene.people}
        self._person = re.compile(person := any_of(scene.people))
        thinks = r"(?: now| still)? (?:thinks|believes)(?: that)?"
        self._form = re.compile(
            rf"{subject(person)}(?P<others>(?:{thinks} {person}){{0,4}}){thinks} (?:it|the {re.escape(scene.thing)})"
            rf"(?: is|'s) (?:on|in|at) the (?P<spot>{any_of(scene.spots)}){END}"
        )

    def statements(self, sentence: str) -> Iterator[Statement]:
        return decided(self._form, sentence, self._believes)

    def _believes(self, match: re.Match[str]) -> bool | None:
        """Inside a longer chain, a writer may name only its last members."""
        names = [match["subject"], *self._person.findall(match["others"])]
        chain, scene = tuple(self._people[name.lower()] for name in names), self._scene
        if not opens_clause(match) or chain != scene.asked:
            return None
        moments = _moments(match.string, len(scene.events))
        return _verdict([belief(scene, chain, moment).lower() == match["spot"].lower() for moment in moments])
