"""Two patterns are compared by numbering their letters, and following what each expects after ever longer strings."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Annotated, Literal

from msgspec import Struct

from reasoning_core.core.fields import Field, Slipping, listed
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.automata.positions import PositionAutomaton, Product, States, Visit, automaton, positions_in

Question = Literal["equivalence", "containment", "witness"]
NOTHING = ("nothing",)

Side = Annotated[str, Field("[AB]", read=str.upper)]
Expected = Annotated[tuple[str, ...], listed(Field(r"[a-z]\d{1,3}|end|nothing", read=str.lower))]


class Comparison(Struct, frozen=True):
    question: Question
    first: str
    second: str

    def pattern(self, side: str) -> str:
        return self.first if side == "A" else self.second

    def product(self) -> Product:
        return Product(self.first, self.second, one_way=self.question == "containment")


def numbered(pattern: str) -> str:
    numbers = count(1)
    return re.sub("[a-z]", lambda letter: f"{letter[0]}{next(numbers)}", pattern)


def named(machine: PositionAutomaton, state: int) -> tuple[str, ...]:
    return tuple([machine.names[position] for position in positions_in(state)]) or NOTHING


def _misread(side: str, names: tuple[str, ...], at: Slipping) -> tuple[str, ...] | None:
    """One expected letter is taken for another."""
    machine = automaton(at.problem.pattern(side))
    letters = [name for name in names if name in machine.names[1:]]
    others = [name for name in machine.names[1:] if name not in names]
    if not letters or not others:
        return None
    kept = {*names, at.rng.choice(others)} - {at.rng.choice(letters)}
    return tuple(name for name in machine.names if name in kept)


class Explored(Ledger[Comparison, str]):
    """A fact is a numbered side, a letter of a side, a pair of states, or such a pair with the letter read next."""

    def __init__(self, problem: Comparison) -> None:
        super().__init__(problem)
        self.product = problem.product()
        self.difference: States | None = None

    def require_state(self, side: str, names: tuple[str, ...], state: int, when: str) -> None:
        true = named(automaton(self.problem.pattern(side)), state)
        require(set(names) == set(true), f"{when}, {side} expects {', '.join(true)}")

    def require_states(self, word: str, first: tuple[str, ...], second: tuple[str, ...]) -> States:
        states = self.product.after(word)
        for side, names, state in zip("AB", (first, second), states, strict=True):
            self.require_state(side, names, state, f"after {word}" if word else "at the start")
        return states

    def reach(self, states: States) -> None:
        self.establish(states)
        if self.product.tells_apart(states):
            self.difference = states

    def need_move(self, source: States | None, word: str) -> None:
        if source is None:
            self.need(self.product.after(""), "what the patterns expect at the start has not been shown")
        else:
            self.need((source, word[-1]), f"the string {word} has not been followed")

    def support(self, answer: str) -> None:
        is_witness = self.problem.question == "witness"
        if answer == "no" and not is_witness:
            self.need(self.difference, "no string has told the patterns apart")
            return
        for visit in self.product.visits():
            if not is_witness or len(visit.word) < len(answer):
                self.need_move(visit.source, visit.word)
        if is_witness:
            self.need_move(self.product.after(answer[:-1]), answer)


class Numbering(Kind):
    """a pattern with its letters numbered from the left"""

    form = "Number the letters of {side}: {pattern}."

    side: Side
    pattern: Annotated[str, Field(r"[a-z\d()|*+?]++", read=str.lower)]

    def check(self, known: Explored) -> None:
        require(self.pattern == numbered(known.problem.pattern(self.side)), f"that is not {self.side}, numbered")
        known.establish(self.side)


class Follow(Kind):
    """all that can come straight after one numbered letter, with `end` if the string may stop there"""

    form = "In {side}, {letter} can be followed by {expected}."
    slips = {"expected": lambda names, at: _misread(at.step.side, names, at)}

    side: Side
    letter: Annotated[str, Field(r"[a-z]\d{1,3}", read=str.lower)]
    expected: Expected

    def check(self, known: Explored) -> None:
        side, machine = self.side, automaton(known.problem.pattern(self.side))
        require(self.letter in machine.names, f"{side} has no letter {self.letter}")
        position = machine.names.index(self.letter)
        known.require_state(side, self.expected, machine.follow[position], f"after {self.letter}")
        known.need(side, f"the letters of {side} have not been numbered")
        known.establish((side, position))


class Start(Kind):
    """the letters with which each pattern can begin"""

    form = "At the start, A expects {first}; B expects {second}."
    slips = {"first": lambda names, at: _misread("A", names, at), "second": lambda names, at: _misread("B", names, at)}

    first: Expected
    second: Expected

    def check(self, known: Explored) -> None:
        states = known.require_states("", self.first, self.second)
        for side in "AB":
            known.need(side, f"the letters of {side} have not been numbered")
        known.reach(states)


class After(Kind):
    """what each pattern expects, or `nothing`, after a string one letter longer than one already shown. The
    patterns differ where only one expects `end`. A string that leaves both as before need not be extended"""

    form = "After {word}, A expects {first}; B expects {second}[[, {repeat}|]]."
    slips = Start.slips

    word: Annotated[str, Field("[a-z]{1,200}+", read=str.lower)]
    first: Expected
    second: Expected
    repeat: Annotated[str, Field("as before")] = ""

    def check(self, known: Explored) -> None:
        states = known.require_states(self.word, self.first, self.second)
        source, letter = known.product.after(self.word[:-1]), self.word[-1]
        known.need(source, "what is expected before the last letter has not been shown")
        for side, state in zip("AB", source, strict=True):
            for position in automaton(known.problem.pattern(side)).reading(state, letter):
                known.need((side, position), f"what can follow {letter}{position} in {side} has not been shown")
        if self.repeat:
            known.need(states, "no earlier line expects the same")
        known.establish((source, letter))
        known.reach(states)


RULES: Kinds[Comparison, str] = Kinds(Explored, Numbering, Follow, Start, After)


def derive(problem: Comparison, visits: Sequence[Visit]) -> tuple[list[Kind], list[int]]:
    """The steps of a search, and the position of the line of each visit."""
    first, second = automaton(problem.first), automaton(problem.second)
    steps: list[Kind] = [Numbering(side, numbered(problem.pattern(side))) for side in "AB"]
    follow_lines: dict[tuple[str, int], int] = {}
    first_lines: dict[States, int] = {}
    lines = []
    for word, source, states, is_new in visits:
        expected = named(first, states[0]), named(second, states[1])
        if source is None:
            steps.append(Start(*expected, cites=(0, 1)))
        else:
            cites = [first_lines[source]] if is_new else [first_lines[source], first_lines[states]]
            for number, (side, machine) in enumerate((("A", first), ("B", second))):
                for position in machine.reading(source[number], word[-1]):
                    if (side, position) not in follow_lines:
                        follow_lines[side, position] = len(steps)
                        followers = named(machine, machine.follow[position])
                        steps.append(Follow(side, machine.names[position], followers, cites=(number,)))
                    cites.append(follow_lines[side, position])
            steps.append(After(word, *expected, "" if is_new else "as before", cites=tuple(cites)))
        first_lines.setdefault(states, len(steps) - 1)
        lines.append(len(steps) - 1)
    return steps, lines
