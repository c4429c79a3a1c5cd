"""Probes of `parsability`."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from statistics import fmean

from reasoning_core.core.probes import Boosting, Probes
from reasoning_core.engines.earley import Chart, Grammar
from reasoning_core.probes.grammars.common import bottom_up, disguised, fits, structure
from reasoning_core.probes.grammars.twins import twins_after_skimming, with_one_start
from reasoning_core.tasks.grammars.language import Sentence
from reasoning_core.tasks.grammars.parsability import BY_PARSES

_KINDS_OF_RULE: tuple[Callable[[str, str], bool], ...] = (
    lambda head, body: body[:1].isupper() and body[-1:].isupper(),
    lambda head, body: body.startswith(head),
    lambda head, body: body.endswith(head),
    lambda head, body: body[:1].islower() and body[-1:].islower(),
    lambda head, body: sum(map(str.isupper, body)) > 1,
)


def _windows(tokens: str, width: int) -> set[str]:
    return {tokens[start : start + width] for start in range(max(1, len(tokens) - width + 1))}


def _misfits(grammar: Grammar, tokens: str, width: int) -> int:
    return sum(not fits(grammar, window) for window in _windows(tokens, width))


def _repeats(tokens: str) -> float:
    return sum(one == other for one, other in pairwise(tokens)) / len(tokens)


def _neighbours_then_repeats(problem: Sentence) -> str:
    grammar, tokens = problem.language().grammar, problem.symbols()
    if _misfits(grammar, tokens, 2) or not Chart(grammar, tokens[0]).tokens_read:
        return "unparsable"
    return "ambiguous" if _repeats(tokens) > 1 / len(grammar.terminals) else "unambiguous"


def _unused_token(problem: Sentence) -> str:
    return "unambiguous" if set(problem.symbols()) < set(problem.language().grammar.terminals) else "ambiguous"


def _features(problem: Sentence) -> list[float]:
    """Short windows, counts of tokens, and how the nonterminals near the start relate to the string's tokens."""
    grammar, tokens = problem.language().grammar, problem.symbols()
    rules, size = [(head, body) for head, bodies in grammar.rules.items() for body in bodies], len(tokens)
    uses, counts = Counter("".join(body for _, body in rules)), Counter(tokens)
    features = [
        _misfits(grammar, tokens, 3),
        _misfits(grammar, tokens, 4),
        Chart(grammar, tokens[:3]).tokens_read,
        size,
        len(counts) / len(grammar.terminals),
        max(counts.values()) / size,
        _repeats(tokens),
        len(_windows(tokens, 2)) / size,
        len(_windows(tokens, 3)) / size,
        fmean(uses[token] for token in tokens) / fmean(uses[token] for token in grammar.terminals),
        sum(head in body for head, body in rules),
    ]
    for is_of_kind in _KINDS_OF_RULE:
        bodies = [body for head, body in rules if is_of_kind(head, body) and body != body.upper()]
        room = [min(counts[symbol] for symbol in body if symbol.islower()) for body in bodies]
        features += [max(room, default=-1), sum(room) / size]
    reached = [grammar.start]
    for _ in range(3):
        reached = [symbol for head in reached for symbol in "".join(grammar.rules[head]) if symbol.isupper()]
        endings = [body for head in reached for body in grammar.rules[head] if len(body) == 1]
        features += [len(set(reached)), len(set(endings)), sum(counts[body] for body in endings) / size]
        features += [endings.count(tokens[place]) for place in (size // 2, -2, -1)]
    return features


def _windows_of_eight(problem: Sentence) -> str:
    return "unparsable" if _misfits(problem.language().grammar, problem.symbols(), 8) else "ambiguous"


def _each_half(problem: Sentence) -> str:
    """Read the first half from the left and the second from the right."""
    grammar, tokens = problem.language().grammar, problem.symbols()
    mirror = Grammar({head: [body[::-1] for body in bodies] for head, bodies in grammar.rules.items()})
    half = (len(tokens) + 1) // 2
    read = Chart(grammar, tokens[:half]).tokens_read, Chart(mirror, tokens[::-1][:half]).tokens_read
    return "unparsable" if min(read) < half else "ambiguous"


def _greedy(problem: Sentence) -> str:
    grammar = problem.language().grammar
    left = bottom_up(grammar, problem.symbols(), looks_ahead=True)
    return "ambiguous" if [branch.symbol for branch in left] == [grammar.start] else "unparsable"


def _one_start(problem: Sentence) -> str:
    grammar = with_one_start(problem.language().grammar)
    return "ambiguous" if Chart(grammar, problem.symbols()).accepts() else "unparsable"


def _one_ending(problem: Sentence) -> str:
    """Let only one of the nonterminals that have the same single token as a rule keep it."""
    grammar = problem.language().grammar
    owners = {body: head for head, bodies in grammar.rules.items() for body in bodies if len(body) == 1}
    rules = {
        head: [body for body in bodies if owners.get(body, head) == head] for head, bodies in grammar.rules.items()
    }
    return "ambiguous" if Chart(Grammar(rules), problem.symbols()).accepts() else "unparsable"


def _sides_skipped(problem: Sentence) -> str:
    grammar, tokens = problem.language().grammar, problem.symbols()
    reached = twins_after_skimming(grammar, tokens)
    return BY_PARSES[min(2, sum(not set(grammar.rules[twin]).isdisjoint(tokens[-2:]) for twin in reached))]


PROBES = Probes[Sentence](
    fingerprints={
        "illegal neighbours, then repeated tokens": _neighbours_then_repeats,
        "an unused token": _unused_token,
        "boosting on windows of four and counts": Boosting(_features),
    },
    weak_solvers={
        "windows of eight": _windows_of_eight,
        "each half alone": _each_half,
        "greedy reduction": _greedy,
        "one rule of the start symbol": _one_start,
        "one rule for the ending": _one_ending,
        "opening tokens only, the sides skipped": _sides_skipped,
    },
    disguised=disguised,
    structure=structure,
)
