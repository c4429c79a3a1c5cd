"""`eval` against a scripted server, whose every figure is known beforehand."""

import json
from collections import Counter
from xml.etree import ElementTree

import pytest
from filelock import FileLock
from loopback_model import Fails, LoopbackModel, Says, prompt_of
from support import python

import reasoning_core as rc
from reasoning_core.cli import main
from reasoning_core.evaluation.intervals import wilson


def rows_of(task, level, count, split="test"):
    return [rc.generate(task, level, split=split, index=index) for index in range(count)]


def run(server, out, *words, status=0):
    common = ["--base-url", server.url, "--model", "mock", "--out", str(out), "--retries", "0"]
    assert main(["eval", *common, *map(str, words)]) == status
    return json.loads((out / "results.json").read_text())


def replies_in(out):
    return [json.loads(line) for line in (out / "replies.jsonl").read_bytes().splitlines()]


def knowing(rows):
    answers = {row["prompt"]: row["answer"] for row in rows}
    return lambda body: f"Answer: {answers[prompt_of(body)]}"


def test_figures_are_exact_and_a_second_run_asks_only_what_failed(tmp_path, capsys):
    easy, hard = rows_of("arithmetics", 0, 10), rows_of("arithmetics", 5, 10)
    script = ["right"] * 6 + ["busy once", "wrong", "silent", "garbled"]
    script += ["right", "right", "wrong", "wrong", "wrong", "cut", "cut", "busy", "slow", "too long"]
    roles = {row["prompt"]: (role, row["answer"]) for role, row in zip(script, easy + hard, strict=True)}
    tries, healed = Counter(), []

    def respond(body):
        role, answer = roles[prompt_of(body)]
        tries[prompt_of(body)] += 1
        busy = Fails(429, headers={"Retry-After": "0"})
        outcomes = {
            "wrong": "Answer: 123456789",
            "silent": "I would rather not say what it is",
            "garbled": "Answer: ???",
            "cut": Says(f"Answer: {answer}", finish_reason="length"),
            "too long": Fails(400),
        }
        if not healed:
            outcomes |= {"busy": busy, "slow": Says(f"Answer: {answer}", delay=60)}
            outcomes |= {"busy once": busy} if tries[prompt_of(body)] == 1 else {}
        return outcomes.get(role, f"Answer: {answer}")

    with LoopbackModel(respond) as server:
        words = ["arithmetics", "--rows", 10, "--timeout", 2, "--retries", 1]
        results = run(server, tmp_path, *words)
        assert (results["asked"], results["graded"], results["correct"]) == (20, 15, 9)
        assert (results["accuracy"], results["accuracy_of_asked"]) == (9 / 15, 9 / 20)
        assert results["interval"] == pytest.approx([0.3575, 0.8018], abs=1e-4)
        outcomes = {"correct": 9, "wrong": 4, "no_answer": 1, "unreadable": 1, "cut_off": 2, "failed": 3}
        assert results["outcomes"] == outcomes
        assert results["failed_requests"] == {"rate_limit": 1, "rejected": 1, "timeout": 1}
        assert [(group["level"], group["accuracy"]) for group in results["groups"]] == [(0, 7 / 10), (5, 2 / 5)]
        assert {level: one["correct"] for level, one in results["by_level"].items()} == {"0": 7, "5": 2}
        assert results["by_task"]["arithmetics"]["graded"] == 15
        system = len(server.requests[0]["messages"][0]["content"].split())
        assert results["prompt_tokens"] == sum(system + len(row["prompt"].split()) for row in (easy + hard)[:17])
        assert results["completion_tokens"] == 16 * 2 + 8
        assert results["nll"] is results["steps"] is None
        saved = replies_in(tmp_path)
        assert [one["id"] for one in saved] == [row["id"] for row in easy + hard]
        assert (saved[15]["reply"], saved[15]["outcome"]) == (f"Answer: {hard[5]['answer']}", "cut_off")
        shown = " ".join(capsys.readouterr().out.split())
        assert "all all 60.0% [35.7, 80.2] 9 4 1 1 2 3" in shown
        assert "over all 20 questions it is 45.0%" in shown

        healed.append(True)
        server.requests.clear()
        results = run(server, tmp_path, *words)
        assert sorted(map(prompt_of, server.requests)) == sorted(row["prompt"] for row in hard[7:])
        assert (results["accuracy"], results["failed_requests"]) == (11 / 17, {"rejected": 1})


def test_by_default_every_task_is_asked_at_two_levels_and_the_asked_format_earns_full_marks(tmp_path):
    rows = [rows_of(task, level, 1)[0] for task in rc.list_tasks() for level in (0, 5)]
    answers = {row["prompt"]: row["answer"] for row in rows}

    def respond(body):
        answer = answers[prompt_of(body)]
        return "Let me see.\n" + (f"Answer:\n```\n{answer}\n```" if "\n" in answer else f"Answer: {answer}")

    with LoopbackModel(respond) as server:
        results = run(server, tmp_path, "--rows", 1)
    assert (results["accuracy"], len(results["groups"])) == (1, len(rows))
    plot = ElementTree.parse(tmp_path / "accuracy.svg")
    assert len(plot.findall(".//{*}circle")) == len(rows) + 1


def test_a_run_in_which_nothing_arrives_has_no_accuracy(tmp_path):
    with LoopbackModel(lambda body: Fails(503)) as server:
        results = run(server, tmp_path, "arithmetics-l0", "--rows", 2, status=1)
    assert (results["accuracy"], results["interval"], results["failed_requests"]) == (None, None, {"server": 2})


def test_a_folder_takes_one_run_at_a_time_and_loses_a_killed_runs_litter(tmp_path, capsys):
    (litter := tmp_path / ".replies.jsonl.0a.partial").touch()
    with LoopbackModel(lambda body: "Answer: 1") as server:
        with FileLock(tmp_path / ".reasoning-core" / "lock"):
            assert main(["eval", "--base-url", server.url, "--model", "mock", "--out", str(tmp_path)]) == 2
        assert "another run" in capsys.readouterr().err
        assert litter.exists()
        run(server, tmp_path, "arithmetics-l0", "--rows", 1)
    assert not litter.exists()


def test_false_steps_in_right_answers_are_counted_beside_the_coverage(tmp_path):
    rows = rows_of("arithmetics", 2, 7)
    traces = [row["trace"].split("\n") for row in rows]
    false = "1 + 1 = 3"
    replies = [
        rows[0]["trace"],
        "\n".join([false, *traces[1]]),
        "\n".join(["Hmm, this needs some care", *traces[2]]),
        traces[3][-1],
        f"{false}\nAnswer: 123456789",
        Says(rows[5]["trace"], thinking="Let me muse in prose first"),
        Says(traces[6][-1], thinking="\n".join(traces[6][:-1])),
    ]
    script = {row["prompt"]: reply for row, reply in zip(rows, replies, strict=True)}
    with LoopbackModel(lambda body: script[prompt_of(body)]) as server:
        results = run(server, tmp_path, "arithmetics-l2", "--rows", 7, "--steps")
    assert server.requests[0]["messages"][0] == {"role": "system", "content": rc.step_format("arithmetics")}
    checked = sum(len(traces[n]) - 1 for n in (0, 1, 2, 5, 6)) + 1
    assert results["steps"] == {
        "right_answers": 6,
        "with_false_step": 1,
        "with_skipping_step": 0,
        "with_no_checked_step": 1,
        "sound": 3,
        "coverage": checked / (checked + 1),
    }


@pytest.mark.parametrize("steps", [[], ["--steps"]])
def test_shots_come_from_the_train_split_and_show_steps_only_when_asked(tmp_path, steps):
    with LoopbackModel(knowing(rows_of("arithmetics", 1, 1))) as server:
        run(server, tmp_path, "Arithmetics", "--levels", 1, "--rows", 1, "--shots", 2, *steps)
    shots = rows_of("arithmetics", 1, 2, "train")
    expected = [
        text for row in shots for text in (row["prompt"], row["trace"] if steps else f"Answer: {row['answer']}")
    ]
    assert [message["content"] for message in server.requests[0]["messages"][1:-1]] == expected


@pytest.mark.slow
def test_a_base_model_gets_a_cue_and_is_stopped_at_its_next_question(tmp_path, monkeypatch):
    import torch
    from models.tiny_model import save_tiny_model
    from transformers import AutoTokenizer, LlamaForCausalLM

    folder = save_tiny_model(tmp_path / "model", "Question: Answer: 1", template=None)
    tokenizer, (row,), prompts = AutoTokenizer.from_pretrained(folder), rows_of("arithmetics", 0, 1), []

    def run_on(self, ids, **settings):
        prompts.append(tokenizer.decode(ids[0]))
        assert settings["stop_strings"] == ["\nQuestion:"]
        new = tokenizer(f" {row['answer']}\n\nQuestion: And now?\n\nAnswer: 123456789").input_ids
        return torch.cat([ids, torch.tensor([new])], dim=1)

    monkeypatch.setattr(LlamaForCausalLM, "generate", run_on)
    out = tmp_path / "out"
    assert main(["eval", "arithmetics-l0", "--rows", "1", "--shots", "2", "--model", folder, "--out", str(out)]) == 0
    (marked,) = replies_in(out)
    assert (marked["outcome"], marked["reply"].strip()) == ("correct", f"Answer: {row['answer']}")
    assert prompts[0].endswith(f"\n\nQuestion: {row['prompt']}\n\nAnswer:") and prompts[0].count("\nQuestion: ") == 3
    assert marked["likelihood"]["tokens"] > 0


def test_a_question_shown_as_a_shot_is_not_asked(tmp_path):
    (tmp_path / "sums.csv").write_text("question,answer\n" + "".join(f"Twice {n}?,{2 * n}\n" for n in range(12)))
    with LoopbackModel(lambda body: "Answer: 0") as server:
        results = run(server, tmp_path, tmp_path / "sums.csv", "--shots", 3)
        shots = {message["content"] for message in server.requests[0]["messages"][:-1]}
        assert not shots & set(map(prompt_of, server.requests))
        assert [(group["task"], group["level"], group["asked"]) for group in results["groups"]] == [("sums", None, 9)]
        assert 0 < run(server, tmp_path, tmp_path / "sums.csv", "--held-out", 0.2)["asked"] < 9


def test_a_constant_reply_earns_its_share_of_an_outside_set(tmp_path, shared_data):
    with LoopbackModel(lambda body: "Answer: A") as server:
        results = run(server, tmp_path, shared_data / "prontoqa.jsonl.gz", "--rows", 40)
    assert (
        0 < results["correct"] == sum(one["answer"] == "True" for one in replies_in(tmp_path)) < results["asked"] == 40
    )


def test_runs_compare_on_the_questions_that_they_share(tmp_path, capsys):
    good, bad = tmp_path / "good", tmp_path / "<b&d>"
    with LoopbackModel(knowing(rows_of("arithmetics", 0, 4) + rows_of("arithmetics", 1, 4))) as server:
        run(server, good, "arithmetics", "--levels", "0,1", "--rows", 4)
    with LoopbackModel(lambda body: "Answer: 123456789") as server:
        run(server, bad, "arithmetics-l0", "--rows", 4)
        run(server, tmp_path / "other", "arithmetics-l0", "--rows", 4, "--seed", 1)
    capsys.readouterr()
    assert main(["eval", "--compare", str(good), str(bad), "--out", str(tmp_path)]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "arithmetics * 1 100.0% [51.0, 100.0] - all all 100.0% [51.0, 100.0] 0.0% [0.0, 49.0]" in shown
    texts = [text.text for text in ElementTree.parse(tmp_path / "comparison.svg").findall(".//{*}text")]
    assert any(text.endswith("<b&d>") for text in texts)
    assert main(["eval", "--compare", str(good), str(tmp_path / "other/results.json")]) == 0
    assert "all all - -" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["arithmetics", "planing"], "did you mean 'planning'"),
        (["arithmetics", "--levels", "0,99"], "level of arithmetics"),
        (["--levels", "nan"], "level of planning"),
        (["sft-planning"], "is a view"),
        (["--rows", "0"], "whole number from 1"),
        (["arithmetics", "missing.csv"], "missing.csv"),
        (["one.csv", "--steps"], "verify-traces"),
        (["one.csv", "--shots", "5"], "one.csv"),
        (["--compare", "one.csv"], "not as this library writes it"),
    ],
)
def test_a_mistake_gives_one_line_before_any_request(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "one.csv").write_text("question,answer\nTwice 2?,4\n")
    with LoopbackModel(lambda body: "") as server:
        assert main(["eval", "--base-url", server.url, "--model", "mock", "--out", "out", *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not server.requests


def test_eval_imports_nothing_of_the_train_extra(tmp_path):
    script = "import sys; from reasoning_core.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    with LoopbackModel(lambda body: "Answer: 1") as server:
        words = ["eval", "arithmetics", "--rows", 1, "--base-url", server.url, "--model", "m", "--out", tmp_path]
        imported = python("-c", script, *words).split()
    assert (tmp_path / "accuracy.svg").exists()
    assert not {"torch", "transformers", "matplotlib"} & set(imported)


def test_wilson_intervals():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert wilson(20, 20) == pytest.approx((0.8389, 1), abs=1e-4)
