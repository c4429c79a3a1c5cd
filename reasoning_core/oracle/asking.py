"""Ask a model in a run whose results must not depend on luck with the server."""

from reasoning_core.models.messages import Failure, Reply, Request, RequestFailed
from reasoning_core.models.model import Model


def answered(outcome: Reply | Failure) -> Reply | None:
    """None for a request that the server will never take. Any other failure stops the run, which can be resumed."""
    if isinstance(outcome, Reply):
        return outcome
    if outcome.is_refusal:
        return None
    raise RequestFailed(f"a request failed ({outcome.kind}: {outcome.detail}); run the command again to resume")


class Adviser:
    """A model in the role of judge or translator, whose refusals leave steps unchecked."""

    def __init__(self, model: Model, role: str) -> None:
        self._model, self._role = model, role
        self._has_replied = False
        self._refusal: Failure | None = None

    def ask(self, request: Request) -> Reply | None:
        outcome = self._model.ask(request)
        if isinstance(outcome, Reply):
            self._has_replied = True
        else:
            self._refusal = outcome
        return answered(outcome)

    def require_a_reply(self) -> None:
        if self._refusal and not self._has_replied:
            raise RequestFailed(f"the {self._role} rejected every request: {self._refusal.detail}")
