"""Audit `rule_deduction`: the English is read back into first-order logic, and Z3 decides it classically."""

import re
from threading import Lock

import z3

from reasoning_core.audit.phrasebook import Phrasebook
from reasoning_core.core.errors import Undecided, Unreadable

TIME_LIMIT_MS = 10_000

_NAME = r"(?:the [a-z]+|[A-Z][a-z]+)"
_KIND = r"(?:[a-z]+, )*[a-z]+ thing|[a-z]+"
_SAID = rf"(?:is|are)(?: not)?(?: an?)? [a-z]+|(?:does not |do not )?[a-z]+ {_NAME}"
_PHRASEBOOK = Phrasebook.from_file("rules")
# A context is slow to make, and serves one thread at a time.
_CONTEXT = z3.Context()
_CONTEXT_IN_USE = Lock()


class _Translation:
    """Sentences as SMT-LIB. A word is named by its stem, so that its forms meet."""

    def __init__(self) -> None:
        self.declarations: dict[str, str] = {}

    def _symbol(self, name: str, signature: str) -> str:
        self.declarations[name] = f"(declare-fun {name} {signature})"
        return name

    def _name(self, text: str) -> str:
        if text in ("it", "something"):
            return "x"
        return self._symbol("name_" + text.lower().replace(" ", "_"), "() Thing")

    def _property(self, word: str, subject: str) -> str:
        return f"({self._symbol('is_' + word.removesuffix('s'), '(Thing) Bool')} {subject})"

    def _relation(self, verb: str, subject: str, target: str) -> str:
        return f"({self._symbol('does_' + verb.rstrip('es'), '(Thing Thing) Bool')} {subject} {target})"

    def _kind(self, text: str, subject: str) -> str:
        words = text.removesuffix(" thing").split(", ")
        return f"(and true {' '.join(self._property(word, subject) for word in words)})"

    def _said(self, text: str, subject: str) -> str:
        if match := re.fullmatch(r"(?:is|are)( not)?(?: an?)? ([a-z]+)", text):
            atom = self._property(match[2], subject)
        elif match := re.fullmatch(rf"(does not |do not )?([a-z]+) ({_NAME})", text):
            atom = self._relation(match[2], subject, self._name(match[3]))
        else:
            raise Unreadable(f"cannot read {text!r}")
        return f"(not {atom})" if match[1] else atom

    def clause(self, text: str) -> str:
        match = re.fullmatch(rf"(The [a-z]+|{_NAME}|it|something) ({_SAID})", text)
        if match is None:
            raise Unreadable(f"cannot read {text!r}")
        return self._said(match[2], self._name(match[1]))

    def _relative(self, text: str) -> str:
        if match := re.fullmatch(rf"an? ({_KIND}) ([a-z]+)", text):
            return f"(and {self._kind(match[1], 'y')} {self._relation(match[2], 'y', 'x')})"
        if match := re.fullmatch(rf"(?!is )([a-z]+) an? ({_KIND})", text):
            return f"(and {self._kind(match[2], 'y')} {self._relation(match[1], 'x', 'y')})"
        return f"(and true {' '.join(self._said(part, 'x') for part in text.split(' and '))})"

    def sentence(self, text: str) -> str:
        if match := re.fullmatch(r"If (.+) then (.+)", text):
            condition = f"(and true {' '.join(map(self.clause, match[1].split(' and ')))})"
            conclusion = self.clause(match[2])
        elif match := re.fullmatch(rf"(?:Every|Any|No)thing that (.+?) ({_SAID})", text):
            condition, conclusion = self._relative(match[1]), self._said(match[2], "x")
        elif (match := re.fullmatch(rf"(?:Every|Each|No) ({_KIND}) ({_SAID})", text)) or (
            match := re.fullmatch(rf"(?:all )?(?!the )({_KIND})s ({_SAID})", text[0].lower() + text[1:])
        ):
            condition, conclusion = self._kind(match[1], "x"), self._said(match[2], "x")
        else:
            return self.clause(text)
        if text.startswith(("No ", "Nothing ")):
            conclusion = f"(not {conclusion})"
        return f"(forall ((x Thing) (y Thing)) (=> {condition} {conclusion}))"


def _possible(theory: str) -> list[bool]:
    """Whether the theory has a model in which `statement` is true, and whether it has one in which it is false."""
    solver = z3.SimpleSolver(ctx=_CONTEXT)
    solver.set(timeout=TIME_LIMIT_MS, ctrl_c=False)
    solver.from_string(theory)
    statement = z3.Bool("statement", _CONTEXT)
    results = [solver.check(claim) for claim in (statement, z3.Not(statement))]
    if z3.unknown in results:
        raise Undecided(solver.reason_unknown())
    return [result == z3.sat for result in results]


def rule_deduction(prompt: str, answer: str) -> bool:
    reading, translation = _PHRASEBOOK.read(prompt), _Translation()
    reading.one("open_world")
    reading.one("true_false_or_unknown")
    premises = [f"(assert {translation.sentence(slots['sentence'])})" for slots in reading.every("premise")]
    statement = translation.clause(reading.one("statement").slots["sentence"])
    declarations = ["(declare-sort Thing 0)", "(declare-const statement Bool)", *translation.declarations.values()]
    with _CONTEXT_IN_USE:
        possible = _possible("\n".join([*declarations, *premises, f"(assert (= statement {statement}))"]))
    return possible == {"True": [True, False], "False": [False, True], "Unknown": [True, True]}.get(answer)
