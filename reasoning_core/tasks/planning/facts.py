"""What a planning problem decides of claims in free text: what an action does, and what holds or applies at first."""

import re
from collections.abc import Iterator

from reasoning_core.core.claims import Facts, Statement
from reasoning_core.kits.statements import END, START, decided
from reasoning_core.tasks.planning.english import fact_of
from reasoning_core.tasks.planning.strips import Action, Atom, Problem, World, substitute

_AT_FIRST = r"(?i:initially|at the start|in the initial state)"
_APPLIES = r"(?:is (?P<no>not )?(?:applicable|possible|available)|applies|can(?P<cannot>not|'t)? be (?:applied|taken))"
_VERB = r"adds|deletes|removes|makes|gives|needs|requires|now|→"
_WORD = re.compile(r"[\w-]++")


def _any_of(words: list[str]) -> str:
    return rf"\b(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True))) or '(?!)'})(?![\w-])"


class PlanFacts(Facts):
    """The state changes, so only what is true at any time, or is said to be true at first, is decided."""

    def __init__(self, problem: Problem) -> None:
        self._world = world = World(problem)
        self._predicates = predicates = problem.domain.predicates
        thing = _any_of(list(world.objects))
        arguments = rf"(?:\((?:{thing}(?:, ?)?)++\)|(?: {thing})++)"
        action = rf"\(?(?P<action>{_any_of(list(world.schemas))}{arguments})\)?"
        atom = rf"\(?{_any_of(list(predicates))}{arguments}\)?"
        english = rf"{thing} (?:is |does )?(?:not |no longer )?[a-z]++(?: {thing}(?: to {thing})?)?"
        fact = rf"(?:(?:\(not |not |¬){atom}\)?|{atom}|{english})"
        facts = rf"(?P<facts>{fact}(?:(?:, |,? and ){fact}{END})*+){END}"
        self._fact = re.compile(fact)
        self._action = re.compile(action)
        self._consequence = re.compile(rf"[ ,:—]{{1,3}}(?:which |this |it |and |but )?(?P<verb>{_VERB}):? {facts}")
        self._initial = re.compile(rf"^(?:{_AT_FIRST}[,:]?|Initial state:) {facts}")
        self._applicable = [
            re.compile(rf"{START}{action} {_APPLIES} {_AT_FIRST}{END}"),
            re.compile(rf"^{_AT_FIRST},? {action} {_APPLIES}{END}"),
        ]

    def statements(self, sentence: str) -> Iterator[Statement]:
        yield from decided(self._initial, sentence, self._holds_at_first)
        for form in self._applicable:
            yield from decided(form, sentence, self._applies)
        mentions = list(self._action.finditer(sentence))
        # After several actions, a consequence may be that of them all.
        if len(mentions) == 1 and (action := self._read_action(mentions[0])):
            end = mentions[0].end()
            while said := self._consequence.match(sentence, end):
                end = said.end()
                if (holds := self._follows(action, said["verb"], self._read_facts(said["facts"]))) is not None:
                    yield Statement(sentence[mentions[0].start() : end], holds)

    def _read_action(self, said: re.Match[str]) -> Action | None:
        name, *arguments = words = _WORD.findall(said["action"])
        return " ".join(words) if len(arguments) == len(self._world.schemas[name].parameters) else None

    def _read_facts(self, text: str) -> list[tuple[Atom, bool]]:
        """The facts of a list, with their values, up to the first that cannot be read."""
        facts = []
        for written in self._fact.findall(text):
            words = _WORD.findall(written)
            if words[0] in self._world.objects:
                is_bare = words[1] != "is" and words[-1] not in self._world.objects
                fact = fact_of([words[0], "is", *words[1:]] if is_bare else words)
            else:
                fact = " ".join(words[words[0] == "not" :]), words[0] != "not" and written[0] != "¬"
            name, *arguments = fact[0].split() if fact else [""]
            if not fact or name not in self._predicates or len(arguments) != len(self._predicates[name]):
                break
            facts.append(fact)
        return facts

    def _holds_at_first(self, said: re.Match[str]) -> bool | None:
        facts = self._read_facts(said["facts"])
        return all(self._world.holds(atom) == value for atom, value in facts) if facts else None

    def _applies(self, said: re.Match[str]) -> bool | None:
        action = self._read_action(said)
        return None if action is None else self._world.allows(action) != bool(said["no"] or said["cannot"])

    def _follows(self, action: Action, verb: str, facts: list[tuple[Atom, bool]]) -> bool | None:
        known = dict(self._world.effect(action).signed())
        if verb in ("needs", "requires"):
            name, *arguments = action.split()
            schema = self._world.schemas[name]
            binding, needs = dict(zip(schema.parameters, arguments, strict=True)), schema.precondition
            known = dict.fromkeys(substitute(needs.true, binding), True)
            known |= dict.fromkeys(substitute(needs.false, binding), False)
        elif verb in ("deletes", "removes"):
            facts = [(atom, False) for atom, value in facts if value]
        verdicts = [known[atom] == value if atom in known else None for atom, value in facts]
        # A need may be a remote one, and a list may go on to what else is true.
        if False in verdicts or (verdicts[:1] == [None] and verb in ("adds", "deletes", "removes", "makes", "gives")):
            return False if verb != "→" or all(verdict is not None for verdict in verdicts) else None
        return True if verdicts and all(verdicts) else None
