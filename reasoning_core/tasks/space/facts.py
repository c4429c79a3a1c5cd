"""What figures, outings and schedules decide of free text."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.kits.mentions import any_of, opens_clause, subject
from reasoning_core.kits.statements import END, NEGATION, LabelFacts, decided
from reasoning_core.tasks.space.coordinates import PAIR, clauses, sums, vector_of
from reasoning_core.tasks.space.intervals import Moment, Schedule, links_of, onward
from reasoning_core.tasks.space.plane import Figure
from reasoning_core.tasks.space.walks import COMPASS, UNITS, Offset, Outing, Run, starts_from

_MOVES_THE_FRAME = re.compile(r"\b(?:relative|origin|scal\w++|units of|multipl\w++|offset)\b", re.IGNORECASE)
_CONSTRUCTION = re.compile(r"[Tt]he (?:midpoint|foot|intersection|image|reflection|projection) of [\w ]++")
_WAY = f"(?:{'|'.join(COMPASS)})"
_LEG = re.compile(rf"(\d{{1,4}}) (?:[a-z]++ )?({_WAY})")
_AIMS = re.compile(r"\b(?:need|requir|want|statement|question|ask|mean|but\b|for\b|hold)", re.IGNORECASE)


class FigureFacts(Facts):
    def __init__(self, figure: Figure) -> None:
        places = figure.places().items()
        self._places = {name: (Fraction(at.x, at.scale), Fraction(at.y, at.scale)) for name, at in places if at.scale}

    def cases_opened(self, sentence: str) -> int:
        """In a frame of the writer's own, the points have other coordinates."""
        return bool(re.search(r"\b(?:as (?:the )?origin|to the origin|rescal|scal\w++ (?:all|everything))", sentence))

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from sums(sentence)
        if NEGATION.search(sentence) or _MOVES_THE_FRAME.search(sentence):
            return
        for before, clause in pairwise(["", *clauses(sentence)]):
            name, *sides = [side.strip() for side in clause.replace(" is ", " = ").split("=")]
            # In "the midpoint of AB is M = (1, 2)", the name follows what it stands for.
            if len(sides) == 2 and _CONSTRUCTION.fullmatch(name):
                name, *sides = sides
            # In "the midpoint of S and Z is (1, 2)", Z is not the subject.
            is_listed = before.rpartition(" ")[2] in self._places and " of " in f" {before}"
            if is_listed or name not in self._places or not (sides and PAIR.fullmatch(sides[-1])):
                continue
            has_words = any(re.search("[a-z]{2}", side.removeprefix("midpoint of")) for side in sides)
            if not has_words and (stated := vector_of(sides[-1])):
                yield Statement(clause, stated == self._places[name])


class OutingFacts(Facts):
    """A heading or a position is false only if it holds at no time."""

    def __init__(self, outing: Outing) -> None:
        starts = starts_from(outing.origin, outing.links())
        self._places = {thing.lower().removeprefix("the "): [start.offset] for thing, start in starts.items()}
        self._headings = {walker.lower(): {heading} for walker, heading in outing.headings.items()}
        for action, outcome in zip(outing.actions, Run(outing).outcomes, strict=True):
            self._headings[action.walker.lower()].add(outcome.heading)
            self._places[action.walker.lower()].append(starts[action.walker].offset.plus(outcome.total))
        thing, leg = any_of(self._places), rf"\d{{1,4}} (?:[a-z]++ )?{_WAY}"
        turn = r"(?: turns (?:left|right|around)(?:,| and|:| →)?)?(?: is)?(?: now)?"
        faces = rf"{turn} (?:faces|facing|(?:turns )?to face) (?P<heading>(?ai:{_WAY}))"
        self._faces = re.compile(subject(any_of(self._headings)) + faces + END)
        lies = rf" (?:is|ends up|starts) (?P<legs>{leg}(?:(?:,| and) {leg})?) of (?:the )?(?P<other>{thing})"
        self._lies = re.compile(subject(thing) + lies + END)

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from sums(sentence)
        if not NEGATION.search(sentence):
            yield from decided(self._faces, sentence, self._ever_faces)
            yield from decided(self._lies, sentence, self._ever_lies)

    def _ever_faces(self, match: re.Match[str]) -> bool | None:
        headings = self._headings[match["subject"].lower()]
        if not opens_clause(match):
            return None
        return _at_no_time(COMPASS.index(match["heading"].lower()) in headings, len(headings))

    def _ever_lies(self, match: re.Match[str]) -> bool | None:
        if not opens_clause(match):
            return None
        own, others = self._places[match["subject"].lower()], self._places[match["other"].lower()]
        gaps = {place.plus(other, -1) for place in own for other in others}
        legs = [(int(length), UNITS[COMPASS.index(way)]) for length, way in _LEG.findall(match["legs"])]
        return _at_no_time(any(all(_along(gap, way) == length for length, way in legs) for gap in gaps), len(gaps))


def _along(gap: Offset, way: Offset) -> int:
    return gap.east * way.east + gap.north * way.north


def _at_no_time(ever: bool, values: int) -> bool | None:
    """What holds at some time is known to be meant only if it never changes."""
    return None if ever and values > 1 else ever


class TimingFacts(LabelFacts):
    """An order that is only possible may be part of an example, and the statement in question may be quoted. So a
    comparison is false only if it goes against one fact."""

    def __init__(self, schedule: Schedule) -> None:
        self._links = links_of(schedule.facts)
        self._events = {moment.event.lower(): moment.event for moment in self._links}
        self._asked = {schedule.statement.first, schedule.statement.second}
        self._event = re.compile(event := any_of(self._events))
        moment = rf"(?:\b(?:start|end|[se])(?:\({event}\)|_{event[2:]})|{event[:-2]}(?:[._ ]|'s )(?:start|end)\b)"
        self._form = re.compile(rf"(?P<left>{moment})(?= (?P<sign>[<>=]) (?P<right>{moment}))")

    def statements(self, sentence: str) -> Iterator[Statement]:
        for match in self._form.finditer("" if NEGATION.search(sentence) else sentence):
            first, second = self._moment(match["left"]), self._moment(match["right"])
            if match["sign"] == ">":
                first, second = second, first
            sign, text = match["sign"].replace(">", "<"), sentence[match.start() : match.end("right")]
            if (reached := onward(first, self._links).get(second)) and reached.sign == sign:
                yield Statement(text, True)
            elif self._is_settled_by_a_fact(first, second) and not _AIMS.search(sentence):
                yield Statement(text, False)

    def _is_settled_by_a_fact(self, first: Moment, second: Moment) -> bool:
        is_linked = second in self._links[first] or first in self._links[second]
        return is_linked and {first.event, second.event} != self._asked

    def _moment(self, text: str) -> Moment:
        words = text.replace("_", " ")
        event = self._event.findall(words)[0]
        is_start = re.search(r"\bstart\b|^s\b", words)
        return Moment("start" if is_start else "end", self._events[event.lower()])
