"""Say whether a statement about two events must, may or cannot hold, given how others lie in time.

The events form two strands. Each stage joins both strands to both of their next events, each time through an event
in between. Two of these four bridges carry the order of time forward and two do not, so the facts alone, and either
event of the statement alone, look the same whatever the answer is.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple, cast, get_args

from reasoning_core.core.answer_types import Label
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.names.people import FIRST_NAMES, GIVEN_NAMES, SHORT_NAMES
from reasoning_core.tasks.space.interval_steps import RULES, search, solve
from reasoning_core.tasks.space.intervals import (
    COMPLETE_RELATIONS,
    SIDES,
    Moment,
    Question,
    Schedule,
    Timing,
    links_of,
    onward,
)
from reasoning_core.tasks.space.stories import FORMS, STORIES
from reasoning_core.tasks.space.timing_facts import TimingFacts

PHRASES = read_phrases(__file__)
QUESTIONS: tuple[Question, ...] = get_args(Question)
ALL_NAMES = sorted({*FIRST_NAMES, *SHORT_NAMES, *filter(str.isascii, GIVEN_NAMES)})
EVENTS_IN_A_STAGE = 6


class Tie(NamedTuple):
    """A relation of one event to the next along a strand, or of the next to it."""

    relation: str
    backward: bool = False

    def between(self, event: str, following: str, form: int = 0) -> Timing:
        first, second = (following, event) if self.backward else (event, following)
        return Timing(first, self.relation, second, form)


class Bridge(NamedTuple):
    inward: Tie
    outward: Tie


class Bridges(NamedTuple):
    carrying: list[Bridge]
    broken: list[Bridge]


class Statements(NamedTuple):
    forced: Tie
    excluded: tuple[Tie, ...]


# By the sides that carry the order at a strand's first and last event: what a whole strand forces, and what it rules
# out. Nothing else that the bridges give tells for or against these.
STATEMENTS = {
    ("start", "start"): Statements(
        Tie("starts_first"), (Tie("starts_first", True), Tie("contains", True), Tie("opens"))
    ),
    ("end", "end"): Statements(Tie("ends_first"), (Tie("ends_first", True), Tie("contains"), Tie("closes", True))),
    ("end", "start"): Statements(Tie("precedes"), (Tie("starts_before_end", True), Tie("overlaps"), Tie("meets"))),
    ("start", "end"): Statements(Tie("starts_before_end"), (Tie("precedes", True), Tie("meets", True))),
}


def _rank(side: str, carrier: str) -> int:
    """-1, 0 or 1, for a moment that is before, at or after the one that carries the order."""
    return SIDES.index(side) - SIDES.index(carrier)


@cache
def bridges(leaving: str, entering: str) -> Bridges:
    """The bridges from one side of an event to a side of the next that order no other moments in a way that matters.

    Each comparison that they give rises in rank, or keeps its rank and goes strictly forward. So any stages fit
    together with no contradiction, and only carrying bridges lead from one carrying moment to another.
    """
    ties = [Tie(relation, backward) for relation in COMPLETE_RELATIONS for backward in (False, True)]
    ties.remove(Tie("coincides", True))
    height = {
        Moment(side, event): (_rank(side, carrier), stage)
        for stage, (event, carrier) in enumerate((("from", leaving), ("to", entering)))
        for side in SIDES
    }
    found = Bridges([], [])
    for inward, outward in product(ties, ties):
        links = links_of([inward.between("from", "middle"), outward.between("middle", "to")])
        known = [(moment, later) for moment in height for later in onward(moment, links) if later in height]
        if all(height[moment] <= height[later] for moment, later in known):
            carries = (Moment(leaving, "from"), Moment(entering, "to")) in known
            (found.carrying if carries else found.broken).append(Bridge(inward, outward))
    return found


@cache
def two_faced(side: str) -> Bridges:
    """The bridges from this side to the same side that would swap their parts if the other side carried the order."""
    own, other = (bridges(one, one) for one in (SIDES if side == SIDES[0] else SIDES[::-1]))
    return Bridges(
        [bridge for bridge in own.carrying if bridge in other.broken],
        [bridge for bridge in own.broken if bridge in other.carrying],
    )


class Plan(NamedTuple):
    facts: list[Timing]
    statement: Tie


def _plan(draw: Draw, question: Question, names: list[str]) -> Plan:
    """The strands start at the first two names, and end at the last two."""
    carriers = [draw.choice(SIDES) for _ in names[::EVENTS_IN_A_STAGE]]
    # Most stages show by themselves which bridge carries. One must not, or each could be solved by rote.
    fork = draw.below(len(carriers) - 1) if len(carriers) > 2 else None
    if fork is not None:
        carriers[fork + 1] = carriers[fork]
    facts = []
    for stage, sides in enumerate(pairwise(carriers)):
        events = names[stage * EVENTS_IN_A_STAGE :][: EVENTS_IN_A_STAGE + 2]
        starts, middles, ends = events[:2], events[2:-2], events[-2:]
        offered = two_faced(sides[0]) if stage == fork else bridges(*sides)
        carrying, broken = (draw.choice(options) for options in offered)
        for middle, (strand, next_strand) in zip(middles, product((0, 1), (0, 1)), strict=True):
            inward, outward = carrying if strand == next_strand else broken
            facts.append(inward.between(starts[strand], middle, draw.below(FORMS)))
            facts.append(outward.between(middle, ends[next_strand], draw.below(FORMS)))
    statements = STATEMENTS[carriers[0], carriers[-1]]
    return Plan(facts, statements.forced if question == "must" else draw.choice(statements.excluded))


def _key(facts: Sequence[Timing], asked: str) -> str:
    """The relation that is asked about, and the parts that each event plays."""
    parts: dict[str, list[str]] = {}
    for fact in facts:
        parts.setdefault(fact.first, []).append(fact.relation)
        parts.setdefault(fact.second, []).append(fact.relation if fact.relation == "coincides" else f"{fact.relation}'")
    return f"{asked}:{';'.join(sorted([','.join(sorted(played)) for played in parts.values()]))}"


class IntervalRelations(Task[Schedule, str, Kind]):
    spec = Spec(
        name="interval_relations",
        version=1,
        golden="683d03d22988c814",
        summary="From events that precede, meet, overlap or contain each other, say what must, may or cannot hold.",
        level_changes="More events, and a longer chain between the two that are asked about.",
        grading="yes or no.",
        trace_shows="A chain of starts and ends that decides, or every chain that could have.",
        auditor="reasoning_core.audit.space:interval_relations",
        audited_by="Z3",
        probes="reasoning_core.probes.space:INTERVAL_RELATIONS",
        variants=QUESTIONS,
        max_level=20,
        labels=tuple(f"{question} {answer}" for question in QUESTIONS for answer in ("yes", "no")),
        choices=("yes", "no"),
    )
    problem_type = Schedule
    answer_type = Label("yes", "no")
    trace_rules = RULES

    def sample(self, draw: Draw) -> Solved[Schedule, Kind]:
        usual, answer = draw.label.split()
        question = draw.asked(*QUESTIONS) or cast(Question, usual)
        size = 2 + EVENTS_IN_A_STAGE * draw.whole(1 + 0.7 * draw.level)
        names = draw.sample(SHORT_NAMES if size <= len(SHORT_NAMES) else ALL_NAMES, size)
        facts, asked = draw.in_split(
            lambda: _plan(draw, question, names), lambda plan: _key(plan.facts, plan.statement.relation)
        )
        same_strand = (answer == "yes") != (question == "may")
        statement = asked.between(names[0], names[-2] if same_strand else names[-1], draw.below(FORMS))
        nouns = draw.choice(STORIES.activities)
        activities = {name: draw.choice(nouns) for name in sorted(names)}
        return solve(Schedule(activities, tuple(draw.shuffled(facts)), question, statement))

    def split_key(self, problem: Schedule) -> str:
        return _key(problem.facts, problem.statement.relation)

    def facts(self, problem: Schedule) -> Facts:
        return TimingFacts(problem)

    def word(self, problem: Schedule, say: Say) -> str:
        events = {name: f"{name}'s {noun}" for name, noun in problem.activities.items()}

        def clause(timing: Timing) -> str:
            return STORIES.timings[timing.relation][timing.form].format(events[timing.first], events[timing.second])

        question = say(PHRASES[problem.question], statement=clause(problem.statement))
        return say(
            PHRASES["schedule"], facts="\n".join([f"{clause(fact)}." for fact in problem.facts]), question=question
        )

    def search(self, problem: Schedule) -> Search:
        return search(problem)

    def variants_of(self, problem: Schedule) -> list[str]:
        return [problem.question]


TASK = IntervalRelations()
