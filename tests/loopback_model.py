"""A mock of an OpenAI-compatible server, on loopback.

    with LoopbackModel(lambda body: "Answer: 7") as server:
        main(["eval", "--base-url", server.url, "--model", "mock", ...])

`respond` gets a request's JSON body, and returns the reply's text, a `Says` or a `Fails`.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread


@dataclass
class Says:
    """A reply. Its token counts are the numbers of words in the messages and in the reply."""

    text: str | None
    thinking: str | None = None
    finish_reason: str = "stop"
    delay: float = 0
    """Seconds to wait first; past the client's limit, this is a time-out."""


@dataclass
class Fails:
    """Any other response, sent as it is. A status of 0 drops the connection."""

    status: int
    body: str = '{"error": {"message": "scripted failure"}}'
    headers: dict = field(default_factory=dict)


def prompt_of(body):
    """The last user turn of a request."""
    return next(message["content"] for message in reversed(body["messages"]) if message["role"] == "user")


def _completion(body, says):
    message = {"role": "assistant", "content": says.text, "reasoning_content": says.thinking}
    usage = {
        "prompt_tokens": sum(len(message["content"].split()) for message in body["messages"]),
        "completion_tokens": len(f"{says.thinking or ''} {says.text or ''}".split()),
    }
    usage["total_tokens"] = sum(usage.values())
    choice = {"index": 0, "message": message, "finish_reason": says.finish_reason}
    return json.dumps({"model": body.get("model"), "choices": [choice], "usage": usage})


class LoopbackModel:
    """`requests` and `headers` list what was received, and `most_at_once` is the peak of concurrency."""

    def __init__(self, respond):
        self.respond = respond
        self.requests, self.headers = [], []
        self.most_at_once = self._at_once = 0
        self._lock, self._stopped = Lock(), Event()
        mock = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def handle(self):
                with suppress(ConnectionError):
                    super().handle()

            def do_POST(self):
                data = self.rfile.read(int(self.headers["Content-Length"]))
                if len(data) < int(self.headers["Content-Length"]):
                    raise ConnectionResetError
                known = self.path == "/v1/chat/completions"
                response = mock._response(json.loads(data), dict(self.headers)) if known else Fails(404)
                if not response.status:
                    raise ConnectionResetError
                content = response.body.encode()
                self.send_response(response.status)
                headers = {"Content-Type": "application/json", "Content-Length": len(content), **response.headers}
                for name, value in headers.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def _response(self, body, headers):
        with self._lock:
            self.requests.append(body)
            self.headers.append(headers)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            outcome = self.respond(body)
            if isinstance(outcome, Fails):
                return outcome
            says = outcome if isinstance(outcome, Says) else Says(outcome)
            self._stopped.wait(says.delay)
            return Fails(200, _completion(body, says))
        finally:
            with self._lock:
                self._at_once -= 1

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()
