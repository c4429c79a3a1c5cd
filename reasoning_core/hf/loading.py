"""`load_dataset`, with our builder behind the path "reasoning-core"."""

import inspect
import re
from typing import Any

import datasets

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.splits import SPLITS
from reasoning_core.hf.builder import ReasoningCore

PATH = "reasoning-core"
_OPTIONS = (
    "size",
    "seed",
    "start",
    "traces",
    "trace_format",
    "trace_style",
    "exclude",
    "shots",
    "max_tokens",
    "tokenizer",
)
_STORED_ONLY = ("revision", "data_files", "data_dir")
_SIGNATURE = inspect.signature(datasets.load_dataset)


def load_dataset(*args: Any, **kwargs: Any) -> Any:
    """`datasets.load_dataset`, except that the path "reasoning-core" generates its rows.

    That path takes the weights of `rc.mix` as its name, and its options, and `size`. Its streamed train split is
    endless unless `size` is given.
    """
    given = _SIGNATURE.bind(*args, **kwargs).arguments
    if given["path"] != PATH:
        return datasets.load_dataset(*args, **kwargs)
    for name in _STORED_ONLY:
        if given.get(name) is not None:
            raise InputError(f"{name} is for a stored release, and {PATH!r} is generated: name the release's folder")
    options = given.get("config_kwargs", {})
    options.pop("trust_remote_code", None)
    for name in options:
        if name not in _OPTIONS:
            raise unknown_name("option", name, [*_OPTIONS, *_SIGNATURE.parameters])

    def passed(*names: str) -> dict[str, Any]:
        return {name: given[name] for name in names if name in given}

    split = given.get("split")
    options |= passed("cache_dir", "features", "storage_options")
    builder = ReasoningCore(given.get("name"), splits=_splits_named(split), **options)
    if given.get("streaming"):
        if isinstance(split, list | tuple):
            return [builder.as_streaming_dataset(one) for one in split]
        return builder.as_streaming_dataset(split)
    builder.download_and_prepare(**passed("download_config", "download_mode", "verification_mode", "num_proc"))
    return builder.as_dataset(split, in_memory=bool(given.get("keep_in_memory")))


load_dataset.__signature__ = _SIGNATURE  # type: ignore[attr-defined]


def _splits_named(split: object) -> list[str]:
    """The splits that a request such as "train[:10%]+test" needs, so that no other is generated."""
    requests = split.values() if isinstance(split, dict) else split if isinstance(split, list | tuple) else [split]
    named = [re.split(r"[\[(]", part)[0].strip() for request in requests for part in str(request).split("+")]
    if split is None or "all" in named:
        return list(SPLITS)
    for name in named:
        if name not in SPLITS:
            raise unknown_name("split", name, SPLITS)
    return [name for name in SPLITS if name in named]
