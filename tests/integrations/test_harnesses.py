"""lm-evaluation-harness and Inspect send what `eval` sends to a scripted server, and score its replies alike."""

import json

import pytest
from loopback_model import LoopbackModel, Says, prompt_of

import reasoning_core as rc
from reasoning_core.cli import main

pytestmark = pytest.mark.slow
TASKS, LEVELS, SEED = ["arithmetics", "set_intersection", "table_conversion"], [0, 1], 3


def right(row):
    return f"Let me see.\n\nAnswer:\n```\n{row['answer']}\n```"


SCRIPT = [
    right,
    lambda row: Says(right(row), thinking="Answer: 123456789"),
    lambda row: Says(right(row), finish_reason="length"),
    lambda row: Says(right(row), finish_reason="content_filter"),
    lambda row: Says(None, thinking=right(row)),
    lambda row: "Answer: 123456789",
    lambda row: row["trace"],
]
ROWS = len(SCRIPT)


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in {"OPENAI_API_KEY": "none", "MOCK_API_KEY": "none", "XDG_DATA_HOME": str(tmp_path)}.items():
        monkeypatch.setenv(name, value)
    replies = {}
    for task in TASKS:
        for level in LEVELS:
            for index, reply in enumerate(SCRIPT):
                row = rc.generate(task, level, seed=SEED, split="test", index=index)
                # The tasks' scores must differ, so that a mix-up shows.
                replies[row["prompt"]] = right(row) if index < 2 * TASKS.index(task) + level else reply(row)
    with LoopbackModel(lambda body: replies[prompt_of(body)]) as server:
        yield server


def taken_requests(server):
    sent = sorted(
        json.dumps([body[key] for key in ("messages", "max_tokens")], sort_keys=True) for body in server.requests
    )
    assert all(body["temperature"] == 0 and not body.get("stop") for body in server.requests)
    server.requests.clear()
    return sent


def own_run(server, out, shots):
    words = ["--levels", "0,1", "--rows", ROWS, "--seed", SEED, "--shots", shots, "--retries", 0, "--out", out]
    assert main(["eval", *TASKS, "--base-url", server.url, "--model", "mock", *map(str, words)]) == 0
    results = json.loads((out / "results.json").read_text())
    assert all(results["outcomes"][name] for name in ("correct", "wrong", "cut_off", "failed"))
    return results, taken_requests(server)


def lm_eval_scores(results):
    return {name: figures["accuracy_of_asked,none"] for name, figures in results["results"].items()}


def under_lm_eval_names(results):
    groups = {f"{group['task']}-l{group['level']:g}": group for group in results["groups"]}
    return {f"reasoning_core_{name}": one["accuracy_of_asked"] for name, one in (groups | results["by_task"]).items()}


def test_the_lm_eval_command_agrees_with_eval(server, tmp_path):
    pytest.importorskip("lm_eval")
    expected, requests = own_run(server, tmp_path / "own", shots=0)
    ours = ["--levels", "0,1", "--rows", str(ROWS), "--seed", str(SEED)]
    model = ["--model", "reasoning-core-chat", "--model_args", f"model=mock,base_url={server.url}/chat/completions"]
    tasks = ["--tasks", *(f"reasoning_core_{task}" for task in TASKS)]
    assert main(["lm-eval", *ours, "run", *model, *tasks, "--apply_chat_template", "--output_path", "harness"]) == 0
    (file,) = (tmp_path / "harness").rglob("results*.json")
    assert taken_requests(server) == requests
    assert lm_eval_scores(json.loads(file.read_text())) == pytest.approx(under_lm_eval_names(expected))


def test_lm_eval_agrees_with_eval_from_python_and_with_shots(server, tmp_path):
    lm_eval = pytest.importorskip("lm_eval")
    from lm_eval.tasks import TaskManager

    from reasoning_core.integrations.lm_eval import write_tasks

    expected, requests = own_run(server, tmp_path / "own", shots=2)
    write_tasks(tmp_path / "tasks", LEVELS, ROWS, SEED)
    manager = TaskManager(include_path=tmp_path / "tasks", include_defaults=False)
    assert manager.task_index["reasoning_core_all"].cfg["task"] == [f"reasoning_core_{one}" for one in rc.list_tasks()]
    results = lm_eval.simple_evaluate(
        model="reasoning-core-chat",
        model_args={"model": "mock", "base_url": f"{server.url}/chat/completions", "num_concurrent": 2},
        tasks=[f"reasoning_core_{task}" for task in TASKS],
        task_manager=manager,
        num_fewshot=2,
        apply_chat_template=True,
    )
    assert taken_requests(server) == requests
    assert lm_eval_scores(results) == pytest.approx(under_lm_eval_names(expected))


def test_a_second_include_path_is_refused(capsys):
    assert main(["lm-eval", "run", "--include_path=mine"]) == 2
    assert "name your own files in --tasks" in capsys.readouterr().err


@pytest.mark.parametrize("shots", [0, 2])
def test_inspect_agrees_with_eval(server, tmp_path, shots):
    inspect_ai = pytest.importorskip("inspect_ai")
    expected, requests = own_run(server, tmp_path / "own", shots)
    logs = inspect_ai.eval(
        [f"reasoning_core/{task}" for task in TASKS],
        model="openai-api/mock/mock",
        model_base_url=server.url,
        task_args={"levels": ["0", "1"], "rows": ROWS, "seed": SEED, "shots": shots},
        log_dir=str(tmp_path / "logs"),
        display="none",
        max_retries=0,
        ctl_server=False,
    )
    assert [log.error for log in logs] == [None] * len(TASKS)
    assert taken_requests(server) == requests
    for task, log in zip(TASKS, logs, strict=True):
        figures = {name: expected["by_task"][task][name] for name in ("accuracy", "accuracy_of_asked", "mean_partial")}
        assert {score.name: score.metrics["mean"].value for score in log.results.scores} == pytest.approx(figures)


@pytest.mark.parametrize(
    "name, value", [("rows", 0), ("rows", "many"), ("shots", -1), ("levels", "hard"), ("seed", "x")]
)
def test_inspect_names_a_bad_argument(name, value):
    util = pytest.importorskip("inspect_ai.util")
    with pytest.raises(rc.InputError, match=name):
        util.registry_create("task", "reasoning_core/arithmetics", **{name: value})
