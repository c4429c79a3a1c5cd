"""Keep a mix's rows within a length, and say so if that changes the mix."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any
from warnings import warn

from reasoning_core.core.errors import InputError
from reasoning_core.core.task import Row
from reasoning_core.generation import whole_number
from reasoning_core.mixing.mix import Mix
from reasoning_core.mixing.tokens import TokenCounter

NOTABLE_SHARE = 0.03
ROWS_BEFORE_NOTICE = 200


class Displacements:
    """Counts the rows whose stand-in is of another task or level, and says once if they are many."""

    def __init__(self, limit: int, say: Callable[[str], object] = warn) -> None:
        self._limit, self._say, self._rows, self._said = limit, say, 0, False
        self._lost = Counter[str]()

    def count(self, task: str, level: float, given: Row) -> None:
        self.add(1, {task: 1} if is_displaced(task, level, given) else {})

    def add(self, rows: int, lost: Mapping[str, int], last: bool = False) -> None:
        """Count `rows` more, of which those `lost`, by task, gave way. After the `last`, even a few rows tell."""
        self._rows += rows
        self._lost.update(lost)
        enough = last or self._rows >= ROWS_BEFORE_NOTICE
        if not self._said and enough and self._lost.total() > NOTABLE_SHARE * self._rows:
            self._said = True
            share, most = self._lost.total() / self._rows, ", ".join(task for task, _ in self._lost.most_common(3))
            self._say(
                f"the limit of {self._limit:,} tokens changes the mix: {share:.0%} of its rows "
                f"gave way to another task or level, most often those of {most}"
            )


def is_displaced(task: str, level: float, given: Row) -> bool:
    return (task, level) != (given["task"], given["level"])


def token_limit(max_tokens: object, tokenizer: Any) -> int:
    if tokenizer is None:
        raise InputError("max_tokens needs a tokenizer to count with")
    return whole_number("max_tokens", max_tokens, least=1)


def _capped_row(rows: Mix, fits: Callable[[Row], bool], displacements: Displacements, position: int) -> Row:
    source, row = rows.locate(position)[0], rows.fitting_row(position, fits)
    displacements.count(source.task.spec.name, source.level, row)
    return row


def _fits(tokens_of: Callable[[Row], int], limit: int, row: Row) -> bool:
    return tokens_of(row) <= limit


def capped_rows(
    rows: Mix, max_tokens: int | None, tokenizer: Any, tokens_of: Callable[[Row], int] | None = None
) -> Callable[[int], Row]:
    """The row at each position, with a stand-in for any that has more than `max_tokens` by `tokens_of`."""
    if max_tokens is None:
        return rows.row
    limit = token_limit(max_tokens, tokenizer)
    fits = partial(_fits, tokens_of or TokenCounter(tokenizer).of_row, limit)
    return partial(_capped_row, rows, fits, Displacements(limit))
