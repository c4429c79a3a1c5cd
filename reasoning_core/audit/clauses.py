"""First-order clauses as trees, with a textbook unifier that shares nothing with the generator's."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import permutations
from typing import Any, NamedTuple

from reasoning_core.core.errors import Unreadable

# A variable is a string, any other term or atom is (symbol, *arguments), and a literal is (is_positive, atom).
Term = Any
Clause = list[tuple[bool, Term]]

_TOKEN = re.compile(r"\w+|.")


class Inference(NamedTuple):
    result: Clause
    parents: list[Clause]
    """Renamed apart, and with the unifier applied."""


def _take_term(tokens: list[str]) -> Term:
    """Read a term from the end of `tokens`, which are in reverse order."""
    name = tokens.pop()
    if re.fullmatch("[A-Z]", name):
        return name
    if not re.fullmatch(r"[a-z]\d*", name):
        raise ValueError(name)
    arguments: list[Term] = []
    while tokens and tokens[-1] == ("," if arguments else "("):
        tokens.pop()
        arguments.append(_take_term(tokens))
    if arguments and tokens.pop() != ")":
        raise ValueError(name)
    return (name, *arguments)


def _term(text: str) -> Term:
    tokens = _TOKEN.findall(text)[::-1]
    term = _take_term(tokens)
    if tokens:
        raise ValueError(text)
    return term


@lru_cache(maxsize=256)
def _literal(text: str) -> tuple[bool, Term]:
    match [_term(side) for side in re.split(" !?= ", text.removeprefix("~"))]:
        case [tuple() as atom]:
            return not text.startswith("~"), atom
        case [left, right] if not text.startswith("~"):
            return "!=" not in text, ("=", left, right)
    raise ValueError(text)


def read_clause(text: str) -> Clause:
    try:
        return [_literal(literal) for literal in text.split(" | ")]
    except (ValueError, IndexError):
        raise Unreadable(f"not a clause: {text[:80]!r}") from None


@lru_cache(maxsize=1024)
def _variables_in(term: Term) -> frozenset[str]:
    return frozenset([term]) if isinstance(term, str) else frozenset().union(*map(_variables_in, term[1:]))


def variables(clause: Clause) -> list[str]:
    return sorted({name for _, atom in clause for name in _variables_in(atom)})


def _substituted(term: Term, bindings: dict[str, Term]) -> Term:
    if isinstance(term, str):
        return bindings.get(term, term)
    if _variables_in(term).isdisjoint(bindings):
        return term
    return (term[0], *[_substituted(argument, bindings) for argument in term[1:]])


def _applied(clause: Clause, bindings: dict[str, Term]) -> Clause:
    return [(positive, _substituted(atom, bindings)) for positive, atom in clause]


def _clash(first: Term, second: Term) -> bool:
    """Whether two different symbols stand in the same place, which no substitution mends."""
    if isinstance(first, str) or isinstance(second, str):
        return False
    return first[0] != second[0] or len(first) != len(second) or any(map(_clash, first[1:], second[1:]))


def _unifier(first: Term, second: Term) -> dict[str, Term] | None:
    if _clash(first, second):
        return None
    bindings: dict[str, Term] = {}
    pairs = [(first, second)]
    while pairs:
        left, right = (_substituted(side, bindings) for side in pairs.pop())
        if isinstance(right, str):
            left, right = right, left
        if left == right:
            continue
        if isinstance(left, str) and left not in _variables_in(right):
            bindings = {name: _substituted(term, {left: right}) for name, term in bindings.items()} | {left: right}
        elif isinstance(left, tuple) and not _clash(left, right):
            pairs += zip(left[1:], right[1:], strict=True)
        else:
            return None
    return bindings


def _both_ways(atom: Term) -> list[Term]:
    return [atom, ("=", atom[2], atom[1])] if atom[0] == "=" else [atom]


@lru_cache(maxsize=1024)
def _places(term: Term) -> list[tuple[tuple[int, ...], Term]]:
    """Each proper subterm, with the path to it."""
    arguments = enumerate(term[1:], 1) if isinstance(term, tuple) else ()
    return [((at, *path), inner) for at, one in arguments for path, inner in [((), one), *_places(one)]]


def _replaced(term: Term, path: tuple[int, ...], new: Term) -> Term:
    return (*term[: path[0]], _replaced(term[path[0]], path[1:], new), *term[path[0] + 1 :]) if path else new


def _results(source: Clause, target: Clause, rules: Collection[str]) -> Iterator[tuple[Clause, dict[str, Term]]]:
    """The literals and the unifier of each inference that uses up a positive literal of `source`."""
    for at, (usable, used) in enumerate(source):
        for place, (positive, atom) in enumerate(target if usable else []):
            rest = source[:at] + source[at + 1 :] + target[:place] + target[place + 1 :]
            for form in _both_ways(used):
                if "resolution" in rules and not positive and (bindings := _unifier(form, atom)) is not None:
                    yield rest, bindings
                for path, old in _places(atom) if "paramodulation" in rules and form[0] == "=" else ():
                    if (bindings := _unifier(form[1], old)) is not None:
                        yield [*rest, (positive, _replaced(atom, path, form[2]))], bindings


def _same(first: Clause, second: Clause) -> bool:
    def as_set(clause: Clause) -> set[tuple[bool, frozenset[Term]]]:
        return {(positive, frozenset(_both_ways(atom))) for positive, atom in clause}

    names, others, wanted = variables(first), variables(second), as_set(second)
    renamings = permutations(others) if len(names) == len(others) else ()
    return any(as_set(_applied(first, dict(zip(names, order, strict=True)))) == wanted for order in renamings)


def inference_of(child: Clause, first: Clause, second: Clause, rules: Collection[str]) -> Inference | None:
    """An inference by one of `rules` that gives `child` from the two parents, if there is one."""
    if taken := set(variables(first)):
        second = _applied(second, {name: f"{name}'" for name in taken})
    for source, target in ((first, second), (second, first)):
        for literals, bindings in _results(source, target, rules):
            if _same(result := _applied(literals, bindings), child):
                return Inference(result, [_applied(first, bindings), _applied(second, bindings)])
    return None
