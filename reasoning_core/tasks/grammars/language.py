"""A grammar with the names of its symbols: how it is printed, read back and assigned to a split."""

import re
from collections.abc import Iterable
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase
from typing import Annotated, TypeVar

from msgspec import Struct

from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.errors import InputError, Unreadable
from reasoning_core.core.fields import Field, listed
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.steps import A
from reasoning_core.engines.earley import END, Grammar, Rules

EMPTY = "ε"
END_NAME = "END"
FREE = "?"
"""A position whose token the problem leaves open."""
MOST_SEARCHED = 150
"""A search of more tokens is not begun, as it would hardly fit in a trace."""

Names = Annotated[tuple[str, ...], listed(Field(r"[^\s,;.]++"))]
"""The names of some symbols, as a field of a step."""

_SHAPES = str.maketrans(ascii_lowercase + ascii_uppercase, "t" * 26 + "N" * 26)
_END_NAMES = frozenset({"end", "<end>", "eos", "<eos>", "eof", "<eof>", "$"})
_BULLET = re.compile(r"^ *+(?:[-•]|\d{1,3}[.)]) ++", re.MULTILINE)
# A star may be a token, so it is a bullet only where it opens each of several lines.
_STARRED_LINES = re.compile(r"\* \S++(?:\n\* \S++)++")


class Problem(Struct, frozen=True):
    grammar: str
    """The rules, as the prompt shows them."""

    def language(self) -> "Language":
        return read_language(self.grammar)

    def symbols(self) -> str:
        """The string that the steps are about, in the engine's symbols."""
        raise NotImplementedError


P = TypeVar("P", bound=Problem)


class Sentence(Problem, frozen=True):
    tokens: str
    """Their names, between spaces."""

    def symbols(self) -> str:
        return self.language().encode(self.tokens)


class Request(Problem, frozen=True):
    length: int
    placed: dict[int, str]
    """The token at each fixed position, from 1."""
    required: dict[str, int]
    """The fewest times that each of these tokens must occur."""

    def symbols(self) -> str:
        """The fixed tokens in their places, and `FREE` in all others."""
        encode = self.language().encode
        return "".join([encode(self.placed.get(position, "")) or FREE for position in range(1, self.length + 1)])

    def allows(self, tokens: str) -> bool:
        """Whether a string meets the constraints, whether or not it is in the language."""
        encode = self.language().encode
        return (
            len(tokens) == self.length
            and all(fixed in (FREE, token) for fixed, token in zip(self.symbols(), tokens, strict=True))
            and all(tokens.count(encode(name)) >= count for name, count in self.required.items())
        )


class Language(Struct):
    grammar: Grammar
    names: dict[str, str]
    """The name of each of the engine's one-character symbols."""

    def spell(self, symbols: str) -> str:
        names = self.names
        return " ".join([names[symbol] for symbol in symbols])

    def sorted_names(self, symbols: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted([self.names[symbol] for symbol in symbols]))

    def listed(self, tokens: str) -> str:
        """A set of tokens in alphabetical order, with the end of the string last."""
        ordered = sorted([self.names[token] for token in tokens if token != END])
        return ", ".join([*ordered, END_NAME] if END in tokens else ordered)

    def text(self) -> str:
        """The rules in alphabetical order, which hides the order in which they were made."""
        names = self.names
        start, *others = [
            f"{names[head]} -> {' | '.join(sorted([self.spell(body) or EMPTY for body in bodies]))}"
            for head, bodies in self.grammar.rules.items()
        ]
        return "\n".join([start, *sorted(others)])

    def symbols(self) -> dict[str, str]:
        return {name: symbol for symbol, name in self.names.items()}

    def encode(self, tokens: str) -> str:
        """The symbols of a stored string."""
        symbols = self.symbols()
        try:
            return "".join([symbols[name] for name in tokens.split()])
        except KeyError as error:
            raise InputError(f"the row's grammar has no token {error}") from None

    def read_tokens(self, text: str, *, end: bool = False) -> str:
        """The tokens in a reply, between spaces, commas or lines. With `end`, the end of the string may be one."""
        symbols = {self.names[token]: token for token in self.grammar.terminals}
        text = without_latex(unwrap(text, symbols))
        if end:
            symbols |= dict.fromkeys(_END_NAMES, END)
        if _STARRED_LINES.fullmatch(text):
            text = text.replace("* ", "")
        text = _BULLET.sub("", text).replace("\\", "").replace(",", " ").strip()
        if not {self.names[head] for head in self.grammar.rules}.isdisjoint(text.split()):
            raise Unreadable("a nonterminal is not a token")
        text = text.lower()
        # Brackets may be tokens, so they count as a wrapper only if they cannot be read as such.
        for span in (text, text[1:-1] if text[:1] + text[-1:] in ("[]", "{}", "()") else ""):
            words = [word.strip("\"'`") for word in span.split() if not (end and word == "and")]
            letters = "".join(words)
            if not end and all(len(name) == 1 for name in symbols):
                words = list(letters)
            if letters and all(word in symbols for word in words if word):
                return "".join([symbols[word] for word in words if word])
        raise Unreadable("not tokens of the grammar")


class StringLedger(Ledger[P, A]):
    """What the steps over a problem's string look up."""

    def __init__(self, problem: P) -> None:
        super().__init__(problem)
        self.language = problem.language()
        self.symbols = self.language.symbols()
        self.tokens = problem.symbols()

    def nonterminal(self, name: str) -> str:
        require(self.symbols.get(name) in self.language.grammar.rules, f"{name} is not a nonterminal")
        return self.symbols[name]


def read_rules(text: str) -> tuple[Rules, dict[str, str]]:
    """The rules of a printed grammar, and the names of their symbols."""
    lines = [line.partition(" -> ") for line in text.split("\n")]
    symbols = {head: symbol for (head, _, _), symbol in zip(lines, ascii_uppercase, strict=False)}
    tokens = [name for _, _, bodies in lines for name in bodies.split() if name not in symbols]
    tokens = [name for name in dict.fromkeys(tokens) if name not in ("|", EMPTY)]
    if len(symbols) < len(lines) or len(tokens) > len(ascii_lowercase) or not all(bodies for _, _, bodies in lines):
        raise InputError("the row's grammar needs one line for each nonterminal, and at most 26 symbols of each kind")
    symbols |= zip(tokens, ascii_lowercase, strict=False)
    rules = {
        symbols[head]: ["".join([symbols.get(name, "") for name in body.split()]) for body in bodies.split("|")]
        for head, _, bodies in lines
    }
    return rules, {symbol: name for name, symbol in symbols.items()}


@lru_cache(maxsize=64)
def read_language(text: str) -> Language:
    rules, names = read_rules(text)
    return Language(Grammar(rules), names)


def shape_key(rules: Rules) -> str:
    """The split key. It ignores names and order, so a renamed grammar stays in its split."""
    shapes = [
        "|".join(sorted("|".join(bodies).replace(head, "*").translate(_SHAPES).split("|")))
        for head, bodies in rules.items()
    ]
    return ";".join(sorted(shapes))
