"""Split a plain sentence into numbers, names, operators, relations and words."""

import re
from dataclasses import dataclass
from typing import Literal, cast

from reasoning_core.claims.units import unit_of

TokenKind = Literal[
    "number", "name", "term", "function", "operator", "suffix", "relation", "open", "close", "comma", "word",
    "opaque", "stop",
]  # fmt: skip
"""An `opaque` token is notation that we do not read, so that what touches it is in doubt. A `stop` ends a clause."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTIONS = ("abs", "min", "max", "sqrt", "gcd", "lcm", "C", "factorial", "//")
CONNECTIVES = word_set(
    "so then thus hence therefore and but because since as which where while let now giving gives get gets is are was "
    "were makes means thats calculate compute check that"
)

_TOKEN = re.compile(
    r"""(?P<opaque>\d++(?::\d++)++|\d{4}-\d\d-\d\d|\d++/\d++/\d{4}|\d++(?:\.\d++){2,}|\d[\d.]*+[eE][-+]?\d++|0\d\w*+
        |\d++_\w*+|\d++(?:(?<=1)st|(?<=2)nd|(?<=3)rd|th)\b|(?<=\d)!=|\\[A-Za-z]*+|\.\.\.|<<|>>|(?://|[-+*/%])=(?<!\d%=))
    |(?P<stop>[-=]++>|<-++|<=>|\.(?!\d)|[:;"“”→⇒—?✓✔]|\|(?= |$)|(?<![\d)])!(?!=))
    |(?P<number>\d++\ \d/\d{1,2}\b(?![/.]\d)|(?:[1-9]\d{0,2}(?:,\d{3})++(?!\d)|\d++)(?:\.\d++)?|\.\d++)
    |(?P<relation>[<>!=]=|[=<>≤≥≠≈≡]|\bis\ equal\ to\b|\bequals\b|\bis\ (?:about|approximately|roughly)\b
        |\b(?:(?:simplifies|expands|evaluates|works\ out)\ to|factors\ (?:as|into))\b)
    |(?P<operator>\*\*|//|[-+*/^÷–]|(?<=\ )%(?=\ [\d(])|(?<=[\d)])%(?=\d)
        |\b(?:plus|minus|divided\ by|multiplied\ by|mod)\b)
    |(?P<suffix>%|!|[²³]|\b(?:percent|squared|cubed)\b)
    |(?P<open>[(\[])|(?P<close>[)\]])|(?P<comma>,)
    |(?P<word>[A-Za-z]++(?:_\w++|\d++(?![A-Za-z])|(?:['-][A-Za-z]{2,}+|'[st])++)?)
    |(?P<blank>[\ €£¥°])|(?P<other>.)""",
    re.VERBOSE | re.ASCII,
)
_SPELLINGS = {
    "**": "^", "–": "-", "÷": "/", "plus": "+", "minus": "-", "divided by": "/", "multiplied by": "*", "percent": "%",
    "squared": "²", "cubed": "³", "<=": "≤", ">=": "≥", "!=": "≠", "equals": "=", "is equal to": "=", "is about": "≈",
    "is approximately": "≈", "is roughly": "≈", "[": "(", "]": ")", "simplifies to": "is", "expands to": "is",
    "evaluates to": "is", "works out to": "is", "factors as": "is", "factors into": "is",
}  # fmt: skip
_SIGNS = ("operator", "relation")
_OPERAND_ENDS = ("number", "close", "suffix", "word", "term")


@dataclass(slots=True)
class Token:
    kind: TokenKind
    text: str
    start: int
    end: int


def tokenise(sentence: str, terms: re.Pattern[str] | None = None) -> list[Token]:
    """The tokens, between two stops. `terms` matches a task's own notation for a number."""
    tokens, place = [Token("stop", "", -1, -1)], 0
    for term in terms.finditer(sentence) if terms else ():
        tokens += _scan(sentence, place, term.start())
        tokens.append(Token("term", term[0], *term.span()))
        place = term.end()
    tokens += _scan(sentence, place, len(sentence))
    tokens.append(Token("stop", "", len(sentence) + 1, len(sentence) + 1))
    for place in range(1, len(tokens) - 1):
        if tokens[place].kind == "word":
            _classify(tokens, place)
    return tokens


def _scan(sentence: str, start: int, end: int) -> list[Token]:
    return [
        Token(cast(TokenKind, "opaque" if kind == "other" else kind), _SPELLINGS.get(found[0], found[0]), *found.span())
        for found in _TOKEN.finditer(sentence, start, end)
        if (kind := found.lastgroup) != "blank"
    ]


def _classify(tokens: list[Token], place: int) -> None:
    """Settle by its neighbours whether a word is an operator, a relation, a function or a name."""
    before, word, after = tokens[place - 1 : place + 2]
    if _multiplies(tokens, place):
        word.kind, word.text = "operator", "*"
    elif word.text == "is" and before.kind in ("number", "close", "term") and _opens_a_number(tokens, place + 1):
        word.kind = "relation"
    elif after.kind == "open" and word.end == after.start and (word.text in FUNCTIONS or not _is_letter(word)):
        word.kind = "function" if word.text in FUNCTIONS else "opaque"
    elif _is_name(before, word, after):
        word.kind = "name"


def _opens_a_number(tokens: list[Token], place: int) -> bool:
    first = tokens[place]
    return first.kind == "number" or (first.text == "-" and tokens[place + 1].kind == "number")


def _is_letter(word: Token) -> bool:
    return len(word.text) == 1 or not word.text[1].isalpha()


def _multiplies(tokens: list[Token], place: int) -> bool:
    before, word, after = tokens[place - 1 : place + 2]
    if word.text == "of":
        is_fraction = place > 3 and tokens[place - 2].text == "/" and before.kind == "number"
        return after.kind == "number" and (before.text == "%" or is_fraction)
    if word.text[0] == "x" and word.text[1:].isdigit() and before.kind in ("number", "close", "suffix"):
        # In `3x4` the scanner took the second factor for a subscript.
        tokens.insert(place + 1, Token("number", word.text[1:], word.start + 1, word.end))
        return True
    if word.text not in ("x", "X", "times") or before.kind not in _OPERAND_ENDS:
        return False
    is_spaced = before.end < word.start and word.end < after.start
    is_signed = after.text == "-" and tokens[place + 2].start == after.end
    return after.kind == "number" or (is_spaced and before.kind != "word" and (after.kind == "open" or is_signed))


def _is_name(before: Token, word: Token, after: Token) -> bool:
    if before.kind == "number":
        return before.end == word.start and len(word.text) <= 3 and (len(word.text) == 1 or not unit_of(word.text))
    if after.kind == "word" and (not _is_letter(word) or word.text in "aAI") and after.text not in CONNECTIVES:
        return False
    touches_a_sign = before.kind in _SIGNS or after.kind in (*_SIGNS, "suffix")
    if _is_letter(word):
        return touches_a_sign or "open" in (before.kind, after.kind) or before.end == word.start
    return touches_a_sign and (before.kind != "word" or before.text.lower() in CONNECTIVES)
