"""Lambda terms with named variables: their notation, and reduction that avoids capture."""

import re
from collections.abc import Iterator
from itertools import count
from typing import TypeAlias

from msgspec import Struct

from reasoning_core.core.errors import Unreadable

LETTERS = "xyzuvwabcdfghkmnpqrst"
MAX_TOKENS = 600

_LAMBDA = re.compile(r"\\?lambda|[\\𝜆]")
_DOT = re.compile(r"->|=>|→|:")
_NAME = r"[A-Za-z](?:_?\d++|_\{\d++\}|[₀-₉]++)?['′″]*+"
_TOKEN = re.compile(rf"{_NAME}|\S")
_is_name = re.compile(_NAME).fullmatch


class Abstraction(Struct, frozen=True, gc=False):
    name: str
    body: "Lambda"


class Application(Struct, frozen=True, gc=False):
    function: "Lambda"
    argument: "Lambda"


Lambda: TypeAlias = str | Abstraction | Application
"""A variable is its name."""


class Contraction(Struct, frozen=True, gc=False):
    """One beta step: `argument` is put for the parameter of `function`, and the whole term becomes `result`."""

    function: Abstraction
    argument: Lambda
    renamed: dict[str, str]
    result: Lambda


def written(term: Lambda) -> str:
    if isinstance(term, str):
        return term
    if isinstance(term, Abstraction):
        return f"λ{term.name}.{written(term.body)}"
    function = f"({written(term.function)})" if isinstance(term.function, Abstraction) else written(term.function)
    return f"{function} {term.argument}" if isinstance(term.argument, str) else f"{function} ({written(term.argument)})"


def nameless(term: Lambda, scope: tuple[str, ...] = ()) -> str:
    """Equal for two terms exactly if they differ only in the names of bound variables."""
    if isinstance(term, str):
        return str(scope.index(term)) if term in scope else term
    if isinstance(term, Abstraction):
        return f"λ{nameless(term.body, (term.name, *scope))}"
    return f"({nameless(term.function, scope)} {nameless(term.argument, scope)})"


def free_in(term: Lambda) -> set[str]:
    if isinstance(term, str):
        return {term}
    if isinstance(term, Abstraction):
        return free_in(term.body) - {term.name}
    return free_in(term.function) | free_in(term.argument)


def unused_name(text: str) -> str:
    return next(name for primes in count() for letter in LETTERS if (name := letter + "'" * primes) not in text)


def substituted(term: Lambda, name: str, value: Lambda, renamed: dict[str, str]) -> Lambda:
    """`term` with `value` for the free `name`. A binder that would capture gets a new name, noted in `renamed`."""
    exposed = free_in(value)

    def into(part: Lambda) -> Lambda:
        if isinstance(part, str):
            return value if part == name else part
        if isinstance(part, Application):
            return Application(into(part.function), into(part.argument))
        if part.name == name:
            return part
        if part.name in exposed and name in free_in(part.body):
            if part.name not in renamed:
                renamed[part.name] = unused_name(" ".join([written(term), written(value), name, *renamed.values()]))
            new = renamed[part.name]
            return Abstraction(new, into(substituted(part.body, part.name, new, {})))
        return Abstraction(part.name, into(part.body))

    return into(term)


def contractions(term: Lambda) -> Iterator[Contraction]:
    """Each beta step that a term allows, the leftmost outermost first."""
    if isinstance(term, Abstraction):
        for step in contractions(term.body):
            yield Contraction(step.function, step.argument, step.renamed, Abstraction(term.name, step.result))
    elif isinstance(term, Application):
        function, argument = term.function, term.argument
        if isinstance(function, Abstraction):
            renamed: dict[str, str] = {}
            yield Contraction(function, argument, renamed, substituted(function.body, function.name, argument, renamed))
        for step in contractions(function):
            yield Contraction(step.function, step.argument, step.renamed, Application(step.result, argument))
        for step in contractions(argument):
            yield Contraction(step.function, step.argument, step.renamed, Application(function, step.result))


def normal_order(term: Lambda) -> Iterator[Contraction]:
    """The steps to the normal form. They never end if there is none."""
    while step := next(contractions(term), None):
        yield step
        term = step.result


def read_lambda(text: str) -> Lambda:
    r"""A name is one letter, with any digits and primes, so `xy` is an application.

    >>> written(read_lambda(r"\f x. f(fx)"))
    'λf.λx.f (f x)'
    """
    tokens = _TOKEN.findall(_DOT.sub(".", _LAMBDA.sub("λ", text)))
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(f"a term may have {MAX_TOKENS} names and signs")
    waiting = ["", *reversed(tokens)]
    term = _read_applications(waiting)
    _expect(waiting, "")
    return term


def _read_applications(waiting: list[str]) -> Lambda:
    term = _read_operand(waiting)
    while waiting[-1] not in ("", ")"):
        term = Application(term, _read_operand(waiting))
    return term


def _read_operand(waiting: list[str]) -> Lambda:
    token = waiting.pop()
    if _is_name(token):
        return token
    if token == "(":
        term = _read_applications(waiting)
        _expect(waiting, ")")
        return term
    if token != "λ" or not _is_name(waiting[-1]):
        raise Unreadable("not a lambda term")
    names = []
    while _is_name(waiting[-1]):
        names.append(waiting.pop())
    _expect(waiting, ".")
    term = _read_applications(waiting)
    for name in reversed(names):
        term = Abstraction(name, term)
    return term


def _expect(waiting: list[str], token: str) -> None:
    if waiting.pop() != token:
        raise Unreadable("not a lambda term")
