"""A planning problem as it is put to a model."""

from typing import Literal

from msgspec import Struct

from reasoning_core.tasks.planning.english import call, sentences, write_english
from reasoning_core.tasks.planning.pddl_writing import literal_list, write_domain, write_problem
from reasoning_core.tasks.planning.strips import Action, Literals, Problem

PDDL_PROMPT = """Find {wanted} for this PDDL problem.

{domain}

{problem}

Give the actions in order, each written as (name object ...). Any {accepted} is accepted."""

ENGLISH_PROMPT = """Find a shortest plan: the fewest actions after which the whole goal is true.

{}

Give the actions in order, each written as name(object, ...). Any shortest plan is accepted."""


class Puzzle(Struct, frozen=True, omit_defaults=True):
    problem: Problem
    style: Literal["pddl", "english"]
    at_most: int | None = None
    """The length or total cost of a user's plan, which need not be the least."""

    def prompt(self) -> str:
        if self.style == "english":
            return ENGLISH_PROMPT.format(write_english(self.problem))
        wanted, accepted = "a shortest plan", "shortest plan"
        if self.problem.minimizes_cost:
            wanted, accepted = "a cheapest plan (one with the least total-cost)", "cheapest plan"
            if self.at_most is not None:
                wanted, accepted = f"a plan with a total-cost of at most {self.at_most}", "such plan"
        elif self.at_most is not None:
            wanted, accepted = f"a plan of at most {self.at_most} action{'s' * (self.at_most > 1)}", "such plan"
        domain, problem = write_domain(self.problem), write_problem(self.problem)
        return PDDL_PROMPT.format(wanted=wanted, domain=domain, problem=problem, accepted=accepted)

    def write_plan(self, plan: list[Action]) -> str:
        if self.style == "english":
            return ", ".join(map(call, plan))
        return " ".join([f"({action})" for action in plan])

    def write_facts(self, literals: Literals) -> str:
        return ", ".join(sentences(literals) if self.style == "english" else literal_list(literals))
