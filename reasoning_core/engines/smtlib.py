"""Write formulas as SMT-LIB. Every name is replaced by one of ours, so no user's text reaches the solver."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from reasoning_core.core.errors import InputError
from reasoning_core.engines.formulas import Apply, Connective, Distinct, Formula, Quantified, Term, Variable

_MACRO = re.compile(r"m\d+")


class _Text(NamedTuple):
    text: str
    free: frozenset[str]


class _Macro(NamedTuple):
    """A named subformula. With `bound`, it says that the macro `body` holds for all their values."""

    name: str
    free: list[str]
    body: str
    bound: list[str]


def _call(head: str, arguments: Iterable[str]) -> str:
    inside = " ".join(arguments)
    return f"({head} {inside})" if inside or " " in head else head


def _joined(head: str, parts: Sequence[_Text]) -> _Text:
    return _Text(_call(head, [part.text for part in parts]), frozenset().union(*[part.free for part in parts]))


def _sorted_variables(names: Iterable[str]) -> str:
    return "".join([f"({name} U)" for name in names])


class Script:
    """Closed formulas over one sort `U`, in Skolem normal form, so that only universal quantifiers are left.

    Subformulas are macros, which keeps the text linear in the formulas although `<=>` needs each side twice.
    """

    def __init__(self, formulas: Sequence[Formula]) -> None:
        self._symbols: dict[str | int, tuple[str, int, str]] = {}
        self._objects: dict[str, str] = {}
        self._variables: dict[str, str] = {}
        self._macros: list[_Macro] = []
        self._sides: dict[tuple[int, bool], _Text] = {}
        self._assertions = [f"(assert {self._formula(formula, True).text})" for formula in formulas]

    @property
    def quantifiers(self) -> int:
        return sum(bool(macro.bound) for macro in self._macros)

    def quantified(self) -> str:
        """A script that is satisfiable exactly if the formulas are."""
        return self._text("(declare-sort U 0)", None)

    def finite(self, size: int) -> str:
        """A quantifier-free script that is satisfiable exactly if there is a model of this size."""
        elements = [f"e{n}" for n in range(size)]
        return self._text(f"(declare-datatypes ((U 0)) (({''.join(f'({e})' for e in elements)})))", elements)

    def instances(self, count: int) -> str:
        """The instances over the first `count` ground terms: if these are unsatisfiable, so are the formulas."""
        return self._text("(declare-sort U 0) (declare-const e0 U)", list(islice(self._ground_terms(), count)))

    def expansion(self, count: int) -> int:
        """About how many characters the macros unfold to, over `count` elements or terms."""
        closed = 0
        unfolded: dict[str, int] = {}
        for name, free, body, bound in self._macros:
            size = (len(body) + sum(unfolded[call] for call in _MACRO.findall(body))) * count ** len(bound)
            # The solver unfolds a macro with no parameter only once.
            unfolded[name] = size if free else 0
            closed += 0 if free else size
        return closed + sum(unfolded[call] for call in _MACRO.findall("".join(self._assertions)))

    def _text(self, sort: str, values: list[str] | None) -> str:
        lines = [sort]
        lines += [f"(declare-fun {name} ({'U ' * arity}) {result})" for name, arity, result in self._symbols.values()]
        if len(self._objects) > 1:
            lines.append(f"(assert {_call('distinct', self._objects.values())})")
        for name, free, body, bound in self._macros:
            if bound and values is None:
                body = f"(forall ({_sorted_variables(bound)}) {_call(body, free + bound)})"
            elif bound and values:
                cases = [_call(body, [*free, *case]) for case in product(values, repeat=len(bound))]
                body = _call("and true", cases)
            lines.append(f"(define-fun {name} ({_sorted_variables(free)}) Bool {body})")
        return "\n".join(lines + self._assertions)

    def _ground_terms(self) -> Iterator[str]:
        """The Herbrand universe. Each term in turn is combined with those before it."""
        functions = [(name, arity) for name, arity, result in self._symbols.values() if result == "U"]
        terms = [name for name, arity in functions if not arity] or ["e0"]
        yield from terms[:]
        for position, newest in enumerate(terms):
            for name, arity in functions:
                for arguments in product(terms[: position + 1], repeat=arity):
                    if newest in arguments:
                        terms.append(_call(name, arguments))
                        yield terms[-1]

    def _formula(self, node: Formula, holds: bool) -> _Text:
        """The formula, or else its negation, with every `not` on an atom."""
        both, either = ("and true", "or false") if holds else ("or false", "and true")
        match node:
            case Apply():
                atom = self._term(node, "Bool")
                return atom if holds else _joined("not", [atom])
            case Quantified():
                return self._quantified(node, holds)
            case Connective("~", (operand,)):
                return self._formula(operand, not holds)
            case Connective("=>", (left, right)):
                return _joined(either, [self._formula(left, not holds), self._formula(right, holds)])
            case Connective("<=>", (left, right)):
                ways = [[self._side(left, not way), self._side(right, way == holds)] for way in (True, False)]
                return _joined("and", [_joined("or", way) for way in ways])
        return _joined(both if node.sign == "&" else either, [self._formula(part, holds) for part in node.operands])

    def _side(self, node: Formula, holds: bool) -> _Text:
        if (id(node), holds) not in self._sides:
            text, free = self._formula(node, holds)
            self._sides[id(node), holds] = _Text(_call(self._define(sorted(free), text), sorted(free)), free)
        return self._sides[id(node), holds]

    def _quantified(self, node: Quantified, holds: bool) -> _Text:
        body = self._formula(node.body, holds)
        bound = sorted(body.free & {self._variable(name) for name in node.variables})
        if not bound:
            return body
        free = sorted(body.free.difference(bound))
        inner = self._define(free + bound, body.text)
        if (node.sign == "!") == holds:
            return _Text(_call(self._define(free, inner, bound), free), frozenset(free))
        witnesses = [_call(self._declare(len(self._symbols), len(free), "U"), free) for _ in bound]
        return _Text(_call(inner, free + witnesses), frozenset(free))

    def _term(self, node: Term, sort: str = "U") -> _Text:
        match node:
            case Variable(name):
                return _Text(self._variable(name), frozenset([self._variable(name)]))
            case Distinct(name):
                return _Text(self._objects.setdefault(name, self._declare(f" {name}", 0, "U")), frozenset())
        head = "=" if node.symbol == "=" else self._declare(node.symbol, len(node.arguments), sort)
        return _joined(head, [self._term(argument) for argument in node.arguments])

    def _define(self, free: list[str], body: str, bound: Sequence[str] = ()) -> str:
        self._macros.append(_Macro(f"m{len(self._macros)}", free, body, list(bound)))
        return self._macros[-1].name

    def _variable(self, name: str) -> str:
        return self._variables.setdefault(name, f"v{len(self._variables)}")

    def _declare(self, symbol: str | int, arity: int, sort: str) -> str:
        """Our name for a user's symbol, or for a Skolem function, which has a number."""
        name, first_arity, first_sort = self._symbols.setdefault(symbol, (f"s{len(self._symbols)}", arity, sort))
        if first_sort != sort:
            raise InputError(f"{symbol!s:.40} is used both as a predicate and as a term")
        if first_arity != arity:
            raise InputError(f"{symbol!s:.40} is used with {first_arity} and with {arity} arguments")
        return name
