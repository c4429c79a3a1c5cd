import json
import os
from collections import Counter
from itertools import islice
from pathlib import Path

import datasets
import pytest
from datasets.distributed import split_dataset_by_node
from support import WordTokenizer, python

import reasoning_core as rc

pytest.importorskip("datasets", minversion="5.2")


def corpus(shards, rows=400):
    texts = [None if number % 50 == 7 else f"document {number} " + "word " * (number % 90) for number in range(rows)]
    return datasets.Dataset.from_dict({"text": texts, "number": list(range(rows))}).to_iterable_dataset(shards)


def mixed(source, ratio=0.5):
    return rc.mix_into(source, ratio, WordTokenizer(), weights="arithmetics-l0", id_column="ours")


def keys(rows):
    return [row["ours"] or row["number"] for row in rows]


def share(rows):
    tokens = Counter()
    for row in rows:
        tokens[bool(row["ours"])] += len((row["text"] or "").split())
    return tokens[True] / tokens[False]


@pytest.mark.parametrize("ratio", [0, 0.1, 0.3, 0.5, 1])
def test_the_ratio_is_in_tokens_and_the_corpus_is_kept_in_order(ratio):
    stream = mixed(corpus(15, 3000), ratio)
    rows = list(stream)
    assert share(rows) == pytest.approx(ratio, rel=0.01)
    assert stream.num_shards == 15
    theirs = [{"text": row["text"], "number": row["number"]} for row in rows if not row["ours"]]
    assert theirs == list(corpus(15, 3000))


@pytest.mark.parametrize("split_first", [True, False])
@pytest.mark.parametrize(("world_size", "workers"), [(1, 1), (1, 2), (2, 0), (2, 1), (2, 2), (3, 0), (3, 2), (8, 0)])
@pytest.mark.parametrize("shards", [15, 100])
def test_nodes_and_workers_read_each_row_once(shards, world_size, workers, split_first):
    torch = pytest.importorskip("torch")
    source, seen = corpus(shards, 200), Counter()
    for rank in range(world_size):
        if split_first:
            node = mixed(split_dataset_by_node(source, rank, world_size), 2)
        else:
            node = split_dataset_by_node(mixed(source, 2), rank, world_size)
        seen.update(keys(torch.utils.data.DataLoader(node, batch_size=None, num_workers=workers)))
    assert set(seen.values()) == {1}
    assert set(range(200)) < set(seen)
    if not split_first or shards % world_size == 0:
        assert seen == Counter(keys(mixed(source, 2)))


@pytest.mark.parametrize("change", [lambda rows: rows, lambda rows: rows.map(dict), lambda rows: rows.skip(3)])
def test_it_resumes_from_every_row(change):
    source = change(corpus(3, 24))
    stream = mixed(source, 4)
    states, whole = zip(*[(stream.state_dict(), row) for row in stream], strict=True)
    for done, state in enumerate(states, 1):
        resumed = mixed(source, 4)
        resumed.load_state_dict(json.loads(json.dumps(state)))
        assert tuple(resumed) == whole[done:]


@pytest.mark.parametrize("shards", [15, 100])
def test_a_saved_node_goes_on_in_a_new_process(shards):
    stream = mixed(split_dataset_by_node(corpus(shards), 1, 3))
    rows = iter(stream)
    list(islice(rows, 61))
    program = f"""
from test_mix_into import *
import sys
stream = mixed(split_dataset_by_node(corpus({shards}), 1, 3))
stream.load_state_dict(json.loads(sys.argv[1]))
print(json.dumps(list(stream)))"""
    here = Path(__file__).parent
    path = os.pathsep.join(map(str, here.parents[:2]))
    resumed = python("-c", program, json.dumps(stream.state_dict()), cwd=here, PYTHONPATH=path)
    assert json.loads(resumed) == list(rows)


@pytest.mark.parametrize("change", [lambda c: c.skip(30), lambda c: c.take(30), lambda c: c.shuffle(3, buffer_size=9)])
def test_a_cut_or_shuffled_corpus_keeps_its_rows(change):
    numbers = [row["number"] for row in mixed(change(corpus(15))) if not row["ours"]]
    assert numbers == [row["number"] for row in change(corpus(15))]


def test_a_corpus_of_messages_gets_conversations():
    turns = [{"role": "user", "content": "hello " * 30, "name": "a"}, {"role": "assistant", "content": None}]
    chats = datasets.Dataset.from_list([{"messages": turns, "number": 1}] * 20 + [{"messages": None, "number": 2}])
    ours = [row for row in mixed(chats) if row["ours"]]
    assert ours and all(row["number"] is None for row in ours)
    assert rc.score_answer(ours[0]["messages"][1]["content"], rc.regenerate(ours[0]["ours"])) == 1


def test_an_untyped_corpus_keeps_its_columns():
    source = datasets.IterableDataset.from_generator(lambda: ({"body": "word " * 99, "url": "u"} for _ in range(9)))
    rows = list(rc.mix_into(source, 1, WordTokenizer(), weights="arithmetics-l0", column="body"))
    assert {tuple(row) for row in rows} == {("body", "url")} and {row["url"] for row in rows} == {"u", None}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ratio": -1}, "ratio"),
        ({"tokenizer": "gpt2"}, "loaded tokenizer"),
        ({"column": "txt"}, "did you mean 'text'"),
        ({"column": "number"}, "neither text nor messages"),
        ({"id_column": "number"}, "already has"),
        ({"weights": "rl-arithmetics"}, "one view"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(rc.InputError, match=message):
        rc.mix_into(corpus(2), **{"tokenizer": WordTokenizer(), "weights": "arithmetics"} | options)


def ours(stream):
    found = [row["ours"] for row in stream if row["ours"]]
    assert len(found) == len(set(found)) > 10
    return set(found)


def table(word="document", rows=120):
    return datasets.Dataset.from_dict({"text": [f"{word} {number} " + "word " * 40 for number in range(rows)]})


PARTS = {
    "nodes of a Dataset": lambda part: split_dataset_by_node(table(), part, 2),
    "shards of a stream": lambda part: table().to_iterable_dataset(4).shard(2, part),
    "take and skip": lambda part: getattr(table().to_iterable_dataset(), ["take", "skip"][part])(60),
    "two corpora": lambda part: table(["one", "other"][part]),
    "corpora that open with blanks": lambda part: datasets.Dataset.from_dict({"text": ["", *table(part)[:]["text"]]}),
}


@pytest.mark.parametrize("part", PARTS.values(), ids=PARTS)
def test_other_text_gets_other_rows_and_the_same_text_the_same(part):
    assert not ours(mixed(part(0))) & ours(mixed(part(1)))
    assert list(mixed(part(1))) == list(mixed(part(1)))


def test_a_corpus_that_repeats_itself_gets_no_row_twice():
    same = datasets.Dataset.from_dict({"text": ["word " * 50] * 60}).to_iterable_dataset(3)
    nodes = [ours(mixed(split_dataset_by_node(same, rank, 2), 1)) for rank in (0, 1)]
    assert not nodes[0] & nodes[1]


@pytest.mark.parametrize("change", [lambda rows: rows, lambda rows: rows.take(100)])
@pytest.mark.parametrize("shards", [1, 4])
def test_each_epoch_has_its_own_rows_and_resumes(shards, change):
    def in_epoch(epoch):
        stream = mixed(change(corpus(shards, 120)))
        stream.set_epoch(epoch)
        return stream

    first, second, third = (ours(in_epoch(epoch)) for epoch in range(3))
    assert not (first & second or first & third or second & third)
    stream, resumed = in_epoch(1), in_epoch(1)
    head = list(islice(stream, 33))
    resumed.load_state_dict(stream.state_dict())
    assert head + list(resumed) == list(in_epoch(1))


def test_the_epoch_of_the_corpus_carries_over():
    source = corpus(1, 120)
    first = ours(mixed(source))
    source.set_epoch(1)
    assert not first & ours(mixed(source))


def test_the_weights_hold_among_our_rows():
    stream = rc.mix_into(
        table(rows=600), 1, WordTokenizer(), weights=["arithmetics-l0", "arithmetics-l4"], id_column="ours"
    )
    levels = Counter(row_id.split(":")[2] for row_id in ours(stream))
    assert levels["l0"] / levels.total() == pytest.approx(0.5, abs=0.1)
