"""Find one person's rank, seat or day from clues about the order.

The clues form a chain from the one person whose place is given to the one asked about. Many places go to people who
are never named, so that elimination does not cut the chain short.
"""

from collections.abc import Collection, Sequence
from typing import Any

from msgspec import Struct

from reasoning_core.core.draw import Draw
from reasoning_core.core.task import Solved, Spec
from reasoning_core.core.wordings import Say
from reasoning_core.kits.constraints.answers import Value
from reasoning_core.kits.constraints.clues import Clue
from reasoning_core.kits.constraints.ledger import PLACE_RULES
from reasoning_core.kits.constraints.puzzle import Puzzle, numbered
from reasoning_core.kits.constraints.sampler import FORMS, clue_about, clues_used, pin_down
from reasoning_core.kits.constraints.solver import Solver
from reasoning_core.kits.names.people import FIRST_NAMES
from reasoning_core.tasks.constraints.puzzles import PHRASES, PuzzleTask, form_of, proved, read_stories

VARIANTS = ("ranks", "seats", "schedules")
TIE_BREAKS = ("after", "after", "between", "between", "not_next")
FILLER = "in on at place position rank seat day slot number no. finished came sits sat goes"


class Setting(Struct):
    variant: str
    opening: str
    question: str
    sentences: str
    verb: str = ""


class Sentences(Struct):
    place: str
    unit: str
    clues: dict[str, list[str]]
    is_round: bool = False


class Stories(Struct):
    settings: dict[str, Setting]
    sentences: dict[str, Sentences]


STORIES = read_stories("orders.toml", Stories)


def key_of(size: int, places: Sequence[int], asked: int) -> str:
    return f"{size}:{sorted(places)}:{places[asked]}"


def draw_places(draw: Draw, size: int, chain: int, parents: Sequence[int], is_round: bool) -> list[int]:
    """Each person is near their parent. The chain is walked backwards, so that its end is anywhere alike."""
    free, reach = list(range(size)), max(6, size // 4)

    def take_near(place: int) -> int:
        def distance(other: int) -> int:
            return min(abs(other - place), size - abs(other - place)) if is_round else abs(other - place)

        taken = draw.choice([other for other in free if distance(other) <= reach] or free)
        free.remove(taken)
        return taken

    places = [free.pop(draw.below(size))]
    while len(places) < chain:
        places.insert(0, take_near(places[0]))
    for parent in parents[chain:]:
        places.append(take_near(places[parent]))
    return places


def draw_clues(draw: Draw, size: int, places: Sequence[int], parents: Sequence[int], is_round: bool) -> list[Clue]:
    """Each person is tied to their parent by a distance. Looser clues settle the direction, for one or two at once."""
    people = range(len(places))
    solver = Solver(len(places), size, [people], [Clue("at", (0,), (places[0],), draw.below(FORMS))])
    batch: list[int] = []

    def tie_break(person: int) -> Clue:
        others = [other for other in range(batch[-1] + 1) if other != person]
        relation = draw.choice(TIE_BREAKS[:2] if is_round or len(others) < 2 else TIE_BREAKS)
        named = [*draw.sample(others, 2 if relation == "between" else 1), person]
        if relation == "between":
            middle = sorted(named, key=places.__getitem__)[1]
            named.sort(key=lambda one: one == middle)
        return clue_about(draw, relation, named, places, size)

    for person in people[1:]:
        relation = "round_" * is_round + ("offset" if draw.chance(0.25) else "distance")
        solver.add(clue_about(draw, relation, (parents[person], person), places, size))
        batch.append(person)
        if len(batch) > 1 or person == people[-1] or draw.chance(0.6):
            pin_down(draw, solver, batch, places, tie_break)
            batch.clear()
    return clues_used(solver)


def sentence(puzzle: Puzzle, clue: Clue, setting: Setting) -> str:
    sentences = STORIES.sentences[setting.sentences]
    *others, subject = [puzzle.names[person] for person in clue.variables]
    number = clue.numbers[0] + (clue.relation == "at") if clue.numbers else 0
    forms = sentences.clues[f"{clue.relation}_1" if number == 1 and others else clue.relation]
    between = f"{number - 1} {sentences.unit}{'s' * (number != 2)}"
    return form_of(clue, forms).format(*others, x=subject, n=number, between=between, verb=setting.verb)


class Ordering(PuzzleTask):
    spec = Spec(
        name="ordering",
        version=1,
        golden="d754a889167f45f8",
        summary="Find one person's rank, seat or day from clues about the order.",
        level_changes="More places, and a longer chain of clues from the given place to the one asked for.",
        grading="The place's number, as a numeral, a word or an ordinal.",
        trace_shows="That the clues force the answer, by narrowing each person's places.",
        auditor="reasoning_core.audit.constraints:ordering",
        audited_by="Z3",
        probes="reasoning_core.probes.constraints:ORDERING",
        variants=VARIANTS,
        max_level=20,
        slow=True,
    )
    answer_type = Value(FILLER.split())
    trace_rules = PLACE_RULES

    def sample(self, draw: Draw) -> Solved[Puzzle, Any]:
        variant = draw.pick(*VARIANTS)
        setting = draw.choice([name for name, setting in STORIES.settings.items() if setting.variant == variant])
        sentences = STORIES.sentences[STORIES.settings[setting].sentences]
        chain = draw.whole(5 + 2.2 * draw.level)
        people = chain + draw.whole(1 + 0.2 * draw.level)
        # In a crowded row, taken places and the two ends would settle most directions without the looser clues.
        size = people + draw.whole(11 + min(2.6 * draw.level, 12 + 0.2 * draw.level)) + draw.below(4)
        parents = [person - 1 if person < chain else draw.below(person) for person in range(people)]
        places = draw.in_split(
            lambda: draw_places(draw, size, chain, parents, sentences.is_round),
            lambda places: key_of(size, places, chain - 1),
        )
        clues = tuple(draw.shuffled(draw_clues(draw, size, places, parents, sentences.is_round)))
        names, groups = tuple(draw.sample(FIRST_NAMES, people)), (tuple(range(people)),)
        return proved(Puzzle(names, size, clues, chain - 1, groups, place=sentences.place, setting=setting))

    def split_key(self, problem: Puzzle) -> str:
        places = [domain.bit_length() - 1 for domain in Solver.of(problem).solve()]
        return key_of(problem.size, places, problem.asked)

    def variants_of(self, problem: Puzzle) -> Collection[str]:
        return (STORIES.settings[problem.setting].variant,)

    def word(self, problem: Puzzle, say: Say) -> str:
        setting = STORIES.settings[problem.setting]
        return say(
            PHRASES["order"],
            opening=setting.opening.format(size=problem.size),
            clues=numbered([sentence(problem, clue, setting) for clue in problem.clues]),
            question=setting.question.format(name=problem.names[problem.asked]),
        )


TASK = Ordering()
