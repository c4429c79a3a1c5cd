"""A back end behind a cache and a bound on concurrency."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from threading import BoundedSemaphore, Lock
from typing import Any, Self, TypeVar
from weakref import WeakValueDictionary

import msgspec

from reasoning_core.core.errors import InputError
from reasoning_core.models.cache import Cache
from reasoning_core.models.local import LocalBackend
from reasoning_core.models.messages import FAILED_ENDINGS, Backend, Failure, Likelihood, Message, Reply, Request

T = TypeVar("T")
R = TypeVar("R")

# How far work may run ahead of one slow item, for each thread.
_AHEAD = 32

_log = logging.getLogger(__name__)


def in_threads(work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """`map`, in order, over a pool of threads. Items are drawn as they are needed."""
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            while pending and (len(pending) >= threads * _AHEAD or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class Model:
    """Use it in a `with` block. With no `cache` file, replies are kept in memory only."""

    def __init__(self, backend: Backend, cache: Path | None = None) -> None:
        self.backend = backend
        self.last_failure: Failure | None = None
        self._failures = Counter[str]()
        self._cache = Cache(cache)
        self._slots = BoundedSemaphore(backend.concurrency)
        self._lock = Lock()
        self._in_flight: WeakValueDictionary[str, Any] = WeakValueDictionary()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.backend.close()
        # Replies that are on their way have been paid for, so they are stored first.
        for _slot in range(self.backend.concurrency):
            self._slots.acquire()
        self._cache.close()
        self._slots.release(self.backend.concurrency)
        if self._failures.total() > 1:
            counts = ", ".join(f"{count} {kind}" for kind, count in self._failures.most_common())
            _log.warning("requests to %s that got no reply: %s", self.backend.identity, counts)

    def ask(self, request: Request) -> Reply | Failure:
        return self._once(request, Reply, lambda: self.backend.complete(request))

    def ask_all(self, requests: Iterable[Request]) -> Iterator[Reply | Failure]:
        """The outcomes in the order of the requests."""
        return in_threads(self.ask, requests, self.backend.concurrency)

    @property
    def gives_likelihoods(self) -> bool:
        return isinstance(self.backend, LocalBackend)

    @property
    def only_continues_text(self) -> bool:
        """Whether it is a base model, which knows no turns and so does not end its own."""
        return isinstance(self.backend, LocalBackend) and not self.backend.has_chat_template

    def likelihood(self, messages: list[Message], answer: str, lead_in: str = "") -> Likelihood | Failure:
        """How likely `answer` is as the reply to `messages`, after a `lead_in` that is not scored."""
        backend = self.backend
        if not isinstance(backend, LocalBackend):
            raise InputError("likelihoods need a local model: leave out --base-url")
        asked = (messages, answer, lead_in)
        return self._once(asked, Likelihood, lambda: backend.likelihood(*asked))

    def _once(self, asked: object, kind: type[T], compute: Callable[[], T | Failure]) -> T | Failure:
        key = sha256(msgspec.json.encode((self.backend.identity, asked))).hexdigest()
        with self._lock:
            only_one = self._in_flight.setdefault(key, Lock())
        with only_one:
            if (stored := self._cache.get(key)) is not None:
                found = msgspec.json.decode(stored, type=kind)
                # Caches written by 0.1.0 may hold replies that the server broke off.
                if not (isinstance(found, Reply) and found.finish_reason.lower() in FAILED_ENDINGS):
                    return found
            with self._slots:
                outcome = compute()
                if isinstance(outcome, Failure):
                    self._note(outcome)
                else:
                    self._cache.put(key, msgspec.json.encode(outcome))
            return outcome

    def _note(self, failure: Failure) -> None:
        """The first failure of each kind is shown at once, in the server's words."""
        with self._lock:
            self.last_failure = failure
            self._failures[failure.kind] += 1
            if self._failures[failure.kind] == 1:
                _log.warning(
                    "a request to %s got no reply (%s: %s)", self.backend.identity, failure.kind, failure.detail
                )
