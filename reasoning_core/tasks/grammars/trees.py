"""The steps that build a parse from the bottom up, one node a line."""

import re
from collections.abc import Callable
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.errors import Skipped, Unreadable
from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.core.steps import A
from reasoning_core.engines.earley import Chart, Expansion, Span
from reasoning_core.tasks.grammars.language import EMPTY, FREE, Language, P, StringLedger

_NODE = re.compile(r"(\w++)\[(\d{1,4}):(\d{1,4})\]", re.ASCII)


class Node(Struct, frozen=True, gc=False):
    """A nonterminal, by its name, over `tokens[start:end]`."""

    name: str
    start: int
    end: int

    def __str__(self) -> str:
        return f"{self.name}[{self.start}:{self.end}]"


Part = Node | str
"""A child of a node: another node, or a token's name."""


def _read_part(text: str) -> Part:
    match = _NODE.fullmatch(text)
    return Node(match[1], int(match[2]), int(match[3])) if match else text.strip("'\"")


NodeField = Annotated[Node, Field(_NODE.pattern, _read_part)]
_PARTS = Field(
    ".*?",
    read=lambda text: tuple(map(_read_part, text.replace(EMPTY, "").split())),
    show=lambda parts: " ".join(map(str, parts)) or EMPTY,
)


class Forest(StringLedger[P, A]):
    """The nodes that a trace has built."""

    def __init__(self, problem: P) -> None:
        super().__init__(problem)
        self.root = Node("S", 0, len(self.tokens))
        self.ways: dict[Node, dict[tuple[Part, ...], int]] = {}
        """The line that built each node from each row of children."""

    def require_span(self, node: Node) -> None:
        self.nonterminal(node.name)
        require(node.start <= node.end <= len(self.tokens), f"{node} is not a span of the string")

    def parses(self, node: Node) -> int | None:
        """How many trees the node has, or None if some of its tokens are open."""
        tokens = self.tokens[node.start : node.end]
        return None if FREE in tokens else Chart(self.language.grammar, tokens, self.symbols[node.name]).count()

    def need_parse(self, tokens: str) -> None:
        """Rest on the lines of a parse of `tokens`, which fill the open positions."""
        found: dict[Node, list[int]] = {}

        def lines_of(node: Node) -> list[int]:
            if node not in found:
                found[node] = []
                for parts, line in self.ways.get(node, {}).items():
                    children = nodes_in(parts)
                    if self._fits(tokens, node.start, parts) and all(map(lines_of, children)):
                        found[node] = [line, *[below for child in children for below in found[child]]]
                        break
            return found[node]

        if not lines_of(self.root):
            raise Skipped("no parse of the whole string has been built")
        self.rest_on(found[self.root])

    def _fits(self, tokens: str, position: int, parts: tuple[Part, ...]) -> bool:
        for part in parts:
            if isinstance(part, str) and tokens[position] != self.symbols[part]:
                return False
            position = position + 1 if isinstance(part, str) else part.end
        return True


def nodes_in(parts: tuple[Part, ...]) -> list[Node]:
    return [part for part in parts if isinstance(part, Node)]


def node_of(language: Language, span: Span) -> Node:
    head, start, end = span
    return Node(language.names[head], start, end)


def parts_of(language: Language, expansion: Expansion) -> tuple[Part, ...]:
    body, children = expansion
    below = iter(children)
    return tuple([language.names[symbol] if symbol >= "a" else node_of(language, next(below)) for symbol in body])


def _name(part: Part) -> str:
    return part if isinstance(part, str) else part.name


class Build(Kind):
    """one rule builds a nonterminal over a span, from tokens and from nodes built earlier, as in
    `A[2:5] -> a B[3:5]`. `[2:5]` covers tokens 3 to 5, and an empty rule reads `A[2:2] -> ε`"""

    form = "[[|also, |also ]]{node} -> {parts}[[|.]]"

    node: NodeField
    parts: Annotated[tuple[Part, ...], _PARTS]

    def check(self, known: Forest[P, A]) -> None:
        self.fitting_body(known)
        missing = [child for child in nodes_in(self.parts) if not known.use(child)]
        for child in missing:
            require(known.parses(child) != 0, f"there is no {child}, as {child.name} cannot derive those tokens")
        if missing:
            raise Skipped(f"{missing[0]} has not been built")
        known.establish(self.node)
        known.ways.setdefault(self.node, {}).setdefault(self.parts, known.position)

    def fitting_body(self, known: Forest[P, A]) -> str:
        """The body of the rule, which must be in the grammar and cover just the node's span."""
        node, rules, position = self.node, known.language.grammar.rules, self.node.start
        known.require_span(node)
        for part in self.parts:
            if isinstance(part, Node):
                known.require_span(part)
                require(part.start == position, f"{part} should start at {position}")
                position = part.end
            elif part not in known.symbols or known.symbols[part] in rules:
                raise Unreadable("a node is a nonterminal with its span, such as S[0:4]")
            else:
                position += 1
                fits = known.tokens[position - 1 : position] in (known.symbols[part], FREE)
                require(fits, f"token {position} is not {part}")
        body = "".join([known.symbols[_name(part)] for part in self.parts])
        rule = f"{node.name} -> {known.language.spell(body) or EMPTY}"
        require(body in rules[known.symbols[node.name]], f"the grammar has no rule {rule}")
        require(position == node.end, f"the parts end at {position}, not at {node.end}")
        return body

    def slipped(self, at: Slipping) -> "Build | None":
        """The wrong head, a misremembered symbol of the rule, or a boundary that is off by one."""
        language: Language = at.problem.language()
        symbols, grammar, last = language.symbols(), language.grammar, len(at.problem.symbols())
        parts = [self.node, *self.parts]
        rule = "".join([symbols[_name(part)] for part in parts])
        built = {step.node for step in at.steps[: at.position] if isinstance(step, Build)}
        renamed: list[dict[int, Part]] = []
        shifted: list[dict[int, Part]] = []
        for place, part in enumerate(parts):
            for other in grammar.terminals if isinstance(part, str) else grammar.rules:
                changed, name = rule[:place] + other + rule[place + 1 :], language.names[other]
                if changed[1:] not in grammar.rules[changed[0]]:
                    renamed.append({place: name if isinstance(part, str) else replace(part, name=name)})
            for shift in (-1, 1):
                if isinstance(part, Node) and part.start <= (end := part.end + shift) <= last:
                    shifted.append({place: replace(part, end=end)})
                    # The subtler slip moves the end of the node along with that of its last child.
                    if 0 < place == len(parts) - 1 and shifted[-1][place] not in built:
                        shifted[-1][0] = replace(self.node, end=end)
        if not renamed + shifted:
            return None
        changes = at.rng.choice(at.rng.choice([slips for slips in (renamed, shifted) if slips]))
        node, *rest = [changes.get(place, part) for place, part in enumerate(parts)]
        return replace(self, node=node, parts=tuple(rest))


class TreeSteps:
    """The lines of one or two parses. A node that both have is written once."""

    def __init__(self, language: Language, expansion_of: Callable[[Span], Expansion]) -> None:
        self.steps: list[Build] = []
        self.lines: dict[Span, int] = {}
        self._names = language.names
        self._expansion_of = expansion_of

    def build(self, span: Span, expansion: Expansion | None = None) -> int:
        """Add the lines of a node and of all below it. Returns the position of its own."""
        body, children = expansion or self._expansion_of(span)
        names, lines, steps = self._names, self.lines, self.steps
        parts: list[Part] = []
        cites: list[int] = []
        for symbol in body:
            if symbol >= "a":
                parts.append(names[symbol])
            else:
                child = children[len(cites)]
                cites.append(lines[child] if child in lines else self.build(child))
                parts.append(steps[cites[-1]].node)
        head, start, end = span
        steps.append(Build(Node(names[head], start, end), tuple(parts), cites=tuple(cites)))
        lines.setdefault(span, len(steps) - 1)
        return len(steps) - 1
