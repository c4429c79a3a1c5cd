from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from reasoning_core.cli.options import add_seed, natural, positive
from reasoning_core.core.errors import InputError
from reasoning_core.core.files import has_keys, read_json
from reasoning_core.core.outputs import SETTINGS
from reasoning_core.models.cache import CACHE
from reasoning_core.models.loaders import HELD_OUT, load_questions
from reasoning_core.models.local import LocalBackend
from reasoning_core.models.model import Model
from reasoning_core.models.options import add_model_options, add_sampling_options, between, open_model
from reasoning_core.models.questions import Question
from reasoning_core.oracle.coverage import coverage_table
from reasoning_core.oracle.options import add_judge_options, open_engine
from reasoning_core.oracle.prompts import MOST_SHOTS, read_demonstrations
from reasoning_core.oracle.refine import Run, Settings
from reasoning_core.oracle.run_folder import claimed_run, fingerprint
from reasoning_core.oracle.search import Beam
from reasoning_core.oracle.serving import command_words, serving
from reasoning_core.oracle.stages import Sampling
from reasoning_core.oracle.training import Training, require_trainable

COUNT, AMOUNT = between(1, 10**6), between(0.0, 1e6)
BEAM = {
    "width": (between(1, 1000), "candidates at each depth"),
    "keep": (between(1, 1000), "the best candidates, which are expanded"),
    "children": (between(1, 1000), "of each kept candidate"),
    "confirmed_score": (AMOUNT, "for a step that the engine confirms"),
    "judged_score": (AMOUNT, "for an unchecked step that the judge calls correct"),
    "feasible_score": (AMOUNT, "more for a step that the judge calls feasible; at 0 it is not asked"),
    "max_steps": (between(1, 1000), "of a path; None gives 1.5 times the steps of the solver's proof, and at least 16"),
    "paths": (COUNT, "complete, correct paths to export for a question"),
    "step_tokens": (COUNT, "of one step"),
}
TRAINING = {
    "epochs": (between(0.001, 1000.0), "over each export"),
    "batch_size": (COUNT, "rows for each update"),
    "sft_learning_rate": (between(0.0, 1.0), ""),
    "dpo_learning_rate": (between(0.0, 1.0), ""),
    "dpo_beta": (between(0.0001, 100.0), ""),
    "max_length": (COUNT, "in tokens; longer rows are left out"),
    "lora_rank": (between(0, 4096), "train LoRA adapters of this rank; 0 trains all the weights"),
}
# A resumed run may differ in how it reaches its models, and in how far it goes.
FREE_TO_CHANGE = frozenset(
    [
        "iterations",
        "out",
        "concurrency",
        "timeout",
        "retries",
        "api_key_env",
        "judge_api_key_env",
        "base_url",
        "judge_base_url",
        "serve",
        "sources",
        "demonstrations",
    ]
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="a config, a benchmark, a file, a Hub id, or BENCHMARK:FILE")
    add("--out", type=Path, required=True, metavar="DIR", help="the run's folder; give it again to resume")
    add("--iterations", type=positive, default=1)
    add("--rows", type=COUNT, default=200, help="training questions from each source (default: %(default)s)")
    add("--test-rows", type=natural, default=100, help="held-out questions from each source (default: %(default)s)")
    add("--held-out", type=between(0.0, 0.99), default=HELD_OUT, help="the share held out of a source with no splits")
    add_seed(parser)
    add_model_options(parser, required=False)
    add_sampling_options(parser, max_tokens=Sampling.max_tokens, temperature=Sampling.temperature)
    add = parser.add_argument_group("stage 1").add_argument
    add("--samples", type=between(0, 1000), default=Sampling.samples, help="of each question (default: %(default)s)")
    add("--shots", type=between(0, MOST_SHOTS), default=Sampling.shots, help="demonstrations (default: %(default)s)")
    add("--demonstrations", metavar="FILE", help="your own: questions, each with a `reply` in six fields")
    add("--solver-traces", action="store_true", help="add the solver's proofs to the SFT data; this needs no model")
    add_judge_options(parser)
    for title, kind, options in (("stage 2", Beam, BEAM), ("training", Training, TRAINING)):
        add = parser.add_argument_group(title).add_argument
        for name, (read, text) in options.items():
            flag, default = f"--{name.replace('_', '-')}", getattr(kind, name)
            add(flag, type=read, default=default, metavar="N", help=f"{text} (default: %(default)s)")
    add("--cpu-bf16", action="store_true", help="mixed precision on a CPU that has bfloat16, as on a GPU")
    add("--no-train", action="store_true", help="only write the data")
    add("--weights", metavar="NAME", help="the Hub id or folder that training starts from (default: --model)")
    add("--serve", metavar="COMMAND", help="serves trained weights, with {model} and {port}; else they run in process")
    add = parser.add_argument_group("ablations").add_argument
    add("--no-engine", action="store_true", help="the judge decides every step")
    add("--no-beam", action="store_true", help="stage 2 samples whole replies, and checks them afterwards")
    add("--no-dpo", action="store_true", help="neither write pairs nor train on them")
    add("--answer-only", action="store_true", help="the baseline: stage 1 alone, kept by the answer whatever the steps")


def _chosen(kind: Any, arguments: Namespace) -> Any:
    return kind(**{one.name: getattr(arguments, one.name) for one in fields(kind) if one.name in arguments})


def _settings(arguments: Namespace) -> Settings:
    if not (arguments.model or arguments.solver_traces):
        raise InputError("name a model with --model, or pass --solver-traces to write the solver's proofs alone")
    if arguments.no_engine and arguments.no_judge and not arguments.answer_only:
        raise InputError("--no-engine with --no-judge leaves nothing to verify a step: that is --answer-only")
    if arguments.serve:
        command_words(arguments.serve)
    weights = "" if arguments.no_train else arguments.weights or arguments.model or ""
    if weights:
        require_trainable(weights)
    shown = read_demonstrations(arguments.demonstrations) if arguments.demonstrations else None
    return Settings(
        seed=arguments.seed,
        sampling=replace(_chosen(Sampling, arguments), shown=shown),
        beam=_chosen(Beam, arguments),
        training=_chosen(Training, arguments) if weights else None,
        weights=weights,
        search=not arguments.no_beam,
        dpo=not arguments.no_dpo,
        answer_only=arguments.answer_only,
        solver_traces=arguments.solver_traces,
    )


def _questions(arguments: Namespace) -> tuple[list[Question], list[Question]]:
    load = partial(load_questions, seed=arguments.seed, held_out=arguments.held_out)
    train, test = list[Question](), list[Question]()
    for source in dict.fromkeys(arguments.sources):
        train += load(source, "train", rows=arguments.rows)
        if arguments.test_rows and arguments.model:
            test += load(source, "test", rows=arguments.test_rows)
    held_out = {question.prompt for question in test}
    return [question for question in train if question.prompt not in held_out], test


@contextmanager
def _policy(arguments: Namespace, first: Model, trained: str | None) -> Iterator[Model]:
    if trained is None:
        yield first
        if isinstance(first.backend, LocalBackend):
            # Training needs the memory. The weights are loaded again if the judge asks for them.
            first.backend.close()
        return
    with ExitStack() as stack:
        url = arguments.serve and stack.enter_context(serving(arguments.serve, trained, arguments.out / "server.log"))
        identity = LocalBackend(trained).identity
        model = open_model(arguments, arguments.out / CACHE, identity, model=trained, base_url=url, api_key_env=None)
        yield stack.enter_context(model)


def run(arguments: Namespace) -> None:
    # A run goes on with the limit that it began with, which was once a fixed default.
    if arguments.max_steps is None and has_keys(arguments.out / SETTINGS, "max_steps"):
        arguments.max_steps = read_json(arguments.out / SETTINGS, dict[str, Any])["max_steps"]
    settings, (questions, held_out), out = _settings(arguments), _questions(arguments), arguments.out
    identity = {name: value for name, value in vars(arguments).items() if name not in FREE_TO_CHANGE}
    identity |= {"questions": fingerprint([*questions, *held_out]), "demonstrations": settings.sampling.shown}
    with claimed_run(out, identity) as output, ExitStack() as stack:
        name = arguments.model
        first = stack.enter_context(open_model(arguments, out / CACHE, f"policy {name}")) if name else None
        engine = replace(open_engine(arguments, out, stack, first), symbolic=not arguments.no_engine)
        policy = partial(_policy, arguments, first) if first else None
        threads = arguments.concurrency if arguments.base_url or arguments.serve else 1
        refinement = Run(questions, held_out, policy, engine, settings, output, threads)
        refinement.iterate(arguments.iterations)
    report = refinement.report
    print(coverage_table({f"{one['iteration']}.{one['stage']} {one['source']}": one for one in report["coverage"]}))
    for one in report["coverage"]:
        if any((cut := one["max_steps"]).values()):
            print(
                f"{one['iteration']}.{one['stage']} {one['source']}: --max-steps dropped {cut['paths_dropped']} paths, "
                f"and is too short for the solver's proofs of {cut['proofs_too_long']} questions"
            )
    for one in report["training"]:
        done = f"trained on {one['rows']} rows: {out / one['model']}" if one["model"] else "had no rows to train on"
        print(f"{one['iteration']}.{one['stage']} {one['method'].upper()} {done}")
    for one in report["held_out"]:
        outcomes = ", ".join(f"{count} {outcome}" for outcome, count in sorted(one["outcomes"].items()))
        print(f"iteration {one['iteration']}, {one['source']}: held-out accuracy {one['accuracy']:.1%} ({outcomes})")
