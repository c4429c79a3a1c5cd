"""Ask a model in a run whose results must not depend on luck with the server."""

from reasoning_core.models.messages import Failure, Reply, RequestFailed


def answered(outcome: Reply | Failure) -> Reply | None:
    """None for a request that the server will never take. Any other failure stops the run, which can be resumed."""
    if isinstance(outcome, Reply):
        return outcome
    if outcome.kind == "rejected":
        return None
    raise RequestFailed(f"a request failed ({outcome.kind}: {outcome.detail}); run the command again to resume")
