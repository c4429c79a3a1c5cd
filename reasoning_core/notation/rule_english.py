"""Read and write rule English: the facts and if-then rules of ProofWriter and ProntoQA, in any vocabulary.

>>> entails(["Max is a wumpus."], "Wumpuses are not red.", "Max is not red.")
True
"""

import re
from collections.abc import Container, Iterable
from functools import lru_cache
from unicodedata import normalize

from reasoning_core.core.errors import Unreadable
from reasoning_core.engines.chaining import ANY, Facts, Literal, Rule
from reasoning_core.kits.names.inflection import has_s, with_article, without_s
from reasoning_core.notation.rule_pitfalls import refuse_pitfalls
from reasoning_core.notation.rule_syntax import Meaning, parse

MAX_SENTENCE = 400

_COMMENT = re.compile(r"(?:^|(?<=\s))(?:#|//).*")
_LABEL = re.compile(
    r"^[ \t]*+(?:[-*•][ \t]|\(?\d{1,6}[.)]\s|(?:context|facts?|rules?|sent|triple) ?\d{0,6}:)",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE = re.compile(r"[^.\s][^.]*+\.?")


@lru_cache(maxsize=4096)
def read_sentence(sentence: str, wildcards: bool = False) -> Meaning:
    """The facts or the rules that one sentence states. Raises `Unreadable`, naming the sentence.

    With `wildcards`, a fact may be a pattern, as in "anything likes Bob".
    """
    try:
        if len(sentence) > MAX_SENTENCE:
            raise Unreadable(f"it is longer than {MAX_SENTENCE} characters")
        return parse(sentence, wildcards)
    except Unreadable as error:
        raise _naming(sentence, error) from None


@lru_cache(maxsize=4096)
def read_strictly(sentence: str) -> Meaning:
    """Like `read_sentence`, for text that a person wrote: it also refuses what they may have meant in another way."""
    meaning = read_sentence(sentence)
    try:
        refuse_pitfalls(sentence, meaning)
    except Unreadable as error:
        raise _naming(sentence, error) from None
    return meaning


def _naming(sentence: str, error: Unreadable) -> Unreadable:
    return Unreadable(f"cannot read {' '.join(sentence[:MAX_SENTENCE].split())!r}: {error}")


def read_facts(sentence: str, wildcards: bool = False) -> tuple[Literal, ...]:
    meaning = read_sentence(sentence, wildcards)
    if meaning.rules:
        raise Unreadable(f"{sentence!r} is a rule, where a fact is needed")
    return meaning.facts


def read_fact(sentence: str, wildcards: bool = False) -> Literal:
    first, *others = read_facts(sentence, wildcards)
    if others:
        raise Unreadable(f"{sentence!r} states several facts, where one is needed")
    return first


def read_rules(sentence: str) -> tuple[Rule, ...]:
    meaning = read_sentence(sentence)
    if meaning.facts:
        raise Unreadable(f"{sentence!r} is a fact, where a rule is needed")
    return meaning.rules


def entails(facts: Iterable[str], rule: str, conclusion: str) -> bool:
    """Whether one use of `rule` gives `conclusion` from `facts`. Raises `Unreadable`."""
    facts = list(facts)
    for sentence in (*facts, rule, conclusion):
        read_strictly(sentence)
    known, rules = Facts(fact for sentence in facts for fact in read_facts(sentence)), read_rules(rule)
    return all(any(known.support(one, claim) for one in rules) for claim in read_facts(conclusion))


def split_sentences(text: str) -> list[str]:
    """The sentences of a text, each with one full stop, and without comments, bullets and labels."""
    text = normalize("NFC", text.removeprefix("\ufeff"))
    text = _LABEL.sub("", _COMMENT.sub("", "\n".join(text.splitlines())))
    sentences = []
    for chunk in _SENTENCE.findall(text):
        lines = [" ".join(line.split()) for line in chunk.removesuffix(".").split("\n") if line.strip()]
        # A line break ends a sentence unless the text is merely wrapped.
        if len(lines) > 1 and not all(map(_is_readable, lines)) and _is_readable(" ".join(lines)):
            lines = [" ".join(lines)]
        sentences += [f"{line}." for line in lines]
    return sentences


def _is_readable(sentence: str) -> bool:
    try:
        read_sentence(sentence)
    except Unreadable:
        return False
    return True


def write_name(name: str) -> str:
    return "anything" if name == ANY else name if name.startswith("the ") else name.title()


def write_verb(predicate: str, positive: bool, known: Container[str] = ()) -> str:
    """What is said of one subject, up to the object. `known` holds words that settle a doubtful singular."""
    verb, _, rest = predicate.partition(" ")
    if verb != "is":
        return predicate if positive else f"does not {without_s(verb, known)} {rest}".rstrip()
    modifiers, space, last = rest.rpartition(" ")
    if has_s(last):
        rest = with_article(f"{modifiers}{space}{without_s(last, known)}")
    return f"is {rest}" if positive else f"is not {rest}"


def write_clause(fact: Literal, known: Container[str] = ()) -> str:
    """A fact or a pattern, as it stands inside a sentence."""
    clause = f"{write_name(fact.subject)} {write_verb(fact.predicate, fact.positive, known)}"
    return f"{clause} {write_name(fact.object)}" if fact.object else clause


def as_sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
