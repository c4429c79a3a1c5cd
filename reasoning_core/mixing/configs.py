"""Config names: `[VIEW-][TASK[.VARIANT]][-lLEVEL]`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.ids import level_text, without_variant
from reasoning_core.generation import get_source
from reasoning_core.mixing.selection import is_group, tasks_named
from reasoning_core.mixing.views import VIEWS
from reasoning_core.registry import is_task, list_tasks

ALL_TASKS = "all"
# Saved states of release 0.1.0 are recognised by this list, so it never changes.
FIRST_TASKS = (
    "planning", "arithmetics", "logic_nli", "evidence_retrieval", "rule_deduction", "conjecture_entailment",
    "proof_reconstruction", "parsability", "parsing", "continuation", "grammar_generation", "regex_following",
    "regex_induction", "bayesian_association", "bayesian_intervention", "bayesian_counterfactual",
    "symbolic_arithmetics", "equation_system", "sequential_induction", "graph_pathfinding", "graph_node_centrality",
    "graph_cycle_detection", "graph_isomorphism", "code_execution", "diff_prediction", "diff_patching", "table_qa",
    "table_conversion", "set_intersection", "set_missing_element", "count_elements", "set_equality",
)  # fmt: skip
# A config with no task mixes these, whatever else is registered. A change to the list, or to how mixes are laid out,
# raises the version.
MIX_VERSION = 2
MIXED_TASKS: tuple[str, ...] = (
    *FIRST_TASKS,
    "word_problem", "calendar_arithmetic", "number_theory", "counting", "probability", "planar_geometry", "navigation",
    "interval_relations", "logic_grid", "ordering", "knights_knaves", "satisfiability", "defeasible_deduction",
    "abduction", "kinship", "causal_structure", "object_tracking", "belief_tracking", "coreference", "pointer_chasing",
    "regex_relations", "automaton_run", "bracket_completion", "game_value", "model_checking", "string_transduction",
    "unification", "term_rewriting", "lambda_reduction", "code_input", "function_induction", "dynamic_programming",
)  # fmt: skip

TASK_LEVELS: Mapping[float, int] = dict.fromkeys(range(6), 1)
PRETRAIN_LEVELS: Mapping[float, int] = {0: 16, 1: 2, 2: 1, 3: 1}
POST_TRAIN_LEVELS: Mapping[float, int] = {0: 1, 3: 1, 5: 1}

_LEVEL = re.compile(r"l(\d{1,9}(?:\.\d{1,30})?)", re.ASCII)


class Config(NamedTuple):
    view: str | None
    task: str | None
    """With its variant, if the name has one."""
    level: float | None

    @property
    def name(self) -> str:
        """The canonical spelling."""
        task = self.task or (None if self.view else ALL_TASKS)
        return "-".join(filter(None, [self.view, task, None if self.level is None else f"l{level_text(self.level)}"]))

    @property
    def sources(self) -> tuple[str, ...]:
        """The tasks that it mixes, each with any variant."""
        return (self.task,) if self.task else MIXED_TASKS

    @property
    def tasks(self) -> tuple[str, ...]:
        return tuple(map(without_variant, self.sources))

    @property
    def levels(self) -> Mapping[float, int]:
        """Each level's weight."""
        if self.level is not None:
            return {self.level: 1}
        return TASK_LEVELS if self.task else PRETRAIN_LEVELS if self.view == "pretrain" else POST_TRAIN_LEVELS


def parse_configs(name: str) -> list[Config]:
    """The configs of a name whose task may be a pattern or a family, as in `sft-graph_*-l2`."""
    parts = name.strip().lower().split("-") if isinstance(name, str) else []
    place = int(parts[0] in VIEWS) if parts else 0
    if place >= len(parts) or not is_group(parts[place]):
        return [parse_config(name)]
    return [parse_config("-".join([*parts[:place], task, *parts[place + 1 :]])) for task in tasks_named(parts[place])]


def parse_config(name: str) -> Config:
    """
    >>> parse_config("sft-arithmetics-l2.5")
    Config(view='sft', task='arithmetics', level=2.5)
    """
    if not isinstance(name, str):
        raise InputError(f"a config name is text such as 'planning-l3', not {repr(name)[:40]}")
    parts = name.strip().lower().split("-")
    view = parts.pop(0) if parts[0] in VIEWS else None
    level = _LEVEL.fullmatch(parts[-1]) if parts else None
    tasks = parts[:-1] if level else parts
    if len(tasks) > 1 or (tasks and tasks[0] != ALL_TASKS and not is_task(without_variant(tasks[0]))):
        number = re.search(r"(?<!\d)\d{1,2}(?:\.\d{1,9})?$", name[-20:])
        suffix = f"-l{number[0]}" if number else ""
        stems = [f"{prefix}{task}" for prefix in ("", *(f"{view}-" for view in VIEWS)) for task in list_tasks()]
        raise unknown_name("config", name, [stem + suffix for stem in (*stems, *VIEWS, ALL_TASKS)])
    config = Config(view, tasks[0] if tasks and tasks != [ALL_TASKS] else None, float(level[1]) if level else None)
    if config.level is not None or config.sources != config.tasks:
        for source in config.sources:
            get_source(source, config.level or 0, 0, "train")
    return config
