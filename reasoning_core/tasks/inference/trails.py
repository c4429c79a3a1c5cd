"""Causal graphs: which trails are open, how a change spreads, and the steps that show both."""

import re
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.errors import Skipped
from reasoning_core.core.fields import Field, Slipping, flipped
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Search

DEPENDENCE, ADJUSTMENT, SIGN = VARIANTS = ("dependence", "adjustment", "sign")
YES, NO, RISES, FALLS = "yes", "no", "rises", "falls"


class Arrow(Struct, frozen=True, array_like=True):
    cause: str
    effect: str
    lowers: bool = False
    form: int = 0
    """Which sentence says it."""


class Study(Struct, frozen=True):
    """The arrows form no cycle. In a question of sign, a change reaches each quantity by at most one path."""

    question: str
    setting: int
    arrows: tuple[Arrow, ...]
    source: str
    target: str
    given: tuple[str, ...]
    """What is known, adjusted for or held fixed."""


class Triple(NamedTuple):
    """Three neighbours on a trail, and whether each of its two arrows points at the middle one."""

    first: str
    first_points_in: bool
    middle: str
    last_points_in: bool
    last: str

    def __str__(self) -> str:
        left, right = "->" if self.first_points_in else "<-", "<-" if self.last_points_in else "->"
        return f"{self.first} {left} {self.middle} {right} {self.last}"

    def reversed(self) -> "Triple":
        return Triple(self.last, self.last_points_in, self.middle, self.first_points_in, self.first)


class Diagram:
    def __init__(self, study: Study) -> None:
        self.study, self.given = study, set(study.given)
        self.near: dict[str, dict[str, bool]] = {}
        """Each node's neighbours, and whether each is a cause of it."""
        for arrow in study.arrows:
            self.near.setdefault(arrow.cause, {})[arrow.effect] = False
            self.near.setdefault(arrow.effect, {})[arrow.cause] = True

    def descendants(self, node: str) -> list[str]:
        """The node and all that it affects, nearest first."""
        found = [node]
        for reached in found:
            found += [other for other, is_cause in self.near[reached].items() if not is_cause and other not in found]
        return found

    def given_below(self, node: str) -> str | None:
        return next((other for other in self.descendants(node) if other in self.given), None)

    def is_open(self, triple: Triple) -> bool:
        if triple.first_points_in and triple.last_points_in:
            return self.given_below(triple.middle) is not None
        return triple.middle not in self.given

    def openings(self) -> list[tuple[str, str]]:
        """The first arrow of each trail in question. A back-door trail starts with a cause of the source."""
        source, is_back_door = self.study.source, self.study.question == ADJUSTMENT
        return [(source, other) for other, is_cause in self.near[source].items() if is_cause or not is_back_door]

    def onward(self, first: str, middle: str) -> list[Triple]:
        near = self.near[middle]
        others = [last for last in near if last not in (first, self.study.source)]
        return [Triple(first, near[first], middle, near[last], last) for last in others]

    def explore(self) -> Iterator[tuple[Triple, bool]]:
        """Each triple that a depth-first search from the source meets, and whether it is open."""
        seen = set(self.openings())
        stack = [triple for opening in self.openings() for triple in self.onward(*opening)][::-1]
        while stack:
            triple = stack.pop()
            yield triple, (is_open := self.is_open(triple))
            if is_open and (step := (triple.middle, triple.last)) not in seen:
                if triple.last == self.study.target:
                    return
                seen.add(step)
                stack += self.onward(*step)[::-1]

    def changes(self) -> dict[str, "Spread"]:
        """The step that moves each quantity, when the source is raised and the given ones are held fixed."""
        moved, queue = {}, [(self.study.source, True)]
        for cause, rises in queue:
            for arrow in self.study.arrows:
                if arrow.cause == cause and arrow.effect not in self.given:
                    moved[arrow.effect] = Spread(cause, rises, arrow.effect, rises != arrow.lowers)
                    queue.append((arrow.effect, rises != arrow.lowers))
        return moved


def _read_node(text: str) -> str:
    """Words are in lower case, and codes such as K4 in upper."""
    return text.lower() if text.isalpha() else text.upper()


def _read_triple(text: str) -> Triple:
    first, left, middle, right, last = re.split(" *(->|<-) *", text)
    return Triple(_read_node(first), left == "->", _read_node(middle), right == "<-", _read_node(last))


_NODE = "[a-z0-9]++"
Node = Annotated[str, Field(_NODE, read=_read_node)]
Trio = Annotated[Triple, Field(rf"{_NODE}(?: *+(?:->|<-) *+{_NODE}){{2}}", read=_read_triple, show=str)]
Open = Annotated[bool, Field("open|blocked", lambda text: text.lower() == "open", ("blocked", "open").__getitem__)]
Is = Annotated[bool, Field("is(?: not)?", lambda text: text.lower() == "is", ("is not", "is").__getitem__)]
Rises = Annotated[bool, Field("rises|falls", lambda text: text.lower() == RISES, (FALLS, RISES).__getitem__)]


class Passage(Kind):
    """whether a trail gets past a node. If both arrows point at it, it or a descendant must be given; if not, it
    must not be given"""

    form = "{triple} is {is_open}, since [[its descendant {below}|{node}]] {is_given} given[[, nor is any {rest}|]]."

    triple: Trio
    is_open: Open
    is_given: Is
    node: Node = ""
    below: Node = ""
    rest: Annotated[str, Field("descendant", read=str.lower)] = ""

    @property
    def fails(self) -> bool:  # type: ignore[override]
        return not self.is_open

    def slipped(self, at: Slipping) -> Kind | None:
        """Go on to a node that is no neighbour, or now and then misread whether the node is given."""
        if self.below or at.rng.chance(0.85):
            near = Diagram(at.problem).near
            strangers = [node for node in near if node != self.triple.middle and node not in near[self.triple.middle]]
            return replace(self, triple=self.triple._replace(last=at.rng.choice(strangers)))
        is_collider = self.triple.first_points_in and self.triple.last_points_in
        rest = "descendant" if is_collider and self.is_given else ""
        return Passage(self.triple, not self.is_open, not self.is_given, self.node, rest=rest)

    def check(self, known: "Trails") -> None:
        diagram, triple = known.diagram, self.triple
        near, node = diagram.near.get(triple.middle, {}), self.below or self.node
        drawn = (near.get(triple.first), near.get(triple.last)) == (triple.first_points_in, triple.last_points_in)
        require(drawn and triple.first != triple.last, "the story does not have those arrows")
        is_collider = triple.first_points_in and triple.last_points_in
        deciding = diagram.descendants(triple.middle) if is_collider and self.is_given else [triple.middle]
        require(node in deciding, f"that depends on {triple.middle}")
        require(self.is_given == (node in diagram.given), f"{node} is {'not ' * self.is_given}given")
        require(not self.rest or not diagram.given_below(node), f"a descendant of {node} is given")
        require(self.is_open == diagram.is_open(triple), f"it is {'blocked' if self.is_open else 'open'}")
        require(self.is_open == (self.is_given == is_collider), "that is not the reason")
        known.establish(triple)
        known.establish(triple.reversed())


class Downstream(Kind):
    """a quantity that is adjusted for is an effect of the cause in question"""

    form = "{node} is given, but is a descendant of {source}."
    slips = {"node": lambda node, at: at.rng.choice([other for other in at.problem.given if other != node])}

    node: Node
    source: Node

    def check(self, known: "Trails") -> None:
        diagram = known.diagram
        require(self.node in diagram.given, f"{self.node} is not given")
        is_below = self.source in diagram.near and self.node in diagram.descendants(self.source)[1:]
        require(is_below, f"{self.node} is no descendant of {self.source}")
        known.establish(("downstream of", self.source))


class Spread(Kind):
    """a change passes along one arrow, to a quantity that is not held fixed and has no other cause that moves"""

    form = "{cause} {cause_rises}, so {effect} {effect_rises}."
    slips = {"effect_rises": flipped}

    cause: Node
    cause_rises: Rises
    effect: Node
    effect_rises: Rises

    def check(self, known: "Trails") -> None:
        require(known.problem.question == SIGN, "the story gives no signs")
        changes = known.diagram.changes()
        require(self.effect in changes, f"{self.effect} does not move")
        true = changes[self.effect]
        require(self.effect_rises == true.effect_rises, f"{self.effect} {RISES if true.effect_rises else FALLS}")
        rising = {node: step.effect_rises for node, step in changes.items()} | {known.problem.source: True}
        require(rising.get(self.cause) == self.cause_rises, f"{self.cause} does not move that way")
        if self.cause != true.cause:
            raise Skipped(f"{self.cause} is no direct cause of {self.effect}")
        if self.cause != known.problem.source:
            known.need(self.cause, f"no line has shown that {self.cause} moves")
        known.establish(self.effect)


class Trails(Ledger[Study, str]):
    """Its facts are the triples examined and the quantities that have moved."""

    def __init__(self, problem: Study) -> None:
        super().__init__(problem)
        self.diagram = Diagram(problem)

    def support(self, answer: str) -> None:
        study = self.problem
        if study.question == SIGN:
            self.need(study.target, f"no line has shown that {study.target} moves")
        elif study.question == DEPENDENCE or not self.use(("downstream of", study.source)):
            is_connected = (answer == YES) == (study.question == DEPENDENCE)
            # Dependence is symmetric, so the lines may work from either end.
            backwards = Study(DEPENDENCE, study.setting, study.arrows, study.target, study.source, study.given)
            diagrams = [self.diagram, *[Diagram(backwards)] * (study.question == DEPENDENCE)]
            for diagram in diagrams:
                met = list(diagram.explore())
                triples = open_trail(met) if is_connected else [triple for triple, _ in met]
                reaches = met[-1][1] and met[-1][0].last == diagram.study.target
                if reaches == is_connected and all(triple in self for triple in triples):
                    for triple in triples:
                        self.use(triple)
                    return
            raise Skipped("no open trail is complete" if is_connected else "some trail has not been followed up")


def open_trail(met: list[tuple[Triple, bool]]) -> list[Triple]:
    """The open triples that led a search to the last that it met."""
    trail = [met[-1][0]]
    for triple, is_open in reversed(met):
        if is_open and (triple.middle, triple.last) == (trail[-1].first, trail[-1].middle):
            trail.append(triple)
    return trail[::-1]


def passage(diagram: Diagram, triple: Triple, is_open: bool) -> Passage:
    middle = triple.middle
    if not (triple.first_points_in and triple.last_points_in) or middle in diagram.given:
        return Passage(triple, is_open, middle in diagram.given, middle)
    if below := diagram.given_below(middle):
        return Passage(triple, True, True, below=below)
    return Passage(triple, False, False, middle, rest="descendant")


def follow_trails(study: Study) -> Search:
    """Answer a question of dependence or adjustment, with every trail that is tried."""
    diagram = Diagram(study)
    if study.question == ADJUSTMENT and (below := diagram.given_below(study.source)):
        yield Downstream(below, study.source)
        return NO
    is_connected = False
    for triple, is_open in diagram.explore():
        yield passage(diagram, triple, is_open)
        is_connected = is_open and triple.last == study.target
    return YES if is_connected == (study.question == DEPENDENCE) else NO


STEPS: Kinds[Study, str] = Kinds(Trails, Passage, Downstream, Spread)
