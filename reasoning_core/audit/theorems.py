"""Audit `conjecture_entailment` and `proof_reconstruction` with cvc5.

cvc5 decides entailment. That a clause is exactly one inference from its parents is more than a solver says, so a
textbook unifier finds the inference, and cvc5 confirms that it is sound.
"""

import re
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from reasoning_core.audit.clause_solver import all_sound, follows
from reasoning_core.audit.clauses import Clause, Inference, inference_of, read_clause
from reasoning_core.audit.phrasebook import Phrasebook, Reading
from reasoning_core.core.errors import Unreadable

_PHRASEBOOK = Phrasebook.from_file("theorems")
_DEFINED_BY = {
    "[A-Z]": "variables_are_universal",
    r"\|": "bar_is_or",
    "~": "tilde_is_not",
    " = ": "equality",
    "!=": "inequality",
}
_NOTATION = {"aside", "heading", *_DEFINED_BY.values()}
_RULES = ("resolution", "paramodulation")
_CALCULUS = ("one_inference_with_most_general_unifier", "clauses_are_sets_up_to_renaming")
_ASKS_FOR_PARENTS = "asks_for_acyclic_parents"


class _Line(NamedTuple):
    number: int
    role: str
    clause: Clause


def _read(prompt: str, *meanings: str) -> Reading:
    """The prompt, which may only say these things, and must define the signs that its clauses use."""
    reading = _PHRASEBOOK.read(prompt)
    if strays := {sentence.meaning for sentence in reading} - {*_NOTATION, *meanings}:
        raise Unreadable(f"sentences of another task: {sorted(strays)}")
    clauses = "\n".join(sentence.slots.get("clause", "") for sentence in reading)
    for sign, definition in _DEFINED_BY.items():
        if re.search(sign, clauses):
            reading.one(definition)
    return reading


def conjecture_entailment(prompt: str, answer: str) -> bool:
    reading = _read(prompt, "premise", "conjecture", "asks_if_entailed")
    reading.one("asks_if_entailed")
    premises = [read_clause(slots["clause"]) for slots in reading.every("premise")]
    conjecture = read_clause(reading.one("conjecture").slots["clause"])
    claimed = answer == "True"
    return answer in ("True", "False") and follows(premises, conjecture, expected=claimed) == claimed


def _parents_are_right(lines: Sequence[_Line], rules: Sequence[str], answer: str) -> bool:
    clauses = {str(line.number): line.clause for line in lines}
    entries = [re.fullmatch(r"(\d+): (\d+), (\d+)", entry) for entry in answer.split("; ")]
    parents = {entry[1]: (entry[2], entry[3]) for entry in entries if entry}
    if len(parents) != len(entries) or set(parents) != {str(line.number) for line in lines if line.role == "derived"}:
        return False
    try:
        if not set(TopologicalSorter(parents).static_order()) <= set(clauses):
            return False
    except CycleError:
        return False
    found = [
        inference_of(clauses[child], clauses[first], clauses[second], rules)
        for child, (first, second) in parents.items()
    ]
    return all(found) and all_sound([inference for inference in found if inference])


def _total_is_right(lines: Sequence[_Line], rules: Sequence[str], answer: str) -> bool:
    """Each step must fit exactly one axiom, or the question has no single answer."""
    axioms = [line for line in lines if line.role == "axiom"]
    total, inferences = 0, list[Inference]()
    for above, line in pairwise(lines):
        if line.role == "derived":
            tried = {axiom.number: inference_of(line.clause, above.clause, axiom.clause, rules) for axiom in axioms}
            fitting = {number: inference for number, inference in tried.items() if inference}
            if len(fitting) != 1:
                return False
            total += sum(fitting)
            inferences += fitting.values()
    return bool(inferences) and answer == str(total) and all_sound(inferences)


def proof_reconstruction(prompt: str, answer: str) -> bool:
    questions = (_ASKS_FOR_PARENTS, "asks_for_total_of_axioms_in_chain")
    reading = _read(prompt, "line", *_CALCULUS, *_RULES, *questions)
    for definition in _CALCULUS:
        reading.one(definition)
    lines = [
        _Line(int(slots["number"]), slots["role"], read_clause(slots["clause"])) for slots in reading.every("line")
    ]
    if [line.number for line in lines] != list(range(1, len(lines) + 1)):
        raise Unreadable("the lines are not numbered in order")
    rules = [rule for rule in _RULES if reading.every(rule)]
    is_right = _parents_are_right if reading.one(*questions).meaning == _ASKS_FOR_PARENTS else _total_is_right
    return is_right(lines, rules, answer)
