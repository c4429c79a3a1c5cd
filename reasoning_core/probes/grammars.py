"""Probes of the grammar tasks."""

from collections.abc import Callable
from itertools import pairwise

from reasoning_core.core.probes import Probes
from reasoning_core.core.rng import Rng
from reasoning_core.engines.earley import END
from reasoning_core.tasks.grammars.continuation import blind_sets
from reasoning_core.tasks.grammars.grammar_generation import Request
from reasoning_core.tasks.grammars.language import FREE, Sentence
from reasoning_core.tasks.grammars.parsability import neighbours
from reasoning_core.tasks.grammars.parsing import blind_trees
from reasoning_core.tasks.grammars.sampling import Sentences


def _neighbours_then_repeats(problem: Sentence) -> str:
    grammar, tokens = problem.language().grammar, problem.symbols()
    if not neighbours(grammar).issuperset(pairwise(END + tokens + END)):
        return "unparsable"
    repeats = sum(one == other for one, other in pairwise(tokens)) / len(tokens)
    return "ambiguous" if repeats > 1 / len(grammar.terminals) else "unambiguous"


def _unused_token(problem: Sentence) -> str:
    return "unambiguous" if set(problem.symbols()) < set(problem.language().grammar.terminals) else "ambiguous"


def _blind_tree(name: str) -> Callable[[Sentence], str]:
    return lambda problem: blind_trees(problem)[name]


def _blind_set(name: str) -> Callable[[Sentence], str]:
    return lambda problem: problem.language().listed(blind_sets(problem)[name])


def _gaps_filled(problem: Request) -> str:
    language, filled = problem.language(), problem.symbols()
    for name, count in problem.required.items():
        token = language.encode(name)
        filled = filled.replace(FREE, token, max(0, count - filled.count(token)))
    bodies = "".join(map("".join, language.grammar.rules.values()))
    return language.spell(filled.replace(FREE, max(language.grammar.terminals, key=bodies.count)))


def _any_derivation(problem: Request) -> str:
    language = problem.language()
    return language.spell(Sentences(language.grammar, Rng(problem.symbols())).near(problem.length))


_TREES = ("flat", "flat, with tagged tokens", "right-branching", "left-branching")
_SETS = ("all tokens", "all tokens and the end", "the first tokens", "all that follows the last token")

PARSABILITY = Probes[Sentence](
    fingerprints={
        "illegal neighbours, then repeated tokens": _neighbours_then_repeats,
        "an unused token": _unused_token,
    }
)
PARSING = Probes[Sentence](fingerprints={name: _blind_tree(name) for name in _TREES})
CONTINUATION = Probes[Sentence](
    fingerprints={name: _blind_set(name) for name in _SETS}
    | {"the last token again": lambda problem: problem.tokens.split()[-1]}
)
GRAMMAR_GENERATION = Probes[Request](
    fingerprints={"gaps filled with one token": _gaps_filled, "any derivation of that length": _any_derivation}
)
