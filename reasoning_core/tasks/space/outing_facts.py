"""What an outing decides of free text: headings, moves and positions. Each is false only if it holds at no time."""

import re
from collections.abc import Iterator
from copy import copy
from itertools import product
from typing import Self

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.kits.mentions import PERSON, any_of, opens_clause, starts_clause, subject
from reasoning_core.kits.statements import END, NEGATION, decided
from reasoning_core.tasks.space.coordinates import sums
from reasoning_core.tasks.space.walks import COMPASS, UNITS, Offset, Outing, Run, starts_from

_WAY = f"(?:{'|'.join(COMPASS)})"
_LEG = re.compile(rf"(\d{{1,4}}) (?:[a-z]++ )?({_WAY})")
_WHO = rf"(?P<who>{PERSON}|\b(?i:s?he|they)\b)"
_FACES = re.compile(
    rf"{_WHO}(?: is)?(?: now| then| still)?(?P<turn> turns(?: left| right| around| 180 degrees)?(?: from {_WAY})?"
    rf"(?:,| and|:| →)?(?: so (?:s?he|they))?)?(?: is)?(?: now)? (?:faces|facing|to face|(?(turn)to|turns to face))"
    rf" (?P<heading>(?ai:{_WAY})){END}"
)
_STARTS_FACING = re.compile(rf"{_WHO} (?:starts|begins)(?: at \([-\d, ]++\),?)? facing (?P<heading>{_WAY}){END}")
_SIDES = {"forward": 0, "ahead": 0, "right": 1, "backward": 2, "backwards": 2, "back": 2, "behind": 2, "left": 3}
_SIDE = rf"(?P<side>{'|'.join(_SIDES)})"
_BEARINGS = [
    re.compile(rf"{form}(?P<way>{_WAY}){END}")
    for form in (
        rf"(?i:facing|faces) (?P<heading>{_WAY}),? (?:so |and )?(?:his |her |their |moving |walking |going )?{_SIDE}"
        r" (?:is|means|=|points) ",
        rf"(?i:facing|faces) (?P<heading>{_WAY}),? (?:and )?(?:s?he )?turn(?:s|ing) {_SIDE}(?:,| and| →)? (?:now )?"
        r"(?:to face |faces |facing |gives )?",
        rf"(?i:turn(?:s|ing)?) {_SIDE}(?: from |: | \()(?P<heading>{_WAY})(?: to face| to| →| ->| gives) ",
    )
]
_OWN_SIDE = re.compile(rf"\b(?:his|her|their|{PERSON}'s) (?P<side>left|right) is (?P<way>{_WAY}){END}")
_UNIT = r"(?: (?:m|[a-z]{3,9}s))?"
_GOES = re.compile(
    rf"{_WHO} (?:then |now )?(?:moves|walks|goes|advances|steps|sidesteps|backs up) (?:(?:{'|'.join(_SIDES)}) )?"
    rf"(?P<length>\d{{1,4}}){_UNIT}(?: (?:to (?:the|his|her) )?(?:{'|'.join(_SIDES)}))?"
    rf"(?:,? (?:which is|that is,?|i\.e\.,?|so|=|→) (?:\d{{1,4}}{_UNIT} )?| \(| )(?P<way>{_WAY})(?:{END}|(?= to \())"
)
_AT_A_PAIR = re.compile(
    r"(?:\bat|\bto|\breach(?:es|ing)|\bis|[=:→|]|->) \((?P<east>-?\d{1,4}), ?(?P<north>-?\d{1,4})\)(?! ?[-+*=] ?[(\d])"
)
_ZERO = r"(?:the origin|origin|\(0, ?0\))"
_OTHER_AXES = re.compile(
    r"(?:\b[xy]|positive|\+)(?:[- ]axis)?\W{1,4}(?:is |points |to the )?(?:south|west)"
    r"|(?:south|west)\W{1,3}(?:is |as )?(?:positive|\+|[xy]\b)|\((?:south|west), ",
    re.IGNORECASE,
)
_COMPARES = re.compile(r"(?i)relative|\bfrom (?!\()|minus|differen|offset|vector|displacement|[)a-z] - [(A-Z]|ahead")


class OutingFacts(Facts):
    def __init__(self, outing: Outing) -> None:
        starts = starts_from(outing.origin, outing.links())
        self._outing = outing
        self._places = {thing.lower().removeprefix("the "): [start.offset] for thing, start in starts.items()}
        self._turns: dict[str, set[int]] = {walker: set() for walker in outing.headings}
        self._moves = {walker: {Offset()} for walker in outing.headings}
        """Each walker's single moves, and their running totals."""
        for action, outcome in zip(outing.actions, Run(outing).outcomes, strict=True):
            if action.moves:
                self._moves[action.walker] |= {outcome.move, outcome.total}
                self._places[action.walker.lower()].append(starts[action.walker].offset.plus(outcome.total))
            else:
                self._turns[action.walker].add(outcome.heading)
        thing, leg = any_of(self._places), rf"\d{{1,4}} (?:[a-z]++ )?{_WAY}"
        lies = (
            rf" (?:is|ends(?: up)?|starts|stands) (?P<legs>{leg}(?:(?:,| and) {leg})?) of (?:the )?(?P<other>{thing})"
        )
        self._lies = re.compile(subject(thing) + lies + END)
        self._origin: Offset | None = None
        """Where the text has put (0, 0), once it has said so."""
        self._has_frame = False

    def at_line(self, line: str, text: str) -> Self:
        """Only the first frame is followed."""
        has_other_axes = bool(_OTHER_AXES.search(text))
        if not has_other_axes and "origin" not in text.lower() and (self._has_frame or "(0," not in text):
            return self
        facts = copy(self)
        facts._origin, facts._has_frame = None if self._has_frame or has_other_axes else self._at_zero(text), True
        return facts

    def _at_zero(self, text: str) -> Offset | None:
        named = re.findall(
            rf"(?i)(\w++)(?:'s start\w*+(?: po\w++)?)?(?: is| be| starts?)?(?: at| as| =|:)? {_ZERO}"
            r"|origin(?: at| is| be| =|:) (?:the )?(\w++)",
            text,
        )
        things = {name.lower() for names in named for name in names}.intersection(self._places)
        return self._places[things.pop()][0] if len(things) == 1 and not re.search("final|end", text) else None

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from sums(sentence)
        if NEGATION.search(sentence):
            return
        yield from decided(_FACES, sentence, self._ever_faces)
        yield from decided(_STARTS_FACING, sentence, self._first_faces)
        for form in _BEARINGS:
            yield from decided(form, sentence, _is_bearing)
        yield from decided(_OWN_SIDE, sentence, self._is_ever_a_side)
        yield from decided(_GOES, sentence, self._ever_goes)
        yield from decided(self._lies, sentence, self._ever_lies)
        if self._origin is not None:
            yield from decided(_AT_A_PAIR, sentence, self._is_ever_a_place)

    def _walkers(self, match: re.Match[str]) -> list[str]:
        """A pronoun may be anyone."""
        if match["who"].lower() in ("he", "she", "they"):
            return list(self._turns)
        return [match["who"]] if match["who"] in self._turns and starts_clause(match) else []

    def _headings(self, walkers: list[str]) -> set[int]:
        return {heading for walker in walkers for heading in (self._outing.headings[walker], *self._turns[walker])}

    def _ever_faces(self, match: re.Match[str]) -> bool | None:
        walkers = self._walkers(match)
        headings = self._headings(walkers)
        if match["turn"] and not re.search(r", facing \w++$", match[0]):
            headings = {heading for walker in walkers for heading in self._turns[walker]}
        return _at_no_time(COMPASS.index(match["heading"].lower()) in headings, len(headings)) if walkers else None

    def _first_faces(self, match: re.Match[str]) -> bool | None:
        headings = {self._outing.headings[walker] for walker in self._walkers(match)}
        return _at_no_time(COMPASS.index(match["heading"]) in headings, len(headings)) if headings else None

    def _is_ever_a_side(self, match: re.Match[str]) -> bool | None:
        heading = (COMPASS.index(match["way"]) - _SIDES[match["side"]]) % 4
        return None if heading in self._headings(list(self._turns)) else False

    def _ever_goes(self, match: re.Match[str]) -> bool | None:
        """Moves that follow each other may be added up."""
        moves = {move for walker in self._walkers(match) for move in self._moves[walker]}
        way, length = UNITS[COMPASS.index(match["way"])], int(match["length"])
        if Offset().plus(way, length) in moves:
            return True
        is_a_sum = any(_along(one.plus(other, -1), way) == length for one, other in product(moves, repeat=2))
        is_turned = Offset().plus(way, -length) in moves
        return False if moves and (is_turned or not is_a_sum) else None

    def _ever_lies(self, match: re.Match[str]) -> bool | None:
        if not opens_clause(match):
            return None
        own, others = self._places[match["subject"].lower()], self._places[match["other"].lower()]
        gaps = {place.plus(other, -1) for place in own for other in others}
        legs = [(int(length), UNITS[COMPASS.index(way)]) for length, way in _LEG.findall(match["legs"])]
        return _at_no_time(any(all(_along(gap, way) == length for length, way in legs) for gap in gaps), len(gaps))

    def _is_ever_a_place(self, match: re.Match[str]) -> bool | None:
        """A pair may also be a move, a heading or a gap, and may give north first."""
        assert self._origin is not None
        stated = Offset(int(match["east"]), int(match["north"]))
        places = [place for own in self._places.values() for place in own]
        if stated.plus(self._origin) in places:
            return True
        others = {place.plus(self._origin, -1) for place in places}.union(UNITS, *self._moves.values())
        ends = [
            self._places[thing.lower().removeprefix("the ")] for thing in (self._outing.target, self._outing.origin)
        ]
        gaps = {ends[0][0].plus(ends[1][0], -1), ends[0][-1].plus(ends[1][-1], -1)}
        if _COMPARES.search(match.string) or not match[0].startswith(("at", "to", "reach", "→", "->")):
            others |= {gap for thing in self._outing.links().values() for gap in thing.values()}
        if _COMPARES.search(match.string):
            gaps |= {one.plus(other, -1) for one, other in product(places, repeat=2)}
        others |= {gap.seen_facing(heading) for gap in gaps for heading in range(4)}
        return None if stated in others or Offset(*stated[::-1]) in others else False


def _is_bearing(match: re.Match[str]) -> bool | None:
    """In "turns left, facing north", the heading may be the one before."""
    if match["way"] == match["heading"] and "turn" in match[0]:
        return None
    return (COMPASS.index(match["heading"]) + _SIDES[match["side"]]) % 4 == COMPASS.index(match["way"])


def _along(gap: Offset, way: Offset) -> int:
    return gap.east * way.east + gap.north * way.north


def _at_no_time(ever: bool, values: int) -> bool | None:
    """What holds at some time is known to be meant only if it never changes."""
    return None if ever and values > 1 else ever
