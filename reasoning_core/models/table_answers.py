"""Right answers as spreadsheets write them: in a country's number format, or as an error."""

import re
from collections.abc import Iterable

from reasoning_core.core.answers import literal_number
from reasoning_core.core.errors import InputError

_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－−", "0123456789.,--")
_SPACED_THOUSANDS = re.compile("(?<=\\d)[\u00a0\u202f\u2009](?=\\d{3}(?!\\d))")
_EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL_COMMA = re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})++(?:,\d++)?|\d++,\d++(?:[eE][-+]?\d++)?)")
_NO_VALUE = re.compile(r"nan|#?n/a|<na>|#(?:div/0|value|ref|num|null|spill|calc|error)!|#name\?|#{3,}", re.IGNORECASE)
_ACCOUNTANTS_MINUS = re.compile(r"\((.+)\)|(.+)-")
_LIST_OF_TEXTS = re.compile(r"""\[['"].*['"]\]""", re.DOTALL)
_AS_TEXT = "if it is meant as it stands, save the questions as JSON lines"


def _tidied(cell: str) -> str:
    """A number in ASCII, with no spaces between its thousands. Any other text stays as it is."""
    tidy = _SPACED_THOUSANDS.sub("", cell.strip().translate(_FULL_WIDTH))
    return tidy if re.fullmatch(r"[-+]?[0-9.,]+", tidy) else cell.strip()


class AnswerColumn:
    """Whether `1,125` is above a thousand depends on the other numbers in its column."""

    def __init__(self, cells: Iterable[str], delimiter: str) -> None:
        self._delimiter = delimiter
        self._decimal_marks: set[str] = set()
        for text in map(_tidied, cells):
            if _EITHER_MARK.fullmatch(text):
                continue
            if _DECIMAL_COMMA.fullmatch(text):
                self._decimal_marks.add(",")
            elif ("." in text or "," in text) and literal_number(text) is not None:
                self._decimal_marks.add(".")

    def read(self, cell: str) -> str:
        text = _tidied(cell)
        if _NO_VALUE.fullmatch(text):
            raise InputError(f"the answer {text[:40]!r} marks a missing value; {_AS_TEXT}")
        if (minus := _ACCOUNTANTS_MINUS.fullmatch(text)) and literal_number(minus[1] or minus[2]) is not None:
            raise InputError(f"the answer {text[:40]!r} may or may not be negative: write a plain number")
        if _LIST_OF_TEXTS.fullmatch(text):
            raise InputError(f"the answer {text[:40]!r} may list several: name the column 'answers', or, {_AS_TEXT}")
        # Spreadsheets separate cells by semicolons where the comma is the decimal mark.
        has_decimal_comma = self._delimiter == ";" and _DECIMAL_COMMA.fullmatch(text)
        if _EITHER_MARK.fullmatch(text):
            if self._is_plainly_english(text):
                return text
            if not (has_decimal_comma and self._decimal_marks == {","}):
                whole, decimal = re.sub("[.,]", "", text), text.replace(",", ".")
                raise InputError(f"the answer {text!r} is ambiguous: write {whole} or {decimal}0")
        return text.replace(".", "").replace(",", ".") if has_decimal_comma else text

    def _is_plainly_english(self, number: str) -> bool:
        if "." in number and self._delimiter != ";":
            return self._decimal_marks != {","}
        return self._decimal_marks == {"."} or (not self._decimal_marks and self._delimiter == ",")
