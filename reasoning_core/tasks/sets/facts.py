"""What sets and lists decide of claims in free text: which of them hold an item, and how often."""

import re
from collections.abc import Iterator, Mapping

from reasoning_core.core.claims import Statement
from reasoning_core.core.errors import Unreadable
from reasoning_core.kits.items.kinds import ItemKind
from reasoning_core.kits.statements import END, START, PositionFacts, decided

LIST = "the list"

_ITEM = r"(?!(?i:so|and|but|thus|hence|since|because|then|now|therefore) )(?P<item>[\w-]++(?: [\w-]++){0,7}?)"
_MEMBER = re.compile(
    rf"{START}(?<!\d, )(?<!hundred and )(?<!thousand and )(?<!thousand, ){_ITEM}"
    r"(?: is| appears| occurs|:| →)(?: also)? "
    r"(?:(?P<no>not in|missing from|absent from)|in) (?:[Ss]et )?(?P<where>[A-Z]\b|both(?: sets)?|all sets|every set"
    rf"|the list){END}"
)
_SECOND_SET = re.compile(
    rf"{START}(?<!\d, )(?<!hundred and )(?<!thousand and )(?<!thousand, ){_ITEM} (?:is|appears|occurs) in [A-Z],? "
    rf"(?:but|and) (?:(?P<no>(?:is )?not|does not (?:appear|occur)) |also )?in (?P<where>[A-Z]){END}"
)
_SIGN = re.compile(rf"{START}(?<!\d, ){_ITEM} (?:∈|(?P<no>∉)) (?P<where>[A-Z]){END}")
_LISTED = re.compile(rf"{START}(?<!\d, ){_ITEM} is (?P<where>(?P<no>missing|absent|not present)|present|listed){END}")
_COUNT = r"(?P<count>\d{1,4})(?: match(?:es)?| occurrences?)?"
_STRETCH = re.compile(
    r"^(?i:(?:entries|items|positions) )?(?P<first>\d{1,5})(?:[-–]| to )(?P<last>\d{1,5}): "
    rf"(?:[^→]++→ )?{_COUNT}(?:\.?$|(?=,? \(?(?:running |total|so far)))"
)


class MemberFacts(PositionFacts):
    def __init__(self, kind: ItemKind, sets: Mapping[str, set[int]]) -> None:
        """`sets` holds the values of each set by its name, or those of one list under `LIST`."""
        self._kind, self._sets = kind, sets

    def statements(self, sentence: str) -> Iterator[Statement]:
        for form in (_MEMBER, _SIGN, _LISTED) if LIST in self._sets else (_MEMBER, _SECOND_SET, _SIGN):
            yield from decided(form, sentence, self._is_member)

    def _is_member(self, said: re.Match[str]) -> bool | None:
        try:
            value = self._kind.value(said["item"])
        except Unreadable:
            return None
        where, sets = said["where"], self._sets
        if LIST in sets:
            # A small number may be the last digits of a term, or its place.
            if not min(sets[LIST], default=0) <= value <= max(sets[LIST], default=0) or len(where) == 1:
                return None
            return (value in sets[LIST]) != bool(said["no"])
        if where.startswith(("all", "every")) or (where.startswith("both") and len(sets) == 2):
            is_member = all(value in members for members in sets.values())
        elif where in sets:
            is_member = value in sets[where]
        else:
            return None
        return is_member != bool(said["no"]) if any(value in members for members in sets.values()) else None


class CountFacts(PositionFacts):
    """Reads `Entries 11-20: 3`, where the count may also be a running one."""

    def __init__(self, items: list[str], target: str) -> None:
        self._matches = [item == target for item in items]

    def statements(self, sentence: str) -> Iterator[Statement]:
        return decided(_STRETCH, sentence, self._is_count)

    def _is_count(self, said: re.Match[str]) -> bool | None:
        first, last, count = (int(said[name]) for name in ("first", "last", "count"))
        if first % 5 != 1 or not first < last <= len(self._matches):
            return None
        if count in (sum(self._matches[first - 1 : last]), sum(self._matches[:last])):
            return True
        # The number may be the place of a match.
        return None if first <= count <= last and self._matches[count - 1] else False
