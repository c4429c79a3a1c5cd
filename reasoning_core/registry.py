"""The table of tasks. A task's module is imported on first use."""

import re
from functools import cache
from importlib import import_module
from typing import Any
from warnings import warn

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.task import AnyTask, Task

# Each task is `TASK` in `reasoning_core.tasks.FAMILY.NAME`.
FAMILIES = {
    "planning": "planning",
    "arithmetics": "arithmetic",
    "logic_nli": "logic",
    "evidence_retrieval": "logic",
    "rule_deduction": "rules",
    "conjecture_entailment": "theorems",
    "proof_reconstruction": "theorems",
    "parsability": "grammars",
    "parsing": "grammars",
    "continuation": "grammars",
    "grammar_generation": "grammars",
    "regex_following": "regex",
    "regex_induction": "regex",
    "bayesian_association": "causal",
    "bayesian_intervention": "causal",
    "bayesian_counterfactual": "causal",
    "symbolic_arithmetics": "algebra",
    "equation_system": "algebra",
    "sequential_induction": "algebra",
    "graph_pathfinding": "graphs",
    "graph_node_centrality": "graphs",
    "graph_cycle_detection": "graphs",
    "graph_isomorphism": "graphs",
    "code_execution": "code",
    "diff_prediction": "diffs",
    "diff_patching": "diffs",
    "table_qa": "tables",
    "table_conversion": "tables",
    "set_intersection": "sets",
    "set_missing_element": "sets",
    "count_elements": "sets",
    "set_equality": "sets",
    "calendar_arithmetic": "quantities",
    "number_theory": "quantities",
    "counting": "quantities",
    "probability": "quantities",
    "word_problem": "word_problems",
    "defeasible_deduction": "inference",
    "abduction": "inference",
    "kinship": "inference",
    "causal_structure": "inference",
    "logic_grid": "constraints",
    "ordering": "constraints",
    "knights_knaves": "constraints",
    "satisfiability": "constraints",
    "planar_geometry": "space",
    "navigation": "space",
    "interval_relations": "space",
    "object_tracking": "state",
    "belief_tracking": "state",
    "coreference": "state",
    "pointer_chasing": "state",
    "game_value": "games",
    "model_checking": "games",
    "regex_relations": "automata",
    "automaton_run": "automata",
    "bracket_completion": "automata",
    "string_transduction": "rewriting",
    "unification": "rewriting",
    "term_rewriting": "rewriting",
    "lambda_reduction": "rewriting",
    "code_input": "programs",
    "function_induction": "programs",
    "dynamic_programming": "programs",
}

PLUGIN_GROUP = "reasoning_core.tasks"
# The last few would read as a view or a level in a config name.
_PLUGIN_NAME = re.compile(r"(?!(?:all|pretrain|sft|rl|dpo|steps|l\d+)$)[a-z][a-z0-9_]{0,59}")


@cache
def _plugins() -> dict[str, str]:
    """The tasks of other packages, as references. None can take the place of a built-in task."""
    from importlib.metadata import entry_points

    found: dict[str, str] = {}
    for point in sorted(entry_points(group=PLUGIN_GROUP), key=lambda point: (point.name, point.value)):
        if point.name in FAMILIES or point.name in found or not _PLUGIN_NAME.fullmatch(point.name):
            warn(f"the task {point.name!r} of {point.value} is ignored: its name is taken or not valid", stacklevel=2)
        else:
            found[point.name] = point.value
    return found


def list_tasks() -> list[str]:
    """The names of all tasks: the built-in ones, then those of other packages."""
    return [*FAMILIES, *_plugins()]


def list_variants(task: str) -> list[str]:
    """The choices of a task that a user may fix, such as "english" and "pddl" for `planning`."""
    return list(get_task(task).spec.variants)


def is_task(name: str) -> bool:
    return name in FAMILIES or name in _plugins()


@cache
def get_task(name: str) -> AnyTask:
    if not is_task(name):
        raise unknown_name("task", name, list_tasks())
    reference = f"reasoning_core.tasks.{FAMILIES[name]}.{name}:TASK" if name in FAMILIES else _plugins()[name]
    task = load(reference)
    if not isinstance(task, Task) or task.spec.name != name:
        raise InputError(f"{reference} must be an instance of Task whose spec is named {name!r}")
    return task


def load(reference: str) -> Any:
    """The object named by `module:attribute`."""
    module, _, attribute = reference.partition(":")
    return getattr(import_module(module), attribute)
