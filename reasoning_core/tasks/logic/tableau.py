"""Decide small entailments with a tableau that also finds finite models.

A witness is one of the people known so far or someone new, so people are always distinct and equality needs no rules.
Each sentence carries the mask of the choices that it depends on, which lets the search jump back over the others.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from reasoning_core.core.errors import Undecided
from reasoning_core.tasks.logic.sentences import (
    About,
    Anyone,
    Both,
    Exists,
    Formula,
    Named,
    Overlaps,
    Reaches,
    Relates,
    Unique,
    is_name,
    negation,
    symbols,
    witnessed,
)

MAX_WORK = 100_000
MAX_CHOICES = 300


class _Closed(Exception):
    def __init__(self, causes: int) -> None:
        self.causes = causes


class _Quantified(NamedTuple):
    formula: Reaches | Overlaps | Exists | Unique
    subject: str
    causes: int


class _Clause(NamedTuple):
    left: Formula
    right: Formula
    causes: int


def _normal(sentence: Formula) -> Formula:
    if isinstance(sentence, About):
        name, body = sentence.name, sentence.body
        if isinstance(body, Relates) and body.role.passive:
            return About(body.name, Relates(body.role.inverse(), name, body.positive))
        if isinstance(body, Both):
            return Both(About(name, body.left), About(name, body.right), body.positive)
        if isinstance(body, Named):
            return Anyone((name == body.name) == body.positive)
        if isinstance(body, Anyone):
            return body
    return sentence


class _Branch:
    def __init__(self, people: dict[str, int], work: list[int]) -> None:
        self.people = people
        self.work = work
        self.true: dict[Formula, int] = {Anyone(): 0}
        self.universals: list[_Quantified] = []
        self.pending: list[_Clause | _Quantified] = []

    def copy(self) -> _Branch:
        branch = _Branch(dict(self.people), self.work)
        branch.true, branch.universals, branch.pending = dict(self.true), self.universals[:], self.pending[:]
        return branch

    def spend(self, amount: int) -> None:
        self.work[0] += amount
        if self.work[0] > MAX_WORK:
            raise Undecided("the search is too large")

    def add(self, sentence: Formula, causes: int) -> None:
        self.spend(1)
        sentence = _normal(sentence)
        if sentence in self.true:
            return
        if (opposed := self.true.get(negation(sentence))) is not None:
            raise _Closed(causes | opposed)
        self.true[sentence] = causes
        subject, body = (sentence.name, sentence.body) if isinstance(sentence, About) else ("", sentence)
        if isinstance(body, Both) and body.positive:
            self.add(body.left, causes)
            self.add(body.right, causes)
        elif isinstance(body, Both):
            self.pending.append(_Clause(_normal(body.left), _normal(body.right), causes))
        elif isinstance(body, (Reaches, Overlaps, Exists, Unique)):
            (self.pending if body.positive else self.universals).append(_Quantified(body, subject, causes))
            for person, reasons in () if body.positive else self.people.items():
                self.add(negation(witnessed(body, subject, person)), causes | reasons)

    def meet(self, person: str, causes: int) -> None:
        self.people[person] = causes
        for formula, subject, reasons in self.universals[:]:
            self.add(negation(witnessed(formula, subject, person)), causes | reasons)

    def propagate(self) -> None:
        """Settle each clause, "not both", of which one side is known."""
        known = 0
        while known < len(self.true):
            known, pending, self.pending = len(self.true), self.pending, []
            self.spend(len(pending))
            for item in pending:
                if isinstance(item, _Quantified):
                    self.pending.append(item)
                elif item.left in self.true:
                    self.add(negation(item.right), item.causes | self.true[item.left])
                elif item.right in self.true:
                    self.add(negation(item.left), item.causes | self.true[item.right])
                elif negation(item.left) not in self.true and negation(item.right) not in self.true:
                    self.pending.append(item)

    def search(self, depth: int) -> None:
        """Return if the branch has a model, and raise `_Closed` if it has none."""
        self.propagate()
        if not self.pending:
            return
        if depth == MAX_CHOICES:
            raise Undecided("the search is too deep")
        item, choice = self.pending.pop(0), 1 << depth
        stranger = f"#{depth}"
        if isinstance(item, _Clause):
            options = [negation(item.left), negation(item.right)]
        else:
            options = [witnessed(item.formula, item.subject, person) for person in (*self.people, stranger)]
        causes = item.causes
        for option in options:
            branch = self.copy()
            try:
                if isinstance(item, _Quantified) and option is options[-1]:
                    branch.meet(stranger, choice)
                branch.add(option, choice)
                branch.search(depth + 1)
                return
            except _Closed as closed:
                if not closed.causes & choice:
                    raise
                causes |= closed.causes ^ choice
        # The options cover every case only given who is already known.
        for reasons in self.people.values() if isinstance(item, _Quantified) else ():
            causes |= reasons
        raise _Closed(causes)


def entails(premises: Sequence[Formula], conclusion: Formula) -> bool:
    """True on a proof and False on a finite countermodel. Raises `Undecided` past `MAX_WORK` or `MAX_CHOICES`."""
    sentences = [negation(conclusion), *premises]
    names = [symbol for sentence in sentences for symbol in symbols(sentence) if is_name(symbol)]
    branch = _Branch(dict.fromkeys(names or ["#"], 0), [0])
    try:
        for sentence in sentences:
            branch.add(sentence, 0)
        branch.search(0)
    except _Closed:
        return True
    return False
