"""Say whether two patterns are equivalent, or one contains the other, or give a shortest string that parts them."""

from itertools import islice
from typing import Any

from reasoning_core.core.answer_types import AnswerType, Judgement, Label
from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.automata.positions import Visit
from reasoning_core.kits.regex.facts import NamedPatternFacts
from reasoning_core.tasks.automata.pattern_pairs import draw_matched_set
from reasoning_core.tasks.automata.relation_steps import RULES, Comparison, Question, derive

PHRASES = read_phrases(__file__)
QUESTIONS: tuple[Question, ...] = ("equivalence", "containment", "witness")
LETTERS = "abcdhjkmnpqrtvwxyz"
SIGNS = {"|": "bar", "*": "star", "+": "plus", "?": "optional"}
VISITS_FOR_A_SLOT = 18


class Witness(AnswerType[str]):
    """Any string of the least length that exactly one pattern matches."""

    def read(self, problem: Comparison, text: str) -> str:
        word = unwrap(without_latex(unwrap(text)).strip("\"'"))
        if not (word.isascii() and word.isalpha()):
            raise Unreadable("not a string of letters")
        return word.lower()

    def judge(self, problem: Comparison, answer: str, reference: str) -> Judgement:
        product = problem.product()
        return Judgement(len(answer) == len(reference) and product.tells_apart(product.after(answer)))


WITNESS = Witness()
YES_OR_NO = Label("yes", "no", synonyms={"true": "yes", "false": "no"})


def solve(problem: Comparison, visits: list[Visit]) -> Solved[Comparison, Kind]:
    """`visits` are those of the problem's whole search."""
    steps, lines = derive(problem, visits)
    last = visits[-1]
    if not problem.product().tells_apart(last.states):
        return Solved(problem, "yes", steps, range(len(steps)))
    if problem.question != "witness":
        return Solved(problem, "no", steps)
    shorter = [line for line, visit in zip(lines, visits, strict=True) if len(visit.word) < len(last.word)]
    return Solved(problem, last.word, steps, [*shorter, lines[-1]])


def _visits(problem: Comparison, most: int) -> list[Visit]:
    visits = list(islice(problem.product().visits(), most + 1))
    if len(visits) > most:
        raise Reject("the search is too long")
    return visits


def _counts(pattern: str) -> str:
    letters = sorted([pattern.count(letter) for letter in set(pattern) if letter.isalpha()])
    return f"{letters}{[pattern.count(sign) for sign in SIGNS]}"


class RegexRelations(Task[Comparison, str, Kind]):
    spec = Spec(
        name="regex_relations",
        version=1,
        golden="46d5e502f4277b4a",
        summary="Compare two regular expressions: equivalence, containment, or a shortest string that parts them.",
        level_changes="Longer and more deeply nested patterns, which agree on ever longer strings.",
        grading="Yes or no; or any string of the least length that exactly one pattern matches.",
        trace_shows="A breadth-first search of what both patterns expect next, until they differ or nothing is new.",
        auditor="reasoning_core.audit.automata:regex_relations",
        audited_by="automata-lib",
        probes="reasoning_core.probes.automata:REGEX_RELATIONS",
        variants=QUESTIONS,
        labels=("yes", "no"),
    )
    problem_type = Comparison
    trace_rules = RULES

    def sample(self, draw: Draw) -> Solved[Comparison, Kind]:
        question = draw.pick(*QUESTIONS)
        size = draw.whole(3 + 1.7 * draw.level)
        letters = draw.sample(LETTERS, draw.whole(3 + 0.1 * draw.level))
        gap = draw.whole(0.6 * draw.level)
        shown = "no" if question == "witness" else draw.label

        def matched() -> dict[str, Comparison]:
            first, agreeing, differing = draw_matched_set(draw, letters, size, gap, widened=question == "containment")
            return {"yes": Comparison(question, first, agreeing), "no": Comparison(question, first, differing)}

        problems = draw.in_split(matched, lambda problems: self.split_key(problems[shown]))
        # Both labels pass every test, so that no rejection tells them apart.
        most = VISITS_FOR_A_SLOT * (size + 1)
        visits = {"no": _visits(problems["no"], most)}
        last = visits["no"][-1]
        if not problems["no"].product().tells_apart(last.states):
            raise Reject("the rest of the pattern hides the difference")
        if len(last.word) < draw.whole(3 + 0.7 * draw.level):
            raise Reject("a short string tells the patterns apart")
        if question != "witness":
            visits["yes"] = _visits(problems["yes"], most)
        return solve(problems[shown], visits[shown])

    def split_key(self, problem: Comparison) -> str:
        return " ".join(sorted([_counts(problem.first), _counts(problem.second)]))

    def facts(self, problem: Comparison) -> Facts:
        return NamedPatternFacts({"A": problem.first, "B": problem.second})

    def word(self, problem: Comparison, say: Say) -> str:
        both = problem.first + problem.second
        signs = "; ".join([say(PHRASES[name]) for sign, name in SIGNS.items() if sign in both])
        patterns = f"A: {problem.first}\nB: {problem.second}"
        return say(PHRASES[problem.question], patterns=patterns, syntax=say(PHRASES["syntax"], signs=signs))

    def variants_of(self, problem: Comparison) -> list[str]:
        return [problem.question]

    def answer_type_of(self, problem: Comparison) -> AnswerType[Any]:
        return WITNESS if problem.question == "witness" else YES_OR_NO


TASK = RegexRelations()
