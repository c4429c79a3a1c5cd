"""The ledger of a query: what each of its stages rests on, whatever the order of the lines."""

from collections.abc import Hashable, Iterable
from typing import Any

from reasoning_core.core.ledger import Ledger
from reasoning_core.tasks.tables.evaluation import Evaluation, Item, reshaped
from reasoning_core.tasks.tables.queries import Problem, Term


class QueryLedger(Ledger[Problem, Any]):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.outer = Stages(self, Evaluation(problem.tables, problem.query))

    def support(self, answer: object) -> None:
        self.outer.need_result()


class Stages:
    """What is established of one query or subquery. A fact is a kind of step, and what that step was about."""

    def __init__(self, ledger: QueryLedger, evaluation: Evaluation) -> None:
        self._ledger, self.problem = ledger, ledger.problem
        self.evaluation, self.query, self.rows = evaluation, evaluation.query, evaluation.rows
        self.inner: Stages | None = Stages(ledger, evaluation.inner) if evaluation.inner else None
        self.grid = reshaped(self.problem, evaluation.result) if self.problem.target else []
        """The header and rows of a conversion."""

    def establish(self, rule: str, subject: Hashable = None) -> None:
        self._ledger.establish((self, rule, subject))

    def need(self, rule: str, subject: Hashable = None) -> None:
        where = f" for row {subject + 1}" if isinstance(subject, int) else ""
        self._ledger.need((self, rule, subject), f"a step of the kind {rule!r} is missing{where}")

    def need_verdict(self, row: int) -> None:
        """Whether a row is kept."""
        if row not in self.rows.present:
            dropped = not self.evaluation.meets_condition(row) and (self, "filter", row) in self._ledger
            self.need("filter" if dropped else "join", row)
            return
        if self.query.join and row in self.evaluation.kept:
            self.need("join", row)
        if self.query.where:
            self.need("filter", row)

    def need_all_verdicts(self) -> None:
        for row in range(self.rows.size):
            self.need_verdict(row)

    def need_formed(self, item: Item) -> None:
        if self.query.group:
            self.need("group", item)
        elif self.evaluation.whole:
            self.need_all_verdicts()
        else:
            self.need_verdict(item[0])

    def need_judged(self, item: Item) -> None:
        if self.query.having:
            self.need("filter", item)
        else:
            self.need_formed(item)

    def need_aggregates(self, terms: Iterable[Term], item: Item) -> None:
        for term in terms:
            if term.function:
                self.need("aggregate", (term, item))

    def need_items(self) -> None:
        """Which items there are."""
        self.need_all_verdicts()
        for item in self.evaluation.items:
            self.need_judged(item)

    def need_arranged(self) -> None:
        if self.query.order:
            self.need("sort")
        else:
            self.need_items()

    def need_result(self) -> None:
        if self.evaluation.whole:
            self.need_aggregates(self.query.select, self.evaluation.items[0])
            return
        self.need_arranged()
        if self.problem.asks_cell:
            self.need("select", self.evaluation.final[-1])
            return
        if self.problem.target:
            self.need("header")
        if self.problem.reshape:
            for row in range(len(self.grid) - 1):
                self.need("reshape", row)
        else:
            for item in self.evaluation.final:
                self.need("select", item)
