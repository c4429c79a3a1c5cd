import json
import re
from collections import Counter
from itertools import combinations, product

import msgspec
import pytest

import reasoning_core as rc
from reasoning_core.audit import logic as audit
from reasoning_core.audit import logic_solving
from reasoning_core.audit.logic_english import readings
from reasoning_core.audit.logic_solving import Formulas, satisfiable
from reasoning_core.core.errors import Undecided, Unreadable
from reasoning_core.core.rng import Rng
from reasoning_core.probes.logic import EVERYTHING
from reasoning_core.probes.logic.following import Follower
from reasoning_core.tasks.logic import evidence_retrieval, logic_nli, vocabulary
from reasoning_core.tasks.logic.english import STYLES, in_english
from reasoning_core.tasks.logic.ladders import Ladder, in_words
from reasoning_core.tasks.logic.layers import (
    LANES,
    PROPERTIES,
    SENTENCES,
    Contrast,
    Layer,
    Lexicon,
    Subject,
    draw_layer,
)
from reasoning_core.tasks.logic.problem import Problem
from reasoning_core.tasks.logic.reading import read_sentence
from reasoning_core.tasks.logic.sentences import is_name, negation, signed, symbols
from reasoning_core.tasks.logic.tableau import entails

PREMISES = (
    "Only people who are poets are kind.",
    "Ann is kind.",
    "Exactly one person is a poet.",
    "Bob likes someone who is kind.",
    "Ann is both a poet and tall.",
)


def row_of(task, problem, answer):
    instance = msgspec.json.encode(problem).decode()
    name, prompt = task.spec.name, task.prompt(problem)
    return {"id": f"{name}:test", "task": name, "answer": answer, "instance": instance, "prompt": prompt}


def nli(hypothesis, answer):
    return {**row_of(logic_nli.TASK, Problem(PREMISES, hypothesis), answer), "id": rc.generate("logic_nli")["id"]}


def evidence():
    problem = evidence_retrieval.Evidence(PREMISES, "Bob is a poet.", ((1, 2, 3), (3, 5)))
    return {**row_of(evidence_retrieval.TASK, problem, "P3, P5"), "id": rc.generate("evidence_retrieval")["id"]}


def verdicts(row, *lines):
    trace = "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
    report = rc.check_trace(row, f"{trace}\nAnswer: {row['answer']}")
    return ["skips" if step.skips else step.verdict for step in report.steps]


def inferences(seed, count):
    """Goals, each with the two grounds of one step of a ladder."""
    rng = Rng(seed)
    for _ in range(count):
        ladder = Ladder(Lexicon(rng), rng.sample(list(Contrast), 2), crossings=0, all_hold=rng.chance(0.5))
        (link,) = ladder.route(0)
        yield link.lines[-1], (ladder.layers[0].claim(0), link.premise)


def meaning(sentence):
    (formula,) = readings(in_english(read_sentence(sentence)))
    return formula


def test_each_inference_is_valid_and_needs_both_grounds():
    for goal, (first, second) in inferences("rules", 150):
        assert entails([first, second], goal), in_english(goal)
        assert not entails([first], goal)
        assert not entails([second], goal)


def test_every_wording_has_one_reading_and_both_readers_get_its_meaning():
    rng = Rng("styles")
    for _, pair in inferences("english", 60):
        for sentence in pair:
            texts = [in_english(sentence, style) for style in range(STYLES)]
            for read in map(read_sentence, [*texts, *in_words([sentence], rng)]):
                assert entails([read], sentence) and entails([sentence], read), texts
            (other,) = readings(rng.choice(texts[1:]))
            assert not satisfiable([f"(xor {meaning(texts[0])} {other})"]), texts


def test_the_tableau_agrees_with_cvc5():
    rng, found = Rng("cvc5"), Counter()
    for goal, pair in inferences("agreement", 100):
        premises = [
            negation(ground) if rng.chance(0.3) and "if" not in in_english(ground).lower() else ground
            for ground in pair
        ]
        if any("that person" in in_english(ground) for ground in pair):
            premises = pair
        follows = not satisfiable([*(meaning(in_english(p)) for p in premises), f"(not {meaning(in_english(goal))})"])
        assert entails(premises, goal) == follows
        found[follows] += 1
    assert min(found[True], found[False]) > 20


@pytest.mark.parametrize(("table", "subject"), [(PROPERTIES, Subject("Ann")), (SENTENCES, None)])
def test_each_member_of_a_trio_can_hold_alone_and_all_can_fail(table, subject):
    """The answers of both tasks rest on this."""
    for trio in dict.fromkeys(trio for trios in table.values() for trio in trios):
        members = trio.members(Lexicon(Rng("trios")))
        for lanes in combinations(members, LANES):
            for layer in [Layer(lanes, subject), Layer(list(map(negation, lanes)), subject)][: 1 + trio.dual]:
                for true in (*range(LANES), None):
                    *others, last = (layer.everywhere(lane, lane == true) for lane in range(LANES))
                    assert not entails(others, negation(last)), (trio, true)


@pytest.mark.parametrize("subject", [Subject("Ann"), None])
def test_the_lanes_of_a_layer_differ_only_in_its_contrast(subject):
    rng = Rng("contrasts")
    for contrast, _ in product(PROPERTIES if subject else SENTENCES, range(30)):
        lanes = draw_layer(Lexicon(rng), contrast, subject).lanes
        bags = {frozenset(signed(lane)) for lane in lanes}
        names = {frozenset(filter(is_name, symbols(lane))) for lane in lanes}
        assert len(set(lanes)) == LANES
        assert len(bags) == (LANES if contrast is Contrast.SIGNS else 1)
        assert len(names) == (LANES if contrast is Contrast.NAMES else 1)


@pytest.mark.parametrize("level", [0, 2])
def test_labels_agree_with_cvc5(level):
    for index in range(12):
        row = rc.generate("logic_nli", level, index=index)
        problem = json.loads(row["instance"])
        premises, hypothesis = list(map(meaning, problem["premises"])), meaning(problem["hypothesis"])
        can_be = [satisfiable([*premises, goal]) for goal in (hypothesis, f"(not {hypothesis})")]
        assert can_be == [row["answer"] != "contradiction", row["answer"] != "entailment"]


def test_a_prompt_states_only_the_conventions_that_it_needs():
    plain = logic_nli.TASK.prompt(Problem(("Ann is kind.",), "Ann is tall."))
    full = logic_nli.TASK.prompt(Problem(("If Ann is kind, then nobody other than Bob is tall.",), "Ann is tall."))
    for convention in ("material", "Quantifiers", "Other than"):
        assert convention in full and convention not in plain


def test_no_word_has_two_meanings():
    forms = [*vocabulary.NAMES, *(word.split()[-1].removesuffix("s") for word in vocabulary.WORDS)]
    forms += [*vocabulary.VERBS, *vocabulary.PARTICIPLES.values()]
    assert len({form.lower() for form in forms}) == len(forms)


@pytest.mark.parametrize(
    "sentence",
    [
        "Everyone is not tall.",
        "Ann does not like someone.",
        "Ann likes someone who is tall and is kind.",
        "Ann is tall or kind and calm.",
        "Someone who is tall is kind.",
    ],
)
def test_the_auditor_refuses_english_with_two_readings(sentence):
    assert readings(sentence) == []
    with pytest.raises(Unreadable):
        audit.logic_nli(nli(sentence, "neutral")["prompt"], "neutral")


@pytest.mark.parametrize(
    ("hypothesis", "label"),
    [
        ("Bob likes Ann.", "entailment"),
        ("Nobody other than Ann is kind.", "entailment"),
        ("Ann is liked by nobody.", "contradiction"),
        ("Bob is a poet.", "contradiction"),
        ("Bob likes only people who are kind.", "neutral"),
        ("Everyone who is tall is a poet.", "neutral"),
    ],
)
def test_the_auditor_accepts_only_the_right_label(hypothesis, label):
    prompt = nli(hypothesis, label)["prompt"]
    assert [answer for answer in (*logic_nli.LABELS, "") if audit.logic_nli(prompt, answer)] == [label]


def test_the_auditor_accepts_only_minimal_sets():
    answers = ["P3, P5", "P1, P2, P3", "P2, P3, P5", "P3", "P1, P2", "P3, P5, P5", "P3, P9", "", "neutral"]
    assert [answer for answer in answers if audit.evidence_retrieval(evidence()["prompt"], answer)] == answers[:2]


def test_the_auditor_needs_each_convention_that_the_sentences_use():
    prompt = nli("Nobody other than Ann is kind.", "entailment")["prompt"]
    without = re.sub(r'"Other than X"[^.]*\.', "", prompt)
    assert without != prompt
    with pytest.raises(Unreadable):
        audit.logic_nli(without, "entailment")


def test_having_no_small_model_is_not_taken_for_inconsistency():
    many_names = [f"(P_tall N_{name})" for name in vocabulary.NAMES[:10]]
    one_person = ["(forall ((x Person)) (= x N_Ann))"]
    for formulas in (many_names, one_person):
        assert Formulas(formulas).are_consistent(formulas)


@pytest.mark.parametrize("task", [logic_nli.TASK, evidence_retrieval.TASK])
def test_a_follower_that_overlooks_nothing_is_exact(task):
    """Otherwise the low scores of the probes that overlook one thing would show nothing."""
    follower = Follower(EVERYTHING)
    solve = follower.label if task is logic_nli.TASK else follower.evidence
    for index in range(30):
        row = rc.generate(task.spec.name, index % 6, index=index)
        assert rc.score_answer(solve(msgspec.json.decode(row["instance"], type=task.problem_type)), row) == 1


@pytest.mark.parametrize("variant", evidence_retrieval.VARIANTS)
def test_listing_all_three_lanes_earns_no_partial_credit(variant):
    row = rc.generate(f"evidence_retrieval.{variant}", 5)
    problem = json.loads(row["instance"])
    lanes = set(range(1, len(problem["premises"]) + 1)) - set(problem["spare"])
    assert len(lanes) == LANES * len(row["answer"].split(","))
    assert rc.score_answer(evidence_retrieval.labels_of(lanes), row, partial=True) == 0


def test_a_time_out_is_undecided(monkeypatch):
    monkeypatch.setattr(logic_solving, "TIME_LIMIT_MS", 20)
    endless_order = [
        "(forall ((x Person)) (exists ((y Person)) (and (R_a x y) (not (R_a x x)))))",
        "(forall ((x Person) (y Person) (z Person)) (=> (and (R_a x y) (R_a y z)) (R_a x z)))",
    ]
    with pytest.raises(Undecided):
        satisfiable(endless_order)


def test_the_list_of_minimal_sets_is_complete():
    """Without one premise from each listed set, the rest settle nothing."""
    counts = Counter()
    for index in range(6):
        row = rc.generate(f"evidence_retrieval.{evidence_retrieval.VARIANTS[index % 2]}", index // 4, index=index)
        problem = json.loads(row["instance"])
        premises, hypothesis = list(map(meaning, problem["premises"])), meaning(problem["hypothesis"])
        counts[len(problem["minimal_sets"])] += 1
        for minimal in problem["minimal_sets"]:
            chosen = [premises[number - 1] for number in minimal]
            assert not all(satisfiable([*chosen, goal]) for goal in (hypothesis, f"(not {hypothesis})"))
        sets = list(map(set, problem["minimal_sets"]))
        shared = set.intersection(*sets)
        for removed in [*[{number} for number in shared], *filter(None, [set.union(*sets) - shared])]:
            rest = [premise for number, premise in enumerate(premises, 1) if number not in removed]
            assert satisfiable([*rest, hypothesis]) and satisfiable([*rest, f"(not {hypothesis})"])
    assert counts[1] and counts[2]


@pytest.mark.parametrize("reply", ["P3, P5", "{5, 3}", "p1 p2 p3", "Premises 1, 2 and 3", "- P3\n- P5"])
def test_any_minimal_set_is_correct(reply):
    assert rc.score_answer(f"<answer>{reply}</answer>", evidence()) == 1


def test_partial_credit_is_f1_against_the_nearest_set_above_listing_everything():
    scores = [rc.score_answer(reply, evidence(), partial=True) for reply in ("P1, P2", "1, 2, 3, 4, 5", "P4")]
    assert scores == [pytest.approx((0.8 - 0.75) / 0.25), 0, 0]


def test_a_proof_may_take_any_route_and_wording():
    row = nli("Bob likes Ann.", "entailment")
    assert (
        verdicts(
            row,
            "So ann is tall and a poet (from P5)",
            "No one other than Ann is a poet. (from 1, P3)",
            "If a person is kind, then that person is Ann. (from P1, 2)",
            "Ann is liked by Bob. (from 3, P4)",
        )
        == ["valid"] * 5
    )


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("Ann is a poet. (from P1, P2)", "valid"),
        ("Bob is not a poet. (from P1, P2, P3)", "skips"),
        ("Ann is a poet.", "skips"),
        ("Ann is a poet. (from P1, P4)", "invalid"),
        ("Everyone who is a poet is kind. (from P1)", "invalid"),
        ("Ann is a poet. (from P1, P9)", "invalid"),
        ("Ann must write verse. (from P1, P2)", "unchecked"),
    ],
)
def test_verdicts_on_one_step(line, verdict):
    assert verdicts(nli("Bob likes Ann.", "entailment"), line) == [verdict, "skips"]


def test_the_proof_must_use_the_set_that_is_named():
    other_route = ["Ann is a poet. (from P1, P2)", "Bob is not a poet. (from 1, P3)"]
    assert verdicts(evidence(), *other_route) == ["valid", "valid", "skips"]
    assert verdicts(evidence(), "Bob is not a poet. (from P5, P3)", *other_route) == ["valid"] * 4


WORLD = "A world: people = {{Ann, Bob}}; poet = {{Ann}}; kind = {{Ann}}; tall = {{Ann}}; likes = {{{}}}"


def test_neutral_needs_two_worlds_in_which_the_premises_hold():
    row = nli("Bob likes only people who are kind.", "neutral")
    true, false = "The hypothesis is true in that world. (from 1)", "The hypothesis is false in that world. (from {})"
    first, second = WORLD.format("(Bob, Ann)"), WORLD.format("(Bob, Ann), (Bob, Bob)")
    assert verdicts(row, first, true, second, false.format(3)) == ["valid"] * 5
    assert verdicts(row, first, true, false.format(1)) == ["valid", "valid", "invalid", "skips"]
    assert verdicts(row, WORLD.format("(Ann, Bob)"), true) == ["invalid", "skips", "skips"]
    assert verdicts(row, first, "Bob is not tall. (from 1)")[1] == "invalid"
    assert verdicts(row, "A world: people = {Ann}")[0] == "invalid"
    assert verdicts(row, WORLD.format("(Bob, Eva)"))[0] == "unchecked"


@pytest.mark.parametrize("text", ["", "Ann is", "Ann does not like someone.", "Ann " + "likes someone who " * 50])
def test_other_text_is_unreadable(text):
    with pytest.raises(Unreadable):
        read_sentence(text)


def test_no_sentence_says_that_someone_is_a_named_person():
    for index in range(40):
        row = rc.generate("evidence_retrieval", 6, index=index)
        assert not re.search(r"\b(is|are) (not )?[A-Z][a-z]|either either|both both", row["prompt"] + row["trace"])


@pytest.mark.parametrize(("variant", "count"), [("one_set", 1), ("two_sets", 2)])
def test_a_variant_fixes_the_number_of_minimal_sets(variant, count):
    rows = [rc.generate(f"evidence_retrieval.{variant}", index=index) for index in range(10)]
    assert {len(json.loads(row["instance"])["minimal_sets"]) for row in rows} == {count}
