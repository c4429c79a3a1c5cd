"""Find an exact chance after several random stages with an urn, dice or cards, or say which event is likelier."""

import re
from itertools import accumulate, combinations_with_replacement, product
from typing import Any

from msgspec.structs import asdict, replace

from reasoning_core.core.answer_types import AnswerType, Label, Number
from reasoning_core.core.answers import unwrap, without_latex
from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.names.inflection import with_article
from reasoning_core.kits.names.people import FIRST_NAMES
from reasoning_core.tasks.quantities.chances import (
    CARDS,
    CONDITIONAL,
    DICE,
    EXACT,
    LIKELIER,
    QUESTIONS,
    SETTINGS,
    URNS,
    Chances,
    Event,
    Experiment,
    Handling,
    Outcome,
    Roll,
    Stage,
    Taking,
)
from reasoning_core.tasks.quantities.facts import ChanceFacts
from reasoning_core.tasks.quantities.probability_steps import (
    Chance,
    Compared,
    Given,
    KnownChances,
    derivation,
    show_bounds,
)
from reasoning_core.tasks.quantities.sentences import FORMS, counted, told

PHRASES = read_phrases(__file__, "probability.toml")
VESSELS, ITEMS, COLOURS, SUITS = (PHRASES[name].wordings for name in ("vessels", "items", "colours", "suits"))
SIDES = (4, 6, 6, 8, 10, 12)
LEAST_KEPT = 3
"""Things are removed by choice only while an urn or a hand keeps this many."""
RAREST = 12
"""An event to compare happens at least once in this many runs."""
_DRESSED_LETTER = re.compile(
    r"\A(?:(?:event|bet|outcome) )?\(?([ab])(?:\)|(?: is (?:likelier|more likely))?(?= *(?:\Z|[.,:(])))", re.IGNORECASE
)


def _roll(draw: Draw, highest_score: int, dependent: bool) -> Roll:
    action = "beat" if dependent else draw.choice(("high", "low", "multiple", "beat", "either", "total"))
    sides = draw.choice(SIDES)
    target = draw.between(2, sides - 1)
    if action == "beat":
        sides, target = draw.choice([more for more in SIDES if more > highest_score] or [20]), 0
    elif action == "multiple":
        target = draw.between(2, max(sides // 2, 3))
    elif action in ("either", "total"):
        sides = draw.choice((4, 6))
        target = draw.between(3, sides) if action == "either" else draw.between(4, 2 * sides - 2)
    return Roll(action, sides, target, draw.between(1, 2), draw.chance(0.3), draw.below(FORMS))


def _draw_from(draw: Draw, setting: str, held: int, dependent: bool) -> Stage:
    amount, form = draw.between(1, 2), draw.below(FORMS)
    if dependent and setting == CARDS:
        return Handling("remove", amount if held - amount >= LEAST_KEPT else 1, form)
    if held - amount >= LEAST_KEPT and draw.chance(0.3):
        return Handling("remove", amount, form)
    if setting == URNS:
        action = draw.choice(("same", "same", "opposite", "opposite", "swap"))
        return Handling(action, 1 if action == "swap" else amount, form)
    action = draw.choice(("take", "take", "prefer"))
    return Taking(action, amount if action == "take" else 1, draw.between(2, 6), draw.between(2, 6), form)


def _experiment(draw: Draw) -> Experiment:
    """An experiment that has no events yet."""
    setting, asks, _ = draw.label.split()
    setting, asks = draw.asked(*SETTINGS) or setting, draw.asked(*QUESTIONS) or asks
    # An urn that starts even would stay symmetric, and make 1/2 a common answer.
    start, others = (
        (draw.below(4), 0) if setting == DICE else draw.sample(range(2, 8) if setting == URNS else range(1, 5), 2)
    )
    stages: list[Stage] = []
    size = start + others
    count = draw.whole(3.3 + 0.8 * draw.level)
    # The chances of one late stage always depend on what came before, so the stages are never independent.
    late = draw.between(count // 2, count - 1)
    for place in range(count):
        stage = _roll(draw, size, place == late) if setting == DICE else _draw_from(draw, setting, size, place == late)
        size += stage.gain if isinstance(stage, Roll) else stage.growth
        stages.append(stage)
    kinds = () if setting == DICE else tuple(draw.sample(SUITS if setting == CARDS else COLOURS, 2))
    vessel, item = (draw.choice(VESSELS), draw.choice(ITEMS)) if setting == URNS else ("", "")
    return Experiment(setting, asks, start, others, tuple(stages), (), draw.choice(FIRST_NAMES), kinds, vessel, item)


def _key(problem: Experiment) -> str:
    """The same when stages change places, or the two colours or suits their parts."""
    stages = []
    for stage in problem.stages:
        numbers = [value for name, value in asdict(stage).items() if name not in ("action", "form")]
        stages.append((stage.action, sorted(numbers)))
    return f"{problem.setting} {sorted((problem.start, problem.others))} {sorted(stages)}"


def _event(stage: int, values: list[int], first: int, last: int) -> Event:
    """The event that the number is one of `values[first:last + 1]`."""
    if first == last:
        return Event(stage, values[first], values[last])
    return Event(stage, values[first] if first else None, values[last] if last < len(values) - 1 else None)


def _any_event(draw: Draw, chances: Chances, stage: int, least_values: int = 1) -> Event:
    """An event that is not certain. A single value is never an extreme, to which only one run may lead."""
    values = list(chances.weights(stage))
    if len(values) < 3:
        raise Reject("the stages leave too few outcomes")
    middle = draw.between(1, len(values) - 2)
    spans = [(0, middle), (middle, len(values) - 1), (middle, middle), (middle, middle + 1)]
    return _event(
        stage, values, *draw.choice([(first, last) for first, last in spans if last - first + 1 >= least_values])
    )


def _conditional(draw: Draw, chances: Chances, stages: int) -> tuple[Event, Event]:
    # A condition on the past allows several values, or the stages before it would not matter.
    looks_back = draw.chance(0.5)
    earlier = _any_event(draw, chances, draw.between(2, stages - 1), 1 if looks_back else 2)
    final = _any_event(draw, chances, stages)
    both, alone = chances.of(Outcome(final, earlier)), [chances.of(Outcome(event)) for event in (earlier, final)]
    if both in (0, *alone, alone[0] * alone[1]):
        raise Reject("the condition settles the matter, or has no bearing on it")
    return (earlier, final) if looks_back else (final, earlier)


def _rivals(draw: Draw, chances: Chances, stages: int, letter: str) -> tuple[Event, Event]:
    """Two events that exclude each other and are almost as likely, so that no estimate tells which is ahead."""
    weights = chances.weights(stages)
    values, totals = list(weights), list(accumulate(weights.values(), initial=0))
    spans = sorted(
        (weight, first, last)
        for first, last in combinations_with_replacement(range(len(values)), 2)
        if totals[-1] <= RAREST * (weight := totals[last + 1] - totals[first]) and 5 * weight <= 3 * totals[-1]
    )
    # The chances differ by at most one part in this many.
    level = min(draw.level, 5)
    closeness = int(12 + 12 * level * level)
    pairs = []
    for place, (weight, first, last) in enumerate(spans):
        for more, other_first, other_last in spans[place + 1 :]:
            if (more - weight) * closeness > weight:
                break
            if more > weight and (last < other_first or other_last < first):
                pairs.append((_event(stages, values, other_first, other_last), _event(stages, values, first, last)))
    if not pairs:
        raise Reject("no two events are close")
    likelier, other = draw.choice(pairs)
    return (likelier, other) if letter == "A" else (other, likelier)


def _word_stage(problem: Experiment, stage: Stage) -> str:
    person = problem.person
    if isinstance(stage, Roll):
        test = told(PHRASES[stage.action], stage.form, person=person, sides=stage.sides, target=stage.target)
        result = PHRASES["gain_or_lose" if stage.costs else "gain"]
        return f"{test} {told(result, stage.form // 3, person=person, points=counted(stage.gain, 'point'))}"
    if isinstance(stage, Taking):
        pile = f"{counted(stage.marked, problem.kinds[0])} and {counted(stage.others, problem.kinds[1])}"
        fields = {"pile": pile, "suit": with_article(problem.kinds[0]), "cards": counted(stage.amount, "card")}
        return told(PHRASES[stage.action], stage.form, person=person, **fields)
    if problem.setting == CARDS:
        return told(PHRASES["discard"], stage.form, person=person, cards=counted(stage.amount, "card"))
    fields = {"vessel": problem.vessel, "item": problem.item, "items": counted(stage.amount, problem.item)}
    return told(PHRASES[stage.action], stage.form, person=person, **fields)


def _word_event(problem: Experiment, event: Event) -> str:
    holder = {URNS: f"the {problem.vessel} holds", DICE: f"{problem.person} has", CARDS: f"{problem.person} holds"}
    noun = "point" if problem.setting == DICE else f"{problem.kinds[0]} {problem.item}".strip()
    plural = "" if (event.least if event.most is None else event.most) == 1 else "s"
    when = "at the end" if event.stage == len(problem.stages) else f"just after step {event.stage}"
    return f"{holder[problem.setting]} {show_bounds(event, 'exactly ')} {noun}{plural} {when}"


class EventLetter(Label):
    def read(self, problem: Any, text: str) -> str:
        return super().read(problem, _DRESSED_LETTER.sub(r"\1:", without_latex(unwrap(text))))


LETTER = EventLetter("A", "B")


class Probability(Task[Experiment, Any, Kind]):
    spec = Spec(
        name="probability",
        version=1,
        golden="4a480d31c83f7c32",
        summary="Find an exact chance after several stages with an urn, dice or cards, or the likelier of two events.",
        level_changes="More stages, and up to level 5 a closer race between the events that are compared.",
        grading="Any spelling of the exact value, or the event's letter. A rounded value earns nothing.",
        trace_shows="The chance of each value that matters after each stage.",
        auditor="reasoning_core.audit.probability:probability",
        audited_by="enumeration",
        probes="reasoning_core.probes.probability:PROBABILITY",
        variants=(*SETTINGS, *QUESTIONS),
        # The kinds of row differ much in depth, so their shares are kept even too.
        labels=tuple(map(" ".join, product(SETTINGS, QUESTIONS, "AB"))),
        max_level=20,
    )
    problem_type = Experiment
    answer_type = Number()
    trace_rules = Kinds(KnownChances, Chance, Given, Compared)

    def sample(self, draw: Draw) -> Solved[Experiment, Kind]:
        problem = draw.in_split(lambda: _experiment(draw), _key)
        chances, stages = Chances(problem.start, problem.others, problem.stages), len(problem.stages)
        events: tuple[Event, ...]
        if problem.asks == EXACT:
            events = (_any_event(draw, chances, stages),)
            answer = str(chances.of(Outcome(*events)))
        elif problem.asks == CONDITIONAL:
            events = _conditional(draw, chances, stages)
            answer = str(chances.of(Outcome.of_both(*events)) / chances.of(Outcome(events[1])))
        else:
            answer = draw.label.split()[-1]
            events = _rivals(draw, chances, stages, answer)
        problem = replace(problem, events=events)
        steps = derivation(problem, chances)
        return Solved(problem, answer, steps, rests_on=range(len(steps)))

    def split_key(self, problem: Experiment) -> str:
        return _key(problem)

    def variants_of(self, problem: Experiment) -> list[str]:
        return [problem.setting, problem.asks]

    def answer_type_of(self, problem: Experiment) -> AnswerType[Any]:
        return LETTER if problem.asks == LIKELIER else self.answer_type

    def facts(self, problem: Experiment) -> Facts:
        return ChanceFacts(problem)

    def word(self, problem: Experiment, say: Say) -> str:
        if problem.setting == DICE:
            contents = counted(problem.start, "point")
        else:
            nouns = [f"{kind} {problem.item}".strip() for kind in problem.kinds]
            contents = " and ".join(map(counted, (problem.start, problem.others), nouns))
        vessel = problem.vessel and with_article(problem.vessel)
        opening = say(PHRASES[problem.setting], person=problem.person, contents=contents, vessel=vessel)
        stages = [f"{number}. {_word_stage(problem, stage)}" for number, stage in enumerate(problem.stages, start=1)]
        first, second = (_word_event(problem, problem.events[place]) for place in (0, -1))
        return say(PHRASES[problem.asks], story="\n".join([opening, *stages]), first=first, second=second)


TASK = Probability()
