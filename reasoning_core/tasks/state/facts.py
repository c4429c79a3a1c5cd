"""What moved things and beliefs decide of free text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Self

from reasoning_core.core.claims import Statement
from reasoning_core.kits.mentions import PERSON, any_of, starts_clause, subject
from reasoning_core.kits.statements import END, NEGATION, LabelFacts, decided
from reasoning_core.tasks.state.beliefs import Scene, audiences, belief
from reasoning_core.tasks.state.placements import Tracking, history, outwards

_ARROW = r" ?(?:→|->) ?"
_STEP = re.compile(r"(?i)(?:(?P<after>after (?:step )?)|(?:in |at )?step )(?P<number>\d{1,3})\b")
_LABEL = re.compile(r"(?i)[-*#> ]*+step (?P<number>\d{1,3})\b")
_OTHER_TIMES = re.compile(
    r"(?i)\b(?:steps|before|earlier|later|next|final|end|original|initial|start|last|previous|until|answer|was|undo"
    r"|revers|backward)"
)
_PRESENCE = re.compile(
    rf"(?P<person>{PERSON}) (?:(?P<absent>misses|missed|does(?: not|n't) see|did(?: not|n't) see"
    r"|(?:is|was) (?:absent|away|out(?:side)?|not present) (?:for|during|in|at))|sees|saw|witnesses"
    r"|(?:is|was) (?:present|there|back|in the \w++) (?:for|during|in|at)) steps? "
    rf"(?P<steps>\d{{1,3}}(?:(?:, |,? and )\d{{1,3}})*+){END}"
)


class SteppedFacts(LabelFacts):
    """For a story of numbered steps. A line's label holds for all its sentences."""

    _last = 0
    _label: re.Match[str] | None = None

    def at_line(self, line: str, text: str) -> Self:
        facts = copy(self)
        facts._label = None if _OTHER_TIMES.search(text) else _LABEL.match(line)
        return facts

    def _moments(self, match: re.Match[str]) -> Sequence[int]:
        """The numbers of steps after which a statement may be meant to hold."""
        sentence, always = match.string, range(self._last + 1)
        own = _STEP.match(sentence)
        step = own or self._label
        if not step or _OTHER_TIMES.search(sentence) or len(re.findall(r"\d++", sentence)) > bool(own):
            return always
        number = int(step["number"])
        # A label may count the writer's own steps, but those seldom come with a move.
        is_a_move = re.search(rf"\b(?:moves|goes|takes|puts|sends|carries|brings)\b|{_ARROW}|\bnow\b", match[0])
        if not 0 < number <= self._last or not (own or is_a_move):
            return always
        return [number] if is_a_move or (own and own["after"]) else [number - 1, number]


def _verdict(holds: Sequence[bool]) -> bool | None:
    """What holds at only some of the moments that may be meant is left alone."""
    return all(holds) if len(set(holds)) == 1 else None


class TrackingFacts(SteppedFacts):
    def __init__(self, problem: Tracking) -> None:
        self._states = history(problem)
        self._last, self._problem = len(problem.events), problem
        self._things = {thing.lower(): thing for thing in problem.start}
        thing, holder = any_of(problem.start), any_of([*problem.spots, *problem.containers])
        # An arrow from a container may say where its contents go.
        loose = any_of(set(problem.start) - set(problem.containers))
        verb = r"(?: then| now| still)?(?: is| stays| remains| ends up| goes| moves| is moved| sits)(?: now| still)?"
        to = (
            rf" (?:from (?:the )?(?P<source>{holder}) )?(?:in|on|inside|with|at|to|into|onto) (?:the )?"
            rf"(?P<holder>{holder})"
        )
        self._forms = [
            re.compile(form + END)
            for form in (
                rf"(?:{subject(thing)}|\b[Ii]t)(?:{verb}|(?P<first> starts| begins)){to}",
                rf"{subject(loose)}(?:: (?:{holder}{_ARROW})?|{_ARROW})(?P<holder>{holder})",
                rf"{subject(holder)} (?:now )?(?:has|holds) the (?P<thing>{thing})",
                rf"\b(?:takes|moves|puts|sends|carries|brings) the (?P<thing>{thing}){to}",
            )
        ]

    def table_row(self, cells: Mapping[str, str]) -> str:
        """A table may have a row for each step, and a column for each thing."""
        (heading, step), *others = cells.items()
        places = [f"the {thing} is at {cell}" for thing, cell in others if thing.lower() in self._things]
        is_stepped = "step" in heading.lower() and step.isdigit() and places
        return f"After step {step}, {', '.join(places)}" if is_stepped else ""

    def statements(self, sentence: str) -> Iterator[Statement]:
        for form in () if NEGATION.search(sentence) else self._forms:
            yield from decided(form, sentence, self._is_there)

    def _is_there(self, match: re.Match[str]) -> bool | None:
        named, problem = match.groupdict(), self._problem
        if "subject" in named and (match["listed"] or not starts_clause(match)):
            return None
        thing, holder = named.get("thing") or match["subject"], (named.get("holder") or match["subject"]).lower()
        # "It" is the thing in question, a container, or a thing that a step names.
        things = {problem.asked, *problem.containers, *(name for event in problem.events for name in event.names)}
        things = {self._things[thing.lower()]} if thing else things.intersection(problem.start)
        is_first = named.get("first") and thing and not re.search(r"\d", match.string)
        moments = [0] if is_first else self._moments(match)
        if named.get("source") and not self._are_in(things, match["source"].lower(), range(self._last + 1)):
            return False
        holds = [self._are_in(things, holder, [moment]) for moment in moments]
        return _verdict(holds) if thing or not any(holds) else None

    def _are_in(self, things: set[str], holder: str, moments: Sequence[int]) -> bool:
        """Whether any of them is there at any of these moments."""
        arounds = (around for thing in things for at in moments for around in outwards(self._states[at], thing))
        return any(around.holder.lower() == holder for around in arounds)


class BeliefFacts(SteppedFacts):
    own_words = re.compile(r"\bthinks?\b")

    def __init__(self, scene: Scene) -> None:
        self._scene, self._last = scene, len(scene.events)
        thinks = r"(?: now| still| then| therefore)? (?:thinks|believes)(?: that)?"
        thing, spot = rf"(?:it|the {re.escape(scene.thing)})", rf"(?P<spot>{any_of(scene.spots)})"
        box = r"(?:(?:in|inside) the [a-z]++ )?"
        self._thought = re.compile(
            rf"(?P<chain>(?:{PERSON}|\b(?i:s?he))(?:{thinks} {PERSON}){{0,4}})(?:{thinks} {thing}(?: is|'s| has moved"
            rf"| moves)(?: now| still)? {box}(?:on|in|at|to) |'s belief(?: is| stays| remains| moves| becomes|:| →)"
            rf"(?: now| still)?(?: on| at| to)? )(?:the )?{spot}{END}"
        )
        self._place = re.compile(
            rf"(?i:{thing})(?: really| actually)? (?:(?P<first>starts|begins)|moves|goes|is|stays)"
            rf"(?: really| actually)?(?: now)? (?:from the [a-z]++ )?{box}(?:on|in|at|to) the {spot}{END}"
        )

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from decided(self._thought, sentence, self._believes)
        yield from decided(self._place, "" if NEGATION.search(sentence) else sentence, self._is_somewhere)
        yield from decided(_PRESENCE, sentence, self._is_present)

    def _believes(self, match: re.Match[str]) -> bool | None:
        """A writer may name only the last members of a chain, so a shorter one than is asked for is left alone."""
        scene = self._scene
        first, *others = re.findall(rf"{PERSON}|\bs?he\b", match["chain"])
        chains = [(person, *others) for person in (scene.people if first.lower() in ("he", "she") else [first])]
        if not starts_clause(match) or len(chains[0]) != len(scene.asked) or not set(chains[0]) <= set(scene.people):
            return None
        holds = [any(self._is_at(match, chain, moment) for chain in chains) for moment in self._moments(match)]
        return _verdict(holds) if len(chains) == 1 or not any(holds) else None

    def _is_at(self, match: re.Match[str], chain: tuple[str, ...], moment: int) -> bool:
        return belief(self._scene, chain, moment).lower() == match["spot"].lower()

    def _is_somewhere(self, match: re.Match[str]) -> bool | None:
        """Unless it says "really", it may be meant inside a mind that is being followed."""
        scene, is_real = self._scene, re.search("really|actually", match[0])
        if not starts_clause(match) or not (is_real or match[0][0] in "Tt"):
            return None
        chains = {(), *(scene.asked[start:] for start in range(len(scene.asked)))}
        chains |= {(person,) for person in scene.people if person in match.string or person in scene.asked}
        chains |= {(event.actor,) for event in scene.events if event.action == "tell"}
        moments = [0] if match["first"] else self._moments(match)
        is_ever = any(self._is_at(match, chain, at) for chain in ([()] if is_real else chains) for at in moments)
        return None if is_ever else False

    def _is_present(self, match: re.Match[str]) -> bool | None:
        """Only a step that moves something is sure to be seen or missed."""
        person, events, seen_by = match["person"], self._scene.events, audiences(self._scene)
        places = [int(step) - 1 for step in re.findall(r"\d++", match["steps"])]
        if person not in self._scene.people or not starts_clause(match) or re.search("think|believ|know", match.string):
            return None
        places = [at for at in places if 0 <= at < self._last and events[at].spots and events[at].watcher != person]
        return all((person in seen_by[at]) != bool(match["absent"]) for at in places) if places else None
