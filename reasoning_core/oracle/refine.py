"""Iterations of both stages, with training between them.

A run keeps no record of its progress. It resumes by starting again: finished requests come from the cache, and
finished weights from their folders.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any

from tqdm import tqdm

from reasoning_core.core.errors import InputError
from reasoning_core.core.files import json_text
from reasoning_core.core.outputs import Output
from reasoning_core.models.messages import RequestFailed
from reasoning_core.models.model import Model, in_threads
from reasoning_core.models.questions import Question
from reasoning_core.oracle.coverage import Coverage
from reasoning_core.oracle.engine import Engine
from reasoning_core.oracle.exports import json_lines
from reasoning_core.oracle.search import Beam
from reasoning_core.oracle.stages import Harvest, Sampling, Stages, convert
from reasoning_core.oracle.training import Method, Training, train

SOLVER = " (solver)"

OpenPolicy = Callable[[str | None], AbstractContextManager[Model]]
"""Opens the trained weights in a folder, or for None the model that the run starts from."""


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    sampling: Sampling = field(default_factory=Sampling)
    beam: Beam = field(default_factory=Beam)
    training: Training | None = None
    """None only writes the data."""
    weights: str = ""
    """What training starts from."""
    search: bool = True
    dpo: bool = True
    answer_only: bool = False
    solver_traces: bool = False


class Run:
    """`report` is saved after each part of the work."""

    def __init__(
        self,
        questions: Sequence[Question],
        held_out: Sequence[Question],
        open_policy: OpenPolicy | None,
        engine: Engine,
        settings: Settings,
        output: Output,
        threads: int = 8,
    ) -> None:
        self.report: dict[str, list[dict[str, Any]]] = {"coverage": [], "training": [], "held_out": []}
        self._questions, self._held_out, self._engine, self._settings = questions, held_out, engine, settings
        self._open_policy, self._output, self._threads = open_policy, output, threads
        self._out = output.folder
        self._trained: str | None = None
        self._opened = ExitStack()
        self._policy: Model | None = None

    def iterate(self, iterations: int) -> None:
        settings = self._settings
        with self._opened:
            self._test(0)
            for iteration in range(1, iterations + 1):
                self._stage_one(iteration)
                self._train("sft", iteration, 1)
                if self._open_policy and not settings.answer_only:
                    stages = self._stages(iteration)
                    harvests = self._each(stages.search if settings.search else stages.sample_and_verify, "stage 2")
                    self._write(iteration, 2, harvests, ["sft", "steps", "verdicts", *["dpo"] * settings.dpo])
                    self._train("sft", iteration, 2)
                    if settings.dpo:
                        self._train("dpo", iteration, 2)
                self._test(iteration)

    def _stages(self, iteration: int) -> Stages:
        if self._open_policy is None:
            raise InputError("name a model with --model")
        self._policy = self._policy or self._opened.enter_context(self._open_policy(self._trained))
        settings = self._settings
        return Stages(self._policy, self._engine, settings.sampling, settings.beam, f"{settings.seed}:{iteration}")

    def _each(self, work: Callable[[Question], Any], label: str, questions: Sequence[Question] = ()) -> Iterator[Any]:
        questions = questions or self._questions
        done = in_threads(work, questions, self._threads)
        yield from tqdm(done, desc=label, total=len(questions), unit="question", delay=1, disable=None)

    def _stage_one(self, iteration: int) -> None:
        settings, parts = self._settings, list[Iterator[Harvest]]()
        if settings.solver_traces and iteration == 1:
            parts.append(
                self._each(convert, "solver", [replace(one, source=one.source + SOLVER) for one in self._questions])
            )
        if self._open_policy and settings.sampling.samples:
            sample = partial(self._stages(iteration).sample, keep="answer" if settings.answer_only else "unrefuted")
            parts.append(self._each(sample, "stage 1"))
        self._write(iteration, 1, chain(*parts), ["sft", "steps", "verdicts"])

    def _folder(self, iteration: int, stage: int) -> str:
        return f"iteration-{iteration}/stage-{stage}"

    def _write(self, iteration: int, stage: int, harvests: Iterator[Harvest], names: list[str]) -> None:
        coverage, folder = defaultdict[str, Coverage](Coverage), self._folder(iteration, stage)
        rows, rejected, replied = defaultdict[str, Counter[str]](Counter), 0, False
        with ExitStack() as stack:
            files = {name: stack.enter_context(self._output.replacing(f"{folder}/{name}.jsonl")) for name in names}
            for harvest in harvests:
                source = harvest.question.source
                for name, file in files.items():
                    file.write(json_lines(harvest.rows[name]))
                    rows[source][name] += len(harvest.rows[name])
                coverage[source].add_steps(harvest.findings)
                coverage[source].add_rejected_requests(harvest.rejected_requests)
                coverage[source].add_cut_short(harvest.paths_dropped, harvest.proof_too_long)
                for trace, kept in harvest.traces:
                    coverage[source].add_trace(trace, kept)
                rejected += harvest.rejected_requests
                replied |= bool(harvest.findings or harvest.traces) and not source.endswith(SOLVER)
            if rejected and not replied and self._policy and (failure := self._policy.last_failure):
                raise RequestFailed(f"the model rejected every request: {failure.detail}")
            self._engine.require_replies()
        for source, one in coverage.items():
            self._note("coverage", iteration=iteration, stage=stage, source=source, rows=rows[source], **one.summary())

    def _train(self, method: Method, iteration: int, stage: int) -> None:
        settings, folder = self._settings, self._out / self._folder(iteration, stage)
        if settings.training is None:
            return
        # Frees the memory that the policy holds.
        self._opened.close()
        self._policy, out = None, folder / f"{method}-model"
        weights = self._trained or settings.weights
        log = train(method, weights, folder / f"{method}.jsonl", out, settings.training, settings.seed + iteration)
        if log["rows"]:
            self._trained = str(out.resolve())
        saved = str(out.relative_to(self._out)) if log["rows"] else None
        self._note("training", iteration=iteration, stage=stage, method=method, model=saved, **log)

    def _test(self, iteration: int) -> None:
        """Without training, the model is the same after each iteration, so it is tested once."""
        if not (self._held_out and self._open_policy) or (iteration and self._settings.training is None):
            return
        outcomes = defaultdict[str, Counter[str]](Counter)
        tested = self._each(self._stages(iteration).test, "held out", self._held_out)
        for question, outcome in zip(self._held_out, tested, strict=True):
            outcomes[question.source][outcome] += 1
        for source, counts in outcomes.items():
            total, accuracy = counts.total(), counts["correct"] / counts.total()
            self._note(
                "held_out", iteration=iteration, source=source, questions=total, accuracy=accuracy, outcomes=counts
            )

    def _note(self, section: str, **entry: object) -> None:
        self.report[section].append(entry)
        self._output.write("report.json", json_text(self.report))
