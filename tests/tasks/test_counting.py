from itertools import combinations, pairwise, permutations, product

import pytest

from reasoning_core.core.grader import Grader
from reasoning_core.core.trace_check import check_reply
from reasoning_core.generation import Source
from reasoning_core.tasks.quantities.counting import TASK
from reasoning_core.tasks.quantities.counting_problems import (
    END_RULES,
    PLAIN_RULES,
    SPREAD_RULES,
    Colouring,
    Count,
    Lineup,
    Neighbours,
    Party,
    Quota,
    Selection,
)
from reasoning_core.tasks.quantities.counting_steps import count_lineups

LINEUP = Lineup(0, (Party("bakers", 2, "together", 0), Party("poets", 2, "free", 0), Party("nurses", 2, "apart", 0)))
SELECTION = Selection(0, 3, (Quota("bakers", 3, "odd", 1, 3, "", (), 0), Quota("poets", 4, "at_most", 0, 2, "", (), 0)))
ROW = Colouring(0, 3, ("red", "blue"), (Neighbours(0, 0, True, 0),), ())


def report(things, answer, *lines):
    return check_reply(Grader(TASK, Count(things), answer), "\n".join([*lines, f"Answer: {answer}"]))


def solved(variant, count):
    return [(one.problem.things, int(one.answer)) for one in map(Source(TASK, variant=variant).solve, range(count))]


def test_sequences_agree_with_enumeration():
    for row, answer in solved("sequences", 15):
        barred = {(rule.first, rule.second) for rule in row.neighbours}
        barred |= {(rule.second, rule.first) for rule in row.neighbours if rule.either_order}
        assert answer == sum(
            barred.isdisjoint(pairwise(colours))
            and all((colours[rule.place - 1] == rule.colour) == rule.has for rule in row.places)
            for colours in product(range(len(row.colours)), repeat=row.length)
        )


def allowed(group, chosen):
    parity = {"odd": len(chosen) % 2 == 1, "even": len(chosen) % 2 == 0}.get(group.rule, True)
    first, second = 0 in chosen, 1 in chosen
    tie = {"": True, "required": first, "rivals": not (first and second), "partners": first == second}[group.tie]
    return group.least <= len(chosen) <= group.most and parity and tie


def test_selections_agree_with_enumeration():
    for selection, answer in solved("selections", 25):
        sizes = [
            [n for n in range(g.size + 1) for chosen in combinations(range(g.size), n) if allowed(g, chosen)]
            for g in selection.groups
        ]
        assert answer == sum(sum(taken) == selection.size for taken in product(*sizes))


def keeps(rule, places, length):
    """`places` are those of the group's people, from the shortest to the tallest."""
    ranked, joined = sorted(places), max(places) - min(places) < len(places)
    return {
        "free": True,
        "together": joined,
        "block": joined and ranked == list(places),
        "ordered": ranked == list(places),
        "led": ranked[0] == places[-1],
        "apart": all(second - first > 1 for first, second in pairwise(ranked)),
        "split": not joined,
        "inside": ranked[0] > 0 and ranked[-1] < length - 1,
        "front": joined and ranked[0] == 0,
        "back": joined and ranked[-1] == length - 1,
        "ends": ranked == [0, length - 1],
    }[rule]


@pytest.mark.parametrize("middle", [*PLAIN_RULES, *SPREAD_RULES])
def test_lineups_agree_with_enumeration(middle):
    for plain, last in zip(
        PLAIN_RULES, ("together", *(("free",) * 3 if middle == "inside" else END_RULES), "led"), strict=True
    ):
        groups = (Party("bakers", 2, last, 0), Party("poets", 3, middle, 0), Party("nurses", 2, plain, 0))
        orders = [order for order in permutations(range(7)) if order[0] < order[1] or last == "led"]
        count = sum(keeps(last, o[:2], 7) and keeps(middle, o[2:5], 7) and keeps(plain, o[5:], 7) for o in orders)
        assert count_lineups(Lineup(0, groups))[-1].value == count * (1 if last == "led" else 2)


def test_groups_may_join_in_any_order():
    lines = ["Lining up the poets: 2! = 2", "Lining up the poets and bakers: 2 * 3 * 2! = 12"]
    assert report(LINEUP, "144", *lines, "Lining up the nurses, poets, bakers: 12 * P(4, 2) = 144").sound
    assert report(LINEUP, "144", lines[1]).steps[0].skips


def test_selections_and_rows_by_hand():
    parts = [f"Choosing {text}" for text in ("0 from the poets: 1", "2 from the poets: C(4, 2) = 6")]
    parts += [f"Choosing {text}" for text in ("1 from the bakers: 3", "3 from the bakers: 1")]
    whole = "Choosing 3 from the poets and bakers: 6 * 3 + 1 * 1 = 19"
    assert report(SELECTION, "19", *parts, whole).sound
    assert report(SELECTION, "19", *parts[1:], whole).steps[3].skips
    ends = [
        "2, ending in red: 1",
        "2, ending in blue: 2",
        "3, ending in red: 2",
        "3, ending in blue: 1 + 2 = 3",
        "3: 5",
    ]
    assert report(ROW, "5", *[f"Ways for the first {text}" for text in ends]).sound


@pytest.mark.parametrize(
    ("things", "line"),
    [
        (LINEUP, "Lining up the poets: 3! = 2"),
        (SELECTION, "Choosing 2 from the bakers: 3"),
        (ROW, "First 2, in all: 4"),
    ],
)
def test_a_false_line(things, line):
    step = report(things, "1", line).steps[0]
    assert step.verdict == "invalid" and not step.skips


def test_spellings():
    grader = Grader(TASK, Count(LINEUP), "17280")
    assert all(grader.grade(reply).correct for reply in ("17,280", "17280 ways", "48 * 360 = 17280"))
    assert not grader.grade("17281 ways").correct
