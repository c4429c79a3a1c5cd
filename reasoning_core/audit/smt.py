"""Ask Z3 about formulas in SMT-LIB."""

import threading
from collections.abc import Iterable

import z3

from reasoning_core.core.errors import Undecided

TIME_LIMIT_MS = 10_000


class _PerThread(threading.local):
    """A context is slow to make, and two threads must not share one."""

    def __init__(self) -> None:
        self.context = z3.Context()


_LOCAL = _PerThread()


def can_hold(unknowns: Iterable[str], sort: str, formulas: Iterable[str], datatypes: str = "") -> bool:
    solver = z3.SimpleSolver(_LOCAL.context)
    solver.set(timeout=TIME_LIMIT_MS)
    declarations = [f"(declare-const {name} {sort})" for name in unknowns]
    solver.from_string("".join([datatypes, *declarations, *[f"(assert {formula})" for formula in formulas]]))
    if (verdict := solver.check()) == z3.unknown:
        raise Undecided(f"Z3 gave no verdict: {solver.reason_unknown()}")
    return bool(verdict == z3.sat)
