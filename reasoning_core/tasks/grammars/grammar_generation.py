"""Write a string of a language that meets constraints."""

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec
from reasoning_core.core.wordings import Say
from reasoning_core.engines.earley import Chart
from reasoning_core.tasks.grammars.grammar_task import PHRASES, VARIANTS, GrammarTask
from reasoning_core.tasks.grammars.language import FREE, Problem
from reasoning_core.tasks.grammars.sampling import Source
from reasoning_core.tasks.grammars.trees import Build, Forest, TreeSteps

STRINGS_DRAWN = 7


class Request(Problem, frozen=True):
    length: int
    placed: dict[int, str]
    """The token at each fixed position, from 1."""
    required: dict[str, int]
    """The fewest times that each of these tokens must occur."""

    def symbols(self) -> str:
        """The fixed tokens in their places, and `FREE` in all others."""
        encode = self.language().encode
        return "".join([encode(self.placed.get(position, "")) or FREE for position in range(1, self.length + 1)])

    def allows(self, tokens: str) -> bool:
        """Whether a string meets the constraints, whether or not it is in the language."""
        encode = self.language().encode
        return (
            len(tokens) == self.length
            and all(fixed in (FREE, token) for fixed, token in zip(self.symbols(), tokens, strict=True))
            and all(tokens.count(encode(name)) >= count for name, count in self.required.items())
        )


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


class Derivation(Forest[Request, str]):
    def support(self, answer: str) -> None:
        self.need_parse(answer)


class GrammarGeneration(GrammarTask[Request, str]):
    spec = Spec(
        name="grammar_generation",
        version=2,
        golden="d15c5e2433c25e11",
        summary="Write a string of a context-free language with a given length and given tokens.",
        level_changes="Longer strings, more constraints, and more nonterminals and tokens.",
        grading="Any string of the language that meets the constraints. A near miss earns nothing.",
        trace_shows="A derivation of the string, from the bottom up. It does not show the search for it.",
        auditor="reasoning_core.audit.grammars:grammar_generation",
        audited_by="lark",
        probes="reasoning_core.probes.grammars.grammar_generation:PROBES",
        variants=VARIANTS,
    )
    problem_type = Request
    answer_type = AnyString()
    trace_rules = Kinds(Derivation, Build)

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

    def word(self, problem: Request, say: Say) -> str:
        lines = [say(PHRASES["length"], count=problem.length)]
        lines += [say(PHRASES["placed"], position=position, token=name) for position, name in problem.placed.items()]
        lines += [
            say(PHRASES["required"], token=name, times=f"{count} times" if count > 1 else "once")
            for name, count in problem.required.items()
        ]
        return say(PHRASES["write"], grammar=self.grammar_text(problem, say), conditions="\n".join(lines))


TASK = GrammarGeneration()
