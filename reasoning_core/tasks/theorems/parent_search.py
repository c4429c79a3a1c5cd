"""Work forwards from the axioms of a `ShuffledProof`, trying the inferences that may give a derived clause."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from reasoning_core.tasks.theorems.clauses import HOLE, Inference, is_variant, joined, normal, readings, variables_of
from reasoning_core.tasks.theorems.derivation import Fit, SideParents, inventory_of
from reasoning_core.tasks.theorems.parent_lists import Pair, pair, signature_of
from reasoning_core.tasks.theorems.problems import ShuffledProof
from reasoning_core.tasks.theorems.theories import Parent


class Try(NamedTuple):
    parents: Pair
    inference: Inference
    child: int | None
    """The derived clause that it gives, if any."""


def _kept(context: str, clauses: list[str]) -> int:
    """How much stands around a subterm, if one of `clauses` has all that too. The most marks where they differ."""
    before, hole, after = context.partition(HOLE)
    return len(context) if hole and any(one.startswith(before) and one.endswith(after) for one in clauses) else 0


def _is_same(first: str, second: str) -> bool:
    is_fact = first.islower() and "|" not in first + second
    return second in readings(first) if is_fact else is_variant(first, second)


class Forwards:
    def __init__(self, problem: ShuffledProof) -> None:
        self.problem = problem
        self.clauses = dict(enumerate(signature_of(problem).clauses, 1))
        self.waiting = list(problem.derived)
        self.alike: dict[bytes, list[int]] = defaultdict(list)
        """The derived clauses, by their counts of symbols."""
        for number in problem.derived:
            self.alike[bytes(inventory_of(self.clauses[number]))].append(number)
        self.axioms = [number for number in self.clauses if number not in problem.derived]
        self.numbers = {self.clauses[number]: number for number in self.axioms}
        usable = [self.clauses[number] for number in (self.axioms[:-1] if problem.in_order else self.axioms)]
        self.partners = SideParents([Parent(clause) for clause in usable])
        self.tried: set[tuple[Pair, str]] = set()

    @property
    def wanted(self) -> list[int]:
        return self.waiting[:1] if self.problem.in_order else self.waiting

    def _fits(self, number: int) -> list[Fit]:
        """The ways to use a clause: first at the places where it differs from a wanted one, and then by number."""
        fits, wanted = self.partners.fits(self.clauses[number]), [self.clauses[one] for one in self.wanted]
        kept = {context: _kept(context, wanted) for context in {fit.socket.context for fit in fits}}
        return sorted(fits, key=lambda fit: (-kept[fit.socket.context], self.numbers[fit.side_parent]))

    def tries_from(self, number: int) -> Iterator[Try]:
        """Only an inference that leaves the symbols of a wanted clause, and undoes nothing, is worth writing out."""
        for fit in self._fits(number):
            if not (result := joined(fit.plug, fit.socket)):
                continue
            result, parents = normal(result), pair(number, self.numbers[fit.side_parent])
            alike, wanted = self.alike.get(bytes(inventory_of(result)), []), self.wanted
            if set(alike).isdisjoint(wanted) or result in self.numbers or (parents, result) in self.tried:
                continue
            self.tried.add((parents, result))
            given = [one for one in alike if _is_same(result, self.clauses[one])]
            child = next((one for one in given if one in wanted), None)
            if child or not given:
                yield Try(parents, Inference(fit.plug, fit.socket, result), child)

    def tries(self) -> Iterator[Try]:
        """Go on from the newest clause, and back to an older one when it has no tries left."""
        if self.problem.in_order:
            starts = [self.problem.derived[0] - 1]
        else:
            starts = sorted(self.axioms, key=lambda number: len(variables_of(self.clauses[number])))
        stack = [self.tries_from(number) for number in reversed(starts)]
        while stack and self.waiting:
            if (attempt := next(stack[-1], None)) is None:
                stack.pop()
                continue
            yield attempt
            if child := attempt.child:
                self.waiting.remove(child)
                if self.problem.in_order:
                    stack.clear()
                else:
                    self.numbers.setdefault(self.clauses[child], child)
                    self.partners.add(Parent(self.clauses[child]))
                stack.append(self.tries_from(child))
