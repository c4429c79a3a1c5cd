"""Run a model through its exams, and save every reply."""

from collections.abc import Iterator, Sequence

import msgspec
from tqdm import tqdm

from reasoning_core.core.files import json_text
from reasoning_core.core.outputs import Output
from reasoning_core.evaluation.exams import Exam, Settings, request_for
from reasoning_core.evaluation.figures import Results, summarise
from reasoning_core.evaluation.marking import Marked, mark
from reasoning_core.models.messages import Request
from reasoning_core.models.model import Model, in_threads
from reasoning_core.models.questions import Question

Job = tuple[Exam, Question, Request]


def evaluate(model: Model, exams: Sequence[Exam], settings: Settings, output: Output, nll: bool = True) -> Results:
    """A resumed run finds its replies in the model's cache, and writes `replies.jsonl` and `results.json` anew."""

    def jobs() -> Iterator[Job]:
        base = settings.shots > 0 and model.only_continues_text
        for exam in exams:
            questions, shots = exam.paper()
            yield from ((exam, question, request_for(question, shots, settings, base)) for question in questions)

    def work(job: Job) -> Marked:
        return mark(model, *job, steps=settings.steps, nll=nll and model.gives_likelihoods)

    def saved() -> Iterator[Marked]:
        replies = in_threads(work, jobs(), model.backend.concurrency)
        with output.replacing("replies.jsonl") as file:
            for marked in tqdm(replies, total=sum(exam.size for exam in exams), unit="reply", disable=None):
                file.write(msgspec.json.encode(marked) + b"\n")
                yield marked

    results = summarise(saved(), settings)
    output.write("results.json", json_text(results))
    return results
