"""Audit `lambda_reduction`: an evaluator on de Bruijn indices, where no name can be captured."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from reasoning_core.audit.phrasebook import Phrasebook
from reasoning_core.core.errors import Undecided, Unreadable

MAX_STEPS = 2_000
_PHRASES = Phrasebook.from_file("lambda_reduction")
_TOKEN = re.compile(r"λ[a-z]\.|\S")


@dataclass(frozen=True)
class Abstraction:
    body: "Term"


@dataclass(frozen=True)
class Application:
    function: "Term"
    argument: "Term"


# A free variable is its name. A bound one is the number of binders between it and its own.
Term = str | int | Abstraction | Application


def _parse(tokens: list[str], binders: list[str]) -> Term:
    """Take tokens up to a closing bracket or the end. The nearest binder is the first."""
    parts: list[Term] = []
    while tokens and tokens[0] != ")":
        token = tokens.pop(0)
        if token == "(":
            parts.append(_parse(tokens, binders))
            if not tokens:
                raise Unreadable("a bracket is not closed")
            tokens.pop(0)
        elif token.endswith(".") and token.startswith("λ"):
            parts.append(Abstraction(_parse(tokens, [token[1], *binders])))
        elif "a" <= token <= "z":
            parts.append(binders.index(token) if token in binders else token)
        else:
            raise Unreadable(f"{token!r} is no part of a term")
    if not parts:
        raise Unreadable("a term is empty")
    return reduce(Application, parts)


def _read(text: str) -> Term:
    tokens = _TOKEN.findall(text)
    term = _parse(tokens, [])
    if tokens:
        raise Unreadable("a bracket is not opened")
    return term


def _map_indices(term: Term, change: Callable[[int, int], Term], depth: int = 0) -> Term:
    """Change each index that points out of the term, given the number of binders around it."""
    match term:
        case Abstraction(body):
            return Abstraction(_map_indices(body, change, depth + 1))
        case Application(function, argument):
            return Application(_map_indices(function, change, depth), _map_indices(argument, change, depth))
        case int() if term >= depth:
            return change(term, depth)
    return term


def _contract(body: Term, argument: Term) -> Term:
    def substitute(index: int, depth: int) -> Term:
        return _map_indices(argument, lambda outer, _: outer + depth) if index == depth else index - 1

    return _map_indices(body, substitute)


def _step(term: Term) -> Term | None:
    """Contract the leftmost outermost redex, which reaches the normal form wherever there is one."""
    match term:
        case Application(Abstraction(body), argument):
            return _contract(body, argument)
        case Abstraction(body) if (reduced := _step(body)) is not None:
            return Abstraction(reduced)
        case Application(function, argument) if (reduced := _step(function)) is not None:
            return Application(reduced, argument)
        case Application(function, argument) if (reduced := _step(argument)) is not None:
            return Application(function, reduced)
    return None


def lambda_reduction(prompt: str, answer: str) -> bool:
    reading = _PHRASES.read(prompt)
    reading.one("notation")
    reading.one("ask", "ask_about_term")
    term = _read(reading.one("term", "ask_about_term").slots["term"])
    for _ in range(MAX_STEPS):
        if (following := _step(term)) is None:
            return term == _read(answer)
        term = following
    raise Undecided(f"no normal form within {MAX_STEPS} steps")
