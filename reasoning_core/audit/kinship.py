"""Audit `kinship`: clingo works out every tie that the account implies, and the question is looked up in them."""

import re
from typing import NamedTuple

from reasoning_core.audit.answer_sets import answer_sets
from reasoning_core.audit.phrasebook import Phrasebook, Reading
from reasoning_core.core.errors import Unreadable

_PHRASEBOOK = Phrasebook.from_file("kinship")
# A firm has a family's shape: managers are parents, teammates siblings, co-leads spouses, and the remote are marked,
# as the women are. `is(A, R, B)` says that A is B's R.
_TIES = """
is(B, child, A) :- is(A, parent, B).
is(B, parent, A) :- is(A, child, B).
is(B, R, A) :- is(A, R, B), R = (sibling; spouse).
is(A, R, C) :- is(A, R, B), is(B, R, C), A != C, R = (sibling; spouse).
is(A, parent, C) :- is(A, parent, B), is(B, sibling, C).
is(A, parent, C) :- is(A, spouse, B), is(B, parent, C).
is(A, sibling, B) :- is(P, parent, A), is(P, parent, B), A != B.
is(A, spouse, B) :- is(A, parent, C), is(B, parent, C), A != B.
made(grandparent, parent, parent; grandchild, child, child; parents_sibling, sibling, parent).
made(siblings_child, child, sibling; parent_in_law, parent, spouse; child_in_law, spouse, child).
made(sibling_in_law, sibling, spouse; sibling_in_law, spouse, sibling).
related(A, R, B) :- is(A, R, B).
related(A, R, C) :- made(R, S, T), is(A, S, B), is(B, T, C).
:- is(A, spouse, B), is(A, spouse, C), B != C.
:- is(A, spouse, B), is(A, sibling, B).
fits(A, W, B) :- word(W, R, either), related(A, R, B).
fits(A, W, B) :- word(W, R, marked), related(A, R, B), marked(A).
fits(A, W, B) :- word(W, R, unmarked), related(A, R, B), not marked(A).
is(A, R, B) :- told(A, W, B), word(W, R, _).
:- told(A, W, B), not fits(A, W, B).
% A chain leads on only while each of its words fits exactly one person.
at(N + 1, A) :- at(N, B), hop(N, W), fits(A, W, B), #count { C : fits(C, W, B) } = 1.
end(A) :- hops(N), at(N, A).
#show answer/1.
"""
_QUESTIONS = {
    "who": "answer(A) :- end(A).",
    "count": "answer(N) :- end(B), counted(W), N = #count { A : fits(A, W, B) }.",
    "relation": "answer(W) :- end(B), offered(W), subject(A), fits(A, W, B).",
}


class _Word(NamedTuple):
    relation: str
    who: str
    definition: str | None
    """The sentence that a prompt needs, since people use the word in more than one way."""


_FAMILY_WORDS = {
    "parent": ("mother", "father", "parent"),
    "child": ("daughter", "son", "child"),
    "sibling": ("sister", "brother", "sibling"),
    "spouse": ("wife", "husband", "spouse"),
    "grandparent": ("grandmother", "grandfather", "grandparent"),
    "grandchild": ("granddaughter", "grandson", "grandchild"),
    "parents_sibling": ("aunt", "uncle"),
    "siblings_child": ("niece", "nephew"),
    "parent_in_law": ("mother-in-law", "father-in-law", "parent-in-law"),
    "child_in_law": ("daughter-in-law", "son-in-law", "child-in-law"),
    "sibling_in_law": ("sister-in-law", "brother-in-law", "sibling-in-law"),
}
_FIRM_WORDS = {
    "parent": "manager",
    "child": "direct report",
    "sibling": "teammate",
    "spouse": "co-lead",
    "grandparent": "skip-level manager",
    "grandchild": "skip-level report",
}
_FAMILY = {
    word: _Word(
        relation, who, relation if relation in ("parents_sibling", "siblings_child", "sibling_in_law") else None
    )
    for relation, words in _FAMILY_WORDS.items()
    for word, who in zip(words, ("marked", "unmarked", "either"), strict=False)
}
_FIRM = {
    prefix + word: _Word(relation, who, "skip_level" if "skip-level" in word else None)
    for relation, word in _FIRM_WORDS.items()
    for prefix, who in (("remote ", "marked"), ("on-site ", "unmarked"), ("", "either"))
}


def _listed(text: str) -> list[str]:
    return re.split(", | and | or ", text)


def _defined(word: str, vocabulary: dict[str, _Word], reading: Reading) -> str:
    if word not in vocabulary:
        raise Unreadable(f"an unknown relation: {word!r}")
    relation, who, definition = vocabulary[word]
    if definition:
        reading.one(definition)
    return f'word("{word}", {relation}, {who}).'


def kinship(prompt: str, answer: str) -> bool:
    reading = _PHRASEBOOK.read(prompt)
    marked, ties = reading.one("women", "remote"), reading.every("tie")
    is_family = marked.meaning == "women"
    reading.one("family_is_plain_and_complete" if is_family else "firm_is_plain_and_complete")
    kind, asked = reading.one(*_QUESTIONS)
    start, *hops = asked["chain"].split("'s ")
    options = _listed(asked[{"who": "people", "count": "numbers", "relation": "words"}[kind]])
    words = {*hops, *(tie["role"] for tie in ties)}
    program = [_TIES, _QUESTIONS[kind], f'at(0, "{start}"). hops({len(hops)}).']
    program += [f'hop({place}, "{word}").' for place, word in enumerate(hops)]
    program += ['told("{name}", "{role}", "{other}").'.format_map(tie) for tie in ties]
    program += [f'marked("{name}").' for name in _listed(marked.slots["names"])]
    if kind == "count":
        singular = re.sub(r"(?:s|ren)(?=-in-law|$)", "", asked["roles"])
        words.add(singular)
        program.append(f'counted("{singular}").')
    if kind == "relation":
        words.update(options)
        program += [f'subject("{asked["name"]}").', *(f'offered("{word}").' for word in options)]
    program += [_defined(word, _FAMILY if is_family else _FIRM, reading) for word in sorted(words)]
    expected = f"answer({answer})" if kind == "count" else f'answer("{answer}")'
    return answer in options and answer_sets("\n".join(program)) == [{expected}]
