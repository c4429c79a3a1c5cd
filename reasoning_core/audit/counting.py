"""Audit `counting` by enumeration: places are filled one by one, and alike beginnings are counted together."""

import re
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations, product
from math import factorial
from typing import NamedTuple

from reasoning_core.audit.phrasebook import Phrasebook, Reading, Sentence
from reasoning_core.core.errors import Undecided, Unreadable

_PHRASES = Phrasebook.from_file("counting")
_MOST_STATES = 50_000
_ROW_RULES = {"not_beside", "not_followed", "not_doubled", "place_is", "place_is_not"}
_SELECTION_RULES = {"limits", "even", "odd", "not_both", "both_or_neither", "included"}
_PLACE_RULES = {"free", "apart", "block", "split", "ends", "inside", "front", "back"}
# What a rule about heights asks of a group's places.
_HEIGHT_RULES = {"rising": "free", "tallest_first": "free", "rising_block": "block"}


def _rows(reading: Reading, setup: dict[str, str], rules: list[Sentence]) -> int:
    size, colours = int(setup["size"]), re.split(", | or ", setup["colours"])
    allowed = [set(colours) for _ in range(size)]
    banned: set[tuple[str, str]] = set()
    for meaning, slots in rules:
        colour, other = slots["colour"], slots.get("other", slots["colour"])
        if not {colour, other} <= set(colours) or slots.get("things", f"{slots.get('thing')}s") != setup["things"]:
            raise Unreadable(f"a rule is about something that is not in the row: {slots}")
        if "place" in slots:
            place = {"first": 1, "last": size}.get(slots["place"]) or int(slots["place"][:-2])
            allowed[place - 1] &= {colour} if meaning == "place_is" else set(colours) - {colour}
        else:
            banned |= {(colour, other)} if meaning == "not_followed" else {(colour, other), (other, colour)}
    ways = dict.fromkeys(allowed[0], 1)
    for choices in allowed[1:]:
        ways = {new: sum(count for old, count in ways.items() if (old, new) not in banned) for new in choices}
    return sum(ways.values())


def _groups(setup: dict[str, str], rules: list[Sentence]) -> Iterator[tuple[int, list[Sentence]]]:
    """Each group's size and rules."""
    sizes = {group: int(size) for size, group in re.findall(r"(\d+) ([a-z]+)", setup["groups"])}
    if any(rule.slots["group"] not in sizes for rule in rules):
        raise Unreadable("a rule is about a group that is not there")
    for group, size in sizes.items():
        yield size, [rule for rule in rules if rule.slots["group"] == group]


def _keeps(rule: Sentence, picked: tuple[int, ...], named: list[str]) -> bool:
    slots, count = rule.slots, sum(picked)
    chosen = [picked[named.index(slots[role])] for role in ("person", "partner") if role in slots]
    return {
        "limits": int(slots.get("low", 0)) <= count <= int(slots.get("high", count)),
        "even": count % 2 == 0,
        "odd": count % 2 == 1,
        "not_both": not all(chosen),
        "both_or_neither": len(set(chosen)) == 1,
        "included": all(chosen),
    }[rule.meaning]


def _selections(reading: Reading, setup: dict[str, str], rules: list[Sentence]) -> int:
    ways = Counter({0: 1})
    for size, own in _groups(setup, rules):
        named = sorted({rule.slots[role] for rule in own for role in ("person", "partner") if role in rule.slots})
        subsets = product((0, 1), repeat=size)
        sizes = Counter(sum(picked) for picked in subsets if all(_keeps(rule, picked, named) for rule in own))
        earlier, ways = ways, Counter()
        for before, added in product(earlier, sizes):
            ways[before + added] += earlier[before] * sizes[added]
    return ways[int(setup["size"])]


class _Waiting(NamedTuple):
    """Those of a group who have no place yet."""

    rule: str
    left: int
    just_placed: bool = False


def _merged(groups: list[_Waiting]) -> tuple[_Waiting, ...]:
    free = _Waiting("free", sum(group.left for group in groups if group.rule == "free"))
    return tuple(sorted(group for group in [free, *(one for one in groups if one.rule != "free")] if group.left))


def _may_come(group: _Waiting, place: int, total: int) -> bool:
    match group.rule:
        case "apart":
            return not group.just_placed
        case "split":
            return group.left > 1
        case "ends" | "inside":
            return (place in (0, total - 1)) == (group.rule == "ends")
        case "back":
            return place + group.left == total
    return True


def _next_in_line(groups: tuple[_Waiting, ...], place: int, total: int) -> Iterator[tuple[int, tuple[_Waiting, ...]]]:
    """For each group that can supply the next person, in how many ways, and who then waits."""
    due = [n for n, one in enumerate(groups) if one.rule == "front" or (one.rule == "block" and one.just_placed)]
    if len(due) > 1:
        return
    # Once someone else interrupts a group that must be split, its rule is met.
    passed = [_Waiting("free" if one.rule == "split" and one.just_placed else one.rule, one.left) for one in groups]
    for n in due or range(len(groups)):
        if _may_come(group := groups[n], place, total):
            yield group.left, _merged([*passed[:n], _Waiting(group.rule, group.left - 1, True), *passed[n + 1 :]])


def _lines(reading: Reading, setup: dict[str, str], rules: list[Sentence]) -> Fraction:
    groups, share = [], Fraction(1)
    for size, own in _groups(setup, rules):
        rule = own[0].meaning if own else "free"
        if len(own) > 1 or (rule == "ends" and size != 2):
            raise Unreadable("a group has several rules, or is not a pair and takes the ends")
        if rule in _HEIGHT_RULES:
            reading.one("heights_differ")
            orders = permutations(range(size))
            kept = sum(one[0] == size - 1 if rule == "tallest_first" else list(one) == sorted(one) for one in orders)
            share *= Fraction(kept, factorial(size))
        groups.append(_Waiting(_HEIGHT_RULES.get(rule, rule), size))
    ways, total = Counter({_merged(groups): 1}), sum(group.left for group in groups)
    for place in range(total):
        earlier, ways = ways, Counter()
        for waiting, count in earlier.items():
            for choices, rest in _next_in_line(waiting, place, total):
                ways[rest] += count * choices
        if len(ways) > _MOST_STATES:
            raise Undecided(f"more than {_MOST_STATES} different beginnings of the line")
    return ways[()] * share


_KINDS = {
    "row": (_rows, _ROW_RULES),
    "selection": (_selections, _SELECTION_RULES),
    "line": (_lines, _PLACE_RULES | set(_HEIGHT_RULES)),
}


def counting(prompt: str, answer: str) -> bool:
    reading = _PHRASES.read(prompt)
    setup = reading.one(*_KINDS, *(f"{kind}_and_question" for kind in _KINDS))
    kind = setup.meaning.removesuffix("_and_question")
    question = reading.one(f"{kind}_question", f"{kind}_and_question")
    count, known = _KINDS[kind]
    rules = [
        one for one in reading if one not in (setup, question) and one.meaning not in ("setting", "heights_differ")
    ]
    if any(rule.meaning not in known for rule in rules):
        raise Unreadable(f"a sentence does not belong to a {kind}")
    return answer == str(count(reading, setup.slots, rules))
