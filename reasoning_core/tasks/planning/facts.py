"""What a planning problem decides of claims in free text: what an action does, and what holds or applies at first."""

import re
from collections.abc import Iterator
from copy import copy
from typing import Self

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.kits.statements import END, NEGATION, START, decided
from reasoning_core.tasks.planning.fact_lists import WORD, FactList, FactReader, Literal, any_word
from reasoning_core.tasks.planning.strips import Action, Problem, World, substitute

_AT_FIRST = r"(?i:initially|at the (?:start|outset|beginning)|in the (?:initial|starting) state|to begin with|at first)"
_AT_ONCE = rf"(?:{_AT_FIRST}|right away|straight away)"
_APPLIES = r"(?:is (?P<no>not )?(?:applicable|possible|available)|applies|can(?P<cannot>not|'t)? be (?:applied|taken))"
_BEFORE_THE_FIRST = re.compile(
    rf"(?:{_AT_FIRST}[,:]?(?: we have| only)?|(?i:(?:initial|start(?:ing)?) (?:state|facts))(?::| has| includes)) $"
)
_AFTER_THE_FIRST = re.compile(rf"(?: holds?| (?:is|are) true)? {_AT_FIRST}{END}")
_BEFORE_A_GOAL = re.compile(r"(?i)\bgoals?(?: facts| conditions)?(?::| is| are| needs| requires| wants)(?: that)? $")
_EFFECT = re.compile(
    r"(?:[ ,:—]{1,3}|(?<=[,:] ))(?:which |this |it |and |but |then |also )*+(?P<verb>adds|deletes|removes|makes|gives"
    r"|restores|needs|requires|(?i:effects?|preconditions?)|now|→|leaves|after which|so now|results in):? $"
)
_AFTER = re.compile(r"(?i:after(?: applying| doing)?) $")
_ADDS = ("adds", "deletes", "removes", "makes", "gives", "restores", "effect", "effects")
_OPENS = re.compile(rf"{START}$|(?i:\bas) $")
_REASONS = re.compile(r"(?i)\b(?:so|since|because|already|still|currently)\b|✓")
_AIMS = re.compile(
    r"(?i)\b(?:need|requir|want|must|goal|condition|precondition|until|once|before|after|then|later|only|make|get"
    r"|has to"
    r"|have to|so that|missing|unmet|left|remain|end|final|should|will|first|ensure)"
)


class PlanFacts(Facts):
    """The state changes, so a fact is false only if it is said of the start or of one action, or if no action that
    the text has named so far can bring it about."""

    def __init__(self, problem: Problem) -> None:
        self._world = world = World(problem)
        self._reader = FactReader(world)
        action = rf"\(?(?P<action>{any_word(world.schemas)}{self._reader.arguments})\)?"
        self._action = re.compile(action)
        # A name may be a verb, as in "coaxing".
        self._schema = re.compile(rf"(?i)\b({'|'.join(re.escape(name.removesuffix('e')) for name in world.schemas)})")
        self._applicable = [
            re.compile(rf"{START}{action} {_APPLIES} {_AT_ONCE}{END}"),
            re.compile(rf"^{_AT_FIRST},? {action} {_APPLIES}{END}"),
        ]
        self._brought_about: frozenset[Literal] = frozenset()
        """The effects of the actions named so far. For a name with no arguments, they are bare predicates."""

    def at_line(self, line: str, text: str) -> Self:
        actions = filter(None, map(self._read_action, self._action.finditer(text)))
        effects = {fact for action in actions for fact in self._world.effect(action).signed()}
        stems = {stem.lower() for stem in self._schema.findall(self._action.sub(self._unless_read, text))}
        for name, schema in self._world.schemas.items():
            if name.removesuffix("e").lower() in stems:
                effects |= {(atom.split()[0], value) for atom, value in schema.effect.signed()}
        facts = copy(self)
        facts._brought_about = self._brought_about | effects
        return facts

    def _unless_read(self, said: re.Match[str]) -> str:
        return "" if self._read_action(said) else said[0]

    def _read_action(self, said: re.Match[str]) -> Action | None:
        name, *arguments = words = WORD.findall(said["action"])
        return " ".join(words) if len(arguments) == len(self._world.schemas[name].parameters) else None

    def statements(self, sentence: str) -> Iterator[Statement]:
        mentions = list(self._action.finditer(sentence))
        for form in self._applicable if mentions else ():
            yield from decided(form, sentence, self._applies)
        # After several actions, a consequence may be that of them all.
        action = self._read_action(mentions[0]) if len(mentions) == 1 else None
        start, end = mentions[0].span() if action else (0, 0)
        for said in self._reader.lists(sentence):
            verb = self._verb(sentence, start, end, said) if action and end <= said.start else ""
            if action and verb:
                holds, end = self._follows(action, verb, said.facts), said.end
            else:
                holds = self._holds(sentence, said)
            if holds is not None:
                yield Statement(sentence[start if verb else said.start : said.end], holds)

    @staticmethod
    def _verb(sentence: str, start: int, end: int, said: FactList) -> str:
        """What ties the facts to the action, or to its last list, which ends at `end`."""
        if effect := _EFFECT.match(sentence, end, said.start):
            return effect["verb"].lower()
        return "now" if sentence[end : said.start] in (", ", ": ") and _AFTER.search(sentence, 0, start) else ""

    def _applies(self, said: re.Match[str]) -> bool | None:
        action = self._read_action(said)
        if action is None or (said[0].endswith("away") and (self._is_later(action) or _AIMS.search(said.string))):
            return None
        return self._world.allows(action) != bool(said["no"] or said["cannot"])

    def _is_later(self, action: Action) -> bool:
        """Whether another action has been named, which may come before this one."""
        return not self._brought_about <= set(self._world.effect(action).signed())

    def _holds(self, sentence: str, said: FactList) -> bool | None:
        world, before = self._world, sentence[max(0, said.start - 40) : said.start]
        if _BEFORE_A_GOAL.search(before):
            goal = set(world.problem.goal.signed())
            is_turned = any((atom, not value) in goal for atom, value in said.facts)
            is_plain = not (NEGATION.search(before) or sentence[said.end :].strip(" ."))
            return False if is_turned and is_plain else goal.issuperset(said.facts) or None
        unmet = [(atom, value) for atom, value in said.facts if world.holds(atom) != value]
        if _BEFORE_THE_FIRST.search(before):
            is_denied = re.search(r"(?i)\b(?:false|missing|unmet|absent|need\w*+|not|goals?)\b", before)
            return None if is_denied else not unmet
        if not _OPENS.search(before):
            return None
        if _AFTER_THE_FIRST.match(sentence, said.end):
            return not unmet if len(said.facts) < 3 or not unmet else None
        if not _REASONS.search(sentence) or _AIMS.search(sentence):
            return None
        named = self._brought_about | set(world.problem.goal.signed())
        return (
            False if any(named.isdisjoint({(atom, value), (atom.split()[0], value)}) for atom, value in unmet) else None
        )

    def _needs(self, action: Action, facts: list[Literal]) -> bool | None:
        """A need may be a remote one, but then it is hardly about the same predicate."""
        name, *arguments = action.split()
        schema = self._world.schemas[name]
        binding, needs = dict(zip(schema.parameters, arguments, strict=True)), schema.precondition
        known = {(atom, True) for atom in substitute(needs.true, binding)}
        known |= {(atom, False) for atom in substitute(needs.false, binding)}
        predicates = {atom.split()[0] for atom, _ in known}
        others = [atom for atom, value in facts if (atom, value) not in known and (atom, not value) not in facts]
        return False if any(atom.split()[0] in predicates for atom in others) else not others or None

    def _follows(self, action: Action, verb: str, facts: list[Literal]) -> bool | None:
        if verb in ("needs", "requires", "precondition", "preconditions"):
            return self._needs(action, facts)
        if verb in ("deletes", "removes"):
            facts = [(atom, False) for atom, value in facts if value]
        known = dict(self._world.effect(action).signed())
        verdicts = [known[atom] == value if atom in known else None for atom, value in facts]
        # A list may go on to what else is true.
        if False in verdicts or (verdicts[:1] == [None] and verb in _ADDS):
            return False if verb != "→" or all(verdict is not None for verdict in verdicts) else None
        return True if verdicts and all(verdicts) else None
