"""Choose the missing fact, of those offered, that makes a statement follow.

Rules form parallel tracks, and every offer starts a full-length derivation along them. Each layer moves a derivation
to another track or another person, one to one. The last is a gate, with a rule from each track to the statement, of
which the facts open one. Each offer leads to one rule of the gate, so all of them look alike. From level 1 a switch has
a rule from every track to every track, so a reader who skips one switch knows nothing of the answer.
"""

from collections.abc import Iterator, Sequence

from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kind
from reasoning_core.core.rng import Rng
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.kits.names.people import FIRST_NAMES
from reasoning_core.kits.names.words import THIRD_PERSON_VERBS
from reasoning_core.tasks.inference.common import PHRASES, STORIES
from reasoning_core.tasks.inference.facts import GapFacts
from reasoning_core.tasks.inference.missing_facts import STEPS, Gap, OfferedFact, Reduce, Rule, work_back
from reasoning_core.tasks.inference.traits import TRAITS, all_of, is_denial, opposite, signed

PROPERTIES, RELATIONS = VARIANTS = ("properties", "relations")
PLAIN, SWITCH, HANDOVER = "plain", "switch", "handover"
FORMS = STORIES["rules"]
DENIED_SHARE = 0.35
PEOPLE = 3


class Tracks:
    """Grows backwards from the statement, which is about the first of `people`."""

    def __init__(self, rng: Rng, people: Sequence[str], traits: Sequence[str], width: int, turns: int) -> None:
        self._rng, self._people, self._traits, self._turns = rng, people, iter(traits), turns
        self.rules: list[Rule] = []
        self.facts: list[str] = []
        self.conclusion = self._fresh()
        self.starts = [self._fresh() for _ in range(width)]
        """The quality at which each track begins so far."""
        self.person = people[0]
        """Whom the tracks are about where they begin so far."""
        for track, start in enumerate(self.starts):
            sides = [self._fresh() for _ in range(1 + rng.chance(0.3))]
            self._add([start, *sides], self.conclusion)
            # Only the first track's rule has all that it needs. The others each have a condition denied or unstated.
            held = sides if track == 0 else sides[1:] + [opposite(sides[0])] * rng.chance(0.6)
            self.facts += [f"{people[0]} is {quality}" for quality in held]

    def _fresh(self) -> str:
        return signed(next(self._traits), self._rng, DENIED_SHARE)

    def _add(self, conditions: list[str], conclusion: str, verb: str = "", done_by_other: bool = False) -> None:
        self._rng.shuffle(conditions)
        self.rules.append(Rule(tuple(conditions), conclusion, verb, done_by_other))

    def extend(self, kind: str, verbs: Iterator[str]) -> "Tracks":
        targets, self.starts = self._rng.shuffled(self.starts), [self._fresh() for _ in self.starts]
        if kind == SWITCH:
            self._switch(targets)
        elif kind == HANDOVER:
            self._hand_over(targets, next(verbs))
        else:
            for start, target in zip(self.starts, targets, strict=True):
                self._add([start], target)
        return self

    def _switch(self, targets: Sequence[str]) -> None:
        """Each side condition turns the tracks by a different number of places, and each person meets just one."""
        test = self._fresh()
        sides = self._rng.shuffled([test, opposite(test), *[self._fresh() for _ in range(self._turns - 2)]])
        for turn, side in enumerate(sides):
            for track, start in enumerate(self.starts):
                self._add([start, side], targets[track - turn])
        people = self._rng.shuffled(self._people)
        self.facts += [f"{name} is {sides[place % len(sides)]}" for place, name in enumerate(people)]

    def _hand_over(self, targets: Sequence[str], verb: str) -> None:
        """All tracks move to the same neighbour in a ring, so that a wrong turn still ends at an offer."""
        ring, done_by_other = self._rng.shuffled(self._people), self._rng.chance(0.5)
        for start, target in zip(self.starts, targets, strict=True):
            self._add([start], target, verb, done_by_other)
        self.facts += [f"{ring[place - 1]} {verb} {name}" for place, name in enumerate(ring)]
        self.person = ring[(ring.index(self.person) + (-1 if done_by_other else 1)) % len(ring)]


def shape(rules: Sequence[Rule], facts: Sequence[str], statement: str) -> str:
    """The signs and forms of the last two layers of rules, and which of the gate's conditions are stated."""
    subject, _, conclusion = statement.partition(" is ")

    def form(quality: str) -> str:
        ways = [
            f"{sorted(map(is_denial, rule.conditions))}{bool(rule.verb):d}{rule.done_by_other:d}"
            for rule in rules
            if rule.conclusion == quality
        ]
        stated = [f"{subject} is {side}" in facts for side in (quality, opposite(quality))]
        return f"{is_denial(quality):d}{stated}{sorted(ways)}"

    gate = [sorted(map(form, rule.conditions)) for rule in rules if rule.conclusion == conclusion]
    return f"{is_denial(conclusion):d}{sorted(gate)}"


def _layers(rng: Rng, count: int, variant: str) -> list[str]:
    """Handovers and switches alternate, so that each handover decides whose trait turns the next switch."""
    if variant == RELATIONS:
        return [SWITCH if place % 2 else HANDOVER for place in range(count)]
    return rng.shuffled([PLAIN if place % 3 == 1 else SWITCH for place in range(count)])


def _sentence(rule: Rule, form: int) -> str:
    forms = FORMS["plain" if not rule.verb else "done_by_other" if rule.done_by_other else "done_to_other"]
    return f"{forms[form].format(all_of(rule.conditions), rule.conclusion, rule.verb)}."


class Abduction(Task[Gap, str, Kind]):
    spec = Spec(
        name="abduction",
        version=1,
        golden="2595a3182c8d809b",
        summary="Choose the one offered fact that, added to the facts and rules, makes a statement follow.",
        level_changes="More layers of rules between the missing fact and the statement.",
        grading="The fact is correct or it is not.",
        trace_shows=(
            "Each use of a rule, from the statement back to the missing fact. That no other offer would do is "
            "guaranteed by construction, and not shown."
        ),
        auditor="reasoning_core.audit.inference:abduction",
        audited_by="clingo",
        probes="reasoning_core.probes.inference.rules:ABDUCTION",
        variants=VARIANTS,
        max_level=20,
    )
    problem_type = Gap
    answer_type = OfferedFact()
    trace_rules = STEPS

    def sample(self, draw: Draw) -> Solved[Gap, Kind]:
        variant = draw.pick(*VARIANTS)
        # Level 0's switches have two turns, to keep its prompts short.
        turns = min(draw.whole(2 + draw.level), 3)
        size, width = (PEOPLE, turns) if variant == RELATIONS else (1, 3)
        # Past level 5 the layers come more slowly, so that the traits last.
        first, *others = layers = _layers(draw, draw.whole(1 + 0.9 * (draw.level + min(draw.level, 5))), variant)
        people, verbs = draw.sample(FIRST_NAMES, size), draw.sample(THIRD_PERSON_VERBS, len(others) // 2 + 1)
        traits = draw.sample(TRAITS, 1 + width * (3 + len(layers)) + (turns - 1) * layers.count(SWITCH))
        tracks = draw.in_split(
            lambda: Tracks(draw, people, traits, width, turns).extend(first, iter(verbs)),
            lambda last: shape(last.rules, last.facts, f"{people[0]} is {last.conclusion}"),
        )
        unused_verbs = iter(verbs[1:])
        for kind in others:
            tracks.extend(kind, unused_verbs)
        offers = draw.shuffled([f"{tracks.person} is {start}" for start in tracks.starts])
        facts, rules = tuple(draw.shuffled(tracks.facts)), tuple(draw.shuffled(tracks.rules))
        statement, form = f"{people[0]} is {tracks.conclusion}", draw.below(len(FORMS["plain"]))
        gap = Gap(facts, rules, statement, tuple(offers), form)
        steps = [step for step in work_back(gap) if isinstance(step, Reduce)]
        return Solved(gap, steps[-1].wanted, steps, range(len(steps)))

    def search(self, problem: Gap) -> Search:
        return work_back(problem)

    def split_key(self, problem: Gap) -> str:
        return shape(problem.rules, problem.facts, problem.statement)

    def variants_of(self, problem: Gap) -> list[str]:
        return [RELATIONS if any(rule.verb for rule in problem.rules) else PROPERTIES]

    def candidates(self, problem: Gap) -> Sequence[str]:
        return problem.offers

    def facts(self, problem: Gap) -> Facts:
        return GapFacts(problem)

    def word(self, problem: Gap, say: Say) -> str:
        return say(
            PHRASES["abduction_frame"],
            facts=" ".join([f"{fact}." for fact in problem.facts]),
            rules="\n".join(
                [f"{number}. {_sentence(rule, problem.form)}" for number, rule in enumerate(problem.rules, 1)]
            ),
            statement=problem.statement,
            offers="\n".join([f"- {offer}" for offer in problem.offers]),
        )


TASK = Abduction()
