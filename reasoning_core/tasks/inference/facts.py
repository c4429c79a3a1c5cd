"""What families, causal diagrams, defaults and stated facts decide of free text."""

import re
from collections.abc import Iterator
from functools import cached_property

from reasoning_core.core.claims import Statement
from reasoning_core.kits.mentions import any_of, is_concluded, opens_clause, subject
from reasoning_core.kits.statements import END, NEGATION, START, ClauseFacts, LabelFacts, PositionFacts, decided
from reasoning_core.tasks.inference.defaults import Reasoner, Theory
from reasoning_core.tasks.inference.missing_facts import Gap
from reasoning_core.tasks.inference.relatives import TERMS, Clan, Puzzle
from reasoning_core.tasks.inference.trails import SIGN, Diagram, Study
from reasoning_core.tasks.inference.traits import CLAIM, is_denial, opposite, trait_of

_RISES, _FALLS = "rises|increases|goes up|up|↑", "falls|decreases|goes down|down|↓"
_GIVEN = "given|observed|conditioned on|adjusted for|in the (?:conditioning|adjustment) set"
_RULE = re.compile(
    rf"{START}(?:[Rr]ule |R)(?P<number>\d{{1,3}}) (?:applies|fires|(?P<denied>does(?: not|n't) (?:apply|fire))){END}"
)
_MARKED_AS_STATED = re.compile(rf"{START}(?P<claim>(?i:{CLAIM})) \((?:given|stated|a fact|fact)\)")


class ClanFacts(PositionFacts):
    def __init__(self, puzzle: Puzzle) -> None:
        self._clan = Clan(puzzle.setting, puzzle.ties, puzzle.marked)
        self._people = {name.lower(): name for name in self._clan.stated}
        name, word = any_of(self._people), any_of(TERMS[puzzle.setting])
        hops = rf"(?P<hops>(?:'s {word}){{1,8}})"
        self._forms = [
            re.compile(rf"{subject(name)} is (?:also )?(?P<other>{name}){hops}{END}"),
            re.compile(rf"{subject(name)} is (?:the|an?) (?P<hops>{word}) of (?P<other>{name}){END}"),
        ]
        is_ = rf"(?: is | = |(?:: | → )(?={name}\.?$))"
        self._owner_first = re.compile(rf"{subject(name)}{hops}{is_}(?P<other>{name}){END}")

    def statements(self, sentence: str) -> Iterator[Statement]:
        if not NEGATION.search(sentence):
            for form in self._forms:
                yield from decided(form, sentence, lambda match: self._leads(match, "other", "subject"))
            yield from decided(self._owner_first, sentence, lambda match: self._leads(match, "subject", "other"))

    def _leads(self, match: re.Match[str], start: str, end: str) -> bool | None:
        reached = {self._people[match[start].lower()]}
        for word in filter(None, match["hops"].lower().split("'s ")):
            reached = {person for anchor in reached for person in self._clan.named(anchor, word)}
        return self._people[match[end].lower()] in reached if opens_clause(match) else None


class DiagramFacts(LabelFacts):
    def __init__(self, study: Study) -> None:
        self._diagram = Diagram(study)
        self._nodes = {node.lower(): node for node in self._diagram.near}
        node = any_of(self._nodes)
        self._trail = re.compile(rf"{START}{node}(?: ?(?:→|←|->|<-) ?{node})++(?:{END}|(?= is (?:open|blocked)))")
        self._role = re.compile(rf"{subject(node)} is (?:a collider|(?P<denied>not )?(?P<given>{_GIVEN})){END}")
        self._move = re.compile(rf"{subject(node)} ?(?:(?P<rises>{_RISES})|{_FALLS})(?:{END}|(?= (?:→|⇒|->)))")

    @cached_property
    def _rises(self) -> dict[str, bool]:
        study = self._diagram.study
        changes = self._diagram.changes().values() if study.question == SIGN else ()
        return {change.effect: change.effect_rises for change in changes if change} | {study.source: True}

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from decided(self._role, sentence, self._has_role)
        if not NEGATION.search(sentence):
            yield from decided(self._trail, sentence, self._is_drawn)
            yield from self._moves(sentence) if self._diagram.study.question == SIGN else ()

    def _is_drawn(self, match: re.Match[str]) -> bool | None:
        """An arrow may stand for a longer path."""
        parts, is_direct = re.split(" ?(→|←|->|<-) ?", match[0].lower()), True
        for left, arrow, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            cause, effect = (self._nodes[node] for node in ((left, right) if arrow in ("→", "->") else (right, left)))
            if effect not in self._diagram.descendants(cause):
                return False
            is_direct &= effect in self._diagram.near[cause]
        return is_direct or None

    def _has_role(self, match: re.Match[str]) -> bool | None:
        node, diagram = self._nodes[match["subject"].lower()], self._diagram
        if not opens_clause(match) or node in (diagram.study.source, diagram.study.target):
            return None
        if match["given"]:
            return (node in diagram.given) != bool(match["denied"])
        # Whether it is one depends on the trail.
        return None if sum(diagram.near[node].values()) > 1 else False

    def _moves(self, sentence: str) -> Iterator[Statement]:
        """A line such as "A up → B down" may only give an arrow's sign, unless A does go up."""
        follows_a_truth = False
        for match in self._move.finditer(sentence):
            rises = self._rises.get(self._nodes[match["subject"].lower()])
            is_subject = opens_clause(match) or sentence.endswith(("→ ", "⇒ ", "-> "), 0, match.start())
            holds = rises == bool(match["rises"])
            if rises is None or not is_subject or not (holds or follows_a_truth or is_concluded(match)):
                return
            yield Statement(match[0], holds)
            follows_a_truth = holds


class DefaultFacts(ClauseFacts):
    def __init__(self, theory: Theory) -> None:
        self._theory, self._reasoner = theory, Reasoner(theory)
        for rule in theory.rules:
            self._reasoner.settle(rule.conclusion)

    def decide(self, clause: str) -> bool | None:
        name, _, quality = clause.partition(" is ")
        reasoner = self._reasoner
        if name != self._theory.name:
            return None
        if quality in reasoner.established:
            return True
        # What a rule suggests may be said before its exception or its rival is looked at.
        if any(rule.conclusion == quality and self._is_met(rule.conditions) for rule in self._theory.rules):
            return None
        is_unshown = trait_of(quality) in reasoner.rules_on and not is_denial(quality)
        return False if is_unshown or opposite(quality) in reasoner.established else None

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from super().statements(sentence)
        yield from decided(_RULE, sentence, self._applies)

    def _is_met(self, conditions: tuple[str, ...]) -> bool:
        return self._reasoner.established.issuperset(conditions)

    def _applies(self, match: re.Match[str]) -> bool | None:
        """A rule that is set aside or overridden may be said to apply, or not to."""
        number, rules = int(match["number"]), self._theory.rules
        if not 0 < number <= len(rules) or re.search(r"\b(?:neither|nor|none)\b", match.string, re.IGNORECASE):
            return None
        wins = number in self._reasoner.applying and rules[number - 1].conclusion in self._reasoner.established
        return wins != bool(match["denied"]) if wins or not self._is_met(rules[number - 1].conditions) else None


class GapFacts(LabelFacts):
    """Most clauses are goals, or rest on a candidate. Only what is marked as stated can be decided."""

    def __init__(self, gap: Gap) -> None:
        self._gap = gap

    def statements(self, sentence: str) -> Iterator[Statement]:
        return decided(_MARKED_AS_STATED, sentence, self._is_stated)

    def _is_stated(self, match: re.Match[str]) -> bool | None:
        claim, gap = match["claim"], self._gap
        if claim in gap.facts:
            return True
        name, _, quality = claim.partition(" is ")
        is_condition = name in gap.people() and any(quality in rule.conditions for rule in gap.rules)
        return False if is_condition and claim not in gap.offers else None
