"""Ask cvc5 whether a clause follows from others."""

import os
import threading
from collections.abc import Sequence
from itertools import product
from multiprocessing import Pipe, Process
from typing import Any, NamedTuple

import cvc5
from cvc5 import Kind

from reasoning_core.audit.children import end_with
from reasoning_core.audit.clauses import Clause, Inference, Term, variables
from reasoning_core.core.errors import Undecided


class _Strategy(NamedTuple):
    options: dict[str, str]
    work: int
    domain: int = 0
    """If not 0, the premises are written out over so many elements, which can only find a countermodel."""


_MODELS = {"finite-model-find": "true"}
_EVERY_TRIGGER = {"full-saturate-quant": "true", "trigger-sel": "all"}
_INTERLEAVED = {"full-saturate-quant": "true", "enum-inst-interleave": "true"}
# No one setting of cvc5 settles every row.
_FOR_MODELS = [
    *(_Strategy({}, 500_000, size) for size in (2, 3, 4)),
    _Strategy({**_MODELS, "uf-ss": "no-minimal"}, 200_000),
]
_FOR_PROOFS = [
    _Strategy(_EVERY_TRIGGER, 20_000),
    _Strategy(_INTERLEAVED, 20_000),
    _Strategy(_MODELS, 8_000),
    _Strategy({**_EVERY_TRIGGER, "multi-trigger-when-single": "true", "relational-triggers": "true"}, 200_000),
    _Strategy({**_INTERLEAVED, "enum-inst-rd": "false"}, 200_000),
    _Strategy({**_EVERY_TRIGGER, "inst-when": "last-call"}, 300_000),
]
# A setting that stalls is left soon, as another usually settles the row at once. Then each gets longer.
_SECONDS = (0.5, 5)


class _Formulas:
    """A solver, and the translation of clauses for it."""

    def __init__(self, logic: str, options: dict[str, str]) -> None:
        self.terms = cvc5.TermManager()
        self.solver, self.sort = cvc5.Solver(self.terms), self.terms.mkUninterpretedSort("U")
        for option, value in options.items():
            self.solver.setOption(option, value)
        self.solver.setLogic(logic)
        self._symbols: dict[str, Any] = {}
        self.function_arities: dict[str, int] = {}

    def term(self, term: Term, values: dict[str, Any], is_atom: bool = False) -> Any:
        if isinstance(term, str):
            return values[term]
        return self.applied(term[0], [self.term(argument, values) for argument in term[1:]], is_atom)

    def applied(self, name: str, arguments: Sequence[Any], is_atom: bool = False) -> Any:
        if name == "=":
            return self.terms.mkTerm(Kind.EQUAL, *arguments)
        if name not in self._symbols:
            result = self.terms.getBooleanSort() if is_atom else self.sort
            self._symbols[name] = self.solver.declareFun(name, [self.sort] * len(arguments), result)
            if not is_atom:
                self.function_arities[name] = len(arguments)
        symbol = self._symbols[name]
        return self.terms.mkTerm(Kind.APPLY_UF, symbol, *arguments) if arguments else symbol

    def any_of(self, formulas: Sequence[Any]) -> Any:
        return formulas[0] if len(formulas) == 1 else self.terms.mkTerm(Kind.OR, *formulas)

    def clause(self, clause: Clause, values: dict[str, Any]) -> Any:
        atoms = [(positive, self.term(atom, values, is_atom=True)) for positive, atom in clause]
        return self.any_of([atom if positive else atom.notTerm() for positive, atom in atoms] or [self.terms.mkFalse()])

    def instance(self, clause: Clause) -> Any:
        """The clause, with each variable read as a constant of that name."""
        return self.clause(clause, {name: self.applied(name, []) for name in variables(clause)})

    def assert_everywhere(self, clause: Clause, domain: Sequence[Any]) -> None:
        """For all values of the variables, or for all in `domain` if it is not empty."""
        bound = {name: self.terms.mkVar(self.sort, name) for name in variables(clause)}
        body, names = self.clause(clause, bound), list(bound.values())
        if not bound:
            self.solver.assertFormula(body)
        elif domain:
            for values in product(domain, repeat=len(bound)):
                self.solver.assertFormula(body.substitute(names, list(values)))
        else:
            self.solver.assertFormula(
                self.terms.mkTerm(Kind.FORALL, self.terms.mkTerm(Kind.VARIABLE_LIST, *names), body)
            )

    def close(self, domain: Sequence[Any]) -> None:
        """Keep every function's values inside `domain`."""
        for name, arity in self.function_arities.items():
            for arguments in product(domain, repeat=arity):
                value = self.applied(name, arguments)
                self.solver.assertFormula(self.any_of([self.terms.mkTerm(Kind.EQUAL, value, one) for one in domain]))


def _follows_under(premises: Sequence[Clause], conclusion: Clause, strategy: _Strategy) -> bool | None:
    formulas = _Formulas("QF_UF" if strategy.domain else "UF", {**strategy.options, "rlimit-per": str(strategy.work)})
    domain = [formulas.terms.mkConst(formulas.sort, f"element {number}") for number in range(strategy.domain)]
    for premise in premises:
        formulas.assert_everywhere(premise, domain)
    formulas.solver.assertFormula(formulas.instance(conclusion).notTerm())
    if domain:
        formulas.close(domain)
        return False if formulas.solver.checkSat().isSat() else None
    result = formulas.solver.checkSat()
    return None if result.isUnknown() else bool(result.isUnsat())


def _serve(pipe: Any) -> None:
    end_with(os.getppid())
    pipe.send("ready")
    while True:
        pipe.send(_follows_under(*pipe.recv()))


class _Worker(threading.local):
    """cvc5 does not look at its limits while it instantiates, so it runs in a process that can be stopped.

    Each thread of each process keeps its own, from row to row.
    """

    _owner: int | None = None

    def _start(self) -> None:
        self._pipe, theirs = Pipe()
        self._process = Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        # The clock starts once the worker is up.
        self._pipe.recv()

    def ask(self, premises: Sequence[Clause], conclusion: Clause, strategy: _Strategy, seconds: float) -> bool | None:
        running, self._owner = self._owner == os.getpid(), None
        try:
            if not running:
                self._start()
            self._pipe.send((premises, conclusion, strategy))
            if not self._pipe.poll(seconds):
                return None
            verdict: bool | None = self._pipe.recv()
            self._owner = os.getpid()
            return verdict
        except (EOFError, ConnectionError):
            raise Undecided("cvc5's process died") from None
        finally:
            if self._owner is None and self._process.pid is not None:
                self._process.kill()
                self._process.join()


_WORKER = _Worker()


def follows(premises: Sequence[Clause], conclusion: Clause, *, expected: bool) -> bool:
    """`expected` only decides what is tried first."""
    first, second = (_FOR_PROOFS, _FOR_MODELS) if expected else (_FOR_MODELS, _FOR_PROOFS)
    for seconds, strategy in product(_SECONDS, (*first[:2], *second[:2], *first[2:], *second[2:])):
        if (verdict := _WORKER.ask(premises, conclusion, strategy, seconds)) is not None:
            return verdict
    raise Undecided("cvc5 found neither a proof nor a model")


def all_sound(inferences: Sequence[Inference]) -> bool:
    """Whether each result follows from the instances of its parents. With no quantifier left, cvc5 always decides."""
    formulas = _Formulas("QF_UF", {})
    slips = [
        formulas.terms.mkTerm(Kind.AND, *map(formulas.instance, one.parents), formulas.instance(one.result).notTerm())
        for one in inferences
    ]
    return bool(formulas.solver.checkSatAssuming(formulas.any_of(slips)).isUnsat())
