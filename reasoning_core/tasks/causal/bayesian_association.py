"""Find a posterior distribution in a Bayesian network, given observations."""

from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec
from reasoning_core.tasks.causal.causal_task import GRADING, CausalTask
from reasoning_core.tasks.causal.factors import Factors
from reasoning_core.tasks.causal.questions import Question
from reasoning_core.tasks.causal.sampling import sample_network
from reasoning_core.tasks.causal.steps import MAX_LINE, Define, Entry, Gate, Normalise, Total


class Association(CausalTask):
    spec = Spec(
        name="bayesian_association",
        version=1,
        golden="4a2e0fd79adc11ba",
        summary="Find a posterior distribution in a Bayesian network, given observations.",
        level_changes="More variables between the observations and the query, more loops and more states.",
        grading=GRADING,
        trace_shows="Variable elimination, one entry of a factor a line.",
        auditor="reasoning_core.audit.causal:bayesian_association",
        audited_by="pyAgrum",
        probes="reasoning_core.probes.causal:ASSOCIATION",
    )
    trace_rules = Kinds(Factors, Define, Entry, Total, Normalise, Gate, max_line=MAX_LINE)

    def sample(self, draw: Draw) -> Solved[Question, Kind]:
        return sample_network(draw, draw.whole(3 + 1.4 * draw.level), observing=True, actions=0, confounded=False)


TASK = Association()
