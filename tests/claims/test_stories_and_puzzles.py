"""What stories, puzzles, calendars, figures, families, diagrams and games decide of free text."""

from datetime import date

import pytest

from reasoning_core.claims.reader import find_claims
from reasoning_core.kits.automata.machines import Machine
from reasoning_core.kits.constraints.clues import Clue
from reasoning_core.kits.constraints.facts import PuzzleFacts
from reasoning_core.kits.constraints.puzzle import Puzzle
from reasoning_core.kits.graphs.graph import Graph
from reasoning_core.tasks.automata.facts import MachineFacts
from reasoning_core.tasks.games import ctl, piles, tree
from reasoning_core.tasks.games.facts import OutcomeFacts, TreeFacts
from reasoning_core.tasks.games.system_facts import SystemFacts
from reasoning_core.tasks.inference import defaults, missing_facts, relatives, trails
from reasoning_core.tasks.inference.diagram_facts import DiagramFacts
from reasoning_core.tasks.inference.facts import DefaultFacts, GapFacts
from reasoning_core.tasks.inference.kin_facts import ClanFacts
from reasoning_core.tasks.quantities import chances, number_operations
from reasoning_core.tasks.quantities.calendar_facts import ScheduleFacts
from reasoning_core.tasks.quantities.calendar_steps import Link, Schedule
from reasoning_core.tasks.quantities.calendars import Shift
from reasoning_core.tasks.quantities.facts import ChanceFacts, DefinitionFacts
from reasoning_core.tasks.space import intervals, plane, walks
from reasoning_core.tasks.space.figure_facts import FigureFacts
from reasoning_core.tasks.space.outing_facts import OutingFacts
from reasoning_core.tasks.space.timing_facts import TimingFacts
from reasoning_core.tasks.state import beliefs, placements
from reasoning_core.tasks.state.facts import BeliefFacts, TrackingFacts
from reasoning_core.tasks.state.route_facts import RouteFacts
from reasoning_core.tasks.word_problems.facts import StoryFacts
from reasoning_core.tasks.word_problems.story import Fact, Quantity, Story


def story():
    """Mia took 20 portraits, and Tom 5 more than 3 times as many."""
    facts = [Fact("given", 0, offset=20), Fact("times_more", 1, (0,), top=3, offset=5)]
    return StoryFacts(Story("photos", ["Mia", "Tom"], [Quantity((0,), (0,)), Quantity((1,), (0,))], facts, 1))


def order():
    clues = Clue("at", (0,), (4,)), Clue("distance", (0, 1), (3,)), Clue("after", (0, 1))
    return PuzzleFacts(Puzzle(("Ann", "Bob"), 12, clues, 1, ((0, 1),), place="in seat"))


def grid():
    names, clues = ("Ann", "Bob", "the cat owner", "the dog owner"), (Clue("at", (0,), (0,)), Clue("same", (0, 3)))
    return PuzzleFacts(Puzzle(names, 2, clues, 2, ((0, 1), (2, 3)), (0, 1), ("Ann", "Bob"), place="in house"))


def island():
    """Ann is a knight and Bob a knave."""
    clues = Clue("clause", (0,), (1,)), Clue("says_all", (1, 0), (0,))
    return PuzzleFacts(Puzzle(("Ann", "Bob"), 2, clues, 1, states=("a knave", "a knight")))


def dates():
    links = (Link("gala", "fair", Shift("day", 20), False, 0),)
    return ScheduleFacts(Schedule("date", "fair", date(2032, 5, 16).toordinal(), links, "gala", 0))


def times():
    links = (Link("gala", "fair", Shift("minute", 155), False, 0),)
    return ScheduleFacts(Schedule("time", "fair", 23 * 60, links, "gala", 0, home_zone="Lima time"))


def numbers():
    remainder = number_operations.Remainder("g", (number_operations.Sum((), 12),), 0, 3, 19)
    return DefinitionFacts(number_operations.Definitions((remainder,)))


def urn():
    stages = (chances.Handling("same", 1, 0),)
    events = chances.Event(1, 4, 4), chances.Event(1, 3, 3)
    return ChanceFacts(chances.Experiment("urns", "likelier", 3, 2, stages, events, "Ann", ("red", "blue")))


def figure():
    given = {"A": plane.Point(1, 2), "B": plane.Point(4, 6)}
    return FigureFacts(plane.Figure(given, (plane.Construction("M", "midpoint", ("A", "B")),), "coordinates", ("M",)))


def outing():
    start = (walks.Placement("Ann", "the well", walks.Offset(2, 3)),)
    actions = walks.Action("Ann", "turn", 1), walks.Action("Ann", "walk", 0, 4)
    return OutingFacts(walks.Outing("", start, {"Ann": 0}, actions, "compass", "Ann", "the well"))


def timings():
    facts = intervals.Timing("Ann", "precedes", "Bob"), intervals.Timing("Bob", "overlaps", "Cy")
    return TimingFacts(intervals.Schedule({}, facts, "must", intervals.Timing("Cy", "precedes", "Ann")))


def family():
    ties = relatives.Tie("Ann", "parent", "Bob"), relatives.Tie("Cy", "sibling", "Bob")
    return ClanFacts(relatives.Puzzle("family", ties, ("Ann",), "Cy", (), "who", "", ()))


def diagram():
    arrows = trails.Arrow("tea", "jam", lowers=True), trails.Arrow("jam", "fig"), trails.Arrow("ham", "fig")
    return DiagramFacts(trails.Study("sign", 0, arrows, "tea", "fig", ("ham",)))


def theory():
    rules = [(("wise",), "calm"), (("wise",), "not calm"), (("not calm",), "loud")]
    rules = tuple(defaults.Default(*rule) for rule in rules)
    return DefaultFacts(defaults.Theory("Tom", ("wise",), rules, ((1, 2),), "loud", "priorities"))


def gap():
    rules = (missing_facts.Rule(("wise", "calm"), "loud"), missing_facts.Rule(("tall", "rich"), "loud"))
    return GapFacts(missing_facts.Gap(("Tom is wise",), rules, "Tom is loud", ("Tom is calm",)))


def route():
    return RouteFacts({"ferry": {"Kos": "Ios", "Ios": "Symi", "Symi": "Kos"}}, is_one_way=True)


def things():
    events = (placements.Event("rotate", ("hall", "study")),)
    return TrackingFacts(placements.Tracking(("hall", "study", "attic"), {"key": "hall"}, events, "key", 1))


def minds():
    events = beliefs.Event("leave", people=("Ann",)), beliefs.Event("move", "Bob", spots=("desk",))
    return BeliefFacts(beliefs.Scene(("Ann", "Bob"), ("shelf", "desk"), "shelf", events, ("Ann",)))


def scores():
    return TreeFacts(tree.Tree({"P1": ["P2", 30], "P2": [20, 50]}, "P1", True))


def heaps():
    return OutcomeFacts(piles.Piles(("coin", "bead"), (3, 3), [(1, 0), (0, 1)], False))


def system():
    graph = Graph(("A", "B", "C"), [(0, 1), (1, 0), (2, 0)], None, directed=True)
    return SystemFacts(ctl.Query(graph, {"lit": [0]}, [ctl.Definition("jade", False, "next", ctl.Condition("lit"))], 0))


def machine():
    return MachineFacts(Machine("FG", "pq", [[1, 0], [0, 1]], 0), "", [], [], 19)


TRUE = {
    machine: ["F -p-> G -q-> G", "δ(G, p) = F", "3. q: F → F"],
    route: ["1. Ferry: Kos → Ios", "| 2 | ferry | Ios | Symi |"],
    things: ["After step 1, the key is in the study."],
    minds: ["Ann still thinks it is on the shelf."],
    scores: ["P2 (min) = 20"],
    heaps: ["(0,0) is a losing position."],
    system: ["So jade = {B, C}.", "State A is not jade."],
    story: ["Tom has 65.", "- **Tom:** 3 × 20 + 5 = 65"],
    order: ["Bob is in seat 8.", "So Bob = 8", "Bob is 8th."],
    grid: ["The cat owner is in house 2.", "Ann owns the dog.", "cat = 2"],
    island: ["His statement is false, so Bob is a knave.", "Therefore, Ann is not a knave."],
    dates: [
        "Gala: Saturday 5 June 2032",
        "16 May 2032 is a Sunday, 17 May 2032 is a Monday.",
        "May 16, 2032 + 3 weeks = June 6, 2032",
    ],
    times: ["Gala: 23:00 + 2 h 35 min = Tuesday 01:35 (Lima)"],
    numbers: ["So g = 17."],
    urn: ["P(A) = 3/5", "P(3 after step 1) = 0.4"],
    figure: ["M = (A + B)/2 = (5/2, 4)", r"$M = \left(\frac{5}{2}, 4\right)$", "2(1, 2) - (4, 6) = (-2, -2)"],
    outing: ["(2, 3) + (4, 0) = (6, 3)"],
    timings: ["end(Ann) < start(Cy)", "Cy_start > Bob_start"],
    family: ["Ann is Cy's mother.", "Bob's brother's mother is Ann.", "Cy is a son of Ann."],
    diagram: ["tea → jam → fig ← ham", "tea ↑ → jam ↓", "ham is given."],
    theory: ["So Tom is calm.", "Rule 3 does not apply."],
    gap: ["Tom is wise (given)."],
}
FALSE = {
    machine: ["F --p--> G --q--> F", "F on p → F", "7 * 5 = 17"],
    route: ["Hop 1 (ferry): Kos → Symi"],
    things: ["After step 1, the key is in the hall.", "The key moves to the attic."],
    minds: ["After step 2, Ann thinks the key is on the desk."],
    scores: ["P2 = max(20, 50) = 50"],
    heaps: ["So (1, 1) is winning."],
    system: ["A is jade.", "lit = {A, B}"],
    story: ["Tom has 55.", "- **Tom:** 3 × 20 − 5 = 55", "So Tom = 55 portraits."],
    order: ["Bob is in seat 2.", "So Bob = 5 - 3 = 2.", "If Bob = 2, that violates clue 3.\nSo Bob is 9th."],
    grid: ["The cat owner is in house 1.", "So Ann owns the cat."],
    island: ["So Bob is a knight.", "Suppose Ann is a knave.\nThat is a contradiction.\nHence Bob is a knight."],
    dates: [
        "- Gala: 16 May + 20 days = 6 June 2032",
        "It is Monday, May 16, 2032.",
        "1 May 2032 - 1 day = 29 April 2032",
    ],
    times: ["Gala: 23:00 + 2 h 35 min = Monday 01:35", "The gala starts at 01:25, Lima time."],
    numbers: ["So g = 16.", "3 * 12 = 16"],
    urn: ["P(A) = 2/5"],
    figure: ["So M = (3, 4).", "(4 - 1, 6 - 2) = (3, 5)"],
    outing: [
        "Ann turns right, now facing west.",
        "Ann is 3 south, 2 east of the well.",
        "Ann: (2, 3) + (4, 0) = (2, 7)",
    ],
    timings: ["So start(Bob) < end(Ann)."],
    family: ["Ann is Cy's sister.", "Cy's mother: Bob"],
    diagram: ["tea ← jam → fig", "tea rises, so jam rises.", "jam is a collider.", "ham is not conditioned on."],
    theory: ["So Tom is loud.", "Rule 3 applies."],
    gap: ["Tom is tall (given)."],
}
NOT_FALSE = {
    machine: ["7 * 5 = 16", "Twice p: F → F"],
    route: ["Undo the ferry: Kos → Symi", "Twice by ferry: Kos → Symi"],
    things: ["The key is in the hall.", "The key is not in the attic."],
    minds: ["Bob thinks Ann thinks it is on the shelf."],
    scores: ["So far, P1 = 20.", "P2: 20, 50"],
    heaps: ["Moving to (1, 1) is winning."],
    system: ["Start from jade = {A}.", "Not jade = {A}", "lit and jade = {}"],
    story: ["Tom has 45 more than Mia.", "Tom: 3 × 20 = 60", "Mia and Tom have 85.", "Tom: 3x + 5 = 50 + 15"],
    order: [
        "Bob = 2 or 8",
        "Bob is 3 seats from Ann.",
        "The gap between Ann and Bob is 3.",
        "Bob = 2: too early.",
        "Bob = 2, 8",
        "Bob is after 5.",
        "Take Ann = 0.\nThen Bob = 3.",
    ],
    grid: ["Ann is not the cat owner.", "The cat owner is in house 1 or 2.", "Clues 1 + 2 = 5"],
    island: [
        "Ann says Bob is a knight.",
        "So Bob is a knight, which is false.",
        "If Ann is a knave, she lies. So Bob is a knight.",
        "**Ann is a knave:**\nSo Bob is a knight.",
        "Suppose Ann is a knave.\nIf Bob is a knave, contradiction.\nSo Bob is a knight.",
    ],
    dates: ["Gala: 16 May + 15 days = 31 May 2032", "16 + 20 = 5", "The gala is 20 days after 16 May 2032."],
    times: ["Gala: 23:00 + 2 h = 01:00", "23 + 2 = 1"],
    numbers: ["3 * 12 = 17", "g = 32 in base 5", "So g = 10001."],
    urn: ["P(red) = 1/9"],
    figure: ["The vector from A to B is (3, 4).", "The midpoint of A and B is (5/2, 4).", "N = (0, 0)"],
    outing: ["Ann faces east.", "Ann is 6 east of the well.", "Ann = (0, 0)"],
    timings: ["end(Cy) < start(Ann)", "We need start(Bob) < end(Ann)."],
    family: ["Ann is not Cy's sister.", "The mother of Bob and Cy is Bob's mother."],
    diagram: ["tea → fig", "jam up → fig up", "fig is a collider."],
    theory: ["Rule 2 applies, so Tom is not calm.", "Rule 2 does not apply.", "So nothing shows that Tom is loud."],
    gap: ["So Tom is tall."],
}


def cases(table):
    return [pytest.param(facts, text, id=f"{facts.__name__}: {text}") for facts in table for text in table[facts]]


@pytest.mark.parametrize(("facts", "text"), cases(TRUE))
def test_a_true_statement_is_confirmed(facts, text):
    assert {claim.holds for claim in find_claims(text, facts()).claims} == {True}


@pytest.mark.parametrize(("facts", "text"), cases(FALSE))
def test_a_false_statement_is_found_at_its_line(facts, text):
    assert find_claims(text, facts()).first_error == text.count("\n")


@pytest.mark.parametrize(("facts", "text"), cases(NOT_FALSE))
def test_what_may_be_true_is_not_called_false(facts, text):
    assert find_claims(text, facts()).first_error is None
