"""The three engines are checked against each other: the tableau, the bit-parallel worlds and plain evaluation."""

from collections import Counter
from itertools import product

import pytest

from reasoning_core.core.errors import Undecided
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.logic.sentences import (
    ANYONE,
    About,
    Both,
    Exists,
    Is,
    Named,
    Overlaps,
    Reaches,
    Relates,
    Role,
    Unique,
    World,
    every,
    includes,
    negation,
    only,
)
from reasoning_core.tasks.logic.tableau import entails
from reasoning_core.tasks.logic.worlds import Conflict, Worlds

PEOPLE = ("Ann", "Bob", "Cy")
TALL, KIND, LIKES, OWES = Is("tall"), Is("kind"), Role("like"), Role("owe")


def random_property(rng, depth):
    role, name, sign = Role(rng.choice(["like", "owe"]), rng.chance(0.5)), rng.choice(PEOPLE[:2]), rng.chance(0.5)
    if depth and rng.chance(0.3):
        return Both(random_property(rng, depth - 1), random_property(rng, depth - 1), sign)
    if depth and rng.chance(0.4):
        return Reaches(role, rng.chance(0.5), random_property(rng, depth - 1), sign)
    others = [Named(name, sign), Relates(role, name, sign), Overlaps(LIKES, role, rng.chance(0.5), sign), ANYONE]
    return rng.choice([Is("tall", sign), Is("kind", sign)] * 2 + others)


def random_sentence(rng):
    first, second, sign = random_property(rng, 2), random_property(rng, 1), rng.chance(0.5)
    if rng.chance(0.1):
        return Both(random_sentence(rng), random_sentence(rng), sign)
    return rng.choice([About(rng.choice(PEOPLE[:2]), first), Exists(first, second, sign), Unique(second, sign)])


def test_a_demanded_sentence_holds_however_its_world_is_completed():
    rng, met = Rng("demands"), 0
    for _ in range(500):
        worlds, kept = Worlds(PEOPLE, 3), []
        for _ in range(5):
            sentence, where, settled = random_sentence(rng), rng.between(1, 7), dict(worlds.facts)
            try:
                worlds.demand(sentence, True, where, rng)
                kept.append((sentence, where))
            except Conflict:
                worlds.facts = settled
        for _ in range(2):
            for sentence, where in kept:
                lanes = [lane for lane in range(3) if where >> lane & 1]
                assert all(worlds.world(lane).satisfies(sentence) for lane in lanes), sentence
            for symbol, (true, false) in worlds.facts.items():
                worlds.facts[symbol] = (true | rng.below(1 << 27) & ~false, false)
        met += len(kept)
    assert met > 1200


def test_a_demand_against_what_is_settled_is_a_conflict():
    worlds, rng = Worlds(PEOPLE, 2), Rng("conflict")
    worlds.demand(every(TALL, KIND), True, 0b11, rng)
    worlds.demand(About("Ann", KIND), False, 0b00, rng)
    with pytest.raises(Conflict):
        worlds.demand(About("Ann", Both(TALL, negation(KIND))), True, 0b10, rng)


def test_no_world_refutes_what_the_tableau_proves():
    rng, verdicts = Rng("tableau"), Counter()
    atoms = [*product(["tall", "kind"], PEOPLE), *product(["like", "owe"], PEOPLE, PEOPLE)]
    worlds = [World(PEOPLE, tuple(atom for atom in atoms if rng.chance(share / 20))) for share in range(21)]
    for _ in range(400):
        first, second, conclusion = (random_sentence(rng) for _ in range(3))
        try:
            follows = entails([first, second], conclusion)
        except Undecided:
            continue
        verdicts[follows] += 1
        refuting = (all(map(world.satisfies, (first, second, negation(conclusion)))) for world in worlds)
        assert not (follows and any(refuting))
    assert verdicts.total() > 395
    assert min(verdicts[True], verdicts[False]) > 50


@pytest.mark.parametrize(
    ("premises", "conclusion", "follows"),
    [
        ([every(TALL, KIND), About("Ann", TALL)], About("Ann", KIND), True),
        ([every(TALL, KIND), About("Ann", KIND)], About("Ann", TALL), False),
        ([every(TALL, KIND)], Exists(TALL, KIND), False),
        ([every(ANYONE, KIND)], Exists(ANYONE, KIND), True),
        ([Unique(TALL), About("Ann", TALL)], About("Bob", negation(TALL)), True),
        ([every(TALL, Named("Ann"))], About("Ann", TALL), False),
        ([every(TALL, Named("Ann")), Exists(TALL, KIND)], About("Ann", KIND), True),
        ([About("Ann", TALL), About("Bob", TALL)], every(ANYONE, TALL), False),
        ([About("Ann", only(LIKES, TALL)), About("Bob", Relates(LIKES.inverse(), "Ann"))], About("Bob", TALL), True),
        ([includes(LIKES, OWES, True), About("Ann", Relates(LIKES, "Bob"))], About("Bob", Relates(OWES, "Ann")), False),
        # Everyone likes someone; someone is liked by everyone.
        (
            [every(ANYONE, Reaches(LIKES, True, ANYONE))],
            Exists(ANYONE, Reaches(LIKES.inverse(), False, ANYONE, False)),
            False,
        ),
        (
            [Exists(ANYONE, Reaches(LIKES.inverse(), False, ANYONE, False))],
            every(ANYONE, Reaches(LIKES, True, ANYONE)),
            True,
        ),
    ],
)
def test_textbook_entailments(premises, conclusion, follows):
    assert entails(premises, conclusion) == follows


def test_a_large_search_is_undecided_and_never_a_verdict():
    pairs = [every(Is(f"p{n}"), Both(Is(f"q{n}"), Is(f"r{n}"), False)) for n in range(400)]
    with pytest.raises(Undecided):
        entails(pairs, About("Ann", TALL))
