"""Audit `word_problem`: each sentence becomes a linear equation, and sympy solves them all at once."""

import re
import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Any

import sympy

from reasoning_core.audit.phrasebook import Phrasebook, Reading
from reasoning_core.core.errors import Unreadable

_TABLE = tomllib.loads((Path(__file__).parent / "phrasebooks" / "word_problems.toml").read_text(encoding="utf-8"))
_SLOTS: dict[str, str] = {}
for _name, _pattern in _TABLE["slots"].items():
    _SLOTS[_name] = re.sub(r"<(\w+)>", lambda slot: f"(?:{_SLOTS[slot[1]]})", _pattern)
_PHRASES = Phrasebook(_TABLE["sentences"], _SLOTS)
_VERBS = _TABLE["verbs"]
_END = "ended up with"
_KNOWN_VERBS = {*_VERBS["main"], *_VERBS["derived"], _END}
_COUNTS = {"a": 1, "two": 2, "twice": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "percent": 100, "time": 1}
_PLURALS = {"foot": "feet", "goose": "geese", "loaf": "loaves", "scarf": "scarves"}
_MEASURE = re.compile(r"(?:(?P<unit>\w+) (?:of|on the|on|for|from|with) |(?P<dozen>dozen) )?(?P<kinds>.+)")
_LIST = re.compile(", | and ")
_EVENT = re.compile(
    rf"(?P<gain>{'|'.join(_VERBS['gains'])}) another (?P<gained>\d+) (?P<what>.+)"
    rf"|(?:{'|'.join(_VERBS['losses'])}) (?:(?P<share>{_SLOTS['share']}) of (?P<whole>.+)|(?P<lost>\d+) (?P<thing>.+))"
)


def _number(text: str) -> Any:
    """The value of "twice", "three times", "two fifths", "40%" or "2/3"."""
    value = sympy.Integer(1)
    for word in text.replace("%", " percent").split():
        part = _PARTS.get(word.removesuffix("s"))
        value *= sympy.Rational(1, part) if part else sympy.Rational(_COUNTS.get(word, word))
    return value


def _plural(phrase: str) -> str:
    noun, of, rest = phrase.partition(" of ")
    if noun in _PLURALS:
        return _PLURALS[noun] + of + rest
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("ch", "x")) else "s") + of + rest


def _past(verb: str) -> str:
    for form in (verb, _VERBS["irregular"].get(verb), f"{verb}ed", f"{verb}d"):
        if form in _KNOWN_VERBS:
            return str(form)
    raise Unreadable(f"an unknown verb: {verb!r}")


def _owner(name: str) -> str:
    return re.sub("^The ", "the ", name)


class _Story:
    """The equations of a story. Every amount is held in the smaller of the two units that the story relates."""

    def __init__(self, reading: Reading) -> None:
        self._conversions = {
            "dozen" if said["big"] == "dozen" else _plural(said["big"]): (said["small"].strip(), int(said["n"]))
            for said in reading.every("conversion")
        }
        # A story has one main verb and one main unit. A second of either would leave "all the flour" unclear.
        self._main: dict[str, set[str]] = defaultdict(set)
        self._rated: set[Any] = set()
        self._changed: set[Any] = set()

    def is_clear(self) -> bool:
        """Whether "each" and "all" have one meaning: none speaks of an amount that changes."""
        return all(len(said) == 1 for said in self._main.values()) and not self._rated & self._changed

    def amount(self, who: str, verb: str | None, what: str) -> Any:
        """The sum of these owners' amounts of these kinds. With no verb, they are main amounts."""
        measure = _MEASURE.fullmatch(what)
        assert measure is not None
        unit = measure["unit"] or measure["dozen"] or ""
        unit, size = self._conversions.get(unit, (unit, 1))
        verb = verb and _past(verb)
        if verb in _VERBS["derived"]:
            stage = f"{verb} {unit}"
        else:
            stage = "end" if verb == _END else "start"
            self._main["unit"].add(unit)
            if verb and verb != _END:
                self._main["verb"].add(verb)
        kinds = _LIST.split(measure["kinds"])
        return sympy.Add(*[self._symbol(owner, stage, kind) for owner in _LIST.split(who) for kind in kinds]) / size

    @staticmethod
    def _symbol(owner: str, stage: str, kind: str) -> Any:
        return sympy.Symbol(f"{_owner(owner)}: {stage}: {kind}")

    def subject(self, said: dict[str, str]) -> Any:
        return self.amount(said["who"], said["verb"], said["what"] + said.get("rest", ""))

    def compared(self, said: dict[str, str]) -> Any:
        """The amount after "as" or "than", which takes from the subject whatever it leaves out."""
        what = said["what"] + said.get("rest", "")
        if "other" in said:
            return self.amount(said["other"], said["verb"], what)
        unit = what.split()[0] + " " if _MEASURE.match(what)["unit"] else ""  # type: ignore[index]
        return self.amount(said["who"], said["verb"], unit + said["kinds2"])

    def equation(self, meaning: str, said: dict[str, str]) -> Any:
        """An expression that the sentence says is zero."""
        n = sympy.Integer(said.get("n", 0))
        match meaning:
            case "amount":
                return self.subject(said) - n
            case "shortfall":
                return self.subject(said) + n - self.compared(said)
            case "comparison":
                other, gap = _number(said.get("factor", "1")) * self.compared(said), said.get("gap", "0")
                step = _number(gap) * (1 if gap.isdigit() else other)
                return self.subject(said) - other - (-step if said.get("more") == "fewer" else step)
            case "ratio":
                other = self.amount(said["other"], said["verb2"], said["what2"] + said["rest2"])
                return self.subject(said) * int(said["m"]) - other * n
            case "change":
                return self._change(said)
        return self._rate(meaning, said, n)

    def _rate(self, meaning: str, said: dict[str, str], n: Any) -> Any:
        who, what = said["who"], _plural(said["what"]) if meaning == "cost" else said["what"]
        main, kind = self.amount(who, said["verb"] if meaning == "pace" else None, what), what.split(" of ")[-1]
        self._rated |= main.free_symbols
        if meaning == "cost":
            return self.amount(who, said["verb"], f"{said['price_unit']} for {kind}") - n * main
        if meaning == "pace":
            return main - n * self.amount(who, "spent", f"{_plural(said['period'])} on {kind}")
        if kind != said["noun"]:
            raise Unreadable(f"{said['noun']} are packed, but {kind} are counted")
        return main - n * self.amount(who, "filled", f"{said['word']} with {kind}")

    def _change(self, said: dict[str, str]) -> Any:
        who, kind = said["who"], said["noun"]
        if _owner(said.get("other", who)) != _owner(who):
            raise Unreadable(f"the changes are not those of {who}")
        self._main["verb"].add(_past(said["verb"]))
        left = start = self._symbol(who, "start", kind)
        self._changed.add(start)
        whole = f"the {kind}"
        for text in re.split(", then |, and finally | and then ", said["events"]):
            event = _EVENT.fullmatch(text)
            if event is None or event["whole"] not in (None, whole):
                raise Unreadable(f"an unknown change: {text!r}")
            if event["share"]:
                left *= 1 - _number(event["share"])
            else:
                counted = event["what"] or event["thing"]
                unit, size = self._conversions.get(counted, (counted, 1))
                self._main["unit"].add("" if unit == kind else unit)
                left += size * (int(event["gained"]) if event["gain"] else -int(event["lost"]))
            whole = "the new total" if event["gain"] else "what was left"
        return self._symbol(who, "end", kind) - left


def word_problem(prompt: str, answer: str) -> bool:
    reading = _PHRASES.read(prompt)
    story = _Story(reading)
    reading.one("scene")
    meaning, said = reading.one("question", "question_of_difference")
    asked = story.subject(said) - (story.compared(said) if meaning == "question_of_difference" else 0)
    no_facts = ("aside", "scene", "conversion", meaning)
    equations = [story.equation(*sentence) for sentence in reading if sentence.meaning not in no_facts]
    if not story.is_clear():
        raise Unreadable("the story has more than one reading")
    unknowns = sorted(asked.free_symbols.union(*[equation.free_symbols for equation in equations]), key=str)
    for values in sympy.linsolve(equations, unknowns):
        sensible = all(value.is_Integer and value > 0 for value in values if value.is_number)
        value = asked.xreplace(dict(zip(unknowns, values, strict=True)))
        return bool(sensible and value.is_Integer and value > 0 and str(value) == answer)
    return False
