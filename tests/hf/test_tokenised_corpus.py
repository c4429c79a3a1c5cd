"""`rc.mix_into` a corpus that is already tokenised."""

from itertools import islice

import datasets
import pytest
from support import WordTokenizer

import reasoning_core as rc

pytestmark = pytest.mark.slow
TEXTS = [f"Document {number} " + "has a word " * (number % 40) for number in range(200)]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    from models.tiny_model import save_tiny_model

    return save_tiny_model(tmp_path_factory.mktemp("tiny"), rc.generate("arithmetics")["prompt"] + TEXTS[9])


@pytest.fixture
def tokenizer(tiny):
    tokenizer = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(tiny)
    tokenizer.pad_token = tokenizer.eos_token
    return tokenizer


def mixed(corpus, tokenizer, weights="arithmetics-l0", **options):
    return rc.mix_into(corpus, 0.5, tokenizer, weights=weights, id_column="ours", **options)


@pytest.mark.parametrize("padding", [False, True])
def test_our_rows_are_tokenised_and_padding_counts_for_nothing(tokenizer, padding):
    columns = {"text": TEXTS, **tokenizer(TEXTS, padding=padding)}
    rows = list(mixed(datasets.Dataset.from_dict(columns), tokenizer, max_tokens=150))
    ours, theirs = ([row for row in rows if bool(row["ours"]) is side] for side in (True, False))
    assert [row["input_ids"] for row in theirs] == columns["input_ids"]
    assert all(row["input_ids"] == [*tokenizer.encode(row["text"]), tokenizer.eos_token_id] for row in ours)
    assert all(row["attention_mask"] == [1] * len(row["input_ids"]) for row in ours)
    added, own = (sum(sum(row["attention_mask"]) for row in side) for side in (ours, theirs))
    assert added / own == pytest.approx(0.5, rel=0.02)


def test_the_limit_counts_the_end_token(tokenizer):
    corpus = datasets.Dataset.from_dict(dict(tokenizer(TEXTS)))
    first = next(len(row["input_ids"]) for row in mixed(corpus, tokenizer) if row["ours"])
    assert max(len(row["input_ids"]) for row in mixed(corpus, tokenizer, max_tokens=first - 1) if row["ours"]) < first


def test_conversations_are_labelled_on_their_replies_and_a_trainer_takes_them(tiny, tokenizer, tmp_path):
    from trl import SFTConfig, SFTTrainer

    ids = tokenizer(TEXTS)["input_ids"]
    corpus = datasets.Dataset.from_dict({"input_ids": ids, "labels": ids})
    row = next(row for row in mixed(corpus, tokenizer, "sft-arithmetics-l0", loss="reply") if row["ours"])
    problem = rc.regenerate(row["ours"])
    assert tokenizer.decode(row["input_ids"]).startswith(f"user:\n{problem['prompt']}<end>")
    assert tokenizer.decode([label for label in row["labels"] if label != -100]) == f"{problem['trace']}<end>"
    rows = rc.mix_into(corpus, 5, tokenizer, weights="sft-arithmetics-l0", loss="reply")
    settings = SFTConfig(tmp_path, max_steps=2, bf16=False)
    assert SFTTrainer(tiny, settings, train_dataset=rows, processing_class=tokenizer).train().training_loss > 0


def test_a_stream_of_arrays_under_another_name_resumes(tokenizer):
    import numpy

    def stream(texts):
        documents = [{"ids": numpy.array(ids, "uint16")} for ids in tokenizer(texts)["input_ids"]]
        return mixed(datasets.IterableDataset.from_generator(lambda: iter(documents)), tokenizer, column="ids")

    first, resumed = stream(TEXTS), stream(TEXTS)
    reader = iter(first)
    ours = {row["ours"] for row in islice(reader, 60)} - {None}
    resumed.load_state_dict(first.state_dict())
    assert [list(row["ids"]) for row in resumed] == [list(row["ids"]) for row in reader]
    assert ours and ours.isdisjoint(row["ours"] for row in stream(TEXTS[::-1]))


def test_mistakes_are_named(tokenizer):
    corpus = datasets.Dataset.from_dict({"input_ids": [[1, 2]]})
    with pytest.raises(rc.InputError, match="fast transformers tokenizer"):
        mixed(corpus, WordTokenizer())
    with pytest.raises(rc.InputError, match="fixed length"):
        mixed(corpus.cast_column("input_ids", datasets.List(datasets.Value("int32"), 2)), tokenizer)
    with pytest.raises(rc.InputError, match="already tokenised"):
        mixed(datasets.Dataset.from_dict({"text": TEXTS}), tokenizer, loss="reply")
