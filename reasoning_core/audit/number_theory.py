"""Audit `number_theory`: sympy evaluates each definition in turn."""

from collections.abc import Callable
from typing import Any

import sympy
from sympy.ntheory import digits
from sympy.ntheory.modular import solve_congruence

from reasoning_core.audit.phrasebook import Phrasebook
from reasoning_core.core.errors import Unreadable

_PHRASES = Phrasebook.from_file("number_theory")


def _from_digits(figures: list[int], base: int) -> int:
    if max(figures) >= base:
        raise Unreadable(f"{figures} are not digits of base {base}")
    return sum(figure * base**place for place, figure in enumerate(reversed(figures)))


def _two_congruences(x: int, m: int, y: int, k: int) -> Any:
    solution = solve_congruence((x, m), (y, k))
    return solution and (solution[0] or solution[1])


# Each takes its sentence's slots by name, and gives None where there is no such number.
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "product": lambda x, y, m: sympy.Mod(x * y, m),
    "power": lambda x, y, m: pow(sympy.Integer(x), y, m),
    "gcd": lambda x, y: sympy.igcd(x, y),
    "lcm": lambda x, y: sympy.ilcm(x, y) or None,
    "divisor_count": lambda x: len(sympy.divisors(x)) or None,
    "divisor_sum": lambda x: sum(sympy.divisors(x)) or None,
    "coprime_up_to": lambda x: x and sympy.totient(x),
    "coprime_below": lambda x: sympy.totient(x) if x > 1 else 0,
    "reversed_digits": lambda x, m: _from_digits(digits(x, m)[:0:-1], m),
    "reread_digits": lambda x, m, k: _from_digits(digits(x, m)[1:], k),
    "congruence": lambda k, x, m: next((n for n in range(m) if (k * n - x) % m == 0), None),
    "two_congruences": _two_congruences,
}


def _sum(text: str, values: dict[str, int]) -> int:
    terms = text.strip("()").split(" + ")
    if unknown := [term for term in terms if not term.isdigit() and term not in values]:
        raise Unreadable(f"{unknown[0]} is used before it is defined")
    return sum(int(term) if term.isdigit() else values[term] for term in terms)


def number_theory(prompt: str, answer: str) -> bool:
    reading = _PHRASES.read(prompt)
    values: dict[str, int] = {}
    for meaning, slots in reading:
        if meaning in _OPERATIONS:
            value = _OPERATIONS[meaning](**{slot: _sum(text, values) for slot, text in slots.items() if slot != "name"})
            if value is None or slots["name"] in values:
                raise Unreadable(f"{slots['name']} does not have exactly one value")
            values[slots["name"]] = int(value)
    return answer == str(_sum(reading.one("ask").slots["name"], values))
