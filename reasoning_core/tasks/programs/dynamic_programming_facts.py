"""What the four optimisation problems decide of claims in free text: the totals of a choice, and rows of a table."""

import re
from collections.abc import Iterator
from itertools import accumulate

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.kits.statements import END, UNSETTLED, PositionFacts, decided
from reasoning_core.tasks.programs.optimisation import Alignment, Case, Grid, Knapsack, Schedule

_TOTAL = r"(?:\d[\d +*]{1,200}+= )?(?P<total>\d{1,9}+)(?![.,]?\d| ?[-+*/=])"
_CHOICE = re.compile(
    r"(?:^|(?<=: )|(?<=instance, )|(?<=example, )|(?<=^\| ))(?:(?:[Tt]ak|[Cc]hoos|[Pp]ack)(?:e|ing)? )?"
    r"(?:\{|(?!(?i:weights|values|hours|days|sizes|costs|loads))[A-Za-z]{2,20}s #?)"
    r"(?P<items>\d{1,3}(?:(?:, ?|,? and | ?\+ ?)#?\d{1,3})++)\}?(?P<rest>.*)"
)
_ASIDE = re.compile(
    r"[<>≤≥]|, (?!worth|value|for|giving|paying|total)[a-z]++ [a-z]|\b"
    r"(?:than|but|so|vs|plus|with \w++ \d|add\w*+|leav\w++|beat\w*+|which|each|per|while)\b"
)
_WEIGHT = re.compile(rf"\bweigh(?:s|t|ing)?:? (?:= )?{_TOTAL}")
_NUMBERS = re.compile(rf"(?<![\d.]){_TOTAL}")
_ROW = re.compile(r"(?<![^ ])[Rr]ow \d{1,2}(?: (?:is|becomes|gives))?[: ] ?\[?(?P<row>\d{1,6}(?:,? \d{1,6})++)\]?\.?$")
_PATH = re.compile(r"(?<![\d+→] )(?<!\d)\d{1,6}(?:(?: ?\+ ?| ?→ ?)\d{1,6})++")
_JOB = re.compile(
    r"(?<![\d–-])(?P<first>\d{1,3}) ?[-–] ?(?P<last>\d{1,3})(?: \(| (?:pays|is worth) )€?(?P<pay>\d{1,6})"
    r"(?:\)|(?=[.,]?$|, ))"
)


def facts_of(case: Case) -> Facts:
    if isinstance(case, Knapsack):
        return KnapsackFacts(case)
    if isinstance(case, Grid):
        return GridFacts(case)
    return ScheduleFacts(case) if isinstance(case, Schedule) else AlignmentFacts(case)


class KnapsackFacts(PositionFacts):
    def __init__(self, case: Knapsack) -> None:
        self._case = case

    def certainties(self, sentence: str) -> Iterator[Statement]:
        return decided(_CHOICE, "" if UNSETTLED.search(sentence) else sentence, self._adds_up)

    def _adds_up(self, said: re.Match[str]) -> bool | None:
        numbers, rest = list(map(int, re.findall(r"\d++", said["items"]))), _ASIDE.split(said["rest"])[0]
        if len(set(numbers)) < len(numbers) or not all(1 <= one <= len(self._case.items) for one in numbers):
            return None
        items = [self._case.items[number - 1] for number in numbers]
        weight, value = sum(item.weight for item in items), sum(item.value for item in items)
        totals = [int(one["total"]) for one in _NUMBERS.finditer(rest)]
        stated = [total for total in totals if total > self._case.limit and 10 * abs(total - value) <= value]
        # Braces may hold weights in place of numbers, and a total may be each item's own.
        if not stated or any(item.value in totals for item in items):
            return None
        if "{" in said[0] and set(numbers) <= {item.weight for item in self._case.items}:
            return stated[0] == value or None
        weighed = _WEIGHT.search(rest)
        return stated[0] == value and not (weighed and int(weighed["total"]) != weight)


class GridFacts(PositionFacts):
    def __init__(self, case: Grid) -> None:
        self._rows = case.rows
        columns = [list(column) for column in zip(*case.rows, strict=True)]
        self._best = Grid.table(case.rows)
        turned = Grid.table(case.turned().rows)
        self._other = [*case.rows, *columns, *turned, *[row[::-1] for row in turned]]
        self._other += [list(accumulate(row)) for row in case.rows]

    def certainties(self, sentence: str) -> Iterator[Statement]:
        if not UNSETTLED.search(sentence):
            yield from decided(_ROW, sentence, self._is_best)
            yield from decided(_PATH, sentence, self._is_path)

    def _is_best(self, said: re.Match[str]) -> bool | None:
        stated = list(map(int, re.findall(r"\d++", said["row"])))
        if stated in self._best or stated in self._other:
            return stated in self._best or None
        return False if any(len(row) == len(stated) and row[0] == stated[0] for row in self._best[1:]) else None

    def _is_path(self, said: re.Match[str]) -> bool | None:
        cells, rows = list(map(int, re.findall(r"\d++", said[0]))), self._rows
        if (len(cells), cells[0], cells[-1]) != (len(rows) + len(rows[0]) - 1, rows[0][0], rows[-1][-1]):
            return None
        reached = {0}
        for steps, cell in enumerate(cells[1:], 1):
            below = {row + down for row in reached for down in (0, 1)}
            reached = {row for row in below if row < len(rows) and rows[row][steps - row : steps - row + 1] == [cell]}
        return bool(reached)


class ScheduleFacts(PositionFacts):
    def __init__(self, case: Schedule) -> None:
        self._pay = {(job.first, job.last): job.pay for job in case.jobs}
        self._best = {choice.best for choice in case.choices()}

    def certainties(self, sentence: str) -> Iterator[Statement]:
        return decided(_JOB, "" if UNSETTLED.search(sentence) else sentence, self._is_paid)

    def _is_paid(self, said: re.Match[str]) -> bool | None:
        """A number in brackets may also be a running total, or the job's own number."""
        pay, stated = self._pay.get((int(said["first"]), int(said["last"]))), int(said["pay"])
        if pay is None or stated == pay:
            return (pay and True) or None
        return False if stated not in self._best and 3 * abs(stated - pay) <= pay else None


class AlignmentFacts(PositionFacts):
    def __init__(self, case: Alignment) -> None:
        self._case = case
        letter = f"[{''.join(case.scores)}]"
        word = rf"(?<![^ \"'(])(?P<word>{letter}(?:(?:, | |-)?{letter})++)[\"']?"
        self._scored = re.compile(
            rf"(?:^[\"']?|(?<=subsequence )|(?<=: )){word},? (?:scores|scoring|is worth|worth) {_TOTAL}"
        )
        self._common = re.compile(rf"{word} (?:is a common subsequence|(?:appears|occurs) in both(?: strings)?){END}")

    def certainties(self, sentence: str) -> Iterator[Statement]:
        if not UNSETTLED.search(sentence):
            yield from decided(self._scored, sentence, self._has_score)
            yield from decided(self._common, sentence, self._is_common)

    def _has_score(self, said: re.Match[str]) -> bool | None:
        letters = re.sub("[^A-Z]", "", said["word"])
        # A prefix of either string may stand for its best score.
        is_prefix = self._case.first.startswith(letters) or self._case.second.startswith(letters)
        return sum(map(self._case.scores.__getitem__, letters)) == int(said["total"]) or (None if is_prefix else False)

    def _is_common(self, said: re.Match[str]) -> bool | None:
        letters = re.sub("[^A-Z]", "", said["word"])
        found = all(
            all(letter in rest for letter in letters) for rest in map(iter, (self._case.first, self._case.second))
        )
        return found or (None if "," in said["word"] else False)
