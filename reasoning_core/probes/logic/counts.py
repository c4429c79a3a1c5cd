"""Features for classifiers, made from each sentence's bag of signed words and its names."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from sklearn.ensemble import HistGradientBoostingClassifier

from reasoning_core.probes.logic.parsed import premises_of
from reasoning_core.tasks.logic.evidence_retrieval import Evidence, labels_of
from reasoning_core.tasks.logic.problem import Problem
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.sentences import About, Both, Exists, Unique, is_name, signed, symbols

LEARNT_ROWS = 200

Bag = list[tuple[str, bool]]


class Dominoes(NamedTuple):
    """How a chain of premises came out, in which each cancels signed words of those before it."""

    empty: bool
    loose_words: int
    lone_names: int
    chosen: list[int]

    def figures(self) -> list[float]:
        return [self.empty, self.loose_words, self.lone_names, len(self.chosen)]


class Bags:
    """The hypothesis has place 0, so that each premise has its number."""

    def __init__(self, problem: Problem) -> None:
        self.sentences = [read_sentence(problem.hypothesis), *premises_of(problem)]
        self.bags = list(map(signed, self.sentences))
        self.names = [set(filter(is_name, symbols(sentence))) for sentence in self.sentences]
        self.seen = Counter(item for bag in self.bags[1:] for item in bag)
        self.named = Counter(name for names in self.names for name in names)

    def assuming(self, value: bool) -> list[Bag]:
        return [signed(self.sentences[0], value), *self.bags[1:]]

    def paired(self, value: bool) -> set[int]:
        """What is left after crossing out each bag with a word that no other bag has with the opposite sign."""
        left = dict(enumerate(self.assuming(value)))
        seen = Counter(item for bag in left.values() for item in bag)
        while lone := [
            place
            for place, bag in left.items()
            if any(seen[word, not sign] <= bag.count((word, not sign)) for word, sign in bag)
        ]:
            for place in lone:
                seen.subtract(left.pop(place))
        return set(left)

    def dominoes(self, value: bool, among: set[int]) -> Dominoes:
        left, chosen = sorted(among - {0}), []
        waiting, met = signed(self.sentences[0], value), set(self.names[0])
        while waiting:
            wanted = {(word, not sign) for word, sign in waiting}
            fits = {
                place: (
                    sum(item in wanted for item in self.bags[place]),
                    len(self.names[place] & met) - len(self.names[place] - met),
                )
                for place in left
                if not wanted.isdisjoint(self.bags[place])
            }
            if not fits:
                break
            best = max(fits, key=fits.__getitem__)
            left.remove(best)
            chosen.append(best)
            met |= self.names[best]
            for word, sign in self.bags[best]:
                if (word, not sign) in waiting:
                    waiting.remove((word, not sign))
                else:
                    waiting.append((word, sign))
        mentions = Counter(name for place in (0, *chosen) for name in self.names[place])
        return Dominoes(not chosen, len(waiting), sum(count == 1 for count in mentions.values()), chosen)

    def polarity_counts(self) -> list[float]:
        seen, own, mentions = self.seen, self.bags[0], self.named.values()
        words = {word for word, _ in seen} - {word for word, _ in own}
        gaps = [abs(seen[word, True] - seen[word, False]) for word in words]
        one_sided = {word for word in words if not seen[word, True] or not seen[word, False]}
        alike, opposed = own, [(word, not sign) for word, sign in own]
        same, other = [seen[item] for item in alike], [seen[item] for item in opposed]
        loose = [bag for bag in self.bags[1:] if any(word in one_sided for word, _ in bag)]
        return [
            *(sum(gaps), sum(gap > 0 for gap in gaps), len(one_sided), len(words), len(self.bags)),
            *(min(same), min(other), sum(same) - sum(other)),
            *(sum(count == 1 for count in mentions), sum(count % 2 for count in mentions), len(mentions)),
            *[sum(any(item in bag for item in items) for bag in loose) for items in (alike, opposed)],
        ]


def polarity_counts(problem: Problem) -> list[float]:
    return Bags(problem).polarity_counts()


def counts_and_pairing(problem: Problem) -> list[float]:
    bags = Bags(problem)
    proof, refutation = (bags.dominoes(value, bags.paired(value)).figures() for value in (False, True))
    gaps = [one - other for one, other in zip(proof, refutation, strict=True)]
    return [*bags.polarity_counts(), *proof, *refutation, *gaps]


def _premise_features(problem: Problem) -> list[list[float]]:
    bags = Bags(problem)
    words = [frozenset(word for word, _ in bag) for bag in bags.bags]
    paired = [bags.paired(value) for value in (False, True)]
    chains = sorted(bags.dominoes(value, among) for value, among in zip((False, True), paired, strict=True))
    own: dict[int, list[float]] = {}
    alike: dict[frozenset[str], list[list[float]]] = {}
    for place, bag in enumerate(bags.bags[1:], 1):
        opposite = [bags.seen[word, not sign] + (word in words[0]) for word, sign in bag]
        own[place] = [min(opposite), max(opposite), min(bags.seen[item] for item in bag), len(bag)]
        own[place] += [sum({0, place} <= left for left in paired), *[place in chain.chosen for chain in chains]]
        alike.setdefault(words[place], []).append(own[place])
    means = {key: list(map(fmean, zip(*rows, strict=True))) for key, rows in alike.items()}
    shared = [sum(0 in left for left in paired), *chains[0].figures(), *chains[1].figures()]
    table = []
    for place, figures in own.items():
        sentence, names = bags.sentences[place], bags.names[place]
        row = [*figures, *shared, len(alike[words[place]]), len(words[place] & words[0]), len(names & bags.names[0])]
        row.append(min((bags.named[name] for name in names), default=0))
        row += [isinstance(sentence, kind) for kind in (About, Unique, Both)]
        row.append(isinstance(sentence, Exists) and sentence.positive)
        table.append(row + [mean - figure for mean, figure in zip(means[words[place]], figures, strict=True)])
    return table


def premise_classifier(solved: Sequence[Evidence], _answers: Sequence[str], new: Sequence[Evidence]) -> list[str]:
    """Learn which premises are in an answer, and name the likeliest, as many as an answer has on average."""
    solved = solved[:LEARNT_ROWS]
    used = [number in one.minimal_sets[0] for one in solved for number in range(1, len(one.premises) + 1)]
    model = HistGradientBoostingClassifier(max_iter=80, max_depth=5, early_stopping=False, random_state=0)
    model.fit([row for one in solved for row in _premise_features(one)], used)
    size, answers = round(sum(used) / len(solved)), []
    chances = iter(model.predict_proba([row for one in new for row in _premise_features(one)])[:, 1])
    for problem in new:
        chance = {number: next(chances) for number in range(1, len(problem.premises) + 1)}
        answers.append(labels_of(sorted(chance, key=chance.__getitem__)[-size:]))
    return answers
