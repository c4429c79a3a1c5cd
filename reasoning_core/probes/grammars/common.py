"""What the probes of the grammar tasks share: disguises, structures and two parsers that never go back."""

from collections.abc import Hashable, Iterable
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from reasoning_core.core.rng import Rng
from reasoning_core.engines.earley import Chart, Grammar
from reasoning_core.tasks.grammars.language import EMPTY, Language, Problem, Sentence, shape_key

S = TypeVar("S", bound=Sentence)
MOVES_A_TOKEN = 6
"""A parser that makes more moves than this for each token is going round in circles."""


def renamed(problem: Problem, rng: Rng) -> tuple[str, dict[str, str]]:
    """The grammar with new names and in a new order, and the new name of each old one."""
    old = problem.language()
    grammar = old.grammar
    fresh = rng.sample(ascii_lowercase, len(grammar.terminals))
    fresh += ["S", *rng.sample(ascii_uppercase.replace("S", ""), len(grammar.rules) - 1)]
    new = Language(grammar, dict(zip([*grammar.terminals, *grammar.rules], fresh, strict=True)))
    first, *others = [
        f"{new.names[head]} -> {' | '.join(rng.shuffled([new.spell(body) or EMPTY for body in bodies]))}"
        for head, bodies in grammar.rules.items()
    ]
    return "\n".join([first, *rng.shuffled(others)]), {old.names[symbol]: name for symbol, name in new.names.items()}


def disguised(problem: S, rng: Rng) -> S:
    grammar, names = renamed(problem, rng)
    return replace(problem, grammar=grammar, tokens=" ".join(names[token] for token in problem.tokens.split()))


def structure_of(problem: Problem, tokens: Iterable[str]) -> Hashable:
    """The shapes of the rules, and which of `tokens` are equal."""
    listed = list(tokens)
    return shape_key(problem.language().grammar.rules), tuple(map(listed.index, listed))


def structure(problem: Sentence) -> Hashable:
    return structure_of(problem, problem.symbols())


def fits(grammar: Grammar, window: str) -> bool:
    """Whether some string of the language holds these tokens side by side."""
    return Chart(grammar, window, anywhere=True).tokens_read == len(window)


class Branch(NamedTuple):
    """A tree over `tokens[start:end]`. A token is one whose symbol is in lower case."""

    symbol: str
    start: int
    end: int
    children: tuple["Branch", ...] = ()


def leaves(tokens: str, start: int = 0) -> list[Branch]:
    return [Branch(tokens[place], place, place + 1) for place in range(start, len(tokens))]


def bottom_up(grammar: Grammar, tokens: str, looks_ahead: bool = False) -> list[Branch]:
    """What is left when the longest rule that fits is always reduced, unless the next token cannot follow it."""
    rules = [(head, body) for head, bodies in grammar.rules.items() for body in bodies if body]
    rules.sort(key=lambda rule: -len(rule[1]))
    follows = _followers(grammar) if looks_ahead else {}
    stack: list[Branch] = []
    for leaf in leaves(tokens):
        stack.append(leaf)
        coming = tokens[leaf.end : leaf.end + 1]
        for _ in range(MOVES_A_TOKEN * len(tokens)):
            symbols = "".join(branch.symbol for branch in stack)
            ready = [
                (head, body) for head, body in rules if symbols.endswith(body) and coming in follows.get(head, coming)
            ]
            if not ready:
                break
            head, body = ready[0]
            children = tuple(stack[-len(body) :])
            stack[-len(body) :] = [Branch(head, children[0].start, leaf.end, children)]
    return stack


def _followers(grammar: Grammar) -> dict[str, str]:
    """The tokens that can follow each nonterminal, found by giving it a rule with a token of its own."""
    followers = {}
    for head, bodies in grammar.rules.items():
        marked = Grammar({**grammar.rules, head: [*bodies, "#"]})
        followers[head] = Chart(marked, "#", anywhere=True).next_tokens(1)
    return followers


def top_down(grammar: Grammar, tokens: str, lookahead: int) -> Branch:
    """The tree made by always taking the rule that reads most of the next few tokens. Stray tokens join the root."""
    moves = iter(range(MOVES_A_TOKEN * len(tokens)))

    def reach(body: str, start: int) -> int:
        return Chart(Grammar({"@": [body], **grammar.rules}), tokens[start : start + lookahead]).tokens_read

    def expand(head: str, start: int, above: frozenset[str]) -> Branch:
        bodies = [body for body in grammar.rules[head] if body[:1] not in above | {head}] or grammar.rules[head]
        children, position = [], start
        for symbol in max(bodies, key=lambda body: (reach(body, start), not body)):
            if symbol.isupper() and next(moves, None) is not None:
                children.append(expand(symbol, position, above | {head} if position == start else frozenset()))
            elif tokens[position : position + 1] == symbol:
                children.append(Branch(symbol, position, position + 1))
            else:
                break
            position = children[-1].end
        return Branch(head, start, position, tuple(children))

    root = expand(grammar.start, 0, frozenset())
    return Branch(root.symbol, 0, len(tokens), (*root.children, *leaves(tokens, root.end)))
