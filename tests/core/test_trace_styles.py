"""Withdrawn lines, and the three styles of trace through each interface."""

import json

import pytest
from toy_task import TASK

import reasoning_core as rc
from reasoning_core.cli import main
from reasoning_core.core.grader import Grader
from reasoning_core.core.trace_check import check_reply
from reasoning_core.mixing.mix import Mix
from reasoning_core.models.questions import question_of_row
from reasoning_core.oracle.engine import Engine
from reasoning_core.publish.build import build
from reasoning_core.publish.recipe import make_recipe
from reasoning_core.publish.verify import verify

FIRST, SECOND = "Up to number 1, the sum is odd", "Up to number 2, the sum is even"
SLIP = "Up to number 2, the sum is odd"


def report_on(*lines):
    return check_reply(Grader(TASK, TASK.problem_type([3, 5]), "even"), "\n".join(lines))


def verdicts(*lines):
    return [step.verdict for step in report_on(*lines).steps]


@pytest.mark.parametrize(
    "withdrawal",
    ["Wait, that is wrong.", "**Wait, that's not right!**", "- Oops, my mistake: 5 is odd", "Correction: 5 is odd too"],
)
def test_a_withdrawn_slip_spoils_nothing(withdrawal):
    report = report_on(FIRST, SLIP, withdrawal, SECOND, "Answer: even")
    assert [step.verdict for step in report.steps] == ["valid", "withdrawn", "withdrawn", "valid", "valid"]
    assert (report.sound, report.first_error, report.coverage) == (True, None, 1)


def test_a_correction_is_checked():
    assert report_on(FIRST, SLIP, f"Correction: {SECOND}", "Answer: even").sound
    assert report_on(FIRST, SECOND, f"**Correction:** {SLIP}", "Answer: even").first_error == 2


def test_nothing_rests_on_a_withdrawn_line():
    assert verdicts(FIRST, "Scratch that.", SECOND) == ["withdrawn", "withdrawn", "invalid"]
    assert not report_on(FIRST, SECOND, "Answer: even", "Wait, that is wrong.").sound


def test_only_the_line_before_is_withdrawn():
    assert verdicts(SLIP, FIRST, "Wait, that is wrong.", "No, that is wrong.")[:2] == ["invalid", "withdrawn"]
    assert verdicts(FIRST, "Wait, let me check that.") == ["valid", "unchecked"]


@pytest.mark.parametrize("style", ["search", "retry"])
def test_every_interface_gives_the_same_trace(style, capsys):
    rows = [rc.generate("planning", 1, index=index, trace_style=style) for index in range(6)]
    assert {rc.check_trace(row, row["trace"]).sound for row in rows if row["trace"]} == {True}
    assert [rc.regenerate(row["id"], trace_style=style) for row in rows] == rows
    assert list(rc.mix("planning-l1", trace_style=style).take(6)) == rows
    assert list(rc.load_dataset("reasoning-core", "planning-l1", split="train", size=6, trace_style=style)) == rows
    assert main(f"sample planning-l1 -n 6 --json --trace-style {style}".split()) == 0
    assert list(map(json.loads, capsys.readouterr().out.splitlines())) == rows
    assert [rc.search_trace(row) for row in rows] == [
        rc.regenerate(row["id"], trace_style="search")["trace"] for row in rows
    ]


@pytest.mark.parametrize("style", ["search", "retry"])
@pytest.mark.parametrize("trace_format", ["plain", "think"])
def test_a_taught_reply_is_sound(style, trace_format):
    mix = Mix("sft-planning-l1", trace_style=style, trace_format=trace_format)
    for row in map(mix.row, range(8)):
        reply = row["messages"][1]["content"]
        assert rc.score_answer(reply, row) == 1
        assert rc.check_trace(row, reply).sound or "\n" not in reply


def test_a_release_keeps_its_style(tmp_path):
    recipe = make_recipe({"version": "1", "configs": {"count_elements-l0": {"size": 9, "trace_style": "Retry"}}})
    assert build(recipe, tmp_path / "out", 1).origin.recipe.configs["count_elements-l0"].trace_style == "retry"
    assert verify(tmp_path / "out").faults == []


def test_step_verification_passes_over_withdrawn_lines():
    row = rc.generate("count_elements", 3, trace_style="retry")
    assert row["trace"] != rc.regenerate(row["id"])["trace"]
    trace = Engine().verify(question_of_row(row), row["trace"])
    assert {step.finding.verdict for step in trace.steps} == {"confirmed"}


def test_a_wrong_style_is_refused():
    with pytest.raises(rc.InputError, match="did you mean 'search'"):
        rc.generate("planning", trace_style="serach")
    with pytest.raises(rc.InputError, match="no other trace style"):
        Mix("dpo", trace_style="retry")
