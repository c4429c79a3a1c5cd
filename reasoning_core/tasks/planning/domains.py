"""Sample a STRIPS domain: its types, predicates and action schemas."""

from reasoning_core.core.draw import Draw
from reasoning_core.tasks.planning.strips import ROOT_TYPE, Atom, Domain, Literals, Schema


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Nouns and verbs are regular, so that the English rendering follows from the names by rule.
PLACES = _words("harbor meadow citadel orchard canyon island market forest tundra lagoon village quarry")
TYPES = _words("owl otter robot knight heron pilot badger wizard raven scout lizard monk tiger baker falcon sailor")
ACTIONS = _words(
    "nudge summon coax greet tickle startle bless charm scold soothe tempt salute praise lure prod rouse dazzle "
    "amuse tease cheer hail bribe flatter train"
)
PREDICATES_BY_ARITY = (
    _words("gate-open lamp-lit bell-ringing bridge-raised tide-high flag-flying alarm-set kettle-hot well-full"),
    _words("calm awake muddy hungry brave hidden warm proud dizzy ready lucky busy wet armed curious tired"),
    _words("guards follows trusts admires fears owes leads shadows likes helps avoids obeys"),
    _words("shows sends presents recommends"),
)
VARIABLES = ("?x", "?y", "?z")

_ARITIES = (0,) * 4 + (1,) * 14 + (2,) * 5 + (3,)
# The chances that an action takes a second parameter where its first would do, requires what it deletes, requires
# that what it adds is false, and negates a further test.
_SECOND_PARAMETER, _GUARDED_DELETE, _GUARDED_ADD, _NEGATED_TEST = 0.2, 0.9, 0.3, 0.3
_HAS_STATIC_PREDICATE = 0.3


class _Sketch:
    """A schema in the making. Its parameters are those that its atoms call for."""

    __slots__ = ("adds", "deletes", "forbids", "parameters", "requires")

    def __init__(self) -> None:
        self.parameters: dict[str, str] = {}
        self.requires: list[Atom] = []
        self.forbids: list[Atom] = []
        self.adds: list[Atom] = []
        self.deletes: list[Atom] = []

    def atom(self, draw: Draw, predicate: str, kinds: tuple[str, ...], fresh: float) -> Atom | None:
        """An atom over distinct parameters. `fresh` is the chance of a second parameter where the first would do."""
        parameters, words = self.parameters.copy(), [predicate]
        for kind in kinds:
            known = [variable for variable in parameters if parameters[variable] == kind and variable not in words]
            if known and (len(parameters) > 1 or draw.random() >= fresh):
                words.append(draw.choice(known))
            elif len(parameters) < len(VARIABLES):
                words.append(VARIABLES[len(parameters)])
                parameters[words[-1]] = kind
            else:
                return None
        self.parameters = parameters
        return " ".join(words)

    def add(self, draw: Draw, predicate: str, kinds: tuple[str, ...]) -> None:
        atom = self.atom(draw, predicate, kinds, _SECOND_PARAMETER)
        if atom and atom not in self.adds:
            self.adds.append(atom)
            if draw.random() < _GUARDED_ADD:
                self.forbids.append(atom)

    def delete(self, draw: Draw, predicate: str, kinds: tuple[str, ...]) -> None:
        atom = self.atom(draw, predicate, kinds, _SECOND_PARAMETER)
        if atom in self.adds:
            # The action then moves the predicate from one object to another.
            atom = self.atom(draw, predicate, kinds, 1)
        if atom and atom not in self.adds and atom not in self.deletes:
            self.deletes.append(atom)
            if draw.random() < _GUARDED_DELETE:
                self.requires.append(atom)

    def test(self, draw: Draw, predicate: str, kinds: tuple[str, ...]) -> None:
        atom = self.atom(draw, predicate, kinds, 0)
        if atom and atom not in self.adds + self.requires + self.forbids:
            negative = draw.random() < _NEGATED_TEST and atom not in self.deletes
            (self.forbids if negative else self.requires).append(atom)

    def schema(self, name: str) -> Schema:
        typed = list(self.parameters.items())
        distinct = [f"= {a} {b}" for n, (b, other) in enumerate(typed) for a, kind in typed[:n] if kind == other]
        needs = Literals(tuple(self.requires), (*self.forbids, *distinct))
        return Schema(name, self.parameters, needs, Literals(tuple(self.adds), tuple(self.deletes)))


def sample_domain(draw: Draw, level: float) -> Domain:
    """Deal each predicate out to the schemas once as an add effect and once as a delete effect.

    So what one action uses up, another can restore. The exceptions are one resource that nothing restores, which
    makes dead ends, and sometimes one predicate that never changes.
    """
    choice = draw.choice
    kinds = draw.sample(TYPES, 2 + draw.chance(0.05 * level))
    predicates = {
        choice(PREDICATES_BY_ARITY[2]): (kinds[0], choice(kinds)),
        choice(PREDICATES_BY_ARITY[1]): (kinds[1],),
    }
    count = draw.whole(6 + 0.35 * level)
    while len(predicates) < count:
        arity = choice(_ARITIES)
        predicates.setdefault(choice(PREDICATES_BY_ARITY[arity]), tuple([choice(kinds) for _ in range(arity)]))
    names = draw.shuffled(list(predicates))
    fluents = names[draw.chance(_HAS_STATIC_PREDICATE) :]
    sketches = [_Sketch() for _ in range(draw.whole(3 + 0.55 * level))]
    for deal, hand in ((_Sketch.add, fluents[1:]), (_Sketch.delete, draw.shuffled(fluents))):
        for turn in range(max(len(hand), len(sketches))):
            name = hand[turn % len(hand)]
            deal(sketches[turn % len(sketches)], draw, name, predicates[name])
        draw.shuffle(sketches)
    # A predicate that never changes comes first, so it is always tested.
    for turn in range(int(len(sketches) * (1 + 0.05 * level))):
        name = choice(names) if turn else names[0]
        sketches[turn % len(sketches)].test(draw, name, predicates[name])
    draw.shuffle(sketches)
    schemas = tuple(map(_Sketch.schema, sketches, sorted(draw.sample(ACTIONS, len(sketches)))))
    # An atom is dropped if it needs one parameter too many, so a predicate or a type may have gone unused.
    atoms = [atom for sketch in sketches for atom in sketch.requires + sketch.forbids + sketch.adds + sketch.deletes]
    used = {name: predicates[name] for name in sorted({atom.partition(" ")[0] for atom in atoms})}
    types = dict.fromkeys(sorted({kind for signature in used.values() for kind in signature}), ROOT_TYPE)
    return Domain(choice(PLACES), types, {}, used, schemas)


def shape(domain: Domain) -> str:
    """How many arguments each condition and effect of each schema has. No renaming or reordering changes that."""
    shapes = []
    for schema in domain.schemas:
        needs, effect = schema.precondition, schema.effect
        groups = (needs.true, needs.false, effect.true, effect.false)
        shapes.append(str([sorted([atom.count(" ") for atom in group]) for group in groups]))
    return "".join(sorted(shapes))
