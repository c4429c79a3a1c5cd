"""Audit `planning`: Fast Downward's translator reads and grounds the problem, and a search of our own solves it.

An English prompt is first put back into PDDL. The tests compare the search with Fast Downward's.
"""

import heapq
import re
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from reasoning_core.audit.phrasebook import Phrasebook, Reading
from reasoning_core.audit.translator import ground
from reasoning_core.core.errors import Undecided, Unreadable

MAX_STATES = 2_000_000

_PHRASEBOOK = Phrasebook.from_file("planning")
_STEP = re.compile(r"\(([\w -]+)\)|(\w+\([\w, ]*\))")
_EITHER = re.compile(r"- \(either ([\w -]+)\)")
_ROLE = re.compile(r"([xyz]) is an? (\w+)|([xyz](?:, [xyz])? and [xyz]) are different (\w+)s")
_THING = r"([xyz]|[a-z]+\d+)"
_ATOMS = [
    (re.compile(r"the (\w+) is (\w+)"), "{0}_{1}"),
    (re.compile(rf"{_THING} is (\w+)"), "{1} {0}"),
    (re.compile(rf"{_THING} (\w+)s {_THING}"), "{1} {0} {2}"),
    (re.compile(rf"{_THING} (\w+)s {_THING} to {_THING}"), "{1} {0} {2} {3}"),
]


class _Translation:
    """English as PDDL."""

    def __init__(self) -> None:
        self._arities: dict[str, int] = {}

    def _literal(self, sentence: str) -> str:
        positive = re.sub(r"does not (\w+)", r"\1s", sentence).replace(" is not ", " is ")
        for shape, form in _ATOMS:
            if match := shape.fullmatch(positive):
                atom = form.format(*(f"?{word}" if word in ("x", "y", "z") else word for word in match.groups()))
                self._arities[atom.split()[0]] = atom.count(" ")
                return f"({atom})" if positive == sentence else f"(not ({atom}))"
        raise Unreadable(f"an unknown fact: {sentence!r}")

    def _facts(self, text: str) -> str:
        return "" if text in ("nothing", "nothing is true") else " ".join(map(self._literal, text.split(", ")))

    def _action(self, action: str, needs: str, facts: str) -> str:
        call, _, roles = action.partition(", where ")
        name, *parameters = re.findall(r"\w+", call)
        types: dict[str, str] = {}
        different = ""
        for one, its_kind, several, their_kind in _ROLE.findall(roles):
            group = _names(one or several)
            types |= dict.fromkeys(group, its_kind or their_kind)
            different += "".join(f" (not (= ?{a} ?{b}))" for a, b in combinations(group, 2))
        if set(types) != set(parameters) or _ROLE.sub("", roles).replace("and", "").strip(", "):
            raise Unreadable(f"unknown roles: {action!r}")
        typed = " ".join(f"?{variable} - {types[variable]}" for variable in parameters)
        return (
            f"(:action {name} :parameters ({typed}) :precondition (and {self._facts(needs)}{different})"
            f" :effect (and {self._facts(facts)}))"
        )

    def files(self, reading: Reading, goal: str) -> tuple[str, str]:
        reading.one("how_actions_work")
        members = {slots["kind"]: _names(slots["names"]) for slots in reading.every("members")}
        objects = " ".join(f"{' '.join(names)} - {kind}" for kind, names in members.items())
        start = self._facts(reading.one("whole_start").slots["facts"])
        problem = f"(:objects {objects}) (:init {start}) (:goal (and {self._facts(goal)}))"
        actions = " ".join(self._action(**slots) for slots in reading.every("action"))
        predicates = " ".join(
            f"({name} {' '.join(f'?v{n}' for n in range(arity))})" for name, arity in self._arities.items()
        )
        domain = f"(:types {' '.join(members)}) (:predicates {predicates}) {actions}"
        return f"(define (domain d) (:requirements :adl) {domain})", f"(define (problem p) (:domain d) {problem})"


def _names(text: str) -> list[str]:
    return re.split(", | and ", text)


def _without_either(domain: str) -> str:
    """Fast Downward lacks `either` in actions, but lets a type have several parents: each union becomes one more."""
    unions = {members: f"either.{number}" for number, members in enumerate(_EITHER.findall(domain))}
    declared = "".join(f" {members} - {union} {union} - object" for members, union in unions.items())
    domain = _EITHER.sub(lambda either: f"- {unions[either[1]]}", domain)
    return domain.replace("(:types", f"(:types{declared}", 1)


def pddl_files(reading: Reading) -> tuple[str, str]:
    """The domain and the problem of a prompt with one goal, as Fast Downward reads them."""
    files = [slots["pddl"] for slots in reading.every("pddl")]
    if not files:
        return _Translation().files(reading, reading.one("goal").slots["facts"])
    if len(files) != 2 or reading.every("goal") or reading.every("action"):
        raise Unreadable("the prompt is not one domain and one problem")
    return _without_either(files[0]), files[1]


class _Operator(NamedTuple):
    """Sets of facts are bit masks."""

    needs: int
    forbids: int
    adds: int
    deletes: int
    cost: int


def _mask(facts: Iterable[int]) -> int:
    return sum({1 << fact for fact in facts})


class _Grounded:
    """A problem as the translator grounds it. Without a metric, every action costs 1."""

    def __init__(self, domain: str, problem: str) -> None:
        grounding = ground(domain, problem)
        self.has_costs = grounding.has_costs
        self._start = _mask(grounding.start)
        goal = grounding.goal
        self._goal = None if goal is None else (_mask(goal.true), _mask(goal.false))
        self._operators = {
            action.words: _Operator(
                needs=_mask(action.needs.true),
                forbids=_mask(action.needs.false),
                adds=_mask(action.adds),
                deletes=_mask(action.deletes),
                cost=action.cost,
            )
            for action in grounding.actions
        }

    def _is_goal(self, state: int) -> bool:
        if self._goal is None:
            return False
        true, false = self._goal
        return state & true == true and not state & false

    def cost_of(self, plan: list[tuple[str, ...]]) -> int | None:
        """None if the plan fails."""
        state, cost = self._start, 0
        for action in plan:
            operator = self._operators.get(action)
            if operator is None or state & operator.needs != operator.needs or state & operator.forbids:
                return None
            state, cost = state & ~operator.deletes | operator.adds, cost + operator.cost
        return cost if self._is_goal(state) else None

    def least_cost(self, below: float = float("inf")) -> int | None:
        """By Dijkstra's algorithm. None if no plan costs less than `below`."""
        best, queue = {self._start: 0}, [(0, self._start)]
        while queue:
            spent, state = heapq.heappop(queue)
            if spent > best[state] or spent >= below:
                continue
            if self._is_goal(state):
                return spent
            if len(best) > MAX_STATES:
                raise Undecided(f"the search met more than {MAX_STATES} states")
            for needs, forbids, adds, deletes, cost in self._operators.values():
                if state & needs == needs and not state & forbids:
                    after = state & ~deletes | adds
                    if spent + cost < best.get(after, below):
                        best[after] = spent + cost
                        heapq.heappush(queue, (spent + cost, after))
        return None


def _names_nearer_goal(reading: Reading, answer: str) -> bool:
    reading.one("write_letter")
    goals = reading.one("goals_a_and_b").slots
    problems = {"A": goals["facts"], "B": goals["other"]}
    if answer not in problems:
        return False
    chosen = _Grounded(*_Translation().files(reading, problems.pop(answer)))
    other = _Grounded(*_Translation().files(reading, *problems.values()))
    length = chosen.least_cost()
    return length is not None and other.least_cost(below=length + 1) is None


def planning(prompt: str, answer: str) -> bool:
    reading = _PHRASEBOOK.read(prompt)
    request = reading.one("find_shortest", "find_cheapest", "find_within_length", "find_within_cost", "find_nearer")
    if request.meaning == "find_nearer":
        return _names_nearer_goal(reading, answer)
    reading.one("write_plan")
    reading.one("any_will_do")
    problem = _Grounded(*pddl_files(reading))
    if problem.has_costs != (request.meaning in ("find_cheapest", "find_within_cost")):
        raise Unreadable("the question and the problem measure a plan differently")
    plan = [tuple(re.findall(r"[\w-]+", step[0])) for step in _STEP.finditer(answer)]
    if not plan or _STEP.sub("", answer).strip(", ") or (cost := problem.cost_of(plan)) is None:
        return False
    if "bound" in request.slots:
        return cost <= int(request.slots["bound"])
    return problem.least_cost(below=cost) is None
