"""Write the tree of a string that has exactly one."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import f1, unwrap, without_latex
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec
from reasoning_core.core.wordings import Say
from reasoning_core.engines.earley import Chart, Expansion, Span
from reasoning_core.tasks.grammars.grammar_task import PHRASES, VARIANTS, GrammarTask
from reasoning_core.tasks.grammars.language import EMPTY, Sentence
from reasoning_core.tasks.grammars.sampling import Source
from reasoning_core.tasks.grammars.trees import Build, Forest, TreeSteps

LEAST_RULES = 3
STRINGS_DRAWN = 3

_PIECE = re.compile(r"[()]|[^\s()]++")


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


class Parse(Forest[Sentence, Tree]):
    def support(self, answer: Tree) -> None:
        self.need_parse(self.tokens)


class Parsing(GrammarTask[Sentence, Tree]):
    spec = Spec(
        name="parsing",
        version=1,
        golden="0f57a3398fdea84c",
        summary="Write the only parse tree of a string under a context-free grammar.",
        level_changes="Longer strings, and more nonterminals and tokens.",
        grading="The tree, with any spacing. Partial credit is the F1 of labelled spans, if the leaves are the string.",
        trace_shows="Each node of the tree, from the bottom up.",
        auditor="reasoning_core.audit.grammars:parsing",
        audited_by="lark",
        probes="reasoning_core.probes.grammars:PARSING",
        variants=VARIANTS,
        max_answer=10_000,
    )
    problem_type = Sentence
    answer_type = Bracketed()
    trace_rules = Kinds(Parse, Build)

    def sample(self, draw: Draw) -> Solved[Sentence, Kind]:
        source, length = Source(draw), draw.whole(5 + 4 * draw.level) + draw.below(3)
        for _ in range(STRINGS_DRAWN):
            tokens = source.sentences.near(length)
            if len(tokens) < length - 1:
                continue
            chart = Chart(source.grammar, tokens)
            nodes = chart.only_parse()
            # One rule over and over is a template to fill in.
            if nodes and len({(span[0], body) for span, (body, _) in nodes.items()}) >= LEAST_RULES + draw.level // 3:
                language = source.language()
                tree = TreeSteps(language, nodes.__getitem__)
                tree.build(chart.root)
                answer = _print_tree(language.names, nodes, chart.root)
                return Solved(Sentence(language.text(), language.spell(tokens)), answer, tree.steps)
        raise Reject("no string with one varied parse")

    def word(self, problem: Sentence, say: Say) -> str:
        grammar = self.grammar_text(problem, say)
        return say(PHRASES["with_string"], grammar=grammar, tokens=problem.tokens, question=say(PHRASES["tree"]))


TASK = Parsing()
