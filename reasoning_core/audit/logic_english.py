"""The English of the logic tasks, as their auditor reads it: every parse of a sentence, each as SMT-LIB text.

The grammar knows no vocabulary. A phrase becomes a function from its subject to such text.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

_FUNCTION_WORDS = frozenset(
    "a also an and anyone are at both but by do does either everyone exactly false if is it least neither nobody nor "  # noqa: SIM905
    "not one only or other people person some someone than that then who".split()
)

Phrase = Callable[[str], str]
Link = Callable[[str, str], str]


def _all(group: Phrase, scope: Phrase, outer: str = "x") -> str:
    return f"(forall ((v{outer} Person)) (=> {group('v' + outer)} {scope('v' + outer)}))"


def _some(group: Phrase, scope: Phrase, outer: str = "x") -> str:
    return f"(exists ((v{outer} Person)) (and {group('v' + outer)} {scope('v' + outer)}))"


def _not(phrase: Phrase) -> Phrase:
    return lambda x: f"(not {phrase(x)})"


def _joined(connective: str) -> Callable[[Phrase, Phrase], Phrase]:
    return lambda first, second: lambda x: f"({connective} {first(x)} {second(x)})"


def _property(word: str) -> Phrase:
    return lambda x: f"(P_{word.removesuffix('s')} {x})"


def _active(stem: str) -> Link:
    return lambda x, y: f"(R_{stem.removesuffix('e')} {x} {y})"


def _passive(participle: str) -> Link:
    return lambda x, y: _active(participle.removesuffix("ed"))(y, x)


def _object(link: Link, quantifier: Callable[[Phrase, str], str]) -> Phrase:
    return lambda x: quantifier(lambda y: link(x, y), x)


def _only(link: Link, group: Phrase) -> Phrase:
    return lambda x: _all(lambda y: link(x, y), group, x)


def _pairwise(first: Link, second: Link, wrap: str) -> str:
    return f"(forall ((x Person) (y Person)) (=> {first('x', 'y')} {wrap.format(second('x', 'y'))}))"


def _same(value: Any) -> Any:
    return value


# Capitals are symbols, and `a|b` is either word.
_GRAMMAR: dict[str, dict[str, Callable[..., Any]]] = {
    "SENTENCE": {
        "CLAUSE": _same,
        "if CLAUSE , then CLAUSE": "(=> {} {})".format,
        # Outside a condition, "someone who is tall is kind" could also be a rule about anyone.
        "if someone who PHRASE PHRASE , then CLAUSE": lambda group, scope, then: f"(=> {_some(group, scope)} {then})",
        "either CLAUSE , or CLAUSE": "(or {} {})".format,
        "if a person PHRASE , then that person PHRASE": _all,
        "anyone who LINK a person also LINK that person": lambda first, second: _pairwise(first, second, "{}"),
        "nobody who LINK a person LINK that person": lambda first, second: _pairwise(first, second, "(not {})"),
    },
    "CLAUSE": {
        "NAME PHRASE": lambda name, phrase: phrase(name),
        "everyone GROUP AFFIRMATION": _all,
        "nobody GROUP PHRASE": lambda group, scope: f"(not {_some(group, scope)})",
        "not everyone GROUP PHRASE": lambda group, scope: f"(not {_all(group, scope)})",
        "at least one person GROUP PHRASE": _some,
        "some person GROUP PHRASE": _some,
        "someone PHRASE": lambda scope: _some(lambda x: "true", scope),
        "someone other than NAME PHRASE": lambda name, scope: _some(lambda x: f"(distinct {x} {name})", scope),
        "only people who PHRASE PHRASE": lambda group, scope: _all(scope, group),
        "exactly one person PHRASE": lambda has: _some(has, lambda x: _all(has, lambda y: f"(= {x} {y})", x)),
        "it is false that CLAUSE": "(not {})".format,
    },
    "GROUP": {
        "": lambda: lambda x: "true",
        "who PHRASE": _same,
        "other than NAME": lambda name: lambda x: f"(distinct {x} {name})",
    },
    # "Everyone is not tall" and "Ann does not like someone" have two readings each, so neither is derived.
    "PHRASE": {
        "AFFIRMATION": _same,
        "is|are not KIND": _not,
        "NEGATED PLAIN": lambda link, quantifier: _not(_object(link, quantifier)),
    },
    "AFFIRMATION": {
        "is|are KIND": _same,
        "is|are KIND but not KIND": lambda first, second: _joined("and")(first, _not(second)),
        "is|are both SIGNED and SIGNED": _joined("and"),
        "is|are either SIGNED or SIGNED": _joined("or"),
        "is|are neither KIND nor KIND": lambda first, second: _not(_joined("or")(first, second)),
        "both PHRASE and PHRASE": _joined("and"),
        "either PHRASE or PHRASE": _joined("or"),
        "LINK OBJECT": _object,
        "VERB only people who PHRASE": _only,
        "is|are PARTICIPLE only by people who PHRASE": _only,
    },
    "LINK": {"VERB": _same, "is|are PARTICIPLE by": _same},
    "NEGATED": {"does|do not VERB": _same, "is|are not PARTICIPLE by": _same},
    "PLAIN": {
        "NAME": lambda name: lambda scope, _: scope(name),
        "everyone GROUP": lambda group: lambda scope, x: _all(group, scope, x),
    },
    "OBJECT": {
        "PLAIN": _same,
        "someone GROUP": lambda group: lambda scope, x: _some(group, scope, x),
        "nobody GROUP": lambda group: lambda scope, x: f"(not {_some(group, scope, x)})",
    },
    "SIGNED": {"KIND": _same, "not KIND": _not},
    "KIND": {"WORD": _property, "a|an WORD": _property, "NAME": lambda name: lambda x: f"(= {x} {name})"},
    "VERB": {"WORD": lambda word: _active(word.removesuffix("s"))},
    "PARTICIPLE": {"WORD": _passive},
}


class _Rule(NamedTuple):
    items: list[str | frozenset[str]]
    """Each is a symbol, or the words that may stand there."""
    build: Callable[..., Any]


_RULES = {
    symbol: [
        _Rule([item if item.isupper() else frozenset(item.split("|")) for item in body.split()], build)
        for body, build in bodies.items()
    ]
    for symbol, bodies in _GRAMMAR.items()
}


@lru_cache(maxsize=8192)
def _rules_at(symbol: str, token: str) -> list[_Rule]:
    """The symbol's rules, less those that must open with some other word."""
    return [
        rule for rule in _RULES[symbol] if not rule.items or isinstance(rule.items[0], str) or token in rule.items[0]
    ]


def readings(sentence: str) -> list[str]:
    """One SMT-LIB formula for each parse."""
    tokens = [*re.findall(r"[A-Za-z-]+|\S", sentence), ""]
    if tokens[0].lower() in _FUNCTION_WORDS:
        tokens[0] = tokens[0].lower()

    @cache
    def parses(symbol: str, start: int) -> list[tuple[Any, int]]:
        token = tokens[start]
        if symbol == "NAME":
            return [(f"N_{token}", start + 1)] if token.isascii() and token.istitle() else []
        if symbol == "WORD":
            return [(token, start + 1)] if token.isascii() and token.islower() and token not in _FUNCTION_WORDS else []
        found = []
        for items, build in _rules_at(symbol, token):
            partial: list[tuple[tuple[Any, ...], int]] = [((), start)]
            for item in items:
                if isinstance(item, str):
                    partial = [((*parts, part), end) for parts, at in partial for part, end in parses(item, at)]
                else:
                    partial = [(parts, at + 1) for parts, at in partial if tokens[at] in item]
                if not partial:
                    break
            else:
                found += [(build(*parts), end) for parts, end in partial]
        return found

    return [formula for formula, end in parses("SENTENCE", 0) if tokens[end:] == [".", ""]]
