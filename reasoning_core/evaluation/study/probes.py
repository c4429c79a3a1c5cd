"""Measure a model by the likelihood that it gives to right answers."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from math import exp, log
from statistics import fmean
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from reasoning_core.core.errors import InputError
from reasoning_core.core.rng import stable_hash
from reasoning_core.evaluation.study.recipe import Measuring, OutsideSet, Recipe, expanded
from reasoning_core.evaluation.study.sources import hub_stream
from reasoning_core.mixing.mix import Mix
from reasoning_core.models.loaders import is_held_out, load_questions
from reasoning_core.models.questions import Question, question_of_row
from reasoning_core.registry import get_task

NATURAL = "natural text"
IN_THE_MIX = "tasks in the mix"

Kind = Literal["outside", "held_out", "trained"]


class Probe(NamedTuple):
    name: str
    kind: Kind
    questions: list[Question]


class Likelihoods(Protocol):
    def fit(self, prompt: str, answers: Sequence[str]) -> bool:
        """Whether each answer fits the context after the prompt."""

    def nlls(self, wanted: Mapping[str, Sequence[str]]) -> dict[tuple[str, str], float]:
        """For each prompt and each of its answers."""


class Scores(Struct, frozen=True):
    kind: Kind
    questions: int
    too_long: int
    """Questions left out, as they do not fit the context."""
    nll: float
    """Nats an answer."""
    gain: float | None
    """How much higher the NLL is after another question of the set. Knowing only how answers look gains nothing."""
    choice_nll: float | None = None
    """Where there are options: the NLL once the options' likelihoods sum to 1."""
    accuracy: float | None = None
    """Where there are options: how often the right one is the likeliest."""


def load_probes(recipe: Recipe) -> list[Probe]:
    rows = recipe.measure.rows
    probes = [Probe(name, "outside", _outside(one, recipe.measure)) for name, one in recipe.measure.sets.items()]
    probes += [Probe(task, "held_out", load_questions(f"{task}-l0", rows=rows)) for task in recipe.mix.held_out]
    if recipe.measure.mixed_tasks:
        mixed = Mix({f"{task}-l0": 1 for task in recipe.mix.tasks}, split="test")
        trained = sorted((question_of_row(mixed.row(place)) for place in range(rows)), key=lambda one: one.source)
        probes.append(Probe(IN_THE_MIX, "trained", trained))
    if len({NATURAL, *(probe.name for probe in probes)}) <= len(probes):
        raise InputError(f"an outside set cannot be named like a held-out task, {NATURAL!r} or {IN_THE_MIX!r}")
    return probes


def _outside(outside: OutsideSet, measure: Measuring) -> list[Question]:
    if outside.configs:
        found = [one for config in outside.configs for one in islice(_platinum(outside.source, config), measure.rows)]
    else:
        found = load_questions(expanded(outside.source), rows=measure.rows)
    if measure.half:
        found = [one for one in found if is_held_out(one, 0, 0.5) == (measure.half == 2)]
    return list(map(_verbatim, found)) if outside.verbatim else found


def _verbatim(question: Question) -> Question:
    """With nothing added. One that lists its own options as (A), (B) and so on is answered by the letter."""
    if not question.asked:
        return question
    prompt = "\n\n".join(filter(None, [question.premises, question.asked]))
    marks = {option: f"({letter})" for letter, option in zip(question.letters, question.options, strict=False)}
    if marks and all(f"{mark} {option}" in prompt for option, mark in marks.items()):
        return replace(question, prompt=prompt, answer=marks[question.answer], options=tuple(marks.values()))
    return replace(question, prompt=prompt)


def _platinum(source: str, config: str) -> Iterator[Question]:
    for number, row in enumerate(hub_stream(source, config, "test")):
        try:
            if row["cleaning_status"] != "rejected":
                yield Question(f"{config}:{number}", config, row["platinum_prompt_no_cot"], row["platinum_target"][0])
        except KeyError as error:
            raise InputError(f"{source} is not laid out like PlatinumBench: it has no column {error}") from None


def digest(probes: Sequence[Probe]) -> str:
    asked = [(name, kind, [(one.prompt, one.answer, _options(one)) for one in some]) for name, kind, some in probes]
    return f"{stable_hash(repr(asked)):016x}"


def _options(question: Question) -> tuple[str, ...]:
    return question.options or (get_task(question.row["task"]).spec.choices if question.row else ())


def best_constant(probe: Probe) -> dict[str, float]:
    """Where all questions share their options, the best scores of a model that ignores the question."""
    if len(options := set(map(_options, probe.questions))) > 1 or not options.pop():
        return {}
    shares = [count / len(probe.questions) for count in Counter(one.answer for one in probe.questions).values()]
    return {"accuracy": max(shares), "choice_nll": -sum(share * log(share) for share in shares)}


def score(probe: Probe, model: Likelihoods) -> Scores:
    asked = [one for one in probe.questions if model.fit(one.prompt, [one.answer, *_options(one)])]
    if not asked:
        raise InputError(f"no question of {probe.name!r} fits the context: raise it, or leave the set out")
    swaps = [
        (question, neighbour)
        for source in dict.fromkeys(one.source for one in asked)
        for question, neighbour in _neighbours([one for one in asked if one.source == source])
        if model.fit(neighbour.prompt, [question.answer])
    ]
    wanted = defaultdict[str, list[str]](list)
    for question in asked:
        wanted[question.prompt] += [question.answer, *_options(question)]
    for question, neighbour in swaps:
        wanted[neighbour.prompt].append(question.answer)
    nll = model.nlls({prompt: list(dict.fromkeys(answers)) for prompt, answers in wanted.items()})
    own = [nll[question.prompt, question.answer] for question in asked]
    gains = [nll[neighbour.prompt, one.answer] - nll[one.prompt, one.answer] for one, neighbour in swaps]
    counts = probe.kind, len(asked), len(probe.questions) - len(asked)
    gain = fmean(gains) if gains else None
    if not all(map(_options, asked)):
        return Scores(*counts, fmean(own), gain)
    choice_nlls, hits = [], []
    for question, right in zip(asked, own, strict=True):
        nlls = [nll[question.prompt, option] for option in dict.fromkeys(_options(question))]
        best = min(nlls)
        choice_nlls.append(right - best + log(sum(exp(best - one) for one in nlls)))
        hits.append((right == best) / nlls.count(best))
    return Scores(*counts, fmean(own), gain, fmean(choice_nlls), fmean(hits))


def _neighbours(questions: list[Question]) -> list[tuple[Question, Question]]:
    return list(zip(questions, questions[1:] + questions[:1], strict=True)) if len(questions) > 1 else []
