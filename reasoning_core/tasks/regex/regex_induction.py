"""Write a short pattern that tells two lists of strings apart."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from reasoning_core.core.claims import Facts
from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.kinds import Kind
from reasoning_core.core.task import Judgement, Search, Solved, Spec, Task
from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.regex.facts import PatternFacts
from reasoning_core.kits.regex.matching import matcher
from reasoning_core.kits.regex.patterns import Item
from reasoning_core.tasks.regex.blind_patterns import BLIND_PATTERNS, Examples, balanced_accuracy
from reasoning_core.tasks.regex.examples import draw_column, draw_items, draw_near_misses
from reasoning_core.tasks.regex.fields import PrintableLine
from reasoning_core.tasks.regex.regex_induction_search import search
from reasoning_core.tasks.regex.regex_induction_steps import STEPS, Cover, Failure, Join, Split

PHRASES = read_phrases(__file__)
# A list of the positives is at least this many times as long as the limit, so that trimming it does not help.
LISTING_MARGIN = 1.25


class _Hidden(Struct):
    items: Sequence[Item]
    columns: list[list[str]]
    splits: dict[str, tuple[str, ...]]


def _draw_hidden(draw: Draw, delimited: bool, size: int) -> _Hidden:
    items = draw_items(draw, draw.whole(3 + draw.level), delimited)
    # Few pieces repeat more often, as short strings could be told apart by fragments that fit in the limit.
    spare = max(2, draw.whole(5 - draw.level))
    columns = [draw_column(draw.random, item, size, spare) for item in items]
    return _Hidden(items, columns, {"".join(parts): parts for parts in zip(*columns, strict=True)})


def _key(positives: Sequence[str]) -> str:
    """Their lengths, which no renaming or reordering changes."""
    return str(sorted(map(len, positives)))


@lru_cache(maxsize=64)
def _best_blind(examples: Examples) -> float:
    return max(balanced_accuracy(examples, guess(examples)) for guess in BLIND_PATTERNS.values())


class SeparatingPattern(PrintableLine):
    def read(self, problem: Examples, text: str) -> str:
        pattern = super().read(problem, text)
        if len(pattern) <= problem.limit:
            matcher(pattern)  # A pattern that RE2 refuses is unreadable.
        return pattern

    def judge(self, problem: Examples, answer: str, reference: str) -> Judgement:
        accuracy = balanced_accuracy(problem, answer)
        return Judgement(True) if accuracy == 1 else Judgement(False, accuracy, _best_blind(problem))


class RegexInduction(Task[Examples, str, Kind]):
    spec = Spec(
        name="regex_induction",
        version=2,
        golden="94670b9d4555988c",
        summary="Write a short regular expression that matches some strings and not their near misses.",
        level_changes="A hidden pattern with more pieces, and more strings on each side.",
        grading=(
            "Any RE2 pattern within the limit that separates the lists is correct. Partial credit is its balanced "
            "accuracy, above that of patterns made from the strings' surface."
        ),
        trace_shows="That the pattern fits the limit and separates the lists, string by string; not how it was found.",
        auditor="reasoning_core.audit.regex:regex_induction",
        audited_by="RE2",
        probes="reasoning_core.probes.regex.induction:PROBES",
        variants=("delimited", "undelimited"),
    )
    problem_type = Examples
    answer_type = SeparatingPattern()
    trace_rules = STEPS

    def sample(self, draw: Draw) -> Solved[Examples, Kind]:
        delimited, size = draw.pick("delimited", "undelimited") == "delimited", draw.whole(5 + 3 * draw.level)
        hidden = draw.in_split(lambda: _draw_hidden(draw, delimited, size), lambda made: _key([*made.splits]))
        pieces = [item.text for item in hidden.items]
        pattern, positives = "".join(pieces), tuple(hidden.splits)
        limit = len(pattern) + draw.below(3)
        if len(positives) < size:
            raise Reject("the positives repeat")
        if len("|".join(positives)) < LISTING_MARGIN * limit:
            raise Reject("a list of the positives is nearly within the limit")
        misses = draw_near_misses(draw.random, hidden.items, hidden.splits)
        negatives = tuple(draw.shuffled(list(misses)))
        steps: list[Kind] = [Split(text, parts) for text, parts in hidden.splits.items()]
        for piece, column in zip(pieces, hidden.columns, strict=True):
            steps.append(Cover(piece, list(dict.fromkeys(column))))
        joined = (len(steps),)
        steps.append(Join(pieces, len(pattern), cites=tuple(range(len(steps)))))
        for text in negatives:
            if (passed := misses[text]) < len(pieces):
                steps.append(Failure(text, passed + 1, pieces[passed], cites=joined))
            else:
                steps.append(Failure(text, cites=joined))
        # The failures only test the finished pattern, so they add nothing to the depth.
        return Solved(Examples(positives, negatives, limit), pattern, steps, joined)

    def search(self, problem: Examples) -> Search:
        return search(problem)

    def facts(self, problem: Examples) -> Facts:
        return PatternFacts("", problem.positives + problem.negatives, problem.positives)

    def split_key(self, problem: Examples) -> str:
        return _key(problem.positives)

    def variants_of(self, problem: Examples) -> tuple[str]:
        return ("undelimited" if problem.positives[0].isalnum() else "delimited",)

    def word(self, problem: Examples, say: Say) -> str:
        return say(
            PHRASES["induction"],
            task=say(PHRASES["write_pattern"], limit=problem.limit),
            positives='", "'.join(problem.positives),
            negatives='", "'.join(problem.negatives),
            syntax=say(PHRASES["re2_syntax"]),
            reply=say(PHRASES["only_pattern"]),
        )


TASK = RegexInduction()
