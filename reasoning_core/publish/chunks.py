"""The first pass of a build: rows are generated in small files, each a unit of work and of resuming."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from math import inf
from pathlib import Path
from typing import NamedTuple

from reasoning_core.core.errors import GenerationError
from reasoning_core.core.grader import Grader
from reasoning_core.core.rng import stable_hash
from reasoning_core.core.task import Row
from reasoning_core.core.trace_check import check_reply
from reasoning_core.generation import Source
from reasoning_core.mixing.limits import is_displaced
from reasoning_core.mixing.mix import Mix
from reasoning_core.mixing.named_tokenizers import load_tokenizer
from reasoning_core.mixing.schemas import schema_of
from reasoning_core.mixing.tokens import TokenCounter
from reasoning_core.mixing.views import Example
from reasoning_core.publish.chunk_files import Note, write_chunk_file
from reasoning_core.publish.recipe import Recipe
from reasoning_core.publish.watchdog import Pulse

LARGEST_CHUNK = 2_000


class Chunk(NamedTuple):
    config: str
    split: str
    positions: range

    def path(self, work: Path) -> Path:
        return work / "chunks" / self.config / f"{self.split}-{self.positions.start}.arrow"


def chunks_of(recipe: Recipe, config: str, split: str) -> list[Chunk]:
    """Small enough that slow tasks spread over the workers, and large enough that files cost little."""
    positions = range(recipe.configs[config].sizes[split])
    step = min(LARGEST_CHUNK, max(100, len(positions) // 64))
    return [Chunk(config, split, positions[start : start + step]) for start in positions[::step]]


def all_chunks(recipe: Recipe) -> Iterator[Chunk]:
    for name, config in recipe.configs.items():
        for split in config.sizes:
            yield from chunks_of(recipe, name, split)


def _step_counts(example: Example) -> tuple[int, int]:
    task, solved, row = example
    report = check_reply(Grader(task, solved.problem, row["answer"]), row["trace"])
    if not report.sound:
        raise GenerationError(f"{row['id']}: its trace is not sound")
    verdicts = [step.verdict for step in report.steps if step.verdict != "withdrawn"]
    return len(verdicts), verdicts.count("valid")


def _made(mix: Mix, source: Source, index: int, pulse: Pulse) -> tuple[Example, Row]:
    pulse.start(f"{source.prefix}{index}", source.level)
    example = mix.example(source, index)
    return example, mix.present(example)


def _short_enough(
    mix: Mix, places: Iterable[tuple[Source, int]], counter: TokenCounter, limit: float, pulse: Pulse
) -> tuple[Example, Row, int]:
    """The first of these rows that is within the limit, with its tokens."""
    made = (_made(mix, source, index, pulse) for source, index in places)
    return next((example, row, tokens) for example, row in made if (tokens := counter.of_row(row)) <= limit)


def write_rows(recipe: Recipe, chunk: Chunk, path: Path, pulse: Pulse, later: Mapping[int, int] | None = None) -> None:
    """Generate a chunk's rows, or those with the `later` index for some of its positions.

    The first trace of each task is checked.
    """
    config = recipe.configs[chunk.config]
    mix, limit = config.mix(recipe.seed, chunk.split), config.max_tokens or inf
    counter = TokenCounter(load_tokenizer(recipe.tokenizer)) if recipe.tokenizer else None
    rows, notes, checked = list[Row](), list[Note](), set[str]()
    for position in later or chunk.positions:
        source, index = mix.locate(position)
        index, tokens, displaced = later[position] if later else index, 0, None
        if counter is None:
            example, shown = _made(mix, source, index, pulse)
        else:
            # A later row needs stand-ins of its own, or it could bring back the repeat that it replaces.
            key = stable_hash(f"{source.prefix}{index}") if later else position
            places = chain([(source, index)], mix.stand_in_places(source, index, key))
            example, shown, tokens = _short_enough(mix, places, counter, limit, pulse)
            displaced = source.task.spec.name if is_displaced(source.task.spec.name, source.level, shown) else None
        task, solved, row = example
        name, trace, steps = row["task"], row["trace"], None
        if trace is not None and name not in checked:
            checked.add(name)
            steps = _step_counts(example)
        # In its first wording, so that a problem is a repeat however it is worded. SQLite's integers have a sign.
        prompt = stable_hash(task.prompt(solved.problem)) >> 1
        label, trace_length = row["answer"] if task.spec.choices else None, None if trace is None else len(trace)
        figures = (name, row["level"], label, row["depth"], len(row["prompt"]), trace_length, steps, tokens, displaced)
        notes.append(Note(position, index, prompt, *figures))
        rows.append(shown)
    pulse.rest()
    write_chunk_file(path, rows, schema_of(mix.view, mix.trace_format), notes)


def write_chunk(recipe: Recipe, work: Path, chunk: Chunk, pulse: Pulse) -> None:
    write_rows(recipe, chunk, chunk.path(work), pulse)
