"""Audit `probability` by enumeration: every draw and roll is played out, and alike outcomes are added up."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

from reasoning_core.audit.phrasebook import Phrasebook, Reading, Sentence
from reasoning_core.core.errors import Unreadable

_PHRASES = Phrasebook.from_file("probability")
_CLAIM = re.compile(r" (?:(at most|at least|exactly)|(\d+) to) (\d+) (\w+).*(?:end|step (\d+))")
_DRAWS = {"remove", "exchange", "add_same", "add_other", "deal", "keep_one"}
_ROLLS: dict[str, Callable[[tuple[int, ...], int, int], bool]] = {
    "multiple": lambda dice, target, score: dice[0] % target == 0,
    "at_least": lambda dice, target, score: dice[0] >= target,
    "at_most": lambda dice, target, score: dice[0] <= target,
    "above_score": lambda dice, target, score: dice[0] > score,
    "sum_of_two": lambda dice, target, score: sum(dice) >= target,
    "best_of_two": lambda dice, target, score: max(dice) >= target,
}

_Holding = tuple[str, ...]
"""What is held, sorted, with a word for each thing: its colour, its suit or "point"."""


class _Claim(NamedTuple):
    kind: str
    counts: range
    step: int


def _things(text: str) -> _Holding:
    found = re.findall(r"(\d+) (\w+)", text)
    return tuple(sorted(kind.removesuffix("s") for count, kind in found for _ in range(int(count))))


def _claim(text: str, kinds: set[str], steps: int) -> _Claim:
    ((bound, low, number, kind, step),) = _CLAIM.findall(text)
    if kind.removesuffix("s") not in kinds or int(step or steps) > steps:
        raise Unreadable(f"a claim about something that is not in the game: {text!r}")
    least = 0 if bound == "at most" else int(low or number)
    return _Claim(
        kind.removesuffix("s"), range(least, 10**9 if bound == "at least" else int(number) + 1), int(step or steps)
    )


def _steps(reading: Reading) -> list[Sentence]:
    """The numbered steps. A roll's slots include those of its stakes."""
    steps: list[Sentence] = []
    told = iter(one for one in reading if one.meaning in {"step", "stakes", *_DRAWS, *_ROLLS})
    for label in told:
        step = next(told, label)
        if label != ("step", {"number": str(len(steps) + 1)}) or step.meaning in ("step", "stakes"):
            raise Unreadable(f"step {len(steps) + 1} is missing")
        if step.meaning in _ROLLS:
            if (stakes := next(told, label)).meaning != "stakes":
                raise Unreadable("a roll has no stakes")
            step = Sentence(step.meaning, step.slots | stakes.slots)
        steps.append(step)
    return steps


def _outcomes(step: Sentence, held: _Holding, kinds: set[str]) -> Counter[_Holding]:
    """In how many equally likely ways the step leads to each holding."""
    meaning, slots = step
    count, before = int(slots.get("count", 1)), Counter(held)
    if meaning in _ROLLS:
        rolls = product(range(1, int(slots["sides"]) + 1), repeat=2 if meaning.endswith("of_two") else 1)
        wins = Counter(_ROLLS[meaning](dice, int(slots.get("target", 0)), len(held)) for dice in rolls)
        won, lost = held + ("point",) * count, held[int(slots.get("loss", 0)) :]
        return Counter({won if win else lost: ways for win, ways in wins.items()})
    source = _things(slots["pile"]) if "pile" in slots else held
    draws = Counter(combinations(source, count if meaning in ("remove", "deal", "keep_one") else 1))
    if not draws:
        raise Unreadable("a step draws more than there is")
    outcomes: Counter[_Holding] = Counter()
    for drawn, ways in draws.items():
        others = list(kinds - {drawn[0]})
        added = {
            "remove": [],
            "exchange": others,
            "add_same": [drawn[0]] * count,
            "add_other": others * count,
            "deal": list(drawn),
            "keep_one": [slots["suit"] if slots.get("suit") in drawn else drawn[0]],
        }[meaning]
        after = before + Counter(added) - Counter(drawn if meaning in ("remove", "exchange") else ())
        outcomes[tuple(sorted(after.elements()))] += ways
    return outcomes


def _chance(start: _Holding, steps: list[Sentence], kinds: set[str], claims: list[str]) -> Fraction:
    """The chance that all the claims are true."""
    parsed = [_claim(claim, kinds, len(steps)) for claim in claims]
    chances = {start: Fraction(1)}
    for number, step in enumerate(steps, 1):
        earlier, chances = chances, defaultdict(Fraction)
        for held, chance in earlier.items():
            outcomes = _outcomes(step, held, kinds)
            for after, ways in outcomes.items():
                if all(after.count(claim.kind) in claim.counts for claim in parsed if claim.step == number):
                    chances[after] += chance * Fraction(ways, outcomes.total())
    return sum(chances.values(), Fraction())


def probability(prompt: str, answer: str) -> bool:
    reading = _PHRASES.read(prompt)
    opening, slots = reading.one("urn", "hand", "score", "bare_score")
    if opening == "bare_score":
        reading.one("faces")
    contents = slots.get("contents") or slots.get("hand") or f"{slots['count']} points"
    kinds = {kind.removesuffix("s") for kind in re.findall(r"\d+ (\w+)", contents)}
    start, steps = _things(contents), _steps(reading)
    question, asked = reading.one("ask_chance", "ask_likelier", "rivals")
    if question == "ask_chance":
        given = [asked["given"]] if "given" in asked else []
        both, condition = _chance(start, steps, kinds, [asked["claim"], *given]), _chance(start, steps, kinds, given)
        return condition > 0 and answer == str(both / condition)
    reading.one("ask_likelier", "which_rival")
    first, second = (_chance(start, steps, kinds, [asked[role]]) for role in ("claim", "rival"))
    return first != second and answer == ("A" if first > second else "B")
