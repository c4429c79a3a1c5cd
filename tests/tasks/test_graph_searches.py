import json
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tasks.test_graphs import BARBELL, ONE_WAY, TRIANGLES, graph, row_of, to_networkx

import reasoning_core as rc
from reasoning_core.kits.graphs.graph import Graph
from reasoning_core.kits.graphs.notation import LARGEST_SEARCHED
from reasoning_core.tasks.graphs.isomorphism_steps import Pair

STORED = [
    row
    for row in map(json.loads, (Path(__file__).parents[1] / "stored/rows-0.1.0.jsonl").read_text().splitlines())
    if row["task"] in ("graph_isomorphism", "graph_cycle_detection")
]
ALL = "[A, B, C, D, E, F / A, B, C, D, E, F]"
FIRST_TRY = [
    f"Degree 2: {ALL}",
    f"Try A to A in {ALL}",
    "Split by neighbours in [A / A]: [C, D, E / D, E, F] have 0; [B, F / B, C] have 1",
    "Split by neighbours in [B, F / B, C]: [D / D, E, F] have 0; [C, E / none] have 1",
    "Dead end: the sides of [D / D, E, F] differ in size",
    "Go back: A cannot go to A",
]
WALK = ["Start a walk: D -> C -> A -> B", "Stuck at B: go back to D", "Walk on: D -> E -> F -> G -> H"]


def numbered(size, edges, directed=False):
    return Graph(tuple(map(str, range(size))), list(edges), "edges", directed)


def last_verdict(row, *lines):
    *earlier, last = rc.check_trace(row, "\n".join(lines)).steps
    assert all(step.verdict == "valid" for step in earlier)
    return "leap" if last.skips else last.verdict


def assert_is_searched(row):
    assert rc.check_trace(row, rc.search_trace(row)).sound


@pytest.mark.parametrize("row", [*STORED, TRIANGLES, BARBELL, ONE_WAY], ids=lambda row: row["id"] or row["task"])
def test_stored_rows_and_own_problems_are_searched(row):
    assert_is_searched(row)


@given(st.integers(2, 7), st.integers(0, 12), st.integers(0, 10_000), st.booleans())
def test_the_search_decides_any_pair_as_networkx_does(size, edges, seed, regular):
    first, second = (
        numbered(8, nx.random_regular_graph(2 + edges % 2, 8, each).edges)
        if regular
        else numbered(size, nx.gnm_random_graph(size, edges, each).edges)
        for each in (seed, seed + 1)
    )
    same = nx.is_isomorphic(to_networkx(first), to_networkx(second))
    assert_is_searched(row_of("graph_isomorphism", Pair(first, second), "yes" if same else "no"))


@given(st.integers(2, 8), st.integers(0, 11), st.integers(0, 10_000), st.booleans())
def test_the_search_finds_the_cycles_of_any_graph(size, edges, seed, directed):
    theirs = nx.gnm_random_graph(size, edges, seed, directed)
    answer = ", ".join(sorted({str(node) for cycle in nx.simple_cycles(theirs) for node in cycle})) or "none"
    assert_is_searched(row_of("graph_cycle_detection", numbered(size, theirs.edges, directed), answer))


def test_graphs_of_different_sizes_come_to_a_dead_end():
    assert_is_searched(row_of("graph_isomorphism", Pair(graph("AB BC"), graph("AB BC CD")), "no"))


@pytest.mark.parametrize("size", [150, 900])
def test_a_search_gives_up_on_a_large_problem(size):
    large = numbered(size, nx.barbell_graph(3, size - 6).edges)
    assert rc.search_trace(row_of("graph_isomorphism", Pair(large, large), "yes")) is None
    if size > LARGEST_SEARCHED:
        assert rc.search_trace(row_of("graph_cycle_detection", large, "0, 1, 2, 897, 898, 899")) is None


@pytest.mark.parametrize(
    ("known", "line", "verdict"),
    [
        (0, "Degree 2: [A, B / A, B]", "invalid"),
        (0, FIRST_TRY[1], "leap"),
        (1, "Try A to A in [B, C / A, B]", "invalid"),
        (1, "Go back: A cannot go to A", "invalid"),
        (2, "Split by neighbours in [A / A]: [B, D, E / D, E, F] have 0; [C, F / B, C] have 1", "invalid"),
        (2, "Split by neighbours in [A / A]: [C / D, E] have 0; [D, E / F] have 0; [B, F / B, C] have 1", "invalid"),
        (2, "Split by neighbours in [A / A]: [C, D / D, E, F] have 0; [B, F / B, C] have 1", "leap"),
        (3, "Dead end: the sides of [B, F / B, C] differ in size", "invalid"),
        (3, FIRST_TRY[4], "leap"),
        (4, FIRST_TRY[5], "leap"),
        (5, "Go back: A cannot go to B", "invalid"),
        (5, "Answer: no", "leap"),
        (5, "go back: a cannot go to a.", "valid"),
        (6, FIRST_TRY[4], "leap"),
        (6, f"Dead end: every try for A in {ALL} has failed", "leap"),
        (6, f"Try A to B in {ALL}", "valid"),
    ],
)
def test_groups_and_dead_ends_hold_only_under_their_try(known, line, verdict):
    assert last_verdict(TRIANGLES, *FIRST_TRY[:known], line) == verdict


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ([*WALK, "Stuck at H: no way is left to try"], "valid"),
        (["Start a walk: D -> A"], "invalid"),
        (["Start a walk: D -> C -> D"], "invalid"),
        (["Start a walk: D -> C -> A", "Stuck at A: go back to D"], "invalid"),
        (["Start a walk: A -> C -> B", "Stuck at B: go back to C"], "invalid"),
        ([WALK[0], "Stuck at B: go back to C"], "invalid"),
        ([WALK[0], "Stuck at B: no way is left to try"], "invalid"),
        ([*WALK[:2], "Walk on: D -> C"], "invalid"),
        ([*WALK[:2], "Walk on: E -> F"], "leap"),
    ],
)
def test_a_walk_is_stuck_only_where_it_can_neither_close_nor_go_on(lines, verdict):
    assert last_verdict(BARBELL, *lines) == verdict
