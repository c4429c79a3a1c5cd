import json
import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from loopback_model import Fails, LoopbackModel, Says, prompt_of
from oracle.scripted_policy import SLIP, ScriptedPolicy, write_questions

from reasoning_core.cli import main
from reasoning_core.core.errors import InputError
from reasoning_core.models.loaders import load_questions
from reasoning_core.models.model import Model
from reasoning_core.models.server import ServerBackend
from reasoning_core.oracle import judge
from reasoning_core.oracle.conversion import rule_step, solver_steps
from reasoning_core.oracle.engine import Engine
from reasoning_core.oracle.search import Beam, Searcher
from reasoning_core.oracle.serving import serving


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def exports(out):
    return {str(path.relative_to(out)): path.read_bytes() for path in [*out.rglob("*.jsonl"), out / "report.json"]}


@pytest.fixture
def source(tmp_path):
    return write_questions(tmp_path / "chains.jsonl", 70)


@pytest.fixture
def server(source):
    with LoopbackModel(ScriptedPolicy(load_questions(source), rate=0.2)) as server:
        yield server


def words(source, server, out, *more):
    model = ["--model", "m", "--base-url", server.url]
    return ["refine", source, "--out", str(out), *model, "--no-train", "--rows", "4", "--test-rows", "2", *more]


def refine(source, server, out, *more):
    assert main(words(source, server, out, *more)) == 0
    return json.loads((out / "report.json").read_text())


def test_no_slip_is_exported_though_the_judge_approves_everything(source, server, tmp_path):
    first, second = refine(source, server, tmp_path / "run", "--rows", "50", "--judge-sample", "1")["coverage"]
    replies, folder = server.respond.whole_replies, tmp_path / "run/iteration-1"
    flawed = sum(SLIP in reply for reply in replies)
    print(f"the answer-only filter keeps {flawed} flawed traces among {len(replies)}", first, second)
    assert len(replies) == 200 and 80 < flawed < 116
    assert (first["traces"]["answer_only_keeps"], first["traces"]["answer_only_keeps_flawed"]) == (200, flawed)
    for stage in ("stage-1", "stage-2"):
        kept = rows(folder / stage / "sft.jsonl")
        assert len(kept) > 40 and SLIP not in json.dumps(kept)
        assert all(row["verified_by"] == ["reader"] * 3 for row in kept)
    pairs, labelled = rows(folder / "stage-2/dpo.jsonl"), rows(folder / "stage-2/steps.jsonl")
    assert len(pairs) > 100 and len(labelled) > 100
    for pair in pairs:
        assert SLIP in pair["rejected"][0]["content"] and SLIP not in json.dumps([pair["prompt"], pair["chosen"]])
    assert all(row["labels"] == [SLIP not in text for text in row["completions"]] for row in labelled)
    assert 0.15 < second["shares"]["refuted"] < 0.25
    assert second["judge"]["on_refuted"]["yes"] == second["counts"]["refuted"]
    assert (second["judge"]["false_passes"], second["judge"]["false_rejections"]) == (1, 0)


def test_the_answer_only_baseline_keeps_slips_and_has_no_second_stage(source, server, tmp_path):
    report = refine(source, server, tmp_path / "run", "--answer-only")
    assert SLIP in (tmp_path / "run/iteration-1/stage-1/sft.jsonl").read_text()
    assert [one["stage"] for one in report["coverage"]] == [1]
    assert report["held_out"][0]["outcomes"] == {"correct": 2}


def test_without_the_engine_the_judge_lets_slips_through(source, server, tmp_path):
    report = refine(source, server, tmp_path / "run", "--no-engine", "--no-dpo")
    assert report["coverage"][1]["shares"]["judged"] == 1
    assert SLIP in (tmp_path / "run/iteration-1/stage-2/sft.jsonl").read_text()
    assert not (tmp_path / "run/iteration-1/stage-2/dpo.jsonl").exists()


def test_without_the_beam_whole_replies_are_checked(source, server, tmp_path):
    refine(source, server, tmp_path / "run", "--no-beam", "--samples", "0")
    folder = tmp_path / "run/iteration-1/stage-2"
    assert len(server.respond.whole_replies) == 4 * 9
    assert len(rows(folder / "sft.jsonl")) == 4 and SLIP not in (folder / "sft.jsonl").read_text()
    assert {SLIP in row["rejected"][0]["content"] for row in rows(folder / "dpo.jsonl")} == {True}


def test_a_killed_run_resumes_to_the_same_exports(source, server, tmp_path):
    refine(source, server, tmp_path / "whole", "--iterations", "2", "--rows", "2")
    needed, policy, calls = len(server.requests), server.respond, count()

    def kill_midway(body):
        if next(calls) == needed // 3:
            child.kill()
        return policy(body)

    server.respond = kill_midway
    command = words(source, server, tmp_path / "killed", "--iterations", "2", "--rows", "2", "--concurrency", "2")
    child = subprocess.Popen([sys.executable, "-m", "reasoning_core", *command])
    assert child.wait(120) == -9
    assert not (tmp_path / "killed/iteration-2").exists()
    with LoopbackModel(policy) as restarted:
        refine(source, restarted, tmp_path / "killed", "--iterations", "2", "--rows", "2")
    assert exports(tmp_path / "killed") == exports(tmp_path / "whole")
    assert not list((tmp_path / "killed").rglob("*.partial"))
    # Only the requests that were in flight are sent twice.
    assert 2 * needed < len(server.requests) + len(restarted.requests) <= 2 * needed + 2


def test_a_failed_request_stops_the_run_and_is_no_verdict(source, server, tmp_path, capsys):
    policy, server.respond = server.respond, lambda body: Fails(500)
    assert main(words(source, server, tmp_path / "run", "--retries", "0", "--width", "7")) == 1
    assert "run the command again" in capsys.readouterr().err
    server.respond = policy
    refine(source, server, tmp_path / "run")
    assert main(words(source, server, tmp_path / "run", "--width", "5")) == 2
    assert "other settings (width)" in capsys.readouterr().err


def test_rejected_requests_are_not_mistaken_for_an_empty_harvest(source, server, tmp_path, capsys):
    server.respond = lambda body: Fails(400, "the prompt is too long")
    assert main(words(source, server, tmp_path / "run")) == 1
    assert "rejected every request: HTTP 400: the prompt is too long" in capsys.readouterr().err


def test_solver_traces_need_no_model(tmp_path):
    assert main(["refine", "planning-l0", "--solver-traces", "--rows", "3", "--out", str(tmp_path)]) == 0
    kept = rows(tmp_path / "iteration-1/stage-1/sft.jsonl")
    assert [":train:" in row["id"] and "Reasoning result:" in row["messages"][-1]["content"] for row in kept] == [
        True
    ] * 3


def test_our_own_tasks_are_searched(tmp_path):
    questions = [*load_questions("logic_nli-l0", "train", rows=4), *load_questions("logic_nli-l0", rows=2)]
    with LoopbackModel(ScriptedPolicy(questions, rate=0)) as server:
        report = refine("logic_nli-l0", server, tmp_path, "--max-steps", "40", "--width", "2")
    assert report["coverage"][1]["shares"]["confirmed"] == 1
    assert len(rows(tmp_path / "iteration-1/stage-2/sft.jsonl")) == 4


@pytest.mark.parametrize(("beam", "winner"), [(Beam(keep=1), "indeed"), (Beam(keep=1, feasible_score=0), "plain")])
def test_scores_choose_the_beam(source, beam, winner):
    question = load_questions(source)[0]
    plain = solver_steps(question)[0]
    indeed = rule_step(plain.facts, plain.rule, plain.reasoning_result.replace(" is ", " is indeed "))
    steps, turn = {"plain": plain, "indeed": indeed}, count()

    def respond(body):
        asked = prompt_of(body)
        if "<new_step>" in asked:
            return "No" if judge.FEASIBLE in asked and "indeed" not in asked else "Yes"
        return str([plain, indeed][next(turn) % 2]) if asked == question.prompt else Says("Query: a", None, "length")

    with LoopbackModel(respond) as server, Model(ServerBackend(server.url, "m")) as model:
        root, chosen = Searcher(model, Engine(judge=judge.Judge(model)), beam).search(question).families
    assert (len(root.steps), len(chosen.steps), chosen.path[0].part) == (9, 3, steps[winner])


def test_the_users_demonstrations_are_shown(source, server, tmp_path, capsys):
    shown = tmp_path / "shown.jsonl"
    reply = f"{rule_step(('Ice is cold.',), 'Cold things are hard.', 'Ice is hard.')}\nAnswer: yes"
    shown.write_text(json.dumps({"question": "Is ice hard?", "answer": "yes", "reply": reply}))
    refine(source, server, tmp_path / "run", "--demonstrations", str(shown), "--answer-only")
    assert {"Ice is hard." in body["messages"][2]["content"] for body in server.requests} == {True}
    shown.write_text(shown.read_text().replace("Rule:", "Law:"))
    assert main(words(source, server, tmp_path / "other", "--demonstrations", str(shown))) == 2
    assert "line 1: in a step of the reply, the rule is missing" in capsys.readouterr().err


def test_a_served_model_is_stopped_afterwards(tmp_path):
    script = "import os, sys, http.server as h; open(sys.argv[1], 'w').write(str(os.getpid())); "
    script += "h.HTTPServer(('127.0.0.1', int(sys.argv[2])), h.BaseHTTPRequestHandler).serve_forever()"
    marker = tmp_path / "two words"
    with serving(f'{sys.executable} -c "{script}" {{model}} {{port}}', str(marker), tmp_path / "log"):
        os.kill(int(marker.read_text()), 0)
    with pytest.raises(ProcessLookupError):
        os.kill(int(marker.read_text()), 0)
    with pytest.raises(InputError, match="did not start"), serving("false {model} {port}", "m", tmp_path / "log"):
        pass


@pytest.mark.slow
def test_the_real_trainers_train_on_the_exports_and_a_rerun_reuses_their_weights(source, server, tmp_path):
    from models.tiny_model import save_tiny_model

    from reasoning_core.models.local import load_pretrained
    from reasoning_core.oracle.training import Training, train

    weights = save_tiny_model(tmp_path / "tiny", Path(source).read_text())
    refine(source, server, tmp_path / "data")
    for method in ("sft", "dpo"):
        data, out = tmp_path / f"data/iteration-1/stage-2/{method}.jsonl", tmp_path / method
        log = train(method, weights, data, out, Training(dpo_learning_rate=1e-3), 0)
        assert log["rows"] == len(rows(data)) > 0 and log["loss"] > 0
        assert (out / "model.safetensors").read_bytes() != Path(weights, "model.safetensors").read_bytes()
        assert train(method, weights, data, tmp_path / "none", Training(max_length=5), 0)["too_long"] == log["rows"]
        adapted = tmp_path / f"{method}-lora"
        train(method, weights, data, adapted, Training(dpo_learning_rate=1e-3, lora_rank=2), 0)
        before, after = (load_pretrained(str(folder))[0].state_dict() for folder in (weights, adapted))
        changed = [name for name in before if not before[name].equal(after[name])]
        assert changed and all("_proj" in name for name in changed)
    command = ["refine", source, "--out", str(tmp_path / "run"), "--model", weights, "--solver-traces", "--rows", "2"]
    command += ["--test-rows", "1", "--max-tokens", "4", "--step-tokens", "4", "--width", "2", "--samples", "1"]
    assert main(command) == 0
    first = exports(tmp_path / "run")
    saved = tmp_path / "run/iteration-1/stage-1/sft-model/model.safetensors"
    written = saved.stat().st_mtime_ns
    assert main(command) == 0
    assert (exports(tmp_path / "run"), saved.stat().st_mtime_ns) == (first, written)
    assert [one["iteration"] for one in json.loads(first["report.json"])["held_out"]] == [0, 1]
