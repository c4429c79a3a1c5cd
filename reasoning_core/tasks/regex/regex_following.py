"""Write a string of a given length that a pattern matches. The trace assembles it from matches of the pieces."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Skipped
from reasoning_core.core.fields import INTEGER, Slipping, number_off
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Judgement, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.regex.matching import matcher
from reasoning_core.kits.regex.patterns import Item, parse, shortest, text_of
from reasoning_core.kits.regex.sampling import Random, Style, draw_items, quantifiers, sampled_most
from reasoning_core.tasks.regex.fields import STRING, Piece, PrintableLine, String, StringSum, mismatched, mistyped

PHRASES = read_phrases(__file__)
# Most quantifiers are bounded, so that the length usually has to be shared out among them.
STYLE = Style(
    quantifiers(
        "1 1 1 1 ? ? ? * + + {2} {2} {3} {4} {0,2} {1,2} {1,2} {1,3} {1,3} {2,3} {2,4} {3,5} {2,} +? *? {1,4}?"
    ),
    quantifiers("1 1 1 1 ? * + + {2} {2} {3} {1,2} {1,2} {1,3} {2,3} {2,} ??"),
    ("(", "(", "(?:"),
)
LEAST_LENGTH = 4
MOST_LENGTH = 200
WIDE_CLASS = 30
_ENDING = (
    "[[, which has {length} characters|| which has {length} characters"
    "|, which has {length} character| which has {length} character]][[.|]]"
)

Length = Annotated[int | None, INTEGER]
Ends = dict[int, tuple[int, ...]]
"""Positions in a string, each with the lines that show the way to it."""


class Request(Struct, frozen=True):
    pattern: str
    length: int


def _pieces(items: Sequence[Item], found: dict[str, Sequence[Item]]) -> dict[str, Sequence[Item]]:
    """Each run of items at any depth, and each item without its quantifier, by its text."""
    for start, item in enumerate(items):
        for end in range(start + 1, len(items) + 1):
            found.setdefault(text_of(items[start:end]), items[start:end])
        found.setdefault(item.atom, [replace(item, text=item.atom, least=1, most=1)])
        for branch in item.branches:
            _pieces(branch, found)
    return found


class Assembly(Ledger[Request, str]):
    def __init__(self, problem: Request) -> None:
        super().__init__(problem)
        self._pieces = _pieces(parse(problem.pattern), {})
        self._shown: dict[str, dict[str, int]] = {}
        """For each piece, the strings that it was shown to match, and on which lines."""

    def accept(self, piece: str, text: str, length: int | None) -> None:
        """Check that `piece` matches `text`, and that earlier lines show this for its parts."""
        require(piece in self._pieces, f"`{piece}` is not a piece of the pattern")
        require(length in (None, len(text)), f'"{text}" has {len(text)} characters')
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
        for count in range(1, min(group.most, len(text)) + 1):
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
    """for one class with its quantifier, or for one group, from earlier matches. The count is optional"""

    form = '`{piece}` matches "{text}"' + _ENDING
    slips = {"text": lambda text, at: mismatched(at.step.piece, text, at.rng)}

    piece: Piece
    text: String
    length: Length = None

    def check(self, known: Assembly) -> None:
        known.accept(self.piece, self.text, self.length)


class Join(Kind):
    """for a group or a run of items, from earlier matches of its parts. PARTS reads `"A" + "B"`. Literals need no
    line, and the count is optional"""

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
    """Draws a match, and notes a step for each class and group that it uses."""

    def __init__(self, random: Random) -> None:
        self.steps: list[Match | Join] = []
        self._random = random
        self._positions: dict[tuple[str, str], int] = {}

    def parts(self, items: Sequence[Item], cites: list[int]) -> list[str]:
        """The matches that are not empty. Their steps are added to `cites`."""
        random, found = self._random, []
        for item in items:
            if item.word:
                found.append(item.word)
                continue
            count, members = item.least, item.members
            if count != item.most:
                count += int(random() * (sampled_most(item, 3 if members else 1) - count + 1))
                if not count:
                    continue
            if members:
                size = len(members)
                text = "".join([members[int(random() * size)] for _ in range(count)])
                step: Match | Join = Match(item.text, text)
            else:
                uses: list[int] = []
                parts = self._repeats(item, count, uses)
                text = "".join(parts)
                step = Join(item.text, parts, text) if len(parts) > 1 else Match(item.text, text)
                step.cites = tuple(uses)
            position = self._positions.setdefault((item.text, text), len(self.steps))
            if position == len(self.steps):
                self.steps.append(step)
            cites.append(position)
            found.append(text)
        return found

    def _repeats(self, group: Item, count: int, cites: list[int]) -> list[str]:
        parts: list[str] = []
        for _ in range(count):
            parts += self.parts(group.branches[int(self._random() * len(group.branches))], cites)
        return parts


def _room_at_end(items: Sequence[Item]) -> int:
    """Roughly how often the last character of the shortest match can be repeated."""
    room = 0
    for item in reversed(items):
        is_wide = len(item.members) > WIDE_CLASS
        if item.branches and item.least:
            return room + _room_at_end(min(item.branches, key=shortest))
        if item.members and (item.least or is_wide):
            room += item.most - item.least
        if item.least and not is_wide:
            break
    return room


class RegexFollowing(Task[Request, str, Match | Join]):
    spec = Spec(
        name="regex_following",
        version=1,
        golden="b56cf15a87714bc9",
        summary="Write a string of a given length that a regular expression matches in full.",
        level_changes="More classes and quantifiers, in groups that nest more deeply.",
        grading="Any match of that length in printable ASCII is correct. A near miss earns nothing.",
        trace_shows="That the string matches, piece by piece, and its length; not how the repeats were chosen.",
        auditor="reasoning_core.audit.regex:regex_following",
        audited_by="RE2",
        probes="reasoning_core.probes.regex:REGEX_FOLLOWING",
    )
    problem_type = Request
    answer_type = MatchingString()
    trace_rules = Kinds(Assembly, Match, Join)

    def sample(self, draw: Draw) -> Solved[Request, Match | Join]:
        classes, nesting = draw.whole(3 + 2.3 * draw.level), draw.whole(1 + draw.level / 3)
        items = draw.in_split(lambda: draw_items(draw.random, STYLE, classes, nesting), text_of)
        witness = _Witness(draw.random)
        cites: list[int] = []
        parts = witness.parts(items, cites)
        text = "".join(parts)
        if not LEAST_LENGTH <= len(text) <= MOST_LENGTH or len(parts) < 2 or len(witness.steps) < 2:
            raise Reject("the match is too simple or too long")
        if len(text) - shortest(items) <= _room_at_end(items):
            raise Reject("the shortest match would do, as it is or padded at its end")
        if text != text.strip():
            raise Reject("a space at either end is lost too easily")
        pattern = text_of(items)
        witness.steps.append(Join(pattern, parts, text, len(text), cites=tuple(cites)))
        return Solved(Request(pattern, len(text)), text, witness.steps)

    def split_key(self, problem: Request) -> str:
        return problem.pattern

    def word(self, problem: Request, say: Say) -> str:
        task, reply = say(PHRASES["write_string"], length=problem.length), say(PHRASES["only_string"])
        return say(PHRASES["following"], task=task, pattern=problem.pattern, reply=reply)


TASK = RegexFollowing()
