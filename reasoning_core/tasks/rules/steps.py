"""The steps of `rule_deduction`. Their fields hold rule English, so that they keep the problem's own wordings."""

import re
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, NamedTuple

from msgspec.structs import replace

from reasoning_core.core.errors import Refuted, Skipped, Unreadable
from reasoning_core.core.fields import Field, Slipping
from reasoning_core.core.kinds import Kind, Kinds
from reasoning_core.core.ledger import require
from reasoning_core.engines.chaining import Facts, Literal, Rule, obstacles, unify
from reasoning_core.notation.rule_english import as_sentence, read_fact, read_rules, read_sentence, write_clause
from reasoning_core.notation.rule_syntax import Meaning
from reasoning_core.tasks.rules.ledger import CLOSED, Blocked, Deduction, sense_of
from reasoning_core.tasks.rules.search_steps import Attempt, DeadEnd
from reasoning_core.tasks.rules.slips import about_another, changed, reads_backwards
from reasoning_core.tasks.rules.theory import Problem, Writer, read_problem, writer_for

# With more names than this, a `block` step is not checked name by name.
MAX_CASES = 40

_THEREFORE = re.compile(r"^(?:so|therefore|thus|hence|then)\b,? *+", re.IGNORECASE)
_NO_RULE = r"(?:no (?:other )?rule (?:helps|applies),? )?(?:so,? )?"
_BUT = re.compile(r",? but nothing shows that ", re.IGNORECASE)

Clause = Annotated[str, Field(rf"(?!{_NO_RULE}nothing shows that )[^.]++")]


def _sentences(text: str) -> list[str]:
    return [" ".join(sentence.split()) for sentence in text.split(".") if sentence.strip()]


def _meanings(text: str) -> list[Meaning]:
    return [read_sentence(_THEREFORE.sub("", sentence)) for sentence in _sentences(text)]


class Apply(Kind):
    """one use of one rule of the problem, on facts that are stated or were derived, as in `Bob is red and Bob is big.
    Red, big things are shy. So Bob is shy.`"""

    form = "[[{facts} |]]{if_then} [[So |]]{fact}."

    if_then: Annotated[str, Field(r"[^.]++\.")]
    fact: Clause
    facts: Annotated[str, Field(r".+\.")] = ""

    def check(self, known: Deduction) -> None:
        # A reply may give the facts and the rule in any order.
        *grounds, ending = _meanings(f"{self.facts} {self.if_then} {self.fact}")
        _check_inference(known, grounds, ending)

    def grant(self, known: Deduction) -> None:
        _grant_facts(known, self.fact)

    def slipped(self, at: Slipping) -> "Apply":
        """The rule applied to the wrong name, or with a wrong conclusion."""
        (theory, _), write = read_problem(at.problem), writer_for(at.problem)
        premises = [fact for meaning in _meanings(self.facts) for fact in meaning.facts]
        conclusion = read_fact(self.fact)
        moved = about_another(theory, [*premises, conclusion], at.rng)
        if moved and at.rng.chance(0.85):
            return replace(self, facts=listing(moved[:-1], write), fact=write(moved[-1]))
        taken = {rule.conclusion.predicate for rule in read_rules(self.if_then)}
        return replace(self, fact=write(changed(theory, conclusion, taken, at.rng)))


def listing(premises: Iterable[Literal], write: Writer) -> str:
    """The facts of an `Apply`, in one sentence if they are few."""
    facts = list(map(write, premises))
    return as_sentence(" and ".join(facts)) if len(facts) <= 3 else " ".join(map(as_sentence, facts))


class Sentence(Kind):
    """a fact or rule of the problem, or a fact that one use of one rule gives"""

    form = "{sentence}"

    sentence: Annotated[str, Field(r"[^.]++\.")]

    def check(self, known: Deduction) -> None:
        _check_inference(known, [], *_meanings(self.sentence))

    def grant(self, known: Deduction) -> None:
        _grant_facts(known, self.sentence)


def _grant_facts(known: Deduction, text: str) -> None:
    for fact in (fact for meaning in _meanings(text) for fact in meaning.facts):
        if fact in known.theory.closure and fact not in known.at_hand:
            known.establish(fact)
            known.at_hand.add(fact)


def _check_inference(known: Deduction, grounds: list[Meaning], ending: Meaning) -> None:
    for meaning in (*grounds, ending):
        known.refuse_remark(meaning)
    rules = [rule for meaning in (*grounds, ending) for rule in meaning.rules]
    premises = [fact for meaning in grounds for fact in meaning.facts]
    known.require_rules(rules)
    for premise in premises:
        if premise not in known.at_hand:
            raise known.unsupported(premise)
        known.use(premise)
    available = Facts(premises) if premises and rules else known.at_hand
    for claim in ending.facts:
        if not rules and claim in known.at_hand and not known.is_granted(claim):
            known.use(claim)
        else:
            _derive(known, claim, rules or [_rule_behind(known, claim)], available)
    for rule in ending.rules:
        known.establish(sense_of(rule))
    for claim in ending.facts:
        known.establish(claim)
        known.at_hand.add(claim)
    known.ending = ending


def _derive(known: Deduction, claim: Literal, rules: list[Rule], available: Facts) -> None:
    for rule in rules:
        if support := available.support(rule, claim):
            for fact in support:
                known.use(fact)
            return
    if claim in known.theory.closure and any(unify(rule.conclusion, claim) for rule in rules):
        raise Skipped(f"the facts at hand do not meet the rule's conditions for '{write_clause(claim)}'")
    raise Refuted(f"this rule and these facts do not give that {write_clause(claim)}")


def _rule_behind(known: Deduction, claim: Literal) -> Rule:
    """The rule that gives a fact that stands alone. Right after a rule's line, it must have been quoted."""
    fitting = (known.theory.rules[place] for place, _ in known.theory.rules_for(claim))
    rules = [rule for rule in fitting if known.at_hand.support(rule, claim)]
    if not rules:
        raise known.unsupported(claim)
    for rule in rules:
        if known.use(sense_of(rule)):
            return rule
    require(not known.ending.rules, f"the rule on the line before does not give that {write_clause(claim)}")
    return rules[0]


class Reason(NamedTuple):
    """A rule, and a fact that it needs and lacks."""

    if_then: str
    missing: str

    def checked(self, known: Deduction, goal: Literal) -> Literal:
        """The missing fact, if it does keep the rule from giving `goal`."""
        rules, missing = read_rules(self.if_then), read_fact(self.missing, wildcards=True)
        known.require_rules(rules)
        fitting = [(rule, binding) for rule in rules if (binding := unify(rule.conclusion, goal))]
        if not any(unify(part, missing, binding) for rule, binding in fitting for part in rule.conditions):
            raise Refuted(f"this rule does not lead from '{write_clause(missing)}' to '{write_clause(goal)}'")
        if not known.failure(missing):
            raise known.not_ruled_out(missing)
        return missing


def _read_reasons(text: str) -> list[Reason]:
    halves = list(map(_BUT.split, _sentences(text)))
    if any(len(parts) != 2 for parts in halves):
        raise Unreadable("a reason reads 'RULE, but nothing shows that FACT.'")
    return [Reason(*parts) for parts in halves]


def _show_reasons(reasons: list[Reason]) -> str:
    return " ".join([f"{if_then}, but nothing shows that {missing}." for if_then, missing in reasons])


class Block(Kind):
    """each reason reads `RULE, but nothing shows that FACT.`, and each rule for the last fact needs one that was ruled
    out like this, or that no sentence states or concludes"""

    form = "[[{reasons} |]][[No other rule helps, so |{lead}]]nothing shows that {fact}."
    fails = True

    fact: Clause
    reasons: Annotated[Sequence[Reason], Field(r".+\.", read=_read_reasons, show=_show_reasons)] = ()
    lead: Annotated[str, Field(_NO_RULE)] = ""

    def check(self, known: Deduction) -> None:
        theory, goal = known.theory, read_fact(self.fact, wildcards=True)
        missing = [reason.checked(known, goal) for reason in self.reasons]
        if goal in theory.stated:
            raise known.not_ruled_out(goal)
        names = theory.names if len(theory.names) <= MAX_CASES else ()
        for place, binding in theory.rules_for(goal):
            found = obstacles(theory.rules[place].conditions, binding, known.failure, names)
            if found is None:
                raise known.not_ruled_out(goal)
            missing += found
        for pattern in missing:
            known.use(known.blocker(pattern))
        known.establish(Blocked(goal))
        known.ending = Meaning()

    def grant(self, known: Deduction) -> None:
        goal = read_fact(self.fact, wildcards=True)
        require(not any(unify(goal, fact) for fact in known.theory.closure), "the problem does give it")
        known.establish(Blocked(goal))

    def slipped(self, at: Slipping) -> "Block":
        """The first rule is read backwards, or the wrong fact is ruled out."""
        if self.reasons and reads_backwards(*(first := self.reasons[0]), at.rng):
            return replace(self, fact=first.missing, reasons=[first._replace(missing=self.fact), *self.reasons[1:]])
        (theory, _), goal = read_problem(at.problem), read_fact(self.fact, wildcards=True)
        return replace(self, fact=writer_for(at.problem)(changed(theory, goal, set(), at.rng)))


class Close(Kind):
    """every fact that follows has been derived"""

    form = "[[|{lead}]]No rule gives anything new."

    lead: Annotated[str, Field(_THEREFORE.pattern)] = ""

    def check(self, known: Deduction) -> None:
        for fact in known.theory.closure:
            if fact not in known.at_hand:
                raise Refuted(f"a rule still gives that {write_clause(fact)}")
            known.use(fact)
        known.establish(CLOSED)
        known.ending = Meaning()


class _InProse(Kinds[Problem, str]):
    def read(self, problem: Problem, text: str) -> Any:
        """A line is prose, so spacing, bold words and a missing full stop do not count."""
        return super().read(problem, " ".join([f"{sentence}." for sentence in _sentences(text.replace("**", ""))]))


STEPS = _InProse(Deduction, Attempt, DeadEnd, Apply, Block, Close, Sentence, max_line=4_000)
