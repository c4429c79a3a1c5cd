"""Cheap solvers for the automata tasks."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from difflib import SequenceMatcher
from functools import partial
from itertools import takewhile
from string import ascii_lowercase

from msgspec.structs import replace

from reasoning_core.core.answers import overlap
from reasoning_core.core.probes import Boosting, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.kits.automata.machines import STATE_NAMES, word_key
from reasoning_core.kits.automata.positions import END, PositionAutomaton, automaton, positions_in
from reasoning_core.kits.regex.patterns import Item, parse, shortest
from reasoning_core.tasks.automata import automaton_run, bracket_completion
from reasoning_core.tasks.automata.automaton_run import Run
from reasoning_core.tasks.automata.bracket_completion import Nesting
from reasoning_core.tasks.automata.brackets import CLOSER_OF, CLOSERS, OPENERS, shape_of
from reasoning_core.tasks.automata.relation_steps import Comparison

_FRAGMENTS = (*"(|*+?", ")*", ")+", ")?", "*)", "+)", "?)", "((", "))")


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, first, second, autojunk=False).ratio()


def _grams(text: str, size: int) -> set[str]:
    return {text[start : start + size] for start in range(len(text) - size + 1)}


def _pattern_features(problem: Comparison) -> list[float]:
    first, second = problem.first, problem.second
    gaps = [first.count(fragment) - second.count(fragment) for fragment in _FRAGMENTS]
    letters = [first.count(letter) - second.count(letter) for letter in set(first) if letter.isalpha()]
    likeness = [
        _likeness(re.sub(dropped, "", first), re.sub(dropped, "", second))
        for dropped in (" ", "[a-z]", "[^a-z]", "[^*+?]")
    ]
    sizes = [len(first), len(second), len(first) - len(second), min(letters), max(letters)]
    shared = SequenceMatcher(None, first, second, autojunk=False).find_longest_match().size
    overlaps = [overlap(_grams(first, size), _grams(second, size)) for size in (2, 3)]
    return [problem.question == "containment", *sizes, *gaps, *likeness, shared, *overlaps]


def _forks(item: Item) -> Iterator[tuple[Hashable, list[str]]]:
    """Each choice between two branches that start or end with different letters: what names it, and the branches."""
    if len(item.branches) == 2 and min(map(len, item.branches)) > 1:
        for end in (0, -1):
            by_letter = {branch[end].text: "".join(part.text for part in branch) for branch in item.branches}
            if [len(letter) for letter in by_letter] == [1, 1]:
                name = end, *sorted(by_letter), frozenset(filter(str.isalpha, item.text))
                yield name, [by_letter[letter] for letter in sorted(by_letter)]
    for branch in item.branches:
        for part in branch:
            yield from _forks(part)


def _forks_lean_alike(weight: Callable[[str], int], problem: Comparison) -> str | None:
    """Whether the heavier branch of each fork goes with the same letter in both patterns."""
    if problem.question == "witness":
        return None
    first, second = (
        {name: weight(left) - weight(right) for name, (left, right) in _forks(item)}
        for item in parse(f"({problem.first})({problem.second})")
    )
    return "no" if any(lean * second.get(name, 0) < 0 for name, lean in first.items()) else "yes"


def _loops_less_options(text: str) -> int:
    return text.count("*") + text.count("+") - text.count("?")


def _verdict(problem: Comparison, tried: list[str]) -> str:
    """The answer of one who believes that only these strings could tell the patterns apart."""
    product = problem.product()
    found = [word for word in tried if product.tells_apart(product.after(word))]
    if problem.question == "witness":
        return min(found or tried, key=len)
    return "no" if found else "yes"


def _short_strings(problem: Comparison) -> str:
    visits = takewhile(lambda visit: len(visit.word) <= 5, problem.product().visits())
    return _verdict(problem, [visit.word for visit in visits if visit.word])


def _some_match(item: Item, rng: Rng) -> str:
    count = item.least
    while count < min(item.most, 2) and rng.chance(0.5):
        count += 1
    if not item.branches:
        return item.atom * count
    return "".join(_some_match(part, rng) for _ in range(count) for part in rng.choice(item.branches))


def _blind_tries(count: int, problem: Comparison) -> str:
    rng, items = Rng(problem.first), parse(f"({problem.first})({problem.second})")
    return _verdict(problem, [_some_match(item, rng) for item in items for _ in range(count)])


def _windows(machine: PositionAutomaton, size: int) -> set[tuple[str, ...]]:
    """The runs of `size` letters that a match can hold. Its two ends count as letters."""
    kinds = [name.rstrip("0123456789") for name in machine.names]
    follow = [positions_in(mask) for mask in [machine.start, *machine.follow[1:]]]
    runs: set[tuple[tuple[str, ...], int]] = {((kind,), position) for position, kind in enumerate(kinds)}
    for _ in range(size - 1):
        runs = {((*run, kinds[position]), position) for run, last in runs for position in follow[last]}
    return {run for run, _ in runs}


def _same_windows(size: int, problem: Comparison) -> str | None:
    if problem.question == "witness":
        return None
    first, second = _windows(automaton(problem.first), size), _windows(automaton(problem.second), size)
    return "yes" if (first <= second if problem.question == "containment" else first == second) else "no"


def _shortest_match(problem: Comparison) -> str | None:
    if problem.question != "witness":
        return None
    visits = replace(problem, second=problem.first).product().visits()
    return next(visit.word for visit in visits if visit.states[0] & END)


def _same_least_length(problem: Comparison) -> str | None:
    first, second = parse(f"({problem.first})({problem.second})")
    return None if problem.question == "witness" else "yes" if shortest([first]) == shortest([second]) else "no"


def _disguised_patterns(problem: Comparison, rng: Rng) -> Comparison:
    renaming = str.maketrans(ascii_lowercase, "".join(rng.shuffled(ascii_lowercase)))
    first, second = problem.first.translate(renaming), problem.second.translate(renaming)
    if problem.question != "containment":
        first, second = second, first
    return Comparison(problem.question, first, second)


def _pattern_shape(item: Item) -> str:
    """Without its letters, and in any order of alternatives."""
    branches = sorted("".join(map(_pattern_shape, branch)) for branch in item.branches)
    return f"({'|'.join(branches)}){item.text[len(item.atom) :]}"


REGEX_RELATIONS: Probes[Comparison] = Probes(
    fingerprints={
        "counts and likeness": Boosting(_pattern_features),
        "a shortest match of A": _shortest_match,
        "the branch with more loops": partial(_forks_lean_alike, _loops_less_options),
        "the longer branch": partial(_forks_lean_alike, len),
        "the same least length": _same_least_length,
    },
    weak_solvers={
        "all strings of up to five letters": _short_strings,
        "three random matches of each": partial(_blind_tries, 3),
        "ten random matches of each": partial(_blind_tries, 10),
        "the same neighbouring letters": partial(_same_windows, 2),
        "the same runs of four letters": partial(_same_windows, 4),
    },
    disguised=_disguised_patterns,
    structure=lambda problem: tuple(sorted(map(_pattern_shape, parse(f"({problem.first})({problem.second})")))),
)


def _run_on(part: Callable[[str], str], problem: Run) -> str:
    return automaton_run.solve(replace(problem, word=part(problem.word))).answer


def _never_moving(problem: Run) -> str:
    machine = problem.machine
    stuck = replace(machine, targets=[[machine.start] * len(machine.states) for _ in machine.symbols])
    return automaton_run.solve(replace(problem, machine=stuck)).answer


def _disguised_run(problem: Run, rng: Rng) -> Run:
    machine = problem.machine
    symbols, states = "".join(rng.shuffled(machine.symbols)), "".join(rng.sample(STATE_NAMES, len(machine.states)))
    word = problem.word.translate(str.maketrans(machine.symbols, symbols))
    return replace(problem, machine=replace(machine, states=states, symbols=symbols), word=word)


def _run_structure(problem: Run) -> Hashable:
    """The input and the path through the states, whatever their names."""
    moves = automaton_run.solve(problem).steps
    return problem.question, word_key(problem.word), word_key("".join(move.state for move in moves))


AUTOMATON_RUN: Probes[Run] = Probes(
    fingerprints={
        "no change of state": _never_moving,
        "the symbols sorted": partial(_run_on, lambda w: "".join(sorted(w))),
    },
    weak_solvers={
        "the first four symbols": partial(_run_on, lambda word: word[:4]),
        "the last four symbols": partial(_run_on, lambda word: word[-4:]),
        "all but the first symbol": partial(_run_on, lambda word: word[1:]),
        "all but the last symbol": partial(_run_on, lambda word: word[:-1]),
    },
    disguised=_disguised_run,
    structure=_run_structure,
)


def _closing(openers: list[str]) -> str:
    return " ".join(CLOSER_OF[opener] for opener in reversed(openers))


def _by_counts(earliest: bool, problem: Nesting) -> str | None:
    """Of each kind, the earliest or the latest openers are taken to be those left open."""
    if problem.question != "close":
        return None
    brackets, way = problem.brackets, 1 if earliest else -1
    surplus = Counter({opener: brackets.count(opener) - brackets.count(CLOSER_OF[opener]) for opener in OPENERS})
    left_open = []
    for bracket in brackets[::way]:
        if surplus[bracket]:
            surplus[bracket] -= 1
            left_open.append(bracket)
    return _closing(left_open[::way])


def _closer_at(rank: int, problem: Nesting) -> str | None:
    """One of the closing brackets that follow another."""
    if problem.question != "first_error":
        return None
    places = [found.end() for found in re.finditer(r"(?<=\))\)", shape_of(problem.brackets))]
    return str(places[rank]) if places else None


def _longest_run_end(problem: Nesting) -> str | None:
    if problem.question != "first_error":
        return None
    return str(max(re.finditer(r"\)+", shape_of(problem.brackets)), key=lambda run: len(run[0])).end())


def _near_mismatches(brackets: str, window: int) -> Iterator[int]:
    opened: list[int] = []
    for index, bracket in enumerate(brackets):
        if bracket in OPENERS:
            opened.append(index)
        elif index - (partner := opened.pop()) <= window and CLOSER_OF[brackets[partner]] != bracket:
            yield index + 1


def _short_sighted(problem: Nesting) -> str:
    """Only the pairs within nine places of each other are seen, or the last five instructions."""
    if problem.question == "first_error":
        return str(next(_near_mismatches(problem.brackets, 9), len(problem.brackets)))
    if problem.question == "stack":
        return bracket_completion.solve(
            replace(problem, digits=problem.digits * 2, program=problem.program[-5:])
        ).answer
    brackets = problem.brackets
    for _ in range(3):
        brackets = re.sub(r"\(\)|\[\]|\{\}|<>", "", brackets)
    return _closing([bracket for bracket in brackets if bracket in OPENERS])


def _first_half(problem: Nesting) -> str:
    brackets, program = problem.brackets, problem.program
    half = replace(problem, brackets=brackets[: len(brackets) // 2], program=program[: len(program) // 2])
    return bracket_completion.solve(half).answer


def _disguised_nesting(problem: Nesting, rng: Rng) -> Nesting:
    openers = rng.shuffled(OPENERS)
    renaming = str.maketrans(OPENERS + CLOSERS, "".join(openers + [CLOSER_OF[opener] for opener in openers]))
    return replace(problem, brackets=problem.brackets.translate(renaming), digits="".join(rng.shuffled(problem.digits)))


BRACKET_COMPLETION: Probes[Nesting] = Probes(
    fingerprints={
        "the earliest openers, by counts": partial(_by_counts, True),
        "the latest openers, by counts": partial(_by_counts, False),
        "the first closer after a closer": partial(_closer_at, 0),
        "the last closer after a closer": partial(_closer_at, -1),
        "the end of the longest run of closers": _longest_run_end,
        "the stack unchanged": lambda problem: problem.digits or None,
    },
    weak_solvers={"a short window": _short_sighted, "the first half": _first_half},
    disguised=_disguised_nesting,
    structure=bracket_completion.TASK.split_key,
)
