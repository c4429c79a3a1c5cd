from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial

from reasoning_core.cli import options
from reasoning_core.contract.suite import CHECKS
from reasoning_core.contract.trial import FULL, QUICK, Size, Trial
from reasoning_core.core.errors import unknown_name
from reasoning_core.core.parallel import ordered_map
from reasoning_core.generation import get_source
from reasoning_core.registry import FAMILIES


def add_arguments(parser: ArgumentParser) -> None:
    options.add_tasks(parser)
    parser.add_argument("--quick", action="store_true", help="the small sample that the tests use")
    parser.add_argument("--only", default=",".join(CHECKS), help="some of: %(default)s")
    parser.add_argument("--levels", type=options.levels, help="default: 0,3,5")
    options.add_seed(parser)
    options.add_workers(parser)


def _check(checks: list[str], size: Size, seed: int, task: str) -> bool:
    source = get_source(task, 0, seed, "train")
    trial = Trial(source.task, size, seed, source.variant)
    faultless = True
    for check in checks:
        for passed, text, advisory in CHECKS[check](trial):
            mark = "ok" if passed else "warn" if advisory and source.task.spec.name not in FAMILIES else "FAIL"
            print(f"{mark:4} {task} {check}: {text}\n", end="", flush=True)
            faultless &= mark != "FAIL"
    return faultless


def run(arguments: Namespace) -> int:
    tasks, checks = options.chosen_tasks(arguments.tasks), arguments.only.split(",")
    for check in checks:
        if check not in CHECKS:
            raise unknown_name("check", check, CHECKS)
    size = QUICK if arguments.quick else FULL
    if arguments.levels:
        levels = tuple(sorted(arguments.levels))
        size = replace(size, levels=levels, shortcut_levels=levels, weak_solver_levels=levels)
    results = ordered_map(partial(_check, checks, size, arguments.seed), tasks, min(arguments.workers, len(tasks)))
    failed = [task for task, passed in zip(tasks, results, strict=True) if not passed]
    print(f"failed: {', '.join(failed)}" if failed else f"all checks passed for {len(tasks)} of {len(tasks)} tasks")
    return 1 if failed else 0
