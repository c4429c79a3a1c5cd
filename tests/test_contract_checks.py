"""Each check of the contract suite can fail."""

from copy import copy
from dataclasses import replace
from itertools import count

import pytest
import toy_task
from toy_task import PARITIES, PROBES, QUESTIONS, TASK

from reasoning_core.contract.suite import CHECKS
from reasoning_core.contract.trial import QUICK, Trial
from reasoning_core.core.errors import Unreadable
from reasoning_core.core.steps import Checker
from reasoning_core.plugin import Boosting, Judgement, Kinds, Learner, Ledger, Phrase, Undecided

SIZE = replace(QUICK, levels=(0, 5), weak_solver_levels=(0, 5), weak_solver_rows=200)


def broken(check, probes=None, **attributes):
    task = copy(TASK)
    vars(task).update(attributes)
    trial = Trial(task, SIZE)
    trial.probes = replace(PROBES, **(probes or {}))
    return "\n".join(finding.text for finding in CHECKS[check](trial) if not finding.passed)


def solve(problem):
    return PARITIES[sum(problem.values) % 2]


@pytest.mark.parametrize("check", [check for check in CHECKS if check != "reproducible"])
def test_the_unbroken_task_passes(check):
    assert broken(check) == ""


def test_the_probes_find_planted_shortcuts():
    def hinting(even, odd):
        return lambda problem, say: f"{TASK.word(problem, say)}\n{even if solve(problem) == 'even' else odd}"

    assert "n-gram tree classifier 1.0" in broken("shortcuts", word=hinting("Go", "So"))
    assert "length classifier 1.0" in broken("shortcuts", word=hinting("", " " * 9))
    assert "own 1.0" in broken("shortcuts", shortcuts=lambda problem: {"own": solve(problem)})
    probes = {
        "plain": solve,
        "boosted": Boosting(lambda problem: [sum(problem.values) % 2]),
        "learnt": Learner(lambda examples, answers, problems: list(map(solve, problems))),
    }
    found = broken("shortcuts", {"fingerprints": probes})
    assert all(f"{name} 1.0" in found for name in probes)


def test_a_shortcut_in_one_variant_is_found():
    found = broken("shortcuts", {"fingerprints": {"mine": lambda p: solve(p) if p.values[0] < 1000 else "odd"}})
    assert "small: fingerprints" in found and "large: fingerprints" not in found


def test_a_weak_solver_may_pass_easy_rows_only():
    found = broken("weak_solvers", {"weak_solvers": {"mine": solve}})
    assert "level 5, all rows" in found and "1.000, then 1.000" in found and "level 0" not in found


def test_hidden_state_a_flat_level_repeats_and_leaks_are_found():
    calls = count()

    def at_level_0(draw):
        draw.level = 0
        return TASK.sample(draw)

    assert "four threads" in broken("reproducible", word=lambda problem, say: str(next(calls)))
    assert "times as deep" in broken("difficulty", sample=at_level_0)
    assert "repeats" in broken("variety", word=lambda problem, say: str(problem.values[0]))
    assert "structures" in broken("structures", {"structure": lambda problem: len(problem.values)})
    assert "own split" in broken("splits", sample=TASK.sample, split_key=lambda problem: "one key")
    assert "changes no split key" in broken("keys", split_key=lambda problem: str(problem.values))
    assert "0% of the prompts" in broken("keys", {"disguised": lambda problem, rng: problem})
    assert "another variant" in broken("variants", variants_of=lambda problem: ["small"])
    assert "hostile" in broken("replies", read_answer=lambda problem, text: 0, judge=lambda *_: Judgement(True))


def test_one_template_is_found():
    def saying(*wordings):
        return lambda problem, say: say(Phrase("question", wordings), numbers=problem.values)

    assert "8 wordings or more" in broken("wordings", word=saying(*QUESTIONS[:7]))
    assert "'think it over and then'" in broken(
        "wordings", word=saying(*(f"Think it over and then. {question}" for question in QUESTIONS))
    )
    assert "'give one word and stop'" in broken(
        "wordings", word=lambda problem, say: f"{TASK.word(problem, say)} Give one word and stop."
    )


def test_a_lying_prompt_and_a_useless_auditor_are_found(monkeypatch):
    def gives_up(prompt, answer):
        raise Undecided("out of time")

    def reads_numbers_only(prompt, answer):
        words = prompt.replace(",", " ").replace(".", " ").split()
        return PARITIES[sum(int(word) for word in words if word.isdigit()) % 2] == answer

    assert "disagrees" in broken("audited", word=lambda problem, say: TASK.word(toy_task.Numbers([2, 4]), say))
    monkeypatch.setattr(toy_task, "audit", reads_numbers_only)
    assert broken("audited") == "" and "damaged questions" in broken("damage")
    monkeypatch.setattr(toy_task, "audit", lambda prompt, answer: True)
    assert "planted wrong answers" in broken("audited")
    monkeypatch.setattr(toy_task, "audit", lambda prompt, answer: 1 / 0)
    assert "crashed" in broken("audited") and "crashed" in broken("damage")
    monkeypatch.setattr(toy_task, "audit", gives_up)
    assert "8 rows are undecided" in broken("audited")


def test_a_checker_that_accepts_anything_is_found():
    class Credulous(Checker):
        def check(self, step, cited, position):
            return ()

        def conclude(self, answer):
            return ()

    found = broken("traces", trace_rules=Kinds(lambda problem: Credulous(), toy_task.Add))
    assert all(claim in found for claim in ("last line alone", "dropped step", "planted slips", "the suite changes"))


def test_a_ledger_must_say_what_an_answer_rests_on():
    with pytest.raises(TypeError, match="support"):
        Ledger(None)


def test_a_reader_that_refuses_a_wrapping_of_its_own_answer_is_found():
    def read_answer(problem, text):
        if "`" in text:
            raise Unreadable("no backticks")
        return TASK.read_answer(problem, text)

    assert "in each wrapping" in broken("replies", read_answer=read_answer)


def test_a_search_that_peeks_never_fails_or_runs_on_is_found():
    def peeking(problem):
        yield from [toy_task.Guess()] * (problem.secret % 3)
        return (yield from TASK.search(problem))

    def never_failing(problem):
        search = TASK.search(problem)
        next(search)
        return (yield from search)

    def endless(problem):
        while True:
            yield toy_task.Guess()

    def guessing(problem):
        yield toy_task.Guess()
        return solve(problem)

    assert "only what the prompt shows" in broken("styles", search=peeking)
    assert "0% of searches hold a try" in broken("styles", search=never_failing)
    assert "rows with a search (even 0%, odd 0%)" in broken("styles", search=endless)
    assert "search traces are sound" in broken("styles", search=guessing)
