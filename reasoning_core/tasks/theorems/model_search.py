"""Rebuild `twins.txt` and `models.txt` from `axioms.txt`: `python -m reasoning_core.tasks.theorems.model_search`.

A twin is an axiom with its variables moved. Its guards are other axioms beside which the two hold in the same
structures of two elements, though either can hold without the other in one of three. Z3 finds the guards and the
structures. All this is stored because Z3's choice of model changes between its versions, and rows must not.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import permutations, product
from pathlib import Path
from typing import Any, NamedTuple

import z3

from reasoning_core.core.errors import Reject, Undecided
from reasoning_core.core.rng import Rng
from reasoning_core.kits.terms.first_order import term_end
from reasoning_core.tasks.theorems.clause_text import Signature
from reasoning_core.tasks.theorems.clauses import (
    EQUAL,
    NOT,
    UNEQUAL,
    is_negative,
    is_variant,
    normal,
    variables_of,
)
from reasoning_core.tasks.theorems.derivation import derive, is_trivial
from reasoning_core.tasks.theorems.finite_algebra import Structure
from reasoning_core.tasks.theorems.premises import premises_around
from reasoning_core.tasks.theorems.theories import Theory, Twins, sections

TWINS_TRIED = 16
MOST_GUARDS = 7
WORK = 3_000_000
# Twins are kept if each of the two starts a proof often enough, in trials the size of a row of level 5.
TRIALS = 30
TRIAL_SIZE = 10
LEAST_PROOFS = 6


class Twin(NamedTuple):
    axiom: str
    clause: str
    guards: list[str]


class Lines(NamedTuple):
    """The lines of `twins.txt` and of `models.txt`, as `theories` reads them."""

    twins: list[str]
    models: list[str]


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


class Finder:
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

    def allows(self, broken: str, kept: Sequence[str]) -> bool:
        """Whether some structure breaks one clause and keeps the others."""
        verdict = self.solver.check(z3.Not(self._switch(broken)), *map(self._switch, kept))
        if verdict == z3.unknown:
            raise Undecided(f"no verdict on {broken} at size {self.size}")
        return bool(verdict == z3.sat)

    def holds_in_last(self, clause: str) -> bool:
        """In the structure that `allows` has just found."""
        return bool(z3.is_true(self.solver.model().eval(self._switch(clause))))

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


def _rewirings(axiom: str, signature: Signature, rng: Rng) -> list[str]:
    """New clauses with the same symbols in the same places, and the same variables as often."""
    template, found = re.sub("[A-Z]", "{}", axiom), list[str]()
    for order in rng.shuffled(sorted(set(permutations(re.findall("[A-Z]", axiom))))):
        parts = (clause := template.format(*order)).split("|")
        is_new = not any(is_variant(normal(clause), other) for other in signature.clauses + found)
        if is_new and len(set(parts)) == len(parts) and not is_trivial(clause):
            found.append(normal(clause))
        if len(found) == TWINS_TRIED:
            break
    return found


def _guards(axiom: str, twin: str, two: Finder, three: Finder) -> list[str] | None:
    """Add an axiom that rules out each two-element structure between the twins, and then drop those not needed."""

    def differ_in_two(kept: list[str]) -> bool:
        return two.allows(axiom, [twin, *kept]) or two.allows(twin, [axiom, *kept])

    def independent_in_three(kept: list[str]) -> bool:
        return three.allows(axiom, [twin, *kept]) and three.allows(twin, [axiom, *kept])

    others, guards = [other for other in two.signature.clauses if other != axiom], list[str]()
    if differ_in_two(others) or not independent_in_three([]):
        return None
    while differ_in_two(guards):
        broken = [other for other in two.rng.shuffled(others) if not two.holds_in_last(other)]
        if (guard := next((other for other in broken if independent_in_three([*guards, other])), None)) is None:
            return None
        guards.append(guard)
    for guard in guards.copy():
        if not differ_in_two(rest := [other for other in guards if other != guard]):
            guards = rest
    return guards if len(guards) <= MOST_GUARDS else None


def candidates(signature: Signature, rng: Rng) -> tuple[list[Twin], list[Structure]]:
    two, three = Finder(signature, 2, rng), Finder(signature, 3, rng)
    twins: dict[str, Twin] = {}
    structures: list[Structure] = []
    for axiom in signature.clauses:
        for clause in _rewirings(axiom, signature, rng):
            if clause not in twins and (guards := _guards(axiom, clause, two, three)) is not None:
                twins[clause] = Twin(axiom, clause, guards)
                for broken, kept in permutations((axiom, clause)):
                    structures += two.find(broken, kept) + three.find(broken, kept, *guards)
    return list(twins.values()), structures


def _lines(signature: Signature, twins: list[Twin], structures: list[Structure]) -> Lines:
    axioms, lines = signature.clauses, Lines([], [])
    for axiom, clause, guards in twins:
        mask = sum(1 << axioms.index(guard) for guard in guards)
        lines.twins.append(f"{axioms.index(axiom)} {mask:x} {clause.translate(signature.table)}")
    clauses = axioms + [twin.clause for twin in twins]
    for structure in structures:
        holding = sum(structure.satisfies(clause) << number for number, clause in enumerate(clauses))
        tables = ["".join(map(str, table)) for table in structure.tables.values()]
        line = f"{holding:x} {structure.size} {' '.join(tables)}"
        separates = any(structure.satisfies(twin.axiom) != structure.satisfies(twin.clause) for twin in twins)
        if separates and line not in lines.models:
            lines.models.append(line)
    return lines


def _proofs(source: Theory, twins: Twins, rng: Rng) -> int:
    found = 0
    for _ in range(TRIALS):
        with suppress(Reject):
            derive(premises_around(source, twins, TRIAL_SIZE, rng), TRIAL_SIZE, rng)
            found += 1
    return found


def search(axioms: list[str], rng: Rng) -> Lines:
    signature = Signature(axioms)
    twins, structures = candidates(signature, rng)
    source = Theory(axioms, *_lines(signature, twins, structures))
    fruitful = [
        twin
        for twin, pair in zip(twins, source.twins, strict=True)
        if all(_proofs(source, order, rng) >= LEAST_PROOFS for order in (pair, pair.mirrored()))
    ]
    return _lines(signature, fruitful, structures)


if __name__ == "__main__":
    results = {title: search(axioms, Rng(title)) for title, axioms in sections("axioms.txt").items()}
    for column, name in enumerate(("twins.txt", "models.txt")):
        blocks = ["\n".join([f"[{title}]", *result[column], ""]) for title, result in results.items()]
        Path(__file__).with_name(name).write_text("\n".join(blocks), encoding="utf-8")
