"""Audit the state tasks: stories of things and beliefs with clingo, references with Z3, and routes with sympy."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

import z3
from sympy.combinatorics import Permutation

from reasoning_core.audit.answer_sets import answer_sets
from reasoning_core.audit.phrasebook import Phrasebook, Reading, Sentence
from reasoning_core.core.errors import Undecided, Unreadable

_OBJECTS = Phrasebook.from_file("object_tracking")
_BELIEFS = Phrasebook.from_file("belief_tracking")
_REFERENCES = Phrasebook.from_file("coreference")
_ROUTES = Phrasebook.from_file("pointer_chasing")
_Z3_WORK = 10_000_000
_OBJECT_EVENTS = {"rotate", "swap_contents", "swap", "relay", "beside", "into", "out"}
_EVENTS = _OBJECT_EVENTS | {"leave", "enter", "show", "tell", "spy"}
_DENIED_TRAITS = {
    "does not do": "hobby",
    "does not play": "sport",
    "does not speak": "language",
    "is not": "name",
    "is not a": "job",
    "is not an": "job",
    "is not from": "town",
}
_OBJECT_RULES = """
beside(X,Y,T) :- swap(X,Y,T).
beside(Y,X,T) :- swap(X,Y,T).
handled(X,T) :- beside(X,_,T).
handled(X,T) :- into(X,_,T).
handled(X,T) :- out(X,T).
in(X,B,T) :- carry(A,B,T), in(X,A,T-1).
in(X,H,T) :- beside(X,Y,T), in(Y,H,T-1).
in(X,Y,T) :- into(X,Y,T).
in(X,H,T) :- out(X,T), in(X,C,T-1), in(C,H,T-1).
in(X,H,T+1) :- in(X,H,T), step(T+1), not handled(X,T+1), not carry(H,_,T+1).
within(H,T) :- asked(X,T), in(X,H,T).
within(H,T) :- within(C,T), in(C,H,T).
#show.
#show H : within(H,_), not in(H,_,0).
"""
# A view is a chain of people, each thinking about the next. A spy is known only to the spy, so must come first.
_BELIEF_RULES = """
misses(V,T) :- member(V,P,I), step(T), not party(P,T), not spied(V,I,T).
spied(V,0,T) :- member(V,P,0), spy(P,T).
aware(V,T) :- member(V,_,0), step(T), not misses(V,T).
thinks(V,S,0) :- member(V,_,0), hidden(S).
thinks(V,S,T) :- misses(V,T), thinks(V,S,T-1).
thinks(V,B,T) :- aware(V,T), carry(A,B,T), thinks(V,A,T-1).
thinks(V,S,T) :- aware(V,T), show(S,T).
thinks(V,S,T) :- aware(V,T), tell(P,T), thinks(P,S,T-1).
#show.
#show S : thinks(asked,S,T), last(T).
"""


def object_tracking(prompt: str, answer: str) -> bool:
    reading = _OBJECTS.read(prompt)
    steps, question = _steps(reading), reading.one("now", "then")
    asked = [question.slots, *reading.every("topic")]
    last = int(_only(asked, "step")) if question.meaning == "then" else len(steps)
    start = reading.one("start").slots["facts"]
    holders = dict(re.findall(r"the (\w+) is \w+ the (\w+)", start))
    holders |= {thing: person for person, thing in re.findall(r"(\w+) has the (\w+)", start)}
    if last > len(steps):
        raise Unreadable(f"there is no step {last}")
    if set(holders) & set(holders.values()) or reading.every("into"):
        reading.one("carried")
        reading.one("shared")
    facts = [_fact("in", thing, holder, 0) for thing, holder in holders.items()]
    for time, (event, *more) in enumerate(steps[:last], 1):
        if more:
            raise Unreadable(f"step {time} is not one event")
        if pairs := _carried(event):
            facts += [_fact("carry", source, target, time) for source, target in pairs.items()]
        elif event.meaning == "relay":
            things = re.findall(r"the (\w+)", event.slots["things"])
            facts += [_fact("beside", thing, other, time) for thing, other in pairwise([*things, things[0]])]
        else:
            things = [event.slots[slot] for slot in ("thing", "other") if slot in event.slots]
            facts.append(_fact(event.meaning, *things, time))
    facts += [_fact("asked", _only(asked, "thing"), last), f"step(1..{last})."]
    return answer_sets(_OBJECT_RULES + "".join(facts)) == [{f'"{answer}"'}]


def belief_tracking(prompt: str, answer: str) -> bool:
    reading = _BELIEFS.read(prompt)
    for rule in ["sight", "no_guessing", *(["private", "trusted"] if reading.every("tell") else [])]:
        reading.one(rule)
    for slot in ("thing", "room"):
        _only([sentence.slots for sentence in reading], slot)
    start, question, steps = reading.one("start").slots, reading.one("question").slots, _steps(reading)
    present, spots = set(_listed(start["people"])), _listed(start["spots"])
    chain = [question["first"], *question["rest"].split()[::2]]
    facts = [_fact("hidden", start["spot"]), _fact("last", len(steps)), f"step(1..{len(steps)})."]
    facts += [f'member(asked,"{person}",{place}).' for place, person in enumerate(chain)]
    facts += [_fact("member", telling["actor"], telling["actor"], 0) for telling in reading.every("tell")]
    for time, (event, *spies) in enumerate(steps, 1):
        slots, parties = event.slots, present
        if event.meaning in ("leave", "enter"):
            people = set(_listed(slots["people"]))
            present = present - people if event.meaning == "leave" else present | people
            parties = set()
        elif event.meaning == "tell":
            parties = {slots["actor"], *_listed(slots["people"])}
            facts.append(_fact("tell", slots["actor"], time))
        elif event.meaning == "spy" or slots["actor"] not in present:
            raise Unreadable(f"nobody in the room does step {time}")
        elif event.meaning == "show":
            facts.append(_fact("show", slots["spot"], time))
        else:
            pairs = _carried(event)
            facts += [_fact("carry", spot, pairs.get(spot, spot), time) for spot in spots]
        if spies and (parties is not present or any(spy.meaning != "spy" for spy in spies)):
            raise Unreadable(f"step {time} is not one scene in the room")
        facts += [_fact("party", person, time) for person in parties]
        facts += [_fact("spy", spy.slots["actor"], time) for spy in spies]
    return answer_sets(_BELIEF_RULES + "".join(facts)) == [{f'"{answer}"'}]


def coreference(prompt: str, answer: str) -> bool:
    reading = _REFERENCES.read(prompt)
    reading.one("pronouns")
    _only([sentence.slots for sentence in reading], "item")
    guests, links = _guests(reading.one("guests").slots), reading.every("link")
    wearers = _listed(reading.one("wearers").slots["people"])
    roles = ["arrived first", *[f"was {link['verb']}" for link in links]]
    if len(set(roles)) < len(roles):
        raise Unreadable("two people are described alike")

    def among(role: str, names: Iterable[str]) -> str:
        """In SMT-LIB, that the role is played by one of these guests."""
        if role not in roles:
            raise Unreadable(f"nobody {role}")
        return f"(or false {' '.join(f'(= |{role}| {name})' for name in names if name in guests)})"

    def having(trait: str, value: str) -> list[str]:
        return [name for name, traits in guests.items() if traits[trait] == value]

    claims = [among(roles[0], wearers)] if "item" in reading.one("arrival").slots else []
    latest: dict[str, str] = {}
    for link, role in zip(links, roles[1:], strict=True):
        sex, trait = "woman" if link["pronoun"].lower() == "she" else "man", link["trait"]
        subject = latest.get(sex, roles[0])
        if sex == link["sex"]:
            raise Unreadable("a later pronoun would fit two people")
        claims += [among(subject, having("sex", sex)), among(role, having("sex", link["sex"]))]
        for value in sorted({traits[trait] for traits in guests.values()}):
            claims.append(f"(= {among(subject, having(trait, value))} {among(role, having(trait, value))})")
        latest = {sex: subject, link["sex"]: role}
    claims += [among(f"was {fact['verb']}", wearers) for fact in reading.every("wore")]
    for fact in reading.every("denial"):
        denied = having(_DENIED_TRAITS[fact["denial"]], fact["value"])
        claims.append(f"(not {among('was ' + fact['verb'], denied)})")
    for fact in reading.every("wore") + reading.every("denial"):
        if "sex" in fact:
            claims.append(among(f"was {fact['verb']}", having("sex", fact["sex"])))
    declared = f"(declare-datatypes () ((Guest {' '.join(guests)})))"
    declared += "".join(f"(declare-const |{role}| Guest)" for role in roles)
    is_answer = among(reading.one("question").slots["asked"], [answer])
    return _forced(declared + "".join(f"(assert {claim})" for claim in claims), is_answer)


def pointer_chasing(prompt: str, answer: str) -> bool:
    reading = _ROUTES.read(prompt)
    forward = reading.one("ask_end", "ask_end_from", "ask_start", "ask_start_from").meaning.startswith("ask_end")
    given = reading.one(*(("start", "ask_end_from") if forward else ("end", "ask_start_from"))).slots["place"]
    tables = {
        table["move"]: dict(re.findall(r"(\w+) (?:to|->) (\w+)", table["pairs"])) for table in reading.every("table")
    }
    places = sorted({place for table in tables.values() for place in table})
    if given not in places or any(not sorted(table) == sorted(table.values()) == places for table in tables.values()):
        raise Unreadable("the moves do not each permute the places")
    moves = {move: Permutation([places.index(table[place]) for place in places]) for move, table in tables.items()}
    route = Permutation(len(places) - 1)
    hops = re.findall(r"\((\d+)\) (\w+)( in reverse)?", _only([sentence.slots for sentence in reading], "hops"))
    for due, (number, move, reverse) in enumerate(hops, 1):
        if int(number) != due or move not in moves:
            raise Unreadable(f"hop {due} is misnumbered or unknown")
        if reverse:
            reading.one("reverse")
        route *= ~moves[move] if reverse else moves[move]
    reached = (route if forward else ~route)(places.index(given))
    return bool(places[reached] == answer)


def _steps(reading: Reading) -> list[list[Sentence]]:
    """The events that follow each step's number."""
    steps: list[list[Sentence]] = []
    for sentence in reading:
        if sentence.meaning == "step":
            steps.append([])
            if int(sentence.slots["number"]) != len(steps):
                raise Unreadable(f"step {len(steps)} is misnumbered")
        elif sentence.meaning in _EVENTS:
            if not steps:
                raise Unreadable("an event has no number")
            steps[-1].append(sentence)
    if not all(steps):
        raise Unreadable("a step is empty")
    return steps


def _carried(event: Sentence) -> dict[str, str]:
    """Where the event sends what is at each place, if it moves the contents of places."""
    slots = event.slots
    if "one" in slots:
        return {slots["one"]: slots["two"], slots["two"]: slots["one"]}
    return dict(re.findall(r"(\w+) to (\w+)", slots.get("pairs", "")))


def _only(sentences: Iterable[Mapping[str, str]], slot: str) -> str:
    """The one text that all these sentences give for the slot."""
    texts = {slots[slot] for slots in sentences if slot in slots}
    if len(texts) != 1:
        raise Unreadable(f"the prompt gives {len(texts)} values for the {slot}")
    return texts.pop()


def _listed(text: str) -> list[str]:
    return re.split(", | and ", text)


def _fact(relation: str, *terms: str | int) -> str:
    return relation + "(" + ",".join(f'"{term}"' if isinstance(term, str) else str(term) for term in terms) + ")."


def _guests(slots: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Each guest's traits, with the name and the sex among them."""
    unstated, traits = dict.fromkeys(_DENIED_TRAITS.values(), ""), _listed(slots["traits"])
    return {
        name: unstated | dict(zip(traits, _listed(values), strict=True)) | {"name": name, "sex": sex}
        for sex, group in (("woman", "women"), ("man", "men"))
        for name, values in re.findall(r"(\w+)(?: \(|: )(\w+(?:, \w+)+)", slots[group])
    }


def _forced(script: str, claim: str) -> bool:
    """Whether the SMT-LIB script can be satisfied with the claim, and not without it."""
    verdicts, context = [], z3.Context()
    for assumed in (claim, f"(not {claim})"):
        solver = z3.SimpleSolver(ctx=context)
        solver.set(rlimit=_Z3_WORK)
        solver.from_string(f"{script}(assert {assumed})")
        verdicts.append(solver.check())
    if z3.unknown in verdicts:
        raise Undecided("Z3 reached its bound")
    return verdicts == [z3.sat, z3.unsat]
