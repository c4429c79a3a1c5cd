"""Name a minimal set of premises that entails or contradicts a hypothesis."""

from collections.abc import Iterable

from reasoning_core.core.answer_types import AnswerType, Items, Judgement
from reasoning_core.core.answers import f1
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Skipped
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.tasks.logic.arguments import Debate, Plan, topic
from reasoning_core.tasks.logic.english import in_english
from reasoning_core.tasks.logic.problem import Problem
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.steps import MAX_LINE, Argument, Evaluate, Infer, ShowWorld, proof_steps

ONE_SET, TWO_SETS = VARIANTS = ("one_set", "two_sets")
TWO_SETS_SHARE = 0.25

Numbers = frozenset[int]


class Evidence(Problem, frozen=True):
    minimal_sets: tuple[tuple[int, ...], ...]
    """All of them."""


def labels_of(numbers: Iterable[int]) -> str:
    return ", ".join([f"P{number}" for number in sorted(numbers)])


class _MinimalSet(AnswerType[Numbers]):
    _labels = Items(r"(?:premises? )?P?\d{1,4}", lambda label: int(label.split()[-1].lstrip("Pp")))

    def read(self, problem: Evidence, text: str) -> Numbers:
        return frozenset(self._labels.read(text))

    def judge(self, problem: Evidence, answer: Numbers, reference: Numbers) -> Judgement:
        sets = list(map(frozenset, problem.minimal_sets))
        everything = frozenset(range(1, len(problem.premises) + 1))
        measure, blind = (max(f1(guess, minimal) for minimal in sets) for guess in (answer, everything))
        return Judgement(answer in sets, measure, blind)


class _Argument(Argument[Numbers]):
    def support(self, answer: Numbers) -> None:
        lines = [line for line, premises in self.settling.items() if premises <= answer]
        if not lines:
            raise Skipped("no line reaches the hypothesis or its negation from these premises alone")
        self.rest_on(lines[-1:])


class EvidenceRetrieval(Task[Evidence, Numbers, Infer]):
    spec = Spec(
        name="evidence_retrieval",
        version=1,
        golden="421026985ef6dbea",
        summary="Name a minimal set of first-order premises, in English, that entails or contradicts a hypothesis.",
        level_changes="Larger minimal sets, more deeply nested phrases and more people.",
        grading="Any minimal set, in any order. Partial credit is F1 against the nearest minimal set.",
        trace_shows="A proof from the premises named. It does not show that each of them is needed.",
        auditor="reasoning_core.audit.logic:evidence_retrieval",
        audited_by="cvc5",
        probes="reasoning_core.probes.logic:EVIDENCE_RETRIEVAL",
        variants=VARIANTS,
        labels=("entailment", "contradiction"),
    )
    problem_type = Evidence
    answer_type = _MinimalSet()
    trace_rules = Kinds(_Argument, Infer, ShowWorld, Evaluate, shows_citations=True, max_line=MAX_LINE)

    def sample(self, draw: Draw) -> Solved[Evidence, Infer]:
        variant = draw.asked(*VARIANTS) or (TWO_SETS if draw.chance(TWO_SETS_SHARE) else ONE_SET)
        detour = draw.between(2, 3) if variant == TWO_SETS else 0
        debate = Debate(
            draw, draw.label, Plan(size=draw.whole(3.8 + 1.3 * draw.level), twins=1, word_reuse=0.6, detour=detour)
        )
        sets = [sorted(debate.proof.numbers())]
        if debate.detour:
            replaced, added = (route.numbers() for route in debate.detour)
            sets.append(sorted(set(sets[0]).difference(replaced).union(added)))
        problem = Evidence(debate.premises, in_english(debate.hypothesis), tuple(sorted(map(tuple, sets))))
        return Solved(problem, labels_of(sets[0]), proof_steps(debate.proof))

    def split_key(self, problem: Evidence) -> str:
        return topic(read_sentence(problem.hypothesis))

    def word(self, problem: Evidence, say: Say) -> str:
        return problem.worded(say, "evidence_question")

    def variants_of(self, problem: Evidence) -> list[str]:
        return [TWO_SETS if len(problem.minimal_sets) > 1 else ONE_SET]


TASK = EvidenceRetrieval()
