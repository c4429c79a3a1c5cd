"""Probes of `regex_following`."""

import re
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from itertools import combinations, product
from string import ascii_lowercase

from reasoning_core.core.probes import Probes
from reasoning_core.core.rng import Rng
from reasoning_core.kits.regex.matching import matcher
from reasoning_core.kits.regex.patterns import UNBOUNDED, Item, parse, shortest
from reasoning_core.tasks.regex.length_search import Request

SPARE_REPEATS = 3
BLIND_TRIES = 10
MODULI = range(4, 17)

Options = Sequence[str]


@lru_cache(maxsize=4096)
def _member(atom: str) -> str:
    return next(filter(re.compile(atom).fullmatch, map(chr, range(126, 31, -1))))


def _joined(options: Sequence[Options]) -> list[str]:
    """One concatenation of each possible length."""
    texts = [""]
    for some in options:
        texts = list({len(text) + len(more): text + more for text in texts for more in some}.values())
    return texts


def _matches(item: Item) -> Options:
    """One match of each length, from the shortest to the longest."""
    units = [text for branch in item.branches for text in _joined(list(map(_matches, branch)))] or [_member(item.atom)]
    counts = range(item.least, min(item.most, item.least + SPARE_REPEATS) + 1)
    return sorted({len(text): text for count in counts for text in _joined([units] * count)}.values(), key=len)


@lru_cache(maxsize=4096)
def _options(problem: Request) -> list[Options]:
    return list(map(_matches, parse(problem.pattern)))


def _least_match(problem: Request) -> str:
    return "".join(options[0] for options in _options(problem))


def _padded_least_match(problem: Request) -> str:
    least = _least_match(problem)
    return least.ljust(problem.length, least[-1:] or "a")


def _first_branches(items: Sequence[Item]) -> str:
    units = (_first_branches(item.branches[0]) if item.branches else _member(item.atom) for item in items)
    return "".join(unit * max(item.least, 1) for item, unit in zip(items, units, strict=True))


def _letters_and_digits(problem: Request) -> str:
    letters = re.sub(r"\{.*?\}|\\.|\W", "", problem.pattern) or "a"
    return (letters * problem.length)[: problem.length]


def _one_class_stretched(problem: Request) -> str:
    items = parse(problem.pattern)
    slack, parts = problem.length - shortest(items), [options[0] for options in _options(problem)]
    for place, item in enumerate(items):
        if not item.branches and item.most - item.least >= slack:
            parts[place] += _member(item.atom) * slack
            break
    return "".join(parts)


def _repaired(problem: Request, parts: Sequence[str], changes: int = 1) -> str:
    """The parts, with at most that many of them changed if that gives the length."""
    missing, options = problem.length - sum(map(len, parts)), _options(problem)
    free = [place for place, some in enumerate(options) if some[1:]]
    for places in combinations(free, min(changes, len(free))):
        wanted = missing + sum(len(parts[place]) for place in places)
        for new in product(*[options[place] for place in places]):
            if sum(map(len, new)) == wanted:
                changed = dict(zip(places, new, strict=True))
                return "".join(changed.get(place, part) for place, part in enumerate(parts))
    return "".join(parts)


def _greedy(priority: Callable[[Options], int], changes: int = 1) -> Callable[[Request], str]:
    """Items take turns to use as much of the slack as they can, and then `changes` of them may change their minds."""

    def solve(problem: Request) -> str:
        options = _options(problem)
        parts = [some[0] for some in options]
        for place in sorted(range(len(parts)), key=lambda place: priority(options[place])):
            room = problem.length - sum(map(len, parts)) + len(parts[place])
            parts[place] = max((option for option in options[place] if len(option) <= room), key=len)
        return _repaired(problem, parts, changes)

    return solve


def _step(options: Options) -> int:
    return len(options[1]) - len(options[0]) if options[1:] else 0


def _by_remainder(problem: Request) -> str:
    """Supposes that the commonest remainder of the steps, under some modulus, tells the long options from the short.

    The modulus is the one that puts the most steps at 0, r or -r. Steps at 0 then make up the length.
    """
    options = _options(problem)
    steps = [step for step in map(_step, options) if step]
    modulus, remainder = max(
        ((modulus, remainder) for modulus in MODULI for remainder in range(1, (modulus + 1) // 2)),
        key=lambda pair: (sum(step % pair[0] in (0, pair[1], pair[0] - pair[1]) for step in steps), pair[0]),
    )
    for long in (remainder, modulus - remainder):
        kept = [some if _step(some) % modulus == 0 else [some[_step(some) % modulus == long]] for some in options]
        for text in _joined(kept):
            if len(text) == problem.length:
                return text
    return ""


def _blind_tries(problem: Request) -> str:
    rng = Rng(problem.pattern)
    tries = ("".join(map(rng.choice, _options(problem))) for _ in range(BLIND_TRIES))
    return next(filter(lambda text: len(text) == problem.length and matcher(problem.pattern).matches(text), tries), "")


def _rewritten(items: Sequence[Item], letters: dict[int, int], rng: Rng) -> str:
    texts = []
    for item in rng.shuffled(items):
        if item.branches:
            atom = f"({'|'.join(_rewritten(branch, letters, rng) for branch in rng.shuffled(item.branches))})"
        else:
            atom = item.atom.translate(letters) if item.members else item.atom
        texts.append(atom + item.text.removeprefix(item.atom))
    return "".join(texts)


def _disguised(problem: Request, rng: Rng) -> Request:
    letters = str.maketrans(ascii_lowercase, "".join(rng.shuffled(ascii_lowercase)))
    return Request(_rewritten(parse(problem.pattern), letters, rng), problem.length)


def _skeleton(items: Sequence[Item]) -> str:
    """How groups nest, which of them repeat, and whether each branch has literals, classes or both."""
    shapes = {"literal" if item.word else "class" for item in items if not item.branches}
    groups = [
        f"({'|'.join(sorted(map(_skeleton, item.branches)))}){item.least == item.most}{item.most == UNBOUNDED}"
        for item in items
        if item.branches
    ]
    return " ".join(sorted([*shapes, *groups]))


def _structure(problem: Request) -> Hashable:
    return _skeleton(parse(problem.pattern))


PROBES = Probes[Request](
    fingerprints={
        "the pattern itself": lambda problem: problem.pattern[: problem.length],
        "the pattern's letters and digits": _letters_and_digits,
        "one letter, repeated": lambda problem: "a" * problem.length,
        "one digit, repeated": lambda problem: "1" * problem.length,
        "the shortest match": _least_match,
        "the shortest match, padded": _padded_least_match,
        "the longest match": lambda problem: "".join(options[-1] for options in _options(problem)),
        "every first branch": lambda problem: _first_branches(parse(problem.pattern)),
        "all the slack in one class": _one_class_stretched,
    },
    weak_solvers={
        "all the slack in one group": lambda problem: _repaired(problem, [some[0] for some in _options(problem)]),
        "greedy from the left": _greedy(lambda options: 0),
        "greedy, large steps first": _greedy(lambda options: -_step(options)),
        "greedy, small steps first": _greedy(_step),
        "greedy from the left, then two changes": _greedy(lambda options: 0, changes=2),
        "greedy, large steps first, then two changes": _greedy(lambda options: -_step(options), changes=2),
        "the steps' remainders under one modulus": _by_remainder,
        "ten blind tries": _blind_tries,
    },
    disguised=_disguised,
    structure=_structure,
)
