"""What `eval` asks: groups of questions, and the messages that put each to a model."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from msgspec import Struct

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.ids import level_text, without_variant
from reasoning_core.evaluation.lead_in import LEAD_IN
from reasoning_core.generation import get_source
from reasoning_core.grading import step_format
from reasoning_core.mixing.configs import ALL_TASKS, parse_config
from reasoning_core.models.loaders import BENCHMARKS, HELD_OUT, is_question_set, load_questions
from reasoning_core.models.messages import Request, chat, turn
from reasoning_core.models.questions import Question
from reasoning_core.registry import list_tasks

INSTRUCTION = 'End your reply with "Answer: " and the answer. Put an answer of several lines in a code fence.'
QUESTION_LABEL = "Question:"
LEVELS = (0.0, 5.0)


class Settings(Struct, frozen=True, kw_only=True):
    model: str
    rows: int = 200
    seed: int = 0
    shots: int = 0
    steps: bool = False
    held_out: float | None = None
    system: str | None = None
    max_tokens: int = 4096
    temperature: float = 0.0


class Paper(NamedTuple):
    questions: list[Question]
    shots: list[Question]


class Exam(NamedTuple):
    """One task at one level, or one outside set."""

    task: str
    level: float | None
    size: int
    paper: Callable[[], Paper]
    """Our rows are generated only when their turn comes."""


def plan_exams(sources: Sequence[str], levels: Sequence[float], settings: Settings) -> list[Exam]:
    """Every source is checked here, before any request is paid for."""
    exams: dict[tuple[str, float | None], Exam] = {}
    for source in dict.fromkeys(sources or [ALL_TASKS]):
        if source.lower() not in list_tasks() and is_question_set(source):
            exam = _outside_exam(source, settings)
            if (exam.task, None) in exams:
                exam = exam._replace(task=source)
            exams[exam.task, None] = exam
        else:
            exams |= {(exam.task, exam.level): exam for exam in _our_exams(source, levels, settings)}
    return list(exams.values())


def _our_exams(source: str, levels: Sequence[float], settings: Settings) -> Iterator[Exam]:
    if "-" not in source and without_variant(source.lower()) not in (ALL_TASKS, *list_tasks()):
        raise unknown_name("task", source, [*list_tasks(), *BENCHMARKS])
    config = parse_config(source)
    if config.view:
        raise InputError(f"{source} is a view: name a task, such as planning or planning-l3")
    for task in (config.task,) if config.task else list_tasks():
        for level in levels if config.level is None else (config.level,):
            checked = get_source(task, level, settings.seed, "test").level
            name = f"{task}-l{Decimal(level_text(checked)):f}"
            yield Exam(task, checked, settings.rows, partial(_our_paper, name, settings))


def _our_paper(config: str, settings: Settings) -> Paper:
    load = partial(load_questions, config, seed=settings.seed)
    return Paper(load("test", rows=settings.rows), load("train", rows=settings.shots))


def _outside_exam(source: str, settings: Settings) -> Exam:
    load = partial(load_questions, source, seed=settings.seed, held_out=settings.held_out or HELD_OUT)
    shots = load("train", rows=settings.shots) if settings.shots else []
    if len(shots) < settings.shots:
        raise InputError(f"{source} has {len(shots)} questions to show, which is too few for {settings.shots} shots")
    shown = {shot.premises or shot.prompt for shot in shots}
    drawn = load("test" if settings.held_out else None, rows=settings.rows)
    questions = [question for question in drawn if (question.premises or question.prompt) not in shown]
    if not questions:
        raise InputError(f"{source} has no question left beside those shown as shots")
    if settings.steps and any(question.row is None for question in questions):
        raise InputError(f"--steps checks our tasks' step formats, and {source} has none: see verify-traces")
    name = questions[0].source if len({question.source for question in questions}) == 1 else source
    return Exam(name, None, len(questions), lambda: Paper(questions, shots))


def request_for(question: Question, shots: Sequence[Question], settings: Settings, base: bool = False) -> Request:
    """`base` is for a model that only continues text."""
    # Outside questions end with an instruction of their own, and the step format holds one.
    default = INSTRUCTION if question.row and not settings.steps else ""
    parts = [default if settings.system is None else settings.system]
    if settings.steps and question.row:
        parts.append(step_format(question.row["task"]))
    shown = [shot.demonstration(worked=settings.steps) for shot in shots]
    system = "\n\n".join(filter(None, parts))
    request = partial(Request, max_tokens=settings.max_tokens, temperature=settings.temperature, seed=settings.seed)
    if not (base and shots):
        return request(chat(question.prompt, shown, system))
    # Such a model goes on to make up the next question, and the label shows where.
    labelled = [(f"{QUESTION_LABEL} {prompt}", reply) for prompt, reply in shown]
    messages = chat(f"{QUESTION_LABEL} {question.prompt}", labelled, system)
    cue = [] if settings.steps else [turn("assistant", LEAD_IN)]
    return request([*messages, *cue], stop=(f"\n{QUESTION_LABEL}",))
