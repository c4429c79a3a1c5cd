"""Find the value that a set of clauses forces on one variable.

The variables come in blocks. A block has two worlds, each the other's opposite, and a chain of clauses that leads from
its first variable through each. One more variable compares two of these, and so is the same in both worlds.
Whether it matches the switch, a variable of the block before, decides which world is real.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import product
from string import ascii_uppercase
from typing import Any, NamedTuple

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.task import Search, Solved, Spec
from reasoning_core.core.wordings import Say
from reasoning_core.kits.constraints.clues import Clue
from reasoning_core.kits.constraints.ledger import TRUTH_RULES
from reasoning_core.kits.constraints.puzzle import Puzzle, numbered
from reasoning_core.kits.constraints.sampler import FORMS
from reasoning_core.kits.constraints.steps import Fact
from reasoning_core.kits.names.people import FIRST_NAMES
from reasoning_core.tasks.constraints.puzzles import PHRASES, PuzzleTask, form_of, proved, read_stories, searched

LONGEST_CHAIN = 3
# "A is true" and "I is true" read badly, and T and F look like values.
LETTERS = [letter for letter in ascii_uppercase if letter not in "AIFT"]
NUMBERS = range(1, 100)


class Notation(Struct):
    negation: str
    either: str


class Story(Struct):
    opening: str
    states: tuple[str, str]
    thing: str = ""
    """What is numbered. Without it, the variables are people."""


class Settings(Struct):
    sentences: list[list[str]]
    """For clauses of one, two and three literals."""
    notations: dict[str, Notation]
    stories: dict[str, Story]


SETTINGS = read_stories("clauses.toml", Settings)


class Literal(NamedTuple):
    variable: int
    sign: int


class Formula:
    """Clauses and their one solution, as they are drawn."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.values = [draw.below(2)]
        self.clauses: dict[frozenset[Literal], Clue] = {}
        self.wrong_cases: list[Fact] = []
        self._add(self._literal(0, True))
        switch = 0
        for _ in range(draw.whole(0.55 * draw.level)):
            switch = self._block(switch, draw.below(2))
        self.asked = self._block(switch, int(draw.label))

    def _literal(self, variable: int, true: bool) -> Literal:
        return Literal(variable, self.values[variable] ^ (not true))

    def _add(self, *literals: Literal) -> None:
        variables, signs = zip(*self.draw.shuffled(literals), strict=True)
        self.clauses[frozenset(literals)] = Clue("clause", variables, signs, self.draw.below(FORMS))

    def _block(self, switch: int, value: int) -> int:
        """Add a block whose world turns on `switch`, and return one of its variables that has this value."""
        draw, first = self.draw, len(self.values)
        length = min(LONGEST_CHAIN, draw.whole(2.1 + draw.level / 5))
        self.values += [draw.below(2) for _ in range(2 + length)]
        *members, steady = range(first, len(self.values))
        # A supposition about the first would run back through the block and reach its switch.
        chosen = draw.choice(members[1:])
        self.values[chosen] = value
        for real in (True, False):
            self._chain([first, *draw.shuffled(members[1:])], real)
        one, other = draw.sample(members, 2)
        # Each pattern of signs is used once, so that no sign is commoner, whether or not the switch is known.
        for left, right in product((True, False), repeat=2):
            third = left == right
            self._add(self._literal(one, left), self._literal(other, right), self._literal(steady, third))
            self._add(
                self._literal(steady, left), self._literal(switch, right), self._literal(draw.choice(members), third)
            )
        self.wrong_cases.append(Fact(first, 2 >> self.values[first]))
        return chosen

    def _chain(self, order: Sequence[int], real: bool) -> None:
        """Clauses by which the first variable, at its value in the real or the opposite world, sets all the others."""
        unless = [self._literal(variable, not real) for variable in order]
        for place in range(1, len(order)):
            earlier = [self.draw.choice(unless[: place - 1])] if place > 1 and self.draw.chance(0.7) else []
            self._add(unless[place - 1], *earlier, self._literal(order[place], real))


def shape_key(clues: Iterable[Clue]) -> str:
    """For each variable, a tally of its signs in clauses of each length and count of positive literals."""
    tallies: dict[int, int] = {}
    for clue in clues:
        code = 8 * len(clue.numbers) + 2 * sum(clue.numbers)
        for variable, sign in zip(clue.variables, clue.numbers, strict=True):
            tallies[variable] = tallies.get(variable, 0) + (1 << 3 * (code + sign))
    return repr(sorted(tallies.values()))


def draw_names(draw: Draw, setting: str, count: int) -> tuple[str, ...]:
    story = SETTINGS.stories.get(setting)
    if story and not story.thing:
        return tuple(draw.sample(FIRST_NAMES, count))
    if not story and count <= len(LETTERS) and draw.chance(0.5):
        return tuple(draw.sample(LETTERS, count))
    prefix = f"{story.thing} " if story else draw.choice("pvxy")
    return tuple([f"{prefix}{number}" for number in draw.sample(NUMBERS, count)])


def as_formula(puzzle: Puzzle, clue: Clue, notation: Notation) -> str:
    literals = zip(clue.variables, clue.numbers, strict=True)
    return f" {notation.either} ".join([notation.negation * (1 - sign) + puzzle.names[at] for at, sign in literals])


def as_sentence(puzzle: Puzzle, clue: Clue) -> str:
    subjects = [(puzzle.names[at], sign) for at, sign in zip(clue.variables, clue.numbers, strict=True)]
    so = [f"{name} is {puzzle.states[sign]}" for name, sign in subjects]
    not_so = [f"{name} is {puzzle.states[1 - sign]}" for name, sign in subjects]
    return form_of(clue, SETTINGS.sentences[len(so) - 1]).format(so=so, not_so=not_so)


class Satisfiability(PuzzleTask):
    spec = Spec(
        name="satisfiability",
        version=1,
        golden="d9fe4a2667152d85",
        summary="Find the value that a set of clauses, plain or told as a story, forces on one variable.",
        level_changes="More and longer blocks of clauses, each of which needs the one before.",
        grading="One of the two values that the prompt names.",
        trace_shows="That the clauses force the answer: each wrong case is supposed and meets a contradiction.",
        auditor="reasoning_core.audit.constraints:satisfiability",
        audited_by="Z3",
        probes="reasoning_core.probes.constraints:SATISFIABILITY",
        variants=("plain", "story"),
        max_level=20,
        labels=("0", "1"),
    )
    trace_rules = TRUTH_RULES

    def sample(self, draw: Draw) -> Solved[Puzzle, Any]:
        formula = draw.in_split(lambda: Formula(draw), lambda formula: shape_key(formula.clauses.values()))
        is_story = draw.pick("plain", "story") == "story"
        setting = draw.choice(list(SETTINGS.stories if is_story else SETTINGS.notations))
        states = SETTINGS.stories[setting].states if is_story else ("false", "true")
        names = draw_names(draw, setting, len(formula.values))
        clues = tuple(draw.shuffled(list(formula.clauses.values())))
        return proved(Puzzle(names, 2, clues, formula.asked, states=states, setting=setting), formula.wrong_cases)

    def split_key(self, problem: Puzzle) -> str:
        return shape_key(problem.clues)

    def variants_of(self, problem: Puzzle) -> Collection[str]:
        return ("story" if problem.setting in SETTINGS.stories else "plain",)

    def word(self, problem: Puzzle, say: Say) -> str:
        name, (no, yes) = problem.names[problem.asked], problem.states
        if story := SETTINGS.stories.get(problem.setting):
            clues = numbered([as_sentence(problem, clue) for clue in problem.clues])
            return say(PHRASES["story"], opening=story.opening, clues=clues, name=name, no=no, yes=yes)
        notation = SETTINGS.notations[problem.setting]
        lines = [f"{number}. {as_formula(problem, clue, notation)}" for number, clue in enumerate(problem.clues, 1)]
        legend = say(PHRASES["notation"], negation=notation.negation.strip(), either=notation.either)
        return say(PHRASES["clauses"], legend=legend, clues="\n".join(lines), name=name, no=no, yes=yes)

    def search(self, problem: Puzzle) -> Search:
        return searched(problem)


TASK = Satisfiability()
