"""The tasks on rules and causes: hand-worked cases, faulty lines, answer spellings and cross-checks."""

import networkx as nx
import pytest

import reasoning_core as rc
from reasoning_core.contract.auditing import audit
from reasoning_core.core.grader import Grader
from reasoning_core.core.trace_check import check_reply
from reasoning_core.generation import get_source
from reasoning_core.registry import get_task
from reasoning_core.tasks.inference import causal_structure
from reasoning_core.tasks.inference.defaults import Default, Reasoner, Theory
from reasoning_core.tasks.inference.missing_facts import Gap, Rule
from reasoning_core.tasks.inference.relatives import Clan, Puzzle, Tie
from reasoning_core.tasks.inference.trails import Arrow, Study


def solved(task, count=30):
    return [get_source(task, level, 0, "train").solve(index) for level in (0, 3) for index in range(count)]


def defaults(priorities=(), facts=("calm", "tall")):
    rules = (Default(("calm",), "a poet"), Default(("tall",), "not a poet", "shy"), Default(("a poet",), "rich"))
    return Theory("Ann", facts, rules, priorities, "rich", "mixed")


GAP = Gap(
    ("Ann helps Bob", "Ann is tall", "Bob is tall"),
    (Rule(("calm", "tall"), "rich"), Rule(("shy", "wise"), "rich"), Rule(("a poet",), "calm", verb="helps")),
    "Ann is rich",
    ("Bob is a poet", "Bob is not shy"),
)
TIES = (Tie("Ann", "spouse", "Bob"), Tie("Carl", "child", "Bob"), Tie("Carl", "sibling", "Eva"))
TIES += (Tie("Ida", "sibling", "Ann"),)
WOMEN = ("Ann", "Eva", "Ida")
WHO = Puzzle("family", TIES, WOMEN, "Carl", ("aunt",), "who", "", ("Ann", "Ida"))
COUNT = Puzzle("family", TIES, WOMEN, "Ann", ("husband",), "count", "child", ("1", "2"))
RELATION = Puzzle("family", TIES, WOMEN, "Ann", ("husband",), "relation", "Ida", ("sister", "sister-in-law"))
ARROWS = (Arrow("ant", "bee"), Arrow("fox", "bee", lowers=True), Arrow("bee", "owl"))
COLLIDER = Study("dependence", 1, ARROWS, "ant", "fox", ("owl",))
SIGN = Study("sign", 1, ARROWS, "fox", "owl", ("ant",))

PROOFS = {
    "defaults": (
        ("defeasible_deduction", defaults(((1, 2),)), "True"),
        "Rule 1 suggests that Ann is a poet, since Ann is calm.",
        "Rule 2 suggests that Ann is not a poet, since Ann is tall and nothing shows that Ann is shy.",
        "So Ann is a poet, by rule 1, which overrides rule 2.",
        "Rule 3 suggests that Ann is rich, since Ann is a poet.",
        "so ann is rich, by rule 3",
    ),
    "abduction": (
        ("abduction", GAP, "Bob is a poet"),
        "Rule 3 gives that Ann is calm if Bob is a poet, since Ann helps Bob.",
        "Rule 1 gives that Ann is rich if Ann is calm, since Ann is tall.",
    ),
    "who": (
        ("kinship", WHO, "Ida"),
        "Ann is Carl's mother, being the wife of Carl's father Bob.",
        "Ida is Carl's aunt, being the sister of Carl's mother Ann.",
    ),
    "count": (
        ("kinship", COUNT, "2"),
        "Bob is Ann's husband.",
        "Eva is Bob's daughter, being the sister of Bob's son Carl.",
        "Bob has 2 children: Eva and Carl.",
    ),
    "collider": (
        ("causal_structure", COLLIDER, "yes"),
        "fox -> bee <- ant is open, since its descendant owl is given.",
    ),
    "sign": (("causal_structure", SIGN, "falls"), "fox rises, so bee falls.", "bee falls, so owl falls."),
}


def grader(name):
    task, problem, answer = PROOFS[name][0]
    return Grader(get_task(task), problem, answer)


@pytest.mark.parametrize("name", PROOFS)
def test_a_hand_worked_proof_is_sound_and_needs_each_line(name):
    (_, _, answer), *lines = PROOFS[name]
    assert check_reply(grader(name), "\n".join([*lines, f"Answer: {answer}"])).sound
    for left_out in lines:
        kept = [line for line in lines if line != left_out]
        assert not check_reply(grader(name), "\n".join([*kept, f"Answer: {answer}"])).sound


@pytest.mark.parametrize(
    ("name", "line", "verdict", "skips"),
    [
        ("defaults", "So Ann is not a poet, by rule 2.", "invalid", False),
        ("defaults", "Rule 2 is set aside by its exception, since Ann is shy.", "invalid", False),
        ("defaults", "Rule 1 does not apply, since nothing shows that Ann is calm.", "invalid", False),
        ("defaults", "So it stays open whether Ann is a poet: rules 1 and 2 clash.", "invalid", False),
        ("defaults", "So Ann is a poet, by rule 1.", "invalid", True),
        ("abduction", "Rule 2 cannot give that Ann is rich, since nothing gives that Ann is wise.", "valid", False),
        ("abduction", "Rule 1 cannot give that Ann is rich, since nothing gives that Ann is calm.", "invalid", False),
        ("abduction", "Rule 2 gives that Ann is rich if Ann is shy.", "invalid", False),
        ("who", "Ida is Carl's mother.", "invalid", False),
        ("who", "Ida is Carl's aunt.", "invalid", True),
        ("count", "Bob has 1 child.", "invalid", False),
        ("count", "Bob has 2 children.", "invalid", True),
        ("collider", "ant -> bee <- fox is blocked, since bee is not given.", "invalid", False),
        ("collider", "ant -> bee -> owl is open, since bee is not given.", "valid", False),
        ("collider", "owl is given, but is a descendant of ant.", "valid", False),
        ("sign", "fox rises, so bee rises.", "invalid", False),
        ("sign", "fox rises, so owl falls.", "invalid", True),
    ],
)
def test_false_lines_are_told_from_leaps(name, line, verdict, skips):
    (step,) = check_reply(grader(name), line).steps
    assert (step.verdict, step.skips) == (verdict, skips)


@pytest.mark.parametrize(
    ("theory", "verdict"),
    [
        (defaults(), "Unknown"),
        (defaults(((1, 2),)), "True"),
        (defaults(((2, 1),)), "Unknown"),
        (defaults(((2, 1),), ("calm", "tall", "shy")), "True"),
    ],
)
def test_clashes_priorities_and_exceptions(theory, verdict):
    assert Reasoner(theory).verdict() == verdict


@pytest.mark.parametrize(
    ("problem", "answer", "right", "wrong"),
    [
        (GAP, "Bob is a poet", ['"Bob is a poet."', "- bob is a poet"], ["Bob is a poet, Bob is not shy"]),
        (GAP, "Bob is not shy", ["Bob isn't shy"], ["Bob is shy"]),
        (WHO, "Ida", ["ida", "It is Ida."], ["Ida or Ann", "Ida, Ann"]),
        (COUNT, "2", ["two", "2 children"], ["1", "1 or 2"]),
        (RELATION, "sister-in-law", ["his sister in law", "Ida is Bob's sister-in-law."], ["sister"]),
        (
            RELATION,
            "sister-in-law",
            ["Ida is Bob's sister-in-law. I checked."],
            ["Eva is Bob's sister-in-law. I checked."],
        ),
        (SIGN, "falls", ["Decreases", "it falls"], ["rises", "no"]),
    ],
)
def test_spellings(problem, answer, right, wrong):
    task = get_task({Gap: "abduction", Puzzle: "kinship", Study: "causal_structure"}[type(problem)])
    grade = Grader(task, problem, answer).grade
    assert [reply for reply in right + wrong if grade(f"<answer>{reply}</answer>").correct] == right


def test_defaults_give_the_label_that_they_were_built_for():
    source = get_source("defeasible_deduction", 2, 0, "train")
    assert [source.solve(index).answer for index in range(60)] == list(map(source.label, range(60)))


def test_exactly_one_offer_gives_the_statement_by_forward_chaining():
    def follows(gap, offer):
        known, size = {*gap.facts, offer}, 0
        pairs = [(rule, one, other) for rule in gap.rules for one in gap.people() for other in gap.people()]
        while len(known) > size:
            size = len(known)
            known |= {f"{a} is {rule.conclusion}" for rule, a, b in pairs if known.issuperset(rule.needs(a, b))}
        return gap.statement in known

    for case in solved("abduction", 15):
        assert [offer for offer in case.problem.offers if follows(case.problem, offer)] == [case.answer]


def test_households_agree_with_the_closure_of_the_ties():
    inverse = {"parent": "child", "child": "parent", "sibling": "sibling", "spouse": "spouse"}
    # What c is to a, if b is a's first and c is b's second.
    joined = {("parent", "spouse"): "parent", ("sibling", "parent"): "parent", ("sibling", "sibling"): "sibling"}
    joined |= {("parent", "child"): "sibling", ("child", "parent"): "spouse"}
    for case in solved("kinship", 8):
        puzzle = case.problem
        known, size = {(tie.anchor, tie.relation, tie.person) for tie in puzzle.ties}, 0
        while len(known) > size:
            size = len(known)
            known |= {(b, inverse[relation], a) for a, relation, b in known}
            pairs = [(a, (first, second), c) for a, first, b in known for via, second, c in known if via == b]
            known |= {(a, joined[way], c) for a, way, c in pairs if way in joined and a != c}
        clan = Clan(puzzle.setting, puzzle.ties, puzzle.marked)
        assert known == {
            (a, relation, b) for a in clan.stated for relation in inverse for b in clan.related(a, relation)
        }
        assert not any((a, "sibling", b) in known for a, relation, b in known if relation == "spouse")


def test_a_story_never_opens_with_the_relation_of_the_person_asked_about():
    assert all(case.problem.ties[0].person != case.problem.topic for case in solved("kinship.relation"))


def test_a_valid_set_holds_a_cause_where_an_invalid_one_holds_the_mediator(monkeypatch):
    monkeypatch.setattr(causal_structure, "GIVEN_MEDIATOR_SHARE", 1.0)
    for case in solved("causal_structure.adjustment"):
        study = case.problem
        graph = nx.DiGraph([(arrow.cause, arrow.effect) for arrow in study.arrows])
        (mediator,) = set(graph.successors(study.source)) & set(graph.predecessors(study.target))
        (cause,) = set(graph.predecessors(mediator)) - {study.source}
        assert {mediator, cause} & set(study.given) == {cause if case.answer == "yes" else mediator}


def test_causal_answers_agree_with_networkx():
    for case in solved("causal_structure", 60):
        study = case.problem
        graph = nx.DiGraph([(arrow.cause, arrow.effect, {"lowers": arrow.lowers}) for arrow in study.arrows])
        source, target, given = study.source, study.target, set(study.given)
        assert nx.is_directed_acyclic_graph(graph)
        if study.question == "sign":
            (path,) = nx.all_simple_paths(graph.subgraph(set(graph) - given), source, target)
            assert case.answer == ("rises", "falls")[nx.path_weight(graph, path, "lowers") % 2]
        elif study.question == "dependence":
            assert (case.answer == "no") == nx.is_d_separator(graph, source, target, given)
        else:
            is_allowed = not given & nx.descendants(graph, source)
            graph.remove_edges_from(list(graph.out_edges(source)))
            assert (case.answer == "yes") == (is_allowed and nx.is_d_separator(graph, source, target, given))


@pytest.mark.parametrize("task", ["defeasible_deduction", "abduction", "kinship", "causal_structure"])
def test_the_top_level_has_names_enough(task):
    for variant in rc.list_variants(task):
        row = rc.generate(task, 20, variant=variant)
        assert rc.check_trace(row, row["trace"]).sound


RULES = (
    "1. Whoever is calm is rich. 2. Whoever is {} is rich.\n- Ann is calm\n- Ann is shy\nGoal: Ann is rich. Name it."
)
FAMILY_STORY = (
    "Bob is Ann's brother. Carl is Bob's {}. Dora is Ann's sister. Only Ann and Dora are female. "
    "Assume only the ties implied, with married parents, "
    "full siblings and no remarriage. Who is Ann's brother: Bob or Carl?"
)
CAUSES = (
    "Signal A1 boosts signal B1. Signal B1 boosts signal C1. Signal A1 {} signal C1. Signal D1 curbs signal C1. "
    "There are no other links. We hold signal D1 fixed and raise signal A1. Say whether signal C1 rises or falls."
)


@pytest.mark.parametrize(
    ("task", "prompt", "forcing", "open_ended", "answer"),
    [
        ("abduction", RULES, "tall", "shy", "Ann is calm"),
        ("kinship", FAMILY_STORY, "father", "brother", "Bob"),
        ("causal_structure", CAUSES, "boosts", "curbs", "rises"),
    ],
)
def test_auditors_refuse_an_answer_that_is_not_forced(task, prompt, forcing, open_ended, answer):
    assert audit(get_task(task), prompt.format(forcing), answer).verdict == "agrees"
    assert audit(get_task(task), prompt.format(open_ended), answer).verdict == "disagrees"
