"""The engine's second tier: steps in rule English, read with no model.

The reader knows no word's meaning, so "Max is indeed red" and "The statement is false" parse like any other fact.
It must not refute those: a sentence that may be a rewording, or talk about the problem, counts as unread.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from msgspec.structs import replace

from reasoning_core.core.errors import Refuted, Skipped, Undecided, Unreadable
from reasoning_core.engines.chaining import Closure, Facts, Literal, Rule, X, Y
from reasoning_core.kits.names.inflection import with_s
from reasoning_core.notation.rule_doubts import Doubts
from reasoning_core.notation.rule_english import MAX_SENTENCE, read_strictly
from reasoning_core.notation.rule_syntax import Meaning
from reasoning_core.oracle.findings import Finding, refuted, unchecked
from reasoning_core.oracle.format import Step
from reasoning_core.oracle.givens import Givens, Sources, cited_rule, sentences, truth_of
from reasoning_core.oracle.rule_logic import clash, consequences, entails, literals, require_follows

_LEAD_IN = re.compile(
    r"(?:(?:so|therefore|thus|hence|then|since|because|yes|no(?=,))\b,? ++"
    r"|(?:we (?:know|(?:can )?conclude)|it follows|this means) (?:that )?)++",
    re.IGNORECASE,
)
_LINK = re.compile(r",? (?:and )?(?:so|therefore|thus|hence|because|since|which means(?: that)?) ", re.IGNORECASE)
_JOINT = re.compile(r",? and |, ")
_PLAIN_WORDS = frozenset(["is", "the", "to", "of", "in", "on", "with", "by", "for", "at", "from"])
_TALK = frozenset(
    [
        "answer",
        "claim",
        "conclusion",
        "correct",
        "fact",
        "false",
        "given",
        "hypothesis",
        "i",
        "information",
        "known",
        "option",
        "premise",
        "problem",
        "question",
        "result",
        "rule",
        "statement",
        "step",
        "true",
        "unknown",
        "we",
    ]
)


def _meaning(sentence: str) -> Meaning | None:
    try:
        return read_strictly(sentence)
    except Unreadable:
        return None


def clauses(text: str) -> list[str]:
    """What a result asserts: "Since A and B, C" asserts all three."""
    found = []
    for sentence in sentences([text]):
        bare = sentence[lead.end() :] if (lead := _LEAD_IN.match(sentence)) else sentence
        # Within a condition or a denial, a clause is not asserted.
        if _meaning(bare) or len(bare) > MAX_SENTENCE or re.search(r"\b(?:if|or|whether|unless|that)\b", bare, re.I):
            found.append(bare)
            continue
        parts = [
            part for linked in _LINK.split(bare) for part in ([linked] if _meaning(linked) else _JOINT.split(linked))
        ]
        found += [f"{part.rstrip('.')}." for part in parts] if all(map(_meaning, parts)) else [bare]
    return found


def _terms(meanings: Iterable[Meaning]) -> set[str]:
    return {term for one in literals(meanings) for term in (one.predicate, one.subject, one.object)} - {"", X, Y}


def _stems(term: str) -> set[str]:
    return {
        re.sub("e?s$|e$", "", re.sub("(?<=[su])ses$", "s", word)) for word in term.split() if word not in _PLAIN_WORDS
    }


_TALK_STEMS = _stems(" ".join(_TALK))


def _key(rule: Rule) -> tuple[frozenset[Literal], Literal]:
    return frozenset(rule.conditions), rule.conclusion


class _Problem:
    """The premises that can be read. If that is all of them, the problem is closed: nothing else may be cited."""

    def __init__(self, givens: Givens) -> None:
        read = [_meaning(sentence) for sentence in givens.premises]
        self.meanings = [meaning for meaning in read if meaning]
        self.is_closed = givens.certain and all(read) and any(meaning.rules for meaning in self.meanings)
        # With two wordings for one thing, a right step may not follow from the premises as they are read.
        self.is_closed = self.is_closed and not Doubts(givens.premises).about_wording()
        self.terms = _terms(self.meanings)
        self.stems = {stem for term in self.terms for stem in _stems(term)}
        # In other words than the premises', "Is Max large?" may rest on what the words mean.
        asked = _meaning(givens.yes_if)
        self.statement = _meaning(givens.statement) or (asked if asked and _terms([asked]) <= self.terms else None)

    def respelled(self, meaning: Meaning) -> Meaning:
        """With "Max is cat" read as "Max is a cat", if the problem knows cats only as a kind."""

        def mended(literal: Literal) -> Literal:
            kind = with_s(literal.predicate)
            lost_article = literal.predicate not in self.terms and kind.startswith("is ") and kind in self.terms
            return replace(literal, predicate=kind) if lost_article else literal

        rules = [Rule(tuple(map(mended, rule.conditions)), mended(rule.conclusion)) for rule in meaning.rules]
        return Meaning(tuple(map(mended, meaning.facts)), tuple(rules))

    @cached_property
    def _consequences(self) -> Closure:
        return consequences(self.meanings)

    def gives(self, meaning: Meaning) -> bool:
        chained = bool(meaning.facts) and all(fact in self._consequences for fact in meaning.facts)
        return chained or entails(self.meanings, [meaning])


_problem = lru_cache(maxsize=256)(_Problem)


class RuleReader:
    def __init__(self, givens: Givens, sources: Sources) -> None:
        self._problem, self._sources = _problem(givens), sources
        self._facts = Facts()
        self._rules: dict[object, Rule] = {}
        self._said: dict[Meaning, None] = {}
        self._missed_a_result = False
        for meaning in self._problem.meanings:
            self._know(meaning)

    def _know(self, meaning: Meaning) -> None:
        self._said[meaning] = None
        self._rules |= {_key(rule): rule for rule in meaning.rules}
        for fact in meaning.facts:
            self._facts.add(fact)

    def _knows(self, meaning: Meaning) -> bool:
        return all(fact in self._facts for fact in meaning.facts) and all(_key(r) in self._rules for r in meaning.rules)

    def learn(self, sentence: str) -> None:
        if meaning := self._read(sentence):
            self._know(meaning)
        else:
            self._missed_a_result = True

    def _read(self, sentence: str, is_cited_fact: bool = False) -> Meaning | None:
        meaning, problem = _meaning(sentence), self._problem
        if meaning and problem.is_closed:
            meaning = problem.respelled(meaning)
            terms = _terms([meaning])
            new = {stem for term in terms - problem.terms for stem in _stems(term)}
            if new & problem.stems or new & _TALK_STEMS or not (is_cited_fact or terms & problem.terms):
                return None
        return meaning

    def is_known(self, sentence: str) -> bool:
        """Whether the problem or an earlier step says this, in these words or others."""
        meaning = self._read(sentence, is_cited_fact=True)
        return sentence in self._sources or (meaning is not None and self._knows(meaning))

    def check(self, step: Step | str) -> Finding:
        try:
            return self._check_line(step) if isinstance(step, str) else self._check_step(step)
        except Undecided as error:
            return unchecked(error, "undecided")

    def _check_step(self, step: Step) -> Finding:
        texts = {
            "facts": sentences(step.facts),
            "rule": cited_rule(step),
            "reasoning result": clauses(step.reasoning_result),
        }
        read = {field: [self._read(text, field == "facts") for text in texts[field]] for field in texts}
        found = [(field, text, one) for field in texts for text, one in zip(texts[field], read[field], strict=True)]
        faults = [fault for field, text, one in found if one and (fault := self._fault_in(field, text, one))]
        if faults:
            # Something false counts before a leap.
            return min(faults, key=lambda fault: fault.skips)
        facts, rule, claims = ([meaning for meaning in read[field] if meaning] for field in texts)
        if self._sources.assumes and clash([*self._said, *facts, *rule]):
            return refuted("reader", "what it cites contradicts itself or an earlier step", "facts")
        for field, text, meaning in found:
            if meaning is None:
                return unchecked(f"{text[:200]!r} is not plain rule English", field=field)
        if not claims:
            return unchecked("the result states nothing", "generation", "reasoning result")
        try:
            require_follows(facts, rule, claims)
        except Refuted as error:
            if self._problem.is_closed or clash([*facts, *rule]) or _is_literal([*facts, *rule], claims):
                return refuted("reader", error, skips=isinstance(error, Skipped))
            return unchecked("it may follow by the meaning of its words", field="reasoning result")
        for field, text, _ in found:
            if field != "reasoning result" and not (self._sources.assumes or self.is_known(text)):
                return unchecked(f"neither the problem nor an earlier step says {text[:200]!r}", "generation", field)
        assumed = self._sources.assumed([*texts["facts"], *texts["rule"]])
        if assumed and set(literals(claims)) <= set(
            literals(one for one in (*facts, *rule) if one.facts or one in claims)
        ):
            return unchecked("it restates what it assumes", "generation", "reasoning result")
        return Finding("confirmed", "reader", assumed=assumed)

    def _fault_in(self, field: str, text: str, meaning: Meaning) -> Finding | None:
        """What is wrong with one sentence, whatever the rest of its step says."""
        if not self._problem.is_closed or self._knows(meaning):
            return None
        if not self._problem.gives(meaning):
            return refuted("reader", f"the problem neither states nor gives {text[:200]!r}", field)
        if field != "reasoning result" and not self._missed_a_result:
            return refuted("reader", f"no step has yet shown {text[:200]!r}", field, skips=True)
        return None

    def _check_line(self, line: str) -> Finding:
        """A line of prose cites nothing, so each of its sentences must be known, or one rule away from what is."""
        texts, doubt, new = clauses(line), None, False
        for text in texts:
            meaning = self._read(text)
            if meaning is None:
                doubt = doubt or unchecked(f"{text[:200]!r} is not plain rule English")
                self._missed_a_result = True
            elif self._knows(meaning):
                continue
            elif meaning.facts and all(map(self._is_one_rule_away, meaning.facts)):
                self._know(meaning)
                new = True
            elif fault := self._fault_in("reasoning result", text, meaning):
                return fault
            elif self._problem.is_closed and not self._missed_a_result and not self._follows_by_one_rule(meaning):
                self._know(meaning)
                return refuted("reader", f"no one rule gives {text[:200]!r} from what has been shown", skips=True)
            else:
                doubt = doubt or unchecked(f"the line does not say what {text[:200]!r} rests on")
        if not texts:
            return unchecked("the line states nothing")
        return doubt or Finding("confirmed", "reader", "derived" if new else "", assumed=self._sources.assumed(texts))

    def _is_one_rule_away(self, fact: Literal) -> bool:
        return fact in self._facts or any(self._facts.support(rule, fact) for rule in self._rules.values())

    def _follows_by_one_rule(self, meaning: Meaning) -> bool:
        """Chaining misses a contraposition, and a rule made of two others."""
        ground, about = [one for one in self._said if one.facts], {fact.predicate for fact in meaning.facts}
        rules = [one for one in self._said if one.rules and about & {part.predicate for part in literals([one])}]
        return bool(meaning.rules) or any(entails([*ground, rule], [meaning]) for rule in rules)

    def objection(self, step: Step) -> Finding | None:
        """A refutation, if all of a step can be read and its result does not follow from what it cites."""
        try:
            with suppress(Unreadable, Undecided):
                parts = (sentences(step.facts), cited_rule(step), clauses(step.reasoning_result))
                require_follows(*([read_strictly(text) for text in texts] for texts in parts))
        except Refuted as error:
            return refuted("reader", error, skips=isinstance(error, Skipped))
        return None

    def conclude(self, answer: str) -> Finding:
        statement, truth = self._problem.statement, truth_of(answer)
        if not (self._problem.is_closed and statement and len(statement.facts) == 1) or truth is None:
            return unchecked("only its grade is known")
        if (statement.facts[0] if truth else statement.facts[0].negated()) in self._facts:
            return Finding("confirmed", "reader")
        if self._missed_a_result:
            return unchecked("it rests on steps that were not read")
        return refuted("reader", "the steps have not settled the statement", "", skips=True)


def _is_literal(cited: Sequence[Meaning], claims: Sequence[Meaning]) -> bool:
    """Whether the words' meanings cannot matter: the claims bring no new term, and no two terms share a word."""
    terms = _terms(cited)
    stems = Counter(stem for term in terms for stem in _stems(term))
    return _terms(claims) <= terms and max(stems.values(), default=0) <= 1
