"""The steps of the causal tasks: how they are printed, read and made to slip."""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, localcontext

from reasoning_core.core.answers import unwrap
from reasoning_core.core.errors import Unreadable
from reasoning_core.core.fields import with_digit_off
from reasoning_core.core.rng import Rng
from reasoning_core.core.steps import Checker, Step, TraceRules
from reasoning_core.tasks.causal.checking import EliminationChecker
from reasoning_core.tasks.causal.distributions import Distribution, working_digits
from reasoning_core.tasks.causal.lines import FORMS, NUMBER, calculate, read_working
from reasoning_core.tasks.causal.networks import EXACT
from reasoning_core.tasks.causal.questions import Question, world_of

KINDS = {
    "copy": (
        "`Copy X, Y as X', Y', with the same noise`: the forced variables and their descendants, as they would have "
        "been; an equation's table, such as P(Y' | X', U1), is 1 where the equation holds and 0 elsewhere"
    ),
    "cut": "`do(X=x) removes P(X | A)`: an intervention, before any table that it fixes is used",
    "gate": "`P(C=yes | A=yes, B=no) = 1 - (1 - 0.1)*(1 - 0.6) = 0.64`: one entry of a noisy gate's table",
    "define": (
        "`f2(B) = sum over A of f1(A) * P(B | A) * P(E=yes | A)`, or a product with no sum: a new factor, from all "
        "those that mention the summed variables; tables that cannot affect the query may be left out"
    ),
    "entry": (
        "`f2(B=yes) = 0.3*0.2*0.9 + 0.7*0.5*0.4 = 0.194`: one entry of a factor, to 3 or more significant digits; "
        "entries and terms that are 0 may be left out"
    ),
    "total": "`Z = 0.194 + 0.31 = 0.504`: the sum of the last factor, which is over the query alone",
    "normalise": "`P(B=yes | given) = 0.194 / 0.504 ≈ 0.385`: an entry of that factor, divided by Z",
}
_CONDITIONAL = re.compile(r"P\(([^()|]+) \| ([^()]++)")
_FREE_NAME = re.compile(r"([^(),| ]++)[,)]")
_DIGIT = re.compile(r"[1-9]")


def _slipped(number: str, rng: Rng) -> str:
    """`number` with one digit a little off."""
    digits = number.partition("E")[0]
    return with_digit_off(number, [digit.start() for digit in _DIGIT.finditer(digits)] or [len(digits) - 1], rng)


def _misread(problem: Question, claim: str, rng: Rng) -> str | None:
    """A line in which one table has a wrong parent, or a parent in a wrong state."""
    tables = list(_CONDITIONAL.finditer(claim))
    if not tables:
        return None
    table, nodes = rng.choice(tables), {node.name: node for node in world_of(problem).nodes}
    given = table[2].split(", ")
    place = rng.below(len(given))
    name, _, state = given[place].partition("=")
    if state:
        options = [f"{name}={other}" for other in nodes[name].states if other != state]
    else:
        # A name that the line does not hold would give the slip away.
        named = {item.partition("=")[0] for item in (table[1], *given)}
        free = dict.fromkeys(_FREE_NAME.findall(claim))
        options = [other for other in free if other in nodes and other not in named]
    if not options:
        return None
    given[place] = rng.choice(options)
    return claim[: table.start(2)] + ", ".join(given) + claim[table.end(2) :]


def _miscopied(claim: str, start: int, places: int, rng: Rng) -> str:
    """An entry with one operand misread wherever it occurs, and the arithmetic done right on it."""
    operand = rng.choice(NUMBER.findall(claim, start)[:-1])
    wrong = _slipped(operand, rng)
    claim = claim[:start] + NUMBER.sub(lambda number: wrong if number[0] == operand else number[0], claim[start:])
    with localcontext(EXACT):
        exact = calculate(read_working(claim[start:]).sides[0])
    value = Context(prec=working_digits(places), rounding=ROUND_HALF_UP).normalize(exact)
    return f"{claim.rsplit(' ', 2)[0]} {'=' if value == exact else '≈'} {value}"


class Elimination(TraceRules[Question, Distribution, str]):
    max_line = 20_000

    def __init__(self, *without: str) -> None:
        self.kinds = {rule: notation for rule, notation in KINDS.items() if rule not in without}

    def print(self, problem: Question, step: Step[str]) -> str:
        return step.claim

    def read(self, problem: Question, text: str) -> Step[str]:
        text = unwrap(text)
        for rule in self.kinds:
            if FORMS[rule].fullmatch(text) and not (rule == "gate" and FORMS["normalise"].fullmatch(text)):
                return Step(rule, text)
        raise Unreadable("not a step of variable elimination")

    def checker(self, problem: Question) -> Checker[Distribution, str]:
        return EliminationChecker(problem)

    def corrupt(self, problem: Question, steps: Sequence[Step[str]], position: int, rng: Rng) -> Step[str] | None:
        step = steps[position]
        claim, match = step.claim, FORMS[step.rule].fullmatch(step.claim)
        if match is None or step.rule == "copy":
            return None
        if step.rule in ("cut", "define"):
            wrong = _misread(problem, claim, rng)
        elif step.rule == "entry" and "*" in match["working"] and rng.chance(0.4):
            wrong = _miscopied(claim, match.start("working"), problem.places, rng)
        else:
            work, _, value = claim.rpartition(" ")
            # The last digit of a rounded value stays: after a tie, either neighbour is right.
            kept = len(value) - (work.endswith("≈") and len(value) > 4)
            wrong = None if value == "1" else f"{work} {_slipped(value[:kept], rng)}{value[kept:]}"
        return None if wrong is None else Step(step.rule, wrong, step.cites)
