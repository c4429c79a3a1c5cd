"""The report's sample rows: which are chosen, and each as its trainer reads it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from reasoning_core.core.errors import InputError
from reasoning_core.core.ids import level_text
from reasoning_core.core.task import Row
from reasoning_core.core.trace_check import StepReport
from reasoning_core.grading import check_trace
from reasoning_core.mixing.views import REASONING_FIELDS
from reasoning_core.publish.manifest import Manifest, Shard, is_intact
from reasoning_core.publish.markup import Html, folded, joined, pre, tag
from reasoning_core.publish.plots import PLAIN_ROWS
from reasoning_core.publish.stored_rows import batches, current_tasks, remade
from reasoning_core.registry import list_tasks

GROUPS_SEARCHED = 10


class Sample(NamedTuple):
    config: str
    view: str | None
    row: Row
    """As it is stored."""
    problem: Row | None
    """The full row that its steps are checked against, if this library has it."""


def _first_rows(folder: Path, shard: Shard, count: int) -> Iterator[Row]:
    """The first `count` rows of each task and level, among a shard's first rows."""
    if not is_intact(folder, shard):
        raise InputError(f"{folder / shard.path} is missing or damaged")
    seen: dict[tuple[str, float], int] = defaultdict(int)
    for batch in islice(batches(folder, shard), GROUPS_SEARCHED):
        for place, part in enumerate(zip(batch["task"].to_pylist(), batch["level"].to_pylist(), strict=True)):
            seen[part] += 1
            if seen[part] <= count:
                yield from batch.slice(place, 1).to_pylist()


def choose_samples(folder: Path, manifest: Manifest, count: int) -> dict[str, list[Sample]]:
    """By task, `count` rows of each level. The configs take turns, and each gives at least one."""
    found: dict[tuple[str, float], dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for shard in sorted(manifest.shards, key=lambda shard: shard.split != "train"):
        if "-00000-" in shard.path:
            for row in _first_rows(folder, shard, count):
                found[row["task"], row["level"]][shard.config].append(row)
    known, current = set(list_tasks()), current_tasks(manifest)

    def sample(name: str, row: Row) -> Sample:
        config = manifest.origin.recipe.configs[name]
        if "instance" in row:
            return Sample(name, config.view, row, row if row["task"] in known else None)
        # The other views keep no problem. One that is made afresh counts only if it gives this very row.
        problem, shown = remade(config, row["id"]) if row["task"] in current else (None, None)
        return Sample(name, config.view, row, problem if shown == row else None)

    samples: dict[str, list[Sample]] = defaultdict(list)
    for (task, _), by_config in sorted(found.items()):
        turns = (zip(by_config, turn, strict=True) for turn in zip_longest(*by_config.values()))
        rows = [(name, row) for turn in turns for name, row in turn if row]
        samples[task] += [sample(name, row) for name, row in rows[: max(count, len(by_config))]]
    return samples


def _column(name: str, *content: str) -> Html:
    return tag("div", tag("h4", name), *content, data_column=name)


def _verdict(step: StepReport) -> Html:
    return tag("span", f"{step.verdict}: {step.reason}", class_=step.verdict)


def _lines(lines: Iterator[tuple[str, Html]]) -> Html:
    return tag("ol", *(tag("li", tag("code", text), note) for text, note in lines), class_="steps")


def _verdicts(problem: Row | None) -> Html:
    if problem is None or not problem["trace"]:
        return Html()
    steps = check_trace(problem, problem["trace"]).steps
    return folded("The checker's verdict on each step", _lines((step.text, _verdict(step)) for step in steps))


def _turn(turn: Mapping[str, str]) -> Html:
    fields: dict[str, list[str]] = defaultdict(list)
    for field in REASONING_FIELDS:
        if turn.get(field):
            fields[turn[field]].append(field)
    parts = [part for text, names in fields.items() for part in (tag("h5", " and ".join(names)), pre(text))]
    content = [tag("h5", "content")] if parts else []
    return tag("div", tag("b", turn["role"]), *parts, *content, pre(turn["content"]), data_role=turn["role"])


def _turns(row: Row, column: str) -> Html:
    return _column(column, *map(_turn, row[column]))


def _for_grader(row: Row) -> list[Html]:
    return [_column("answer", pre(row["answer"])), folded("instance, which the grader reads", pre(row["instance"]))]


def _plain(row: Row, problem: Row | None) -> list[Html]:
    trace = [_column("trace", pre(row["trace"])), _verdicts(problem)] if row["trace"] else []
    return [_column("prompt", pre(row["prompt"])), *trace, *_for_grader(row)]


def _pretrain(row: Row, problem: Row | None) -> list[Html]:
    return [_column("text", pre(row["text"])), _verdicts(problem)]


def _sft(row: Row, problem: Row | None) -> list[Html]:
    return [_turns(row, "messages"), _verdicts(problem)]


def _rl(row: Row, problem: Row | None) -> list[Html]:
    return [_turns(row, "prompt"), *_for_grader(row)]


def _preference(row: Row, column: str, problem: Row | None) -> Html:
    role, reply = row[column][0]["role"], row[column][0]["content"]
    shared, line_break, own = reply.rpartition("\n")
    turn = tag("div", tag("b", role), pre(shared, line_break, tag("mark", own)), data_role=role)
    last_step = check_trace(problem, reply).steps[-1:] if problem else []
    return _column(column, turn, *map(_verdict, last_step))


def _dpo(row: Row, problem: Row | None) -> list[Html]:
    sides = (_preference(row, column, problem) for column in ("chosen", "rejected"))
    return [_turns(row, "prompt"), tag("div", *sides, class_="pair")]


def _steps(row: Row, problem: Row | None) -> list[Html]:
    labels = (tag("span", str(label), class_="valid" if label else "invalid") for label in row["labels"])
    lines = _lines(zip(row["completions"], labels, strict=False))
    return [_column("prompt", pre(row["prompt"])), _column("completions and labels", lines)]


class _Layout(NamedTuple):
    about: str
    parts: Callable[[Row, Row | None], list[Html]]


LAYOUTS = {
    "pretrain": _Layout("One text, which holds the problem and its solution.", _pretrain),
    "sft": _Layout("A conversation, which the trainer puts through the model's chat template.", _sft),
    "rl": _Layout("The model sees only the prompt. The answer and the instance go to the reward.", _rl),
    "dpo": _Layout("Two replies to one prompt, which differ in their last line.", _dpo),
    "steps": _Layout("Steps with a label each, for a process reward model.", _steps),
    None: _Layout("Every column apart, to lay out as you like.", _plain),
}


def samples_html(samples: Sequence[Sample]) -> Html:
    """A task's samples, view by view. The first of each view is open."""
    parts = []
    for view, layout in LAYOUTS.items():
        own = [sample for sample in samples if sample.view == view]
        if own:
            parts += [tag("h3", f"Samples: {view or PLAIN_ROWS}"), tag("p", layout.about, class_="note")]
        for place, (config, _, row, problem) in enumerate(own):
            level = level_text(row["level"])
            summary = tag("summary", tag("b", f"Level {level}"), f" of {config} ", tag("small", row["id"]))
            shown = layout.parts(row, problem)
            parts.append(tag("details", summary, *shown, class_="sample", data_level=level, open=None if place else ""))
    return joined(parts)
