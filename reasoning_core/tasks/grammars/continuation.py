"""List all the tokens that can follow a prefix."""

from collections import defaultdict
from functools import reduce
from operator import or_
from typing import Annotated

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import overlap
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.fields import Field, Integer, Slipping
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import require
from reasoning_core.core.task import Solved, Spec
from reasoning_core.core.wordings import Say
from reasoning_core.engines.earley import END, Chart, Grammar
from reasoning_core.tasks.grammars.columns import MAX_LINE, Read, Reading, Token, column_steps, is_narrow
from reasoning_core.tasks.grammars.grammar_task import PHRASES, VARIANTS, GrammarTask
from reasoning_core.tasks.grammars.language import Language, Sentence, shape_key
from reasoning_core.tasks.grammars.sampling import named
from reasoning_core.tasks.grammars.twins import Frame, Twinned, flanks, openings, shared_tokens, twinned

ENDINGS = "uvwxyz"
"""Tokens that only the ending of one twin has."""
_RIGHTS = ("", "t", "t", "tt", "tA")


def after_window(grammar: Grammar, window: str) -> str:
    """All that can follow these tokens, whatever came before them."""
    return Chart(grammar, window, anywhere=True).next_tokens(len(window))


def twins_in(grammar: Grammar) -> list[str]:
    """The largest group of nonterminals whose recursive rules have the same tokens, if any two have."""
    blanked = str.maketrans(dict.fromkeys(grammar.rules, "_"))
    groups = defaultdict(list)
    for head, bodies in grammar.rules.items():
        groups[frozenset(body.translate(blanked) for body in bodies if body != body.lower())].append(head)
    return max([heads for heads in groups.values() if len(heads) > 1], key=len, default=[])


def blind_sets(problem: Sentence) -> dict[str, str]:
    """Answers that ignore all but the last token of the prefix."""
    grammar = problem.language().grammar
    return {
        "all tokens": grammar.terminals,
        "all tokens and the end": grammar.terminals + END,
        "the first tokens": Chart(grammar, "").next_tokens(0),
        "all that starts any twin": grammar.tokens_awaited(reduce(or_, map(grammar.opening, twins_in(grammar)), 0)),
        "all that follows the last token": after_window(grammar, problem.symbols()[-1]),
    }


def _awaited_nonterminals(chart: Chart, position: int) -> list[str]:
    """The nonterminals right after a dot, in the rules that a line shows."""
    items = 0
    for origin, more in chart.columns[position].items():
        if origin < position:
            items |= more
    return [head for head in chart.grammar.rules if items & chart.grammar.awaiting[head]]


def _first_tokens(grammar: Grammar, head: str) -> str:
    return grammar.tokens_awaited(grammar.opening(head))


def _token_swapped(listed: str, at: Slipping) -> str | None:
    language: Language = at.problem.language()
    tokens = language.read_tokens(listed, end=True)
    others = [token for token in language.grammar.terminals if token not in tokens]
    return language.listed(tokens.replace(at.rng.choice(tokens), at.rng.choice(others))) if others else None


class Lookahead(Reading[Sentence, frozenset[str]]):
    def require_listed(self, listed: str, tokens: str) -> None:
        stated = self.language.read_tokens(listed, end=True)
        require(set(stated) == set(tokens), f"the tokens are {self.language.listed(tokens)}")

    def support(self, answer: frozenset[str]) -> None:
        self.need((Next, len(self.tokens)), "what can follow the last token has not been worked out")


Listed = Annotated[str, Field(".+")]


class First(Kind):
    """all the first tokens of a nonterminal, between commas"""

    form = "{nonterminal} can start with[[|:]] {tokens}"
    slips = {"tokens": _token_swapped}

    nonterminal: Annotated[str, Field(r"\w++")]
    tokens: Listed

    def check(self, known: Lookahead) -> None:
        head = known.nonterminal(self.nonterminal)
        known.require_listed(self.tokens, _first_tokens(known.language.grammar, head))
        known.establish((First, head))


class Next(Kind):
    """all that can follow, END included, given the items after this token and the first tokens of each nonterminal
    behind a dot"""

    form = "After token {number}[[ ({token})|]][[|,]] can come[[|:]] {tokens}"
    slips = {"tokens": _token_swapped}

    number: Integer
    tokens: Listed
    token: Token = ""

    def check(self, known: Lookahead) -> None:
        known.require_reached(self.number, self.token)
        known.require_listed(self.tokens, known.chart.next_tokens(self.number))
        known.need_column(self.number)
        for head in _awaited_nonterminals(known.chart, self.number):
            known.need((First, head), f"the tokens that start {known.language.names[head]} have not been listed")
        known.establish((Next, self.number))


def _twins(draw: Draw) -> Twinned:
    """Six twins, each with an ending of its own. Three are live at a time, which makes twenty possible answers."""
    tokens = shared_tokens(draw)
    lefts = openings(draw, 2 + draw.chance(draw.level / 10))
    rights = _RIGHTS if draw.chance(0.6) else ("",)
    frames = [Frame(left, *flanks(draw, rights, tokens, 1)) for left in lefts]
    outer = Frame(draw.choice(("", draw.choice(tokens))), "")
    return twinned(draw, outer, frames, [*ENDINGS[1:], draw.choice(("", ENDINGS[0]))])


def _steps(language: Language, chart: Chart, prefix: str, answer: str) -> list[Kind]:
    steps, names = column_steps(language, chart, prefix), language.names
    for head in _awaited_nonterminals(chart, len(prefix)):
        steps.append(First(names[head], language.listed(_first_tokens(language.grammar, head))))
    return [*steps, Next(len(prefix), answer, names[prefix[-1]], cites=tuple(range(len(prefix) - 1, len(steps))))]


class TokenSet(AnswerType[frozenset[str]]):
    def read(self, problem: Sentence, text: str) -> frozenset[str]:
        return frozenset(problem.language().read_tokens(text, end=True))

    def judge(self, problem: Sentence, answer: frozenset[str], reference: frozenset[str]) -> Judgement:
        blind = max(overlap(set(tokens), reference) for tokens in blind_sets(problem).values())
        return Judgement(answer == reference, overlap(answer, reference), blind)


class Continuation(GrammarTask[Sentence, frozenset[str]]):
    spec = Spec(
        name="continuation",
        version=2,
        golden="b3159223288f63b6",
        summary="List all the tokens that can follow a prefix under a context-free grammar.",
        level_changes="Longer prefixes, all of which the answer depends on, and a larger grammar.",
        grading="The set, in any order. Partial credit is intersection over union.",
        trace_shows="The Earley items after each token, and the tokens that the last of them await.",
        auditor="reasoning_core.audit.grammars:continuation",
        audited_by="lark",
        probes="reasoning_core.probes.grammars.continuation:PROBES",
        variants=VARIANTS,
    )
    problem_type = Sentence
    answer_type = TokenSet()
    trace_rules = Kinds(Lookahead, Read, First, Next, max_line=MAX_LINE)

    def sample(self, draw: Draw) -> Solved[Sentence, Kind]:
        twins = draw.in_split(lambda: _twins(draw), lambda twins: shape_key(twins.rules()))
        if not twins.is_connected():
            raise Reject("some twins never lead to the others")
        spine = twins.spine(draw, draw.whole(2.3 + 2 * draw.level))
        prefix = twins.derived(draw, "".join([frame.left for frame in [twins.outer, *spine]]))
        chart = Chart(Grammar(twins.rules()), prefix)
        following = chart.next_tokens(len(prefix))
        if set(following).intersection(ENDINGS) != set("".join(twins.endings_after(spine, twins.starts))):
            raise Reject("the prefix leads to other twins too")
        if not is_narrow(chart, len(prefix)):
            raise Reject("a column is too long for one step")
        language = named(draw, chart.grammar)
        answer = language.listed(following)
        problem = Sentence(language.text(), language.spell(prefix))
        return Solved(problem, answer, _steps(language, chart, prefix, answer))

    def word(self, problem: Sentence, say: Say) -> str:
        grammar = self.grammar_text(problem, say)
        return say(PHRASES["with_prefix"], grammar=grammar, tokens=problem.tokens, question=say(PHRASES["following"]))


TASK = Continuation()
