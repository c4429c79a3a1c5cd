"""Lists of a planning problem's facts in free text, in PDDL or in English."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reasoning_core.kits.statements import END
from reasoning_core.tasks.planning.english import fact_of
from reasoning_core.tasks.planning.strips import Atom, World

Literal = tuple[Atom, bool]
WORD = re.compile(r"[\w-]++")
_FILLER = r"(?:(?:still|already|now|also|both|all|again|initially) )*+"
_NOT = r"(?:not |no longer )"
_GAP = re.compile(r"(?: ?✓| holds| is true)?(?:, |,? and | ∧ | )")
_SAID_FALSE = re.compile(r" (?:is|are) (?:\w++ )?(?:false|not|missing|gone|deleted|removed)| (?:does not|doesn't|no )")


def any_word(words: Iterable[str]) -> str:
    return rf"\b(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True))) or '(?!)'})(?![\w-])"


class FactList(NamedTuple):
    start: int
    end: int
    facts: list[Literal]


class FactReader:
    def __init__(self, world: World) -> None:
        self._predicates = predicates = world.problem.domain.predicates
        thing = any_word(world.objects)
        self.arguments = rf"(?:\((?:{thing}(?:, ?)?)++\)|(?: {thing})++)"
        self._thing = re.compile(thing)
        state = any_word({name.rpartition("-")[2] for name, kinds in predicates.items() if len(kinds) < 2})
        states = rf"{_NOT}?{state}(?:(?:, |,? and |,? but )(?:is )?{_FILLER}{_NOT}?{state}(?![(]| {thing}))*+"
        self._state = re.compile(rf"({_NOT}?)({state})")
        self._fact = re.compile(
            rf"(?P<sign>\(not |\bnot |¬)?\(?(?P<atom>{any_word(predicates)}(?:{self.arguments}|(?=\))))\)?(?(sign)\)?)"
            rf"|(?:(?P<things>{thing}(?:(?:, |,? and ){thing})*+)|\b[Tt]he (?P<fixture>[a-z]++))"
            rf"(?: (?P<verb>is|are|becomes?|stays|remains))? {_FILLER}(?P<states>{states}){END}"
            rf"|(?P<link>{thing} {_FILLER}(?:does not |no longer )?[a-z]++ {thing}(?: to {thing})?)"
        )

    def lists(self, sentence: str) -> Iterator[FactList]:
        """Each run of facts with nothing but commas and joining words between them."""
        run = None
        for match in self._fact.finditer(sentence):
            facts = self._read(match)
            if run and facts and _GAP.fullmatch(sentence, run.end, match.start()):
                run = FactList(run.start, match.end(), run.facts + facts)
                continue
            if run and not _SAID_FALSE.match(sentence, run.end):
                yield run
            run = FactList(match.start(), match.end(), facts) if facts else None
        if run and not _SAID_FALSE.match(sentence, run.end):
            yield run

    def _read(self, match: re.Match[str]) -> list[Literal]:
        facts: list[Literal | None]
        if match["atom"]:
            facts = [(" ".join(WORD.findall(match["atom"])), not match["sign"])]
        elif match["link"]:
            facts = [fact_of(WORD.findall(re.sub(_FILLER, "", match["link"])))]
        else:
            things = self._thing.findall(match["things"] or "")
            # In "otter1 shadows pilot4 and pilot3 is warm", the verb shows that one thing is meant.
            things = things if match["verb"] in ("are", "become", None) else things[-1:]
            said = self._state.findall(match["states"])
            # "Not wet and proud" has two readings.
            said = said[:1] if said[0][0] else said
            facts = [(f"{state} {thing}", not no) for thing in things for no, state in said]
            facts += [(f"{match['fixture']}-{state}", not no) for no, state in said if match["fixture"]]
        return [fact for fact in facts if fact] if all(map(self._is_a_fact, facts)) else []

    def _is_a_fact(self, fact: Literal | None) -> bool:
        name, *arguments = fact[0].split() if fact else [""]
        return name in self._predicates and len(arguments) == len(self._predicates[name])
