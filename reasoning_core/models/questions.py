"""A question with its answer: one of our rows, or a record of someone else's set."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from string import ascii_uppercase as LETTERS
from typing import Any

from reasoning_core import grading
from reasoning_core.core.answers import read_number
from reasoning_core.core.errors import InputError, Unreadable
from reasoning_core.core.grader import Grade, grade_readings
from reasoning_core.core.rng import stable_hash
from reasoning_core.core.rows import wording_in
from reasoning_core.core.thinking import split_thinking
from reasoning_core.mixing.views import reply_to
from reasoning_core.models.choices import Choices, choices_in, right_option
from reasoning_core.models.columns import ROW_ID, fields_of, first_filled, id_in, text_of
from reasoning_core.models.matching import TRUTH, is_number, option_in, plain

LONGEST_ANSWER = 2_000

_COMMA_BETWEEN_DIGITS = re.compile(r"-?\d+,\d+")
_PROSE = re.compile(r"[\n:(—]|[.!?] |\b(?:is|are|because|since|which|as)\b")
_CLOSING = 'End with "Answer: " and {}.'
_CHOOSE, _STATE = _CLOSING.format("one of the options"), _CLOSING.format("the answer alone")


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    source: str
    prompt: str
    answer: str
    """For a question with options, the text of the right one."""
    premises: str = ""
    """The part of the prompt that states what is given; empty where nothing is."""
    asked: str = ""
    """The question without its premises and options."""
    options: tuple[str, ...] = ()
    row: Mapping[str, Any] | None = None
    """Set for the rows of our own tasks."""
    letters: str = LETTERS
    """Of the options, in order."""
    aliases: tuple[str, ...] = ()
    """Other answers that are right too."""

    def grade(self, reply: str) -> Grade:
        """An option's letter and its text are the same answer, and so are two spellings of a number."""
        if self.row is not None:
            return grading.grade(reply, self.row)
        grade, _ = grade_readings(split_thinking(reply).visible, self._grade_span)
        if grade.reason != "unreadable" or self._is_closed:
            return grade
        # Any text could be the answer to an open question, so only a hedge is unreadable.
        is_hedge = self._grade_span(grade.extracted or "")[0].reason != "unreadable"
        return grade if is_hedge else replace(grade, reason="wrong")

    def _grade_span(self, span: str) -> tuple[Grade, bool | None]:
        with suppress(Unreadable):
            if self._is_right(span):
                return Grade(True, 1.0, span, "correct"), True
            if self._is_closed or self._is_phrase(span):
                return Grade(False, 0.0, span, "wrong"), False
        return Grade(False, 0.0, span[:LONGEST_ANSWER], "unreadable"), None

    def _is_phrase(self, span: str) -> bool:
        """Whether `span` is about as short as an answer, and is not prose that may hold one."""
        longest = max(len(one.split()) for one in (self.answer, *self.aliases))
        return len(span.split()) <= longest + 2 and not _PROSE.search(span.strip())

    @property
    def _is_closed(self) -> bool:
        """Whether every answer is an option or a number, so that any other text is none."""
        return bool(self.options) or all(map(is_number, (self.answer, *self.aliases)))

    def _is_right(self, span: str) -> bool:
        if len(span) > LONGEST_ANSWER:
            raise Unreadable("too long")
        if self.options:
            return self.options[option_in(span, self.options, self.letters)] == self.answer
        accepted = (self.answer, *self.aliases)
        if self._is_closed or is_number(span):
            value = read_number(span)
            if any(is_number(one) and read_number(one) == value for one in accepted):
                return True
        return any(not is_number(one) and plain(span) == plain(one) for one in accepted)

    def demonstration(self, worked: bool = True) -> tuple[str, str]:
        """The prompt and a right reply, for `chat`. With `worked`, one of our rows shows its trace."""
        if self.row is not None:
            return self.prompt, reply_to({"answer": self.answer, "trace": self.row.get("trace") if worked else None})
        return self.prompt, f"Answer: {self.answer}"


def question_of_row(row: Mapping[str, Any], source: str | None = None) -> Question:
    grading.grader_of(row)
    prompt = row.get("prompt")
    if not isinstance(prompt, str):
        grader = grading.grader_of(row)
        prompt = grader.task.word(grader.problem, wording_in(row["instance"]))
    return Question(str(row.get("id") or _digest(prompt)), source or row["task"], prompt, row["answer"], row=row)


def _digest(text: str) -> str:
    return f"{stable_hash(text):016x}"


def _accepted(answer: object) -> list[object]:
    """One answer, or a list of texts of which any is right. SQuAD has its list under `text`."""
    if isinstance(answer, Mapping) and "text" in answer:
        answer = answer["text"]
    if not isinstance(answer, list):
        return [] if answer is None else [answer]
    if len(answer) > 1 and not all(isinstance(one, str) for one in answer):
        raise InputError("a list of accepted answers must hold texts; write an answer that is a list as one text")
    return [one for one in answer if text_of("answer", one)]


def _open_answers(accepted: list[object]) -> list[str]:
    # GSM8K and the sets made like it put a worked solution before the answer.
    texts = [text_of("answer", one).rpartition("\n#### ")[2] for one in accepted]
    # "2,5" is a pair in one country and two and a half in another.
    decimals = [
        text.replace(",", ".") for text in texts if _COMMA_BETWEEN_DIGITS.fullmatch(text) and not is_number(text)
    ]
    return list(dict.fromkeys([*texts, *decimals]))


def _premises(fields: Mapping[str, Any], question: object) -> str:
    given = first_filled(fields, "context")
    if given is None and question is fields.get("instruction"):
        given = fields.get("input")
    if isinstance(given, list):
        given = "\n".join(filter(None, (text_of("context", part) for part in given)))
    return "" if given is None else text_of("context", given)


def question_of_record(record: Mapping[str, Any], source: str, *, by_position: bool = False) -> Question:
    """One of our rows, or a question by its columns' usual names. `by_position`: an answer counts options from 0."""
    fields = fields_of(record)
    if fields.get("instance") is not None or isinstance(fields.get("row"), Mapping):
        return question_of_row(grading.row_in(fields))
    if (name := id_in(fields)) and ROW_ID.match(name):
        return question_of_row(grading.row_in({"id": name}))
    question, accepted = first_filled(fields, "question"), _accepted(first_filled(fields, "answer"))
    if question is None or not accepted:
        filled = ", ".join(column for column, value in fields.items() if value is not None)
        raise InputError(f"no {'question' if question is None else 'answer'!r} among the filled fields {filled[:200]}")
    asked, premises, choices = text_of("question", question), _premises(fields, question), choices_in(fields)
    if asked.endswith((_CHOOSE, _STATE)):
        raise InputError("this prompt was made from a question file: give that file, to verify-traces as --questions")
    answer, *aliases = _open_answers(accepted)
    if choices.texts:
        answer, *aliases = dict.fromkeys(right_option(one, choices, by_position) for one in accepted)
        if aliases:
            raise InputError("the answer names several options, and a question can have only one that is right")
    elif not aliases and "theory" in fields and answer.lower() in ("true", "false", "unknown"):
        asked = f"Is the following statement true, false or unknown? {asked}"
        choices, answer = Choices(("True", "False", "Unknown"), "ABC"), answer.capitalize()
    elif not aliases and answer.lower() in TRUTH:
        choices, answer = Choices(("Yes", "No"), "AB"), "Yes" if answer.lower() in ("yes", "true") else "No"
    listing = [f"{letter}) {option}" for letter, option in zip(choices.letters, choices.texts, strict=True)]
    prompt = "\n\n".join(filter(None, [premises, "\n".join([asked, *listing]), _CHOOSE if listing else _STATE]))
    name = name or _digest(prompt)
    return Question(name, source, prompt, answer, premises, asked, choices.texts, None, choices.letters, tuple(aliases))
