"""Audit the causal tasks: rebuild the prompt's network in pyAgrum, and ask it."""

import ast
import operator
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

import pyagrum

from reasoning_core.audit.phrasebook import Phrasebook, Reading
from reasoning_core.core.errors import Unreadable

States = Mapping[str, Sequence[str]]


class Row(NamedTuple):
    """A variable's distribution in one case of its parents."""

    name: str
    given: dict[str, str]
    chances: list[float]


_SIGNS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mod: operator.mod,
    ast.BitXor: operator.xor,
}
_PHRASEBOOK = Phrasebook.from_file("causal")
_QUERY = re.compile(r"P\(([^|]+?)(?: \| (?:do\(([^()]+)\)(?:, )?)?(.*))?\)")
_LOGICAL_SIGN = re.compile(r"\b(?:not|and|or|xor)\b")


def bayesian_association(prompt: str, answer: str) -> bool:
    reading = _PHRASEBOOK.read(prompt)
    question = _QUERY.fullmatch(reading.one("question").slots["query"])
    if question is None:
        raise Unreadable("the question is not a conditional probability")
    query, forced, observed = question[1], _settings(question[2]), _settings(question[3])
    gates = reading.every("gate")
    definitions = {"network", "list_order", *[gate["gate"] for gate in gates]}
    if forced:
        definitions |= {"do", "observed_after_do"} if observed else {"do"}
    for meaning in definitions:
        reading.one(meaning)
    states = {line["name"]: line["states"].split(", ") for line in reading.every("variable")}
    rows = [
        Row(line["name"], _settings(line.get("given")), _numbers(line["numbers"]))
        for line in reading.every("prior") + reading.every("table_row")
    ]
    for gate in gates:
        rows += _gate_rows(gate["name"], gate["gate"], gate["causes"], states)
    _require_whole_tables(states, rows)
    rows = [row for row in rows if row.name not in forced]
    rows += [Row(name, {}, [float(other == state) for other in states[name]]) for name, state in forced.items()]
    inference = _inference(states, rows)
    inference.setEvidence({name: states[name].index(state) for name, state in observed.items()})
    inference.addTarget(query)
    return _agrees(reading, answer, states[query], inference.posterior(query).tolist())


bayesian_intervention = bayesian_association


def bayesian_counterfactual(prompt: str, answer: str) -> bool:
    """pyAgrum conditions the actual world, beside a copy of it that shares the noise and has the forced values."""
    reading = _PHRASEBOOK.read(prompt)
    question = reading.one("counterfactual").slots
    labels = reading.one("domain").slots["values"].split(", ")
    formulas = {line["target"]: line["formula"] for line in reading.every("equation")}
    reading.one("noise")
    if any(map(_LOGICAL_SIGN.search, formulas.values())):
        reading.one("logical_equations")
    else:
        reading.one("equations", "logical_equations")
    forced = _settings(question["forced"])
    rows = [Row(line["name"], {}, _numbers(line["numbers"])) for line in reading.every("prior")]
    imagined = {name: f"imagined {name}" for name in formulas}
    for name, formula in formulas.items():
        actual = _equation_rows(name, formula, labels)
        rows += actual
        for row in _equation_rows(name, forced[name], labels) if name in forced else actual:
            given = {imagined.get(cause, cause): value for cause, value in row.given.items()}
            rows.append(Row(imagined[name], given, row.chances))
    states = {row.name: labels for row in rows}
    _require_whole_tables(states, rows)
    inference, target = _inference(states, rows), imagined[question["target"]]
    inference.setEvidence({name: labels.index(value) for name, value in _settings(question["observed"]).items()})
    inference.addTarget(target)
    return _agrees(reading, answer, labels, inference.posterior(target).tolist())


def _settings(text: str | None) -> dict[str, str]:
    return {name: state for item in (text or "").split(", ") if item for name, state in [item.split("=", 1)]}


def _numbers(text: str) -> list[float]:
    return list(map(float, text.strip("[]").split(", ")))


def _gate_rows(name: str, kind: str, causes: str, states: States) -> list[Row]:
    """A gate's table, by going through every outcome of its independent draws."""
    (_, leak), *listed = [cause.split(": ") for cause in causes.split("; ")]
    conditions = _settings(", ".join([condition for condition, _ in listed]))
    size, rows = len(states[name]), []
    for case in product(*[states[parent] for parent in conditions]):
        holds = [state == wanted for state, wanted in zip(case, conditions.values(), strict=True)]
        acting = [text for (_, text), met in zip(listed, holds, strict=True) if met != (kind == "noisy-AND")]
        draws = [_numbers(text) if kind == "noisy-MAX" else [1 - float(text), float(text)] for text in (leak, *acting)]
        chances = [0.0] * size
        for outcome in product(range(size), repeat=len(draws)):
            state = int(not any(outcome)) if kind == "noisy-AND" else max(outcome)
            chances[state] += prod(draw[result] for draw, result in zip(draws, outcome, strict=True))
        rows.append(Row(name, dict(zip(conditions, case, strict=True)), chances))
    return rows


def _equation_rows(name: str, formula: str, labels: Sequence[str]) -> list[Row]:
    tree = ast.parse(formula.replace(" xor ", " ^ ").replace(" mod ", " % "), mode="eval").body
    causes = sorted({node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - {"min", "max"})
    rows = []
    for case in product(labels, repeat=len(causes)):
        given = dict(zip(causes, case, strict=True))
        value = str(_value(tree, given))
        rows.append(Row(name, given, [float(label == value) for label in labels]))
    return rows


def _value(node: ast.expr, values: Mapping[str, str]) -> int:
    match node:
        case ast.Name(name):
            return int(values[name])
        case ast.Constant(int(number)):
            return number
        case ast.UnaryOp(ast.Not(), operand):
            return 1 - _value(operand, values)
        case ast.BoolOp(sign, [left, right]):
            first, second = _value(left, values), _value(right, values)
            return first & second if isinstance(sign, ast.And) else first | second
        case ast.BinOp(left, sign, right):
            return _SIGNS[type(sign)](_value(left, values), _value(right, values))
        case ast.Call(ast.Name("min" | "max" as name), [left, right]):
            return (max if name == "max" else min)(_value(left, values), _value(right, values))
    raise Unreadable(f"not an equation: {ast.unparse(node)}")


def _require_whole_tables(states: States, rows: Sequence[Row]) -> None:
    """pyAgrum would take a missing row without complaint."""
    cases: dict[str, list[dict[str, str]]] = {name: [] for name in states}
    for row in rows:
        if not states.keys() >= {row.name, *row.given} or len(row.chances) != len(states[row.name]):
            raise Unreadable(f"a row of {row.name} does not fit the variables")
        cases[row.name].append(row.given)
    for name, stated in cases.items():
        parents = list(stated[0]) if stated else []
        needed = product(*[states[parent] for parent in parents])
        if Counter(tuple(map(given.get, parents)) for given in stated) != Counter(needed):
            raise Unreadable(f"{name} does not have one row for each case of its parents")


def _inference(states: States, rows: Sequence[Row]) -> Any:
    network = pyagrum.BayesNet()
    for name, labels in states.items():
        network.add(pyagrum.LabelizedVariable(name, "", len(labels)))
    tables: dict[str, list[Row]] = {name: [] for name in states}
    for row in rows:
        tables[row.name].append(row)
    for name, table in tables.items():
        parents = list(table[0].given)
        # In pyAgrum's flat table, the parent that is added last changes most slowly.
        for parent in reversed(parents):
            network.addArc(parent, name)
        table.sort(key=lambda row: [states[parent].index(row.given[parent]) for parent in parents])
        network.cpt(name).fillWith([chance for row in table for chance in row.chances])
    inference = pyagrum.LazyPropagation(network)
    # Threads cost more to start than networks of this size take to solve.
    inference.setNumberOfThreads(1)
    return inference


def _agrees(reading: Reading, answer: str, states: Sequence[str], truth: Sequence[float]) -> bool:
    rounding = reading.one("rounding").slots
    if rounding["form"] != ", ".join([f"{state}: p{place}" for place, state in enumerate(states, 1)]):
        raise Unreadable("the form of the answer does not list the states of the queried variable")
    places = int(rounding["places"])
    stated = re.fullmatch(", ".join([rf"{re.escape(state)}: ([01]\.\d{{{places}}})" for state in states]), answer)
    reach = 0.5 * 10**-places
    return stated is not None and all(abs(float(p) - q) < reach for p, q in zip(stated.groups(), truth, strict=True))
