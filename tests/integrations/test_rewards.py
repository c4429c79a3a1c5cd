import asyncio
import pickle
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

import reasoning_core as rc
from reasoning_core.integrations import verl
from reasoning_core.integrations.rewards import with_step_format
from reasoning_core.integrations.trl import Reward

END = 2
TOKENIZER = SimpleNamespace(eos_token_id=END)
ROW = rc.generate("arithmetics", 2)
ANSWER = f"Answer: {ROW['answer']}"


def reward(completions, endings=None, row=ROW, log_metric=None, **options):
    ids = [[7, ending] for ending in endings or [END] * len(completions)]
    columns = {name: [row[name]] * len(completions) for name in ("id", "task", "level", "answer", "instance")}
    function = Reward(TOKENIZER, **options)
    return function(prompts=[""], completions=completions, completion_ids=ids, log_metric=log_metric, **columns)


def said(content, **fields):
    return [{"role": "assistant", "content": content, **fields}]


def test_rewards_are_logged_by_task_and_reason():
    logged = defaultdict(list)
    completions = [ANSWER, said(ANSWER), said(ANSWER), "Answer: 77777", "I would rather not say anything."]
    rewards = reward(completions, [END, END, 9, END, END], log_metric=lambda name, value: logged[name].append(value))
    assert rewards == logged["reasoning_core/reward/arithmetics"] == [1, 1, 0, 0, 0]
    counts = {name.rpartition("/")[2]: sum(values) for name, values in logged.items() if "/outcome/" in name}
    assert counts == {"correct": 2, "cut_off": 1, "wrong": 1, "no_answer": 1, "unreadable": 0}


@pytest.mark.parametrize("field", ["reasoning_content", "thinking", "reasoning"])
def test_thinking_in_a_field_is_never_the_answer(field):
    assert reward([said(ANSWER, **{field: "Answer: 77777"}), said(None, **{field: ANSWER})]) == [1, 0]
    assert reward([said(ANSWER, **{field: ROW["trace"]})], process=1) == [1]


def test_thinking_that_the_prompt_opened_must_be_closed():
    assert reward([ANSWER, f"Hm.</think>{ANSWER}"], thinking_opened=True) == [0, 1]


def test_partial_credit_is_offered():
    row = rc.generate("diff_patching.file", 3)
    near = row["answer"][:-1]
    assert reward([near], row=row) == [0] and 0 < reward([near], row=row, partial=True)[0] <= 0.9


def test_work_is_rewarded_unless_the_completion_was_cut_off():
    assert reward([ROW["trace"], ANSWER, ROW["trace"]], [END, END, 9], process=0.5) == [1, 0.625, 0]
    system, user = with_step_format(next(iter(rc.mix("rl-arithmetics"))))["prompt"]
    assert (system["content"], user["role"]) == (rc.step_format("arithmetics"), "user")


def test_trl_and_verl_report_the_parts_apart():
    logged, columns = {}, {name: [value] for name, value in ROW.items() if name != "trace"}
    half = "\n".join([*ROW["trace"].split("\n")[:3], ANSWER])
    parts = rc.reward_parts(half, ROW, process=0.3)
    assert Reward(TOKENIZER, process=0.3)([half], log_metric=logged.__setitem__, **columns) == [parts.total]
    assert (logged["reasoning_core/answer"], logged["reasoning_core/work"]) == (1, parts.work) and parts.work > 0.25
    in_verl = verl.compute_parts("reasoning-core/arithmetics", half, ROW["answer"], ROW, process=0.3)
    assert in_verl == {"score": parts.total, "answer": 1, "work": parts.work}


def test_verl_scores_its_export_in_threads(tmp_path):
    verl.export("rl-l0", tmp_path / "train.parquet", 64)
    records = pq.read_table(tmp_path / "train.parquet").to_pylist()

    def score(record, reply, **options):
        truth = record["reward_model"]["ground_truth"]
        return verl.compute_score(
            data_source=record["data_source"],
            solution_str=reply.replace("TRUTH", truth),
            ground_truth=truth,
            extra_info=record["extra_info"] | {"num_turns": None},
            reward_router_address=None,
            **options,
        )

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(score, records, ["So <answer>TRUTH</answer>"] * 64)) == [1] * 64
    assert [record["extra_info"]["index"] for record in records] == list(range(64))
    for record in records:
        assert score(record, "Perhaps <answer>TRUTH</answer>, but let me check the") == 0
        assert score(record, "<answer>TRUTH</answer>", thinking_opened=True) == 0
        assert score(record, "Hm.</think><answer>TRUTH</answer> Hope that helps.", thinking_opened=True) == 1


@pytest.mark.slow
def test_reasoning_gym_loads_and_scores_every_task():
    gym = pytest.importorskip("reasoning_gym")
    import reasoning_core.integrations.reasoning_gym  # noqa: F401

    for task in rc.list_tasks():
        problems = pickle.loads(pickle.dumps(gym.create_dataset(f"reasoning_core_{task}", size=2, seed=3, level=1.5)))
        assert [problems.score_answer(entry["answer"], entry) for entry in problems] == [1, 1]
        assert problems.score_answer(None, problems[0]) == 0
        assert rc.regenerate(problems[1]["metadata"]["id"])["prompt"] == problems[1]["question"]
    problems = gym.create_dataset("reasoning_core_arithmetics", seed=3, level=1, process=0.5, target=0.5)
    entry = problems[0]
    assert problems.score_parts(entry["answer"], entry) == (0.625, "correct", {"answer": 1, "work": 0.25})
    assert problems[1]["metadata"]["level"] > 1


@pytest.mark.slow
def test_verifiers_loads_and_scores_the_taskset(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    vf = pytest.importorskip("verifiers.v1")
    from verifiers.v1.graph import MessageNode
    from verifiers.v1.trace import AgentInfo, TraceTask
    from verifiers.v1.utils.loaders import load_taskset

    from reasoning_core.integrations.verifiers import ReasoningCoreConfig

    metrics = []

    def score(task, content, stop=None, **fields):
        node = MessageNode(message=vf.AssistantMessage(content=content, **fields), sampled=True)
        agent, about = AgentInfo(config=vf.AgentConfig()), TraceTask(type="Problem", data=task.data)
        trace = vf.Trace(task=about, agent=agent, nodes=[node], stop_condition=stop)
        asyncio.run(task.score(trace))
        metrics.append(trace.metrics)
        return trace.reward

    tasks = list(load_taskset(ReasoningCoreConfig(id="reasoning-core-taskset", weights="l0", size=64)))
    assert len({task.data.task for task in tasks}) >= 30
    for task in tasks:
        answer = task.data.answer
        assert score(task, answer) == 1
        assert score(task, answer, "max_output_tokens") == score(task, None, reasoning_content=answer) == 0
    settings = {"weights": "arithmetics-l1", "target": 0.5, "task": {"process": 0.5}}
    taskset = load_taskset(ReasoningCoreConfig(id="reasoning-core-taskset", **settings))
    task = next(iter(taskset))
    assert score(task, task.data.answer) == 0.625 and metrics[-1] == {"answer": 1, "work": 0.25}
    assert taskset.curriculum.levels["arithmetics"] > 1


def test_thinking_markers_that_trl_strips_are_restored():
    pieces = ["[THINK]", "[/THINK]", "<stop>", f"<answer>{ROW['answer']}</answer>", "77777"]
    tokenizer = SimpleNamespace(
        eos_token_id=END,
        added_tokens_decoder={n: SimpleNamespace(content=pieces[n], special=True) for n in range(3)},
        decode=lambda ids, skip_special_tokens: "".join(pieces[n] for n in ids if n > END or not skip_special_tokens),
    )
    ids = [[0, 3, 1, 4, END], [0, 4, 1, 3, END], [0, 3, END], [3, END]]
    columns = {name: [ROW[name]] * len(ids) for name in ("task", "answer", "instance")}
    stripped = [tokenizer.decode(one, skip_special_tokens=True) for one in ids]
    assert Reward(tokenizer)(completions=stripped, completion_ids=ids, **columns) == [0, 1, 0, 1]
