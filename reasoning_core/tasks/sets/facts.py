"""What sets and lists decide of claims in free text: which of them hold an item."""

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
_SIGN = re.compile(rf"{START}(?<!\d, ){_ITEM} (?:∈|(?P<no>∉)) (?P<where>[A-Z]){END}")
_LISTED = re.compile(rf"{START}(?<!\d, ){_ITEM} is (?P<where>(?P<no>missing|absent|not present)|present|listed){END}")


class MemberFacts(PositionFacts):
    def __init__(self, kind: ItemKind, sets: Mapping[str, set[int]]) -> None:
        """`sets` holds the values of each set by its name, or those of one list under `LIST`."""
        self._kind, self._sets = kind, sets

    def statements(self, sentence: str) -> Iterator[Statement]:
        for form in (_MEMBER, _SIGN, _LISTED) if LIST in self._sets else (_MEMBER, _SIGN):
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
