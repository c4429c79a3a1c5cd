"""A user's TPTP problem as a row."""

import os
from pathlib import Path

from reasoning_core.core.errors import InputError, Undecided
from reasoning_core.core.rows import user_row
from reasoning_core.core.task import Row, Solved
from reasoning_core.engines.entailment import settle
from reasoning_core.notation.tptp import print_formula, read_problem
from reasoning_core.tasks.theorems.conjecture_entailment import TASK
from reasoning_core.tasks.theorems.problems import Conjecture

MAX_EFFORT = 100


class UndecidedProblem(InputError, Undecided):
    """A user's problem that the solver could not settle."""


def from_tptp(text: str, *, include_dir: str | Path | None = None, effort: float = 1) -> Row:
    """Decide a problem in TPTP's `fof` or `cnf`. The answer is entailment, contradiction or neutral.

    Includes are read from `include_dir`, or else from the folder in the environment variable `TPTP`. `effort` scales
    the solver's bound. The row has no trace. If there is a proof but no model of the axioms is found, the row's
    `instance` holds `"consistency_shown": false`.
    """
    if not isinstance(effort, int | float) or not 0 < effort <= MAX_EFFORT:
        raise InputError(f"effort must be a number above 0 and at most {MAX_EFFORT}, not {effort!r:.40}")
    folder = include_dir or os.environ.get("TPTP")
    premises, conjecture = read_problem(text, Path(folder) if folder else None)
    try:
        verdict, consistency_shown = settle(premises, conjecture, effort)
    except Undecided as error:
        raise UndecidedProblem(f"{error}; a larger effort may settle it") from None
    printed = tuple(map(print_formula, premises))
    problem = Conjecture(printed, print_formula(conjecture), fof=True, consistency_shown=consistency_shown)
    return user_row(TASK, Solved(problem, verdict, [])) | {"trace": None}
