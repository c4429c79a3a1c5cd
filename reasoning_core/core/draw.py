"""What a sampler is handed: one row's randomness, level, target label, variant and split."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from reasoning_core.core.errors import GenerationError, Reject
from reasoning_core.core.rng import Rng, stable_hash
from reasoning_core.core.splits import split_of

T = TypeVar("T")
Name = TypeVar("Name", bound=str)

# A loop that accepts 1 candidate in 900 or more fails less than once in a billion rows.
MAX_ATTEMPTS = 20_000
LEAST_BLOCK = 12


class Draw(Rng):
    """The generator of one row. `level`, `label` and the rounding of `whole` hold through every retry."""

    __slots__ = ("_rejections", "_rounding", "_row_id", "_split", "label", "level", "variant")

    def __init__(
        self, row_id: str, level: float, split: str, label: str, rejections: Counter[str] | None, variant: str = ""
    ) -> None:
        super().__init__(row_id)
        self.level = level
        self.label = label
        self.variant = variant
        self._row_id = row_id
        self._split = split
        self._rejections = rejections
        self._rounding = self.random()

    def whole(self, value: float) -> int:
        """`value` rounded down or up at random, so that its mean over rows is `value`."""
        return int(value + self._rounding)

    def asked(self, *variants: Name) -> Name | None:
        """The one of `variants` that the user has fixed, if any."""
        return variants[variants.index(self.variant)] if self.variant in variants else None

    def pick(self, *variants: Name) -> Name:
        """The one of `variants` that the user has fixed, or else any of them. It holds through every retry."""
        return self.asked(*variants) or variants[stable_hash(f"{self._row_id}:{variants[0]}") % len(variants)]

    def retry(self, attempt: Callable[[], T]) -> T:
        """Call `attempt` until it does not raise `Reject`."""
        for _ in range(MAX_ATTEMPTS):
            try:
                return attempt()
            except Reject as rejection:
                reason = str(rejection)
                if self._rejections is not None:
                    self._rejections[reason] += 1
        raise GenerationError(f"{self._row_id}: {MAX_ATTEMPTS} candidates were rejected, the last as: {reason}")

    def in_split(self, make: Callable[[], T], key: Callable[[T], str]) -> T:
        """Call `make` until the key of its result falls in this row's split."""
        for _ in range(MAX_ATTEMPTS):
            made = make()
            if split_of(key(made)) == self._split:
                return made
        raise GenerationError(f"{self._row_id}: none of {MAX_ATTEMPTS} keys fell in the {self._split} split")


def block_size(labels: tuple[str, ...]) -> int:
    return len(labels) * -(-LEAST_BLOCK // len(labels))


def label_at(labels: tuple[str, ...], stream: str, index: int) -> str:
    """The target label of a row. Each short block of indices holds the labels in their shares, shuffled."""
    block, position = divmod(index, block_size(labels))
    return _shuffled_block(labels, stream, block)[position]


@lru_cache(maxsize=1024)
def _shuffled_block(labels: tuple[str, ...], stream: str, block: int) -> list[str]:
    return Rng(f"{stream}:labels:{block}").shuffled(labels * (block_size(labels) // len(labels)))
