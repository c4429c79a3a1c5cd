"""Keep a mix's rows within a length, and say so if that changes the mix."""

from collections import Counter
from collections.abc import Callable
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
    """Counts the rows whose stand-in is of another task or level, and warns once if they are many."""

    def __init__(self, limit: int) -> None:
        self._limit, self._rows, self._warned = limit, 0, False
        self._lost = Counter[str]()

    def count(self, task: str, level: float, given: Row) -> None:
        self._rows += 1
        if (task, level) != (given["task"], given["level"]):
            self._lost[task] += 1
        if not self._warned and self._rows >= ROWS_BEFORE_NOTICE and self._lost.total() > NOTABLE_SHARE * self._rows:
            self._warned = True
            share, most = self._lost.total() / self._rows, ", ".join(task for task, _ in self._lost.most_common(3))
            warn(
                f"the limit of {self._limit:,} tokens changes the mix: {share:.0%} of its rows "
                f"gave way to another task or level, most often those of {most}",
                stacklevel=2,
            )


def _capped_row(rows: Mix, fits: Callable[[Row], bool], displacements: Displacements, position: int) -> Row:
    source, row = rows.locate(position)[0], rows.fitting_row(position, fits)
    displacements.count(source.task.spec.name, source.level, row)
    return row


def capped_rows(rows: Mix, max_tokens: int | None, tokenizer: Any) -> Callable[[int], Row]:
    """The row at each position, with a stand-in for any that has more than `max_tokens`."""
    if max_tokens is None:
        return rows.row
    if tokenizer is None:
        raise InputError("max_tokens needs a tokenizer to count with")
    limit = whole_number("max_tokens", max_tokens, least=1)
    return partial(_capped_row, rows, partial(TokenCounter(tokenizer).fits, limit), Displacements(limit))
