"""How steps and answers name nodes: the fields of a step, their slips, and the items of an answer."""

import re
from collections.abc import Container
from typing import Annotated, Any

from reasoning_core.core.answer_types import Items, SequenceOf
from reasoning_core.core.answers import unwrap
from reasoning_core.core.fields import Field, Slipping, listed
from reasoning_core.core.rng import Rng
from reasoning_core.kits.graphs.graph import Graph, Names

LARGEST_SEARCHED = 150
"""A search gives up at once on more nodes, whose lists could make a line too long to be checked."""
NAME = r"(?:[A-Z]\b|\d{1,3}+\b)"
NODE = Field(NAME, read=str.upper)
Node = Annotated[str, NODE]
Nodes = Annotated[Names, listed(NODE)]
NODE_ITEMS = Items(NAME, meaning=str.upper, noise=r"\b(?:nodes?|vertex|vertices):? ++")

_ARROW = re.compile(r"(?<=[^\s,])(?<!\n) ?(?:-{1,2}>|=>|→|⟶|-{1,2}|\\(?:to|rightarrow|longrightarrow)(?![a-z]))")
_LENGTH = re.compile(r" ?\((?:total )?(?:length|cost|weight|distance)[:= ]{1,3}\d{1,6}\)$", re.IGNORECASE)
_NO_PATH = re.compile(
    r"(?:there is )?no (?:such )?(?:path|route|solution)(?: exists)?|unreachable|impossible|not (?:possible|reachable)"
)


class NodePath(SequenceOf):
    """An answer that is a path, perhaps with its length in brackets. "No path" is the empty one."""

    def __init__(self) -> None:
        super().__init__(NODE_ITEMS)

    def read(self, problem: Any, text: str) -> Names:
        text = _LENGTH.sub("", unwrap(text))
        if _NO_PATH.fullmatch(text.lower().strip("\"'")):
            return ()
        return super().read(problem, _ARROW.sub(",", unwrap(text)))


def stranger(graph: Graph, taken: Container[str], rng: Rng) -> str | None:
    """Any node that is not `taken`."""
    others = [name for name in graph.names if name not in taken]
    return rng.choice(others) if others else None


def with_stranger(graph: Graph, names: Names, subject: str, rng: Rng) -> Names | None:
    """`names` with one of them misread as a node that is neither among them nor the step's `subject`."""
    if not names or (other := stranger(graph, (subject, *names), rng)) is None:
        return None
    place = rng.below(len(names))
    return (*names[:place], other, *names[place + 1 :])


def misread(names: Names, at: Slipping) -> Names | None:
    """The slip of a `Nodes` field. The step needs a field `node`, and the problem is a graph or has a `graph`."""
    return with_stranger(getattr(at.problem, "graph", at.problem), names, at.step.node, at.rng)
