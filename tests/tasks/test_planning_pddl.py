"""Users' own PDDL problems."""

import gzip
import json
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reasoning_core as rc
from reasoning_core.audit.planning import planning as audit
from reasoning_core.tasks.planning import search

DOMAIN = """; A ferry carries one vehicle at a time.
(define (domain ferry)
  (:requirements :strips :typing :negative-preconditions :equality)
  (:types car bike - vehicle port)
  (:constants home - port)
  (:predicates (at ?v - vehicle ?p - port) (docked ?p - port) (aboard ?v - vehicle) (full) (route ?a ?b - port))
  (:action sail
    :parameters (?from ?to - port)
    :precondition (and (docked ?from) (route ?from ?to) (not (= ?from ?to)))
    :effect (and (docked ?to) (not (docked ?from))))
  (:action return
    :parameters (?from - port)
    :precondition (docked ?from)
    :effect (and (not (docked ?from)) (docked home)))
  (:action board
    :parameters (?v - vehicle ?p - port)
    :precondition (and (at ?v ?p) (and (docked ?p) (not (full))))
    :effect (and (aboard ?v) (full) (not (at ?v ?p))))
  (:action land
    :parameters (?v - vehicle ?p - port)
    :precondition (and (aboard ?v) (docked ?p))
    :effect (and (at ?v ?p) (not (aboard ?v)) (not (full))))
  (:action hoot :parameters () :precondition () :effect (and)))
"""
PROBLEM = """(define (problem crossing)
  (:domain ferry)
  (:objects van - car tandem - bike isle - port)
  (:init (docked home) (route home isle) (route isle isle) (at van home) (at tandem isle))
  (:goal (and (at van isle) (aboard tandem) (not (docked isle)))))
"""
SHORTEST = "(board van home) (sail home isle) (land van isle) (board tandem isle) (return isle)"


def test_search_gives_a_sound_row():
    row = rc.from_pddl(DOMAIN, PROBLEM)
    assert (row["task"], row["level"], row["answer"], row["depth"]) == ("planning", None, SHORTEST, 5)
    assert rc.check_trace(row, row["trace"]).sound
    assert audit(row["prompt"], row["answer"])
    assert rc.from_pddl(*row["prompt"].split("\n\n")[1:3]) == row
    with pytest.raises(rc.InputError):
        rc.regenerate(row["id"])


@pytest.mark.parametrize("name", ["ferry", "board", "aboard", "tandem", "vehicle"])
def test_long_names_are_read(name):
    domain, problem, plan = (re.sub(rf"\b{name}\b", "n" * 108, text) for text in (DOMAIN, PROBLEM, SHORTEST))
    row = rc.from_pddl(domain, problem)
    assert rc.score_answer(plan, row) == 1
    assert rc.check_trace(row, row["trace"]).sound


def test_a_variable_may_be_of_a_wider_type_than_its_predicate():
    assert rc.from_pddl(DOMAIN.replace("(?from - port)", "(?from)"), PROBLEM)["answer"] == SHORTEST


def test_a_given_plan_sets_the_length_to_match():
    # `(return home)` deletes and adds the same fact, which therefore stays true.
    row = rc.from_pddl(DOMAIN, PROBLEM, f"hoot\n(return home)\n{SHORTEST}\n; cost = 7 (unit cost)\n")
    assert row["prompt"].startswith("Find a plan of at most 7 actions")
    assert row["trace"].split("\n")[1].startswith("(return home): nothing changes.")
    assert rc.check_trace(row, row["trace"]).sound
    assert rc.score_answer(SHORTEST, row) == 1
    longer = f"{row['answer']} (hoot)"
    assert rc.score_answer(longer, row, partial=True) == 7 / 8
    assert audit(row["prompt"], row["answer"])
    assert not audit(row["prompt"], longer)


@pytest.mark.parametrize(
    "change",
    [
        str.upper,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " ; (naïve) note\n\n").replace(" ", "\t"),
        lambda text: text.replace(") (", ")(").replace(" - ", " -").replace("(docked ?", "(docked?"),
        lambda text: text.replace(":strips", ":adl").replace("(:init", "(:init (not (full))"),
    ],
)
def test_spelling_changes_nothing(change):
    assert rc.from_pddl(change(DOMAIN), change(PROBLEM)) == rc.from_pddl(DOMAIN, PROBLEM)


@pytest.mark.parametrize("change", [str.upper, lambda text: "\ufeff" + text.replace(") ", ")\r\n")])
def test_the_spelling_of_a_plan_changes_nothing(change):
    assert rc.from_pddl(DOMAIN, PROBLEM, change(SHORTEST)) == rc.from_pddl(DOMAIN, PROBLEM, SHORTEST)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(not (full))))\n    :eff", "(or (full))))\n    :eff", r"domain: line 17: disjunctive conditions \(or\)"),
        ("(docked home)))", "(when (full) (docked home))))", r"conditional effects \(when\)"),
        ("(docked home)))", "(decrease (fuel) 1)))", "numeric fluents"),
        ("(aboard tandem)", "(forall (?v - car) (aboard ?v))", r"problem: line 5: quantifiers \(forall\)"),
        ("(not (docked isle))", "(not (and (full) (docked isle)))", "negations of anything but one atom"),
        ("(:init", "(:init (= (fuel) 3)", "the function 'fuel' is not declared"),
        ("(:init", "(:init (at 10 (full))", "timed literals"),
        ("(:action hoot", "(:durative-action hoot", "durative actions"),
        ("(:constants", "(:derived (full) (and)) (:constants", "derived predicates"),
        (
            "(at van home)",
            "(at home van)",
            "line 4: argument 1 of at must be of type vehicle, but home is of type port",
        ),
        ("(aboard tandem)", "(aboard isle)", "problem: line 5: argument 1 of aboard must be of type vehicle"),
        ("(not (at ?v ?p))", "(not (at ?p ?v))", r"domain: line 18: .* but \?p is of type port"),
        ("(docked home)))", "(aboard home)))", "but home is of type port"),
        ("tandem", "t" * 501, "up to 500"),
        ("vehicle port)", "vehicle port - object car - port)", "two parents"),
        ("vehicle port)", "vehicle vehicle - car port)", "cycle"),
        ("van - car", "van - lorry", "the type lorry is not declared"),
        ("van - car", "van - car van - bike", "van is declared with two types"),
        ("(at van isle)", "(at van)", "at takes 2 arguments, not 1"),
        ("(at van isle)", "(at bus isle)", "'bus' is not declared"),
        ("(at van isle)", "(near van isle)", "predicate 'near' is not declared"),
        ("(docked ?to)", "(docked ?too)", r"'\?too' is not declared"),
        ("(:action hoot", "(:action sail", "sail is declared twice"),
        ("(:init", "(:init (not (docked home))", "both true and false"),
        ("(:domain ferry)", "(:domain barge)", "for the domain barge"),
        ("(:domain ferry)", "(:domain ferry", "never closed"),
        ("(:domain ferry)", "(:domain ferry))", "line 3: unexpected"),
        ("(route home isle)", "", "no plan reaches the goal"),
        ("(at van isle) (aboard tandem)", "(at van home)", "nothing to plan"),
        ("(at van isle)", "(" * 20_000 + ")" * 20_000, "expected an atom"),
        ("(at van isle)", " " * 500_000, "longer than 500,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named(old, new, message):
    with pytest.raises(rc.InputError, match=message) as caught:
        rc.from_pddl(DOMAIN.replace(old, new), PROBLEM.replace(old, new))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((PROBLEM, DOMAIN), r"expected \(define \(domain NAME\)"),
        (("domain.pddl", "problem.pddl"), "expected the text of a PDDL file"),
        ((DOMAIN.encode(), PROBLEM), "must be text"),
        ((DOMAIN, PROBLEM, "(sail home isle) (board van isle)"), r"step 2: \(board van isle\) needs \(at van isle\)"),
        ((DOMAIN, PROBLEM, "(board isle home)"), "isle is not of type vehicle"),
        ((DOMAIN, PROBLEM, "(sail home isle) (sail isle isle)"), r"needs \(= isle isle\) to be false"),
        ((DOMAIN, PROBLEM, "(sail home isle)"), r"the goal needs \(at van isle\)"),
        ((DOMAIN, PROBLEM, "(fly home isle)"), "not an action"),
        ((DOMAIN, PROBLEM, "(hoot) " * 500 + SHORTEST), "past the limit of 500"),
    ],
)
def test_wrong_arguments_are_named(arguments, message):
    with pytest.raises(rc.InputError, match=message):
        rc.from_pddl(*arguments)


@pytest.mark.parametrize("bound", ["MAX_GROUNDING", "MAX_ACTIONS", "MAX_FACTS", "MAX_STATES", "MAX_TESTS"])
def test_past_a_bound_only_a_given_plan_works(monkeypatch, bound):
    monkeypatch.setattr(search, bound, 4)
    with pytest.raises(rc.InputError, match=r"too large to search.*plan="):
        rc.from_pddl(DOMAIN, PROBLEM)
    assert rc.from_pddl(DOMAIN, PROBLEM, SHORTEST)["depth"] == 5


@given(st.data())
def test_a_damaged_file_gives_a_sound_row_or_an_input_error(data):
    texts = [text.replace("(", " ( ").replace(")", " ) ").split(" ") for text in (DOMAIN, PROBLEM)]
    words = data.draw(st.sampled_from(texts))
    place = data.draw(st.sampled_from([place for place, word in enumerate(words) if word.strip("()\n")]))
    words[place] = data.draw(st.sampled_from(["", "()", "(())", "-", "?", "=", "not", "{0}", "object", "?v", "home"]))
    with suppress(rc.InputError):
        row = rc.from_pddl(*map(" ".join, texts))
        assert rc.check_trace(row, row["trace"]).sound


@pytest.fixture(scope="module")
def planbench(shared_data):
    with gzip.open(shared_data / "planbench.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]


def test_verdicts_match_planbench(planbench):
    assert len(planbench) == 700
    for case in planbench:
        row = rc.from_pddl(case["domain"], case["problem"], case["optimal_plan"])
        assert (rc.grade(case["model_plan"], row).partial > 0) == case["model_plan_valid"], case["id"]


def test_search_finds_planbench_optimal_lengths(planbench):
    blocksworld = [case for case in planbench if case["id"].startswith("blocksworld")]
    assert len(blocksworld) == 500
    for case in blocksworld:
        optimal = sum(line.startswith("(") for line in case["optimal_plan"].split("\n"))
        assert rc.from_pddl(case["domain"], case["problem"])["depth"] == optimal, case["id"]
