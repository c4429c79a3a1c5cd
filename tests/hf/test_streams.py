import json
from collections import Counter
from itertools import islice

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from datasets.distributed import split_dataset_by_node
from loopback_hub import REPO, Hub
from support import WordTokenizer, python

import reasoning_core as rc
from reasoning_core.generation import Source

WEIGHTS = {"arithmetics-l0": 2, "arithmetics-l1": 1}
WORLD_SIZES = [1, 2, 3, 8]


def ids(rows, count=None):
    return [row["id"] for row in islice(rows, count)]


def loader(stream, workers):
    torch = pytest.importorskip("torch")
    return torch.utils.data.DataLoader(stream, batch_size=None, num_workers=workers)


@pytest.fixture
def solved(monkeypatch):
    """The ids of all rows that get generated."""
    seen, solve = [], Source.solve
    monkeypatch.setattr(Source, "solve", lambda self, index: seen.append(f"{self.prefix}{index}") or solve(self, index))
    return seen


def test_start_is_the_same_as_skipping_and_generates_nothing_before_it(solved):
    assert ids(rc.mix(WEIGHTS, start=130), 20) == ids(rc.mix(WEIGHTS), 150)[130:]
    solved.clear()
    assert ids(rc.mix(WEIGHTS, start=10**9), 3) == solved


@pytest.mark.parametrize("workers", [0, 1, 2])
@pytest.mark.parametrize("world_size", WORLD_SIZES)
def test_nodes_and_workers_read_each_row_once(world_size, workers):
    stream = rc.mix(WEIGHTS, "pretrain")
    nodes = [loader(split_dataset_by_node(stream, rank, world_size), workers) for rank in range(world_size)]
    assert Counter(row for node in nodes for row in ids(node, 96 // world_size)) == Counter(ids(stream, 96))


@pytest.mark.parametrize("world_size", [2, 3, 8, 72, 1024])
def test_no_node_generates_rows_of_another(world_size, solved):
    assert ids(split_dataset_by_node(rc.mix(WEIGHTS), 1, world_size), 10) == solved


def test_a_saved_stream_goes_on_in_a_new_process():
    stream = split_dataset_by_node(rc.mix(WEIGHTS, "sft", seed=4), 2, 3)
    rows = iter(stream)
    ids(rows, 77)
    program = f"""
import json, sys, itertools, reasoning_core as rc
from datasets.distributed import split_dataset_by_node
stream = split_dataset_by_node(rc.mix({WEIGHTS}, "sft", seed=4), 2, 3)
stream.load_state_dict(json.loads(sys.argv[1]))
print(json.dumps(list(itertools.islice(stream, 20))))"""
    assert json.loads(python("-c", program, json.dumps(stream.state_dict()))) == list(islice(rows, 20))


def test_the_state_of_another_stream_is_refused():
    stream, other = rc.mix(WEIGHTS), split_dataset_by_node(rc.mix(WEIGHTS), 0, 2)
    ids(stream, 5)
    other.load_state_dict(stream.state_dict())
    with pytest.raises(rc.InputError, match="another stream"):
        ids(other, 1)


def test_interleaving_ends_with_the_corpus_and_resumes():
    def interleaved():
        corpus = datasets.Dataset.from_dict({"text": list("abcdefghijkl")}).to_iterable_dataset(4)
        return datasets.interleave_datasets([corpus, rc.mix(WEIGHTS, "pretrain").select_columns("text")])

    whole, first, second = list(interleaved()), interleaved(), interleaved()
    assert len(whole) == len({row["text"] for row in whole}) in (23, 24)
    head = list(islice(first, 9))
    second.load_state_dict(first.state_dict())
    assert head + list(second) == whole


def test_shuffling_repeats_no_row():
    assert len(set(ids(rc.mix(WEIGHTS).shuffle(seed=1, buffer_size=50), 300))) == 300


def test_a_cap_on_tokens_picks_other_whole_rows():
    free = list(islice(rc.mix(WEIGHTS, "pretrain"), 200))
    capped = list(islice(rc.mix(WEIGHTS, "pretrain", max_tokens=45, tokenizer=WordTokenizer()), 200))
    assert len(set(ids(capped))) == 200 and capped != free
    for before, after in zip(free, capped, strict=True):
        row = rc.regenerate(after["id"])
        assert len(after["text"].split()) <= 45 and after["level"] == before["level"]
        assert after["text"].startswith(row["prompt"]) and after["text"].endswith(row["answer"])
        assert after == before or len(before["text"].split()) > 45
    with pytest.raises(rc.InputError, match="short enough"):
        ids(rc.mix(WEIGHTS, max_tokens=3, tokenizer=WordTokenizer()), 1)


def streamed(split="train", **options):
    return rc.load_dataset("reasoning-core", "arithmetics-l0", split=split, streaming=True, **options)


def in_epoch(stream, epoch):
    stream.set_epoch(epoch)
    return stream


STREAMS = {
    "mix": lambda: rc.mix(WEIGHTS),
    "loaded": streamed,
    "sized": lambda: streamed(size=30),
    "taken": lambda: rc.mix(WEIGHTS).skip(2).take(30),
    "mapped": lambda: rc.mix(WEIGHTS).map(dict).shuffle(seed=0, buffer_size=4),
    "curriculum": lambda: rc.Curriculum("arithmetics").dataset(),
}


@pytest.mark.parametrize("make", STREAMS.values(), ids=STREAMS)
def test_each_epoch_has_its_own_rows(make):
    stream = make()
    first, second, third, first_again = (ids(in_epoch(stream, epoch), 30) for epoch in (0, 1, 2, 0))
    assert len({*first, *second, *third}) == 90
    assert first_again == first and ids(in_epoch(make(), 1), 30) == second


def test_held_out_rows_are_the_same_in_every_epoch():
    for stream in (streamed("test"), rc.mix(WEIGHTS, split="validation")):
        assert ids(stream, 9) == ids(in_epoch(stream, 1), 9)


@pytest.mark.parametrize("epoch", [0, 1])
def test_a_workers_number_is_not_taken_for_the_epoch(epoch):
    stream = in_epoch(rc.mix(WEIGHTS), epoch)
    assert ids(loader(stream, 2), 20) == ids(stream, 20)


def test_nodes_share_out_a_later_epoch_and_resume_in_it():
    pytest.importorskip("datasets", minversion="5.2")
    nodes = [in_epoch(split_dataset_by_node(rc.mix(WEIGHTS), rank, 2), 3) for rank in (0, 1, 1)]
    whole = ids(in_epoch(rc.mix(WEIGHTS), 3), 20)
    assert (ids(nodes[0], 10), ids(nodes[1], 5)) == (whole[::2], whole[1:10:2])
    nodes[2].load_state_dict(nodes[1].state_dict())
    assert ids(nodes[2], 5) == whole[11::2]


@pytest.mark.parametrize("name", ["mix", "loaded", "curriculum"])
def test_a_stream_can_be_filtered(name):
    def odd(row):
        return int(row["id"][-1]) % 2 == 1

    assert list(islice(STREAMS[name]().filter(odd), 5)) == list(islice(filter(odd, STREAMS[name]()), 5))


def test_only_a_batched_map_of_problems_makes_one_shard():
    problems, texts = rc.mix(WEIGHTS, "rl").shuffle(seed=0), rc.mix(WEIGHTS, "pretrain")
    assert problems.map(dict, batched=True).with_format(None).n_shards == 1
    assert problems.map(dict).n_shards == texts.map(dict, batched=True).n_shards > 1


def test_rows_taken_from_a_stream_are_pushed_as_one_file(tmp_path):
    pytest.importorskip("datasets", minversion="4.0")
    hub = Hub()
    program = f"import reasoning_core as rc; rc.mix({WEIGHTS}).take(20).select_columns('id').push_to_hub({REPO!r})"
    try:
        python("-c", program, HF_ENDPOINT=hub.url, HF_HOME=str(tmp_path), HF_TOKEN="hf_madeUp", HF_HUB_DISABLE_XET="1")
    finally:
        hub.close()
    shards = [content for name, content in hub.files().items() if name.endswith(".parquet")]
    assert [pq.read_table(pa.BufferReader(shard))["id"].to_pylist() for shard in shards] == [ids(rc.mix(WEIGHTS), 20)]
