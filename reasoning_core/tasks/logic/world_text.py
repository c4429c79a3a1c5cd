"""A finite world on one line: its people, and then who has each property and which pairs stand in each relation."""

import re
from itertools import groupby
from operator import itemgetter

from reasoning_core.core.errors import Unreadable
from reasoning_core.tasks.logic.reading import VERB_OF, WORD_OF
from reasoning_core.tasks.logic.sentences import World

MAX_PEOPLE = 12

_SET = re.compile(r" ?([a-z-]++) ?= ?\{([^{}]*+)\} ?")
_PAIR = re.compile(r"\( ?(\w++) ?, ?(\w++) ?\)")
_PERSON = re.compile(r"[a-z][a-z0-9]*+")


def print_world(world: World) -> str:
    sets = [f"people = {{{', '.join(world.people)}}}"]
    ordered = sorted(world.facts, key=lambda fact: (len(fact), fact[0].split()[-1]))
    for symbol, facts in groupby(ordered, itemgetter(0)):
        members = ", ".join([fact[1] if len(fact) == 2 else f"({fact[1]}, {fact[2]})" for fact in facts])
        sets.append(f"{symbol}s = {{{members}}}" if members[0] == "(" else f"{symbol.split()[-1]} = {{{members}}}")
    return "; ".join(sets) + "."


def read_world(text: str) -> World:
    sets: dict[str, str] = {}
    for part in " ".join(text.lower().split()).removesuffix(".").split(";"):
        found = _SET.fullmatch(part)
        if found is None or found[1] in sets:
            raise Unreadable("a world gives each `word = {members}` once, between semicolons")
        sets[found[1]] = found[2]
    people = tuple(dict.fromkeys(_people(sets.pop("people", ""))))
    if not 0 < len(people) <= MAX_PEOPLE:
        raise Unreadable(f"a world has from 1 to {MAX_PEOPLE} people")
    facts: list[tuple[str, ...]] = []
    for symbol, members in sets.items():
        if symbol in WORD_OF:
            facts += [(WORD_OF[symbol], person) for person in _people(members)]
        elif symbol in VERB_OF and not _PAIR.sub("", members).strip(", "):
            facts += [(VERB_OF[symbol], x.capitalize(), y.capitalize()) for x, y in _PAIR.findall(members)]
        else:
            raise Unreadable(f"{symbol[:30]!r} is neither a property with people nor a relation with pairs")
    if any(person not in people for fact in facts for person in fact[1:]):
        raise Unreadable("someone is not among the world's people")
    return World(people, tuple(facts))


def _people(members: str) -> list[str]:
    people = members.replace(",", " ").split()
    if not all(map(_PERSON.fullmatch, people)):
        raise Unreadable("a person is one word")
    return [person.capitalize() for person in people]
