import gzip
import json

import datasets
import pytest

from reasoning_core.core.errors import InputError
from reasoning_core.models.loaders import load_questions
from reasoning_core.models.questions import question_of_record

COLOURS = {"question": "Which?", "options": ["A) dark red", "B) green", "C) a blue one"], "answer": "B"}


@pytest.mark.parametrize(
    ("record", "replies"),
    [
        (
            COLOURS,
            {
                "correct": ["B", "(b)", "Green.", "Answer: **B) green**", "The answer is option B", "\\boxed{B}"],
                "wrong": ["A", "Answer: a blue one", "<think>B</think>dark red"],
                "unreadable": ["B) dark red", "B or C", "D", "Answer: A, B"],
                "no_answer": ["", "<think>B", "I do not know what to say."],
            },
        ),
        (
            {"question": "Is it?", "answer": False},
            {"correct": ["no", "False", "B", "Answer: No, it is not."], "wrong": ["yes"], "unreadable": ["yes, no"]},
        ),
        ({"question": "How many?", "answer": 1200}, {"correct": ["1,200.0"], "wrong": ["12"], "unreadable": ["lots"]}),
        ({"question": "How many?", "answer": "600 * 2 = 1200\n#### 1,200"}, {"correct": ["1200"]}),
        ({"question": "Where?", "answer": "New York"}, {"correct": ["Answer: new  york."], "wrong": ["York"]}),
        ({"question": "Which?", "choices": ["Co", "CO"], "answer": "CO"}, {"correct": ["CO"], "wrong": ["Co"]}),
        ({"question": "Which?", "choices": ["b", "a"], "answer": "A) b"}, {"correct": ["A", "b"], "wrong": ["B", "a"]}),
    ],
)
def test_grading(record, replies):
    question = question_of_record(record, "s")
    for reason, texts in replies.items():
        assert [question.grade(text).reason for text in texts] == [reason] * len(texts)
    assert question.grade(question.demonstration()[1]).correct


ANSWERS = {f"answer{n}": text for n, text in enumerate(["1", "2", "3", "4"])}


@pytest.mark.parametrize(
    ("name", "record", "premises", "answer"),
    [
        (
            "prontoqa",
            {"context": "P.", "question": "Q", "options": ["A) True", "B) False"], "answer": "B"},
            "P.",
            "False",
        ),
        ("proofwriter", {"theory": "P.", "question": "Q", "answer": "Unknown"}, "P.", "Unknown"),
        ("boolq", {"passage": "P.", "question": "Q", "answer": True}, "P.", "Yes"),
        ("cosmosqa", {"context": "P.", "question": "Q", **ANSWERS, "label": "1"}, "P.", "2"),
        ("scienceqa", {"image": None, "hint": "", "question": "Q", "choices": ["1", "0"], "answer": 0}, "", "1"),
        ("strategyqa", {"qid": "x", "question": "Q", "answer": False, "facts": ["A secret."]}, "", "No"),
    ],
)
def test_benchmarks_by_file_and_by_hub_id(tmp_path, monkeypatch, name, record, premises, answer):
    (tmp_path / "set.json").write_text(json.dumps([record, *[record | {"image": "a.png"}] * (name == "scienceqa")]))
    splits = {"train": [record | {"question": "T"}], "validation": [record], "test": [record]}
    monkeypatch.setattr(
        datasets, "load_dataset", lambda *_, **__: {n: datasets.Dataset.from_list(r) for n, r in splits.items()}
    )
    for source in (f"{name}:{tmp_path / 'set.json'}", name.upper(), f"{name}:someone/copy"):
        (question,) = load_questions(source)
        assert (question.source, question.premises, question.answer) == (name, premises, answer)
        assert question.asked.endswith("Q") and "secret" not in question.prompt
    assert load_questions(name, "train")[0].asked.endswith("T")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", "\ufeff# note\r\n\r\n" + json.dumps(COLOURS) + "\r\n"),
        ("a.json", json.dumps({"1": COLOURS})),
        ("a.csv", "\ufeffQuestion, Options, Answer\r\n\r\n# a, b, c, d\r\nWhich?, dark red|green|a blue one, b\r\n"),
        ("a.csv", "# note\nquestion;A;B;C;answer\nWhich?;dark red;green;a blue one;Green\n;;;;\n"),
        ("a.csv", "question,choices,answer\nWhich?,\"['dark red', 'green', 'a blue one']\",B\n"),
        ("a.tsv", 'question\tchoices\tanswer\nWhich?\t["dark red", "green", "a blue one"]\tB\n'),
        ("a.jsonl.gz", json.dumps(COLOURS)),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(gzip.compress(content.encode()) if name.endswith("gz") else content.encode())
    (question,) = load_questions(str(tmp_path / name))
    assert (question.prompt, question.answer) == (question_of_record(COLOURS, "a").prompt, "green")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", json.dumps(COLOURS | {"answer": "E"}), "line 1: the answer 'E' is no option"),
        ("a.jsonl", json.dumps({"question": "Q", "choices": [1, 2], "answer": 1}), "could mean two options"),
        ("a.jsonl", '{"question": "Q"}', "no 'answer'"),
        ("a.jsonl", "", "holds no questions"),
        ("a.csv", "question,answer\nOne, two or three?,3\n", "line 2: more cells than headings"),
        ("a.csv", 'question,answer\n"Open,3\n', "line 2"),
        ("a.json", "[" * 100_000, "is not JSON"),
        ("a.gz", "plain", "not a whole gzip file"),
        ("a.parquet", "plain", "not a Parquet file"),
    ],
)
def test_faults_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        load_questions(str(tmp_path / name))


def test_the_seeded_parts_share_no_premises(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text("\n".join(json.dumps({"context": f"C{n // 2}", "question": n, "answer": n}) for n in range(200)))
    train, test = (load_questions(str(path), part) for part in ("train", "test"))
    assert len(train) + len(test) == 200 and 20 < len(test) < 60
    assert not {one.premises for one in train} & {one.premises for one in test}
    assert test != load_questions(str(path), "test", seed=1)
    assert load_questions(str(path), rows=5) == load_questions(str(path), rows=9)[:5]


def test_names():
    assert load_questions("Arithmetics-l2", "train", rows=1)[0].id.endswith(":l2:s0:train:0")
    with pytest.raises(InputError, match="did you mean 'boolq'"):
        load_questions("boolk")


def test_the_public_files(shared_data):
    for name, size in {"prontoqa": 250, "proofwriter": 600, "strategyqa": 115}.items():
        questions = load_questions(f"{name}:{shared_data / name}.jsonl.gz")
        assert len({question.id for question in questions}) == size
        assert all(one.grade("ABC"[one.options.index(one.answer)]).correct for one in questions)


@pytest.mark.parametrize(("answer", "other"), [("7", "3"), ("Paris", "Rome")])
def test_a_hedge_between_two_answers_is_not_right(answer, other):
    question = question_of_record({"question": "Which?", "answer": answer}, "mine")
    assert question.grade(rf"\boxed{{{answer}}}").correct
    assert question.grade(rf"\boxed{{{other}}} or \boxed{{{answer}}}").reason == "unreadable"
