"""The engine reads claims in prose, and never labels a leap as false."""

import reasoning_core as rc
from reasoning_core.models.questions import question_of_record, question_of_row
from reasoning_core.oracle.engine import Engine
from reasoning_core.oracle.exports import label_rows, trace_row
from reasoning_core.oracle.search import Beam, proof_length

SUMS = question_of_record({"question": "What do 3 pens at $4 and one at $1 cost?", "answer": "13"}, "mine")
RULES = question_of_record(
    {"context": "Max is a cat. Cats are red. Red things are big. Big things are old.", "question": "Is Max old?"}
    | {"answer": "yes"},
    "mine",
)


def test_a_false_calculation_about_any_question_is_refuted():
    trace = Engine().verify(SUMS, "The pens cost 3 * 4 = 14 dollars.\nAnswer: 13")
    assert (trace.steps[0].finding.verdict, trace.steps[0].finding.by) == ("refuted", "claims")
    assert trace.is_flawed and not trace.passes("unrefuted")
    assert [row["labels"] for row in label_rows(SUMS, [trace.steps])] == [[False]]


def test_true_prose_is_a_leap_that_nothing_refutes():
    trace = Engine().verify(SUMS, "The pens cost 3 * 4 = 12 dollars.\nAnswer: 13")
    assert trace.steps[0].finding.skips and trace.passes("unrefuted") and not trace.passes("confirmed")
    assert trace.steps[0].finding.fault == ""


def test_a_true_leap_gets_no_negative_label_and_later_lines_may_use_it():
    trace = Engine().verify(RULES, "Max is big.\nMax is old.\nAnswer: Yes")
    steps = trace_row(RULES, trace, False)["steps"]
    assert [(step["verdict"], step["skips"]) for step in steps] == [("refuted", True), ("confirmed", False)]
    assert not trace.is_flawed and not trace.passes("unrefuted") and list(label_rows(RULES, [trace.steps])) == []


def test_a_path_has_room_for_the_solvers_proof():
    question = question_of_row(rc.generate("bayesian_association", level=3), "mine")
    assert Beam().longest_path(question) > proof_length(question) > 16 == Beam().longest_path(SUMS)
