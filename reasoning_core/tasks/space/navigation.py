"""Follow several walkers among landmarks, and say where one thing ends up from another."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple, get_args

from reasoning_core.core.answer_types import AnswerType, Number
from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.names.people import SHORT_NAMES
from reasoning_core.tasks.space.navigation_steps import RULES, solve
from reasoning_core.tasks.space.outing_facts import OutingFacts
from reasoning_core.tasks.space.stories import FORMS, STORIES
from reasoning_core.tasks.space.walks import COMPASS, OWN_WAYS, Action, Offset, Outing, Placement, Question, read_offset

PHRASES = read_phrases(__file__)
QUESTIONS: tuple[Question, ...] = get_args(Question)
SETTINGS = tuple(STORIES.settings)
LONGEST_MOVE = 9
WIDEST_GAP = 7
_UNIT = f"(?:{'|'.join(setting.unit for setting in STORIES.settings.values())}|meter|unit)s?"
_FILLER = re.compile(rf"\b(?:{_UNIT}|and|to|on|the|of|from|his|her|their|due|straight|directly)\b|[\"'()]")
_SYNONYMS = {"ahead": r"\b(?:forwards?|in front)\b", "behind": r"\bback(?:wards?)?\b"}
_SYNONYMS |= {way: rf"(?<![a-z]){way[0]}\b" for way in COMPASS}


class Whereabouts(AnswerType[Offset]):
    """Distances with directions, alone or in a sentence about the two things that were asked about."""

    def __init__(self, ways: tuple[str, ...]) -> None:
        self._ways = ways

    def read(self, problem: Outing, text: str) -> Offset:
        text = without_latex(unwrap(text)).lower()
        text = re.sub(rf"^(?:{problem.target.lower()}|it|he|she) (?:is|ends up) ", "", text)
        text = re.sub(rf"(?<= ){problem.origin.lower()}(?:'s)?\b", "", text)
        for way, pattern in _SYNONYMS.items():
            text = re.sub(pattern, f" {way}", text)
        return read_offset(_FILLER.sub(" ", text), self._ways)


ANSWER_TYPES: dict[Question, AnswerType[Any]] = {
    "compass": Whereabouts(COMPASS),
    "viewpoint": Whereabouts(OWN_WAYS),
    "taxicab": Number(f"{_UNIT}(?: apart| away)?"),
}


class Distances(NamedTuple):
    """All the numbers of a story."""

    gaps: list[Offset]
    lengths: list[int]


def _key(gaps: Iterable[Offset], lengths: Iterable[int]) -> str:
    """The same for a story that is turned or mirrored, too."""
    return f"{sorted([sorted((abs(east), abs(north))) for east, north in gaps])}{sorted(lengths)}"


def _distances(draw: Draw, gaps: int, moves: int) -> Distances:
    def gap() -> Offset:
        along, across = draw.between(1, WIDEST_GAP) * draw.choice((-1, 1)), draw.between(-WIDEST_GAP, WIDEST_GAP)
        return Offset(along, across) if draw.chance(0.5) else Offset(across, along)

    return Distances([gap() for _ in range(gaps)], [draw.between(1, LONGEST_MOVE) for _ in range(moves)])


def _leg(draw: Draw, walker: str, walkers: list[str], length: int) -> list[Action]:
    """One move, mostly after a turn that decides where it leads."""
    if draw.chance(0.1):
        return [Action(walker, "travel", draw.below(4), length, form=draw.below(FORMS))]
    move = Action(walker, "walk", draw.choice((0, 0, 0, 1, 2, 3)), length, form=draw.below(FORMS))
    if draw.chance(0.15):
        return [move]
    if len(walkers) > 1 and draw.chance(0.2):
        model = draw.choice([other for other in walkers if other != walker])
        return [Action(walker, "copy", draw.choice((0, 2)), model=model, form=draw.below(FORMS)), move]
    return [Action(walker, "turn", draw.choice((1, 1, 2, 3, 3)), form=draw.below(FORMS)), move]


def _amount(size: int, unit: str) -> str:
    return f"1 {unit}" if size == 1 else f"{size} {unit}s"


def _placement_text(one: Placement, outing: Outing, unit: str) -> str:
    offset = " and ".join([f"{_amount(size, unit)} {way}" for size, way in one.offset.parts()])
    where = f"{offset} of {one.anchor}" if offset else f"at {one.anchor}"
    if (heading := outing.headings.get(one.thing)) is not None:
        return STORIES.walks["start"][one.form].format(walker=one.thing, where=where, heading=COMPASS[heading])
    text = STORIES.walks["landmark"][one.form].format(thing=one.thing, where=where)
    return text[0].upper() + text[1:]


def _action_text(action: Action, unit: str) -> str:
    name = "travel" if action.kind == "travel" else f"{action.kind}_{OWN_WAYS[action.direction]}"
    return STORIES.walks[name][action.form].format(
        walker=action.walker, model=action.model, length=_amount(action.length, unit), way=COMPASS[action.direction]
    )


class Navigation(Task[Outing, Any, Kind]):
    spec = Spec(
        name="navigation",
        version=1,
        golden="a2d1fbee753c97bf",
        summary="Follow turns and moves among landmarks, and say where one thing ends up from another.",
        level_changes="More turns and moves, more walkers, and a longer chain of landmarks.",
        grading="The distances with their directions, in either order, or the number.",
        trace_shows="The offset at the start, each turn and move that matters, and the offset at the end.",
        auditor="reasoning_core.audit.space:navigation",
        audited_by="Z3",
        probes="reasoning_core.probes.space:NAVIGATION",
        variants=QUESTIONS,
        max_level=20,
        max_answer=200,
    )
    problem_type = Outing
    trace_rules = RULES

    def sample(self, draw: Draw) -> Solved[Outing, Kind]:
        level, question, setting = draw.level, draw.pick(*QUESTIONS), draw.choice(SETTINGS)
        between, aside = draw.whole(1.2 + 0.4 * level), draw.whole(0.3 + 0.2 * level)
        legs, idle_legs = draw.whole(2.3 + 2 * level), draw.whole(0.4 + 0.6 * level)
        bystanders = min(idle_legs, 1 + int(level // 6))
        gaps, lengths = draw.in_split(
            lambda: _distances(draw, between + 1 + aside + bystanders, legs + idle_legs), lambda drawn: _key(*drawn)
        )
        landmarks = [f"the {noun}" for noun in draw.sample(STORIES.settings[setting].landmarks, between + aside + 1)]
        walkers = draw.sample(SHORT_NAMES, bystanders + (2 if draw.chance(0.7) else 1))
        followed = walkers[bystanders:]
        origin, target = followed[0], followed[1] if followed[1:] else landmarks.pop()
        route = landmarks[:between]
        ties = [(origin, route[0]), (target, route[-1]), *[draw.shuffled(pair) for pair in pairwise(route)]]
        for place in range(between, between + aside):
            ties.append(draw.shuffled((landmarks[place], landmarks[draw.below(place)])))
        ties += [(walker, landmarks[draw.below(between + aside)]) for walker in walkers[:bystanders]]
        placements = [
            Placement(thing, anchor, gap, draw.below(FORMS)) for (thing, anchor), gap in zip(ties, gaps, strict=True)
        ]
        movers = [followed[leg % len(followed)] for leg in range(legs)]
        movers += [walkers[leg % bystanders] for leg in range(idle_legs)]
        actions = [
            action
            for walker, length in zip(draw.shuffled(movers), lengths, strict=True)
            for action in _leg(draw, walker, walkers, length)
        ]
        if question != "viewpoint" and draw.chance(0.5):
            origin, target = target, origin
        headings = {walker: draw.below(4) for walker in sorted(walkers)}
        solved = solve(
            Outing(setting, tuple(draw.shuffled(placements)), headings, tuple(actions), question, target, origin)
        )
        if solved.answer.startswith("0"):
            raise Reject("the two end in one place")
        return solved

    def split_key(self, problem: Outing) -> str:
        return _key([one.offset for one in problem.placements], [one.length for one in problem.actions if one.moves])

    def facts(self, problem: Outing) -> Facts:
        return OutingFacts(problem)

    def word(self, problem: Outing, say: Say) -> str:
        setting = STORIES.settings[problem.setting]
        unit = setting.unit
        return say(
            PHRASES["outing"],
            scene=setting.scene,
            layout=" ".join([_placement_text(one, problem, unit) for one in problem.placements]),
            actions="\n".join(
                [f"{number}. {_action_text(one, unit)}" for number, one in enumerate(problem.actions, 1)]
            ),
            question=say(PHRASES[problem.question], target=problem.target, origin=problem.origin, units=f"{unit}s"),
        )

    def variants_of(self, problem: Outing) -> list[str]:
        return [problem.question]

    def answer_type_of(self, problem: Outing) -> AnswerType[Any]:
        return ANSWER_TYPES[problem.question]


TASK = Navigation()
