"""What tables decide of claims in free text: the numbers in a row that is named by its key."""

import re
from collections.abc import Iterable, Iterator

from reasoning_core.core.claims import Statement
from reasoning_core.kits.statements import END, PositionFacts
from reasoning_core.kits.tables.table import NUMERIC, Table

_NUMBER = r"-?\d{1,15}+(?:\.\d{1,15}+)?"
_OPENING = re.compile(r"(?:: | has | \(| — )")
_CELL = re.compile(
    rf"(?:, |,? and )?(?:(?:an? )?(?P<column>\w++)(?: = |=|: | is | of | )(?P<number>{_NUMBER})"
    rf"|(?P<amount>{_NUMBER}) (?P<unit>\w++))"
    rf"(?:{END}|(?= [<>≤≥→]))"
)


class CellFacts(PositionFacts):
    """Reads a sentence that opens with a key, as in `The Red Hour: pages = 476, 6 copies`."""

    def __init__(self, tables: Iterable[Table]) -> None:
        self._rows: dict[str, dict[str, str]] = {}
        for table in tables:
            key, *others = table.columns
            for place, name in enumerate(key.cells if key.kind not in NUMERIC else ()):
                cells = {column.name: column.cells[place] for column in others if column.kind in NUMERIC}
                self._rows.setdefault(name, {}).update(cells)

    def statements(self, sentence: str) -> Iterator[Statement]:
        for opening in _OPENING.finditer(sentence):
            row, end = self._rows.get(sentence[: opening.start()].strip("\"'"), {}), opening.end()
            while row and (said := _CELL.match(sentence, end)):
                end, stated = said.end(), said["number"] or said["amount"]
                if not (cell := row.get(said["column"] or said["unit"])):
                    break
                gap = abs(float(cell) - float(stated))
                # A smaller gap may come from rounding.
                if not gap or gap > 0.51 / 10 ** len(stated.partition(".")[2]):
                    yield Statement(sentence[:end], not gap)
