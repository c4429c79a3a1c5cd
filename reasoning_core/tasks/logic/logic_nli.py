"""Say whether premises in English entail a hypothesis, contradict it, or leave it open."""

from reasoning_core.core.answer_types import Label
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Skipped
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.tasks.logic.arguments import Debate, Plan, topic
from reasoning_core.tasks.logic.english import in_english
from reasoning_core.tasks.logic.problem import Problem
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.steps import MAX_LINE, Argument, Evaluate, Infer, ShowWorld, proof_steps

LABELS = ("entailment", "contradiction", "neutral")
SYNONYMS = {
    "entails": "entailment",
    "entailed": "entailment",
    "contradicts": "contradiction",
    "contradicted": "contradiction",
}


class _Argument(Argument[str]):
    def support(self, answer: str) -> None:
        if answer == "neutral":
            for value in (True, False):
                self.need(value, "the hypothesis has not been found true in one world and false in another")
        elif self.settling:
            self.rest_on([max(self.settling)])
        else:
            raise Skipped("no line states the hypothesis or its negation")


class LogicNli(Task[Problem, str, Kind]):
    spec = Spec(
        name="logic_nli",
        version=1,
        golden="f8cf370e9e3bdfbd",
        summary="Decide whether first-order premises, in English, entail or contradict a hypothesis, or neither.",
        level_changes="Longer proofs, more deeply nested phrases and more people.",
        grading="The label, in any letter case.",
        trace_shows="A proof of the hypothesis or its negation; for neutral, a world for each of its two values.",
        auditor="reasoning_core.audit.logic:logic_nli",
        audited_by="cvc5",
        probes="reasoning_core.probes.logic:LOGIC_NLI",
        labels=LABELS,
        choices=LABELS,
    )
    problem_type = Problem
    answer_type = Label(*LABELS, synonyms=SYNONYMS)
    trace_rules = Kinds(_Argument, Infer, ShowWorld, Evaluate, shows_citations=True, max_line=MAX_LINE)

    def sample(self, draw: Draw) -> Solved[Problem, Kind]:
        debate = Debate(draw, draw.label, Plan(size=draw.whole(3 + 1.9 * draw.level), twins=0.1, word_reuse=0.2))
        problem = Problem(debate.premises, in_english(debate.hypothesis))
        if draw.label != "neutral":
            return Solved(problem, draw.label, proof_steps(debate.proof))
        steps: list[Kind] = []
        for world, value in debate.undecided_worlds():
            steps += ShowWorld(world), Evaluate(value, cites=(len(steps),))
        return Solved(problem, "neutral", steps, rests_on=(1, 3))

    def split_key(self, problem: Problem) -> str:
        return topic(read_sentence(problem.hypothesis))

    def word(self, problem: Problem, say: Say) -> str:
        return problem.worded(say, "nli_question")


TASK = LogicNli()
