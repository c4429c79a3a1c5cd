"""Set quoted text aside, so that the `?`, `$` and `**` of a pattern or a file's line are not taken for prose."""

import re

_FIRST_MARK = 0xF0000
_MARK = re.compile(f"[{chr(_FIRST_MARK)}-{chr(0xFFFFD)}]")


def without_quotes(line: str, quotes: re.Pattern[str] | None) -> tuple[str, dict[int, str]]:
    """The line with one private character for each quote, and the table with which `str.translate` puts them back."""
    table: dict[int, str] = {}

    def marked(quote: re.Match[str]) -> str:
        if quote.lastindex is None:
            return quote[0]
        table[mark := _FIRST_MARK + len(table)] = f"`{quote[quote.lastindex]}`"
        return chr(mark)

    return quotes.sub(marked, _MARK.sub("", line)) if quotes else line, table
