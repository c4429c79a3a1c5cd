"""From formulas to English with one reading.

"Both" and "either" open every pair that could attach in two places, and "not" never directly follows "everyone".
"""

from reasoning_core.tasks.logic.sentences import (
    About,
    Anyone,
    Both,
    Exists,
    Formula,
    Is,
    Named,
    Overlaps,
    Reaches,
    Relates,
    Role,
    Unique,
    negation,
)
from reasoning_core.tasks.logic.vocabulary import PARTICIPLES, PLURALS

STYLES = 4


def in_english(sentence: Formula, style: int = 0) -> str:
    """The sentence in English. `style`, below `STYLES`, chooses among wordings that mean the same."""
    text = _sentence(sentence, style)
    return f"{text[0].upper()}{text[1:]}."


def _sentence(sentence: Formula, style: int) -> str:
    if isinstance(sentence, About):
        return f"{sentence.name} {_phrase(sentence.body)}"
    if isinstance(sentence, Exists):
        return _quantified(sentence, style)
    if isinstance(sentence, Unique):
        return f"{'' if sentence.positive else 'it is false that '}exactly one person {_phrase(sentence.body)}"
    assert isinstance(sentence, Both)
    left, right, inner = sentence.left, sentence.right, style & 1
    if sentence.positive:
        return f"{_sentence(left, inner)}, and {_sentence(right, inner)}"
    if style == 3:
        choices = f"{_sentence(negation(left), inner)}, or {_sentence(negation(right), inner)}"
        if " either " not in choices:
            return f"either {choices}"
    return f"if {_sentence(left, inner)}, then {_sentence(negation(right), inner)}"


def _quantified(sentence: Exists, style: int) -> str:
    group, rest = sentence.left, sentence.right
    if isinstance(rest, Overlaps):
        opening, also = ("nobody", "") if rest.linked else ("anyone", "also ")
        return f"{opening} who {_verb(rest.first)} a person {also}{_verb(rest.second)} that person"
    if isinstance(rest, (Named, Anyone)) or (_denies(group) and not _denies(rest) and not isinstance(group, Named)):
        group, rest = rest, group
    who = _restriction(group)
    if sentence.positive:
        if style & 1 and _denies(rest):
            return f"not everyone{who} {_phrase(negation(rest))}"
        return f"at least one person{who} {_phrase(rest)}"
    scope = negation(rest)
    clause = who.startswith(" who")
    if style == 2 and clause:
        return f"if a person {_phrase(group)}, then that person {_phrase(scope)}"
    if _denies(scope) or (isinstance(group, Named) and not _denies(rest)):
        return f"nobody{who} {_phrase(rest)}"
    if style & 1 and clause and not _denies(group):
        return f"only people who {_phrase(scope, True)} {_phrase(group, True)}"
    return f"everyone{who} {_phrase(scope)}"


def _denies(body: Formula) -> bool:
    """Whether the property's phrase opens with "is not" or "does not"."""
    if isinstance(body, Reaches):
        return body.positive and not body.linked
    return isinstance(body, (Is, Named, Relates)) and not body.positive


def _restriction(body: Formula) -> str:
    if isinstance(body, Anyone):
        return ""
    return f" other than {body.name}" if isinstance(body, Named) and not body.positive else f" who {_phrase(body)}"


def _verb(role: Role, plural: bool = False, positive: bool = True, adverb: str = "") -> str:
    if role.passive:
        return f"{'are' if plural else 'is'} {'' if positive else 'not '}{PARTICIPLES[role.verb]}{adverb} by"
    if positive:
        return f"{role.verb}{'' if plural else 's'}{adverb}"
    return f"{'do' if plural else 'does'} not {role.verb}"


def _complement(body: Is, plural: bool, positive: bool) -> str:
    word = PLURALS[body.word] if plural else body.word
    return word if positive else f"not {word}"


def _phrase(body: Formula, plural: bool = False) -> str:
    be = "are" if plural else "is"
    if isinstance(body, Is):
        return f"{be} {_complement(body, plural, body.positive)}"
    if isinstance(body, Relates):
        return f"{_verb(body.role, plural, body.positive)} {body.name}"
    if isinstance(body, Reaches):
        role, target = body.role, body.target
        if not body.linked:
            return f"{_verb(role, plural, not body.positive)} everyone{_restriction(target)}"
        if not body.positive and _denies(target) and not isinstance(target, Named):
            return f"{_verb(role, plural, adverb=' only')} people who {_phrase(negation(target), True)}"
        return f"{_verb(role, plural)} {'someone' if body.positive else 'nobody'}{_restriction(target)}"
    if isinstance(body, Named):
        return f"{be} {'' if body.positive else 'not '}{body.name}"
    assert isinstance(body, Both)
    left, right = (body.left, body.right) if body.positive else (negation(body.left), negation(body.right))
    opening, joint = ("both", "and") if body.positive else ("either", "or")
    if not (isinstance(left, Is) and isinstance(right, Is)):
        return f"{opening} {_phrase(left, plural)} {joint} {_phrase(right, plural)}"
    if right.positive and not left.positive:
        left, right = right, left
    if body.positive and not left.positive:
        return f"{be} neither {_complement(left, plural, True)} nor {_complement(right, plural, True)}"
    first, second = _complement(left, plural, left.positive), _complement(right, plural, right.positive)
    if body.positive and not right.positive:
        return f"{be} {first} but {second}"
    return f"{be} {opening} {first} {joint} {second}"
