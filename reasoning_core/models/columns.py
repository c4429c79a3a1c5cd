"""The names that question files and reply files give their columns, and the text in their cells."""

import math
import re
from collections.abc import Mapping
from typing import Any

from reasoning_core.core.errors import InputError
from reasoning_core.models.messages import well_formed

LONGEST_QUESTION = 200_000
ROW_ID = re.compile(r"\w+:v\d+:l[\d.]+:s\d+:")

COLUMNS = {
    "question": ("question", "prompt", "problem", "instruction", "input", "query"),
    "answer": ("answer", "answers", "label", "target", "answerkey", "gold"),
    "context": ("context", "passage", "theory", "premises", "hint"),
    "options": ("options", "choices"),
    "id": ("id", "qid", "pid"),
}
# Names that only a model's text has come first: beside them, `response` or `output` is a reference.
REPLY_COLUMNS = (
    *("reply", "prediction", "generation", "generated_text", "model_response", "model_output"),
    *("response", "completion", "output", "messages", "trace"),
)
KNOWN_COLUMNS = frozenset([*REPLY_COLUMNS, *(name for names in COLUMNS.values() for name in names), "row", "instance"])


def column_name(heading: object) -> str:
    return str(heading).strip("\ufeff \t\n\u00a0").lower()


def fields_of(record: Mapping[str, Any]) -> dict[str, Any]:
    """A record by lower-case names, with None for an empty cell and for the NaN that pandas puts in one."""
    fields: dict[str, Any] = {}
    for heading, value in record.items():
        if (name := column_name(heading)) in fields and name in KNOWN_COLUMNS:
            raise InputError(f"two fields are named {name!r}")
        is_empty = (isinstance(value, str) and not value.strip()) or (isinstance(value, float) and math.isnan(value))
        fields[name] = None if is_empty else value
    return fields


def first_filled(fields: Mapping[str, Any], part: str) -> Any:
    return next((fields[name] for name in COLUMNS[part] if fields.get(name) is not None), None)


def text_of(name: str, value: object) -> str:
    """A cell as text. Errors call it "the `name`"."""
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"the {name} is {value}, which is neither text nor a number")
    if not isinstance(value, str | int | float):
        raise InputError(f"the {name} must be text, not {type(value).__name__}")
    if len(text := str(value)) > LONGEST_QUESTION:
        raise InputError(f"the {name} is longer than {LONGEST_QUESTION:,} characters")
    return well_formed("\n".join(text.splitlines())).strip()


def key_of(name: str, value: object) -> str:
    """An id or an option's label. Spreadsheets and pandas turn 7 into 7.0."""
    return re.sub(r"^(\d+)\.0+$", r"\1", text_of(name, value))


def id_in(fields: Mapping[str, Any]) -> str | None:
    found = first_filled(fields, "id")
    return None if found is None else key_of("id", found)
