"""Say whether premises in English entail a hypothesis, contradict it, or leave it open."""

from reasoning_core.core.answer_types import Label
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Skipped
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say
from reasoning_core.tasks.logic.facts import PremiseFacts
from reasoning_core.tasks.logic.ladders import Ladder, in_words, proof_steps
from reasoning_core.tasks.logic.layers import LANES, PROPERTIES, Contrast, Layer, Lexicon, Subject, draw_layer
from reasoning_core.tasks.logic.problem import Problem, outline
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.search import MOST_PREMISES, Searcher
from reasoning_core.tasks.logic.search_steps import KINDS, Inquiry
from reasoning_core.tasks.logic.sentences import ANYONE, About, Exists, Formula, Is, World, negation
from reasoning_core.tasks.logic.steps import MAX_LINE, Evaluate, ShowWorld
from reasoning_core.tasks.logic.world_building import WorldBuilder
from reasoning_core.tasks.logic.worlds import Conflict, Worlds

NAMED, QUANTIFIED = VARIANTS = ("named", "quantified")
ALWAYS = (Contrast.NAMES, Contrast.VOICE)
"""No count of words or negations tells the lanes of both apart, and one lost lane leaves the label to chance."""
FURTHER = (Contrast.SIGNS, Contrast.STRUCTURE) * 2 + (Contrast.NAMES, Contrast.QUANTIFIERS)
"""Each is taken once before any is taken again."""
CROSSINGS_PER_LEVEL = 0.6
LABELS = ("entailment", "contradiction", "neutral")
SYNONYMS = {
    "entails": "entailment",
    "entailed": "entailment",
    "contradicts": "contradiction",
    "contradicted": "contradiction",
}


def _draw_contrasts(draw: Draw, count: int) -> list[Contrast]:
    contrasts = list(ALWAYS)
    while len(contrasts) < count:
        contrasts += draw.shuffled(FURTHER)
    return draw.shuffled(contrasts[:count])


class _Debate:
    """A ladder with a lane for each label: to the hypothesis, to its negation, and to nowhere.

    The label decides nothing but the lane whose first sentence is stated.
    """

    def __init__(self, draw: Draw) -> None:
        self._draw, self._lexicon, self.lane = draw, Lexicon(draw), LABELS.index(draw.label)
        contrasts = _draw_contrasts(draw, draw.whole(2.8 + 1.8 * draw.level))
        self.ladder = Ladder(self._lexicon, contrasts, draw.whole(CROSSINGS_PER_LEVEL * draw.level), all_hold=False)
        verdicts = self._verdicts()
        self.hypothesis = verdicts.claim(0)
        self.endings = self.ladder.links(self.ladder.layers[-1], verdicts)
        self.ground = self.ladder.layers[0].claim(self.lane)
        self.premises = [self.ground, *self.ladder.premises, *[link.premise for link in self.endings]]

    def _verdicts(self) -> Layer:
        """The hypothesis and its negation."""
        draw, lexicon, subject = self._draw, self._lexicon, self.ladder.layers[-1].subject
        body = draw_layer(lexicon, draw.choice(list(PROPERTIES)), Subject()).lanes[0]
        body = lexicon.literal() if draw.chance(0.4) else body
        if draw.pick(*VARIANTS) == NAMED:
            named = subject if subject and subject.name else Subject(draw.choice(lexicon.subjects))
            return Layer([body, negation(body)], named)
        sentence = Subject(group=lexicon.literal(), universal=lexicon.sign()).has(body)
        return Layer([sentence, negation(sentence)])

    def worlds(self) -> list[tuple[World, bool]]:
        """Two worlds in which only the row's lane holds, each with the value that it gives the hypothesis."""
        worlds = Worlds(self._lexicon.people, 1)
        for layer in self.ladder.layers:
            # An empty group would make "everyone" true of every lane.
            if layer.subject and isinstance(layer.subject.group, Is):
                self._settle(worlds, [Exists(layer.subject.group, ANYONE)])
            self._settle(worlds, [layer.everywhere(lane, lane == self.lane) for lane in range(LANES)])
        shared, found = worlds.facts, []
        for value in self._draw.shuffled([True, False]):
            worlds.facts = shared
            self._settle(worlds, [self.hypothesis if value else negation(self.hypothesis)])
            found.append((worlds.world(0), value))
        return found

    def _settle(self, worlds: Worlds, sentences: list[Formula]) -> None:
        settled = worlds.facts

        def attempt() -> None:
            worlds.facts = dict(settled)
            try:
                for sentence in self._draw.shuffled(sentences):
                    worlds.demand(sentence, True, 1, self._draw)
            except Conflict:
                raise Reject("a free choice spoilt a world") from None

        self._draw.retry(attempt)


class _Argument(Inquiry[str]):
    def support(self, answer: str) -> None:
        if answer == "neutral":
            for value in (True, False):
                self.need(value, "the hypothesis has not been found true in one world and false in another")
        elif self.settling:
            self.rest_on([max(self.settling.keys() - self.leaps or self.settling)])
        else:
            raise Skipped("no line states the hypothesis or its negation")


class LogicNli(Task[Problem, str, Kind]):
    spec = Spec(
        name="logic_nli",
        version=2,
        golden="c3d415a1caac88a6",
        summary="Decide whether first-order premises, in English, entail or contradict a hypothesis, or neither.",
        level_changes="Longer proofs, and more premises that point the wrong way.",
        grading="The label, in any letter case.",
        trace_shows="A proof of the hypothesis or its negation; for neutral, a world for each of its two values.",
        auditor="reasoning_core.audit.logic:logic_nli",
        audited_by="Z3 and cvc5",
        probes="reasoning_core.probes.logic:LOGIC_NLI",
        variants=VARIANTS,
        labels=LABELS,
        choices=LABELS,
    )
    problem_type = Problem
    answer_type = Label(*LABELS, synonyms=SYNONYMS)
    trace_rules = Kinds(_Argument, *KINDS, shows_citations=True, max_line=MAX_LINE)

    def sample(self, draw: Draw) -> Solved[Problem, Kind]:
        debate = draw.in_split(lambda: _Debate(draw), lambda made: outline(made.premises))
        premises = draw.shuffled(debate.premises)
        *texts, hypothesis = in_words([*premises, debate.hypothesis], draw)
        problem = Problem(tuple(texts), hypothesis)
        if draw.label != "neutral":
            route = [*debate.ladder.route(debate.lane), debate.endings[debate.lane]]
            return Solved(problem, draw.label, proof_steps(debate.ground, route, premises))
        steps: list[Kind] = []
        for world, value in debate.worlds():
            steps += ShowWorld(world), Evaluate(value, cites=(len(steps),))
        return Solved(problem, "neutral", steps, rests_on=(1, 3))

    def search(self, problem: Problem) -> Search:
        if len(problem.premises) > MOST_PREMISES:
            return None
        searcher = Searcher(problem)
        proof = yield from searcher.settle()
        if not proof and (yield from WorldBuilder(searcher, problem.names()).build()):
            return "neutral"
        if proof := proof or (yield from searcher.settle_indirectly()):
            return "entailment" if proof.of_hypothesis else "contradiction"
        return None

    def facts(self, problem: Problem) -> Facts:
        return PremiseFacts(problem)

    def split_key(self, problem: Problem) -> str:
        return problem.split_key()

    def word(self, problem: Problem, say: Say) -> str:
        return problem.worded(say, "nli_question")

    def variants_of(self, problem: Problem) -> list[str]:
        return [NAMED if isinstance(read_sentence(problem.hypothesis), About) else QUANTIFIED]


TASK = LogicNli()
