"""Draw grammars, and strings of a given length from them."""

from functools import cache
from itertools import product
from string import ascii_lowercase, ascii_uppercase

from reasoning_core.core.draw import Draw
from reasoning_core.core.errors import Reject
from reasoning_core.core.rng import Rng
from reasoning_core.engines.earley import Grammar, Rules
from reasoning_core.tasks.grammars.language import Language, read_rules, shape_key
from reasoning_core.tasks.grammars.written import FAMILIES

WRITTEN_SHARE = 0.1
WORDS_SHARE = 0.3

# The shapes of a body, each as often as it should be drawn: t is a terminal and N a nonterminal.
_ENDING = ("",) * 3 + ("t",) * 7 + ("tt",) * 3 + ("ttt",)
_GROWING = (
    ("tN", "Nt", "tNt") * 6 + ("tNN", "NtN", "NNt", "ttN", "Ntt", "NN", "tNtN") * 2 + ("N", "NtNt", "tNNt", "ttNt")
)
_CAPITALS = "ABCDEFGHJKLMNPQRTUVWXYZ"
_WORDS = (
    "ant", "arm", "bag", "bat", "bee", "box", "bus", "cap", "cat", "cow", "cup", "day", "dog", "ear", "egg", "elm",
    "fan", "fig", "fox", "gem", "hat", "hen", "ice", "ink", "jam", "jar", "key", "kit", "leg", "log", "map", "mud",
    "net", "nut", "oak", "owl", "pen", "pig", "pot", "rat", "rug", "sea", "sky", "sun", "tea", "toy", "van", "web",
)  # fmt: skip
VOCABULARIES = {"letters": tuple(ascii_lowercase), "words": _WORDS}


@cache
def _bodies(shapes: tuple[str, ...], nonterminals: str, terminals: str) -> list[list[str]]:
    """All the bodies of each shape."""
    fills = {
        shape: ["".join(body) for body in product(*[terminals if kind == "t" else nonterminals for kind in shape])]
        for shape in dict.fromkeys(shapes)
    }
    return [fills[shape] for shape in shapes]


def random_rules(rng: Rng, heads: str, terminals: str, third_rule: float) -> Rules:
    """Rules in which every nonterminal is reachable and derives some string. It has two, or by chance three."""
    random = rng.random
    ending, growing = _bodies(_ENDING, "", terminals), _bodies(_GROWING, heads, terminals)
    rules: dict[str, list[str]] = {}
    mentioned = ""
    for place, head in enumerate(heads):
        later = heads[place + 1 :]
        # The first body names only later nonterminals, so each derivation can end.
        pools = _bodies(_GROWING, later, terminals) if later and random() < 0.35 else ending
        bodies = []
        for _ in range(2 + (random() < third_rule)):
            pool = pools[int(random() * len(pools))]
            body = pool[int(random() * len(pool))]
            if body not in bodies:
                bodies.append(body)
            pools = growing if len(bodies) == 1 or random() < 0.8 else ending
        mentioned += "".join(bodies)
        if later and later[0] not in mentioned:
            bodies.append(rng.choice(rng.choice(_bodies(_GROWING, later[0], terminals))))
        rules[head] = bodies
    return rules


def named(draw: Draw, grammar: Grammar) -> Language:
    """The grammar with random names. They are drawn last, as most candidates never need them."""
    vocabulary = draw.asked(*VOCABULARIES) or ("words" if draw.chance(WORDS_SHARE) else "letters")
    names = draw.sample(VOCABULARIES[vocabulary], len(grammar.terminals))
    names += ["S", *draw.sample(_CAPITALS, len(grammar.rules) - 1)]
    return Language(grammar, dict(zip([*grammar.terminals, *grammar.rules], names, strict=True)))


class Source:
    """A grammar in the row's split, with no useless symbol and none that derives itself alone."""

    def __init__(self, draw: Draw, least_tokens: float, third_rule: float) -> None:
        def make() -> tuple[Rules, dict[str, str] | None]:
            if not draw.asked(*VOCABULARIES) and draw.chance(WRITTEN_SHARE):
                return read_rules(draw.choice(FAMILIES)(draw))
            heads = ascii_uppercase[: 3 + int(0.3 * draw.level + 1.5 * draw.random())]
            terminals = ascii_lowercase[: int(least_tokens + 2 * draw.random())]
            return random_rules(draw, heads, terminals, third_rule), None

        rules, self._names = draw.in_split(make, lambda made: shape_key(made[0]))
        self._draw = draw
        self.grammar = Grammar(rules)
        if self.grammar.has_cycle():
            raise Reject("a symbol derives itself alone")
        self.sentences = Sentences(self.grammar, draw)

    def language(self) -> Language:
        return Language(self.grammar, self._names) if self._names else named(self._draw, self.grammar)


class Sentences:
    """Random strings of a grammar with no cycle. A derivation shares out its slack: the tokens beyond the fewest."""

    def __init__(self, grammar: Grammar, rng: Rng) -> None:
        self._grammar = grammar
        self._random = rng.random
        shortest = grammar.shortest
        # Peeling off the nonterminals that name only finite ones leaves those with endless strings.
        endless, count = set(grammar.rules), 0
        while len(endless) != count:
            count = len(endless)
            endless = {head for head in endless if not endless.isdisjoint("".join(grammar.rules[head]))}
        if grammar.start not in endless:
            raise Reject("the language is finite")
        self._endless = endless
        self._rules: dict[str, list[tuple[str, int, int]]] = {}
        """Each body with the slack that it takes, and how many of its symbols can take more."""
        for head, bodies in grammar.rules.items():
            self._rules[head] = rules = []
            for body in bodies:
                cost, open_ended = -shortest[head], 0
                for symbol in body:
                    cost += shortest.get(symbol, 1)
                    open_ended += symbol in endless
                rules.append((body, cost, open_ended))
        self._fitting: dict[tuple[str, int], list[tuple[str, int, int]]] = {}
        self._most_cost = max([cost for rules in self._rules.values() for _, cost, _ in rules])

    def near(self, length: int) -> str:
        """A string of at most this length, and mostly of just this length."""
        start = self._grammar.start
        slack = length - self._grammar.shortest[start]
        if slack < 0:
            raise Reject("every string is too long")
        return self._derive(start, slack)[0]

    def several(self, length: int, draws: int, most_misses: int) -> list[str]:
        """Different strings of one length. A grammar whose draws repeat is rejected: luck would solve its rows."""
        strings = [self.near(length)]
        if len(strings[0]) < length - 1:
            raise Reject("no string has about this length")
        for drawn in range(2, draws + 1):
            other = self.near(len(strings[0]))
            if len(other) == len(strings[0]) and other not in strings:
                strings.append(other)
            elif drawn - len(strings) > most_misses:
                raise Reject("few strings have this length")
        return strings

    def _derive(self, head: str, slack: int) -> tuple[str, int]:
        """A string of `head`, and the slack that it left."""
        random, endless = self._random, self._endless
        key = head, slack if slack <= self._most_cost else self._most_cost + 1
        fitting = self._fitting.get(key)
        if fitting is None:
            affordable = [rule for rule in self._rules[head] if rule[1] <= slack]
            fitting = self._fitting[key] = [rule for rule in affordable if rule[2] or rule[1] == slack] or affordable
        body, cost, open_ended = fitting[int(random() * len(fitting))]
        slack -= cost
        tokens = ""
        for symbol in body:
            if symbol >= "a":
                tokens += symbol
                continue
            share = slack
            if symbol in endless:
                if open_ended > 1:
                    share = int(random() * (slack + 1))
                open_ended -= 1
            part, left = self._derive(symbol, share)
            tokens += part
            slack -= share - left
        return tokens, slack
