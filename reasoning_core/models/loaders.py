"""Question sets by name: our configs, six public benchmarks, files and Hub datasets."""

from collections.abc import Iterable, Iterator
from heapq import nsmallest
from pathlib import Path
from typing import Literal, NamedTuple

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.rng import stable_hash
from reasoning_core.mixing.mix import Mix
from reasoning_core.models.questions import Question, question_of_record, question_of_row
from reasoning_core.models.records import SUFFIXES, Records, records_in
from reasoning_core.registry import list_tasks

Part = Literal["train", "test"]

GENERATED_ROWS = 200
HELD_OUT = 0.2


class Benchmark(NamedTuple):
    hub_id: str
    test_split: str = "test"
    """The split that has answers and is held out."""
    by_position: bool = False
    revision: str | None = None
    has_pictures: bool = False
    """Questions with an `image` cannot be answered without it, and are left out."""


BENCHMARKS = {
    "prontoqa": Benchmark("renma/ProntoQA", "validation"),
    "proofwriter": Benchmark("renma/ProofWriter", "validation"),
    "boolq": Benchmark("google/boolq", "validation"),
    # Its main branch holds a loading script, which `datasets` no longer runs.
    "cosmosqa": Benchmark("allenai/cosmos_qa", "validation", by_position=True, revision="refs/convert/parquet"),
    "scienceqa": Benchmark("derek-thomas/ScienceQA", by_position=True, has_pictures=True),
    "strategyqa": Benchmark("ChilleD/StrategyQA"),
}


def is_question_set(source: str) -> bool:
    """Whether `source` names a benchmark, a file or a Hub dataset, as opposed to one of our configs."""
    named = source.partition(":")[0].lower() in BENCHMARKS
    return named or "/" in source or source.lower().endswith(SUFFIXES) or Path(source).is_file()


def load_questions(
    source: str, part: Part | None = None, *, rows: int | None = None, seed: int = 0, held_out: float = HELD_OUT
) -> list[Question]:
    """Up to `rows` questions, drawn by `seed`.

    `source` is a config (`planning-l3`), a benchmark (`boolq`), a file, a Hub id, or `BENCHMARK:FILE_OR_HUB_ID`.
    A source with no train split is cut in two by `seed`, with questions on the same premises kept together. With no
    `part`, such a source is taken whole, and any other gives its test split.
    """
    if not is_question_set(source):
        try:
            mix = Mix(source.lower(), seed=seed, split=part or "test")
        except InputError:
            if "-" in source:
                raise
            raise unknown_name("question source", source, [*list_tasks(), *BENCHMARKS]) from None
        if mix.view:
            raise InputError(f"{source} is a view, and questions come from a plain config such as planning-l3")
        return [question_of_row(mix.row(n), source.lower()) for n in range(GENERATED_ROWS if rows is None else rows)]
    name, _, place = source.partition(":")
    benchmark = BENCHMARKS.get(name := name.lower())
    if benchmark is None:
        name, place = source if _is_hub_id(source) else Path(source).name.partition(".")[0], source
    if benchmark and not place:
        records = _hub_records(benchmark.hub_id, benchmark, part)
    else:
        records = _hub_records(place, None, part) if _is_hub_id(place) else _Split(records_in(place), False)
    questions: Iterable[Question] = _questions(records.records, name, benchmark)
    if part and not records.is_own_split:
        questions = (one for one in questions if is_held_out(one, seed, held_out) == (part == "test"))
    if rows is None:
        chosen = list(questions)
    else:
        chosen = nsmallest(rows, questions, key=lambda one: stable_hash(f"order:{seed}:{one.prompt}"))
    if not chosen and rows != 0:
        where = f" in its {part} part: a small set may need another seed or held-out share" if part else ""
        raise InputError(f"{source} holds no questions{where}")
    return chosen


def questions_by_id(source: str) -> dict[str, Question]:
    by_id: dict[str, Question] = {}
    for question in load_questions(source):
        if by_id.setdefault(question.id, question) != question:
            raise InputError(f"{source} gives the id {question.id[:100]!r} to two different questions")
    return by_id


class _Split(NamedTuple):
    records: Records
    is_own_split: bool
    """Whether the source has itself set this part apart from the other."""


def _is_hub_id(place: str) -> bool:
    local = Path(place).exists() or Path(place).parent.is_dir() or place.lower().endswith(SUFFIXES)
    return place.count("/") == 1 and not local


def is_held_out(question: Question, seed: int, share: float) -> bool:
    return stable_hash(f"part:{seed}:{question.premises or question.prompt}") < share * 2**64


def _questions(records: Records, name: str, benchmark: Benchmark | None) -> Iterator[Question]:
    for place, record in records:
        if not (benchmark and benchmark.has_pictures and record.get("image")):
            try:
                yield question_of_record(record, name, by_position=bool(benchmark and benchmark.by_position))
            except InputError as error:
                raise InputError(f"{place}: {error}") from None


def _hub_records(hub_id: str, known: Benchmark | None, part: Part | None) -> _Split:
    import datasets

    try:
        splits = datasets.load_dataset(*hub_id.split(":", 1), revision=known.revision if known else None)
    except Exception as error:  # The Hub's clients share no root exception.
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"{hub_id} is no file, and cannot be loaded from the Hub: {cause}") from None
    preferred = [known.test_split] if known else []
    test = next(name for name in [*preferred, "test", "validation", "dev", *splits] if name in splits)
    has_train = "train" in splits and test != "train"
    data = splits["train" if part == "train" and has_train else test]
    if isinstance(data.features.get("image"), datasets.Image):
        data = data.cast_column("image", datasets.Image(decode=False))
    return _Split(((f"{hub_id}, row {number}", row) for number, row in enumerate(data, 1)), has_train)
