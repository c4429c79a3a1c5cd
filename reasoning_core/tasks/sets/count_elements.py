"""Count how often one item occurs in a list."""

from fractions import Fraction
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.answer_types import Number
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Refuted, Skipped
from reasoning_core.core.fields import Field, Integer, Slipping
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.items.kinds import KINDS, KindName
from reasoning_core.kits.items.sampling import ITEM_VARIANTS, random_kind, sum_key
from reasoning_core.tasks.sets.facts import CountFacts

PHRASES = read_phrases(__file__)
STRETCH = 5
LONGEST_STRETCH = 10


class Entries(Struct, frozen=True):
    kind: KindName
    items: list[str]
    target: str


class Counting(Ledger[Entries, Fraction]):
    """Each fact is an entry's number, up to which the list has been counted."""

    def __init__(self, problem: Entries) -> None:
        super().__init__(problem)
        self.kind = KINDS[problem.kind]
        self.values = self.kind.values(", ".join(problem.items))
        self.target = self.kind.value(problem.target)

    def support(self, answer: Fraction) -> None:
        self.need(len(self.values), "the count has not reached the end of the list")


class Tally(Kind):
    """the matches among the next ten entries or fewer, and the count so far. Quoting the entries is optional"""

    form = "[[Entries|Entry]] {first}[[ to {last}|-{last}|]][[ ({quoted})|]] [[add|adds]] {found}, making {total}"

    first: Integer
    found: Integer
    total: Integer
    last: Integer = 0
    quoted: Annotated[str, Field(".+")] = ""

    def check(self, known: Counting) -> None:
        first, last, values = self.first, self.last or self.first, known.values
        require(1 <= first <= last <= len(values), f"the list has entries 1 to {len(values)}")
        stretch = values[first - 1 : last]
        if self.quoted and known.kind.values(self.quoted) != stretch:
            raise Refuted("the entries are miscopied")
        found, total = stretch.count(known.target), values[:last].count(known.target)
        require(self.found == found, f"these entries add {found}")
        require(self.total == total, f"the count so far is {total}")
        if len(stretch) > LONGEST_STRETCH:
            raise Skipped(f"a step covers at most {LONGEST_STRETCH} entries")
        if first > 1:
            known.need(first - 1, f"the count has not reached entry {first - 1}")
        known.establish(last)

    def slipped(self, at: Slipping) -> "Tally | None":
        """One match too few or too many, or a wrong sum. The two directions are kept about equally common."""
        found, rng = self.found, at.rng
        if not found and rng.chance(0.5) and any(step.found for step in at.steps):
            return None
        error = 1 if not found else -1 if rng.chance(0.8) or found > self.last - self.first else 1
        miscounted = found + error if self.total + error < found or rng.chance(0.6) else found
        return replace(self, found=miscounted, total=self.total + error)


class CountElements(Task[Entries, Fraction, Tally]):
    spec = Spec(
        name="count_elements",
        version=2,
        golden="d76a12c418393cc1",
        summary="Count how often one item occurs in a list of items that look like it.",
        level_changes="Longer lists and larger counts.",
        grading="The exact count. A near miss earns nothing.",
        trace_shows="A running count, five entries at a time.",
        auditor="reasoning_core.audit.sets:count_elements",
        audited_by="Python's Counter",
        probes="reasoning_core.probes.sets:COUNT_ELEMENTS",
        variants=ITEM_VARIANTS,
    )
    problem_type = Entries
    answer_type = Number(unit="times?|entr(?:y|ies)")
    trace_rules = Kinds(Counting, Tally, max_line=800)

    def sample(self, draw: Draw) -> Solved[Entries, Tally]:
        random, kind, level = draw.random, random_kind(draw), draw.level
        # Each item has a count of its own, and the target's is any one of them: neither its size nor its rank tells.
        # No count is 0, which the number of different words in the prompt would reveal.
        distinct, least = draw.whole(8.3 + 0.14 * level), 1 + draw.whole(0.2 * level)
        # Number words are long, so fewer of them fit in a prompt.
        spread = distinct + draw.whole((2.6 if kind == "words" else 3.6) * level)
        counts = draw.sample(range(least, least + spread), distinct)
        texts = KINDS[kind].texts
        value = draw.in_split(lambda: int(random() * len(texts)), str)
        nearby = range(value - 2, value - 2 - distinct, -1)
        values = dict.fromkeys([value, *KINDS[kind].look_alikes(value, draw), *nearby])
        items: list[str] = []
        for other, count in zip(values, counts, strict=False):
            items += [texts[other]] * count
        draw.shuffle(items)
        target, length = texts[value], len(items)
        steps = []
        total, cites = 0, tuple[int, ...]()
        for start in range(0, length, STRETCH):
            stretch = items[start : start + STRETCH]
            total += (found := stretch.count(target))
            steps.append(Tally(start + 1, found, total, start + len(stretch), ", ".join(stretch), cites=cites))
            cites = (start // STRETCH,)
        return Solved(Entries(kind, items, target), str(total), steps)

    def variants_of(self, problem: Entries) -> list[str]:
        return [KINDS[problem.kind].variant]

    def facts(self, problem: Entries) -> Facts:
        return CountFacts(problem.items, problem.target)

    def split_key(self, problem: Entries) -> str:
        return sum_key([KINDS[problem.kind].value(problem.target)])

    def word(self, problem: Entries, say: Say) -> str:
        return say(PHRASES["count"], items=", ".join(problem.items), target=problem.target)


TASK = CountElements()
