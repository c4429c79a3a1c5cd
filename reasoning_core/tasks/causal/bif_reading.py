"""Read Bayesian networks in the Bayesian Interchange Format, as bnlearn, pgmpy, pyAgrum and JavaBayes write it."""

import re
from collections.abc import Iterable, Sequence
from decimal import Context, Decimal, localcontext
from functools import cache, lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import product
from math import prod
from typing import Any

from lark import Lark, Token, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from reasoning_core.core.errors import InputError, unknown_name
from reasoning_core.core.user_text import bounded_text
from reasoning_core.tasks.causal.networks import EXACT, ONE, ZERO, Node

MAX_CHARACTERS = 10_000_000
MAX_VARIABLES = 2_000
MAX_STATES = 100
MAX_PARENTS = 30
MAX_ENTRIES = 1_000_000
MAX_NAME = 60
MAX_PLACES = 40

_NAME = r'"[^"\n]*+"|(?:[^\s(){}\[\],;|"\/]|\/(?![\/*]))++'
_COMMENT = r"\/\/[^\n]*+|\/\*(?:[^*]|\*(?!\/))*+\*\/"
_NUMBERS = rf"(?:\s|{_COMMENT})*+[-+.\d](?:[-+.\deE,\s]|{_COMMENT})*+;"
# A list of names is one token, and so is a row: the parser's time goes on tokens, not on characters.
_GRAMMAR = rf"""
start: _block* (_network _block*)?
_block: variable | probability
_network: "network"i network_name "{{" _PROPERTY* "}}"
network_name: NAMES?
variable: "variable"i NAME "{{" _PROPERTY* "type"i "discrete"i "[" NAME "]" "{{" [NAMES] "}}" ";"? _PROPERTY* "}}"
probability: "probability"i "(" NAME ("|" | ",")? [NAMES] ")" "{{" (ROW | TABLE | DEFAULT | _PROPERTY)* "}}"

NAME: /{_NAME}/
NAMES: /(?:(?:{_NAME})(?:[\s,]|{_COMMENT})*+)++/
ROW: /\((?:{_NAME}|[\s,]|{_COMMENT})*+\){_NUMBERS}/
TABLE: /table{_NUMBERS}/i
DEFAULT: /default{_NUMBERS}/i
_PROPERTY: /property\b(?:"[^"\n]*+"|[^;"])*+;/i
%ignore /\s+/
%ignore /{_COMMENT}/
"""
_WORD = re.compile(rf"{_COMMENT}|({_NAME}|\))")
_NUMBER = re.compile(r"[-+]?(?:\d{1,400}+\.?\d{0,400}+|\.\d{1,400}+)(?:[eE][-+]?\d{1,3})?", re.ASCII)
_DELIMITER = re.compile(r"[(){}\[\],;|]")
# A row that misses 1 by no more than this is rescaled, however many digits it is written with.
_NEGLIGIBLE = Decimal("0.0001")
# Numbers with one decimal place, such as 0.3, are taken to be meant as they stand.
_FEWEST_ROUNDED_PLACES = 2
_RESCALED_DIGITS = 9

Row = tuple[Decimal, ...]


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def find(kind: str, name: object, known: Sequence[str]) -> int:
    """The position of `name` in `known`. Letter case counts only where it tells two names apart."""
    text = str(name).strip()
    if text in known:
        return known.index(text)
    matches = [place for place, other in enumerate(known) if other.lower() == text.lower()]
    if len(matches) != 1:
        raise unknown_name(kind, name, known)
    return matches[0]


def read_bif(text: str) -> list[Node]:
    """The nodes of a network, in order of name. Rows that miss 1 by rounding are rescaled to sum to it exactly."""
    text = bounded_text("BIF network", text, MAX_CHARACTERS)
    tree = _parse(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))
    states = _variables([block for block in tree.children if block.data == "variable"])
    names = sorted(states)
    nodes: dict[str, Node] = {}
    room = MAX_ENTRIES
    for block in tree.children:
        if block.data == "probability":
            node = _node(block, names, states, room)
            if nodes.setdefault(node.name, node) is not node:
                raise _error(block.children[0], f"{node.name} has two probability blocks")
            room -= len(node.numbers)
    if missing := [name for name in names if name not in nodes]:
        raise InputError(f"{missing[0]} has no probability block")
    try:
        TopologicalSorter({name: [names[parent] for parent in nodes[name].parents] for name in names}).prepare()
    except CycleError as error:
        raise InputError(f"the network has a cycle: {' -> '.join(error.args[1])[:300]}") from None
    return [nodes[name] for name in names]


def _parse(text: str) -> Any:
    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        if isinstance(error, UnexpectedCharacters) or (isinstance(error, UnexpectedToken) and error.token):
            found = text[error.pos_in_stream :][:30].partition("\n")[0]
            raise InputError(f"line {error.line} is not BIF, from {found!r}") from None
        raise InputError("the BIF text ends inside a block") from None


def _error(where: Token, message: str) -> InputError:
    return InputError(f"line {where.line}: {message}")


def _words(token: str | None) -> list[str]:
    """The names, numbers and closing bracket in a token."""
    return list(filter(None, _WORD.findall(token or "")))


def _name(token: Token, word: str) -> str:
    name = word.strip('"').strip()
    if not 0 < len(name) <= MAX_NAME or _DELIMITER.search(name) or not name.isprintable():
        raise _error(token, f"{name[:MAX_NAME]!r} is not a name of 1 to {MAX_NAME} characters without (){{}}[],;|")
    return name


def _variables(blocks: Sequence[Any]) -> dict[str, tuple[str, ...]]:
    if not 0 < len(blocks) <= MAX_VARIABLES:
        raise InputError(f"a network declares 1 to {MAX_VARIABLES:,} variables, and this text has {len(blocks):,}")
    variables: dict[str, tuple[str, ...]] = {}
    for block in blocks:
        token, count, listed = block.children
        name, states = _name(token, token), tuple([_name(listed, word) for word in _words(listed)[: MAX_STATES + 1]])
        if name in variables:
            raise _error(token, f"{name} is declared twice")
        if "=" in name:
            raise _error(token, f"a variable's name cannot hold '=', as {name!r} does")
        if not 0 < len(states) <= MAX_STATES or len(set(states)) < len(states):
            raise _error(count, f"{name} needs 1 to {MAX_STATES} states, all different")
        if count != str(len(states)):
            raise _error(count, f"{name} declares {count[:20]} states and lists {len(states)}")
        variables[name] = states
    return variables


def _find(kind: str, token: Token, word: str, known: Sequence[str]) -> int:
    name = _name(token, word)
    try:
        return find(kind, name, known)
    except InputError as error:
        raise _error(token, str(error)) from None


def _node(block: Any, names: Sequence[str], states: dict[str, tuple[str, ...]], room: int) -> Node:
    head, listed, *entries = block.children
    name = names[_find("variable", head, head, names)]
    words = _words(listed)
    if len(words) > MAX_PARENTS:
        raise _error(head, f"{name} has more than {MAX_PARENTS} parents")
    parents = tuple([_find("variable", listed, word, names) for word in words])
    if len(set(parents)) < len(parents):
        raise _error(head, f"{name} lists a parent twice")
    size, options = len(states[name]), [states[names[parent]] for parent in parents]
    if size * prod(map(len, options)) > room:
        raise _error(head, f"the tables have more than {MAX_ENTRIES:,} entries in all")
    cases = list(product(*options))
    rows: dict[tuple[str, ...] | None, Row] = {}
    for entry in entries:
        for case, numbers in _rows(entry, name, size, options, cases):
            if case in rows:
                raise _error(entry, f"{name} has two rows for ({', '.join(case or ['default'])})")
            rows[case] = _distribution(entry, name, numbers, size)
    if None not in rows and (missing := [case for case in cases if case not in rows]):
        raise _error(head, f"{name} has no row for ({', '.join(missing[0])})" if parents else f"{name} has no table")
    table = [number for case in cases for number in rows.get(case) or rows[None]]
    return Node(name, states[name], parents, numbers=tuple(table))


def _rows(
    entry: Token, name: str, size: int, options: Sequence[Sequence[str]], cases: Sequence[tuple[str, ...]]
) -> Iterable[tuple[tuple[str, ...] | None, list[Decimal]]]:
    """The parents' states and the numbers of each row in an entry. The default row has None for its states."""
    if entry.type == "ROW":
        words = _words(entry)
        end = words.index(")")
        if end != len(options):
            raise _error(entry, f"a row of {name} names {end} states, for {len(options)} parents")
        case = [known[_find("state", entry, word, known)] for word, known in zip(words, options, strict=False)]
        return [(tuple(case), _numbers(entry, words[end + 1 :]))]
    numbers = _numbers(entry, _words(entry[len(entry.type) :]))
    if entry.type == "DEFAULT":
        return [(None, numbers)]
    if len(numbers) != size * len(cases):
        raise _error(entry, f"the table of {name} has {len(numbers)} numbers, and needs {size * len(cases)}")
    # In a flat table the variable's own state varies slowest.
    return [(case, numbers[place :: len(cases)]) for place, case in enumerate(cases)]


def _numbers(token: Token, words: Sequence[str]) -> list[Decimal]:
    if len(words) > MAX_ENTRIES:
        raise _error(token, f"the tables have more than {MAX_ENTRIES:,} entries in all")
    numbers = []
    for word in words:
        if (number := _probability(word)) is None:
            raise _error(token, f"{word[:30]} is not a probability")
        numbers.append(number)
    return numbers


@lru_cache(maxsize=1024)
def _probability(word: str) -> Decimal | None:
    """Large tables repeat a few numbers, above all 0."""
    if _NUMBER.fullmatch(word) and 0 <= (number := Decimal(word)) <= 1:
        return number.copy_abs().normalize(EXACT)
    return None


def _missed_by_rounding(numbers: Sequence[Decimal], total: Decimal, places: int) -> bool:
    """Whether rounding explains a row's sum, and rescaling moves no number by more than a unit in the last place.

    A 0 says that a state is impossible, so it is never taken for a rounded number.
    """
    miss, unit = abs(total - 1), ONE.scaleb(-max(places, _FEWEST_ROUNDED_PLACES))
    return 2 * miss < unit * sum(map(bool, numbers)) and max(numbers) * miss <= unit * total


def _distribution(where: Token, name: str, numbers: list[Decimal], size: int) -> Row:
    if len(numbers) != size:
        raise _error(where, f"a row of {name} has {len(numbers)} numbers, for {size} states")
    places = -min(int(number.as_tuple().exponent) for number in set(numbers))
    if places > MAX_PLACES:
        raise _error(where, f"a probability of {name} has more than {MAX_PLACES} decimal places")
    with localcontext(EXACT):
        total = sum(numbers, ZERO)
        if total == ONE:
            return tuple(numbers)
        if abs(total - 1) > _NEGLIGIBLE and not _missed_by_rounding(numbers, total, places):
            raise _error(where, f"a row of {name} sums to {total}, which is not 1 within rounding")
        shares = list(map(Context(prec=_RESCALED_DIGITS).divide, numbers, [total] * size))
        shares[shares.index(max(shares))] += 1 - sum(shares)
        return tuple([share.normalize() for share in shares])
