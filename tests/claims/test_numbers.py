"""Claims that need no problem: arithmetic, names and identities, however they are written."""

import gzip
import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reasoning_core as rc

# Each pair is a true claim and the same claim with a slip.
PAIRS = [
    ("3 * 4 = 12", "3 * 4 = 13"),
    ("So she has 3 x 4 = 12 apples.", "So she has 3 x 4 = 14 apples."),
    ("3x4 = 12", "3x4 = 14"),
    ("3 times 4 equals 12.", "3 times 4 equals 14."),
    ("12 divided by 4 is 3.", "12 divided by 4 is 5."),
    ("- **Total:** $1,200 + $34.50 = **$1,234.50**", "- **Total:** $1,200 + $34.50 = **$1,234.60**"),
    (r"$\frac{3}{4} \times 8 = 6$", r"$\frac{3}{4} \times 8 = 7$"),
    (r"\[ 2^{10} - 24 = \boxed{1000} \]", r"\[ 2^{10} - 24 = \boxed{1010} \]"),
    ("2**3 + 1 = 9", "2**3 + 1 = 7"),
    ("3² + 4² = 25", "3² + 4² = 24"),
    ("−5 − (−7) = 2", "−5 − (−7) = −2"),
    ("60 miles/hour * 3 hours = 180 miles", "60 miles/hour * 3 hours = 170 miles"),
    ("5 pens x $3/pen = $15", "5 pens x $3/pen = $16"),
    ("2 hours + 30 minutes = 150 minutes", "2 hours + 30 minutes = 140 minutes"),
    ("20% of 50 = 10", "20% of 50 = 12"),
    ("20 / 80 = 25%", "20 / 80 = 35%"),
    ("20 / 80 * 100 = 25%", "20 / 80 * 100 = 26%"),
    ("1 1/2 + 2 = 3.5", "1 1/2 + 2 = 4.5"),
    ("5 / 1/2 = 10", "5 / 1/2 = 11"),
    ("2 / 3 = 0.67", "2 / 3 = 0.69"),
    ("1 / 3 = 33.3%", "1 / 3 = 33.6%"),
    ("10 / 3 ≈ 3.33", "10 / 3 ≈ 3.43"),
    ("199 * 21 ≈ 4,000", "199 * 21 ≈ 6,000"),
    (r"\sqrt{2} \approx 1.414", r"\sqrt{2} \approx 1.514"),
    ("0.3194 × 0.5197 = 0.16599", "0.3194 × 0.5197 = 0.17599"),
    ("(2 + 3) * 4 = 5 * 4 = 20", "(2 + 3) * 4 = 6 * 4 = 24"),
    ("24 = 2 * 12", "24 = 2 * 13"),
    ("3 * 4 < 13 ≤ 13", "3 * 4 < 11 ≤ 13"),
    ("17 mod 5 = 2", "17 mod 5 = 3"),
    (r"3^4 \equiv 4 \pmod{7}", r"3^4 \equiv 5 \pmod{7}"),
    ("5! / C(5, 2) = 12", "5! / C(5, 2) = 14"),
    ("gcd(12, 18) = 6", "gcd(12, 18) = 3"),
    ("Let a = 3 and b = 4.\nThen a * b = 12.", "Let a = 3 and b = 4.\nThen a * b = 14."),
    ("cost = 5 * 3 = 15\ncost + 2 = 17", "cost = 5 * 3 = 15\ncost + 2 = 18"),
    ("x = 5\n2x + 1 = 11", "x = 5\n2x + 1 = 12"),
    ("(x + 1)^2 = x^2 + 2x + 1", "(x + 1)^2 = x^2 + 1"),
    ("2(a + 3b) = 2a + 6b", "2(a + 3b) = 2a + 3b"),
    ("T = 3 * 4 + 1\n= 12 + 1", "T = 3 * 4 + 1\n= 11 + 1"),
    ("| total | 3 + 4 = 7 |", "| total | 3 + 4 = 8 |"),
]

NO_ACCUSATION = [
    "Suppose 3 * 4 = 13.",
    "Is 3 * 4 = 13?",
    "If 2 + 2 = 5, anything follows.",
    "That gives 1 + 1 = 3, a contradiction.",
    "3 * 4 = 13. Wait, that is wrong.",
    "3 * 4 = 13\n\nWait, that is wrong: it is 12.",
    "3 > 5 is false.",
    "We must have 3 > 5 here.",
    "2x + 3 = 11",
    "Solve (x + 1)^2 = x^2 + 9.",
    "(x + 1)^2 = x^2 + 9\nx = 4",
    "x = 2\nx + 3 = 7\nx = 4",
    "x = 3\nx = x + 1\nx + 1 = 5",
    "Try x = 2.\nx + 3 = 7",
    "apples + 3 + 4 = 10",
    "Half of 10 + 2 = 7",
    "Step 1 - 3 * 4 = 12",
    "Task 3 = 4 + 5",
    "1 hour = 60 minutes",
    "25% = 10 pupils",
    "2/5 = 12.8 hectares",
    "7 / 2 = 3 remainder 1",
    "7 / 2 = 3",
    "7 // 2 = 3",
    "2 / 3 = 0.66",
    "0.333 * 3 = 1",
    "3 * 4 = 12 + 1 = 13",
    "2 * 45 = 1 hour 30 minutes",
    "4 * 25 = $1",
    "2 million * 3 = 6,000,000",
    "80 + 25% = 100",
    "5 hens + 3 cows = 22 legs",
    "3:30 + 45 = 4:15",
    "2020-03-04 = Wednesday",
    "3,5 + 1 = 4,5",
    "12 000 + 1 = 12 001",
    "In binary, 101 + 11 = 1000.",
    "We work modulo 7.\n4 + 4 = 1",
    "f(3 + 4) = 50",
    "log 10 + 1 = 2",
    "|3 - 5| = 2",
    "1 + 2 + ... + 10 = 55",
    "```python\nassert 3 * 4 == 13\n```",
]


@pytest.mark.parametrize(("true", "false"), PAIRS)
def test_a_claim_is_decided(true, false):
    report = rc.check_claims(true)
    assert report.claims and report.first_error is None
    assert rc.check_claims(false).first_error == false.count("\n")


@pytest.mark.parametrize("text", NO_ACCUSATION)
def test_when_in_doubt_nothing_is_called_false(text):
    assert [claim for claim in rc.check_claims(text).claims if not claim.holds] == []


@pytest.mark.parametrize("text", ["Suppose 3 * 4 = 12.", "Is 3 * 4 = 12?", "3 * 4 = 12\nScratch that."])
def test_a_supposition_a_question_and_a_withdrawn_line_are_no_claims(text):
    assert rc.check_claims(text).claims == []


def test_lines_count_from_zero_in_the_text_as_given():
    report = rc.check_claims("\ufeff<think>\r\nFirst, 1 + 1 = 2 eggs.\r\n\r\n</think>Then 2 * 3 = 7.")
    assert report.claims == [rc.Claim("1 + 1 = 2", 1, True), rc.Claim("2 * 3 = 7", 3, False)]
    assert report.first_error == 3


PIECES = [
    *"0123456789+-*/^()=<>%!,.|x ≈≡²{}$\n",
    " mod ",
    "sqrt(",
    "C(",
    "\\frac",
    " of ",
    " is ",
    " hours",
    "1/2",
    "a",
]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=24).map("".join))
def test_no_text_raises(text):
    assert all(0 <= claim.line <= text.count("\n") for claim in rc.check_claims(text).claims)


@pytest.mark.parametrize(
    "text", ["9**9**9 = 1", "(" * 1500 + "1 = 2", "1" * 1900 + " + 1 = 2", "999999! = 1", "1/0 = 1"]
)
def test_what_is_too_large_or_has_no_value_is_left_undecided(text):
    assert rc.check_claims(text).claims == []


def _cases(shared_data, name):
    return list(map(json.loads, gzip.decompress((shared_data / f"{name}.jsonl.gz").read_bytes()).splitlines()))


def test_the_first_mistake_of_a_model_is_found(shared_data):
    cases = _cases(shared_data, "mistakes")
    texts = ["\n".join(" ".join(step.split()) for step in case["steps"]) for case in cases]
    found = [
        rc.check_claims(text).first_error == case["mistake_index"] for text, case in zip(texts, cases, strict=True)
    ]
    assert sum(found) >= 0.9 * len(cases)


def test_worked_solutions_pass_and_a_changed_result_is_caught(shared_data):
    def first_error(solution):
        return rc.check_claims(re.sub("<<.*?>>", "", solution)).first_error

    solutions, rng, caught = [case["answer"] for case in _cases(shared_data, "gsm8k")], random.Random(0), []
    assert sum(first_error(solution) is not None for solution in solutions) <= 0.02 * len(solutions)
    for solution in solutions:
        if results := list(re.finditer(r"(?<=>>)\d+", solution)):
            result = rng.choice(results)
            changed = f"{solution[: result.start()]}{int(result[0]) + 1}{solution[result.end() :]}"
            caught.append(first_error(changed) == solution[: result.start()].count("\n"))
    assert sum(caught) >= 0.85 * len(caught)
