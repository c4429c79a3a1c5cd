"""Audit the set tasks with Python's own sets, counters and calendar."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from string import ascii_lowercase, ascii_uppercase, digits

from reasoning_core.audit.phrasebook import Phrasebook, Reading, Sentence
from reasoning_core.core.errors import Unreadable

_PHRASEBOOK = Phrasebook.from_file("sets")
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 1000}


def _read(prompt: str, needed: tuple[str, ...], allowed: tuple[str, ...]) -> Reading:
    """The prompt's sentences: one of each needed meaning, and any others from those allowed."""
    reading = _PHRASEBOOK.read(prompt)
    for meaning in needed:
        reading.one(meaning)
    if strays := [sentence for sentence in reading if sentence.meaning not in needed + allowed]:
        raise Unreadable(f"a sentence of another question: {strays[0].meaning}")
    return reading


def _sets(reading: Reading) -> list[set[str]]:
    listed = reading.every("set")
    if len(listed) < 2 or not ascii_uppercase.startswith("".join(slots["name"] for slots in listed)):
        raise Unreadable("the sets are not A, B and so on")
    return [set(slots["items"].split(", ")) for slots in listed]


def _only_list(reading: Reading) -> list[str]:
    lists = [sentence.slots["items"] for sentence in reading if "items" in sentence.slots]
    if len(lists) != 1:
        raise Unreadable(f"the prompt has {len(lists)} lists")
    return lists[0].split(", ")


def set_intersection(prompt: str, answer: str) -> bool:
    reading = _read(prompt, ("intersect", "commas_or_none"), ("set", "sets_follow"))
    sets = _sets(reading)
    if len(sets) > 2 and reading.one("intersect").slots.get("which") == "both sets":
        raise Unreadable(f"'both' is said of {len(sets)} sets")
    return sorted(answer.split(", ")) == (sorted(set.intersection(*sets)) or ["none"])


def set_equality(prompt: str, answer: str) -> bool:
    reading = _read(prompt, ("same_members",), ("set", "sets_follow", "yes_if_same", "spelling_is_free"))
    spellings = reading.one("spelling_is_free").slots["spellings"] if reading.every("spelling_is_free") else ""
    meaning_of = _MEANINGS.get(spellings, str)
    try:
        first, *others = [set(map(meaning_of, items)) for items in _sets(reading)]
    except (KeyError, ValueError):
        raise Unreadable(f"an item is not written {spellings}") from None
    if len(others) != 1:
        raise Unreadable("there are more than two sets to compare")
    return answer == ("yes" if first == others[0] else "no")


def count_elements(prompt: str, answer: str) -> bool:
    reading = _read(prompt, ("count", "in_digits"), ("list",))
    return answer == str(Counter(_only_list(reading))[reading.one("count").slots["target"]])


def _number(text: str) -> int:
    if text.isdigit():
        return int(text)
    total = group = 0
    for word in re.split("[ -]", text):
        if word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        else:
            group += _WORDS[word]
    return total + group


def _day(text: str) -> int:
    return (date.fromisoformat(text) if "-" in text else datetime.strptime(text, "%d %B %Y")).toordinal()


_MEANINGS: dict[str, Callable[[str], object]] = {
    "in figures or words": _number,
    "in either date format": _day,
    "in upper or lower case": str.lower,
}


def _place(letters: str, length: int, text: str) -> int:
    """In alphabetical order, strings of one length count up like numerals whose base is the number of letters."""
    if len(text) != length or not set(text) <= set(letters):
        raise ValueError(f"{text} is not one of the strings")
    return int(text.translate(str.maketrans(letters, (digits + ascii_lowercase)[: len(letters)])), len(letters))


def _ranking(rule: Sentence) -> Callable[[str], int]:
    if rule.meaning == "string_step":
        letters = "".join(map(chr, range(ord(rule.slots["first"]), ord(rule.slots["last"]) + 1)))
        return partial(_place, letters, int(rule.slots["length"]))
    return _day if rule.meaning == "date_step" else _number


def set_missing_element(prompt: str, answer: str) -> bool:
    reading = _read(prompt, ("sequence", "inner_term_missing", "give_the_term"), ("list",))
    steps = _PHRASEBOOK.read(reading.one("sequence").slots["rule"])
    rule = steps.one("number_step", "date_step", "string_step")
    if len(steps) > 1:
        raise Unreadable("the rule says more than its step")
    rank = _ranking(rule)
    try:
        *listed, missing = map(rank, [*_only_list(reading), answer])
    except (KeyError, ValueError):
        return False
    return sorted([*listed, missing]) == list(range(min(listed), max(listed) + 1, int(rule.slots["step"])))
