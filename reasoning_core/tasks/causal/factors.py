"""The ledger of an elimination: the factors that a trace has defined, and the entries that it has worked out."""

from collections.abc import Iterable, Sequence
from decimal import Decimal, localcontext
from math import prod
from typing import Any

from msgspec import Struct, field

from reasoning_core.core.errors import Refuted, Skipped, Unreadable
from reasoning_core.core.ledger import Ledger, require
from reasoning_core.tasks.causal.distributions import Distribution
from reasoning_core.tasks.causal.elimination import Gather, Layout, gathers, layout, relevant
from reasoning_core.tasks.causal.networks import active_draws
from reasoning_core.tasks.causal.questions import Question, world_of
from reasoning_core.tasks.causal.working import ARITHMETIC

MAX_PRODUCTS = 1_000_000
"""Multiplications in all the factors that one trace defines."""

Terms = tuple[str, ...]
"""Variables as a line names them, each bare or with a state: `A`, `B=yes`."""


class Mention(Struct, frozen=True, gc=False):
    """A factor as a line names it: `f1(A, B)`, or the table `P(B | A=yes)`."""

    name: str
    own: Terms
    given: Terms = ()

    def written(self) -> str:
        own = ", ".join(self.own)
        return f"{self.name}({own} | {', '.join(self.given)})" if self.given else f"{self.name}({own})"


class Stated(Struct):
    value: Decimal
    line: int | None = None
    """None if the prompt gives the value."""


class Factor(Struct):
    layout: Layout
    possible: Sequence[bool]
    """Whether each entry is above 0. The others need no line."""
    values: dict[int, Stated] = field(default_factory=dict)
    tables: frozenset[int] = frozenset()
    """The nodes whose tables it multiplies."""
    summed: frozenset[int] = frozenset()
    inputs: Sequence[tuple["Factor", Gather]] = ()
    terms: int = 1
    exact_values: dict[int, Decimal] = field(default_factory=dict)
    """A table's entries, and those of any other factor that a leap has needed."""

    def exact(self, index: int) -> Decimal:
        """An entry, from the network and not from the trace."""
        if index not in self.exact_values:
            terms = range(index * self.terms, (index + 1) * self.terms)
            products = (prod(factor.exact(gather.indices[term]) for factor, gather in self.inputs) for term in terms)
            self.exact_values[index] = Decimal(sum(products))
        return self.exact_values[index]

    def support(self) -> list[int]:
        return [index for index, possible in enumerate(self.possible) if possible]

    def operands(self, index: int) -> list[list[Stated]]:
        """The terms of an entry that are not 0."""
        terms = []
        for term in range(index * self.terms, (index + 1) * self.terms):
            places = [(factor, gather.indices[term]) for factor, gather in self.inputs]
            if all(factor.possible[place] for factor, place in places):
                if any(place not in factor.values for factor, place in places):
                    raise Skipped("it uses an entry that has not been worked out")
                terms.append([factor.values[place] for factor, place in places])
        return terms


class Sum(Struct):
    """The total of a factor's entries."""

    factor: Factor
    value: Decimal
    line: int


class Factors(Ledger[Question, Distribution]):
    """Its facts are that a node is "copied" or "cut", and that a factor's name is "defined"."""

    def __init__(self, problem: Question) -> None:
        super().__init__(problem)
        self.world = world = world_of(problem)
        self.required = frozenset(relevant(world.graph, world.query, world.observed, world.forced))
        """The nodes whose tables bear on the query."""
        self.defined: dict[str, Factor] = {}
        self.totals: list[Sum] = []
        self.shares: dict[int, Stated] = {}
        self._numbers = {node.name: number for number, node in enumerate(world.nodes)}
        self._fixed = {**world.observed, **world.forced}
        self._tables: dict[int, Factor] = {}
        self._products_left = MAX_PRODUCTS

    def check(self, step: Any, cited: Sequence[Any], position: int) -> Iterable[int]:
        with localcontext(ARITHMETIC):
            return super().check(step, cited, position)

    def grant(self, step: Any, position: int) -> None:
        with localcontext(ARITHMETIC):
            super().grant(step, position)

    def support(self, answer: Distribution) -> None:
        found = [(total.factor, self.shares) for total in self.totals]
        if not self.world.needs_normalising(self.required):
            found += [(factor, factor.values) for factor in self.final_factors()]
        tolerance = 1.5 / 10**self.problem.places
        for factor, values in found:
            states = factor.support()
            if all(state in values and abs(float(values[state].value) - answer[state]) < tolerance for state in states):
                return self.rest_on_values([values[state] for state in states])
        raise Skipped("the probability of each state has not been worked out to the answer's precision")

    def rest_on_values(self, values: Iterable[Stated]) -> None:
        self.rest_on([stated.line for stated in values if stated.line is not None])

    def need_copy(self, node: int) -> None:
        if node in self.world.twins.values():
            self.need(("copied", node), f"{self.world.nodes[node].name} has not been copied")

    def variable(self, name: str) -> int:
        require(name in self._numbers, f"there is no variable {name[:40]}")
        return self._numbers[name]

    def settings(self, terms: Terms) -> dict[int, int | None]:
        """Each variable, with its state if it has one."""
        settings: dict[int, int | None] = {}
        for term in terms:
            name, _, state = map(str.strip, term.partition("="))
            variable = self.variable(name)
            states = self.world.nodes[variable].states
            if variable in settings or (state and state not in states):
                raise Refuted(f"{term[:40]} repeats a variable, or names no state of it")
            settings[variable] = states.index(state) if state else None
        return settings

    def owner(self, table: Mention) -> int:
        """The node whose table this is."""
        named = list(self.settings(table.own + table.given))
        if len(table.own) != 1 or set(named) != set(self.world.family(named[0])):
            raise Refuted(f"{table.written()[:60]} is not one of the network's tables")
        return named[0]

    def index(self, where: Layout, terms: Terms) -> int:
        states = {variable: state for variable, state in self.settings(terms).items() if state is not None}
        require(states.keys() == where.strides.keys(), "an entry gives one state to each variable of its factor")
        return sum(stride * states[variable] for variable, stride in where.strides.items())

    def table(self, node: int) -> Factor:
        if node not in self._tables:
            table = self.world.tables[node]
            where = layout(self.world.graph.sizes, self.world.family(node), self._fixed)
            values = {index: Stated(value) for index, value in enumerate(table) if self._is_stated(node, index)}
            self._tables[node] = Factor(
                where, list(map(bool, table)), values, tables=frozenset([node]), exact_values=dict(enumerate(table))
            )
        return self._tables[node]

    def _is_stated(self, number: int, index: int) -> bool:
        """Whether the prompt gives this entry of a table, as it does for a gate where only the leak acts."""
        node = self.world.nodes[number]
        if not node.kind.startswith("noisy"):
            return True
        states, own = self.world.states_at(number, index)
        return len(active_draws(node, states)) == 1 and node.kind in ("noisy-MAX", ("noisy-AND", "noisy-OR")[own % 2])

    def named(self, name: str) -> Factor:
        """A factor that the trace has defined. The line then rests on that definition."""
        self.need(("defined", name), f"{name} has not been defined")
        return self.defined[name]

    def factor(self, mention: Mention) -> Factor:
        """A factor or a table that may be used here. The line then rests on those that allow it."""
        if mention.name != "P":
            factor = self.named(mention.name)
            if mention.given or self.settings(mention.own) != dict.fromkeys(factor.layout.strides):
                raise Refuted(f"{mention.name} has other variables")
            return factor
        node, settings = self.owner(mention), self.settings(mention.own + mention.given)
        require(node not in self.world.forced, f"the intervention removes the table of {self.world.nodes[node].name}")
        if any(state not in (None, self._fixed.get(variable)) for variable, state in settings.items()):
            raise Refuted("it fixes a state that is neither observed nor forced")
        for parent in settings.keys() & self.world.forced:
            self.need(("cut", parent), "the intervention has not been applied")
        self.need_copy(node)
        return self.table(node)

    def multiply(self, inputs: Sequence[Factor], scope: list[int], summed: list[int]) -> Factor:
        sizes = self.world.graph.sizes
        shape = tuple([sizes[variable] for variable in scope + summed])
        if prod(shape) * len(inputs) > self._products_left:
            raise Unreadable("the product has too many terms to check")
        self._products_left -= prod(shape) * len(inputs)
        aligned = list(zip(inputs, gathers([f.layout for f in inputs], scope + summed, shape), strict=True))
        terms = prod(shape[len(scope) :])
        non_zero = map(all, zip(*[gather.pick(factor.possible) for factor, gather in aligned], strict=True))
        possible = list(map(any, zip(*[non_zero] * terms, strict=True)))
        return Factor(layout(sizes, scope, {}), possible, inputs=aligned, terms=terms)

    def final_factors(self) -> list[Factor]:
        """The factors that are proportional to the answer."""
        query = [self.world.query]
        return [f for f in self.defined.values() if list(f.layout.strides) == query and f.tables >= self.required]
