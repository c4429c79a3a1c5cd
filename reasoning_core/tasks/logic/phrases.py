"""Random properties and sentences from a grammar, over the words of one problem, and near misses of a sentence."""

from msgspec.structs import replace

from reasoning_core.core.rng import Rng
from reasoning_core.engines.grammar import Channel, Grammar, Production
from reasoning_core.tasks.logic.sentences import (
    ANYONE,
    About,
    Anyone,
    Both,
    Exists,
    Formula,
    Is,
    Named,
    Overlaps,
    Reaches,
    Relates,
    Role,
    Unique,
    is_name,
    negation,
    symbols,
)
from reasoning_core.tasks.logic.vocabulary import PARTICIPLES, VERBS, WORDS
from reasoning_core.tasks.logic.worlds import Conflict

VERB_REUSE = 0.4
# A name that occurs only once would hint at a broken argument.
NAME_REUSE = 0.7
_TRIES = 30


class Lexicon:
    """Hands out the symbols of one problem: mostly new ones, and never one that the step at hand already has."""

    def __init__(self, rng: Rng, people: list[str], bushiness: float, word_reuse: float) -> None:
        self.rng = rng
        self.people = people
        self.bushiness = bushiness
        self.word_reuse = word_reuse
        self.names: list[str] = []
        """The people named so far."""
        self._words: list[str] = []
        self._verbs: list[str] = []
        self._taken: list[str] = []

    def start(self, taken: list[str]) -> None:
        self._taken = taken[:]

    def keep(self) -> None:
        """Make the symbols of the step at hand available for reuse."""
        for symbol in self._taken:
            used = self.names if is_name(symbol) else self._verbs if symbol in PARTICIPLES else self._words
            if symbol not in used:
                used.append(symbol)

    def name(self) -> str:
        return self._draw(self.people, self.names, NAME_REUSE)

    def role(self) -> Role:
        return Role(self._draw(VERBS, self._verbs, VERB_REUSE), self.rng.random() < 0.5)

    def literal(self) -> Is:
        return Is(self._draw(WORDS, self._words, self.word_reuse), self.rng.random() < 0.5)

    def property(self, greatest: int) -> Formula:
        return self._derive("property", greatest) if greatest else self.literal()

    def sentence(self, greatest: int) -> Formula:
        """A sentence with no connective between clauses, whose properties nest at most `greatest` deep."""
        return self._derive("sentence", greatest + 1)

    def _derive(self, symbol: str, greatest: int) -> Formula:
        return GRAMMAR.derive(self.rng, symbol, self, greatest=greatest, bushiness=self.bushiness).render(FORMULA)

    def _draw(self, source: list[str], used: list[str], reuse: float) -> str:
        random = self.rng.random
        for _ in range(_TRIES):
            pool = used if used and random() < reuse else source
            symbol = pool[int(random() * len(pool))]
            if symbol not in self._taken:
                self._taken.append(symbol)
                return symbol
        raise Conflict


def _sign(rng: Rng, _: Lexicon) -> bool:
    return rng.random() < 0.5


def _relates(rng: Rng, lexicon: Lexicon) -> Formula:
    return Relates(lexicon.role(), lexicon.name(), rng.chance(0.5))


def _reaches_anyone(rng: Rng, lexicon: Lexicon) -> Reaches:
    return Reaches(lexicon.role(), rng.chance(0.7), ANYONE, rng.chance(0.5))


def _reaches_others(rng: Rng, lexicon: Lexicon) -> Formula:
    return Reaches(lexicon.role(), True, Named(lexicon.name(), False), rng.chance(0.5))


def _aimed(reach: Reaches, target: Formula) -> Formula:
    return replace(reach, target=target)


def _some_other(rng: Rng, lexicon: Lexicon) -> Exists:
    return Exists(Named(lexicon.name(), False), ANYONE, rng.chance(0.5))


FORMULA = Channel[Formula]("formula")

# Every production is as likely as its negation, so the form of a sentence says nothing about its truth.
GRAMMAR = Grammar[Lexicon](
    [
        Production("sentence", "property", FORMULA(About), pick=lambda _, lexicon: lexicon.name(), weight=10),
        Production("sentence", "property property", FORMULA(lambda s, a, b: Exists(a, b, s)), pick=_sign, weight=6),
        Production("sentence", "property", FORMULA(lambda sign, body: Exists(ANYONE, body, sign)), pick=_sign),
        Production("sentence", "property", FORMULA(lambda some, body: replace(some, right=body)), pick=_some_other),
        Production("sentence", "property", FORMULA(lambda sign, body: Unique(body, sign)), pick=_sign),
        Production("property", "part part", FORMULA(lambda s, a, b: Both(a, b, s)), pick=_sign, weight=4),
        # A part is no conjunction itself, which would read "either either".
        *[
            production
            for head in ("property", "part")
            for production in (
                Production(head, "", pick=lambda _, lexicon: lexicon.literal(), weight=12),
                Production(head, "", pick=_relates, weight=2),
                Production(head, "", pick=_reaches_anyone, weight=0.6),
                Production(head, "", pick=_reaches_others, weight=0.4),
                Production(head, "property", FORMULA(_aimed), pick=_reaches_anyone, weight=4),
            )
        ],
    ]
)


def near_miss(sentence: Formula, people: list[str], rng: Rng, *, may_negate: bool = True) -> Formula:
    """The sentence with one change that a careless reader would overlook. It may or may not mean something else.

    Without `may_negate`, the change is never one more or one fewer "not", and there may be none.
    """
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
            if roll < 0.5 or not may_negate:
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
        return negation(formula) if may_negate and not isinstance(formula, Named) else formula

    return changed(sentence)
