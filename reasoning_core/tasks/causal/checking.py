"""Check lines of variable elimination, in any order of elimination and with any names for the factors."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal, localcontext
from math import prod

from reasoning_core.core.errors import Refuted, Skipped, Unreadable
from reasoning_core.core.steps import Checker, Step
from reasoning_core.tasks.causal.derivation import needs_normalising, parent_states
from reasoning_core.tasks.causal.distributions import Distribution
from reasoning_core.tasks.causal.elimination import Gather, Layout, gathers, layout, relevant
from reasoning_core.tasks.causal.lines import ARITHMETIC, FACTOR, FORMS, Working, names_in, read_working, rounds_to
from reasoning_core.tasks.causal.networks import ONE, ZERO, active_draws
from reasoning_core.tasks.causal.questions import Question, world_of

MAX_PRODUCTS = 1_000_000
"""Multiplications in all the factors that one trace defines."""

_JOINERS = re.compile(r"[ *×·]*+")


@dataclass(eq=False)
class _Factor:
    layout: Layout
    tables: frozenset[int]
    origins: list[int]
    """The lines that allow its use."""
    values: dict[int, tuple[Decimal, tuple[int, ...]]] = field(default_factory=dict)
    """The entries that are known, each with the line that gave it, if any."""
    possible: Sequence[bool] = ()
    """Whether each entry is above 0. The others need no line."""
    summed: frozenset[int] = frozenset()
    inputs: Sequence[tuple["_Factor", Gather]] = ()
    terms: int = 1

    def operands(self, index: int) -> tuple[list[list[Decimal]], list[int]]:
        """The non-zero terms of an entry, and the lines that they rest on."""
        terms, uses = [], list(self.origins)
        for term in range(index * self.terms, (index + 1) * self.terms):
            places = [(factor, gather.indices[term]) for factor, gather in self.inputs]
            if all(factor.possible[place] for factor, place in places):
                if any(place not in factor.values for factor, place in places):
                    raise Skipped("it uses an entry that has not been worked out")
                terms.append([factor.values[place][0] for factor, place in places])
                uses += [line for factor, place in places for line in factor.values[place][1]]
        return terms, uses


class EliminationChecker(Checker[Distribution, str]):
    def __init__(self, question: Question) -> None:
        self._world = world = world_of(question)
        self._places = question.places
        self._numbers = {node.name: number for number, node in enumerate(world.nodes)}
        self._fixed = {**world.observed, **world.forced}
        self._required = frozenset(relevant(world.graph, world.query, world.observed, world.forced))
        self._allowed: dict[int, int] = {}
        """The line that made each copy."""
        self._cuts: dict[int, int] = {}
        self._tables: dict[int, _Factor] = {}
        self._factors: dict[str, _Factor] = {}
        self._totals: list[tuple[_Factor, Decimal, int]] = []
        self._shares: dict[int, tuple[Decimal, tuple[int, ...]]] = {}
        self._products_left = MAX_PRODUCTS

    def check(self, step: Step[str], cited: Sequence[str], position: int) -> Iterable[int]:
        match = FORMS[step.rule].fullmatch(step.claim)
        if match is None:
            raise Unreadable("not a step of variable elimination")
        rules = {
            "copy": self._copy,
            "cut": self._cut,
            "gate": self._gate,
            "define": self._define,
            "entry": self._entry,
            "total": self._total,
            "normalise": self._normalise,
        }
        with localcontext(ARITHMETIC):
            return rules[step.rule](match, position)

    def conclude(self, answer: Distribution) -> Iterable[int]:
        found = [(factor, self._shares) for factor, _, _ in self._totals]
        if not needs_normalising(self._world, sorted(self._required)):
            found += [(factor, factor.values) for factor in self._final_factors()]
        for factor, values in found:
            states = [state for state, possible in enumerate(factor.possible) if possible]
            if all(s in values and abs(float(values[s][0]) - answer[s]) < 1.5 / 10**self._places for s in states):
                return [line for state in states for line in values[state][1]]
        raise Skipped("the probability of each state has not been worked out to the answer's precision")

    def _variable(self, name: str) -> int:
        if name not in self._numbers:
            raise Refuted(f"there is no variable {name[:40]}")
        return self._numbers[name]

    def _settings(self, text: str | None) -> dict[int, int | None]:
        """The variables in `A, B=yes`, each with its state if it has one."""
        settings: dict[int, int | None] = {}
        for item in names_in(text):
            name, _, state = map(str.strip, item.partition("="))
            variable = self._variable(name)
            states = self._world.nodes[variable].states
            if variable in settings or (state and state not in states):
                raise Refuted(f"{item[:40]} repeats a variable, or names no state of it")
            settings[variable] = states.index(state) if state else None
        return settings

    def _family(self, text: str) -> tuple[int, dict[int, int | None]]:
        """The node whose table is `P(text)`, and the settings in that text."""
        own, _, given = text.partition("|")
        settings = self._settings(f"{own},{given}")
        node = next(iter(settings), None)
        if node is None or "," in own or settings.keys() != {node, *self._world.nodes[node].parents}:
            raise Refuted(f"P({text[:60]}) is not one of the network's tables")
        return node, settings

    def _index(self, where: Layout, settings: dict[int, int | None]) -> int:
        states = {variable: state for variable, state in settings.items() if state is not None}
        if states.keys() != where.strides.keys():
            raise Refuted("an entry gives one state to each variable of its factor")
        return sum(stride * states[variable] for variable, stride in where.strides.items())

    def _copy(self, match: re.Match[str], position: int) -> list[int]:
        twins = self._world.twins
        originals, copies = (list(map(self._variable, names_in(match[side]))) for side in ("originals", "copies"))
        if not copies or list(map(twins.get, originals)) != copies:
            raise Refuted("only the forced variables and their descendants have copies")
        if not self._required.intersection(twins.values()) <= set(copies):
            raise Refuted("a variable that the action changes is not copied")
        self._allowed = dict.fromkeys(copies, position) | self._allowed
        return []

    def _copied(self, node: int) -> list[int]:
        if node not in self._world.twins.values():
            return []
        if node not in self._allowed:
            raise Skipped(f"{self._world.nodes[node].name} has not been copied")
        return [self._allowed[node]]

    def _cut(self, match: re.Match[str], position: int) -> list[int]:
        node, _ = self._family(match["table"])
        if node not in self._world.forced or self._settings(match["setting"]) != {node: self._world.forced[node]}:
            raise Refuted("an intervention of the question removes the table of the variable that it sets")
        uses = self._copied(node)
        self._cuts.setdefault(node, position)
        return uses

    def _table(self, number: int) -> _Factor:
        if number not in self._tables:
            node, table, sizes = self._world.nodes[number], self._world.tables[number], self._world.graph.sizes
            factor = _Factor(layout(sizes, (*node.parents, number), self._fixed), frozenset([number]), [])
            factor.possible = list(map(bool, table))
            factor.values = {index: (value, ()) for index, value in enumerate(table) if self._is_stated(number, index)}
            self._tables[number] = factor
        return self._tables[number]

    def _is_stated(self, number: int, index: int) -> bool:
        """Whether the prompt gives this entry of a table, as it does for a gate where only the leak acts."""
        node = self._world.nodes[number]
        if not node.kind.startswith("noisy"):
            return True
        states, own = parent_states(self._world, number, index)
        return len(active_draws(node, states)) == 1 and node.kind in ("noisy-MAX", ("noisy-AND", "noisy-OR")[own % 2])

    def _gate(self, match: re.Match[str], position: int) -> list[int]:
        node, settings = self._family(match["table"])
        index = self._index(layout(self._world.graph.sizes, self._family_of(node), {}), settings)
        working = read_working(match["working"])
        working.check_arithmetic()
        if not rounds_to(self._world.tables[node][index], working.value):
            raise Refuted(f"the mechanism of {self._world.nodes[node].name} does not give {working.value}")
        self._table(node).values.setdefault(index, (working.value, (position,)))
        return []

    def _family_of(self, node: int) -> tuple[int, ...]:
        return (*self._world.nodes[node].parents, node)

    def _input(self, name: str, inside: str) -> tuple[_Factor, list[int]]:
        if name != "P":
            if name not in self._factors:
                raise Skipped(f"{name} has not been defined")
            factor = self._factors[name]
            if self._settings(inside) != dict.fromkeys(factor.layout.strides):
                raise Refuted(f"{name} has other variables")
            return factor, factor.origins
        node, settings = self._family(inside)
        if node in self._world.forced:
            raise Refuted(f"the intervention removes the table of {self._world.nodes[node].name}")
        if any(state not in (None, self._fixed.get(variable)) for variable, state in settings.items()):
            raise Refuted("it fixes a state that is neither observed nor forced")
        forced = [parent for parent in settings if parent in self._world.forced]
        if any(parent not in self._cuts for parent in forced):
            raise Skipped("the intervention has not been applied")
        return self._table(node), self._copied(node) + [self._cuts[parent] for parent in forced]

    def _define(self, match: re.Match[str], position: int) -> list[int]:
        if not _JOINERS.fullmatch(FACTOR.sub("", match["product"])):
            raise Unreadable("not a product of factors")
        found = [self._input(name, inside) for name, inside in FACTOR.findall(match["product"])]
        inputs = [factor for factor, _ in found]
        tables = frozenset().union(*[factor.tables for factor in inputs])
        summed = list(map(self._variable, dict.fromkeys(names_in(match["summed"]))))
        free = {variable for factor in inputs for variable in factor.layout.strides}
        earlier = frozenset().union(*[factor.summed for factor in inputs])
        scope = sorted(free.difference(summed))
        if match["name"] in self._factors:
            raise Refuted(f"{match['name']} is already defined")
        if len(tables) < sum(len(factor.tables) for factor in inputs):
            raise Refuted("a table is multiplied in twice")
        if earlier & free or len(earlier) < sum(len(factor.summed) for factor in inputs):
            raise Refuted("a factor mentions a variable that another has summed out")
        if self._world.query in summed or not free.issuperset(summed):
            raise Refuted("it sums over the query, or over a variable that is not free in the product")
        if any(not set(summed).isdisjoint(self._family_of(node)) for node in self._required - tables):
            raise Refuted("the sum leaves out a factor that mentions its variable")
        if self._settings(match["scope"]) != dict.fromkeys(scope):
            raise Refuted("the new factor has other variables")
        factor = self._product(inputs, scope, summed)
        factor.tables, factor.summed, factor.origins = tables, earlier.union(summed), [position]
        self._factors[match["name"]] = factor
        return [line for _, lines in found for line in lines]

    def _product(self, inputs: Sequence[_Factor], scope: list[int], summed: list[int]) -> _Factor:
        sizes = self._world.graph.sizes
        shape = tuple([sizes[variable] for variable in scope + summed])
        if prod(shape) * len(inputs) > self._products_left:
            raise Unreadable("the product has too many terms to check")
        self._products_left -= prod(shape) * len(inputs)
        aligned = list(zip(inputs, gathers([f.layout for f in inputs], scope + summed, shape), strict=True))
        terms = prod(shape[len(scope) :])
        non_zero = map(all, zip(*[gather.pick(factor.possible) for factor, gather in aligned], strict=True))
        possible = list(map(any, zip(*[non_zero] * terms, strict=True)))
        return _Factor(layout(sizes, scope, {}), frozenset(), [], possible=possible, inputs=aligned, terms=terms)

    def _entry(self, match: re.Match[str], position: int) -> list[int]:
        working = read_working(match["working"])
        if match["name"] not in self._factors:
            raise Skipped(f"{match['name']} has not been defined")
        factor = self._factors[match["name"]]
        index = self._index(factor.layout, self._settings(match["scope"]))
        terms, uses = factor.operands(index)
        _check_sum(working, terms)
        factor.values[index] = (working.value, (position,))
        return uses

    def _final_factors(self) -> list[_Factor]:
        """The factors that are proportional to the answer."""
        query = [self._world.query]
        return [f for f in self._factors.values() if list(f.layout.strides) == query and f.tables >= self._required]

    def _total(self, match: re.Match[str], position: int) -> list[int]:
        working = read_working(match["working"])
        error: Refuted = Skipped("no factor over the query alone holds every table that matters")
        for factor in self._final_factors():
            states = [state for state, possible in enumerate(factor.possible) if possible]
            if all(state in factor.values for state in states):
                try:
                    _check_sum(working, [[factor.values[state][0]] for state in states])
                except Refuted as refusal:
                    error = refusal
                else:
                    self._totals.append((factor, working.value, position))
                    return [line for state in states for line in factor.values[state][1]]
        raise error

    def _normalise(self, match: re.Match[str], position: int) -> list[int]:
        state = self._index(Layout({self._world.query: 1}), self._settings(match["setting"]))
        working = read_working(match["working"])
        weight, divisor = working.quotient()
        if not self._totals:
            raise Skipped("the total has not been worked out")
        for factor, total, line in self._totals:
            if total and (weight, divisor) == (factor.values.get(state, (ZERO,))[0], total):
                half = Decimal((0, (5,), min(-self._places, int(working.value.as_tuple().exponent)) - 1))
                if abs(working.value * total - weight) > half * total:
                    raise Refuted(f"{weight} / {total} is not {working.value}")
                self._shares[state] = (working.value, (position,))
                return [line]
        raise Refuted("it does not divide this state's entry by the total")


def _check_sum(working: Working, terms: Sequence[Sequence[Decimal]]) -> None:
    """Accept a working that writes out `terms`, in any order and with or without zeros and ones."""
    true = sum([prod(term, start=ONE) for term in terms], ZERO)
    if not rounds_to(true, working.value):
        raise Refuted(f"the value is not {working.value}")
    working.check_arithmetic()
    expected = _essentials(terms)
    if sum(len(term) or 1 for term in expected) > 1 and _essentials(working.terms()) != expected:
        raise Skipped("it does not write out the entries that it multiplies and adds")


def _essentials(terms: Iterable[Sequence[Decimal]]) -> list[list[Decimal]]:
    return sorted([sorted([value for value in term if value != ONE]) for term in terms if all(term)])
