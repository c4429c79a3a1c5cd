from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from functools import partial

from tqdm import tqdm

from reasoning_core.cli import options
from reasoning_core.contract.auditing import Audit, audit_row
from reasoning_core.core.ids import without_variant
from reasoning_core.core.parallel import ordered_map
from reasoning_core.generation import generate, get_source
from reasoning_core.registry import get_task

BATCH = 20


def add_arguments(parser: ArgumentParser) -> None:
    options.add_tasks(parser)
    parser.add_argument("--rows", type=options.positive, default=100, help="for each task and level (default: 100)")
    parser.add_argument("--levels", type=options.levels, default=(0, 3, 5), help="default: 0,3,5")
    parser.add_argument("--split", default="train")
    options.add_seed(parser)
    options.add_workers(parser)


def _audit(seed: int, split: str, job: tuple[str, float, range]) -> dict[str, Audit]:
    task, level, indices = job
    rows = (generate(task, level, seed, split, index, traces=False) for index in indices)
    return {row["id"]: audit_row(row) for row in rows}


def run(arguments: Namespace) -> int:
    parts = [(task, level) for task in options.chosen_tasks(arguments.tasks) for level in arguments.levels]
    for task, level in parts:
        get_source(task, level, arguments.seed, arguments.split)
    indices = range(arguments.rows)
    jobs = [(task, level, indices[start : start + BATCH]) for task, level in parts for start in indices[::BATCH]]
    results = ordered_map(partial(_audit, arguments.seed, arguments.split), jobs, arguments.workers)
    tallies: dict[tuple[str, float], Counter[str]] = defaultdict(Counter)
    with tqdm(total=len(parts) * arguments.rows, unit="row", disable=None) as progress:
        for (task, level, _), audits in zip(jobs, results, strict=True):
            tally = tallies[task, level]
            for row_id, (verdict, detail) in audits.items():
                tally[verdict] += 1
                if verdict != "agrees":
                    tqdm.write(f"{verdict}: {row_id} {detail}")
            progress.update(len(audits))
            if tally.total() == arguments.rows:
                counts = f"{tally['agrees']} agree, {tally['disagrees']} disagree, {tally['undecided']} undecided"
                counts += f", {tally['crashed']} crashed" if tally["crashed"] else ""
                tqdm.write(f"{task} level {level:g}: {counts} ({get_task(without_variant(task)).spec.audited_by})")
    return 1 if any(tally["disagrees"] or tally["crashed"] for tally in tallies.values()) else 0
