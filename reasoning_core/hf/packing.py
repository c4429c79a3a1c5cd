"""Pack whole problems into sequences of tokens."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import datasets

from reasoning_core.core.errors import InputError
from reasoning_core.core.rng import Rng, stable_hash
from reasoning_core.core.task import Row
from reasoning_core.generation import locate, whole_number
from reasoning_core.hf.encoding import Encoded, Encoder, encoder_for
from reasoning_core.hf.positions import Positions
from reasoning_core.mixing.limits import Displacements
from reasoning_core.mixing.mix import Mix

# Rows are packed a batch at a time. Larger batches fill their sequences better, and are slower to start and resume.
ROWS_AT_ONCE = 1_024
# A batch of short rows is larger, up to so many sequences or tokens.
SEQUENCES_AT_ONCE, TOKENS_AT_ONCE = 100, 2**21
FULL_ENOUGH = 0.99
CLEARLY_LONGER = 1.1


def joined(problems: Iterable[Encoded]) -> tuple[list[int], list[int], list[int]]:
    """The `input_ids`, `labels` and `position_ids` of one sequence."""
    ids, labels, positions = list[int](), list[int](), list[int]()
    for problem in problems:
        ids += problem.ids
        labels += problem.labels
        positions += range(len(problem.ids))
    return ids, labels, positions


class Packer:
    def __init__(self, rows: Mix, encode: Encoder, length: int) -> None:
        self._rows, self._encode, self._length = rows, encode, length
        self._displacements = Displacements(length)

    def rows_at_once(self) -> int:
        """Enough rows, judging by the mix's first few, that a batch's one part-filled sequence hardly counts."""
        sample = self._encode([self._rows.row(position) for position in range(16)])
        tokens = sum(min(len(problem.ids), self._length) for problem in sample)
        return max(ROWS_AT_ONCE, min(SEQUENCES_AT_ONCE * self._length, TOKENS_AT_ONCE) * len(sample) // tokens)

    def __call__(self, columns: Mapping[str, Sequence[Any]]) -> dict[str, list[list[int]]]:
        rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
        problems = list(map(self._fitting, rows, self._encode(rows)))
        bins = fewest_bins([len(problem.ids) for problem in problems], self._length)
        packed: dict[str, list[list[int]]] = {"input_ids": [], "labels": [], "position_ids": []}
        # The sequences of long problems were filled first.
        for members in Rng(rows[0]["id"]).shuffled(bins):
            for column, values in zip(packed.values(), joined(map(problems.__getitem__, members)), strict=True):
                column.append(values)
        return packed

    def _fitting(self, row: Row, encoded: Encoded) -> Encoded:
        """The row, or else its stand-in."""
        given = row
        if len(encoded.ids) > self._length:
            tried = row
            for given in self._rows.stand_ins(*locate(row["id"]), stable_hash(row["id"])):
                # Most of a search would go on tokenising rows that their characters show to be too long.
                guess = len(encoded.ids) * _characters(given) / _characters(tried)
                if given["task"] != tried["task"] or guess <= CLEARLY_LONGER * self._length:
                    tried, (encoded,) = given, self._encode([given])
                    if len(encoded.ids) <= self._length:
                        break
        self._displacements.count(row["task"], row["level"], given)
        return encoded


def _characters(row: Row) -> int:
    return len(row["text"]) if "text" in row else sum(len(text) for turn in row["messages"] for text in turn.values())


def fewest_bins(sizes: Sequence[int], room: int) -> list[list[int]]:
    """Best fit suits items of many sizes. It leaves gaps between items that are alike, where least slack does not."""
    bins = best_fit(sizes, room)
    return bins if sum(sizes) >= FULL_ENOUGH * room * len(bins) else min(bins, least_slack(sizes, room), key=len)


def best_fit(sizes: Sequence[int], room: int) -> list[list[int]]:
    """Best-fit decreasing: the indices of the items in each bin.

    >>> best_fit([3, 6, 4, 7], 10)
    [[3, 0], [1, 2]]
    """
    bins: list[list[int]] = []
    spaces: list[tuple[int, int]] = []
    for item in sorted(range(len(sizes)), key=lambda item: -sizes[item]):
        place = bisect_left(spaces, (sizes[item], 0))
        space, chosen = spaces.pop(place) if place < len(spaces) else (room, len(bins))
        if chosen == len(bins):
            bins.append([])
        bins[chosen].append(item)
        insort(spaces, (space - sizes[item], chosen))
    return bins


def least_slack(sizes: Sequence[int], room: int) -> list[list[int]]:
    """Each bin takes the largest item left, and then those that fill it best, found as a subset sum.

    >>> least_slack([4, 4, 3, 3, 3, 3], 10)
    [[1, 5, 4], [0, 3, 2]]
    """
    waiting, bins = sorted(range(len(sizes)), key=sizes.__getitem__), []
    while waiting:
        members = [waiting.pop()]
        space = room - sizes[members[0]]
        places = range(bisect_right(waiting, space, key=sizes.__getitem__))[::-1]
        # Bit n of `sums[k]` says that some of the k largest items that fit add up to n.
        sums, within = [1], (2 << space) - 1
        for place in places:
            sums.append((sums[-1] | sums[-1] << sizes[waiting[place]]) & within)
            if sums[-1] >> space:
                break
        total, taken = sums.pop().bit_length() - 1, []
        for place, without in reversed(list(zip(places, sums, strict=False))):
            if not without >> total & 1:
                taken.append(place)
                total -= sizes[waiting[place]]
        bins.append(members + [waiting.pop(place) for place in reversed(taken)])
    return bins


def _mix_under(stream: object) -> Mix:
    source = getattr(stream, "_ex_iterable", None)
    while type(source).__name__ in ("TakeExamplesIterable", "SkipExamplesIterable"):
        source = source.ex_iterable  # type: ignore[union-attr]
    if not isinstance(source, Positions) or source.mix.view not in ("pretrain", "sft"):
        raise InputError(
            "pack takes a stream of the pretrain or sft view, from rc.mix or rc.load_dataset, before any map"
        )
    return source.mix


def pack(stream: datasets.IterableDataset, tokenizer: Any, length: int, loss: str = "all") -> datasets.IterableDataset:
    """Sequences of whole problems, of at most `length` tokens: `input_ids`, `labels` and `position_ids`.

    With `loss="reply"`, only the tokens of each reply are labelled.
    """
    rows = _mix_under(stream)
    packer = Packer(rows, encoder_for(rows, tokenizer, loss), whole_number("length", length, least=1))
    return stream.map(packer, batched=True, batch_size=packer.rows_at_once(), remove_columns=stream.column_names)
