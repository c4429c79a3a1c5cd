"""The grammar of `symbolic_arithmetics`. A derivation renders as its text, its value and the work that gives it."""

from collections.abc import Callable

from msgspec import Struct

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.engines.grammar import MAX_DEPTH, Channel, Grammar, Node, Production
from reasoning_core.kits.expressions.parsing import POWER, PRODUCT, SUM
from reasoning_core.kits.expressions.polynomials import Polynomial, add, multiply, text

MOST_TERMS = 24
MOST_PRODUCTS = 24
LARGEST_COEFFICIENT = 9_999


class Budget(Struct, gc=False):
    """What a subexpression is to hold."""

    operations: int
    degree: int
    variables: list[int]
    largest: int
    divides: bool
    is_factor: bool = False

    def part(self, operations: int, degree: int, is_factor: bool = False) -> "Budget":
        return Budget(operations, degree, self.variables, self.largest, self.divides, is_factor)


class Part(Struct, gc=False):
    text: str
    binding: int
    value: Polynomial
    result: str
    work: str = ""
    """The last operation, on simplified operands; empty for a part that is simplified as it stands."""
    operands: tuple["Part", ...] = ()

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


class Plan(Struct, gc=False):
    """A node's token: its children's budgets, and what it draws for itself."""

    budgets: tuple[Budget, ...]
    sign: str = ""
    cubes: bool = False
    factor: Polynomial = {}
    """What a part is scaled by, or divided by."""
    quotient: Polynomial = {}


PART = Channel[Part]("part")


def _literal(value: Polynomial) -> Part:
    shown = text(value)
    return Part(shown, SUM, value, shown)


def _worked(shown: str, binding: int, value: Polynomial, work: str, *operands: Part) -> Part:
    if not 1 < len(value) <= MOST_TERMS or max(*value.values(), -min(value.values())) > LARGEST_COEFFICIENT:
        raise Reject("a result is a single term, or is too large")
    return Part(shown, binding, value, text(value), work, operands)


def _sum(sign: str, left: Part, right: Part) -> Part:
    first = left.text if left.work else f"({left.text})"
    value = add(left.value, right.value, 1 if sign == "+" else -1)
    work = f"({left.result}) {sign} ({right.result})"
    return _worked(f"{first} {sign} {right.within(PRODUCT)}", SUM, value, work, left, right)


def _product(plan: Plan, left: Part, right: Part) -> Part:
    if len(left.value) * len(right.value) > MOST_PRODUCTS:
        raise Reject("a product has too many terms for one line")
    shown, work = f"{left.within(PRODUCT)}*{right.within(PRODUCT)}", f"({left.result})*({right.result})"
    return _worked(shown, PRODUCT, multiply(left.value, right.value), work, left, right)


def _scaled(plan: Plan, part: Part) -> Part:
    shown = text(plan.factor)
    work = f"{shown}*({part.result})"
    return _worked(f"{shown}*{part.within(PRODUCT)}", PRODUCT, multiply(plan.factor, part.value), work, part)


def _power(plan: Plan, base: Part) -> Part:
    if len(base.value) ** 2 > MOST_PRODUCTS:
        raise Reject("a product has too many terms for one line")
    value, count = multiply(base.value, base.value), 2
    if plan.cubes and len(base.value) == 2:
        value, count = multiply(value, base.value), 3
    return _worked(f"({base.text})^{count}", POWER, value, f"({base.result})^{count}", base)


def _quotient(plan: Plan, start: Part | None = None) -> Part:
    """The result comes first. If there is a `start`, the numerator is that plus whatever makes it divisible."""
    value, divisor = plan.quotient, plan.factor
    product = multiply(value, divisor)
    if start is None:
        top = _literal(product)
    elif rest := add(product, start.value, -1):
        top = _sum("+", start, _literal(rest)) if rest[max(rest)] > 0 else _sum("-", start, _literal(add({}, rest, -1)))
    else:
        raise Reject("the numerator needs nothing added")
    bottom = text(divisor)
    bottom = bottom if bottom.isalnum() else f"({bottom})"
    return _worked(f"({top.text})/{bottom}", PRODUCT, value, f"({top.result})/{bottom}", top)


def _monomial(rng: Rng, budget: Budget, degree: int) -> int:
    return sum([rng.choice(budget.variables) for _ in range(degree)])


def _few_terms(rng: Rng, budget: Budget, degree: int) -> Polynomial:
    """Two or three terms."""
    random, largest = rng.random, budget.largest
    terms: Polynomial = {}
    has_three = degree > 1 or len(budget.variables) > 1
    count = 3 if has_three and random() < 0.15 else 2
    while len(terms) < count:
        power = 0 if terms and random() < 0.45 else 2 if degree > 1 and random() < 0.4 else 1
        size = 1 + int(random() * (random() if power else 1) * largest)
        terms[_monomial(rng, budget, power)] = -size if random() < (0.45 if terms else 0.1) else size
    return terms


def _plan_sum(rng: Rng, budget: Budget) -> Plan:
    left = rng.below(budget.operations)
    budgets = budget.part(left, budget.degree), budget.part(budget.operations - 1 - left, budget.degree)
    return Plan(budgets, sign=rng.choice("+-"))


def _plan_product(rng: Rng, budget: Budget) -> Plan:
    """One factor is small, so that a product fits a line."""
    operations, degree = rng.below(min(budget.operations, 2)), rng.between(1, budget.degree // 2)
    small = budget.part(operations, degree, True)
    large = budget.part(budget.operations - 1 - operations, budget.degree - degree, True)
    return Plan((small, large) if rng.chance(0.5) else (large, small))


def _plan_scaled(rng: Rng, budget: Budget) -> Plan:
    degree = int(budget.degree > 1 and rng.chance(0.6))
    factor: Polynomial = {_monomial(rng, budget, degree): rng.between(2 - degree, 5)}
    return Plan((budget.part(budget.operations - 1, budget.degree - degree, True),), factor=factor)


def _plan_power(rng: Rng, budget: Budget) -> Plan:
    cube = budget.degree > 2 and rng.chance(0.3)
    return Plan((budget.part(budget.operations - 1, budget.degree // (2 + cube)),), cubes=cube)


def _plan_quotient(rng: Rng, budget: Budget) -> Plan:
    divisor: Polynomial
    divisor = _few_terms(rng, budget, 1) if rng.chance(0.65) else {_monomial(rng, budget, 1): rng.between(1, 6)}
    start = budget.part(budget.operations - 2, min(budget.degree + 1, 3))
    return Plan((start,), factor=divisor, quotient=_few_terms(rng, budget, budget.degree))


def _rule(
    body: str, weight: Callable[[Budget], float], plan: Callable[[Rng, Budget], Plan], build: Callable[..., Part]
) -> Production[Budget]:
    def enter(node: Node[Budget], _: Budget) -> Budget:
        budget: Budget = node.token.budgets[len(node.children)]
        return budget

    return Production("part", body, PART(build), weight=weight, pick=plan, enter=enter)


GRAMMAR = Grammar(
    [
        Production(
            "part", "", PART(_literal), weight=lambda b: not b.operations, pick=lambda r, b: _few_terms(r, b, b.degree)
        ),
        _rule(
            "part part",
            lambda b: min(b.operations, 6),
            _plan_sum,
            lambda plan, left, right: _sum(plan.sign, left, right),
        ),
        _rule("part part", lambda b: 3 * (b.operations > 0 and b.degree > 1), _plan_product, _product),
        _rule("part", lambda b: 1.5 * (b.operations > 0 and not b.is_factor), _plan_scaled, _scaled),
        _rule("part", lambda b: 2 * (0 < b.operations < 4 and b.degree > 1), _plan_power, _power),
        _rule("", lambda b: 1.5 * (b.divides and b.operations == 1), _plan_quotient, _quotient),
        _rule("part", lambda b: 0.8 * (b.divides and 2 < b.operations < 5), _plan_quotient, _quotient),
    ]
)


def derive(rng: Rng, budget: Budget) -> Part:
    return GRAMMAR.derive(rng, "part", budget, greatest=MAX_DEPTH).render(PART)
