"""The parts of a countermodel's lines: a structure's tables, an assignment, and what a clause reads under it."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import Annotated

import msgspec

from reasoning_core.core.errors import Refuted, Unreadable
from reasoning_core.core.fields import Field, Slipping, listed
from reasoning_core.kits.terms.first_order import term_end
from reasoning_core.tasks.theorems.clause_text import Signature
from reasoning_core.tasks.theorems.clauses import is_equation, variables_of
from reasoning_core.tasks.theorems.finite_algebra import MAX_SIZE, Structure

_TABLE = re.compile(r"(\w++)=(\d|\[[\d,\[\]]*+|\{[\d,()]*+\})", re.ASCII)
_BINDING = re.compile(r"([A-Z]\w*+) ?= ?(\d)\b", re.ASCII)
_AS_LISTS = str.maketrans("{}()", "[][]")


class Table(msgspec.Struct, frozen=True, gc=False, order=True):
    symbol: str
    values: str
    """A number, nested lists for a function, or the set where a predicate is true."""


class Binding(msgspec.Struct, frozen=True, gc=False):
    variable: str
    value: int


def _read_domain(text: str) -> int:
    elements = text.replace(" ", "").split(",")
    if elements != list(map(str, range(len(elements)))):
        raise Unreadable("a domain is written {0, 1, 2}")
    if len(elements) > MAX_SIZE:
        raise Unreadable(f"a domain may have {MAX_SIZE} elements")
    return len(elements)


def _read_table(text: str) -> Table:
    if (match := _TABLE.fullmatch(text.replace(" ", ""))) is None:
        raise Unreadable(f"not a symbol with its table: {text[:40]!r}")
    return Table(symbol=match[1], values=match[2])


def _read_assignment(text: str) -> list[Binding]:
    if _BINDING.sub("", text).replace("and", "").strip(", "):
        raise Unreadable("not an assignment such as X = 0, Y = 1")
    return [Binding(variable, int(value)) for variable, value in _BINDING.findall(text)]


def _show_assignment(bindings: Sequence[Binding]) -> str:
    return ", ".join([f"{binding.variable} = {binding.value}" for binding in bindings])


Domain = Annotated[int, Field(r"[\d, ]++", _read_domain, lambda size: ", ".join(map(str, range(size))))]
"""The number of elements."""
Tables = Annotated[
    tuple[Table, ...], listed(Field("[^;]++", _read_table, lambda table: f"{table.symbol} = {table.values}"), "; ")
]
Assignment = Annotated[Sequence[Binding], Field(".*?", _read_assignment, _show_assignment)]


@lru_cache(maxsize=1 << 12)
def _table_text(size: int, arity: int, is_predicate: bool, table: bytes) -> str:
    if is_predicate:
        true = [row for row, value in zip(product(range(size), repeat=arity), table, strict=True) if value]
        return "{" + ", ".join([str(row if arity > 1 else row[0]) for row in true]) + "}"
    if arity == 0:
        return str(table[0])
    part = len(table) // size
    rows = [_table_text(size, arity - 1, False, table[at : at + part]) for at in range(0, len(table), part)]
    return f"[{', '.join(rows)}]"


def tables_of(structure: Structure, signature: Signature, names: Mapping[str, str]) -> tuple[Table, ...]:
    size, arities, predicates = structure.size, signature.arities, signature.predicates
    tables = [
        Table(name, _table_text(size, arities[letter], letter in predicates, structure.tables[letter]))
        for letter, name in names.items()
    ]
    return tuple(sorted(tables))


def _function_table(values: object, size: int, arity: int) -> list[int]:
    if arity == 0 and isinstance(values, int) and values < size:
        return [values]
    if arity == 0 or not isinstance(values, list) or len(values) != size:
        raise Refuted("a table does not fit the domain")
    return [value for row in values for value in _function_table(row, size, arity - 1)]


def _predicate_table(values: object, size: int, arity: int) -> list[int]:
    rows = [list(row) for row in product(range(size), repeat=arity)]
    true = [row if isinstance(row, list) else [row] for row in values] if isinstance(values, list) else [[]]
    if any(row not in rows for row in true):
        raise Refuted("a predicate's tuples do not fit the domain")
    return [row in true for row in rows]


def structure_of(size: int, stated: Sequence[Table], signature: Signature, needed: frozenset[str]) -> Structure:
    """The structure on a line. It must interpret each of the `needed` letters once."""
    tables: dict[str, bytes] = {}
    for table in stated:
        try:
            values = msgspec.json.decode(table.values.translate(_AS_LISTS))
        except msgspec.DecodeError:
            raise Unreadable(f"not a table: {table.values[:40]!r}") from None
        letter = signature.letters.get(table.symbol, "")
        if letter not in needed or letter in tables:
            raise Refuted(f"{table.symbol[:40]} is given twice, or is not a symbol of the problem")
        read = _predicate_table if letter in signature.predicates else _function_table
        tables[letter] = bytes(read(values, size, signature.arities[letter]))
    if missing := needed.difference(tables):
        raise Refuted(f"{min(missing).translate(signature.table)} has no table")
    return Structure(size, signature.arities, tables)


def assignment_of(case: int, size: int, clause: str) -> list[int]:
    """The values of a clause's variables in one of its cases, which are in counting order."""
    return [case // size**place % size for place in reversed(range(len(variables_of(clause))))]


def cited_size(at: Slipping) -> int:
    """The size of the structure that the slipping step cites."""
    size: int = at.steps[at.step.cites[0]].size
    return size


def evaluated(structure: Structure, clause: str, values: Sequence[int]) -> str:
    """A clause with each outermost term replaced by its value."""
    parts = []
    for literal in clause.split("|"):
        at = 0 if is_equation(literal) else literal.index("(")
        text = literal[:at]
        while at < len(literal):
            end = term_end(literal, at) if literal[at].isalpha() else at + 1
            text += str(structure.value(literal[at:end], values)) if literal[at].isalpha() else literal[at]
            at = end
        parts.append(text)
    return "|".join(parts)


def misevaluated(reading: str, slipping: Slipping) -> str:
    """The slip of a reading: a term has the wrong value."""
    parts, size, rng = reading.split(" | "), cited_size(slipping), slipping.rng
    at = rng.below(len(parts))
    literal = parts[at]
    if "=" in literal:
        # Shifting both sides keeps the literal as false as it was, so that only the tables give the slip away.
        shift = rng.between(1, size - 1)
        parts[at] = re.sub(r"\d", lambda digit: str((int(digit[0]) + shift) % size), literal)
    else:
        place = rng.choice(range(literal.index("(") + 1, len(literal), 2))
        parts[at] = f"{literal[:place]}{(int(literal[place]) + rng.between(1, size - 1)) % size}{literal[place + 1 :]}"
    return " | ".join(parts)
