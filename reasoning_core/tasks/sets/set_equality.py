"""Say whether two lists hold the same items.

The lists spell their items differently. In one spelling, an item that only one list has would either be the only one to
occur once, or be among the few that are repeated, and a bare count would find it.
"""

from collections.abc import Sequence

from reasoning_core.core.answer_types import Label
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.items.kinds import KINDS, KindName
from reasoning_core.kits.items.sampling import ITEM_VARIANTS, random_kind, window_start
from reasoning_core.tasks.sets.facts import MemberFacts
from reasoning_core.tasks.sets.membership import SETS_DIFFER, Absent, InBoth, InEvery, Lookups, Sets

PHRASES = read_phrases(__file__)
LABELS = ("yes", "no")
SYNONYMS = {"true": "yes", "equal": "yes", "false": "no", "unequal": "no", "not equal": "no"}
MOST_REPEATS = 3

_OTHER_SPELLING: dict[KindName, KindName] = {
    "numbers": "words",
    "words": "numbers",
    "iso_dates": "dates",
    "dates": "iso_dates",
}
_SPELLINGS = {"numbers": "in figures or words", "dates": "in either date format", "strings": "in upper or lower case"}


def spelt(kind: KindName, values: Sequence[int]) -> list[str]:
    texts = KINDS[kind].texts
    return [texts[value] for value in values]


def respelt(kind: KindName, values: Sequence[int]) -> list[str]:
    """Items as list B writes them, where list A is of this kind."""
    if kind in _OTHER_SPELLING:
        return spelt(_OTHER_SPELLING[kind], values)
    return list(map(str.upper, spelt(kind, values)))


def _crossed_pairs(draw: Draw, width: int, base: int) -> list[list[int]]:
    """Two pairs with the same sum, such as 31, 52 and 32, 51, away from the ends of `width`."""
    apart = base * draw.between(1, (width - 4) // base)
    low = draw.between(1, width - 3 - apart)
    return draw.shuffled(([low, low + apart + 1], [low + 1, low + apart]))


class Comparing(Lookups[str]):
    def support(self, answer: str) -> None:
        if answer == "no":
            self.need(SETS_DIFFER, "no item has been shown to be in one set only")
            return
        for value in self.sets["A"]:
            self.need(value, "not every item has been looked up")


class SetEquality(Task[Sets, str, Kind]):
    spec = Spec(
        name="set_equality",
        version=2,
        golden="9d2d98a00765fac4",
        summary="Say whether two lists hold the same set of items.",
        level_changes="Larger sets.",
        grading="Yes or no.",
        trace_shows="That every item is in both sets, or the search up to one that is not.",
        auditor="reasoning_core.audit.sets:set_equality",
        audited_by="Python's sets",
        probes="reasoning_core.probes.sets:SET_EQUALITY",
        variants=ITEM_VARIANTS,
        labels=LABELS,
        choices=LABELS,
    )
    problem_type = Sets
    answer_type = Label(*LABELS, synonyms=SYNONYMS)
    trace_rules = Kinds(Comparing, InEvery, InBoth, Absent, max_line=200)

    def sample(self, draw: Draw) -> Solved[Sets, Kind]:
        kind, unequal = random_kind(draw), draw.label == "no"
        size = draw.whole(17 + 10.6 * draw.level) + draw.below(8)
        width = KINDS[kind].base + size * draw.between(3, 8)
        # Each list has one of the pairs, so that only a comparison of the two lists tells the label.
        pair, rival = _crossed_pairs(draw, width, KINDS[kind].base)
        inner = [offset for offset in draw.sample(range(1, width - 1), size) if offset not in pair + rival]
        shared = [0, width - 1, *inner][: size - len(pair)]
        union = shared + pair + (rival if unequal else [])
        start = window_start(draw, kind, width, sum(union), len(union))
        shared, pair, rival = ([start + offset for offset in offsets] for offsets in (shared, pair, rival))
        for spell in (spelt, respelt):
            if sorted("".join(spell(kind, pair))) != sorted("".join(spell(kind, rival))):
                raise Reject("a carry gives the pairs different characters")
        first, second, repeats = shared + pair, shared + (rival if unequal else pair), draw.between(1, MOST_REPEATS)
        for values in (first, second):
            values += draw.sample(values, repeats)
            draw.shuffle(values)
        problem = Sets(kind, [spelt(kind, first), respelt(kind, second)], two_spellings=True)
        unshared = spelt(kind, pair) if unequal else []
        steps: list[Kind] = []
        for item in dict.fromkeys(problem.sets[0]):
            if item in unshared:
                steps.append(Absent(item, "B"))
                break
            steps.append(InBoth(item))
        return Solved(problem, draw.label, steps, None if unequal else range(size))

    def variants_of(self, problem: Sets) -> list[str]:
        return [KINDS[problem.kind].variant]

    def facts(self, problem: Sets) -> Facts:
        return MemberFacts(problem.reader, problem.by_name())

    def split_key(self, problem: Sets) -> str:
        return problem.split_key()

    def word(self, problem: Sets, say: Say) -> str:
        sets = problem.text()
        if problem.two_spellings:
            sets += "\n" + say(PHRASES["any_spelling"], spellings=_SPELLINGS[problem.reader.plural])
        return say(PHRASES["equality"], sets=sets)


TASK = SetEquality()
