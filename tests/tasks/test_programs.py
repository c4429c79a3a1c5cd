from itertools import combinations, pairwise, product

import pytest

import reasoning_core as rc
from reasoning_core.core.rows import user_row
from reasoning_core.core.task import Solved
from reasoning_core.generation import get_source
from reasoning_core.registry import get_task
from reasoning_core.tasks.programs.dynamic_programming_steps import solve
from reasoning_core.tasks.programs.function_induction import acting_tests
from reasoning_core.tasks.programs.operations import (
    DIGIT_CHANGES,
    LETTER_CHANGES,
    OPERATIONS,
    Example,
    Induction,
    linking,
    run,
)
from reasoning_core.tasks.programs.optimisation import Alignment, Grid, Item, Job, Knapsack, Optimisation, Schedule
from reasoning_core.tasks.programs.statements import NUMBERS, STRINGS, Function, Statement


def row_of(task, problem, answer):
    return user_row(get_task(task), Solved(problem, answer))


def samples(task, level, count):
    return [get_source(task, level, 0, "train").solve(index) for index in range(count)]


def verdicts(row, *lines):
    steps = rc.check_trace(row, "\n".join(lines)).steps
    return ["leap" if step.skips else step.verdict for step in steps]


# a = 3 * a + b, and then b = (b + a) // 2.
HALVING = Function("ab", [Statement("{k} * {x} + {y}", 0, 3, 0), Statement("({x} + {y}) // {k}", 1, 2, 0)], (14, 8))
NUMBERS_ROW = row_of("code_input", HALVING, "4, 2")
SMALLER = Function("s", [Statement("{x} + {x}[{k}]", 0, 1, 0), Statement("min({x}, {x}[::-1])", 0, 0, 0)], ("abab",))
STRING_ROW = row_of("code_input", SMALLER, "'aba'")


@pytest.mark.parametrize(
    "reply",
    ["4, 2", "(4, 2)", "f(4, 2)", "f(4, 2) == (14, 8)", "b = 2, a = 4", "a = 4 and b = 2", "(a, b) = (4, 2)"],
)
def test_arguments_are_read_in_any_spelling(reply):
    assert rc.score_answer(f"<answer>{reply}</answer>", NUMBERS_ROW) == 1


@pytest.mark.parametrize("reply", ["2, 4", "4", "4, 2, 0", "14, 8", "a = 4, a = 2", "4, 2 or 5, 1", "2 + 2, 2"])
def test_other_arguments_earn_nothing(reply):
    assert rc.score_answer(f"<answer>{reply}</answer>", NUMBERS_ROW) == 0


@pytest.mark.parametrize(
    ("reply", "score"), [("aba", 1), ('f("aba")', 1), ("s = 'aba'", 1), ("bab", 1), ("ABA", 0), ("a", 0), ("abab", 0)]
)
def test_any_string_that_gives_the_result_is_right(reply, score):
    assert rc.score_answer(f"<answer>{reply}</answer>", STRING_ROW) == score


@pytest.mark.parametrize("roles", [NUMBERS, STRINGS], ids=["numbers", "strings"])
def test_a_statement_lists_every_source(roles):
    if roles is NUMBERS:
        states = list(product(range(-12, 13), (-5, 4, 9)))
    else:
        states = [("".join(letters),) for letters in ["fbdaec", "gcafbed", *product("ab", repeat=5)]]
    for form, k, m in product(roles.strict + roles.mixing + roles.lossy, roles.k, (roles.m[0], roles.m[-1])):
        statement = Statement(form, 0, k, m)
        assert all(state in statement.sources(statement.run(state)) for state in states), form


@pytest.mark.parametrize("level", [0, 5, 20])
def test_python_returns_the_result_on_the_answer(level):
    for solved in samples("code_input", level, 12):
        scope = {}
        exec(solved.problem.source(), scope)
        returned = eval(f"f({solved.answer})", scope)
        assert (returned if isinstance(returned, tuple) else (returned,)) == solved.problem.result


def test_a_function_is_undone_or_run_or_both():
    last = "Undo b = (b + a) // 2: (14, 8) comes from (14, 2) or (14, 3)"
    dead_end = "Undo a = 3 * a + b: (14, 3) comes from nothing, so go back"
    first = "Undo a = 3 * a + b: (14, 2) comes from (4, 2)"
    forwards = ["Run a = 3*a + b: (4, 2) becomes (14, 2)", "Run b = (b + a) // 2: (14, 2) becomes (14, 8)"]
    for lines in ([last, dead_end, first], forwards, [forwards[0], last]):
        assert rc.check_trace(NUMBERS_ROW, "\n".join([*lines, "Answer: 4, 2"])).sound
    assert verdicts(NUMBERS_ROW, first, forwards[1], "Answer: 4, 2") == ["leap"] * 3
    assert verdicts(NUMBERS_ROW, last.replace("3)", "4)"), dead_end.replace("14, 3", "14, 2")) == ["invalid"] * 2


def false_claims(text, row):
    return [claim.text for claim in rc.check_claims(text, row).claims if not claim.holds]


@pytest.mark.parametrize(
    "working",
    [
        "-16 // 3 = -6",
        "-16 / 3 = -6",
        "17 ÷ 3 * 3 = 15",
        r"$\frac{17}{3} + \frac{8}{3} = 7$",
        r"$-16 \div 3 = -6$",
        "4 + -17 % 5 * 3 = 13",
        "4 + 17 mod 5 = 6",
        "7 > 12, so take the else branch",
    ],
)
def test_true_working_on_whole_numbers_is_not_called_false(working):
    assert not false_claims(working, NUMBERS_ROW)


@pytest.mark.parametrize("working", ["3 * 4 + 2 = 15", "17 % 5 = 3"])
def test_false_working_on_whole_numbers_is_found(working):
    assert false_claims(working, NUMBERS_ROW) == [working]


ROLLED = Induction(["reverse", "roll_left"], 2, [Example((1, 2, 3, 4), (1, 4, 3, 2))], (5, 6, 7))
INDUCTION_ROW = row_of("function_induction", ROLLED, "[5, 7, 6]")


def test_every_operation_is_undone_by_its_inverse():
    lists, strings = [(3, 1, 4, 1, 5), (9, 2, 6, 5, 3, 0), (0, 8, 9, 7, 1, 3, 2)], ["qWert", "azBycx", "plmokna"]
    for name, operation in OPERATIONS.items():
        values = lists if name in DIGIT_CHANGES else strings if name in LETTER_CHANGES else lists + strings
        assert [operation.undo(operation.apply(value)) for value in values] == values, name


@pytest.mark.parametrize("level", [0, 1, 3])
def test_all_programs_that_fit_agree_and_none_is_shorter(level):
    for solved in samples("function_induction", level, 6):
        problem, first = solved.problem, solved.problem.examples[0]
        programs = [one for size in range(problem.size + 1) for one in product(problem.operations, repeat=size)]
        linked = [program for program in programs if run(program, first.given) == first.result]
        assert sorted(linking(problem.operations, first, problem.size)) == sorted(linked)
        outputs = {(len(program), run(program, problem.query)) for program in filter(problem.fits, linked)}
        assert outputs == {(problem.size, get_task("function_induction").read_answer(problem, solved.answer))}


def test_no_example_shows_all_the_tests_that_the_new_input_needs():
    def shares_out_its_tests(program, problem):
        shown = [len(acting_tests(program, example.given)) for example in problem.examples]
        return shown == [1, 1, 1] and len(acting_tests(program, problem.query)) > 1

    for solved in samples("function_induction", 5, 8):
        problem = solved.problem
        fitting = filter(problem.fits, linking(problem.operations, problem.examples[0], problem.size))
        assert any(shares_out_its_tests(program, problem) for program in fitting)


def test_digits_may_be_added_modulo_ten():
    assert false_claims("8 + 7 = 5\n8 + 7 = 6", INDUCTION_ROW) == ["8 + 7 = 6"]


def test_a_program_must_be_shown_to_fit():
    example = ["roll_left turns [1, 2, 3, 4] into [2, 3, 4, 1]", "Undo reverse: [1, 4, 3, 2] comes from [2, 3, 4, 1]"]
    fits = "So the program roll_left, reverse fits the examples"
    query = ["roll_left turns [5, 6, 7] into [6, 7, 5]", "reverse turns [6, 7, 5] into [5, 7, 6]", "Answer: [5, 7, 6]"]
    fails = "So the program roll_left gets an example wrong"
    assert rc.check_trace(INDUCTION_ROW, "\n".join([*example, fails, fits, *query])).sound
    assert verdicts(INDUCTION_ROW, fails, fits, *query) == ["leap", "leap", "valid", "valid", "leap"]
    false = ["So the program reverse fits the examples", "reverse turns [5, 6, 7] into [7, 5, 6]"]
    assert verdicts(INDUCTION_ROW, *false, "No operation turns [5, 6, 7] into [7, 6, 5]") == ["invalid"] * 3


@pytest.mark.parametrize(("reply", "score"), [("5, 7, 6", 1), ("f([5, 6, 7]) = [5,7,6]", 1), ("[5, 6, 7]", 0)])
def test_an_output_is_read_in_any_spelling(reply, score):
    assert rc.score_answer(f"<answer>{reply}</answer>", INDUCTION_ROW) == score


def subsets(items):
    return [subset for count in range(len(items) + 1) for subset in combinations(items, count)]


def by_brute_force(case):
    if isinstance(case, Knapsack):
        fitting = [chosen for chosen in subsets(case.items) if sum(item.weight for item in chosen) <= case.limit]
        return max(sum(item.value for item in chosen) for chosen in fitting)
    if isinstance(case, Alignment):
        return max(sum(map(case.scores.get, word)) for word in set(subsets(case.first)) & set(subsets(case.second)))
    if isinstance(case, Schedule):
        plans = subsets(sorted(case.jobs, key=lambda job: job.first))
        return max(sum(job.pay for job in plan) for plan in plans if all(a.last < b.first for a, b in pairwise(plan)))
    moves = len(case.rows) + len(case.rows[0]) - 2
    totals = []
    for downs in combinations(range(moves), len(case.rows) - 1):
        heights = [sum(down < move for down in downs) for move in range(moves + 1)]
        totals.append(sum(case.rows[height][move - height] for move, height in enumerate(heights)))
    return max(totals)


@pytest.mark.parametrize("variant", ["knapsack", "alignment", "schedule", "path"])
def test_the_table_agrees_with_brute_force_and_beats_greedy_choice(variant):
    for solved in samples(f"dynamic_programming.{variant}", 0.5, 10):
        assert int(solved.answer) == by_brute_force(solved.problem.case) > solved.problem.case.greedy()


HAND_WORKED = {
    "knapsack, in another order": (
        Knapsack([Item(3, 7), Item(2, 4), Item(2, 4)], 4),
        (7, 8),
        [
            "Best for each limit from 0 with item 3: [0, 0, 4, 4, 4]",
            "Best for each limit from 0 with items 1, 3: [0, 0, 4, 7, 7]",
            "Best for each limit from 0 with items 1 to 3: [0, 0, 4, 7, 8]",
        ],
    ),
    "alignment, along the second string": (
        Alignment("AB", "BA", {"A": 2, "B": 5}),
        (5, 5),
        ["Best for B against each prefix of AB: [0, 0, 5]", "Best for BA against each prefix of AB: [0, 2, 5]"],
    ),
    "schedule": (
        Schedule([Job(1, 2, 5), Job(2, 3, 6), Job(3, 4, 4)]),
        (9, 9),
        ["Best up to day 2: 5", "Best up to day 3: max(5, 0 + 6) = 6", "Best up to day 4: max(6, 5 + 4) = 9"],
    ),
    "path, from the end": (
        Grid([[1, 3, 1], [2, 1, 1], [9, 1, 1]]),
        (7, 14),
        [
            "Best totals up to row 3: [11, 2, 1]",
            "Best totals up to row 2: [13, 3, 2]",
            "Best totals up to row 1: [14, 6, 3]",
        ],
    ),
}


@pytest.mark.parametrize(("case", "totals", "lines"), HAND_WORKED.values(), ids=HAND_WORKED)
def test_hand_worked_tables(case, totals, lines):
    greedy, best = totals
    assert (case.greedy(), solve(case)[0]) == (greedy, best)
    row = row_of("dynamic_programming", Optimisation(case), str(best))
    assert rc.check_trace(row, "\n".join([*lines, f"Answer: {best}"])).sound
    head, _, tail = lines[-1].rpartition(str(best))
    assert verdicts(row, lines[-1], f"{head}{best + 1}{tail}") == ["leap", "invalid"]


@pytest.mark.parametrize(
    ("reply", "score"), [("$14", 1), ("$14$", 1), (r"\$14", 1), ("14 €", 1), ("14 Coins", 1), ("$14 or $8", 0)]
)
def test_a_total_may_have_a_unit(reply, score):
    row = row_of("dynamic_programming", Optimisation(Grid([[6, 8]])), "14")
    assert rc.score_answer(f"<answer>{reply}</answer>", row) == score


def test_a_range_of_days_is_not_read_as_subtraction():
    problem = Optimisation(Schedule([Job(1, 2, 5), Job(2, 3, 6), Job(3, 4, 4)]))
    facts = get_task("dynamic_programming").facts(problem)
    assert not facts.is_arithmetic("1-4 = 9")
    assert facts.is_arithmetic("5 + 4 = 9")
