"""Probes of `grammar_generation`."""

from itertools import chain, takewhile

from reasoning_core.core.probes import Probes
from reasoning_core.core.rng import Rng
from reasoning_core.engines.earley import END, Chart
from reasoning_core.probes.grammars.common import renamed, structure_of
from reasoning_core.tasks.grammars.language import FREE, Request
from reasoning_core.tasks.grammars.sampling import Sentences


def _gaps_filled(problem: Request) -> str:
    language, filled = problem.language(), problem.symbols()
    for name, count in problem.required.items():
        token = language.encode(name)
        filled = filled.replace(FREE, token, max(0, count - filled.count(token)))
    bodies = "".join(map("".join, language.grammar.rules.values()))
    return language.spell(filled.replace(FREE, max(language.grammar.terminals, key=bodies.count)))


def _blind_derivations(problem: Request, tries: int) -> str:
    """The first of some random strings of the right length that happens to meet the constraints."""
    language = problem.language()
    sentences = Sentences(language.grammar, Rng(problem.grammar))
    strings = [sentences.near(problem.length) for _ in range(tries)]
    return language.spell(next(filter(problem.allows, strings), strings[0]))


def _overwritten(problem: Request) -> str:
    """A random string of the right length, with the fixed tokens written over it."""
    language = problem.language()
    tokens = Sentences(language.grammar, Rng(problem.grammar)).near(problem.length)
    pairs = zip(tokens, problem.symbols(), strict=False)
    return language.spell("".join(token if fixed == FREE else fixed for token, fixed in pairs))


def _left_to_right(problem: Request) -> str:
    """Write any token that can come next: the fixed one, or one that lets the next fixed one follow, or one owed."""
    language, pattern, tokens = problem.language(), problem.symbols(), ""
    grammar, rng = language.grammar, Rng(problem.grammar)
    required = {language.encode(name): count for name, count in problem.required.items()}

    def merit(token: str) -> tuple[bool, bool]:
        after = Chart(grammar, tokens + token).next_tokens(len(tokens) + 1)
        wanted = (pattern + END)[len(tokens) + 1]
        return after != END if wanted == FREE else wanted in after, tokens.count(token) < required.get(token, 0)

    for fixed in pattern:
        options = [token for token in Chart(grammar, tokens).next_tokens(len(tokens)) if fixed in (FREE, token)]
        if not (options := [token for token in options if token != END]):
            break
        tokens += max(rng.shuffled(options), key=merit)
    return language.spell(tokens)


def _leftmost(problem: Request) -> str:
    """Expand the leftmost nonterminal by a rule that suits the next fixed tokens and the length, and never go back."""
    language, pattern = problem.language(), problem.symbols()
    grammar, rng = language.grammar, Rng(problem.grammar)

    def merit(form: str) -> tuple[bool, bool, bool]:
        least, done = sum(grammar.shortest.get(symbol, 1) for symbol in form), form == form.lower()
        ends = [zip(pattern[::way], takewhile(str.islower, form[::way]), strict=False) for way in (1, -1)]
        agreeing = [(fixed, token) for fixed, token in chain(*ends) if fixed != FREE]
        fits = least == len(pattern) if done else least <= len(pattern)
        return fits, all(fixed == token for fixed, token in agreeing), done

    form = grammar.start
    for _ in range(4 * len(pattern)):
        if not (head := next(filter(str.isupper, form), "")):
            break
        form = max([form.replace(head, body, 1) for body in rng.shuffled(grammar.rules[head])], key=merit)
    return language.spell(form)


def _disguised(problem: Request, rng: Rng) -> Request:
    grammar, names = renamed(problem, rng)
    placed = {position: names[name] for position, name in rng.shuffled(list(problem.placed.items()))}
    required = {names[name]: count for name, count in rng.shuffled(list(problem.required.items()))}
    return Request(grammar, problem.length, placed, required)


PROBES = Probes[Request](
    fingerprints={
        "gaps filled with one token": _gaps_filled,
        "any derivation of that length": lambda problem: _blind_derivations(problem, 1),
        "any derivation, with the fixed tokens written over it": _overwritten,
    },
    weak_solvers={
        "twenty blind derivations": lambda problem: _blind_derivations(problem, 20),
        "leftmost derivation, no going back": _leftmost,
        "left to right, one token ahead": _left_to_right,
    },
    disguised=_disguised,
    structure=lambda problem: structure_of(problem, problem.symbols().replace(FREE, "")),
)
