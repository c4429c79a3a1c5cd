"""Probes of `rule_deduction`: answers that cut a corner of the reasoning."""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from math import prod

from reasoning_core.core.probes import Boosting, Probe, Probes
from reasoning_core.core.rng import Rng, stable_hash
from reasoning_core.engines.chaining import Literal, Rule, X, Y, chain
from reasoning_core.notation.rule_english import as_sentence
from reasoning_core.tasks.rules.english import ADJECTIVES, NAMES, NOUNS, VERBS, clause, word_rule
from reasoning_core.tasks.rules.theory import FALSE, TRUE, UNKNOWN, Problem, Theory, read_problem

Score = Callable[[Theory, Literal], float]
"""How well a theory seems to support a fact."""

ALL_THE_WAY = 20
REFINEMENTS = 4

# The suite runs one probe at a time over all of a level's rows.
_read = lru_cache(maxsize=6_000)(read_problem)


def _better(score: Score) -> Probe[Problem]:
    """Choose whichever of the statement and its negation scores more."""

    def answer(problem: Problem) -> str:
        theory, statement = _read(problem)
        lead = score(theory, statement) - score(theory, statement.negated())
        return TRUE if lead > 0 else FALSE if lead < 0 else UNKNOWN

    return answer


def _best_rule(score: Callable[[Theory, list[Literal]], int]) -> Score:
    """The most that the conditions of a rule for the fact score."""

    def of_goal(theory: Theory, goal: Literal) -> int:
        rules = [(theory.rules[place], binding) for place, binding in theory.rules_for(goal)]
        needs = [[part.bound(binding).pattern() for part in rule.conditions] for rule, binding in rules]
        return max([score(theory, parts) for parts in needs], default=0)

    return of_goal


def _mentioned(theory: Theory, parts: list[Literal]) -> bool:
    words = {*theory.concluding, *(fact.predicate for fact in theory.facts)}
    return all(part.predicate in words for part in parts)


def _signed_words(depth: int) -> Score:
    """Chain signed predicates back for `depth` rules, whomever they are about."""

    def score(theory: Theory, goal: Literal) -> float:
        stated = {(fact.predicate, fact.positive) for fact in theory.facts}

        @cache
        def holds(predicate: str, positive: bool, left: int) -> bool:
            rules = [theory.rules[place] for place in theory.concluding.get(predicate, ())]
            return (predicate, positive) in stated or any(
                not left or all(holds(part.predicate, part.positive, left - 1) for part in rule.conditions)
                for rule in rules
                if rule.conclusion.positive == positive
            )

        return holds(goal.predicate, goal.positive, depth)

    return score


def _window(depth: int) -> Score:
    """Reason back properly for `depth` rules, and trust whatever some rule concludes beyond that."""

    def holds(theory: Theory, goal: Literal, left: int = depth) -> bool:
        return goal in theory.stated or any(
            not left
            or all(holds(theory, part.bound(binding).pattern(), left - 1) for part in theory.rules[place].conditions)
            for place, binding in theory.rules_for(goal)
        )

    return holds


def _share_of_routes(theory: Theory, goal: Literal) -> float:
    """Reason back without looking up a fork's property: each branch counts half."""
    stated = Counter(fact.predicate for fact in theory.facts if not fact.object)

    @cache
    def share(fact: Literal) -> float:
        if stated[fact.predicate] > 1:
            return 0.5
        total = float(fact in theory.stated)
        for place, binding in theory.rules_for(fact):
            needs = [part.bound(binding) for part in theory.rules[place].conditions]
            links = [part for part in needs if part.object and Y in (part.subject, part.object)]
            others = [name for name in theory.names for link in links if link.bound((X, name)) in theory.stated]
            other = next(iter(others), Y)
            total += prod(share(part.bound((X, other))) for part in needs if part not in links)
        return total

    return share(goal)


def _most_routes(problem: Problem) -> str:
    theory, statement = _read(problem)
    shares = {TRUE: _share_of_routes(theory, statement), FALSE: _share_of_routes(theory, statement.negated())}
    shares[UNKNOWN] = 1 - sum(shares.values())
    return max(shares, key=shares.__getitem__)


def _chained_with(changed: Callable[[Theory, Rule], Rule]) -> Probe[Problem]:
    """Chain forward with every rule changed. Where that changes none, this is the whole method, and no probe."""

    def answer(problem: Problem) -> str | None:
        theory, statement = _read(problem)
        rules = [changed(theory, rule) for rule in theory.rules]
        if rules == theory.rules:
            return None
        closure = chain(theory.facts, rules)
        lead = (statement in closure) - (statement.negated() in closure)
        return TRUE if lead > 0 else FALSE if lead < 0 else UNKNOWN

    return answer


def _always_with_the_property(theory: Theory, rule: Rule) -> Rule:
    """Assume that everyone has each property that is stated with both signs."""
    stated = Counter(fact.predicate for fact in theory.facts if not fact.object)
    kept = [part for part in rule.conditions if stated[part.predicate] < 2 or not part.positive]
    negative = [part for part in kept if stated[part.predicate] > 1]
    return Rule((*kept, *[part.negated() for part in negative]), rule.conclusion)


def _without_handover(theory: Theory, rule: Rule) -> Rule:
    """Leave out the relation, and take the other party for the subject."""
    kept = [part.bound((X, X)) for part in rule.conditions if {part.subject, part.object} != {X, Y}]
    return Rule(tuple(kept), rule.conclusion)


def _counts(problem: Problem) -> list[float]:
    theory, statement = _read(problem)
    own = [fact for fact in theory.facts if fact.subject == statement.subject]
    counts: list[float] = [statement.positive, bool(statement.object), len(theory.facts), len(theory.rules), len(own)]
    counts += [sum(fact.positive for fact in own), sum(part.positive for part in theory.literals)]
    for goal in (statement, statement.negated()):
        words = {goal.predicate: goal.positive}
        for _ in range(2):
            rules = [rule for rule in theory.rules if words.get(rule.conclusion.predicate) == rule.conclusion.positive]
            words = {part.predicate: part.positive for rule in rules for part in rule.conditions}
            met = [place for place, fact in enumerate(theory.facts) if fact.predicate in words]
            counts += [len(words), sum(words.values()), sum(met), sum(fact.predicate in words for fact in own)]
    return counts


def _disguised(problem: Problem, rng: Rng) -> Problem:
    theory, statement = _read(problem)
    new: dict[str, str] = {}
    for words in (ADJECTIVES + NOUNS, VERBS, NAMES):
        new |= zip(words, rng.shuffled(words), strict=True)

    def renamed(old: Literal) -> Literal:
        subject, other = new.get(old.subject, old.subject), new.get(old.object, old.object)
        return Literal(new[old.predicate], subject, other, old.positive)

    sentences = [as_sentence(clause(renamed(fact))) for fact in theory.facts]
    for rule in theory.rules:
        # `word_rule` takes a relation between the two variables as the first condition.
        conditions = sorted(map(renamed, rule.conditions), key=lambda part: not part.object)
        sentences.append(word_rule(Rule(tuple(conditions), renamed(rule.conclusion)), rng))
    return Problem(tuple(rng.shuffled(sentences)), as_sentence(clause(renamed(statement))), problem.variant)


def _structure(problem: Problem) -> Hashable:
    """Colour refinement: each word is described by the sentences that it is in, and those by their words."""
    theory, statement = _read(problem)
    sentences = [[("statement", statement)], *[[("fact", fact)] for fact in theory.facts]]
    sentences += [[("then", rule.conclusion), *[("if", part) for part in rule.conditions]] for rule in theory.rules]
    colours: dict[str, object] = {X: X, Y: Y, "": ""}
    for _ in range(REFINEMENTS):
        uses: dict[str, list[str]] = {}
        described = []
        for sentence in sentences:
            parts = [(f"{role}{part.positive}", (part.predicate, part.subject, part.object)) for role, part in sentence]
            described.append(str(sorted(f"{role}{list(map(colours.get, words))}" for role, words in parts)))
            for role, words in parts:
                for place, word in enumerate(words):
                    uses.setdefault(word, []).append(f"{role}{place}{described[-1]}")
        colours = {word: stable_hash(str(sorted(found))) for word, found in uses.items()} | {X: X, Y: Y, "": ""}
    return stable_hash(str(sorted(described)))


RULE_DEDUCTION = Probes[Problem](
    fingerprints={
        "the last rule about the statement": _better(
            lambda theory, goal: max(dict(theory.rules_for(goal)), default=-1)
        ),
        "the rule whose conditions are mentioned elsewhere": _better(_best_rule(_mentioned)),
        "the rule with no dead end one step back": _better(
            _best_rule(lambda theory, parts: not any(map(theory.is_dead_end, parts)))
        ),
        "the rule with more conditions stated": _better(
            _best_rule(lambda theory, parts: sum(part in theory.stated for part in parts))
        ),
        "the statement's sign": _better(lambda _, goal: goal.positive),
        "signed words, two rules back": _better(_signed_words(2)),
        "signed words, with names ignored": _better(_signed_words(ALL_THE_WAY)),
        "counts of signs and facts": Boosting(_counts),
    },
    weak_solvers={
        "three rules back": _better(_window(3)),
        "the same branch at every fork": _chained_with(_always_with_the_property),
        "the answer that most branches lead to": _most_routes,
        "no handover along a relation": _chained_with(_without_handover),
    },
    disguised=_disguised,
    structure=_structure,
)
