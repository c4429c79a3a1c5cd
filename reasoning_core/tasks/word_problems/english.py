"""Tells a story in English."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reasoning_core.core.wordings import Say, read_phrases
from reasoning_core.kits.names.inflection import with_s
from reasoning_core.tasks.word_problems.relations import CHANGES
from reasoning_core.tasks.word_problems.story import END, MIDWAY, RATES, SETTINGS, START, Fact, Quantity, Story, unit_of

PHRASES = read_phrases(__file__)
_SENTENCES = tomllib.loads(Path(__file__).with_name("sentences.toml").read_text(encoding="utf-8"))


class Words(NamedTuple):
    """Of a quantity: "Mia | spent | (spend) | dollars | on apples", or "Mia | picked | (pick) | apples"."""

    who: str
    did: str
    do: str
    head: str
    tail: str
    """What follows the verb in a question, with its space."""
    what: str
    """What tells it from the owner's other things: "on apples", "of flour" or "apples"."""


@cache
def singular(noun: str) -> str:
    return noun.partition("/")[0]


@cache
def plural(noun: str) -> str:
    return noun.partition("/")[2] or with_s(noun)


def _listed(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


class Teller:
    def __init__(self, story: Story) -> None:
        self.story = story
        self.setting = setting = SETTINGS[story.setting]
        self.cast = [setting.owner.format(person=name, place=name) for name in story.cast]
        self.things = setting.things if setting.unit else [plural(thing) for thing in setting.things]
        self.verb = setting.verb
        if self.verb[0] == "had" and any(quantity.aspect == END for quantity in story.quantities):
            self.verb = ("started with", "start with")
        self.words = [self._words(quantity) for quantity in story.quantities]

    def _words(self, quantity: Quantity) -> Words:
        """For a gap, those of the larger amount."""
        owners, things, verb, link = quantity.owners, quantity.things, self.verb, self.setting.link
        who, what = self.cast[owners[0]], self.things[things[0]]
        if owners[1:] and not quantity.gap:
            who = _listed([self.cast[owner] for owner in owners])
        elif things[1:] and not quantity.gap:
            what = _listed([self.things[thing] for thing in things])
        if rate := RATES.get(quantity.aspect):
            verb, link = rate.verb, rate.link
        elif quantity.aspect != START:
            verb = ("ended up with", "end up with") if quantity.aspect == END else ("had", "have")
        what = f"{link} {what}" if link else what
        unit = unit_of(self.setting, quantity)
        if link in ("", "of"):
            return Words(who, *verb, f"{plural(unit)} {what}" if unit else what, "", what)
        return Words(who, *verb, plural(unit), f" {what}", what)

    def _ending(self, place: int) -> str:
        """What follows the noun of a total or a gap."""
        quantity = self.story.quantities[place]
        if not quantity.gap:
            return "" if quantity.is_single else " altogether"
        smaller = self.words[next(fact for fact in self.story.facts if fact.kind == "gap").sources[1]]
        return f" than {smaller.who if quantity.owners[1:] else smaller.what}"

    def claim(self, place: int) -> tuple[str, str]:
        """The words before and after a quantity's number, in a line of working."""
        quantity, words = self.story.quantities[place], self.words[place]
        when = f"After the {quantity.aspect} change, " if quantity.aspect in MIDWAY else ""
        noun = f"{'more ' * quantity.gap}{words.head}{words.tail}{self._ending(place)}"
        return _capital(f"{when}{words.who} {words.did}"), noun

    def prompt(self, say: Say) -> str:
        story, sentences, notes = self.story, [self.setting.opening], []
        for fact in story.facts:
            if fact.kind == "unit":
                notes.append(self._note(fact, say))
            elif fact.kind in CHANGES:
                if story.quantities[fact.sources[0]].aspect == START:
                    sentences.append(_capital(self._history(fact)))
            elif fact.kind not in ("sum", "gap"):
                sentences.append(_capital(self._sentence(fact)))
        who, did, do, head, tail, _ = self.words[story.asked]
        head = f"more {head}" if story.quantities[story.asked].gap else head
        text, tail = " ".join([*sentences, *dict.fromkeys(notes)]), tail + self._ending(story.asked)
        return say(PHRASES["question"], story=text, who=who, did=did, do=do, head=head, tail=tail)

    def _sentence(self, fact: Fact) -> str:
        quantity, words = self.story.quantities[fact.subject], self.words[fact.subject]
        slots = {"who": words.who, "did": words.did, "do": words.do, "noun": words.head + words.tail}
        slots |= {"head": words.head, "tail": words.tail, "n": str(abs(fact.offset))}
        forms = _SENTENCES[fact.kind]
        if fact.kind == "given":
            options = forms["one" if quantity.is_single else "owners" if quantity.owners[1:] else "things"]
        elif fact.kind in ("each", "packed", "pace"):
            options = forms["any"]
            slots |= self._rate_slots(fact)
        else:
            is_of_owners = self.story.quantities[fact.sources[0]].owners != quantity.owners
            options = forms["any"] + forms["owners"] if is_of_owners else forms["any"]
            slots |= self._comparison_slots(fact, is_of_owners)
        sentence: str = options[fact.form % len(options)].format_map(slots)
        return sentence

    def _rate_slots(self, fact: Fact) -> dict[str, str]:
        quantity, setting, counted = self.story.quantities[fact.subject], self.setting, self.words[fact.sources[0]]
        rate, thing = RATES[quantity.aspect], quantity.things[0]
        one = f"{singular(setting.unit)} {counted.what}" if setting.unit else singular(setting.things[thing])
        slots = {"n": str(fact.top * fact.bottom), "one": one, "things": self.things[thing], "counted": counted.head}
        return slots | {"made": counted.did, "unit": singular(rate.unit), "link": rate.link}

    def _comparison_slots(self, fact: Fact, is_of_owners: bool) -> dict[str, str]:
        rival, top, bottom = self.words[fact.sources[0]], fact.top, fact.bottom
        together = "" if self.story.quantities[fact.sources[0]].is_single else " together"
        return {
            "rival": (rival.who if is_of_owners else rival.what) + together,
            "theirs": f"{rival.head} that {rival.who} {rival.did}{rival.tail}{together}",
            "top": str(top),
            "bottom": str(bottom),
            "percent": str(top if fact.kind == "percent" else abs(top - bottom)),
            "scale": _SENTENCES["scales"].get(f"{top}/{bottom}", ""),
        }

    def _history(self, first: Fact) -> str:
        """One sentence with all the changes to a holding, in order."""
        start, setting = self.story.quantities[first.sources[0]], self.setting
        words, things = self.words[first.sources[0]], self.things[start.things[0]]
        after = {fact.sources[0]: fact for fact in self.story.facts if fact.kind in CHANGES}
        units, whole, events = plural(setting.unit) if setting.unit else things, f"the {things}", []
        fact: Fact | None = first
        while fact:
            verbs, lost = setting.gains if fact.kind == "gained" else setting.losses, fact.bottom - fact.top
            part = _SENTENCES["scales"].get(f"{lost}/{fact.bottom}")
            form = _SENTENCES["events"][fact.kind]
            verb = verbs[fact.form % len(verbs)]
            events.append(form.format(verb=verb, n=abs(fact.offset), units=units, part=part, percent=lost, whole=whole))
            whole, fact = "the new total" if fact.kind == "gained" else "what was left", after.get(fact.subject)
        forms = _SENTENCES["history"]
        told = _SENTENCES["events"]["sequences"][len(events) - 1].format(*events)
        sentence: str = forms[first.form // 7 % len(forms)].format(
            who=words.who, did=words.did, things=things, told=told
        )
        return sentence

    def _note(self, fact: Fact, say: Say) -> str:
        units = [unit_of(self.setting, self.story.quantities[place]) for place in (fact.subject, *fact.sources)]
        small, large = units if fact.top > 1 else units[::-1]
        count = f"{fact.top * fact.bottom} {plural(small)}" if small else str(fact.bottom)
        return say(PHRASES["conversion"], large=singular(large), count=count)
