"""Probes of `game_value` and `model_checking`."""

from collections.abc import Callable, Hashable
from functools import cache, partial
from statistics import fmean, median_high

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.kits.graphs.search import rings
from reasoning_core.probes.graphs import disguised_graph, graph_structure
from reasoning_core.tasks.games.board import Board
from reasoning_core.tasks.games.ctl import Query, mask_of
from reasoning_core.tasks.games.game_steps import Match
from reasoning_core.tasks.games.piles import Piles
from reasoning_core.tasks.games.tree import Option, Tree

PLAYOUTS = 10
FEW_SCORES = 6
SMALL_PILE = 4
Estimate = Callable[[Board | Piles, str], float]
"""The chance that the player who is to move at a position wins."""

# game_value


def _by(estimate: Estimate, match: Match) -> str | None:
    game = match.game
    if isinstance(game, Tree):
        return None
    if match.question == "winner":
        return match.players[estimate(game, game.start) <= 0.5]
    openings = game.openings()
    return min(openings, key=lambda move: estimate(game, openings[move]))


def _playouts(count: int, game: Board | Piles, start: str) -> float:
    moves, rng, wins = game.mover(), Rng(start), 0
    for _ in range(count):
        position, swapped = start, False
        while targets := moves(position):
            position, swapped = rng.choice(targets), not swapped
        wins += game.wins_at_end(position) != swapped
    return wins / count


def _random_play(game: Board | Piles, start: str) -> float:
    """What endless playouts would tend to."""
    moves = game.mover()

    @cache
    def chance(position: str) -> float:
        targets = moves(position)
        return 1 - fmean(map(chance, targets)) if targets else game.wins_at_end(position)

    return chance(start)


def _first_moves(game: Board | Piles, position: str) -> float:
    moves, swapped = game.mover(), False
    while targets := moves(position):
        position, swapped = targets[0], not swapped
    return game.wins_at_end(position) != swapped


def _look_ahead(game: Board | Piles, start: str) -> float:
    moves = game.mover()

    @cache
    def chance(position: str, left: int) -> float:
        if not (targets := moves(position)):
            return game.wins_at_end(position)
        return 1 - min(chance(target, left - 1) for target in targets) if left else 0.5

    return chance(start, 4)


def _scores(tree: Tree, option: Option) -> list[int]:
    if isinstance(option, int):
        return [option]
    return [score for below in tree.options[option] for score in _scores(tree, below)]


def _ranked(share: float, match: Match) -> str | None:
    if not isinstance(tree := match.game, Tree):
        return None
    scores = sorted(_scores(tree, tree.start))
    return str(scores[int(share * len(scores))])


def _greedy(contrary: bool, match: Match) -> str | None:
    """Go by each branch's mean score, and solve exactly once few scores are left."""
    if not isinstance(tree := match.game, Tree):
        return None
    aims = tree.wants_high()
    option: Option = tree.start
    while isinstance(option, str) and len(_scores(tree, option)) > FEW_SCORES:
        best = max if aims[option] != contrary else min
        option = best(tree.options[option], key=lambda to: fmean(_scores(tree, to)))
    return str(tree.values()[option] if isinstance(option, str) else option)


def _looking_down(moves_ahead: int, match: Match) -> str | None:
    """Choose each move by minimax over the next few, and take the mean score for what lies beyond."""
    if not isinstance(tree := match.game, Tree):
        return None
    best = {position: max if high else min for position, high in tree.wants_high().items()}

    def estimate(left: int, option: Option) -> float:
        if isinstance(option, int) or not left:
            return fmean(_scores(tree, option))
        return best[option]([estimate(left - 1, below) for below in tree.options[option]])

    option: Option = tree.start
    while isinstance(option, str):
        option = best[option](tree.options[option], key=partial(estimate, moves_ahead - 1))
    return str(option)


def _median_of_twigs(match: Match) -> str | None:
    """Solve the positions that have only scores, and take the median of the numbers that are left."""
    if not isinstance(tree := match.game, Tree):
        return None
    values, left = tree.values(), list[int]()
    for position, options in tree.options.items():
        scores = [option for option in options if isinstance(option, int)]
        left += [values[position]] if len(scores) == len(options) else scores
    return str(median_high(left))


def _on_small_piles(match: Match) -> str | None:
    """Assume that the two largest moves cancel each other, and solve the small piles that are then left."""
    if not isinstance(piles := match.game, Piles):
        return None
    (a, b), (c, d) = sorted(piles.takes, key=sum)[-2:]
    one, other = piles.counts
    while min(one - a - c, other - b - d) >= SMALL_PILE:
        one, other = one - a - c, other - b - d
    small = replace(piles, counts=(one, other))
    outcomes = small.outcomes()
    return _by(lambda _, position: outcomes[position], replace(match, game=small))


def _largest_take(match: Match) -> str | None:
    if not isinstance(piles := match.game, Piles) or match.question != "move":
        return None
    return list(piles.openings())[piles.takes.index(max(piles.takes, key=sum))]


def _parity(match: Match) -> str | None:
    if not isinstance(piles := match.game, Piles) or match.question != "winner":
        return None
    return match.players[(sum(piles.counts) + piles.stuck_wins) % 2]


def _disguised_match(match: Match, rng: Rng) -> Match:
    game = match.game
    if isinstance(game, Board):
        places = rng.shuffled(range(len(game.graph.names)))
        graph = disguised_graph(game.graph, rng, places)
        start, goal = (graph.names[places[game.graph.node(name)]] for name in (game.start, game.goal))
        game = Board(graph, start, goal)
    elif isinstance(game, Piles):
        game = replace(game, counts=game.counts[::-1], takes=rng.shuffled([take[::-1] for take in game.takes]))
    else:
        game = replace(game, options={name: rng.shuffled(to) for name, to in rng.shuffled(list(game.options.items()))})
    return replace(match, game=game, players=match.players[::-1])


def _tree_shape(tree: Tree, option: Option) -> str:
    return "" if isinstance(option, int) else str(sorted(_tree_shape(tree, below) for below in tree.options[option]))


def _match_structure(match: Match) -> Hashable:
    game = match.game
    if isinstance(game, Board):
        return graph_structure(game.graph, [game.graph.node(game.start), game.graph.node(game.goal)])
    if isinstance(game, Tree):
        return game.first_wants_high, _tree_shape(game, game.start)
    touched = [(a > 0, b > 0) for a, b in game.takes]
    return match.question, game.stuck_wins, str(min(sorted(touched), sorted(pair[::-1] for pair in touched)))


GAME_VALUE: Probes[Match] = Probes(
    fingerprints={
        "the first player, or the first move": partial(_by, lambda game, position: 1.0),
        "more moves win": partial(_by, lambda game, position: len(game.mover()(position)) / 4),
        "the largest take": _largest_take,
        "the parity of the piles": _parity,
        **{f"the score at rank {share}": partial(_ranked, share) for share in (0.3, 0.5, 0.7)},
    },
    weak_solvers={
        "random playouts": partial(_by, partial(_playouts, PLAYOUTS)),
        "the exact odds of random play": partial(_by, _random_play),
        "always the first move": partial(_by, _first_moves),
        "four moves ahead": partial(_by, _look_ahead),
        "towards the best mean score": partial(_greedy, False),
        "away from the best mean score": partial(_greedy, True),
        "three moves down the tree": partial(_looking_down, 3),
        "the median after one round": _median_of_twigs,
        "small piles, by pairing moves": _on_small_piles,
    },
    disguised=_disguised_match,
    structure=_match_structure,
)

# model_checking


def _cut_short(query: Query, rounds: int = 1000, kept: int = 1000, every: bool | None = None) -> str:
    """With at most `rounds` for a term, only the last `kept` terms, and one quantifier throughout."""
    system = query.system()
    for place, definition in enumerate(query.definitions):
        stages = system.stages(definition if every is None else replace(definition, every=every))
        is_kept = len(query.definitions) - place <= kept
        system.meanings[definition.term] = stages[: rounds + 1][-1] if is_kept else stages[0]
    return "yes" if system.meanings[query.definitions[-1].term] >> query.state & 1 else "no"


def _last_terms(kept: int, query: Query) -> str | None:
    """It cuts nothing short in a chain that has no more terms."""
    return _cut_short(query, kept=kept) if len(query.definitions) > kept else None


def _rounds_of_the_first_term(query: Query) -> str:
    """Whether the first term takes long, turned round by each later negation."""
    first, *later = query.definitions
    negations = sum(
        condition.negated
        for definition in later
        for condition in (definition.target, definition.guard)
        if condition and condition.word not in query.labels
    )
    is_large = (len(query.system().stages(first)) > 3) != (first.tense == "stay")
    return "yes" if (is_large + negations) % 2 else "no"


def _without_label_guards(query: Query) -> str:
    """Every "until" whose guard is a label is read as "eventually" or "possibly"."""
    definitions = [
        replace(definition, guard=None) if definition.guard and definition.guard.word in query.labels else definition
        for definition in query.definitions
    ]
    return _cut_short(replace(query, definitions=definitions))


def _features(query: Query) -> list[float]:
    """The form of the outer definitions, and how many states near the start have each of their labels."""
    successors, labels = query.graph.successors(), query.system().meanings
    near = [mask_of(ring) for ring in ([query.state], *rings(successors, query.state), [], [], [])][:4]
    features: list[float] = [len(successors[query.state]), *[ring.bit_count() for ring in near]]
    for definition in query.definitions[-2:]:
        target, guard = definition.target, definition.guard or definition.target
        features += [definition.every, ("next", "reach", "stay", "until").index(definition.tense)]
        features += [target.negated, guard.negated, target.joiner == "and"]
        for word in (target.word, target.other or guard.word):
            features += [(ring & labels[word]).bit_count() if word in labels else -1 for ring in near]
    return features


def _disguised_query(query: Query, rng: Rng) -> Query:
    places = rng.shuffled(range(len(query.graph.names)))
    labels = {word: sorted(places[state] for state in states) for word, states in reversed(query.labels.items())}
    return Query(disguised_graph(query.graph, rng, places), labels, query.definitions, places[query.state])


def _query_structure(query: Query) -> Hashable:
    operators = tuple((definition.every, definition.tense) for definition in query.definitions)
    return graph_structure(query.graph, [query.state]), operators


MODEL_CHECKING: Probes[Query] = Probes(
    fingerprints={
        "yes for some, no for every": lambda query: "no" if query.definitions[-1].every else "yes",
        "the state's own labels": partial(_cut_short, rounds=0),
        "the rounds of the first term": _rounds_of_the_first_term,
        "boosting on operators and nearby labels": Boosting(_features),
    },
    weak_solvers={
        "one round a term": partial(_cut_short, rounds=1),
        "two rounds a term": partial(_cut_short, rounds=2),
        "three rounds a term": partial(_cut_short, rounds=3),
        "the last two terms": partial(_cut_short, kept=2),
        "the last four terms": partial(_cut_short, kept=4),
        "the last five terms": partial(_last_terms, 5),
        "guards that are labels ignored": _without_label_guards,
        "every read as some": partial(_cut_short, every=False),
        "some read as every": partial(_cut_short, every=True),
    },
    disguised=_disguised_query,
    structure=_query_structure,
)
