"""Audit `logic_nli` and `evidence_retrieval`: insist on one parse of each sentence, and ask Z3 and cvc5."""

import re
from typing import NamedTuple

from reasoning_core.audit.logic_english import readings
from reasoning_core.audit.logic_solving import Formulas
from reasoning_core.audit.phrasebook import Phrasebook
from reasoning_core.core.errors import Unreadable

_PHRASEBOOK = Phrasebook.from_file("logic")
_ALWAYS_NEEDED = ("premises_follow", "classical_logic")
# A prompt must state each of these conventions if its sentences have the words.
_NEEDED_BY = {
    "inclusive_or": re.compile(r"\bor\b"),
    "material_if": re.compile(r"\bIf (?!a person)"),
    "scope_in_order_over_all": re.compile(r"[a-z] (everyone|someone|nobody|only)\b"),
    "vacuous_truth": re.compile(r"\b(everyone who|only)\b", re.IGNORECASE),
    "exception_left_open": re.compile(r"\bother than\b"),
}
_LABELS = {"entailment": (True, False), "contradiction": (False, True), "neutral": (True, True)}
"""Whether the hypothesis can be true, and whether it can be false."""


class _Problem(NamedTuple):
    premises: dict[str, str]
    hypothesis: str


def _formula(sentence: str) -> str:
    found = readings(sentence)
    if len(found) != 1:
        raise Unreadable(f"a sentence with {len(found)} readings: {sentence[:200]!r}")
    return found[0]


def _problem(prompt: str, question: str) -> _Problem:
    reading = _PHRASEBOOK.read(prompt)
    if reading.one("ask_label", "ask_minimal_set").meaning != question:
        raise Unreadable("the prompt asks the other task's question")
    listed, hypothesis = reading.every("premise"), reading.one("hypothesis").slots["text"]
    problem = _Problem({premise["label"]: _formula(premise["text"]) for premise in listed}, _formula(hypothesis))
    if len(problem.premises) < len(listed):
        raise Unreadable("two premises have the same label")
    text = " ".join([hypothesis, *(premise["text"] for premise in listed)])
    needed = [*_ALWAYS_NEEDED, *(meaning for meaning, words in _NEEDED_BY.items() if words.search(text))]
    if any("N_" in formula for formula in (problem.hypothesis, *problem.premises.values())):
        needed.append("distinct_names_among_others")
    for meaning in needed:
        reading.one(meaning)
    return problem


def logic_nli(prompt: str, answer: str) -> bool:
    premises, hypothesis = _problem(prompt, "ask_label")
    if answer not in _LABELS:
        return False
    cases = (hypothesis, f"(not {hypothesis})")
    formulas = Formulas([*premises.values(), *cases])
    return all(
        formulas.are_consistent([*premises.values(), case]) == possible
        for case, possible in zip(cases, _LABELS[answer], strict=True)
    )


def evidence_retrieval(prompt: str, answer: str) -> bool:
    premises, hypothesis = _problem(prompt, "ask_minimal_set")
    labels = [label.strip() for label in answer.split(",")]
    if len(set(labels)) < len(labels) or not set(labels) <= set(premises):
        return False
    chosen, cases = [premises[label] for label in labels], (hypothesis, f"(not {hypothesis})")
    formulas = Formulas([*premises.values(), *cases])
    for refuted in cases:
        if not formulas.are_consistent([*chosen, refuted]):
            # The premises are consistent, so no subset of them can settle the hypothesis the other way.
            subsets = [[*chosen[:place], *chosen[place + 1 :], refuted] for place in range(len(chosen))]
            return all(map(formulas.are_consistent, [*subsets, list(premises.values())]))
    return False
