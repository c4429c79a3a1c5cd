"""What is asked of a model, and what comes back."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Protocol

from msgspec import Struct

from reasoning_core.core.completions import thinking_and_text
from reasoning_core.core.errors import ReasoningCoreError

Message = dict[str, str]

# What servers give as `finish_reason` for a reply that ran out of tokens, that they broke off, and that they withheld.
LIMIT_ENDINGS = frozenset(["length", "model_length", "max_tokens", "model_context_window_exceeded"])
BROKEN_ENDINGS = frozenset(
    ["abort", "aborted", "cancelled", "error", "network_error", "server_interrupted", "insufficient_system_resource"]
)
FILTERED_ENDINGS = frozenset(["content_filter", "refusal", "safety", "recitation", "sensitive"])
FAILED_ENDINGS = BROKEN_ENDINGS | FILTERED_ENDINGS


class Request(Struct, frozen=True):
    """Equal requests share one cached reply, so samples of one prompt need different seeds."""

    messages: list[Message]
    max_tokens: int = 1024
    temperature: float = 0.0
    seed: int = 0
    stop: tuple[str, ...] = ()


class Reply(Struct, frozen=True):
    text: str
    thinking: str = ""
    """Reasoning that the server sent in a field of its own."""
    finish_reason: str = "stop"
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    """None where the server gave no count."""

    @property
    def cut_off(self) -> bool:
        return self.finish_reason in LIMIT_ENDINGS

    @property
    def whole(self) -> str:
        """The thinking, in tags, and the text: what `grade` and `check_trace` read."""
        return f"<think>\n{self.thinking}\n</think>\n{self.text}" if self.thinking else self.text


class Failure(Struct, frozen=True):
    """A request that got no reply. It is never cached, so a resumed run asks again."""

    kind: Literal["timeout", "rate_limit", "server", "connection", "malformed", "interrupted", "filtered", "rejected"]
    """`rejected` is the request's own fault, such as a prompt that is too long; the others may pass."""
    detail: str

    @property
    def is_refusal(self) -> bool:
        """Whether the server works, but will not answer this request."""
        return self.kind in ("rejected", "filtered")


class Likelihood(Struct, frozen=True):
    nll: float
    """The negative log-likelihood in nats, summed over the tokens."""
    tokens: int


class RequestFailed(ReasoningCoreError):
    """Work cannot go on without a reply."""


class Backend(Protocol):
    identity: str
    """Names the model in the cache. It holds no secret."""
    concurrency: int

    def complete(self, request: Request) -> Reply | Failure: ...

    def close(self) -> None: ...


def turn(role: str, content: str) -> Message:
    return {"role": role, "content": content}


def chat(prompt: str, demonstrations: Iterable[tuple[str, str]] = (), system: str = "") -> list[Message]:
    """The messages for a prompt, after each demonstration's prompt and reply."""
    messages = [turn("system", system)] if system else []
    for asked, replied in demonstrations:
        messages += [turn("user", asked), turn("assistant", replied)]
    return [*messages, turn("user", prompt)]


def reply_of(message: Mapping[str, Any], finish_reason: str) -> Reply:
    """Raises `TypeError` for a content that is neither a text nor a list of chunks."""
    content = message.get("content")
    is_chunked = isinstance(content, list) and all(
        isinstance(one, dict) and one.keys() & {"type", "text"} for one in content
    )
    if not (is_chunked or isinstance(content, str | None)):
        raise TypeError("not text")
    thinking, text = thinking_and_text(message)
    return Reply(well_formed(text), well_formed(thinking), finish_reason)


def well_formed(text: str) -> str:
    """`text` without the lone surrogates that a cut-off reply may hold, and that UTF-8 cannot store."""
    return text.encode(errors="replace").decode()
