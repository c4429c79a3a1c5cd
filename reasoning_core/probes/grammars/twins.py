"""Ways to follow the twins of `parsability` and `continuation` without a full parse."""

import re
from collections import defaultdict

from reasoning_core.engines.earley import Grammar
from reasoning_core.tasks.grammars.continuation import twins_in


def with_one_start(grammar: Grammar) -> Grammar:
    """The grammar with only the first rule of its start symbol."""
    return Grammar({**grammar.rules, grammar.start: grammar.rules[grammar.start][:1]})


def twins_after_skimming(grammar: Grammar, tokens: str) -> list[str]:
    """Where the starts lead if each occurrence of a rule's opening tokens is taken for a use of that rule."""
    twins = twins_in(grammar)
    if not twins:
        return []
    naming_a_twin = re.compile(f"(.*?)([{''.join(twins)}])")
    moves: dict[str, dict[str, str]] = defaultdict(dict)
    for twin in twins:
        for match in filter(None, map(naming_a_twin.match, grammar.rules[twin])):
            moves["".join(filter(str.islower, match[1]))][twin] = match[2]
    starts = list(filter(None, map(naming_a_twin.match, grammar.rules[grammar.start])))
    reached, openings = [start[2] for start in starts], sorted(moves, key=len, reverse=True)
    for opening in re.findall("|".join(openings), tokens[len(starts[0][1]) :]):
        reached = [moves[opening][twin] for twin in reached]
    return reached
