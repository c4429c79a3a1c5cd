"""Write out a plan of elimination as steps, with the rounded numbers that a person would carry along."""

from collections.abc import Iterable, Sequence
from decimal import Decimal, localcontext
from itertools import accumulate
from itertools import product as combinations

from msgspec.structs import replace

from reasoning_core.core.kinds import Kind
from reasoning_core.core.steps import needed
from reasoning_core.tasks.causal.distributions import QUOTIENT, rounded, working_context
from reasoning_core.tasks.causal.elimination import Plan, Product, contract
from reasoning_core.tasks.causal.factors import Mention
from reasoning_core.tasks.causal.networks import EXACT, ONE, Node, Table, active_draws
from reasoning_core.tasks.causal.questions import World
from reasoning_core.tasks.causal.steps import Copy, Cut, Define, Entry, Gate, Normalise, Total
from reasoning_core.tasks.causal.working import Working


def _gate_work(node: Node, states: Sequence[int], own: int) -> str:
    """The arithmetic behind one entry of a noisy gate's table; empty if the prompt states the entry."""
    draws = active_draws(node, states)
    if node.kind == "noisy-MAX":
        if len(draws) == 1:
            return ""
        sums = [[f"({' + '.join(run)})" for run in accumulate([str(p)] for p in row)] for row in draws]
        at_most = ["*".join(column) for column in zip(*sums, strict=True)]
        at_most[0], at_most[-1] = "*".join([str(row[0]) for row in draws]), "1"
        return f"{at_most[own]} - {at_most[own - 1]}" if own else at_most[0]
    fired = int(node.kind == "noisy-OR")
    if len(draws) == 1:
        return "" if own == fired else f"1 - {draws[0][fired]}"
    none = "*".join([f"(1 - {row[fired]})" for row in draws])
    return f"1 - {none}" if own == fired else none


class Derivation:
    """The steps of a plan, the steps that give the answer, and the answer as they give it."""

    def __init__(self, world: World, plan: Plan, places: int) -> None:
        self.steps: list[Kind] = []
        self._world = world
        self._round = working_context(places).normalize
        self._values: list[Table] = list(world.tables)
        self._lines: dict[int, dict[int, int]] = {}
        """The step that gives each entry of a factor, unless the prompt does."""
        self._heads = {node: self._table_name(node) for node in plan.tables}
        self._origins: dict[int, tuple[int, ...]] = {}
        self._sparse = False
        with localcontext(EXACT):
            self._intervene(plan)
            for product in plan.products:
                self._multiply(product)
            self.rests_on = list(self._lines[len(self._values) - 1].values())
            self.answer = self._values[-1]
            if world.needs_normalising(plan.tables):
                self._normalise(places)
        self.answer = rounded(self.answer, places)
        if self._sparse:
            self._drop_idle_steps()

    def _add(self, step: Kind) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def _names(self, nodes: Iterable[int]) -> tuple[str, ...]:
        return tuple([self._world.nodes[node].name for node in nodes])

    def _setting(self, node: int, state: int | None) -> str:
        variable = self._world.nodes[node]
        return variable.name if state is None else f"{variable.name}={variable.states[state]}"

    def _table_name(self, node: int) -> Mention:
        observed, forced = self._world.observed, self._world.forced
        given = [
            self._setting(above, observed.get(above, forced.get(above))) for above in self._world.graph.parents[node]
        ]
        return Mention("P", (self._setting(node, observed.get(node)),), tuple(given))

    def _intervene(self, plan: Plan) -> None:
        world, nodes = self._world, self._world.nodes
        copied: tuple[int, ...] = ()
        if world.twins:
            copied = (self._add(Copy(self._names(world.twins), self._names(world.twins.values()))),)
            self._origins = dict.fromkeys(world.twins.values(), copied)
        for node, state in world.forced.items():
            if children := [child for child in plan.tables if node in nodes[child].parents]:
                table = Mention("P", (nodes[node].name,), self._names(nodes[node].parents))
                cut = self._add(Cut((self._setting(node, state),), table, cites=copied))
                for child in children:
                    self._origins[child] = (*self._origins.get(child, ()), cut)

    def _work_out_gate(self, number: int, indices: Sequence[int]) -> None:
        node, values = self._world.nodes[number], list(self._values[number])
        lines = self._lines[number] = {}
        for index in dict.fromkeys(indices):
            states, own = self._world.states_at(number, index)
            values[index] = values[index].normalize()
            if work := _gate_work(node, states, own):
                entry = Mention("P", (self._setting(number, own),), tuple(map(self._setting, node.parents, states)))
                lines[index] = self._add(Gate(entry, Working(work, str(values[index]))))
        self._values[number] = values

    def _multiply(self, product: Product) -> None:
        nodes, values, terms = self._world.nodes, self._values, product.terms
        number, name = len(values), f"f{len(values) - len(nodes) + 1}"
        aligned = list(zip(product.inputs, product.gathers, strict=True))
        for factor, gather in aligned:
            if factor < len(nodes) and nodes[factor].kind.startswith("noisy"):
                self._work_out_gate(factor, gather.indices)
        scope, inputs = self._names(product.scope), tuple([self._heads[factor] for factor in product.inputs])
        self._heads[number] = Mention(name, scope)
        origins = dict.fromkeys([step for factor in product.inputs for step in self._origins.get(factor, ())])
        definition = self._add(Define(name, scope, inputs, self._names(product.summed), cites=tuple(origins)))
        self._origins[number] = (definition,)

        operands = list(zip(*[gather.pick(values[factor]) for factor, gather in aligned], strict=True))
        sources = [(self._lines[factor], gather.indices) for factor, gather in aligned if factor in self._lines]
        settings = [[f"{nodes[v].name}={state}" for state in nodes[v].states] for v in product.scope]
        exact = contract(product, values)
        values.append(list(map(self._round, exact)))
        lines = self._lines[number] = {}
        for index, setting in enumerate(combinations(*settings)):
            used = [term for term in range(index * terms, (index + 1) * terms) if all(operands[term])]
            self._sparse |= len(used) < terms
            if used:
                # A factor of 1 is an equation that holds, and is not worth writing.
                work = " + ".join(["*".join([str(p) for p in operands[term] if p != ONE]) or "1" for term in used])
                cites = [steps[at[term]] for steps, at in sources for term in used if at[term] in steps]
                working = _working(work, exact[index], values[-1][index])
                lines[index] = self._add(Entry(name, setting, working, cites=(definition, *cites)))

    def _normalise(self, places: int) -> None:
        weights, lines = self._values[-1], self._lines[len(self._values) - 1]
        exact = sum(weights, Decimal(0))
        work = " + ".join([str(weights[state]) for state in lines])
        divisor = self._round(exact)
        total = self._add(Total(_working(work, exact, divisor), cites=tuple(self.rests_on)))
        self.answer = rounded([QUOTIENT.divide(weight, divisor) for weight in weights], places)
        self.rests_on = []
        for state in lines:
            share = self.answer[state]
            working = Working(f"{weights[state]} / {divisor}", f"{share:f}", share * divisor == weights[state])
            setting = self._setting(self._world.query, state)
            self.rests_on.append(self._add(Normalise((setting,), working, cites=(total,))))

    def _drop_idle_steps(self) -> None:
        """Leave out the entries that were only ever multiplied by 0."""
        kept = sorted(needed([step.cites for step in self.steps], self.rests_on))
        moved: dict[int | str, int] = {old: new for new, old in enumerate(kept)}
        steps = map(self.steps.__getitem__, kept)
        self.steps = [replace(step, cites=tuple([moved[cite] for cite in step.cites])) for step in steps]
        self.rests_on = [moved[position] for position in self.rests_on]


def _working(work: str, exact: Decimal, value: Decimal) -> Working:
    is_exact = exact == value
    is_one_number = "*" not in work and " " not in work
    return Working("" if is_exact and is_one_number else work, str(value), is_exact)
