from argparse import ArgumentParser, Namespace
from collections import defaultdict
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import get_args

from tqdm import tqdm

from reasoning_core.core.errors import InputError
from reasoning_core.core.files import json_text
from reasoning_core.core.outputs import claimed
from reasoning_core.models.loaders import questions_by_id
from reasoning_core.models.model import in_threads
from reasoning_core.models.options import add_model_options
from reasoning_core.oracle.coverage import Coverage, coverage_table
from reasoning_core.oracle.exports import json_lines, label_rows, sft_row, trace_row
from reasoning_core.oracle.findings import Keep
from reasoning_core.oracle.options import add_judge_options, open_engine
from reasoning_core.oracle.reply_files import read_replies
from reasoning_core.oracle.run_folder import VERIFY_TRACES


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="JSON lines or CSV of a `reply` with its row, its `id` or its question and answer")
    add("--out", type=Path, default=Path("verified"), metavar="DIR", help="(default: %(default)s)")
    add("--questions", metavar="SOURCE", help="a question set in which to look up each reply's `id`")
    add("--keep", type=str.lower, choices=get_args(Keep), default="judged", help="what a kept reply's steps must be")
    add_model_options(parser, required=False)
    add_judge_options(parser)


def run(arguments: Namespace) -> None:
    out: Path = arguments.out
    paths = [out / f"{name}.jsonl" for name in ("verdicts", "sft", "steps")]
    if Path(arguments.file).resolve() in [path.resolve() for path in paths]:
        raise InputError(f"{arguments.file} would be overwritten: choose another --out")
    known = questions_by_id(arguments.questions) if arguments.questions else None
    replies = read_replies(arguments.file, known)
    if (first := next(replies, None)) is None:
        raise InputError(f"{arguments.file} holds no replies")
    coverage = defaultdict[str, Coverage](Coverage)
    with ExitStack() as stack:
        output = stack.enter_context(claimed(out, VERIFY_TRACES))
        engine = open_engine(arguments, out, stack)
        verdicts, sft, labels = (stack.enter_context(output.replacing(path.name)) for path in paths)
        threads = arguments.concurrency if engine.judge or engine.translator else 1
        checked = in_threads(lambda one: (one[1], engine.verify(one[1], one[2])), chain([first], replies), threads)
        for question, trace in tqdm(checked, unit="reply", delay=1, disable=None):
            kept = trace.passes(arguments.keep)
            verdicts.write(json_lines([trace_row(question, trace, kept)]))
            sft.write(json_lines([sft_row(question, trace, instructed=False)] if kept else []))
            labels.write(json_lines(label_rows(question, [trace.steps])))
            coverage[question.source].add_steps(step.finding for step in trace.steps)
            coverage[question.source].add_trace(trace, kept)
        engine.require_replies()
        summaries = {source: one.summary() for source, one in coverage.items()}
        output.write("coverage.json", json_text(summaries))
    print(coverage_table(summaries))
