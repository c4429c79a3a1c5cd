"""Near misses of a sentence, for the slips in traces."""

from msgspec.structs import replace

from reasoning_core.core.rng import Rng
from reasoning_core.tasks.logic.sentences import (
    About,
    Anyone,
    Both,
    Exists,
    Formula,
    Named,
    Overlaps,
    Reaches,
    Relates,
    Unique,
    negation,
    symbols,
)


def near_miss(sentence: Formula, people: list[str], rng: Rng) -> Formula:
    """The sentence with one change that a careless reader would overlook. It may or may not mean something else."""
    present = list(symbols(sentence))
    names = [name for name in people if name not in present]

    def changed(formula: Formula) -> Formula:
        roll = rng.random()
        if names and (isinstance(formula, Named) or (isinstance(formula, (About, Relates)) and roll < 0.4)):
            return replace(formula, name=rng.choice(names))
        if isinstance(formula, (About, Unique)):
            return replace(formula, body=changed(formula.body))
        if isinstance(formula, (Relates, Reaches)) and roll > 0.7:
            return replace(formula, role=formula.role.inverse())
        if isinstance(formula, Reaches) and not isinstance(formula.target, Anyone):
            if roll < 0.3 and not isinstance(formula.target, Named):  # "only" for "everyone", and the reverse
                return replace(formula, linked=not formula.linked, target=negation(formula.target))
            return replace(formula, target=changed(formula.target))
        if isinstance(formula, Overlaps):
            if roll < 0.5:
                return replace(formula, second=formula.second.inverse())
            return replace(formula, linked=not formula.linked)
        if isinstance(formula, (Exists, Both)):
            left, right = formula.left, formula.right
            plain = not isinstance(left, (Anyone, Named)) and not isinstance(right, (Anyone, Named))
            if plain and roll < 0.4:  # the converse
                return replace(formula, left=negation(left), right=negation(right))
            if plain and roll < 0.5 and isinstance(formula, Exists):  # "some" for "every", and the reverse
                return Exists(left, negation(right), not formula.positive)
            if isinstance(left, Anyone) or (rng.chance(0.5) and not isinstance(right, Anyone)):
                return replace(formula, right=changed(right))
            return replace(formula, left=changed(left))
        return formula if isinstance(formula, Named) else negation(formula)

    return changed(sentence)
