import re

import msgspec
import pytest
import sympy

import reasoning_core as rc
from reasoning_core.audit.word_problems import word_problem as audit
from reasoning_core.core.errors import Unreadable
from reasoning_core.generation import get_source
from reasoning_core.tasks.word_problems.english import Teller
from reasoning_core.tasks.word_problems.leeway import Leeway
from reasoning_core.tasks.word_problems.relations import Relation
from reasoning_core.tasks.word_problems.solving import solve, working
from reasoning_core.tasks.word_problems.story import CONVERSIONS, END, RATES, SETTINGS, Fact, Quantity, Story
from reasoning_core.tasks.word_problems.word_problem import TASK

MIA, TOM, ZOE = (Quantity((owner,), (0,)) for owner in range(3))
CAST = ["Mia", "Tom", "Zoe"]

# Mia picked 4 apples, Tom 12 and Zoe 9.
TOTAL = Story(
    "orchard",
    CAST,
    [MIA, TOM, ZOE, Quantity((0, 1), (0,))],
    [
        Fact("times", 1, (0,), top=3),
        Fact("more", 2, (0,), offset=5),
        Fact("given", 0, offset=4),
        Fact("sum", 3, (0, 1)),
    ],
    asked=3,
)
HISTORY = Story(
    "orchard",
    CAST,
    [MIA, Quantity((0,), (0,), "first"), Quantity((0,), (0,), END)],
    [Fact("given", 2, offset=10), Fact("fraction_lost", 2, (1,), 2, 3), Fact("lost", 1, (0,), offset=-5)],
    asked=0,
)
GAP = Story(
    "pantry",
    CAST,
    [MIA, Quantity((0,), (1,)), Quantity((0,), (0, 1), gap=True)],
    [Fact("given", 0, offset=9), Fact("given", 1, offset=2), Fact("gap", 0, (2, 1))],
    asked=2,
)
COST = Story(
    "stationery",
    CAST,
    [MIA, Quantity((0,), (0,), "price")],
    [Fact("given", 0, offset=4), Fact("each", 1, (0,), top=3)],
    asked=1,
)


def row_of(story):
    answer = str(solve(story).values[story.asked])
    return {"id": "", "task": "word_problem", "answer": answer, "instance": msgspec.json.encode(story).decode()}


def verdicts(story, *lines):
    return ["leap" if step.skips else step.verdict for step in rc.check_trace(row_of(story), "\n".join(lines)).steps]


def stories(level, count):
    source = get_source("word_problem", level, 0, "train")
    return [source.solve(index) for index in range(count)]


def test_a_story_is_told_in_the_order_of_its_facts():
    assert TASK.prompt(TOTAL) == (
        "It was harvest time at the orchard. Tom picked three times as many apples as Mia. Zoe picked 5 more apples "
        "than Mia. Mia picked 4 apples. How many apples did Mia and Tom pick altogether?"
    )


def test_changes_are_told_in_the_order_of_time():
    assert "Mia picked some apples, and later ate 5 apples and then ate a third of what was left." in TASK.prompt(
        HISTORY
    )
    assert solve(HISTORY).values == {0: 20, 1: 15, 2: 10}
    assert TASK.variants_of(HISTORY) == ["hidden_start"]
    assert TASK.variants_of(TOTAL) == TASK.variants_of(GAP) == ["result"]


@pytest.mark.parametrize(
    ("comparison", "mia", "tom"),
    [
        (Fact("fewer", 0, (1,), offset=-4), "(30 - 4) / 2", "(30 + 4) / 2"),
        (Fact("ratio", 0, (1,), 2, 3), "30 / (2 + 3) * 2", "30 / (2 + 3) * 3"),
    ],
)
def test_a_total_is_shared_out(comparison, mia, tom):
    facts = [Fact("given", 3, offset=30), Fact("sum", 3, (0, 1)), comparison]
    solution = solve(msgspec.structs.replace(TOTAL, facts=facts, asked=0))
    assert [working(solution.routes[place], solution.values) for place in (0, 1)] == [mia, tom]
    assert [solution.values[place] for place in (0, 1)] == [sympy.sympify(mia), sympy.sympify(tom)]


@pytest.mark.parametrize(
    ("story", "lines", "expected"),
    [
        (TOTAL, ["Tom picked 3 x 4 = 12 apples.", "So Tom and Mia together picked 12 + 4 = 16 apples"], ["valid"] * 2),
        (TOTAL, ["Mia picked 4 apples", "Zoe picked 9 apples"], ["valid"] * 2),
        (TOTAL, ["Tom picked 3 * 4 = 13 apples", "Tom picked 4 + 3 = 7 apples"], ["invalid"] * 2),
        (TOTAL, ["Mia and Tom picked 4 + 12 = 16 apples altogether", "Answer: 16"], ["leap", "valid"]),
        (TOTAL, ["Tom picked 5 + 7 = 12 apples"], ["leap"]),
        (TOTAL, ["Tom picked 12 pears"], ["unchecked"]),
        (HISTORY, ["Mia picked 15 + 5 = 20 apples"], ["leap"]),
        (HISTORY, ["After the first change, Mia had 10 * 1.5 = 15 apples", "Mia picked 20 apples"], ["valid"] * 2),
        (GAP, ["Mia bought 9 - 2 = 7 more kilograms of flour than of rice"], ["valid"]),
        (GAP, ["Mia bought 9 - 2 = 7 more kilograms of rice than of flour"], ["leap"]),
    ],
)
def test_lines_are_checked(story, lines, expected):
    assert verdicts(story, *lines) == expected


@pytest.mark.parametrize(
    ("story", "right", "wrong"),
    [
        (
            TOTAL,
            [
                "16 apples",
                "16.0",
                "**16** apples",
                "$16$ apples",
                r"16 \text{ apples}",
                "Mia and Tom picked 16 apples.",
            ],
            ["15 apples", "16 pears", "16 dozen", "16 or 12 apples", "1 and 6", "$16"],
        ),
        (GAP, ["7 kg", "7kg", "7 more kilograms", "9 - 2 = 7 kilograms of flour"], ["7 grams", "7 fewer kilograms"]),
        (COST, ["$12", r"\$12", "$12.00", "12 Dollars", r"$\$12$"], ["12 cents", "$1.20", "-$12"]),
    ],
)
def test_an_answer_may_carry_its_own_unit(story, right, wrong):
    scores = {text: rc.score_answer(f"<answer>{text}</answer>", row_of(story)) for text in right + wrong}
    assert scores == dict.fromkeys(right, 1) | dict.fromkeys(wrong, 0)


@pytest.mark.parametrize("level", [0, 5])
def test_the_facts_have_one_solution_and_it_is_ours(level):
    for solved in stories(level, 25):
        story = solved.problem
        unknowns = sympy.symbols(f"q:{len(story.quantities)}")
        equations = [
            (unknowns[fact.subject] - fact.offset) * fact.bottom - fact.top * sum(unknowns[at] for at in fact.sources)
            for fact in story.facts
        ]
        (exact,) = sympy.linsolve(equations, unknowns)
        assert exact[story.asked] == int(solved.answer)
        assert all(value.is_Integer and value >= 2 for value in exact)


@pytest.mark.parametrize("level", [0, 3, 20])
def test_amounts_are_sensible_and_each_has_words_of_its_own(level):
    for solved in stories(level, 20 if level == 20 else 150):
        story, teller = solved.problem, Teller(solved.problem)
        assert min(solve(story).values.values()) >= 2
        assert len(set(map(teller.claim, range(len(story.quantities))))) == len(story.quantities)
        assert len(solved.steps) < len(story.facts)
        assert not re.search(r"[{}]|None|  | [.,]", TASK.prompt(story))


def test_an_irrelevant_fact_changes_no_split():
    needed = [fact for fact in TOTAL.facts if fact.kind != "more"]
    assert TASK.split_key(msgspec.structs.replace(TOTAL, facts=needed)) == TASK.split_key(TOTAL)


def test_no_setting_has_two_measures_that_could_be_confused():
    assert len(SETTINGS) >= 40
    for name, setting in SETTINGS.items():
        units = [setting.unit.partition("/")[0], *(RATES[rate].unit for rate in setting.rates)]
        assert len(set(units)) == len(units), name
        assert not any({conversion.large, conversion.small} <= set(units) for conversion in CONVERSIONS), name
        assert setting.verb[0] not in setting.gains + setting.losses, name
        assert bool(setting.gains) == bool(setting.losses), name


def test_leeway_counts_the_values_that_stay_whole_and_sensible():
    # 12 may be anything from 2 to 40, and two thirds of it must be too: 3, 6, 9 or 15, 18 ... 39.
    left = Leeway(1, 10, 28).across(Relation("fraction", 2, 3, 0, 8, 12), True, range(2, 41))
    assert (left.stride, left.below, left.above) == (2, 3, 9)


def test_the_auditor_wants_a_forced_answer_and_a_clear_story():
    story = "It was harvest time at the orchard. {} How many apples did Mia pick?".format
    packed = "Mia filled 3 baskets with apples. Mia put all the apples into baskets, with 4 apples in each."
    assert audit(story(packed), "12")
    assert not audit(story(f"{packed} Mia picked 13 apples."), "12")
    assert not audit(story("Mia and Tom picked 24 apples altogether."), "12")
    with pytest.raises(Unreadable):
        audit(story(f"{packed} Mia picked some apples, and later ate 2 apples."), "12")
