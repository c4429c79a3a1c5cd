"""Question files as people type them and as spreadsheets and pandas save them."""

import json

import pyarrow
import pytest
from pyarrow import parquet

import reasoning_core as rc
from reasoning_core.core.errors import InputError
from reasoning_core.models.loaders import load_questions
from reasoning_core.models.questions import question_of_record

SUMS = [("Twice 2?", "4"), ("Twice 3?", "6")]


@pytest.fixture
def load(tmp_path):
    def run(name, content):
        (tmp_path / name).write_bytes(content.encode())
        return load_questions(str(tmp_path / name))

    return run


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "question,answer,image\nTwice 2?,4,none\nTwice 3?,6,a.png\n", SUMS),
        ("a.csv", "sep=;\nMy quiz\n\nQuestion;Answer\nTwice 2?;4\n\ufeffQuestion;Answer\nTwice 3?;6\n", SUMS),
        ("a.csv", "#,question,answer\r1,Twice 2?,4\r2,Twice 3?,６\r", SUMS),
        ("a.csv", "```csv\nquestion,answer\nTwice 2?,4\n```\n", SUMS[:1]),
        ("a.csv", "question,answer,note\n#1 hit?,x\n", [("#1 hit?", "x")]),
        ("a.json", '{"question": ["Twice 2?", "Twice 3?"], "answer": ["4", "6"]}', SUMS),
        ("a.json", '{"question": {"0": "Twice 2?", "1": "Twice 3?"}, "answer": {"1": 6, "0": 4}}', SUMS),
        ("a.json", '{"version": 1, "data": [{"question": "Twice 2?", "answer": 4}]}', SUMS[:1]),
        ("a.csv", "question;answer\nQ;2,5\nR;1,125\nS;1.250\n", [("Q", "2.5"), ("R", "1.125"), ("S", "1250")]),
        ("a.csv", "question;answer\nQ;1\u00a0234,5\n", [("Q", "1234.5")]),
        ("a.csv", "question;answer\nQ;2.5\nR;1.125\n", [("Q", "2.5"), ("R", "1.125")]),
        ("a.csv", 'question,answer\nQ,"1,125"\n', [("Q", "1,125")]),
        ("a.tsv", 'question\tanswer\n"Emma" is by?\tAusten\n', [('"Emma" is by?', "Austen")]),
        ("a.tsv", 'question\tanswer\n"Emma\tx\nA 2"\ty\n', [('"Emma', "x"), ('A 2"', "y")]),
        ("a.tsv", 'question\tanswer\n"""Emma"" is by?"\tAusten\n', [('"Emma" is by?', "Austen")]),
        ("a.tsv", 'question\tanswer\r\nQ\t"one\r\ntwo"\r\n', [("Q", "one\ntwo")]),
    ],
)
def test_every_question_is_read_as_meant(load, name, content, expected):
    assert [(one.asked, one.answer) for one in load(name, content)] == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "question;answer\nQ;1,125\n", "line 2: the answer '1,125' is ambiguous"),
        ("a.tsv", "question\tanswer\nQ\t1,125\n", "ambiguous"),
        ("a.csv", 'question,answer\nQ,"2,5"\nR,"1,125"\n', "line 3: .* ambiguous"),
        ("a.csv", "question,answer\nQ,#DIV/0!\n", "missing value"),
        ("a.csv", "question,answer\nQ,nan\n", "missing value"),
        ("a.csv", "question,answer\nQ,(12)\n", "may not be negative"),
        ("a.csv", "question,answer\nQ,\"['a', 'b']\"\n", "may list several"),
        ("a.csv", "question,answer\nQ,1\nTotal,1\n", "line 3: .* total"),
        ("a.csv", "question,answer,Answer\nQ,1,2\n", "two columns are named 'answer'"),
        ("a.csv", "question,answer,\nQ,1,5\n", "more cells than headings"),
        ("a.csv", "question,A,B,C,D,answer\nQ,w,x,,z,C\n", "is no option"),
        ("a.jsonl", '{"question": "Q", "answer": NaN, "context": NaN}', "no 'answer'"),
        ("a.jsonl", '{"question": "Q", "answer": Infinity}', "neither text nor a number"),
        ("a.jsonl", '{"question": "Q", "answer": 1, "answer": 2}', "key 'answer' twice"),
        ("a.jsonl", '{"question": ["Q", "R"], "answer": ["1", "2"]}', "question must be text"),
        ("a.jsonl", '{"question": "Q", "options": ["x", "y"], "answer": ["A", "B"]}', "several options"),
        ("a.jsonl", '[{"question": "Q", "answer": 1}]', "needs the suffix .json"),
        ("a.xlsx", "PK", "save its sheet as CSV"),
    ],
)
def test_what_is_ambiguous_or_missing_is_refused(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load(name, content)


@pytest.mark.parametrize(
    "columns",
    [
        {"Option A": "wood", "Option B": "tin", "answer": "B"},
        {"choice_2": "tin", "choice_1": "wood", "answer": 2},
        {"A": "wood", "B": "tin", "C": float("nan"), "n": 3, "answer": 1.0},
        {"options": {"B": "tin", "A": "wood"}, "answer": "B"},
        {"options": ["B) tin", "A) wood"], "answer": "B"},
        {"choices": {"text": ["wood", "tin"], "label": ["1", "2"]}, "answerKey": "2"},
        {"choices": [{"label": "A", "text": "wood"}, {"label": "B", "text": "tin"}], "answer": ["B"]},
    ],
)
def test_options_in_each_usual_layout(columns):
    question = question_of_record({"question": "Which is a metal?"} | columns, "s")
    assert (question.options, question.answer) == (("wood", "tin"), "tin")


def test_an_option_after_an_empty_one_keeps_its_letter(load):
    (question,) = load("a.csv", "question,A,B,C,D,answer\nWhich is clear?,wood,tin,,glass,D\n")
    assert "A) wood\nB) tin\nD) glass" in question.prompt
    assert [question.grade(reply).reason for reply in ("D", "glass", "B", "C")] == [
        *["correct"] * 2,
        "wrong",
        "unreadable",
    ]


def test_any_accepted_answer_is_right_but_not_two_at_once(load):
    record = {"question": "Q", "answer": ["New York", "NYC", "5"]}
    table = "question,answers\nQ,\"['New York', 'NYC', '5']\"\n"
    for question in (*load("a.jsonl", json.dumps(record)), *load("a.csv", table)):
        assert all(question.grade(f"Answer: {reply}").correct for reply in ("new york", "NYC", "5.0"))
        assert not any(question.grade(reply).correct for reply in ("Boston", "6", r"\boxed{Boston} or \boxed{NYC}"))


def test_the_answer_beside_one_of_our_ids_is_not_read(load):
    row = rc.generate("arithmetics")
    assert load("a.csv", f"id,answer\n{row['id']},#VALUE!\n")[0].answer == row["answer"]


def test_a_parquet_file_with_gaps(tmp_path):
    columns = {"Question": ["Q"], "Context": [float("nan")], "choices": [["x", "y"]], "label": [1.0], "id": [7.0]}
    parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet")
    (question,) = load_questions(str(tmp_path / "a.parquet"))
    assert (question.id, question.premises, question.answer) == ("7", "", "y")


def test_an_instruction_keeps_its_input():
    question = question_of_record({"instruction": "Add them.", "input": "2 and 3", "answer": 5}, "s")
    assert (question.premises, question.asked) == ("2 and 3", "Add them.")


def test_a_prompt_that_we_made_is_no_question():
    made = question_of_record({"question": "Q", "options": ["x", "y"], "answer": "B"}, "s")
    with pytest.raises(InputError, match="--questions"):
        question_of_record({"prompt": made.prompt, "answer": made.answer}, "s")


def test_the_listed_question_files(shared_data):
    def answers(name):
        return [(one.answer, *one.aliases, *one.options) for one in load_questions(str(folder / name))]

    folder = shared_data.parent / "faults/questions"
    assert answers("image.csv") == [("4",), ("6",), ("8",)]
    assert answers("dc.csv") == [("2.5",), ("1.125",)]
    assert answers("optcols.csv") == [("tin", "wood", "tin")]
    assert answers("gap.csv") == [("tin", "wood", "tin", "glass")]
    assert answers("alias.jsonl") == [("New York", "NYC")]
    assert answers("cols2.json") == [("4",), ("6",)]
    assert (answers("tsvq.tsv"), answers("tsvq2.tsv")) == ([("Shakespeare",)], [("x",), ("y",)])
    with pytest.raises(InputError, match="no 'answer'"):
        answers("nan.jsonl")
