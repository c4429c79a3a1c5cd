import difflib
import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reasoning_core as rc
from reasoning_core.audit import diffs as audit
from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.core.rows import user_row
from reasoning_core.core.task import Solved
from reasoning_core.grading import grader_of
from reasoning_core.tasks.diffs import diff_patching, diff_prediction, patching_steps, prediction_steps
from reasoning_core.tasks.diffs.alignment import cost, least_cost, minimal_changes
from reasoning_core.tasks.diffs.history import next_version
from reasoning_core.tasks.diffs.texts import STYLES, make_file
from reasoning_core.tasks.diffs.unified import apply, numbered, read_diff, write_diff

OLD = ["a:", "  one", "", "b:", "  two", "  three", "", "c:"]
NEW = ["a:", "  uno", "", "b:", "  three", "  two", "", "c:"]
DIFF = "@@ -2 +2 @@\n-  one\n+  uno\n@@ -5,3 +5,3 @@\n-  two\n   three\n+  two\n "
files = st.lists(st.sampled_from(["a", "b", "  c", "", "- d", "++ e"]), min_size=1, max_size=9)


def prediction_row(old, new):
    problem, changes = prediction_steps.Versions("f.txt", old, new), minimal_changes(old, new)
    diff, spans = write_diff("f.txt", old, new, changes, 1)
    steps = prediction_steps.derive(problem, changes, spans)
    return user_row(diff_prediction.TASK, Solved(problem, diff, steps, range(len(steps))))


def patching_row(*versions):
    pairs = [(old, new, minimal_changes(old, new)) for old, new in pairwise(versions)]
    patches = [write_diff("f.txt", *pair, 1)[0] for pair in pairs]
    steps = patching_steps.derive(versions, [changes for _, _, changes in pairs])
    problem = patching_steps.Series("f.txt", versions[0], patches)
    return user_row(diff_patching.TASK, Solved(problem, "\n".join(versions[-1]), steps, range(len(steps))))


@given(files, files, st.integers(0, 3))
def test_diffs_are_minimal_and_apply(old, new, context):
    changes = minimal_changes(old, new)
    assert cost(changes) == least_cost(old, new) == len(old) + len(new) - 2 * audit._common_length(old, new)
    if changes:
        diff = write_diff("f", old, new, changes, context)[0]
        assert apply(old, read_diff(diff)) == (new, True)
        assert audit._patched(old, diff + "\n") == new


def test_crowded_edits_report_the_changes_that_they_make():
    rng, accepted = Rng("edits"), 0
    for style in STYLES * 100:
        old = make_file(rng, style, 6)
        try:
            new, changes = next_version(rng, style, old, 4)
        except Reject:
            continue
        if changes:
            accepted += 1
            assert apply(old, read_diff(write_diff("f", old, new, changes, 1)[0])) == (new, True)
            assert all([old[i] for i in change.old] != [new[j] for j in change.new] for change in changes)
            assert "\n".join(new) == "\n".join(new).strip()
    assert accepted > 200


def test_blank_lines_are_numbered_without_a_trailing_space():
    assert numbered(["", "a", "", "", " %s"]) == "1 |\n2 | a\n3 |\n4 |\n5 |  %s"


@pytest.mark.parametrize(
    "diff",
    [
        DIFF,
        f"diff --git a/x b/x\nindex 1..2 100644\n--- a/x\n+++ b/x\n{DIFF}",
        "@@ -2,1 +2,1 @@ a:\n+  uno\n-  one\n@@ -4,0 +5 @@\n+  three\n@@ -6 +6,0 @@\n-  three",
        "@@ -1,8 +1,8 @@\n a:\n-  one\n+  uno\n \n b:\n+  three\n   two\n-  three\n \n c:",
    ],
)
def test_any_minimal_diff_is_correct(diff):
    row = prediction_row(OLD, NEW)
    assert rc.score_answer(diff, row) == 1
    assert audit.diff_prediction(row["prompt"], diff)


@pytest.mark.parametrize(
    "diff",
    [
        DIFF.replace("-5,3", "-4,3"),
        DIFF.replace("+5,3", "+6,3"),
        DIFF.replace("+5,3", "+5,4"),
        DIFF.replace("+  uno", "+ uno"),
        DIFF.replace("   three", "-  three\n+  three"),
        DIFF.partition("\n@@ -5")[0],
        DIFF + "\n@@ -8 +8 @@\n c:",
        DIFF + "\n--- a/other\n+++ b/other\n@@ -1 +1 @@\n-x\n+y",
        "@@ -5,3 +5,3 @@\n-  two\n   three\n+  two\n \n@@ -2 +2 @@\n-  one\n+  uno",
        DIFF.replace("@@ -2 +2 @@", "@@ -2,2 +2,2 @@"),
    ],
)
def test_grader_and_git_refuse_inexact_or_wasteful_diffs(diff):
    row = prediction_row(OLD, NEW)
    assert rc.score_answer(diff, row) == 0
    assert not audit.diff_prediction(row["prompt"], diff)


@pytest.mark.parametrize("form", ["{}", "```diff\n{}\n```", "<answer>{}</answer>", "<answer>\n```\n{}\n```\n</answer>"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_whitespace_survives_extraction(form, newline):
    prediction, patching = prediction_row(OLD, NEW), patching_row(OLD, NEW)
    stripped = "\n".join(line.rstrip() for line in DIFF.split("\n"))
    for row, answer in ((prediction, DIFF), (prediction, stripped), (patching, "\n".join(NEW))):
        assert rc.score_answer(form.format(answer).replace("\n", newline), row) == 1
    for wrong in ([line.strip() for line in NEW], [line for line in NEW if line]):
        assert rc.score_answer(form.format("\n".join(wrong)).replace("\n", newline), patching) == 0


def test_difflib_is_correct_exactly_when_the_auditor_says_so():
    verdicts = []
    for index in range(60):
        row = rc.generate("diff_prediction", level=6, index=index)
        problem = grader_of(row).problem
        diff = "\n".join(difflib.unified_diff(problem.old, problem.new, lineterm="", n=index % 4))
        verdicts.append(rc.grade(diff, row).correct)
        assert verdicts[-1] == audit.diff_prediction(row["prompt"], diff)
    assert set(verdicts) == {True, False}


def test_partial_credit_needs_progress():
    prediction = prediction_row(OLD, NEW)
    rewrite = "\n".join(["@@ -1,8 +1,8 @@", *("-" + line for line in OLD), *("+" + line for line in NEW)])
    assert rc.score_answer(rewrite, prediction, partial=True) == 0
    assert 0 < rc.score_answer(DIFF.partition("\n@@ -5")[0], prediction, partial=True) < 0.9
    assert rc.score_answer(DIFF.replace("-5,3", "-4,3"), prediction, partial=True) == 0.9
    old, halfway, new = ["one", "two", "three", "four"], ["1", "two", "three", "four"], ["1", "two", "three", "4"]
    patching = patching_row(old, halfway, new)
    assert rc.score_answer("\n".join(old), patching, partial=True) == 0
    assert 0 < rc.score_answer("\n".join(halfway), patching, partial=True) < 0.9


def test_another_minimal_route_is_sound():
    row = prediction_row(["a", "b", "c"], ["b", "a", "c"])
    routes = [
        ["Remove old line 1: `a`", "Keep old line 2 as new line 1", "Add new line 2: `a`"],
        ["Add new line 1: `b`", "Keep old line 1 as new line 2", "Remove old line 2: `b`"],
    ]
    bodies = ["-a\\n b\\n+a", "+b\\n a\\n-b"]
    for route, body in zip(routes, bodies, strict=True):
        lines = [*route, "Keep old line 3 as new line 3", "Hunk @@ -1,2 +1,2 @@", f'Answer: "@@ -1,2 +1,2 @@\\n{body}"']
        assert rc.check_trace(row, "\n".join(lines)).sound
    assert rc.check_trace(row, "Remove old line 1: `a`\nRemove old line 2: `b`").first_error == 1
    assert rc.check_trace(row, "Hunk @@ -1,2 +1,2 @@").steps[0].skips


def test_patching_follows_lines_through_each_patch():
    row = patching_row(["a", "b", "c"], ["a", "x", "c"], ["x", "c", "d"])
    assert row["trace"].split("\n") == [
        "Patch 1 keeps line 1 as line 1",
        "Patch 1 removes line 2: `b`",
        "Patch 1 adds line 2: `x`",
        "Patch 1 keeps line 3 as line 3",
        "Patch 2 removes line 1: `a`",
        "Patch 2 keeps line 2 as line 1: `x`",
        "Patch 2 keeps line 3 as line 2 (original line 3)",
        "Patch 2 adds line 3: `d`",
        'Answer: "x\\nc\\nd"',
    ]
    assert rc.check_trace(row, row["trace"]).sound
    assert rc.check_trace(row, "Patch 2 keeps line 2 as line 1: `x`").steps[0].skips
    assert audit.diff_patching(row["prompt"], "x\nc\nd")
    assert not audit.diff_patching(row["prompt"], "a\nx\nc")
    assert not audit.diff_patching(row["prompt"].replace("2 | b", "2 | B"), "x\nc\nd")


@pytest.mark.parametrize("task", ["diff_prediction", "diff_patching"])
@pytest.mark.parametrize(
    ("genre", "extensions"), [("prose", "md txt"), ("code", "js py"), ("configuration", "ini yaml")]
)
def test_a_variant_fixes_the_genre_of_the_file(task, genre, extensions):
    names = [grader_of(rc.generate(f"{task}.{genre}", index=index)).problem.name for index in range(20)]
    assert {name.partition(".")[2] for name in names} == set(extensions.split())


def test_steps_as_people_write_them_are_sound():
    prediction, patching = prediction_row(OLD, NEW), patching_row(OLD, NEW, OLD[:2] + NEW[2:])
    for row in (prediction, patching):
        *steps, answer = row["trace"].replace(": `", ' :"').replace("`", '"').split("\n")
        steps = [re.sub(r"(\d)-(\d)", r"\1 to \2", re.sub("Hunk (.*)", r"hunk: `\1`", step)) + "." for step in steps]
        assert rc.check_trace(row, "\n".join([*steps, answer])).sound
    assert rc.check_trace(patching, "Patch 2 keeps line 1 as line 1").steps[0].verdict == "unchecked"
