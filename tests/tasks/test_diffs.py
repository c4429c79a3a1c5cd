import difflib
import re
from collections import Counter
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reasoning_core as rc
from reasoning_core.audit import diffs as audit
from reasoning_core.core.errors import Unreadable
from reasoning_core.core.rng import Rng
from reasoning_core.core.rows import user_row
from reasoning_core.core.task import Solved
from reasoning_core.grading import grader_of
from reasoning_core.tasks.diffs import diff_patching, diff_prediction, patching_steps, prediction_steps
from reasoning_core.tasks.diffs.alignment import cost, earliest_changes, least_cost, minimal_changes
from reasoning_core.tasks.diffs.history import repeats
from reasoning_core.tasks.diffs.patches import plan_course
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
    assert cost(changes) == least_cost(old, new) == audit._best(old, new).changed
    if changes:
        diff = write_diff("f", old, new, changes, context)[0]
        assert apply(old, read_diff(diff)) == (new, True)
        assert [line.text for line in audit._patched(old, [diff + "\n"])] == new


def test_each_gap_of_a_patch_holds_the_line_about_as_often_and_has_its_own_shift():
    rng, gaps = Rng("shifts"), [Counter(), Counter()]
    for _ in range(840):
        series, line, last_place = plan_course(rng, 32, 3)
        for changes, counts in zip(series, [gaps[0], Counter(), gaps[1]], strict=True):
            shifts = [change.new_end - change.old_end for change in changes]
            assert len({0, *shifts}) == len(changes) + 1
            above = sum(change.old_end <= line for change in changes)
            counts[above] += 1
            line += shifts[above - 1]
        assert line == last_place
    assert [sorted(counts) for counts in gaps] == [list(range(1, 7)), list(range(1, 8))]
    assert all(max(counts.values()) < 0.2 * 840 for counts in gaps)


@pytest.mark.parametrize("level", [0, 5, 10])
def test_a_position_is_where_the_line_lands_when_hunks_are_replayed_on_line_numbers(level):
    for index in range(20):
        row = rc.generate("diff_patching.position", level, index=index)
        problem = grader_of(row).problem
        lines = list(range(len(problem.original)))
        for patch in problem.patches:
            for line in patch.split("\n")[2:]:
                if line[0] == "@":
                    at = int(re.search(r"\+(\d+)", line)[1]) - 1
                    continue
                if line[0] == "-":
                    del lines[at]
                    continue
                if line[0] == "+":
                    lines.insert(at, None)
                at += 1
        place = lines.index(problem.line) + 1
        assert row["answer"] == str(place) and place != problem.line + 1
        assert [rc.score_answer(f"Line {number}", row) for number in (place, place + 1)] == [1, 0]


@given(files, files)
def test_the_sum_is_the_least_over_all_smallest_sets_of_removals(old, new):
    def is_enough(removed):
        unmatched = iter(new)
        return all(line in unmatched for number, line in enumerate(old, 1) if number not in removed)

    sets = [removed for size in range(len(old) + 1) for removed in combinations(range(1, len(old) + 1), size)]
    _, least = min((len(removed), sum(removed)) for removed in sets if is_enough(removed))
    changes = earliest_changes(old, new)
    assert cost(changes) == least_cost(old, new)
    problem = prediction_steps.Versions("f.txt", old, new, sum_only=True)
    assert prediction_steps.derive_sum(problem, changes)[1] == audit._best(old, new).removed_sum == least


def test_a_sum_takes_each_removed_line_once():
    problem = prediction_steps.Versions("f.txt", list("abcd"), list("bd"), sum_only=True)
    steps, total = prediction_steps.derive_sum(problem, earliest_changes(problem.old, problem.new))
    row = user_row(diff_prediction.TASK, Solved(problem, str(total), steps, range(len(steps))))
    settled = [line for line in row["trace"].split("\n") if line.startswith(("Keep", "Remove"))]

    def checked(*lines):
        return rc.check_trace(row, "\n".join([*settled, *lines]))

    assert checked("Sum: 0 + 3 = 3", "Sum: 3 + 1 = 4", "Answer: 4").sound
    assert not checked("Sum: 0 + 3 = 3", "Answer: 4").sound
    for slip in ("Sum: 3 + 3 = 6", "Sum: 3 + 2 = 5", "Sum: 3 + 1 = 5", "Sum: 7 + 1 = 8"):
        assert checked("Sum: 0 + 3 = 3", slip).first_error == len(settled) + 1
    assert audit.diff_prediction(row["prompt"], "4") and not audit.diff_prediction(row["prompt"], "3")


def test_a_file_that_is_a_patch_away_earns_nothing():
    original, halfway, final = ([f"{word} {line}" if line % 3 else "kept" for line in range(12)] for word in "abc")
    row = patching_row(original, halfway, [*halfway[:6], *final[6:]])
    assert rc.score_answer("\n".join(halfway), row, partial=True) == 0


def test_the_key_is_the_pattern_of_repeats():
    assert repeats(list("abab")) == repeats(list("yxyx")) != repeats(list("abba"))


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


def test_difflib_is_correct_exactly_when_it_is_minimal():
    verdicts = []
    for index in range(60):
        row = rc.generate("diff_prediction.diff", level=2, index=index)
        problem = grader_of(row).problem
        diff = "\n".join(difflib.unified_diff(problem.old, problem.new, lineterm="", n=index % 4))
        verdicts.append(rc.grade(diff, row).correct)
        changed = sum(line[0] in "+-" for line in diff.split("\n")[2:])
        assert verdicts[-1] == (changed == audit._best(problem.old, problem.new).changed)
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
    with pytest.raises(Unreadable, match="do not apply"):
        audit.diff_patching(row["prompt"].replace("2 | b", "2 | B"), "x\nc\nd")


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


@given(files, files)
def test_the_search_aligns_any_two_files(old, new):
    if old != new:
        row = prediction_row(old, new)
        assert rc.check_trace(row, rc.search_trace(row)).sound


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("Old line 2 matches new 1, 3; ends: 1, 3", "valid"),
        ("Old line 2 matches new 1, 3; ends: 2, 3", "invalid"),
        ("Old line 2 matches new 3; ends: 1, 3", "invalid"),
        ("Old line 2 matches new 1, 3; no end moves", "invalid"),
        ("Old line 3 matches nothing; no end moves", "invalid"),
        ("Old line 9 matches nothing; no end moves", "invalid"),
    ],
)
def test_the_ends_of_a_search_are_checked(line, verdict):
    report = rc.check_trace(prediction_row(list("abc"), list("bab")), f"Old line 1 matches new 2; ends: 2\n{line}")
    assert [step.verdict for step in report.steps] == ["valid", verdict]


def test_long_files_get_no_search():
    old = [str(number) for number in range(160)]
    assert rc.search_trace(prediction_row(old, old[1:])) is None
