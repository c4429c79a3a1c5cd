import gzip
import json

import pytest
from loopback_model import LoopbackModel, prompt_of

import reasoning_core as rc
from reasoning_core.core.rng import Rng
from reasoning_core.core.slips import slips
from reasoning_core.generation import locate
from reasoning_core.models.loaders import load_questions
from reasoning_core.models.model import Model
from reasoning_core.models.questions import question_of_record, question_of_row
from reasoning_core.models.server import ServerBackend
from reasoning_core.oracle.conversion import solver_steps
from reasoning_core.oracle.engine import Engine, Ledger
from reasoning_core.oracle.format import Step, print_reply
from reasoning_core.oracle.judge import Judge
from reasoning_core.oracle.prompts import demonstrations
from reasoning_core.oracle.translation import Translator

CONTEXT = "Max is a wumpus. Wumpuses are red. Red things are not shy. Cats are shy. Rex is a cat."
ASKED = "Is the following statement true or false? Max is shy."
RULES = question_of_record({"context": CONTEXT, "question": ASKED, "options": ["True", "False"], "answer": "B"}, "s")
OPEN = question_of_record({"question": "Could St. Bernard's dog Rex fly?", "answer": False}, "s")
PROSE = question_of_record(
    {"passage": "Ann sailed to Oslo. Whoever sailed to Oslo was cold.", "question": "was ann cold", "answer": True}, "s"
)


def step(facts, rule, result):
    return Step("q", tuple(filter(None, facts.split("|"))), rule, "r", "enough", result)


RED = step("Max is a wumpus.", "Wumpuses are red.", "Max is red.")
BOLD = step("Max is red.", "Red things are not shy.", "Max is not shy.")


def finding(question, *steps, engine=None):
    ledger = Ledger(engine or Engine(), question)
    return [ledger.add(one) for one in steps][-1].finding


@pytest.mark.parametrize("task", rc.list_tasks())
def test_solver_traces_convert_and_are_confirmed_and_slips_are_refuted(task):
    question = question_of_row(rc.generate(task))
    steps = solver_steps(question)
    trace = Engine().verify(question, print_reply(steps, question.answer))
    assert [one.part for one in trace.steps] == steps
    assert {one.finding.verified_by for one in trace.steps} == {"checker"}
    assert trace.conclusion.verdict == "confirmed"
    assert Engine().verify(question, question.row["trace"]).passes("confirmed")
    source, index = locate(question.id)
    place, slip = next(slips(source.task, source.solve(index), Rng(task)))
    rule = "apply" if task == "rule_deduction" else steps[place].rule
    assert finding(question, *steps[:place], step("the problem", rule, slip)).verdict == "refuted"


def test_a_true_line_of_a_task_does_not_excuse_what_it_cites():
    question = question_of_row(rc.generate("arithmetics"))
    line = solver_steps(question)[0].reasoning_result
    assert finding(question, step("", "plain arithmetic", line)).verdict == "confirmed"
    invented, false = (finding(question, step(fact, "reduce", line)) for fact in ("Pigs fly.", "2 + 2 = 5"))
    assert (invented.verdict, invented.field, invented.fault) == ("unchecked", "facts", "generation")
    assert (false.verdict, false.field) == ("refuted", "facts")


def test_a_true_line_under_the_wrong_kind_is_not_confirmed():
    question = question_of_row(rc.generate("set_intersection"))
    first = solver_steps(question)[0]
    found = finding(question, step("", "absent" if first.rule == "common" else "common", first.reasoning_result))
    assert (found.verdict, found.field) == ("unchecked", "rule")


def test_a_rule_row_needs_the_facts_that_its_rule_uses():
    question = question_of_row(rc.generate("rule_deduction"))
    first = solver_steps(question)[0]
    assert finding(question, step("", first.rule, first.reasoning_result)).verdict == "refuted"


@pytest.mark.parametrize(
    ("steps", "verdict", "field"),
    [
        ([RED, BOLD], "confirmed", ""),
        ([step("Max is wumpus.", "Wumpuses are red.", "Max is red.")], "confirmed", ""),
        ([step("Max is cat.", "Cats are shy.", "Max is shy.")], "refuted", "facts"),
        ([step('1. "max is a wumpus" (given)', "Every wumpus is red", "Therefore, Max is red")], "confirmed", ""),
        ([step("Max is a wumpus. Wumpuses are red.", "Modus ponens", "Max is red.")], "confirmed", ""),
        ([step("Max is a wumpus.", "Wumpuses are red.", "Since Max is a wumpus, Max is red.")], "confirmed", ""),
        ([RED, BOLD, step("Max is not shy.", "Cats are shy.", "Max is not a cat.")], "confirmed", ""),
        ([step("Wumpuses are red.", "Red things are not shy.", "Wumpuses are not shy.")], "confirmed", ""),
        ([step("Max is a cat.", "Cats are shy.", "Max is shy.")], "refuted", "facts"),
        ([step("Max is a dragon.", "it is well known", "Max is red.")], "refuted", "facts"),
        ([step("Max is a wumpus.", "Wumpuses are not cats.", "Max is not a cat.")], "refuted", "rule"),
        ([step("Max is a wumpus.", "Wumpuses are shy.", "Max is shy.")], "refuted", "rule"),
        ([BOLD], "refuted", "facts"),
        ([step("Max is a wumpus.", "Cats are shy.", "Max is red.")], "refuted", "reasoning result"),
        ([step("Rex is a cat.", "Wumpuses are red.", "Max is red.")], "refuted", "reasoning result"),
        ([step(CONTEXT, "Red things are not shy.", "Max is not shy.")], "refuted", "reasoning result"),
        ([step("it was there", "as was said", "Max is shy.")], "refuted", "reasoning result"),
        ([step("Max is a wumpus.", "Wumpuses are red.", "Max is indeed red.")], "unchecked", "reasoning result"),
        ([RED, BOLD, step("Max is not shy.", "none", "The statement is false.")], "unchecked", "reasoning result"),
    ],
)
def test_rule_english(steps, verdict, field):
    found = finding(RULES, *steps)
    assert (found.verdict, found.field, found.assumed) == (verdict, field, ())


def test_a_refuted_result_cannot_be_cited():
    wrong = step("Rex is a cat.", "Wumpuses are red.", "Max is red.")
    assert finding(RULES, wrong, BOLD).verdict == "refuted"


def test_a_step_on_a_result_that_only_a_judge_could_pass_says_so():
    assert finding(RULES, step("Max is a wumpus.", "as was said", "Max is red."), BOLD).assumed == ("Max is red.",)


def test_with_no_premises_facts_are_assumed_and_must_be_consistent():
    dog = step("Rex is a dog.", "Dogs are not birds.", "Rex is not a bird.")
    assert finding(OPEN, dog).assumed == ("Rex is a dog.", "Dogs are not birds.")
    assert finding(OPEN, step("Rex is a dog.|Rex is not a dog.", "Dogs are red.", "Rex is red.")).verdict == "refuted"
    assert finding(OPEN, dog, step("Rex is a bird.", "Birds are light.", "Rex is light.")).verdict == "refuted"
    assert finding(OPEN, step("Rex is heavy.", "Dogs are heavy.", "Rex is a dog.")).verdict == "refuted"
    assert finding(OPEN, step("Rex is a big dog.", "Dogs are heavy.", "Rex is heavy.")).verdict == "unchecked"
    assert finding(OPEN, step("Rex is heavy.", "none", "Rex is heavy.")).verdict == "unchecked"


@pytest.mark.parametrize("asked", [f"{CONTEXT} {ASKED}", f"{CONTEXT}\nIs Max shy?"])
def test_premises_are_found_inside_a_question(asked):
    question = question_of_record({"question": asked, "answer": "no"}, "s")
    assert finding(question, RED, BOLD).verified_by == "reader"
    assert finding(question, step("Max is a cat.", "Cats are shy.", "Max is shy.")).verdict == "refuted"


def test_the_claim_in_question_is_no_premise():
    question = question_of_record({"question": f"{CONTEXT} Max is shy. True or false?", "answer": "no"}, "s")
    assert finding(question, step("Max is shy.", "none", "Max is shy.")).verdict != "confirmed"


def test_a_right_answer_that_the_steps_do_not_reach_is_not_kept():
    assert Engine().verify(RULES, print_reply([RED, BOLD], "B")).passes("confirmed")
    guessed = Engine().verify(RULES, print_reply([RED], "False"))
    assert guessed.passes("answer") and not guessed.passes("unrefuted")


@pytest.mark.parametrize(
    ("reply", "verdicts"),
    [
        ("Max is a wumpus, so Max is red.\n2. Red things are not shy. Thus Max is not shy.", ["confirmed"] * 2),
        ("Max is not shy.", ["refuted"]),
        ("Let me see what is given. Max is a cat.\nMax is red.", ["refuted", "confirmed"]),
        ("We must find out whether Max is shy.\nIf Max is shy, the statement is true.", ["unchecked"] * 2),
    ],
)
def test_prose(reply, verdicts):
    assert [one.finding.verdict for one in Engine().verify(RULES, f"{reply}\nAnswer: B").steps] == verdicts


SAILED = "sailed(ann, oslo)"
WHOEVER = "![X]: (sailed(X, oslo) => cold(X))"
LOGIC = {
    "Ann sailed to Oslo.": SAILED,
    "Ann had sailed to Oslo.": SAILED,
    "Ann never sailed to Oslo.": f"~{SAILED}",
    "Ben sailed to Oslo.": "sailed(ben, oslo)",
    "Whoever sailed to Oslo was cold.": WHOEVER,
    "Ann was cold.": "cold(ann)",
    "Ben was cold.": "cold(ben)",
    "Ann was not cold.": "~cold(ann)",
    "Ann was never cold.": "cold(ann)",
    "Ann was rich.": "rich(ann)",
    "Ann was chilly.": "cold(ann)",
    "Ann was so cold.": "cold(ann",
    "Ann was very cold.": "very_cold(ann)",
    "Ann was cold there.": "cold(ann, ann)",
}


@pytest.mark.parametrize(
    ("facts", "result", "verdict", "fault"),
    [
        ("Ann sailed to Oslo.", "Ann was cold.", "confirmed", ""),
        ("Ann had sailed to Oslo.", "Ann was cold.", "confirmed", ""),
        ("Ann sailed to Oslo.", "Ann was not cold.", "refuted", "generation"),
        ("Ann sailed to Oslo.", "Ann was rich.", "refuted", "generation"),
        ("Ann sailed to Oslo.|Ann never sailed to Oslo.", "Ann was cold.", "refuted", "generation"),
        ("Ben sailed to Oslo.", "Ben was cold.", "unchecked", "generation"),
        *[
            ("Ann sailed to Oslo.", f"Ann was {rest}.", "unchecked", "translation")
            for rest in ("never cold", "chilly", "so cold", "very cold", "cold there", "left out")
        ],
    ],
)
def test_z3_decides_a_translation(facts, result, verdict, fault):
    def translate(body):
        lines = (line.split(". ", 1) for line in prompt_of(body).split("\n"))
        return "\n".join(f"{number}. {LOGIC.get(text, 'none')}" for number, text in lines)

    with LoopbackModel(translate) as server, Model(ServerBackend(server.url, "m")) as model:
        tested = step(facts, "Whoever sailed to Oslo was cold.", result)
        found = finding(PROSE, tested, engine=Engine(Translator(model)))
    assert (found.verdict, found.fault, found.by) == (verdict, fault, "" if verdict == "unchecked" else "z3")


def test_only_an_unchecked_step_can_be_passed_by_the_judge():
    false = step("Max is a cat.", "Cats are shy.", "Max is shy.")
    vague = step("Max is a wumpus.", "Wumpuses are red.", "Max is indeed red.")
    with LoopbackModel(lambda body: "**Yes.**") as server, Model(ServerBackend(server.url, "m")) as model:
        engine = Engine(judge=Judge(model, sample=0))
        assert [finding(RULES, one, engine=engine).verified_by for one in (RED, false, vague)] == [
            "reader",
            "",
            "judge",
        ]
        assert len(server.requests) == 1
        measured = finding(RULES, false, engine=Engine(judge=Judge(model, sample=1)))
    assert measured.judged == "yes" and not measured.passes("unrefuted")


@pytest.mark.parametrize("question", [RULES, OPEN])
def test_the_built_in_demonstrations_are_sound(question):
    for shown in demonstrations(question, 8):
        asked = question_of_record({"question": shown.prompt.rpartition("\nA)")[0], "answer": shown.answer}, "s")
        assert Engine().verify(asked, print_reply(shown.steps, shown.answer)).passes("confirmed")


def test_replies_past_the_limits_are_malformed():
    for reply in ("Max is red.\n" * 2_001, "x" * 1_000_001):
        assert [one.finding.verdict for one in Engine().verify(RULES, reply).steps] == ["malformed"]


def test_prontoqas_own_proofs_are_confirmed_and_not_with_a_line_negated(shared_data):
    path = shared_data / "prontoqa.jsonl.gz"
    with gzip.open(path) as lines:
        proofs = [json.loads(line)["explanation"] for line in lines]
    for number, (question, proof) in enumerate(zip(load_questions(str(path)), proofs, strict=True)):
        trace = Engine().verify(question, print_reply(proof, question.answer))
        assert trace.passes("confirmed") and trace.conclusion.verdict == "confirmed"
        if number < 40:
            proof[2] = proof[2].replace(" is ", " is not ")
            assert Engine().verify(question, print_reply(proof, "A")).steps[2].finding.verdict == "refuted"


def test_proofwriters_provable_statements_convert(shared_data):
    for question in load_questions(str(shared_data / "proofwriter.jsonl.gz"), rows=150):
        trace = Engine().verify(question, print_reply(solver_steps(question), question.answer))
        assert trace.passes("confirmed") == (question.answer != "Unknown")


@pytest.mark.parametrize(("kind", "verdict"), [("human", "confirmed"), ("orange", "unchecked")])
def test_a_word_that_is_noun_and_adjective_refutes_no_step(kind, verdict):
    fact, rule = f"Max is {kind}.", f"Every {kind} is sweet."
    record = {"context": f"{fact} {rule}", "question": ASKED, "options": ["True", "False"], "answer": "B"}
    assert finding(question_of_record(record, "s"), step(fact, rule, "Max is sweet.")).verdict == verdict
