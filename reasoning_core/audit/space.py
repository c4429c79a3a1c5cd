"""Audit `navigation` and `interval_relations`: each sentence is a constraint, and Z3 says what they force."""

import re
from typing import NamedTuple

from reasoning_core.audit.phrasebook import Phrasebook, Sentence
from reasoning_core.audit.smt import can_hold
from reasoning_core.core.errors import Unreadable

_NAVIGATION = Phrasebook.from_file("navigation")
_INTERVALS = Phrasebook.from_file("interval_relations")
_CLAIMS = Phrasebook.from_file("interval_claims")


class _Vector(NamedTuple):
    """Two terms of SMT-LIB."""

    east: str
    north: str

    def turned(self, lefts: int) -> "_Vector":
        return _Vector(f"(- {self.north})", self.east).turned(lefts - 1) if lefts else self

    def plus(self, count: str, way: "_Vector") -> "_Vector":
        return _Vector(f"(+ {self.east} (* {count} {way.east}))", f"(+ {self.north} (* {count} {way.north}))")


_COMPASS = {name: _Vector("1", "0").turned(lefts) for lefts, name in enumerate(["east", "north", "west", "south"])}
_LEFTS = {"ahead": 0, "left": 1, "behind": 2, "right": 3, "anticlockwise": 1, "clockwise": 3}
_LEFTS |= {"forward": 0, "backward": 2, "turn_round": 2, "copy": 0, "oppose": 2}
_OFFSETS = {
    "ask_compass": re.compile(r"[1-9]\d* (?:(?:north|south)(?:, [1-9]\d* (?:east|west))?|east|west)"),
    "ask_viewpoint": re.compile(r"[1-9]\d* (?:(?:ahead|behind)(?:, [1-9]\d* (?:left|right))?|left|right)"),
}


class _Scene:
    """Where each thing is and which way each person faces, as unknowns that constraints tie together."""

    def __init__(self) -> None:
        self.unknowns: list[str] = []
        self.constraints: list[str] = []
        self._places: dict[str, _Vector] = {}
        self._headings: dict[str, _Vector] = {}

    def _unknown(self, value: _Vector | None = None) -> _Vector:
        new = _Vector(f"east{len(self.unknowns)}", f"north{len(self.unknowns)}")
        self.unknowns += new
        if value:
            self.constraints.append(_same(new, value))
        return new

    def place(self, name: str) -> _Vector:
        if name.lower() not in self._places:
            self._places[name.lower()] = self._unknown()
        return self._places[name.lower()]

    def heading(self, name: str) -> _Vector:
        if name not in self._headings:
            raise Unreadable(f"nothing says which way {name} faces")
        return self._headings[name]

    def start(self, said: dict[str, str]) -> None:
        place = self.place(said["base"])
        for count, way in re.findall(r"(\d+) \w+ (\w+)", said["offset"]):
            place = place.plus(count, _COMPASS[way])
        self.constraints.append(_same(self.place(said["it"]), place))
        if "compass" in said:
            self._headings[said["it"]] = _COMPASS[said["compass"]]

    def act(self, action: Sentence) -> None:
        said, who = action.slots, action.slots["who"]
        if "compass" in said:
            way = _COMPASS[said["compass"]]
        else:
            lefts = _LEFTS[said.get("side") or said.get("clockwise") or action.meaning]
            way = self.heading(said.get("other", who)).turned(lefts)
        if "n" in said:
            self._places[who.lower()] = self._unknown(self.place(who).plus(said["n"], way))
        else:
            self._headings[who] = self._unknown(way)

    def claim(self, question: Sentence, answer: str) -> str:
        """The formula that says that this is the answer."""
        it, base = self.place(question.slots["it"]), self.place(question.slots["base"])
        if question.meaning == "ask_taxicab":
            distance = f"(+ (abs (- {it.east} {base.east})) (abs (- {it.north} {base.north})))"
            return f"(= {distance} {answer})" if re.fullmatch(r"0|[1-9][0-9]*", answer) else "false"
        if not (answer.isascii() and _OFFSETS[question.meaning].fullmatch(answer)):
            return "false"
        for count, way in re.findall(r"(\d+) (\w+)", answer):
            base = base.plus(count, _COMPASS.get(way) or self.heading(question.slots["base"]).turned(_LEFTS[way]))
        return _same(it, base)


def _same(one: _Vector, other: _Vector) -> str:
    return f"(and (= {one.east} {other.east}) (= {one.north} {other.north}))"


def navigation(prompt: str, answer: str) -> bool:
    reading, scene = _NAVIGATION.read(prompt), _Scene()
    reading.one("rules")
    actions = [sentence for sentence in reading if "who" in sentence.slots]
    if [int(said["number"]) for said in reading.every("number")] != list(range(1, len(actions) + 1)):
        raise Unreadable("the actions are not numbered in order")
    units = [said["unit"] for _, said in reading if "unit" in said]
    units += [unit for said in reading.every("start") for unit in re.findall(r"\d+ (\w+)", said["offset"])]
    if len({unit.removesuffix("s") for unit in units}) != 1:
        raise Unreadable("the distances are not all in one unit")
    for said in reading.every("start"):
        scene.start(said)
    for action in actions:
        scene.act(action)
    claim = scene.claim(reading.one("ask_taxicab", *_OFFSETS), answer)
    may, may_not = (can_hold(scene.unknowns, "Int", [*scene.constraints, one]) for one in (claim, f"(not {claim})"))
    return may and not may_not


def _formula(claim: str, events: set[str]) -> str:
    """What the claim says of its events' ends. Its events are added to `events`."""
    reading = _CLAIMS.read(claim)
    if len(reading) != 1:
        raise Unreadable(f"not one claim: {claim!r}")
    formula, names = reading[0]
    events.update(names.values())
    return re.sub(r"\b([ab])([01])", lambda end: f"|{names[end[1]]} {end[2]}|", formula)


def interval_relations(prompt: str, answer: str) -> bool:
    reading, events = _INTERVALS.read(prompt), set[str]()
    reading.one("unbroken", "unbroken_and_strict")
    reading.one("strict", "unbroken_and_strict")
    facts = [_formula(said["claim"], events) for said in reading.every("fact")]
    question, said = reading.one("must", "may", "cannot")
    claim = _formula(said["claim"], events)
    facts += [f"(< |{event} 0| |{event} 1|)" for event in sorted(events)]
    ends = [f"|{event} {end}|" for event in sorted(events) for end in "01"]
    may, may_not = (can_hold(ends, "Real", [*facts, one]) for one in (claim, f"(not {claim})"))
    holds = {"must": not may_not, "may": may, "cannot": not may}[question]
    return (may or may_not) and answer == ("yes" if holds else "no")
