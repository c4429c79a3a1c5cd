"""Generate a build's chunks on Ray or Slurm, through datatrove. Every node needs the output folder."""

import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from secrets import token_hex
from tempfile import mkdtemp
from typing import Any

from reasoning_core.core.errors import GenerationError, InputError, needs_extra
from reasoning_core.publish.chunks import Chunk, all_chunks, write_chunk
from reasoning_core.publish.manifest import Origin, origin_of
from reasoning_core.publish.watchdog import supervised

# Several tasks a worker, so that a slow one does not hold up the end.
TASKS_A_WORKER = 4


def _missing(origin: Origin, work: Path, rank: int = 0, world_size: int = 1) -> Iterator[Chunk]:
    share = islice(all_chunks(origin.recipe), rank, None, world_size)
    return (chunk for chunk in share if not chunk.path(work).exists())


def _step(origin: Origin, work: Path, row_seconds: float, data: object, rank: int, world_size: int) -> list[Any]:
    try:
        if origin_of(origin.recipe) != origin:
            raise GenerationError("a node has other versions of the library or its dependencies")
        chunks = _missing(origin, work, rank, world_size)
        for _ in supervised(partial(write_chunk, origin.recipe, work), chunks, 1, row_seconds, fork=False):
            pass
    except (GenerationError, OSError) as error:
        (work / f"failure-{rank}.txt").write_text(str(error), encoding="utf-8")
        raise
    return []


def run_on_cluster(
    executor: str, workers: int, slurm: Mapping[str, Any], origin: Origin, work: Path, row_seconds: float
) -> None:
    """`slurm` holds the `partition` and `time` of its jobs."""
    if next(_missing(origin, work), None) is None:
        return
    for failure in work.glob("failure-*.txt"):
        failure.unlink()
    # datatrove would skip the ranks that it has marked as done; the chunks on disk are our only record.
    logs = mkdtemp(prefix="logs-", dir=work)
    pipeline, tasks = [partial(_step, origin, work, row_seconds)], TASKS_A_WORKER * workers
    with needs_extra("cluster"):
        if executor == "ray":
            _run_on_ray(pipeline=pipeline, tasks=tasks, workers=workers, logging_dir=logs)
        else:
            _run_on_slurm(pipeline=pipeline, tasks=tasks, workers=workers, logging_dir=logs, **slurm)
    if next(_missing(origin, work), None) is not None:
        cause = next((path.read_text(encoding="utf-8") for path in work.glob("failure-*.txt")), "a task failed")
        raise GenerationError(f"{cause}; the logs are in {logs}; run again to resume")


def _run_on_ray(**settings: Any) -> None:
    import ray
    from datatrove.executor.ray import RayPipelineExecutor

    ray.init(ignore_reinit_error=True, include_dashboard=False)
    RayPipelineExecutor(mem_per_cpu_gb=1, **settings).run()


def _run_on_slurm(**settings: Any) -> None:
    from datatrove.executor.slurm import SlurmPipelineExecutor

    class WithoutStatistics(SlurmPipelineExecutor):  # type: ignore[misc]
        def launch_merge_stats(self) -> None:
            pass

    # datatrove pastes these into a shell script.
    for name in ("partition", "time", "logging_dir"):
        if not settings[name] or shlex.quote(settings[name]) != settings[name]:
            raise InputError(f"Slurm needs a {name.replace('logging_dir', 'folder')} with no spaces or shell symbols")
    on_path = f'export PATH={shlex.quote(str(Path(sys.executable).parent))}:"$PATH"'
    # With `--wait`, sbatch returns when the whole job array has ended. The missing chunks tell of any failure.
    job = f"reasoning-core-{token_hex(4)}"
    executor = WithoutStatistics(job_name=job, qos=None, env_command=on_path, sbatch_args={"wait": ""}, **settings)
    try:
        with suppress(subprocess.CalledProcessError):
            executor.run()
    except KeyboardInterrupt:
        # Ending sbatch does not end its jobs.
        subprocess.run(["scancel", f"--name={job}"], check=False)
        raise
