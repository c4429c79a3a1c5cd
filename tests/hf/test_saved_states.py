"""States outlive changes to the library, but not a change of the user's settings."""

import json
import warnings
from dataclasses import replace
from itertools import islice
from pathlib import Path

import datasets
import pytest
from datasets.distributed import split_dataset_by_node
from support import WordTokenizer

import reasoning_core as rc
from reasoning_core.generation import get_source
from reasoning_core.hf import states
from reasoning_core.mixing import configs
from reasoning_core.registry import get_task

pytest.importorskip("datasets", minversion="5.2")

STORED = Path(__file__).parents[1] / "stored"
# Each stream's state after `READ` rows, and the rows that came next.
OLD = json.loads((STORED / "stream-states-0.1.0.json").read_text())
READ = 21
DOCUMENTS = [f"document {number} " + "word " * 80 for number in range(30)]


def blended(seed=0):
    corpus = datasets.Dataset.from_dict({"text": DOCUMENTS}).to_iterable_dataset(3)
    return rc.mix_into(corpus, 1, WordTokenizer(), id_column="ours", seed=seed)


MIXES = {
    "mix": lambda seed=0: rc.mix("pretrain", seed=seed),
    "weighted": lambda seed=3: rc.mix({"sft-l0": 1, "arithmetics": 0.5}, seed=seed, start=40, traces=0.25),
    "excluding": lambda seed=0: rc.mix({"pretrain": 1, "planning": 0}, seed=seed),
    "node": lambda seed=0: split_dataset_by_node(rc.mix("rl-l0", seed=seed), 1, 2),
    "mapped": lambda seed=0: rc.mix("all-l0", seed=seed).map(dict),
    "loaded": lambda seed=0: rc.load_dataset("reasoning-core", "pretrain", split="train", streaming=True, seed=seed),
}


@pytest.fixture
def library(monkeypatch):
    """Sets the mixed tasks and their versions, whatever they are today."""

    def become(tasks=configs.FIRST_TASKS, **versions):
        monkeypatch.setattr(configs, "MIXED_TASKS", tasks)
        monkeypatch.setattr(states, "MIX_VERSION", 1)
        for task in map(get_task, configs.FIRST_TASKS):
            monkeypatch.setattr(task, "spec", replace(task.spec, version=versions.get(task.spec.name, 1)))
        get_source.cache_clear()

    yield become
    get_source.cache_clear()


CHANGES = {"version": {"arithmetics": 99}, "mix": {"tasks": configs.FIRST_TASKS[:-3]}}


def ids(rows, count):
    return [row["id"] for row in islice(rows, count)]


def resume(stream, state, count=4):
    """The next rows, and the number of warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        stream.load_state_dict(json.loads(json.dumps(state)))
        rows = list(islice(stream, count))
    return rows, sum("changed since" in str(warning.message) for warning in caught)


def saved(stream):
    list(islice(stream, READ))
    return stream.state_dict()


@pytest.mark.parametrize("name", [name for name in MIXES if name != "excluding"])
def test_an_old_state_resumes_silently_while_nothing_has_changed(name, library):
    library()
    rows, warned = resume(MIXES[name](), OLD[name]["state"])
    assert (ids(rows, 4), warned) == (OLD[name]["next"], 0)


@pytest.mark.parametrize("name", MIXES)
def test_an_old_state_resumes_in_todays_library(name):
    rows, warned = resume(MIXES[name](), OLD[name]["state"])
    assert rows == list(islice(MIXES[name](), READ, READ + 4))
    assert warned == 1 or (warned == 0 and ids(rows, 4) == OLD[name]["next"])


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize("age", ["old", "new"])
@pytest.mark.parametrize("name", ["weighted", "node", "mapped", "loaded"])
def test_after_a_change_a_state_resumes_at_its_count_with_one_warning(name, age, change, library):
    library()
    state = OLD[name]["state"] if age == "old" else saved(MIXES[name]())
    library(**change)
    stream, expected = MIXES[name](), list(islice(MIXES[name](), READ, READ + 8))
    assert resume(stream, state) == (expected[:4], 1)
    assert resume(MIXES[name](), stream.state_dict()) == (expected[4:], 0)


def test_the_readers_of_a_shuffled_stream_warn_once_between_them(library):
    state = saved(rc.mix("arithmetics-l0").shuffle(seed=0, buffer_size=4))
    library(arithmetics=99)
    assert resume(rc.mix("arithmetics-l0").shuffle(seed=0, buffer_size=4), state, 30)[1] == 1


def test_a_change_to_a_task_outside_the_stream_is_no_change(library):
    library()
    state = saved(rc.mix("arithmetics-l0"))
    library(planning=99)
    assert resume(rc.mix("arithmetics-l0"), state)[1] == 0


@pytest.mark.parametrize("age", ["old", "new"])
def test_a_blend_goes_on_at_its_place_in_the_corpus(age, library):
    stream = blended()
    read = sum(not row["ours"] for row in islice(stream, READ))
    state, read = (OLD["mix_into"]["state"], 13) if age == "old" else (stream.state_dict(), read)
    library(arithmetics=99)
    rows, warned = resume(blended(), state, None)
    assert ([row["text"] for row in rows if not row["ours"]], warned) == (DOCUMENTS[read:], 1)
    assert any(row["ours"] for row in rows)


@pytest.mark.parametrize("name", [*MIXES, "mix_into"])
def test_other_settings_are_refused_whatever_else_has_changed(name, library):
    make = MIXES.get(name, blended)
    candidates = [OLD[name]["state"], saved(make())]
    library(arithmetics=99, tasks=configs.FIRST_TASKS[:-3])
    for state in candidates:
        with pytest.raises(rc.InputError, match="another stream"):
            resume(make(seed=8), state)


def test_other_configs_are_refused():
    for state in (OLD["mix"]["state"], saved(rc.mix("pretrain"))):
        with pytest.raises(rc.InputError, match="another stream"):
            resume(rc.mix({"pretrain": 1, "planning": 1}), state)


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_an_old_curriculum_keeps_its_levels_with_one_warning(change, library):
    library(**change)
    curriculum = rc.Curriculum()
    with pytest.warns(UserWarning, match="changed since") as caught:
        curriculum.load(STORED / "curriculum-0.1.0.json")
    assert len(caught) == 1 and (curriculum.levels["planning"], curriculum.levels["arithmetics"]) == (0.3, 0.15)
    with pytest.raises(rc.InputError, match="these tasks"):
        rc.Curriculum(["planning", "arithmetics"]).load(STORED / "curriculum-0.1.0.json")


@pytest.mark.filterwarnings("error")
def test_a_task_that_joins_the_mix_starts_at_its_first_level(library):
    library()
    rc.Curriculum().load(STORED / "curriculum-0.1.0.json")
    library(tasks=configs.FIRST_TASKS[:-1])
    before = rc.Curriculum("all-l1")
    before.update(["planning"] * 4, [1] * 4)
    state = before.state_dict()
    library()
    after = rc.Curriculum("all-l1")
    with pytest.warns(UserWarning, match="changed since"):
        after.load_state_dict(state)
    assert after.levels == before.levels | {configs.FIRST_TASKS[-1]: 1}
