"""Prove that a release is what its manifest says, and that its rows are right."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from hashlib import blake2b
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pyarrow as pa
from tqdm import tqdm

from reasoning_core.contract.auditing import audit
from reasoning_core.core.errors import InputError, MissingExtraError
from reasoning_core.core.parallel import ordered_map
from reasoning_core.core.task import Row
from reasoning_core.core.trace_text import answer_line
from reasoning_core.mixing.named_tokenizers import load_tokenizer, tokenizer_digest
from reasoning_core.mixing.schemas import schema_of
from reasoning_core.mixing.tokens import TokenCounter
from reasoning_core.mixing.views import prompt_in, without_shots
from reasoning_core.publish.card_edits import parse_card, read_card
from reasoning_core.publish.cards import config_list, header_entries
from reasoning_core.publish.figures import total
from reasoning_core.publish.folder import visible_files
from reasoning_core.publish.manifest import (
    AUDITS,
    CONFIG_LIST,
    MAIN_CARD,
    MOST_FAULTS,
    AuditRecord,
    Manifest,
    Shard,
    is_intact,
    read_audits,
    read_manifest,
)
from reasoning_core.publish.recipe import ConfigRecipe
from reasoning_core.publish.repeats import scratch_database
from reasoning_core.publish.stored_rows import batches, current_tasks, remade
from reasoning_core.registry import get_task

REGENERATED = 50
_BATCH = 20


@dataclass
class Verification:
    faults: list[str] = field(default_factory=list)
    rows: int = 0
    regenerated: int = 0
    audits: dict[str, AuditRecord] = field(default_factory=lambda: defaultdict(AuditRecord))
    skipped: list[str] = field(default_factory=list)
    """Tasks whose version this library does not generate."""
    counted: int = 0
    """Rows whose tokens were counted against their limit."""
    not_counted: str | None = None
    """Why the limits on tokens could not be checked."""

    def fault(self, text: str) -> None:
        if len(self.faults) < MOST_FAULTS:
            self.faults.append(text)


class _Outcome(NamedTuple):
    task: str
    id: str
    regenerates: bool
    verdict: str | None
    """Its auditor's, if that was asked for."""
    fits: bool | None
    """Whether it is within its config's `max_tokens`, if that can be told."""


def _layout_faults(folder: Path, manifest: Manifest) -> Iterator[str]:
    present = set(visible_files(folder))
    if (folder / CONFIG_LIST).is_file():
        present.add(CONFIG_LIST)
    yield from (f"{file} is missing" for file in manifest.files if file not in present and file != AUDITS)
    strangers = sorted(file for file in present - set(manifest.files) if file.startswith(("data/", CONFIG_LIST)))
    yield from (f"{file} is not in the manifest" for file in strangers)
    counts = Counter[tuple[str, str]]()
    for shard in manifest.shards:
        counts[shard.config, shard.split] += shard.rows
    configs = manifest.origin.recipe.configs
    wanted = Counter({(name, split): rows for name in configs for split, rows in configs[name].sizes.items()})
    for name, split in sorted(counts | wanted):
        if counts[name, split] != wanted[name, split]:
            yield f"{name} has {counts[name, split]} {split} rows, and its recipe asks for {wanted[name, split]}"
    for name in manifest.files:
        if name in present and (fault := _page_fault(folder, name, manifest)):
            yield fault


def _page_fault(folder: Path, name: str, manifest: Manifest) -> str | None:
    path = folder / name
    if path.suffix == ".svg" and not path.read_bytes().rstrip().endswith(b"</svg>"):
        return f"{name} is empty or cut short"
    if name == CONFIG_LIST and path.read_bytes().split() != config_list(manifest).encode().split():
        return f"the configs in {name} are not those of the manifest"
    if path.suffix != ".md":
        return None
    try:
        card = parse_card(read_card(path), name)
    except InputError as error:
        return str(error)
    if not (card.header and card.lines):
        return f"{name} is empty, or lacks its header or its text"
    if name == MAIN_CARD and card.header.get("configs") != header_entries(manifest):
        return f"the configs in {MAIN_CARD} are not those of the manifest"
    return None


def _record_faults(manifest: Manifest, counted: Counter[str], examples: set[str]) -> Iterator[str]:
    """Where the cards' figures and examples are not those of the rows."""
    for task, record in manifest.tasks.items():
        if (rows := total(record.levels.values()).rows) != counted[task]:
            yield f"{task} has {counted[task]} rows, and the manifest's levels add up to {rows}"
        if record.example_shard and task not in examples:
            yield f"the example of {task} is not a row of {record.example_shard}"


def _rows_of(folder: Path, shard: Shard, config: ConfigRecipe, result: Verification) -> Iterator[Row]:
    """The rows of a shard that is whole and has the right columns."""
    if not is_intact(folder, shard):
        if (folder / shard.path).exists():
            result.fault(f"{shard.path} does not match its SHA-256")
        return
    rows = 0
    try:
        for table in batches(folder, shard):
            if not table.schema.equals(schema_of(config.view, config.trace_format)):
                result.fault(f"{shard.path} does not have the schema of its view")
                return
            rows += len(table)
            yield from table.to_pylist()
    except pa.ArrowException as error:
        result.fault(f"{shard.path} cannot be read: {error}")
    if rows != shard.rows:
        result.fault(f"{shard.path} has {rows} rows, and the manifest says {shard.rows}")


def _row_fault(row: Row, shard: Shard, manifest: Manifest) -> str | None:
    if any(value is None for column, value in row.items() if column != "trace") or row["task"] not in manifest.tasks:
        return "has an empty field or an unknown task"
    if row["task"] in manifest.origin.recipe.configs[shard.config].exclude:
        return "is of a task that its config excludes"
    if f":s{manifest.origin.recipe.seed}:{shard.split}:" not in row["id"]:
        return f"is not of this seed and of the {shard.split} split"
    if row.get("trace") and not row["trace"].endswith("\n" + answer_line(row["answer"])):
        return "has an answer that its trace does not end in"
    return None


def _overlaps(database: sqlite3.Connection, manifest: Manifest) -> Iterator[str]:
    database.execute("CREATE INDEX by_prompt ON seen (prompt)")
    pairs = database.execute(
        "SELECT a.shard, b.shard, count(*) FROM seen a JOIN seen b ON b.rowid ="
        " (SELECT max(rowid) FROM seen WHERE prompt = a.prompt AND rowid < a.rowid) GROUP BY 1, 2"
    )
    configs = manifest.origin.recipe.configs
    for later, earlier, count in pairs:
        one, other = manifest.shards[earlier], manifest.shards[later]
        same_view = configs[one.config].view == configs[other.config].view
        if one.split != other.split or one.config == other.config or not same_view:
            yield f"{count} prompts of {one.path} occur again in {other.path}"


def _question_hash(row: Row, config: ConfigRecipe) -> bytes:
    question = prompt_in(without_shots(row, config.shots) if config.shots else row)
    return blake2b(question.encode(), digest_size=16).digest()


def _usable_tokenizer(manifest: Manifest, name: str | None, result: Verification) -> str | None:
    """The name of the tokenizer that the release was built with, if its limits need it and it is at hand."""
    recipe = manifest.origin.recipe
    if not any(config.max_tokens for config in recipe.configs.values()):
        return None
    chosen = name or recipe.tokenizer or ""
    try:
        if tokenizer_digest(load_tokenizer(chosen)) != manifest.origin.tokenizer:
            raise InputError(f"{chosen!r} is not the tokenizer that the release was built with")
    except (InputError, MissingExtraError) as error:
        if name:
            raise
        result.not_counted = str(error)
        return None
    return chosen


def _examine(tokenizer: str | None, job: list[tuple[ConfigRecipe, Row, bool]]) -> list[_Outcome]:
    counter, outcomes = TokenCounter(load_tokenizer(tokenizer)) if tokenizer else None, []
    for config, row, audited in job:
        try:
            full, shown = remade(config, row["id"])
        except InputError:
            full, shown = {"prompt": "", "answer": ""}, {}
        # Text does not show for certain where its shots end, but the regenerated row does.
        prompt, answer = full["prompt"] if config.shots else prompt_in(row), (full | row)["answer"]
        verdict = audit(get_task(row["task"]), prompt, answer).verdict if audited else None
        fits = counter.fits(config.max_tokens, row) if counter and config.max_tokens else None
        outcomes.append(_Outcome(row["task"], row["id"], shown == row, verdict, fits))
    return outcomes


def verify(folder: Path, audit_rows: float = 0, workers: int = 1, tokenizer: str | None = None) -> Verification:
    """Check every file and row. Of each task, `REGENERATED` rows are regenerated and `audit_rows` audited.

    Those rows are also held to their `max_tokens`. `tokenizer` says where the recipe's tokenizer is now.
    """
    result = Verification()
    try:
        read_audits(folder)
    except InputError as error:
        result.fault(str(error))
    try:
        manifest = read_manifest(folder)
    except InputError as error:
        result.fault(str(error))
        return result
    for fault in _layout_faults(folder, manifest):
        result.fault(fault)
    current, configs = current_tasks(manifest), manifest.origin.recipe.configs
    result.skipped = sorted(manifest.tasks.keys() - current)
    sizes = {task: max(1, total(record.levels.values()).rows) for task, record in manifest.tasks.items()}
    passed, examples = Counter[str](), set[str]()
    examine = partial(_examine, _usable_tokenizer(manifest, tokenizer, result))

    def chosen(task: str, wanted: float) -> bool:
        """Whether the task's next row is one of `wanted` that lie evenly over all its rows."""
        return wanted == inf or passed[task] * wanted % sizes[task] < wanted

    def samples(database: sqlite3.Connection) -> Iterator[list[tuple[ConfigRecipe, Row, bool]]]:
        job = []
        for number, shard in enumerate(tqdm(manifest.shards, desc="verifying", unit="shard", disable=None)):
            config = configs[shard.config]
            for row in _rows_of(folder, shard, config, result):
                result.rows += 1
                if fault := _row_fault(row, shard, manifest):
                    result.fault(f"{row['id']} in {shard.path} {fault}")
                    continue
                record = manifest.tasks[row["task"]]
                if record.example_shard == shard.path and record.example == row:
                    examples.add(row["task"])
                database.execute("INSERT INTO seen VALUES (?, ?)", (_question_hash(row, config), number))
                audited = chosen(row["task"], audit_rows)
                if row["task"] in current and (audited or chosen(row["task"], REGENERATED)):
                    job.append((config, row, audited))
                passed[row["task"]] += 1
                if len(job) == _BATCH:
                    yield job
                    job = []
        yield job

    with TemporaryDirectory() as scratch, scratch_database(Path(scratch, "prompts.sqlite")) as database:
        database.execute("CREATE TABLE seen (prompt BLOB, shard INT)")
        for outcomes in ordered_map(examine, samples(database), workers):
            for outcome in outcomes:
                _tally(result, outcome)
        for fault in _overlaps(database, manifest):
            result.fault(fault)
    # Rows that could not be read have been named already, and would be missed here again.
    if passed.total() == sum(shard.rows for shard in manifest.shards):
        for fault in _record_faults(manifest, passed, examples):
            result.fault(fault)
    return result


def _tally(result: Verification, outcome: _Outcome) -> None:
    task, row_id, regenerates, verdict, fits = outcome
    result.regenerated += 1
    result.counted += fits is not None
    if fits is False:
        result.fault(f"{row_id} has more tokens than its config allows")
    if not regenerates:
        result.fault(f"{row_id} is not the row that its id generates")
    if verdict == "disagrees":
        result.fault(f"{row_id}: {get_task(task).spec.audited_by} disagrees with its answer")
    elif verdict == "crashed":
        result.fault(f"{row_id}: its auditor crashed")
    elif verdict:
        result.audits[task].agrees += verdict == "agrees"
        result.audits[task].undecided += verdict == "undecided"
