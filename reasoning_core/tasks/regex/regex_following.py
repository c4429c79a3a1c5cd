"""Write a string of a given length that a pattern matches. The trace assembles it from matches of the pieces."""

import re
from collections.abc import Sequence
from typing import Annotated

from msgspec.structs import replace

from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Skipped
from reasoning_core.core.fields import Slipping, number_off
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import require
from reasoning_core.core.task import Judgement, Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.regex.facts import PatternFacts
from reasoning_core.kits.regex.matching import matcher
from reasoning_core.kits.regex.patterns import Item, parse, text_of
from reasoning_core.kits.regex.sampling import Random
from reasoning_core.tasks.regex.fields import (
    CHARACTERS,
    STRING,
    Piece,
    PrintableLine,
    String,
    StringSum,
    mismatched,
    mistyped,
)
from reasoning_core.tasks.regex.length_puzzles import Planted, draw_puzzle
from reasoning_core.tasks.regex.length_search import LENGTH_KINDS, Budget, Request, share_out

PHRASES = read_phrases(__file__)
_COUNTS = re.compile(r"\{[\d,]++\}")
_ENDING = "[[, which has {length}|| which has {length}]][[.|]]"

Length = Annotated[int | None, CHARACTERS]
Ends = dict[int, tuple[int, ...]]
"""Positions in a string, each with the lines that show the way to it."""


def _pieces(items: Sequence[Item], found: dict[str, Sequence[Item]]) -> dict[str, Sequence[Item]]:
    """Each run of items at any depth, and each item without its quantifier, by its text."""
    for start, item in enumerate(items):
        for end in range(start + 1, len(items) + 1):
            found.setdefault(text_of(items[start:end]), items[start:end])
        found.setdefault(item.atom, [replace(item, text=item.atom, least=1, most=1)])
        for branch in item.branches:
            _pieces(branch, found)
    return found


class Assembly(Budget):
    def __init__(self, problem: Request) -> None:
        super().__init__(problem)
        self._pieces = _pieces(parse(problem.pattern), {})
        self._shown: dict[str, dict[str, int]] = {}
        """For each piece, the strings that it was shown to match, and on which lines."""

    def accept(self, piece: str, text: str, length: int | None) -> None:
        """Check that `piece` matches `text`, and that earlier lines show this for its parts."""
        require(piece in self._pieces, f"`{piece}` is not a piece of the pattern")
        require(length in (None, len(text)), f'the length of "{text}" is {len(text)}')
        require(matcher(piece).matches(text), f'`{piece}` does not match "{text}"')
        first, *others = items = self._pieces[piece]
        if others or first.branches:
            ends = self._after_items(items, text, {0: ()}) if others else self._after_group(first, text)
            if len(text) not in ends:
                raise Skipped("the string is not made of matches that were shown for the piece's parts")
            self.rest_on(ends[len(text)])
        self._shown.setdefault(piece, {}).setdefault(text, self.position)
        if piece == self.problem.pattern:
            self.establish(text)

    def _after_shown(self, piece: str, text: str, starts: Ends) -> Ends:
        return {
            start + len(shown): (*lines, line)
            for shown, line in self._shown.get(piece, {}).items()
            for start, lines in starts.items()
            if text.startswith(shown, start)
        }

    def _after_items(self, items: Sequence[Item], text: str, starts: Ends) -> Ends:
        """Literals, and optional items that are left out, need no line."""
        reached = [starts]
        for end, item in enumerate(items, 1):
            ends: Ends = {}
            for first in range(end):
                ends |= self._after_shown(text_of(items[first:end]), text, reached[first])
            if item.word or not item.least:
                before = reached[-1].items()
                ends |= {start + len(item.word): lines for start, lines in before if text.startswith(item.word, start)}
            reached.append(ends)
        return reached[-1]

    def _after_group(self, group: Item, text: str) -> Ends:
        reach: Ends = {0: ()}
        ends = {} if group.least else dict(reach)
        for count in range(1, min(group.most, max(group.least, len(text))) + 1):
            starts, reach = reach, self._after_shown(group.atom, text, reach)
            for branch in group.branches:
                reach |= self._after_items(branch, text, starts)
            if count >= group.least:
                reach = {end: lines for end, lines in reach.items() if end not in ends}
                ends |= reach
        return ends

    def support(self, answer: str) -> None:
        self.need(answer, "no step shows that the whole pattern matches this string")


class Match(Kind):
    """for one class with its quantifier, or for one group, from earlier matches. The length, as in
    `3 characters`, is optional"""

    form = '`{piece}` matches "{text}"' + _ENDING
    slips = {"text": lambda text, at: mismatched(at.step.piece, text, at.rng)}

    piece: Piece
    text: String
    length: Length = None

    def check(self, known: Assembly) -> None:
        known.accept(self.piece, self.text, self.length)


class Join(Kind):
    """for a group or a run of items, from earlier matches of its parts. PARTS reads `"A" + "B"`. Literals need no
    line, and the length is optional"""

    form = '`{piece}` matches "{parts}"[[ = "{text}"|]]' + _ENDING

    piece: Piece
    parts: StringSum
    text: Annotated[str | None, STRING] = None
    length: Length = None

    def check(self, known: Assembly) -> None:
        whole = "".join(self.parts)
        require(self.text in (None, whole), f'the parts do not add up to "{self.text}"')
        known.accept(self.piece, whole, self.length)

    def slipped(self, at: Slipping) -> "Join":
        if self.length and at.rng.chance(0.4):
            return replace(self, length=number_off(self.length, at))
        return replace(self, text=mistyped("".join(self.parts), at.rng))


class MatchingString(PrintableLine):
    def judge(self, problem: Request, answer: str, reference: str) -> Judgement:
        return Judgement(len(answer) == problem.length and matcher(problem.pattern).matches(answer))


class _Witness:
    """Writes the planted match, and notes a step for each class and group that it uses."""

    def __init__(self, random: Random) -> None:
        self.steps: list[Match | Join] = []
        self._random = random
        self._positions: dict[tuple[str, str], int] = {}

    def whole(self, pattern: str, items: Sequence[Planted]) -> str:
        cites: list[int] = []
        parts = self.parts(items, cites)
        text = "".join(parts)
        self.steps.append(Join(pattern, parts, text, len(text), cites=tuple(cites)))
        return text

    def parts(self, items: Sequence[Planted], cites: list[int]) -> list[str]:
        """The matches that are not empty. Their steps are added to `cites`."""
        random, found = self._random, []
        for item in items:
            if item.word:
                found.append(item.word)
                continue
            count, members = item.count, item.members
            if not count:
                continue
            if members:
                size = len(members)
                text = "".join([members[int(random() * size)] for _ in range(count)])
                step: Match | Join = Match(item.text, text)
            else:
                uses: list[int] = []
                parts = self.parts([*item.inside] * count, uses)
                text = "".join(parts)
                step = Join(item.text, parts, text, len(text)) if parts[1:] else Match(item.text, text, len(text))
                step.cites = tuple(uses)
            position = self._positions.setdefault((item.text, text), len(self.steps))
            if position == len(self.steps):
                self.steps.append(step)
            cites.append(position)
            found.append(text)
        return found


def _request(items: Sequence[Planted]) -> Request:
    return Request("".join([item.text for item in items]), sum([item.length for item in items]))


class RegexFollowing(Task[Request, str, Match | Join]):
    spec = Spec(
        name="regex_following",
        version=2,
        golden="1c0a86da09a7999e",
        summary="Write a string of a given length that a regular expression matches in full.",
        level_changes="More choices of branch or repeat count, which must all fit together to give the length.",
        grading="Any match of that length in printable ASCII is correct. A near miss earns nothing.",
        trace_shows="That the string matches, piece by piece, and its length; not how the repeats were chosen.",
        auditor="reasoning_core.audit.regex:regex_following",
        audited_by="RE2",
        probes="reasoning_core.probes.regex.following:PROBES",
        variants=("flat", "nested"),
    )
    problem_type = Request
    answer_type = MatchingString()
    trace_rules = Kinds(Assembly, Match, Join, *LENGTH_KINDS, max_line=6_000)

    def sample(self, draw: Draw) -> Solved[Request, Match | Join]:
        nested = draw.pick("flat", "nested") == "nested"
        items = draw.in_split(lambda: draw_puzzle(draw, nested), lambda made: self.split_key(_request(made)))
        request, witness = _request(items), _Witness(draw.random)
        return Solved(request, witness.whole(request.pattern, items), witness.steps)

    def search(self, problem: Request) -> Search:
        if not (items := (yield from share_out(problem))):
            return None
        # Any member of a class will do, so each gives its first.
        witness = _Witness(lambda: 0.0)
        text = witness.whole(problem.pattern, items)
        # Steps are printed without escapes.
        if '"' in text or "\\" in text or "`" in problem.pattern:
            return None
        yield from witness.steps
        return text

    def facts(self, problem: Request) -> Facts:
        return PatternFacts(problem.pattern)

    def split_key(self, problem: Request) -> str:
        """The length, the number of alternatives and the repeat counts, which no renaming or reordering changes."""
        return f"{problem.length} {problem.pattern.count('|')} {''.join(sorted(_COUNTS.findall(problem.pattern)))}"

    def variants_of(self, problem: Request) -> tuple[str]:
        inner = (part for item in parse(problem.pattern) for branch in item.branches for part in branch)
        return ("nested" if any(part.branches for part in inner) else "flat",)

    def word(self, problem: Request, say: Say) -> str:
        task, reply = say(PHRASES["write_string"], length=problem.length), say(PHRASES["only_string"])
        return say(PHRASES["following"], task=task, pattern=problem.pattern, reply=reply)


TASK = RegexFollowing()
