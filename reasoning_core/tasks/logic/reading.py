"""From English back to formulas, for the premises and for the lines of a trace. Letter case and commas are ignored."""

from functools import lru_cache
from typing import TypeVar

from reasoning_core.core.errors import Unreadable
from reasoning_core.tasks.logic.sentences import (
    ANYONE,
    About,
    Both,
    Exists,
    Formula,
    Is,
    Named,
    Reaches,
    Relates,
    Role,
    Unique,
    either,
    every,
    implies,
    includes,
    negation,
    only,
)
from reasoning_core.tasks.logic.vocabulary import NAMES, PARTICIPLES, PLURALS, VERBS, WORDS

T = TypeVar("T")

MAX_TOKENS = 120

NAME_OF = {name.lower(): name for name in NAMES}
WORD_OF = {form: word for word in WORDS for form in (word.split()[-1], PLURALS[word])}
VERB_OF = {form: verb for verb in VERBS for form in (verb, f"{verb}s")}
_PASSIVE_OF = {participle: verb for verb, participle in PARTICIPLES.items()}

_UNIVERSALS = {"everyone": True, "anyone": True, "nobody": False}
_JOINT_OF = {"both": "and", "either": "or", "neither": "nor"}
_SPELLINGS = {
    "are": "is",
    "do": "does",
    "an": "a",
    "everybody": "everyone",
    "somebody": "someone",
    "isn't": "is not",
    "aren't": "is not",
    "doesn't": "does not",
    "don't": "does not",
}


@lru_cache(maxsize=4096)
def read_sentence(text: str) -> Formula:
    """Raises `Unreadable` for anything outside the tasks' English."""
    typed = text.lower().removesuffix(".").replace(",", " ").split()
    spelt = " ".join(map(_SPELLINGS.get, typed, typed))
    tokens = spelt.replace("no one ", "nobody ").split()
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(f"a sentence has at most {MAX_TOKENS} words")
    reader = _Reader(tokens)
    if not reader.take("so"):
        reader.take("therefore")
    sentence = reader.sentence()
    if reader.take("and"):
        sentence = Both(sentence, reader.sentence())
    if reader.next():
        raise reader.stuck()
    return sentence


class _Reader:
    def __init__(self, tokens: list[str]) -> None:
        self.ending = tokens[-2:]
        # The padding lets `next` look past the end.
        self.tokens = [*tokens, "", "", ""]
        self.place = 0

    def next(self, ahead: int = 0) -> str:
        return self.tokens[self.place + ahead]

    def stuck(self) -> Unreadable:
        return Unreadable(f"not in the premises' English at {self.next()[:30]!r}" if self.next() else "it ends early")

    def take(self, words: str) -> bool:
        # Most calls are settled by the first word, and a search reads every premise.
        if (token := self.tokens[self.place]) not in words:
            return False
        if token == words:
            self.place += 1
            return True
        wanted = words.split()
        found = self.tokens[self.place : self.place + len(wanted)] == wanted
        self.place += found * len(wanted)
        return found

    def expect(self, words: str) -> None:
        if not self.take(words):
            raise self.stuck()

    def entry(self, table: dict[str, T]) -> T:
        if (token := self.tokens[self.place]) not in table:
            raise self.stuck()
        self.place += 1
        return table[token]

    def sentence(self) -> Formula:
        if self.next() in NAME_OF:
            return About(self.entry(NAME_OF), self.continued(self.phrase()))
        if self.next() in _UNIVERSALS:
            return self.universal()
        if self.take("it is false that"):
            return negation(self.sentence())
        if self.take("if"):
            if self.take("a person"):
                return every(self.phrase(), self.after("then that person"))
            condition = self.sentence()
            self.expect("then")
            return implies(condition, self.sentence())
        if self.take("either"):
            first = self.sentence()
            self.expect("or")
            return either(first, self.sentence())
        if self.take("exactly one person"):
            group, scope = self.restriction(), self.phrase()
            return Unique(scope if group is ANYONE else Both(group, scope))
        if self.take("only people who"):
            scope = self.phrase()
            return every(self.phrase(), scope)
        if self.take("at least one person") or self.take("some person") or self.take("someone"):
            return Exists(self.restriction(), self.phrase())
        self.expect("not everyone")
        return negation(every(self.restriction(), self.phrase()))

    def continued(self, first: Formula) -> Formula:
        """A simple phrase may go on with a bare "and" or "or", which has nowhere else to attach."""
        if (joint := self.next()) not in ("and", "or") or not isinstance(first, (Is, Relates)):
            return first
        ahead = self.next(1 + (self.next(1) == "not"))
        if ahead in VERB_OF or ahead in ("is", "does"):
            second = self.after(joint)
        elif (ahead in WORD_OF or ahead == "a") and isinstance(first, Is) and first.positive:
            self.expect(joint)
            second = self.complement()
        else:
            return first
        return Both(first, second) if joint == "and" else either(first, second)

    def universal(self) -> Formula:
        affirms = self.entry(_UNIVERSALS)
        if self.ending == ["that", "person"]:
            self.expect("who")
            first = self.role()
            self.expect("a person")
            self.take("also")
            second = self.role()
            self.expect("that person")
            return includes(first, second, affirms)
        group, scope = self.restriction(), self.phrase()
        return every(group, scope) if affirms else Exists(group, scope, False)

    def role(self) -> Role:
        if not self.take("is"):
            return Role(self.entry(VERB_OF))
        verb = self.entry(_PASSIVE_OF)
        self.expect("by")
        return Role(verb, True)

    def restriction(self) -> Formula:
        if self.take("who"):
            return self.phrase()
        return Named(self.entry(NAME_OF), False) if self.take("other than") else ANYONE

    def after(self, words: str) -> Formula:
        self.expect(words)
        return self.phrase()

    def phrase(self) -> Formula:
        if self.next() in VERB_OF:
            return self.objects(Role(self.entry(VERB_OF)), denied=False)
        if self.take("is"):
            return self.predicate()
        if self.take("both"):
            return Both(self.phrase(), self.after("and"))
        if self.take("either"):
            return either(self.phrase(), self.after("or"))
        self.expect("does not")
        return negation(self.objects(Role(self.entry(VERB_OF)), denied=True))

    def predicate(self) -> Formula:
        """What follows "is"."""
        if (opening := self.next()) in _JOINT_OF:
            joint, first = self.entry(_JOINT_OF), self.complement()
            self.expect(joint)
            if opening == "both":
                return Both(first, self.complement())
            pair = either(first, self.complement())
            return pair if opening == "either" else negation(pair)
        if self.next(self.next() == "not") in _PASSIVE_OF:
            denied = self.take("not")
            body = self.objects(Role(self.entry(_PASSIVE_OF), True), denied)
            return negation(body) if denied else body
        first = self.complement()
        return Both(first, self.complement()) if self.take("but") else first

    def complement(self) -> Formula:
        positive = not self.take("not")
        if self.next() in NAME_OF:
            return Named(self.entry(NAME_OF), positive)
        self.take("a")
        return Is(self.entry(WORD_OF), positive)

    def objects(self, role: Role, denied: bool) -> Formula:
        if not denied and self.take("only"):
            return only(role, self.after("by people who" if role.passive else "people who"))
        if role.passive:
            self.expect("by")
        if self.next() in NAME_OF:
            return Relates(role, self.entry(NAME_OF))
        if self.take("everyone"):
            return Reaches(role, False, self.restriction(), False)
        # "Does not like someone" has two readings.
        if self.take("anyone" if denied else "someone"):
            return Reaches(role, True, self.restriction())
        if not denied and self.take("nobody"):
            return Reaches(role, True, self.restriction(), False)
        raise self.stuck()
