"""Decide first-order entailment with Z3: a yes needs a refutation, and a no needs a model.

Every function takes closed formulas, works in any thread, and raises `Undecided` at its bound. `effort` scales that
bound. A symbol that is used in two ways raises `InputError`.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import z3

from reasoning_core.core.errors import InputError, Undecided
from reasoning_core.engines.formulas import Formula, negation
from reasoning_core.engines.smtlib import Script

Verdict = Literal["entailment", "contradiction", "neutral"]

# In each round: Z3's count of work for one query, the domain sizes to try, and the numbers of ground terms.
_ROUNDS = (
    (50_000, (1, 2, 3), (4,)),
    (500_000, (2, 3, 4, 5), (8, 16)),
    (5_000_000, (4, 5, 6, 7, 8), (12, 24, 48)),
)
# Parts of Z3 do not count their work, so a clock stands behind the count.
_WORK_PER_MILLISECOND = 100
_MAX_EXPANSION = 20_000_000
# A script of more characters than this first gets the searches whose cost is linear: so much work for each character,
# on a ground script of at most so many times its length.
_LONG_SCRIPT = 20_000
_WORK_PER_CHARACTER = 10
_MAX_GROWTH = 4
# Z3 visits every quantifier in each round of instantiation, so past this many its time is quadratic.
_MANY_QUANTIFIERS = 1_000


class ContradictoryPremises(InputError):
    """The premises have no model, so they entail everything."""


class Decision(NamedTuple):
    verdict: Verdict
    consistency_shown: bool
    """Whether a model of the premises was found. Without one, they may entail the opposite too."""


def satisfiable(formulas: Sequence[Formula], effort: float = 1) -> bool:
    """Whether the formulas have a model."""
    script = Script(formulas)
    if script.expansion(1) > _MAX_EXPANSION:
        raise Undecided("undecided within the bound: too many quantifiers are nested inside equivalences")
    result = None
    if (length := len(script.quantified())) > _LONG_SCRIPT:
        # The conjecture comes last, and its constants are the ones to try first.
        result = _search_linearly(Script(formulas[::-1]), length, effort)
    if result is None and script.quantifiers > _MANY_QUANTIFIERS * max(1, effort):
        raise Undecided(
            f"undecided within the bound: {script.quantifiers:,} quantifiers are too many for a full search"
        )
    if result is None and (result := _search(script, effort)) is None:
        raise Undecided("undecided within the bound: Z3 found neither a proof nor a model")
    return result


def _search_linearly(script: Script, length: int, effort: float) -> bool | None:
    work = max(1, int(length * _WORK_PER_CHARACTER * effort))
    for count in (1, 2) if script.quantifiers else ():
        if script.expansion(count) <= length * _MAX_GROWTH:
            if _check(script.finite(count), work):
                return True
            if _check(script.instances(count), work) is False:
                return False
    if script.quantifiers > _MANY_QUANTIFIERS:
        work = max(1, int(work * (_MANY_QUANTIFIERS / script.quantifiers) ** 2 / _WORK_PER_CHARACTER))
    return _check(script.quantified(), work)


def _search(script: Script, effort: float) -> bool | None:
    ruled_out: set[int] = set()
    for allowance, sizes, counts in _ROUNDS:
        work = max(1, int(allowance * effort))
        if (result := _check(script.quantified(), work)) is not None:
            return result
        # Z3's own instantiation misses both small models and short proofs, so each gets a search of its own.
        for size in sizes:
            if size not in ruled_out and script.expansion(size) <= work:
                if result := _check(script.finite(size), work):
                    return True
                if result is False:
                    ruled_out.add(size)
        for count in counts:
            if script.expansion(count) <= work and _check(script.instances(count), work) is False:
                return False
    return None


def entails(premises: Sequence[Formula], conclusion: Formula, effort: float = 1) -> bool:
    """Whether every model of the premises satisfies the conclusion. Contradictory premises entail anything."""
    return not satisfiable([*premises, negation(conclusion)], effort)


def settle(premises: Sequence[Formula], conjecture: Formula, effort: float = 1) -> Decision:
    """Like `decide`, but a proof stands even if no model of the premises is found, as when all are infinite."""
    verdict: Verdict = "entailment"
    try:
        proved = entails(premises, conjecture, effort)
    except Undecided:
        if satisfiable([*premises, conjecture], effort):
            raise
        verdict = "contradiction"
    else:
        if not proved:
            return Decision("neutral" if satisfiable([*premises, conjecture], effort) else "contradiction", True)
    with suppress(Undecided):
        if not satisfiable(premises, effort):
            raise ContradictoryPremises("the axioms are contradictory, so they entail every conjecture")
        return Decision(verdict, consistency_shown=True)
    return Decision(verdict, consistency_shown=False)


def decide(premises: Sequence[Formula], conjecture: Formula, effort: float = 1) -> Verdict:
    """Whether consistent premises entail the conjecture, its negation or neither. Raises `ContradictoryPremises`."""
    decision = settle(premises, conjecture, effort)
    if not decision.consistency_shown:
        raise Undecided("undecided within the bound: there is a proof, but the axioms may be contradictory")
    return decision.verdict


def _check(script: str, work: int) -> bool | None:
    # In a shared context, earlier queries change which ones reach the bound.
    solver = z3.SimpleSolver(ctx=z3.Context())
    solver.set(rlimit=min(work, 2**32 - 1), timeout=2000 + work // _WORK_PER_MILLISECOND, ctrl_c=False)
    solver.from_string(script)
    result = solver.check()
    return None if result == z3.unknown else bool(result == z3.sat)
