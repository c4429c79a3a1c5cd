"""What an expression's own notation decides of claims in free text."""

import re

from reasoning_core.core.claims import Facts
from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.expressions.evaluation import Rational, evaluate
from reasoning_core.kits.expressions.parsing import read_expression


class RoundingFacts(Facts):
    """Adds `round` as the prompt defines it."""

    terms = re.compile(r"\bround\((?:[-+*/\d., ]|\([-+*/\d. ]{1,80}+\)){1,200}+\)")

    def value(self, term: str) -> Rational | None:
        try:
            return evaluate(read_expression(term, functions=("round",)))
        except Unreadable:
            return None
