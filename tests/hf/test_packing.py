"""`rc.pack`, and trace formats under real chat templates."""

from itertools import islice, pairwise
from pathlib import Path

import pytest
from datasets.distributed import split_dataset_by_node

import reasoning_core as rc
from reasoning_core.mixing.mix import Mix

pytestmark = pytest.mark.slow
CONFIGS = ["arithmetics-l1", "count_elements-l0", "set_intersection-l0"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    from models.tiny_model import save_tiny_model

    text = " ".join(row["text"] for row in rc.mix(CONFIGS, "pretrain").take(60))
    return save_tiny_model(tmp_path_factory.mktemp("tiny"), text)


@pytest.fixture
def tokenizer(tiny):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(tiny)


def problems(sequence):
    starts = [place for place, position in enumerate(sequence["position_ids"]) if position == 0]
    for start, end in pairwise([*starts, len(sequence["input_ids"])]):
        assert sequence["position_ids"][start:end] == list(range(end - start))
        yield sequence["input_ids"][start:end], sequence["labels"][start:end]


@pytest.mark.parametrize("view", ["pretrain", "sft"])
def test_sequences_are_full_of_whole_problems_with_their_replies_labelled(tokenizer, view):
    stream = rc.mix(CONFIGS, view).take(1024)
    sequences = list(rc.pack(stream, tokenizer, 2048, loss="reply"))
    assert 0.98 * 2048 * len(sequences) <= sum(len(one["input_ids"]) for one in sequences) <= 2048 * len(sequences)
    found = [
        (tokenizer.decode(ids), tokenizer.decode([label for label in labels if label != -100]))
        for sequence in sequences
        for ids, labels in problems(sequence)
    ]
    expected = []
    for row in stream:
        prompt = rc.regenerate(row["id"])["prompt"]
        if view == "sft":
            reply = row["messages"][1]["content"]
            expected.append((f"user:\n{prompt}<end>assistant:\n{reply}<end>", f"{reply}<end>"))
        else:
            expected.append((f"{row['text']}<end>", f"{row['text'][len(prompt) + 2 :]}<end>"))
    assert sorted(found) == sorted(expected)


def test_a_long_row_is_replaced_and_never_cut(tokenizer):
    sequences = list(rc.pack(rc.mix("pretrain-arithmetics-l1").take(100), tokenizer, 120))
    texts = [tokenizer.decode(ids) for sequence in sequences for ids, _ in problems(sequence)]
    assert max(len(sequence["input_ids"]) for sequence in sequences) <= 120
    assert len(set(texts)) == 100 and all("Answer: " in text and text.endswith("<end>") for text in texts)


def test_nodes_share_no_sequence_and_each_resumes_exactly(tokenizer):
    def of_node(rank):
        return split_dataset_by_node(rc.pack(rc.mix("pretrain-arithmetics-l1"), tokenizer, 4096), rank, 2)

    for count in (3, 60):
        stream, resumed = of_node(0), of_node(0)
        reader = iter(stream)
        read = list(islice(reader, count))
        resumed.load_state_dict(stream.state_dict())
        assert list(islice(resumed, 5)) == list(islice(reader, 5))
    first, second = (
        {tuple(ids) for one in part for ids, _ in problems(one)} for part in (read, islice(of_node(1), 60))
    )
    assert first.isdisjoint(second)


def test_trainers_take_the_sequences(tiny, tokenizer, tmp_path):
    import torch
    from transformers import AutoModelForCausalLM, default_data_collator
    from trl import SFTConfig, SFTTrainer

    packed, model = (
        rc.pack(rc.mix(CONFIGS, "sft"), tokenizer, 1024, "reply"),
        AutoModelForCausalLM.from_pretrained(tiny),
    )
    batch = {name: torch.tensor([values]) for name, values in next(iter(packed)).items()}
    before = model(**batch).loss.item()
    settings = {"max_steps": 4, "learning_rate": 0.01, "per_device_train_batch_size": 1, "use_cpu": True, "bf16": False}
    config = SFTConfig(
        tmp_path,
        report_to="none",
        remove_unused_columns=False,
        dataset_kwargs={"skip_prepare_dataset": True},
        **settings,
    )
    SFTTrainer(model, config, default_data_collator, packed, processing_class=tokenizer).train()
    assert model(**batch).loss.item() < before


@pytest.mark.parametrize(("template", "chosen"), [("qwen3", "field"), ("llama3", "plain"), ("gptoss", "field")])
def test_the_trace_format_suits_the_chat_template(tokenizer, template, chosen):
    import trl

    tokenizer.bos_token = tokenizer.eos_token
    tokenizer.chat_template = Path(trl.__file__).with_name("chat_templates").joinpath(f"{template}.jinja").read_text()
    assert Mix("sft-arithmetics", tokenizer=tokenizer).trace_format == chosen
    if chosen == "plain":
        with pytest.raises(rc.InputError, match="drops the steps"):
            rc.pack(rc.mix("sft-arithmetics", trace_format="field"), tokenizer, 1024)
