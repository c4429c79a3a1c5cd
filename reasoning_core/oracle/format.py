"""The six-field step: print it, and read it as models really write it."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from reasoning_core.core.extraction import last_marked, split_thinking
from reasoning_core.core.trace_text import read_line, stated_answer
from reasoning_core.mixing.views import reply_to

FIELDS = ("query", "facts", "rule", "revision", "revision result", "reasoning result")
LONGEST_STEP = 100_000

_NAME = r"(query|facts?|rules?|revision[ _-]?result|reasoning[ _-]?result|revision)"
_LABEL = re.compile(
    rf"^[ \t]*+(?:[-*•>][ \t]++|#++[ \t]*+|\d{{1,4}}[.)][ \t]++)?(?:[*_]{{0,2}}step \d{{1,4}}[:.)][*_]{{0,2}}[ \t]*+)?"
    rf"(?:\*\*|__|\[)?{_NAME}(?:\*\*|__|\])?[ \t]*+(?:[:：](?:\*\*|__)?|$)|<{_NAME}>:?",
    re.IGNORECASE | re.MULTILINE,
)
_CLOSING = re.compile(rf"</{_NAME}>|</?step>", re.IGNORECASE)
_DECORATION = re.compile(r"[#*_ ]*+step \d{1,4}[:.)*_ ]*+|```\w*+|[-=*]{3,}+", re.IGNORECASE)
_BULLET = re.compile(r"[-*•][ \t]++")
_LEADS_TO_ANSWER = re.compile(r",? (?:(?:and )?(?:so|therefore|thus|hence),? )?the (?:correct |right )?$", re.I)
_COPULA = re.compile(r"\w (?:is|are) \w")
_NOTHING = frozenset(["none", "n/a", "-", "no facts"])


class Step(Struct, frozen=True):
    query: str
    facts: tuple[str, ...]
    rule: str
    revision: str
    revision_result: str
    reasoning_result: str

    def __str__(self) -> str:
        facts = "".join(f"\n- {fact}" for fact in self.facts) or " none"
        return (
            f"Query: {self.query}\nFacts:{facts}\nRule: {self.rule}\nRevision: {self.revision}\n"
            f"Revision result: {self.revision_result}\nReasoning result: {self.reasoning_result}"
        )


class Malformed(Struct, frozen=True):
    """What was meant as a step, with the first field that is at fault."""

    text: str
    field: str
    fault: str

    def __str__(self) -> str:
        return self.text


Part = Step | Malformed | str
"""A step of a reply. Text is one line of a reply that does not use the six fields."""


class Parsed(NamedTuple):
    parts: list[Part]
    has_answer: bool


def closing(answer: str) -> str:
    return reply_to({"answer": answer, "trace": None})


def print_reply(parts: Iterable[Part], answer: str) -> str:
    texts = [part if isinstance(part, str) else f"{part}\n" for part in parts]
    return "\n".join([*texts, closing(answer)])


def _field(label: re.Match[str]) -> str:
    name = re.sub("[ _-]?result", " result", (label[1] or label[2]).lower())
    return {"fact": "facts", "rules": "rule"}.get(name, name)


def uses_fields(text: str) -> bool:
    """Prose may well have lines that open with "Facts:" and "Rule:", so those alone do not count."""
    found = set(map(_field, _LABEL.finditer(text)))
    return "reasoning result" in found or len(found) > 3


def _lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line and not _DECORATION.fullmatch(line)]


def _facts(value: str) -> tuple[str, ...]:
    lines = _lines(value)
    with suppress(ValueError, RecursionError):
        if value.startswith("[") and all(isinstance(fact, str) for fact in json.loads(value)):
            lines = [" ".join(fact.encode(errors="replace").decode().split()) for fact in json.loads(value)]
    facts = [line[bullet.end() :] if (bullet := _BULLET.match(line)) else line for line in lines]
    return tuple(fact for fact in facts if fact and fact.lower().rstrip(".") not in _NOTHING)


def _step(text: str, values: dict[str, str]) -> Step | Malformed:
    text = text.strip()
    # What follows the result after a blank line is talk between the steps.
    if "reasoning result" in values:
        values["reasoning result"] = re.split(r"\n[ \t]*+\n", values["reasoning result"], maxsplit=1)[0]
    if len(text) > LONGEST_STEP:
        longest = max(values, key=lambda field: len(values[field]))
        return Malformed(text[:LONGEST_STEP], longest, f"makes the step longer than {LONGEST_STEP:,} characters")
    for field in FIELDS:
        if not _lines(values.get(field, "")):
            return Malformed(text, field, "is empty" if field in values else "is missing")
    query, _, *rest = (" ".join(_lines(values[field])) for field in FIELDS)
    return Step(query, _facts(values["facts"]), *rest)


def read_steps(text: str) -> Iterator[Step | Malformed]:
    """The steps in a text with no answer. Fields come in any order; a query or a repeated field opens the next step."""
    labels = list(_LABEL.finditer(text))
    values: dict[str, str] = {}
    start = labels[0].start() if labels else 0
    for label, end in zip(labels, [*(label.start() for label in labels[1:]), len(text)], strict=False):
        field, value = _field(label), _CLOSING.split(text[label.end() : end], maxsplit=1)[0].strip()
        if field == "facts" and list(values)[-1:] == ["facts"]:
            value = f"{values.pop('facts')}\n{value}"
        elif field in values or (field == "query" and "reasoning result" in values):
            yield _step(text[start : label.start()], values)
            values, start = {}, label.start()
        values[field] = value
    if values:
        yield _step(text[start:], values)


def _before_answer(text: str) -> tuple[str, bool]:
    """The text up to its last marked answer. An answer that a field mentions is part of that field."""
    marked = last_marked(text)
    if marked is None or _LABEL.search(text, marked.start):
        return text, False
    before, _, opening = text[: marked.start].rpartition("\n")
    if _LABEL.search(opening):
        return text, True
    # The marker's own sentence may open with "So the final", or with a step.
    said, stop, last = opening.rpartition(". ")
    last = _LEADS_TO_ANSWER.sub("", last) if len(last) < 1000 else last
    is_step = len(last.split()) > 4 or "=" in last or _COPULA.search(last)
    return f"{before}\n{said}{stop}{last if is_step else ''}", True


def read_reply(reply: str, fields_only: bool = False) -> Parsed:
    """The steps of a reply: those in six fields, or else the lines of its thinking, or else of its text."""
    thinking, visible = split_thinking(reply.replace("\r\n", "\n").replace("\r", "\n"))
    shown, has_answer = _before_answer(visible)
    for text in (shown, _before_answer(thinking)[0]):
        if uses_fields(text):
            return Parsed(list(read_steps(text)), has_answer)
    if fields_only:
        stray = [] if has_answer else [Malformed(shown.strip()[:LONGEST_STEP], "query", "is missing")]
        return Parsed([*read_steps(shown)] or [*stray], has_answer)
    lines = _lines(thinking) or _lines(shown)
    if lines and stated_answer(read_line(lines[-1], False).body) is not None:
        lines.pop()
    return Parsed([*lines], has_answer)
