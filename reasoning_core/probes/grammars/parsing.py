"""Probes of `parsing`. Each makes some tree, and reads off it the node that a row may ask for."""

from collections.abc import Callable

from reasoning_core.core.probes import Probes
from reasoning_core.core.rng import Rng
from reasoning_core.engines.earley import Chart, Grammar, Span
from reasoning_core.probes.grammars.common import Branch, bottom_up, disguised, leaves, structure, top_down
from reasoning_core.tasks.grammars.language import EMPTY
from reasoning_core.tasks.grammars.parsing import Question, blind_trees
from reasoning_core.tasks.grammars.sampling import Sentences

Guess = Callable[[Question], str | None]
_TREES = ("flat", "flat, with tagged tokens", "right-branching", "left-branching")


def _printed(names: dict[str, str], branch: Branch) -> str:
    if branch.symbol.islower():
        return names[branch.symbol]
    return f"({names[branch.symbol]} {' '.join(_printed(names, child) for child in branch.children) or EMPTY})"


def _by(parse: Callable[[Grammar, str], Branch]) -> Guess:
    def guess(problem: Question) -> str:
        language = problem.language()
        branch = parse(language.grammar, problem.symbols())
        if not problem.token:
            return _printed(language.names, branch)
        for _ in range(problem.depth):
            covering = [child for child in branch.children if child.start < problem.token <= child.end]
            branch = next((child for child in covering if child.symbol.isupper()), branch)
        return f"{language.names[branch.symbol]}[{branch.start}:{branch.end}]"

    return guess


def _blind_tree(name: str) -> Guess:
    return lambda problem: None if problem.token else blind_trees(problem)[name]


def _another_strings_tree(grammar: Grammar, tokens: str) -> Branch:
    """The tree of a random string of this length, with the row's tokens for leaves."""
    chart = Chart(grammar, Sentences(grammar, Rng(tokens)).near(len(tokens)))

    def branch(span: Span) -> Branch:
        (head, position, end), (body, spans) = span, chart.expansions(span)[0]
        below, children = iter(spans), []
        for symbol in body:
            children.append(
                branch(next(below)) if symbol.isupper() else Branch(tokens[position], position, position + 1)
            )
            position = children[-1].end
        return Branch(head, span[1], end, tuple(children))

    root = branch(chart.root)
    return Branch(root.symbol, 0, len(tokens), (*root.children, *leaves(tokens, root.end)))


def _reduced(grammar: Grammar, tokens: str, looks_ahead: bool) -> Branch:
    left = bottom_up(grammar, tokens, looks_ahead)
    return left[0] if len(left) == 1 else Branch(grammar.start, 0, len(tokens), tuple(left))


def _trimmed_by_the_depth(problem: Question) -> str | None:
    """The start symbol, over the string less a token at each end for each level, as far as the token allows."""
    start = min(problem.depth, problem.token - 1)
    end = max(len(problem.symbols()) - problem.depth, problem.token)
    return f"S[{start}:{end}]" if problem.token else None


def _nearest_constituent(least_width: Callable[[Question], int]) -> Guess:
    """The shortest stretch around the token, of some width or more, that a nonterminal derives in any context."""

    def guess(problem: Question) -> str | None:
        if not problem.token:
            return None
        language, tokens = problem.language(), problem.symbols()
        for width in range(least_width(problem), len(tokens)):
            for start in range(max(1, problem.token - width), min(problem.token, len(tokens) - width)):
                for head in language.grammar.rules:
                    if Chart(language.grammar, tokens[start : start + width], head).accepts():
                        return f"{language.names[head]}[{start}:{start + width}]"
        return f"S[0:{len(tokens)}]"

    return guess


PROBES = Probes[Question](
    fingerprints={
        **{name: _blind_tree(name) for name in _TREES},
        "another string's tree": _by(_another_strings_tree),
        "the string trimmed by the depth": _trimmed_by_the_depth,
    },
    weak_solvers={
        "greedy reduction": _by(lambda grammar, tokens: _reduced(grammar, tokens, False)),
        "greedy reduction, one token ahead": _by(lambda grammar, tokens: _reduced(grammar, tokens, True)),
        "greedy descent, two tokens ahead": _by(lambda grammar, tokens: top_down(grammar, tokens, 2)),
        "the nearest constituent of four tokens": _nearest_constituent(lambda problem: 4),
        "the nearest constituent, sized by the depth": _nearest_constituent(
            lambda problem: max(4, len(problem.symbols()) - 4 * problem.depth)
        ),
    },
    disguised=disguised,
    structure=structure,
)
