"""Find a distribution in a causal network after an intervention, with or without observations."""

from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec
from reasoning_core.tasks.causal.causal_task import GRADING, CausalTask
from reasoning_core.tasks.causal.factors import Factors
from reasoning_core.tasks.causal.questions import Question
from reasoning_core.tasks.causal.sampling import sample_network
from reasoning_core.tasks.causal.skeletons import Reach, for_forcing
from reasoning_core.tasks.causal.steps import MAX_LINE, Cut, Define, Entry, Gate, Normalise, Total


class Intervention(CausalTask):
    spec = Spec(
        name="bayesian_intervention",
        version=2,
        golden="2db621b64f072a04",
        summary="Find a distribution in a causal network after an intervention, with or without observations.",
        level_changes="Longer paths from the intervention and the observations, more loops, and at times two actions.",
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
        level, observing = draw.level, draw.pick("observed", "unobserved") == "observed"
        confounded, twice, gated = draw.chance(0.94), draw.chance(min(0.25, 0.05 * level)), draw.chance(0.6)
        reach = Reach(draw.whole(1.6 + level * (0.7 if observing else 0.95)), loops=draw.whole(0.2 + 0.3 * level))
        watched = draw.whole(1 + 0.4 * level) if observing else 0
        branches = 0 if observing else draw.whole(0.4 + 0.1 * min(level, 5))

        def attempt() -> Solved[Question, Kind]:
            skeleton = for_forcing(draw, reach, branches, watched, confounded, twice)
            return sample_network(draw, skeleton, reach.links, gated)

        return draw.retry(attempt)

    def variants_of(self, problem: Question) -> list[str]:
        return ["observed" if problem.observed else "unobserved"]


TASK = Intervention()
