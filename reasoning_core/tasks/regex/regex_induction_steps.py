"""The steps of `regex_induction`: cut the positives into parts, cover each with a piece, and try the negatives."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from reasoning_core.core.errors import Skipped
from reasoning_core.core.fields import Integer, Slipping, in_one_item, number_off
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.regex.matching import Matcher, matcher
from reasoning_core.tasks.regex.blind_patterns import Examples
from reasoning_core.tasks.regex.fields import Piece, PieceSum, String, StringList, StringSum, mismatched, mistyped


class Covered(NamedTuple):
    piece: str
    part: str


class Rejected(NamedTuple):
    pattern: str
    negative: str


class Kept(NamedTuple):
    piece: str
    rests: Sequence[str]
    """What the pieces up to this one leave of each positive."""


class Generalisation(Ledger[Examples, str]):
    """Its facts are `Covered`, `Rejected`, and each pattern that was joined."""

    def __init__(self, problem: Examples) -> None:
        super().__init__(problem)
        self.splits: dict[str, dict[tuple[str, ...], int]] = {positive: {} for positive in problem.positives}
        """For each positive, the ways in which it was cut, and on which lines."""
        self.pieces: Sequence[str] = ()
        """Those of the pattern that was joined last."""
        self.kept = [Kept("", problem.positives)]
        """The pieces that a search has settled on so far, after an empty one."""
        self.cut: Sequence[str] = ()
        """The parts for which it seeks the next piece."""

    def with_next(self, piece: str) -> list[str]:
        """The kept pieces and one more, which must match the parts that were cut off."""
        if not self.cut:
            raise Skipped("no parts have been cut off for the next piece")
        require(len(piece) <= self.problem.limit, "the piece is longer than the limit")
        for part in self.cut:
            require(matcher(piece).matches(part), f'`{piece}` does not match "{part}"')
        self.follow()
        return [*(kept.piece for kept in self.kept[1:]), piece]

    def rests_after_cut(self) -> list[str]:
        return [rest[len(part) :] for rest, part in zip(self.kept[-1].rests, self.cut, strict=True)]

    def need_covered(self, positive: str, pieces: Sequence[str]) -> None:
        for parts, line in self.splits[positive].items():
            covers = list(map(Covered, pieces, parts))
            if len(parts) == len(pieces) and all(cover in self for cover in covers):
                self.rest_on([line])
                for cover in covers:
                    self.use(cover)
                return
        raise Skipped(f'"{positive}" has not been split into parts that these pieces were shown to cover')

    def support(self, answer: str) -> None:
        self.need(answer, "this pattern has not been joined")
        for negative in self.problem.negatives:
            self.need(Rejected(answer, negative), f'no step shows that "{negative}" fails')


class Split(Kind):
    """cut a string to match into one part for each piece of the pattern, as in `"ab1" = "ab" + "1"`"""

    form = '"{text}" = "{parts}"[[.|]]'
    slips = {"parts": in_one_item(lambda part, at: mistyped(part, at.rng) if part else None)}

    text: String
    parts: StringSum

    def check(self, known: Generalisation) -> None:
        require(self.text in known.splits, f'"{self.text}" is not one of the strings to match')
        require("".join(self.parts) == self.text, f'the parts do not add up to "{self.text}"')
        known.splits[self.text].setdefault(tuple(self.parts), known.position)


class Cover(Kind):
    """a piece of a pattern matches each of these parts in full. They are listed as `"A", "B"`"""

    form = '`{piece}` covers "{parts}"[[.|]]'
    slips = {"parts": in_one_item(lambda part, at: mismatched(at.step.piece, part, at.rng))}

    piece: Piece
    parts: StringList

    def check(self, known: Generalisation) -> None:
        require(len(self.piece) <= known.problem.limit, "the piece is longer than the limit")
        for part in self.parts:
            require(matcher(self.piece).matches(part), f'`{self.piece}` does not match "{part}"')
            known.establish(Covered(self.piece, part))


class Join(Kind):
    """the pattern, once its pieces cover a split of each match. They are listed as `A` + `B`"""

    form = "Join `{pieces}`: {length} [[characters|character]][[.|]]"
    slips = {"length": number_off}

    pieces: PieceSum
    length: Integer

    def check(self, known: Generalisation) -> None:
        pattern, limit = "".join(self.pieces), known.problem.limit
        require(self.length == len(pattern), f"the pattern has {len(pattern)} characters, not {self.length}")
        require(len(pattern) <= limit, f"the pattern is longer than the limit of {limit}")
        for positive in known.splits:
            require(matcher(pattern).matches(positive), f'the pattern does not match "{positive}"')
        for positive in known.splits:
            known.need_covered(positive, self.pieces)
        known.establish(pattern)
        known.pieces = self.pieces


class Failure(Kind):
    """the first piece that no start of a string to reject gets past. If there is none, write `"TEXT" fails with
    characters left over`"""

    rule = "reject"
    form = '"{text}" fails [[at piece {number}, `{piece}`|with characters left over]][[.|]]'

    text: String
    number: Integer = 0
    piece: Piece = ""

    def check(self, known: Generalisation) -> None:
        text, pieces, pattern = self.text, known.pieces, "".join(known.pieces)
        require(text in known.problem.negatives, f'"{text}" is not one of the strings to reject')
        known.need(pattern, "no pattern has been joined yet")
        require(not matcher(pattern).matches(text), f'the pattern matches "{text}"')
        passed = self.number - 1 if self.piece else len(pieces)
        if self.piece:
            is_there = passed in range(len(pieces)) and pieces[passed] == self.piece
            require(is_there, f"piece {self.number} is not `{self.piece}`")
            require(not _gets_past(pieces[: passed + 1], text), f'"{text}" gets past piece {self.number}')
        require(_gets_past(pieces[:passed], text), f'"{text}" fails at an earlier piece')
        known.establish(Rejected(pattern, text))

    def slipped(self, at: Slipping) -> "Failure | None":
        """A piece next to the right one is blamed."""
        if not self.piece:
            return None
        pieces = next(step.pieces for step in at.steps if isinstance(step, Join))
        number = at.rng.choice([near for near in (self.number - 1, self.number + 1) if 1 <= near <= len(pieces)])
        return replace(self, number=number, piece=pieces[number - 1])


class Cut(Kind):
    """in a search from the left, the longest run that comes next in each string to match, in their order"""

    form = 'For piece {number}, cut off `{piece}`: "{parts}"[[.|]]'
    slips = {"parts": in_one_item(lambda part, at: mismatched(at.step.piece, part, at.rng))}

    number: Integer
    piece: Piece
    parts: StringList

    def check(self, known: Generalisation) -> None:
        rests, matches = known.kept[-1].rests, matcher(self.piece).matches
        require(self.number == len(known.kept), f"the next piece is number {len(known.kept)}")
        require(len(self.parts) == len(rests), f"there are {len(rests)} strings to match")
        for rest, part in zip(rests, self.parts, strict=True):
            require(rest.startswith(part), f'"{rest}" does not start with "{part}"')
            require(matches(part), f'`{self.piece}` does not match "{part}"')
            require(part == rest or not matches(rest[: len(part) + 1]), f'the run in "{rest}" goes on after "{part}"')
        known.follow()
        known.cut = self.parts


def _no_negative(start: str, at: Slipping) -> str | None:
    wrong = mistyped(start, at.rng) if start else start
    return None if wrong + at.step.end in at.problem.negatives else wrong


class TooLoose(Kind):
    """with this piece next, the pattern so far matches the START of a string to reject, and the later pieces must
    match its END, which is also left of a string to match"""

    form = 'Try `{piece}`: it would let "{start}"[[ + "{end}"|]] through[[.|]]'
    slips = {"start": _no_negative}
    fails = True

    piece: Piece
    start: String
    end: String = ""

    def check(self, known: Generalisation) -> None:
        text = self.start + self.end
        require(text in known.problem.negatives, f'"{text}" is not one of the strings to reject')
        pieces = known.with_next(self.piece)
        require(_in_a_row(pieces).matches(self.start), f'`{"".join(pieces)}` does not match "{self.start}"')
        require(self.end in known.rests_after_cut(), f'the cut leaves "{self.end}" of no string to match')


class TooLong(Kind):
    """with this piece next, the pattern would pass the limit by so many characters"""

    form = "Try `{piece}`: it would pass the limit by {excess}[[.|]]"
    slips = {"excess": number_off}
    fails = True

    piece: Piece
    excess: Integer

    def check(self, known: Generalisation) -> None:
        length, limit = sum(len(kept.piece) for kept in known.kept) + len(self.piece), known.problem.limit
        require(0 < self.excess == length - limit, f"the pattern would have {length} characters, of {limit} allowed")
        known.follow()


class Keep(Kind):
    """this piece matches all the parts that were cut off, and lets no string to reject through in that way. ROOM
    is what is left of the limit"""

    form = "Try `{piece}`: nothing gets through yet. Keep it, with room for {room} more[[.|]]"
    slips = {"room": number_off}

    piece: Piece
    room: Integer

    def check(self, known: Generalisation) -> None:
        pieces, rests = known.with_next(self.piece), known.rests_after_cut()
        room = known.problem.limit - len("".join(pieces))
        require(room >= 0, "the pieces are longer than the limit")
        require(self.room == room, f"the limit leaves room for {room} more")
        matches = _in_a_row(pieces).matches
        for text, rest in product(known.problem.negatives, dict.fromkeys(rests)):
            require(not (text.endswith(rest) and matches(text.removesuffix(rest))), f'"{text}" would get through')
        for part in known.cut:
            known.establish(Covered(self.piece, part))
        known.kept.append(Kept(self.piece, rests))
        known.cut = ()


class TakeBack(Kind):
    """give up the piece that was kept last, to cut the strings in another place"""

    form = "Take back piece {number}, `{piece}`[[.|]]"
    slips = {"number": number_off}
    fails = True

    number: Integer
    piece: Piece

    def check(self, known: Generalisation) -> None:
        number, piece = len(known.kept) - 1, known.kept[-1].piece
        require(number, "no piece has been kept")
        require((self.number, self.piece) == (number, piece), f"the last piece kept is piece {number}, `{piece}`")
        known.follow()
        known.kept.pop()
        known.cut = ()


def _in_a_row(pieces: Sequence[str]) -> Matcher:
    return matcher("".join([f"(?:{piece})" for piece in pieces]))


def _gets_past(pieces: Sequence[str], text: str) -> bool:
    return _in_a_row(pieces).matches_a_start(text)


STEPS = Kinds[Examples, str](
    Generalisation, Split, Cover, Join, Failure, Cut, TooLoose, TooLong, Keep, TakeBack, max_line=4_000
)
