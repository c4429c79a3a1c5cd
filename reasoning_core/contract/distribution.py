"""Difficulty rises with the level, rows are varied, labels are even and splits are disjoint."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product
from math import comb, log
from statistics import fmean

from reasoning_core.contract.trial import Finding, Trial, none_of
from reasoning_core.core.draw import MAX_ATTEMPTS, block_size
from reasoning_core.core.rng import Rng
from reasoning_core.core.splits import SPLITS, split_of

LEAST_MAX_LEVEL = 8
LONG_PROMPT = 6_000
RELEASE_SHARE = 300_000
LEAST_HELD_OUT_KEYS = 100
# With more candidates a row than this, a loop could reach its bound more often than once in a billion rows.
MOST_CANDIDATES = MAX_ATTEMPTS / log(10**9)


def check_difficulty(trial: Trial) -> Iterator[Finding]:
    size, top = trial.size, trial.task.spec.max_level
    yield Finding(top >= LEAST_MAX_LEVEL, f"levels go up to {top:g}")
    levels = range(int(top) + 1) if size.exhaustive else size.levels
    depths = {level: fmean(row["depth"] for row in trial.rows(level, size.depths)) for level in levels}
    listed = ", ".join(f"{level:g}: {depth:.1f}" for level, depth in depths.items())
    yield Finding(all(lower < higher for lower, higher in pairwise(depths.values())), f"mean depth rises ({listed})")
    if 0 in depths and 5 in depths:
        ratio = depths[5] / depths[0]
        yield Finding(ratio >= (3 if size.exhaustive else 2.3), f"level 5 is {ratio:.1f} times as deep as level 0")
    for level in size.levels:
        rows = trial.rows(level, max(size.depths, len(trial.generated[level, ""])))
        share = fmean(len(row["prompt"]) >= LONG_PROMPT for row in rows)
        passed = level > 5 or share <= 0.01 + size.allowance(0.01, len(rows))
        yield Finding(passed, f"level {level:g}: {share:.1%} of prompts have {LONG_PROMPT:,} characters or more")
    trial.cases(top, 1)
    tried = {part: 1 + counts.total() / len(trial.generated[part]) for part, counts in trial.rejections.items()}
    worst = max(tried, key=tried.__getitem__)
    # The rejections may all belong to the rarest label.
    labels = trial.task.spec.labels or ("",)
    bound = MOST_CANDIDATES * min(Counter(labels).values()) / len(labels)
    reasons = "".join(f"; {reason}: {count}" for reason, count in trial.rejections[worst].most_common(4))
    where = "level {:g} {}".format(*worst).strip()
    yield Finding(tried[worst] <= bound, f"at most {tried[worst]:.1f} candidates a row ({where}{reasons})")


def duplicate_share(collisions: int, rows: int) -> float:
    """An upper estimate of the share of repeats in a release, from the equal pairs among `rows`."""
    return collisions / comb(rows, 2) * RELEASE_SHARE / 2


def check_variety(trial: Trial) -> Iterator[Finding]:
    size, spec, source = trial.size, trial.task.spec, trial.source(0)
    prompts = Counter(hash(trial.task.prompt(source.solve(index).problem)) for index in range(size.collisions))
    collisions = sum(comb(count, 2) for count in prompts.values())
    share = duplicate_share(collisions, size.collisions)
    yield Finding(
        share < 0.01 or (collisions == 1 and not size.exhaustive),
        f"{collisions} equal pairs in {size.collisions:,} prompts: {share:.2%} repeats in {RELEASE_SHARE:,}",
    )
    if not spec.choices and trial.task.answer_type.choices:
        types = {trial.task.answer_type_of(case.solved.problem) for case in trial.cases(0, size.depths)}
        yield Finding(len(types) > 1, "a task whose every answer is a label lists them in Spec.choices")
    if spec.choices:
        block = block_size(spec.labels or spec.choices)
        for level in size.levels:
            answers = Counter(row["answer"] for row in trial.rows(level, block * max(1, size.depths // block)))
            even = set(answers) == set(spec.choices) and len(set(answers.values())) == 1
            yield Finding(even, f"level {level:g}: labels are even ({dict(answers)})")


def check_structures(trial: Trial) -> Iterator[Finding]:
    probes, count = trial.probes, trial.size.structures
    if probes.plain_lists:
        yield Finding(True, "the task is over plain lists, and has no structures to count")
    elif probes.structure is None:
        yield Finding(False, "the task's probes say what a problem's structure is", advisory=True)
    else:
        distinct = len({probes.structure(case.solved.problem) for case in trial.cases(0, count)})
        yield Finding(2 * distinct >= count, f"{distinct:,} structures in {count:,} rows of level 0", advisory=True)


def check_keys(trial: Trial) -> Iterator[Finding]:
    task, size, disguised = trial.task, trial.size, trial.probes.disguised
    if disguised is None:
        yield Finding(False, "the task's probes can disguise a problem", advisory=True)
        return
    cases = [case for level in size.levels for case in trial.cases(level, size.depths)]
    pairs = [(case, disguised(case.solved.problem, Rng(case.row["id"]))) for case in cases]
    changed = fmean(task.prompt(other) != task.prompt(case.solved.problem) for case, other in pairs)
    yield Finding(changed > 0.5, f"renaming and reordering changes {changed:.0%} of the prompts")
    moved = [case.row["id"] for case, other in pairs if task.split_key(other) != task.split_key(case.solved.problem)]
    yield none_of(moved, "it changes no split key")
    for split in SPLITS[1:] if size.exhaustive else ():
        source = trial.source(0, split)
        keys = {task.split_key(source.solve(index).problem) for index in range(size.depths)}
        yield Finding(len(keys) >= LEAST_HELD_OUT_KEYS, f"{len(keys)} keys in {size.depths} rows of {split}")


def check_splits(trial: Trial) -> Iterator[Finding]:
    faults = []
    for level in trial.size.levels:
        variants = trial.variants if trial.size.exhaustive or not level else ()
        for split, variant in product(SPLITS, ("", *variants)):
            source = trial.source(level, split, variant)
            for index in range(trial.size.replies):
                if split_of(trial.task.split_key(source.solve(index).problem)) != split:
                    faults.append(f"{source.prefix}{index}")
    yield none_of(faults, "each row's key falls in its own split")
