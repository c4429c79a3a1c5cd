"""The real trainers, tokenizer and chat templates."""

import json
import shlex
import shutil
import socket
from collections import Counter
from importlib.resources import files
from pathlib import Path

import datasets
import pytest
from support import blocks, python

import reasoning_core as rc
from reasoning_core.cli import main
from reasoning_core.integrations import verl
from reasoning_core.integrations.trl import Reward, curriculum_checkpoints, with_step_format

pytestmark = pytest.mark.slow

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def tokenizer():
    return pytest.importorskip("transformers").AutoTokenizer.from_pretrained(MODEL)


@pytest.fixture(scope="module")
def tiny_model(tokenizer, tmp_path_factory):
    from transformers import AutoConfig, AutoModelForCausalLM

    folder = tmp_path_factory.mktemp("model")
    shape = {"num_hidden_layers": 1, "hidden_size": 36, "intermediate_size": 32, "head_dim": 4, "dtype": "float32"}
    AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(MODEL, **shape)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("example", ["pretrain", "sft", "grpo"])
def test_the_examples_train(example, tiny_model, tmp_path):
    text = [ROOT / "docs/gallery.md"] if example == "pretrain" else []
    printed = python(ROOT / f"examples/{example}.py", *text, "--model", tiny_model, "--steps", 2, "--out", tmp_path)
    assert "train_loss" in printed


def test_the_lines_of_the_readme_train_and_evaluate(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A folder of the model's name comes before the Hub, so the lines run as they stand.
    shutil.copytree(tiny_model, MODEL)
    shutil.copy(ROOT / "LICENSE", "corpus.txt")
    (program,), (_, commands) = (blocks(ROOT / "README.md", language) for language in ("py", "sh"))
    exec(compile(program, "README.md", "exec"), {})
    for command in commands.splitlines():
        assert main(shlex.split(command)[1:]) == 0

    for run in ("pretrain", "sft", "rl"):
        assert json.loads(Path(f"runs/{run}/checkpoint-2/trainer_state.json").read_text())["global_step"] == 2
    assert json.loads(Path("runs/eval/results.json").read_text())["asked"] == 8
    assert Path("runs/tokens/tokens.bin").stat().st_size >= 2 * 100_000


def test_a_change_of_level_reaches_the_trainer_and_its_checkpoint(tiny_model, tokenizer, tmp_path):
    from trl import GRPOConfig, GRPOTrainer

    def train(steps, resume):
        curriculum, seen = rc.Curriculum("arithmetics-l5", rate=0.5), []

        def record(completions, level, **_):
            seen.append(level[0])
            return [0.0] * len(completions)

        sizes = {"per_device_train_batch_size": 4, "num_generations": 4, "max_completion_length": 4}
        trainer = GRPOTrainer(
            tiny_model,
            [Reward(tokenizer, process=0.5, curriculum=curriculum), record],
            GRPOConfig(str(tmp_path), max_steps=steps, logging_steps=1, bf16=False, **sizes),
            train_dataset=curriculum.dataset().map(with_step_format),
            callbacks=[curriculum_checkpoints(curriculum)],
        )
        trainer.train(resume_from_checkpoint=resume)
        return seen, trainer.state.log_history

    seen, log = train(5, False)
    assert seen[0] == 5 and seen[2] < 5 and seen[4] < seen[2]
    assert log[0]["reasoning_core/outcome/cut_off"] == 1 and log[0]["reasoning_core/reward/arithmetics"] == 0
    assert train(6, True)[0] == [5 - 5 * 0.25]


def test_two_ranks_have_one_problem_in_each_group_and_reuse_none(tiny_model, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    loopback = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "GLOO_SOCKET_IFNAME": "lo"}
    python(Path(__file__).with_name("grpo_on_two_ranks.py"), tiny_model, tmp_path, OMP_NUM_THREADS="1", **loopback)
    ranks = [json.loads((tmp_path / f"rank-{rank}.json").read_text()) for rank in (0, 1)]
    groups = [first + second for first, second in zip(*ranks, strict=True)]
    assert [(len(group), len(set(group))) for group in groups] == [(4, 1)] * 4
    assert len({group[0] for group in groups}) == 4


def test_evaluation_leaves_a_curriculum_alone(tiny_model, tokenizer, tmp_path):
    from trl import GRPOConfig, GRPOTrainer

    curriculum = rc.Curriculum("arithmetics-l3")
    sizes = {"per_device_eval_batch_size": 4, "num_generations": 4, "max_completion_length": 2}
    settings = GRPOConfig(str(tmp_path), max_steps=1, bf16=False, **sizes)
    trainer = GRPOTrainer(tiny_model, Reward(tokenizer, curriculum=curriculum), settings, curriculum.dataset())
    for split in ("validation", "train"):
        trainer.evaluate(rc.mix("rl-arithmetics-l0", split=split).take(2))
    assert curriculum.levels == {"arithmetics": 3}
    trainer.train()
    assert curriculum.levels["arithmetics"] < 3


@pytest.mark.parametrize("template", ["qwen3", "deepseek_r1_distill", "gptoss"])
def test_trace_and_answer_survive_chat_templates(tokenizer, template):
    source = files("trl").joinpath(f"chat_templates/{template}.jinja").read_text()
    for trace_format in ["plain"] if "deepseek" in template else ["plain", "field"]:
        for shown in rc.mix("sft-l0", trace_format=trace_format).take(96):
            row = rc.regenerate(shown["id"])
            text = tokenizer.apply_chat_template(shown["messages"], chat_template=source, tokenize=False)
            steps = row["trace"].rpartition("\n")[0]
            assert text.count(steps) == 1 and row["answer"] in text.partition(steps)[2]


@pytest.mark.parametrize("ratio", [0.1, 0.3, 0.5, 1])
def test_the_share_of_tokens_over_a_million(tokenizer, ratio):
    paragraphs = [text for page in sorted(ROOT.glob("docs/**/*.md")) for text in page.read_text().split("\n\n")]
    copies = 1 + int(1e6 / (1 + ratio) / sum(len(tokenizer.encode(text)) for text in paragraphs))
    corpus = datasets.Dataset.from_dict({"text": paragraphs * copies}).to_iterable_dataset(15)
    tokens = Counter()
    for row in rc.mix_into(corpus, ratio, tokenizer, id_column="ours"):
        tokens[bool(row["ours"])] += len(tokenizer.encode(row["text"]))
    assert tokens.total() > 1e6 and tokens[True] / tokens[False] == pytest.approx(ratio, rel=0.01)


def test_verl_counts_tokens_to_find_a_cut(tokenizer):
    row = rc.generate("arithmetics")
    reply = f"<answer>{row['answer']}</answer> That is my answer"
    limit = len(tokenizer.encode(reply))
    arguments = ("reasoning-core/arithmetics", reply, row["answer"], row)
    scores = [verl.compute_score(*arguments, tokenizer=MODEL, max_response_length=n) for n in (limit, limit + 9)]
    assert scores == [0, 1]
