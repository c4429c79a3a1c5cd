import errno
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from math import inf
from pathlib import Path

from reasoning_core.cli import options
from reasoning_core.cli.build_command import add_output, announce
from reasoning_core.core.outputs import write_page
from reasoning_core.core.parallel import usable_cores
from reasoning_core.publish.build import build
from reasoning_core.publish.cards import audit_text
from reasoning_core.publish.clusters import run_on_cluster
from reasoning_core.publish.diff import diff
from reasoning_core.publish.folder import copy_cards, record_audits
from reasoning_core.publish.manifest import read_manifest
from reasoning_core.publish.recipe import read_recipe
from reasoning_core.publish.report import REPORT_MARKS, report
from reasoning_core.publish.verify import Verification, verify
from reasoning_core.publish.watchdog import ROW_SECONDS


def _rows_or_all(text: str) -> float:
    return inf if text.lower() == "all" else options.positive(text)


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, function: Callable[[Namespace], int | None], text: str) -> ArgumentParser:
        added = actions.add_parser(name, help=text, description=text)
        added.set_defaults(action=function, parser=added)
        added.add_argument("path", type=Path, metavar={"build": "RECIPE", "diff": "OLD"}.get(name, "DIR"))
        return added

    building = action("build", _build, "build a recipe, or finish an interrupted build")
    add_output(building)
    building.add_argument("--scale", type=float, default=1, help="multiply every size, as in 0.1 for a tenth")
    building.add_argument(
        "--row-seconds",
        type=options.positive,
        default=ROW_SECONDS,
        help="the watchdog's limit at level 0 (default: 30)",
    )
    building.add_argument("--executor", choices=("local", "ray", "slurm"), default="local")
    building.add_argument("--partition", help="for Slurm")
    building.add_argument("--time", default="4:00:00", help="for each Slurm task (default: %(default)s)")
    verifying = action("verify", _verify, "check hashes, counts, schemas, overlap and a sample of rows")
    verifying.add_argument("--audit", type=_rows_or_all, default=0, metavar="N|all", help="rows of each task to audit")
    comparing = action("diff", _diff, "say what changed from one release to another")
    comparing.add_argument("new", type=Path, metavar="NEW")
    reporting = action("report", _report, "write one HTML page to browse the release")
    reporting.add_argument("--out", type=Path, metavar="FILE", help="default: DIR-report.html, beside DIR")
    reporting.add_argument(
        "--rows", type=options.positive, default=3, help="samples of each task and level (default: 3)"
    )
    carding = action("cards", _cards, "write the release's cards to another folder")
    carding.add_argument("--out", type=Path, required=True, metavar="DIR")
    publishing = action("publish", _publish, "verify, audit, upload to the Hugging Face Hub and tag")
    publishing.add_argument("repo", metavar="ORG/NAME")
    publishing.add_argument("--audit", type=_rows_or_all, default=100, metavar="N|all", help="default: 100 a task")
    publishing.add_argument("--dry-run", action="store_true", help="show the plan and change nothing")
    publishing.add_argument("--public", action="store_true", help="a new repository is private without this")
    for checking in (verifying, publishing):
        checking.add_argument(
            "--tokenizer", metavar="NAME", help="where the recipe's tokenizer is now, if it has moved"
        )
        options.add_workers(checking)


def _build(arguments: Namespace) -> None:
    recipe, workers, cluster = read_recipe(arguments.path, arguments.scale), arguments.workers, None
    if arguments.executor != "local":
        slurm = {"partition": arguments.partition, "time": arguments.time}
        cluster = partial(run_on_cluster, arguments.executor, workers, slurm)
        workers = min(workers, usable_cores())
    settings = {"replace": arguments.replace, "row_seconds": arguments.row_seconds, "cluster": cluster}
    announce(build(recipe, arguments.out, workers, **settings), arguments.out)


def _verified(arguments: Namespace, record: bool) -> Verification:
    result = verify(arguments.path, arguments.audit, arguments.workers, arguments.tokenizer)
    tasks = read_manifest(arguments.path).tasks if result.audits else {}
    for task in result.skipped:
        print(f"{task}: regenerating and auditing skipped, since this library has another version of the task")
    if result.not_counted:
        print(f"max_tokens not checked: {result.not_counted}; --tokenizer names another place for it")
    for task, audit in sorted(result.audits.items()):
        print(f"{task}: {audit_text(tasks[task], audit)}")
    for fault in result.faults:
        print(f"FAULT: {fault}")
    outcome = "faults found" if result.faults else "no faults"
    counted = f", {result.counted:,} checked against max_tokens" if result.counted else ""
    print(f"{result.rows:,} rows read, {result.regenerated:,} regenerated{counted}: {outcome}")
    if record and result.audits and not result.faults:
        try:
            record_audits(arguments.path, result.audits)
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
                raise
            print(f"{arguments.path} is read-only, so its cards do not record this audit", file=sys.stderr)
    return result


def _verify(arguments: Namespace) -> int:
    return 1 if _verified(arguments, record=True).faults else 0


def _diff(arguments: Namespace) -> None:
    sections = diff(arguments.path, arguments.new)
    for title, lines in sections.items():
        print(title, *lines, sep="\n  ")
    if not sections:
        print("no changes")


def _report(arguments: Namespace) -> None:
    page = report(arguments.path, arguments.rows)
    out = arguments.out or Path(f"{arguments.path.resolve()}-report.html")
    write_page(out, page, "release report", REPORT_MARKS)
    print(out)


def _cards(arguments: Namespace) -> None:
    copy_cards(arguments.path, arguments.out)


def _publish(arguments: Namespace) -> int:
    from reasoning_core.publish.hub import Publisher

    publisher = Publisher(arguments.path, arguments.repo, arguments.public)
    if _verified(arguments, record=not arguments.dry_run).faults:
        return 1
    plan = publisher.plan()
    if plan.tagged:
        print(f"{plan.repo} already has this release under the tag {plan.tag}")
        return 0
    print(f"{'update' if plan.head else 'create'} the {'private' if plan.private else 'public'} dataset {plan.repo}")
    print(*(f"upload {file}" for file in plan.uploads), *(f"delete {file}" for file in plan.deletions), sep="\n")
    print(f"tag {plan.tag}")
    if not arguments.dry_run:
        publisher.publish()
    print("dry run: nothing was changed" if arguments.dry_run else f"published {plan.repo} at revision {plan.tag}")
    return 0


def run(arguments: Namespace) -> int | None:
    status: int | None = arguments.action(arguments)
    return status
