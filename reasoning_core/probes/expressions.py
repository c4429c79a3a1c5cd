"""What the probes of expressions share: a tree's shape, and its text in another order."""

from collections.abc import Callable, Iterator, Mapping

from reasoning_core.core.rng import Rng
from reasoning_core.kits.expressions.evaluation import numeral
from reasoning_core.kits.expressions.parsing import Expression, Operation

_COMMUTING = ("+", "*", "min", "max")
_INVERSES = {"+": "-", "*": "/"}


def rebuilt(expression: Expression, change: Callable[[Operation], Expression]) -> Expression:
    """The tree with `change` made to each operation, from the leaves up."""
    if not isinstance(expression, Operation):
        return expression
    return change(Operation(expression.operator, tuple(rebuilt(part, change) for part in expression.operands)))


def reordered(expression: Expression, rng: Rng, names: Mapping[str, str]) -> str:
    """The text, fully bracketed, with the variables renamed and the operands shuffled where they commute."""
    if not isinstance(expression, Operation):
        return names[expression] if isinstance(expression, str) else numeral(*expression.as_integer_ratio())
    operator, parts = expression.operator, [reordered(part, rng, names) for part in expression.operands]
    if operator in _COMMUTING:
        rng.shuffle(parts)
    if operator == "neg":
        return f"(-{parts[0]})"
    return f"{operator}({', '.join(parts)})" if operator.isalpha() else f"({parts[0]} {operator} {parts[1]})"


def run_of(expression: Expression, operator: str, inverted: bool = False) -> Iterator[tuple[Expression, bool]]:
    """The operands of a run of `+` or of `*`, each with whether the run subtracts it or divides by it."""
    match expression:
        case Operation(found, (left, right)) if found in (operator, _INVERSES[operator]):
            yield from run_of(left, operator, inverted)
            yield from run_of(right, operator, inverted != (found != operator))
        case _:
            yield expression, inverted


def shape(expression: Expression, names: Mapping[str, str]) -> str:
    """The operations of a tree, without the order or grouping of sums and products, and with all numbers alike."""
    match expression:
        case Operation("neg", (inner,)):
            return shape(inner, names)
        case Operation("^", (base, power)) if not isinstance(power, Operation | str):
            return f"{shape(base, names)}^{power}"
        case Operation("+" | "-" | "*" | "/" as found, _):
            operator = "+" if found in "+-" else "*"
            parts = [
                _INVERSES[operator] * inverted + shape(part, names) for part, inverted in run_of(expression, operator)
            ]
            return f"{operator}({','.join(sorted(parts))})"
        case Operation(operator, operands):
            parts = [shape(part, names) for part in operands]
            return f"{operator}({','.join(sorted(parts) if operator in _COMMUTING else parts)})"
    return names[expression] if isinstance(expression, str) else "#"


def term_shape(term: Expression, names: Mapping[str, str]) -> str:
    """The shape of a product, whatever its coefficient."""
    factors = [shape(factor, names) for factor, _ in run_of(term, "*")]
    return "*".join(sorted(factor for factor in factors if factor != "#"))
