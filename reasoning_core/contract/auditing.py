"""Hand rows to their independent auditors, and show that the auditors notice what is wrong."""

import re
from collections.abc import Iterator, Mapping
from string import Formatter
from typing import Any, Literal, NamedTuple

from reasoning_core.contract.trial import Case, Finding, Trial, none_of
from reasoning_core.contract.wordings import phrases_in
from reasoning_core.core.errors import MissingExtraError, Undecided, Unreadable, needs_extra
from reasoning_core.core.grader import Grader
from reasoning_core.core.probes import Boosting, Learner
from reasoning_core.core.rng import Rng
from reasoning_core.core.rows import wording_in
from reasoning_core.core.task import AnyTask
from reasoning_core.registry import get_task, load

STRAY_SENTENCE = "What is the capital of France?"
STRAY_WORD = "purple"
_OPPOSED = [
    ("greatest", "smallest"),
    ("highest", "lowest"),
    ("shortest", "longest"),
    ("fewest", "most"),
    ("first", "last"),
    ("before", "after"),
    ("every", "some"),
    ("true", "false"),
    ("same", "opposite"),
]
OPPOSITES = dict(_OPPOSED) | {second: first for first, second in _OPPOSED}
_WORD = re.compile(r"\b[a-z]{4,}\b")


class Audit(NamedTuple):
    verdict: Literal["agrees", "disagrees", "undecided", "crashed"]
    """An auditor that does not know a sentence of the prompt disagrees."""
    detail: str = ""


def audit(task: AnyTask, prompt: str, answer: str) -> Audit:
    try:
        with needs_extra("audit"):
            agrees = load(task.spec.auditor)(prompt, answer)
    except Undecided as error:
        return Audit("undecided", str(error))
    except Unreadable as error:
        return Audit("disagrees", str(error)[:200])
    except (MissingExtraError, OSError):
        raise
    except Exception as error:
        return Audit("crashed", f"{type(error).__name__}: {str(error)[:200]}")
    return Audit("agrees" if agrees else "disagrees")


def audit_row(row: Mapping[str, Any]) -> Audit:
    """The verdict of the row's auditor, which sees only its prompt and its answer."""
    return audit(get_task(row["task"]), row["prompt"], row["answer"])


def _audited_cases(trial: Trial) -> list[Case]:
    """Some rows of each level and variant, and test rows, which have the held-out wordings."""
    size, held_out = trial.size, trial.source(0, "test")
    cases = [case for level in size.levels for case in trial.cases(level, size.audits)]
    cases += trial.of_each_variant(size.audits // 2)
    solved = [held_out.solve(index) for index in range(size.audits)]
    return cases + [Case(one, held_out.row_of(index, one)) for index, one in enumerate(solved)]


def _wrong_answers(trial: Trial, case: Case, other: Case) -> list[str]:
    task, problem = trial.task, case.solved.problem
    probes = [*trial.probes.fingerprints.values(), *trial.probes.weak_solvers.values()]
    guesses = [probe(problem) for probe in probes if not isinstance(probe, Learner | Boosting)]
    guesses += [*task.shortcuts(problem).values(), *task.candidates(problem), other.row["answer"]]
    grader = Grader(task, problem, case.row["answer"])
    return [guess for guess in guesses if guess is not None and not grader.grade_span(guess)[0].correct]


def check_audited(trial: Trial) -> Iterator[Finding]:
    task, cases, faults, missed = trial.task, _audited_cases(trial), [], []
    agreed = undecided = caught = 0
    for place, case in enumerate(cases):
        row = case.row
        verdict, detail = audit(task, row["prompt"], row["answer"])
        agreed += verdict == "agrees"
        undecided += verdict == "undecided"
        if verdict in ("disagrees", "crashed"):
            faults.append(f"{row['id']} {verdict}: {detail}")
        if wrong := _wrong_answers(trial, case, cases[place - 1]):
            planted = wrong[place % len(wrong)]
            verdict, detail = audit(task, row["prompt"], planted)
            caught += verdict == "disagrees"
            if verdict in ("agrees", "crashed"):
                missed.append(f"{row['id']} {verdict} with {planted!r} {detail}")
    yield none_of(faults, f"{task.spec.audited_by} agrees with {agreed} rows")
    yield Finding(undecided <= 1 + agreed // 100, f"{undecided} rows are undecided")
    yield none_of(missed if caught else ["none was caught"], f"it catches {caught} planted wrong answers")


def _damaged_prompts(task: AnyTask, case: Case) -> Iterator[str]:
    """The prompt with a stray sentence, and with one word changed in each of its instructions and definitions."""
    prompt, rng = case.row["prompt"], Rng(case.row["id"])
    lines, chosen = prompt.split("\n"), wording_in(case.row["instance"]).chosen
    yield STRAY_SENTENCE
    yield f"{prompt} {STRAY_SENTENCE}"
    place = rng.below(len(lines))
    yield "\n".join([*lines[:place], STRAY_SENTENCE, *lines[place:]])
    said = [phrase.wordings[chosen.get(phrase.name, 0)] for phrase in phrases_in(task, case)]
    for stretches in [[text for text, *_ in Formatter().parse(wording)] for wording in said] or [lines[-1:]]:
        words = [word for stretch in stretches if stretch in prompt for word in _WORD.finditer(stretch)]
        if words:
            word = rng.choice([word for word in words if word[0] in OPPOSITES] or words)
            damaged = word.string[: word.start()] + OPPOSITES.get(word[0], STRAY_WORD) + word.string[word.end() :]
            yield prompt.replace(word.string, damaged, 1)


def check_damage(trial: Trial) -> Iterator[Finding]:
    faults, count = [], 0
    for case in trial.cases(0, trial.size.audits) + trial.of_each_variant(trial.size.audits // 2):
        for prompt in _damaged_prompts(trial.task, case):
            count += 1
            verdict, detail = audit(trial.task, prompt, case.row["answer"])
            if verdict != "disagrees":
                new = [line for line in prompt.split("\n") if line not in case.row["prompt"].split("\n")]
                faults.append(f"{case.row['id']} {verdict} with {new} {detail}")
    yield none_of(faults, f"the auditor refuses {count} damaged questions")
