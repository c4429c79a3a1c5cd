"""Decide sets of the logic auditor's formulas.

cvc5 decides any of them, but slowly. So Z3 first looks for a quick proof either way: a model with a fixed number of
people, or a refutation for any number. Its failure to find one proves nothing, and leaves the question to cvc5.
"""

import re
import threading

import cvc5
import z3

from reasoning_core.core.errors import Undecided

TIME_LIMIT_MS = 10_000
QUICK_LIMIT_MS = 500
PERSON_BITS = 3
"""A small model has one person for each value of this many bits."""

_SYMBOL = re.compile(r"\b[NPR]_[\w-]+")
_SIGNATURES = {"N": "() Person", "P": "(Person) Bool", "R": "(Person Person) Bool"}


def _script(formulas: list[str], *, small: bool = False) -> str:
    used = sorted(set(_SYMBOL.findall(" ".join(formulas))))
    names = [symbol for symbol in used if symbol[0] == "N"]
    if small:
        # Numbering the people makes their names distinct, unless there are too many for a small model.
        lines = [f"(define-sort Person () (_ BitVec {PERSON_BITS}))"]
        lines += [f"(define-fun {name} () Person (_ bv{place} {PERSON_BITS}))" for place, name in enumerate(names)]
        used = [symbol for symbol in used if symbol not in names]
    else:
        lines = ["(declare-sort Person 0)"]
    lines += [f"(declare-fun {symbol} {_SIGNATURES[symbol[0]]})" for symbol in used]
    lines += [f"(assert (distinct {' '.join(names)}))"] * (len(names) > 1)
    return "\n".join(lines + [f"(assert {formula})" for formula in formulas])


def satisfiable(formulas: list[str]) -> bool:
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("finite-model-find", "true")
    solver.setOption("incremental", "false")
    solver.setOption("tlimit-per", str(TIME_LIMIT_MS))
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic UF) {_script(formulas)}", "prompt")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    result = solver.checkSat()
    if result.isUnknown():
        raise Undecided(f"cvc5 gave no verdict: {result}")
    return bool(result.isSat())


class _PerThread(threading.local):
    """A context is slow to make, and two threads must not share one."""

    def __init__(self) -> None:
        self.context = z3.Context()


_LOCAL = _PerThread()


def _quick_solver() -> z3.Solver:
    solver = z3.SimpleSolver(_LOCAL.context)
    solver.set(timeout=QUICK_LIMIT_MS)
    return solver


class Formulas:
    """Spells out the quantifiers of some formulas once, and then answers questions about any subset of them."""

    def __init__(self, formulas: list[str]) -> None:
        self._switches = {formula: z3.Bool(f"on{place}", _LOCAL.context) for place, formula in enumerate(formulas)}
        declared = "".join(f"(declare-const on{place} Bool)" for place in range(len(formulas)))
        switched = [f"(=> on{place} {formula})" for place, formula in enumerate(formulas)]
        goal = z3.Goal(ctx=_LOCAL.context)
        goal.add(z3.And(z3.parse_smt2_string(declared + _script(switched, small=True), ctx=_LOCAL.context)))
        self._small = _quick_solver()
        self._small.add(z3.Tactic("elim-small-bv", _LOCAL.context)(goal).as_expr())

    def are_consistent(self, formulas: list[str]) -> bool:
        verdict = self._small.check([self._switches[formula] for formula in formulas])
        if verdict == z3.sat:
            return True
        if verdict == z3.unsat:
            # What rules out a small model is likely to rule out any, and is a far easier question than the whole.
            blamed = {switch.get_id() for switch in self._small.unsat_core()}
            solver = _quick_solver()
            solver.from_string(_script([one for one in formulas if self._switches[one].get_id() in blamed]))
            if solver.check() == z3.unsat:
                return False
        return satisfiable(formulas)
