"""Forward chaining over facts and if-then rules, in an open world: a negative condition needs a negative fact.

>>> rule = Rule((Literal("is red", X),), Literal("is big", X, positive=False))
>>> follows([Literal("is red", "bob")], rule, Literal("is big", "bob", positive=False))
True
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct

from reasoning_core.core.errors import Undecided

X, Y = "?x", "?y"
"""A rule's variables."""
ANY = "?"
"""The wildcard of a pattern."""
MAX_MATCHES = 300_000

Binding = tuple[str, str]
"""The values of `X` and `Y`. A variable that has none yet stands for itself."""
UNBOUND = (X, Y)


class Literal(Struct, frozen=True, gc=False):
    predicate: str
    subject: str
    object: str = ""
    positive: bool = True

    def negated(self) -> "Literal":
        return Literal(self.predicate, self.subject, self.object, not self.positive)

    def bound(self, binding: Binding) -> "Literal":
        x, y = binding
        first, second = self.subject, self.object
        first = x if first == X else y if first == Y else first
        return Literal(self.predicate, first, x if second == X else y if second == Y else second, self.positive)

    def pattern(self) -> "Literal":
        return self.bound((ANY, ANY))

    def generalisations(self) -> tuple["Literal", ...]:
        """The patterns with one or more wildcards that match this."""
        predicate, positive = self.predicate, self.positive
        anyone = Literal(predicate, ANY, self.object, positive)
        if not self.object:
            return (anyone,)
        return anyone, Literal(predicate, self.subject, ANY, positive), Literal(predicate, ANY, ANY, positive)


class Rule(Struct, frozen=True, gc=False):
    """Each variable of the conclusion occurs in a condition."""

    conditions: tuple[Literal, ...]
    conclusion: Literal


Derivation = tuple[int, tuple[Literal, ...]]
"""The position of a rule, and the facts that meet its conditions."""
Closure = dict[Literal, Derivation | None]
"""All that chaining gives, each after the facts that it rests on. A stated fact has no derivation."""


def unify(part: Literal, fact: Literal, binding: Binding = UNBOUND) -> Binding | None:
    """`binding`, extended so that a part of a rule matches a fact or a pattern."""
    if part.predicate != fact.predicate or part.positive != fact.positive or bool(part.object) != bool(fact.object):
        return None
    x, y = binding
    for term, value in ((part.subject, fact.subject), (part.object, fact.object)):
        if term in (value, ANY) or value == ANY:
            continue
        if term == X and x in (X, value):
            x = value
        elif term == Y and y in (Y, value):
            y = value
        else:
            return None
    return x, y


class Facts:
    """A growing set of facts, indexed by the patterns that match them."""

    def __init__(self, facts: Iterable[Literal] = ()) -> None:
        self._matching: dict[Literal, list[Literal]] = {}
        for fact in facts:
            self.add(fact)

    def __contains__(self, pattern: Literal) -> bool:
        return pattern in self._matching

    def matching(self, pattern: Literal) -> Sequence[Literal]:
        return self._matching.get(pattern, ())

    def add(self, fact: Literal) -> None:
        matching = self._matching
        if fact not in matching:
            matching[fact] = [fact]
            for pattern in fact.generalisations():
                matching.setdefault(pattern, []).append(fact)

    def bindings(self, conditions: Sequence[Literal], binding: Binding) -> Iterator[Binding | None]:
        """Each extension of `binding` that meets all the conditions, and None for each dead end on the way."""
        for place, condition in enumerate(conditions):
            condition = condition.bound(binding)
            if condition in self._matching:
                continue
            candidates = self._matching.get(condition.pattern(), ())
            yield None
            for fact in candidates:
                extended = unify(condition, fact, binding)
                yield from self.bindings(conditions[place + 1 :], extended) if extended else (None,)
            return
        yield binding

    def support(self, rule: Rule, conclusion: Literal) -> tuple[Literal, ...] | None:
        """The facts from which one use of `rule` gives `conclusion`, if there are any."""
        start = unify(rule.conclusion, conclusion)
        binding = start and next(filter(None, self.bindings(rule.conditions, start)), None)
        return tuple([condition.bound(binding) for condition in rule.conditions]) if binding else None


def follows(facts: Iterable[Literal], rule: Rule, conclusion: Literal) -> bool:
    """Whether one use of `rule` gives `conclusion` from `facts`."""
    return Facts(facts).support(rule, conclusion) is not None


def chain(facts: Iterable[Literal], rules: Sequence[Rule]) -> Closure:
    """Apply the rules, breadth first, until nothing is new. Raises `Undecided` after `MAX_MATCHES` tries."""
    waiting: dict[str, list[tuple[int, Literal]]] = {}
    for position, rule in enumerate(rules):
        for condition in rule.conditions:
            waiting.setdefault(condition.predicate, []).append((position, condition))
    closure: Closure = dict.fromkeys(facts)
    queue, seen, tries = list(closure), Facts(), 0
    for fact in queue:
        if fact.predicate not in waiting:
            continue
        seen.add(fact)
        for position, condition in waiting[fact.predicate]:
            rule, start = rules[position], unify(condition, fact)
            alone = len(rule.conditions) == 1
            for binding in (start,) if alone or not start else seen.bindings(rule.conditions, start):
                if (tries := tries + 1) > MAX_MATCHES:
                    raise Undecided(f"chaining takes more than {MAX_MATCHES:,} tries of a rule")
                if binding and (derived := rule.conclusion.bound(binding)) not in closure:
                    premises = (fact,) if alone else tuple([part.bound(binding) for part in rule.conditions])
                    closure[derived] = position, premises
                    queue.append(derived)
    return closure


def contradiction(closure: Closure) -> Literal | None:
    """A negative fact whose opposite holds too, if there is one."""
    return next((fact for fact in closure if not fact.positive and fact.negated() in closure), None)


def proof(closure: Closure, goal: Literal) -> list[Literal]:
    """The derived facts that `goal` rests on, depth first, and then `goal` unless it is stated."""
    ordered: dict[Literal, None] = {}
    stack = [(goal, False)]
    while stack:
        fact, ready = stack.pop()
        if ready:
            ordered[fact] = None
        elif fact not in ordered and (derivation := closure[fact]):
            stack.append((fact, True))
            stack += [(premise, False) for premise in reversed(derivation[1])]
    return list(ordered)


def obstacles(
    conditions: Sequence[Literal], binding: Binding, fails: Callable[[Literal], int], names: Sequence[str]
) -> list[Literal] | None:
    """Patterns that fail and that between them stop every use of a rule; None if some use is not stopped.

    `fails` gives 0 for a pattern that may hold, and is higher for a more obvious failure.
    """
    parts = [condition.bound(binding) for condition in conditions]
    best = max([part.pattern() for part in parts], key=fails)
    if fails(best):
        return [best]
    terms = [term for part in parts for term in (part.subject, part.object)]
    if not names or (X not in terms and Y not in terms):
        return None
    found: dict[Literal, None] = {}
    for name in names:
        case = obstacles(parts, (name, Y) if X in terms else (X, name), fails, names)
        if case is None:
            return None
        found.update(dict.fromkeys(case))
    return list(found)
