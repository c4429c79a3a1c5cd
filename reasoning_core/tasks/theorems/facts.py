"""What a shuffled proof decides of claims in free text: which clauses give which."""

import re
from collections.abc import Iterator
from copy import copy
from typing import Self

from reasoning_core.core.claims import Statement
from reasoning_core.kits.statements import END, NEGATION, LabelFacts
from reasoning_core.tasks.theorems.parent_lists import pair, routes
from reasoning_core.tasks.theorems.problems import ShuffledProof

_NUMBER = re.compile(r"(?<![\w.])\d{1,4}\b(?!\.\d)")
_NAMED = r"(?:the )?(?:(?:derived |start )?(?:clause|line|axiom|equation)s? )?#"
_PARENTS = rf"{_NAMED}(?:,| and| with| using| by| via| \+| against| into| on)(?: with| using)? {_NAMED}"
_MEANS = r"(?:by (?:\w{1,20}ing|resolution|paramodulation)(?: of| from| between| on)?|from|←|<-)"
_CHILD_FIRST = re.compile(rf"#(?: [a-z]++){{0,3}}:? {_MEANS} {_PARENTS}(?:{END}|(?= by| with))|^#: #, #\.?$", re.I)
_CHILD_LAST = re.compile(
    rf"{_PARENTS},?(?: [a-z]++){{0,3}} (?:gives?|yields?|produces?|get|obtain|→|->|⇒)(?: exactly)? {_NAMED}{END}", re.I
)
_STEP = re.compile(r"(?<![\w.])(\d{1,4}) ?(?:→|->|⇒|to) ?(?:line |clause )?(\d{1,4})\b")
_LINE = re.compile(r"\b(?:[Ll]ine|[Cc]lause) (\d{1,4})\b")
_AXIOM = re.compile(r"\b[Aa]xioms? (\d{1,4})\b")
_USES = re.compile(
    r"(?:(?P<sure>\b(?:(?:which|[Tt]h(?:is|at)|[Ii]t) is|[Tt]hat's|[Ss]o|[Ii]t uses|[Tt]his uses))|\b"
    r"(?:by|via|uses|using|with|is)|[:→(])"
    r"(?: exactly)? ?[Aa]xiom (?P<axiom>\d{1,4})"
    rf"(?:{END}|(?= (?:used|read|applied|in reverse|backwards?|reversed|right|left|with)\b))"
)
_TRIES = re.compile(
    r"\b(?:candidates?|would|instead|unlike|other|whereas|close|almost|but|compare|look)", re.IGNORECASE
)


class ProofFacts(LabelFacts):
    def __init__(self, problem: ShuffledProof) -> None:
        self._problem = problem
        self._children: list[int] = []
        """The clauses whose step the text may be explaining."""

    def _steps_in(self, sentence: str) -> list[int]:
        """A line that is named alone may be the one that is rewritten, or the result."""
        named = {int(after) for before, after in _STEP.findall(sentence) if int(after) == int(before) + 1}
        lines = set(map(int, _LINE.findall(sentence)))
        named = named or ({max(lines)} if len(lines) == 2 else {line + on for line in lines for on in (0, 1)})
        return [child for child in self._problem.derived if child in named]

    def after(self, sentence: str) -> Self:
        following = copy(self)
        # Once an axiom has been named, the text may move on to the next step without saying so.
        if _AXIOM.search(sentence) or _NUMBER.search(sentence):
            following._children = [] if _AXIOM.search(sentence) else self._steps_in(sentence)
        return following

    def statements(self, sentence: str) -> Iterator[Statement]:
        if NEGATION.search(sentence) or _TRIES.search(sentence):
            return
        numbers, outline = list(map(int, _NUMBER.findall(sentence))), _NUMBER.sub("#", sentence)
        if len(numbers) == 3 and (_CHILD_FIRST.search(outline) or _CHILD_LAST.search(outline)):
            child = numbers.pop(0 if _CHILD_FIRST.search(outline) else 2)
            if child in self._problem.derived:
                yield Statement(sentence.removesuffix("."), bool(routes(self._problem, child, pair(*numbers))))
        elif self._problem.in_order and len(_AXIOM.findall(sentence)) == 1 and (said := _USES.search(sentence)):
            children = self._steps_in(sentence) or (self._children if said["sure"] and len(numbers) == 1 else [])
            if children:
                holds = any(routes(self._problem, child, pair(child - 1, int(said["axiom"]))) for child in children)
                yield Statement(sentence.removesuffix("."), holds)
