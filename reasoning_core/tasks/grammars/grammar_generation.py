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

STRINGS_DRAWN = 8
LEAST_DECOYS = 3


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
    """Positions and counts that `target` meets. They rule out the decoys, which stand for lucky derivations."""
    positions = draw.shuffled(range(len(target)))
    rarest = sorted(dict.fromkeys([target[position] for position in positions]), key=target.count)
    required = {token: target.count(token) for token in rarest[: draw.whole(1 + draw.level / 5)]}
    placed: list[int] = []
    for decoy in decoys:
        counts_fit = all(decoy.count(token) >= count for token, count in required.items())
        if counts_fit and all(decoy[position] == target[position] for position in placed):
            placed.append(next(position for position in positions if decoy[position] != target[position]))
    wanted = 2 + len(target) // 8
    if len(placed) > wanted:
        raise Reject("the constraints would spell the string out")
    placed += [position for position in positions if position not in placed][: wanted - len(placed)]
    fixed = [target[position] for position in placed]
    required = {token: count for token, count in required.items() if count > fixed.count(token)}
    return sorted(placed), required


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
        version=1,
        golden="cc4c10ae144a0aae",
        summary="Write a string of a context-free language with a given length and given tokens.",
        level_changes="Longer strings, more constraints, and more nonterminals and tokens.",
        grading="Any string of the language that meets the constraints. A near miss earns nothing.",
        trace_shows="A derivation of the string, from the bottom up. It does not show the search for it.",
        auditor="reasoning_core.audit.grammars:grammar_generation",
        audited_by="lark",
        probes="reasoning_core.probes.grammars:GRAMMAR_GENERATION",
        variants=VARIANTS,
    )
    problem_type = Request
    answer_type = AnyString()
    trace_rules = Kinds(Derivation, Build)

    def sample(self, draw: Draw) -> Solved[Request, Kind]:
        source, length = Source(draw, extra_tokens=2, third_rule=0.7), draw.whole(7 + 4.4 * draw.level) + draw.below(3)
        target, *others = dict.fromkeys([source.sentences.near(length) for _ in range(STRINGS_DRAWN)])
        decoys = [other for other in others if len(other) == len(target)]
        if len(target) < length - 1 or len(decoys) < LEAST_DECOYS:
            raise Reject("few strings have this length")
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
