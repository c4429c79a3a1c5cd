"""Follow a Markdown table through the lines of a text."""

import re

_RULE = re.compile(r"\|[-:| ]++")


class Table:
    def __init__(self) -> None:
        self._above: list[str] = []
        self._headings: list[str] = []

    def cells(self, line: str) -> dict[str, str]:
        """The cells by their headings, if the next line is a row in a table's body."""
        row = [cell.strip() for cell in line.strip("|").split("|")] if line.startswith("|") else []
        above, self._above = self._above, row
        if not row or _RULE.fullmatch(line):
            self._headings = above if row and len(set(above)) == len(above) else []
            return {}
        return dict(zip(self._headings, row, strict=True)) if len(row) == len(self._headings) else {}
