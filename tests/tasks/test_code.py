import multiprocessing
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import reasoning_core as rc
from reasoning_core.audit import code as audit
from reasoning_core.core.errors import InputError, Undecided
from reasoning_core.core.rng import Rng
from reasoning_core.core.rows import user_row
from reasoning_core.core.steps import needed
from reasoning_core.core.task import Solved
from reasoning_core.engines.interpreter import run
from reasoning_core.engines.programs import Assign, Call, For, ListOf, Print, Program, Text, source
from reasoning_core.generation import get_source
from reasoning_core.probes.code import CODE_EXECUTION
from reasoning_core.tasks.code.code_execution import TASK, Listing

PROMPT = "What does this Python 3 program print?\n\n```python\n{}\n```\n\nGive only its output, exactly as printed."
PROGRAM = Program(
    [],
    [
        Assign("x", "=", 1),
        Assign("idle", "=", 0),
        Assign("s", "=", Text("ab")),
        For("i", Call("range", [1, 3]), [Assign("x", "+=", "i")]),
        Print(["x", ListOf(["s"])]),
        Print(["s"]),
    ],
)
TRACE = """\
`x = 1` sets x to 1
`idle = 0` sets idle to 0
`s = 'ab'` sets s to 'ab'
`for i in range(1, 3)` sets i to 1
`x += i` sets x to 2
`for i in range(1, 3)` (2nd time) sets i to 2
`x += i` (2nd time) sets x to 4
`for i in range(1, 3)` ends
`print(x, [s])` prints `4 ['ab']`
`print(s)` prints `ab`
Answer: "4 ['ab']\\nab\""""


@pytest.fixture(scope="module", params=[Listing(source(PROGRAM)), Listing(body=PROGRAM.body)], ids=["text", "tree"])
def row(request):
    result = run(PROGRAM)
    return user_row(TASK, Solved(request.param, result.output, result.steps, result.rests_on))


def generated(level, count):
    return [get_source("code_execution", level, 0, "train").solve(index) for index in range(count)]


def printed_by_python(text):
    lines = []
    exec(text, {"print": lambda *values: lines.append(" ".join(map(str, values)))})
    return "\n".join(lines)


def answer_by_python(problem, text):
    return printed_by_python(f"{text}\nprint({problem.variable})" if problem.variable else text)


@pytest.mark.parametrize("level", [0, 3, 6, 10])
def test_python_agrees_and_the_auditor_would_run_each_program(level):
    for solved in generated(level, 100):
        assert audit.refusal(solved.problem.text) is None
        assert answer_by_python(solved.problem, solved.problem.text) == solved.answer


@pytest.mark.parametrize("level", [0, 3, 6, 10])
def test_the_interpreter_takes_the_same_steps_and_the_answer_needs_them_all(level):
    def comparable(steps):
        return [(step.printed(None), set(step.cites)) for step in steps]

    for solved in generated(level, 60):
        program, variable = solved.problem.program(), solved.problem.variable
        assert source(program) == solved.problem.text
        result = run(program)
        assert comparable(result.steps) == comparable(solved.steps)
        roots = result.sources[variable] if variable else result.rests_on
        assert needed([step.cites for step in result.steps], roots) == set(solved.rests_on)


def test_the_language_is_covered():
    low, high = ("\n".join(solved.problem.text for solved in generated(level, 150)) for level in (2, 6))
    for feature in ("def ", "while ", "elif ", "break", "continue", " for ", ".append(", ".get(", "[::-1]", " or "):
        assert feature in low
    assert "(n - 1," not in low
    assert "(n - 1," in high
    assert "(n - 2," in high


@pytest.mark.parametrize("level", [0, 5])
def test_leaving_out_or_moving_a_statement_changes_the_answer(level):
    left_out, moved = [], []
    for solved in generated(level, 40):
        lines = solved.problem.text.split("\n")
        ran = {step.code for step in solved.steps if step.rule == "set" and not step.code.startswith("for ")}
        # Without its counter, a while loop might not end.
        free = [line.strip() in ran and not re.match(r" *(m|left) ", line) for line in lines]
        # The opening assignments are constants, so their order is free.
        opening = [step.code for step in solved.steps[:3]]
        margins = [line.removesuffix(line.strip()) for line in lines]
        for at in filter(free.__getitem__, range(1, len(lines))):
            edits = [(left_out, [*lines[:at], f"{margins[at]}pass", *lines[at + 1 :]])]
            if free[at - 1] and margins[at - 1] == margins[at] and lines[at - 1] not in opening:
                edits.append((moved, [*lines[: at - 1], lines[at], lines[at - 1], *lines[at + 1 :]]))
            for changes, edited in edits:
                try:
                    changes.append(answer_by_python(solved.problem, "\n".join(edited)) != solved.answer)
                except NameError:
                    continue
    assert sum(left_out) > 0.85 * len(left_out)
    assert sum(moved) > 0.85 * len(moved)


def test_a_disguised_program_has_the_same_structure_and_answer():
    for solved in generated(5, 40):
        other = CODE_EXECUTION.disguised(solved.problem, Rng("disguise"))
        assert answer_by_python(other, other.text) == solved.answer
        assert CODE_EXECUTION.structure(other) == CODE_EXECUTION.structure(solved.problem)


def test_a_final_value_is_a_number_that_rests_on_its_steps():
    result = run(PROGRAM)
    row = user_row(TASK, Solved(Listing(source(PROGRAM), "x"), "4", result.steps, result.sources["x"]))
    assert [rc.score_answer(reply, row) for reply in ("4", "x = 4", "**4.**", "2", "4 or 2")] == [1, 1, 1, 0, 0]
    steps = TRACE.split("\n")[:8]
    assert rc.check_trace(row, "\n".join([*steps, "Answer: 4"])).sound
    assert rc.check_trace(row, "\n".join([*steps[:-1], "Answer: 4"])).steps[-1].skips


@pytest.mark.parametrize("level", [0, 6])
def test_variants_fix_the_functions(level):
    for index in range(10):
        flat, plain, recursive = (
            rc.generate(f"code_execution.{variant}", level=level, index=index)["prompt"]
            for variant in ("no_functions", "functions", "recursion")
        )
        assert "def " not in flat
        assert "def " in plain
        assert "(n - 1," in recursive


def test_trace_and_depth(row):
    assert row["trace"] == TRACE
    assert row["depth"] == 9
    assert [step.text for step in rc.check_trace(row, TRACE).steps if step.idle] == ["`idle = 0` sets idle to 0"]


def test_a_trace_as_people_write_it_is_sound(row):
    trace = TRACE.replace(" (2nd time)", "").replace("`idle = 0` sets idle to 0\n", "").replace("x += i", "x+=i")
    trace = trace.replace("3)`", "3):`").replace("to 'ab'", 'to `"ab"`.').replace("ends", "Ends.")
    assert rc.check_trace(row, trace).sound


@pytest.mark.parametrize(
    ("old", "new", "line", "skips"),
    [
        ("sets x to 4", "sets x to 3", 6, False),
        ("sets x to 4", "sets i to 4", 6, False),
        ("`x += i` (2nd", "`x += i` (3rd", 6, False),
        ("`x += i` sets", "`x += 1` sets", 4, False),
        ("`4 ['ab']`", '`4 ["ab"]`', 8, False),
        ("`x += i` sets x to 2\n", "", 5, True),
        ("`for i in range(1, 3)` ends\n", "", 7, True),
        ("`print(s)` prints `ab`\n", "", 9, True),
    ],
)
def test_faulty_steps(row, old, new, line, skips):
    report = rc.check_trace(row, TRACE.replace(old, new))
    assert (report.first_error, report.steps[line].skips) == (line, skips)


@pytest.mark.parametrize("form", ["{}\n", "```\n{}\n```", "<answer>{}</answer>", "<answer>\n```\n{}\n```\n</answer>"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_output_is_graded_verbatim(row, form, newline):
    answers = ["4 ['ab']\nab", "4  ['ab']\nab", "4 ['ab'] ab", "4 [ab]\nab", "4 ['ab']\n\nab", "4 ['ab']"]
    scores = [rc.score_answer(form.format(answer).replace("\n", newline), row) for answer in answers]
    assert scores == [1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    "body",
    [
        '["while",1,[]]',
        '["print",[["call","eval",[["text","1"]]]]]',
        '["print",[["method","x","__class__",[]]]]',
        f'["print",[{",".join("1" * 500)}]]',
    ],
)
def test_a_tampered_row_is_refused(row, body):
    with pytest.raises(InputError):
        rc.check_trace(row | {"instance": f'{{"functions":[],"body":[{body}]}}'}, TRACE)


@pytest.mark.parametrize("instance", ['{"text":"import os"}', '{"text":"x = ("}', '{"text":"x = 1","variable":"y"}'])
def test_a_tampered_text_is_refused(row, instance):
    with pytest.raises(InputError):
        rc.check_trace(row | {"instance": instance, "answer": "1"}, TRACE)


def test_auditor_runs_the_prompt(row):
    assert audit.code_execution(row["prompt"], row["answer"])
    assert not audit.code_execution(row["prompt"], row["answer"] + "\n")
    assert not audit.code_execution(row["prompt"].replace("x = 1", "x = 2"), row["answer"])
    assert not audit.code_execution(PROMPT.format("print(1)\nprint(1 // 0)"), "1")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("import math", "Import"),
        ("from math import pi", "ImportFrom"),
        ("x = __name__", "__name__"),
        ("__x = 1", "__x"),
        ("x = 'a'.__doc__", "__doc__"),
        ("x = '{}'.format(1)", "format"),
        ("x = [].append", "append"),
        ("x = eval('1')", "eval"),
        ("x = ｅval('1')", "ASCII"),
        ("if 0:\n    repr = 1\nx = repr", "repr"),
        ("x = sorted([1], key=abs)", "keyword"),
        ("f = len\nf('a')", "len"),
        ("x = [1][0](2)", "calls the result"),
        ("x = lambda: 1", "Lambda"),
        ("x = f'{1}'", "JoinedStr"),
        ("x = 2 ** 3", "Pow"),
        ("x = 1.5", "float"),
        ("class c: x = 1", "ClassDef"),
        ("if 1:\n    def f(): return 1", "nested"),
        ("x = (", "not Python"),
        ("x = " + "-" * 9_000 + "1", "not Python"),
        ("x = 1\n" * 4_000, "at most"),
    ],
    ids=lambda value: value[:20],
)
def test_auditor_refuses_before_it_runs(text, reason, monkeypatch):
    monkeypatch.setattr(audit, "printed_by", lambda text: pytest.fail("the program was run"))
    assert reason in audit.refusal(text)
    assert not audit.code_execution(PROMPT.format(f"{text}\nprint(1)"), "1")


def test_auditor_limits(monkeypatch):
    flood = "for i in range(30000):\n    print('abcd')"
    assert not audit.code_execution(PROMPT.format(flood), "\n".join(["abcd"] * 30_000))
    monkeypatch.setattr(audit, "TIME_LIMIT", 0.2)
    with pytest.raises(Undecided):
        audit.code_execution(PROMPT.format("while 1:\n    x = 1"), "")
    assert audit.code_execution(PROMPT.format("print(1)"), "1")


def test_auditor_reads_which_variable_is_asked_for():
    asked = "```python\nx = 1\ny = 2\n```\nFind the final value of `{}` under Python 3. Give only the number."
    assert [audit.code_execution(asked.format(name), "1") for name in "xyz"] == [True, False, False]


def test_auditor_keeps_one_python_but_nothing_of_a_program():
    assert audit.code_execution(PROMPT.format("x = 7\nprint(x)"), "7")
    python = audit._THREAD.python
    assert audit.code_execution(PROMPT.format("x = 8\nprint(x)"), "8")
    assert audit._THREAD.python is python
    assert not audit.code_execution(PROMPT.format("print(x)\nx = 1"), "8")


def audits_its_own_number(number):
    return audit.code_execution(PROMPT.format(f"print({number})"), str(number))


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forks_do_not_share_the_auditors_python():
    assert audits_its_own_number(0)
    python = audit._THREAD.python
    with ThreadPoolExecutor(3) as threads:
        assert all(threads.map(audits_its_own_number, range(30)))
    with multiprocessing.get_context("fork").Pool(2) as forks:
        assert all(forks.map(audits_its_own_number, range(30), 1))
    assert python.is_running()


def test_the_arms_of_a_branch_differ():
    for solved in generated(5, 100):
        arms = re.findall(r"if .*:\n +(.*)\n +else:\n +(.*)", solved.problem.text)
        assert all(then != otherwise for then, otherwise in arms)
        assert re.search(r"(?m)^(for|while) .*(\n .*)*\n    if ", solved.problem.text)


def test_four_rounds_of_each_loop_seldom_give_the_answer():
    probe = CODE_EXECUTION.weak_solvers["stop each loop after four rounds"]
    assert sum(probe(solved.problem) == solved.answer for solved in generated(5, 100)) < 20
