"""Find the term that a shuffled sequence lacks."""

from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from reasoning_core.core.answer_types import AnswerType
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.items.kinds import KINDS, ItemText, KindName
from reasoning_core.kits.items.sampling import ITEM_VARIANTS, random_kind, sum_key, window
from reasoning_core.tasks.sets.facts import LIST, MemberFacts

PHRASES = read_phrases(__file__)
SPACINGS = {
    "numbers": PHRASES["number_spacing"],
    "words": PHRASES["number_spacing"],
    "dates": PHRASES["date_spacing"],
    "strings": PHRASES["string_spacing"],
}
STRIDES = (1,) * 8 + (2, 2, 3, 3, 4, 5, 7, 10)


class Terms(Struct, frozen=True):
    kind: KindName
    stride: int
    items: list[str]

    def values(self) -> list[int]:
        return KINDS[self.kind].values(", ".join(self.items))


class OneTerm(AnswerType[int]):
    def read(self, problem: Terms, text: str) -> int:
        return KINDS[problem.kind].value(text)


class Walking(Ledger[Terms, int]):
    """Each fact is the value of a term that the walk has reached."""

    def __init__(self, problem: Terms) -> None:
        super().__init__(problem)
        self.kind = KINDS[problem.kind]
        self.listed = set(problem.values())

    def support(self, answer: int) -> None:
        self.need(answer, "no step has reached the gap")


def _term_off(term: str, at: Slipping) -> str:
    """A term skipped or miscounted."""
    kind, stride = KINDS[at.problem.kind], at.problem.stride
    places = [kind.value(term) + error for error in (stride, -stride, 1, -1)]
    texts = [kind.texts[place] for place in places if 0 <= place < len(kind.texts)]
    start = at.step.start if isinstance(at.step, Move) else None
    return at.rng.choice([text for text in texts if text != start] or texts)


class End(Kind):
    """where the walk starts. END is `first` or `last`"""

    form = "The {end} term is {term}"
    slips = {"term": _term_off}

    end: Annotated[str, Field("first|last", read=str.lower)]
    term: ItemText

    def check(self, known: Walking) -> None:
        value, extreme = known.kind.value(self.term), min if self.end == "first" else max
        require(value == extreme(known.listed), f"{self.term} is not the {self.end} term")
        known.establish(value)


class Move(Kind):
    way: Annotated[str, Field("after|before", read=str.capitalize)]
    start: ItemText
    term: ItemText

    def check(self, known: Walking) -> None:
        start, value = known.kind.value(self.start), known.kind.value(self.term)
        stride = known.problem.stride if self.way == "After" else -known.problem.stride
        require(value == start + stride, f"{self.term} does not come right {self.way.lower()} {self.start}")
        listed = value in known.listed
        require(listed == isinstance(self, Listed), f"{self.term} is {'listed' if listed else 'not listed'}")
        known.need(start, f"{self.start} has not been reached")
        known.establish(value)


class Listed(Move):
    """one term on from one that was reached earlier. WAY is `After` or `Before`"""

    form = "{way} {start} comes {term}, which is listed"

    def slipped(self, at: Slipping) -> Move:
        # The gap is seen too early about as often as it is overlooked.
        if at.rng.chance(1 / len(at.steps)):
            return Missing(self.way, self.start, self.term)
        return replace(self, term=_term_off(self.term, at))


class Missing(Move):
    """the same, where the list lacks the term"""

    form = "{way} {start} comes {term}, which is [[missing|not listed]]"

    def slipped(self, at: Slipping) -> Move:
        return Listed(self.way, self.start, self.term)


class SetMissingElement(Task[Terms, int, Kind]):
    spec = Spec(
        name="set_missing_element",
        version=2,
        golden="9d442f8972ae7fcc",
        summary="Find the one term that a shuffled, evenly spaced sequence lacks.",
        level_changes="Longer sequences.",
        grading="The term, in any usual spelling. A near miss earns nothing.",
        trace_shows="A walk from the first term to the gap.",
        auditor="reasoning_core.audit.sets:set_missing_element",
        audited_by="Python's sets and datetime",
        probes="reasoning_core.probes.sets:SET_MISSING_ELEMENT",
        variants=ITEM_VARIANTS,
    )
    problem_type = Terms
    answer_type = OneTerm()
    trace_rules = Kinds(Walking, End, Listed, Missing, max_line=300)

    def sample(self, draw: Draw) -> Solved[Terms, Kind]:
        kind, stride = random_kind(draw), draw.choice(STRIDES)
        count = draw.whole(11 + 9 * draw.level) + draw.below(5)
        gap = draw.between(1, count - 2)
        total = stride * (count * (count - 1) // 2 - gap)
        items = window(draw, kind, stride * (count - 1) + 1, total, count - 1)[::stride]
        steps: list[Kind] = [End("first", items[0])]
        steps += [Listed("After", items[place], items[place + 1], cites=(place,)) for place in range(gap - 1)]
        steps.append(Missing("After", items[gap - 1], items[gap], cites=(gap - 1,)))
        answer = items.pop(gap)
        draw.shuffle(items)
        return Solved(Terms(kind, stride, items), answer, steps)

    def variants_of(self, problem: Terms) -> list[str]:
        return [KINDS[problem.kind].variant]

    def facts(self, problem: Terms) -> Facts:
        return MemberFacts(KINDS[problem.kind], {LIST: set(problem.values())})

    def split_key(self, problem: Terms) -> str:
        return sum_key(problem.values())

    def word(self, problem: Terms, say: Say) -> str:
        kind, stride = KINDS[problem.kind], problem.stride
        spacing = say(SPACINGS[kind.variant], stride=stride, s="s" if stride > 1 else "", extent=kind.extent)
        return say(PHRASES["missing"], items=kind.plural, spacing=spacing, terms=", ".join(problem.items))


TASK = SetMissingElement()
