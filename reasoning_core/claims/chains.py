"""Find the chains of a sentence: expressions joined by `=`, `<` and the like, with words for units among them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from reasoning_core.claims.tokens import CONNECTIVES, Token, word_set
from reasoning_core.claims.units import unit_of

DEEPEST = 20
MOST_UNIT_WORDS = 8

# After one of these, an expression is only a part of what is meant, as in "half of 10 + 2" or "Step 1 - 3 * 4".
_MODIFIERS = word_set(
    "x twice thrice half double triple times than negative root log ln sin cos tan over if unless when until not step "
    "day week year month case row column line equation eq option part item round node box page level phase"
)
_FUNCTION_WORDS = word_set(
    "half third thirds quarter quarters fifth tenth percent root square cube average mean factorial reciprocal digits "
    "digit remainder value floor ceiling length negation opposite inverse"
)
# After one of these, an expression is the subject, as in "the product 3 * 4 is 12".
_NOUNS = word_set("product sum difference quotient expression bracket numerator denominator")
_LEAD_INS = CONNECTIVES | _NOUNS
_JOINS = word_set("of at by off from per to into in with for each choose")
# Among the words after a number, these change its value.
_ALTERS = word_set(
    "remainder r rem half halves third thirds fourths fifths tenths hundredths tens factorial doubled twice tripled "
    "halved rounded base modulo point pi root out"
)


@dataclass(slots=True)
class Side:
    tokens: list[Token]
    """With the words for its units."""
    is_partial: bool = False
    """Whether something next to it may belong to it, so that its value may not be the one that is meant."""

    @property
    def operands(self) -> list[Token]:
        return [token for token in self.tokens if token.kind in ("number", "name", "term")]

    @property
    def words(self) -> list[str]:
        return [token.text.lower() for token in self.tokens if token.kind == "word"]

    @property
    def computes(self) -> bool:
        """Whether it is more than one signed number or name."""
        return len(self.operands) > 1 or any(t.kind == "function" or t.text in "²³!" for t in self.tokens)

    @property
    def end(self) -> int:
        return next(token.end for token in reversed(self.tokens) if token.kind != "word")


@dataclass(slots=True)
class Chain:
    sides: list[Side]
    relations: list[str] = field(default_factory=list)
    modulus: Token | None = None
    """The `n` of a closing `(mod n)`."""
    follows_a_word: bool = False
    ends_clause: bool = False


def chains(tokens: list[Token]) -> Iterator[Chain]:
    place = 1
    while place < len(tokens) - 1:
        start, end = place, _expression_end(tokens, place)
        if end is None:
            place += 1
            continue
        before = tokens[start - 1]
        follows_a_word = before.kind == "word" and before.text.lower() not in _LEAD_INS
        chain = Chain([Side(tokens[start:end], _continues_leftwards(tokens, start))], follows_a_word=follows_a_word)
        while tokens[end].kind == "relation" and (further := _expression_end(tokens, end + 1)) is not None:
            chain.relations.append(tokens[end].text)
            chain.sides.append(Side(tokens[end + 1 : further]))
            end = further
        if [token.text for token in tokens[end : end + 2]] == ["(", "mod"] and tokens[end + 2].kind == "number":
            chain.modulus = tokens[end + 2]
        chain.sides[-1].is_partial |= _continues_rightwards(tokens, end)
        chain.ends_clause = tokens[end].kind in ("stop", "comma")
        for side in chain.sides:
            side.is_partial |= not _ALTERS.isdisjoint(side.words)
        if chain.relations:
            yield chain
        place = end


def _expression_end(tokens: list[Token], place: int) -> int | None:
    """Where the longest expression that starts here ends, with its units."""
    end, depth, calls, signs, wants_operand = None, 0, 0, 0, True
    while depth <= DEEPEST and signs <= 2:
        before, token = tokens[place - 1], tokens[place]
        kind = token.kind
        if kind == "function":
            calls += 1
            wants_operand = True
        elif kind == "open" and (wants_operand or (before.end == token.start and before.kind != "word")):
            depth, wants_operand = depth + 1, True
        elif wants_operand:
            if kind not in ("number", "name", "term") and token.text not in ("+", "-"):
                break
            wants_operand = kind == "operator"
            signs = signs + 1 if wants_operand else 0
        elif (kind == "word" and before.kind != "name") or _opens_a_rate(tokens, place):
            if (after_units := _units_end(tokens, place)) == place:
                break
            place = after_units - 1
        elif kind == "operator" or (kind == "comma" and calls and depth):
            wants_operand = True
        elif kind == "close" and depth:
            depth -= 1
        elif kind != "suffix" and not (kind == "name" and before.end == token.start):
            break
        place += 1
        if not (depth or wants_operand):
            end = place
    return end


def _opens_a_rate(tokens: list[Token], place: int) -> bool:
    """Whether this is the bar of "3/hour". If so, it and the unit become words."""
    bar, unit = tokens[place], tokens[min(place + 1, len(tokens) - 1)]
    if bar.text != "/" or tokens[place - 1].kind != "number" or not (unit.text.isalpha() and len(unit.text) > 1):
        return False
    if unit.kind in ("word", "name"):
        bar.kind = unit.kind = "word"
    return bar.kind == "word"


def _units_end(tokens: list[Token], start: int) -> int:
    """Where the words end that name a number's unit, as in "60 miles/hour" or "3 red apples per day"."""
    if tokens[start - 1].kind == "word":
        return start
    place = start
    while place - start < MOST_UNIT_WORDS and tokens[place].kind == "word":
        if tokens[place].text.lower() in CONNECTIVES:
            break
        place += 1
        if tokens[place].text == "/" and tokens[place + 1].kind in ("word", "name"):
            tokens[place].kind = tokens[place + 1].kind = "word"
    return place


def _continues_leftwards(tokens: list[Token], start: int) -> bool:
    first, second = tokens[start : start + 2]
    if first.text == "+" or (first.text == "-" and first.end < second.start):
        return True
    while tokens[start - 1].kind == "open":
        start -= 1
    before = tokens[start - 1]
    if before.kind == "comma":
        return before.end == first.start or (tokens[start - 2].kind == "number" and _is_bracketed(tokens, start))
    if before.kind != "word":
        return before.kind not in ("stop", "relation") or (first.text == "-" and before.end == first.start > 0)
    word, earlier = before.text.lower(), tokens[max(0, start - 4) : start - 1]
    if (
        word in _MODIFIERS
        or before.end == first.start
        or (word == "of" and earlier[-1].text.lower() in _FUNCTION_WORDS)
    ):
        return True
    # A number before a comma belongs to another phrase.
    return (
        word in _JOINS and earlier[-1].kind != "comma" and any(token.kind in ("number", "suffix") for token in earlier)
    )


def _is_bracketed(tokens: list[Token], place: int) -> bool:
    near = [token.kind for token in tokens[max(0, place - 12) : place]]
    return near.count("open") > near.count("close")


def _continues_rightwards(tokens: list[Token], end: int) -> bool:
    last, after = tokens[end - 1 : end + 1]
    following = tokens[min(end + 1, len(tokens) - 1)]
    if last.kind == "word":
        # As in "1 hour 30 minutes" and "2 feet and 3 inches".
        more = after.kind == "number" or (after.text == "and" and following.kind == "number")
        return (more and (unit_of(last.text) is not None or tokens[end - 2].kind != "word")) or after.kind == "operator"
    if after.kind == "comma":
        return following.kind == "number" and following.start == after.end
    if after.text == "and":
        return following.kind == "number" or following.text == "a"
    if after.kind == "open":
        return following.text != "mod" and _expression_end(tokens, end) is not None
    return after.kind not in ("stop", "close", "word", "relation") and after.text not in ("…", "...")
