"""What the three causal tasks share: everything but their samplers."""

from collections.abc import Mapping
from decimal import Decimal

from reasoning_core.core.task import Judgement, Task
from reasoning_core.tasks.causal import distributions, prompts
from reasoning_core.tasks.causal.distributions import Distribution, normalised, print_distribution, read_distribution
from reasoning_core.tasks.causal.elimination import Plan
from reasoning_core.tasks.causal.networks import ONE, Table
from reasoning_core.tasks.causal.questions import Question, Settings, World, numbers_key

GRADING = (
    "Correct if each value rounds to the answer's. Partial credit falls with the Jensen-Shannon distance, and is 0 "
    "for a negative value or a sum that rounding cannot explain."
)


def _weights(question: Question, observed: Settings, forced: Settings) -> Table:
    """The weights of the query's states in one world, where observations follow interventions."""
    world = World(question.nodes, question.query, observed, forced, counterfactual=False)
    return Plan(world.graph, world.query, world.observed, world.forced).weights(world.tables)


class CausalTask(Task[Question, Distribution, str]):
    problem_type = Question

    def split_key(self, problem: Question) -> str:
        return numbers_key(problem.nodes)

    def prompt(self, problem: Question) -> str:
        return prompts.prompt(problem)

    def read_answer(self, problem: Question, text: str) -> Distribution:
        return read_distribution(problem.nodes[problem.query], text)

    def judge(self, problem: Question, answer: Distribution, reference: Distribution) -> Judgement:
        return distributions.judge(answer, reference, self.read_answer(problem, problem.prior), problem.places)

    def shortcuts(self, problem: Question) -> Mapping[str, str]:
        query, forced = problem.nodes[problem.query], problem.forced
        fixed = {problem.query, *dict(forced)}
        observed = tuple([setting for setting in problem.observed if setting[0] not in fixed])
        guesses: dict[str, Table] = {
            "uniform": [ONE] * len(query.states),
            "certain of the first state": [Decimal(state == query.states[0]) for state in query.states],
        }
        if query.kind == "table":
            guesses["first row of the query's table"] = query.numbers[: len(query.states)]
        if forced:
            guesses["intervention as observation"] = _weights(problem, observed + forced, ())
            guesses["intervention ignored"] = _weights(problem, observed, ())
        if forced and problem.observed:
            guesses["observations ignored"] = _weights(problem, (), forced)
        if problem.counterfactual:
            guesses["observations after the intervention"] = _weights(problem, observed, forced)
        return {"prior": problem.prior} | {
            name: print_distribution(query, normalised(weights), problem.places)
            for name, weights in guesses.items()
            if any(weights)
        }
