import pytest

import reasoning_core as rc

ROW = {"id": "x", "task": "arithmetics", "answer": "20", "instance": '{"expression":"2 * 3 + 2 * (3 + 4)"}'}
STEPS = "2 * 3 = 6\n3 + 4 = 7\n2 * 7 = 14\n6 + 14 = 20"


@pytest.mark.parametrize(
    "reply",
    [
        f"{STEPS}\nAnswer: 20",
        "3 + 4 = 7\n2 * 7 = 14\n2 * 3 = 6\n14 + 6 = 20\nAnswer: 20",
        f"<think>\n{STEPS}\n</think>\nIt is <answer>20</answer>.",
        f"{STEPS}\n</think>20",
        f"{STEPS}\n\nSo the final answer is $\\boxed{{20}}$",
        "1. 2 * 3 = 6\r\n2. 3 + 4 = 7\r\n\r\n3. 2 * 7 = 14\r\n4. 6 + 14 = 20\r\n**Answer:** 20",
    ],
)
def test_any_order_and_wrapping_is_sound(reply):
    report = rc.check_trace(ROW, reply)
    assert (report.sound, report.coverage, report.first_error, len(report.steps)) == (True, 1, None, 5)


@pytest.mark.parametrize(
    ("reply", "verdicts"),
    [
        ("Answer: 20", ["invalid"]),
        ("2 * 3 = 7", ["invalid"]),
        ("2 * 7 = 14", ["invalid"]),
        ("2 * 3 + 2 * 7 = 20\nAnswer: 20", ["invalid", "valid"]),
        (STEPS, ["valid"] * 4),
        (f"{STEPS}\nAnswer: 21", ["valid"] * 4 + ["invalid"]),
        (f"Let me see.\n{STEPS}\nAnswer: 20", ["unchecked"] + ["valid"] * 5),
        (f"<think>{STEPS}\nAnswer: 20", ["valid"] * 5 + ["unchecked"]),
        (f"{STEPS}\nPigs fly. <answer>20</answer>", ["valid"] * 4 + ["unchecked", "valid"]),
        (None, []),
    ],
)
def test_faults_get_their_verdicts(reply, verdicts):
    report = rc.check_trace(ROW, reply)
    assert [step.verdict for step in report.steps] == verdicts and not report.sound
    assert report.first_error == (verdicts.index("invalid") if "invalid" in verdicts else None)


def test_the_example_in_a_step_format_is_a_row_of_the_task():
    assert any(rc.generate("planning", index=index)["trace"] in rc.step_format("planning") for index in range(12))
