"""Run an answer set program with clingo, in this process."""

import clingo

from reasoning_core.core.errors import Undecided

CONFLICT_LIMIT = 1_000_000


def answer_sets(program: str, at_most: int = 2) -> list[set[str]]:
    """Up to `at_most` answer sets (0 for all), each as its shown atoms, such as `holds(a,1)`.

    Two are enough to tell whether there is exactly one.
    """
    control = clingo.Control([f"--models={at_most}", f"--solve-limit={CONFLICT_LIMIT}", "--warn=none"])
    control.add("base", [], program)
    control.ground([("base", [])])
    found: list[set[str]] = []
    result = control.solve(on_model=lambda model: found.append({str(atom) for atom in model.symbols(shown=True)}))
    if not result.exhausted and not 0 < at_most <= len(found):
        raise Undecided(f"clingo stopped after {CONFLICT_LIMIT} conflicts")
    return found
