"""Sentences that fit the syntax of rule English, but that a person reads in another way.

The parser still reads them, so that stored rows and their traces open. New text is read through `read_strictly`.
"""

import re
from collections.abc import Iterator

from reasoning_core.core.errors import Unreadable
from reasoning_core.engines.chaining import Rule, X, Y
from reasoning_core.kits.names.inflection import without_s
from reasoning_core.notation.rule_syntax import Meaning

# The parser would take these for names, verbs or adjectives.
_FUNCTION_WORDS = """
    actually additionally almost already am arent assume assuming barely be been besides cant clearly consequently
    doesnt dont ever finally furthermore generally hardly hence herself himself however indeed isnt lastly likewise
    mainly meanwhile moreover mostly myself nearly nevertheless no-one noone normally now obviously ones oneself ought
    scarcely seldom shall similarly suppose too typically whatever whichever whoever wont yet yourself
"""
_MISREAD = frozenset(_FUNCTION_WORDS.split())
_MISREAD_PHRASES = {
    r"^(?:first|second|third|next|well|yes|ok|okay|again|still|\w+(?:ally|ntly|usly|fully|stly|ately)),": "drop it",
    r"^(?:zero|two|three|four|five|six|seven|eight|nine|ten|certain|various|numerous) \w+s\b": "it is not about all",
    r"\b(?:every|each) single\b": "drop 'single'",
    r"\b(?:kinds|types|sorts) of\b": "name the kind alone",
    r"\b(?:is|are)(?: not|n't) [\w-]+ and [\w-]*[^\Ws]\.?$": "repeat 'is' or 'are' to show what 'not' covers",
}
_ADVERBS = frozenset(["stills", "justs", "evens"])
_VERB_IN_LY = re.compile(r"(?:f|re|app|rep|supp|comp|multip|imp|bul|ral|tal|al|outf|p|be|under|over)?lies")
_PRONOUN_FAMILIES = ({"it"}, {"he", "him"}, {"she", "her"}, {"they", "them"})
_UNCLEAR_PRONOUN = "it is unclear what a pronoun stands for; repeat the name, or the noun with 'the'"
_SOMEONE = frozenset(["someone", "somebody", "anyone", "anybody"])


def words_of(sentence: str) -> list[str]:
    return re.findall(r"[\w'-]+", sentence.lower().replace("’", "'"))


def refuse_pitfalls(sentence: str, meaning: Meaning) -> None:
    """Raises `Unreadable` if `meaning` may not be what the sentence says."""
    words = words_of(sentence)
    for word in words:
        if word in _MISREAD:
            raise Unreadable(f"{word!r} is not part of rule English")
    for pattern, advice in _MISREAD_PHRASES.items():
        if found := re.search(pattern, sentence.strip(), re.IGNORECASE):
            raise Unreadable(f"{found[0]!r} is not part of rule English: {advice}")
    subjects = {part.subject for rule in meaning.rules for part in (*rule.conditions, rule.conclusion)} - {Y}
    if len(subjects) > 1 and {"he", "she"} & set(words):
        raise Unreadable(_UNCLEAR_PRONOUN)
    for rule in meaning.rules:
        for cause in _pitfalls(rule, words):
            raise Unreadable(cause)


def _pitfalls(rule: Rule, words: list[str]) -> Iterator[str]:
    parts = (*rule.conditions, rule.conclusion)
    if rule.conditions[0].predicate.endswith("'s") and words[0] != "if":
        yield "write 'is' in full, not as \"'s\""
    for part in parts:
        verb = part.predicate.split()[0]
        if verb not in words and (verb in _ADVERBS or (verb.endswith("lies") and not _VERB_IN_LY.fullmatch(verb))):
            yield f"the adverb {without_s(verb)!r} is not part of rule English"
    # The parser gives every pronoun to the rule's subject.
    families = sum(not family.isdisjoint(words) for family in _PRONOUN_FAMILIES)
    is_reflexive = any(part.subject == part.object == X for part in parts)
    has_two_kinds = words[1] in ("a", "an") and any(Y in (part.subject, part.object) for part in parts)
    if families > 1 or (families and is_reflexive) or ("it" in words and (has_two_kinds or _SOMEONE & set(words))):
        yield _UNCLEAR_PRONOUN
