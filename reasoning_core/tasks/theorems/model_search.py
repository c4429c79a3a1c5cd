"""Rebuild `twins.txt` and `models.txt` from `axioms.txt`: `python -m reasoning_core.tasks.theorems.model_search`.

For each axiom, Z3 finds small structures that break it and keep as many of the others as they can. It also picks
twins: the axiom with a small change, such that either can hold without the other. All this is stored because Z3's
choice of model changes between its versions, and rows must not.
"""

from itertools import product
from pathlib import Path
from typing import Any

import z3

from reasoning_core.core.rng import Rng
from reasoning_core.tasks.theorems.clause_text import Signature
from reasoning_core.tasks.theorems.clauses import (
    EQUAL,
    NOT,
    UNEQUAL,
    is_negative,
    is_variant,
    normal,
    term_end,
    variables_of,
)
from reasoning_core.tasks.theorems.finite_algebra import Structure
from reasoning_core.tasks.theorems.slips import exchanged_symbols, swapped_arguments, wrong_variables
from reasoning_core.tasks.theorems.theories import sections

SIZES = (2, 3)
TWINS_TRIED = 8
TWINS_KEPT = 3
# The most axioms that may fail in a structure that separates twins.
MOST_BROKEN = 7
WORK = 3_000_000


def _term(text: str) -> str:
    if len(text) == 1:
        return text if text.isupper() else f"s{text}"
    arguments, at = [], 2
    while at < len(text):
        end = term_end(text, at)
        arguments.append(_term(text[at:end]))
        at = end + 1
    return f"(s{text[0]} {' '.join(arguments)})"


def _literal(text: str) -> str:
    if is_negative(text):
        return f"(not {_literal(text.removeprefix(NOT).replace(UNEQUAL, EQUAL))})"
    return f"(= {' '.join(map(_term, text.split(EQUAL)))})" if EQUAL in text else _term(text)


class _Finder:
    """Finds structures of one size."""

    def __init__(self, signature: Signature, size: int, rng: Rng) -> None:
        self.signature, self.size, self.rng = signature, size, rng
        self.solver = z3.SimpleSolver(ctx=z3.Context())
        self.solver.set(rlimit=WORK, ctrl_c=False)
        lines = [f"(declare-datatypes ((U 0)) (({''.join(f'(e{n})' for n in range(size))})))"]
        for letter, arity in signature.arities.items():
            result = "Bool" if letter in signature.predicates else "U"
            lines.append(f"(declare-fun s{letter} ({'U ' * arity}) {result})")
        self.solver.from_string("\n".join(lines))
        self.switches: dict[str, Any] = {}
        self.axioms = [self._switch(clause) for clause in signature.clauses]

    def _switch(self, clause: str) -> Any:
        """A Boolean that is true exactly if the clause holds."""
        if clause not in self.switches:
            body, names = f"(or false {' '.join(map(_literal, clause.split('|')))})", variables_of(clause).decode()
            cases = [
                body.translate({ord(name): f"e{value}" for name, value in zip(names, values, strict=True)})
                for values in product(range(self.size), repeat=len(names))
            ]
            name = f"k{len(self.switches)}"
            self.solver.from_string(f"(declare-const {name} Bool) (assert (= {name} (and true {' '.join(cases)})))")
            self.switches[clause] = z3.Bool(name, self.solver.ctx)
        return self.switches[clause]

    def find(self, broken: str, *kept: str) -> list[Structure]:
        """One structure or none, which breaks a clause, keeps some, and keeps a maximal set of the axioms."""
        assumed = [z3.Not(self._switch(broken)), *map(self._switch, kept)]
        if self.solver.check(*assumed) != z3.sat:
            return []
        model = self.solver.model()
        for switch in self.rng.shuffled(self.axioms):
            if z3.is_true(model.eval(switch)):
                assumed.append(switch)
            elif self.solver.check(*assumed, switch) == z3.sat:
                model = self.solver.model()
                assumed.append(switch)
        return [self._structure(model)]

    def _structure(self, model: Any) -> Structure:
        sort = z3.Datatype("U", model.ctx)
        for n in range(self.size):
            sort.declare(f"e{n}")
        sort = sort.create()
        elements = [sort.constructor(n)() for n in range(self.size)]
        numbers = {"false": 0, "true": 1} | {f"e{n}": n for n in range(self.size)}
        tables = {}
        for letter, arity in self.signature.arities.items():
            result = z3.BoolSort(model.ctx) if letter in self.signature.predicates else sort
            symbol = z3.Function(f"s{letter}", *[sort] * arity, result)
            values = [model.eval(symbol(*at), model_completion=True) for at in product(elements, repeat=arity)]
            tables[letter] = bytes(numbers[value.sexpr()] for value in values)
        return Structure(self.size, self.signature.arities, tables)


def _candidates(axiom: str, signature: Signature, rng: Rng) -> list[str]:
    moved = rng.shuffled(swapped_arguments(axiom) + exchanged_symbols(axiom, signature))
    found: list[str] = []
    for clause in map(normal, moved + rng.shuffled(wrong_variables(axiom))):
        if not any(is_variant(clause, other) for other in signature.clauses + found):
            found.append(clause)
    return found[:TWINS_TRIED]


def search(signature: Signature, rng: Rng) -> tuple[list[str], list[str]]:
    """The lines of `twins.txt` and of `models.txt`, as `theories` reads them."""
    axioms, finders = signature.clauses, [_Finder(signature, size, rng) for size in SIZES]

    def separating(broken: str, kept: str) -> list[Structure]:
        found = [structure for finder in finders for structure in finder.find(broken, kept)]
        return [one for one in found if sum(map(one.satisfies, axioms)) >= len(axioms) - MOST_BROKEN]

    structures = [structure for axiom in axioms for finder in finders for structure in finder.find(axiom)]
    twins: dict[str, int] = {}
    for number, axiom in enumerate(axioms):
        for twin in _candidates(axiom, signature, rng):
            wanted = twin not in twins and list(twins.values()).count(number) < TWINS_KEPT
            if wanted and (first := separating(axiom, twin)) and (second := separating(twin, axiom)):
                twins[twin] = number
                structures += first + second
    models = []
    for structure in structures:
        holding = sum(structure.satisfies(clause) << number for number, clause in enumerate([*axioms, *twins]))
        tables = ["".join(map(str, table)) for table in structure.tables.values()]
        models.append(f"{holding:x} {structure.size} {' '.join(tables)}")
    lines = [f"{number} {twin.translate(signature.table)}" for twin, number in twins.items()]
    return lines, list(dict.fromkeys(models))


if __name__ == "__main__":
    results = {title: search(Signature(axioms), Rng(title)) for title, axioms in sections("axioms.txt").items()}
    for column, name in enumerate(("twins.txt", "models.txt")):
        blocks = ["\n".join([f"[{title}]", *result[column], ""]) for title, result in results.items()]
        Path(__file__).with_name(name).write_text("\n".join(blocks), encoding="utf-8")
