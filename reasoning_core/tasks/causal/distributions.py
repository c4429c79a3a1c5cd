"""Answers: round, print, read and compare a distribution over the query's states."""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import reduce
from math import log2, sqrt

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import literal_number, unwrap, without_latex
from reasoning_core.core.errors import Unreadable
from reasoning_core.tasks.causal.networks import EXACT, Node, Table
from reasoning_core.tasks.causal.questions import Question

Distribution = tuple[Fraction, ...]

REACH = 0.015
"""The Jensen-Shannon distance at which partial credit ends. A wider one would pay for not reading far tables."""

# Values are kept far from a rounding boundary, so a quotient's 30th digit decides nothing.
QUOTIENT = Context(prec=30, rounding=ROUND_HALF_UP)
_CONDITION = re.compile(r"(?:\||\\mid)[^()]*+(?:\([^()]*+\)[^()]*+)*+(?=\))")
_HEADING = re.compile(r"P\([^()=]*+\) ?[=:≈]\s*+")
_BULLET = re.compile(r"^[-*•] ++")
_NAMED = re.compile(r"P\((.*)\)")


def normalised(weights: Table) -> list[Decimal]:
    total = reduce(EXACT.add, weights)
    return [QUOTIENT.divide(weight, total) for weight in weights]


def rounded(values: Table, places: int) -> list[Decimal]:
    unit = Decimal((0, (1,), -places))
    return [QUOTIENT.quantize(value, unit) for value in values]


def working_digits(places: int) -> int:
    """The significant digits that a trace carries. They outgrow `places`, so enough places clear any boundary."""
    return 2 * places - 1


def working_context(places: int) -> Context:
    return Context(prec=working_digits(places), rounding=ROUND_HALF_UP)


def near_boundary(values: Table, places: int) -> bool:
    """Whether working to `working_digits` might round a value the other way: at 3 places, if it is within 0.0001."""
    clear = QUOTIENT.subtract(Decimal((0, (5,), -places - 1)), Decimal((0, (1,), 1 - working_digits(places))))
    return any(error.copy_abs() > clear for error in map(QUOTIENT.subtract, values, rounded(values, places)))


def apart(first: Table, second: Table, margin: Decimal) -> bool:
    return max(map(QUOTIENT.abs, map(QUOTIENT.subtract, first, second))) >= margin


def print_distribution(node: Node, values: Table, places: int) -> str:
    pairs = zip(node.states, rounded(values, places), strict=True)
    return ", ".join([f"{state}: {value:f}" for state, value in pairs])


def read_distribution(node: Node, text: str) -> Distribution:
    """A value for each state: named, in any order, or bare, in the order of the states."""
    text = _CONDITION.sub("", without_latex(unwrap(text)).replace("\\approx", "=").replace("\\%", "%")).strip()
    if heading := _HEADING.match(text):
        text = text[heading.end() :]
    if text[:1] + text[-1:] in ("{}", "[]") or (text[:1] == "(" and text.find(")") == len(text) - 1):
        text = text[1:-1]
    parts = [part for part in map(str.strip, re.split(r"[,;\n]", text.replace("≈", "="))) if part]
    if len(parts) != len(node.states):
        raise Unreadable(f"not {len(node.states)} probabilities")
    names, values = zip(*map(_named_value, parts), strict=True)
    if not any(names):
        return values
    by_state = {_state(node, name): value for name, value in zip(names, values, strict=True)}
    if len(by_state) < len(values):
        raise Unreadable("a state is named twice")
    return tuple([by_state[state] for state in node.states])


def _named_value(part: str) -> tuple[str, Fraction]:
    part = unwrap(_BULLET.sub("", part))
    cut = max(part.rfind(":"), part.rfind("="))
    number = unwrap(part[cut + 1 :].strip(" \"'*"))
    value = literal_number(number.removesuffix("%").rstrip())
    if value is None:
        raise Unreadable(f"not a probability: {number[:40]!r}")
    return part[: max(cut, 0)].strip(), value / 100 if number.endswith("%") else value


def _state(node: Node, name: str) -> str:
    if name in node.states:
        return name
    name = name.strip("\"'`*$ ")
    if probability := _NAMED.fullmatch(name):
        name = probability[1].strip()
    variable, _, value = name.partition("=")
    if value and variable.strip().rstrip("'").lower() == node.name.lower():
        name = value.strip("\"' ")
    matches = [state for state in node.states if state.lower() == name.lower()]
    if name not in matches and len(matches) != 1:
        raise Unreadable(f"not a state of {node.name}: {name[:40]!r}")
    return name if name in matches else matches[0]


class Probabilities(AnswerType[Distribution]):
    def read(self, problem: Question, text: str) -> Distribution:
        return read_distribution(problem.nodes[problem.query], text)

    def judge(self, problem: Question, answer: Distribution, reference: Distribution) -> Judgement:
        half = Fraction(1, 2 * 10**problem.places)
        if min(answer) < 0 or max(answer) > 1:
            return Judgement(False)
        if all(-half <= value - right < half for value, right in zip(answer, reference, strict=True)):
            return Judgement(True)
        slack = Fraction(1, 200) if all((value * 100).denominator == 1 for value in answer) else half
        if abs(sum(answer, Fraction(-1))) > slack * len(answer) or not any(answer):
            return Judgement(False)
        uniform, prior = [Fraction(1)] * len(reference), self.read(problem, problem.prior)
        blind = max(_closeness(uniform, reference), _closeness(prior, reference))
        return Judgement(False, _closeness(answer, reference), blind)


def _closeness(first: Sequence[Fraction], second: Sequence[Fraction]) -> float:
    totals = sum(first), sum(second)
    divergence = 0.0
    for one, other in zip(first, second, strict=True):
        shares = float(one / totals[0]), float(other / totals[1])
        divergence += sum(share * log2(2 * share / sum(shares)) for share in shares if share) / 2
    return max(0.0, 1 - sqrt(max(0.0, divergence)) / REACH)
