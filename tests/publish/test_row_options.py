"""Commands and recipes choose rows as `rc.mix` does, and a release records and checks the choice."""

import json
import sys
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest
from publish.test_build import few_problems, full_disk, on_stuck_row
from publish.test_verify import forge
from support import WordTokenizer, contents

import reasoning_core as rc
from reasoning_core.cli import main
from reasoning_core.mixing.named_tokenizers import load_tokenizer
from reasoning_core.mixing.tokens import TokenCounter
from reasoning_core.publish.build import build
from reasoning_core.publish.manifest import read_manifest
from reasoning_core.publish.recipe import make_recipe
from reasoning_core.publish.verify import verify

WEIGHTS = {"arithmetics-l0": 2, "set_*-l4": 1}
OPTIONS = {"exclude": ["set_missing_*"], "shots": 1, "max_tokens": 250}
WORDS = "pretrain-arithmetics-l0=2 set_*-l4 --exclude set_missing_* --shots 1 --max-tokens 250 --tokenizer words"


class Words(WordTokenizer):
    chat_template = None

    def __init__(self, name):
        self.name = name

    def get_vocab(self):
        return {self.name: 0}


@pytest.fixture(autouse=True)
def tokenizers(monkeypatch):
    """What transformers would find, by name."""
    known = {"words": Words("words"), "moved": Words("words"), "other": Words("other")}

    def from_pretrained(name, **options):
        if name not in known:
            raise OSError("no such folder")
        return known[name]

    loader = SimpleNamespace(from_pretrained=from_pretrained)
    monkeypatch.setitem(sys.modules, "transformers", SimpleNamespace(AutoTokenizer=loader))
    load_tokenizer.cache_clear()
    yield known
    load_tokenizer.cache_clear()


def recipe(configs, **settings):
    return make_recipe({"version": "1", "configs": configs, **settings})


def stored(out, config, split="train"):
    return pq.read_table(out / f"data/{config}/{split}-00000-of-00001.parquet").to_pylist()


@pytest.fixture(scope="module")
def expected():
    return list(rc.mix(WEIGHTS, "pretrain", tokenizer=WordTokenizer(), **OPTIONS).take(30))


@pytest.mark.parametrize("command", ["sample --json", "stream --workers 1", "stream --workers 2"])
def test_sample_and_stream_give_the_rows_of_mix_and_one_notice(capfd, expected, command):
    assert main([*command.split(), *WORDS.split(), "-n", "30"]) == 0
    out, error = capfd.readouterr()
    assert list(map(json.loads, out.splitlines())) == expected
    assert error.count("\n") == 1 and "the limit of 250 tokens changes the mix" in error


def test_a_limit_that_changes_little_is_not_mentioned(capfd):
    assert (
        main(["stream", "arithmetics-l0", "-n", "9", "--max-tokens", "999", "--tokenizer", "words", "--workers", "1"])
        == 0
    )
    assert capfd.readouterr().err == ""


def test_build_gives_the_rows_of_mix_and_records_what_it_did(tmp_path, capsys, expected):
    assert main(["build", *WORDS.split(), "--size", "30", "--out", str(tmp_path), "--workers", "1"]) == 0
    assert stored(tmp_path, "mix") == expected
    manifest = read_manifest(tmp_path)
    config, record = manifest.origin.recipe.configs["mix"], manifest.configs["mix"]
    assert (config.exclude, config.shots, config.max_tokens) == (("set_missing_element",), 1, 250)
    assert record.tasks == pytest.approx({"arithmetics": 2 / 3, "set_equality": 1 / 6, "set_intersection": 1 / 6})
    rows = {split: stored(tmp_path, "mix", split) for split in config.sizes}
    lengths = {split: [len(row["text"].split()) for row in rows[split]] for split in rows}
    assert record.tokens == {split: sum(lengths[split]) for split in rows}
    assert record.longest == max(map(max, lengths.values())) <= 250
    assert sum(task.tokens for task in manifest.tasks.values()) == sum(record.tokens.values())
    wanted = {split: config.mix(0, split).locate for split in rows}
    moved = sum(row["task"] != wanted[s](n)[0].name for s in rows for n, row in enumerate(rows[s]))
    assert f"mix: the limit of 250 tokens changes the mix: {moved / 90:.0%} of" in capsys.readouterr().err
    card = (tmp_path / "README.md").read_text()
    assert "| arithmetics (66.7%); set_equality, set_intersection (16.7% each) | 0 (66.7%); 4 (33.3%) |" in card
    assert "shots 1; max_tokens 250; exclude set_missing_element |" in card
    assert f"| `mix` | {record.tokens['train']:,} |" in card
    assert f"**Tokens:** {manifest.tasks['arithmetics'].tokens:,}," in (tmp_path / "cards/arithmetics.md").read_text()
    result = verify(tmp_path)
    assert result.faults == [] and result.counted == result.regenerated > 50


def test_patterns_and_families_give_a_config_for_each_task(tmp_path):
    names = ["sft-count_elements-l0", "sft-set_equality-l0"]
    settings = {"sft-sets-l0": {"exclude": "set_i*", "size": 1}, "sft": {}, "*-l1": {"shots": 0}}
    configs = recipe(settings, exclude=["*_missing_*"], shots=2, tasks=["set_[em]*"]).configs
    assert list(configs) == ["set_equality-l1", "sft", *names]
    assert [(config.shots, config.exclude) for config in configs.values()] == [
        (0, ()), (2, ("set_missing_element",)), (2, ()), (2, ()),
    ]  # fmt: skip
    words = "build sft-sets-l0 --exclude set_i* --exclude *_missing_* --size 1 --workers 1 --out"
    assert main([*words.split(), str(tmp_path)]) == 0
    assert list(read_manifest(tmp_path).configs) == names


@pytest.mark.parametrize("view", ["", "pretrain-", "sft-", "rl-", "dpo-", "steps-"])
def test_verify_reads_the_question_after_the_shots(tmp_path, view):
    name = f"{view}arithmetics-l0"
    build(recipe({name: {"size": 3, "shots": 2}}, seed=7), tmp_path)
    assert stored(tmp_path, name) == list(rc.mix(name, seed=7, shots=2).take(3))
    result = verify(tmp_path, 4)
    assert (result.faults, result.audits["arithmetics"].agrees) == ([], 4)
    # The question of a train row, after other shots.
    question, own = (
        rc.regenerate(stored(tmp_path, name)[0]["id"]),
        rc.regenerate(stored(tmp_path, name, "test")[1]["id"]),
    )

    def plant(rows):
        old, new = (json.dumps(row["prompt"])[1:-1] for row in (own, question))
        rows[1] = json.loads(json.dumps(rows[1]).replace(old, new))

    forge(tmp_path, f"data/{name}/test-00000-of-00001.parquet", plant)
    assert any("occur again" in fault for fault in verify(tmp_path).faults)


def test_verify_holds_rows_to_the_limit_and_the_exclusions(tmp_path, tokenizers, capsys):
    config = {"weights": {"set_*-l0": 1}, "exclude": ["set_equality"], "size": 4, "max_tokens": 9_000}
    build(recipe({"mine": config}, tokenizer="words"), tmp_path)
    path = tmp_path / "manifest.json"
    path.write_text(path.read_text().replace("9000", "9"))
    assert "more tokens than its config allows" in verify(tmp_path).faults[0]
    del tokenizers["words"]
    load_tokenizer.cache_clear()
    words = ["release", "verify", str(tmp_path), "--workers", "1"]
    assert [main(words + more) for more in ([], ["--tokenizer", "moved"], ["--tokenizer", "other"])] == [0, 1, 2]
    assert "max_tokens not checked: cannot load the tokenizer 'words'" in capsys.readouterr().out
    manifest = json.loads(path.read_text())
    manifest["origin"]["recipe"]["configs"]["mine"]["exclude"] = ["set_intersection"]
    path.write_text(json.dumps(manifest))
    assert "is of a task that its config excludes" in verify(tmp_path).faults[0]


def test_a_resume_keeps_to_the_options_and_the_tokenizer(tmp_path, monkeypatch, tokenizers):
    def limited(**changes):
        return recipe({"arithmetics-l0": {"size": {"train": 250, "validation": 1, "test": 1}}}, **settings | changes)

    settings = {"tokenizer": "words", "max_tokens": 45}
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        on_stuck_row(patch, full_disk)
        build(limited(), tmp_path / "out")
    for changes in ({"max_tokens": 46}, {"shots": 1}, {"tokenizer": "other"}):
        with pytest.raises(rc.InputError, match=r"unfinished build .* another recipe"):
            build(limited(**changes), tmp_path / "out")
    with monkeypatch.context() as patch, pytest.raises(rc.InputError, match="another tokenizer of the same name"):
        patch.setattr(tokenizers["words"], "chat_template", "new")
        build(limited(), tmp_path / "out")
    build(limited(), tmp_path / "out")
    build(limited(), tmp_path / "whole", workers=2)
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_a_repeated_stand_in_gives_way_to_a_short_row(tmp_path, monkeypatch):
    few_problems(monkeypatch, 600)
    config = {"weights": {"arithmetics-l0": 1, "set_equality-l8": 1}, "size": {"train": 80, "validation": 1, "test": 1}}
    manifest = build(recipe({"mine": config}, tokenizer="words", max_tokens=60), tmp_path)
    rows = stored(tmp_path, "mine")
    assert manifest.dropped["mine"]["set_equality"] and {row["task"] for row in rows} == {"arithmetics"}
    assert len({json.loads(row["instance"])["expression"] for row in rows}) == 80
    assert max(map(TokenCounter(WordTokenizer()).of_row, rows)) <= 60


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sample planning=much", "expected a weight"),
        ("sample planning=-1", "weight of planning"),
        ("stream planning --max-tokens 9", "needs a tokenizer"),
        ("sample planning --tokenizer lost", "cannot load the tokenizer 'lost': no such folder"),
        ("sample arithmetics-l0 --max-tokens 1 --tokenizer words", "short enough"),
        ("build arithmetics-l0 --max-tokens 9 --out", "needs a tokenizer"),
        ("build graphs --exclude graph_* --out", "all its tasks are excluded"),
        ("build planning --exclude grphs --out", "did you mean 'graphs'"),
        ("build planning --shots 99 --out", "at most 64 shots"),
        ("build sft-planning=1 rl-planning --out", "one view"),
        ("build planning --mix ../up --out", "a name has"),
    ],
)
def test_mistakes_are_named_before_any_work(tmp_path, capsys, words, message):
    assert main(words.split() + [str(tmp_path / "out")] * words.endswith("--out")) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_real_tokenizer_counts_in_its_chat_template(tmp_path, monkeypatch):
    monkeypatch.undo()
    from models.tiny_model import save_tiny_model

    folder = save_tiny_model(tmp_path / "Tiny", rc.generate("arithmetics")["prompt"], context=8)
    words = ["build", "sft-arithmetics", "--size", "20", "--max-tokens", "300", "--tokenizer", folder]
    assert main([*words, "--out", str(tmp_path / "out"), "--workers", "2"]) == 0
    tokenizer, rows = load_tokenizer(folder), stored(tmp_path / "out", "sft-arithmetics")
    assert rows == list(rc.mix("sft-arithmetics", max_tokens=300, tokenizer=tokenizer).take(20))
    lengths = [len(tokenizer.apply_chat_template(row["messages"], return_dict=False)) for row in rows]
    assert read_manifest(tmp_path / "out").configs["sft-arithmetics"].tokens["train"] == sum(lengths)
    result = verify(tmp_path / "out")
    assert (result.faults, result.counted) == ([], 50)
