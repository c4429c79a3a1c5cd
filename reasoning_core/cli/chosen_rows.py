"""The rows that a command's options choose."""

import sys
from argparse import Namespace
from collections import Counter
from functools import partial

from tqdm import tqdm

from reasoning_core.cli import options
from reasoning_core.core.task import Row
from reasoning_core.mixing.limits import Displacements, is_displaced, token_limit
from reasoning_core.mixing.tokens import TokenCounter


def limit_notices(limit: int | None, about: str = "") -> Displacements:
    """Says on standard error if the limit changes the mix."""
    return Displacements(limit or 0, lambda text: tqdm.write(f"reasoning-core: {about}{text}", sys.stderr))


class ChosenRows:
    def __init__(self, arguments: Namespace) -> None:
        self.mix, self._fits = options.chosen_mix(arguments), None
        if arguments.max_tokens is not None:
            tokenizer = options.chosen_tokenizer(arguments)
            limit = token_limit(arguments.max_tokens, tokenizer)
            self._fits = partial(TokenCounter(tokenizer).fits, limit)

    def at(self, positions: range) -> tuple[list[Row], Counter[str]]:
        """The rows, and how many of each task gave way. Workers return these, so that one process counts them all."""
        if self._fits is None:
            return list(map(self.mix.row, positions)), Counter()
        rows = [self.mix.fitting_row(position, self._fits) for position in positions]
        wanted = [(source.task.spec.name, source.level) for source, _ in map(self.mix.locate, positions)]
        return rows, Counter(part[0] for part, row in zip(wanted, rows, strict=True) if is_displaced(*part, row))
