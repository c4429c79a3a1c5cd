"""Clauses, as the steps of both tasks write them."""

from typing import Annotated, Any

from reasoning_core.core.fields import Field
from reasoning_core.core.kinds import Kinds
from reasoning_core.core.steps import A, P

Clause = Annotated[str, Field(".+?")]
"""TPTP text, which a check reads with its problem's `Signature`."""


class ClauseKinds(Kinds[P, A]):
    """Reads lines that have backticks around any of their parts, and any spacing."""

    def read(self, problem: P, text: str) -> Any:
        return super().read(problem, " ".join(text.replace("`", "").split()).removesuffix("."))
