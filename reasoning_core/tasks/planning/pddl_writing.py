"""Write STRIPS problems as PDDL."""

from collections.abc import Iterable, Mapping

from reasoning_core.tasks.planning.strips import ROOT_TYPE, TOTAL_COST, Kind, Literals, Problem, Schema, write_kind

WIDTH = 100


def literal_list(literals: Literals) -> list[str]:
    return [f"({atom})" for atom in literals.true] + [f"(not ({atom}))" for atom in literals.false]


def _effects(schema: Schema) -> list[str]:
    amount = f"({schema.cost})" if isinstance(schema.cost, str) else schema.cost
    return literal_list(schema.effect) + ([f"(increase ({TOTAL_COST}) {amount})"] if amount else [])


def _conjunction(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({' '.join(['and', *parts])})"


def _section(keyword: str, items: Iterable[str]) -> str:
    """`(keyword item ...)`, on as many lines as it needs."""
    lines = [f"  ({keyword}"]
    for item in items:
        if len(lines[-1]) + len(item) < WIDTH:
            lines[-1] += f" {item}"
        else:
            lines.append(f"    {item}")
    return "\n".join(lines) + ")"


def _typed(names: Iterable[tuple[str, Kind]], has_types: bool) -> list[str]:
    """The words of `a b - block c - table`."""
    words: list[str] = []
    last = None
    for name, kind in names:
        if not has_types:
            words.append(name)
        elif kind == last:
            words.insert(-1, name)
        else:
            words += (name, f"- {write_kind(kind)}")
            last = kind
    return words


def _requirements(problem: Problem) -> str:
    conditions = [problem.goal] + [schema.precondition for schema in problem.domain.schemas]
    text = ":strips :typing" if problem.domain.types else ":strips"
    if any(condition.false for condition in conditions):
        text += " :negative-preconditions"
    if "=" in "".join([atom for condition in conditions for atom in condition.true + condition.false]):
        text += " :equality"
    if problem.domain.functions:
        text += " :action-costs"
    return text


def _declarations(signatures: Mapping[str, tuple[Kind, ...]], has_types: bool) -> Iterable[str]:
    for name, kinds in signatures.items():
        variables = ("?x", "?y", "?z") if len(kinds) <= 3 else [f"?x{n + 1}" for n in range(len(kinds))]
        yield f"({' '.join([name, *_typed(zip(variables, kinds, strict=False), has_types)])})"


def write_domain(problem: Problem) -> str:
    domain = problem.domain
    has_types = bool(domain.types)
    lines = [f"(define (domain {domain.name})", f"  (:requirements {_requirements(problem)})"]
    if has_types:
        has_subtypes = set(domain.types.values()) != {ROOT_TYPE}
        lines.append(_section(":types", _typed(domain.types.items(), has_subtypes)))
    if domain.constants:
        lines.append(_section(":constants", _typed(domain.constants.items(), has_types)))
    lines.append(_section(":predicates", _declarations(domain.predicates, has_types)))
    if domain.functions:
        functions = [f"{function} - number" for function in _declarations(domain.functions, has_types)]
        lines.append(_section(":functions", functions))
    for schema in domain.schemas:
        lines.append(
            f"  (:action {schema.name}\n"
            f"    :parameters ({' '.join(_typed(schema.parameters.items(), has_types))})\n"
            f"    :precondition {_conjunction(literal_list(schema.precondition))}\n"
            f"    :effect {_conjunction(_effects(schema))})"
        )
    return "\n".join(lines) + ")"


def write_problem(problem: Problem) -> str:
    name = problem.domain.name
    objects = _typed(problem.objects.items(), bool(problem.domain.types))
    values = [f"(= ({term}) {value})" for term, value in problem.values.items()]
    metric = f"\n  (:metric minimize ({TOTAL_COST}))" if problem.minimizes_cost else ""
    return (
        f"(define (problem {name}-task)\n"
        f"  (:domain {name})\n"
        f"{_section(':objects', objects)}\n"
        f"{_section(':init', literal_list(Literals(problem.init)) + values)}\n"
        f"{_section(':goal (and', literal_list(problem.goal))}){metric})"
    )
