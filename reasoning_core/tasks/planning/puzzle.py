"""A planning problem as it is put to a model."""

from typing import Literal

from msgspec import Struct

from reasoning_core.core.wordings import Say
from reasoning_core.tasks.planning.english import PHRASES, call, english_prompt, sentences
from reasoning_core.tasks.planning.pddl_writing import literal_list, write_domain, write_problem
from reasoning_core.tasks.planning.strips import Action, Literals, Problem

Style = Literal["english", "pddl"]
STYLES: tuple[Style, ...] = ("english", "pddl")
NEARER_GOAL = "nearer_goal"
GOAL_NAMES = ("A", "B")


class Puzzle(Struct, frozen=True, omit_defaults=True):
    problem: Problem
    style: Style
    at_most: int | None = None
    """The length or total cost of a user's plan, which need not be the least."""
    rival: Literals | None = None
    """A goal that takes more actions than the problem's own. If there is one, the question is which is nearer."""
    rival_first: bool = False

    @property
    def goals(self) -> list[Literals]:
        """In the prompt's order."""
        if self.rival is None:
            return [self.problem.goal]
        return [self.rival, self.problem.goal] if self.rival_first else [self.problem.goal, self.rival]

    def prompt(self, say: Say) -> str:
        if self.style == "english":
            return english_prompt(self.problem, self.goals, say)
        priced, limit = self.problem.minimizes_cost, self.at_most
        if limit is None:
            wanted, accepted = ("cheapest", "any_cheapest") if priced else ("shortest", "any_shortest")
        else:
            wanted, accepted = "within_cost" if priced else "within_length", "any_within"
        return say(
            PHRASES["pddl"],
            wanted=say(PHRASES[wanted], limit=limit, actions="action" if limit == 1 else "actions"),
            domain=write_domain(self.problem),
            problem=write_problem(self.problem),
            format=say(PHRASES["pddl_format"]),
            accepted=say(PHRASES[accepted]),
        )

    def write_action(self, action: Action) -> str:
        return call(action) if self.style == "english" else f"({action})"

    def write_plan(self, plan: list[Action]) -> str:
        return (", " if self.style == "english" else " ").join(map(self.write_action, plan))

    def write_facts(self, literals: Literals) -> str:
        return ", ".join(sentences(literals) if self.style == "english" else literal_list(literals))
