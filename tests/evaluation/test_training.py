"""Whole studies, with real models of a few thousand tokens' training."""

import json
import re
import shutil
from math import log

import pytest
from support import contents

import reasoning_core as rc
from reasoning_core.cli import main
from reasoning_core.evaluation.study.recipe import read_recipe
from reasoning_core.models.local import continuation_likelihood, load_pretrained

pytestmark = pytest.mark.slow

COMMON = """
[training]
context = 1024
batch = 1
accumulate = 2
learning_rate = 5e-3
[mix]
held_out = ["arithmetics"]
[measure]
rows = 4
sets.mine.source = "mine.csv"
[arms]
mixed = { ratio = 0.5, seeds = [0] }
"""
SCRATCH = """
[corpus]
files = ["book.txt"]
tokens = 20_000
validation_documents = 1
[model]
vocabulary = 400
width = 64
layers = 1
"""
TUNED = """
[corpus]
dataset = "json"
files = ["chats.jsonl"]
columns = ["messages"]
tokens = 8000
validation_documents = 10
[model]
start_from = "chatty"
"""
MODEL = "runs/mixed/seed-0/model"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    sentences = (f"The answer to expression {n} is the number {n * n % 997}.\n\n" for n in range(3000))
    (folder / "book.txt").write_text("".join(sentences))
    (folder / "mine.csv").write_text("question,answer\nIs 2 even?,yes\nIs 3 even?,no\n")
    for name, text in {"scratch": SCRATCH, "tuned": TUNED}.items():
        (folder / f"{name}.toml").write_text(text + COMMON)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert main(["experiment", "scratch.toml", "--out", "whole"]) == 0
        yield folder


def run_in(out):
    return json.loads((out / "results.json").read_text())["runs"][0]


def test_training_beats_a_uniform_guess(folder):
    assert run_in(folder / "whole")["validation_loss"] < log(400) - 1


def test_an_interrupted_run_ends_with_the_same_weights(folder, monkeypatch):
    from reasoning_core.evaluation.study.tokens import Batches

    read, asked = Batches.__getitem__, []

    def interrupted_once(self, number):
        asked.append(number)
        if len(asked) == 12:
            raise KeyboardInterrupt
        return read(self, number)

    monkeypatch.setattr(Batches, "__getitem__", interrupted_once)
    words = ["experiment", "scratch.toml", "--out", "broken", "--checkpoint-every", "0"]
    assert [main(words), main(words), main(words)] == [130, 0, 0]
    assert asked == [*range(12), *range(10, 28)]
    assert contents(folder / "broken" / MODEL) == contents(folder / "whole" / MODEL)
    assert run_in(folder / "broken") == run_in(folder / "whole")


def test_new_questions_need_no_training_and_new_training_needs_another_folder(folder, capsys):
    shutil.copytree("whole", "again")
    recipe = (folder / "scratch.toml").read_text()
    (folder / "changed.toml").write_text(recipe.replace("sets.mine", "sets.renamed"))
    assert main(["experiment", "changed.toml", "--out", "again"]) == 0
    assert "steps on" not in capsys.readouterr().err
    assert run_in(folder / "again")["scores"]["renamed"] == run_in(folder / "whole")["scores"]["mine"]
    (folder / "changed.toml").write_text(recipe.replace("5e-3", "1e-3"))
    assert main(["experiment", "changed.toml", "--out", "again"]) == 2
    assert "other settings (training)" in capsys.readouterr().err


def test_instruction_tuning_starts_from_the_given_model(folder):
    shutil.copytree(folder / "whole" / MODEL, "chatty")
    (folder / "chatty/chat_template.jinja").write_text(
        "{% for m in messages %}{{ m.role }}: {{ m.content }}{{ eos_token }}{% endfor %}"
        "{% if add_generation_prompt %}assistant: {% endif %}"
    )
    turns = [[{"role": "user", "content": f"Hello {n}"}, {"role": "assistant", "content": "Hi"}] for n in range(800)]
    (folder / "chats.jsonl").write_text("".join(json.dumps({"messages": one}) + "\n" for one in turns))
    assert main(["experiment", "tuned.toml", "--out", "tuned"]) == 0
    assert json.loads((folder / "tuned/corpus/corpus.json").read_text())["chat"]
    before, after = (run_in(folder / out)["trained"] for out in ("whole", "tuned"))
    assert after["parameters"] == before["parameters"]
    assert after["data"]["our_tokens"] == pytest.approx(4000, rel=0.2)


def test_eval_gives_a_local_models_answer_nll(folder):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    path = folder / "whole" / MODEL
    words = ["arithmetics-l0", "--rows", "1", "--max-tokens", "3", "--system", "", "--model", str(path)]
    assert main(["eval", *words, "--out", "graded"]) == 0
    row, tokenizer = rc.generate("arithmetics", split="test"), AutoTokenizer.from_pretrained(path)
    before, answer = tokenizer.encode(f"{row['prompt']}\n\nAnswer:"), tokenizer.encode(f" {row['answer']}")
    model = AutoModelForCausalLM.from_pretrained(path)
    loss = model(torch.tensor([before + answer]), labels=torch.tensor([[-100] * len(before) + answer])).loss.item()
    nll = json.loads((folder / "graded/results.json").read_text())["nll"]
    assert nll == pytest.approx({"answers": 1, "per_answer": loss * len(answer), "per_token": loss}, rel=1e-4)


ON_REPLIES = """
[corpus]
dataset = "json"
files = ["pairs.jsonl"]
columns = ["question", "answer"]
tokens = 2048
validation_documents = 10
[model]
start_from = "whole/runs/mixed/seed-0/model"
[training]
context = 512
batch = 2
loss = "reply"
freeze_embeddings = true
[mix]
levels = [0]
[measure]
mixed_tasks = false
sets.mine = { source = "mine.csv", verbatim = true }
[arms]
background = { natural = 2, seeds = [0] }
theirs = { ratio = 1, file = "theirs.csv", seeds = [0] }
ours = { ratio = 1, mix = "arithmetics", traces = 0, seeds = [0], against = ["theirs"] }
"""


@pytest.fixture(scope="module")
def tuned_on_replies(folder):
    pairs = [{"question": f"Say {n}.", "answer": f"said {n}"} for n in range(600)]
    (folder / "pairs.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in pairs))
    rows = [f"Double {n}.,{2 * n}" if n % 4 else f"{'Long. ' * 600},{n}" for n in range(400)]
    (folder / "theirs.csv").write_text("\n".join(["Question,Answer", *rows]), encoding="utf-8-sig", newline="\r\n")
    (folder / "replies.toml").write_text(ON_REPLIES)
    assert main(["experiment", "replies.toml", "--out", "replies"]) == 0
    return folder / "replies"


def test_a_study_on_replies_compares_a_file_with_our_rows(tuned_on_replies, folder):
    from safetensors.torch import load_file

    report = (tuned_on_replies / "report.md").read_text()
    assert re.search(r"\| theirs \| 1 of 1 \|.*\| 4 \| 25% \|", report)
    assert "| ours − theirs |" in report
    before = load_file(folder / "whole" / MODEL / "model.safetensors")
    after = load_file(tuned_on_replies / "runs/ours/seed-0/model/model.safetensors")
    assert [name for name in before if before[name].equal(after[name])] == ["model.embed_tokens.weight"]
    assert main(["experiment", "scratch.toml", "--out", "replies"]) == 2


def test_every_arm_is_laid_out_alike_and_labels_replies_alone(tuned_on_replies, folder, tmp_path):
    from reasoning_core.evaluation.study.networks import load_tokenizer
    from reasoning_core.evaluation.study.problems import NaturalProblems

    recipe, tokenizer = read_recipe(folder / "replies.toml"), load_tokenizer(str(folder / "whole" / MODEL))
    natural, sequences = NaturalProblems(recipe, tokenizer, tuned_on_replies / "corpus"), {}
    for name in ("theirs", "ours"):
        natural.pack(recipe.arms[name], 0, tmp_path / name)
        sequences[name] = [natural.batches(tmp_path / name, 0)[step] for step in range(4)]
        for (ids, labels, _), is_added in zip(sequences[name][0], (False, True), strict=True):
            problems = tokenizer.decode(ids).removesuffix("<|endoftext|>").split("<|endoftext|>")
            replies = ["Answer: " + problem.partition("\n\nAnswer: ")[2] for problem in problems if problem]
            assert tokenizer.decode(labels[labels >= 0]).split("<|endoftext|>")[:-1] == replies
            assert problems[0].startswith("Say") != is_added
    assert all((one[0] == other[0]).all() for one, other in zip(*sequences.values(), strict=True))


@pytest.mark.parametrize("attention", ["sdpa", "by_problem"])
def test_packed_problems_do_not_see_each_other(folder, attention):
    import torch

    from reasoning_core.evaluation.study.likelihoods import label_losses

    model, _ = load_pretrained(str(folder / "whole" / MODEL))
    ids, positions = torch.arange(5, 19).view(2, 7), torch.tensor([[0, 1, 2, 0, 1, 2, 3], [0, 1, 2, 3, 4, 0, 1]])
    alone = [model(one[None], labels=one[None]).loss * (len(one) - 1) for one in ids.flatten().split([3, 4, 5, 2])]
    model.set_attn_implementation(attention)
    losses = label_losses(model, ids.masked_fill(positions == 0, -100), input_ids=ids, position_ids=positions)
    assert torch.allclose(torch.stack([part.sum() for part in losses.split([2, 3, 4, 1])]), torch.stack(alone))


def test_answers_scored_together_are_scored_as_each_alone(folder):
    from reasoning_core.evaluation.study.likelihoods import AnswerLikelihoods

    model, tokenizer = load_pretrained(str(folder / "whole" / MODEL))
    endings = {"4": " 4", "the number 4": " the number 4", "one\ntwo": "\none\ntwo"}
    wanted = dict.fromkeys(["2 + 2?", "What is the sum of two and two?"], tuple(endings))
    alone = {
        (prompt, answer): continuation_likelihood(model, tokenizer, f"{prompt}\n\nAnswer:", ending).nll
        for prompt in wanted
        for answer, ending in endings.items()
    }
    assert AnswerLikelihoods(model.requires_grad_(False), tokenizer, False, 100).nlls(wanted) == pytest.approx(
        alone, rel=1e-4
    )
