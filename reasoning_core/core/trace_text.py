"""The parts of a trace's text that all tasks share: markup, line numbers, citations and the answer line."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from reasoning_core.core.steps import A, C, P, Step, TraceRules

_BULLET = re.compile(r"(?:> )?[-*+•] ++|> ")
_NUMBER = re.compile(r"(?:\*\*)?(?:step (\d{1,6})[:.)]|(\d{1,6})[.)])(?:\*\*)? ++", re.IGNORECASE)
_WRAPPERS = (
    ("**", "**"),
    ("__", "__"),
    ("`` ", " ``"),
    ("`", "`"),
    ("$$", "$$"),
    ("$", "$"),
    ("*", "*"),
    ("\\(", "\\)"),
)
_OPENINGS = tuple(opening for opening, _ in _WRAPPERS)
_MOST_WRAPPERS = 4
_CITATIONS = re.compile(r"\(from ([\w, ]{1,2000})\)\.?$", re.IGNORECASE | re.ASCII)
_FILLER = frozenset({"AND", "LINE", "LINES", "STEP", "STEPS"})
_ANSWER = re.compile(r"(?:\*\*)?(?:final )?answer(?:\*\*)? ?:(?:\*\*(?= ))? ?", re.IGNORECASE)


class Line(NamedTuple):
    number: str | None
    body: str
    cites: list[str]


def print_step(rules: TraceRules[P, A, C], problem: P, step: Step[C], position: int) -> str:
    text = rules.print(problem, step)
    if not rules.shows_citations:
        return text
    if not step.cites:
        return f"{position + 1}. {text}"
    cites = ", ".join([cite if isinstance(cite, str) else str(cite + 1) for cite in step.cites])
    return f"{position + 1}. {text} (from {cites})"


def print_trace(rules: TraceRules[P, A, C], problem: P, steps: Sequence[Step[C]], answer: str) -> str:
    if rules.shows_citations:
        lines = [print_step(rules, problem, step, position) for position, step in enumerate(steps)]
    else:
        lines = rules.lines(problem, steps)
    lines.append(answer_line(answer))
    return "\n".join(lines)


def answer_line(answer: str) -> str:
    """The closing line. An answer that would not survive on one bare line is written as a JSON string."""
    return f"Answer: {msgspec.json.encode(answer).decode() if _needs_quotes(answer) else answer}"


def _needs_quotes(answer: str) -> bool:
    return "\n" in answer or answer != answer.strip() or answer.startswith('"')


def unquoted(text: str) -> str:
    """The answer in what follows `Answer:`. Quotes that `answer_line` would not have written are part of it."""
    try:
        answer = msgspec.json.decode(text.encode(errors="replace"), type=str)
    except (msgspec.DecodeError, UnicodeError):
        return text
    return answer if _needs_quotes(answer) else text


def stated_answer(body: str) -> str | None:
    """The answer on an `Answer:` line, or None for any other line."""
    marker = _ANSWER.match(body)
    return unquoted(body[marker.end() :]) if marker else None


def _unwrapped(text: str) -> str:
    """`text` without the bold, italics, backticks or maths delimiters around the whole of it."""
    for _ in range(_MOST_WRAPPERS):
        if not text.startswith(_OPENINGS) or text.startswith("* ") or (inner := _inside(text)) is None:
            break
        text = inner
    return text


def _inside(text: str) -> str | None:
    for opening, closing in _WRAPPERS:
        wrapped = text[:-1] if text.endswith(f"{closing}.") else text
        if wrapped.startswith(opening) and wrapped.endswith(closing) and len(wrapped) > len(opening + closing):
            inner = wrapped[len(opening) : -len(closing)]
            # In "`f(x)` prints `3`" the first mark is closed early, so the marks are the line's own.
            before, found, after = inner.partition(closing)
            closed_early = found and before[-1:] not in ("", " ", "(") and after[:1] in tuple(" ,:")
            return None if closed_early else inner.strip()
    return None


def read_line(text: str, shows_citations: bool) -> Line:
    """A line's number, what it says and what it cites, whatever markup is around each."""
    text, number, cites = _unwrapped(text), None, []
    if bullet := _BULLET.match(text):
        text = _unwrapped(text[bullet.end() :])
    if marker := _NUMBER.match(text):
        number, text = marker[1] or marker[2], _unwrapped(text[marker.end() :])
    if shows_citations and (citations := _CITATIONS.search(text, max(0, text.rfind("(")))):
        cites = [cite for cite in citations[1].upper().replace(",", " ").split() if cite not in _FILLER]
        text = _unwrapped(text[: citations.start()].rstrip())
    return Line(number, text, cites)
