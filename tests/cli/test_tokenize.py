"""`reasoning-core tokenize`. `make test-megatron` also opens its files with megatron-core."""

import json
from pathlib import Path

import pytest
from support import contents, snapshot

import reasoning_core as rc
from reasoning_core.cli import main

pytestmark = pytest.mark.slow


@pytest.fixture
def tokenizer(tiny):
    return pytest.importorskip("transformers").AutoTokenizer.from_pretrained(tiny)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    from models.tiny_model import save_tiny_model

    return save_tiny_model(tmp_path_factory.mktemp("tiny"), rc.generate("arithmetics")["prompt"])


@pytest.fixture
def run(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda words: main(["tokenize", "--tokenizer", tiny, "--workers", "1", "--out", "out", *words.split()])


@pytest.fixture(scope="module")
def read():
    """The documents in a pair of files, by megatron-core's own reader."""
    reader = pytest.importorskip("megatron.core.datasets.indexed_dataset").IndexedDataset

    def documents(prefix):
        dataset = reader(prefix)
        assert dataset.document_indices.tolist() == list(range(len(dataset) + 1))
        return [dataset[number].tolist() for number in range(len(dataset))]

    return documents


def test_megatron_reads_the_rows_that_mix_gives(run, read, tokenizer, capsys):
    choice = "pretrain-arithmetics-l0=2 pretrain-set_*-l0 --exclude set_equality --shots 1 --max-tokens 500"
    assert run(f"{choice} --seed 3 --start 5 --split test --traces off --size 150") == 0
    summary, weights = json.loads(capsys.readouterr().out), {"arithmetics-l0": 2, "set_*-l0": 1}
    options = {"exclude": "set_equality", "shots": 1, "max_tokens": 500, "seed": 3, "start": 5, "split": "test"}
    rows = rc.mix(weights, "pretrain", traces=False, tokenizer=tokenizer, **options).take(150)
    documents = read(summary["prefix"])
    assert documents == [[*tokenizer.encode(row["text"]), tokenizer.eos_token_id] for row in rows]
    assert (summary["rows"], summary["tokens"], summary["next_start"]) == (150, sum(map(len, documents)), 155)


def test_megatron_reads_conversations_and_ids_past_two_bytes(run, read, tokenizer):
    tokenizer.add_tokens([*(f"<unused {number}>" for number in range(2**16)), "Answer:"])
    tokenizer.save_pretrained("large")
    assert run("sft-arithmetics-l0 --size 3 --tokenizer large") == 0
    documents, rows = read("out/tokens"), rc.mix("sft-arithmetics-l0").take(3)
    assert documents == [tokenizer.apply_chat_template(row["messages"], return_dict=False) for row in rows]
    assert max(documents[0]) > 2**16


def test_a_budget_ends_with_the_row_that_reaches_it_on_any_number_of_workers(run, capsys):
    def summary(words):
        assert run(f"pretrain-arithmetics-l0 {words}") == 0
        return json.loads(capsys.readouterr().out)

    whole = summary("--tokens 60,000 --workers 2 --out a::b")
    assert summary(f"--size {whole['rows'] - 1}")["tokens"] < 60_000 <= whole["tokens"]
    summary(f"--size {whole['rows']}")
    assert contents(Path("out")) == contents(Path("a::b")) and len(contents(Path("out"))) == 2


def test_a_failure_keeps_the_last_files_and_a_stranger_is_left_alone(run, capsys):
    assert run("pretrain-arithmetics-l0 --size 3") == 0
    before = contents(Path("out"))
    assert run("pretrain-arithmetics-l0 --size 3 --max-tokens 2") == 2
    assert contents(Path("out")) == before
    Path("mine").mkdir()
    Path("mine/tokens.idx").write_text("mine")
    before = snapshot(Path("mine"))
    assert run("pretrain-arithmetics-l0 --size 3 --out mine") == 2
    assert snapshot(Path("mine")) == before and "not written by `tokenize`" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("planning --size 3", "pretrain and sft views"),
        ("pretrain", "--size"),
        ("pretrain --size 3 --tokens 9", "not allowed with"),
        (f"pretrain --tokens 9 --start {10**20}", "below 10**20"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(run, capsys, words, message):
    assert run(words) == 2
    assert message in capsys.readouterr().err and not Path("out").exists()
