"""People in a row each have one item of every category: find which goes with which.

The categories form a chain. Clues place the first in the row, and each later one by the one before. The question joins
the two ends.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.draw import Draw
from reasoning_core.core.task import Solved, Spec
from reasoning_core.core.wordings import Say
from reasoning_core.kits.constraints.answers import Value
from reasoning_core.kits.constraints.clues import Clue
from reasoning_core.kits.constraints.ledger import PLACE_RULES
from reasoning_core.kits.constraints.puzzle import Puzzle, in_words, numbered
from reasoning_core.kits.constraints.sampler import FORMS, clue_about, clues_used, pin_down
from reasoning_core.kits.constraints.solver import Solver
from reasoning_core.tasks.constraints.puzzles import PHRASES, PuzzleTask, form_of, proved, read_stories

ANCHORING = ("at", "at", "not_at", "offset", "distance", "after")
MATCHING = ("same", "same", "different", "either")
LINKING = (*MATCHING, "same", "offset", "distance", "after")


class Category(Struct):
    who: str
    does: str
    does_not: str
    question: str
    items: list[str]


class Setting(Struct):
    opening: str
    place: str
    unit: str


class Stories(Struct):
    sentences: dict[str, list[str]]
    settings: dict[str, Setting]
    categories: dict[str, Category]


class Item(Struct):
    word: str
    category: str


STORIES = read_stories("grids.toml", Stories)
ITEMS = {kind.who.format(word): Item(word, title) for title, kind in STORIES.categories.items() for word in kind.items}
"""By the name that clues and steps use, such as "the cat owner"."""


def draw_layer(draw: Draw, layer: int, size: int, relations: Sequence[str]) -> list[Clue]:
    """Clues that place one category, given the one before. Variable `layer * size + n` is the item in place n."""
    own = range(size, 2 * size) if layer else range(size)
    places = [*range(size)] * (2 if layer else 1)
    solver = Solver(len(places), size, [own])
    if layer:
        solver.domains[:size] = [1 << place for place in range(size)]

    def propose(item: int) -> Clue:
        place, relation, form = places[item], draw.choice(relations), draw.below(FORMS)
        other = draw.choice([other for other in range(size) if other != place])
        if relation == "at":
            return Clue("at", (item,), (place,) if draw.chance(0.6) else tuple(sorted((place, other))), form)
        if relation == "not_at":
            return Clue("not_at", (item,), (other,), form)
        if relation == "either":
            return Clue("either", (*draw.shuffled((place, other)), item), (), form)
        if relation not in MATCHING and draw.chance(0.2):
            other = own[other]
        return clue_about(draw, relation, (place if relation == "same" else other, item), places, size)

    pin_down(draw, solver, own, places, propose)
    shift = max(0, layer - 1) * size
    return [replace(clue, variables=tuple(at + shift for at in clue.variables)) for clue in clues_used(solver)]


def key_of(clues: Iterable[Clue], places: Sequence[int], among: Sequence[int]) -> str:
    """The clues about the category asked for, with each item known only by its place."""
    described = []
    for clue in clues:
        if any(item in among for item in clue.variables):
            items = [f"{places[item]}{'*' * (item in among)}" for item in clue.variables]
            described.append(f"{clue.relation}{clue.numbers}{sorted(items)}")
    return f"{len(among)}{sorted(described)}"


def predicate(name: str, denied: bool = False) -> str:
    item = ITEMS[name]
    category = STORIES.categories[item.category]
    return (category.does_not if denied else category.does).format(item.word)


def sentence(puzzle: Puzzle, clue: Clue) -> str:
    *others, subject = [puzzle.names[item] for item in clue.variables]
    distance = clue.numbers[0] if others and clue.numbers else 0
    return form_of(clue, STORIES.sentences[clue.relation + "_1" * (distance == 1)]).format(
        *others,
        x=subject,
        does=[predicate(other) for other in others],
        does_not=[predicate(other, denied=True) for other in others],
        place=puzzle.place,
        numbers="" if others else in_words([str(place + 1) for place in clue.numbers], "or"),
        distance=distance,
        unit=STORIES.settings[puzzle.setting].unit,
    )


def _filler() -> set[str]:
    phrases = [f"{category.who} {category.does}" for category in STORIES.categories.values()]
    return set(re.findall("[a-z]+", " ".join(phrases)))


class LogicGrid(PuzzleTask):
    spec = Spec(
        name="logic_grid",
        version=1,
        golden="085e923453da2419",
        summary="People in a row each have one item of every category: find which item goes with another.",
        level_changes="More people, and more categories between the two that the question joins.",
        grading="The item, with or without the words that the prompt puts around it.",
        trace_shows="That the clues force the answer, by narrowing each item's places.",
        auditor="reasoning_core.audit.constraints:logic_grid",
        audited_by="Z3",
        probes="reasoning_core.probes.constraints:LOGIC_GRID",
        max_level=20,
        slow=True,
    )
    answer_type = Value(_filler())
    trace_rules = PLACE_RULES

    def sample(self, draw: Draw) -> Solved[Puzzle, Any]:
        size = draw.whole(3 + 0.3 * draw.level)
        # This rises quickly at first, and reaches all fourteen categories at the top level.
        layers = draw.whole(3 + min(1.2 * draw.level, 4.5 + 0.325 * draw.level))
        places, anchors = [*range(size)] * layers, draw_layer(draw, 0, size, ANCHORING)
        clues = draw.in_split(
            lambda: anchors + draw_layer(draw, 1, size, LINKING), lambda clues: key_of(clues, places, range(size))
        )
        for layer in range(2, layers):
            # A clue about order would hint at the place of the item asked about, with no need of the categories before.
            clues += draw_layer(draw, layer, size, MATCHING if layer == layers - 1 else LINKING)
        categories = draw.sample(list(STORIES.categories.values()), layers)
        names = tuple(
            category.who.format(word) for category in categories for word in draw.sample(category.items, size)
        )
        groups = tuple(tuple(sorted(range(at, at + size), key=names.__getitem__)) for at in range(0, len(names), size))
        setting = draw.choice(list(STORIES.settings))
        puzzle = Puzzle(
            names,
            size,
            tuple(draw.shuffled(clues)),
            asked=draw.choice(groups[-1]),
            groups=tuple(draw.shuffled(groups)),
            among=groups[0],
            options=tuple(ITEMS[names[item]].word for item in groups[0]),
            place=STORIES.settings[setting].place,
            setting=setting,
        )
        return proved(puzzle)

    def split_key(self, problem: Puzzle) -> str:
        places = [domain.bit_length() - 1 for domain in Solver.of(problem).solve()]
        return key_of(problem.clues, places, problem.among)

    def word(self, problem: Puzzle, say: Say) -> str:
        groups = [[ITEMS[problem.names[item]] for item in group] for group in problem.groups]
        category = STORIES.categories[ITEMS[problem.names[problem.among[0]]].category]
        return say(
            PHRASES["grid"],
            opening=STORIES.settings[problem.setting].opening.format(size=problem.size),
            lists="\n".join(f"- {items[0].category}: {', '.join(item.word for item in items)}" for items in groups),
            clues=numbered([sentence(problem, clue) for clue in problem.clues]),
            question=category.question.format(problem.names[problem.asked]),
        )


TASK = LogicGrid()
