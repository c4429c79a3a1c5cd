import contextlib
import gzip
import json
from pathlib import Path

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.audit import theorems as audit
from reasoning_core.core.rng import Rng
from reasoning_core.kits.terms.first_order import unified
from reasoning_core.tasks.theorems.clauses import inferences, is_variant, subsumes
from reasoning_core.tasks.theorems.disguises import Disguise
from reasoning_core.tasks.theorems.parent_lists import routes
from reasoning_core.tasks.theorems.problems import Conjecture, ShuffledProof
from reasoning_core.tasks.theorems.proof_reconstruction import TASK as RECONSTRUCTION
from reasoning_core.tasks.theorems.shapes import skeleton, wiring
from reasoning_core.tasks.theorems.theories import theory, titles
from reasoning_core.tasks.theorems.twin_lemmas import unguarded_twins


def row_of(task, problem, answer):
    return {"id": "", "task": task, "answer": answer, "instance": msgspec.json.encode(problem).decode()}


def verdicts(row, *lines):
    return [step.verdict for step in rc.check_trace(row, "\n".join(lines)).steps]


def test_unification_checks_for_cycles():
    assert unified("p(A,A)", "p(N,f(N))", "A") is None
    assert unified("p(A,f(A),B)", "p(g(N),O,O)", "q(B)") == "q(f(g(N)))"


def test_variants_and_special_cases():
    assert is_variant("~p(A)|f(A)=B", "A=f(B)|~p(B)|f(B)=A")
    assert not is_variant("q(A,B)", "q(A,A)")
    assert not is_variant("p(A)|p(B)", "p(A)")
    assert subsumes("p(A)|p(B)", "p(c)")
    assert not subsumes("q(A,A)", "q(A,B)")
    assert not subsumes("f(A)=A", "f(A)#A")


def test_an_atom_is_not_a_term():
    assert [found.clause for found in inferences("A=B", "~p(c)")] == ["~p(B)", "~p(A)"]


@pytest.mark.parametrize("title", titles())
def test_stored_models_satisfy_exactly_what_they_claim(title):
    source = theory(title)
    for model in source.models:
        assert sum(model.structure.satisfies(a.clause) << n for n, a in enumerate(source.axioms)) == model.holds


@pytest.mark.parametrize(("level", "found"), [(0, True), (5, False)])
def test_only_easy_rows_have_countermodels_of_two_elements(level, found):
    pytest.importorskip("sklearn")
    from reasoning_core.probes.theorems import CONJECTURE_ENTAILMENT

    search = CONJECTURE_ENTAILMENT.weak_solvers["every structure of two elements"]
    rows = [rc.generate("conjecture_entailment", level, index=index) for index in range(24)]
    refuted = [row for row in rows if search(msgspec.json.decode(row["instance"], type=Conjecture)) == "False"]
    assert {row["answer"] for row in refuted} == ({"False"} if found else set())


PREMISES = ("~p(X) | q(f(X))", "f(f(X)) = X", "p(f(c))")
TRUE_ROW = row_of("conjecture_entailment", Conjecture(PREMISES, "~p(f(X)) | q(X)"), "True")
FALSE_ROW = row_of("conjecture_entailment", Conjecture(PREMISES, "~p(X) | q(X)"), "False")
MODEL = "1. Take the domain {0, 1} with c = 0; f = [1, 0]; p = {1}; q = {0}"


def test_a_direct_proof_and_a_refutation_both_pass():
    assert rc.check_trace(TRUE_ROW, "1. q(A) ∨ ¬p(f(A)), by Paramodulation. (from p2, P1)\nAnswer: True").sound
    refutation = """\
        1. p(f(skX)) by negating the conjecture
        2. ~q(skX) by negating the conjecture
        3. q(f(f(skX))) by resolution (from 1, P1)
        4. q(skX) by paramodulation (from 3, P2)
        5. $false by resolution (from 2, 4)
        Answer: True"""
    assert rc.check_trace(TRUE_ROW, refutation).sound


@pytest.mark.parametrize(
    "line",
    [
        "q(c) by resolution (from P1, P3)",
        "q(f(f(c))) by paramodulation (from P1, P3)",
        "q(f(f(c))) by resolution (from P1, P2, P3)",
        "p(f(X)) by instantiation (from P3)",
        "p(f(X)) by negating the conjecture",
        "p(f(c),c) by instantiation (from P3)",
        "$false by reflexivity (from P2)",
    ],
)
def test_faulty_inferences_are_invalid(line):
    assert verdicts(TRUE_ROW, line) == ["invalid"]


def test_a_countermodel_is_evaluated():
    holds = ["2. P1 holds (from 1)", "3. P2 holds in all 2 cases (from 1)", "4. P3 holds (from 1)"]
    fails = "5. At X = 1 the conjecture reads ~p(1) | q(1), which is false (from 1)"
    assert rc.check_trace(FALSE_ROW, "\n".join([MODEL, *holds, fails, "Answer: False"])).sound
    assert verdicts(FALSE_ROW, MODEL, fails.replace("1)", "0)", 2).replace("X = 1", "X = 0"))[1] == "invalid"
    assert verdicts(FALSE_ROW, MODEL.replace("c = 0", "c = 1"), *holds) == ["valid", "valid", "valid", "invalid"]
    for broken in (MODEL.replace("; q = {0}", ""), MODEL.replace("[1, 0]", "[1, 2]"), MODEL.replace("{1}", "{(1, 1)}")):
        assert verdicts(FALSE_ROW, broken) == ["invalid"]


def test_two_structures_do_not_make_one_countermodel():
    lines = [MODEL, "2. P1 holds (from 1)", "3. P2 holds (from 1)", "4. P3 holds (from 1)"]
    lines += ["5. Take the domain {0} with c = 0; f = [0]; p = {0}; q = {}"]
    lines += ["6. At X = 0 the conjecture reads ~p(0) | q(0), which is false (from 5)", "Answer: False"]
    assert verdicts(FALSE_ROW, *lines) == ["valid"] * 6 + ["invalid"]


# 4 follows from 2 and 3, or from 1 and 5; 5 follows from 1 and 4.
PROOF = ShuffledProof(("~p(X,Y) | p(Y,X)", "~q(X) | p(X,b)", "q(a)", "p(a,b)", "p(b,a)", "~q(X) | p(b,X)"), (4, 5, 6))


@pytest.mark.parametrize(
    ("answer", "correct"),
    [
        ("4: 2, 3; 5: 1, 4; 6: 1, 2", True),
        ("4: 1, 5; 5: 3, 6; 6: 2, 1", True),
        ("4: 1, 5; 5: 1, 4; 6: 1, 2", False),
        ("4: 2, 3; 5: 2, 3; 6: 1, 2", False),
        ("4: 2, 3; 5: 1, 4", False),
        ("4: 2, 3; 5: 1, 4; 6: 1, 9", False),
        ("3: 1, 2; 4: 2, 3; 5: 1, 4; 6: 1, 2", False),
    ],
)
def test_any_valid_acyclic_assignment_is_correct(answer, correct):
    pytest.importorskip("cvc5")
    assert rc.grade(answer, row_of("proof_reconstruction", PROOF, "4: 2, 3; 5: 1, 4; 6: 1, 2")).correct == correct
    assert audit.proof_reconstruction(RECONSTRUCTION.prompt(PROOF), answer) == correct


def test_parents_in_other_layouts():
    row = row_of("proof_reconstruction", PROOF, "4: 2, 3; 5: 1, 4; 6: 1, 2")
    for reply in ('{"4": [2, 3], "5": [1, 4], "6": [1, 2]}', "- 6 <- 2,1\n- 5 <- 4,1\n\n- Clause 4 from 2 and 3."):
        assert rc.score_answer(reply, row) == 1
    assert rc.grade("4: 2, 3; 4: 1, 5; 5: 1, 4; 6: 1, 2", row).reason != "correct"


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("2 and 4 give p(b,a), which is not a derived clause", "invalid"),
        ("1 and 4 give p(b,a), which is not a derived clause", "invalid"),
        ("1 and 9 give p(b,b), which is not a derived clause", "invalid"),
        ("1 and 1 give ~p(X,Y) | p(Y,Y), which is not a derived clause", "invalid"),
        ("1 and 1 give ~p(X,Y) | p(X,Y), which is not a derived clause", "valid"),
    ],
)
def test_a_miss_must_be_an_inference_and_give_no_derived_clause(line, verdict):
    assert verdicts(row_of("proof_reconstruction", PROOF, "4: 2, 3; 5: 1, 4; 6: 1, 2"), line) == [verdict]


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("P3 reads p(0), which is false", "valid"),
        ("P3 reads p(1), which is false", "invalid"),
        ("P4 reads p(0), which is false", "invalid"),
        ("At X = 0, P2 reads 0 = 0, which is false", "invalid"),
        ("P2 reads 0 = 1, which is false", "invalid"),
    ],
)
def test_a_broken_premise_must_be_false_where_the_line_says(line, verdict):
    assert verdicts(FALSE_ROW, MODEL.replace("c = 0", "c = 1"), f"2. {line} (from 1)") == ["valid", verdict]


def test_a_broken_premise_does_not_stand_for_a_false_conjecture():
    holds = ["2. P1 holds (from 1)", "3. P2 holds (from 1)", "4. P3 reads p(0), which is false (from 1)"]
    assert verdicts(FALSE_ROW, MODEL.replace("c = 0", "c = 1"), *holds, "Answer: False")[-1] == "invalid"


def test_searches_solve_rows_that_were_not_generated():
    for row in (TRUE_ROW, FALSE_ROW, row_of("proof_reconstruction", PROOF, "4: 2, 3; 5: 1, 4; 6: 1, 2")):
        assert rc.check_trace(row, rc.search_trace(row)).sound


@pytest.mark.parametrize("task", ["conjecture_entailment", "proof_reconstruction"])
def test_searches_solve_rows_of_version_1(task):
    lines = (Path(__file__).parents[1] / "stored" / "rows-0.1.0.jsonl").read_text(encoding="utf-8").splitlines()
    row = next(row for row in map(json.loads, lines) if row["task"] == task)
    assert rc.check_trace(row, rc.search_trace(row)).sound


def test_a_search_gives_up_on_formulas_and_where_all_models_are_infinite():
    assert rc.search_trace(rc.from_tptp("fof(a, axiom, p). fof(g, conjecture, p).")) is None
    endless = Conjecture(("p(X,Y) | ~p(f(X),Y)", "p(X,Y) | ~p(X,f(Y))", "f(X) != f(Y) | X = Y", "f(X) != c"), "p(c,c)")
    assert rc.search_trace(row_of("conjecture_entailment", endless, "False")) is None


def test_partial_credit_grows_with_the_valid_share():
    row = rc.generate("proof_reconstruction", level=5, variant="parents")
    entries = row["answer"].split("; ")
    scores = [rc.score_answer("; ".join(entries[:count]), row, partial=True) for count in range(1, len(entries) + 1)]
    assert scores == sorted(scores)
    assert 0.5 < scores[-2] < scores[-1] == 1


@pytest.mark.parametrize(("level", "count"), [(0, 30), (4, 4)])
def test_exactly_one_axiom_gives_each_step_of_a_total(level, count):
    for index in range(count):
        row = rc.generate("proof_reconstruction", level=level, index=index, variant="total")
        problem = msgspec.json.decode(row["instance"], type=ShuffledProof)
        axioms = range(1, problem.derived[0] - 1)
        used = [[axiom for axiom in axioms if routes(problem, child, (axiom, child - 1))] for child in problem.derived]
        assert {len(found) for found in used} == {1}
        assert row["answer"] == str(sum(found[0] for found in used))


def test_a_total_rests_on_every_step():
    clauses = ("f(X,Y) = g(X,Y)", "f(X,Y) = g(Y,X)", "p(f(a,b))", "p(g(b,a))", "p(f(b,a))")
    row = row_of("proof_reconstruction", ShuffledProof(clauses, (4, 5), in_order=True), "3")
    steps = ["4 follows from 2 and 3 by paramodulation", "5 follows from 1 and 4 by paramodulation"]
    assert rc.check_trace(row, "\n".join([*steps, "1 + 2 = 3", "Answer: 3"])).sound
    assert verdicts(row, steps[0], "2 + 1 = 3")[-1] == "invalid"
    for total in ("2 + 1 = 4", "2 + 2 = 4", "3 = 3"):
        assert verdicts(row, *steps, total)[-1] == "invalid"


def test_wiring_tells_twins_apart_by_sign_and_by_depth():
    assert wiring("~p(A,B)|p(B,A)") == wiring("p(A,B)|~p(B,A)")
    assert wiring("~p(A,B)|p(B,C)") != wiring("~p(B,C)|p(A,B)")
    assert wiring("f(g(A),h(g(B)))=A") != wiring("f(g(B),h(g(A)))=A")


@pytest.mark.parametrize("level", [0, 2])
def test_labels_agree_with_z3(level):
    from reasoning_core.core.errors import Undecided
    from reasoning_core.engines.entailment import entails
    from reasoning_core.notation.tptp import read_formula

    def closed(clause):
        variables = ", ".join(sorted(set(filter(str.isupper, clause))))
        return read_formula(f"! [{variables}] : ({clause})" if variables else clause)

    decided = 0
    for index in range(10):
        row = rc.generate("conjecture_entailment", level=level, index=index)
        problem = msgspec.json.decode(row["instance"], type=Conjecture)
        with contextlib.suppress(Undecided):
            assert (
                str(entails(list(map(closed, problem.premises)), closed(problem.conjecture), effort=0.1))
                == row["answer"]
            )
            decided += 1
    assert decided >= 7


def test_the_split_key_ignores_names_and_order():
    from reasoning_core.tasks.theorems.conjecture_entailment import TASK

    renamed = Conjecture(("r1(g(a))", "s(g(Z)) | ~r1(Z)", "Y = g(g(Y))"), "s(a)")
    assert TASK.split_key(renamed) == TASK.split_key(Conjecture(PREMISES, "q(c)"))


def test_the_split_key_ignores_the_order_of_arguments_and_the_signs_of_predicates():
    from reasoning_core.tasks.theorems.conjecture_entailment import TASK

    plain, disguised, other = (
        TASK.split_key(Conjecture((premise,), "p(c,c)"))
        for premise in ("~p(X,Y) | p(f(X,c),Y)", "p(Y,X) | ~p(Y,f(c,X))", "~p(X,X) | p(f(Y,c),Y)")
    )
    assert plain == disguised != other


def test_a_disguised_structure_satisfies_the_same_disguised_axioms():
    changed = 0
    for title in titles():
        source = theory(title)
        disguise = Disguise(source.signature, source.signature.arities, Rng(title))
        clauses = [disguise.clause(axiom.clause) for axiom in source.axioms]
        changed += clauses != source.signature.clauses
        for model in source.models[:3]:
            structure = disguise.structure(model.structure)
            assert sum(structure.satisfies(clause) << n for n, clause in enumerate(clauses)) == model.holds
    assert changed > len(titles()) / 2


def test_a_users_problem_becomes_a_row():
    row = rc.from_tptp("% Status: Theorem\ncnf(a, axiom, ~p(X) | q(X)). cnf(b, axiom, p(c)). fof(g, conjecture, q(c)).")
    assert (row["answer"], row["level"], row["trace"]) == ("entailment", None, None)
    assert "P1: ! [X] : (~p(X) | q(X))" in row["prompt"]
    assert "Theorem" not in row["prompt"]
    assert [rc.score_answer(reply, row) for reply in ("Entailment.", "neutral", "True")] == [1, 0, 0]
    assert verdicts(row, "q(c) by resolution (from P1, P2)", "Answer: entailment") == ["unchecked"] * 2
    assert rc.from_tptp("cnf(a, axiom, p(c)). cnf(g, negated_conjecture, ~p(X)).")["answer"] == "entailment"


def test_a_users_problem_with_no_answer_is_refused():
    with pytest.raises(rc.InputError, match="axioms are contradictory"):
        rc.from_tptp("fof(a, axiom, p & ~p). fof(g, conjecture, q).")
    endless = "fof(a, axiom, ![X,Y]: (s(X) != z & (s(X) = s(Y) => X = Y))). fof(g, conjecture, q)."
    with pytest.raises(rc.InputError, match="undecided within the bound"):
        rc.from_tptp(endless, effort=0.002)


def test_includes_come_from_the_tptp_folder(tmp_path, monkeypatch):
    (tmp_path / "a.ax").write_text("fof(a, axiom, ~p).")
    monkeypatch.setenv("TPTP", str(tmp_path))
    assert rc.from_tptp("include('a.ax'). fof(g, conjecture, p).")["answer"] == "contradiction"


@pytest.mark.slow
def test_the_tptp_library_sample(shared_data):
    decided = 0
    with gzip.open(shared_data / "tptp.jsonl.gz", "rt") as lines:
        for case in map(json.loads, lines):
            try:
                answer = rc.from_tptp(case["text"])["answer"]
            except rc.InputError as error:
                assert "undecided" in str(error)
            else:
                assert (answer == "entailment") == (case["status"] == "Theorem"), case["id"]
                decided += 1
    assert decided >= 114


ENDLESS = "fof(a, axiom, ![X]: s(X) != z). fof(b, axiom, ![X,Y]: (s(X) = s(Y) => X = Y))."


@pytest.mark.parametrize(("conjecture", "answer"), [("s(z) != z", "entailment"), ("s(z) = z", "contradiction")])
def test_a_proof_from_axioms_with_only_infinite_models_stands_and_is_marked(conjecture, answer):
    row = rc.from_tptp(f"{ENDLESS} fof(g, conjecture, {conjecture}).", effort=0.01)
    assert row["answer"] == answer
    assert json.loads(row["instance"])["consistency_shown"] is False
    assert rc.score_answer(answer, row) == 1


def test_consistent_axioms_are_not_marked():
    assert "consistency_shown" not in rc.from_tptp("fof(a, axiom, p). fof(g, conjecture, p).")["instance"]


def chain_problem(link, start, goal, length=1_200):
    axioms = [*start, *(link.format(n, n + 1) for n in range(length))]
    return "".join(f"fof(a, axiom, {one})." for one in axioms) + f"fof(g, conjecture, {goal.format(length)})."


@pytest.mark.parametrize(
    ("link", "start", "goal", "answer"),
    [
        ("p{} => p{}", ["p0"], "p{}", "entailment"),
        ("![X]: (p{}(X) => p{}(X))", ["q(b, c, d)", "p0(a)"], "p{}(a)", "entailment"),
        ("![X]: (p{}(X) => p{}(X))", ["p1(a)"], "p0(a)", "neutral"),
        ("c{} = c{}", [], "c0 != c{}", "contradiction"),
    ],
)
def test_a_long_chain_is_decided_without_the_full_search(link, start, goal, answer, monkeypatch):
    monkeypatch.delattr("reasoning_core.engines.entailment._search")
    assert rc.from_tptp(chain_problem(link, start, goal))["answer"] == answer


def test_a_long_problem_that_needs_the_full_search_is_refused_without_it(monkeypatch):
    monkeypatch.delattr("reasoning_core.engines.entailment._search")
    with pytest.raises(rc.InputError, match="quantifiers are too many for a full search; a larger effort"):
        rc.from_tptp(chain_problem("![X]: (p{}(X) => p{}(f(X)))", ["p0(a)"], "?[X]: p{}(X)"))


def test_lemma_twins_look_alike_and_their_models_tell_them_apart():
    source = theory("groups, with a subgroup and an endomorphism")
    contests = [contest for one, other, _ in source.twins for contest in unguarded_twins(source, one, other)]
    assert len(contests) > 4 * len(source.twins)
    for contest in contests:
        for broken, kept in (contest, contest[::-1]):
            assert skeleton(broken.parent.clause) == skeleton(kept.parent.clause)
            assert broken.models
            for model in broken.models:
                assert model.structure.satisfies(kept.parent.clause)
                assert not model.structure.satisfies(broken.parent.clause)
