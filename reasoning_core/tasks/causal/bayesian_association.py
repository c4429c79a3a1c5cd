"""Find a posterior distribution in a Bayesian network, given observations."""

from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec
from reasoning_core.tasks.causal.causal_task import GRADING, CausalTask
from reasoning_core.tasks.causal.factors import Factors
from reasoning_core.tasks.causal.questions import Question
from reasoning_core.tasks.causal.sampling import sample_network
from reasoning_core.tasks.causal.skeletons import Reach, for_observing
from reasoning_core.tasks.causal.steps import MAX_LINE, Define, Entry, Gate, Normalise, Total


class Association(CausalTask):
    spec = Spec(
        name="bayesian_association",
        version=2,
        golden="002b52707ad44a18",
        summary="Find a posterior distribution in a Bayesian network, given observations.",
        level_changes="A longer path from the farthest observation to the query, with more loops and branches.",
        grading=GRADING,
        trace_shows="Variable elimination, one entry of a factor a line.",
        auditor="reasoning_core.audit.causal:bayesian_association",
        audited_by="pyAgrum",
        probes="reasoning_core.probes.causal:ASSOCIATION",
        variants=("tables", "gates"),
    )
    trace_rules = Kinds(Factors, Define, Entry, Total, Normalise, Gate, max_line=MAX_LINE)

    def sample(self, draw: Draw) -> Solved[Question, Kind]:
        variant, level = draw.pick("tables", "gates"), draw.level
        reach = Reach(links=draw.whole(2 + level), loops=draw.whole(0.2 + 0.3 * level))
        skeleton = for_observing(draw, reach, branches=draw.whole(0.6 + 0.15 * min(level, 5)))
        return sample_network(draw, skeleton, reach.links, gated=variant == "gates")

    def variants_of(self, problem: Question) -> list[str]:
        return ["tables" if all(node.kind == "table" for node in problem.nodes) else "gates"]


TASK = Association()
