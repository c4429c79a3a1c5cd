import gzip
import json

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.audit.rules import rule_deduction as audit
from reasoning_core.engines.chaining import Literal
from reasoning_core.notation.rule_english import read_fact
from reasoning_core.tasks.rules import english
from reasoning_core.tasks.rules.rule_deduction import TASK
from reasoning_core.tasks.rules.theory import Problem, read_problem

CONTEXT = (
    "Max is a yumpus. Each yumpus is a dumpus. Dumpuses are wumpuses. Wumpuses are not sour. "
    "Numpuses are sour. Sour things are red. Wumpuses are shy."
)
PROOF = [
    "Max is a yumpus.",
    "Each yumpus is a dumpus.",
    "Max is a dumpus.",
    "Dumpuses are wumpuses.",
    "Max is a wumpus.",
    "Wumpuses are not sour.",
    "Max is not sour.",
]


def check(lines, statement="Max is sour."):
    row = rc.from_rules(CONTEXT, statement)
    return rc.check_trace(row, "\n".join([*lines, f"Answer: {row['answer']}"]))


@pytest.mark.parametrize(
    ("statement", "answer", "depth"),
    [
        ("Max is sour.", "False", 3),
        ("max is a dumpus", "True", 1),
        ("Max is a yumpus.", "True", 1),
        ("True or false: Max is red.", "Unknown", 5),
    ],
)
def test_a_users_problem_has_a_sound_trace(statement, answer, depth):
    row = rc.from_rules(CONTEXT, statement)
    assert (row["answer"], row["depth"], row["level"]) == (answer, depth, None)
    assert rc.check_trace(row, row["trace"]).sound
    assert not rc.check_trace(row, f"Answer: {answer}").sound


def test_a_proof_in_single_sentences_is_sound_and_has_no_idle_line():
    report = check(PROOF)
    assert report.sound and not any(step.idle for step in report.steps)
    row = rc.from_rules(CONTEXT, "Max is sour.")
    assert rc.check_trace(row, "\n".join(PROOF)).sound
    assert not any(rc.check_trace(row, "\n".join(part)).sound for part in (PROOF[:-1], PROOF[-1:]))


@pytest.mark.parametrize(
    ("place", "line", "first_error", "skips"),
    [
        (0, "Max is a numpus.", 0, False),
        (1, "Each dumpus is a yumpus.", 1, False),
        (3, "Wumpuses are shy.", 4, False),
        (6, "Max is sour.", 6, False),
        (2, "Max is a yumpus.", 4, True),
        (2, "Max is a yumpus. Dumpuses are wumpuses. So Max is a wumpus.", 2, True),
        (2, "Max is a yumpus. Each yumpus is a dumpus. So Max is a wumpus.", 2, False),
    ],
)
def test_faults_are_found_at_their_line(place, line, first_error, skips):
    report = check([*PROOF[:place], line, *PROOF[place + 1 :]])
    assert (report.first_error, report.steps[first_error].skips) == (first_error, skips)


def test_unknown_needs_both_sides_ruled_out():
    lines = [
        "Numpuses are sour, but nothing shows that Max is a numpus. So nothing shows that Max is sour.",
        "Nothing shows that Max is red.",
        "Nothing shows that Max is not red.",
    ]
    assert check(lines, "Max is red.").sound
    assert check(lines[1:], "Max is red.").steps[0].skips
    assert check(lines[:2], "Max is red.").first_error == 2
    for false_line in (
        "Nothing shows that Max is shy.",
        "Nothing shows that anything is a yumpus.",
        "No rule gives anything new.",
    ):
        first = check([false_line], "Max is red.").steps[0]
        assert (first.verdict, first.skips) == ("invalid", False)


def test_a_cycle_of_rules_is_unknown():
    row = rc.from_rules("Bob is big. Red things are round. Round things are red.", "Bob is red.")
    assert row["trace"] == "No rule gives anything new.\nAnswer: Unknown"


@pytest.mark.parametrize(
    ("context", "statement", "message"),
    [
        ("Bob is red. Most cats are red.", "Bob is red.", "'Most cats are red.'"),
        ("Bob is red. Bob is big. Big things are not red.", "Bob is big.", "contradictory: Bob is red"),
        ("Tom is red. Tom is a cat. Every red cat is big.", "Tom is big.", "'red cats' is one name or several"),
        ("Bob is red.", "Red things are big.", "is a rule"),
        ("Bob is red.", "Bob is red. Bob is big.", "one sentence"),
        ("# nothing", "Bob is red.", "no sentence"),
        (None, "Bob is red.", "must be text"),
        ("Bob is red. " * 20_000, "Bob is red.", "longer than"),
        ("Bob is \ud800.", "Bob is red.", "not part of rule English"),
    ],
    ids=range(9),
)
def test_errors_name_their_cause(context, statement, message):
    with pytest.raises(rc.InputError, match=message):
        rc.from_rules(context, statement)


def test_the_whole_vocabulary_is_read_back():
    for positive in (True, False):
        facts = [Literal(word, "bob", "", positive) for word in english.ADJECTIVES + english.NOUNS]
        facts += [Literal(verb, "bob", "anne", positive) for verb in english.VERBS]
        facts += [Literal("likes", name, name, positive) for name in english.NAMES]
        assert [read_fact(english.clause(fact)) for fact in facts] == facts


@pytest.mark.parametrize("level", [0, 4, 10])
def test_the_reader_agrees_with_the_generator(level):
    for index in range(24):
        row = rc.generate("rule_deduction", level, index=index)
        problem = json.loads(row["instance"])
        assert rc.from_rules(" ".join(problem["sentences"]), problem["statement"])["answer"] == row["answer"]


@pytest.mark.parametrize("variant", ["relations", "properties"])
def test_three_people_each_reach_the_end_of_a_chain(variant):
    for index in range(12):
        row = rc.generate("rule_deduction", index % 6, index=index, variant=variant)
        theory, statement = read_problem(msgspec.json.decode(row["instance"], type=Problem))
        needed = {part.predicate for rule in theory.rules for part in rule.conditions}
        ends = [fact for fact in theory.closure if fact.predicate not in needed]
        assert len({fact.subject for fact in ends}) == len(ends) == 3
        assert statement.subject in {fact.subject for fact in ends}
        assert theory.answer(statement) == row["answer"]


def test_the_auditor_is_classical():
    contrapositive = TASK.prompt(Problem(("Bob is not big.", "Red things are big."), "Bob is red."))
    assert [audit(contrapositive, label) for label in ("True", "False", "Unknown")] == [False, True, False]
    contradictory = TASK.prompt(Problem(("Bob is red.", "Bob is not red."), "Bob is red."))
    assert not any(audit(contradictory, label) for label in ("True", "False", "Unknown"))


def outside_rows(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        cases = [json.loads(line) for line in lines]
    return [(case, rc.from_rules(case["context"], case["question"])) for case in cases]


@pytest.mark.parametrize(("name", "count"), [("prontoqa", 250), ("proofwriter", 600)])
def test_outside_answers_match(shared_data, name, count):
    rows = outside_rows(shared_data / f"{name}.jsonl.gz")
    assert len(rows) == count
    for case, row in rows:
        assert f"{case['answer']}) {row['answer']}" in case["options"], case["id"]
        assert rc.check_trace(row, row["trace"]).sound, case["id"]


def test_prontoqa_proofs_are_sound_until_a_derived_line_is_falsified(shared_data):
    for case, row in outside_rows(shared_data / "prontoqa.jsonl.gz"):
        lines = case["explanation"]
        assert rc.check_trace(row, "\n".join(lines)).sound, case["id"]
        for place in range(2, len(lines), 2):
            line = lines[place]
            false = line.replace(" is not ", " is ") if " is not " in line else line.replace(" is ", " is not ")
            assert rc.check_trace(row, "\n".join([*lines[:place], false, *lines[place + 1 :]])).first_error == place


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Each yumpus is a dumpus. Max is a yumpus. Therefore, **Max is a dumpus**", "apply"),
        ("Each yumpus is a dumpus.Max is a dumpus.", "apply"),
        ("thus max is a dumpus", "sentence"),
        ("No rule applies so  nothing shows that Max is a numpus", "block"),
        ("Numpuses are sour but nothing shows that Max is a numpus. Nothing shows that Max is sour.", "block"),
    ],
)
def test_a_step_may_be_written_loosely(line, kind):
    first = check([line]).steps[0]
    assert (first.verdict, first.reason) == ("valid", kind)
