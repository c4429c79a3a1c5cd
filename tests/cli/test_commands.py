import json
import subprocess
import sys
from pathlib import Path

import pytest

import reasoning_core as rc
from reasoning_core.cli import main

ROW = rc.generate("arithmetics", 2)


def run(capsys, *words):
    status = main([str(word) for word in words])
    return status, *capsys.readouterr()


def test_list_and_sample(capsys):
    assert [line.split()[0] for line in run(capsys, "list")[1].splitlines()] == rc.list_tasks()
    assert "Variants: english, pddl" in run(capsys, "list")[1].partition("\n")[0]
    assert json.loads(run(capsys, "sample", "arithmetics-l2", "--json")[1]) == ROW
    assert ROW["trace"] in run(capsys, "sample", "arithmetics-l2")[1]


def test_the_gallery_in_the_docs_is_current(capsys):
    page = Path(__file__).parents[2] / "docs/gallery.md"
    assert run(capsys, "gallery")[1] == page.read_text(encoding="utf-8"), "run: make gallery"


def test_stream_is_in_order_and_stops_quietly_on_a_closed_pipe():
    command = [sys.executable, "-m", "reasoning_core", "stream", "sft-arithmetics", "--start", "5", "--workers", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        rows = [json.loads(process.stdout.readline()) for _ in range(500)]
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert rows == list(rc.mix("sft-arithmetics", start=5).take(500))


def test_score_takes_rows_or_ids_as_people_save_them(capsys, tmp_path):
    records = [ROW | {"reply": ROW["trace"]}, {"row": ROW, "reply": "7777"}, {"id": ROW["id"], "reply": None}]
    (tmp_path / "replies").write_bytes(("\ufeff# mine\r\n" + "\r\n\r\n".join(map(json.dumps, records))).encode())
    status, out, error = run(capsys, "score", tmp_path / "replies")
    scored = [(line["score"], line["reason"]) for line in map(json.loads, out.splitlines())]
    assert (status, scored) == (0, [(1, "correct"), (0, "wrong"), (0, "no_answer")]) and "0.3333" in error


def test_score_reads_the_reply_files_that_verify_traces_does(capsys, tmp_path):
    (tmp_path / "replies.csv").write_text(f"ID;Output;Prediction\n{ROW['id']};7777;{ROW['answer']}\n")
    status, out, _ = run(capsys, "score", tmp_path / "replies.csv")
    assert (status, json.loads(out)["score"]) == (0, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'\n{"reply": "1"', "line 2: not one JSON object"),
        (b'{"id": "x"}', "no 'reply'"),
        (b'{"reply": "1"}', "neither a row"),
        ('{"reply": "1"}'.encode("utf-16"), "not UTF-8"),
        (b"[" * 100_000, "too large or deep"),
        (b"", "no replies"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named(capsys, tmp_path, content, message):
    (tmp_path / "replies").write_bytes(content)
    status, _, error = run(capsys, "score", tmp_path / "replies")
    assert status == 2 and message in error


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("smaple", "did you mean 'sample'"),
        ("sample planing-l3", "did you mean 'planning-l3'"),
        ("sample planning --sead 1", "did you mean '--seed'"),
        ("sample planning-l99", "from 0 to"),
        ("sample planning --size many", "whole number"),
        ("build planning", "--out"),
        ("score missing.jsonl", "missing.jsonl: No such file"),
        ("audit planing", "did you mean 'planning'"),
        ("check --only trace", "did you mean 'traces'"),
        ("release verify . --audits 3", "did you mean '--audit'"),
        ("release report .", "not a finished release"),
        ("sample planning.pdl", "did you mean 'pddl'"),
    ],
)
def test_a_mistake_gives_one_line_and_status_2(capsys, words, message):
    status, out, error = run(capsys, *words.split())
    assert (status, out, error.count("\n")) == (2, "", 1) and message in error


def test_audit_and_check_fail_on_a_disagreement(capsys, monkeypatch):
    audit, check = (
        ["audit", "arithmetics", "--rows", "3", "--workers", "1"],
        ["check", "arithmetics", "--quick", "--only", "audited"],
    )
    assert run(capsys, *audit)[1].count("3 agree, 0 disagree") == 3 and run(capsys, *check)[0] == 0
    monkeypatch.setattr("reasoning_core.audit.arithmetics.arithmetics", lambda prompt, answer: False)
    assert run(capsys, *audit)[0] == run(capsys, *check)[0] == 1


def test_a_missing_extra_says_what_to_install(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    monkeypatch.delitem(sys.modules, "reasoning_core.audit.tables", raising=False)
    status, _, error = run(capsys, "audit", "table_qa", "--workers", "1")
    assert status == 2 and 'duckdb is not installed: run pip install ".[audit]"' in error
