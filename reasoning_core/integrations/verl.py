"""A reward function and a Parquet export for verl."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from reasoning_core.core.errors import InputError, needs_extra
from reasoning_core.core.files import replacing
from reasoning_core.core.task import Row
from reasoning_core.generation import whole_number
from reasoning_core.integrations.rewards import Scorer, breaks_off, reply_text
from reasoning_core.mixing.mix import Mix

ROW_GROUP = 2_000


@cache
def _tokenizer(name: str) -> Any:
    with needs_extra("train"):
        from transformers import AutoTokenizer
    return AutoTokenizer.from_pretrained(name)


def compute_score(*args: Any, **keywords: Any) -> float:
    """The `score` of `compute_parts`."""
    return compute_parts(*args, **keywords)["score"]


def compute_parts(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Mapping[str, Any] | None = None,
    *,
    partial: bool = False,
    process: float = 0,
    thinking_opened: bool = False,
    tokenizer: str | None = None,
    max_response_length: int | None = None,
    **_: Any,
) -> dict[str, float]:
    """The reward of one completion as `score`, and its parts, which verl logs.

    The keywords come from verl's `reward_kwargs`.

    verl does not say whether a completion was cut off. Given `tokenizer` and `max_response_length`, its tokens are
    counted. Otherwise it counts as cut off if it stops in mid-sentence after its answer.
    """
    if not extra_info or "instance" not in extra_info:
        raise InputError("extra_info has no 'instance': make the data with reasoning_core.integrations.verl.export")
    row = {"task": data_source.rpartition("/")[2], "answer": ground_truth, "instance": extra_info["instance"]}
    row["id"] = extra_info.get("id")
    if tokenizer and max_response_length:
        # Text that is encoded again can take slightly fewer tokens than were sampled.
        cut_off = len(_tokenizer(tokenizer).encode(solution_str)) >= 0.98 * max_response_length
    else:
        cut_off = breaks_off(reply_text(solution_str, thinking_opened), row)
    outcome = Scorer(partial, process, thinking_opened)(solution_str, row, cut_off)
    return {"score": outcome.score, **outcome.parts}


def _record(row: Row, position: int, split: str) -> Row:
    return {
        "data_source": f"reasoning-core/{row['task']}",
        "prompt": row["prompt"],
        "ability": "reasoning",
        "reward_model": {"style": "rule", "ground_truth": row["answer"]},
        "extra_info": {"index": position, "split": split, **{key: row[key] for key in ("id", "level", "instance")}},
    }


def export(
    weights: str | Mapping[str, float], path: str | Path, size: int = 10_000, *, split: str = "train", seed: int = 0
) -> None:
    """Write `size` rows of the rl view of a config, or of configs by weight, in verl's schema."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    mix, positions = Mix(weights, "rl", seed=seed, split=split), range(whole_number("size", size, least=1))
    schema = pa.Table.from_pylist([_record(mix.row(0), 0, split)]).schema
    with replacing(Path(path)) as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for start in positions[::ROW_GROUP]:
            records = [_record(mix.row(position), position, split) for position in positions[start : start + ROW_GROUP]]
            writer.write_table(pa.Table.from_pylist(records, schema))
