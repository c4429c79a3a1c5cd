"""The English rendering of a generated problem. Its wording follows from the names and arities of the predicates."""

from collections.abc import Mapping, Sequence

from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.tasks.planning.strips import Atom, Kind, Literals, Problem, Schema, write_kind

PHRASES = read_phrases(__file__)


def sentence(atom: Atom, value: bool) -> str:
    """
    >>> sentence("guards ?x owl1", False)
    'x does not guard owl1'
    """
    predicate, *terms = atom.replace("?", "").split()
    verb = "is" if value else "is not"
    if not terms:
        return f"the {predicate.replace('-', f' {verb} ')}"
    if len(terms) == 1:
        return f"{terms[0]} {verb} {predicate}"
    return f"{terms[0]} {predicate if value else f'does not {predicate[:-1]}'} {' to '.join(terms[1:])}"


def sentences(literals: Literals) -> list[str]:
    """Inequalities are left out: an action's heading states them."""
    return [sentence(atom, True) for atom in literals.true] + [
        sentence(atom, False) for atom in literals.false if atom[0] != "="
    ]


def fact_of(words: list[str]) -> tuple[Atom, bool] | None:
    """The reverse of `sentence`."""
    match words:
        case [subject, "is", "not", state] | [subject, "is", "no", "longer", state]:
            return f"{state} {subject}", False
        case [subject, "is", state]:
            return f"{state} {subject}", True
        case ["the", thing, "is", *negation, state] if negation in ([], ["not"], ["no", "longer"]):
            return f"{thing}-{state}", not negation
        case [subject, "does", "not", verb, *rest]:
            value, verb = False, f"{verb}s"
        case [subject, "no", "longer", verb, *rest]:
            value = False
        case [subject, verb, *rest]:
            value = True
        case _:
            return None
    return (" ".join([verb, subject, *rest[::2]]), value) if rest[1::2] in ([], ["to"]) else None


def call(action: str) -> str:
    name, _, arguments = action.partition(" ")
    return f"{name}({arguments.replace(' ', ', ')})"


def need_in_english(action: str, atom: Atom, value: bool) -> str:
    if atom.startswith("= "):
        return f"{call(action)} needs {'the same object' if value else 'different objects'}"
    return f"{call(action)} needs that {sentence(atom, value)}, which does not hold"


def _listed(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def _by_type(typed: Mapping[str, Kind]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name, kind in typed.items():
        groups.setdefault(write_kind(kind), []).append(name)
    return groups


def _role(kind: str, variables: list[str]) -> str:
    if len(variables) > 1:
        return f"{_listed(variables)} are different {kind}s"
    return f"{variables[0]} is {'an' if kind[0] in 'aeiou' else 'a'} {kind}"


def _action(schema: Schema, say: Say) -> str:
    heading = call(" ".join([schema.name, *schema.parameters]))
    if roles := [_role(kind, variables) for kind, variables in _by_type(schema.parameters).items()]:
        heading += f", where {_listed(roles) if len(roles) == len(schema.parameters) else ', and '.join(roles)}"
    requires = ", ".join(sentences(schema.precondition)) or "nothing"
    afterwards = ", ".join(sentences(schema.effect)) or "nothing changes"
    return say(PHRASES["action"], heading=heading.replace("?", ""), requires=requires, afterwards=afterwards)


def english_prompt(problem: Problem, goals: Sequence[Literals], say: Say) -> str:
    """It asks for a plan to one goal, or for the nearer of two."""
    first, *others = [", ".join(sentences(goal)) for goal in goals]
    if others:
        goal = say(PHRASES["two_goals"], first=first, second=others[0])
        task, reply = say(PHRASES["nearer_task"]), say(PHRASES["nearer_format"])
    else:
        goal = say(PHRASES["goal"], facts=first)
        task, reply = say(PHRASES["english_task"]), f"{say(PHRASES['english_format'])} {say(PHRASES['any_shortest'])}"
    members = _by_type(problem.objects).items()
    return say(
        PHRASES["english"],
        task=task,
        objects=" ".join([say(PHRASES["objects"], kind=kind, names=_listed(names)) for kind, names in members]),
        rule=say(PHRASES["rule"]),
        actions="\n".join([_action(schema, say) for schema in problem.domain.schemas]),
        start=say(PHRASES["start"], facts=", ".join(sentences(Literals(problem.init))) or "nothing is true"),
        goal=goal,
        reply=reply,
    )
