"""List the items that several sets share."""

from reasoning_core.core.answer_types import AnswerType, Judgement
from reasoning_core.core.answers import overlap
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject, Skipped
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.items.kinds import KINDS
from reasoning_core.kits.items.sampling import ITEM_VARIANTS, random_kind, window
from reasoning_core.tasks.sets.membership import NAMES, Absent, InBoth, InEvery, Lookups, Sets, common_kind

PHRASES = read_phrases(__file__)


def _offsets(draw: Draw, width: int, size: int) -> tuple[list[int], list[list[int]]]:
    """The common items and the sets. Each other item is kept out of one set, and is in most of the rest."""
    random, count = draw.random, 2 + draw.whole(0.4 * draw.level)
    shared = 0 if draw.label == "none" else 1 + int(random() * 0.4 * size)
    pool = draw.sample(range(width), size)
    common, others = pool[:shared], pool[shared:]
    sets = []
    for place in range(count):
        density = 0.6 + 0.4 * random()
        # The pool is in random order, so every `count`th item is a fair share to keep out.
        allowed = others.copy()
        del allowed[place::count]
        items = common + [item for item in allowed if random() < density]
        if len(items) < shared + 2:
            raise Reject("a set is little more than the answer")
        draw.shuffle(items)
        sets.append(items)
    return common, sets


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
        version=1,
        golden="5adb1af10414f531",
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
        width = size * draw.between(2, 12)
        common, sets = _offsets(draw, width, size)
        members = list(map(set, sets))
        union = set().union(*members)
        texts = window(draw, kind, width, sum(union), len(union))
        steps: list[Kind] = []
        in_all = common_kind(len(sets))
        for item in min(sets, key=len):
            if item in common:
                steps.append(in_all(texts[item]))
                continue
            place = 0
            while item in members[place]:
                place += 1
            steps.append(Absent(texts[item], NAMES[place]))
        problem = Sets(kind, [[texts[item] for item in items] for items in sets])
        answer = ", ".join([texts[item] for item in sorted(common)]) or "none"
        return Solved(problem, answer, steps, range(len(steps)))

    def variants_of(self, problem: Sets) -> list[str]:
        return [KINDS[problem.kind].variant]

    def split_key(self, problem: Sets) -> str:
        return problem.split_key()

    def word(self, problem: Sets, say: Say) -> str:
        where = "both sets" if len(problem.sets) == 2 else "every set"
        return say(PHRASES["intersection"], sets=problem.text(), items=KINDS[problem.kind].plural, where=where)


TASK = SetIntersection()
