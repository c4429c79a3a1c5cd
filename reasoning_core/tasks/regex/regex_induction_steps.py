"""The steps of `regex_induction`: cut the positives into parts, cover each with a piece, and try the negatives."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reasoning_core.core.errors import Skipped
from reasoning_core.core.fields import Integer, Slipping, in_one_item, number_off
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.kits.regex.matching import matcher
from reasoning_core.tasks.regex.blind_patterns import Examples
from reasoning_core.tasks.regex.fields import Piece, PieceSum, String, StringList, StringSum, mismatched, mistyped


class Covered(NamedTuple):
    piece: str
    part: str


class Rejected(NamedTuple):
    pattern: str
    negative: str


class Generalisation(Ledger[Examples, str]):
    """Its facts are `Covered`, `Rejected`, and each pattern that was joined."""

    def __init__(self, problem: Examples) -> None:
        super().__init__(problem)
        self.splits: dict[str, dict[tuple[str, ...], int]] = {positive: {} for positive in problem.positives}
        """For each positive, the ways in which it was cut, and on which lines."""
        self.pieces: Sequence[str] = ()
        """Those of the pattern that was joined last."""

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
        fault = f"the pattern has {len(pattern)} characters, and the limit is {limit}"
        require(self.length == len(pattern) <= limit, fault)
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
            require(not _gets_past(pieces[: passed + 1], text), f"a start of it gets past piece {self.number}")
        require(_gets_past(pieces[:passed], text), "it fails earlier")
        known.establish(Rejected(pattern, text))

    def slipped(self, at: Slipping) -> "Failure | None":
        """A piece next to the right one is blamed."""
        if not self.piece:
            return None
        pieces = next(step.pieces for step in at.steps if isinstance(step, Join))
        number = at.rng.choice([near for near in (self.number - 1, self.number + 1) if 1 <= near <= len(pieces)])
        return replace(self, number=number, piece=pieces[number - 1])


def _gets_past(pieces: Sequence[str], text: str) -> bool:
    return matcher("".join([f"(?:{piece})" for piece in pieces])).matches_a_start(text)


STEPS = Kinds[Examples, str](Generalisation, Split, Cover, Join, Failure, max_line=4_000)
