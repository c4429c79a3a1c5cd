import re
from decimal import Decimal

import pytest

import reasoning_core as rc
from reasoning_core.contract.auditing import audit_row
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.causal.bif_reading import read_bif

RAIN = """\
network lawn {
}
variable rain {
  type discrete [ 2 ] { yes, no };
}
variable wet {
  type discrete [ 2 ] { yes, no };
}
probability ( rain ) {
  table 0.2, 0.8;
}
probability ( wet | rain ) {
  (yes) 1.0, 0.0;
  (no) 0.25, 0.75;
}
"""
ROWS = "(yes) 1.0, 0.0;\n  (no) 0.25, 0.75;"


def test_a_posterior():
    row = rc.from_bif(RAIN, "rain", {"wet": "yes"})
    assert (row["answer"], row["level"]) == ("yes: 0.500, no: 0.500", None)
    assert rc.check_trace(row, row["trace"]).sound


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + RAIN.replace("\n", "\r\n"),
        RAIN.replace("\n", " // a remark\r"),
        RAIN.replace("\n", "\n\n/* a * remark */\t"),
        RAIN.replace("variable", "Variable").replace("table", "TABLE").replace("(no)", "(No)"),
        RAIN.replace("rain", '"rain"').replace(",", " ").replace("|", ""),
        RAIN.replace("{\n", '{\n  property "position = (1; 2)" ;\n'),
        RAIN.replace(ROWS, "table 1 .25 0 7.5e-1;"),
        RAIN.replace(ROWS, "default 0.25, 0.750; (yes) 1, /* never dry */ 0;"),
        RAIN[RAIN.index("probability") :] + RAIN[: RAIN.index("probability")],
    ],
)
def test_other_spellings_give_the_same_row(text):
    assert rc.from_bif(text, "Rain", {"wet": "YES"}) == rc.from_bif(RAIN, "rain", {"wet": "yes"})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.2, 0.8", "0.2, 0.7", "line 10: a row of rain sums to 0.9"),
        ("0.2, 0.8", "-0.2, 1.2", "-0.2 is not a probability"),
        ("0.2, 0.8", "0,2, 0,8", "2 is not a probability"),
        ("0.2, 0.8", "0.2, 0.3, 0.5", "has 3 numbers, and needs 2"),
        ("0.2, 0.8", "1e-900, 1", "more than 40 decimal places"),
        ("( rain ) {\n  table 0.2, 0.8", "( rain | wet ) {\n  default 0.2, 0.8", "cycle: rain -> wet -> rain"),
        ("(no) 0.25, 0.75;", "", r"wet has no row for \(no\)"),
        ("(no)", "(yes)", "two rows"),
        ("(no)", "(nope)", "did you mean 'no'"),
        ("wet | rain", "wet | rian", "did you mean 'rain'"),
        ("[ 2 ]", "[ 3 ]", "declares 3 states and lists 2"),
        ("0.75;\n}", "0.75;", "ends inside a block"),
        ("0.8;", "0.8", "line 10 is not BIF"),
        ("yes", "<answer>", "marker"),
        (RAIN, "", "this text has 0"),
        pytest.param(RAIN, " " * 10_000_001, "longer than", id="too long"),
    ],
)
def test_faulty_networks(old, new, message):
    with pytest.raises(rc.InputError, match=message):
        rc.from_bif(RAIN.replace(old, new), "wet")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ran",), "did you mean 'rain'"),
        (("rain", {"wet": "maybe"}), "unknown state of wet"),
        (("rain", {"rain": "yes"}), "more than once"),
        (("rain", {"wet": "yes"}, {"wet": "no"}), "more than once"),
        (("rain", ["wet"]), "maps variables to states"),
    ],
)
def test_faulty_queries(arguments, message):
    with pytest.raises(rc.InputError, match=message):
        rc.from_bif(RAIN, *arguments)


def test_impossible_evidence_is_found_even_far_from_the_query():
    text = RAIN + "variable coin { type discrete [2] { h, t }; } probability (coin) { table 0.5, 0.5; }"
    with pytest.raises(rc.InputError, match="impossible"):
        rc.from_bif(text, "coin", {"rain": "yes", "wet": "no"})
    with pytest.raises(rc.InputError, match="after the intervention"):
        rc.from_bif(text, "coin", {"wet": "no"}, {"rain": "yes"})


def test_rounded_rows_are_rescaled():
    (node,) = read_bif("variable d { type discrete [3] { a, b, c }; } probability (d) { table 0.33, 0.33, 0.33; }")
    assert sum(node.numbers) == 1
    assert max(node.numbers) - min(node.numbers) < Decimal("1e-8")


def one_variable(numbers):
    states = ", ".join(f"s{n}" for n in range(len(numbers)))
    variable = f"variable d {{ type discrete [{len(numbers)}] {{ {states} }}; }}"
    return f"{variable} probability (d) {{ table {' '.join(numbers)}; }}"


@pytest.mark.parametrize(
    "numbers",
    [
        ["0.91"] + ["0"] * 19,
        ["0.99", "0", "0"],
        ["0.5", "0.45"] + ["0.00"] * 18,
        ["0.72"] + ["0.01"] * 19,
        ["0.3"] * 3,
        ["0"] * 100,
    ],
)
def test_many_states_excuse_no_wrong_sum(numbers):
    with pytest.raises(rc.InputError, match="a row of d sums to"):
        read_bif(one_variable(numbers))


@pytest.mark.parametrize(
    "numbers", [["0.9", "0.09997", "0.000065"], ["0.17"] * 6, ["0.8", "0.1", "0.09", "0"], ["0.99995", "0"]]
)
def test_near_rows_keep_their_proportions(numbers):
    (node,) = read_bif(one_variable(numbers))
    given = list(map(float, numbers))
    assert sum(node.numbers) == 1
    assert list(map(float, node.numbers)) == pytest.approx([number / sum(given) for number in given], abs=1e-8)


def test_the_reported_near_row_is_read(shared_data):
    text = (shared_data.parent / "faults" / "problems" / "nearly-one.bif").read_text()
    assert rc.from_bif(text, "fault")["answer"] == "none: 0.900, mild: 0.100, grave: 0.000"


def test_a_network_as_large_as_the_public_ones_is_read():
    """Munin has 1,041 variables, mildew 547,158 entries, and diabetes 5.5 million characters."""
    states = ", ".join(f"s{n}" for n in range(75))
    text = "".join(f"variable {name} {{ type discrete [75] {{ {states} }}; }}" for name in "abc")
    text += "variable d { type discrete [2] { x, y }; }"
    text += "".join(f"probability ({name}) {{ table 1{' 0' * 74}; }}" for name in "abc")
    text += "probability (d | a, b, c) { default 0.2, 0.8; }"
    text += "".join(
        f"variable v{n} {{ type discrete [1] {{ x }}; }} probability (v{n}) {{ table 1; }}" for n in range(1100)
    )
    nodes = read_bif(text + " " * 5_600_000)
    assert (len(nodes), len(nodes[3].numbers)) == (1104, 2 * 75**3)


def test_an_answer_on_a_rounding_boundary_gets_more_places():
    assert rc.from_bif(RAIN.replace("0.2, 0.8", "0.3125, 0.6875"), "rain")["answer"] == "yes: 0.3125, no: 0.6875"


def test_a_repeating_decimal_near_every_boundary_is_answered():
    text = RAIN.replace("0.2, 0.8", "0.5, 0.5").replace(ROWS, "(yes) 0.5, 0.5; (no) 0.6, 0.4;")
    assert rc.from_bif(text, "rain", {"wet": "yes"})["answer"] == "yes: 0.4545, no: 0.5455"


def test_a_query_past_the_limit_is_refused():
    pairs = [(a, b) for a in range(30) for b in range(a)]
    names = [f"r{a}" for a in range(30)] + [f"c{a}_{b}" for a, b in pairs]
    text = "".join(f"variable {name} {{ type discrete [2] {{ a, b }}; }}" for name in names)
    text += "".join(f"probability (r{a}) {{ table 0.5 0.5; }}" for a in range(30))
    text += "".join(f"probability (c{a}_{b} | r{a}, r{b}) {{ default 0.5 0.5; }}" for a, b in pairs)
    with pytest.raises(rc.InputError, match="multiplications"):
        rc.from_bif(text, "r0", dict.fromkeys(names[30:], "a"))


def outside_network(nodes, do):
    """pyAgrum's copy of a network after surgery. Its own reader refuses state names such as `<5`."""
    pyagrum = pytest.importorskip("pyagrum")
    network = pyagrum.BayesNet()
    for name, (states, _, _) in nodes.items():
        network.add(pyagrum.LabelizedVariable(name, "", len(states)))
    for name, (states, parents, rows) in nodes.items():
        if name in do:
            network.cpt(name).fillWith([float(state == do[name]) for state in states])
            continue
        for parent in parents:
            network.addArc(parent, name)
        for case, row in rows:
            network.cpt(name)[{p: nodes[p][0].index(state) for p, state in zip(parents, case, strict=True)}] = row
    return pyagrum.LazyPropagation(network)


def evidence_probability(inference):
    try:
        return inference.evidenceProbability()
    except pytest.importorskip("pyagrum").GumException as error:
        assert "incompatible" in str(error).lower()
        return 0


def bnlearn_nodes(text):
    """States, parents and rows by name, read without our parser from bnlearn's fixed layout."""
    nodes = {}
    for name, states in re.findall(r"variable (\S+) \{\n.*\{ (.*) \}", text):
        parents, body = re.search(rf"probability \( {name} (?:\| (.*) )?\) \{{([^}}]*)", text).groups()
        rows = re.findall(r"(?:\((.*)\)|table) (.*);", body)
        rows = [(re.findall("[^, ]+", case), list(map(float, row.split(", ")))) for case, row in rows]
        nodes[name] = (states.split(", "), re.findall(r"\w+", parents or ""), rows)
    return nodes


@pytest.mark.parametrize("queries", [6, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", ["asia", "child", "alarm", "insurance"])
def test_public_networks_agree_with_pyagrum(shared_data, name, queries):
    text = (shared_data / f"{name}.bif").read_text()
    nodes, rng, agreed = bnlearn_nodes(text), Rng(name), 0
    while agreed < queries:
        query, *others = rng.sample(list(nodes), rng.between(3, 6))
        settings = [(other, rng.choice(nodes[other][0])) for other in others]
        cut = rng.below(3)
        do, observed = dict(settings[:cut]), dict(settings[cut:])
        inference = outside_network(nodes, do)
        inference.setEvidence({other: nodes[other][0].index(state) for other, state in observed.items()})
        try:
            row = rc.from_bif(text, query, observed, do)
        except rc.InputError as error:
            assert "impossible" in str(error)
            assert evidence_probability(inference) == 0
            continue
        values = [part.rpartition(" ")[2] for part in row["answer"].split(", ")]
        half = 0.5 * 10 ** (2 - len(values[0]))
        assert list(map(float, values)) == pytest.approx(inference.posterior(query).tolist(), abs=half)
        if agreed % 5 == 0:
            assert rc.check_trace(row, row["trace"]).sound
        agreed += 1


def test_a_network_with_spaces_and_colons_in_its_names_is_audited():
    pytest.importorskip("pyagrum")
    text = RAIN.replace("rain", '"heavy rain"').replace("wet", "lawn:wet").replace("yes", '">= 5 mm"')
    for row in (
        rc.from_bif(text, "heavy rain", {"lawn:wet": ">= 5 mm"}),
        rc.from_bif(text, "lawn:wet", do={"heavy rain": "no"}),
    ):
        assert audit_row(row).verdict == "agrees"
        without_a_row = re.sub(r"P\(lawn:wet \| heavy rain=no\) = .*\n", "", row["prompt"])
        assert audit_row({**row, "prompt": without_a_row}).verdict == "disagrees"
