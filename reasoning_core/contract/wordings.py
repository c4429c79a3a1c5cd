"""Each instruction has many wordings, of which some are held out, and each variant gives what it names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from string import Formatter

from reasoning_core.contract.trial import Case, Finding, Trial, none_of
from reasoning_core.core.rows import wording_in
from reasoning_core.core.task import AnyTask
from reasoning_core.core.wordings import ENOUGH_WORDINGS, Phrase, Say

RUN = 5
WORDED_RUN_SHARE = 0.5
# A run of words that no phrase has, and nearly every prompt does, is an instruction with one wording.
FIXED_RUN_SHARE = 0.9

_PROSE = re.compile(r"[a-z][a-z']*+(?:[ ,]++[a-z][a-z']*+)*+")


class _Listening(Say):
    def __init__(self, say: Say) -> None:
        super().__init__(say.chosen)
        self.phrases: list[Phrase] = []

    def __call__(self, phrase: Phrase, /, **fields: object) -> str:
        self.phrases.append(phrase)
        return super().__call__(phrase, **fields)


def phrases_in(task: AnyTask, case: Case) -> list[Phrase]:
    say = _Listening(wording_in(case.row["instance"]))
    task.word(case.solved.problem, say)
    return list(dict.fromkeys(say.phrases))


def _runs(text: str) -> set[str]:
    stretches = [stretch.replace(",", " ").split() for stretch in _PROSE.findall(text.lower())]
    return {" ".join(words[start : start + RUN]) for words in stretches for start in range(len(words) - RUN + 1)}


def _common_runs(trial: Trial, cases: Sequence[Case], phrases: set[Phrase]) -> Iterator[str]:
    fixed = [text for phrase in phrases for wording in phrase.wordings for text, *_ in Formatter().parse(wording)]
    worded = _runs("\n".join(fixed))
    for run, count in Counter(run for case in cases for run in _runs(case.row["prompt"])).most_common(200):
        limit = WORDED_RUN_SHARE if run in worded else FIXED_RUN_SHARE
        if count == len(cases) or count / len(cases) > limit + trial.size.allowance(limit, len(cases)):
            yield f"{run!r} is in {count / len(cases):.0%} of prompts"


def check_wordings(trial: Trial) -> Iterator[Finding]:
    task, size = trial.task, trial.size
    samples = [trial.cases(level, size.depths) for level in size.levels]
    cases = [case for sample in samples for case in sample]
    cases += trial.of_each_variant(size.replies)
    phrases = {phrase for case in cases for phrase in phrases_in(task, case)}
    named = defaultdict(list)
    for phrase in phrases:
        named[phrase.name].append(phrase)
    yield none_of([name for name, alike in named.items() if alike[1:]], "no two phrases share a name")
    few = sorted(phrase.name for phrase in phrases if len(set(phrase.wordings)) < ENOUGH_WORDINGS)
    claim = f"each of {len(phrases)} phrases has {ENOUGH_WORDINGS} wordings or more"
    yield none_of(few if phrases else ["the task has none"], claim, advisory=True)
    common = [fault for sample in samples for fault in _common_runs(trial, sample, phrases)]
    yield none_of(common, f"no run of {RUN} words is in over half of the prompts", advisory=True)


def check_variants(trial: Trial) -> Iterator[Finding]:
    task, size, faults = trial.task, trial.size, []
    for level in size.levels:
        for variant in trial.variants:
            for solved, row in trial.cases(level, size.replies, variant):
                if variant not in task.variants_of(solved.problem):
                    faults.append(f"{row['id']} is of another variant")
        for solved, row in trial.cases(level, size.depths):
            if unlisted := set(task.variants_of(solved.problem)) - set(task.spec.variants):
                faults.append(f"{row['id']} is of the unlisted variant {min(unlisted)}")
    yield none_of(faults, f"each of {len(trial.variants)} variants gives rows of its own kind")
    for variant in trial.variants if size.exhaustive else ():
        depths = [
            fmean(case.row["depth"] for case in trial.cases(level, size.depths, variant)) for level in size.levels
        ]
        listed = ", ".join(f"{depth:.1f}" for depth in depths)
        yield Finding(depths == sorted(set(depths)), f"{variant}: mean depth rises ({listed})")
