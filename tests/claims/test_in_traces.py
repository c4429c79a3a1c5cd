"""`check_trace` judges the lines outside a task's notation by what they claim."""

import reasoning_core as rc

ROW = {"task": "arithmetics", "answer": "15", "instance": '{"expression":"3 * 4 + 1 + 2"}'}


def verdicts(*lines):
    return ["leap" if step.skips else step.verdict for step in rc.check_trace(ROW, "\n".join(lines)).steps]


def test_a_false_claim_in_prose_is_invalid():
    report = rc.check_trace(ROW, "I start with the product.\nIt comes to 3 * 4 = 13, I believe.\nAnswer: 15")
    assert (report.first_error, report.first_false) == (1, 1)
    assert report.steps[1].reason == "it is false that 3 * 4 = 13"


def test_a_true_claim_that_is_no_step_is_a_leap():
    report = rc.check_trace(ROW, "By the way, a week has 7 * 24 = 168 hours.\nAnswer: 15")
    assert report.steps[0].skips and report.first_false is None and not report.sound


def test_a_step_behind_a_label_or_a_lead_in_is_valid():
    lines = [r"**The product:** $3 \times 4 = 12$", "Then we add 12 + 1 = 13.", "So 13 + 2 = 15", "Answer: 15"]
    assert rc.check_trace(ROW, "\n".join(lines)).sound


def test_a_step_among_words_that_were_not_checked_is_not_valid():
    assert verdicts("All primes are odd, and so 3 * 4 = 12") == ["leap"]
