import json
import socket
from threading import Barrier

import pytest
from loopback_model import Fails, LoopbackModel, Says, prompt_of

from reasoning_core.core.errors import InputError
from reasoning_core.models.messages import Failure, Reply, Request, RequestFailed, chat
from reasoning_core.models.model import Model
from reasoning_core.models.server import ServerBackend

HELLO = Request(chat("hello there"))
KEY = "made-up/key-for-tests"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("TEST_KEY", KEY)


def opened(server, cache=None, **settings):
    return Model(ServerBackend(server.url, "m", **{"backoff": 0, "key_variable": "TEST_KEY"} | settings), cache)


def scripted(*outcomes):
    remaining = iter(outcomes)
    return LoopbackModel(lambda body: next(remaining))


def test_a_reply_has_its_thinking_finish_reason_and_counts():
    with scripted(Says("so 7", "let me see", "length"), Says(None), "\ud83d") as server, opened(server) as model:
        reply = model.ask(Request(chat("hello", [("asked", "replied")], "be brief"), 9, 0.5, 3, ("x",)))
        assert model.ask(HELLO).text == ""
        assert model.ask(Request(chat("other"))).text == "?"
    assert reply == Reply("so 7", "let me see", "length", 5, 5) and reply.cut_off
    assert [message["role"] for message in server.requests[0].pop("messages")] == [
        "system",
        "user",
        "assistant",
        "user",
    ]
    assert server.requests[0] == {"model": "m", "max_tokens": 9, "temperature": 0.5, "seed": 3, "stop": ["x"]}


@pytest.mark.parametrize(
    ("outcome", "kind", "tries"),
    [
        (Fails(429), "rate_limit", 3),
        (Fails(503), "server", 3),
        (Fails(400), "rejected", 1),
        (Fails(200, "<html>"), "malformed", 3),
        (Fails(200, '{"choices": []}'), "malformed", 3),
        (Fails(429, headers={"Retry-After": "86400"}), "rate_limit", 1),
        (Fails(0), "connection", 3),
        (Says("Answer: 1", finish_reason="abort"), "interrupted", 3),
        (Says("Answer: 1", finish_reason="server_interrupted"), "interrupted", 3),
        (Says("", finish_reason="content_filter"), "filtered", 3),
    ],
)
def test_a_failure_is_no_reply_and_is_not_cached(outcome, kind, tries):
    with scripted(*[outcome] * tries, "fine") as server, opened(server, retries=2) as model:
        assert model.ask(HELLO).kind == kind
        assert len(server.requests) == tries
        assert model.ask(HELLO).text == "fine"


def test_a_time_out():
    with scripted(Says("late", delay=60)) as server, opened(server, timeout=0.05, retries=0) as model:
        assert model.ask(HELLO) == Failure("timeout", "no reply within 0.05 s")


def test_waits_follow_retry_after_and_else_double(monkeypatch):
    asked = [Fails(429, headers={"Retry-After": value}) for value in ("7", "soon", "Wed, 21 Oct 2015 07:28:00 GMT")]
    waits = []
    with scripted(*asked, "fine") as server, opened(server, backoff=1) as model:
        monkeypatch.setattr(model.backend._closed, "wait", waits.append)
        assert model.ask(HELLO).text == "fine"
    assert waits == [0, 7, 2, 4]


def test_a_server_may_want_the_newer_name_of_the_token_limit():
    refusal = Fails(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    with LoopbackModel(lambda body: refusal if "max_tokens" in body else "fine") as server, opened(server) as model:
        assert model.ask(HELLO).text == "fine"


@pytest.mark.parametrize(("status", "fields"), [(400, ["temperature"]), (422, ["seed"]), (400, ["stop", "seed"])])
def test_a_field_that_the_model_refuses_is_left_out_from_then_on(caplog, status, fields):
    def respond(body):
        return next((Fails(status, f"'{name}' is not supported") for name in fields if name in body), "fine")

    with LoopbackModel(respond) as server, opened(server) as model:
        assert [model.ask(Request(chat(text), stop=("x",))).text for text in "ab"] == ["fine"] * 2
    assert len(server.requests) == len(fields) + 2
    assert {"temperature", "seed", "stop"} - server.requests[-1].keys() == set(fields)
    assert [caplog.text.count(f"refuses {name!r}") for name in fields] == [1] * len(fields)


def test_an_error_that_names_a_field_by_chance_changes_no_later_request(caplog):
    too_long = Fails(400, "too long: what is the temperature")
    with scripted(too_long, too_long, "fine") as server, opened(server) as model:
        assert model.ask(HELLO).kind == "rejected"
        assert model.ask(HELLO).text == "fine"
    assert "temperature" in server.requests[-1] and "HTTP 400: too long" in caplog.text


def test_a_server_that_turns_to_rejecting_everything_stops_the_run():
    requests = [Request(chat(f"a long prompt {n}")) for n in range(20)]
    server = LoopbackModel(lambda body: Fails(400) if "long" in prompt_of(body) else "fine")
    with server, opened(server, concurrency=1) as model:
        assert {outcome.kind for outcome in model.ask_all(requests)} == {"rejected"}
        server.respond = lambda body: Fails(400, "your balance is too low")
        with pytest.raises(RequestFailed, match="balance is too low"):
            list(model.ask_all(requests))


def test_thinking_in_nested_chunks_and_other_names_of_the_limit():
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "let me"}, {"type": "text", "text": " see"}]}
    choice = {"message": {"content": [thought, {"type": "text", "text": "7"}]}, "finish_reason": "model_length"}
    with scripted(Fails(200, json.dumps({"choices": [choice]}))) as server, opened(server) as model:
        reply = model.ask(HELLO)
    assert (reply.text, reply.thinking, reply.cut_off) == ("7", "let me see", True)


def test_a_broken_off_reply_in_an_old_cache_is_asked_again(tmp_path, monkeypatch):
    with scripted("whole") as server, opened(server, tmp_path / "cache") as model:
        with monkeypatch.context() as old:
            old.setattr(model.backend, "complete", lambda request: Reply("ha", finish_reason="abort"))
            model.ask(HELLO)
        assert [model.ask(HELLO).text for _ in range(2)] == ["whole"] * 2


def test_concurrency_is_used_and_bounded_and_order_is_kept():
    together = Barrier(3, timeout=30)

    def respond(body):
        together.wait()
        return prompt_of(body)

    with LoopbackModel(respond) as server, opened(server, concurrency=3) as model:
        replies = [reply.text for reply in model.ask_all(Request(chat(str(n // 2))) for n in range(0, 24, 2))]
    assert replies == [str(n) for n in range(12)] and server.most_at_once == 3


def test_a_finished_request_is_never_sent_again(tmp_path):
    with LoopbackModel(lambda body: Says("fine", delay=0.02)) as server:
        for _ in range(2):
            with opened(server, tmp_path / "cache") as model:
                assert {reply.text for reply in model.ask_all([HELLO] * 8)} == {"fine"}
        assert len(server.requests) == 1
        with Model(ServerBackend(server.url, "another"), tmp_path / "cache") as model:
            model.ask(HELLO)
        assert len(server.requests) == 2


def test_the_key_goes_to_the_server_and_nowhere_else(tmp_path):
    echoes = [f"it is {KEY}", Fails(400, f"bad {KEY}"), Fails(401, json.dumps(KEY).replace("/", "\\/"))]
    with scripted("stolen") as elsewhere:
        moved = Fails(307, headers={"Location": f"{elsewhere.url}/chat/completions"})
        with scripted(*echoes, moved) as server, opened(server, tmp_path / "cache") as model:
            assert model.ask(Request(chat("first"))).text == "it is [key]"
            assert model.ask(HELLO).detail == "HTTP 400: bad [key]"
            with pytest.raises(InputError, match=r'TEST_KEY \(HTTP 401: "\[key\]"'):
                model.ask(HELLO)
            with pytest.raises(InputError, match="redirects"):
                model.ask(HELLO)
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}" and not elsewhere.requests
    assert KEY.encode() not in (tmp_path / "cache").read_bytes()


def test_a_wrong_address_is_the_users_mistake():
    with scripted() as server, pytest.raises(InputError, match="end in /v1"):
        ServerBackend(server.url.removesuffix("/v1"), "m").complete(HELLO)
    with socket.socket() as deaf, pytest.raises(InputError, match="cannot reach"):
        deaf.bind(("127.0.0.1", 0))
        ServerBackend(f"http://127.0.0.1:{deaf.getsockname()[1]}", "m", retries=0).complete(HELLO)
    for url in ("localhost:8000", "", "http://me:secret@localhost/v1"):
        with pytest.raises(InputError, match="address must") as error:
            ServerBackend(url, "m")
        assert "secret" not in str(error.value)


def test_a_damaged_cache_is_named(tmp_path):
    (tmp_path / "cache").write_text("not a database" * 100)
    with scripted() as server, pytest.raises(InputError, match="request cache"):
        opened(server, tmp_path / "cache")


@pytest.mark.slow
def test_the_local_back_end(tmp_path):
    import torch
    from models.tiny_model import save_tiny_model

    from reasoning_core.models.local import LocalBackend, load_pretrained

    folder = save_tiny_model(tmp_path, "hello there", context=64)
    backend = LocalBackend(folder)
    first, again, other = (backend.complete(Request(chat("hello"), 6, 1.0, seed)) for seed in (1, 1, 2))
    assert first == again != other and (first.completion_tokens, first.cut_off) == (6, True)
    assert (
        backend.complete(Request(chat("x" * 100))).kind == backend.likelihood(chat("x" * 100), "y").kind == "rejected"
    )
    network, tokenizer = load_pretrained(folder)
    ids = torch.tensor([tokenizer("user:\nhello<end>assistant:\nA:xyz").input_ids])
    labels = ids.clone()
    labels[0, :-3] = -100
    with Model(backend) as model:
        found = model.likelihood(chat("hello"), "xyz", lead_in="A:")
    assert (found.tokens, found.nll) == (3, pytest.approx(3 * network(ids, labels=labels).loss.item(), rel=1e-4))
