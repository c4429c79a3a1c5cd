from collections import Counter, defaultdict
from itertools import pairwise

import msgspec
import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reasoning_core as rc
from reasoning_core.core.rng import Rng
from reasoning_core.generation import get_source
from reasoning_core.kits.graphs.graph import Graph
from reasoning_core.kits.graphs.presentation import STYLES, present
from reasoning_core.kits.graphs.search import dijkstra, path_length, path_to
from reasoning_core.kits.graphs.topologies import exchanged_pair
from reasoning_core.tasks.graphs.graph_node_centrality import Ranking
from reasoning_core.tasks.graphs.isomorphism_steps import Pair
from reasoning_core.tasks.graphs.pathfinding_steps import Route

TASKS = ["graph_pathfinding", "graph_node_centrality", "graph_cycle_detection", "graph_isomorphism"]
LEVELS = st.sampled_from([0, 1.5, 3, 5])
INDICES = st.integers(0, 10_000)


def graph(edges, directed=False, weights=()):
    """From text such as "AB BC"."""
    names = tuple(sorted(set(edges) - {" "}))
    return Graph(names, [(names.index(a), names.index(b)) for a, b in edges.split()], "edges", directed, list(weights))


def row_of(task, problem, answer):
    return {"id": "", "task": task, "answer": answer, "instance": msgspec.json.encode(problem).decode()}


def case(task, level, index):
    source = get_source(task, level, 0, "train")
    solved = source.solve(index)
    return solved.problem, source.row_of(index, solved)


def to_networkx(ours):
    theirs = nx.DiGraph() if ours.directed else nx.Graph()
    theirs.add_nodes_from(ours.names)
    for edge, weight in zip(ours.edges, ours.weights or [1] * len(ours.edges), strict=True):
        theirs.add_edge(*ours.named(edge), weight=weight)
    return theirs


def graphs_in(problem):
    return [problem.first, problem.second] if isinstance(problem, Pair) else [getattr(problem, "graph", problem)]


def verdicts(row, *lines):
    return [step.verdict for step in rc.check_trace(row, "\n".join(lines)).steps]


DIAMOND = row_of(
    "graph_pathfinding", Route(graph("AB AC BD CD AD DE", weights=(1, 2, 2, 1, 5, 1)), 0, 4), "A -> B -> D -> E"
)
PATH = row_of("graph_node_centrality", Ranking(graph("AB BC CD"), "closeness"), "B, C")
BARBELL = row_of("graph_cycle_detection", graph("AB BC CA CD DE EF FG GE GH"), "A, B, C, E, F, G")
ONE_WAY = row_of("graph_cycle_detection", graph("AB BC CA CD DE EF FG GE", directed=True), "A, B, C, E, F, G")
HEXAGON = graph("AB BC CD DE EF FA")
TRIANGLES = row_of("graph_isomorphism", Pair(HEXAGON, graph("AB BC CA DE EF FD")), "no")


@given(st.sampled_from(TASKS), LEVELS, INDICES)
def test_every_graph_is_simple_and_its_copies_and_its_twin_share_its_key(task, level, index):
    graphs, rng = graphs_in(case(task, level, index)[0]), Rng(str(index))
    for ours in graphs:
        theirs = to_networkx(ours)
        assert (theirs.number_of_edges(), nx.number_of_selfloops(theirs)) == (len(ours.edges), 0)
        copy = present(rng, rng.shuffled(range(len(ours.names))), ours.edges, ours.directed, ours.weights)
        assert copy.key() == graphs[0].key()


def leaks(task, level, train_rows, test_rows, split="test"):
    """How many graphs of `split` are isomorphic to one in train, with directions and weights ignored."""

    def bare_graphs(split, count):
        source = get_source(task, level, 0, split)
        for index in range(count):
            for ours in graphs_in(source.solve(index).problem):
                theirs = nx.MultiGraph(ours.edges)
                theirs.add_nodes_from(range(len(ours.names)))
                degree = dict(theirs.degree)
                # An invariant of networkx's counting, and weaker than the split key, so that buckets are shared.
                yield (len(theirs), *sorted(degree[a] * degree[b] for a, b in ours.edges)), theirs

    train = defaultdict(list)
    for bucket, theirs in bare_graphs("train", train_rows):
        train[bucket].append(theirs)
    return sum(
        any(nx.vf2pp_is_isomorphic(theirs, other) for other in train[bucket])
        for bucket, theirs in bare_graphs(split, test_rows)
    )


@pytest.mark.parametrize("task", TASKS)
def test_no_test_graph_is_a_train_graph_renamed(task):
    assert leaks(task, 0, 300, 30) == 0
    assert leaks(task, 0, 3, 3, split="train") >= 3


@given(LEVELS, INDICES, st.sampled_from(["degree", "closeness"]))
def test_the_most_central_nodes_are_those_of_networkx(level, index, measure):
    problem, row = case(f"graph_node_centrality.{measure}", level, index)
    scores = getattr(nx, f"{measure}_centrality")(to_networkx(problem.graph))
    assert set(row["answer"].split(", ")) == {name for name in scores if scores[name] == max(scores.values())}


@given(LEVELS, INDICES)
def test_the_nodes_on_cycles_are_those_of_networkx(level, index):
    ours, row = case("graph_cycle_detection", level, index)
    on_cycles = {name for cycle in nx.simple_cycles(to_networkx(ours)) for name in cycle}
    assert set(row["answer"].split(", ")) == (on_cycles or {"none"})


@given(INDICES)
def test_one_undirected_cycle_holds_a_quarter_of_the_nodes_and_has_no_chord(index):
    ours, row = case("graph_cycle_detection.undirected", 5, index)
    if row["answer"] != "none":
        assert max(map(len, nx.chordless_cycles(to_networkx(ours)))) >= len(ours.names) // 4


@given(LEVELS, INDICES)
def test_no_path_of_fewest_edges_is_lightest(level, index):
    route, row = case("graph_pathfinding.weighted", level, index)
    if row["answer"] != "none":
        hops = nx.shortest_path_length(to_networkx(route.graph), *route.graph.named([route.start, route.goal]))
        assert row["answer"].count("->") > hops


@given(st.integers(25, 45), INDICES)
def test_exchanged_graphs_agree_in_all_their_distances(size, seed):
    first, second = (
        Counter(far for _, lengths in nx.shortest_path_length(nx.Graph(edges)) for far in lengths.values())
        for edges in exchanged_pair(Rng(str(seed)), size)
    )
    assert first == second
    assert first.total() == size * size


@given(st.integers(25, 45), INDICES)
def test_exchanged_graphs_differ_but_not_in_their_nodes_distances(size, seed):
    first, second = map(nx.Graph, exchanged_pair(Rng(str(seed)), size))
    here, there = (
        sorted(sorted(lengths.values()) for _, lengths in nx.shortest_path_length(each)) for each in (first, second)
    )
    assert here == there
    assert not nx.vf2pp_is_isomorphic(first, second)


@given(LEVELS, INDICES)
def test_the_searches_find_shortest_paths(level, index):
    route = case("graph_pathfinding", level, index)[0]
    costs, names = route.graph.costs(), route.graph.names
    settled = dijkstra(costs, route.start)
    theirs = nx.single_source_dijkstra_path_length(to_networkx(route.graph), names[route.start])
    assert {names[node]: found.distance for node, found in settled.items()} == theirs
    assert all(path_length(costs, path_to(node, settled)) == theirs[names[node]] for node in settled)


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("A -> C -> D -> E", 1),
        ("a, b, d, e", 1),
        ("['A', 'B', 'D', 'E']", 1),
        ("A → B → D → E (cost: 4)", 1),
        ("A-B-D-E", 1),
        ("A -- B -- D -- E", 1),
        ("- A\n- B\n- D\n- E", 1),
        (r"$\boxed{A \to C \to D \to E}$", 1),
        ("A -> D -> E", 0),
        ("E -> D -> B -> A", 0),
        ("A -> B -> E", 0),
        ("A -> Z -> D -> E", 0),
        ("A -> B -> D -> E or A -> D -> E", 0),
        ("none", 0),
        ("4", 0),
    ],
)
def test_spellings_of_a_path(reply, score):
    assert rc.score_answer(reply, DIAMOND, partial=True) == score


@given(LEVELS, INDICES)
def test_a_path_is_correct_exactly_if_it_is_shortest(level, index):
    problem, row = case("graph_pathfinding", level, index)
    theirs, (start, goal) = to_networkx(problem.graph), problem.graph.named([problem.start, problem.goal])
    assert rc.score_answer("no path", row) == (not nx.has_path(theirs, start, goal))
    if row["answer"] != "none":
        least = nx.shortest_path_length(theirs, start, goal, "weight")
        for _, path in zip(range(8), nx.shortest_simple_paths(theirs, start, goal, "weight"), strict=False):
            assert rc.score_answer(" -> ".join(path), row) == (nx.path_weight(theirs, path, "weight") == least)
            assert not rc.score_answer(" -> ".join(path[:-1]), row)
            assert not rc.score_answer(" -> ".join(path[::-1]), row)


def test_dijkstra_may_break_ties_either_way_but_not_skip_or_miss():
    opening = ["Visit A at 0: reach B at 1, C at 2, D at 5", "Visit B at 1 via A: reach D at 3"]
    rest = [
        "visit c at 2: reach d at 3",
        "Visit D at 3 via C: reach E at 4",
        "Visit E at 4 via D",
        "Answer: A, C, D, E",
    ]
    assert rc.check_trace(DIAMOND, "\n".join(opening + rest)).sound
    assert rc.check_trace(DIAMOND, "\n".join(opening + rest[1:])).steps[2].skips
    assert verdicts(DIAMOND, "Visit A at 0: reach B at 1, C at 2") == ["invalid"]
    assert verdicts(DIAMOND, opening[0], "Visit B at 1 via C: reach D at 3") == ["valid", "invalid"]


@pytest.mark.parametrize(
    ("line", "is_true"),
    [
        ("Visit D at 3 via B: reach E at 4", True),
        ("Visit E at distance 4, via D", True),
        ("Visit D at 5 via A: reach E at 6", False),
        ("Visit D at 3 via A: reach E at 4", False),
        ("Visit D at 3 via B: reach E at 5", False),
    ],
)
def test_an_early_visit_is_a_leap_only_if_it_is_true(line, is_true):
    step = rc.check_trace(DIAMOND, f"Visit A at 0: reach B at 1, C at 2, D at 5\n{line}").steps[1]
    assert (step.verdict, step.skips) == ("invalid", is_true)


@given(st.sampled_from(["graph_node_centrality", "graph_cycle_detection"]), LEVELS, INDICES, st.randoms())
def test_a_set_is_correct_in_any_order_and_with_no_other_change(task, level, index, random):
    problem, row = case(task, level, index)
    names = getattr(problem, "graph", problem).names
    members = [name for name in row["answer"].split(", ") if name != "none"]
    random.shuffle(members)
    assert rc.score_answer("{" + ", ".join(members).lower() + "}", row) == 1
    changed = set(members) ^ {random.choice(names)}
    assert rc.grade(", ".join(changed) or "none", row).reason == "wrong"
    assert rc.score_answer(", ".join(names), row, partial=True) == 0


def test_partial_credit_is_the_overlap_above_a_blind_answer():
    star = row_of("graph_node_centrality", Ranking(graph("AB AC AD BE BF FG GH"), "degree"), "A, B")
    assert rc.score_answer("node A", star, partial=True) == pytest.approx((1 / 2 - 1 / 4) / (1 - 1 / 4))
    assert rc.score_answer("A, B, C, D, E, F, G", BARBELL, partial=True) == 0
    assert rc.grade("A or B", star).reason == "unreadable"


def test_a_total_needs_every_ring_and_a_degree_is_no_closeness():
    rings = ["From B, at distance 1: A, C", "From B, at distance 2: D"]
    assert verdicts(PATH, *rings, "From B, in total: 1 + 1 + 2 = 4") == ["valid"] * 3
    assert verdicts(PATH, rings[0], "From B, in total: 4") == ["valid", "invalid"]
    assert verdicts(PATH, *rings, "From B, in total: 2*1 + 2*2 = 4")[-1] == "invalid"
    degrees = [f"{name} has degree {degree}" for name, degree in zip("ABCD", (1, 2, 2, 1), strict=True)]
    assert verdicts(PATH, *degrees, "Answer: B, C") == ["valid"] * 4 + ["invalid"]


def test_a_node_between_two_cycles_is_removed_by_what_it_reaches():
    cycles = "Cycle: A -> B -> C -> A\nCycle: E, F, G\n"
    parts = "Remove D: each of its edges leads to a separate part: E, F, G, H; A, B, C\n"
    leaf = "Remove H: its only neighbour left is G\n"
    assert rc.check_trace(BARBELL, f"{cycles}{parts}{leaf}Answer: {BARBELL['answer']}").sound
    assert rc.check_trace(ONE_WAY, f"Remove D: it leads only to E, F, G\n{cycles}Answer: {ONE_WAY['answer']}").sound


@pytest.mark.parametrize(
    ("row", "line"),
    [
        (BARBELL, "Cycle: G -> H -> G"),
        (BARBELL, "Cycle: A -> B -> C -> B -> A"),
        (BARBELL, "Remove D: its only neighbour left is C"),
        (BARBELL, "Remove A: each of its edges leads to a separate part: B, C, D, E, F, G, H; B, C, D, E, F, G, H"),
        (BARBELL, "Remove A: it leads only to B, C, D, E, F, G, H"),
        (ONE_WAY, "Cycle: C -> B -> A -> C"),
        (ONE_WAY, "Remove E: it leads only to F, G"),
        (ONE_WAY, "Remove A: its only neighbour left is B"),
        (ONE_WAY, "Remove D: no edge into it is left"),
    ],
)
def test_false_cycles_and_removals_are_refuted(row, line):
    assert verdicts(row, line) == ["invalid"]


@given(LEVELS, INDICES)
def test_both_kinds_of_pair_agree_in_their_degrees(level, index):
    problem, row = case("graph_isomorphism", level, index)
    first, second = to_networkx(problem.first), to_networkx(problem.second)
    assert nx.degree_histogram(first) == nx.degree_histogram(second)
    same = nx.vf2pp_is_isomorphic(first, second)
    assert (rc.score_answer("Yes.", row), rc.score_answer("**No**", row)) == (same, not same)
    assert not rc.score_answer("yes or no", row)


def test_a_difference_needs_every_node_of_its_degree():
    across = dict(zip("ABCDEF", ["C, E", "D, F", "A, E", "B, F", "A, C", "B, D"], strict=True))
    lines = [f"In graph 1, {name} has degree 2 and 2 nodes at distance 2: {far}" for name, far in across.items()]
    lines += [f"In graph 2, {name} has degree 2 and 0 nodes at distance 2" for name in across]
    lines += ["Nodes of degree 2 with 0 nodes at distance 2: 0 in graph 1, 6 in graph 2", "Answer: no"]
    assert rc.check_trace(TRIANGLES, "\n".join(lines)).sound
    assert rc.check_trace(TRIANGLES, "\n".join(lines[1:])).steps[-2].skips


def test_a_far_difference_needs_every_distance_on_the_way():
    row = row_of("graph_isomorphism", Pair(graph("AB BC CD DE"), graph("AB BC CD EF FG GE")), "no")
    beyond = {(1, "A"): "CD", (1, "E"): "CB", (2, "A"): "CD", (2, "D"): "BA"}
    lines = [
        f"In graph {number}, {name} has degree 1 and 1 node at distance {distance}: {far}"
        for (number, name), fars in beyond.items()
        for distance, far in enumerate(fars, 2)
    ]
    last = [f"In graph 1, {name} has degree 1 and 1 node at distance 4: {far}" for name, far in ("AE", "EA")]
    last += [f"In graph 2, {name} has degree 1 and 0 nodes at distance 4" for name in "AD"]
    tally = "Nodes of degree 1 with 1, 1, 1 nodes at distances 2 to 4: 2 in graph 1, 0 in graph 2"
    assert rc.check_trace(row, "\n".join([*lines, *last, tally, "Answer: no"])).sound
    assert rc.check_trace(row, lines[1]).steps[0].skips
    assert rc.check_trace(row, "\n".join([*lines, tally])).steps[-1].skips
    assert verdicts(row, *lines, *last, tally.replace("2 to 4", "2 to 3"))[-1] == "invalid"


def test_any_mapping_passes_if_it_keeps_to_itself():
    row = row_of("graph_isomorphism", Pair(HEXAGON, HEXAGON), "yes")
    for turned in ("BCDEFA", "FEDCBA"):
        ring = list(zip("ABCDEF", turned, strict=True))
        lines = [
            f"Map {node[0]} to {node[1]}: neighbours {before[0]}, {after[0]} go to {before[1]}, {after[1]}"
            for (before, node), (_, after) in pairwise(pairwise(ring + ring[:2]))
        ]
        assert rc.check_trace(row, "\n".join([*lines, "Answer: yes"])).sound
    assert verdicts(row, lines[0], "Map A to A: neighbours B, F go to B, F") == ["valid", "invalid"]


def test_rows_take_every_format():
    graphs = [case("graph_pathfinding", 1.5, index)[0].graph for index in range(400)]
    assert len(Counter((each.style, each.directed, bool(each.weights)) for each in graphs)) == 4 * len(STYLES)


@pytest.mark.parametrize("split", ["validation", "test"])
@pytest.mark.parametrize("task", [*TASKS, "graph_cycle_detection.undirected", "graph_node_centrality.closeness"])
def test_the_smallest_graphs_of_each_construction_have_keys_in_the_small_splits(task, split):
    for level in (0, 0.3, 2.4):
        source = get_source(task, level, 0, split)
        assert len({graphs_in(source.solve(index).problem)[0].key() for index in range(12)}) > 3
