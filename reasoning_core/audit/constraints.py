"""Audit the constraint puzzles: Z3 shows that the clues allow the answer and nothing else."""

import re
import threading
from collections.abc import Iterable

import z3

from reasoning_core.audit.phrasebook import Phrasebook, Reading, Sentence
from reasoning_core.core.errors import Undecided, Unreadable

TIME_LIMIT_MS = 20_000

_GRID, _GRID_PEOPLE = Phrasebook.from_file("logic_grid"), Phrasebook.from_file("grid_people")
_KNIGHTS, _CLAIMS = Phrasebook.from_file("knights_knaves"), Phrasebook.from_file("knight_claims")
_ORDERING, _CLAUSES = Phrasebook.from_file("ordering"), Phrasebook.from_file("satisfiability")

# `steps` holds where the second place is that many after the first.
_PLACES = {
    "same": "(= {a} {b})",
    "different": "(distinct {a} {b})",
    "either": "(or (= {a} {b}) (= {a} {c}))",
    "at": "(= {a} {k})",
    "not_at": "(distinct {a} {k})",
    "at_either": "(or (= {a} {k}) (= {a} {m}))",
    "before": "(< {a} {b})",
    "just_before": "(steps {a} {b} 1)",
    "ahead_by": "(steps {a} {b} {k})",
    "next_to": "(apart {a} {b} 1)",
    "not_next_to": "(not (apart {a} {b} 1))",
    "apart_by": "(apart {a} {b} {k})",
    "gap": "(apart {a} {b} (+ {k} 1))",
    "numbers_differ": "(or (= (- {a} {b}) {k}) (= (- {b} {a}) {k}))",
    "between": "(or (< {b} {a} {c}) (< {c} {a} {b}))",
}
_TRUTHS = {
    "holds": "{p}",
    "fails": "(not {p})",
    "both": "(and {p} {q})",
    "some": "(or {p} {q})",
    "some_of_three": "(or {p} {q} {r})",
    "not_both": "(not (and {p} {q}))",
    "not_all": "(not (and {p} {q} {r}))",
    "implies": "(=> {p} {q})",
    "both_imply": "(=> (and {p} {q}) {r})",
    "implies_some": "(=> {p} (or {q} {r}))",
    "alike": "(= {p} {q})",
    "unlike": "(xor {p} {q})",
}


class _PerThread(threading.local):
    """A context is slow to make, and two threads must not share one."""

    def __init__(self) -> None:
        self.context = z3.Context()


_LOCAL = _PerThread()


def _forced(sort: str, facts: Iterable[str], claim: str, definitions: str = "") -> bool:
    """Whether the facts can all hold, and then the claim must. Every |unknown| is of the given sort."""
    asserted = "".join(f"(assert {fact})" for fact in [*facts, f"(= claim {claim})"])
    declared = "".join(f"(declare-const {name} {sort})" for name in sorted(set(re.findall(r"\|[^|]+\|", asserted))))
    solver = z3.SimpleSolver(_LOCAL.context)
    solver.set(timeout=TIME_LIMIT_MS)
    solver.from_string(f"(declare-const claim Bool){definitions}{declared}{asserted}")
    holds = z3.Bool("claim", _LOCAL.context)
    verdicts = [solver.check(holds), solver.check(z3.Not(holds))]
    if z3.unknown in verdicts:
        raise Undecided("Z3 gave no verdict")
    return verdicts == [z3.sat, z3.unsat]


def _place_forced(scene: Sentence, groups: list[list[str]], clues: list[str], claim: str) -> bool:
    """The members of each group have different places in the scene's row or circle."""
    size = int(scene.slots["n"])
    wraps = f"(= (- b a) (- k {size}))" if scene.meaning == "circle" else "false"
    definitions = (
        f"(define-fun steps ((a Int) (b Int) (k Int)) Bool (or (= (- b a) k) {wraps}))"
        "(define-fun apart ((a Int) (b Int) (k Int)) Bool (or (steps a b k) (steps b a k)))"
    )
    facts = [f"(<= 1 {member} {size})" for group in groups for member in group]
    facts += [f"(distinct {' '.join(group)})" for group in groups]
    return _forced("Int", facts + clues, claim, definitions)


def _whole(phrasebook: Phrasebook, text: str) -> Sentence:
    reading = phrasebook.read(text)
    if len(reading) != 1:
        raise Unreadable(f"an unknown phrase: {text!r}")
    return reading[0]


def logic_grid(prompt: str, answer: str) -> bool:
    reading = _GRID.read(prompt)
    reading.one("one_each")
    scene = reading.one("row")
    lists = {slots["category"]: slots["items"].split(", ") for slots in reading.every("list")}
    if any(len(items) != int(scene.slots["n"]) for items in lists.values()):
        raise Unreadable("a list does not have one item for each person")

    def person(phrase: str) -> str:
        category, slots = _whole(_GRID_PEOPLE, phrase.removeprefix("is "))
        item = slots.get("item") or slots["name"]
        if item not in lists.get(category, ()):
            raise Unreadable(f"no list has {phrase!r}")
        return f"|{category} {item}|"

    clues = []
    for meaning, slots in reading:
        if meaning in _PLACES:
            # The slots `b`, `b_does` and `b_do` all pick out the person b.
            people = {
                role: person(text) for slot, text in slots.items() if (role := slot.split("_")[0]) in ("a", "b", "c")
            }
            clues.append(_PLACES[meaning].format_map(slots | people))
    question = reading.one(*(f"ask {category}" for category in lists))
    asked = question.meaning.removeprefix("ask ")
    groups = [[f"|{category} {item}|" for item in items] for category, items in lists.items()]
    claim = f"(= {person(question.slots['a'])} |{asked} {answer}|)"
    return answer in lists[asked] and _place_forced(scene, groups, clues, claim)


def ordering(prompt: str, answer: str) -> bool:
    reading = _ORDERING.read(prompt)
    scene, asked = reading.one("row", "circle"), reading.one("ask").slots["a"]
    clues, named = [], {f"|{asked}|"}
    for meaning, slots in reading:
        if meaning == "between" and scene.meaning == "circle":
            raise Unreadable("in a circle, everyone is between any two others")
        if meaning in _PLACES:
            people = {role: f"|{slots[role]}|" for role in "abc" if role in slots}
            named.update(people.values())
            clues.append(_PLACES[meaning].format_map(slots | people))
    is_place = re.fullmatch(r"[1-9][0-9]{0,5}", answer) is not None
    return is_place and _place_forced(scene, [sorted(named)], clues, f"(= |{asked}| {answer})")


def _claim(speaker: str, text: str) -> Sentence:
    """What is claimed, with a formula in each slot. An unknown is true where that person is a knight."""

    def formula(statement: str) -> str:
        name, *words = statement.split()
        knight = f"|{speaker if name == 'I' else name}|"
        return knight if ("knave" in words) == ("not" in words) else f"(not {knight})"

    meaning, slots = _whole(_CLAIMS, text)
    return Sentence(meaning, {{"a": "p", "b": "q"}.get(slot, slot): formula(said) for slot, said in slots.items()})


def knights_knaves(prompt: str, answer: str) -> bool:
    reading = _KNIGHTS.read(prompt)
    reading.one("kinds")
    facts = []
    for said in reading.every("says"):
        meaning, parts = _claim(said["a"], said["claim"])
        if meaning == "implies":
            reading.one("material_if")
        facts.append(f"(= |{said['a']}| {_TRUTHS[meaning].format_map(parts)})")
    asked = reading.one("ask").slots["a"]
    claims = {"knight": f"|{asked}|", "knave": f"(not |{asked}|)"}
    return answer in claims and _forced("Bool", facts, claims[answer])


def _plain_clauses(reading: Reading, answer: str) -> bool:
    signs, asked = reading.one("notation").slots, reading.one("ask_value").slots["variable"]

    def literal(text: str) -> str:
        variable = text.removeprefix(signs["not"]).strip()
        if not variable.isalnum():
            raise Unreadable(f"an undefined sign in {text!r}")
        return f"|{variable}|" if variable == text else f"(not |{variable}|)"

    clauses = [map(literal, slots["clause"].split(f" {signs['or']} ")) for slots in reading.every("clause")]
    facts = [f"(or {' '.join(clause)})" for clause in clauses]
    return answer in ("true", "false") and _forced("Bool", facts, f"(= |{asked}| {answer})")


def _story_clauses(reading: Reading, answer: str) -> bool:
    scene, question = reading.one("states").slots, reading.one("ask_state").slots
    values = {scene["yes"]: "true", scene["no"]: "false"}
    if any({slots["one"], slots["other"]} != set(values) for _, slots in reading if "one" in slots):
        raise Unreadable("the question offers other states than the story has")

    def formula(statement: str) -> str:
        thing, state = statement.lower().split(" is ")
        if state not in values:
            raise Unreadable(f"an unknown state in {statement!r}")
        return f"(= |{thing}| {values[state]})"

    facts = [
        _TRUTHS[meaning].format_map({slot: formula(text) for slot, text in slots.items()})
        for meaning, slots in reading
        if meaning in _TRUTHS
    ]
    return answer in values and _forced("Bool", facts, formula(f"{question['a']} is {answer}"))


def satisfiability(prompt: str, answer: str) -> bool:
    reading = _CLAUSES.read(prompt)
    is_plain = reading.one("notation", "states").meaning == "notation"
    foreign = {*_TRUTHS, "ask_state", "options"} if is_plain else {"clause", "ask_value"}
    if any(meaning in foreign for meaning, _ in reading):
        raise Unreadable("the prompt mixes clauses with a story")
    return _plain_clauses(reading, answer) if is_plain else _story_clauses(reading, answer)
