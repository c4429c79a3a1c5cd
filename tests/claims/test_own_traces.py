"""Nothing that we write, and no line of a model's correct replies, is called false."""

import json

import pytest

import reasoning_core as rc
from reasoning_core.grading import search_trace
from reasoning_core.registry import list_tasks


def accused(text, row):
    return [claim.text for claim in rc.check_claims(text, row).claims if not claim.holds]


@pytest.mark.parametrize("task", list_tasks())
def test_no_line_of_a_prompt_or_a_trace_is_called_false(task):
    row = rc.generate(task, level=1, seed=5)
    assert accused(row["prompt"], row) == []
    if row["trace"]:
        assert accused(row["trace"], row) == []
        assert accused(search_trace(row) or "", row) == []


def test_a_list_of_one_neighbour_is_not_taken_for_a_degree():
    row = rc.generate("graph_node_centrality", level=2, seed=902)
    assert "\n6: 2\n" in row["prompt"]
    assert (accused("6: 2", row), accused("6: 3", row)) == ([], ["6: 3"])


@pytest.mark.parametrize("listed", ["0, 6, 13, 17", "0, 6, 13 and 17", "0, 6, 13, and 17"])
def test_the_last_node_of_a_list_is_not_taken_for_a_subject(listed):
    row = rc.generate("graph_node_centrality", level=2, seed=902)
    assert accused(f"Node 2 is joined to {listed}: degree 4.", row) == []
    assert accused(f"Node 2 is joined to {listed}: degree 3.", row) != []


def test_no_line_of_a_correct_free_form_reply_is_called_false(shared_data):
    for line in (shared_data.parent / "faults" / "free-form.jsonl").read_text().splitlines():
        case = json.loads(line)
        assert accused(case["reply"], case["row"]) == []
        assert [step.text for step in rc.check_trace(case["row"], case["reply"]).steps if step.is_false] == []
