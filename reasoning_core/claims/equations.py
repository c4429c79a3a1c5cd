"""Decide the chains of one text, with the names that it defines on the way."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from reasoning_core.claims.chains import Chain, Side, chains
from reasoning_core.claims.links import EQUALITIES, Link
from reasoning_core.claims.prose import Stance, may_be_a_test
from reasoning_core.claims.tokens import tokenise
from reasoning_core.claims.values import expression_of, value_of
from reasoning_core.core.claims import Facts, Statement
from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.expressions.evaluation import Rational
from reasoning_core.kits.expressions.expansion import Expander
from reasoning_core.kits.expressions.polynomials import Polynomial, add, degree, letters_of
from reasoning_core.kits.statements import START

_MAY_HOLD_A_CHAIN = re.compile(
    r"[=<>≤≥≠≈≡]|\bequal|[\d)] is (?:-?\d|about|approx|roughly)|(?:[se]s|ds|out) to |factors "
)
_BARS = re.compile(r"(?<![\w|])\|(?=[-\d(][-+*\d() .]{0,80}+(?<! )\|)(\d*+[^|\d][^|]*+)\|(?![\w|])")
_GIVEN_A_VALUE = re.compile(
    r"(?<![-+*/^×·−])(?<![-+*/^×·−] )\b([A-Za-z]\w{0,30}+) ?= ?([-−]?[\d./]*\d)(?! ?[-+*/^×·(\w.,]\d|[\w(^]| [-+*/×])"
)
# After one of these words, `4 + 4 = 1` may be right.
_OTHER_ARITHMETIC = re.compile(
    r"\b(?:modul(?:o|us|ar)|(?:work\w*+|everything|all|reduc\w++) mod|base[ -](?:\d|two)|binary|hex\w*+|octal|xor"
    r"|bitwise|o'clock|concatenat\w++)",
    re.IGNORECASE,
)
_EXPANDS = re.compile(r"\b(?:expand\w*+|simplif\w++|factor\w*+|distribut\w++|identity|like terms)\b", re.IGNORECASE)
_SOLVES = re.compile(r"\b(?:solv\w++|equations?|find|set(?:ting)?)\b", re.IGNORECASE)
_NUMBER = r"-?\d{1,30}+(?:\.\d{1,30}+)?"
_IN_WORDS = [
    (
        re.compile(
            rf"{START}{verb} (?P<first>{_NUMBER}) {joint} (?P<second>{_NUMBER}) (?:gives|leaves|yields)(?: us)? "
            rf"(?P<result>{_NUMBER})(?=\.?$|, so\b)"
        ),
        rf"{calculation} = \g<result>",
    )
    for verb, joint, calculation in (
        ("[Aa]dding", "(?:and|to)", r"\g<first> + \g<second>"),
        ("[Ss]ubtracting", "from", r"\g<second> - \g<first>"),
        ("[Mm]ultiplying", "(?:and|by)", r"\g<first> * \g<second>"),
        ("[Dd]ividing", "by", r"\g<first> / \g<second>"),
    )
]


class Equations:
    def __init__(self, facts: Facts, text: str = "") -> None:
        """`text` is the whole text, where it is known already. It shows which names take several values."""
        self._facts = facts
        self._names: dict[str, Rational] = {}
        values = defaultdict(set)
        for name, value in _GIVEN_A_VALUE.findall(text) if facts.has_algebra else ():
            values[name].add(value)
        self._solved_for = set(values)
        self._changing = {name for name, given in values.items() if len(given) > 1}
        self._other_arithmetic = False
        self.tail = ""
        """The expression that the last sentence ended with, which a line that opens with `=` goes on from."""

    def read(self, sentence: str, stance: Stance, is_supposed: bool) -> Iterator[Statement]:
        """`is_supposed` says that an earlier supposition still stands."""
        self.tail = ""
        self._other_arithmetic = self._other_arithmetic or bool(_OTHER_ARITHMETIC.search(sentence))
        for words, symbols in _IN_WORDS if "ing " in sentence else ():
            sentence = words.sub(symbols, sentence)
        if not _MAY_HOLD_A_CHAIN.search(sentence):
            return
        sentence = _BARS.sub(r"abs(\1)", sentence) if "|" in sentence else sentence
        for chain in chains(tokenise(sentence, self._facts.terms)):
            start, last = chain.sides[0].tokens[0].start, chain.sides[-1]
            text = sentence[start : last.end]
            verdicts = [self._decide(chain, place, sentence) for place in range(len(chain.relations))]
            if False in verdicts:
                if self._may_accuse(chain, verdicts.index(False), sentence, stance, is_supposed):
                    yield Statement(text, False)
            elif True in verdicts and stance not in (Stance.SUPPOSES, Stance.WONDERS):
                is_hedged = not self._may_accuse(chain, verdicts.index(True), sentence, stance, is_supposed)
                yield Statement(text, True, hedged=is_hedged)
            self._define(chain, stance is Stance.ASSERTS)
            self.tail = sentence[last.tokens[0].start :] if last.end == len(sentence) else ""

    def _known(self, sides: list[Side]) -> dict[str, Rational]:
        known = {}
        for token in (token for side in sides for token in side.tokens):
            if token.kind == "term" and (value := self._facts.value(token.text)) is not None:
                known[token.text] = value
            elif token.kind == "name":
                known |= {name: self._names[name] for name in (token.text, *token.text) if name in self._names}
        return known

    def _decide(self, chain: Chain, place: int, sentence: str) -> bool | None:
        left, right = sides = chain.sides[place : place + 2]
        relation = chain.relations[place]
        kinds = {token.kind for side in sides for token in side.operands}
        if "name" in kinds and not self._facts.has_algebra:
            return None
        if left.is_partial or right.is_partial or not self._facts.is_arithmetic(_text(sides, sentence)):
            return None
        with suppress(Unreadable, RecursionError):
            if chain.modulus or any(token.text == "mod" for side in chain.sides for token in side.tokens):
                return self._is_congruent(chain, place)
            if "name" in kinds and relation == "is":
                return self._decide_identity(sides) if len(chain.sides) == 2 else None
            if "name" in kinds and relation == "=" and (verdict := self._decide_algebra(sides, sentence)) is not None:
                return verdict
            if relation == "≡" or (place == 0 and _defines(chain)):
                return None
            holds = Link(left, relation, right, self._known(sides), self._facts.tolerance).holds()
            if relation in EQUALITIES and kinds == {"number"} and not (left.computes or right.computes):
                # "1 hour = 60 minutes" and "25% = 10 pupils" are no calculations.
                return None
            return None if holds is False and self._goes_on_from(chain, place) else holds
        return None

    def _goes_on_from(self, chain: Chain, place: int) -> bool:
        """Whether this is a running calculation, as in `3 * 4 = 12 + 1 = 13`."""
        left, right = chain.sides[place : place + 2]
        if place + 2 >= len(chain.sides) or len(right.operands) < 2 or right.tokens[0].kind != "number":
            return False
        first = Side(right.tokens[:1])
        return Link(left, "=", first, self._known([left])).holds() is not False

    def _is_congruent(self, chain: Chain, place: int) -> bool | None:
        moduli, bare = {chain.modulus.text} if chain.modulus else set(), []
        for side in chain.sides:
            has_modulus = len(side.tokens) > 2 and side.tokens[-2].text == "mod"
            moduli |= {side.tokens[-1].text} if has_modulus else set()
            bare.append(Side(side.tokens[:-2]) if has_modulus else side)
        sides = bare[place : place + 2]
        left, right = (value_of(expression_of(side, self._known(sides))) for side in sides)
        modulus = moduli.pop() if len(moduli) == 1 else ""
        if not (modulus.isdigit() and len(modulus) < 100 and int(modulus)) or chain.relations[place] not in "=≡":
            return None
        if (place == 0 and _defines(chain)) or left.denominator != 1 or right.denominator != 1:
            return None
        return (left - right) % int(modulus) == 0

    def _decide_algebra(self, sides: list[Side], sentence: str) -> bool | None:
        with suppress(Unreadable):
            expander = Expander()
            left, right = (expander.polynomial(expression_of(side, {})) for side in sides)
            if not (difference := add(left, right, -1)):
                return True if degree(left) and any(side.computes for side in sides) else None
            if (implied := self._facts.implies(difference)) is not None:
                return implied
            if self._is_meant_as_identity(left, right, sides, sentence):
                return False
        return self._decide_identity(sides)

    def _decide_identity(self, sides: list[Side]) -> bool | None:
        """Where the problem's letters have no values, two expressions in them must be equal, quotients too."""
        names = [{token.text for token in side.operands if token.kind == "name"} for side in sides]
        letters = set("".join(names[0] | names[1]))
        if not (all(names) and all(side.computes for side in sides) and letters <= set(self._facts.free_letters)):
            return None
        with suppress(Unreadable):
            expander = Expander()
            left, right = (expression_of(side, {}) for side in sides)
            if expander.are_equal(left, right):
                return True
            # `6ab / 2a` leaves its divisor in doubt, and a long sum may go on in the next line.
            tokens = sides[0].tokens + sides[1].tokens
            is_in_doubt = any(one.text == "/" and other.kind != "open" for one, other in pairwise(tokens))
            is_cut_short = expander.quotient(right).top.items() < expander.quotient(left).top.items()
            return None if is_in_doubt or is_cut_short or not letters.isdisjoint(self._names) else False
        return None

    def _is_meant_as_identity(self, left: Polynomial, right: Polynomial, sides: list[Side], sentence: str) -> bool:
        """An expansion has brackets on one side alone, and an equation to solve seldom has equal leading terms."""
        letters = letters_of(left)
        if not letters or letters != letters_of(right) or _SOLVES.search(sentence):
            return False
        if any(letter in self._solved_for or letter in self._names for letter in letters):
            return False
        if _EXPANDS.search(sentence):
            return degree(left) == degree(right)
        bracketed = [any(token.kind == "open" for token in side.tokens) for side in sides]
        return sum(bracketed) == 1 and max(left.items()) == max(right.items())

    def _may_accuse(self, chain: Chain, place: int, sentence: str, stance: Stance, is_supposed: bool) -> bool:
        if stance not in (Stance.ASSERTS, Stance.CONDITIONAL) or self._other_arithmetic:
            return False
        left, right = chain.sides[place : place + 2]
        named = [token for token in left.operands + right.operands if token.kind != "number"]
        relation = chain.relations[place]
        if named or relation not in ("=", "≈", "≡"):
            is_comparison = relation not in EQUALITIES or relation == "=="
            if stance is Stance.CONDITIONAL or (is_supposed and (named or is_comparison)):
                return False
            if (is_comparison or any(token.kind == "name" for token in named)) and may_be_a_test(sentence):
                return False
            if any(token.text in self._changing for token in named):
                return False
        if relation == "is":
            return chain.ends_clause and not right.words and not chain.follows_a_word and left.computes
        # In "Task 3 = 4 + 5" and "12 apples = 3 * 5 dollars", the lone number is a label or a quantity.
        is_lone = not left.computes and left.operands[0].kind == "number"
        return not (is_lone and (left.words or (place == 0 and chain.follows_a_word)))

    def _define(self, chain: Chain, is_asserted: bool) -> None:
        if not (self._facts.has_algebra and _defines(chain)):
            return
        name, value = chain.sides[0].tokens[0].text, None
        with suppress(Unreadable, RecursionError):
            if is_asserted and set(chain.relations) == {"="} and not (chain.sides[-1].is_partial or chain.modulus):
                value = value_of(expression_of(chain.sides[-1], self._known(chain.sides[-1:])))
        if self._names.pop(name, value) != value:
            self._changing.add(name)
        if value is not None and name not in self._changing:
            self._names[name] = value


def _defines(chain: Chain) -> bool:
    first = chain.sides[0]
    return len(first.tokens) == 1 and first.tokens[0].kind == "name" and chain.relations[0] in ("=", "≈", "≡")


def _text(sides: list[Side], sentence: str) -> str:
    return sentence[sides[0].tokens[0].start : sides[-1].end]
