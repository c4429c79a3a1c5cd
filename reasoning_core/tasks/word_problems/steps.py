"""The step of `word_problem`, which works out one quantity, and its type of answer."""

import re
from fractions import Fraction
from typing import Annotated

from msgspec.structs import replace

from reasoning_core.core.answer_types import AnswerType
from reasoning_core.core.answers import read_number, unwrap, without_latex
from reasoning_core.core.errors import Skipped, Unreadable
from reasoning_core.core.fields import Field, Integer, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.expressions.evaluation import evaluate
from reasoning_core.kits.expressions.parsing import read_expression
from reasoning_core.tasks.word_problems.english import Teller, singular
from reasoning_core.tasks.word_problems.solving import givens, routes_from, solve
from reasoning_core.tasks.word_problems.story import ABBREVIATIONS, Story, unit_of

_WORD = re.compile(r"[a-z]++(?:'s)?|[$¢]", re.IGNORECASE)
_PRESENT = re.compile(r"\b(?:has|have)\b")
_INNER_MARKUP = re.compile(r"\*\*|\\[()]|\$(?=[^$]*\$)|(?<=\d)\$(?= )")
_FILLERS = frozenset({"the", "and", "so", "altogether", "together", "in", "all", "total", "a", "of"})
_ANSWER_FILLERS = _FILLERS | {"has", "have", "had", "left", "at", "first", "exactly"}
_SWAPPED_SIGNS = str.maketrans("+-", "-+")


def _gist(text: str) -> tuple[frozenset[str], ...]:
    """Equal for two ways to name a quantity, such as "Mia and Tom had" and "So Tom and Mia have"."""
    sides = _PRESENT.sub("had", text.lower()).split(" than ")
    return tuple(frozenset(_WORD.findall(side)) - _FILLERS for side in sides)


class Amount(AnswerType[Fraction]):
    """A number, alone or with words of the quantity that was asked for. Another unit makes it unreadable."""

    def read(self, problem: Story, text: str) -> Fraction:
        if text.isascii() and text.isdigit():
            return read_number(text)
        teller = Teller(problem)
        unit = singular(unit_of(teller.setting, problem.quantities[problem.asked]))
        claim = " ".join(teller.claim(problem.asked)).lower()
        fitting = _ANSWER_FILLERS | {*_WORD.findall(claim), unit, *ABBREVIATIONS.get(unit, ())}
        bare = _INNER_MARKUP.sub(" ", without_latex(unwrap(text)).replace("\\$", "$"))
        return read_number(_WORD.sub(lambda word: " " if word[0].lower() in fitting else word[0], bare))


class Workings(Ledger[Story, Fraction]):
    """Its facts are the positions of the quantities that have been worked out."""

    def __init__(self, problem: Story) -> None:
        super().__init__(problem)
        teller = Teller(problem)
        self.values = solve(problem).values
        self.stated = givens(problem).keys()
        self.named = {tuple(map(_gist, teller.claim(place))): place for place in self.values}

    def support(self, answer: Fraction) -> None:
        self.need(self.problem.asked, "the amount that is asked for has not been worked out")


class WorkOut(Kind):
    """an amount in the story's words, from one fact (or a total and how its parts compare) and amounts that are known,
    as in `Mia picked 3 * 4 = 12 apples`"""

    form = "{who_did} [[{working} = |]]{amount} {things}"
    establishes_first = True

    who_did: Annotated[str, Field(r"[a-z][a-z', ]*?")]
    amount: Integer
    things: Annotated[str, Field(r"[a-z][a-z', ]*+")]
    working: Annotated[str, Field(r"[\d(][-+*/x×÷·−().\d ]*?", read=lambda text: text.replace("x", "*"))] = ""

    def check(self, known: Workings) -> None:
        story, values = known.problem, known.values
        if (target := known.named.get((_gist(self.who_did), _gist(self.things)))) is None:
            raise Unreadable("the story speaks of no such amount")
        if self.working:
            require(evaluate(read_expression(self.working)) == self.amount, f"{self.working} is not {self.amount}")
        require(self.amount == values[target], f"the story gives {values[target]} {self.things}")
        known.establish(target)
        if target not in known.stated:
            others = {place for place in values if place != target and (place in known.stated or place in known)}
            routes = [route for fact in story.facts for route in routes_from(story, fact, others)]
            if not (options := [route.needs for route in routes if route.target == target]):
                raise Skipped("it needs an amount that has not been worked out")
            used = set(map(int, re.findall(r"\d+", self.working)))
            fitting = [needs for needs in options if not used or used >= {values[need] for need in needs}]
            if not fitting:
                raise Skipped("the working does not use the amounts that this follows from")
            for need in set(fitting[0]) - known.stated:
                known.use(need)

    def slipped(self, at: Slipping) -> "WorkOut":
        """The story is misread, with "more" for "fewer", or else the sum is done wrong."""
        if at.rng.chance(0.5) and " / (" not in self.working:
            working = self.working.translate(_SWAPPED_SIGNS)
            amount = evaluate(read_expression(working))
            if amount != self.amount and amount > 1 and amount.denominator == 1:
                return replace(self, working=working, amount=int(amount))
        # Right amounts are often round, so a wrong one must be as round.
        stride = 10 if self.amount % 5 == 0 else 2
        nearby = (self.amount - stride, self.amount + stride)
        return replace(self, amount=at.rng.choice([amount for amount in nearby if amount > 1]))
