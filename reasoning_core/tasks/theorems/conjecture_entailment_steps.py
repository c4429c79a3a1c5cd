"""The trace of `conjecture_entailment`: a proof, one inference a line, or a finite countermodel."""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from reasoning_core.core.errors import Refuted, Skipped, Unreadable
from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.theorems.clause_text import SHOWN_VARIABLES, Signature
from reasoning_core.tasks.theorems.clauses import (
    complement,
    equality_resolvents,
    inferences,
    literals,
    subsumes,
    variables_of,
)
from reasoning_core.tasks.theorems.countermodels import (
    Assignment,
    Domain,
    Table,
    Tables,
    cited_size,
    evaluated,
    misevaluated,
    structure_of,
)
from reasoning_core.tasks.theorems.fields import Clause, ClauseKinds
from reasoning_core.tasks.theorems.finite_algebra import Structure
from reasoning_core.tasks.theorems.problems import Conjecture
from reasoning_core.tasks.theorems.slips import slipped_clause
from reasoning_core.tasks.theorems.theories import symbols_of

_NO_STEPS = "steps are not checked for a user's own TPTP problem"
_CONJECTURE = "conjecture"
"""The fact that the conjecture is proved, and its label beside those of the premises."""
FALSE = "$false"
Premise = Annotated[str, Field(r"P\d{1,4}", read=str.upper)]
_CASES = Field(
    r"(?:all|its) \d{1,6} cases?",
    read=lambda text: int(text.split()[1]),
    show=lambda count: "its 1 case" if count == 1 else f"all {count} cases",
)


class Evaluated(NamedTuple):
    """The fact that a premise holds, or that the conjecture fails, in a structure."""

    label: str
    structure: Structure


class Argument(Ledger[Conjecture, str]):
    def __init__(self, problem: Conjecture) -> None:
        super().__init__(problem)
        self.premises = {f"P{number}": text for number, text in enumerate(problem.premises, 1)}
        self.witnesses = {name: f"sk{name}" for name in SHOWN_VARIABLES if name in problem.conjecture}
        self.structures: dict[tuple[int, tuple[Table, ...]], Structure] = {}
        """By their size and tables, so that a structure that is stated twice is one."""

    @cached_property
    def signature(self) -> Signature:
        return Signature([*self.problem.premises, self.problem.conjecture], self.witnesses.values())

    @property
    def conjecture(self) -> str:
        return self.signature.clauses[-1]

    @cached_property
    def denials(self) -> list[str]:
        """The complement of each literal of the conjecture, with new constants for its variables."""
        denied = self.signature.read(self.problem.conjecture.translate(str.maketrans(self.witnesses)))
        return list(map(complement, literals(denied)))

    def premise(self, label: str) -> str:
        require(label in self.premises, f"there is no premise {label}")
        return self.signature.read(self.premises[label])

    def given(self, label: str) -> "Derived | None":
        return Derived(self.premises[label]) if label in self.premises else None

    def cited_structure(self) -> Structure:
        named = [step for step in self.cited if isinstance(step, Interpretation)]
        if len(named) != 1:
            raise Skipped("it must cite the line that gives the structure")
        return self.structures[named[0].size, named[0].tables]

    def support(self, answer: str) -> None:
        if self.problem.fof:
            raise Unreadable(_NO_STEPS)
        if answer == "True":
            self.need(_CONJECTURE, "no line derives the conjecture or $false")
            return
        for structure in self.structures.values():
            facts = [Evaluated(label, structure) for label in (*self.premises, _CONJECTURE)]
            if all(fact in self for fact in facts):
                for fact in facts:
                    self.use(fact)
                return
        raise Skipped("no structure was shown to satisfy every premise and to falsify the conjecture")


def _slipped_clause(text: str, at: Slipping) -> str | None:
    if text == FALSE:
        return None
    denies = isinstance(at.steps[0], Denial)
    signature = Argument(at.problem).signature if denies else Signature(at.problem.premises)
    return slipped_clause(signature.read(text), signature, at.rng).translate(signature.table)


class Derived(Kind):
    """A clause that a rule gives from the cited clauses, or a special case of one. A cited premise is one too."""

    slips = {"clause": _slipped_clause}

    clause: Clause

    def results(self, known: Argument, parents: list[str]) -> Iterable[str]:
        """What the rule gives. The default serves the two rules with two parents."""
        if len(parents) not in (1, 2):
            raise Skipped(f"{self.rule} takes two clauses")
        return (found.clause for found in inferences(parents[0], parents[-1]) if found.plug.rule == self.rule)

    def check(self, known: Argument) -> None:
        clause = known.signature.read(self.clause)
        parents = [known.signature.read(step.clause) for step in known.cited if isinstance(step, Derived)]
        if not any(subsumes(result, clause) for result in self.results(known, parents)):
            raise Refuted(f"{self.rule} does not give this clause{' from those cited' * bool(parents)}")
        # Even under the conjecture's negation, a clause that implies the conjecture proves it.
        if subsumes(clause, known.conjecture):
            known.establish(_CONJECTURE)


class Resolution(Derived):
    """one binary resolution of the two cited clauses, as in `q(c) by resolution`."""

    form = "{clause}[[|,]] by resolution"


class Paramodulation(Derived):
    """an equation in one cited clause rewrites one subterm of the other."""

    form = "{clause}[[|,]] by [[paramodulation|superposition]]"


class Instantiation(Derived):
    """a special case or factor of the cited clause."""

    form = "{clause}[[|,]] by [[instantiation|factoring|symmetry]]"

    def results(self, known: Argument, parents: list[str]) -> Iterable[str]:
        if len(parents) > 1:
            raise Skipped("instantiation takes one clause")
        return parents


class Reflexivity(Derived):
    """unify the sides of `s != t` in the cited clause, and drop it."""

    form = "{clause}[[|,]] by [[reflexivity|equality resolution]]"

    def results(self, known: Argument, parents: list[str]) -> Iterable[str]:
        if len(parents) > 1:
            raise Skipped("reflexivity takes one clause")
        return equality_resolvents(parents[0]) if parents else ["A=A"]


class Denial(Derived):
    """deny one of its literals, with the new constants skX, skY... for X, Y..., as in `~p(skX)`. A proof ends in the
    conjecture or in `$false`."""

    rule = "negating the conjecture"
    form = "{clause}[[|,]] by negating the conjecture"

    def results(self, known: Argument, parents: list[str]) -> Iterable[str]:
        return known.denials


class Interpretation(Kind):
    """a countermodel of up to 6 elements, as in `Take the domain {0, 1} with c = 0; f = [1, 0]; g = [[0, 1], [1, 1]];
    p = {1}; q = {(0, 1)}`. g(i,j) is in row i and column j; predicates list where they are true."""

    rule = "structure"
    form = "Take the domain {{{size}}}[[|,]] with {tables}"

    size: Domain
    tables: Tables

    def check(self, known: Argument) -> None:
        structure = structure_of(self.size, self.tables, known.signature, symbols_of("".join(known.signature.clauses)))
        known.structures.setdefault((self.size, self.tables), structure)


def _miscounted(cases: int, at: Slipping) -> int:
    """The cases of one variable more or fewer."""
    size = cited_size(at)
    return cases // size if cases > size**2 or (cases > size and at.rng.chance(0.5)) else cases * size


class Holds(Kind):
    """a premise is true in the cited structure, as in `P2 holds in all 4 cases`. Show this for each premise."""

    form = "{premise} holds[[ in {cases}|]]"
    slips = {"cases": _miscounted}

    premise: Premise
    cases: Annotated[int | None, _CASES] = None

    def check(self, known: Argument) -> None:
        structure = known.cited_structure()
        failures = structure.failures(known.premise(self.premise))
        require(1 not in failures, f"{self.premise} is false in this structure")
        require(self.cases in (None, len(failures)), f"{self.premise} has {len(failures)} cases")
        known.establish(Evaluated(self.premise, structure))


class Fails(Kind):
    """in the cited structure, with each term replaced by its value, as in `At X = 0, Y = 1 the conjecture reads
    p(0) | 1 = 0, which is false`."""

    form = "[[At {assignment} the|The]] conjecture reads {reading}, which is false"
    slips = {"reading": misevaluated}

    reading: Clause
    assignment: Assignment = ()

    def check(self, known: Argument) -> None:
        structure = known.cited_structure()
        self._require_false(known.conjecture, "the conjecture", structure, known.signature)
        known.establish(Evaluated(_CONJECTURE, structure))

    def _require_false(self, clause: str, label: str, structure: Structure, signature: Signature) -> None:
        names = SHOWN_VARIABLES[: len(variables_of(clause))]
        stated = {binding.variable: binding.value for binding in self.assignment if binding.value < structure.size}
        is_whole = len(self.assignment) == len(names) and stated.keys() == set(names)
        require(is_whole, f"each variable of {label} needs one value from the domain")
        values = [stated[name] for name in names]
        reading = evaluated(structure, clause, values).translate(signature.table)
        require(reading.replace(" ", "") == self.reading.replace(" ", ""), f"there {label} reads {reading}")
        case = sum(value * structure.size**place for place, value in enumerate(reversed(values)))
        require(structure.failures(clause)[case], f"there {label} is true")


class Breaks(Fails, kw_only=True):
    """the cited structure is no countermodel, as in `At X = 1, P2 reads p(0), which is false`."""

    form = "[[At {assignment}, |At {assignment} |]]{premise} reads {reading}, which is false"
    fails = True

    premise: Premise

    def check(self, known: Argument) -> None:
        structure = known.cited_structure()
        self._require_false(known.premise(self.premise), self.premise, structure, known.signature)


class _EntailmentKinds(ClauseKinds[Conjecture, str]):
    def read(self, problem: Conjecture, text: str) -> Any:
        if problem.fof:
            raise Unreadable(_NO_STEPS)
        return super().read(problem, text)


_PROOF = (Resolution, Paramodulation, Instantiation, Reflexivity, Denial)
STEPS = _EntailmentKinds(Argument, *_PROOF, Interpretation, Holds, Fails, Breaks, shows_citations=True)
