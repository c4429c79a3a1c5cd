"""Probes of `defeasible_deduction` and `abduction`."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Probe, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.inference.defaults import FALSE, TRUE, UNKNOWN, Default, Reasoner, Theory
from reasoning_core.tasks.inference.missing_facts import Gap, Rule
from reasoning_core.tasks.inference.traits import TRAITS, is_denial, opposite, trait_of


def _renaming(rng: Rng) -> Callable[[str], str]:
    """From a quality, or a claim of one, to the same with another trait."""
    others = dict(zip(TRAITS, rng.shuffled(TRAITS), strict=True))

    def renamed(text: str) -> str:
        trait = trait_of(text.rpartition(" is ")[2])
        return text.removesuffix(trait) + others.get(trait, trait)

    return renamed


def _links(theory: Theory) -> list[list[Default]]:
    """The rules on each trait, from the statement's backwards."""
    links, traits = [], {trait_of(theory.statement)}
    while rules := [rule for rule in theory.rules if trait_of(rule.conclusion) in traits]:
        links.append(rules)
        traits = {trait_of(part) for rule in rules for part in (*rule.conditions, rule.exception)}
    return links


def _counts(theory: Theory, rules: Sequence[Default]) -> list[float]:
    winners = [theory.rules[high - 1] for high, _ in theory.priorities]
    counts: list[float] = []
    for denies in (False, True):
        side = [rule for rule in rules if is_denial(rule.conclusion) == denies]
        counts += [len(side), sum(rule in winners for rule in side), sum(bool(rule.exception) for rule in side)]
        counts += [sum(rule.conditions[0] in theory.facts for rule in side)]
        counts += [sum(is_denial(rule.conditions[0]) for rule in side), sum(is_denial(rule.exception) for rule in side)]
    return counts


def _theory_features(theory: Theory) -> list[float]:
    facts = [len(theory.facts), sum(map(is_denial, theory.facts)), is_denial(theory.statement)]
    return [*facts, *_counts(theory, theory.rules), *_counts(theory, _links(theory)[0])]


def _majority(theory: Theory) -> str:
    conclusions = [rule.conclusion for rule in theory.rules]
    lead = conclusions.count(theory.statement) - conclusions.count(opposite(theory.statement))
    return TRUE if lead > 0 else FALSE if lead < 0 else UNKNOWN


def _without_priorities(theory: Theory) -> str | None:
    return Reasoner(replace(theory, priorities=())).verdict() if theory.priorities else None


def _without_exceptions(theory: Theory) -> str | None:
    rules = tuple([replace(rule, exception="") for rule in theory.rules])
    return Reasoner(replace(theory, rules=rules)).verdict() if rules != theory.rules else None


def _first_rule_wins(theory: Theory) -> str:
    numbers = range(1, len(theory.rules) + 1)
    return Reasoner(replace(theory, priorities=tuple([(a, b) for a in numbers for b in numbers if a < b]))).verdict()


def _open_means_not(theory: Theory) -> str:
    """Take a denial to hold wherever its trait is not established."""
    holds = set(theory.facts)
    for link in reversed(_links(theory)):
        trait = trait_of(link[0].conclusion)
        parts = {trait_of(part) for rule in link for part in (*rule.conditions, rule.exception) if part}
        facts = (*holds, *[opposite(part) for part in parts - holds])
        rules = tuple([rule if rule in link else replace(rule, conclusion="elsewhere") for rule in theory.rules])
        verdict = Reasoner(replace(theory, facts=facts, rules=rules, statement=trait)).verdict()
        holds.update({TRUE: [trait], FALSE: [opposite(trait)], UNKNOWN: []}[verdict])
    return TRUE if theory.statement in holds else FALSE if opposite(theory.statement) in holds else UNKNOWN


def _facts_on_trust(theory: Theory) -> str:
    """Let no fact that several rules rest on keep a rule from applying."""
    idle = {fact for fact in theory.facts if sum(rule.conditions == (fact,) for rule in theory.rules) > 1}
    rules = [
        replace(
            rule,
            conditions=tuple([opposite(part) if opposite(part) in idle else part for part in rule.conditions]),
            exception="" if rule.exception in idle else rule.exception,
        )
        for rule in theory.rules
    ]
    return Reasoner(replace(theory, rules=tuple(rules))).verdict()


def _last_links(count: int) -> Probe[Theory]:
    """Reason properly over the last links, and take whatever earlier rules conclude as open."""

    def answer(theory: Theory) -> str:
        kept = [rule for link in _links(theory)[:count] for rule in link]
        rules = [rule if rule in kept else replace(rule, conclusion="elsewhere") for rule in theory.rules]
        return Reasoner(replace(theory, rules=tuple(rules))).verdict()

    return answer


def _disguised_theory(theory: Theory, rng: Rng) -> Theory:
    renamed, order = _renaming(rng), rng.shuffled(range(1, len(theory.rules) + 1))
    rules = [
        Default(tuple(map(renamed, rule.conditions))[::-1], renamed(rule.conclusion), renamed(rule.exception))
        for rule in [theory.rules[number - 1] for number in order]
    ]
    priorities = tuple([(order.index(high) + 1, order.index(low) + 1) for high, low in theory.priorities])
    facts = tuple(rng.shuffled(list(map(renamed, theory.facts))))
    return Theory("Zed", facts, tuple(rules), priorities, renamed(theory.statement), theory.variant)


def _theory_structure(theory: Theory) -> Hashable:
    winners = [theory.rules[high - 1] for high, _ in theory.priorities]

    def role(quality: str) -> tuple[bool, ...]:
        return bool(quality), is_denial(quality), quality in theory.facts, opposite(quality) in theory.facts

    def form(rule: Default) -> str:
        return f"{sorted(map(role, rule.conditions))}{role(rule.exception)}{role(rule.conclusion)}{rule in winners}"

    return tuple([tuple(sorted(map(form, link))) for link in _links(theory)])


DEFEASIBLE_DEDUCTION = Probes[Theory](
    fingerprints={"the side with more rules": _majority, "counts of signs and ranks": Boosting(_theory_features)},
    weak_solvers={
        "priorities ignored": _without_priorities,
        "exceptions ignored": _without_exceptions,
        "the first rule wins": _first_rule_wins,
        "open taken for denied": _open_means_not,
        "common facts stop no rule": _facts_on_trust,
        "the last link": _last_links(1),
        "the last four links": _last_links(4),
    },
    disguised=_disguised_theory,
    structure=_theory_structure,
)


def _best_offer(score: Callable[[Gap, str], float]) -> Probe[Gap]:
    return lambda gap: max(gap.offers, key=lambda offer: score(gap, offer))


def _mentions(gap: Gap, offer: str) -> float:
    name, _, quality = offer.partition(" is ")
    return sum(quality in rule.conditions for rule in gap.rules) + sum(name in fact for fact in gap.facts)


def _first_mention(gap: Gap, offer: str) -> float:
    return -next(place for place, rule in enumerate(gap.rules) if offer.partition(" is ")[2] in rule.conditions)


def _working_back(trusted: Callable[[Gap, str, int], bool]) -> Probe[Gap]:
    """Count the ways back to each offer, taking on trust the side conditions that `trusted` picks at each depth."""

    def answer(gap: Gap) -> str:
        obtainable, ways, depth = gap.obtainable().difference(gap.facts), Counter([gap.statement]), 0
        concluded = {rule.conclusion for rule in gap.rules}
        while any(goal.partition(" is ")[2] in concluded for goal in ways):
            earlier: Counter[str] = Counter()
            for goal, count in ways.items():
                for needs in (needs for rule in gap.rules for needs in gap.uses(rule, goal)):
                    sides = [claim for claim in needs if claim not in obtainable]
                    if len(sides) < len(needs) and all(c in gap.facts or trusted(gap, c, depth) for c in sides):
                        earlier.update(dict.fromkeys(obtainable.intersection(needs), count))
            ways, depth = earlier, depth + 1
        return max(gap.offers, key=ways.__getitem__)

    return answer


def _denial(claim: str) -> str:
    name, _, quality = claim.partition(" is ")
    return f"{name} is {opposite(quality)}"


def _is_said_of_anyone(gap: Gap, claim: str, depth: int) -> bool:
    """With only one person that would be the whole method, so then every claim is trusted."""
    people, quality = gap.people(), claim.partition(" is ")[2]
    return len(people) == 1 or any(f"{name} is {quality}" in gap.facts for name in people)


@lru_cache(maxsize=1)
def _deepest_sides(gap: Gap) -> set[str]:
    """The conditions, for anyone, of the first rules after the offers that have side conditions."""
    reached = {offer.partition(" is ")[2] for offer in gap.offers}
    while len((rules := [rule for rule in gap.rules if reached.intersection(rule.conditions)])[0].conditions) == 1:
        reached = {rule.conclusion for rule in rules}
    return {f"{name} is {quality}" for name in gap.people() for rule in rules for quality in rule.conditions}


def _disguised_gap(gap: Gap, rng: Rng) -> Gap:
    renamed = _renaming(rng)

    def mixed(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(rng.shuffled(list(map(renamed, texts))))

    rules = [
        replace(rule, conditions=mixed(rule.conditions), conclusion=renamed(rule.conclusion)) for rule in gap.rules
    ]
    return Gap(mixed(gap.facts), tuple(rng.shuffled(rules)), renamed(gap.statement), mixed(gap.offers))


def _gap_structure(gap: Gap) -> Hashable:
    subject, _, conclusion = gap.statement.partition(" is ")

    def way(rule: Rule) -> str:
        return f"{sorted(map(form, rule.conditions))}{bool(rule.verb)}{rule.done_by_other}"

    def form(quality: str) -> str:
        stated = [f"{subject} is {side}" in gap.facts for side in (quality, opposite(quality))]
        return f"{is_denial(quality)}{stated}{sorted(way(rule) for rule in gap.rules if rule.conclusion == quality)}"

    return form(conclusion)


ABDUCTION = Probes[Gap](
    fingerprints={
        "the first offer": lambda gap: gap.offers[0],
        "the most mentioned": _best_offer(_mentions),
        "the first mentioned": _best_offer(_first_mention),
        "the statement's sign": _best_offer(lambda gap, offer: (" not " in offer) == (" not " in gap.statement)),
        "side conditions ignored": _working_back(lambda gap, claim, depth: " is " in claim),
    },
    weak_solvers={
        "only the last three layers checked": _working_back(lambda gap, claim, depth: depth > 2),
        "the gate unchecked": _working_back(lambda gap, claim, depth: depth == 0),
        "only the gate and relations checked": _working_back(lambda gap, claim, depth: depth > 0 and " is " in claim),
        "relations unchecked": _working_back(lambda gap, claim, depth: " is " not in claim or len(gap.people()) == 1),
        "the deepest switch unchecked": _working_back(lambda gap, claim, depth: claim in _deepest_sides(gap)),
        "affirmations taken on trust": _working_back(
            lambda gap, claim, depth: " is " in claim and " not " not in claim
        ),
        "negation ignored": _working_back(lambda gap, claim, depth: _denial(claim) in gap.facts),
        "whose trait it is ignored": _working_back(_is_said_of_anyone),
        "denials taken on trust": _working_back(lambda gap, claim, depth: " not " in claim),
    },
    disguised=_disguised_gap,
    structure=_gap_structure,
)
