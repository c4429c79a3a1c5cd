"""Solver traces in the six-field format, with no model."""

import re
from collections.abc import Mapping
from typing import Any

from reasoning_core.core.errors import InputError
from reasoning_core.core.trace_check import Walk
from reasoning_core.core.trace_text import read_line
from reasoning_core.grading import grader_of
from reasoning_core.models.questions import Question
from reasoning_core.oracle.format import Step
from reasoning_core.oracle.givens import RULE_TASK, givens_of, truth_of
from reasoning_core.oracle.task_checker import THE_PROBLEM
from reasoning_core.tasks.rules.user_problems import from_rules

ENOUGH = "enough"
RULE_FITS = "The facts meet every condition of the rule."
_LABELLED = re.compile(r"^([A-Z]+\d+)[.:] .+", re.MULTILINE)


def rule_step(facts: tuple[str, ...], rule: str, result: str) -> Step:
    return Step("What does one rule add to the facts?", facts, rule, RULE_FITS, ENOUGH, result)


def steps_of_row(row: Mapping[str, Any]) -> list[Step]:
    """One step for each line of a row's trace, but for its answer."""
    if not isinstance(row.get("trace"), str):
        raise InputError("the row has no trace to convert")
    grader = grader_of(row)
    walk, steps = Walk(grader), list[Step]()
    labelled = {found[1]: found[0] for found in _LABELLED.finditer(row["prompt"])}
    for line in row["trace"].split("\n")[:-1]:
        kind = walk.add(line).reason
        if row["task"] == RULE_TASK and kind == "apply":
            *facts, rule, result = re.split(r"(?<=\.) ", line)
            result = result.removeprefix("So ")
            steps.append(rule_step(tuple(facts), rule, result[0].upper() + result[1:]))
            continue
        cites = read_line(line, grader.task.trace_rules.shows_citations).cites
        facts = [labelled[cite] for cite in cites if cite in labelled]
        facts += [steps[place].reasoning_result for place in walk.uses(-1)]
        revision = f"A step of the kind '{kind}' needs nothing else."
        steps.append(
            Step(f"What does '{kind}' give next?", tuple(facts) or (THE_PROBLEM,), kind, revision, ENOUGH, line)
        )
    return steps


def solver_steps(question: Question) -> list[Step]:
    """The proof of one of our rows, or of a statement that rule English shows true or false. Else there is none."""
    if question.row is not None:
        return steps_of_row(question.row) if question.row.get("trace") else []
    givens = givens_of(question)
    try:
        row = from_rules("\n".join(givens.premises), givens.statement)
    except InputError:
        return []
    if row["answer"] == "Unknown" or truth_of(row["answer"]) != truth_of(question.answer):
        return []
    steps = steps_of_row(row)
    if steps[0].rule == "sentence":
        stated = steps[0].reasoning_result
        return [Step("What does the problem state?", (stated,), "none", "The fact needs no rule.", ENOUGH, stated)]
    return steps
