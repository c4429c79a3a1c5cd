"""A layer is three look-alike sentences, one for each lane of a problem. Its words occur in no other layer.

In the trios below, each member can be the only true one, and all three can be false. For a trio of properties, each of
those cases can hold of everyone at once.
"""

from collections.abc import Callable, Sequence
from enum import Enum
from itertools import product

from msgspec import Struct

from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.tasks.logic.sentences import (
    ANYONE,
    About,
    Both,
    Exists,
    Formula,
    Is,
    Named,
    Reaches,
    Relates,
    Role,
    Unique,
    every,
    negation,
)
from reasoning_core.tasks.logic.vocabulary import NAMES, VERBS, WORDS

LANES = 3
_SIGN_PAIRS = list(product((True, False), repeat=2))


class Contrast(Enum):
    """All that tells the sentences of a layer apart."""

    NAMES = "who is named"
    SIGNS = "what is denied"
    VOICE = "which way the verbs point"
    QUANTIFIERS = "what is said of some, and what of all"
    STRUCTURE = "a verb's voice, or its quantifier, or both"


class Lexicon:
    """Hands out the symbols of one problem, and no word or verb twice."""

    def __init__(self, rng: Rng) -> None:
        self.rng = rng
        self.people = rng.sample(NAMES, LANES + 2)
        self.rivals, self.subjects = self.people[:LANES], self.people[LANES:]
        self._words, self._verbs = list(WORDS), list(VERBS)

    def sign(self) -> bool:
        return self.rng.random() < 0.5

    def literal(self) -> Is:
        return Is(self._take(self._words), self.rng.random() < 0.7)

    def role(self) -> Role:
        return Role(self._take(self._verbs), self.rng.random() < 0.3)

    def _take(self, unused: list[str]) -> str:
        if not unused:
            raise Reject("the words ran out")
        return unused.pop(self.rng.below(len(unused)))


class Subject(Struct, frozen=True):
    """A named person, or else everyone or someone in a group."""

    name: str = ""
    group: Formula = ANYONE
    universal: bool = False

    def has(self, body: Formula) -> Formula:
        if self.name:
            return About(self.name, body)
        return every(self.group, body) if self.universal else Exists(self.group, body)


class Layer(Struct, frozen=True):
    """Each lane has a property that is said of `subject` or, if there is none, a whole sentence."""

    lanes: Sequence[Formula]
    subject: Subject | None = None

    def claim(self, lane: int) -> Formula:
        return self.subject.has(self.lanes[lane]) if self.subject else self.lanes[lane]

    def everywhere(self, lane: int, value: bool) -> Formula:
        """The sentence that the lane has this value, whoever it is said of."""
        formula = self.lanes[lane] if value else negation(self.lanes[lane])
        return every(ANYONE, formula) if self.subject else formula


class Trio(Struct, frozen=True):
    """`members` gives three or four formulas, of which a layer takes any three."""

    members: Callable[[Lexicon], Sequence[Formula]]
    dual: bool = True
    """Whether the members' negations make a trio too."""


def _related_to(lexicon: Lexicon) -> list[Formula]:
    """Likes Ann, likes Bob, likes Eva."""
    role = lexicon.role()
    return [Relates(role, name) for name in lexicon.rivals]


def _related_only_to(lexicon: Lexicon) -> list[Formula]:
    """Likes nobody other than Ann."""
    role = lexicon.role()
    return [Reaches(role, True, Named(name, False), False) for name in lexicon.rivals]


def _said_of(lexicon: Lexicon) -> list[Formula]:
    """Ann is tall, Bob is tall, Eva is tall."""
    body = lexicon.literal() if lexicon.rng.chance(0.75) else Reaches(lexicon.role(), True, ANYONE, lexicon.sign())
    return [About(name, body) for name in lexicon.rivals]


def _counted(lexicon: Lexicon) -> list[Formula]:
    """Exactly one person likes Ann."""
    return [Unique(body) for body in _related_to(lexicon)]


def _paired(lexicon: Lexicon) -> list[Formula]:
    """Is both tall and kind, is tall but not kind."""
    first, second = lexicon.literal().word, lexicon.literal().word
    return [Both(Is(first, one), Is(second, other)) for one, other in _SIGN_PAIRS]


def _related_to_some(lexicon: Lexicon) -> list[Formula]:
    """Likes someone who is tall, likes someone who is not tall, does not like everyone who is tall."""
    role, word = lexicon.role(), lexicon.literal().word
    return [Reaches(role, linked, Is(word, sign)) for linked, sign in _SIGN_PAIRS]


def _overlapping(lexicon: Lexicon) -> list[Formula]:
    """Someone who is tall is kind, someone who is tall is not kind."""
    first, second = lexicon.literal().word, lexicon.literal().word
    return [Exists(Is(first, one), Is(second, other)) for one, other in _SIGN_PAIRS]


def _some_or_every(role: Role, target: Formula) -> list[Formula]:
    return [Reaches(role, True, target), Reaches(role, False, negation(target), False)]


def _nested(lexicon: Lexicon) -> list[Formula]:
    """Likes someone who trusts Ann, likes someone who is trusted by Ann, likes everyone who does not trust Ann."""
    outer, inner, name = lexicon.role(), lexicon.role(), lexicon.rng.choice(lexicon.rivals)
    return [body for way in (inner, inner.inverse()) for body in _some_or_every(outer, Relates(way, name))]


def _quantified(lexicon: Lexicon) -> list[Formula]:
    """Ann likes someone who is tall, Ann is liked by someone who is tall, Ann likes everyone who is not tall."""
    role, kind, name = lexicon.role(), lexicon.literal(), lexicon.rng.choice(lexicon.people)
    return [About(name, body) for way in (role, role.inverse()) for body in _some_or_every(way, kind)]


def _directed(lexicon: Lexicon) -> list[Formula]:
    """Ann likes someone who trusts Bob, with each verb active or passive."""
    outer, inner, (first, last) = lexicon.role(), lexicon.role(), lexicon.rng.sample(lexicon.people, 2)
    ways = product((outer, outer.inverse()), (inner, inner.inverse()))
    return [About(first, Reaches(one, True, Relates(other, last))) for one, other in ways]


def _doubly_quantified(lexicon: Lexicon) -> list[Formula]:
    """Someone who is tall likes someone who is kind, everyone who is not tall likes someone who is kind."""
    group, bodies = lexicon.literal(), _some_or_every(lexicon.role(), lexicon.literal())
    return [sentence for body in bodies for sentence in (Exists(group, body), every(negation(group), body))]


# Repeats set the shares.
PROPERTIES = {
    Contrast.NAMES: [Trio(_related_to)] * 5 + [Trio(_related_only_to, dual=False)],
    Contrast.SIGNS: [Trio(_paired, dual=False)] * 2 + [Trio(_related_to_some)],
    Contrast.STRUCTURE: [Trio(_nested)],
}
SENTENCES = {
    Contrast.NAMES: [Trio(_said_of)] * 4 + [Trio(_counted)],
    Contrast.SIGNS: [Trio(_overlapping)],
    Contrast.VOICE: [Trio(_directed)],
    Contrast.QUANTIFIERS: [Trio(_doubly_quantified)],
    Contrast.STRUCTURE: [Trio(_quantified)],
}


def draw_layer(lexicon: Lexicon, contrast: Contrast, subject: Subject | None, negated: bool = False) -> Layer:
    """If `negated`, each lane can be the only false one, and all three can be true."""
    rng = lexicon.rng
    trio = rng.choice((PROPERTIES if subject else SENTENCES)[contrast])
    lanes = rng.sample(trio.members(lexicon), LANES)
    if rng.chance(0.35) if trio.dual else negated:
        lanes = [negation(member) for member in lanes]
    return Layer(lanes, subject)


def draw_subject(lexicon: Lexicon) -> Subject:
    roll, name = lexicon.rng.random(), lexicon.rng.choice(lexicon.subjects)
    if roll < 0.6:
        return Subject(name)
    return Subject(group=lexicon.literal() if roll < 0.85 else Named(name, False), universal=lexicon.sign())
