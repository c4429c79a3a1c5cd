"""Probes of the theorem tasks."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import combinations, pairwise, permutations, product
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from reasoning_core.core.probes import Boosting, Learner, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.theorems.clause_text import SHOWN_VARIABLES, Signature
from reasoning_core.tasks.theorems.clauses import subsumes
from reasoning_core.tasks.theorems.derivation import SideParents, child_of
from reasoning_core.tasks.theorems.disguises import Disguise
from reasoning_core.tasks.theorems.finite_algebra import Structure
from reasoning_core.tasks.theorems.model_search import Finder
from reasoning_core.tasks.theorems.parent_lists import GUESSERS, Guesser, Pair, Parents, guessed, pair, routes, written
from reasoning_core.tasks.theorems.problems import Conjecture, ShuffledProof
from reasoning_core.tasks.theorems.shapes import loose_shape, shape
from reasoning_core.tasks.theorems.theories import Parent

_NAME = re.compile(r"[a-z]\w*")
_VARIABLE = re.compile("[A-Z]")
_SIGNED = re.compile(r"~?[p-t]\d?")
_PAIR = re.compile(r"(?=(\b[a-z]\w*\([a-z]\w*))")
_TOKEN = re.compile(r"~?\w+|!=|\S")
_LEARNT_PROOFS = 150
_WRONG_PAIRS_LEARNT = 12
_BLIND_TRIES = 30
_INFERENCES_TRIED = 60

Path = tuple[tuple[str, int], ...]


class Bags(NamedTuple):
    """Ways to see a clause as a bag of fragments."""

    symbols: Counter[Any]
    runs_of_three: Counter[Any]
    runs_of_five: Counter[Any]
    nestings: Counter[Any]
    """Each symbol with the symbol and argument above it."""
    wires: Counter[Any]
    """Each pair of places that hold the same variable."""
    long_wires: Counter[Any]
    """The same, with each place as its whole path."""


@lru_cache(maxsize=256)
def _bags(clause: str) -> Bags:
    above, nestings, places = [("", 0)], Counter[Any](), defaultdict(list)
    tokens = _TOKEN.findall(clause)
    for at, token in enumerate(tokens):
        if token == "(":
            above.append((tokens[at - 1], 0))
        elif token == ",":
            above[-1] = (above[-1][0], above[-1][1] + 1)
        elif token == ")":
            above.pop()
        elif token.isupper():
            places[token].append(tuple(above))
        else:
            nestings[above[-1], token] += 1
    plain = ["V" if token.isupper() else token for token in tokens]
    threes, fives = (Counter(zip(*[plain[start:] for start in range(n)], strict=False)) for n in (3, 5))
    paths = [two for found in places.values() for two in combinations(sorted(found), 2)]
    wires = Counter(frozenset((one[-1], other[-1])) for one, other in paths)
    symbols = Counter(token for token in plain if token not in "V(),|")
    return Bags(symbols, threes, fives, nestings, wires, Counter(paths))


def _sizes(clause: str) -> list[int]:
    return [len(clause), *map(clause.count, "|=~"), len(set(_VARIABLE.findall(clause)))]


def _all_in_premises(pattern: re.Pattern[str], problem: Conjecture) -> str:
    return str(set(pattern.findall(problem.conjecture)) <= set(pattern.findall("\n".join(problem.premises))))


def _all_in_one_premise(problem: Conjecture) -> str:
    symbols = set(_NAME.findall(problem.conjecture))
    return str(any(symbols <= set(_NAME.findall(premise)) for premise in problem.premises))


def _shared_fragments(problem: Conjecture) -> list[float]:
    features: list[float] = [*_sizes(problem.conjecture), *map(sum, zip(*map(_sizes, problem.premises), strict=True))]
    for wanted, *offered in zip(_bags(problem.conjecture), *map(_bags, problem.premises), strict=True):
        goal, premises = wanted.keys(), [bag.keys() for bag in offered]
        missing = len(set(goal).difference(*premises))
        inside = sorted(len(goal & premise) / (len(premise) or 1) for premise in premises)
        features += [missing, missing / (len(goal) or 1), inside[0], inside[-2], inside[-1], fmean(inside)]
        features.append(max(len(goal & premise) / (len(goal | premise) or 1) for premise in premises))
    return features


def _remembered(learnt: Sequence[Conjecture], labels: Sequence[str], problems: Sequence[Conjecture]) -> list[str]:
    """Each premise votes for the label that its shape has had more often."""
    votes = Counter[str]()
    for problem, label in zip(learnt, labels, strict=True):
        for premise in problem.premises:
            votes[shape(premise)] += 1 if label == "True" else -1
    seen = Counter(shape(premise) for problem in learnt for premise in problem.premises)
    return [str(sum(votes[one] / (seen[one] + 2) for one in map(shape, new.premises)) > 0) for new in problems]


def _pairings(problem: Conjecture) -> dict[str, int]:
    """Each premise's shape, alone and with each fragment of the conjecture, whose symbols are named as it has them."""
    found = {}
    for premise in problem.premises:
        names = {name: f"n{number}" for number, name in enumerate(dict.fromkeys(_NAME.findall(premise)))}
        found[outline := shape(premise)] = 1
        if not names.keys().isdisjoint(_NAME.findall(problem.conjecture)):
            bags = _bags(_NAME.sub(partial(_named, names), problem.conjecture))
            fragments = [*bags.nestings, *map(sorted, bags.wires), *bags.long_wires]
            found |= {f"{outline}{fragment}": 1 for fragment in fragments}
    return found


def _named(names: dict[str, str], match: re.Match[str]) -> str:
    return names.get(match[0], "other")


def _remembered_pairings(learnt: Sequence[Conjecture], labels: Sequence[str], new: Sequence[Conjecture]) -> list[str]:
    model = make_pipeline(FeatureHasher(1 << 18), LogisticRegression(C=0.3, solver="liblinear", random_state=0))
    return list(map(str, model.fit(map(_pairings, learnt), labels).predict(map(_pairings, new))))


def _short_proof(problem: Conjecture) -> str:
    """Breadth first from the premises, for a few inferences."""
    *known, goal = Signature([*problem.premises, problem.conjecture]).clauses
    sides = SideParents(list(map(Parent, known)))
    limit = len(known) + _INFERENCES_TRIED
    for clause in known:
        if subsumes(clause, goal):
            return "True"
        if len(known) < limit:
            children = dict.fromkeys(child_of(fit.plug, fit.socket) for fit in sides.fits(clause))
            known.extend([child for child in children if child and child not in known])
    return "False"


def _blind_countermodel(problem: Conjecture) -> str:
    signature, rng = Signature([*problem.premises, problem.conjecture]), Rng(problem.conjecture)
    *premises, goal = signature.clauses
    for _ in range(_BLIND_TRIES):
        tables = {name: bytes([rng.below(2) for _ in range(2**arity)]) for name, arity in signature.arities.items()}
        structure = Structure(2, signature.arities, tables)
        if all(map(structure.satisfies, premises)) and not structure.satisfies(goal):
            return "False"
    return "True"


def _two_element_countermodel(problem: Conjecture) -> str:
    """A complete search, but only among the structures of two elements."""
    signature = Signature([*problem.premises, problem.conjecture])
    *premises, goal = signature.clauses
    return str(not Finder(signature, 2, Rng("unused")).allows(goal, premises))


def _axiom_numbers(problem: ShuffledProof) -> list[int]:
    last = problem.derived[0] - 2 if problem.in_order else len(problem.clauses)
    return [number for number in range(1, last + 1) if number not in problem.derived]


def _answer(problem: ShuffledProof, parents: Parents) -> str:
    return str(sum(map(min, parents.values()))) if problem.in_order else written(parents)


def _by_looks(guesser: Guesser, problem: ShuffledProof) -> str:
    return _answer(problem, guessed(problem, guesser))


def _average_total(problem: ShuffledProof) -> str | None:
    return str(round(fmean(_axiom_numbers(problem)) * len(problem.derived))) if problem.in_order else None


class Candidates(NamedTuple):
    child: int
    pairs: list[Pair]
    features: Any


def _candidates(problem: ShuffledProof) -> Iterator[Candidates]:
    """For each derived clause, the pairs of a clause of the chain and an axiom that between them have its symbols."""
    views = []
    for bags in zip(*map(_bags, problem.clauses), strict=True):
        columns = {key: column for column, key in enumerate({key: None for bag in bags for key in bag})}
        views.append(view := np.zeros((len(bags), len(columns)), np.int8))
        for row, bag in enumerate(bags):
            view[row, [columns[key] for key in bag]] = list(bag.values())
    sizes, axioms = np.array(list(map(_sizes, problem.clauses))), _axiom_numbers(problem)
    outlines = [_VARIABLE.sub("V", clause) for clause in problem.clauses]
    chain = [n for n, outline in enumerate(outlines, 1) if n in problem.derived or outlines.count(outline) == 1]
    counts = np.hstack(views)
    view_of_column = np.repeat(np.eye(len(views), dtype=np.float32), [view.shape[1] for view in views], axis=0)
    for child in problem.derived:
        mains = [child - 1] if problem.in_order else [number for number in chain if number != child]
        main, side = np.repeat(mains, len(axioms)) - 1, np.tile(axioms, len(mains)) - 1
        covering = ((views[0][child - 1] > 0) <= (views[0][main] + views[0][side] > 0)).all(1)
        if not covering.any():
            continue
        main, side = main[covering], side[covering]
        mine, first, second = counts[child - 1], counts[main], counts[side]
        gaps = [np.maximum(gap, 0) for gap in (mine - first - second, first - mine, second - mine)]
        gaps += [(mine > 0) & (first + second == 0), (first > 0) & (second > 0), (first == mine) & (second > 0)]
        for one, other in ((first, second), (second, first)):
            gaps += [(one > mine) & (other == 0), (one != mine) & (other == 0)]
        plain = [sizes[main], sizes[side], sizes[child - 1] - sizes[main], sizes[child - 1] - sizes[side]]
        pairs = list(map(pair, (main + 1).tolist(), (side + 1).tolist()))
        yield Candidates(child, pairs, np.hstack(plain + [gap @ view_of_column for gap in gaps]))


def _depends(parents: Parents, clause: int, on: int) -> bool:
    return clause == on or any(_depends(parents, parent, on) for parent in parents.get(clause, ()))


def _boosted_parents(
    learnt: Sequence[ShuffledProof], answers: Sequence[str], new: Sequence[ShuffledProof]
) -> list[str]:
    """Boosting on bags of fragments ranks each clause's candidates. Nothing is unified."""
    features, labels, rng = [], [], Rng("pairs")
    lists = [(problem, answer) for problem, answer in zip(learnt, answers, strict=True) if not problem.in_order]
    for problem, answer in lists[:_LEARNT_PROOFS]:
        entries = answer.split("; ")
        for child, pairs, table in _candidates(problem):
            for two, row in zip(pairs, table, strict=True):
                if (right := written({child: two}) in entries) or rng.chance(_WRONG_PAIRS_LEARNT / len(pairs)):
                    features.append(row)
                    labels.append(right)
    if not labels:
        return [_average_total(problem) or "" for problem in new]
    model = HistGradientBoostingClassifier(max_iter=40, max_depth=5, learning_rate=0.2, random_state=0)
    model.fit(features, labels)
    guesses = []
    for problem in new:
        found = list(_candidates(problem))
        options = [(one.child, two) for one in found for two in one.pairs]
        parents: dict[int, Pair] = {}
        for best in np.argsort(-model.decision_function(np.vstack([one.features for one in found]))).tolist():
            child, two = options[best]
            if child not in parents and not any(_depends(parents, parent, child) for parent in two):
                parents[child] = two
        guesses.append(_answer(problem, parents))
    return guesses


def _unify_for_one_clause(problem: ShuffledProof) -> str:
    """One derived clause is solved from a parent that looks likely. The others are guessed."""
    parents = dict(guessed(problem, GUESSERS["the first axiom that balances the counts of symbols"]))
    child = problem.derived[0]
    tries = (pair(main, axiom) for main in parents[child] for axiom in _axiom_numbers(problem))
    parents[child] = next((two for two in tries if routes(problem, child, two)), parents[child])
    return _answer(problem, parents)


def _leaves(text: str) -> dict[str, set[Path]]:
    """For each constant or variable, the symbols and argument numbers on the way to its occurrences."""
    above: list[tuple[str, int]] = []
    found, tokens = defaultdict(set), _TOKEN.findall(text.replace("~", ""))
    for token, following in pairwise([*tokens, ""]):
        if following == "(":
            above.append((token, 0))
        elif token == ",":
            above[-1] = (above[-1][0], above[-1][1] + 1)
        elif token == ")":
            above.pop()
        elif token[0].isalpha():
            found[token].add(tuple(above))
    return found


def _carries(axiom: str, old: Path, new: Path) -> bool:
    """Whether some variable of an axiom stands so that it could take a constant from one place to another."""
    first, second = map(_leaves, re.split(" [|=] ", axiom))
    wires = [wire for name in first for ends in product(first[name], second[name]) for wire in permutations(ends)]
    return any(
        old[:at] + end + old[at + len(start) :] == new
        for start, end in wires
        for at in range(len(old))
        if old[at : at + len(start)] == start
    )


def _follow_one_constant(problem: ShuffledProof) -> str:
    """From a parent that looks likely, one constant that has moved picks the axiom. The others are not checked."""
    parents = dict(guessed(problem, GUESSERS["the first axiom that balances the counts of symbols"]))
    axioms = [number for number in _axiom_numbers(problem) if _VARIABLE.search(problem.clauses[number - 1])]
    for child, two in parents.items():
        main = next((number for number in two if number not in axioms), two[0])
        before, after = _leaves(problem.clauses[main - 1]), _leaves(problem.clauses[child - 1])
        if moved := next((name for name in after if after[name] != before[name]), None):
            moves = list(product(before[moved], after[moved] - before[moved] or after[moved]))
            fitting = (n for n in axioms if any(_carries(problem.clauses[n - 1], *move) for move in moves))
            parents[child] = next((pair(main, number) for number in fitting), two)
    return _answer(problem, parents)


def _renamer(clauses: Sequence[str], rng: Rng) -> Callable[[str], str]:
    """Renames symbols and variables, reorders literals and turns equations round."""
    old = sorted(set(_NAME.findall(" ".join(clauses))))
    names = dict(zip(old, rng.shuffled([f"n{number}" for number in range(len(old))]), strict=True))

    def renamed(clause: str) -> str:
        variables = str.maketrans(SHOWN_VARIABLES, "".join(rng.shuffled(SHOWN_VARIABLES)))
        parts = []
        for literal in _NAME.sub(lambda name: names[name[0]], clause).translate(variables).split(" | "):
            sign = " != " if " != " in literal else " = "
            parts.append(sign.join(rng.shuffled(literal.split(sign))))
        return " | ".join(rng.shuffled(parts))

    return renamed


def _disguised_conjecture(problem: Conjecture, rng: Rng) -> Conjecture:
    signature = Signature([*problem.premises, problem.conjecture])
    disguise = Disguise(signature, signature.arities, rng)
    clauses = [disguise.clause(clause).translate(signature.table) for clause in signature.clauses]
    *premises, conjecture = map(_renamer(clauses, rng), clauses)
    return Conjecture(tuple(rng.shuffled(premises)), conjecture)


def _disguised_proof(problem: ShuffledProof, rng: Rng) -> ShuffledProof:
    renamed, numbers = _renamer(problem.clauses, rng), list(range(1, len(problem.clauses) + 1))
    movable = len(_axiom_numbers(problem) if problem.in_order else numbers)
    order = rng.shuffled(numbers[:movable]) + numbers[movable:]
    return replace(
        problem,
        clauses=tuple(renamed(problem.clauses[old - 1]) for old in order),
        derived=tuple(new for new, old in enumerate(order, 1) if old in problem.derived),
    )


def _conjecture_structure(problem: Conjecture) -> Hashable:
    return loose_shape(problem.conjecture), tuple(sorted(map(loose_shape, problem.premises)))


def _proof_structure(problem: ShuffledProof) -> Hashable:
    return tuple(sorted((number in problem.derived, shape(text)) for number, text in enumerate(problem.clauses, 1)))


CONJECTURE_ENTAILMENT = Probes[Conjecture](
    fingerprints={
        "its symbols are in the premises": partial(_all_in_premises, _NAME),
        "its predicates are there with their signs": partial(_all_in_premises, _SIGNED),
        "its nestings of symbols are there": partial(_all_in_premises, _PAIR),
        "one premise has all its symbols": _all_in_one_premise,
        "boosting on the fragments that it shares with the premises": Boosting(_shared_fragments),
        "premises remembered with their labels": Learner(_remembered),
        "premises remembered beside fragments of the conjecture": Learner(_remembered_pairings),
    },
    weak_solvers={
        "a short search for a proof": _short_proof,
        "blind tries at a countermodel": _blind_countermodel,
        "every structure of two elements": _two_element_countermodel,
    },
    disguised=_disguised_conjecture,
    structure=_conjecture_structure,
)
PROOF_RECONSTRUCTION = Probes[ShuffledProof](
    fingerprints={
        **{name: partial(_by_looks, guesser) for name, guesser in GUESSERS.items()},
        "the average axiom at every step": _average_total,
        "boosting on bags of symbols and fragments": Learner(_boosted_parents),
    },
    weak_solvers={
        "unify for one clause, and guess the others": _unify_for_one_clause,
        "follow one constant in each step": _follow_one_constant,
    },
    disguised=_disguised_proof,
    structure=_proof_structure,
)
