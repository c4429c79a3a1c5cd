"""Audit `planning`: Fast Downward grounds the prompt's problem and finds the optimal length or cost.

The answer is then run on Fast Downward's own operators. An English prompt is first put back into PDDL.
"""

import re
import subprocess
import sys
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from reasoning_core.audit.children import run_child
from reasoning_core.core.errors import MissingExtraError, Undecided

SECONDS = 60
_TRANSLATE = ("-m", "fast_downward.translate", "domain.pddl", "problem.pddl")
# Without invariants every variable is one fact, so no effect is conditional.
_PLAIN = ("--invariant-generation-max-candidates", "0")
# A plan that need not be shortest may hold useless actions, and so may a cheapest one.
_KEEP_USELESS = ("--keep-unimportant-variables", "--keep-no-ops")
_SEARCH = ("--search", "astar(blind())")

_STEP = re.compile(r"\(([\w -]+)\)|(\w+\([\w, ]*\))")
_REQUEST = re.compile(
    r"Find a (?:shortest plan|(?P<cheapest>cheapest) plan|plan (?:of|with a total-cost of) at most (?P<bound>\d+) )"
)
_EITHER = re.compile(r"- \(either ([\w -]+)\)")
_ENGLISH_ACTION = re.compile(r"^- (\w+)\((.*?)\)(.*)\n  Requires: (.*)\.\n  Afterwards: (.*)\.$", re.MULTILINE)
_SENTENCES = (
    (r"the (\w+) is (\w+)", r"\1_\2"),
    (r"(\w+) is (\w+)", r"\2 \1"),
    (r"(\w+) (\w+)s (\w+)", r"\2 \1 \3"),
    (r"(\w+) (\w+)s (\w+) to (\w+)", r"\2 \1 \3 \4"),
)


def _facts(text: str, arities: dict[str, int]) -> str:
    """A list of English sentences as PDDL literals. Their predicates are noted in `arities`."""
    literals = []
    for sentence in [] if text.startswith("nothing") else text.split(", "):
        positive = re.sub(r"does not (\w+)", r"\1s", sentence).replace(" is not ", " is ")
        atom = next(match.expand(form) for shape, form in _SENTENCES if (match := re.fullmatch(shape, positive)))
        arities[atom.split()[0]] = atom.count(" ")
        atom = re.sub(r"\b[xyz]\b", r"?\g<0>", atom)
        literals.append(f"({atom})" if positive == sentence else f"(not ({atom}))")
    return " ".join(literals)


def _names(text: str) -> list[str]:
    return re.split(", | and ", text) if text else []


def _from_english(prompt: str) -> tuple[str, str]:
    arities: dict[str, int] = {}
    actions = []
    for name, parameters, roles, requires, afterwards in _ENGLISH_ACTION.findall(prompt):
        types = dict(re.findall(r"\b([xyz]) is an? (\w+)", roles))
        different = ""
        for group, kind in re.findall(r"\b([xyz](?:, [xyz])? and [xyz]) are different (\w+)s\b", roles):
            types |= dict.fromkeys(_names(group), kind)
            different += "".join(f" (not (= ?{a} ?{b}))" for a, b in combinations(_names(group), 2))
        typed = " ".join(f"?{variable} - {types[variable]}" for variable in _names(parameters))
        actions.append(
            f"(:action {name} :parameters ({typed}) :precondition (and {_facts(requires, arities)}{different})"
            f" :effect (and {_facts(afterwards, arities)}))"
        )
    members = dict(re.findall(r"The (\w+)s are ([\w, ]+)\.", prompt))
    [(start, goal)] = re.findall(r"^At the start: (.*)\. Every other fact is false\.\n\nGoal: (.*)\.$", prompt, re.M)
    objects = " ".join(f"{' '.join(_names(names))} - {kind}" for kind, names in members.items())
    problem = f"(:objects {objects}) (:init {_facts(start, arities)}) (:goal (and {_facts(goal, arities)}))"
    predicates = " ".join(f"({name} {' '.join(f'?v{n}' for n in range(arity))})" for name, arity in arities.items())
    domain = f"(:types {' '.join(members)}) (:predicates {predicates}) {' '.join(actions)}"
    return f"(define (domain d) (:requirements :adl) {domain})", f"(define (problem p) (:domain d) {problem})"


def _without_either(domain: str) -> str:
    """Fast Downward lacks `either` in actions, but lets a type have several parents: each union becomes one more."""
    unions = {members: f"either.{number}" for number, members in enumerate(_EITHER.findall(domain))}
    declared = "".join(f" {members} - {union} {union} - object" for members, union in unions.items())
    domain = _EITHER.sub(lambda either: f"- {unions[either[1]]}", domain)
    return domain.replace("(:types", f"(:types{declared}", 1)


def _planner() -> Path:
    # The package is not imported: it is under the GPL, and needs unified-planning.
    package = find_spec("up_fast_downward")
    if package is None or package.origin is None:
        raise MissingExtraError("up-fast-downward", "audit")
    return Path(package.origin).parent / "downward/builds/release/bin/downward"


def _run(command: list[str], folder: str, given: str = "") -> str:
    try:
        done = run_child(command, input=given, cwd=folder, capture_output=True, text=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise Undecided(f"Fast Downward took more than {SECONDS} s") from None
    if done.returncode:
        raise Undecided(f"Fast Downward ended with status {done.returncode}: {(done.stdout + done.stderr)[-200:]!r}")
    return str(done.stdout)


def _translate(folder: str, options: tuple[str, ...]) -> str:
    _run([sys.executable, *_TRANSLATE, *_PLAIN, *options], folder)
    return Path(folder, "output.sas").read_text()


def _blocks(sas: str, name: str) -> list[list[str]]:
    return [block.splitlines() for block in re.findall(rf"^begin_{name}\n(.*?)^end_{name}$", sas, re.M | re.S)]


def _cost(sas: str, plan: list[list[str]]) -> int | None:
    """Run `plan` on a task in the translator's output format. None if it fails; without a metric, its length."""
    state = {str(variable): value for variable, value in enumerate(_blocks(sas, "state")[0])}
    operators = {tuple(name.split()): lines for name, *lines in _blocks(sas, "operator")}
    for action in plan:
        if tuple(action) not in operators:
            return None
        # Between the counts and the cost: `variable value` must hold, and `0 variable before after` is an effect.
        lines = [line.split() for line in operators[tuple(action)]]
        effects = [line[1:] for line in lines if len(line) == 4]
        needs = [line for line in lines if len(line) == 2] + [effect[:2] for effect in effects if effect[1] != "-1"]
        if any(len(line) > 4 for line in lines):
            raise Undecided("the translator made a conditional effect")
        if any(state[variable] != value for variable, value in needs):
            return None
        state |= {variable: after for variable, _, after in effects}
    if any(state[variable] != value for variable, value in map(str.split, _blocks(sas, "goal")[0][1:])):
        return None
    return sum(int(operators[tuple(action)][-1]) for action in plan)


def planning(prompt: str, answer: str) -> bool:
    plan = [re.findall(r"[\w-]+", step[0]) for step in _STEP.finditer(answer)]
    if not plan or _STEP.sub("", answer).strip(", "):
        return False
    request = _REQUEST.match(prompt)
    if request is None:
        return False
    domain, problem = re.findall(r"^\(define .*?\)$(?=\n\n)", prompt, re.M | re.S) or _from_english(prompt)
    planner = _planner()
    with TemporaryDirectory() as folder:
        Path(folder, "domain.pddl").write_text(_without_either(domain))
        Path(folder, "problem.pddl").write_text(problem)
        sas = _translate(folder, _KEEP_USELESS if request["cheapest"] or request["bound"] else ())
        if (cost := _cost(sas, plan)) is None:
            return False
        if request["bound"]:
            return cost <= int(request["bound"])
        if request["cheapest"]:
            # The search refuses operators with no effect.
            sas = _translate(folder, ())
        return f"Plan cost: {cost}\n" in _run([str(planner), *_SEARCH], folder, sas)
