"""What the three causal tasks share."""

from typing import Any

from reasoning_core.core.claims import Facts
from reasoning_core.core.task import Task
from reasoning_core.core.wordings import Say
from reasoning_core.tasks.causal.distributions import Distribution, Probabilities
from reasoning_core.tasks.causal.facts import NetworkFacts
from reasoning_core.tasks.causal.prompts import write_prompt
from reasoning_core.tasks.causal.questions import Question, numbers_key

GRADING = (
    "Correct if each value rounds to the answer's. Partial credit falls with the Jensen-Shannon distance, and is 0 "
    "for a negative value or a sum that rounding cannot explain."
)


class CausalTask(Task[Question, Distribution, Any]):
    problem_type = Question
    answer_type = Probabilities()

    def facts(self, problem: Question) -> Facts:
        return NetworkFacts(problem)

    def split_key(self, problem: Question) -> str:
        return numbers_key(problem.nodes)

    def word(self, problem: Question, say: Say) -> str:
        return write_prompt(problem, say)
