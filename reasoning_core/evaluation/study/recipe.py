"""A study's recipe, read from TOML."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import fields, replace

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.ids import without_variant
from reasoning_core.core.toml_files import read_toml
from reasoning_core.mixing.configs import Config
from reasoning_core.mixing.mix import Mix
from reasoning_core.registry import get_task, list_tasks

HEAD_WIDTH = 64

Count = Annotated[int, Meta(ge=1, le=10**6)]
Seeds = Annotated[tuple[Annotated[int, Meta(ge=0, lt=2**32)], ...], Meta(min_length=1, max_length=100)]

_ARM_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,39}")


class Corpus(Struct, frozen=True):
    tokens: Annotated[int, Meta(ge=1, le=10**12)]
    """The natural tokens that each run trains on."""
    dataset: str | None = None
    """A Hub id, or a format such as `json`. Without it, `files` are plain text."""
    config: str | None = None
    split: str = "train"
    files: tuple[str, ...] = ()
    columns: Annotated[tuple[str, ...], Meta(min_length=1)] = ("text",)
    validation_documents: Count = 1000


class Network(Struct, frozen=True):
    start_from: str | None = None
    """A Hub id or a folder. Without it, a Llama of the sizes below starts from scratch."""
    tokenizer: str | None = None
    vocabulary: Annotated[int, Meta(ge=300, le=10**6)] = 16384
    width: Annotated[int, Meta(ge=HEAD_WIDTH, le=8192, multiple_of=HEAD_WIDTH)] = 512
    layers: Annotated[int, Meta(ge=1, le=128)] = 16


class Training(Struct, frozen=True):
    context: Annotated[int, Meta(ge=16, le=2**17)] = 1024
    batch: Annotated[int, Meta(ge=1, le=4096)] = 16
    accumulate: Annotated[int, Meta(ge=1, le=4096)] = 1
    learning_rate: Annotated[float, Meta(gt=0, le=1)] = 1e-3
    precision: Literal["bfloat16", "float32"] = "bfloat16"
    loss: Literal["all", "reply"] = "all"
    """On every token of documents laid end to end, or on the replies of whole problems."""
    freeze_embeddings: bool = False

    @property
    def step_tokens(self) -> int:
        return self.context * self.batch * self.accumulate


class Mixing(Struct, frozen=True):
    held_out: tuple[str, ...] = ()
    max_tokens: Count | None = None
    levels: tuple[Annotated[float, Meta(ge=0, le=1000)], ...] = ()
    """In equal shares, in place of each mix's own."""

    @property
    def tasks(self) -> list[str]:
        return [task for task in list_tasks() if task not in self.held_out]


class OutsideSet(Struct, frozen=True):
    source: Annotated[str, Meta(min_length=1)]
    """As `eval` takes it or, with `configs`, a Hub dataset laid out like PlatinumBench."""
    configs: tuple[str, ...] = ()
    verbatim: bool = False
    """Ask each question as its file has it, with no list of options or instruction added."""


class Measuring(Struct, frozen=True):
    rows: Annotated[int, Meta(ge=2, le=10**5)] = 200
    sets: dict[str, OutsideSet] = field(default_factory=dict)
    half: Literal[1, 2] | None = None
    """Of each outside set, so that a mix can be chosen on one half and judged on the other."""
    mixed_tasks: bool = True


class Arm(Struct, frozen=True):
    ratio: Annotated[float, Meta(ge=0, le=100)] = 0.0
    """Added tokens for each natural one."""
    natural: Annotated[float, Meta(gt=0, le=100)] = 1.0
    """Its natural tokens, as a multiple of the corpus's `tokens`."""
    traces: Annotated[float, Meta(ge=0, le=1)] = 0.5
    seeds: Seeds = (0, 1, 2)
    mix: str | list[str] | dict[str, float] | None = None
    """As `rc.mix` takes it. By default, all tasks in equal shares."""
    trace_style: Literal["proof", "search", "retry"] = "proof"
    file: str | None = None
    """Questions and answers to add, in place of our rows."""
    against: tuple[str, ...] = ()
    """Arms to compare it with, besides the first."""


class Recipe(Struct, frozen=True):
    corpus: Corpus
    arms: Annotated[dict[str, Arm], Meta(min_length=1, max_length=100)]
    """The first is the baseline."""
    model: Network = Network()
    training: Training = Training()
    mix: Mixing = Mixing()
    measure: Measuring = field(default_factory=Measuring)

    def natural_tokens(self, arm: Arm) -> int:
        return round(self.corpus.tokens * arm.natural)

    def weights(self, arm: Arm, view: str) -> dict[str, int]:
        """An arm's rows by task and level."""
        if arm.mix is None:
            levels = Config(view, None, None).levels
            parts = {(task, level): share for task in self.mix.tasks for level, share in levels.items()}
        else:
            parts = {(part.task, part.level): share for part, share in Mix(arm.mix).weights.items()}
        weights = Counter[str]()
        for (task, level), share in parts.items():
            if without_variant(task) not in self.mix.held_out:
                weights.update({Config(None, task, one).name: share for one in self.mix.levels or [level]})
        return dict(weights)

    def steps(self, arm: Arm) -> int:
        """Arms with the same total of tokens take the same number of steps."""
        return round(self.corpus.tokens * round(arm.natural * (1 + arm.ratio), 9)) // self.training.step_tokens


def _lowered(value: Any, kind: Any) -> Any:
    """`value` with its keys in lower case, each of them known to `kind`."""
    while get_origin(kind) is Annotated:
        kind = get_args(kind)[0]
    if get_origin(kind) is Literal and isinstance(value, str):
        return value.lower()
    is_struct = isinstance(kind, type) and issubclass(kind, Struct)
    if not isinstance(value, dict) or not (is_struct or get_origin(kind) is dict):
        return value
    table = {key.lower(): item for key, item in value.items()}
    if len(table) < len(value):
        raise InputError("a table has two keys that differ only in letter case")
    kinds = {one.name: one.type for one in fields(kind)} if is_struct else dict.fromkeys(table, get_args(kind)[1])
    for key in table:
        if key.isdigit() and is_struct:
            raise InputError('put a name with a dot in quotes, as in [arms."r0.5"]')
        if key not in kinds:
            raise unknown_name("key", key, kinds)
    return {key: _lowered(item, kinds[key]) for key, item in table.items()}


def make_recipe(settings: dict[str, Any]) -> Recipe:
    try:
        recipe = msgspec.convert(_lowered(settings, Recipe), Recipe)
    except msgspec.ValidationError as error:
        raise InputError(str(error).replace("$.", "")) from None
    held_out = tuple(dict.fromkeys(get_task(name.lower()).spec.name for name in recipe.mix.held_out))
    recipe = replace(recipe, mix=replace(recipe.mix, held_out=held_out))
    if not recipe.mix.tasks:
        raise InputError("every task is held out, which leaves none to mix")
    if not (recipe.corpus.dataset or recipe.corpus.files):
        raise InputError("the corpus needs a dataset or files")
    if recipe.model.start_from and replace(recipe.model, start_from=None, tokenizer=None) != Network():
        raise InputError("a model given by start_from has its own vocabulary, width and layers")
    arms = {name: replace(arm, against=tuple(map(str.lower, arm.against))) for name, arm in recipe.arms.items()}
    recipe = replace(recipe, arms=arms)
    for name, arm in recipe.arms.items():
        if not _ARM_NAME.fullmatch(name):
            raise InputError(f"arm {name[:40]!r}: a name has up to 40 letters, digits, dots, dashes and underscores")
        if len(set(arm.seeds)) < len(arm.seeds):
            raise InputError(f"arm {name!r} lists a seed twice")
        if not recipe.steps(arm):
            raise InputError(f"arm {name!r} has fewer tokens than the {recipe.training.step_tokens:,} of one step")
        _check_added_rows(recipe, name, arm)
    return recipe


def _check_added_rows(recipe: Recipe, name: str, arm: Arm) -> None:
    for other in arm.against:
        if other not in recipe.arms:
            raise unknown_name("arm", other, recipe.arms)
    if (arm.file or arm.mix) and not arm.ratio:
        raise InputError(f"arm {name!r} names rows to add, and needs a ratio above 0")
    if arm.file and arm.mix:
        raise InputError(f"arm {name!r} takes a file or a mix, and not both")
    if arm.file and recipe.training.loss != "reply":
        raise InputError(f'arm {name!r} takes a file of questions and answers, which needs training.loss = "reply"')
    if not recipe.weights(arm, "sft"):
        raise InputError(f"every task of arm {name!r} is held out")


def read_recipe(path: Path) -> Recipe:
    return read_toml(path, make_recipe)


def expanded(place: str) -> str:
    """A recipe's path, with `~` and environment variables filled in."""
    for name in re.findall(r"\$\{?(\w+)", place):
        if not os.environ.get(name):
            raise InputError(f"set the environment variable {name}, which the recipe uses in {place[:200]!r}")
    return os.path.expanduser(os.path.expandvars(place))
