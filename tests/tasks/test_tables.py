import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reasoning_core as rc
from reasoning_core.core.errors import Unreadable
from reasoning_core.generation import get_source
from reasoning_core.kits.tables.formats import FORMATS, plain_cell, read_table, write_table
from reasoning_core.kits.tables.table import Column, Table
from reasoning_core.registry import get_task
from reasoning_core.tasks.tables.queries import (
    Comparison,
    Problem,
    Query,
    Term,
    query_sql,
)
from reasoning_core.tasks.tables.table_qa import _in_sqlite

GOODS = Table(
    "goods",
    "CSV",
    (
        Column("item", "text", ('Pipe, 12"', "Cup & lid", "Mat", "Box")),
        Column("price", "decimal", ("7.5", "30", "", "1200")),
        Column("zone", "text", ("007", "no", "007", "007")),
    ),
)
DEAR = ((Comparison(Term("price"), ">", ("5",)),),)
ALL = (Term("item"), Term("price"), Term("zone"))


def row_of(task, query, answer, **changes):
    problem = Problem((GOODS,), query, **changes)
    instance = msgspec.json.encode(problem).decode()
    return {"task": task, "prompt": get_task(task).prompt(problem), "answer": answer, "instance": instance}


def conversion(target, answer):
    cheap = ((Comparison(Term("price"), "<", ("100",)),),)
    return row_of("table_conversion", Query(ALL, cheap), answer, target=target)


SUMS = row_of("table_qa", Query((Term("zone"), Term("price", "SUM")), DEAR, group="zone"), "007,1207.5\nno,30")
TOTAL = row_of("table_qa", Query((Term("price", "SUM"),), DEAR), "1237.5")
TOP = row_of("table_qa", Query((Term("item"),), DEAR, order=((Term("price"), True),), limit=2), "Box\nCup & lid")
FIRST = row_of("table_qa", Query((Term("item"),), DEAR, order=((Term("price"), True),), limit=1), "Box")
WRITTEN = {
    "TSV": 'item\tprice\tzone\nPipe, 12"\t7.5\t007\nCup & lid\t30\tno',
    "Markdown": '| item | price | zone |\n| --- | --- | --- |\n| Pipe, 12" | 7.5 | 007 |\n| Cup & lid | 30 | no |',
    "JSON": '[{"item": "Pipe, 12\\"", "price": 7.5, "zone": "007"}, {"item": "Cup & lid", "price": 30, "zone": "no"}]',
    "YAML": '- item: Pipe, 12"\n  price: 7.5\n  zone: "007"\n- item: Cup & lid\n  price: 30\n  zone: "no"',
    "HTML": "<table><tr><th>item</th><th>price</th><th>zone</th></tr>"
    '<tr><td>Pipe, 12"</td><td>7.5</td><td>007</td></tr><tr><td>Cup &amp; lid</td><td>30</td><td>no</td></tr></table>',
    "LaTeX": '\\begin{tabular}{lll}\nitem & price & zone \\\\\nPipe, 12" & 7.5 & 007 \\\\\n'
    "Cup \\& lid & 30 & no \\\\\n\\end{tabular}",
}
# Rows in another order than the solver's, with more cells shown and one group finished before the next.
BY_HAND = """\
Row 4 has price = 1200: keep
Row 3 has item = 'Mat', price = NULL: drop
Row 2 has price = 30.00: keep
Row 1 has price = 7.5: keep
Group 'no' is row 2
SUM(price) over row 2 (30) is 30
Group 'no' gives 'no', 30
Group '007' is rows 4, 1
sum(price) over rows 4, 1 (1200, 7.5) is 1207.5
Group '007' gives '007', 1207.5
Answer: "no,30\\n007,1207.5\""""


@given(
    st.sampled_from(FORMATS),
    st.lists(st.text("ab0 1.,'\"|&<>%$#_{}:-[é", max_size=6).map(lambda text: " ".join(text.split())), min_size=1),
)
def test_what_is_written_is_read_back(style, cells):
    # TSV has no quoting, so a cell in quotes cannot be told from a quoted one.
    rows = [["key", cell] for cell in cells if style != "TSV" or not cell.startswith('"')] + [["last", ""]]
    text = write_table(style, ["a_b", "c"], rows)
    assert read_table(style, text) == [["a_b", "c"], *[[key, plain_cell(cell)] for key, cell in rows]]


@given(st.sampled_from(FORMATS), st.data())
def test_mangled_tables_are_read_or_refused(style, data):
    text = write_table(style, ["a", "b"], [["x", "1"], ["y", ""]])
    for _ in range(3):
        place = data.draw(st.integers(0, len(text)))
        text = text[:place] + data.draw(st.text('\\{}[]<>|&*!:-"\n\t\0 ', max_size=2)) + text[place + 1 :]
    try:
        assert read_table(style, text)[0]
    except Unreadable as error:
        assert str(error)


@pytest.mark.parametrize("target", WRITTEN)
def test_hand_written_conversions_pass_the_auditor(target):
    audit = pytest.importorskip("reasoning_core.audit.tables")
    prompt, answer = conversion(target, WRITTEN[target])["prompt"], WRITTEN[target]
    assert audit.table_conversion(prompt, answer)
    assert not audit.table_conversion(prompt, answer.replace("007", "7"))


@pytest.mark.parametrize("row", [SUMS, TOTAL, TOP])
def test_hand_written_results_pass_the_auditor(row):
    audit = pytest.importorskip("reasoning_core.audit.tables")
    assert audit.table_qa(row["prompt"], row["answer"])
    assert not audit.table_qa(row["prompt"], row["answer"] + "\n" + row["answer"])


def test_the_auditor_refuses_a_result_that_hangs_on_a_tie():
    audit = pytest.importorskip("reasoning_core.audit.tables")
    prompt = FIRST["prompt"].replace("1200", "30")
    assert not any(audit.table_qa(prompt, answer) for answer in ("Box", "Cup & lid"))


@pytest.mark.parametrize(
    ("target", "old", "new", "score"),
    [
        ("TSV", 'Pipe, 12"', '"Pipe, 12"""', 1),
        ("TSV", "007", "7", 0),
        ("Markdown", "| --- | --- | --- |", ":--|--:|:-:", 1),
        ("Markdown", " 7.5 ", "   7.50", 1),
        ("Markdown", "| --- | --- | --- |\n", "", 0),
        ("JSON", '"price": 30, "zone": "no"', '"zone": "no",\n"price": 30.0', 1),
        ("JSON", "7.5", '"7.5"', 0),
        ("JSON", '"price": 30', '"price": 1, "price": 30', 0),
        ("YAML", '"no"', "'no'  # text", 1),
        ("YAML", '"007"', "007", 0),
        ("YAML", WRITTEN["YAML"], WRITTEN["JSON"], 0),
        ("HTML", "<tr><td>Cup", '\n <TR class="x">\n  <td> Cup', 1),
        ("HTML", "<td>no</td>", "<td>no</td><td></td>", 0),
        ("LaTeX", "{lll}\nitem", "{|l|r|p{2cm}|} \\toprule \\textbf{item}", 1),
        ("LaTeX", "\\&", "&", 0),
    ],
)
def test_conversions_are_graded_by_their_cells(target, old, new, score):
    assert old in WRITTEN[target]
    assert rc.score_answer(WRITTEN[target].replace(old, new), conversion(target, WRITTEN[target])) == score


def test_partial_credit_needs_more_than_the_unchanged_table():
    row = conversion("TSV", WRITTEN["TSV"])
    assert rc.score_answer(WRITTEN["TSV"] + "\nMat\t\t007\nBox\t1200\t007", row, partial=True) == 0
    assert 0 < rc.score_answer(WRITTEN["TSV"].replace("30", "31"), row, partial=True) < 1


@pytest.mark.parametrize(
    ("row", "reply", "score"),
    [
        (SUMS, "no, 30.00\r\n007, 1207.50\r\n", 1),
        (SUMS, "zone,SUM(price)\nno,30\n007,1207.5", 1),
        (SUMS, "| zone | total |\n|---|---|\n| no | 30 |\n| 007 | 1207.5 |", 1),
        (SUMS, "The result is as follows:\nno,30\n007,1207.5", 1),
        (SUMS, "3 rows pass\nSo we add them up.\n\nno,30\n007,1207.5", 1),
        (SUMS, "Answer:\nno,30\n007,1207.5\n\nHope that helps.", 1),
        (SUMS, "no,30\n7,1207.5", 0),
        (SUMS, "no,30\nno,30\n007,1207.5", 0),
        (TOTAL, "The answer is **1,237.50**.", 1),
        (TOTAL, "1237.5 or 30", 0),
        (TOTAL, "30\n1237.5", 0),
        (TOTAL, "1237.5\nOr maybe it is 30.", 0),
        (TOP, "Box, Cup & lid", 1),
        (TOP, "Cup & lid\nBox", 0),
        (FIRST, "Here are the rows:\nAtlantis\nBox", 0),
    ],
)
def test_results_are_graded_by_their_rows(row, reply, score):
    assert rc.score_answer(reply, row, partial=True) == score


@pytest.mark.parametrize("task", ["table_qa", "table_conversion"])
def test_answers_survive_the_extractor(task):
    for index in range(70):
        row = rc.generate(task, level=index % 6, index=index, traces=False)
        for form in ("{}", "```text\n{}\n```", "<answer>{}</answer>", "So:\n<answer>\n```\n{}\n```\n</answer>"):
            reply = form.format(row["answer"])
            assert rc.score_answer(reply, row) == rc.score_answer(reply.replace("\n", "\r\n"), row) == 1


def test_no_format_passes_for_another():
    for source in FORMATS:
        text = write_table(source, ["a", "b"], [["x", "1"]])
        for target in set(FORMATS) - {source}:
            row = row_of("table_conversion", Query(ALL), write_table(target, ["a", "b"], [["x", "1"]]), target=target)
            assert rc.score_answer(text, row) == 0


@pytest.mark.parametrize(
    ("reply", "score"),
    [('Pipe, 12"', 1), ('"Pipe, 12"""', 1), ('The answer is **pipe, 12"**.', 1), ("Box", 0), ('Box or Pipe, 12"', 0)],
)
def test_one_cell_is_graded_by_its_text(reply, score):
    query = Query((Term("item"),), DEAR, order=((Term("price"), True),), limit=3)
    assert rc.score_answer(reply, row_of("table_conversion", query, 'Pipe, 12"', asks_cell=True)) == score


@pytest.mark.parametrize("level", [0, 5])
def test_sqlite_finds_the_same_cell(level):
    for solved in map(get_source("table_conversion.cell", level, 0, "train").solve, range(30)):
        result = _in_sqlite(solved.problem)
        assert (len(result), result[-1]) == (solved.problem.query.limit, (solved.answer,))


def test_a_hard_cell_lies_far_from_its_place_if_a_clause_is_skipped():
    for solved in map(get_source("table_conversion.cell", 5, 0, "train").solve, range(20)):
        query = solved.problem.query
        less = msgspec.structs.replace(query, where=query.where[:-1], limit=0)
        place = _in_sqlite(Problem(solved.problem.tables, less)).index((solved.answer,)) + 1
        assert place >= query.limit + 4


@pytest.mark.parametrize("level", [0, 5])
def test_each_clause_changes_the_result_in_sqlite(level):
    for solved in map(get_source("table_qa", level, 0, "train").solve, range(30)):
        problem, where = solved.problem, solved.problem.query.where
        for clause in where:
            less = msgspec.structs.replace(problem.query, where=tuple(other for other in where if other != clause))
            if all(part.values is not None for other in less.where for part in other):
                less = msgspec.structs.replace(less, subquery=None)
            used = tuple(table for table in problem.tables if table.name in query_sql(problem.tables, less))
            assert _in_sqlite(Problem(used, less)) != _in_sqlite(problem)


def test_another_route_is_sound():
    assert rc.check_trace(SUMS, BY_HAND).sound


@pytest.mark.parametrize(
    ("old", "new", "line", "skips"),
    [
        ("NULL: drop", "NULL: keep", 1, False),
        ("item = 'Mat', price = NULL", "item = 'Mat'", 1, True),
        ("Row 1 has price = 7.5: keep\n", "", 3, True),
        ("is rows 4, 1", "is rows 4, 3, 1", 7, False),
        (" (1200, 7.5)", "", 8, True),
        ("(1200, 7.5)", "(1207, 0.5)", 8, False),
        ("Group 'no' gives 'no', 30\n", "", 9, True),
    ],
)
def test_faults_are_found_at_their_line(old, new, line, skips):
    report = rc.check_trace(SUMS, BY_HAND.replace(old, new))
    assert (report.first_error, report.steps[line].skips) == (line, skips)


def test_a_true_order_that_stops_early_is_a_leap():
    verdicts = "\n".join(BY_HAND.split("\n")[:4])
    orders = ("row 4 (1200), row 2 (30)", "row 4 (1200)", "row 2 (30)")
    last = [rc.check_trace(TOP, f"{verdicts}\nIn order: {order}").steps[-1] for order in orders]
    assert [(step.verdict, step.skips) for step in last] == [("valid", False), ("invalid", True), ("invalid", False)]


def test_the_notation_does_not_open_every_step_as_a_subquery():
    assert get_task("table_qa").trace_rules.kinds["filter"].startswith("`Row ROW has CELLS: VERDICT`")
