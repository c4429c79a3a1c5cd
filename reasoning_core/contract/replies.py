"""Grading takes right answers however they are wrapped, and survives any text."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain
from time import process_time
from timeit import timeit
from typing import Any

from reasoning_core.contract.trial import Finding, Trial, none_of
from reasoning_core.core.errors import InputError
from reasoning_core.core.extraction import last_marked
from reasoning_core.core.grader import Grader, grade_readings
from reasoning_core.core.rng import Rng
from reasoning_core.core.task import AnyTask, Solved
from reasoning_core.core.thinking import split_thinking
from reasoning_core.core.trace_check import check_reply
from reasoning_core.core.trace_text import answer_line
from reasoning_core.mixing.views import TRACE_FORMATS, reply_to

MEGABYTE = 1_000_000
SLOWEST_GRADE = 0.1
MUTANTS = 12
_PIECE = re.compile(r"\w+|\W")
_ODD_PIECES = ("", "0", "-1", "9" * 40, "1/0", "1e999", "(", ")", "[", "{", "}", ",", "\n", "\\", "²", "٣", "\0", "zz")


def wrappings(answer: str) -> list[str]:
    """The ways in which models write an answer."""
    stated = f"Answer:\n{answer}" if "\n" in answer else answer_line(answer)
    forms = [
        answer,
        f"<answer>{answer}</answer>",
        f"<answer>\n{answer}\n</answer>\nHope that helps.",
        f"```\n{answer}\n```",
        f"Here it is:\n\n```text\n{answer}\n```\n",
        f"<answer>\n```\n{answer}\n```\n</answer>",
        f"<think>Maybe <answer>7</answer></think>\n\n{answer}",
        f"[THINK]Maybe \\boxed{{7}}[/THINK]{answer}</s>",
        f"analysisMaybe \\boxed{{7}}assistantfinal{answer}",
        f"<answer>{answer}</answer>\n\nTo check this answer: work backwards.",
        f"Let me see.\n{stated}",
        f"```\nLet me see.\n{stated}\n```",
    ]
    if "\n" not in answer and "`" not in answer:
        forms += [f"`{answer}`", f"**{answer}**", f"**{stated}**", f"**Answer:** `{answer}`."]
    return forms + [form.replace("\n", "\r\n") for form in forms if "\n" in form]


def hostile_replies(longest: int) -> list[str]:
    """Text that would hang or crash a careless grader, both within a task's bound on length and far past it."""
    small = ["", " ", "nan", "inf", "9**9**9", "9^9^9^9", "1e999999999", "1/0", "\ud800", "\0", "(x+y+1)^999"]
    small += ["__import__('os').getcwd()", "(a*)*(b{999}){999}", "\\boxed{", "<answer></answer>"]
    units = ["(", "[", "{", "9", "-", "1,", "1+", "x*", "a ", "(a ", "\n", "*", "`", "\\frac{", "<", "|", '"']
    filled = [unit * (longest // len(unit)) for unit in units]
    nested = [left * depth + "1" + right * depth for left, right in ("()", "[]", "{}") for depth in (400, 10_000)]
    units += ["<answer>", "</think>", "\\boxed{", "Answer: ", "```\n", "answer is ", "<", "<a>", "[THINK]", "<|end|>"]
    large = [unit * (MEGABYTE // len(unit)) for unit in units]
    return small + [f"<answer>{text}</answer>" for text in small + filled + nested] + nested + large


def _mutant(text: str, rng: Rng) -> str:
    pieces = _PIECE.findall(text)
    for _ in range(rng.between(1, 3)):
        pieces[rng.below(len(pieces))] = rng.choice(pieces if rng.chance(0.6) else _ODD_PIECES)
    return "".join(pieces)


def check_replies(trial: Trial) -> Iterator[Finding]:
    task, refused, rewarded, crashes = trial.task, [], [], []
    for level in trial.size.levels:
        for solved, row in trial.cases(level, trial.size.replies):
            grader, answer, rng = Grader(task, solved.problem, row["answer"]), row["answer"], Rng(row["id"])
            taught = [reply_to(row, trace_format) for trace_format in TRACE_FORMATS]
            forms = [row["trace"], *taught]
            refused += [
                f"{row['id']}: {form!r} is not sound" for form in taught[:2] if not check_reply(grader, form).sound
            ]
            refused += [f"{row['id']}: {form!r}" for form in forms if not grader.grade(form).correct]
            blind = [row["prompt"], f"<answer>{row['prompt']}</answer>", f"<think>{answer}"]
            rewarded += [f"{row['id']}: {reply[:60]!r}" for reply in blind if grader.grade(reply).correct]
            for _ in range(MUTANTS):
                reply, trace = _mutant(answer, rng), _mutant(row["trace"], rng)
                try:
                    grader.grade(reply)
                    check_reply(grader, trace)
                except Exception as error:
                    crashes.append(f"{row['id']}: {error!r} on {reply!r} or on {trace!r}")
    yield _check_own_answers(trial)
    yield none_of(refused, "the replies that the views teach earn 1")
    yield none_of(rewarded, "the question and unfinished thinking are no answer")
    yield none_of(crashes, "damaged answers and traces raise nothing")
    yield from _check_hostile(trial)


def _check_own_answers(trial: Trial) -> Finding:
    task, size, faults = trial.task, trial.size, []
    levels = range(int(task.spec.max_level) + 1) if size.exhaustive else size.levels
    rows = size.own_answers // 10 if task.spec.slow and size.exhaustive else size.own_answers
    each = -(-rows // len(levels))
    for level in levels:
        source = trial.source(level)
        # A row that another check has made is used again. The others need no prompt or trace, and are not kept.
        made = [case.solved for case in trial.cases(level, min(each, len(trial.generated[level, ""])))]
        for index, solved in enumerate(chain(made, map(source.solve, range(len(made), each)))):
            faults += [f"{source.prefix}{index}: {fault}" for fault in _refusals(task, solved)]
    for solved, row in trial.of_each_variant(size.replies):
        faults += [f"{row['id']}: {fault}" for fault in _refusals(task, solved)]
    return none_of(faults, f"{each * len(levels):,} rows earn 1 with their own answer, bare and in each wrapping")


def _refusals(task: AnyTask, solved: Solved[Any, Any]) -> Iterator[str]:
    answer = solved.answer
    if last_marked(answer) or split_thinking(answer).visible != answer:
        yield "the answer holds a marker"
    try:
        # Most wrappings give the same span, which is judged once.
        grade_span = cache(Grader(task, solved.problem, answer).grade_span)
    except InputError as error:
        yield str(error)
        return
    for visible, form in {split_thinking(form).visible: form for form in wrappings(answer)}.items():
        if not grade_readings(visible, grade_span, task.is_verbatim(solved.problem))[0].correct:
            yield repr(form)


def _check_hostile(trial: Trial) -> Iterator[Finding]:
    solved, row = trial.cases(max(trial.size.levels), 1)[0]
    grader, faults, slowest = Grader(trial.task, solved.problem, row["answer"]), [], (0.0, "")
    for reply in hostile_replies(grader.longest):
        if len(reply) > MEGABYTE // 2 and not trial.size.exhaustive:
            continue
        grade = grader.grade(reply)
        if trial.size.exhaustive:
            # timeit turns off the garbage collector, which would be timed on the suite's own rows.
            slowest = max(slowest, (timeit(partial(grader.grade, reply), timer=process_time, number=1), reply[:30]))
        # One digit in brackets may be the right answer.
        if not 0 <= grade.partial <= 1 or (grade.correct and row["answer"] != "1"):
            faults.append(f"{reply[:30]!r} earns {grade.partial}")
        check_reply(grader, reply[: trial.task.trace_rules.max_line])
    yield none_of(faults, "hostile replies are not accepted")
    if trial.size.exhaustive:
        yield Finding(slowest[0] < SLOWEST_GRADE, f"the slowest, {slowest[1]!r}, takes {slowest[0] * 1000:.0f} ms")
