"""Write a string of a language that meets constraints."""

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Search, Solved, Spec
from reasoning_core.core.wordings import Say
from reasoning_core.engines.earley import Chart
from reasoning_core.tasks.grammars.backtracking import Backtracking, DeadEnd, Derivation, Edges, Lengths, Try
from reasoning_core.tasks.grammars.grammar_task import PHRASES, VARIANTS, GrammarTask
from reasoning_core.tasks.grammars.language import Request
from reasoning_core.tasks.grammars.sampling import Source
from reasoning_core.tasks.grammars.trees import Build, TreeSteps

STRINGS_DRAWN = 7


def _constraints(draw: Draw, target: str, decoys: list[str]) -> tuple[list[int], dict[str, int]]:
    """The positions and counts in which `target` is least like the decoys, which stand for lucky derivations."""
    agreeing = [column.count(token) for token, column in zip(target, zip(*decoys, strict=True), strict=True)]
    positions = sorted(draw.shuffled(range(len(target))), key=agreeing.__getitem__)
    placed = positions[: 2 + len(target) // 7]
    if any(all(decoy[position] == target[position] for position in placed) for decoy in decoys):
        raise Reject("a lucky derivation has the fixed tokens")
    fixed, others = [target[position] for position in placed], "".join(decoys)
    counts = {token: target.count(token) for token in target}
    loose = [token for token, count in counts.items() if count > fixed.count(token)]
    loose.sort(key=lambda token: others.count(token) / counts[token])
    return sorted(placed), {token: counts[token] for token in loose[: draw.whole(1 + draw.level / 5)]}


class AnyString(AnswerType[str]):
    def read(self, problem: Request, text: str) -> str:
        return problem.language().read_tokens(text)

    def judge(self, problem: Request, answer: str, reference: str) -> Judgement:
        return Judgement(problem.allows(answer) and Chart(problem.language().grammar, answer).accepts())


class GrammarGeneration(GrammarTask[Request, str]):
    spec = Spec(
        name="grammar_generation",
        version=2,
        golden="d15c5e2433c25e11",
        summary="Write a string of a context-free language with a given length and given tokens.",
        level_changes="Longer strings, more constraints, and more nonterminals and tokens.",
        grading="Any string of the language that meets the constraints. A near miss earns nothing.",
        trace_shows="A derivation of the string, from the bottom up. Only the search style shows how it is found.",
        auditor="reasoning_core.audit.grammars:grammar_generation",
        audited_by="lark",
        probes="reasoning_core.probes.grammars.grammar_generation:PROBES",
        variants=VARIANTS,
    )
    problem_type = Request
    answer_type = AnyString()
    trace_rules = Kinds(Derivation, Build, Edges, Lengths, Try, DeadEnd)

    def sample(self, draw: Draw) -> Solved[Request, Kind]:
        source = Source(draw, least_tokens=4 + 0.3 * draw.level, third_rule=0.9)
        length = draw.whole(10 + 5.2 * draw.level) + draw.below(3)
        target, *decoys = source.sentences.several(length, STRINGS_DRAWN, most_misses=1)
        positions, counts = _constraints(draw, target, decoys)
        language, chart = source.language(), Chart(source.grammar, target)
        names = language.names
        placed = {position + 1: names[target[position]] for position in positions}
        required = dict(sorted([(names[token], count) for token, count in counts.items()]))
        tree = TreeSteps(language, lambda span: chart.expansions(span)[0])
        tree.build(chart.root)
        return Solved(Request(language.text(), len(target), placed, required), language.spell(target), tree.steps)

    def search(self, problem: Request) -> Search:
        return Backtracking(problem).run()

    def word(self, problem: Request, say: Say) -> str:
        lines = [say(PHRASES["length"], count=problem.length)]
        lines += [say(PHRASES["placed"], position=position, token=name) for position, name in problem.placed.items()]
        lines += [
            say(PHRASES["required"], token=name, times=f"{count} times" if count > 1 else "once")
            for name, count in problem.required.items()
        ]
        return say(PHRASES["write"], grammar=self.grammar_text(problem, say), conditions="\n".join(lines))


TASK = GrammarGeneration()
