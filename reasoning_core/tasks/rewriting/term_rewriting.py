"""Rewrite a term to its normal form, under random terminating rules and a stated strategy."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple, get_args

from msgspec import Struct

from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Refuted, Reject
from reasoning_core.core.fields import Integer
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.rng import Rng
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.terms.facts import RewritingFacts
from reasoning_core.kits.terms.first_order import instance, matched, term_end, variables_in
from reasoning_core.kits.terms.notation import (
    BINARY,
    CONSTANTS,
    UNARY,
    Term,
    TermAnswer,
    random_term,
    shown,
    symbol_off,
    without_symbols,
)

PHRASES = read_phrases(__file__)
Strategy = Literal["innermost", "outermost"]
STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)
MOST_GROWTH = 12
"""The characters that undoing one rule may add. A rule with a repeated variable could double the term."""
LINK_TRIES = 20
GAP = "z"
"""A constant of no rule. It stands for the redex that starts the chain, so that growing the term leaves that whole."""


class Rule(Struct, frozen=True):
    left: str
    right: str


class System(Struct, frozen=True):
    rules: list[Rule]
    term: str
    strategy: Strategy


class Symbols(NamedTuple):
    constants: str
    unary: str
    binary: str


class RuleSet(NamedTuple):
    rules: list[Rule]
    chain: list[Rule]


class Rivals(NamedTuple):
    rules: list[Rule]
    term: str
    """What they all fit."""


class Shape(NamedTuple):
    """What a rule's left side is made of."""

    variables: str
    constants: int
    wraps: int


LEFT_SHAPES = (
    *[Shape("X", 0, 2)] * 6,
    *[Shape("XY", 0, 1)] * 5,
    *[Shape("", 1, 1), Shape("X", 1, 0)] * 2,
    Shape("X", 0, 3),
    Shape("X", 1, 1),
    Shape("XY", 0, 2),
    Shape("XX", 0, 0),
    Shape("XYZ", 0, 1),
)


class Rewrite(Kind):
    """the next step that the strategy takes: the rule's number, the subterm that it replaces, and the whole new term"""

    form = "Rule {number} rewrites {redex}, giving {term}."
    slips = {"term": symbol_off}

    number: Integer
    redex: Term
    term: Term

    def check(self, known: "Run") -> None:
        step = next((step for step in known.steps if step.term == self.term), None)
        if step is None:
            raise Refuted("the strategy does not lead to that term")
        require((step.number, step.redex) == (self.number, self.redex), "another rule or subterm gives that term")
        for before in step.cites:
            known.need(known.steps[int(before)].term, "the term that this step starts from has not been reached")
        known.establish(self.term)


class Run(Ledger[System, str]):
    """A fact is a term that has been reached. None is reached twice, since the rules terminate."""

    def __init__(self, problem: System) -> None:
        super().__init__(problem)
        self.steps = rewritten(problem)

    def support(self, answer: str) -> None:
        self.need(answer, "the normal form has not been reached")


class Redex(Struct, frozen=True, gc=False):
    start: int
    end: int
    number: int
    replacement: str

    def applied(self, term: str) -> str:
        return term[: self.start] + self.replacement + term[self.end :]


@lru_cache(maxsize=256)
def _opening(left: str) -> str:
    """What every match of a left side starts with."""
    return "".join(takewhile(lambda sign: not sign.isupper(), left))


def redexes(rules: Sequence[Rule], term: str) -> Iterator[Redex]:
    """The matches from left to right, and at one place in the order of the rules."""
    places = []
    for number, rule in enumerate(rules, 1):
        opening, start = _opening(rule.left), -1
        while (start := term.find(opening, start + 1)) >= 0:
            places.append((start, number, rule))
    for start, number, rule in sorted(places):
        if (bindings := matched(rule.left, term[start:], {})) is not None:
            yield Redex(start, term_end(term, start), number, instance(rule.right, bindings))


def next_redex(rules: Sequence[Rule], term: str, strategy: Strategy) -> Redex | None:
    """The leftmost outermost redex is the one that starts first, and the leftmost innermost the one that ends first."""
    found = redexes(rules, term)
    best = next(found, None)
    if best and strategy == "innermost":
        for redex in found:
            if redex.start >= best.end:
                break
            if redex.end < best.end:
                best = redex
    return best


def rewritten(system: System) -> list[Rewrite]:
    steps: list[Rewrite] = []
    term = system.term
    while redex := next_redex(system.rules, term, system.strategy):
        replaced, term = term[redex.start : redex.end], redex.applied(term)
        steps.append(Rewrite(redex.number, replaced, term, cites=(len(steps) - 1,) if steps else ()))
    return steps


def _size(term: str) -> int:
    return sum(map(str.isalpha, term))


def _descends(left: str, right: str, precedence: Sequence[str]) -> bool:
    """Whether a rule shrinks a term, or keeps its size and lowers its root: a Knuth-Bendix order, so rewriting ends."""
    if right.isupper():
        # A bare variable could be undone at every place.
        return False
    return (_size(right), precedence.index(right[0])) < (_size(left), precedence.index(left[0]))


def random_right(rng: Rng, symbols: Symbols, left: str, most_wraps: int) -> str:
    leaves = variables_in(left)
    if not leaves or rng.chance(0.15):
        leaves.append(rng.choice(symbols.constants))
    return random_term(rng, rng.shuffled(leaves), rng.between(0, most_wraps), symbols.unary, symbols.binary)


def random_rule(rng: Rng, symbols: Symbols, precedence: Sequence[str]) -> Rule:
    shape = rng.choice(LEFT_SHAPES)
    while True:
        leaves = list(shape.variables)
        if shape.constants:
            leaves.insert(rng.between(0, len(leaves)), rng.choice(symbols.constants))
        left = random_term(rng, leaves, shape.wraps, symbols.unary, symbols.binary)
        right = random_right(rng, symbols, left, shape.wraps + shape.constants + (shape.variables == "XX"))
        if _descends(left, right, precedence):
            return Rule(left, right)


def rival_rules(rng: Rng, symbols: Symbols, precedence: Sequence[str]) -> Rivals:
    """Two rules that fit one term, each by another of its arguments, so that only their order can choose.

    The first reverses the arguments, or the two would often just take turns and end alike.
    """
    first, second = rng.sample(symbols.unary, 2)
    one, other = first + "({})", rng.choice([second + "({})", rng.choice(symbols.constants)])
    side = rng.choice((1, -1))
    *lefts, contested = (
        f"{symbols.binary}({','.join(arguments[::side])})".format("X", "Y")
        for arguments in ((one, "{}"), ("{}", other), (one, other))
    )
    rivals: list[Rule] = []
    while len(rivals) < len(lefts):
        left = lefts[len(rivals)]
        right = random_right(rng, symbols, left, 1)
        if _descends(left, right, precedence) and (rivals or variables_in(right) == ["Y", "X"]):
            rivals.append(Rule(left, right))
    return Rivals(rivals, contested)


def insert_rule(rng: Rng, rules: list[Rule], new: Rule) -> None:
    """Put a rule anywhere after those that it would hide, by fitting wherever they do."""
    hidden = [number for number, rule in enumerate(rules, 1) if matched(new.left, rule.left, {}) is not None]
    rules.insert(rng.between(max(hidden, default=0), len(rules)), new)


def random_rules(rng: Rng, symbols: Symbols, precedence: Sequence[str], count: int, rivals: Rivals) -> list[Rule]:
    """`count` rules with the rivals. No other fits in their contested term, and none is hidden by an earlier one."""
    rules = rng.shuffled(rivals.rules)
    for _ in range(4 * count):
        new = random_rule(rng, symbols, precedence)
        if all(matched(rule.left, new.left, {}) is None for rule in rules) and not any(redexes([new], rivals.term)):
            insert_rule(rng, rules, new)
            if len(rules) == count:
                return rules
    raise Reject("the rules hide each other")


def link_to(rng: Rng, symbols: Symbols, precedence: Sequence[str], rules: Sequence[Rule], target: str) -> Rule:
    """A rule that builds `target` below its root. None of `rules` fits in its left side to forestall it."""
    leaves = [letter for letter in target if letter.isupper() or letter in symbols.constants]
    wraps = sum(map(target.count, symbols.unary)) + 1
    for _ in range(LINK_TRIES):
        left = random_term(rng, leaves, wraps, symbols.unary, symbols.binary)
        right = f"{rng.choice(symbols.unary)}({target})"
        if _descends(left, right, precedence) and not any(redexes(rules, left)):
            return Rule(left, right)
    raise Reject("the rules leave no room for a link")


def chained_rules(rng: Rng, symbols: Symbols, count: int, links: int) -> RuleSet:
    """`count` rules, of which `links` form a chain: each sets off the one before it, and the first both rivals."""
    precedence = rng.shuffled(symbols.unary + symbols.binary)
    precedence = [*rng.shuffled(symbols.constants), *precedence]
    rivals = rival_rules(rng, symbols, precedence) if links else Rivals([], "")
    rules = random_rules(rng, symbols, precedence, count - links, rivals)
    chain: list[Rule] = []
    for _ in range(links):
        chain.append(link_to(rng, symbols, precedence, rules, chain[-1].left if chain else rivals.term))
        insert_rule(rng, rules, chain[-1])
    return RuleSet(rules, chain)


def overlaps(rules: Sequence[Rule]) -> list[str]:
    """Left sides in which another stands for a symbol and its variable, so that the strategy decides which fires."""
    parts = [(f"{inner.left[0]}(X)", inner.left) for inner in rules]
    return [outer.left.replace(part, inner) for part, inner in parts for outer in rules if part in outer.left]


def seed_term(rng: Rng, symbols: Symbols, drawn: RuleSet, size: int) -> tuple[str, str]:
    """`size` parts joined, and a redex of the chain's top link, for which `GAP` stands among them.

    Beside it stand an overlap and, if the chain has three links, a redex of the first. The other parts are constants.
    Variables get constants that no rule names, as others could give a rule a match that was not meant.
    """
    parts, top = [], ""
    if drawn.chain:
        unnamed = [constant for constant in CONSTANTS if constant not in symbols.constants]
        found = overlaps([rule for rule in drawn.rules if rule not in drawn.chain])
        lefts = [link.left for link in drawn.chain[::-2]] + rng.sample(found, min(1, len(found)))
        top, *parts = [instance(left, dict(zip("XYZ", rng.shuffled(unnamed), strict=True))) for left in lefts]
        parts.append(GAP)
    constants = [rng.choice(symbols.constants) for _ in range(size - len(parts))]
    return random_term(rng, rng.shuffled(parts + constants), len(constants), symbols.unary, symbols.binary), top


def rules_key(rules: Sequence[Rule]) -> str:
    return " ".join(sorted(without_symbols(f"{rule.left}>{rule.right}") for rule in rules))


def grown(rng: Rng, rules: Sequence[Rule], term: str, times: int) -> str:
    """`term` with rules undone at random places. The strategy need not retrace these steps, as rules overlap."""
    backwards = rng.shuffled([Rule(rule.right, rule.left) for rule in rules])
    for _ in range(times):
        for rule in backwards:
            found = [at for at in redexes([rule], term) if len(at.replacement) - (at.end - at.start) <= MOST_GROWTH]
            if found:
                term = rng.choice(found).applied(term)
                # The rules take turns, so that a run is not one rule over and over.
                backwards.remove(rule)
                backwards.append(rule)
                break
        else:
            raise Reject("no rule can be undone")
    return term


class TermRewriting(Task[System, str, Kind]):
    spec = Spec(
        name="term_rewriting",
        version=1,
        golden="727264e9d0a45e83",
        summary="Rewrite a term to its normal form, under random terminating rules and a stated strategy.",
        level_changes="More steps, from a larger term, under more rules, which set each other off.",
        grading="The normal form, with any spacing.",
        trace_shows="Each step that the strategy takes, with its rule and subterm.",
        auditor="reasoning_core.audit.terms:term_rewriting",
        audited_by="MatchPy",
        probes="reasoning_core.probes.rewriting:TERM_REWRITING",
        variants=STRATEGIES,
        max_level=20,
    )
    problem_type = System
    answer_type = TermAnswer()
    trace_rules = Kinds(Run, Rewrite)

    def sample(self, draw: Draw) -> Solved[System, Kind]:
        strategy, length = draw.pick(*STRATEGIES), draw.whole(3 + 1.8 * draw.level)
        count = min(10, draw.whole(4 + 0.8 * draw.level))
        symbols = Symbols("".join(draw.sample(CONSTANTS, 2)), "".join(draw.sample(UNARY, 3)), draw.choice(BINARY))
        links = min(3, draw.whole(0.6 * draw.level))
        drawn = draw.in_split(lambda: chained_rules(draw, symbols, count, links), lambda drawn: rules_key(drawn.rules))
        rules = drawn.rules
        term, top = seed_term(draw, symbols, drawn, min(6, draw.whole(2 + 0.3 * draw.level)))
        steps = rewritten(System(rules, term.replace(GAP, top), strategy))
        for _ in range(6):
            term = grown(draw, rules, term, max(1, length - len(steps)))
            system = System(rules, term.replace(GAP, top), strategy)
            if len(steps := rewritten(system)) >= length:
                break
        if not length <= len(steps) <= 1.2 * length + 1:
            raise Reject("the run is too short or too long")
        if len({step.number for step in steps}) < min(4, draw.whole(2 + 0.4 * draw.level)):
            raise Reject("the run uses too few rules")
        if not draw.level and len(shown(steps[-1].term)) > 40:
            raise Reject("the normal form is too long")
        return Solved(system, shown(steps[-1].term), steps)

    def facts(self, problem: System) -> Facts:
        def rewrites(term: str) -> list[tuple[int, str]]:
            return [(redex.number, redex.applied(term)) for redex in redexes(problem.rules, term)]

        return RewritingFacts(problem.term, [f"{rule.left} {rule.right}" for rule in problem.rules], rewrites)

    def split_key(self, problem: System) -> str:
        return rules_key(problem.rules)

    def variants_of(self, problem: System) -> tuple[str]:
        return (problem.strategy,)

    def word(self, problem: System, say: Say) -> str:
        rules = [f"{number}. {shown(rule.left)} -> {shown(rule.right)}" for number, rule in enumerate(problem.rules, 1)]
        strategy = say(PHRASES[problem.strategy])
        return say(PHRASES["rewriting_question"], rules="\n".join(rules), term=shown(problem.term), strategy=strategy)


TASK = TermRewriting()
