"""List the items that several sets share."""

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import overlap
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Skipped
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.items.kinds import KINDS
from reasoning_core.kits.items.sampling import ITEM_VARIANTS, random_kind, window
from reasoning_core.tasks.sets.facts import MemberFacts
from reasoning_core.tasks.sets.membership import NAMES, Absent, InBoth, InEvery, Lookups, Sets, common_kind

PHRASES = read_phrases(__file__)


def _sets(draw: Draw, common: list[str], others: list[str], count: int) -> list[list[str]]:
    """Each of `others` is in all the sets but one, so no set can be passed over."""
    sets = []
    for place in range(count):
        items = others.copy()
        del items[place::count]
        items += common
        draw.shuffle(items)
        sets.append(items)
    return sets


class CommonItems(AnswerType[frozenset[int]]):
    """Partial credit starts above that of a copy of one set."""

    def read(self, problem: Sets, text: str) -> frozenset[int]:
        return frozenset(KINDS[problem.kind].values(text))

    def judge(self, problem: Sets, answer: frozenset[int], reference: frozenset[int]) -> Judgement:
        if answer == reference:
            return Judgement(True)
        return Judgement(False, overlap(answer, reference), max(overlap(one, reference) for one in problem.values()))


class Intersecting(Lookups[frozenset[int]]):
    def support(self, answer: frozenset[int]) -> None:
        finished = [values for values in self.sets.values() if all(value in self for value in values)]
        if not finished:
            raise Skipped("no set has had all its items looked up")
        for value in finished[0]:
            self.use(value)


class SetIntersection(Task[Sets, frozenset[int], Kind]):
    spec = Spec(
        name="set_intersection",
        version=2,
        golden="2799e8dccedd54f2",
        summary="List the items that are in each of several sets.",
        level_changes="Larger sets, and more of them.",
        grading="The set, in any order and spelling. Partial credit is intersection over union.",
        trace_shows="For each item of the smallest set, that all sets have it or which one lacks it.",
        auditor="reasoning_core.audit.sets:set_intersection",
        audited_by="Python's sets",
        probes="reasoning_core.probes.sets:SET_INTERSECTION",
        variants=ITEM_VARIANTS,
        labels=("none",) + ("some",) * 19,
        max_answer=10_000,
    )
    problem_type = Sets
    answer_type = CommonItems()
    trace_rules = Kinds(Intersecting, InEvery, InBoth, Absent, max_line=200)

    def sample(self, draw: Draw) -> Solved[Sets, Kind]:
        kind, size = random_kind(draw), draw.whole(10 + 5 * draw.level) + draw.below(5)
        count, width = 2 + draw.whole(0.4 * draw.level), size * draw.between(2, 12)
        shared = 0 if draw.label == "none" else draw.between(1, size // (count + 1))
        pool = draw.sample(range(width), size)
        texts = window(draw, kind, width, sum(pool), size)
        common, others = [texts[item] for item in sorted(pool[:shared])], [texts[item] for item in pool[shared:]]
        sets = _sets(draw, common, others, count)
        lacking = {item: NAMES[place % count] for place, item in enumerate(others)}
        in_all = common_kind(count)
        steps = [Absent(item, lacking[item]) if item in lacking else in_all(item) for item in min(sets, key=len)]
        return Solved(Sets(kind, sets), ", ".join(common) or "none", steps, range(len(steps)))

    def variants_of(self, problem: Sets) -> list[str]:
        return [KINDS[problem.kind].variant]

    def facts(self, problem: Sets) -> Facts:
        return MemberFacts(problem.reader, problem.by_name())

    def split_key(self, problem: Sets) -> str:
        return problem.split_key()

    def word(self, problem: Sets, say: Say) -> str:
        where = "both sets" if len(problem.sets) == 2 else "every set"
        return say(PHRASES["intersection"], sets=problem.text(), items=KINDS[problem.kind].plural, where=where)


TASK = SetIntersection()
