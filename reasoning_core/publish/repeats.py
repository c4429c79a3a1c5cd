"""The second pass of a build: a repeated prompt gives way to a later row of the same task, level and label."""

import errno
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count, groupby
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import NamedTuple

import msgspec

from reasoning_core.core.errors import GenerationError
from reasoning_core.generation import Source
from reasoning_core.mixing.schedule import BLOCK
from reasoning_core.publish.chunk_files import read_notes
from reasoning_core.publish.chunks import Chunk, all_chunks, write_rows
from reasoning_core.publish.recipe import Recipe
from reasoning_core.publish.watchdog import Pulse

MOST_ROUNDS = 30


class TopUp(NamedTuple):
    """The stand-ins that one round tries for one chunk: an index for each position."""

    chunk: Chunk
    round: int
    indices: dict[int, int]

    def path(self, work: Path) -> Path:
        return top_up_path(work, self.chunk, self.round)


def top_up_path(work: Path, chunk: Chunk, round_: int) -> Path:
    return chunk.path(work).with_suffix(f".{round_}.arrow")


class Repeats(msgspec.Struct):
    dropped: dict[str, dict[str, int]]
    rounds: dict[int, int]
    """How many files of stand-ins each chunk has, by the chunk's number. Later ones override earlier ones."""


def write_top_up(recipe: Recipe, work: Path, top_up: TopUp, pulse: Pulse) -> None:
    write_rows(recipe, top_up.chunk, top_up.path(work), pulse, top_up.indices)


@contextmanager
def scratch_database(path: Path) -> Iterator[sqlite3.Connection]:
    """An empty database on disk, so that memory does not grow with the rows."""
    path.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN")
            yield database
    except sqlite3.OperationalError as error:
        number = errno.ENOSPC if error.sqlite_errorname == "SQLITE_FULL" else errno.EIO
        raise OSError(number, str(error), str(path)) from None
    finally:
        path.unlink(missing_ok=True)


class _Ledger:
    """The prompts of all rows so far. Two configs of one view may share a prompt; nothing else may."""

    def __init__(self, database: sqlite3.Connection, recipe: Recipe, chunks: list[Chunk]) -> None:
        self._database = database
        self._owners = [(recipe.configs[chunk.config].view, chunk.config) for chunk in chunks]
        database.execute("CREATE TABLE seen (prompt INT, round INT, row_index INT, chunk INT, position INT)")

    def add(self, number: int, round_: int, path: Path) -> None:
        rows = map(attrgetter("prompt_hash", "index", "position"), read_notes(path))
        self._database.executemany(f"INSERT INTO seen VALUES (?, {round_}, ?, {number}, ?)", rows)

    def losers(self, round_: int) -> dict[int, list[int]]:
        """The positions of this round, by chunk, whose prompt belongs to an earlier round or a lower index."""
        self._database.execute("CREATE INDEX IF NOT EXISTS by_prompt ON seen (prompt)")
        repeated = self._database.execute(
            "SELECT prompt, round, chunk, position FROM seen"
            " WHERE prompt IN (SELECT prompt FROM seen GROUP BY prompt HAVING count(*) > 1)"
            " ORDER BY prompt, round, row_index, chunk, position"
        )
        losers = defaultdict(list)
        for _, rows in groupby(repeated, itemgetter(0)):
            kept: list[tuple[str | None, str]] = []
            for _, made_in, number, position in rows:
                owner = self._owners[number]
                if not kept or (owner[0] == kept[0][0] and owner not in kept):
                    kept.append(owner)
                elif made_in == round_:
                    losers[number].append(position)
        return {number: sorted(losers[number]) for number in sorted(losers)}


def replace_repeats(recipe: Recipe, work: Path, generate: Callable[[list[TopUp]], None]) -> Repeats:
    chunks, rounds = list(all_chunks(recipe)), dict[int, int]()
    dropped: dict[str, Counter[str]] = {config: Counter() for config in recipe.configs}
    unused: dict[tuple[str, str, str], Iterator[int]] = {}

    def stand_ins(chunk: Chunk, positions: list[int], last_chance: bool) -> Iterator[tuple[int, int]]:
        config = recipe.configs[chunk.config]
        mix = config.mix(recipe.seed, chunk.split)
        for position in positions:
            source, index = mix.locate(position)
            if last_chance:
                raise GenerationError(_too_few(source, chunk))
            dropped[chunk.config][source.task.spec.name] += 1
            label = source.label(index)
            past_the_end = map(mix.index_at, count(config.sizes[chunk.split] + BLOCK))
            later = unused.setdefault((chunk.config, source.prefix, label), past_the_end)
            yield position, next(other for other in later if source.label(other) == label)

    with scratch_database(work / "prompts.sqlite") as database:
        ledger = _Ledger(database, recipe, chunks)
        for number, chunk in enumerate(chunks):
            ledger.add(number, 0, chunk.path(work))
        for round_ in count(1):
            top_ups = {
                number: TopUp(chunks[number], round_, dict(stand_ins(chunks[number], lost, round_ > MOST_ROUNDS)))
                for number, lost in ledger.losers(round_ - 1).items()
            }
            if not top_ups:
                break
            generate(list(top_ups.values()))
            for number, top_up in top_ups.items():
                ledger.add(number, round_, top_up.path(work))
                rounds[number] = round_
    return Repeats({config: dict(sorted(counts.items())) for config, counts in dropped.items()}, rounds)


def _too_few(source: Source, chunk: Chunk) -> str:
    return (
        f"{source.task.spec.name} has too few different prompts at level {source.level:g} "
        f"to fill the {chunk.split} split of {chunk.config}"
    )
