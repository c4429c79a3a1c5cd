"""The text of a network and of a question about it."""

from collections.abc import Sequence
from itertools import product
from operator import attrgetter

from reasoning_core.tasks.causal.networks import Node, rows
from reasoning_core.tasks.causal.questions import Question, Settings

NETWORK = "A causal Bayesian network has these variables and states:"
TABLES = "Each list of probabilities follows the order of the variable's states."
GATES = {
    "noisy-OR": (
        "noisy-OR: the leak, and each listed condition that holds, independently fires with its probability. "
        "The variable takes its second state if any fires, and its first otherwise."
    ),
    "noisy-AND": (
        "noisy-AND: the leak, and each listed condition that does not hold, independently blocks with its "
        "probability. The variable takes its first state if any blocks, and its second otherwise."
    ),
    "noisy-MAX": (
        "noisy-MAX: the leak, and each listed condition that holds, independently draws a state from its list. "
        "The variable takes the drawn state that comes last in its order of states."
    ),
}
DO = "do(...) forces a variable into a state, whatever its parents are; the rest of the network is unchanged."
AFTER_DO = " Observations are made after that."
MODEL = (
    "In a structural causal model, every variable takes the values {}. "
    "The noise variables are independent, with these probabilities for the values in order:"
)
EQUATIONS = {
    2: "The other variables follow these equations, where 1 is true and 0 is false:",
    3: "The other variables follow these equations:",
}
COUNTERFACTUAL = (
    "In one case we observed {}.\n"
    "Suppose that in this same case, with the same values of the noise variables, we had forced {}, "
    "overriding {}. What is the distribution of the value that {} would have had?"
)
FORMAT = "Round each probability to {} decimal places, and answer in the form {}"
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


def _network(question: Question) -> list[str]:
    nodes = question.nodes
    shown = sorted(nodes, key=attrgetter("name"))
    lines = [NETWORK, *[f"{node.name}: {', '.join(node.states)}" for node in shown], "", TABLES]
    for node in shown:
        lines += _mechanism(nodes, node)
    lines.append("")
    kinds = [node.kind for node in nodes]
    lines += [note for kind, note in GATES.items() if kind in kinds]
    given = [_settings(nodes, question.observed)] if question.observed else []
    if question.forced:
        lines.append(DO + AFTER_DO if given else DO)
        given.insert(0, f"do({_settings(nodes, question.forced)})")
    name = nodes[question.query].name
    lines.append(f"What is P({name} | {', '.join(given)})?" if given else f"What is P({name})?")
    return lines


def _structural_model(question: Question) -> list[str]:
    nodes, query = question.nodes, question.nodes[question.query]
    equations = "its equation" if len(question.forced) == 1 else "their equations"
    observed, forced = _settings(nodes, question.observed), _settings(nodes, question.forced)
    return [
        MODEL.format(", ".join(query.states)),
        *[_mechanism(nodes, node)[0] for node in nodes if not node.parents],
        "",
        EQUATIONS[len(query.states)],
        *[_equation(nodes, node) for node in nodes if node.parents],
        "",
        COUNTERFACTUAL.format(observed, forced, equations, query.name),
    ]


def prompt(question: Question) -> str:
    lines = _structural_model(question) if question.counterfactual else _network(question)
    form = ", ".join([f"{state}: p{place}" for place, state in enumerate(question.nodes[question.query].states, 1)])
    lines.append(FORMAT.format(question.places, form))
    return "\n".join(lines)
