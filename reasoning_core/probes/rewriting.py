"""Cheap solvers for the rewriting tasks."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, islice
from string import ascii_lowercase

from msgspec.structs import replace

from reasoning_core.core.probes import Boosting, Probes
from reasoning_core.core.rng import Rng
from reasoning_core.kits.terms.first_order import differences, instance, term_end, variables_in
from reasoning_core.kits.terms.lambdas import (
    Abstraction,
    Application,
    Lambda,
    normal_order,
    read_lambda,
    substituted,
    written,
)
from reasoning_core.kits.terms.notation import BINARY, CONSTANTS, UNARY, VARIABLES, shown, skeleton, without_symbols
from reasoning_core.tasks.rewriting.lambda_reduction import Reducible, form_key
from reasoning_core.tasks.rewriting.string_transduction import Operation, Pipeline, show_row
from reasoning_core.tasks.rewriting.term_rewriting import Rule, System, redexes, rewritten
from reasoning_core.tasks.rewriting.unification import TASK as UNIFICATION_TASK
from reasoning_core.tasks.rewriting.unification_steps import Equations, resolved, sides, solution

FEW = 2


def _renaming(rng: Rng, *groups: str) -> dict[str, str]:
    return {old: new for group in groups for old, new in zip(group, rng.shuffled(group), strict=True)}


def _numbered(text: str) -> tuple[int | str, ...]:
    """`text` with each name replaced by where it first occurs."""
    return tuple(text.index(sign) if sign.isalpha() and sign != "λ" else sign for sign in text)


def _only(keep: Callable[[list[Operation]], Sequence[Operation]], problem: Pipeline) -> str:
    row = problem.start
    for operation in keep(problem.operations):
        # With others left out, an operation may name an item or a position that is not there.
        with suppress(ValueError, IndexError):
            row = operation.applied(row)
    return show_row(row)


def _disguised_pipeline(problem: Pipeline, rng: Rng) -> Pipeline:
    """The same start with other items. Sorting and shifting make the operations depend on names, so they stay."""
    if problem.variant == "list":
        return replace(problem, start=tuple(str(int(item) + 1) for item in problem.start))
    return replace(problem, start=tuple(instance("".join(problem.start), _renaming(rng, ascii_lowercase))))


STRING_TRANSDUCTION = Probes[Pipeline](
    fingerprints={
        "the input": lambda problem: show_row(problem.start),
        "the input reversed": lambda problem: show_row(problem.start[::-1]),
    },
    weak_solvers={
        "the first two operations": partial(_only, lambda operations: operations[:FEW]),
        "the last two operations": partial(_only, lambda operations: operations[-FEW:]),
        "the operations that name no item": partial(
            _only, lambda operations: [one for one in operations if not any(isinstance(x, str) for x in one.arguments)]
        ),
        "all but the first operation": partial(_only, lambda operations: operations[1:]),
        "all but the middle operation": partial(
            _only, lambda operations: operations[: len(operations) // 2] + operations[len(operations) // 2 + 1 :]
        ),
    },
    disguised=_disguised_pipeline,
    structure=lambda problem: (tuple(map(problem.start.index, problem.start)), *(o.name for o in problem.operations)),
)


def _from_some_equations(keep: Callable[[list[str]], list[str]], problem: Equations) -> str:
    values = solution(keep(problem.equations))
    if problem.asked:
        return shown(resolved(problem.asked, values or {}))
    return "no" if values is None else "yes"


def _from_nearby_equations(problem: Equations) -> str | None:
    """Solves the half of the equations that is nearest to the asked variable, and guesses a constant for the rest."""
    if not problem.asked:
        return None
    waiting, near = list(problem.equations), [problem.asked]
    while len(waiting) > len(problem.equations) // 2:
        reached = set(variables_in("".join(near)))
        waiting.sort(key=reached.isdisjoint)
        near.append(waiting.pop(0))
    value = resolved(problem.asked, solution(near[1:]) or {})
    guess = max(CONSTANTS, key="".join(waiting).count)
    return shown(instance(value, dict.fromkeys(VARIABLES, guess)))


def _by_connection(problem: Equations) -> str | None:
    """Says no if the variables and constants that face each other link up two constants, or close a ring."""
    if problem.asked:
        return None
    groups: dict[str, set[str]] = {}
    for equation in problem.equations:
        for one, other in differences(*sides(equation)):
            leaves = variables_in(one + other) + [side for side in (one, other) if side.islower()]
            merged = set(leaves).union(*(groups.get(leaf, ()) for leaf in leaves))
            groups |= dict.fromkeys(merged, merged)
    return "no" if any(sum(map(str.islower, group)) > 1 for group in groups.values()) else "yes"


def without_occurs_check(problem: Equations) -> str:
    """Unifies as if terms could be infinite."""
    values: dict[str, str] = {}
    waiting, seen = [sides(equation) for equation in problem.equations], set[tuple[str, str]]()
    while waiting:
        one, other = sorted(waiting.pop(), key=lambda term: term not in VARIABLES)
        if one == other or (one, other) in seen:
            continue
        seen.add((one, other))
        if one in values or other in values:
            waiting.append((values.get(one, one), values.get(other, other)))
        elif one in VARIABLES:
            values[one] = other
        elif one[0] != other[0]:
            return "no"
        else:
            waiting += differences(one, other)
    return "yes"


def without_clash_check(problem: Equations) -> str:
    """Unifies as if all symbols of one arity were the same."""
    return "no" if solution(list(map(without_symbols, problem.equations))) is None else "yes"


def _on_variant(variant: str, solver: Callable[[Equations], str], problem: Equations) -> str | None:
    """A unifier that lacks one check is cut short only where that check decides. Elsewhere it is a whole method."""
    return solver(problem) if variant in UNIFICATION_TASK.variants_of(problem) else None


def _equation_features(problem: Equations) -> list[float]:
    text = " ".join(problem.equations)
    counts = sorted(text.count(name) for name in variables_in(text))
    known = [side for equation in problem.equations for side in sides(equation) if side.islower()]
    orders = [re.sub(f"[^{CONSTANTS}]", "", side) for side in known]
    inversions = sum(one > other for order in orders for one, other in combinations(order, 2))
    pairs = {pair for one in problem.equations for side in sides(one) for pair in combinations(variables_in(side), 2)}
    crossings = sum(pair[::-1] in pairs for pair in pairs) // 2
    return [len(text), len(counts), counts.count(1), inversions, crossings, (inversions + crossings) % 2]


def _disguised_equations(problem: Equations, rng: Rng) -> Equations:
    names = _renaming(rng, CONSTANTS, UNARY, BINARY, VARIABLES)
    equations = ["=".join(rng.shuffled(sides(instance(equation, names)))) for equation in problem.equations]
    return Equations(rng.shuffled(equations), instance(problem.asked, names))


UNIFICATION = Probes[Equations](
    fingerprints={"counts and orders": Boosting(_equation_features)},
    weak_solvers={
        "the first two equations": partial(_from_some_equations, lambda equations: equations[:FEW]),
        "all but one equation": partial(_from_some_equations, lambda equations: equations[1:]),
        "the nearer half of the equations": _from_nearby_equations,
        "what is connected": _by_connection,
        "no occurs check": partial(_on_variant, "occurs", without_occurs_check),
        "no clash check": partial(_on_variant, "clash", without_clash_check),
    },
    disguised=_disguised_equations,
    structure=lambda problem: tuple(sorted(tuple(sorted(sides(skeleton(one)))) for one in problem.equations)),
)


def _normal_form(system: System, most: int | None = None) -> str:
    steps = rewritten(system)[:most]
    return shown(steps[-1].term if steps else system.term)


def _other_strategy(system: System) -> str:
    return _normal_form(replace(system, strategy="outermost" if system.strategy == "innermost" else "innermost"))


def _swept(sweeps: int, system: System) -> str:
    """A sweep rewrites at each place as long as a rule fits there, from the right to the left, and never goes back."""
    term = system.term
    for _ in range(sweeps):
        for place in reversed(range(len(term))):
            while redex := next((at for at in redexes(system.rules, term) if at.start == place), None):
                term = redex.applied(term)
    return shown(term)


def _smallest_application(system: System) -> str:
    term = system.term
    return shown(min((term[at.start() : term_end(term, at.start())] for at in re.finditer(r"\w\(", term)), key=len))


def _disguised_system(system: System, rng: Rng) -> System:
    names = _renaming(rng, CONSTANTS, UNARY, BINARY)
    rules = [Rule(instance(rule.left, names), instance(rule.right, names)) for rule in system.rules]
    return System(rng.shuffled(rules), instance(system.term, names), system.strategy)


TERM_REWRITING = Probes[System](
    fingerprints={"the term": lambda system: shown(system.term), "its smallest application": _smallest_application},
    weak_solvers={
        "three steps": partial(_normal_form, most=3),
        "half of the rules": lambda system: _normal_form(replace(system, rules=system.rules[: len(system.rules) // 2])),
        "the strategy ignored": _other_strategy,
        "one sweep": partial(_swept, 1),
        "two sweeps": partial(_swept, 2),
        "three sweeps": partial(_swept, 3),
        "the last rule that fits": lambda system: _normal_form(replace(system, rules=system.rules[::-1])),
    },
    disguised=_disguised_system,
    structure=lambda system: (_numbered(system.term), *sorted(skeleton(f"{r.left}>{r.right}") for r in system.rules)),
)


def _pasted(term: Lambda, name: str, value: Lambda) -> Lambda:
    if isinstance(term, str):
        return value if term == name else term
    if isinstance(term, Abstraction):
        return term if term.name == name else Abstraction(term.name, _pasted(term.body, name, value))
    return Application(_pasted(term.function, name, value), _pasted(term.argument, name, value))


def _careless_step(term: Lambda) -> Lambda | None:
    if isinstance(term, str):
        return None
    if isinstance(term, Abstraction):
        return (body := _careless_step(term.body)) and Abstraction(term.name, body)
    if isinstance(term.function, Abstraction):
        return _pasted(term.function.body, term.function.name, term.argument)
    if function := _careless_step(term.function):
        return Application(function, term.argument)
    return (argument := _careless_step(term.argument)) and Application(term.function, argument)


def _with_capture(problem: Reducible) -> str:
    term = read_lambda(problem.term)
    for _ in range(len(problem.term)):
        if (reduced := _careless_step(term)) is None or len(written(reduced)) > 4 * len(problem.term):
            break
        term = reduced
    return written(term)


def _without_redexes(term: Lambda) -> Lambda:
    """Each redex gives way to its body, with nothing put in."""
    if isinstance(term, str):
        return term
    if isinstance(term, Abstraction):
        return Abstraction(term.name, _without_redexes(term.body))
    function = _without_redexes(term.function)
    return (
        function.body if isinstance(function, Abstraction) else Application(function, _without_redexes(term.argument))
    )


def _developed(term: Lambda) -> Lambda:
    """Contracts the redexes that the term shows, and none that these steps create."""
    if isinstance(term, str):
        return term
    if isinstance(term, Abstraction):
        return Abstraction(term.name, _developed(term.body))
    if isinstance(term.function, Abstraction):
        return substituted(_developed(term.function.body), term.function.name, _developed(term.argument), {})
    return Application(_developed(term.function), _developed(term.argument))


def _after_three_steps(problem: Reducible) -> str:
    *_, last = islice(normal_order(read_lambda(problem.term)), 3)
    return written(last.result)


LAMBDA_REDUCTION = Probes[Reducible](
    fingerprints={
        "the term": lambda problem: problem.term,
        "the redexes struck out": lambda problem: written(_without_redexes(read_lambda(problem.term))),
    },
    weak_solvers={
        "three steps": _after_three_steps,
        "capture ignored": _with_capture,
        "the visible redexes": lambda problem: written(_developed(read_lambda(problem.term))),
        "two passes": lambda problem: written(_developed(_developed(read_lambda(problem.term)))),
    },
    disguised=lambda problem, rng: Reducible(instance(problem.term, _renaming(rng, ascii_lowercase))),
    structure=lambda problem: form_key(read_lambda(problem.term)),
)
