"""What a figure decides of free text: its points, and the vectors, midpoints, lengths and lines that they give."""

import re
from collections.abc import Iterator
from fractions import Fraction

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.expressions.evaluation import evaluate
from reasoning_core.kits.expressions.parsing import read_expression
from reasoning_core.kits.mentions import starts_clause
from reasoning_core.kits.statements import END, NEGATION, decided
from reasoning_core.tasks.space.coordinates import PAIR, sums, vector_of
from reasoning_core.tasks.space.plane import Figure

_MOVES_THE_FRAME = re.compile(r"\b(?:relative|origin|scal\w++|units of|multipl\w++|offset)\b", re.IGNORECASE)
_VECTOR_MARK = re.compile(r"\\(?:vec|overrightarrow|overline)\{([A-Z]{2})\}")
_SHORT_DECIMAL = re.compile(r"(?<![\d.])(\d++)\.(5|25|75)(?!\d)")
_ONE, _TWO = r"\b(?P<one>[A-Z])", r"(?P<two>[A-Z])\b"
_ASIDE = rf"(?: ?=? ?{PAIR.pattern})?"
_WORKING = r"(?:(?:(?!, [A-Z]{1,2} ?=)[-+*/^(),\d A-Z²]|midpoint(?: of)?){1,120}+= ?){0,4}"
_IS = r"(?: is(?: at)? | ?= ?|: )"
_PAIR = rf"{_WORKING}(?P<pair>{PAIR.pattern})(?:{END}|(?= to get))"
_NUMBER = rf"{_WORKING}\(?(?P<number>-?\d{{1,9}}(?:/\d{{1,9}})?)\)?{END}"
_POINT = re.compile(rf"(?:(?i:(?:the )?point) )?{_ONE}(?:{_IS}|(?=\()){_PAIR}")
_GIVES_A_POINT = re.compile(r"(?:\b(?:gives|giving|get|at|is|to|yields|us|meet in)|[→⇒]) $")
_VECTOR = [
    re.compile(form + _PAIR)
    for form in (
        rf"(?i:(?:the )?(?:vector|translation) )?{_ONE}(?:→)?{_TWO}{_IS}",
        rf"(?i:(?:the )?(?:vector|translation)) from {_ONE} to {_TWO}{_IS}",
        rf"(?i:(?:the )?(?:vector|translation) (?:is )?)?\b{_TWO} ?- ?{_ONE}\b{_IS}",
    )
]
_MIDPOINT = re.compile(rf"(?i:(?:the )?midpoint) of {_ONE}{_ASIDE}(?: and )?{_TWO}{_ASIDE}{_IS}{_PAIR}")
_SQUARE = [
    re.compile(form + _NUMBER)
    for form in (
        rf"\|?{_ONE}{_TWO}\|?(?:²|\^2|\^\(2\)){_IS}",
        rf"(?i:(?:the )?squared length) of {_ONE}{_TWO}{_IS}",
    )
]
_LINE = rf"(?i:(?:the )?line )?{_ONE}{_TWO}"
_SLOPE = [
    re.compile(form + _NUMBER)
    for form in (rf"{_LINE} has (?:a )?slope (?:of )?", rf"(?i:(?:the )?slope) of {_LINE}{_IS}")
]
_SIDE = r"[-+*/()\d xy]{1,60}"
_EQUATION = re.compile(
    rf"(?i:(?:the )?line) {_ONE}{_TWO}(?:: | is | has (?:slope \S++ and )?(?:the )?equation )"
    rf"(?P<left>{_SIDE}) = (?P<right>{_SIDE})(?<! ){END}"
)
Vector = tuple[Fraction, Fraction]


def _as_fraction(decimal: re.Match[str]) -> str:
    return str(Fraction(decimal[0]))


class FigureFacts(Facts):
    def __init__(self, figure: Figure) -> None:
        places = figure.places().items()
        self._places = {name: (Fraction(at.x, at.scale), Fraction(at.y, at.scale)) for name, at in places if at.scale}

    def cases_opened(self, sentence: str) -> int:
        """In a frame of the writer's own, the points have other coordinates."""
        return bool(re.search(r"\b(?:as (?:the )?origin|to the origin|rescal|scal\w++ (?:all|everything))", sentence))

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from sums(sentence)
        if NEGATION.search(sentence) or _MOVES_THE_FRAME.search(sentence):
            return
        sentence = _SHORT_DECIMAL.sub(_as_fraction, _VECTOR_MARK.sub(r"\1", sentence))
        if "," in sentence:
            yield from decided(_POINT, sentence, self._is_at)
            yield from decided(_MIDPOINT, sentence, self._is_midway)
            for form in _VECTOR:
                yield from decided(form, sentence, self._is_vector)
        for form in _SQUARE:
            yield from decided(form, sentence, self._is_square)
        for form in _SLOPE if "slope" in sentence.lower() else ():
            yield from decided(form, sentence, self._is_slope)
        yield from decided(_EQUATION, sentence, self._is_line)

    def _is_at(self, match: re.Match[str]) -> bool | None:
        """In "the midpoint of S and Z is (1, 2)" and "S maps to Z: (1, 2)", Z is not the subject."""
        before, stated = match.string[max(0, match.start() - 60) : match.start()], vector_of(match["pair"])
        if match["one"] not in self._places or not stated:
            return None
        is_named = match[0][1] == "(" or " = " in match[0][:4]
        is_given = is_named and _GIVES_A_POINT.search(before) and not re.search(r"[A-Z)] (?:to|→) $", before)
        is_listed = re.search(r"(?<![=\w])[A-Z](?:,| and) $", before)
        is_subject = starts_clause(match) and not is_listed and not before.endswith(("(", "– "))
        return stated == self._places[match["one"]] if is_given or is_subject else None

    def _ends(self, match: re.Match[str]) -> tuple[Vector, Vector] | None:
        one, two = self._places.get(match["one"]), self._places.get(match["two"])
        is_subject = starts_clause(match) and not re.search(r"(?:[A-Z]{2}(?:,| and) |\(|– )$", _before(match))
        return (one, two) if one and two and is_subject else None

    def _gap(self, match: re.Match[str]) -> Vector | None:
        ends = self._ends(match)
        return ends and (ends[1][0] - ends[0][0], ends[1][1] - ends[0][1])

    def _is_midway(self, match: re.Match[str]) -> bool | None:
        ends, stated = self._ends(match), vector_of(match["pair"])
        return stated == tuple((one + two) / 2 for one, two in zip(*ends, strict=True)) if ends and stated else None

    def _is_vector(self, match: re.Match[str]) -> bool | None:
        """A direction may be given at any length."""
        gap, stated = self._gap(match), vector_of(match["pair"])
        if not gap or not stated or re.search("(?i)direction|normal|rotat|turn", _before(match)):
            return None
        return stated == gap

    def _is_square(self, match: re.Match[str]) -> bool | None:
        gap = self._gap(match)
        return gap and _is_value(match["number"], gap[0] ** 2 + gap[1] ** 2)

    def _is_slope(self, match: re.Match[str]) -> bool | None:
        gap = self._gap(match)
        return _is_value(match["number"], gap[1] / gap[0]) if gap and gap[0] else None

    def _is_line(self, match: re.Match[str]) -> bool | None:
        if not (ends := self._ends(match)) or not re.search("[xy]", match["left"] + match["right"]):
            return None
        text = re.sub(r"(?<=[\d)]) ?(?=[xy(])", "*", f"({match['left']}) - ({match['right']})")
        try:
            return not any(
                evaluate(read_expression(text.replace("x", f"({x})").replace("y", f"({y})"))) for x, y in ends
            )
        except (Unreadable, RecursionError):
            return None


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 60) : match.start()]


def _is_value(text: str, value: Fraction) -> bool | None:
    top, _, bottom = text.partition("/")
    return int(top) == value * int(bottom or 1)
