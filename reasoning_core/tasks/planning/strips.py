"""Typed STRIPS with negative preconditions, equality and action costs: what a problem is, and what a plan does."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from msgspec import Struct, field

from reasoning_core.core.errors import Refuted

Atom = str
"""A predicate and its arguments, with spaces between: `on a ?x`, or `= ?x ?y`."""

Action = str
"""A schema's name and its arguments, likewise. Plans are ordered by these strings."""

Kind = str | tuple[str, ...]
"""The type of an argument: one type, or the alternatives of an `either`."""

ROOT_TYPE = "object"
TOTAL_COST = "total-cost"


class Literals(Struct, frozen=True):
    """A conjunction. As an effect, `false` is deleted first and `true` is then added."""

    true: tuple[Atom, ...] = ()
    false: tuple[Atom, ...] = ()

    @classmethod
    def of(cls, signed: Sequence[tuple[Atom, bool]]) -> "Literals":
        return cls(
            tuple([atom for atom, value in signed if value]), tuple([atom for atom, value in signed if not value])
        )

    def __len__(self) -> int:
        return len(self.true) + len(self.false)

    def signed(self) -> list[tuple[Atom, bool]]:
        return [(atom, True) for atom in self.true] + [(atom, False) for atom in self.false]


class Schema(Struct, frozen=True, omit_defaults=True):
    name: str
    parameters: Mapping[str, Kind]
    """The type of each variable, in order."""
    precondition: Literals
    effect: Literals
    cost: int | Atom = 0
    """What it adds to the total cost: a number, or a function and its arguments."""


class Domain(Struct, frozen=True, omit_defaults=True):
    name: str
    types: dict[str, str]
    """The parent of each type."""
    constants: dict[str, str]
    predicates: Mapping[str, tuple[Kind, ...]]
    """The types of each predicate's arguments."""
    schemas: tuple[Schema, ...]
    functions: dict[str, tuple[Kind, ...]] = field(default_factory=dict)
    """Likewise for functions. Only the total cost ever changes."""


class Problem(Struct, frozen=True, omit_defaults=True):
    domain: Domain
    objects: dict[str, str]
    init: tuple[Atom, ...]
    goal: Literals
    values: dict[Atom, int] = field(default_factory=dict)
    """Of the functions. An action whose cost has no value is impossible."""
    minimizes_cost: bool = False
    """Whether plans are measured by their total cost, and not by their length."""


def alternatives(kind: Kind) -> tuple[str, ...]:
    return (kind,) if isinstance(kind, str) else kind


def write_kind(kind: Kind) -> str:
    return kind if isinstance(kind, str) else f"(either {' '.join(kind)})"


def lineage(types: Mapping[str, str], kind: str) -> list[str]:
    """A type and its ancestors. It is cut short where they form a cycle."""
    found = [kind]
    while found[-1] in types and len(found) <= len(types):
        found.append(types[found[-1]])
    return found


def is_a(types: Mapping[str, str], own: str, kind: Kind) -> bool:
    """Whether an object of the type `own` may stand where `kind` is wanted."""
    ancestry = lineage(types, own)
    return kind in ancestry if isinstance(kind, str) else not set(kind).isdisjoint(ancestry)


def substitute(atoms: Iterable[Atom], binding: dict[str, str]) -> tuple[Atom, ...]:
    return tuple([" ".join(map(binding.get, words, words)) for words in map(str.split, atoms)])


def need_in_pddl(action: Action, atom: Atom, value: bool) -> str:
    return f"({action}) needs ({atom}) to be {str(value).lower()}"


class World:
    """A problem's state, from the initial one, as actions are taken."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.state = set(problem.init)
        self.schemas = {schema.name: schema for schema in problem.domain.schemas}

    @cached_property
    def objects(self) -> dict[str, str]:
        return self.problem.domain.constants | self.problem.objects

    def holds(self, atom: Atom) -> bool:
        return len(set(atom.split()[1:])) == 1 if atom.startswith("= ") else atom in self.state

    def unmet(self, condition: Literals) -> Literals:
        holds = self.holds
        return Literals(
            tuple([atom for atom in condition.true if not holds(atom)]), tuple(filter(holds, condition.false))
        )

    def require(self, action: Action, word_need: Callable[[Action, Atom, bool], str] = need_in_pddl) -> None:
        """Raise `Refuted` unless `action` can be taken now."""
        name, *arguments = action.split()
        schema = self.schemas.get(name)
        if schema is None:
            raise Refuted(f"there is no action {name}")
        if len(arguments) != len(schema.parameters):
            raise Refuted(f"{name} takes {len(schema.parameters)} arguments, not {len(arguments)}")
        for argument, kind in zip(arguments, schema.parameters.values(), strict=True):
            if argument not in self.objects:
                raise Refuted(f"there is no object {argument}")
            if not is_a(self.problem.domain.types, self.objects[argument], kind):
                raise Refuted(f"{argument} is not of type {write_kind(kind)}")
        binding, needs = dict(zip(schema.parameters, arguments, strict=True)), schema.precondition
        if unmet := self.unmet(Literals(substitute(needs.true, binding), substitute(needs.false, binding))):
            raise Refuted(word_need(action, *unmet.signed()[0]))
        if isinstance(schema.cost, str) and (term := substitute([schema.cost], binding)[0]) not in self.problem.values:
            raise Refuted(f"({action}) costs ({term}), which has no value")

    def cost(self, action: Action) -> int:
        """What a possible action adds to the measure of a plan: its cost, or 1 where length is what counts."""
        if not self.problem.minimizes_cost:
            return 1
        name, *arguments = action.split()
        schema = self.schemas[name]
        if isinstance(schema.cost, int):
            return schema.cost
        return self.problem.values[substitute([schema.cost], dict(zip(schema.parameters, arguments, strict=True)))[0]]

    def allows(self, action: Action) -> bool:
        try:
            self.require(action)
        except Refuted:
            return False
        return True

    def effect(self, action: Action) -> Literals:
        """What is sure to hold after a well-formed action."""
        name, *arguments = action.split()
        schema = self.schemas[name]
        binding = dict(zip(schema.parameters, arguments, strict=True))
        added = dict.fromkeys(substitute(schema.effect.true, binding))
        deleted = {atom: None for atom in substitute(schema.effect.false, binding) if atom not in added}
        return Literals(tuple(added), tuple(deleted))

    def apply(self, effect: Literals) -> None:
        self.state.difference_update(effect.false)
        self.state.update(effect.true)

    def goals_left_after(self, changes: Literals, goal: Literals | None = None) -> Literals:
        """What would be unmet after `changes`, none of which holds now. The state stays as it is."""
        self.apply(changes)
        left = self.unmet(goal or self.problem.goal)
        self.apply(Literals(changes.false, changes.true))
        return left


def plan_cost(problem: Problem, plan: Sequence[Action]) -> int:
    """The measure of a valid plan: its total cost, or its length."""
    return sum(map(World(problem).cost, plan)) if problem.minimizes_cost else len(plan)


def validate(problem: Problem, plan: Sequence[Action]) -> None:
    """Raise `Refuted`, with the first fault, unless `plan` reaches the goal."""
    world = World(problem)
    for number, action in enumerate(plan, 1):
        try:
            world.require(action)
        except Refuted as fault:
            raise Refuted(f"step {number}: {fault}") from None
        world.apply(world.effect(action))
    if unmet := world.unmet(problem.goal):
        atom, value = unmet.signed()[0]
        raise Refuted(f"the goal needs ({atom}) to be {str(value).lower()} at the end")
