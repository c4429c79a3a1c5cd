"""Answer types: how an extracted number, label, list or set is unwrapped, read and compared."""

import re
from collections.abc import Container, Hashable, Mapping, Sequence, Set
from fractions import Fraction

from reasoning_core.core.errors import Unreadable
from reasoning_core.core.extraction import braced, doubts

MAX_DIGITS = 200
MAX_WRAPPERS = 12

_PLAIN = str.maketrans({"−": "-", "–": "-", "\u00a0": " ", "\u2009": " ", "\u202f": " ", "“": '"', "”": '"', "’": "'"})
_LEAD_IN = re.compile(r"(?:the )?(?:final )?answer(?: is\b:?| ?:)", re.IGNORECASE)
_PAIRS = (("\\(", "\\)"), ("\\[", "\\]"), *((mark, mark) for mark in ("**", "__", "$", "`", "*", "_")))
_HEADING = re.compile(r"#{1,6} ")
_QUOTE_MARK = re.compile(r"^> ", re.MULTILINE)
_FLOURISHES = ".!✅✓✔\ufe0f"
_COMMAND = re.compile(r"\\(?:boxed|fbox|text|textbf|textit|texttt|mathrm|mathbf|mathtt|mathsf)(?=\{)")
_TEXT_COMMAND = re.compile(r"\\(?:text|textbf|textit|texttt|mathrm|mathbf|mathtt|mathsf)\{([^{}]*+)\}")
_LATEX_SPACING = re.compile(r"\\(?:left|right|q?quad|(?:display|text)style)\b|\\[,;:! ]")
_LOOSE_FRACTION = re.compile(r"(\\[dt]?frac) *+(?:(\d)|\{([^{}]*+)\}) *+(?:(\d)|\{([^{}]*+)\})")
_INLINE_MATHS = re.compile(r"\\[()]")
_SUBSCRIPT = re.compile(r"(?<=[A-Za-z])_(?:\{(\d++)\}|(\d++))")
_ROUNDED = re.compile(r"(?:≈|\\approx) *+(?P<value>-?\d++(?:\.(?P<places>\d++))?)(?:\.\.\.|…|\\l?dots)?\)?\Z")

_DECIMAL = r"(?:(?:[1-9]\d{0,2}(?:,\d{3})++|\d++)(?:\.\d++)?|\.\d++)"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?:(?P<value>{_DECIMAL})(?:[eE](?P<power>[-+]?\d{{1,2}})| ?/ ?(?P<divisor>-?{_DECIMAL}))?"
    rf"|\\[dt]?frac\{{ ?(?P<top>-?{_DECIMAL}) ?\}}\{{ ?(?P<bottom>-?{_DECIMAL}) ?\}})",
    re.ASCII,
)
_HEDGE = re.compile(
    r"\b(?:or|and|maybe|perhaps|not|either|else|otherwise)\b|[;\n!?<>]|\d \| \w++$|, *+\w++ *+$", re.IGNORECASE
)
# The middle of `x = 3 x = 7`.
_RESTART = re.compile(r"[-+]?[\d./]++ [ |]*+[A-Za-z]\w*+")
_BARE_NUMBER = re.compile(r"\W*+(?:\w ?= ?-?)?\d[\d\W]*+")
_WORD = re.compile(r"[a-z]++")
_AFTER_LABEL = re.compile(r"[.,:;!(\n—]| - ")
# The "no" of "there is no difference" is not the label.
_NO_BEFORE_NOUN = re.compile(
    r"(?<!answer is )\bno (?!(?:wait|actually|sorry|i|it|they|that|the|is|not|or|and|but|if|as|because|since)\b)"
    r"(?=[a-z])"
)
_BULLET = re.compile(r"(?:[-*•]|\d{1,3}[.)]) ++")
_BRACKETS = ("[]", "{}", "()")
_EMPTY = frozenset({"none", "empty", "empty set", "the empty set", "∅", "\\emptyset", "\\varnothing", "set()"})


def unwrap(text: str, symbols: Container[str] = ()) -> str:
    """`text` without the emphasis, maths delimiters, lead-in and full stop around it.

    `symbols` are characters that an answer may hold. Alone, these are never taken for markup.

    >>> unwrap("**a !**.", symbols="!")
    'a !'
    """
    if not text.isascii():
        text = text.translate(_PLAIN)
    for _ in range(MAX_WRAPPERS):
        inner = _peeled(text.strip(), symbols)
        if inner == text:
            break
        text = inner
    return text


def _peeled(text: str, symbols: Container[str]) -> str:
    if not text:
        return text
    if lead_in := _LEAD_IN.match(text):
        return text[lead_in.end() :]
    is_factorial = text[-1] == "!" and text[-2:-1] in tuple("0123456789n)")
    if text[-1] in _FLOURISHES and text[-1] not in symbols and not is_factorial:
        return text[:-1]
    if text.startswith("> "):
        return _QUOTE_MARK.sub("", text)
    if (heading := _HEADING.match(text)) and heading[0].strip() not in symbols:
        return text[heading.end() :]
    if text[0].isalnum():
        return _without_closing_stars(text)
    for opening, closing in _PAIRS:
        if text.startswith(opening) and text.endswith(closing) and len(text) > len(opening + closing):
            inner = text[len(opening) : -len(closing)]
            if closing not in inner.strip(closing) and closing not in symbols:
                return inner
    if (command := _COMMAND.match(text)) and braced(text, command.end()) == text[command.end() + 1 : -1]:
        return text[command.end() + 1 : -1]
    return _without_closing_stars(text)


def _without_closing_stars(text: str) -> str:
    """Bold that opens before a lead-in leaves its closing stars behind."""
    return text[:-2] if text.endswith("**") and text.count("**") == 1 else text


def without_latex(text: str) -> str:
    """`text` without LaTeX's spacing, font commands and escapes."""
    if "\\" in text:
        text = _LATEX_SPACING.sub("", _TEXT_COMMAND.sub(r"\1", text))
        text = text.replace("\\{", "{").replace("\\}", "}").replace("\\_", "_")
        text = _LOOSE_FRACTION.sub(r"\1{\2\3}{\4\5}", text).strip(" ")
    return text.replace("{,}", ",")


def literal_number(text: str) -> Fraction | None:
    """The exact value of one integer, decimal or fraction, or None for anything else."""
    match = _NUMBER.fullmatch(text) if len(text) <= MAX_DIGITS else None
    if match is None:
        return None
    top = Fraction((match["value"] or match["top"]).replace(",", ""))
    bottom = Fraction((match["divisor"] or match["bottom"] or "1").replace(",", ""))
    if not bottom:
        return None
    value = top / bottom * Fraction(10) ** int(match["power"] or 0)
    return -value if match["sign"] == "-" else value


def read_number(text: str) -> Fraction:
    """One number, alone or at the end of an equation.

    >>> read_number("x = -1,234.50")
    Fraction(-2469, 2)
    """
    text = without_latex(unwrap(text))
    if rounded := _ROUNDED.search(text) if len(text) <= MAX_DIGITS else None:
        return _rounded_from(text[: rounded.start()].rstrip(" ("), rounded)
    *left, last = text.split("=")
    last = unwrap(last)
    value = literal_number(last[1:-1] if last[:1] + last[-1:] in ("()", '""') else last)
    if value is None:
        raise Unreadable("not one number")
    sides = [side.strip() for side in left]
    hedged = any(_HEDGE.search(side) or literal_number(side) not in (None, value) for side in sides)
    if hedged or any(map(_RESTART.fullmatch, sides[1:])):
        raise Unreadable("more than one answer")
    return value


def _rounded_from(exact: str, rounded: re.Match[str]) -> Fraction:
    """The number before `≈`, if the one after is a rounding of it."""
    value = read_number(exact)
    if abs(value - Fraction(rounded["value"])) * 10 ** len(rounded["places"] or "") >= 1:
        raise Unreadable("more than one answer")
    return value


def read_label(text: str, labels: Sequence[str], synonyms: Mapping[str, str] | None = None) -> str:
    """One of `labels`, in any letter case. A remark may follow it after punctuation, if it offers nothing else."""
    names = {label.lower(): label for label in labels} | dict(synonyms or {})
    head, *rest = _AFTER_LABEL.split(without_latex(unwrap(text)).lower(), maxsplit=1)
    remark = "".join(rest)
    label = names.get(unwrap(head).strip("\"'"))
    words = _WORD.findall(_NO_BEFORE_NOUN.sub("", remark)) if remark else ()
    if label is None or any(names.get(word, label) != label for word in words):
        raise Unreadable(f"not one of: {', '.join(labels)}")
    if remark and (doubts(remark) or _BARE_NUMBER.fullmatch(remark)):
        raise Unreadable("more than one answer")
    return label


def read_items(text: str, item: re.Pattern[str], *, spaces_separate: bool = False) -> list[str]:
    """The items of a list or set, with or without brackets, quotes and bullets. Each must match `item` in full.

    >>> read_items("{'a', 'b'}", re.compile("[a-z]"))
    ['a', 'b']
    """
    text = without_latex(unwrap(text)).strip()
    if text.lower().strip("\"'") in _EMPTY:
        return []
    if "\\" in text:
        text = _INLINE_MATHS.sub("", text)
    if bracketed := text[:1] + text[-1:] in _BRACKETS:
        text = text[1:-1]
    items = []
    for line in text.split("\n"):
        line = line.strip()
        if bullet := _BULLET.match(line):
            line = line[bullet.end() :]
        for part in re.split(r"[,;]", line):
            items += _items_in(part.strip().removeprefix("and "), item, spaces_separate)
    if not items and not bracketed:
        raise Unreadable("no items")
    return items


def _items_in(part: str, item: re.Pattern[str], spaces_separate: bool) -> list[str]:
    whole = part.strip("\"'`*$")
    if not whole:
        return []
    if item.fullmatch(whole):
        return [whole]
    part = _SUBSCRIPT.sub(r"\1\2", part)
    pieces = part.replace(" and ", " ").split() if spaces_separate else part.split(" and ")
    pieces = [piece.strip("\"'`*$ ") for piece in pieces]
    if not all(map(item.fullmatch, pieces)):
        raise Unreadable(f"not an item: {part[:40]!r}")
    return pieces


def overlap(first: Set[Hashable], second: Set[Hashable]) -> float:
    """Intersection over union."""
    return len(first & second) / len(first | second) if first or second else 1.0


def f1(first: Set[Hashable], second: Set[Hashable]) -> float:
    return 2 * len(first & second) / (len(first) + len(second)) if first or second else 1.0
