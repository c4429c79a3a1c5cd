"""Write the tree of a string that has exactly one, or name one of its nodes."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from msgspec.structs import replace

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import f1, unwrap, without_latex
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.core.fields import Integer, Slipping
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import require
from reasoning_core.core.task import Search, Solved, Spec
from reasoning_core.core.wordings import Say
from reasoning_core.engines.earley import Chart, Expansion, Grammar, Span
from reasoning_core.tasks.grammars.chart_search import Drop, fill_chart
from reasoning_core.tasks.grammars.columns import MAX_LINE, Read, Reading
from reasoning_core.tasks.grammars.grammar_task import PHRASES, VARIANTS, GrammarTask
from reasoning_core.tasks.grammars.language import EMPTY, Sentence
from reasoning_core.tasks.grammars.sampling import Source
from reasoning_core.tasks.grammars.trees import Build, Forest, Node, NodeField, TreeSteps, node_of

LEAST_RULES = 3
STRINGS_DRAWN = 3
MOST_RIVALS = 6

_NODE = re.compile(r"([A-Za-z]++) ?\[ ?(\d{1,4}) ?: ?(\d{1,4}) ?\]")
_PIECE = re.compile(r"[()]|[^\s()]++")


class Question(Sentence, frozen=True, omit_defaults=True):
    """With a `token`, it asks for the node at `depth` that covers it. Without, it asks for the whole tree."""

    token: int = 0
    depth: int = 0


class Tree(NamedTuple):
    pieces: list[str]
    leaves: list[str]
    spans: frozenset[tuple[str, int, int]]


def read_tree(text: str) -> Tree:
    """A bracketed tree, with any spacing, with or without quotes, and with or without the sign of an empty rule."""
    text = without_latex(unwrap(text)).replace("\\varepsilon", EMPTY).replace("\\epsilon", EMPTY)
    pieces = [piece.strip("\"'") for piece in _PIECE.findall(text)]
    pieces = [piece for piece in pieces if piece not in ("", EMPTY, "ϵ", "epsilon")]
    leaves: list[str] = []
    spans, stack = set(), []
    for place, piece in enumerate(pieces):
        if place and pieces[place - 1] == "(":
            if not piece.isalpha():
                raise Unreadable("a node starts with its nonterminal")
            stack.append((piece, len(leaves)))
        elif not stack and (place or piece != "("):
            raise Unreadable("not one tree")
        elif piece == ")":
            spans.add((*stack.pop(), len(leaves)))
        elif piece != "(":
            leaves.append(piece)
    if stack or pieces[-1:] != [")"]:
        raise Unreadable("the brackets do not close")
    return Tree(pieces, leaves, frozenset(spans))


def _print_tree(names: Mapping[str, str], nodes: Mapping[Span, Expansion], span: Span) -> str:
    body, children = nodes[span]
    below = iter(children)
    parts = [names[symbol] if symbol >= "a" else _print_tree(names, nodes, next(below)) for symbol in body]
    return f"({names[span[0]]} {' '.join(parts) or EMPTY})"


def blind_trees(problem: Sentence) -> dict[str, str]:
    """Trees that need no parsing."""
    language, tokens = problem.language(), problem.tokens.split()
    tags = {body: head for head, bodies in language.grammar.rules.items() for body in bodies}
    tagged = [
        f"({language.names[tags[symbol]]} {token})" if symbol in tags else token
        for symbol, token in zip(problem.symbols(), tokens, strict=True)
    ]
    return {
        "flat": f"(S {problem.tokens})",
        "flat, with tagged tokens": f"(S {' '.join(tagged)})",
        "right-branching": "".join(f"(S {token} " for token in tokens) + ")" * len(tokens),
        "left-branching": "(S " * len(tokens) + "".join(f" {token})" for token in tokens),
    }


class Bracketed(AnswerType[Tree]):
    def read(self, problem: Sentence, text: str) -> Tree:
        return read_tree(text)

    def judge(self, problem: Sentence, answer: Tree, reference: Tree) -> Judgement:
        if answer.pieces == reference.pieces or answer.leaves != reference.leaves:
            return Judgement(answer.pieces == reference.pieces)
        blind = max(f1(read_tree(tree).spans, reference.spans) for tree in blind_trees(problem).values())
        return Judgement(False, f1(answer.spans, reference.spans), blind)


class OneNode(AnswerType[Node]):
    def read(self, problem: Question, text: str) -> Node:
        if match := _NODE.fullmatch(without_latex(unwrap(text)).strip()):
            return Node(match[1].upper(), int(match[2]), int(match[3]))
        raise Unreadable("not a nonterminal with its span")


def _path(problem: Question, nodes: Mapping[Span, Expansion]) -> list[Node]:
    """The nodes that cover the token in question, from the root down."""
    return [node_of(problem.language(), span) for span in nodes if span[1] < problem.token <= span[2]]


class Parse(Forest[Question, Tree | Node], Reading[Question, Tree | Node]):
    @cached_property
    def path(self) -> list[Node]:
        return _path(self.problem, self.chart.only_parse() or {})

    def support(self, answer: Tree | Node) -> None:
        if isinstance(answer, Tree):
            self.need_parse(self.tokens)
        else:
            self.need(self.problem.depth, f"the descent has not reached depth {self.problem.depth}")


class Descend(Kind):
    """where one node is asked for, once the whole tree is built: the node that covers the token in question, one
    level further down. The root is at depth 0"""

    form = "At depth {depth}[[,|]] token {token} is under {node}"

    depth: Integer
    token: Integer
    node: NodeField

    def check(self, known: Parse) -> None:
        depth, path = self.depth, known.path
        if self.token != known.problem.token:
            raise Unreadable(f"the question is not about token {self.token}")
        require(0 <= depth < len(path), f"no node at depth {depth} covers token {self.token}")
        require(self.node == path[depth], f"the node at depth {depth} is {path[depth]}")
        if depth > 1:
            known.need(depth - 1, f"the descent has not reached depth {depth - 1}")
        else:
            known.need_parse(known.tokens)
        known.establish(depth)

    def slipped(self, at: Slipping) -> "Descend | None":
        """Another node of the tree, with the same token under it if there is one."""
        others = [step.node for step in at.steps if isinstance(step, Build) and step.node != self.node]
        covering = [node for node in others if node.start < self.token <= node.end]
        return replace(self, node=at.rng.choice(covering or others))


def _misleads(nodes: Mapping[Span, Expansion], tokens: str, reach: int) -> bool:
    """Whether the tree does different things at places that look alike, as far as `reach` tokens show.

    Two nodes of one nonterminal must open alike and use different rules, which stops a parser that goes top down
    without search. Two gaps with like neighbours must close different rules, which stops one that goes bottom up.
    """
    opened: dict[tuple[str, str], tuple[str, int]] = {}
    closed: dict[int, tuple[str, str]] = {}
    forks = False
    for (head, start, end), (body, _) in nodes.items():
        first_body, first_start = opened.setdefault((head, tokens[start : start + reach]), (body, start))
        forks = forks or (first_body != body and first_start != start)
        # Lower nodes come later, so each gap keeps the first rule that closes there.
        closed[end] = head, body
    gaps = {(tokens[gap - reach : gap + 1], closed.get(gap)) for gap in range(reach, len(tokens))}
    return forks and len(gaps) > len(dict(gaps))


def _hard_parse(draw: Draw, grammar: Grammar, strings: list[str]) -> tuple[str, dict[Span, Expansion]]:
    """One of `strings` that has one tree, and that tree's nodes from the root down."""
    reach = draw.whole(min(draw.level / 2.5, 2))
    for tokens in strings:
        if not (nodes := Chart(grammar, tokens).only_parse()):
            break
        # One rule over and over is a template to fill in.
        varied = len({(span[0], body) for span, (body, _) in nodes.items()}) >= LEAST_RULES + draw.level // 3
        if varied and _misleads(nodes, tokens, reach):
            return tokens, nodes
    raise Reject("no string with one parse that takes a search")


def _descent(draw: Draw, steps: list[Build], common: set[int]) -> list[Descend]:
    """The way down to a node that is far from both the root and the leaves, and touches neither end of the string.

    It is any one of several such nodes over one token, so the size of a node is no clue and only the depth picks it.
    It is not built on one of the `common` lines, whose nodes the tree of another string has too.
    """
    root, least = steps[-1].node, draw.whole(2 + 0.4 * draw.level)
    paths, fit = [[len(steps) - 1]], []
    for path in paths:
        step = steps[path[-1]]
        paths += [[*path, child] for child in step.cites if isinstance(child, int)]
        node = step.node
        inside = node.start > 0 and node.end < root.end and node.end - node.start >= least
        if inside and len(path) > least and path[-1] not in common:
            fit.append(path)
    over = defaultdict(list)
    for path in fit:
        node = steps[path[-1]].node
        for token in range(node.start + 1, node.end + 1):
            over[token].append(path)
    rivals = draw.whole(min(2 + 0.7 * draw.level, MOST_RIVALS))
    if not (tokens := [token for token, nodes in over.items() if len(nodes) >= rivals]):
        raise Reject("too few nodes lie deep inside the tree")
    token = draw.choice(tokens)
    path = draw.choice(over[token])
    return [
        Descend(depth, token, steps[line].node, cites=(len(steps) + depth - 2,))
        for depth, line in enumerate(path[1:], 1)
    ]


class Parsing(GrammarTask[Question, Tree | Node]):
    spec = Spec(
        name="parsing",
        version=2,
        golden="54465d8bba65cc57",
        summary="Write the only parse tree of a string under a context-free grammar, or name one node deep inside it.",
        level_changes="Longer strings, and more nonterminals and tokens.",
        grading="The node, or the tree with any spacing. A tree whose leaves are the string earns partial credit: "
        "the F1 of labelled spans.",
        trace_shows="Each node of the tree, from the bottom up, and then the way down to a node that is asked for.",
        auditor="reasoning_core.audit.grammars:parsing",
        audited_by="lark",
        probes="reasoning_core.probes.grammars.parsing:PROBES",
        variants=("tree", "node", *VARIANTS),
        max_answer=10_000,
    )
    problem_type = Question
    trace_rules = Kinds(Parse, Build, Descend, Read, Drop, max_line=MAX_LINE)

    def sample(self, draw: Draw) -> Solved[Question, Kind]:
        # Short strings need more rules to choose from. Long ones would seldom have just one parse under so many.
        source = Source(draw, least_tokens=max(3.5, 2 + 0.3 * draw.level), third_rule=max(0.3, 0.9 - 0.15 * draw.level))
        length = draw.whole(9 + 4.8 * draw.level) + draw.below(3)
        strings = source.sentences.several(length, STRINGS_DRAWN, most_misses=0)
        tokens, nodes = _hard_parse(draw, source.grammar, strings)
        language, root = source.language(), next(iter(nodes))
        tree = TreeSteps(language, nodes.__getitem__)
        tree.build(root)
        if draw.pick("tree", "node") == "tree":
            problem = Question(language.text(), language.spell(tokens))
            return Solved(problem, _print_tree(language.names, nodes, root), tree.steps)
        decoy = strings[strings.index(tokens) - 1]
        lucky = Chart(source.grammar, decoy).only_parse() or {}
        descent = _descent(draw, tree.steps, {tree.lines[span] for span in lucky if span in nodes})
        last = descent[-1]
        problem = Question(language.text(), language.spell(tokens), last.token, last.depth)
        return Solved(problem, str(last.node), [*tree.steps, *descent])

    def search(self, problem: Question) -> Search:
        chart = yield from fill_chart(problem)
        if chart is None or not chart.accepts() or not (nodes := chart.only_parse()):
            return None
        if not problem.token:
            return _print_tree(problem.language().names, nodes, chart.root)
        path = _path(problem, nodes)
        if not 0 <= problem.depth < len(path):
            return None
        for depth in range(min(1, problem.depth), problem.depth + 1):
            yield Descend(depth, problem.token, path[depth])
        return str(path[problem.depth])

    def answer_type_of(self, problem: Question) -> AnswerType[Any]:
        return OneNode() if problem.token else Bracketed()

    def variants_of(self, problem: Question) -> list[str]:
        return ["node" if problem.token else "tree", *super().variants_of(problem)]

    def word(self, problem: Question, say: Say) -> str:
        if problem.token:
            question = say(PHRASES["node"], token=problem.token, depth=problem.depth, span=say(PHRASES["span"]))
        else:
            question = say(PHRASES["tree"], empty=" " + say(PHRASES["empty_node"]) if EMPTY in problem.grammar else "")
        grammar = self.grammar_text(problem, say)
        return say(PHRASES["with_string"], grammar=grammar, tokens=problem.tokens, question=question)


TASK = Parsing()
