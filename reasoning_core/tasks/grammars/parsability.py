"""Say whether a string has one parse, several or none."""

from itertools import pairwise

from reasoning_core.core.answer_types import Label
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Skipped
from reasoning_core.core.fields import Integer
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import require
from reasoning_core.core.task import Solved, Spec
from reasoning_core.core.wordings import Say
from reasoning_core.engines.earley import END, Chart, Expansion, Grammar, Span
from reasoning_core.tasks.grammars.columns import MAX_LINE, Read, Reading, Token, column_steps, is_narrow
from reasoning_core.tasks.grammars.grammar_task import PHRASES, VARIANTS, GrammarTask
from reasoning_core.tasks.grammars.language import Language, Sentence
from reasoning_core.tasks.grammars.sampling import Source
from reasoning_core.tasks.grammars.trees import Build, Forest, NodeField, TreeSteps, nodes_in

LABELS = ("unambiguous", "ambiguous", "unparsable")
STRINGS_DRAWN = 8
STRINGS_PARSED = 4
EDITS_DRAWN = 40
EDITS_PARSED = 8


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

    def check(self, known: Evidence) -> None:
        require(not known.chart.accepts(), "the string has a parse")
        known.need_column(len(known.tokens))
        known.establish("unparsable")


def neighbours(grammar: Grammar) -> set[tuple[str, str]]:
    """The pairs of tokens that are adjacent in some string. `END` stands at both its ends."""
    pairs = {(END, token) for token in Chart(grammar, "").next_tokens(0)}
    for token in grammar.terminals:
        pairs.update([(token, other) for other in Chart(grammar, token, anywhere=True).next_tokens(1)])
    return pairs


def _parsable_pair(source: Source, length: int) -> dict[str, tuple[str, Chart]]:
    """An unambiguous and an ambiguous string of one length."""
    found: dict[str, tuple[str, Chart]] = {}
    seen: list[str] = []
    for attempt in range(STRINGS_DRAWN):
        # Draws that keep missing the length, or repeating themselves, will not give a pair.
        if attempt > 2 * len(seen) + 1:
            break
        tokens = source.sentences.near(length)
        if tokens in seen or (len(tokens) != length if seen else len(tokens) < length - 1):
            continue
        length = len(tokens)
        seen.append(tokens)
        chart = Chart(source.grammar, tokens)
        found.setdefault("unambiguous" if chart.only_parse() else "ambiguous", (tokens, chart))
        if len(found) == 2:
            return found
        if len(seen) == STRINGS_PARSED:
            break
    raise Reject("no ambiguous and unambiguous strings of one length")


def _near_miss(draw: Draw, grammar: Grammar, strings: list[str]) -> tuple[str, Chart]:
    """The tokens of one of `strings` in an order that fails late, though any two neighbours may be neighbours."""
    legal, parsed = neighbours(grammar), list(strings)
    length = len(strings[0])
    places = range(length // 4, length)
    for _ in range(EDITS_DRAWN):
        tokens = draw.choice(strings)
        one, two, three = sorted([draw.choice(places), draw.choice(places), draw.choice(places) + 1])
        if draw.chance(0.5):
            edited = tokens[:one] + tokens[two:three] + tokens[one:two] + tokens[three:]
        else:
            swapped = list(tokens)
            swapped[one], swapped[two] = tokens[two], tokens[one]
            edited = "".join(swapped)
        if edited in parsed or not legal.issuperset(pairwise(END + edited + END)):
            continue
        chart = Chart(grammar, edited)
        if not chart.accepts() and 2 * chart.tokens_read >= length and is_narrow(chart):
            return edited, chart
        parsed.append(edited)
        if len(parsed) == len(strings) + EDITS_PARSED:
            break
    raise Reject("no near miss")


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
    steps = column_steps(language, chart, tokens[:read])
    if read == len(tokens):
        return [*steps, Unfinished(cites=(read - 1,))]
    return [*steps, Stuck(read + 1, language.names[tokens[read]], cites=(read - 1,))]


class Parsability(GrammarTask[Sentence, str]):
    spec = Spec(
        name="parsability",
        version=1,
        golden="9e4c279892662cf5",
        summary="Say whether a string has one parse, several or none under a context-free grammar.",
        level_changes="Longer strings, and more nonterminals and tokens.",
        grading="One of three labels.",
        trace_shows="Two parses, or where the Earley chart dies. For an unambiguous string it shows the parse, "
        "but not that there is no other.",
        auditor="reasoning_core.audit.grammars:parsability",
        audited_by="lark",
        probes="reasoning_core.probes.grammars:PARSABILITY",
        variants=VARIANTS,
        labels=LABELS,
        choices=LABELS,
    )
    problem_type = Sentence
    answer_type = Label(*LABELS, synonyms={"unparseable": "unparsable"})
    trace_rules = Kinds(Evidence, Build, Fork, Read, Stuck, Unfinished, max_line=MAX_LINE)

    def sample(self, draw: Draw) -> Solved[Sentence, Kind]:
        # All three strings are found before the label picks one, so neither grammar nor length hints at it.
        source = Source(draw, extra_tokens=draw.whole(min(2, draw.level / 2)), third_rule=0.9)
        found = _parsable_pair(source, draw.whole(6 + 4.2 * draw.level) + draw.below(3))
        found["unparsable"] = _near_miss(draw, source.grammar, [tokens for tokens, _ in found.values()])
        (tokens, chart), language = found[draw.label], source.language()
        steps = _parse_steps(language, chart) if chart.accepts() else _failure_steps(language, chart, tokens)
        return Solved(Sentence(language.text(), language.spell(tokens)), draw.label, steps)

    def word(self, problem: Sentence, say: Say) -> str:
        grammar = self.grammar_text(problem, say)
        return say(PHRASES["with_string"], grammar=grammar, tokens=problem.tokens, question=say(PHRASES["parses"]))


TASK = Parsability()
