"""The instances of the two tasks. Clauses and formulas are TPTP text."""

from msgspec import Struct


class Conjecture(Struct, frozen=True, omit_defaults=True):
    premises: tuple[str, ...]
    conjecture: str
    fof: bool = False
    """A user's problem: closed formulas, where generated rows have clauses, and three answers in place of two."""
    consistency_shown: bool = True
    """False for a user's problem whose answer was proved from premises of which no model was found."""


class ShuffledProof(Struct, frozen=True, omit_defaults=True):
    clauses: tuple[str, ...]
    derived: tuple[int, ...]
    """The numbers, from 1, of the clauses that are not axioms."""
    in_order: bool = False
    """The short question. The axioms come first, then the starting clause, and each further clause follows from the
    one before it and an axiom. The answer is the total of those axioms' numbers."""
