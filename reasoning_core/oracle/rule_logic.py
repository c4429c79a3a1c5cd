"""Whether sentences of rule English follow from others: by chaining where that shows it, and else by Z3."""

from collections.abc import Iterable, Sequence

from reasoning_core.core.errors import Refuted, Skipped
from reasoning_core.engines import entailment
from reasoning_core.engines.chaining import Closure, Facts, Literal, X, Y, chain, contradiction
from reasoning_core.engines.formulas import Apply, Connective, Formula, Variable, closure, conjunction, negation
from reasoning_core.notation.rule_syntax import Meaning

MOST_RULES_TRIED = 4


def literals(meanings: Iterable[Meaning]) -> list[Literal]:
    found: list[Literal] = []
    for facts, rules in meanings:
        found += [*facts, *(part for rule in rules for part in (*rule.conditions, rule.conclusion))]
    return found


def _atom(literal: Literal) -> Formula:
    names = filter(None, (literal.subject, literal.object))
    terms = tuple(Variable(name[1].upper()) if name in (X, Y) else Apply(f"name {name}") for name in names)
    atom = Apply(f"{literal.predicate}/{len(terms)}", terms)
    return atom if literal.positive else negation(atom)


def _formulas(meanings: Iterable[Meaning]) -> list[Formula]:
    formulas: list[Formula] = []
    for facts, rules in meanings:
        formulas += map(_atom, facts)
        for rule in rules:
            body = conjunction([_atom(condition) for condition in rule.conditions])
            formulas.append(closure(Connective("=>", (body, _atom(rule.conclusion)))))
    return formulas


def entails(premises: Sequence[Meaning], claims: Sequence[Meaning]) -> bool:
    """Exact for consistent premises. Most slips deny a known fact or bring a new word, and need no solver."""
    known, predicates = consequences(premises), {one.predicate for one in literals(premises)}
    if any(fact.negated() in known or fact.predicate not in predicates for claim in claims for fact in claim.facts):
        return False
    return entailment.entails(_formulas(premises), conjunction(_formulas(claims)))


def consequences(meanings: Sequence[Meaning]) -> Closure:
    rules = [rule for meaning in meanings for rule in meaning.rules]
    return chain([fact for meaning in meanings for fact in meaning.facts], rules)


def clash(meanings: Sequence[Meaning]) -> bool:
    return contradiction(consequences(meanings)) is not None


def require_follows(facts: Sequence[Meaning], rule: Sequence[Meaning], claims: Sequence[Meaning]) -> None:
    """Raises `Refuted` unless the claims follow from consistent facts by one rule, and `Undecided` at a bound."""
    cited = list(dict.fromkeys([*facts, *rule]))
    if clash(cited):
        raise Refuted("what it cites is contradictory")
    ground, general = [one for one in cited if one.facts], [one for one in cited if one.rules]
    known = Facts(literals(ground))
    new = [one for one in claims if one not in cited and not (one.facts and all(fact in known for fact in one.facts))]
    # A step may list its rule among its facts.
    choices = [one for one in rule if one.rules] or general
    wanted = [fact for fact in literals(new) if fact not in known]
    if not new or (
        all(one.facts for one in new)
        and any(all(any(known.support(part, fact) for part in one.rules) for fact in wanted) for one in choices)
    ):
        return
    if not entails(cited, new):
        raise Refuted("it does not follow from the facts and the rule that it cites")
    if not entailment.satisfiable(_formulas(cited)):
        raise Refuted("what it cites is contradictory")
    # "Dogs are animals" follows from one rule and a fact that is itself general.
    if any(one.rules for one in new) and len(general) <= 2:
        return
    if not any(entails([*ground, one], new) for one in choices[:MOST_RULES_TRIED]):
        raise Skipped("it needs more than the one rule that it cites")
