"""Wordings that the parser keeps apart, but that a person may take for one thing: "is orange" and "is an orange".

No reader without a dictionary can tell. So each doubt becomes a rule that bridges the two wordings, and a statement
that only such a bridge settles has no safe answer.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from unicodedata import combining, normalize

from reasoning_core.engines.chaining import Literal, Rule, X, Y, chain, proof
from reasoning_core.kits.names.inflection import has_s, possible_stems, without_s
from reasoning_core.notation.rule_english import read_sentence, write_name, write_verb
from reasoning_core.notation.rule_pitfalls import words_of

_PERSON = "is persons"
_OPPOSITE = re.compile(r"is (?:non-?|un|in|im|ir|il|dis)(.{3,})")
_JOINED_ADJECTIVES = re.compile(r"(?:all |no )?[\w-]+(?:, [\w-]+)*,? and ", re.IGNORECASE)
_SAME_WORDING = "if they are one, use one wording throughout, and if not, rename one"


class _Bridge(NamedTuple):
    rule: Rule
    """With no condition, its conclusion is a fact."""
    question: str


def _spellings(phrase: str) -> list[str]:
    """Two phrases that share one of these may differ only in inflection, hyphens or accents."""
    plain = "".join(letter for letter in normalize("NFD", phrase) if not combining(letter))
    *modifiers, last = re.split("[ -]", plain)
    return ["".join(modifiers) + stem for stem in possible_stems(last)]


def _bare(term: str) -> str:
    return term.removeprefix("the ").removeprefix("is ")


def _lookalikes(spelled: Iterable[tuple[str, list[str]]]) -> Iterator[tuple[str, str]]:
    """Each term with an earlier one that shares a spelling."""
    first: dict[str, str] = {}
    for term, spellings in spelled:
        for other in dict.fromkeys([first.setdefault(spelling, term) for spelling in spellings]):
            if other != term:
                yield term, other


def _both_ways(one: Literal, other: Literal, question: str) -> Iterator[_Bridge]:
    for start, end in ((one, other), (other, one)):
        yield _Bridge(Rule((start,), end), question)
        yield _Bridge(Rule((start.negated(),), end.negated()), question)


def _parts(rule: Rule) -> tuple[Literal, ...]:
    return (*rule.conditions, rule.conclusion)


def _renamed(rule: Rule, names: dict[str, str]) -> Rule:
    *conditions, conclusion = (
        Literal(
            part.predicate, names.get(part.subject, part.subject), names.get(part.object, part.object), part.positive
        )
        for part in _parts(rule)
    )
    return Rule(tuple(conditions), conclusion)


class Doubts:
    """The doubts about some readable sentences and the facts that are asked about them."""

    def __init__(self, sentences: Sequence[str], asked: Sequence[Literal] = ()) -> None:
        self._asked = asked
        self._said: dict[str, list[Rule]] = {}
        for sentence in sentences:
            meaning = read_sentence(sentence)
            self._said[sentence] = [*(Rule((), fact) for fact in meaning.facts), *meaning.rules]
        self._rules = [rule for rules in self._said.values() for rule in rules]
        literals = [*(part for rule in self._rules for part in _parts(rule)), *asked]
        self._unary = dict.fromkeys(one.predicate for one in literals if not one.object)
        self._binary = dict.fromkeys(one.predicate for one in literals if one.object)
        terms = (term for one in literals for term in (one.subject, one.object))
        self._names = dict.fromkeys(term for term in terms if term not in ("", X, Y))
        self._words = {word for sentence in sentences for word in words_of(sentence)}

    def about_wording(self) -> bool:
        """Whether the sentences may have two wordings for one thing."""
        return bool(self._aliases()) or any(self._wordings())

    def settling(self) -> str | None:
        """A question on which it depends whether an asked fact follows, given that none follows as it is read."""
        aliases, bridges = self._aliases(), [*self._phrases(), *self._wordings()]
        if not aliases and not bridges:
            return None
        # Where the text itself gives a fact, no bridge is blamed for it.
        questions = {_renamed(rule, aliases): question for rule, question in reversed(bridges)}
        stated = dict.fromkeys(_renamed(rule, aliases) for rule in self._rules)
        everything = [*stated, *(rule for rule in questions if rule not in stated)]
        rules = [rule for rule in everything if rule.conditions]
        closure = chain([rule.conclusion for rule in everything if not rule.conditions], rules)
        for asked in self._asked:
            goal = _renamed(Rule((), asked), aliases).conclusion
            if goal not in closure:
                continue
            used = [] if closure[goal] else [Rule((), goal)]
            for position, premises in filter(None, map(closure.get, proof(closure, goal))):
                used += [*(Rule((), fact) for fact in premises if not closure[fact]), rules[position]]
            for rule in used:
                if rule not in stated:
                    return questions[rule]
            named = {term for rule in used for part in _parts(rule) for term in (part.subject, part.object)}
            name, other = next(pair for pair in aliases.items() if pair[1] in named)
            return f"whether {write_name(name)!r} is {write_name(other)!r}: {_SAME_WORDING}"
        return None

    def _aliases(self) -> dict[str, str]:
        """Names that may stand for others: "Cat" for "the cat", and "Bob Smith" for "Bob"."""
        aliases: dict[str, str] = {}
        for name, other in _lookalikes((name, _spellings(_bare(name))) for name in self._names):
            aliases.setdefault(name, aliases.get(other, other))
        for name in self._names:
            words = _bare(name).split()
            for short in (words[-1], f"the {words[-1]}", words[0]) if len(words) > 1 else ():
                if short in self._names:
                    aliases.setdefault(name, aliases.get(short, short))
        return aliases

    def _wordings(self) -> Iterator[_Bridge]:
        yield from self._word_forms()
        yield from self._names_as_kinds()
        yield from self._variables()
        yield from self._unstated_people()
        for sentence, rules in self._said.items():
            yield from self._lists(sentence, rules)
            yield from self._people(sentence, rules)

    def _quoted(self, predicate: str) -> str:
        return repr(write_verb(predicate, True, self._words))

    def _phrases(self) -> Iterator[_Bridge]:
        """A phrase is read as one name, like "sea lion", but may be like "red cat"."""
        known = {spelling: one for one in self._unary for spelling in _spellings(_bare(one))}
        for phrase in self._unary:
            if phrase.startswith("is ") and phrase.count(" ") > 1:
                question = (
                    f"whether {phrase[3:]!r} is one name or several properties: "
                    "join its words with hyphens, or state them apart with 'and'"
                )
                words = phrase.split()[1:]
                found = [next((known[one] for one in _spellings(word) if one in known), f"is {word}") for word in words]
                whole, parts = Literal(phrase, X), tuple(Literal(predicate, X) for predicate in found)
                yield _Bridge(Rule(parts, whole), question)
                for part in parts:
                    yield _Bridge(Rule((whole,), part), question)

    def _word_forms(self) -> Iterator[_Bridge]:
        def question(one: str, other: str) -> str:
            return f"whether {self._quoted(one)} means {self._quoted(other)}: {_SAME_WORDING}"

        for one, other in _lookalikes((one, _spellings(_bare(one))) for one in self._unary):
            yield from _both_ways(Literal(one, X), Literal(other, X), question(one, other))

        def relation(predicate: str) -> Literal:
            is_passive = predicate.startswith("is ") and predicate.endswith(" by")
            return Literal(predicate, Y, X) if is_passive else Literal(predicate, X, Y)

        def spellings(predicate: str) -> list[str]:
            verb, *rest = _bare(predicate).removesuffix(" by").split()
            return [" ".join((spelling, *rest)) for spelling in _spellings(verb)]

        for one, other in _lookalikes((one, spellings(one)) for one in self._binary):
            yield from _both_ways(relation(one), relation(other), question(one, other))
        for one in self._binary:
            # In "Bob runs fast", the adverb is read as an object.
            for alone in dict.fromkeys((one, one.rpartition(" ")[0])):
                if alone in self._unary:
                    asked = f"whether {one!r} with a word after it gives {alone!r} alone: state that too, or rename one"
                    yield _Bridge(Rule((Literal(one, X, Y),), Literal(alone, X)), asked)
        for one in self._unary:
            if (prefixed := _OPPOSITE.fullmatch(one)) and (plain := f"is {prefixed[1]}") in self._unary:
                asked = (
                    f"whether {self._quoted(one)} is the opposite of {self._quoted(plain)}: write 'not', or rename it"
                )
                yield from _both_ways(Literal(one, X), Literal(plain, X, positive=False), asked)

    def _names_as_kinds(self) -> Iterator[_Bridge]:
        """Perhaps "the cat" is a cat, and what is said of "cats" or "the cat" holds of each."""
        kinds: dict[str, list[str]] = {}
        for predicate in self._unary:
            for spelling in _spellings(predicate[3:]) if predicate.startswith("is ") else ():
                kinds.setdefault(spelling, []).append(predicate)
        mentions: dict[str, list[Rule]] = {}
        for rule in self._rules:
            terms = dict.fromkeys(term for part in _parts(rule) for term in (part.subject, part.object))
            for term in terms if Y not in terms else ():
                mentions.setdefault(term, []).append(rule)
        for name in self._names:
            phrases = [_bare(name), *(name.split()[1:] if name.startswith("the ") else ())]
            spellings = [spelling for phrase in phrases for spelling in _spellings(phrase)]
            for kind in dict.fromkeys(kind for spelling in spellings for kind in kinds.get(spelling, ())):
                question = (
                    f"how {name!r}, which is read as a name, bears on {self._quoted(kind)}: "
                    "state that as a fact, or as a rule that opens with 'Every' or 'If'"
                )
                yield _Bridge(Rule((), Literal(kind, name)), question)
                for rule in mentions.get(name, ()):
                    general = _renamed(rule, {name: Y})
                    yield _Bridge(Rule((Literal(kind, Y), *general.conditions), general.conclusion), question)

    def _variables(self) -> Iterator[_Bridge]:
        """In "If X is red then X is big", X is read as a name."""
        for rule in self._rules:
            terms = dict.fromkeys(term for part in rule.conditions for term in (part.subject, part.object))
            letters = [term for term in terms if term == "one" or (len(term) == 1 and term.isalpha())]
            if letters:
                free = [variable for variable in (X, Y) if variable not in terms]
                question = f"whether {letters[0]!r} is a name or a variable: write 'something' and 'it' for a variable"
                yield _Bridge(_renamed(rule, dict(zip(letters, free, strict=False))), question)

    def _lists(self, sentence: str, rules: list[Rule]) -> Iterator[_Bridge]:
        """Lists whose items the parser may have joined in the wrong way."""
        in_order = dict.fromkeys(part for rule in rules for part in _parts(rule))
        relation = None
        for before, item in pairwise(in_order):
            # In "Bob has wings and feathers", the last word is read as a verb.
            relation = before.predicate if before.object else relation
            if relation and not item.object and " " not in item.predicate:
                word = item.predicate if item.predicate in self._words else without_s(item.predicate, self._words)
                question = f"whether {word!r} is a verb or an object in {sentence!r}: repeat the verb before an object"
                yield from _both_ways(Literal(item.predicate, X), Literal(relation, X, word), question)
        for rule in rules if _JOINED_ADJECTIVES.match(sentence) else ():
            nouns = [part for part in rule.conditions if has_s(part.predicate)]
            question = f"whether {sentence!r} needs both properties or either: write it with 'If'"
            for part in rule.conditions:
                if part not in nouns and part.subject == X and not part.object:
                    yield _Bridge(Rule((part, *nouns), rule.conclusion), question)

    def _people(self, sentence: str, rules: list[Rule]) -> Iterator[_Bridge]:
        """After an adjective, "person" is dropped, although the text may also have it as a kind."""
        if _PERSON in self._unary and not {"person", "people"}.isdisjoint(words_of(sentence)):
            question = f"whether {sentence!r} makes someone a person: state that apart"
            for rule in rules:
                if all(part.predicate != _PERSON for part in _parts(rule)):
                    yield _Bridge(Rule(rule.conditions, Literal(_PERSON, rule.conclusion.subject)), question)

    def _unstated_people(self) -> Iterator[_Bridge]:
        """A text with rules about people that calls no one a person takes it for granted."""
        if _PERSON in self._unary and all(rule.conclusion.predicate != _PERSON for rule in self._rules):
            for name in self._names:
                question = f"whether {write_name(name)!r} is a person: state that, or write 'someone' in the rule"
                yield _Bridge(Rule((), Literal(_PERSON, name)), question)
