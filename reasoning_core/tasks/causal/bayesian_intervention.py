"""Find a distribution in a causal network after an intervention, with or without observations."""

from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec
from reasoning_core.tasks.causal.causal_task import GRADING, CausalTask
from reasoning_core.tasks.causal.factors import Factors
from reasoning_core.tasks.causal.questions import Question
from reasoning_core.tasks.causal.sampling import sample_network
from reasoning_core.tasks.causal.steps import MAX_LINE, Cut, Define, Entry, Gate, Normalise, Total


class Intervention(CausalTask):
    spec = Spec(
        name="bayesian_intervention",
        version=1,
        golden="ff9b06b46cb144f3",
        summary="Find a distribution in a causal network after an intervention, with or without observations.",
        level_changes="More variables that bear on the query, more loops and states, and at times two interventions.",
        grading=GRADING,
        trace_shows="Graph surgery, then variable elimination, one entry of a factor a line.",
        auditor="reasoning_core.audit.causal:bayesian_intervention",
        audited_by="pyAgrum",
        probes="reasoning_core.probes.causal:INTERVENTION",
        variants=("observed", "unobserved"),
        slow=True,
    )
    trace_rules = Kinds(Factors, Cut, Define, Entry, Total, Normalise, Gate, max_line=MAX_LINE)

    def sample(self, draw: Draw) -> Solved[Question, Kind]:
        # Drawn once for the row, so that rejections do not favour the kinds that are easier to make.
        observing, confounded = draw.chance(0.5), draw.chance(0.94)
        if variant := draw.asked("observed", "unobserved"):
            observing = variant == "observed"
        actions = 1 + draw.chance(min(0.3, 0.05 * draw.level))
        count = draw.whole(2.4 + 0.6 * observing + 0.9 * draw.level)
        return draw.retry(lambda: sample_network(draw, count, observing, actions, confounded))

    def variants_of(self, problem: Question) -> list[str]:
        return ["observed" if problem.observed else "unobserved"]


TASK = Intervention()
