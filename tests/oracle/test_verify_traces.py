import csv
import json

import pytest
from loopback_model import Fails, LoopbackModel

import reasoning_core as rc
from reasoning_core.cli import main
from reasoning_core.mixing.mix import Mix

OWN = {"context": "Max is a cat. Cats are red. Red things are big.", "question": "Is Max big?", "answer": "yes"}
SOUND = "Max is red.\nMax is big.\nAnswer: A"
LUCKY = "Max is not red.\nAnswer: Yes"
VAGUE = "Cats like these would be big.\nAnswer: Yes"


@pytest.fixture
def verify(tmp_path):
    def run(records, *more, status=0):
        path = tmp_path / "replies.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        assert main(["verify-traces", str(path), "--out", str(tmp_path / "out"), *more]) == status
        files = {path.stem: path.read_text().splitlines() for path in (tmp_path / "out").glob("*.jsonl")}
        return {name: list(map(json.loads, lines)) for name, lines in files.items()}

    return run


def test_verdicts_coverage_and_the_filtered_file(verify, tmp_path, capsys):
    replies = [SOUND, LUCKY, VAGUE, SOUND.replace(": A", ": B"), "Answer: Yes", None, "\ud83d"]
    found = verify([OWN | {"reply": reply} for reply in replies])
    verdicts = [[step["verdict"] for step in row["steps"]] for row in found["verdicts"]]
    assert verdicts[:6] == [["confirmed"] * 2, ["refuted"], ["unchecked"], ["confirmed"] * 2, [], []]
    assert [row["messages"][-1]["content"] for row in found["sft"]] == [SOUND.replace(": A", ": Yes")]
    coverage = json.loads((tmp_path / "out/coverage.json").read_text())["replies"]
    assert coverage["counts"] == {"confirmed": 4, "refuted": 1, "judged": 0, "unchecked": 1, "malformed": 0}
    assert coverage["failures"] == {"generation": 1, "translation": 0, "undecided": 0}
    assert "66.7%" in capsys.readouterr().out


@pytest.mark.parametrize(("keep", "kept"), [("confirmed", 1), ("judged", 2), ("unrefuted", 2), ("answer", 3)])
def test_a_judge_passes_unchecked_steps_only(verify, keep, kept):
    with LoopbackModel(lambda body: "Yes") as server:
        options = ["--model", "m", "--base-url", server.url, "--keep", keep, "--judge-sample", "1"]
        found = verify([OWN | {"reply": reply} for reply in (SOUND, VAGUE, LUCKY)], *options)
    assert [row["verified_by"] for row in found["sft"]] == [["reader"] * 2, ["judge"], ["nothing"]][:kept]


def test_the_policys_key_does_not_go_to_the_judges_server(verify, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-for-this-test")
    with LoopbackModel(lambda body: "Yes") as first, LoopbackModel(lambda body: "Yes") as other:
        verify([OWN | {"reply": VAGUE}], "--model", "m", "--base-url", first.url, "--judge-base-url", other.url)
    assert ["Authorization" in headers for headers in other.headers] == [False]


def test_our_rows_in_each_usual_shape(verify):
    row = rc.generate("arithmetics")
    steps, _, answer = row["trace"].rpartition("\n")
    turns = [{"role": "user", "content": row["prompt"]}, {"role": "assistant", "content": row["trace"]}]
    records = [
        row,
        {"id": row["id"], "reply": row["trace"]},
        {"id": row["id"], "answer": row["answer"], "response": answer, "thinking": steps},
        {"row": row, "completion": f"<think>{steps}</think>Unchecked talk.\n\n{answer}"},
        {"id": row["id"], "messages": turns},
    ]
    assert [one["messages"] for one in verify(records)["sft"]] == [turns] * len(records)


@pytest.mark.parametrize("reason", ["length", "MAX_TOKENS", "abort", "content_filter"])
def test_a_reply_that_was_cut_off_is_not_kept(verify, reason):
    assert verify([OWN | {"reply": SOUND, "finish_reason": reason}])["sft"] == []


@pytest.mark.parametrize("view", ["arithmetics", "sft-arithmetics"])
def test_the_solvers_reply_never_passes_for_a_models(verify, capsys, view):
    row = Mix(view).row(0)
    assert verify([row | {"guess": "Answer: 123456789"}], status=2) == {}
    assert "may be in guess" in capsys.readouterr().err
    found = verify([row | {"prediction": "1 + 1 = 3\nAnswer: 3"}])
    assert (found["sft"], found["verdicts"][0]["steps"][0]["text"]) == ([], "1 + 1 = 3")


@pytest.mark.parametrize(
    "asked",
    [
        {"question": "Is the following statement true or false? Max is big.", "answer": "True"},
        {"question": "True or false: Max is big.", "answer": "A", "options": ["True", "False"]},
        {"question": "Is Max big?", "answer": "yes"},
    ],
)
def test_steps_that_prove_something_else_are_not_kept(verify, asked):
    found = verify(
        [OWN | asked | {"reply": reply} for reply in ("Max is red.\nAnswer: A", SOUND)], "--keep", "confirmed"
    )
    assert [row["kept"] for row in found["verdicts"]] == [False, True]


def test_the_listed_reply_files(verify, shared_data):
    for name in ("gen", "non-proof"):
        lines = (shared_data.parent / f"faults/questions/{name}.jsonl").read_text().splitlines()
        found = verify(map(json.loads, lines), "--keep", "confirmed")
        assert [row["kept"] for row in found["verdicts"]] == [False] * len(lines)


@pytest.mark.parametrize("status", [400, 402])
@pytest.mark.parametrize("role", ["--no-judge", "--no-translation"])
def test_a_judge_or_translator_that_refuses_everything_stops_the_command(verify, capsys, status, role):
    step = "Query: Q\nFacts:\n- Max is a cat.\nRule: Cats are red.\nRevision: R\nRevision result: enough\n"
    reply = f"{step}Reasoning result: Max is indeed red.\n\nAnswer: Yes"
    with LoopbackModel(lambda body: Fails(status, "not for you")) as server:
        assert verify([OWN | {"reply": reply}], "--model", "m", "--base-url", server.url, role, status=1) == {}
    assert f"HTTP {status}: not for you" in capsys.readouterr().err


def test_an_id_of_two_questions_is_refused(verify, tmp_path, capsys):
    (tmp_path / "set.csv").write_text("id,question,answer\n7,Twice 2?,4\n7.0,Twice 3?,6\n")
    assert verify([{"id": 7, "reply": "4"}], "--questions", str(tmp_path / "set.csv"), status=2) == {}
    assert "the id '7' to two" in capsys.readouterr().err


def test_replies_in_csv_name_their_questions_by_id(tmp_path):
    (tmp_path / "set.jsonl").write_text(json.dumps(OWN | {"id": 7}))
    with (tmp_path / "replies.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([["ID", "Reply"], [7, SOUND]])
    options = ["--questions", str(tmp_path / "set.jsonl"), "--out", str(tmp_path)]
    assert main(["verify-traces", str(tmp_path / "replies.csv"), *options]) == 0
    assert json.loads((tmp_path / "sft.jsonl").read_text())["id"] == "7"
    assert main(["verify-traces", str(tmp_path / "sft.jsonl"), *options]) == 2


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([], "holds no replies"),
        ([OWN | {"reply": SOUND}, OWN], "line 2: no 'reply'"),
        ([{"question": "Why?", "reply": "x"}], "line 1: no 'answer'"),
        ([OWN | {"reply": {"a": 1}}], "must be text"),
    ],
)
def test_a_mistake_gives_one_line_and_no_files(verify, capsys, records, message):
    assert verify(records, status=2) == {}
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
