"""Probes of `continuation`."""

from collections.abc import Callable

from reasoning_core.core.probes import Probes
from reasoning_core.core.rng import Rng
from reasoning_core.engines.earley import Chart, Grammar
from reasoning_core.probes.grammars.common import disguised, structure
from reasoning_core.probes.grammars.twins import twins_after_skimming, with_one_start
from reasoning_core.tasks.grammars.continuation import after_window, blind_sets, twins_in
from reasoning_core.tasks.grammars.language import Sentence

Guess = Callable[[Sentence], str | None]
_SETS = (
    "all tokens",
    "all tokens and the end",
    "the first tokens",
    "all that starts any twin",
    "all that follows the last token",
)


def _blind_set(name: str) -> Guess:
    return lambda problem: problem.language().listed(blind_sets(problem)[name])


def _firsts(grammar: Grammar, twins: list[str]) -> set[str]:
    return set("".join(grammar.tokens_awaited(grammar.opening(twin)) for twin in twins))


def _random_twins(problem: Sentence, count: int) -> list[str]:
    return Rng(problem.tokens).shuffled(twins_in(problem.language().grammar))[:count]


def _some_twins(count: int) -> Guess:
    def guess(problem: Sentence) -> str:
        language = problem.language()
        return language.listed("".join(_firsts(language.grammar, _random_twins(problem, count))))

    return guess


def _what_followed_before(problem: Sentence) -> str:
    tokens = problem.symbols()
    return problem.language().listed(
        "".join({one for place, one in enumerate(tokens[1:]) if tokens[place] == tokens[-1]})
    )


def _window(width: Callable[[str], int]) -> Guess:
    def guess(problem: Sentence) -> str | None:
        language, tokens = problem.language(), problem.symbols()
        last = tokens[-width(tokens) :]
        return language.listed(after_window(language.grammar, last)) if last != tokens else None

    return guess


def _after(grammar: Grammar, prefix: str) -> str:
    chart = Chart(grammar, prefix)
    return chart.next_tokens(len(prefix)) if chart.tokens_read == len(prefix) else ""


def _middle_dropped(problem: Sentence) -> str:
    """Read the first token or two and the longest tail, up to half of the prefix, that can follow them."""
    language, tokens = problem.language(), problem.symbols()
    shortened = [tokens[:head] + tokens[-tail:] for tail in range(len(tokens) // 2, 0, -1) for head in (0, 1, 2)]
    answers = (_after(language.grammar, prefix) for prefix in shortened if len(prefix) < len(tokens))
    return language.listed(next(filter(None, answers), ""))


def _one_start(problem: Sentence) -> str:
    """Read the prefix under one rule of the start symbol, and guess two more twins."""
    language = problem.language()
    found = _after(with_one_start(language.grammar), problem.symbols())
    return language.listed("".join(_firsts(language.grammar, _random_twins(problem, 2)).union(found)))


def _sides_skipped(problem: Sentence) -> str:
    language = problem.language()
    reached = twins_after_skimming(language.grammar, problem.symbols())
    return language.listed("".join(_firsts(language.grammar, reached)))


PROBES = Probes[Sentence](
    fingerprints={
        **{name: _blind_set(name) for name in _SETS},
        **{f"all that starts {count} random twins": _some_twins(count) for count in (3, 4, 5)},
        "the last token again": lambda problem: problem.tokens.split()[-1],
        "what followed the last token before": _what_followed_before,
    },
    weak_solvers={
        "the last five tokens": _window(lambda tokens: 5),
        "the last three quarters": _window(lambda tokens: 3 * len(tokens) // 4),
        "the middle dropped": _middle_dropped,
        "one rule of the start symbol": _one_start,
        "opening tokens only, the sides skipped": _sides_skipped,
    },
    disguised=disguised,
    structure=structure,
)
