"""Read the STRIPS part of PDDL, with types, constants, negative preconditions, equality and action costs."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

from msgspec.structs import replace

from reasoning_core.core.errors import InputError
from reasoning_core.tasks.planning.pddl_syntax import LACKING, Form, Item, definition, fault, head, name_of, unexpected
from reasoning_core.tasks.planning.strips import (
    ROOT_TYPE,
    TOTAL_COST,
    Atom,
    Domain,
    Kind,
    Literals,
    Problem,
    Schema,
    alternatives,
    is_a,
    lineage,
    write_kind,
)

MAX_TYPES = 200
MAX_ALTERNATIVES = 20
MAX_PARAMETERS = 30
MAX_ACTION_LITERALS = 200
MAX_COST = 1_000_000

Signatures = Mapping[str, tuple[Kind, ...]]

_EQUALITY: dict[str, tuple[Kind, ...]] = {"=": (ROOT_TYPE, ROOT_TYPE)}
_WHOLE = re.compile(r"0*([0-9]{1,7})(?:\.0*)?")


def _kind(item: Item, types: Mapping[str, str] | None) -> Kind:
    listed = item[1:] if isinstance(item, Form) and head(item) == "either" and len(item) > 1 else [item]
    if len(listed) > MAX_ALTERNATIVES:
        raise fault(item, f"an either has more than {MAX_ALTERNATIVES} types")
    names = tuple(dict.fromkeys([name_of(part) for part in listed]))
    for name in names:
        if types is not None and name != ROOT_TYPE and name not in types:
            raise fault(item, f"the type {name} is not declared")
    if ROOT_TYPE in names:
        return ROOT_TYPE
    return names if len(names) > 1 else names[0]


def _typed(items: Sequence[Item], types: Mapping[str, str] | None, prefix: str = "") -> Iterator[tuple[Item, Kind]]:
    """Each name in `a b - block c`, with its type. Any type is allowed if `types` is None."""
    waiting: list[Item] = []
    rest = iter(items)
    for item in rest:
        if isinstance(item, Form) or not item.startswith("-"):
            name_of(item, prefix)
            waiting.append(item)
            continue
        following = next(rest, item) if item == "-" else item.update(value=item[1:])
        kind = _kind(following, types)
        yield from ((name, kind) for name in waiting)
        waiting = []
    yield from ((name, ROOT_TYPE) for name in waiting)


def _singly_typed(items: Sequence[Item], types: Mapping[str, str] | None) -> Iterator[tuple[Item, str]]:
    """Objects, or types with their parents. Planners disagree on whether `either` there means one type or both."""
    for item, kind in _typed(items, types):
        if not isinstance(kind, str):
            raise fault(item, f"{item} needs one type: either is supported only for ?variables")
        yield item, kind


def _types(items: Sequence[Item]) -> dict[str, str]:
    parents: dict[str, str] = {}
    for name, parent in _singly_typed(items, None):
        earlier = parents.setdefault(str(name), parent)
        if earlier == ROOT_TYPE:
            parents[str(name)] = parent
        elif parent not in (earlier, ROOT_TYPE):
            raise fault(name, f"types with two parents ({name}) are not supported")
    parents |= {parent: ROOT_TYPE for parent in parents.values() if parent not in parents}
    if parents.pop(ROOT_TYPE, ROOT_TYPE) != ROOT_TYPE:
        raise InputError(f"the type {ROOT_TYPE} cannot have a parent")
    if len(parents) > MAX_TYPES:
        raise InputError(f"it has more than {MAX_TYPES} types")
    for kind in parents:
        if lineage(parents, kind)[-1] != ROOT_TYPE:
            raise InputError(f"the ancestors of the type {kind} form a cycle")
    return parents


def _objects(items: Sequence[Item], types: Mapping[str, str], constants: Mapping[str, str]) -> dict[str, str]:
    objects: dict[str, str] = {}
    for item, kind in _singly_typed(items, types):
        name = str(item)
        if (constants.get(name) or objects.setdefault(name, kind)) != kind:
            raise fault(item, f"{name} is declared with two types")
    return objects


def _may_be(types: Mapping[str, str], own: Kind, wanted: Kind, variable: bool) -> bool:
    """An object must be of the wanted type. A variable need only range over some objects that are."""
    if any(is_a(types, name, wanted) for name in alternatives(own)):
        return True
    return variable and any(is_a(types, name, own) for name in alternatives(wanted))


class _Scope:
    """Reads atoms and costs over some objects and variables, and checks the number and types of their arguments."""

    def __init__(self, domain: Domain, terms: Mapping[str, Kind]) -> None:
        self._domain = domain
        self._terms = terms
        self._may_be = cache(partial(_may_be, domain.types))

    def literals(self, items: Sequence[Item], equality: bool = False) -> Literals:
        true: dict[Atom, None] = {}
        false: dict[Atom, None] = {}
        for item in _conjuncts(items):
            if isinstance(item, Form) and head(item) == "not" and len(item) == 2:
                if head(item[1]) in ("and", "not"):
                    raise fault(item, "negations of anything but one atom are not supported")
                false[self._atom(item[1], equality)] = None
            else:
                true[self._atom(item, equality)] = None
        return Literals(tuple(true), tuple(false))

    def cost(self, increase: Form) -> int | Atom:
        """The amount in `(increase (total-cost) AMOUNT)`."""
        if len(increase) != 3 or not _is_call(increase[1], TOTAL_COST):
            raise unexpected(increase, "an action cost")
        amount = increase[2]
        if _is_call(amount, TOTAL_COST):
            raise fault(amount, f"a cost cannot depend on {TOTAL_COST}")
        return self._term(amount) if isinstance(amount, Form) else _whole(amount)

    def values(self, assignments: Sequence[Form]) -> dict[Atom, int]:
        """The value in each `(= (FUNCTION object ...) NUMBER)`."""
        values = {TOTAL_COST: 0} if TOTAL_COST in self._domain.functions else {}
        for form in assignments:
            if len(form) != 3:
                raise fault(form, "expected (= (FUNCTION object ...) NUMBER)")
            term, value = TOTAL_COST if _is_call(form[1], TOTAL_COST) else self._term(form[1]), _whole(form[2])
            if term == TOTAL_COST:
                if value:
                    raise fault(form, f"{TOTAL_COST} must start at 0")
            elif values.setdefault(term, value) != value:
                raise fault(form, f"({term}) has two values")
        return values

    def _atom(self, item: Item, equality: bool) -> Atom:
        nested = [part for part in item if isinstance(part, Form)]
        if head(item) == "=" and nested:
            raise fault(item, f"{LACKING['increase']} (=) are not supported")
        if head(item) == "at" and len(nested) == 1 and len(item) == 3:
            raise fault(item, "timed literals (at) are not supported")
        signatures = _EQUALITY if equality and head(item) == "=" else self._domain.predicates
        return self._applied(item, signatures, "predicate", "an atom")

    def _term(self, item: Item) -> Atom:
        return self._applied(item, self._domain.functions, "function", "a function and its arguments")

    def _applied(self, item: Item, signatures: Signatures, role: str, expected: str) -> Atom:
        name = head(item)
        nested = any(isinstance(part, Form) for part in item)
        if name and not nested and name not in signatures and name not in LACKING:
            raise fault(item, f"the {role} {name[:40]!r} is not declared, or is not allowed here")
        if nested or name not in signatures:
            raise unexpected(item, expected)
        arguments = [str(word) for word in item[1:]]
        if len(arguments) != len(signatures[name]):
            raise fault(item, f"{name} takes {len(signatures[name])} arguments, not {len(arguments)}")
        for place, (word, wanted) in enumerate(zip(arguments, signatures[name], strict=True), 1):
            if word not in self._terms:
                raise fault(item, f"{word[:40]!r} is not declared")
            if not self._may_be(self._terms[word], wanted, word.startswith("?")):
                found = f"{word} is of type {write_kind(self._terms[word])}"
                raise fault(item, f"argument {place} of {name} must be of type {write_kind(wanted)}, but {found}")
        return " ".join([name, *arguments])


def _conjuncts(items: Sequence[Item]) -> Iterator[Item]:
    stack = list(reversed(items))
    while stack:
        item = stack.pop()
        if isinstance(item, Form) and (head(item) == "and" or not item):
            stack += item[:0:-1]
        else:
            yield item


def _numeric_apart(items: Sequence[Item], keyword: str, predicates: Signatures) -> tuple[list[Form], list[Item]]:
    """The conjuncts that start with `keyword`, unless a predicate has that name; and the others."""
    numeric: list[Form] = []
    others: list[Item] = []
    for item in _conjuncts(items):
        if isinstance(item, Form) and head(item) == keyword and keyword not in predicates:
            numeric.append(item)
        else:
            others.append(item)
    return numeric, others


def _is_call(item: Item, function: str) -> bool:
    """A function with no arguments may be written with or without brackets."""
    return head(item) == function and len(item) == 1 if isinstance(item, Form) else item == function


def _whole(item: Item) -> int:
    number = None if isinstance(item, Form) else _WHOLE.fullmatch(item)
    if number is None or int(number[1]) > MAX_COST:
        raise unexpected(item, f"a whole number from 0 to {MAX_COST:,} as a cost")
    return int(number[1])


def _schema(form: Form, domain: Domain, constants: dict[str, Kind]) -> Schema:
    if len(form) % 2:
        raise fault(form, "expected (:action NAME :parameters (...) :precondition ... :effect ...)")
    parts: dict[str, list[Item]] = {":parameters": [], ":precondition": [], ":effect": []}
    for keyword, value in zip(form[2::2], form[3::2], strict=True):
        if isinstance(keyword, Form) or parts.get(str(keyword)) != []:
            raise unexpected(keyword, f"one each of {', '.join(parts)}")
        if not isinstance(value, Form):
            raise unexpected(value, "a bracketed list")
        parts[str(keyword)] = value if keyword == ":parameters" else [value]
    parameters: dict[str, Kind] = {}
    for variable, kind in _typed(parts[":parameters"], domain.types, "?"):
        if str(variable) in parameters:
            raise fault(variable, f"the parameter {variable} is declared twice")
        parameters[str(variable)] = kind
    if len(parameters) > MAX_PARAMETERS:
        raise fault(form, f"an action has more than {MAX_PARAMETERS} parameters")
    scope = _Scope(domain, ChainMap(parameters, constants))
    precondition = scope.literals(parts[":precondition"], equality=True)
    increases, effects = _numeric_apart(parts[":effect"], "increase", domain.predicates)
    effect, costs = scope.literals(effects), [scope.cost(increase) for increase in increases]
    if len(costs) > 1:
        raise fault(increases[1], f"an action may increase {TOTAL_COST} only once")
    if len(precondition) + len(effect) > MAX_ACTION_LITERALS:
        raise fault(form, f"an action has more than {MAX_ACTION_LITERALS} preconditions and effects")
    return Schema(name_of(form[1]), parameters, precondition, effect, costs[0] if costs else 0)


def _body(sections: Mapping[str, Form], keyword: str) -> list[Item]:
    return sections[keyword][1:] if keyword in sections else []


def _signatures(forms: Sequence[Item], types: Mapping[str, str], role: str) -> dict[str, tuple[Kind, ...]]:
    signatures: dict[str, tuple[Kind, ...]] = {}
    for form in forms:
        if not isinstance(form, Form) or head(form) in ("", "and", "not"):
            raise unexpected(form, f"a {role}")
        kinds = tuple([kind for _, kind in _typed(form[1:], types, "?")])
        if signatures.setdefault(name_of(form[0]), kinds) != kinds:
            raise fault(form, f"the {role} {form[0]} is declared twice")
    return signatures


def _functions(items: Sequence[Item], types: Mapping[str, str]) -> dict[str, tuple[Kind, ...]]:
    for item in items:
        if not isinstance(item, Form) and item not in ("-", "number", "-number"):
            raise fault(item, f"functions of any type but number ({item[:40]}) are not supported")
    functions = _signatures([item for item in items if isinstance(item, Form)], types, "function")
    if functions.get(TOTAL_COST):
        raise fault(items[0], f"{TOTAL_COST} takes no arguments")
    return functions


def read_domain(text: str) -> Domain:
    """Raises `InputError`. What the domain uses decides whether it is supported, not what it says it requires."""
    name, sections, actions = definition(
        text, "domain", (":requirements", ":types", ":constants", ":predicates", ":functions", ":action")
    )
    types = _types(_body(sections, ":types"))
    predicates = _signatures(_body(sections, ":predicates"), types, "predicate")
    functions = _functions(_body(sections, ":functions"), types)
    declared = Domain(
        name_of(name), types, _objects(_body(sections, ":constants"), types, {}), predicates, (), functions
    )
    constants = dict[str, Kind](declared.constants)
    schemas: dict[str, Schema] = {}
    for form in actions:
        schema = _schema(form, declared, constants)
        if schemas.setdefault(schema.name, schema) is not schema:
            raise fault(form, f"the action {schema.name} is declared twice")
        if schema.cost:
            functions.setdefault(TOTAL_COST, ())
    return replace(declared, schemas=tuple(schemas.values()), functions=functions)


def _minimizes_cost(metric: Form | None, domain: Domain) -> bool:
    if metric is None:
        return False
    if len(metric) == 3 and metric[1] == "minimize":
        if _is_call(metric[2], "total-time"):
            # Without durative actions, a plan's time is its length.
            return False
        if _is_call(metric[2], TOTAL_COST):
            if TOTAL_COST not in domain.functions:
                raise fault(metric, f"it minimizes {TOTAL_COST}, which the domain lacks")
            return True
    raise fault(metric, f"metrics other than minimize ({TOTAL_COST}) or (total-time) are not supported")


def read_problem(text: str, domain: Domain) -> Problem:
    """Raises `InputError`."""
    _, sections, _ = definition(
        text, "problem", (":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length")
    )
    for named in _body(sections, ":domain"):
        if name_of(named) != domain.name:
            raise fault(named, f"it is for the domain {named}, not {domain.name}")
    if not _body(sections, ":goal"):
        raise InputError("it has no :goal")
    objects = _objects(_body(sections, ":objects"), domain.types, domain.constants)
    scope = _Scope(domain, domain.constants | objects)
    assignments, facts = _numeric_apart(_body(sections, ":init"), "=", domain.predicates)
    init = scope.literals(facts)
    if clash := set(init.true) & set(init.false):
        raise fault(sections[":init"], f"({min(clash)}) is both true and false")
    goal = scope.literals(_body(sections, ":goal"), equality=True)
    minimizes_cost = _minimizes_cost(sections.get(":metric"), domain)
    return Problem(domain, objects, init.true, goal, scope.values(assignments), minimizes_cost)
