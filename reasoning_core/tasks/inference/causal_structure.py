"""From a causal story, decide dependence, whether a set suffices to adjust for, or the sign of an effect.

The graph is a ladder of two open tracks between the source and the target. At each rung both tracks are linked to both
of the next by connectors, of which two are open and two blocked, so that the tracks either run on or cross. Source and
target each have one open connector and one blocked. The label decides only which of the target's two is open.
"""

from collections.abc import Sequence
from itertools import product

from reasoning_core.core.answer_types import AnswerType, Label
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kind
from reasoning_core.core.rng import Rng
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.tasks.inference.common import PHRASES, STORIES, capitalised, in_words
from reasoning_core.tasks.inference.diagram_facts import DiagramFacts
from reasoning_core.tasks.inference.trails import (
    ADJUSTMENT,
    DEPENDENCE,
    FALLS,
    NO,
    RISES,
    SIGN,
    STEPS,
    VARIANTS,
    YES,
    Arrow,
    Diagram,
    Downstream,
    Study,
    follow_trails,
    open_trail,
    passage,
)

SETTINGS, FORMS = STORIES["studies"], STORIES["arrows"]
CODES = [f"{letter}{digit}" for letter in "ABCDEFGHJKLMNPQRSTUVWXYZ" for digit in range(1, 10)]
NAMES = [setting["names"].split() or CODES for setting in SETTINGS]
SOURCE, TARGET = 0, 1
DESCENDANT_SHARE = 0.75
IDLE_EFFECT_SHARE = 0.3
# A given mediator settles the answer at a glance, so it must be rare.
GIVEN_MEDIATOR_SHARE = 0.04
UP, DOWN = "rise,increase,increases,up,goes up,it rises,higher", "fall,decrease,decreases,down,goes down,it falls,lower"
TRUTH = Label(YES, NO, synonyms={"true": YES, "false": NO})
DIRECTION = Label(RISES, FALLS, synonyms=dict.fromkeys(UP.split(","), RISES) | dict.fromkeys(DOWN.split(","), FALLS))


class Ladder:
    """Nodes are numbers. Every arrow points from an earlier time to a later one, so that there is no cycle."""

    def __init__(self, rng: Rng, question: str, rungs: int, decoys: int, positive: bool) -> None:
        self._rng, self._question = rng, question
        ends = {DEPENDENCE: [rng.random(), rng.random()], ADJUSTMENT: [2.0, 3.0], SIGN: [0.0, 1e9]}
        self.times = ends[question]
        self.edges: list[tuple[int, int]] = []
        self.given: list[int] = []
        self.lowering: set[tuple[int, int]] = set()
        self._never_given: list[int] = []
        """The shut colliders and their effects, of which no descendant may be given either."""
        self._track_neighbours: dict[int, list[int]] = {}
        self._live_path: list[tuple[int, int]] = []
        self._climb(rungs, positive)
        for node, neighbours in self._track_neighbours.items():
            if question != SIGN and all(self.times[other] < self.times[node] for other in neighbours):
                self._open_collider(node)
        self._add_decoys(decoys)
        if question == ADJUSTMENT:
            self._add_effect(positive)
        elif question == SIGN:
            self._add_signs(positive)

    def _node(self, time: float) -> int:
        """In a question of sign, all arrows point towards the target, and otherwise they point anywhere."""
        self.times.append(time if self._question == SIGN else self._rng.random())
        return len(self.times) - 1

    def _join(self, one: int, other: int) -> tuple[int, int]:
        self.edges.append((one, other) if self.times[one] < self.times[other] else (other, one))
        return self.edges[-1]

    def _attach(self, node: int, is_effect: bool) -> int:
        self.times.append(self.times[node] + (0.5 if is_effect else -0.5))
        self._join(node, len(self.times) - 1)
        return len(self.times) - 1

    def _climb(self, rungs: int, positive: bool) -> None:
        """The first of each pair of junctions is the one on the source's track."""
        pair = [SOURCE]
        for rung in range(rungs + 1):
            following = [self._node(2 * rung + 2), self._node(2 * rung + 2)]
            for (track, one), (next_track, other) in product(enumerate(pair), enumerate(following)):
                is_open = track == next_track
                middle = self._connect(one, other, is_open, is_live=is_open and track == 0)
                if is_open and one != SOURCE:
                    self._track_neighbours[one].append(middle)
                if is_open or one == SOURCE:
                    self._track_neighbours[other] = [middle]
            pair = following
        is_connected = positive == (self._question == DEPENDENCE)
        for track, one in enumerate(pair):
            is_open = self._question == SIGN or is_connected == (track == 0)
            self._track_neighbours[one].append(self._connect(one, TARGET, is_open, is_live=track == 0))

    def _connect(self, one: int, other: int, is_open: bool, is_live: bool) -> int:
        middle = self._node(self.times[one] + 1)
        edges = [self._join(one, middle), self._join(middle, other)]
        self._live_path += edges * is_live
        is_collider = edges[0][1] == edges[1][1]
        if is_collider and is_open:
            self._open_collider(middle)
        elif is_collider:
            self._shut_collider(middle)
        else:
            self.given += [middle] * (not is_open)
            # Otherwise an effect on the side would mark a collider, whichever way the arrows point.
            if self._question != SIGN and self._rng.chance(IDLE_EFFECT_SHARE):
                self._attach(middle, is_effect=True)
        return middle

    def _open_collider(self, node: int) -> None:
        self.given.append(self._attach(node, is_effect=True) if self._rng.chance(DESCENDANT_SHARE) else node)

    def _shut_collider(self, node: int) -> None:
        """It has an effect as often as an open one has, so that only what is given tells them apart."""
        self._never_given.append(node)
        if self._rng.chance(DESCENDANT_SHARE):
            self._never_given.append(self._attach(node, is_effect=True))

    def _add_decoys(self, count: int) -> None:
        """Causes and effects that lead nowhere else. The first is always given."""
        rng, size = self._rng, len(self.times)
        for place in range(count):
            node = rng.below(size)
            is_given, is_effect = not place or rng.chance(0.5), rng.chance(0.5)
            would_matter = node in self._never_given or (self._question == ADJUSTMENT and node in (SOURCE, TARGET))
            decoy = self._attach(node, is_effect and not (is_given and would_matter))
            self.given += [decoy] * is_given

    def _add_effect(self, is_valid: bool) -> None:
        """Where an invalid set holds the mediator, a valid one holds a cause of it, so that their sizes match."""
        adds_given = self._rng.chance(GIVEN_MEDIATOR_SHARE)
        if adds_given or self._rng.chance(0.3):
            mediator = self._attach(SOURCE, is_effect=True)
            self._join(mediator, TARGET)
            if adds_given:
                cause = self._attach(mediator, is_effect=False)
                self.given.append(cause if is_valid else mediator)
        else:
            self._join(SOURCE, TARGET)

    def _add_signs(self, rises: bool) -> None:
        """Half of all arrows lower their effect, whatever the answer."""
        rng, (*path, last) = self._rng, self._live_path
        self.lowering = {edge for edge in path if rng.chance(0.5)}
        if (len(self.lowering) % 2 == 0) != rises:
            self.lowering.add(last)
        others = [edge for edge in self.edges if edge not in self._live_path]
        self.lowering.update(rng.sample(others, len(self.edges) // 2 - len(self.lowering)))

    def study(self) -> Study:
        """The problem with numbers for names."""
        arrows = [Arrow(str(cause), str(effect), (cause, effect) in self.lowering) for cause, effect in self.edges]
        return Study(self._question, 0, tuple(arrows), str(SOURCE), str(TARGET), tuple(map(str, self.given)))


def shape(study: Study) -> str:
    """Each node's role and arrows, with those of its neighbours. Names and order do not count."""
    roles = dict.fromkeys(study.given, 1) | {study.source: 2, study.target: 2 if study.question == DEPENDENCE else 3}
    for arrow in study.arrows:
        roles[arrow.cause] = roles.get(arrow.cause, 0) + 4 + 1024 * arrow.lowers
        roles[arrow.effect] = roles.get(arrow.effect, 0) + 64
    marks = {node: role << 32 for node, role in roles.items()}
    for arrow in study.arrows:
        marks[arrow.cause] += roles[arrow.effect] << 16
        marks[arrow.effect] += roles[arrow.cause]
    return f"{study.question}{sorted(marks.values())}"


def _told(rng: Rng, study: Study) -> Study:
    """The study in a setting with enough names for it."""
    nodes = dict.fromkeys([node for arrow in study.arrows for node in (arrow.cause, arrow.effect)])
    setting = rng.choice([place for place, names in enumerate(NAMES) if len(names) >= len(nodes)])
    name, forms = dict(zip(nodes, rng.sample(NAMES[setting], len(nodes)), strict=True)), len(FORMS["unsigned"])
    arrows = [Arrow(name[arrow.cause], name[arrow.effect], arrow.lowers, rng.below(forms)) for arrow in study.arrows]
    rng.shuffle(arrows)
    given = tuple(sorted([name[node] for node in study.given]))
    return Study(study.question, setting, tuple(arrows), name[study.source], name[study.target], given)


def _proof(study: Study) -> tuple[str, list[Kind]]:
    diagram = Diagram(study)
    if study.question == SIGN:
        changes = diagram.changes()
        path = [changes[study.target]]
        while path[-1].cause != study.source:
            path.append(changes[path[-1].cause])
        path.reverse()
        for position, step in enumerate(path[1:]):
            step.cites = (position,)
        return RISES if path[-1].effect_rises else FALLS, list(path)
    if study.question == ADJUSTMENT and (below := diagram.given_below(study.source)):
        return NO, [Downstream(below, study.source)]
    met = list(diagram.explore())
    last, is_open = met[-1]
    if is_connected := is_open and last.last == study.target:
        met = [(triple, True) for triple in open_trail(met)]
    answer = YES if is_connected == (study.question == DEPENDENCE) else NO
    return answer, [passage(diagram, triple, is_open) for triple, is_open in met]


class CausalStructure(Task[Study, str, Kind]):
    spec = Spec(
        name="causal_structure",
        version=1,
        golden="cdeef726e6ad2213",
        summary="From a causal story, decide dependence, whether a set suffices to adjust for, or an effect's sign.",
        level_changes="Longer trails, with more places at which an open branch must be told from a blocked one.",
        grading="The label is correct or it is not.",
        trace_shows=(
            "An open trail node by node, or where every trail is blocked. For a sign, each arrow that the change "
            "passes along; that no other cause moves is checked but not shown."
        ),
        auditor="reasoning_core.audit.inference:causal_structure",
        audited_by="networkx",
        probes="reasoning_core.probes.inference.causes:CAUSAL_STRUCTURE",
        variants=VARIANTS,
        max_level=20,
        labels=tuple(f"{question} {answer}" for question in VARIANTS for answer in (YES, NO)),
    )
    problem_type = Study
    trace_rules = STEPS

    def sample(self, draw: Draw) -> Solved[Study, Kind]:
        # The questions differ much in depth, so the label keeps them even too. For a sign, yes stands for a rise.
        usual_question, wanted = draw.label.split()
        question, rungs = draw.asked(*VARIANTS) or usual_question, draw.whole(0.8 * draw.level)
        decoys = draw.whole(1.7 + 0.3 * draw.level)
        study = _told(draw, draw.in_split(lambda: Ladder(draw, question, rungs, decoys, wanted == YES).study(), shape))
        answer, steps = _proof(study)
        return Solved(study, answer, steps, range(len(steps)))

    def search(self, problem: Study) -> Search | None:
        return None if problem.question == SIGN else follow_trails(problem)

    def split_key(self, problem: Study) -> str:
        return shape(problem)

    def variants_of(self, problem: Study) -> Sequence[str]:
        return [problem.question]

    def answer_type_of(self, problem: Study) -> AnswerType[str]:
        return DIRECTION if problem.question == SIGN else TRUTH

    def facts(self, problem: Study) -> Facts:
        return DiagramFacts(problem)

    def word(self, problem: Study, say: Say) -> str:
        quantity, story = SETTINGS[problem.setting]["quantity"].format, []
        for arrow in problem.arrows:
            forms = FORMS["unsigned" if problem.question != SIGN else "lowers" if arrow.lowers else "raises"]
            story.append(capitalised(forms[arrow.form].format(quantity(arrow.cause), quantity(arrow.effect))))
        question = say(
            PHRASES[problem.question],
            source=quantity(problem.source),
            target=quantity(problem.target),
            given=in_words(list(map(quantity, problem.given))),
        )
        return say(PHRASES["causes_frame"], story=" ".join(story), question=question)


TASK = CausalStructure()
