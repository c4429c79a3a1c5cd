"""The steps of variable elimination. They may come in any order of elimination, with any names for the factors."""

import re
from decimal import Decimal
from typing import Annotated, Self

from msgspec.structs import replace

from reasoning_core.core.errors import Refuted, Skipped, Unreadable
from reasoning_core.core.fields import Field, Slipping, listed
from reasoning_core.core.kinds import Kind
from reasoning_core.core.ledger import require
from reasoning_core.tasks.causal.elimination import Layout, layout
from reasoning_core.tasks.causal.factors import Factors, Mention, Stated, Sum, Terms
from reasoning_core.tasks.causal.networks import ZERO
from reasoning_core.tasks.causal.questions import world_of
from reasoning_core.tasks.causal.working import WORKING, Working, miscopied, result_off, rounds_to

MAX_LINE = 20_000

_NAME = r"(?-i:[a-z])\w{0,20}+"
_MENTION = re.compile(rf"(?:P|{_NAME})\([^()]*+\)", re.ASCII)


def _read_terms(text: str) -> Terms:
    return tuple(filter(None, map(str.strip, text.split(","))))


def _read_mention(text: str) -> Mention:
    name, _, inside = text.removesuffix(")").partition("(")
    own, _, given = inside.partition("|")
    return Mention(name, _read_terms(own), _read_terms(given))


def _read_product(text: str) -> tuple[Mention, ...]:
    if _MENTION.sub("", text).strip(" *×·"):
        raise Unreadable("not a product of factors")
    return tuple(map(_read_mention, _MENTION.findall(text)))


_PRODUCT = Field(rf"{_MENTION.pattern}.*+", _read_product, lambda factors: " * ".join(map(Mention.written, factors)))
FactorName = Annotated[str, Field(_NAME)]
Names = Annotated[Terms, listed(Field(r"(?!with )\w++'?"))]
Scope = Annotated[Terms, Field(r"[^()|]*+", _read_terms, ", ".join)]
# A lower-case p is a factor, and `P(B=yes | given)` is a share of the total.
TableName = Annotated[Mention, Field(r"(?-i:P)\((?![^()|]*+\| *+given *+\))[^()]*+\)", _read_mention, Mention.written)]


def _misread(factors: tuple[Mention, ...], free: Terms, at: Slipping) -> tuple[Mention, ...] | None:
    """One table with a parent in a wrong state, or with another of the line's `free` variables as a parent."""
    conditional = [mention for mention in factors if mention.given]
    if not conditional:
        return None
    table = at.rng.choice(conditional)
    parent = at.rng.choice(table.given)
    name, _, state = parent.partition("=")
    if state:
        node = next(node for node in world_of(at.problem).nodes if node.name == name)
        options = [f"{name}={other}" for other in node.states if other != state]
    else:
        # A name that the line does not hold would give the slip away.
        options = [other for other in free if other not in table.own + table.given]
    if not options:
        return None
    wrong = at.rng.choice(options)
    misread = replace(table, given=tuple([wrong if term == parent else term for term in table.given]))
    return tuple([misread if mention is table else mention for mention in factors])


class Copy(Kind):
    """as in `Copy X, Y as X', Y', with the same noise`, the forced variables and their descendants, as they would have
    been; an equation's table, such as P(Y' | X', U1), is 1 where the equation holds and 0 elsewhere
    """

    form = "Copy {originals} as {copies}[[, with the same noise| with the same noise|]]"

    originals: Names
    copies: Names

    def check(self, known: Factors) -> None:
        twins = known.world.twins
        originals, copies = list(map(known.variable, self.originals)), list(map(known.variable, self.copies))
        if list(map(twins.get, originals)) != copies:
            raise Refuted("only the forced variables and their descendants have copies")
        changed = known.required.intersection(twins.values())
        require(changed.issubset(copies), "a variable that the action changes is not copied")
        for copy in copies:
            known.establish(("copied", copy))


class Cut(Kind):
    """an intervention, as in `do(X=x) removes P(X | A)`, before any table that it fixes is used"""

    form = "do({setting})[[|:]] [[removes|remove]] {table}"

    setting: Scope
    table: TableName

    def check(self, known: Factors) -> None:
        node, forced = known.owner(self.table), known.world.forced
        name = known.world.nodes[node].name
        require(node in forced, f"{name} is not forced, so its table stays")
        state = known.world.nodes[node].states[forced[node]]
        require(known.settings(self.setting) == {node: forced[node]}, f"the question forces {name} to {state}")
        known.need_copy(node)
        known.establish(("cut", node))

    def slipped(self, at: Slipping) -> Self:
        """The wrong state is forced, or the table of an effect is removed in place of the variable's own."""
        world = world_of(at.problem)
        names = [node.name for node in world.nodes]
        node = names.index(self.table.own[0])
        effects = [n for n, effect in enumerate(world.nodes) if node in effect.parents and n not in world.forced]
        others = [state for place, state in enumerate(world.nodes[node].states) if place != world.forced[node]]
        if not others or at.rng.chance(0.5):
            effect = at.rng.choice(effects)
            given = tuple([names[parent] for parent in world.nodes[effect].parents])
            return replace(self, table=Mention("P", (names[effect],), given))
        return replace(self, setting=(f"{names[node]}={at.rng.choice(others)}",))


class Define(Kind):
    """a new factor, as in `f2(B) = sum over A of f1(A) * P(B | A) * P(E=yes | A)`, from all those that mention the
    summed variables; or a product with no sum. Tables that cannot affect the query may be left out
    """

    form = "{name}({scope}) = [[sum over {summed} of |]]{product}"

    name: FactorName
    scope: Scope
    product: Annotated[tuple[Mention, ...], _PRODUCT]
    summed: Annotated[Terms, Field(r"(?: *+[^() ]++)+?", _read_terms, ", ".join)] = ()

    def check(self, known: Factors) -> None:
        inputs = list(map(known.factor, self.product))
        tables = frozenset().union(*[factor.tables for factor in inputs])
        summed = list(map(known.variable, dict.fromkeys(self.summed)))
        free = {variable for factor in inputs for variable in factor.layout.strides}
        earlier = frozenset().union(*[factor.summed for factor in inputs])
        scope = sorted(free.difference(summed))
        require(self.name not in known.defined, f"{self.name} is already defined")
        require(len(tables) == sum(len(factor.tables) for factor in inputs), "a table is multiplied in twice")
        if earlier & free or len(earlier) < sum(len(factor.summed) for factor in inputs):
            raise Refuted("a factor mentions a variable that another has summed out")
        if known.world.query in summed or not free.issuperset(summed):
            raise Refuted("it sums over the query, or over a variable that is not free in the product")
        if any(not set(summed).isdisjoint(known.world.family(node)) for node in known.required - tables):
            raise Refuted("the sum leaves out a factor that mentions its variable")
        require(known.settings(self.scope) == dict.fromkeys(scope), "the new factor has other variables")
        factor = known.multiply(inputs, scope, summed)
        known.defined[self.name] = replace(factor, tables=tables, summed=earlier.union(summed))
        known.establish(("defined", self.name))

    def slipped(self, at: Slipping) -> Self | None:
        product = _misread(self.product, self.scope + self.summed, at)
        return None if product is None else replace(self, product=product)


class Entry(Kind):
    """one entry of a factor, as in `f2(B=yes) = 0.3*0.2*0.9 + 0.7*0.5*0.4 = 0.194`, to 3 or more significant digits;
    entries and terms that are 0 may be left out
    """

    form = "{name}({states}) [[= |≈]]{working}"

    name: FactorName
    states: Scope
    working: Annotated[Working, WORKING]

    def check(self, known: Factors) -> None:
        factor = known.named(self.name)
        index = known.index(factor.layout, self.states)
        terms = factor.operands(index)
        self.working.check_sum([[operand.value for operand in term] for term in terms])
        known.rest_on_values([operand for term in terms for operand in term])
        factor.values[index] = Stated(self.working.value, known.position)

    def grant(self, known: Factors) -> None:
        factor, value = known.named(self.name), self.working.value
        index = known.index(factor.layout, self.states)
        self.working.check_arithmetic()
        if not rounds_to(factor.exact(index), value):
            raise Skipped("it is not known to be that entry")
        factor.values.setdefault(index, Stated(value, known.position))

    def slipped(self, at: Slipping) -> Self | None:
        slip = miscopied if "*" in self.working.work and at.rng.chance(0.4) else result_off
        wrong = slip(self.working, at)
        return None if wrong is None else replace(self, working=wrong)


class Total(Kind):
    """the sum of the last factor, which is over the query alone, as in `Z = 0.194 + 0.31 = 0.504`"""

    form = "Z[[ = | ≈|≈]]{working}"
    slips = {"working": result_off}

    working: Annotated[Working, WORKING]

    def check(self, known: Factors) -> None:
        fault: Refuted = Skipped("no factor over the query alone holds every table that matters")
        for factor in known.final_factors():
            if all(state in factor.values for state in factor.support()):
                weights = [factor.values[state] for state in factor.support()]
                try:
                    self.working.check_sum([[weight.value] for weight in weights])
                except Refuted as refusal:
                    fault = refusal
                else:
                    known.rest_on_values(weights)
                    known.totals.append(Sum(factor, self.working.value, known.position))
                    return
        raise fault


class Normalise(Kind):
    """an entry of that factor, divided by Z, as in `P(B=yes | given) = 0.194 / 0.504 ≈ 0.385`"""

    form = "P({setting} | given) [[= |≈]]{working}"
    slips = {"working": result_off}

    setting: Annotated[Terms, Field(r"(?: *+[^()| ]++)++", _read_terms, ", ".join)]
    working: Annotated[Working, WORKING]

    def check(self, known: Factors) -> None:
        state = known.index(Layout({known.world.query: 1}), self.setting)
        (weight, divisor), share = self.working.quotient(), self.working.value
        if not known.totals:
            raise Skipped("the total has not been worked out")
        for total in known.totals:
            if divisor and divisor == total.value and weight == total.factor.values.get(state, Stated(ZERO)).value:
                half = Decimal((0, (5,), min(-known.problem.places, int(share.as_tuple().exponent)) - 1))
                require(abs(share * divisor - weight) <= half * divisor, f"{weight} / {divisor} is not {share}")
                known.rest_on([total.line])
                known.shares[state] = Stated(share, known.position)
                return
        raise Refuted("it does not divide this state's entry by the total")


class Gate(Kind):
    """one entry of a noisy gate's table, as in `P(C=yes | A=yes, B=no) = 1 - (1 - 0.1)*(1 - 0.6) = 0.64`"""

    form = "{entry}[[ = | ≈|≈]]{working}"
    establishes_first = True
    slips = {"working": result_off}

    entry: TableName
    working: Annotated[Working, WORKING]

    def check(self, known: Factors) -> None:
        world, value = known.world, self.working.value
        try:
            node = known.owner(self.entry)
            index = known.index(layout(world.graph.sizes, world.family(node), {}), self.entry.own + self.entry.given)
        except Refuted as refusal:
            # Any other probability may well be right.
            raise Skipped(str(refusal)) from None
        self.working.check_arithmetic()
        if not rounds_to(world.tables[node][index], value):
            # Without parents, it may be meant as the probability once the evidence or the action is taken in.
            fault = Refuted if self.entry.given else Skipped
            raise fault(f"the mechanism of {world.nodes[node].name} does not give {value}")
        values = known.table(node).values
        if index not in values or values[index].line in known.leaps:
            values[index] = Stated(value, known.position)
