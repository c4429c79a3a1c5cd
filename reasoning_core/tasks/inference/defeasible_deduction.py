"""Decide a statement from defaults, exceptions and priorities.

A trait is affirmed, denied or open. The theory is a chain of traits, and each link is a small dispute that maps the
three states of one trait onto the three of the next, by a permutation drawn evenly. So every link counts, and no part
of the chain says anything about the answer. The label decides only the state of the first trait.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, permutations, product
from typing import NamedTuple

from reasoning_core.core.answer_types import Label
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kind
from reasoning_core.core.rng import Rng
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.kits.names.people import FIRST_NAMES
from reasoning_core.tasks.inference.common import PHRASES, STORIES
from reasoning_core.tasks.inference.defaults import LABELS, STEPS, Default, Reasoner, Theory
from reasoning_core.tasks.inference.facts import DefaultFacts
from reasoning_core.tasks.inference.traits import TRAITS, is_denial, opposite, signed, trait_of

EXCEPTIONS, PRIORITIES, MIXED = VARIANTS = ("exceptions", "priorities", "mixed")
AFFIRMED, DENIED, OPEN = STATES = (0, 1, 2)
FORMS, PRIORITY_FORMS = STORIES["defaults"], STORIES["priorities"]
KEY_LINKS = 3
SHORT_TRAITS = [trait for trait in TRAITS if len(trait) < 7]

Ranking = tuple[tuple[int, int], ...]
"""The positions of a rule and of one that it overrides."""


class Pattern(NamedTuple):
    """A rule from one trait to the next. None stands for no such part."""

    needs: int | None
    unless: int | None
    gives: int

    def applies(self, state: int) -> bool:
        return self.needs in (None, state) and self.unless != state


class Dispute(NamedTuple):
    patterns: tuple[Pattern, ...]
    ranking: Ranking

    def outcome(self, state: int) -> int | None:
        """The next trait's state, or None if two rules on one side apply."""
        sides = [
            [place for place, rule in enumerate(self.patterns) if rule.gives == side and rule.applies(state)]
            for side in (AFFIRMED, DENIED)
        ]
        if any(len(side) > 1 for side in sides):
            return None
        for side, (own, rival) in enumerate(permutations(sides)):
            if own and (not rival or (own[0], rival[0]) in self.ranking):
                return side
        return OPEN


@cache
def disputes(variant: str) -> list[list[Dispute]]:
    """For each permutation of the states, the disputes of two or three rules that perform it."""
    sides = (AFFIRMED, DENIED)
    patterns = [Pattern(needs, None, gives) for needs in (None, *sides) for gives in sides]
    if variant != PRIORITIES:
        patterns += [Pattern(None, unless, gives) for unless in sides for gives in sides]
    found: dict[tuple[int | None, ...], list[Dispute]] = {order: [] for order in permutations(STATES)}
    for rules in (*combinations(patterns, 2), *combinations(patterns, 3)):
        rivals = [(a, b) for a, b in combinations(range(len(rules)), 2) if rules[a].gives != rules[b].gives]
        orders = [[(), ((a, b),), ((b, a),)] for a, b in rivals if variant != EXCEPTIONS]
        for ranked in product(*orders):
            dispute = Dispute(rules, sum(ranked, ()))
            if len(dispute.ranking) < 2 and (order := tuple(map(dispute.outcome, STATES))) in found:
                found[order].append(dispute)
    return list(found.values())


class Link(NamedTuple):
    dispute: Dispute
    rules: list[Default]
    """Those of the dispute, and perhaps one that the facts keep from applying."""
    priorities: list[tuple[Default, Default]]


def draw_link(rng: Rng, variant: str, source: str, target: str, facts: Sequence[str], decoy_share: float) -> Link:
    dispute = rng.choice(rng.choice(disputes(variant)))
    tested, given = (source, opposite(source)), (target, opposite(target))
    rules = []
    for needs, unless, gives in dispute.patterns:
        fact = rng.choice(facts)
        conditions = (fact,) if needs is None else (tested[needs], fact) if rng.chance(0.1) else (tested[needs],)
        rules.append(Default(conditions, given[gives], "" if unless is None else tested[unless]))
    priorities = [(rules[high], rules[low]) for high, low in dispute.ranking]
    if rng.chance(decoy_share):
        rival, fact = rng.choice(rules), rng.choice(facts)
        if variant != PRIORITIES and rng.chance(0.5):
            rules.append(Default((rng.choice(tested),), opposite(rival.conclusion), fact))
        else:
            rules.append(Default((opposite(fact),), opposite(rival.conclusion)))
        if variant != EXCEPTIONS and rng.chance(0.5):
            priorities.append((rules[-1], rival))
    return Link(dispute, rules, priorities)


def shape(rules: Sequence[Default], priorities: Sequence[tuple[Default, Default]], trait: str, links: int) -> str:
    """The signs, exceptions and ranks of the rules in the last few links before a trait, without their words."""
    winners, marks = [high for high, _ in priorities], []
    traits = {trait}
    for _ in range(links):
        layer = [rule for rule in rules if trait_of(rule.conclusion) in traits]
        marks.append(
            sorted(
                [
                    f"{is_denial(rule.conclusion):d}{sorted(map(is_denial, rule.conditions))}"
                    f"{rule.exception and is_denial(rule.exception)}{rule in winners:d}"
                    for rule in layer
                ]
            )
        )
        traits = {trait_of(part) for rule in layer for part in (*rule.conditions, rule.exception)}
    return str(marks)


def _joined(links: Sequence[Link]) -> tuple[list[Default], list[tuple[Default, Default]]]:
    return [rule for link in links for rule in link.rules], [pair for link in links for pair in link.priorities]


def _sentence(rule: Default, form: int) -> str:
    exception = rule.exception and f", unless {rule.exception}"
    # Denials come last, so that a "not" clearly covers one trait.
    conditions = " and ".join(sorted(rule.conditions, key=is_denial))
    return f"{FORMS[form].format(conditions, rule.conclusion)}{exception}."


class DefeasibleDeduction(Task[Theory, str, Kind]):
    spec = Spec(
        name="defeasible_deduction",
        version=1,
        golden="c1d32538cebed40d",
        summary="Decide whether a statement, its negation or neither is established by defaults that may conflict.",
        level_changes="A longer chain of disputed traits, with more facts and more rules that do not apply.",
        grading="The label is correct or it is not.",
        trace_shows="Whether each rule on the way applies, and how each trait's rules are weighed.",
        auditor="reasoning_core.audit.inference:defeasible_deduction",
        audited_by="clingo",
        probes="reasoning_core.probes.inference.rules:DEFEASIBLE_DEDUCTION",
        variants=VARIANTS,
        max_level=20,
        labels=LABELS,
        choices=LABELS,
    )
    problem_type = Theory
    answer_type = Label(*LABELS)
    trace_rules = STEPS

    def sample(self, draw: Draw) -> Solved[Theory, Kind]:
        variant, length = draw.pick(*VARIANTS), draw.whole(3.35 + 1.5 * draw.level)
        count = length + 2 + draw.whole(1 + draw.level / 2)
        spare, *traits = draw.sample(SHORT_TRAITS if draw.level < 1 else TRAITS, count)
        # The chain runs backwards, from the statement's trait.
        chain, facts = traits[: length + 1], [signed(trait, draw) for trait in traits[length + 1 :]]
        decoy_share = min(draw.level / 8, 0.75)

        def link(place: int) -> Link:
            return draw_link(draw, variant, chain[place + 1], chain[place], facts, decoy_share)

        links = draw.in_split(
            lambda: list(map(link, range(KEY_LINKS))), lambda last: shape(*_joined(last), chain[0], KEY_LINKS)
        )
        links += map(link, range(KEY_LINKS, length))
        statement, state = signed(chain[0], draw, 0.3), LABELS.index(draw.label)
        if is_denial(statement) and state != OPEN:
            state = 1 - state
        for dispute, _, _ in links:
            state = next(earlier for earlier in STATES if dispute.outcome(earlier) == state)
        # An open trait has an idle fact in its place, so that counting facts tells nothing.
        start = (chain[-1], opposite(chain[-1]), signed(spare, draw))[state]
        rules, priorities = _joined(links)
        draw.shuffle(rules)
        numbers = {rule: number for number, rule in enumerate(rules, 1)}
        ranked = tuple(sorted([(numbers[high], numbers[low]) for high, low in priorities]))
        name, stated = draw.choice(FIRST_NAMES), tuple(draw.shuffled([*facts, start]))
        theory = Theory(name, stated, tuple(rules), ranked, statement, variant, draw.below(len(FORMS)))
        reasoner = Reasoner(theory)
        return Solved(theory, reasoner.verdict(), reasoner.steps)

    def split_key(self, problem: Theory) -> str:
        priorities = [(problem.rules[high - 1], problem.rules[low - 1]) for high, low in problem.priorities]
        return shape(problem.rules, priorities, trait_of(problem.statement), KEY_LINKS)

    def variants_of(self, problem: Theory) -> list[str]:
        return [problem.variant]

    def facts(self, problem: Theory) -> Facts:
        return DefaultFacts(problem)

    def word(self, problem: Theory, say: Say) -> str:
        lines = [f"{number}. {_sentence(rule, problem.form)}" for number, rule in enumerate(problem.rules, 1)]
        if problem.priorities:
            ranks = [PRIORITY_FORMS[problem.form].format(high, low) for high, low in problem.priorities]
            lines.append(" ".join(ranks))
        has_exceptions = any(rule.exception for rule in problem.rules)
        applying = say(PHRASES["applies_unless" if has_exceptions else "applies"])
        return say(
            PHRASES["defaults_frame"],
            facts=" ".join([f"{problem.claim(fact)}." for fact in problem.facts]),
            rules="\n".join(lines),
            meaning=f"{applying} {say(PHRASES['ranked_clash' if problem.priorities else 'clash'])}",
            statement=problem.claim(problem.statement),
        )


TASK = DefeasibleDeduction()
