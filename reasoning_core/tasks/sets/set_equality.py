"""Say whether two lists hold the same items."""

from reasoning_core.core.answer_types import Label
from reasoning_core.core.draw import Draw
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.items.kinds import KINDS
from reasoning_core.kits.items.sampling import ITEM_VARIANTS, random_kind, window
from reasoning_core.tasks.sets.membership import SETS_DIFFER, Absent, InBoth, InEvery, Lookups, Sets

PHRASES = read_phrases(__file__)
LABELS = ("yes", "no")
SYNONYMS = {"true": "yes", "equal": "yes", "false": "no", "unequal": "no", "not equal": "no"}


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
        version=1,
        golden="9a0bc262eaeaca15",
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
        kind, length = random_kind(draw), draw.whole(10 + 8 * draw.level) + draw.below(4)
        # Without repeats, the number of distinct items in the prompt would be the answer. An unequal pair has one
        # more in all than in each set, so half of them drop one, and neither count stands out.
        size = length - draw.below(7 + length // 8) - (unequal and random() < 0.5)
        width = (size + 1) * draw.between(2, 12)
        pool = sorted(draw.sample(range(width), size + unequal))
        texts = window(draw, kind, width, sum(pool), len(pool))
        first = [texts[offset] for offset in pool]
        second, odd = first.copy(), ""
        if unequal:
            # Each set keeps one of two items that are next to each other in order.
            place, side = draw.below(size), draw.below(2)
            odd = second.pop(place + side)
            del first[place + 1 - side]
        for items in (first, second):
            items += [items[int(random() * size)] for _ in range(length - size)]
            draw.shuffle(items)
        scanned = dict.fromkeys(first[: first.index(odd)] if unequal else first)
        steps: list[Kind] = list(map(InBoth, scanned))
        if unequal:
            steps.append(Absent(odd, "B"))
        return Solved(Sets(kind, [first, second]), draw.label, steps, None if unequal else range(size))

    def variants_of(self, problem: Sets) -> list[str]:
        return [KINDS[problem.kind].variant]

    def split_key(self, problem: Sets) -> str:
        return problem.split_key()

    def word(self, problem: Sets, say: Say) -> str:
        return say(PHRASES["equality"], sets=problem.text())


TASK = SetEquality()
