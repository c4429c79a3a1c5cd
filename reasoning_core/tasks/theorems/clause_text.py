"""Between TPTP clauses, as prompts and replies write them, and the short strings of `clauses`."""

import re
from collections.abc import Iterable, Mapping
from string import ascii_lowercase

from reasoning_core.core.errors import Refuted, Unreadable
from reasoning_core.tasks.theorems.clauses import EQUAL, NOT, UNEQUAL, VARIABLES, merged

SHOWN_VARIABLES = "XYZUVWRSTPQMN"
MAX_LITERALS = 8
MAX_TOKENS = 300

_TOKEN = re.compile(r"\$?\w++|!=|\S", re.ASCII)
_LOOK_ALIKES = str.maketrans({"¬": "~", "∨": "|", "≠": "!=", "`": None, "□": "$false", "⊥": "$false"})
_SIGNS = {"|": " | ", EQUAL: " = ", UNEQUAL: " != "}
_PRINTED = str.maketrans(dict(zip(VARIABLES, SHOWN_VARIABLES, strict=True)) | _SIGNS)
_UNNAMED = [chr(code).translate(_PRINTED) for code in range(128)]


def printing_table(names: Mapping[str, str]) -> list[str]:
    """The table with which `str.translate` turns a short clause into TPTP."""
    table = _UNNAMED.copy()
    for letter, name in names.items():
        table[ord(letter)] = name
    return table


class Signature:
    """The symbols of some clauses, which it holds in short form, and a reader for further clauses over them."""

    def __init__(self, texts: Iterable[str], constants: Iterable[str] = ()) -> None:
        self.letters: dict[str, str] = {}
        self.arities: dict[str, int] = {}
        self.predicates: set[str] = set()
        self._closed = False
        self.clauses = [self.read(text) for text in texts]
        for name in constants:
            self.letter(name, 0, False)
        self._closed = True
        self.table = printing_table({letter: name for name, letter in self.letters.items()})

    def read(self, text: str) -> str:
        """A clause, with its variables in `normal` order. Raises `Refuted` for a symbol that does not belong."""
        tokens = _TOKEN.findall(text.translate(_LOOK_ALIKES))
        if len(tokens) > MAX_TOKENS or tokens.count("|") >= MAX_LITERALS:
            raise Unreadable(f"a clause may have {MAX_LITERALS} literals and {MAX_TOKENS} symbols and signs")
        return _Reader(self, tokens).clause()

    def letter(self, name: str, arity: int, is_predicate: bool) -> str:
        if name not in self.letters:
            if self._closed:
                raise Refuted(f"{name[:40]} is not a symbol of the problem")
            if len(self.letters) == len(ascii_lowercase):
                raise Unreadable("too many symbols")
            self.letters[name] = new = ascii_lowercase[len(self.letters)]
            self.arities[new] = arity
            if is_predicate:
                self.predicates.add(new)
        letter = self.letters[name]
        if self.arities[letter] != arity or (letter in self.predicates) != is_predicate:
            raise Refuted(f"{name[:40]} is not used as in the problem")
        return letter


class _Reader:
    """Recursive descent, which a grader can afford: building a lark parser takes longer than a grade may."""

    def __init__(self, signature: Signature, tokens: list[str]) -> None:
        self.signature = signature
        self.tokens = ["", *reversed(tokens)]
        self.variables: dict[str, int] = {}
        self.misuse: Refuted | None = None

    def clause(self) -> str:
        clause = self._disjunction()
        self._expect("")
        # Only now is the text known to be a clause, and not prose.
        if self.misuse:
            raise self.misuse
        return merged(clause)

    def _disjunction(self) -> str:
        parts = [self._literal()]
        while self._take("|"):
            parts.append(self._literal())
        return "|".join(parts)

    def _literal(self) -> str:
        if self._take("$false"):
            return ""
        if self._take("("):
            inner = self._disjunction()
            self._expect(")")
            return inner
        if not self._take("~"):
            return self._atom(True)
        bracketed = self._take("(")
        literal = self._atom(False)
        if bracketed:
            self._expect(")")
        return literal

    def _atom(self, positive: bool) -> str:
        name, arguments = self._application()
        for sign in ("=", "!="):
            if self._take(sign):
                relation = EQUAL if (sign == "=") == positive else UNEQUAL
                return self._short(name, arguments) + relation + self._short(*self._application())
        if not arguments:
            raise Unreadable(f"{name[:40]} is not a literal")
        return ("" if positive else NOT) + self._short(name, arguments, is_predicate=True)

    def _application(self) -> tuple[str, list[str]]:
        name, arguments = self.tokens[-1], []
        if not (name[:1].isalpha() and name.isascii()):
            raise Unreadable("not a TPTP clause")
        self.tokens.pop()
        if name[0].islower() and self._take("("):
            arguments.append(self._short(*self._application()))
            while self._take(","):
                arguments.append(self._short(*self._application()))
            self._expect(")")
        return name, arguments

    def _short(self, name: str, arguments: list[str], is_predicate: bool = False) -> str:
        if name[0].isupper():
            if self.variables.setdefault(name, len(self.variables)) >= len(VARIABLES):
                raise Unreadable(f"a clause may have {len(VARIABLES)} variables")
            return VARIABLES[self.variables[name]]
        try:
            letter = self.signature.letter(name, len(arguments), is_predicate)
        except Refuted as misuse:
            letter, self.misuse = "?", misuse
        return f"{letter}({','.join(arguments)})" if arguments else letter

    def _take(self, token: str) -> bool:
        found = self.tokens[-1] == token
        if found:
            self.tokens.pop()
        return found

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise Unreadable("not a TPTP clause")
