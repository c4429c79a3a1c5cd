"""OpenEnv's own client plays against `reasoning-core serve` on loopback."""

import asyncio
import json
import subprocess
import sys

import pytest

import reasoning_core as rc

pytestmark = pytest.mark.slow
CONFIGS = ["arithmetics-l1", "set_intersection-l1"]


@pytest.fixture(scope="module")
def connect():
    client = pytest.importorskip("openenv.core.generic_client").GenericEnvClient
    command = [sys.executable, "-m", "reasoning_core", "serve", *CONFIGS, "--port", "0", "--seed", "3"]
    with subprocess.Popen([*command, "--process", "0.5"], stdout=subprocess.PIPE, text=True) as server:
        address = server.stdout.readline().strip()
        assert address.startswith("http://127.0.0.1:")
        yield lambda: client(base_url=address, connect_timeout_s=120)
        server.terminate()


def test_several_connections_play_their_own_seeded_episodes_at_once(connect):
    rows = [rc.regenerate(row["id"]) for row in rc.mix(CONFIGS, view="rl", seed=3).take(8)]

    async def play(seed, all_reset):
        async with connect() as env:
            first = await env.reset(seed=seed)
            await all_reset.wait()
            last = await env.step({"reply": rows[seed]["trace" if seed % 2 else "answer"]})
            return first, last, await env.state()

    async def together():
        all_reset = asyncio.Barrier(len(rows))
        return await asyncio.gather(*(play(seed, all_reset) for seed in range(len(rows))))

    for seed, (first, last, state) in enumerate(asyncio.run(together())):
        assert first.observation["prompt"] == rows[seed]["prompt"] and not first.done
        assert last.done and last.reward == (1 if seed % 2 else 0.625)
        assert last.observation["parts"] == {"answer": 1, "work": 1 if seed % 2 else 0.25}
        assert last.observation.keys() <= {"prompt", "task", "level", "outcome", "parts", "metadata"}
        assert rows[seed]["id"] not in json.dumps([first.observation, last.observation, state])


def test_an_episode_takes_one_reply_and_unseeded_ones_differ(connect):
    with connect().sync() as env:
        assert env.reset().observation["prompt"] != env.reset().observation["prompt"]
        assert env.step({"reply": ""}).reward == 0
        with pytest.raises(RuntimeError, match="reset first"):
            env.step({"reply": "7"})
