"""`rc.pack`, and trace formats under real chat templates."""

from importlib.resources import files
from itertools import islice, pairwise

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


def use_template(tokenizer, name):
    tokenizer.bos_token = tokenizer.eos_token
    tokenizer.chat_template = files("trl").joinpath(f"chat_templates/{name}.jinja").read_text()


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


@pytest.mark.parametrize(
    ("config", "rows", "length"), [("pretrain-object_tracking-l0", 1024, 2048), ("pretrain-arithmetics-l0", 6000, 8192)]
)
def test_problems_that_are_alike_or_very_short_fill_their_sequences(tokenizer, config, rows, length):
    sequences = list(rc.pack(rc.mix(config).take(rows), tokenizer, length))
    assert sum(sequence["position_ids"].count(0) for sequence in sequences) == rows
    assert sum(len(sequence["input_ids"]) for sequence in sequences) >= 0.98 * length * len(sequences)


@pytest.mark.parametrize("template", ["qwen3", "llama3", "gptoss", "shouting"])
def test_only_the_last_reply_is_labelled_under_any_template(tokenizer, template):
    if template == "shouting":
        tokenizer.chat_template = tokenizer.chat_template.replace("message.content", "message.content | upper")
    else:
        use_template(tokenizer, template)
    # The backend remembers this limit.
    tokenizer("Any text.", truncation=True, max_length=3, padding=False)
    stream = rc.mix(CONFIGS, "sft", shots=1, tokenizer=tokenizer).take(12)
    labelled = [
        tokenizer.decode([label for label in labels if label != -100])
        for sequence in rc.pack(stream, tokenizer, 8192, loss="reply")
        for _, labels in problems(sequence)
    ]
    expected = []
    for row in stream:
        asked = tokenizer.apply_chat_template(row["messages"][:-1], tokenize=False, add_generation_prompt=True)
        whole = tokenizer.apply_chat_template(row["messages"], tokenize=False)
        expected.append(whole.removeprefix(asked).strip().removesuffix("<end>") + "<end>")
    assert sorted(labelled) == sorted(expected)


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


def train_with_trl(model, sequences, tokenizer, folder):
    from transformers import default_data_collator
    from trl import SFTConfig, SFTTrainer

    config = SFTConfig(
        folder,
        max_steps=4,
        learning_rate=0.01,
        per_device_train_batch_size=1,
        remove_unused_columns=False,
        dataset_kwargs={"skip_prepare_dataset": True},
        bf16=False,
    )
    SFTTrainer(model, config, default_data_collator, sequences, processing_class=tokenizer).train()


def train_with_torch(model, sequences, tokenizer, folder):
    import torch

    optimizer = torch.optim.AdamW(model.parameters(), 0.01)
    for batch in islice(torch.utils.data.DataLoader(sequences.with_format("torch")), 4):
        model(**batch, use_cache=False).loss.backward()
        optimizer.step()
        optimizer.zero_grad()


@pytest.mark.parametrize("train", [train_with_trl, train_with_torch])
def test_training_on_the_sequences_lowers_the_loss_on_others(tiny, tokenizer, tmp_path, train):
    import torch
    from transformers import AutoModelForCausalLM

    model = AutoModelForCausalLM.from_pretrained(tiny)
    held_out = next(iter(rc.pack(rc.mix(CONFIGS, "sft", split="test").take(30), tokenizer, 2048, "reply")))
    batch = {name: torch.tensor([values]) for name, values in held_out.items()}
    before = model(**batch).loss.item()
    train(model, rc.pack(rc.mix(CONFIGS, "sft"), tokenizer, 2048, "reply"), tokenizer, tmp_path)
    assert model(**batch).loss.item() < before - 0.1


def test_a_model_without_its_cache_keeps_the_problems_of_a_sequence_apart(tiny, tokenizer):
    import torch
    from transformers import AutoModelForCausalLM

    model = AutoModelForCausalLM.from_pretrained(tiny)
    (sequence,) = rc.pack(rc.mix("pretrain-arithmetics-l0").take(3), tokenizer, 2048)
    together = model(**{name: torch.tensor([values]) for name, values in sequence.items()}, use_cache=False).logits
    alone = torch.cat([model(torch.tensor([ids])).logits for ids, _ in problems(sequence)], dim=1)
    assert torch.allclose(together, alone, atol=1e-5)


@pytest.mark.parametrize(("template", "chosen"), [("qwen3", "field"), ("llama3", "plain"), ("gptoss", "field")])
def test_the_trace_format_suits_the_chat_template(tokenizer, template, chosen):
    use_template(tokenizer, template)
    assert Mix("sft-arithmetics", tokenizer=tokenizer).trace_format == chosen
    if chosen == "plain":
        with pytest.raises(rc.InputError, match="drops the steps"):
            rc.pack(rc.mix("sft-arithmetics", trace_format="field"), tokenizer, 1024)
