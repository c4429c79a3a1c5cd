"""Small changes to a clause, of the kind that a person makes by mistake."""

from reasoning_core.core.rng import Rng
from reasoning_core.kits.terms.first_order import term_end
from reasoning_core.tasks.theorems.clause_text import Signature
from reasoning_core.tasks.theorems.clauses import complement, normal, subsumes, variables_of


def _swapped_arguments(clause: str) -> list[str]:
    found = []
    for at in [at + 1 for at, character in enumerate(clause) if character in "(,"]:
        comma = term_end(clause, at)
        if clause[comma] == ",":
            end = term_end(clause, comma + 1)
            found.append(f"{clause[:at]}{clause[comma + 1 : end]},{clause[at:comma]}{clause[end:]}")
    return found


def _wrong_variables(clause: str) -> list[str]:
    names = variables_of(clause).decode()
    places = [at for at, character in enumerate(clause) if character in names and clause.count(character) > 1]
    return [clause[:at] + name + clause[at + 1 :] for at in places for name in names]


def _kinds(signature: Signature) -> dict[str, tuple[int, bool]]:
    return {letter: (arity, letter in signature.predicates) for letter, arity in signature.arities.items()}


def _wrong_symbols(clause: str, signature: Signature) -> list[str]:
    kinds = _kinds(signature)
    return [
        clause[:at] + other + clause[at + 1 :]
        for at, letter in enumerate(clause)
        for other in kinds
        if kinds[other] == kinds.get(letter)
    ]


def _wrong_signs(clause: str) -> list[str]:
    parts = clause.split("|")
    return ["|".join([*parts[:at], complement(part), *parts[at + 1 :]]) for at, part in enumerate(parts)]


def slipped_clause(clause: str, signature: Signature, rng: Rng) -> str:
    """A clause like this one that is not merely a special case of it. A wrong sign stands out, so it comes last."""
    kinds = rng.shuffled([_swapped_arguments(clause), _wrong_variables(clause), _wrong_symbols(clause, signature)])
    for candidates in kinds:
        for candidate in rng.shuffled(candidates):
            if not subsumes(clause, candidate):
                return normal(candidate)
    return rng.choice(_wrong_signs(clause))
