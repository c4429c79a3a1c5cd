"""The text of a network and of a question about it."""

from collections.abc import Sequence
from itertools import product
from operator import attrgetter

from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.causal.networks import Node, rows
from reasoning_core.tasks.causal.questions import Question, Settings

PHRASES = read_phrases(__file__)
GATES = ("noisy-OR", "noisy-AND", "noisy-MAX")
_BOOLEAN = {"min": "{} and {}", "max": "{} or {}", "add": "{} xor {}"}
_GRADED = {"min": "min({}, {})", "max": "max({}, {})", "add": "({} + {}) mod 3"}


def _settings(nodes: Sequence[Node], settings: Settings) -> str:
    return ", ".join(sorted([f"{nodes[node].name}={nodes[node].states[state]}" for node, state in settings]))


def _mechanism(nodes: Sequence[Node], node: Node) -> list[str]:
    lists = [", ".join(map(str, row)) for row in rows(node)]
    if not node.parents:
        return [f"P({node.name}) = [{lists[0]}]"]
    parents = [nodes[parent] for parent in node.parents]
    if node.kind == "table":
        conditions = product(*[[f"{parent.name}={state}" for state in parent.states] for parent in parents])
        return [f"P({node.name} | {', '.join(given)}) = [{row}]" for given, row in zip(conditions, lists, strict=True)]
    causes = ["leak", *[f"{p.name}={p.states[state]}" for p, state in zip(parents, node.triggers, strict=True)]]
    if node.kind == "noisy-MAX":
        strengths = [f"[{row}]" for row in lists]
    else:
        strengths = list(map(str, node.numbers[node.kind == "noisy-OR" :: 2]))
    return [f"{node.name} ~ {node.kind}({'; '.join(map(': '.join, zip(causes, strengths, strict=True)))})"]


def _equation(nodes: Sequence[Node], node: Node) -> str:
    boolean = len(node.states) == 2
    reverse, forms = ("(not {})", _BOOLEAN) if boolean else ("(2 - {})", _GRADED)
    text, *operands = [
        reverse.format(nodes[parent].name) if flip else nodes[parent].name
        for parent, flip in zip(node.parents, node.triggers, strict=True)
    ]
    for place, (operator, operand) in enumerate(zip(node.operators, operands, strict=True)):
        nested = place and (boolean or operator == node.operators[place - 1] == "add")
        text = forms[operator].format(f"({text})" if nested else text, operand)
    return f"{node.name} = {text}"


def _network(question: Question, say: Say, answer_format: str) -> str:
    nodes = question.nodes
    shown, kinds = sorted(nodes, key=attrgetter("name")), [node.kind for node in nodes]
    definitions = [say(PHRASES[gate]) for gate in GATES if gate in kinds]
    given = [_settings(nodes, question.observed)] if question.observed else []
    if question.forced:
        do = say(PHRASES["do"])
        definitions.append(say(PHRASES["do_then_observe"], do=do) if given else do)
        given.insert(0, f"do({_settings(nodes, question.forced)})")
    name = nodes[question.query].name
    return say(
        PHRASES["network"],
        variables="\n".join([f"{node.name}: {', '.join(node.states)}" for node in shown]),
        order=say(PHRASES["order"]),
        mechanisms="\n".join([line for node in shown for line in _mechanism(nodes, node)]),
        definitions="".join([f"{definition}\n" for definition in definitions]),
        question=say(PHRASES["probability"], probability=f"P({name} | {', '.join(given)})" if given else f"P({name})"),
        format=answer_format,
    )


def _structural_model(question: Question, say: Say, answer_format: str) -> str:
    nodes, query = question.nodes, question.nodes[question.query]
    priors = "\n".join([_mechanism(nodes, node)[0] for node in nodes if not node.parents])
    equations = "\n".join([_equation(nodes, node) for node in nodes if node.parents])
    heading = PHRASES["boolean_equations" if len(query.states) == 2 else "ternary_equations"]
    asked = say(
        PHRASES["counterfactual"],
        observed=_settings(nodes, question.observed),
        forced=_settings(nodes, question.forced),
        query=query.name,
    )
    return say(
        PHRASES["model"],
        values=", ".join(query.states),
        noise=say(PHRASES["noise"], priors=priors),
        equations=say(heading, equations=equations),
        question=asked,
        format=answer_format,
    )


def write_prompt(question: Question, say: Say) -> str:
    form = ", ".join([f"{state}: p{place}" for place, state in enumerate(question.nodes[question.query].states, 1)])
    write = _structural_model if question.counterfactual else _network
    return write(question, say, say(PHRASES["format"], places=question.places, form=form))
