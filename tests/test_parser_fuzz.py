"""Each reader of users' text gives a result or a one-line `InputError`, whatever the text."""

import random
import re

import pytest

import reasoning_core as rc
from reasoning_core.mixing.configs import parse_config
from reasoning_core.notation.tptp import read_problem
from reasoning_core.publish.recipe import read_recipe
from reasoning_core.tasks.causal.bif_reading import read_bif

DOMAIN = """(define (domain trips)
  ; a comment
  (:requirements :strips :typing)
  (:types place)
  (:predicates (at ?p - place) (road ?a ?b - place))
  (:action go :parameters (?a ?b - place)
    :precondition (and (at ?a) (road ?a ?b) (not (= ?a ?b)))
    :effect (and (at ?b) (not (at ?a)))))
"""
PROBLEM = """(define (problem trip) (:domain trips)
  (:objects home shop park - place)
  (:init (at home) (road home shop) (road shop park))
  (:goal (at park)))
"""
PLAN = "(go home shop)\n(go shop park)\n; cost = 2 (unit cost)\n"
TPTP = """% Socrates
fof(men, axiom, ! [X] : (man(X) => mortal(X))).
cnf(he, axiom, man(socrates) | f(Y) != 'a b').
fof(is, axiom, man(socrates), file('a', [b])).
fof(goal, conjecture, ? [X] : mortal(X)).
"""
BIF = """network n { property a; }
variable rain { type discrete [ 2 ] { yes, no }; }
variable wet { type discrete [ 2 ] { yes, no }; }
probability ( rain ) { table 0.2, 0.8; }
probability ( wet | rain ) {
  (yes) 0.9, 0.1;
  (no) 0.3, 0.7;
}
"""
RULES = """Max is a wumpus.
Wumpuses are not red.
If something is a wumpus and it sees the cat, then it is big.
Max sees the cat.
"""
RECIPE = """version = "0.1.0"
seed = 3

[configs.planning-l3]
size = 20

[configs.mine]
weights = { arithmetics = 2, "parsing-l1" = 0.5 }
view = "sft"
traces = 0.5
trace_format = "plain"
size = { train = 64, test = 4 }
"""

READERS = {
    "domain": (DOMAIN, lambda text: rc.from_pddl(text, PROBLEM)),
    "problem": (PROBLEM, lambda text: rc.from_pddl(DOMAIN, text)),
    "plan": (PLAN, lambda text: rc.from_pddl(DOMAIN, PROBLEM, text)),
    "tptp": (TPTP, read_problem),
    "bif": (BIF, lambda text: rc.from_bif(text, "rain", {"wet": "yes"})),
    "rules": (RULES, lambda text: rc.from_rules(text, "Max is big.")),
    "statement": ("Max is not big.", lambda text: rc.from_rules(RULES, text)),
    "config": ("sft-planning-l2.5", parse_config),
    "id": (rc.generate("arithmetics", 3, index=17)["id"], rc.regenerate),
}
ODD = ["", "-1", "9" * 5000, "a" * 900, "1e999", "nan", "true", "[]", "{}", "()", '""', "/*", "<answer>", "Answer: "]
ODD += "0()[{},\n\\²٣\0\ud800İıßé\u2028\xa0\"'-?.\x1a"
FLOODS = ["(", "a ", "a", " ", "\n", "/*", '"', "~", "1,", "property ", "-", "["]


def damaged(text, count):
    rng, original = random.Random(text), re.findall(r"\w+|\W", text)
    for _ in range(count):
        pieces = original.copy()
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(pieces))
            pieces[place] = pieces[place] * (rng.random() < 0.3) + rng.choice(original if rng.random() < 0.4 else ODD)
        yield "".join(pieces)
        word, other = rng.choice([piece for piece in original if piece.isalpha()]), rng.choice(ODD)
        yield "".join(other if piece == word else piece for piece in original)
    for unit in FLOODS:
        place = rng.randrange(len(text))
        yield text[:place] + unit * 3000 + text[place:]


def outcome(read, text):
    try:
        return read(text)
    except rc.InputError as error:
        message = str(error)
    assert len(message.splitlines()) == 1 and len(message) < 1000, text
    return None


@pytest.mark.parametrize("name", READERS)
def test_damaged_text_gives_a_usable_result_or_one_line(name):
    original, read = READERS[name]
    assert read(original)
    for text in damaged(original, 150):
        if isinstance(row := outcome(read, text), dict):
            assert rc.score_answer(row["answer"], row) == 1, text
            assert rc.check_trace(row, row["trace"]).sound, text


def test_damaged_recipes_give_a_recipe_or_one_line(tmp_path):
    path, accepted = tmp_path / "recipe.toml", []
    for text in damaged(RECIPE, 150):
        path.write_text(text, encoding="utf-8", errors="replace")
        accepted.append(outcome(read_recipe, path) is not None)
    assert any(accepted) and not all(accepted)


@pytest.mark.parametrize("name", ["domain", "problem", "plan", "tptp", "bif", "rules"])
def test_text_saved_on_windows_reads_the_same(name):
    text, read = READERS[name]
    assert read("\ufeff" + text.replace("\n", " \r\n\r\n")) == read(text)


@pytest.mark.parametrize("name", ["İsmail", "Işık", "Strauß", "Zoe\u0308"])
def test_names_in_any_alphabet_give_a_sound_trace(name):
    row = rc.from_rules(RULES.replace("Max", name), f"{name} is big.")
    assert row["answer"] == "True" and rc.check_trace(row, row["trace"]).sound


def test_composed_and_decomposed_accents_give_one_row():
    assert rc.from_rules("Zoe\u0308 is red.", "Zoe\u0308 is red.") == rc.from_rules("Zoë is red.", "Zoë is red.")


def test_comments_may_stand_inside_bif_rows_and_lists():
    noted = BIF.replace("(no) 0.3,", '("no" /* ) ; */) // 0.5;\n 0.3, /* 1 */').replace("yes, no", "yes, /* x */ no")
    assert read_bif(noted.replace("table ", "TABLE/* 0.1 */")) == read_bif(BIF)


def test_too_many_variables_are_refused_before_solving():
    clause = " | ".join(f"p{n}(X{n})" for n in range(3000))
    with pytest.raises(rc.InputError, match="more than 200 variables"):
        rc.from_tptp(f"cnf(wide, negated_conjecture, {clause}).")
