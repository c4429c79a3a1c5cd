"""Say whether two lists hold the same items."""

from itertools import pairwise
from typing import NamedTuple

from reasoning_core.core.answer_types import Label
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.items.kinds import KINDS
from reasoning_core.kits.items.sampling import ITEM_VARIANTS, random_kind, window
from reasoning_core.tasks.sets.membership import SETS_DIFFER, Absent, InBoth, InEvery, Lookups, Sets

PHRASES = read_phrases(__file__)
LABELS = ("yes", "no")
SYNONYMS = {"true": "yes", "equal": "yes", "false": "no", "unequal": "no", "not equal": "no"}


class Pair(NamedTuple):
    """Two items, of which list A favours the first and list B the second."""

    first: int
    second: int

    def swapped(self) -> "Pair":
        return Pair(self.second, self.first)


def _parallel_pairs(draw: Draw, width: int, base: int) -> list[Pair]:
    """Three pairs of neighbours that differ alike, such as 31, 32 and 51, 52, away from the ends of `width`."""
    apart = base * draw.between(1, (width - 4) // (2 * base))
    low = draw.between(1, width - 3 - 2 * apart)
    pairs = [Pair(start, start + 1) for start in draw.shuffled((low, low + apart, low + 2 * apart))]
    return pairs if draw.chance(0.5) else [pair.swapped() for pair in pairs]


def _roles(pairs: list[Pair], crossed: bool, unequal: bool) -> tuple[list[Pair], list[Pair]]:
    """The contested pairs, which unequal lists do not share, and the decoys, whose favoured item a list repeats.

    Crossed pairs, such as 31, 52 against 32, 51, have the same sum and characters. A single contested pair shifts
    the lists' characters, so the decoys of equal lists make the same shift, and those of unequal lists cancel out.
    """
    one, other, last = pairs
    if crossed:
        return [one, other.swapped()], []
    return [one], [other, last.swapped() if unequal else last]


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
        golden="514dafaad8c3bd5f",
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
        random, unequal = draw.random, draw.label == "no"
        kind = random_kind(draw)
        # Number words are long, so fewer of them fit in a prompt.
        length = draw.whole(28 + (8.6 if kind == "words" else 17.4) * draw.level)
        width = 2 * KINDS[kind].base + length * draw.between(2, 6)
        pairs = _parallel_pairs(draw, width, KINDS[kind].base)
        contested, decoys = _roles(pairs, draw.whole(draw.level / 5) > 0, unequal)
        paired = [offset for pair in contested + decoys for offset in pair]
        # An unshared item must be repeated, or it would be the only one to occur once. So many items are repeated.
        # Their number varies widely, which hides the number of distinct items. Unequal lists have more of those
        # together than apart, so half of them get a few more, and neither count stands out.
        size = (length + 5) // 2 + draw.between(0, min(length // 3, 14 + length // 8))
        size += len(contested) * (unequal and random() < 0.5)
        inner = [offset for offset in draw.sample(range(1, width - 1), size) if offset not in paired]
        plain = [0, width - 1, *inner][: size - len(paired)]
        texts = window(draw, kind, width, sum(plain) + sum(paired), size)
        for one, other in pairwise(pairs):
            if sorted(texts[one.first] + texts[other.second]) != sorted(texts[one.second] + texts[other.first]):
                raise Reject("a carry makes the pairs differ in different ways")
        lists = []
        for side in (0, 1):
            # Each contested item is dealt twice under either label: to one list, or once to each.
            offsets = [offset for pair in contested for offset in (pair[side], pair[side if unequal else 1 - side])]
            offsets += [offset for pair in decoys for offset in (*pair, pair[side])]
            offsets += plain + draw.sample(plain, length - size - len(decoys))
            draw.shuffle(offsets)
            lists.append([texts[offset] for offset in offsets])
        odd = [texts[pair.first] for pair in contested if unequal]
        steps: list[Kind] = []
        for item in dict.fromkeys(lists[0]):
            if item in odd:
                steps.append(Absent(item, "B"))
                break
            steps.append(InBoth(item))
        return Solved(Sets(kind, lists), draw.label, steps, None if unequal else range(size))

    def variants_of(self, problem: Sets) -> list[str]:
        return [KINDS[problem.kind].variant]

    def split_key(self, problem: Sets) -> str:
        return problem.split_key()

    def word(self, problem: Sets, say: Say) -> str:
        return say(PHRASES["equality"], sets=problem.text())


TASK = SetEquality()
