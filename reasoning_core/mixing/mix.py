"""An endless mix of tasks and levels, in which row n is a pure function of n."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from hashlib import sha256
from itertools import count, islice
from math import inf, lcm
from numbers import Real
from typing import Any, NamedTuple

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.ids import without_variant
from reasoning_core.core.rng import stable_hash
from reasoning_core.core.splits import SPLITS
from reasoning_core.core.task import Row
from reasoning_core.core.trace_styles import checked_style
from reasoning_core.generation import Source, get_source, locate, whole_number
from reasoning_core.mixing.configs import MIX_VERSION, Config, parse_configs
from reasoning_core.mixing.schedule import Schedule
from reasoning_core.mixing.selection import Names, select_tasks
from reasoning_core.mixing.templates import trace_format_for
from reasoning_core.mixing.views import TRACE_FORMATS, VIEWS, Example, with_shots

# The views take turns at ranges of this many indices, so that none ever runs into another's.
RANGE = 10**12
RANGES = 10
LAST_POSITION = 10**20
# Rows that stand in for others lie at multiples of this, past every index that a position gives.
STAND_IN = 10**22
STAND_INS_OF_A_PART = 20
PARTS_TRIED = 50
MOST_SHOTS = 64
# The solved rows before a question lie past all stand-ins.
FIRST_SHOT = 10**29

Weights = str | Iterable[str] | Mapping[str, float]


class Part(NamedTuple):
    task: str
    """With its variant, if it has one."""
    level: float


def whole_weights(shares: Mapping[Part, Fraction]) -> dict[Part, int]:
    """The smallest whole numbers in the same proportions, in the order of their parts."""
    total = sum(shares.values())
    scale = lcm(*[(share / total).denominator for share in shares.values()])
    return {part: int(shares[part] / total * scale) for part in sorted(shares)}


def _covers(config: Config, other: Config | Part) -> bool:
    return config.task in (None, other.task, without_variant(other.task or "")) and config.level in (None, other.level)


def _shares(configs: Mapping[Config, Fraction], tasks: Sequence[str] | None) -> dict[Part, int]:
    """Whole-number weights. A part that two configs name is one part, so that no row comes twice."""
    shares: dict[Part, Fraction] = defaultdict(Fraction)
    excluded = [config for config, weight in configs.items() if not weight]
    for config, weight in configs.items():
        if not weight:
            continue
        sources = config.sources if config.task or tasks is None else tasks
        # The narrower name decides: {"planning": 0, "planning-l3": 1} keeps level 3.
        holes = [hole for hole in excluded if not _covers(hole, config)]
        for hole in holes:
            if hole.sources != hole.tasks and hole.tasks[0] in sources:
                raise InputError(f"{config.name} cannot leave out {hole.task}: name the variants that you want")
        parts = {Part(task, float(level)): share for task in sources for level, share in config.levels.items()}
        kept = {part: share for part, share in parts.items() if not any(_covers(hole, part) for hole in holes)}
        if not kept:
            raise InputError(f"the weights of 0 leave nothing of {config.name}")
        total = sum(kept.values())
        for part, share in kept.items():
            shares[part] += weight * share / total
    return whole_weights(shares)


def named_weights(weights: Weights, exclude: Names = ()) -> list[tuple[Config, Fraction]]:
    """Each config with its weight, which is 1 where only names are given. A group's tasks share its weight."""
    names = weights if isinstance(weights, Iterable) and not isinstance(weights, str) else [weights]
    excluded, named = select_tasks(exclude), []
    for name, weight in weights.items() if isinstance(weights, Mapping) else ((name, 1) for name in names):
        configs = [one for one in parse_configs(name) if not (one.task and one.tasks[0] in excluded)]
        if not isinstance(weight, float | Real) or not 0 <= float(weight) < inf:
            raise InputError(f"the weight of {name} must be a number from 0 up, not {repr(weight)[:40]}")
        named += [(config, Fraction(repr(float(weight))) / len(configs)) for config in configs]
    return named + [(Config(None, task, None), Fraction()) for task in excluded]


def _weighted_configs(parsed: list[tuple[Config, Fraction]], view: str | None) -> dict[Config, Fraction]:
    if view is not None and view not in VIEWS:
        raise unknown_name("view", view, VIEWS)
    views = sorted(filter(None, {view, *(config.view for config, _ in parsed)}))
    if len(views) > 1:
        raise InputError(f"a mix has one view, and this one names {' and '.join(views)}")
    configs: dict[Config, Fraction] = defaultdict(Fraction)
    for config, weight in parsed:
        configs[config._replace(view=views[0] if views else None)] += weight
    if not any(configs.values()):
        raise InputError("a mix needs a config with a weight above 0 that is not excluded")
    return configs


def _trace_share(traces: object) -> float:
    share = {"on": 1.0, "off": 0.0}.get(traces, traces) if isinstance(traces, str) else traces
    if not isinstance(share, float | Real) or not 0 <= float(share) <= 1:
        raise InputError(f"traces must be on, off or a share from 0 to 1, not {repr(traces)[:40]}")
    return float(share)


class Mix:
    """The rows of one config, or of several by weight, in one view.

    `tasks` are those that a config with no task stands for, in place of the built-in list. With a `tokenizer`, the
    sft view gets a trace format that its chat template keeps.
    """

    def __init__(
        self,
        weights: Weights,
        view: str | None = None,
        *,
        seed: int = 0,
        split: str = "train",
        traces: bool | float | str | None = None,
        trace_format: str | None = None,
        trace_style: str = "proof",
        tasks: Sequence[str] | None = None,
        exclude: Names = (),
        shots: int = 0,
        tokenizer: Any = None,
    ) -> None:
        self.configs = _weighted_configs(named_weights(weights, exclude), view)
        self.view = next(iter(self.configs)).view
        self.weights = _shares(self.configs, tasks)
        self.tasks = sorted({without_variant(part.task) for part in self.weights})
        self.seed = whole_number("seed", seed)
        if split not in SPLITS:
            raise unknown_name("split", split, SPLITS)
        self.split = split
        self.shots = whole_number("shots", shots)
        if self.shots > MOST_SHOTS:
            raise InputError(f"a row has at most {MOST_SHOTS} shots")
        asked = _trace_share((0.5 if self.view == "pretrain" else 1) if traces is None else traces)
        trace_format = trace_format_for(tokenizer if self.view == "sft" and asked else None, trace_format)
        if trace_format not in TRACE_FORMATS:
            raise unknown_name("trace format", trace_format, TRACE_FORMATS)
        if trace_format == "field" and self.view == "pretrain":
            raise InputError("the pretrain view is one text, with no field for reasoning: use 'plain' or 'think'")
        self.trace_format = trace_format
        self.trace_style = checked_style(trace_style)
        self._view = VIEWS[self.view] if self.view else None
        self.traces = asked if self._view is None or self._view.traces is None else self._view.traces
        if self._view and self._view.traces == 1:
            if trace_style != "proof":
                raise InputError(f"the {self.view} view plants its own slips in proofs, and takes no other trace style")
            for task in self.tasks:
                if not get_source(task, 0, 0, split).task.trace_rules.kinds:
                    raise InputError(f"the {self.view} view is made of steps, and {task} has no trace")
        self._parts = list(self.weights)
        self._schedule = Schedule(list(self.weights.values()), f"mix:{self.view}:{self.seed}:{split}")

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two mixes only if they are set alike."""
        settings = (MIX_VERSION, self.weights, self.view, self.seed, self.split, self.traces, self.trace_format)
        return sha256(repr((*settings, self.trace_style, self.shots)).encode()).hexdigest()[:16]

    def locate(self, position: int) -> tuple[Source, int]:
        """The source of the row at `position`, and its index there."""
        if not 0 <= position < LAST_POSITION:
            raise InputError("a position in a mix must be from 0 to below 10**20")
        part, rank = self._schedule[position]
        task, level = self._parts[part]
        return get_source(task, level, self.seed, self.split), self.index_at(rank)

    def index_at(self, rank: int) -> int:
        """The index of a source's row number `rank` in this view."""
        turn, place = divmod(rank, RANGE)
        return (turn * RANGES + (self._view.index_range if self._view else 0)) * RANGE + place

    def example(self, source: Source, index: int) -> Example:
        share = self.traces
        traced = share == 1 or (share > 0 and stable_hash(f"{source.prefix}{index}:trace") < share * 2**64)
        solved = source.solve(index)
        return Example(source.task, solved, source.row_of(index, solved, self.trace_style if traced else None))

    def present(self, example: Example) -> Row:
        """An example in this mix's view."""
        row = example.row
        if self._view is not None:
            columns = self._view.columns(example, self.trace_format)
            row = {"id": row["id"], "task": row["task"], "level": row["level"], **columns}
        return with_shots(row, self._shots_for(example.row), self.trace_format) if self.shots else row

    def _shots_for(self, row: Row) -> list[Row]:
        """Train rows of the same task and level, which show their steps if `row` does."""
        own, _ = locate(row["id"])
        source, style = get_source(own.name, own.level, self.seed, "train"), self.trace_style if row["trace"] else None
        return [source.row(FIRST_SHOT + stable_hash(f"{row['id']}:{shot}"), style) for shot in range(self.shots)]

    def row(self, position: int) -> Row:
        return self.present(self.example(*self.locate(position)))

    def fitting_row(self, position: int, fits: Callable[[Row], bool]) -> Row:
        """The row at `position` if it fits, or else the first of its stand-ins that does."""
        row = self.row(position)
        return row if fits(row) else next(filter(fits, self.stand_ins(*self.locate(position), position)))

    def stand_ins(self, source: Source, index: int, position: int) -> Iterator[Row]:
        """Rows to take a long one's place: of its task, level and label first, and then of other parts of the mix."""
        return (self.present(self.example(*place)) for place in self.stand_in_places(source, index, position))

    def stand_in_places(self, source: Source, index: int, position: int) -> Iterator[tuple[Source, int]]:
        for turn in range(PARTS_TRIED):
            if turn:
                source, _ = self.locate(stable_hash(f"{position}:{turn}"))
                index = self.index_at(position) + turn * 10**4 * STAND_IN
            label = source.label(index)
            alike = (other for other in count(index, STAND_IN) if source.label(other) == label)
            for other in islice(alike, 0 if turn else 1, STAND_INS_OF_A_PART):
                yield source, other
        raise InputError(f"none of {PARTS_TRIED * STAND_INS_OF_A_PART:,} rows of this mix is short enough for the cap")
