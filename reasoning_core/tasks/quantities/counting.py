"""Count the colourings of a row, the selections from groups, or the orders of a line, that keep to sampled rules."""

from fractions import Fraction

from msgspec.structs import replace

from reasoning_core.core.answer_types import Number
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.task import Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.names.inflection import with_article, with_s
from reasoning_core.kits.names.people import FIRST_NAMES
from reasoning_core.kits.names.words import OCCUPATIONS
from reasoning_core.tasks.quantities.counting_problems import (
    END_RULES,
    PLAIN_RULES,
    SPREAD_RULES,
    Colouring,
    Count,
    Lineup,
    Neighbours,
    Party,
    Place,
    Quota,
    Selection,
)
from reasoning_core.tasks.quantities.counting_steps import (
    Chosen,
    Coloured,
    Counted,
    Counts,
    Lined,
    count_colourings,
    count_lineups,
    count_selections,
)
from reasoning_core.tasks.quantities.sentences import FORMS, joined, told

PHRASES = read_phrases(__file__, "counting.toml")
ITEMS, COLOURS, BODIES, OCCASIONS = (PHRASES[name].wordings for name in ("items", "colours", "bodies", "occasions"))
GROUPS = tuple(map(with_s, OCCUPATIONS))
VARIANT_OF = {Colouring: "sequences", Selection: "selections", Lineup: "lineups"}
PEOPLE_IN = {"": 0, "required": 1, "rivals": 2, "partners": 2}
TIES = tuple(PEOPLE_IN)
LEAST_ANSWER = 6


def _colouring(draw: Draw) -> Colouring:
    count, length = draw.whole(min(4 + 0.2 * draw.level, 6)), draw.whole(4.4 + 1.5 * draw.level)
    pairs = [(first, second) for first in range(count) for second in range(first, count)]
    neighbours = []
    for pair in draw.sample(pairs, count - 1 + draw.below(2) + draw.whole(min(0.2 * draw.level, 2))):
        first, second = pair[::-1] if draw.chance(0.5) else pair
        neighbours.append(Neighbours(first, second, first == second or draw.chance(0.3), draw.below(FORMS)))
    # Only an end is given its colour: elsewhere that would cut the row into two smaller problems.
    places = [
        Place(place, draw.below(count), place in (1, length) and draw.chance(0.3), draw.below(FORMS))
        for place in draw.sample(range(1, length + 1), draw.whole(2.5 + 0.4 * draw.level))
    ]
    colours = tuple(draw.sample(COLOURS, count))
    return Colouring(draw.below(len(ITEMS)), length, colours, tuple(neighbours), tuple(places))


def _quota(draw: Draw, name: str, tie: str, people: tuple[str, ...]) -> Quota:
    size, rule = draw.between(3, 6), draw.choice(("at_least", "at_most", "between", "odd", "even"))
    if rule == "between" and size > 3:
        least = draw.between(1, size - 3)
        most = least + 2
    elif rule in ("odd", "even"):
        least, most = int(rule == "odd"), size
    elif rule == "at_most":
        least, most = 0, draw.between(2, min(3, size - 1))
    else:
        rule, least, most = "at_least", max(size - draw.between(2, 3), 1), size
    return Quota(name, size, rule, least, most, tie, people, draw.below(FORMS))


def _selection(draw: Draw) -> Selection:
    names = draw.sample(GROUPS, draw.whole(3 + 0.7 * draw.level))
    ties = [draw.choice(TIES) for _ in names]
    people = iter(draw.sample(FIRST_NAMES, sum([PEOPLE_IN[tie] for tie in ties])))
    groups: list[Quota] = []
    size = 0
    for name, tie in zip(names, ties, strict=True):
        group = _quota(draw, name, tie, tuple([next(people) for _ in range(PEOPLE_IN[tie])]))
        if len(group.ways()) < 2:
            group = replace(group, rule="at_least", least=1, most=group.size)
        # Groups leave out their fewest and their most in turn, so that the total can be made up in many ways.
        sizes = list(group.ways())
        size += draw.choice(sizes[1:] if len(groups) % 2 else sizes[:-1])
        groups.append(group)
    return Selection(draw.below(len(BODIES)), size, tuple(groups))


def _lineup(draw: Draw) -> Lineup:
    count = draw.whole(4 + 0.5 * draw.level)
    rules = [draw.choice(SPREAD_RULES)] if draw.chance(min(0.7 + 0.06 * draw.level, 1)) else []
    if rules != ["inside"] and draw.chance(0.35):
        rules.append(draw.choice(END_RULES))
    rules += [draw.choice(PLAIN_RULES) for _ in range(count - len(rules))]
    groups = [
        Party(name, 2 if rule == "ends" else draw.between(2, 4), rule, draw.below(FORMS))
        for name, rule in zip(draw.sample(GROUPS, count), draw.shuffled(rules), strict=True)
    ]
    return Lineup(draw.below(len(OCCASIONS)), tuple(groups))


def _key(things: Colouring | Selection | Lineup) -> str:
    if isinstance(things, Lineup):
        # A line read from its other end is the same problem, and so is a pair that is split or apart, led or ordered.
        same = {"back": "front", "split": "apart", "led": "ordered"}
        return str(sorted([(same.get(group.rule, group.rule), group.size) for group in things.groups]))
    if isinstance(things, Selection):
        return f"{things.size} {sorted([(group.size, group.tie) for group in things.groups])}"
    before = things.predecessors()
    profiles = [
        (
            sorted((len(befores), sum([colour in others for others in before]))),
            colour in befores,
            sorted(
                [min(rule.place, things.length + 1 - rule.place) for rule in things.places if rule.colour == colour]
            ),
        )
        for colour, befores in enumerate(before)
    ]
    return f"{things.length} {sorted(profiles)}"


def _ordinal(place: int, length: int) -> str:
    if place in (1, length):
        return "first" if place == 1 else "last"
    return f"{place}{'th' if place // 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(place % 10, 'th')}"


def _word_colouring(row: Colouring, say: Say) -> str:
    item, colours, rules = ITEMS[row.setting], row.colours, []
    items = with_s(item)
    for rule in row.neighbours:
        phrase = "twice" if rule.first == rule.second else "beside" if rule.either_order else "after"
        first, second = colours[rule.first], colours[rule.second]
        one, other = with_article(f"{first} {item}"), with_article(f"{second} {item}")
        rules.append(told(PHRASES[phrase], rule.form, colour=first, one=one, other=other, item=item, items=items))
    for fixed in row.places:
        place = f"{_ordinal(fixed.place, row.length)} {item}"
        rules.append(
            told(PHRASES["has" if fixed.has else "lacks"], fixed.form, place=place, colour=colours[fixed.colour])
        )
    fields = {"item": item, "items": items, "length": row.length, "colours": joined(colours, "or")}
    return say(PHRASES["sequences"], rules=" ".join(rules), **fields)


def _word_selection(selection: Selection, say: Say) -> str:
    body, rules = BODIES[selection.setting], []
    for group in selection.groups:
        bounds = {"least": group.least, "most": group.most}
        rules.append(told(PHRASES[group.rule], group.form, body=body, group=group.name, **bounds))
        if group.tie:
            rules.append(told(PHRASES[group.tie], group.form // 4, group=group.name, people=joined(group.people)))
    pool = joined([f"{group.size} {group.name}" for group in selection.groups])
    fields = {"body": body, "a_body": with_article(body), "bodies": with_s(body), "size": selection.size}
    return say(PHRASES["selections"], pool=pool, rules=" ".join(rules), **fields)


def _word_lineup(lineup: Lineup, say: Say) -> str:
    rules = [told(PHRASES[group.rule], group.form, group=group.name) for group in lineup.groups]
    if any(group.rule in ("block", "ordered", "led") for group in lineup.groups):
        rules.append(say(PHRASES["heights"]))
    pool = joined([f"{group.size} {group.name}" for group in lineup.groups])
    return say(PHRASES["lineups"], pool=pool, occasion=OCCASIONS[lineup.setting], rules=" ".join(rules))


class Counting(Task[Count, Fraction, Counted]):
    spec = Spec(
        name="counting",
        version=1,
        golden="a349da6c6bf6f87b",
        summary="Count the colourings of a row, selections from groups or orders of a line that keep to some rules.",
        level_changes="A longer row with more rules, or more groups.",
        grading="The exact number, in any spelling.",
        trace_shows="The counts of ever larger parts of the problem.",
        auditor="reasoning_core.audit.counting:counting",
        audited_by="enumeration",
        probes="reasoning_core.probes.counting:COUNTING",
        variants=tuple(VARIANT_OF.values()),
        labels=tuple(VARIANT_OF.values()),
        max_level=20,
    )
    problem_type = Count
    answer_type = Number(
        unit=f"(?:different |possible )?(?:ways|orders|arrangements|line-?ups|lines|queues|rows|patterns|colou?rings"
        f"|selections|choices|{'|'.join(map(with_s, BODIES))})"
    )
    trace_rules = Kinds(Counts, Coloured, Chosen, Lined, max_line=1_000)

    def sample(self, draw: Draw) -> Solved[Count, Counted]:
        things: Colouring | Selection | Lineup
        match draw.variant or draw.label:
            case "sequences":
                steps = count_colourings(things := draw.in_split(lambda: _colouring(draw), _key))
            case "selections":
                steps = count_selections(things := draw.in_split(lambda: _selection(draw), _key))
            case _:
                steps = count_lineups(things := draw.in_split(lambda: _lineup(draw), _key))
        if steps[-1].value < LEAST_ANSWER:
            raise Reject("the rules leave next to nothing")
        return Solved(Count(things), str(steps[-1].value), steps, rests_on=range(len(steps)))

    def split_key(self, problem: Count) -> str:
        return _key(problem.things)

    def variants_of(self, problem: Count) -> list[str]:
        return [VARIANT_OF[type(problem.things)]]

    def word(self, problem: Count, say: Say) -> str:
        things = problem.things
        if isinstance(things, Colouring):
            return _word_colouring(things, say)
        return _word_selection(things, say) if isinstance(things, Selection) else _word_lineup(things, say)


TASK = Counting()
