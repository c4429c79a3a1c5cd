from collections import Counter, defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import python

import reasoning_core as rc
from reasoning_core.core.rng import stable_hash
from reasoning_core.mixing.configs import MIX_VERSION, MIXED_TASKS, parse_config
from reasoning_core.mixing.mix import RANGE, Mix
from reasoning_core.mixing.schedule import Schedule
from reasoning_core.mixing.views import TRACE_FORMATS, VIEWS, prompt_in, reply_to
from reasoning_core.publish.recipe import make_recipe


@given(st.lists(st.integers(1, 1000), min_size=1, max_size=12), st.integers(0, 10**15))
def test_weights_hold_in_every_window_and_ranks_never_repeat(weights, start):
    schedule = Schedule(weights, "seed")
    window = [schedule[position] for position in range(start, start + 300)]
    counts = Counter(part for part, _ in window)
    assert len(set(window)) == 300
    assert all(abs(counts[part] / 300 - weight / sum(weights)) < 0.04 for part, weight in enumerate(weights))


def test_ranks_have_no_gaps_and_the_order_follows_the_seed():
    ranks, schedule = defaultdict(list), Schedule([5, 2, 1], "seed")
    for position in range(640):
        part, rank = schedule[position]
        ranks[part].append(rank)
    assert [sorted(ranks[part]) for part in range(3)] == [list(range(count)) for count in (400, 160, 80)]
    assert [schedule[n] for n in range(20)] != [Schedule([5, 2, 1], "other")[n] for n in range(20)]


@pytest.mark.parametrize(
    ("name", "canonical", "levels"),
    [
        ("planning-l3", "planning-l3", [3]),
        (" Planning-L2.50", "planning-l2.5", [2.5]),
        ("planning", "planning", [0, 1, 2, 3, 4, 5]),
        ("sft-planning-l3", "sft-planning-l3", [3]),
        ("rl", "rl", [0, 3, 5]),
        ("l1", "all-l1", [1]),
    ],
)
def test_config_names(name, canonical, levels):
    assert (parse_config(name).name, list(parse_config(name).levels)) == (canonical, levels)


@pytest.mark.parametrize(
    ("name", "nearest"),
    [("planing-l3", "planning-l3"), ("planning-3", "planning-l3"), ("pretraining", "pretrain"), ("-" * 10**6, ".*")],
    ids=range(4),
)
def test_a_wrong_name_gets_the_nearest(name, nearest):
    with pytest.raises(rc.InputError, match=f"did you mean '{nearest}'"):
        parse_config(name)


def test_the_pretrain_mix():
    mix = Mix("pretrain")
    sources = [mix.locate(position)[0] for position in range(6400)]
    assert {source.task.spec.name for source in sources} == set(MIXED_TASKS) and len(MIXED_TASKS) == 64
    assert sum(source.level == 0 for source in sources) == pytest.approx(0.8 * 6400, rel=0.01)
    mix = Mix("pretrain-arithmetics-l0")
    assert sum(" = " in mix.row(position)["text"] for position in range(1000)) == pytest.approx(500, abs=50)


def test_views_never_share_an_index():
    ranks = [0, 1, RANGE - 1, RANGE, 7 * RANGE]
    indices = [Mix("arithmetics", view).index_at(rank) for view in (None, *VIEWS) for rank in ranks]
    assert len(set(indices)) == len(indices)


def test_overlapping_configs_repeat_no_row():
    mix = Mix({"arithmetics": 1, "arithmetics-l0": 1, "planning": 0})
    assert len({mix.row(position)["id"] for position in range(200)}) == 200


@pytest.mark.parametrize("task", rc.list_tasks())
def test_each_view_shows_the_row_of_its_id(task):
    def pair(view, **options):
        shown = Mix(f"{task}-l1", view, **options).row(0)
        row = rc.regenerate(shown["id"])
        assert prompt_in(shown) == row["prompt"]
        return shown, row

    for trace_format in TRACE_FORMATS:
        shown, row = pair("sft", trace_format=trace_format)
        assert rc.score_answer(shown["messages"][1]["content"], row) == 1
    for options in ({"traces": False}, {"traces": True}, {"traces": True, "trace_format": "think"}):
        shown, row = pair("pretrain", **options)
        assert rc.check_trace(row, shown["text"].removeprefix(row["prompt"])).sound == options["traces"]
    shown, row = pair("rl")
    assert list(shown) == ["id", "task", "level", "prompt", "answer", "instance"]
    assert rc.score_answer(row["answer"], shown) == 1
    shown, row = pair("dpo")
    chosen, rejected = (rc.check_trace(row, shown[side][0]["content"]) for side in ("chosen", "rejected"))
    assert chosen.first_error is None and rejected.first_error == len(chosen.steps) - 1
    for seed in range(4):
        shown, row = pair("steps", seed=seed)
        report = rc.check_trace(row, "\n".join(shown["completions"]))
        assert [step.verdict == "valid" for step in report.steps] == shown["labels"]


def test_the_built_in_mixes_are_pinned_to_their_version():
    places = [mix.locate(position) for mix in map(Mix, ("pretrain", "sft", "rl", "all")) for position in range(500)]
    layout = [(source.task.spec.name, source.level, index) for source, index in places]
    assert (MIX_VERSION, stable_hash(repr(layout))) == (2, 12224655966581380576)


def test_registering_a_task_leaves_the_built_in_mixes_alone():
    program = """
from reasoning_core.registry import FAMILIES
FAMILIES["newcomer"] = "sets"
from reasoning_core.mixing.mix import Mix
print(*Mix("pretrain").tasks)"""
    assert python("-c", program).split() == sorted(MIXED_TASKS)


def levels_of(mix, task):
    return {part.level for part in mix.weights if part.task == task}


@pytest.mark.parametrize(
    ("weights", "levels"),
    [
        ({"pretrain": 1, "planning": 0}, set()),
        ({"all-l3": 1, "planning": 0}, set()),
        ({"pretrain": 1, "planning-l0": 0}, {1, 2, 3}),
        ({"planning": 1, "all-l5": 0}, {0, 1, 2, 3, 4}),
        ({"rl": 1, "planning": 0, "planning-l2": 1}, {2}),
        ({"all": 0, "planning-l1": 1}, {1}),
    ],
)
def test_a_weight_of_0_excludes(weights, levels):
    assert levels_of(Mix(weights), "planning") == levels


def test_a_config_keeps_its_weight_when_part_of_it_is_excluded():
    weights = Mix({"planning": 1, "planning-l0": 0, "arithmetics-l0": 1}).weights
    assert sorted(weights.values()) == [1, 1, 1, 1, 1, 5]
    with pytest.raises(rc.InputError, match="leave nothing of rl"):
        Mix({"rl": 1, "l0": 0, "l3": 0, "l5": 0})


def test_a_weight_of_0_excludes_from_a_release():
    recipe = make_recipe({"version": "1.0.0", "configs": {"most": {"weights": {"pretrain": 1, "planning": 0}}}})
    assert set(recipe.configs["most"].mix(0, "train").tasks) == set(recipe.tasks) == set(MIXED_TASKS) - {"planning"}


@pytest.mark.parametrize("collection", [list, tuple, set, iter])
def test_names_alone_are_an_even_mix(collection):
    assert Mix(collection(["planning", "arithmetics"])).weights == Mix({"planning": 1, "arithmetics": 1}).weights


@pytest.mark.parametrize("weights", [[], None, 3, [("planning", 1)], {"planning": 0}])
def test_what_is_no_mix_is_refused(weights):
    with pytest.raises(rc.InputError):
        Mix(weights)


def test_the_view_sets_the_levels_of_all_tasks():
    assert Mix("all", "pretrain").weights == Mix("pretrain").weights
    assert levels_of(Mix("all", "pretrain"), "planning") == {0, 1, 2, 3}
    assert levels_of(Mix("all", "sft"), "planning") == levels_of(Mix("all"), "planning") == {0, 3, 5}


@pytest.mark.parametrize("trace_format", TRACE_FORMATS)
def test_a_reply_gives_its_answer_once(trace_format):
    row = {"trace": 'first step\nsecond step\nAnswer: "one\\ntwo"', "answer": "one\ntwo"}
    assert reply_to(row, trace_format).count("two") == 1
    for task in ("diff_patching", "arithmetics"):
        reply = Mix(f"sft-{task}-l1", trace_format=trace_format).row(0)["messages"][1]
        assert (reply.get("thinking", "") + reply["content"]).count("Answer:") == 1


@pytest.mark.parametrize("traces", ["off", "False", None, 0.5])
def test_one_row_has_a_trace_or_has_none(traces):
    with pytest.raises(rc.InputError, match="True or False"):
        rc.generate("arithmetics", traces=traces)


def test_a_mix_reads_off_as_off_and_refuses_other_words():
    assert Mix("arithmetics", traces="off").row(0)["trace"] is None
    with pytest.raises(rc.InputError, match="traces must be"):
        Mix("arithmetics", traces="no")
