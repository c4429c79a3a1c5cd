"""What to do when a request to the Hub fails: wait and try again, or stop with one line."""

import re
import sys
from collections.abc import Callable
from json import JSONDecodeError
from time import sleep
from typing import Any, TypeVar

from huggingface_hub import get_token
from huggingface_hub.errors import HTTPError, LocalEntryNotFoundError  # type: ignore[attr-defined]

from reasoning_core.core.errors import ReasoningCoreError

T = TypeVar("T")

ATTEMPTS = 6
FIRST_WAIT = 1.0
LONGEST_WAIT = 3600.0
LONGEST_MESSAGE = 400
# 409 and 412: the repository changed under us, so the plan is made again.
_PASSING = frozenset({408, 409, 412, 429})
# Xet's native client reports a failed request as a built-in error, with the status only in its text.
_XET_STATUS = re.compile(r"HTTP status \w+ error \((\d{3})")
# Every answer has this header. It is the cause of a refusal only when no requests remain.
_SPENT_QUOTA = re.compile(r";\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)")
# huggingface-hub reads the answer about a card as JSON even when it is a proxy's error page.
_MAY_PASS = (HTTPError, LocalEntryNotFoundError, ConnectionError, TimeoutError, RuntimeError, JSONDecodeError)


class PublishError(ReasoningCoreError):
    """The Hub refused a request, or kept failing."""

    def __init__(self, message: str) -> None:
        if token := get_token():
            message = message.replace(token, "[token]")
        super().__init__(" ".join(message.split())[:LONGEST_MESSAGE])


def may_pass(status: int) -> bool:
    return status in _PASSING or status >= 500


def retrying(action: Callable[[], T], progress: Callable[[], int] = lambda: 0) -> T:
    """Gives up after `ATTEMPTS` failures in a row. A rise in `progress` starts the count again."""
    failures, reached = 0, progress()
    while True:
        try:
            return action()
        except ReasoningCoreError:
            raise
        except _MAY_PASS as error:
            failures, reached = 1 if progress() > reached else failures + 1, progress()
            _wait_or_stop(_request_failure(error), failures)
        except ValueError as error:
            # huggingface-hub's way to pass on a refused file.
            raise PublishError(f"the Hub refused the release: {error}") from None


def _request_failure(error: BaseException) -> BaseException:
    """The failed request behind an error: huggingface-hub wraps some in others."""
    cause: BaseException | None = error
    while cause is not None and not isinstance(cause, HTTPError):
        cause = cause.__cause__
    return cause or error


def _wait_or_stop(failure: BaseException, failures: int) -> None:
    response = getattr(failure, "response", None)
    in_text = _XET_STATUS.search(str(failure))
    status = response.status_code if response is not None else int(in_text[1]) if in_text else None
    if status and not may_pass(status):
        raise PublishError(f"the Hub refused a request with status {status}: {failure}") from None
    if failures == ATTEMPTS:
        raise PublishError(f"the Hub kept failing; run again to resume: {failure}") from None
    seconds = max(FIRST_WAIT * 2 ** (failures - 1), 0 if response is None else _asked_wait(response))
    if seconds > LONGEST_WAIT + 1:
        raise PublishError(f"the Hub asks for a wait of {seconds:,.0f} seconds; run again then to resume") from None
    cause = f"answered {status}" if status else "gave no usable answer"
    print(f"the Hub {cause}: trying again in {seconds:g} s", file=sys.stderr)
    sleep(seconds)


def _asked_wait(response: Any) -> float:
    resets = _SPENT_QUOTA.findall(response.headers.get("RateLimit", "")) if response.status_code == 429 else []
    retry_after = response.headers.get("Retry-After", "")
    # The time to the reset is in whole seconds, so one more is sure to be past it.
    return max([float(retry_after) if retry_after.isdecimal() else 0, *(float(reset) + 1 for reset in resets)])
