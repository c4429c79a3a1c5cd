"""The parts of the mixing study that need no trainer."""

import json
import sys
from math import log
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from msgspec.structs import replace

import reasoning_core as rc
from reasoning_core.cli import main
from reasoning_core.core.files import write_json
from reasoning_core.core.outputs import refuse_other_settings
from reasoning_core.evaluation.intervals import paired_reach, student
from reasoning_core.evaluation.study.probes import Probe, Scores, best_constant, load_probes, score
from reasoning_core.evaluation.study.recipe import Arm, Corpus, Measuring, Mixing, OutsideSet, make_recipe, read_recipe
from reasoning_core.evaluation.study.report import contrasts, write_report
from reasoning_core.evaluation.study.results import Run, Trained
from reasoning_core.evaluation.study.sources import documents
from reasoning_core.evaluation.study.tokens import Batches, NaturalText, Packed, read_tokens
from reasoning_core.mixing.configs import MIXED_TASKS
from reasoning_core.mixing.mix import Mix
from reasoning_core.models.questions import Question

EXPERIMENTS = Path(__file__).parents[2] / "experiments"
MIXED = ("arithmetics", "set_equality")
LEAST = '[corpus]\nfiles = ["a.txt"]\ntokens = 100_000\n[arms]\nr0 = {}\n'


class Bytes:
    """A tokenizer whose tokens can be read back as text."""

    eos_token_id = 0

    def __init__(self, chat_template=None):
        self.chat_template = chat_template

    def encode(self, text):
        return list(text.encode())

    def __call__(self, texts, **_):
        return {"input_ids": [self.encode(text) for text in texts]}

    def apply_chat_template(self, turns, **_):
        if isinstance(turns[0], list):
            return [self.apply_chat_template(one) for one in turns]
        return self.encode("".join(f"<{turn['role']}>{turn['content']}" for turn in turns) + "\0")


def texts_in(path):
    return read_tokens(path).astype(np.uint8).tobytes().decode().split("\0")[:-1]


def recipe_with(**corpus):
    arms = {"r0": {}, "mixed": {"ratio": 0.5}, "equal": {"natural": 1.5}, "bare": {"ratio": 0.5, "traces": 0}}
    return make_recipe(
        {
            "corpus": {"tokens": 80_000, "validation_documents": 3, **corpus},
            "mix": {"held_out": [task for task in rc.list_tasks() if task not in MIXED]},
            "training": {"context": 100, "batch": 2},
            "measure": {"rows": 4},
            "arms": arms,
        }
    )


@pytest.fixture
def recipe(tmp_path):
    (tmp_path / "book.txt").write_text("".join(f"Paragraph {n} of the book.\n\n" for n in range(6000)))
    return recipe_with(files=[str(tmp_path / "*.txt")])


@pytest.mark.parametrize("name", ["small", "paper", "instruct"])
def test_each_recipe_of_ratios_has_all_five_and_both_controls(name):
    recipe = read_recipe(EXPERIMENTS / f"{name}.toml")
    assert {arm.ratio for arm in recipe.arms.values()} == {0, 0.1, 0.3, 0.5, 1}
    assert {("r0.5", "r0"), ("r0.5", "equal-tokens"), ("r0.5", "r0.5-no-traces")} <= set(contrasts(recipe.arms))
    assert recipe.steps(recipe.arms["r0.5"]) == recipe.steps(recipe.arms["equal-tokens"])
    assert "rule_deduction" not in recipe.mix.tasks


def test_the_weights_are_chosen_and_judged_on_other_questions_after_the_same_training():
    choice, *others = (read_recipe(EXPERIMENTS / f"{name}.toml") for name in ("weights", "transfer", "unseen"))
    assert (choice.measure.half, others[0].measure.half) == (1, 2)
    assert choice.measure.sets.keys().isdisjoint(others[1].measure.sets)
    for other in others:
        assert (other.corpus, other.training, other.mix) == (choice.corpus, choice.training, choice.mix)
        assert {other.steps(arm) for arm in other.arms.values()} == {50}
    groups = [Mix(arm.mix).tasks for arm in choice.arms.values() if isinstance(arm.mix, list)]
    assert sorted(task for group in groups for task in group) == sorted(MIXED_TASKS)


def test_a_recipe_reads_alike_as_windows_saves_it(tmp_path):
    (tmp_path / "clean.toml").write_text(LEAST + '[mix]\nheld_out = ["planning"]\n[training]\nprecision = "float32"')
    typed = (
        LEAST.replace("[corpus]", "[Corpus] # ours") + '[MIX]\nHeld_Out = ["Planning"]\n[training]\nprecision="Float32"'
    )
    (tmp_path / "typed.toml").write_text(typed, encoding="utf-8-sig", newline="\r\n")
    assert read_recipe(tmp_path / "typed.toml") == read_recipe(tmp_path / "clean.toml")


@pytest.mark.parametrize(
    ("added", "cause"),
    [
        ("x = { ration = 1 }", "did you mean 'ratio'"),
        ("x = { ratio = -1 }", ">= 0"),
        ("x = { ratio = nan }", ">= 0"),
        ("x = { seeds = [1, 1] }", "seed twice"),
        ("x = { natural = 0.01 }", "one step"),
        ("x0.5 = { ratio = 0.5 }", "in quotes"),
        ('"../x" = {}', "a name has"),
        ("R0 = {}", "letter case"),
        ('x = { mix = "planning" }', "ratio above 0"),
        ('x = { ratio = 1, mix = "planing" }', "did you mean 'planning'"),
        ('x = { ratio = 1, mix = "planning", file = "rows.csv" }', "not both"),
        ('x = { ratio = 1, file = "rows.csv" }', 'loss = "reply"'),
        ('x = { against = ["r1"] }', "did you mean 'r0'"),
        ('x = { ratio = 1, mix = "planning" }\n[mix]\nheld_out = ["planning"]', "is held out"),
        ('[mix]\nheld_out = ["planing"]', "did you mean 'planning'"),
        ('[model]\nstart_from = "gpt2"\nwidth = 64', "its own"),
        ("[model]\nwidth = 100", "multiple of 64"),
        pytest.param("x = " + "[" * 5000, "recursion", id="deep"),
        pytest.param("#" * 400_000, "at most", id="long"),
    ],
)
def test_a_faulty_recipe_gives_one_line(tmp_path, capsys, added, cause):
    (tmp_path / "study.toml").write_text(LEAST + added)
    assert main(["experiment", str(tmp_path / "study.toml")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_missing_trainer_is_named(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    monkeypatch.delitem(sys.modules, "reasoning_core.evaluation.study.runs", raising=False)
    (tmp_path / "study.toml").write_text(LEAST)
    assert main(["experiment", str(tmp_path / "study.toml"), "--out", str(tmp_path)]) == 2
    assert '".[train]"' in capsys.readouterr().err


def test_arms_differ_only_as_the_recipe_says(recipe, tmp_path):
    natural = NaturalText(recipe, Bytes(), tmp_path)
    packed = {name: natural.pack(arm, 0, tmp_path / name) for name, arm in recipe.arms.items()}
    texts = {name: texts_in(tmp_path / name) for name in recipe.arms}
    ours = {name: [text for text in texts[name] if not text.startswith("Paragraph")] for name in texts}
    assert 80_000 <= packed["r0"].natural_tokens == sum(map(len, texts["r0"])) < 84_100
    assert 120_000 <= packed["equal"].natural_tokens < 124_100
    assert ours["r0"] == ours["equal"] == []
    assert texts["equal"][: len(texts["r0"])] == texts["r0"]
    for name in ("mixed", "bare"):
        assert [text for text in texts[name] if text not in ours[name]] == texts["r0"]
        assert packed[name].our_tokens == sum(map(len, ours[name]))
        assert packed[name].our_tokens / packed[name].natural_tokens == pytest.approx(0.5, abs=0.01)
        assert tuple(packed[name].rows_by_task) == MIXED
    traced = {name: np.mean(["\n\nAnswer:" not in text for text in ours[name]]) for name in ("mixed", "bare")}
    assert traced == {"mixed": pytest.approx(0.5, abs=0.15), "bare": 0}
    validation = set(texts_in(natural.validation))
    assert len(validation) == 3
    assert not validation & set(texts["equal"])
    natural.pack(recipe.arms["mixed"], 1, tmp_path / "reseeded")
    assert texts_in(tmp_path / "reseeded") != texts["mixed"]


@pytest.mark.parametrize("template", ["a template", None])
def test_conversations_take_the_chat_template_if_there_is_one(tmp_path, template):
    turns = [[{"role": "user", "content": f"Hello {n}"}, {"role": "assistant", "content": "Hi"}] for n in range(200)]
    (tmp_path / "chats.jsonl").write_text("".join(json.dumps({"messages": one}) + "\n" for one in turns))
    recipe = recipe_with(dataset="json", files=[str(tmp_path / "chats.jsonl")], columns=["messages"], tokens=1500)
    packed = NaturalText(recipe, Bytes(template), tmp_path).pack(recipe.arms["bare"], 0, tmp_path / "run")
    assert packed.our_tokens > 0
    assert {text.startswith("<user>") and "<assistant>" in text for text in texts_in(tmp_path / "run")} == {
        bool(template)
    }


def test_a_corpus_is_never_repeated_to_fill_an_arm(tmp_path):
    (tmp_path / "a.txt").write_text("Too little.")
    with pytest.raises(rc.InputError, match="an arm needs 120,000"):
        NaturalText(recipe_with(files=[str(tmp_path / "a.txt")]), Bytes(), tmp_path)
    with pytest.raises(rc.InputError, match="no file"):
        documents(Corpus(1, files=(str(tmp_path / "*.md"),)))
    with pytest.raises(rc.InputError, match="set the environment variable NO_SUCH_FOLDER"):
        documents(Corpus(1, files=("$NO_SUCH_FOLDER/a.txt",)))


def test_a_larger_arm_can_be_added_unless_the_corpus_has_changed(tmp_path):
    def store(natural):
        corpus = {"files": [str(book)], "tokens": 20_000, "validation_documents": 1}
        recipe = make_recipe({"corpus": corpus, "arms": {"r0": {"natural": natural}}})
        return NaturalText(recipe, Bytes(), tmp_path).stored.lengths

    (book := tmp_path / "book.txt").write_text("".join(f"Line {n}.\n" for n in range(9000)))
    assert store(1).items() < store(2).items()
    book.write_text("".join(f"Row {n}.\n" for n in range(9000)))
    with pytest.raises(rc.InputError, match="has changed"):
        store(3)


def test_platinum_sets_lose_their_rejected_questions(recipe, tmp_path):
    (tmp_path / "bench").mkdir()
    card = "---\nconfigs:\n- config_name: sums\n  data_files:\n  - split: test\n    path: sums.jsonl\n---\n"
    (tmp_path / "bench/README.md").write_text(card)
    rows = [
        {"platinum_prompt_no_cot": "1 + 1?", "platinum_target": ["2", "two"], "cleaning_status": "consensus"},
        {"platinum_prompt_no_cot": "1 +?", "platinum_target": None, "cleaning_status": "rejected"},
    ]
    (tmp_path / "bench/sums.jsonl").write_text("\n".join(map(json.dumps, rows)))
    measure = Measuring(2, {"platinum": OutsideSet(str(tmp_path / "bench"), ("sums",))})
    probe = load_probes(replace(recipe, measure=measure))[0]
    assert [(question.prompt, question.answer) for question in probe.questions] == [("1 + 1?", "2")]


def test_a_copy_of_a_text_adds_no_passage_however_it_was_saved(recipe, tmp_path):
    before = list(documents(recipe.corpus))
    (tmp_path / "copy.txt").write_text((tmp_path / "book.txt").read_text(), encoding="utf-8-sig", newline="\r\n")
    assert list(documents(recipe.corpus)) == before
    assert sum(text.count("of the book.") for text in before) == 6000


def test_batches_hold_each_sequence_once_in_a_seeded_order():
    def read(seed):
        batches = Batches(np.arange(120).reshape(-1, 10), size=3, seed=seed)
        return np.concatenate([batches[number] for number in range(4)]).ravel().tolist()

    assert read(0) == read(0) != read(1)
    assert sorted(read(0)) == list(range(120))


def test_probes_come_from_the_test_split(recipe):
    *held_out, trained = load_probes(recipe)
    assert [probe.name for probe in held_out] == list(recipe.mix.held_out)
    assert {question.row["task"] for question in trained.questions} <= set(MIXED)
    assert all(":test:" in question.id for probe in [*held_out, trained] for question in probe.questions)


def test_knowing_the_answers_format_is_told_apart_from_reading_the_question():
    answers = {"a": "Yes", "b": "No", "c": "Yes", "d": "Yes", "long": "No"}
    questions = [Question(prompt, "set", prompt, answers[prompt], options=("Yes", "No")) for prompt in answers]
    probe = Probe("set", "outside", questions)

    def model(chance):
        return SimpleNamespace(
            fit=lambda prompt, _: prompt != "long",
            nlls=lambda wanted: {(one, answer): -log(chance(one, answer)) for one in wanted for answer in wanted[one]},
        )

    blind = model(lambda prompt, answer: 0.3 if answer == "Yes" else 0.1)
    reader = model(lambda prompt, answer: 0.4 if answer == answers[prompt] else 0.1)

    entropy = -0.75 * log(0.75) - 0.25 * log(0.25)
    assert score(probe, blind) == Scores(
        "outside", 4, 1, pytest.approx(entropy - log(0.4)), 0, pytest.approx(entropy), 0.75
    )
    close = map(pytest.approx, (-log(0.4), log(4) / 2, -log(0.8)))
    assert score(probe, reader) == Scores("outside", 4, 1, *close, 1)
    assert score(probe, model(lambda prompt, answer: 0.2)).accuracy == 0.5
    assert best_constant(probe._replace(questions=questions[:4])) == pytest.approx(
        {"accuracy": 0.75, "choice_nll": entropy}
    )


def test_the_report_pairs_seeds(recipe, tmp_path):
    losses = {"r0": [3.0, 4.0, 5.0], "mixed": [2.0, 2.9, 4.1], "equal": [2.1, 2.7, 4.2], "bare": [2.5]}
    trained, scores = Trained(Packed(10, 5, {}), 1, 1, "cpu"), {"a|<b>": Scores("outside", 2, 1, 1.0, None)}
    runs = [Run(arm, seed, trained, loss, scores, "") for arm in losses for seed, loss in enumerate(losses[arm])]
    report = write_report(recipe, runs, [], tmp_path)
    assert "| r0 | 4.000 ± 1.000 |" in report
    assert "| mixed − r0 | **-1.000 ± 0.248** |" in report
    assert "| mixed − equal | +0.000 ± 0.430 |" in report.replace("-0.000", "+0.000")
    assert "| bare | 1 of 3 |" in report
    assert "bare − r0" not in report.partition("### Validation loss")[2]
    assert r"| a\|\<b\> |" in report
    assert len(ElementTree.parse(tmp_path / "study.svg").findall(".//{*}circle")) == 2 * 4 + 2
    assert json.loads((tmp_path / "results.json").read_text())["differences"][0]["mean"] == pytest.approx(-1)


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (3, 4.303), (10, 2.262), (100, 1.984)])
def test_student_intervals(count, t):
    values = list(range(count))
    reach = t * np.std(values, ddof=1) / count**0.5
    assert student(values)[1] - np.mean(values) == pytest.approx(reach, rel=1e-3)


def test_a_pooled_interval_is_that_of_a_two_way_analysis_of_variance():
    table = np.array([[1.0, 2.5, 2.0], [3.0, 3.5, 5.0], [0.0, 2.0, 0.5]])
    residuals = table - table.mean(0) - table.mean(1, keepdims=True) + table.mean()
    arms = [dict(enumerate(row)) for row in table.tolist()]
    assert paired_reach(arms) == pytest.approx(2.776 * (2 * (residuals**2).sum() / 4) ** 0.5, rel=1e-3)
    assert paired_reach([*arms, {0: 9.0}]) == paired_reach(arms)
    low, high = student((table[0] - table[1]).tolist())
    assert paired_reach(arms[:2]) / 3**0.5 == pytest.approx((high - low) / 2)
    assert paired_reach([arms[0], {0: 9.0}]) is None


def test_averages_weigh_each_outside_set_alike(recipe, tmp_path):
    def run(arm, short, long, gain):
        scores = {"short": Scores("outside", 2, 0, short, gain), "long": Scores("outside", 2, 0, long, 0.0)}
        ours = {"planning": Scores("held_out", 2, 0, short**9, 9 * gain)}
        return Run(arm, 0, Trained(Packed(10, 5, {}), 1, 1, "cpu"), 3.0, scores | ours, "")

    report = write_report(recipe, [run("r0", 1.0, 100.0, 0.1), run("mixed", 0.5, 90.0, 0.5)], [], tmp_path)
    assert "| mixed − r0 | +30.0 | +0.200 | - | +0.000 |" in report


def test_halves_part_a_set_and_verbatim_questions_get_nothing_added(recipe, tmp_path):
    rows = [{"question": f"What is {n} + 1?", "answer": str(n + 1)} for n in range(40)]
    rows.append({"question": "Which is even?\n(A) one\n(B) two", "answer": "(B)", "choices": ["one", "two"]})
    rows.append({"question": "Which is odd?", "answer": "one", "choices": ["one", "two"]})
    (tmp_path / "set.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def asked(half):
        measure = Measuring(99, {"set": OutsideSet(str(tmp_path / "set.jsonl"), verbatim=True)}, half, False)
        probes = load_probes(replace(recipe, measure=measure, mix=Mixing()))
        return [(one.prompt, one.answer) for probe in probes for one in probe.questions]

    assert min(len(asked(1)), len(asked(2))) > 10
    assert sorted(asked(1) + asked(2)) == sorted(asked(None)) == sorted((r["question"], r["answer"]) for r in rows)


def test_a_folder_from_before_a_field_was_added_holds_its_default(tmp_path):
    write_json(tmp_path / "settings.json", {"arm": {"ratio": 0.5, "natural": 1.0, "traces": 0.5, "seeds": [0]}})
    refuse_other_settings(tmp_path, {"arm": Arm(0.5, seeds=(0,))})
    with pytest.raises(rc.InputError, match=r"other settings \(arm\)"):
        refuse_other_settings(tmp_path, {"arm": Arm(0.5, seeds=(0,), mix="planning")})
    with pytest.raises(rc.InputError, match=r"other settings \(problems\)"):
        refuse_other_settings(tmp_path, {"arm": Arm(0.5, seeds=(0,)), "problems": 1}, unstated={"problems": None})


def test_a_folder_refuses_other_settings(tmp_path):
    write_json(tmp_path / "settings.json", {"corpus": Corpus(1), "seed": 0})
    refuse_other_settings(tmp_path, {"corpus": Corpus(1), "seed": 0})
    with pytest.raises(rc.InputError, match=r"other settings \(corpus\)"):
        refuse_other_settings(tmp_path, {"corpus": Corpus(2), "seed": 0})
