"""Knights tell the truth and knaves lie: which is the one asked about?

The islanders form rings. Each ring has two worlds, the real one and a mirror in which most of its members are of the
other kind. Every statement fits both, except the one that closes the ring. A chain of people who compare two others
joins the rings, so that the answer flips with each ring's world.
"""

from collections.abc import Iterable
from typing import Any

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

KINDS = ("knave", "knight")
STATES = ("a knave", "a knight")
RING_LENGTH = 4
"""Members besides the closer. In a shorter ring, the answer is too often the parity of nearly all the signs."""
MOST_BYSTANDERS = 2


class Sentences(Struct):
    speech: list[str]
    claims: dict[str, list[str]]


SENTENCES = read_stories("knights.toml", Sentences)


class Island:
    """People and their statements, as they are drawn."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.kinds: list[int] = []
        self.clues: list[Clue] = []
        self.wrong_cases: list[Fact] = []
        rings = draw.whole(1 + 0.4 * draw.level)
        chain_kinds = [*(draw.below(2) for _ in range(rings - 1)), KINDS.index(draw.label)]
        self.asked = self._ring(chain_kinds[0])
        for kind in chain_kinds[1:]:
            member, speaker = self._ring(draw.below(2)), self._newcomer()
            self.kinds[speaker] = kind
            self._compares(speaker, self.asked, member)
            self.asked = speaker
        for _ in range(min(MOST_BYSTANDERS, 1 + rings // 3)):
            self._add_bystander()

    def _newcomer(self) -> int:
        self.kinds.append(self.draw.below(2))
        return len(self.kinds) - 1

    def _says(self, speaker: int, relation: str, one: int, sign: int, other: int, other_sign: int) -> None:
        if self.draw.chance(0.5):
            one, sign, other, other_sign = other, other_sign, one, sign
        self.clues.append(Clue(relation, (one, other, speaker), (sign, other_sign), self.draw.below(FORMS)))

    def _sign(self, subject: int, true: int) -> int:
        """The kind to claim of `subject`, for a claim that is true or false."""
        return self.kinds[subject] ^ true ^ 1

    def _names_kind(self, speaker: int, subject: int) -> None:
        sign = self._sign(subject, self.kinds[speaker])
        self.clues.append(Clue("says_all", (subject, speaker), (sign,), self.draw.below(FORMS)))

    def _compares(self, speaker: int, one: int, other: int) -> None:
        first = self.draw.below(2)
        second = first ^ self.kinds[speaker] ^ 1
        self._says(speaker, "says_iff", one, self._sign(one, first), other, self._sign(other, second))

    def _joins(self, speaker: int, one: int, one_true: int, other: int, other_true: int) -> None:
        """An "and" or an "or" of two claims with these truth values, whichever the speaker can say."""
        either = self.draw.below(2) if one_true == other_true else self.kinds[speaker]
        relation = "says_any" if either else "says_all"
        self._says(speaker, relation, one, self._sign(one, one_true), other, self._sign(other, other_true))

    def _says_alike_in_both_worlds(self, speaker: int, one: int, other: int) -> None:
        """Of two people who both change in the mirror, a statement whose truth does not."""
        if self.draw.chance(0.7):
            self._compares(speaker, one, other)
        else:
            true = self.draw.below(2)
            self._joins(speaker, one, true, other, 1 - true)

    def _ring(self, kind: int) -> int:
        """Add a ring, and return a member of this kind."""
        draw = self.draw
        closer, members = self._newcomer(), [self._newcomer()]
        self._names_kind(members[0], closer)
        chosen = draw.between(1, RING_LENGTH - 1)
        for place in range(1, RING_LENGTH):
            speaker, last, roll = self._newcomer(), members[-1], draw.random()
            if place == chosen:
                self.kinds[speaker] = kind
            if place == RING_LENGTH - 1 and roll < 0.4:
                steady = self._newcomer()
                self._says_alike_in_both_worlds(steady, last, draw.choice(members[:-1]))
                self._compares(speaker, last, steady)
            elif place > 1 and roll < 0.7:
                self._joins(speaker, last, self.kinds[speaker], draw.choice(members[:-1]), self.kinds[speaker])
            else:
                self._names_kind(speaker, last)
            members.append(speaker)
        # To compare oneself with the last member gives that member's kind in one step.
        other = closer if chosen < RING_LENGTH - 1 and draw.chance(0.2) else draw.choice(members[:-1])
        self._says_alike_in_both_worlds(closer, members[-1], other)
        self.wrong_cases.append(Fact(closer, 2 >> self.kinds[closer]))
        return members[chosen]

    def _add_bystander(self) -> None:
        """Someone whose statement tells of nobody else's kind, and so hides how often each person is named."""
        one, other = self.draw.sample(range(len(self.kinds)), 2)
        speaker, roll = self._newcomer(), self.draw.random()
        if roll < 0.25:
            self._names_kind(speaker, one)
        elif roll < 0.5:
            self._compares(speaker, one, other)
        else:
            self._joins(speaker, one, self.kinds[speaker], other, self.draw.below(2))


_RELATION_CODES = {"says_all": 0, "says_any": 1, "says_iff": 2}


def shape_key(clues: Iterable[Clue]) -> str:
    """For each person, a tally of the kinds of statement that they make and are named in."""
    tallies: dict[int, int] = {}
    for clue in clues:
        knights, is_iff = sum(clue.numbers), clue.relation == "says_iff"
        # Only whether two kinds are said to match shows in every wording of "if and only if".
        signs = (0, 0) if is_iff else clue.numbers
        code = 9 * (_RELATION_CODES[clue.relation] if len(signs) > 1 else 3) + 3 * (knights % 2 if is_iff else knights)
        for person, role in zip(clue.variables, (*signs, 2), strict=True):
            tallies[person] = tallies.get(person, 0) + (1 << 2 * (code + role))
    return repr(sorted(tallies.values()))


def claim_form(clue: Clue) -> str:
    forms = SENTENCES.claims[clue.relation if len(clue.numbers) > 1 else "one"]
    if clue.relation == "says_iff":
        forms = forms + SENTENCES.claims["same" if clue.numbers[0] == clue.numbers[1] else "different"]
    return forms[clue.form // len(SENTENCES.speech) % len(forms)]


def statement(names: tuple[str, ...], clue: Clue) -> str:
    speaker = clue.variables[-1]
    claim = claim_form(clue).format(
        a=names[clue.variables[0]],
        b=names[clue.variables[-2]],
        a_kind=KINDS[clue.numbers[0]],
        b_kind=KINDS[clue.numbers[-1]],
        a_not=KINDS[1 - clue.numbers[0]],
        b_not=KINDS[1 - clue.numbers[-1]],
    )
    if speaker in clue.variables[:-1]:
        claim = _in_first_person(claim, names[speaker])
    return form_of(clue, SENTENCES.speech).format(speaker=names[speaker], claim=claim)


def _in_first_person(claim: str, name: str) -> str:
    words = claim.split()
    place = words.index(name)
    if words[place + 1] == "is":
        words[place : place + 2] = "I", "am"
        return " ".join(words)
    # The claim opens "A and B are".
    return " ".join([words[2 - place], "and I", *words[3:]])


class KnightsKnaves(PuzzleTask):
    spec = Spec(
        name="knights_knaves",
        version=1,
        golden="cd220c19e3df8e3c",
        summary="Say whether one islander is a knight or a knave, from what all of them say.",
        level_changes="More rings of statements, all of which the answer depends on.",
        grading="`knight` or `knave`.",
        trace_shows="That the statements force the answer: each wrong case is supposed and meets a contradiction.",
        auditor="reasoning_core.audit.constraints:knights_knaves",
        audited_by="Z3",
        probes="reasoning_core.probes.constraints:KNIGHTS_KNAVES",
        max_level=20,
        labels=KINDS,
        choices=KINDS,
    )
    trace_rules = TRUTH_RULES

    def sample(self, draw: Draw) -> Solved[Puzzle, Any]:
        island = draw.in_split(lambda: Island(draw), lambda island: shape_key(island.clues))
        names = tuple(draw.sample(FIRST_NAMES, len(island.kinds)))
        puzzle = Puzzle(names, 2, tuple(draw.shuffled(island.clues)), island.asked, states=STATES)
        return proved(puzzle, island.wrong_cases)

    def split_key(self, problem: Puzzle) -> str:
        return shape_key(problem.clues)

    def word(self, problem: Puzzle, say: Say) -> str:
        statements = numbered([statement(problem.names, clue) for clue in problem.clues])
        rules = say(PHRASES["knights"])
        if '"If ' in statements:
            rules += " " + say(PHRASES["conditional"])
        return say(PHRASES["islanders"], rules=rules, clues=statements, name=problem.names[problem.asked])

    def search(self, problem: Puzzle) -> Search:
        return searched(problem)


TASK = KnightsKnaves()
