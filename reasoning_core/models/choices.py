"""The options of a multiple-choice record, and which of them its answer names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from string import ascii_uppercase as LETTERS
from typing import Any, NamedTuple

from reasoning_core.core.errors import InputError, Unreadable
from reasoning_core.models.columns import first_filled, key_of, text_of
from reasoning_core.models.matching import option_in

_OPTION_COLUMN = re.compile(r"(?:(?P<stem>option|opt|op|choice|answer|ending)[ _.-]?)?\(?(?P<label>[a-z]|\d{1,2})\)?")
_MARK = re.compile(r"\(?([a-z])[).:]\s+", re.IGNORECASE | re.ASCII)
_NOT_A_LIST = "the options must be a list of 2 to 26 texts; in a CSV cell, put | between them"


class Choices(NamedTuple):
    texts: tuple[str, ...] = ()
    letters: str = ""
    """As the model sees them. An option keeps its letter when the one before it is empty."""
    labels: tuple[str, ...] = ()
    """What the file itself calls each option, if it does."""


def option_columns(names: Iterable[str]) -> dict[str, str]:
    """The columns that hold one option each, by their labels: `a`, `option b`, `choice_1`, `answer0`…"""
    families = defaultdict[str | None, dict[str, str]](dict)
    for name in names:
        if found := _OPTION_COLUMN.fullmatch(name):
            families[found["stem"]][found["label"].upper()] = name
    for stem, columns in families.items():
        if stem is None:
            # A column such as `n` or `x`, far from A, B and C, is no option.
            end = next((n for n in range(26) if not columns.keys() & set(LETTERS[n : n + 2])), 26)
            columns = {label: name for label, name in columns.items() if label in LETTERS[:end]}
        # `answer1` and `answer2` are more often two people's answers than options.
        if len(columns) > 1 and columns.keys() & ({"A", "0"} if stem == "answer" else {"A", "0", "1"}):
            return columns
    return {}


def choices_in(fields: Mapping[str, Any]) -> Choices:
    """The options in one column, or in a column each. An open question has none."""
    listed = first_filled(fields, "options")
    if isinstance(listed, str):
        listed = listed.strip(" |").split("|") if "|" in listed else list(filter(str.strip, listed.splitlines()))
    if listed in (None, [], {}):
        listed = {label: fields[name] for label, name in option_columns(fields).items()}
    labels, values = _labelled(listed)
    texts = ["" if value is None else text_of("option", value) for value in values]
    if not any(texts):
        return Choices()
    if not 2 <= sum(map(bool, texts)) <= len(texts) <= 26 or (labels and len(set(labels)) != len(texts)):
        raise InputError(_NOT_A_LIST)
    marks = [mark for text in texts if (mark := _MARK.match(text))]
    marked, in_order = [mark[1].upper() for mark in marks], list(LETTERS[: len(texts)])
    if sorted(marked) == in_order and labels in ([], marked):
        labels, texts = marked, [text[mark.end() :] for text, mark in zip(texts, marks, strict=True)]
    by_label = dict(zip(labels or in_order, texts, strict=True))
    if by_label.keys() <= set(LETTERS):
        letters = {label: label for label in sorted(by_label)}
    else:
        order = sorted(by_label, key=float) if all(map(str.isdecimal, by_label)) else by_label
        letters = dict(zip(order, LETTERS, strict=False))
    kept = [label for label in letters if by_label[label]]
    return Choices(tuple(by_label[label] for label in kept), "".join(letters[label] for label in kept), tuple(kept))


def _labelled(listed: object) -> tuple[list[str], list[Any]]:
    """The labels, which a plain list lacks, and the options."""
    if isinstance(listed, Mapping):
        labels, values = (
            (listed.get("label") or [], listed["text"]) if "text" in listed else ([*listed], [*listed.values()])
        )
    elif isinstance(listed, list) and all(isinstance(one, Mapping) and "text" in one for one in listed):
        labels, values = [one["label"] for one in listed if "label" in one], [one["text"] for one in listed]
    else:
        labels, values = [], listed
    if not (isinstance(labels, list) and isinstance(values, list)):
        raise InputError(_NOT_A_LIST)
    return [key_of("option's label", label).upper() for label in labels], values


def right_option(answer: object, choices: Choices, by_position: bool) -> str:
    """The text of the option that `answer` names by its label, its letter, its text or its place."""
    text, key = text_of("answer", answer), key_of("answer", answer).upper()
    by_letter = dict(zip(choices.letters, choices.texts, strict=True))
    by_label = dict(zip(choices.labels, choices.texts, strict=True))
    meanings = {names[key] for names in (by_letter, by_label) if key in names}
    is_place = key.isdecimal() and len(key) < 3 and int(key) < 26
    if is_place and (at_place := by_letter.get(LETTERS[int(key)])):
        if by_position:
            return at_place
        # Numbered options say for themselves where the count starts.
        if not isinstance(answer, str) and not choices.labels[0].isdecimal():
            meanings.add(at_place)
    with suppress(Unreadable):
        meanings.add(choices.texts[option_in(text, choices.texts, choices.letters)])
    if len(meanings) != 1:
        fault = "could mean two options: give it as in 'B) text'" if meanings else "is no option's letter or text"
        raise InputError(f"the answer {text[:40]!r} {fault}")
    return meanings.pop()
