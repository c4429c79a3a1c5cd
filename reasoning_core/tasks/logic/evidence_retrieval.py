"""Name a minimal set of premises that entails or contradicts a hypothesis."""

from collections.abc import Iterable
from itertools import chain, cycle
from math import ceil

from reasoning_core.core.answer_types import AnswerType, Items, Judgement
from reasoning_core.core.answers import f1
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Skipped
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.tasks.logic.facts import PremiseFacts
from reasoning_core.tasks.logic.ladders import Ladder, in_words, proof_steps
from reasoning_core.tasks.logic.layers import LANES, Contrast, Lexicon
from reasoning_core.tasks.logic.problem import Problem, outline
from reasoning_core.tasks.logic.search import MOST_PREMISES, Searcher
from reasoning_core.tasks.logic.search_steps import KINDS, Inquiry
from reasoning_core.tasks.logic.sentences import negation
from reasoning_core.tasks.logic.steps import MAX_LINE, Infer

ONE_SET, TWO_SETS = VARIANTS = ("one_set", "two_sets")
FEWEST_LAYERS = 6
"""With fewer, a guess at the lane after each layer that one cannot read earns too much partial credit."""
LAYERS_PER_LEVEL = 1.5
CROSSINGS_PER_LEVEL = 0.7
"""Each halves the chance that a reader who never goes back keeps to the lane."""
SIGNS_SHARE = 0.55
"""The share of the layers beyond the fewest that differ in their signs."""

Numbers = frozenset[int]


class Evidence(Problem, frozen=True):
    minimal_sets: tuple[tuple[int, ...], ...]
    """All of them."""
    spare: tuple[int, ...] = ()
    """Premises that can be struck out without following a lane. Striking them out earns no partial credit."""


def labels_of(numbers: Iterable[int]) -> str:
    return ", ".join([f"P{number}" for number in sorted(numbers)])


class _MinimalSet(AnswerType[Numbers]):
    _labels = Items(r"(?:premises? )?P?\d{1,4}", lambda label: int(label.split()[-1].lstrip("Pp")))

    def read(self, problem: Evidence, text: str) -> Numbers:
        return frozenset(self._labels.read(text))

    def judge(self, problem: Evidence, answer: Numbers, reference: Numbers) -> Judgement:
        sets = list(map(frozenset, problem.minimal_sets))
        everything = frozenset(range(1, len(problem.premises) + 1)).difference(problem.spare)
        measure, blind = (max(f1(guess, minimal) for minimal in sets) for guess in (answer, everything))
        return Judgement(answer in sets, measure, blind)


def _draw_contrasts(draw: Draw, count: int) -> list[Contrast]:
    """Names take turns with the other contrasts, so that a reader who overlooks any one keeps losing the lane."""
    first, second = draw.shuffled([Contrast.VOICE, Contrast.QUANTIFIERS])
    turns = [first, Contrast.STRUCTURE, second, Contrast.STRUCTURE]
    others, named = cycle(turns if draw.chance(0.5) else turns[::-1]), draw.below(2)
    signs = ceil(SIGNS_SHARE * (count - FEWEST_LAYERS))
    contrasts = [Contrast.NAMES if place % 2 == named else next(others) for place in range(count - signs)]
    for _ in range(signs):
        contrasts.insert(draw.below(len(contrasts) + 1), Contrast.SIGNS)
    return contrasts


class _Case:
    """A ladder of which every lane is stated to start. Only the first ends in the hypothesis or its negation."""

    def __init__(self, draw: Draw, two_sets: bool) -> None:
        layers = draw.whole(FEWEST_LAYERS + LAYERS_PER_LEVEL * draw.level)
        # A ladder with a layer more gets a crossing fewer, which keeps the longest prompts short.
        size = draw.whole(FEWEST_LAYERS + (LAYERS_PER_LEVEL + CROSSINGS_PER_LEVEL) * draw.level)
        self.ladder = Ladder(Lexicon(draw), _draw_contrasts(draw, layers), max(0, size - layers), all_hold=True)
        first = self.ladder.layers[0]
        self.grounds = [[first.claim(lane) for lane in range(LANES)]]
        """Each way to start the lanes."""
        if two_sets:
            if not first.subject or not first.subject.name:
                raise Reject("only what is said of a named person is also said of everyone")
            self.grounds.append([first.everywhere(lane, True) for lane in range(LANES)])
        self.premises = [*chain(*self.grounds), *self.ladder.premises]


class _Argument(Inquiry[Numbers]):
    def support(self, answer: Numbers) -> None:
        lines = [line for line, premises in self.settling.items() if premises <= answer]
        if not lines:
            raise Skipped("no line reaches the hypothesis or its negation from these premises alone")
        self.rest_on(lines[-1:])


class EvidenceRetrieval(Task[Evidence, Numbers, Infer]):
    spec = Spec(
        name="evidence_retrieval",
        version=2,
        golden="ccb626fdde80935b",
        summary="Name a minimal set of first-order premises, in English, that entails or contradicts a hypothesis.",
        level_changes="Larger minimal sets, and more premises that point the wrong way.",
        grading="Any minimal set, in any order. Partial credit is F1 against the nearest minimal set.",
        trace_shows="A proof from the premises named. It does not show that each of them is needed.",
        auditor="reasoning_core.audit.logic:evidence_retrieval",
        audited_by="Z3 and cvc5",
        probes="reasoning_core.probes.logic:EVIDENCE_RETRIEVAL",
        variants=VARIANTS,
        labels=("entailment", "contradiction"),
    )
    problem_type = Evidence
    answer_type = _MinimalSet()
    trace_rules = Kinds(_Argument, *KINDS, shows_citations=True, max_line=MAX_LINE)

    def sample(self, draw: Draw) -> Solved[Evidence, Infer]:
        two_sets = draw.pick(ONE_SET, ONE_SET, ONE_SET, TWO_SETS) == TWO_SETS
        case = draw.in_split(lambda: draw.retry(lambda: _Case(draw, two_sets)), lambda made: outline(made.premises))
        premises, route = draw.shuffled(case.premises), case.ladder.route(0)
        conclusion = case.ladder.layers[-1].claim(0)
        *texts, hypothesis = in_words(
            [*premises, conclusion if draw.label == "entailment" else negation(conclusion)], draw
        )
        links = [premises.index(link.premise) + 1 for link in route]
        sets = [tuple(sorted([premises.index(grounds[0]) + 1, *links])) for grounds in case.grounds]
        spare = [premises.index(premise) + 1 for premise in chain(case.ladder.crossings, *case.grounds[1:])]
        problem = Evidence(tuple(texts), hypothesis, tuple(sorted(sets)), tuple(sorted(spare)))
        return Solved(problem, labels_of(sets[0]), proof_steps(case.grounds[0][0], route, premises))

    def search(self, problem: Evidence) -> Search:
        if len(problem.premises) > MOST_PREMISES:
            return None
        searcher = Searcher(problem)
        proof = (yield from searcher.settle()) or (yield from searcher.settle_indirectly())
        return labels_of(set(proof.numbers)) if proof and searcher.is_minimal(proof) else None

    def facts(self, problem: Evidence) -> Facts:
        return PremiseFacts(problem)

    def split_key(self, problem: Evidence) -> str:
        return problem.split_key()

    def word(self, problem: Evidence, say: Say) -> str:
        return problem.worded(say, "evidence_question")

    def variants_of(self, problem: Evidence) -> list[str]:
        return [TWO_SETS if len(problem.minimal_sets) > 1 else ONE_SET]


TASK = EvidenceRetrieval()
