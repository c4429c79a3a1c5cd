"""Say whether a string has one parse, several or none."""

from reasoning_core.core.answer_types import Label
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Skipped
from reasoning_core.core.fields import Integer
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import require
from reasoning_core.core.task import Search, Solved, Spec
from reasoning_core.core.wordings import Say
from reasoning_core.engines.earley import Chart, Expansion, Grammar, Span
from reasoning_core.tasks.grammars.chart_search import Drop, fill_chart
from reasoning_core.tasks.grammars.columns import MAX_LINE, Read, Reading, Token, column_steps, is_narrow
from reasoning_core.tasks.grammars.grammar_task import PHRASES, VARIANTS, GrammarTask
from reasoning_core.tasks.grammars.language import Language, Sentence, shape_key
from reasoning_core.tasks.grammars.sampling import named
from reasoning_core.tasks.grammars.trees import Build, Forest, NodeField, TreeSteps, node_of, nodes_in
from reasoning_core.tasks.grammars.twins import TWINS, Frame, Twinned, openings, shared_tokens, twinned

LABELS = ("unambiguous", "ambiguous", "unparsable")
BY_PARSES = ("unparsable", "unambiguous", "ambiguous")
ENDING, OTHER_ENDING = "y", "z"
"""Half of the twins have each of these endings, and the string has the first."""


class Evidence(Forest[Sentence, str], Reading[Sentence, str]):
    def support(self, answer: str) -> None:
        if answer == "unparsable":
            self.need(answer, "the chart has not been shown to die")
        elif answer == "unambiguous":
            self.need_parse(self.tokens)
        else:
            self._need_fork()

    def _need_fork(self) -> None:
        """Rest on the lines that put a node with two derivations in a parse of the whole string."""
        self.need(self.root, "no parse of the whole string has been built")
        paths, nodes = {self.root: list[int]()}, [self.root]
        for node in nodes:
            if self.use((Fork, node)):
                return self.rest_on(paths[node])
            for parts, line in self.ways[node].items():
                fresh = [child for child in nodes_in(parts) if child not in paths]
                paths |= {child: [*paths[node], line] for child in fresh}
                nodes += fresh
        raise Skipped("no node of a parse has been shown to have two derivations")


class Fork(Kind):
    """two different lines have built this node"""

    form = "[[So |So, |]]{node} has two [[derivations|parses]]"

    node: NodeField

    def check(self, known: Evidence) -> None:
        known.require_span(self.node)
        lines = list(known.ways.get(self.node, {}).values())
        if len(lines) < 2:
            require(known.parses(self.node) not in (0, 1), f"{self.node} does not have two derivations")
            raise Skipped(f"{self.node} has not been built in two ways")
        known.rest_on(lines[:2])
        known.establish((Fork, self.node))


class Stuck(Kind):
    """nothing after the previous token can read it"""

    form = "Token {number}[[ ({token})|]] continues no rule"
    fails = True

    number: Integer
    token: Token = ""

    def check(self, known: Evidence) -> None:
        known.require_token(self.number, self.token)
        require(self.number > known.chart.tokens_read, f"token {self.number} does continue a rule")
        known.need_column(self.number - 1)
        known.establish("unparsable")


class Unfinished(Kind):
    """every token was read, and no rule of S that began at 0 is finished"""

    form = "No S covers the whole string"
    fails = True

    def check(self, known: Evidence) -> None:
        require(not known.chart.accepts(), "the string has a parse")
        known.need_column(len(known.tokens))
        known.establish("unparsable")


def _twins(draw: Draw) -> Twinned:
    """Twins of which half can start and half can end the string.

    Following one of k starts, or one of k endings, finds a parse in 2/k of the ambiguous rows. So k grows with the
    level. The frames have no right side: one that did not decide the twin could be skipped, and one that did would
    keep every twin alive in the chart, which is too many for one step.
    """
    half, tokens = min(draw.whole(2 + 1.2 * draw.level), len(TWINS) // 2), shared_tokens(draw)
    frames = [Frame(left, "") for left in openings(draw, 3)]
    outer = Frame(draw.choice(("", draw.choice(tokens))), draw.choice(("", draw.choice(tokens))))
    return twinned(draw, outer, frames, [ENDING, OTHER_ENDING] * half)


def _with_parses(draw: Draw, twins: Twinned, spine: list[Frame], parses: int) -> Twinned:
    """The grammar with new starts, of which just this many lead to the string's ending."""
    reached = dict(zip(twins.endings, twins.endings_after(spine, twins.endings), strict=True))
    fitting = [twin for twin, ending in reached.items() if ending == ENDING]
    failing = [twin for twin, ending in reached.items() if ending != ENDING]
    starts = draw.sample(fitting, parses) + draw.sample(failing, len(twins.starts) - parses)
    return twins._replace(starts=draw.shuffled(starts))


def _parse_steps(language: Language, chart: Chart) -> list[Kind]:
    """One parse and, if there are more, a second derivation of its smallest node that has one."""
    others: dict[Span, Expansion] = {}

    def first_expansion(span: Span) -> Expansion:
        first, *rest = chart.expansions(span)
        if rest:
            others[span] = rest[0]
        return first

    tree = TreeSteps(language, first_expansion)
    tree.build(chart.root)
    if not others:
        return [*tree.steps]
    span, root = min(others, key=lambda span: span[2] - span[1]), len(tree.steps) - 1
    second = tree.build(span, others[span])
    return [*tree.steps, Fork(tree.steps[second].node, cites=(root, tree.lines[span], second))]


def _failure_steps(language: Language, chart: Chart, tokens: str) -> list[Kind]:
    read = chart.tokens_read
    stuck = Stuck(read + 1, language.names[tokens[read]], cites=(read - 1,))
    return [*column_steps(language, chart, tokens[:read]), stuck]


class Parsability(GrammarTask[Sentence, str]):
    spec = Spec(
        name="parsability",
        version=2,
        golden="336e111d379eaf29",
        summary="Say whether a string has one parse, several or none under a context-free grammar.",
        level_changes="Longer strings, more rules for the start symbol, and more nonterminals and tokens.",
        grading="One of three labels.",
        trace_shows="Two parses, or where the Earley chart dies. For an unambiguous string it shows the parse, "
        "but not that there is no other.",
        auditor="reasoning_core.audit.grammars:parsability",
        audited_by="lark",
        probes="reasoning_core.probes.grammars.parsability:PROBES",
        variants=VARIANTS,
        labels=LABELS,
        choices=LABELS,
    )
    problem_type = Sentence
    answer_type = Label(*LABELS, synonyms={"unparseable": "unparsable"})
    trace_rules = Kinds(Evidence, Build, Fork, Read, Stuck, Unfinished, Drop, max_line=MAX_LINE)

    def sample(self, draw: Draw) -> Solved[Sentence, Kind]:
        twins = draw.in_split(lambda: _twins(draw), lambda twins: shape_key(twins.rules()))
        if not twins.is_connected():
            raise Reject("some twins never lead to the others")
        spine = twins.spine(draw, draw.whole(4.3 + 2.6 * draw.level))
        lefts = "".join([frame.left for frame in spine])
        tokens = twins.derived(draw, twins.outer.around(lefts + ENDING))
        # With one parse when the twins are merged, the parses are just the starts that lead to the right ending.
        if not Chart(Grammar(twins.merged()), tokens).only_parse():
            raise Reject("the string can be cut up in two ways")
        chart = Chart(Grammar(_with_parses(draw, twins, spine, BY_PARSES.index(draw.label)).rules()), tokens)
        # The columns before the ending are equally long for every label, and no trace shows a later one.
        if not is_narrow(chart, tokens.index(ENDING)):
            raise Reject("a column is too long for one step")
        language = named(draw, chart.grammar)
        steps = _parse_steps(language, chart) if chart.accepts() else _failure_steps(language, chart, tokens)
        return Solved(Sentence(language.text(), language.spell(tokens)), draw.label, steps)

    def search(self, problem: Sentence) -> Search:
        if (chart := (yield from fill_chart(problem))) is None:
            return None
        if not chart.accepts():
            unread = problem.tokens.split()[chart.tokens_read :]
            yield Stuck(chart.tokens_read + 1, unread[0]) if unread else Unfinished()
            return "unparsable"
        # A node that was built twice counts only if the root leads down to it.
        spans = [chart.root]
        for span in spans:
            (_, children), *others = chart.expansions(span)
            if others:
                yield Fork(node_of(problem.language(), span))
                return "ambiguous"
            spans += children
        return "unambiguous"

    def word(self, problem: Sentence, say: Say) -> str:
        grammar = self.grammar_text(problem, say)
        return say(PHRASES["with_string"], grammar=grammar, tokens=problem.tokens, question=say(PHRASES["parses"]))


TASK = Parsability()
