"""Find what would have happened in an observed case of a structural causal model, under another action."""

from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec
from reasoning_core.tasks.causal.causal_task import GRADING, CausalTask
from reasoning_core.tasks.causal.factors import Factors
from reasoning_core.tasks.causal.questions import Question
from reasoning_core.tasks.causal.steps import MAX_LINE, Copy, Cut, Define, Entry, Normalise, Total
from reasoning_core.tasks.causal.structural import sample_counterfactual


class Counterfactual(CausalTask):
    spec = Spec(
        name="bayesian_counterfactual",
        version=2,
        golden="0dd3ea0902f3316c",
        summary="Find what would have happened in an observed case of a structural causal model, under another action.",
        level_changes="More equations and noise variables between the action and the query.",
        grading=GRADING,
        trace_shows="The twin network and its surgery, then elimination of the noise that both worlds share.",
        auditor="reasoning_core.audit.causal:bayesian_counterfactual",
        audited_by="pyAgrum",
        probes="reasoning_core.probes.causal:COUNTERFACTUAL",
        variants=("boolean", "ternary"),
        slow=True,
    )
    trace_rules = Kinds(Factors, Copy, Cut, Define, Entry, Total, Normalise, max_line=MAX_LINE)

    def sample(self, draw: Draw) -> Solved[Question, Kind]:
        size = 3 if draw.chance(0.2) else 2
        if variant := draw.asked("boolean", "ternary"):
            size = 2 if variant == "boolean" else 3
        count = draw.whole(2.55 + draw.level * (1.25 if size == 2 else 0.95))
        return draw.retry(lambda: sample_counterfactual(draw, count, size))

    def variants_of(self, problem: Question) -> list[str]:
        return ["boolean" if len(problem.nodes[problem.query].states) == 2 else "ternary"]


TASK = Counterfactual()
