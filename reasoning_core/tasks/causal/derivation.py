"""Write out a plan of elimination as steps, with the rounded numbers that a person would carry along."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from itertools import accumulate
from itertools import product as combinations

from reasoning_core.core.steps import Step, needed
from reasoning_core.tasks.causal.distributions import QUOTIENT, rounded, working_digits
from reasoning_core.tasks.causal.elimination import Plan, Product, contract
from reasoning_core.tasks.causal.networks import EXACT, ONE, Node, Table, active_draws
from reasoning_core.tasks.causal.questions import World

Line = Step[str]


def needs_normalising(world: World, tables: Sequence[int]) -> bool:
    return not world.observed.keys().isdisjoint(tables)


def parent_states(world: World, node: int, index: int) -> tuple[list[int], int]:
    """The states of a node's parents, and its own, at an index of its table."""
    index, own = divmod(index, world.graph.sizes[node])
    states = []
    for parent in reversed(world.nodes[node].parents):
        index, state = divmod(index, world.graph.sizes[parent])
        states.append(state)
    return states[::-1], own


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
        self.steps: list[Line] = []
        self._world = world
        self._round = Context(prec=working_digits(places), rounding=ROUND_HALF_UP).normalize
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
            if needs_normalising(world, plan.tables):
                self._normalise(places)
        self.answer = rounded(self.answer, places)
        if self._sparse:
            self._drop_idle_steps()

    def _add(self, rule: str, text: str, cites: Sequence[int] = ()) -> int:
        self.steps.append(Step(rule, text, tuple(cites)))
        return len(self.steps) - 1

    def _setting(self, node: int, state: int | None) -> str:
        variable = self._world.nodes[node]
        return variable.name if state is None else f"{variable.name}={variable.states[state]}"

    def _table_name(self, node: int) -> str:
        observed, forced = self._world.observed, self._world.forced
        given = [
            self._setting(above, observed.get(above, forced.get(above))) for above in self._world.graph.parents[node]
        ]
        own = self._setting(node, observed.get(node))
        return f"P({own} | {', '.join(given)})" if given else f"P({own})"

    def _intervene(self, plan: Plan) -> None:
        world, nodes = self._world, self._world.nodes
        copied: tuple[int, ...] = ()
        if world.twins:
            originals, copies = (
                ", ".join([nodes[n].name for n in side]) for side in (world.twins, world.twins.values())
            )
            copied = (self._add("copy", f"Copy {originals} as {copies}, with the same noise"),)
            self._origins = dict.fromkeys(world.twins.values(), copied)
        for node, state in world.forced.items():
            if children := [child for child in plan.tables if node in nodes[child].parents]:
                given = ", ".join([nodes[parent].name for parent in nodes[node].parents])
                table = f"P({nodes[node].name} | {given})" if given else f"P({nodes[node].name})"
                cut = self._add("cut", f"do({self._setting(node, state)}) removes {table}", copied)
                for child in children:
                    self._origins[child] = (*self._origins.get(child, ()), cut)

    def _work_out_gate(self, number: int, indices: Sequence[int]) -> None:
        node, values = self._world.nodes[number], list(self._values[number])
        lines = self._lines[number] = {}
        for index in dict.fromkeys(indices):
            states, own = parent_states(self._world, number, index)
            values[index] = values[index].normalize()
            if work := _gate_work(node, states, own):
                given = ", ".join(map(self._setting, node.parents, states))
                lines[index] = self._add(
                    "gate", f"P({self._setting(number, own)} | {given}) = {work} = {values[index]}"
                )
        self._values[number] = values

    def _multiply(self, product: Product) -> None:
        nodes, values, terms = self._world.nodes, self._values, product.terms
        number, name = len(values), f"f{len(values) - len(nodes) + 1}"
        aligned = list(zip(product.inputs, product.gathers, strict=True))
        for factor, gather in aligned:
            if factor < len(nodes) and nodes[factor].kind.startswith("noisy"):
                self._work_out_gate(factor, gather.indices)
        self._heads[number] = head = f"{name}({', '.join([nodes[variable].name for variable in product.scope])})"
        body = " * ".join([self._heads[factor] for factor in product.inputs])
        if product.summed:
            body = f"sum over {', '.join([nodes[variable].name for variable in product.summed])} of {body}"
        origins = dict.fromkeys([step for factor in product.inputs for step in self._origins.get(factor, ())])
        definition = self._add("define", f"{head} = {body}", list(origins))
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
                text = _equation(f"{name}({', '.join(setting)})", work, exact[index], values[-1][index])
                lines[index] = self._add("entry", text, (definition, *cites))

    def _normalise(self, places: int) -> None:
        weights, lines = self._values[-1], self._lines[len(self._values) - 1]
        exact = sum(weights, Decimal(0))
        work = " + ".join([str(weights[state]) for state in lines])
        divisor = self._round(exact)
        total = self._add("total", _equation("Z", work, exact, divisor), self.rests_on)
        self.answer = rounded([QUOTIENT.divide(weight, divisor) for weight in weights], places)
        self.rests_on = []
        for state in lines:
            share = self.answer[state]
            sign = "=" if share * divisor == weights[state] else "≈"
            head = f"P({self._setting(self._world.query, state)} | given)"
            text = f"{head} = {weights[state]} / {divisor} {sign} {share:f}"
            self.rests_on.append(self._add("normalise", text, (total,)))

    def _drop_idle_steps(self) -> None:
        """Leave out the entries that were only ever multiplied by 0."""
        kept = sorted(needed([step.cites for step in self.steps], self.rests_on))
        moved: dict[int | str, int] = {old: new for new, old in enumerate(kept)}
        steps = map(self.steps.__getitem__, kept)
        self.steps = [Step(step.rule, step.claim, tuple([moved[cite] for cite in step.cites])) for step in steps]
        self.rests_on = [moved[position] for position in self.rests_on]


def _equation(head: str, work: str, exact: Decimal, value: Decimal) -> str:
    if "*" not in work and " " not in work and exact == value:
        return f"{head} = {value}"
    return f"{head} = {work} {'=' if exact == value else '≈'} {value}"
