"""Kinds of step, wordings and variants, on a toy task."""

import json
from collections import Counter
from copy import copy
from typing import Annotated

import pytest
from toy_task import QUESTIONS, TASK

from reasoning_core.core.grader import Grader
from reasoning_core.core.rows import wording_in
from reasoning_core.core.trace_check import check_reply
from reasoning_core.core.trace_text import read_line
from reasoning_core.core.wordings import Phrase, SayAtRandom
from reasoning_core.generation import Source
from reasoning_core.plugin import (
    Field,
    Integer,
    Items,
    Kind,
    Kinds,
    Ledger,
    SequenceOf,
    SetOf,
    Solved,
    Task,
    Unreadable,
    listed,
    require,
)

NODE = Field("[A-Z]", read=str.upper)


class GoTo(Kind):
    """one move"""

    form = "[[|So ]]{{{node}}} -> {cost}[[: see {near}|: see nothing|]]"
    node: Annotated[str, NODE]
    cost: Integer
    near: Annotated[tuple[str, ...], listed(NODE)] = ()

    def check(self, known):
        known.establish(self.node)
        require(self.cost, "nothing is free")


class Going(Ledger):
    def support(self, answer):
        self.need(answer, "it was not reached")


RULES = Kinds(Going, GoTo)


def test_one_form_prints_and_explains():
    assert RULES.lines(None, [GoTo("A", 0, ("B", "C")), GoTo("A", -2)]) == [
        "{A} -> 0: see B, C",
        "{A} -> -2: see nothing",
    ]
    assert RULES.kinds == {"go_to": "`{NODE} -> COST: see NEAR`: one move"}


@pytest.mark.parametrize("line", ["{A} -> 3: see B, C", "so {a}->3 : SEE b and c.", "{A} → 3:see B,C"])
def test_a_line_is_read_as_people_type_it(line):
    assert RULES.read(None, line) == GoTo("A", 3, ("B", "C"))


@pytest.mark.parametrize("line", ["{A} -> 3: see", "{AB} -> 3", "{A} -> 3: see B or C", "{A} -> ٣"])
def test_other_lines_are_unreadable(line):
    with pytest.raises(Unreadable):
        RULES.read(None, line)


@pytest.mark.parametrize("line", ["P(A | B) is 3.", "P(A|B): is 3"])
def test_spaces_are_loose_around_a_bar_and_before_a_choice(line):
    class Chance(Kind):
        form = "P({node} | B)[[|:]] is {value}"
        node: Annotated[str, NODE]
        value: Integer

    assert Kinds(Going, Chance).read(None, line) == Chance("A", 3)


def test_a_false_line_establishes_nothing():
    known = Going(None)
    with pytest.raises(Exception, match="nothing is free"):
        known.check(GoTo("A", 0), [], 0)
    known.check(GoTo("B", 1), [], 1)
    assert "A" not in known and list(known.conclude("B")) == [1]


@pytest.mark.parametrize("body", ["x = 2 ** 3", "`f(x)` prints `3`", "Keep `a`", "-5 + 3 = -2", "match a*"])
@pytest.mark.parametrize("markup", ["{}", "**{}**", "`{}`", "- {}", "* **{}**", "2. ${}$", "**- 2) {}**", "`` {} ``"])
def test_markup_around_a_line_is_dropped(markup, body):
    assert read_line(markup.format(body), False).body == body


def test_citations_are_found_inside_and_outside_markup():
    for line in ("- 3. **So x** (from 1, P2)", "**3. So x (from 1, P2)**"):
        assert read_line(line, True) == ("3", "So x", ["1", "P2"])


def test_sets_and_sequences_are_judged_by_meaning():
    nodes = Items("[A-Z]", str.upper, noise=r"\bnodes? ")
    sets, paths = SetOf(nodes, blind=lambda problem: ["ABCD"]), SequenceOf(nodes)
    assert sets.read(None, "{node b, A}") == {"A", "B"}
    near = sets.judge(None, frozenset("ABC"), frozenset("AB"))
    assert (near.correct, near.measure, near.blind) == (False, 2 / 3, 0.5)
    assert paths.read(None, "b → a -> C") == ("B", "A", "C")


def wordings_of(split, rows):
    source = Source(TASK, split=split)
    return Counter(
        json.loads(source.row(index)["instance"]).get("wording", {}).get("question") for index in range(rows)
    )


def test_two_wordings_are_held_out_and_the_first_is_not_recorded():
    assert set(wordings_of("train", 300)) == {None, 1, 2, 3, 4, 5}
    for split in ("validation", "test"):
        counts = wordings_of(split, 600)
        assert len(counts) == len(QUESTIONS) and 0.2 < (counts[6] + counts[7]) / 600 < 0.3


def test_the_instance_gives_the_prompt_back():
    source = Source(TASK, variant="large")
    for index in range(10):
        row = source.row(index)
        assert row["id"] == f"parity.large:v1:l0:s0:train:{index}" and row["task"] == "parity"
        assert TASK.word(source.solve(index).problem, wording_in(row["instance"])) == row["prompt"]


def test_a_task_may_have_no_trace():
    task = copy(TASK)
    task.trace_rules = Task.trace_rules
    task.sample = lambda draw: Solved(TASK.sample(draw).problem, draw.label, depth=4)
    row, problem = Source(task).row(0), Source(task).solve(0).problem
    assert (row["trace"], row["depth"]) == (None, 4)
    report = check_reply(Grader(task, problem, row["answer"]), f"I add them.\nAnswer: {row['answer']}")
    assert [step.verdict for step in report.steps] == ["unchecked"] * 2 and not report.sound


def test_a_phrase_with_no_slots_is_still_a_template():
    say = SayAtRandom("row", "train")
    assert [say(Phrase("plain", (text,))) for text in ("a", "{{a}}", "a}}")] == ["a", "{a}", "a}"]
    with pytest.raises(KeyError):
        say(Phrase("unfilled", ("{a}",)))
