from argparse import ArgumentParser, Namespace
from pathlib import Path

from reasoning_core.cli import options
from reasoning_core.core.errors import InputError
from reasoning_core.core.files import read_json
from reasoning_core.core.outputs import Output, claimed
from reasoning_core.evaluation import report
from reasoning_core.evaluation.evaluate import evaluate
from reasoning_core.evaluation.exams import LEVELS, Settings, plan_exams
from reasoning_core.evaluation.figures import Results
from reasoning_core.evaluation.layouts import COMPARISON, EVAL
from reasoning_core.models.cache import CACHE
from reasoning_core.models.messages import well_formed
from reasoning_core.models.options import add_model_options, add_sampling_options, between, open_model


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("tasks", nargs="*", metavar="TASK", help="a task, a benchmark or a file of questions (default: all tasks)")
    add("--out", type=Path, metavar="DIR", help="for the replies, results.json and the plot; a run resumes from it")
    add("--levels", type=options.levels, default=LEVELS, help="default: 0,5")
    add("--rows", type=between(1, 10**5), default=200, help="for each task and level (default: %(default)s)")
    add("--shots", type=between(0, 100), default=0, help="solved examples from the train split (default: none)")
    add("--steps", action="store_true", help="teach the step format, and check the steps of each reply")
    add("--held-out", type=between(0.0, 0.99), metavar="SHARE", help="ask only what refine holds out (default: all)")
    add("--system", type=well_formed, metavar="TEXT", help="replace the system message")
    add("--no-nll", action="store_true", help="skip the answers' likelihoods, which a local model gives")
    add("--compare", type=Path, nargs="+", default=[], metavar="DIR", help="show finished runs side by side")
    options.add_seed(parser)
    add_model_options(parser, required=False)
    add_sampling_options(parser)


def _finished(place: Path) -> Results:
    return read_json(place / "results.json" if place.is_dir() else place, Results)


def run(arguments: Namespace) -> int:
    out, runs = arguments.out, {str(place): _finished(place) for place in arguments.compare}
    status = 0
    if out and arguments.compare:
        # Refuse now what would be refused after the run.
        Output(out, COMPARISON)
    if arguments.model or arguments.base_url or arguments.tasks or not runs:
        if not (arguments.model and out):
            raise InputError("give --model NAME and --out DIR, or --compare and the folders of finished runs")
        settings = Settings(**{name: getattr(arguments, name) for name in Settings.__struct_fields__})
        exams = plan_exams(arguments.tasks, arguments.levels, settings)
        with claimed(out, EVAL) as output, open_model(arguments, out / CACHE) as model:
            results = evaluate(model, exams, settings, output, nll=not arguments.no_nll)
            output.write("accuracy.svg", report.plot({settings.model: results}))
        print(report.table(results), end="\n\n" if runs else "\n")
        runs[str(out)] = results
        status = int(results.outcomes["failed"] == results.asked)
    if arguments.compare:
        print(report.side_by_side(runs))
        if out:
            with claimed(out, COMPARISON) as output:
                output.write("comparison.svg", report.plot(runs))
    return status
