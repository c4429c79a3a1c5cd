"""Any server that speaks OpenAI's chat completions."""

import json
import logging
import os
import re
from threading import Event, Lock
from time import monotonic
from typing import Any

import urllib3
from msgspec.structs import replace
from urllib3.exceptions import HTTPError, InvalidHeader, LocationParseError, NewConnectionError, ProtocolError
from urllib3.exceptions import TimeoutError as TimedOut

from reasoning_core.core.errors import InputError
from reasoning_core.models.messages import (
    FAILED_ENDINGS,
    FILTERED_ENDINGS,
    Failure,
    Reply,
    Request,
    RequestFailed,
    reply_of,
    turn,
    well_formed,
)

LARGEST_RESPONSE = 16_000_000
LONGEST_WAIT = 600.0
LONGEST_BACKOFF = 30.0
REJECTIONS_BEFORE_A_PROBE = 8
# Some models refuse these. The one that is missed least comes first.
OPTIONAL_FIELDS = ("seed", "stop", "temperature")

_log = logging.getLogger(__name__)


class ServerBackend:
    """The key in the environment variable `key_variable` goes to `base_url` alone: no redirect or proxy is followed."""

    def __init__(
        self,
        base_url: str,
        model: str,
        *,
        key_variable: str | None = None,
        concurrency: int = 8,
        timeout: float = 600,
        retries: int = 5,
        backoff: float = 0.5,
    ) -> None:
        self.url = _endpoint(base_url)
        self.identity = f"{model} at {self.url}"
        self.concurrency = concurrency
        self._model, self._timeout, self._retries, self._backoff = model, timeout, retries, backoff
        self._key_variable = key_variable
        self._key = os.environ.get(key_variable, "").strip() if key_variable else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("the API key holds characters that no key has")
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        self._pool = urllib3.PoolManager(maxsize=concurrency, headers=headers, retries=False, timeout=timeout)
        self._closed = Event()
        self._reached = False
        self._limit_field = "max_tokens"
        self._refused_fields: frozenset[str] = frozenset()
        self._rejections_in_a_row = 0
        self._lock = Lock()

    def close(self) -> None:
        self._closed.set()
        self._pool.clear()

    def complete(self, request: Request) -> Reply | Failure:
        """Raises where no request can succeed: a wrong address, model name or key, or a server that takes none."""
        outcome = self._with_retries(request)
        with self._lock:
            is_rejected = isinstance(outcome, Failure) and outcome.kind == "rejected"
            rejections = self._rejections_in_a_row = self._rejections_in_a_row + 1 if is_rejected else 0
        if rejections and rejections % REJECTIONS_BEFORE_A_PROBE == 0:
            # Many prompts in a row may be too long. If a short one is rejected too, the prompts are not at fault.
            short = [turn(message["role"], "Hello.") for message in request.messages]
            probe = self._with_retries(replace(request, messages=short))
            if isinstance(probe, Failure) and probe.kind == "rejected":
                raise RequestFailed(f"{self.url} rejected every request: {probe.detail}")
        return outcome

    def _with_retries(self, request: Request) -> Reply | Failure:
        outcome: Reply | Failure = Failure("connection", "the run was stopped")
        wait = 0.0
        for attempt in range(self._retries + 1):
            if self._closed.wait(wait):
                return outcome
            outcome, asked_wait = self._attempt(request, self._refused_fields)
            if isinstance(outcome, Reply) or outcome.kind == "rejected" or asked_wait > LONGEST_WAIT:
                return outcome
            wait = max(asked_wait, min(self._backoff * 2 ** min(attempt, 20), LONGEST_BACKOFF))
        if isinstance(outcome, Failure) and outcome.kind == "connection" and not self._reached:
            raise InputError(f"cannot reach {self.url}: {outcome.detail}")
        return outcome

    def _attempt(self, request: Request, left_out: frozenset[str]) -> tuple[Reply | Failure, float]:
        """The outcome of one try, and the seconds that the server asks us to wait."""
        limit_field = self._limit_field
        body: dict[str, Any] = {"model": self._model, "messages": request.messages, limit_field: request.max_tokens}
        optional = {"temperature": request.temperature, "seed": request.seed % 2**31, "stop": request.stop}
        body |= {name: value for name, value in optional.items() if name not in left_out and value != ()}
        try:
            response, data = self._post(body)
        except HTTPError as error:
            # urllib3 files a refused connection under time-outs.
            if isinstance(error, TimedOut) and not isinstance(error, NewConnectionError):
                return Failure("timeout", f"no reply within {self._timeout:g} s"), 0
            self._reached |= isinstance(error, ProtocolError)
            return Failure("connection", self._shown(str(error.__cause__ or error))), 0
        self._reached = True
        status, text = response.status, data.decode(errors="replace")
        if status == 200:
            self._keep_leaving_out(left_out)
            return self._reply(text), 0
        detail = f"HTTP {status}: {self._shown(text)}"
        if status == 400 and limit_field == "max_tokens" and "'max_completion_tokens' instead" in text:
            self._limit_field = "max_completion_tokens"
            return self._attempt(request, left_out)
        blamed = [name for name in OPTIONAL_FIELDS if name in body and re.search(rf"\b{name}\b", text, re.IGNORECASE)]
        if status in (400, 422) and blamed:
            return self._attempt(request, left_out | {blamed[0]})
        if status == 402 or (status == 429 and "insufficient_quota" in text):
            raise RequestFailed(f"{self.url} wants payment ({detail}); run the command again to resume")
        if status in (401, 403):
            hint = f"check the key in ${self._key_variable}" if self._key else "no API key was set"
            raise InputError(f"{self.url} refuses access, and {hint} ({detail})")
        if 300 <= status < 400:
            raise InputError(f"{self.url} redirects, which is not followed: give the server's final address")
        if status in (404, 405):
            raise InputError(f"{self.url} does not serve {self._model!r}: most addresses end in /v1 ({detail})")
        if status == 429:
            return Failure("rate_limit", detail), _retry_after(response)
        return Failure("server" if status >= 500 or status in (408, 409) else "rejected", detail), _retry_after(
            response
        )

    def _keep_leaving_out(self, fields: frozenset[str]) -> None:
        """An error may name a field by chance, so it counts as refused only once a request without it has passed."""
        with self._lock:
            for name in sorted(fields - self._refused_fields):
                _log.warning("%s refuses %r: requests go without it, and get the server's default", self.identity, name)
            self._refused_fields |= fields

    def _post(self, body: dict[str, Any]) -> tuple[urllib3.BaseHTTPResponse, bytes]:
        deadline, data = monotonic() + self._timeout, bytearray()
        response = self._pool.request("POST", self.url, body=json.dumps(body), redirect=False, preload_content=False)
        try:
            # The socket's own time-out would never end a reply that trickles in.
            while len(data) <= LARGEST_RESPONSE and (chunk := response.read1(65_536, decode_content=True)):
                data += chunk
                if monotonic() > deadline:
                    raise TimedOut
        finally:
            if not response.closed:
                response.close()
            response.release_conn()
        return response, bytes(data)

    def _reply(self, text: str) -> Reply | Failure:
        try:
            found = json.loads(text)
            choice, usage = found["choices"][0], found.get("usage") or {}
            ending = self._hidden(well_formed(choice.get("finish_reason") or "stop")).lower()
            if ending in FAILED_ENDINGS:
                cause = f": {self._shown(json.dumps(choice['error']))}" if choice.get("error") else ""
                detail = f"the server ended the reply with {ending!r}{cause}"
                return Failure("filtered" if ending in FILTERED_ENDINGS else "interrupted", detail)
            message = choice["message"]
            said = reply_of(message, ending)
            counts = [usage.get(name) for name in ("prompt_tokens", "completion_tokens")]
            return Reply(
                self._hidden(said.text or well_formed(message.get("refusal") or "")),
                self._hidden(said.thinking),
                ending,
                *[count if isinstance(count, int) and 0 <= count < 2**53 else None for count in counts],
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return Failure("malformed", f"not a chat completion: {self._shown(text)}")

    def _hidden(self, text: str) -> str:
        # A placeholder such as "EMPTY" or "x" is no secret, and may well be part of an answer.
        return text.replace(self._key, "[key]") if len(self._key) >= 12 else text

    def _shown(self, text: str) -> str:
        """A server's words as one short line. Some servers echo the key that they refuse."""
        for spelling in filter(None, (self._key, json.dumps(self._key)[1:-1], self._key.replace("/", "\\/"))):
            text = text.replace(spelling, "[key]")
        return "".join(filter(str.isprintable, " ".join(text[:2000].split())))[:300]


def _endpoint(base_url: str) -> str:
    try:
        url = urllib3.util.parse_url(base_url.strip())
    except LocationParseError:
        url = urllib3.util.Url()
    if url.auth or url.query:
        raise InputError("the server's address must hold no password or query: a key goes in the environment")
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError("the server's address must look like http://localhost:8000/v1")
    path = (url.path or "").rstrip("/").removesuffix("/chat/completions")
    return url._replace(path=f"{path}/chat/completions", fragment=None).url


def _retry_after(response: urllib3.BaseHTTPResponse) -> float:
    value = response.headers.get("Retry-After", "0")
    try:
        return float(value) if value.replace(".", "", 1).isdecimal() else urllib3.Retry().parse_retry_after(value)
    except (InvalidHeader, ValueError, OverflowError):
        return 0
