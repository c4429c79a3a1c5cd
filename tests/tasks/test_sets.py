from collections import Counter
from datetime import date, timedelta

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.audit import sets as audit
from reasoning_core.core.rng import Rng
from reasoning_core.generation import get_source
from reasoning_core.kits.items.kinds import KINDS
from reasoning_core.registry import get_task
from reasoning_core.tasks.sets.count_elements import Entries
from reasoning_core.tasks.sets.membership import Sets
from reasoning_core.tasks.sets.set_equality import respelt, spelt
from reasoning_core.tasks.sets.set_missing_element import Terms


def row_of(task, problem, answer):
    instance = msgspec.json.encode(problem).decode()
    return {"task": task, "instance": instance, "answer": answer, "prompt": get_task(task).prompt(problem)}


NUMBERS = row_of("set_intersection", Sets("numbers", [["3", "7", "9", "1"], ["9", "4", "3"]]), "3, 9")
WORDS = row_of(
    "set_intersection",
    Sets("words", [["two hundred", "six", "two hundred twenty-one"], ["two hundred twenty-one", "ten", "two hundred"]]),
    "two hundred, two hundred twenty-one",
)
DISJOINT = row_of("set_intersection", Sets("a_to_e", [["abcde"], ["abcdd"]]), "none")
LEAP_DAY = row_of(
    "set_missing_element",
    Terms("dates", 1, ["1 March 2000", "27 February 2000", "28 February 2000"]),
    "29 February 2000",
)
GAP = row_of("set_missing_element", Terms("numbers", 2, ["1003", "997", "999"]), "1001")
CARRY = row_of("set_missing_element", Terms("a_to_e", 1, ["aaabb", "aaaae"]), "aaaba")
COUNT = row_of("count_elements", Entries("numbers", ["12", "112", "12", "21"] * 3, "12"), "6")
EQUAL = row_of("set_equality", Sets("numbers", [["1", "2", "1"], ["2", "2", "1"]]), "yes")
UNEQUAL = row_of("set_equality", Sets("numbers", [["1", "2"], ["3", "1"]]), "no")


def verdicts(row, *lines):
    return ["skips" if step.skips else step.verdict for step in rc.check_trace(row, "\n".join(lines)).steps]


@pytest.mark.parametrize("kind", KINDS)
def test_each_text_reads_back_as_its_place(kind):
    texts = KINDS[kind].texts
    assert KINDS[kind].values(", ".join(texts)) == list(range(len(texts)))


def test_the_tables_hold_what_they_should():
    days = [date(1970, 1, 1) + timedelta(day) for day in range(len(KINDS["dates"].texts))]
    assert KINDS["iso_dates"].texts == [day.isoformat() for day in days]
    assert KINDS["words"].texts[9_040] == "nine thousand forty"
    assert KINDS["words"].texts[1_319] == "one thousand three hundred nineteen"


@pytest.mark.parametrize("row", [NUMBERS, WORDS, DISJOINT, LEAP_DAY, GAP, CARRY, COUNT, EQUAL, UNEQUAL])
def test_the_auditors_agree_with_cases_worked_by_hand(row):
    auditor = getattr(audit, row["task"])
    assert auditor(row["prompt"], row["answer"])
    assert not any(auditor(row["prompt"], wrong) for wrong in ("", "3", "1005", "995", "2 March 2000", "aaabc"))


@pytest.mark.parametrize(
    ("row", "reply", "score"),
    [
        (NUMBERS, r"$\{9, 3\}$", 1),
        (NUMBERS, "3 and 9", 1),
        (NUMBERS, "3 or 9", 0),
        (NUMBERS, "3, 9, 4", 0),
        (WORDS, "Two hundred and twenty one, two hundred", 1),
        (WORDS, "two hundred and two hundred twenty-one", 1),
        (WORDS, "221, 200", 1),
        (WORDS, "two hundred twenty-one", 0),
        (DISJOINT, "∅", 1),
        (DISJOINT, "{}", 1),
        (DISJOINT, "abcde", 0),
        (LEAP_DAY, "February 29th, 2000", 1),
        (LEAP_DAY, "2000-02-29", 1),
        (LEAP_DAY, "29 Feb 2000.", 1),
        (LEAP_DAY, "30 February 2000", 0),
        (LEAP_DAY, "29 February 2000 or 1 March 2000", 0),
        (GAP, "1,001", 1),
        (GAP, "1001, 1005", 0),
        (CARRY, '"AAABA"', 1),
        (COUNT, "6 times", 1),
        (COUNT, "6 or 7", 0),
        (EQUAL, "True", 1),
        (UNEQUAL, "No, they differ.", 1),
        (UNEQUAL, "equal", 0),
    ],
)
def test_grading(row, reply, score):
    assert rc.score_answer(reply, row) == score


def test_partial_credit_starts_above_a_copied_set():
    row = row_of("set_intersection", Sets("numbers", [list("123456"), list("123789")]), "1, 2, 3")
    assert rc.score_answer("1, 2, 3, 4, 5, 6", row, partial=True) == 0
    assert rc.score_answer("1, 2, 3, 4", row, partial=True) == pytest.approx(0.5)


def test_any_one_set_may_be_gone_through():
    common = ["3 is in both", "9 is in every set"]
    assert rc.check_trace(NUMBERS, "\n".join([*common, "7 is not in B", "1 is not in B", "Answer: 9, 3"])).sound
    assert rc.check_trace(NUMBERS, "\n".join([*common, "4 is not in A", "Answer: 9, 3"])).sound
    assert verdicts(NUMBERS, *common, "7 is not in B", "Answer: 3, 9")[-1] == "skips"
    assert verdicts(NUMBERS, "7 is in both", "7 is not in A", "7 is not in C") == ["invalid"] * 3


def test_an_item_that_neither_set_has_shows_nothing():
    assert verdicts(UNEQUAL, "5 is not in B", "Answer: no") == ["valid", "skips"]
    assert verdicts(UNEQUAL, "3 is not in A", "Answer: no") == ["valid", "valid"]
    assert verdicts(EQUAL, "1 is in both", "1 is in both", "Answer: yes")[-1] == "skips"


def test_the_walk_may_start_from_either_end():
    down = ["The last term is 1003", "Before 1003 comes 1001, which is missing", "Answer: 1001"]
    assert verdicts(GAP, *down) == ["valid"] * 3
    assert verdicts(GAP, *down[1:]) == ["skips"] * 2
    assert verdicts(GAP, "The first term is 999", "After 997 comes 998, which is missing") == ["invalid"] * 2


def test_a_count_goes_in_short_stretches_of_any_length():
    lines = ["Entry 1 adds 1, making 1", "Entries 2-11 add 5, making 6", "Entries 12 to 12 (21) add 0, making 6"]
    assert verdicts(COUNT, *lines, "Answer: 6") == ["valid"] * 4
    assert verdicts(COUNT, "Entries 1 to 12 add 6, making 6") == ["skips"]
    assert verdicts(COUNT, "Entries 1 to 2 (12, 21) add 1, making 1") == ["invalid"]


def problems(task, level, count=60):
    return map(get_source(task, level, 0, "train").solve, range(count))


@pytest.mark.parametrize("level", [0, 2.5, 5])
def test_equality_is_not_told_by_counts_of_texts(level):
    for solved in problems("set_equality", level):
        (first, second), values = solved.problem.sets, solved.problem.values()
        assert (values[0] == values[1]) == (solved.answer == "yes")
        assert set(first).isdisjoint(second)
        assert sorted(Counter(first).values()) == sorted(Counter(second).values())


@pytest.mark.parametrize("level", [0, 5])
def test_unequal_sets_have_the_same_sum_ends_and_characters(level):
    for solved in problems("set_equality", level):
        kind, sets = solved.problem.kind, solved.problem.values()
        assert len({(sum(values), min(values), max(values)) for values in sets}) == 1
        for spell in (spelt, respelt):
            first, second = [sorted("".join(spell(kind, values))) for values in sets]
            assert first == second


@pytest.mark.parametrize(
    ("kind", "first", "same", "other"),
    [
        ("numbers", ["21", "300"], ["three hundred", "twenty-one"], "twenty"),
        ("words", ["twenty-one", "three hundred"], ["300", "21"], "20"),
        ("dates", ["4 March 2021", "3 May 2021"], ["2021-05-03", "2021-03-04"], "2021-04-03"),
        ("a_to_e", ["abcde", "aabbc"], ["AABBC", "ABCDE"], "ABCDD"),
    ],
)
def test_an_item_is_the_same_in_either_spelling(kind, first, same, other):
    equal = row_of("set_equality", Sets(kind, [first, same], two_spellings=True), "yes")
    unequal = row_of("set_equality", Sets(kind, [first, [same[0], other]], two_spellings=True), "no")
    for row in (equal, unequal):
        assert [answer for answer in ("yes", "no") if audit.set_equality(row["prompt"], answer)] == [row["answer"]]
    assert verdicts(equal, f"{first[0]} is in both", f"{same[0]} is in both", "Answer: yes") == ["valid"] * 3
    assert verdicts(equal, f"{same[0]} is not in A") == ["invalid"]
    assert verdicts(unequal, f"{other} is not in A", "Answer: no") == ["valid"] * 2


@pytest.mark.parametrize("level", [0, 5])
def test_every_set_narrows_the_intersection(level):
    for solved in problems("set_intersection", level):
        sets = list(map(set, solved.problem.sets))
        common = set.intersection(*sets)
        assert common == set(solved.answer.split(", ")) - {"none"}
        assert all(set.intersection(*[other for other in sets if other is not one]) > common for one in sets)


@pytest.mark.parametrize("kind", KINDS)
def test_look_alikes_are_other_items_of_the_table(kind):
    size, rng = len(KINDS[kind].texts), Rng(kind)
    for value in [*range(800), *range(size - 400, size)]:
        assert all(0 <= other < size and other != value for other in KINDS[kind].look_alikes(value, rng))


@pytest.mark.parametrize("level", [0, 0.1, 5])
def test_the_target_takes_every_rank_among_the_counts(level):
    ranks = Counter(
        sum(count > int(solved.answer) for count in Counter(solved.problem.items).values())
        for solved in problems("count_elements", level, 400)
    )
    assert len(ranks) >= 8
    assert max(ranks.values()) < 0.18 * ranks.total()


def test_the_count_is_that_of_the_list():
    for solved in problems("count_elements", 2):
        assert int(solved.answer) == solved.problem.items.count(solved.problem.target)


@pytest.mark.parametrize("task", ["set_intersection", "set_missing_element", "count_elements", "set_equality"])
def test_a_variant_fixes_the_kind_of_item(task):
    instances = [msgspec.json.decode(rc.generate(f"{task}.dates", index=index)["instance"]) for index in range(20)]
    assert {instance["kind"] for instance in instances} == {"dates", "iso_dates"}
