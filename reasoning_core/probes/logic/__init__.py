"""Probes of the logic tasks."""

from collections import Counter
from collections.abc import Hashable
from typing import TypeVar

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Learner, Probe, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.probes.logic import counts, overlap
from reasoning_core.probes.logic.following import Follower
from reasoning_core.tasks.logic.evidence_retrieval import Evidence, labels_of
from reasoning_core.tasks.logic.ladders import in_words
from reasoning_core.tasks.logic.problem import Problem
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.sentences import Both, Exists, Formula, Role
from reasoning_core.tasks.logic.vocabulary import NAMES, VERBS, WORDS

P = TypeVar("P", bound=Problem)

EVERYTHING = ("polarity", "name", "passive", "some_object", "some_subject", "conjoined")


def _blind_to(*fields: str) -> Follower:
    return Follower(tuple(field for field in EVERYTHING if field not in fields))


_BLURRED = {
    "following words alone": Follower(()),
    "following words and names": Follower(("name",)),
    "following signed words": Follower(("polarity",)),
    "following signed words and names": Follower(("polarity", "name")),
    "following with names ignored": _blind_to("name"),
}
_CUT_SHORT = {
    "following with negations ignored": _blind_to("polarity", "conjoined"),
    "following with voice ignored": _blind_to("passive"),
    "following with quantifiers ignored": _blind_to("some_object", "some_subject"),
    "following rules in either direction": Follower(EVERYTHING, either_way=True),
    "following four premises back": Follower(EVERYTHING, reach=5),
}


def _picking_and_hedging(followers: dict[str, Follower]) -> dict[str, Probe[Evidence]]:
    probes: dict[str, Probe[Evidence]] = {name: follower.evidence for name, follower in followers.items()}
    return probes | {f"{name}, hedged": follower.hedged_evidence for name, follower in followers.items()}


def _renamed(part: object, new: dict[str, str]) -> object:
    if isinstance(part, (Formula, Role)):
        return type(part)(*[_renamed(getattr(part, field), new) for field in part.__struct_fields__])  # type: ignore[arg-type]
    return new[part] if isinstance(part, str) else part


def _disguised(problem: P, rng: Rng) -> P:
    new = {old: fresh for pool in (NAMES, VERBS, WORDS) for old, fresh in zip(pool, rng.shuffled(pool), strict=True)}
    order = rng.shuffled(range(len(problem.premises)))
    texts = [*[problem.premises[place] for place in order], problem.hypothesis]
    *premises, hypothesis = in_words([_renamed(read_sentence(text), new) for text in texts], rng)  # type: ignore[misc]
    changes: dict[str, object] = {"premises": tuple(premises), "hypothesis": hypothesis}
    if isinstance(problem, Evidence):
        sets = [tuple(sorted(order.index(number - 1) + 1 for number in one)) for one in problem.minimal_sets]
        changes["minimal_sets"] = tuple(sorted(sets))
        changes["spare"] = tuple(sorted(order.index(number - 1) + 1 for number in problem.spare))
    return replace(problem, **changes)


def _form(part: object) -> str:
    """A formula without its symbols, the voice of its verbs and the order of its pairs."""
    if not isinstance(part, Formula):
        return str(part) if isinstance(part, bool) else ""
    fields = [_form(getattr(part, field)) for field in part.__struct_fields__]
    return f"{type(part).__name__}({','.join(sorted(fields) if isinstance(part, (Both, Exists)) else fields)})"


def _structure(problem: Problem) -> Hashable:
    hypothesis, *premises = (_form(read_sentence(text)) for text in (problem.hypothesis, *problem.premises))
    return hypothesis, frozenset(Counter(premises).items())


LOGIC_NLI = Probes[Problem](
    fingerprints={
        "negation in the hypothesis": lambda problem: overlap.by_parity(problem, []),
        "negations in the nearest premise": overlap.by_nearest,
        "negations along a chain of shared words": lambda problem: overlap.by_parity(problem, overlap.chain(problem)),
        "neutral if the hypothesis has a rare word": overlap.by_rare_word,
        "counts of words by polarity": Boosting(counts.polarity_counts),
        "counts and pairing of signed words": Boosting(counts.counts_and_pairing),
        **{name: follower.label for name, follower in _BLURRED.items()},
    },
    weak_solvers={name: follower.label for name, follower in _CUT_SHORT.items()},
    disguised=_disguised,
    structure=_structure,
)
EVIDENCE_RETRIEVAL = Probes[Evidence](
    fingerprints={
        "every premise": lambda problem: labels_of(range(1, len(problem.premises) + 1)),
        "the first premises": lambda problem: labels_of(range(1, overlap.answer_size(problem) + 1)),
        "the most words in common": lambda one: labels_of(overlap.by_overlap(one)[: overlap.answer_size(one)]),
        "any word in common": overlap.sharing_a_word,
        "a chain of shared words": lambda problem: labels_of(overlap.chain(problem)),
        "a classifier of premises": Learner(counts.premise_classifier),
        **_picking_and_hedging(_BLURRED),
    },
    weak_solvers=_picking_and_hedging(_CUT_SHORT | {"following greedily": Follower(EVERYTHING, greedy=True)}),
    disguised=_disguised,
    structure=_structure,
)
