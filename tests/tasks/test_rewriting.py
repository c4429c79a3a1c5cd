from contextlib import suppress
from itertools import product

import pytest

import reasoning_core as rc
from reasoning_core.core.errors import Reject, Unreadable
from reasoning_core.core.grader import Grader
from reasoning_core.core.rng import Rng
from reasoning_core.core.trace_check import check_reply
from reasoning_core.generation import get_source
from reasoning_core.kits.terms.first_order import differences, instance, unifier
from reasoning_core.kits.terms.lambdas import Abstraction, nameless, read_lambda, written
from reasoning_core.kits.terms.notation import VARIABLES, random_term, read_term, shown
from reasoning_core.probes.rewriting import without_clash_check, without_occurs_check
from reasoning_core.registry import get_task
from reasoning_core.tasks.rewriting.lambda_reduction import Reducible, normal_form
from reasoning_core.tasks.rewriting.string_transduction import Operation, Pipeline
from reasoning_core.tasks.rewriting.term_rewriting import Rule, Symbols, System, chained_rules, redexes, rewritten
from reasoning_core.tasks.rewriting.unification_steps import Equations, resolved, sides, solution

TASKS = ["string_transduction", "unification", "term_rewriting", "lambda_reduction"]
STRING = Grader(get_task(TASKS[0]), Pipeline(tuple("abcd"), [Operation("reverse"), Operation("deal")]), "dbca")
LIST = Grader(get_task(TASKS[0]), Pipeline(("1", "12"), [Operation("reverse")]), "[12, 1]")
VALUE = Grader(get_task(TASKS[1]), Equations(["f(X,b)=f(g(Y),Z)", "Y=a"], "X"), "g(a)")
CYCLE = Grader(get_task(TASKS[1]), Equations(["X=g(Y)", "f(Y,a)=f(h(X),a)"]), "no")
SOLVABLE = Grader(get_task(TASKS[1]), Equations(["g(X)=g(a)", "h(a)=h(X)"]), "yes")
OVERLAPPING = [Rule("g(h(X))", "q(X)"), Rule("h(a)", "b"), Rule("g(b)", "c")]
INNERMOST = Grader(get_task(TASKS[2]), System(OVERLAPPING, "g(h(a))", "innermost"), "c")
CAPTURE = Grader(get_task(TASKS[3]), Reducible("(λx.λy.x y) ((λz.z) y)"), "λu.y u")


def solved(task, level, count):
    return [get_source(task, level, 0, "train").solve(index) for index in range(count)]


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("reverse", (), "ezbab"),
        ("reverse_part", (2, 4), "bzbae"),
        ("rotate_left", (2,), "bzeba"),
        ("rotate_right", (2,), "zebab"),
        ("cut", ("z",), "zebab"),
        ("swap", (2, 5), "bebza"),
        ("swap_pairs", (), "abzbe"),
        ("deal", (), "bbeaz"),
        ("sort_start", (3,), "abbze"),
        ("delete", (4,), "babe"),
        ("insert", ("b", "k"), "bkabze"),
        ("replace", ("b", "e"), "eaeze"),
        ("exchange", ("b", "e"), "eaezb"),
        ("advance", (), "cbcaf"),
    ],
)
def test_operations(name, arguments, expected):
    assert Operation(name, arguments).applied(tuple("babze")) == tuple(expected)


def test_numbers_are_sorted_and_added_by_value():
    pipeline = Pipeline(("10", "9", "2", "1"), [Operation("sort_start", (3,)), Operation("add", (2,))])
    assert pipeline.rows()[-1] == ("4", "11", "12", "3")


def test_a_unifier_exists_exactly_where_brute_force_finds_one():
    rng, ground, found = Rng("unifiers"), ["a", "b"], set()
    for _ in range(2):
        ground = ["a", "b", *(f"g({term})" for term in ground)]
    for _ in range(300):
        left, right = (
            "f({},{})".format(*(random_term(rng, [rng.choice("XXYYab")], rng.below(2), "g") for _ in range(2)))
            for _ in range(2)
        )
        tries = [dict(zip("XY", values, strict=True)) for values in product(ground, repeat=2)]
        values = unifier(left, right)
        assert (values is not None) == any(instance(left, one) == instance(right, one) for one in tries)
        assert values is None or instance(left, values) == instance(right, values)
        found.add(values is None)
    assert found == {True, False}
    assert differences("f(g(X),h(a))", "f(Y,h(b))") == [("g(X)", "Y"), ("a", "b")]


@pytest.mark.parametrize("variant", ["value", "clash", "occurs"])
def test_every_equation_matters(variant):
    for row in solved(f"unification.{variant}", 0, 20) + solved(f"unification.{variant}", 4, 6):
        equations, values = row.problem.equations, solution(row.problem.equations)
        assert (values is None) == (row.answer == "no")
        assert values is None or all(len(set(sides(resolved(one, values)))) == 1 for one in equations)
        for left_out in equations:
            fewer = solution([one for one in equations if one != left_out])
            assert fewer is not None
            assert variant != "value" or not resolved(row.problem.asked, fewer).islower()


@pytest.mark.parametrize(
    ("variant", "enough", "blind"),
    [("clash", without_occurs_check, without_clash_check), ("occurs", without_clash_check, without_occurs_check)],
)
def test_each_variant_is_decided_by_its_own_check(variant, enough, blind):
    for row in solved(f"unification.{variant}", 0, 60) + solved(f"unification.{variant}", 5, 24):
        assert (enough(row.problem), blind(row.problem)) == (row.answer, "yes")


def test_terms_are_read_back_and_malformed_ones_refused():
    assert all(name.isupper() and read_term(shown(f"f({name},a)")) == f"f({name},a)" for name in VARIABLES)
    for text in ["", "f(a)", "g(a,b)", "g(a", "a b", "g", "X(a)", "z", "g(" * 1000 + "a" + ")" * 1000]:
        with pytest.raises(Unreadable):
            read_term(text)


def test_the_strategy_and_the_order_of_rules_decide():
    def run(rules, term, strategy):
        return [step.term for step in rewritten(System(rules, term, strategy))]

    assert run(OVERLAPPING, "f(g(h(a)),h(a))", "innermost") == ["f(g(b),h(a))", "f(c,h(a))", "f(c,b)"]
    assert run(OVERLAPPING, "f(g(h(a)),h(a))", "outermost") == ["f(q(a),h(a))", "f(q(a),b)"]
    assert run([Rule("f(X,X)", "g(X)"), Rule("f(X,a)", "h(X)")], "f(f(a,a),a)", "innermost")[-1] == "h(g(a))"


def test_each_link_builds_a_redex_below_its_root_and_hides_no_rule():
    drawn = []
    for seed in range(40):
        with suppress(Reject):
            drawn.append(chained_rules(Rng(str(seed)), Symbols("ab", "ghq", "f"), 8, 3))
    assert len(drawn) >= 10
    for rules, chain in drawn:
        assert (len(rules), len(chain)) == (8, 3)
        assert all(any(redex.start > 0 for redex in redexes(rules, link.right)) for link in chain)
        for number, rule in enumerate(rules):
            assert all(redex.start > 0 for redex in redexes(rules[:number], rule.left))


def test_the_chain_ends_in_two_rules_of_which_neither_is_the_more_specific():
    for seed in range(40):
        with suppress(Reject):
            rules, chain = chained_rules(Rng(str(seed)), Symbols("ab", "ghq", "f"), 8, 3)
            one, other = (rules[redex.number - 1] for redex in redexes(rules, chain[0].right[2:-1]))
            assert not any(redexes([one], other.left))
            assert not any(redexes([other], one.left))


def test_no_order_of_rewriting_goes_on_for_ever():
    for row in solved("term_rewriting", 1, 40):
        terms = {row.problem.term}
        for _ in range(60):
            terms = {redex.applied(term) for term in terms for redex in redexes(row.problem.rules, term)}
        assert not terms


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("(λx.λy.x) y", "λz.y"),
        ("(λx.λx.x) y", "λz.z"),
        ("(λx.λy.λz.x y z) (y z)", "λa.λb.y z a b"),
        ("(λx.y) ((λx.x x) (λx.x x))", "y"),
        ("(λf x.f (f x)) (λf x.f (f x))", "λf x.f (f (f (f x)))"),
    ],
)
def test_normal_forms(term, expected):
    assert nameless(normal_form(read_lambda(term))) == nameless(read_lambda(expected))


def test_a_term_with_no_normal_form_is_given_up():
    assert normal_form(read_lambda("(λx.x x) (λx.x x)")) is None
    assert normal_form(read_lambda("(λx.x x x) (λx.x x x)")) is None


def test_normal_forms_agree_with_evaluation_by_closures():
    def value(term, scope):
        if isinstance(term, str):
            return scope.get(term, term)
        if isinstance(term, Abstraction):
            return lambda argument: value(term.body, scope | {term.name: argument})
        function, argument = value(term.function, scope), value(term.argument, scope)
        return function(argument) if callable(function) else (function, argument)

    def quoted(result, depth=0):
        if callable(result):
            return f"(λx{depth}.{quoted(result(f'x{depth}'), depth + 1)})"
        return result if isinstance(result, str) else f"({quoted(result[0], depth)} {quoted(result[1], depth)})"

    for row in solved("lambda_reduction", 0, 40) + solved("lambda_reduction", 6, 20):
        term = read_lambda(row.problem.term)
        assert written(term) == row.problem.term
        assert nameless(read_lambda(quoted(value(term, {})))) == nameless(read_lambda(row.answer))


@pytest.mark.parametrize(
    ("grader", "right", "wrong"),
    [
        (STRING, ['"dbca"', "DBCA", "d b c a", "['d', 'b', 'c', 'a']", r"\text{dbca}"], ["dbc", "dbca or abcd"]),
        (LIST, ["12, 1", "[12,1]", "12 1", "(12, 1)"], ["121", "[1, 12]"]),
        (VALUE, ["g( a )", "X = g(a)", "$X \\mapsto g(a)$", "g(a())"], ["g(Y)", "Y = g(a)", "g(a) or g(b)"]),
        (CYCLE, ["No.", "not unifiable"], ["yes", "unifiable"]),
        (
            CAPTURE,
            ["λz. y z", r"\z.yz", r"$\lambda y'.\, y\ y'$", "lambda y1. (y y1)", r"\e -> y e", "λy₁.y y₁"],
            ["λy.y y", "y", "λu.x u", "λu.(λz.z) y u", "λu.y u or y"],
        ),
    ],
)
def test_answer_spellings(grader, right, wrong):
    assert [text for text in right + wrong if grader.grade(f"<answer>{text}</answer>").correct] == right


@pytest.mark.parametrize(
    ("grader", "lines"),
    [
        (STRING, ['Operation 1 turns "abcd" into "dcba".', "Operation 2 turns dcba into dbca."]),
        (VALUE, ["Equation 2 reads Y = a.", "Equation 1 becomes f(X, b) = f(g(a), Z), so X = g(a)."]),
        (VALUE, ["Equation 1 is f(X, b) = f(g(Y), Z), so X = g(Y), Z = b.", "Equation 2 reads a = Y."]),
        (
            CYCLE,
            ["Equation 1 reads X = g(Y).", "Equation 2 reads f(Y, a) = f(h(g(Y)), a), but Y can never equal h(g(Y))."],
        ),
        (SOLVABLE, ["Equation 2 reads h(a) = h(X), so X = a.", "Equation 1 reads g(a) = g(a), which holds."]),
        (INNERMOST, ["Rule 2 rewrites h(a), giving g(b).", "Rule 3 rewrites g(b), giving c."]),
        (CAPTURE, ["Put y for z: (λx.λy.x y) y", "Put y for x, renaming y to k: λk.y k"]),
    ],
)
def test_any_route_is_sound_but_not_without_its_first_step(grader, lines):
    answer = "λu.y u" if grader is CAPTURE else "dbca" if grader is STRING else shown(grader.reference)
    assert check_reply(grader, "\n".join([*lines, f"Answer: {answer}"])).sound
    report = check_reply(grader, "\n".join([*lines[1:], f"Answer: {answer}"]))
    assert not report.sound
    assert report.first_false is None


@pytest.mark.parametrize(
    ("grader", "line"),
    [
        (STRING, "Operation 1 turns abcd into dcab."),
        (STRING, "Operation 3 turns dbca into dbca."),
        (VALUE, "Equation 1 reads f(X, b) = f(g(b), Z), so X = g(b)."),
        (VALUE, "Equation 1 reads f(X, b) = f(g(Y), Z), so Z = a."),
        (SOLVABLE, "Equation 1 reads g(X) = g(a), but X can never equal a."),
        (CYCLE, "Equation 1 reads X = g(Y), but a can never equal b."),
        (INNERMOST, "Rule 1 rewrites g(h(a)), giving q(a)."),
        (INNERMOST, "Rule 1 rewrites h(a), giving g(b)."),
        (CAPTURE, "Put (λz.z) y for x: λy.(λz.z) y y"),
    ],
)
def test_false_lines(grader, line):
    assert check_reply(grader, line).steps[0].is_false


@pytest.mark.parametrize("task", TASKS)
def test_the_highest_level_has_a_sound_trace(task):
    for index in range(3):
        row = rc.generate(task, 20, index=index)
        assert rc.check_trace(row, row["trace"]).sound
