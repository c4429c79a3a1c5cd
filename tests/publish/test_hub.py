import json
import shutil
import socket

import huggingface_hub
import pytest
from huggingface_hub.utils._xet import abort_xet_session
from loopback_hub import ERROR_PAGE, REPO, Fault, Hub
from support import contents, python, small_recipe

import reasoning_core as rc
from reasoning_core.cli import main
from reasoning_core.publish import hub as publishing
from reasoning_core.publish import hub_failures
from reasoning_core.publish.build import build
from reasoning_core.publish.hub import Publisher
from reasoning_core.publish.hub_failures import PublishError

TOKEN = "hf_madeUpForTheseTests"


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    first, second = tmp_path_factory.mktemp("first"), tmp_path_factory.mktemp("second")
    build(small_recipe("1.0.0", 0, planning__l3=3, sft__arithmetics=3), first)
    build(small_recipe("2.0.0", 1, planning__l3=3), second)
    return first, second


@pytest.fixture
def hub(monkeypatch):
    server = Hub()
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    template = huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE
    downloads = template.replace(huggingface_hub.constants.ENDPOINT, server.url)
    monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", downloads)
    monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", server.url)
    connect = socket.create_connection

    def to_the_stand_in_only(address, *arguments, **options):
        assert address == server.server.server_address
        return connect(address, *arguments, **options)

    monkeypatch.setattr(socket, "create_connection", to_the_stand_in_only)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", True)
    monkeypatch.setattr(hub_failures, "sleep", server.sleep)
    monkeypatch.setattr("huggingface_hub.utils._http.time.sleep", lambda seconds: None)
    yield server
    server.close()
    assert server.strays == []


@pytest.fixture
def xet_hub(hub, releases, monkeypatch, tmp_path):
    """Xet's client opens its sockets outside Python. The stand-in is made its only proxy, and passes nothing on."""
    pytest.importorskip("hf_xet")
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        for spelling in (name, name.upper()):
            monkeypatch.setenv(spelling, "" if name == "no_proxy" else hub.url)
    monkeypatch.setenv("HF_XET_DATA_DEFAULT_CAS_ENDPOINT", f"{hub.url}/xet")
    monkeypatch.setenv("HF_XET_TELEMETRY_ENABLED", "0")
    monkeypatch.setenv("HF_XET_CACHE", str(tmp_path / "xet"))
    # The client tries a few times by itself, over minutes. These tests are of what happens after that.
    monkeypatch.setenv("HF_XET_CLIENT_RETRY_MAX_ATTEMPTS", "1")
    monkeypatch.setenv("HF_XET_CLIENT_RETRY_BASE_DELAY", "1ms")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", False)
    hub.xet_files = contents(releases[1])
    yield hub
    huggingface_hub.close_session()
    abort_xet_session()


def published(hub, revision="main"):
    return {name: data for name, data in hub.files(revision).items() if name != ".gitattributes"}


def publish(folder, *options):
    return main(["release", "publish", str(folder), REPO, "--audit", "1", "--workers", "1", *options])


def test_stock_datasets_reads_each_published_version(hub, releases, tmp_path):
    assert [publish(folder) for folder in releases] == [0, 0]
    assert hub.private is True
    program = f"""
import json, datasets
datasets.config.USE_PARQUET_EXPORT = False
load = lambda version, streaming: list(
    datasets.load_dataset({REPO!r}, "planning-l3", split="train", revision=version, streaming=streaming))
print(json.dumps([load(version, streaming) for version in ("1.0.0", "2.0.0") for streaming in (False, True)]))"""
    rows = json.loads(python("-c", program, HF_ENDPOINT=hub.url, HF_HOME=str(tmp_path), HF_HUB_DISABLE_XET="1"))
    assert rows == [[rc.generate("planning", 3, seed, index=index) for index in range(3)] for seed in (0, 0, 1, 1)]
    assert b"agreed with 1 rows" in hub.files("2.0.0")["README.md"]


def test_text_that_was_added_to_a_card_is_published(hub, tmp_path):
    build(small_recipe(arithmetics__l0=2), tmp_path)
    with (tmp_path / "README.md").open("a") as card:
        card.write("Funded by grant 42.\n")
    assert publish(tmp_path) == 0
    assert all(text in hub.files("1.0.0")["README.md"] for text in (b"Funded by grant 42.", b"agreed with 1 rows"))


def test_stale_shards_go_and_other_files_stay(hub, releases):
    Publisher(releases[0], REPO, public=True).publish()
    theirs = {"NOTES.md": b"mine", "data/sft-arithmetics/extra.parquet": b"mine too"}
    hub.commit(hub.files() | theirs)
    Publisher(releases[1], REPO).publish()
    assert published(hub) == contents(releases[1]) | theirs
    assert published(hub, "1.0.0") == contents(releases[0]) and hub.private is False


def test_a_file_of_someone_else_is_not_replaced(hub, releases):
    hub.commit({"cards/planning.md": b"mine"})
    with pytest.raises(rc.InputError, match=r"cards/planning\.md"):
        Publisher(releases[0], REPO).publish()


def test_a_tag_never_moves(hub, releases, tmp_path):
    Publisher(releases[0], REPO).publish()
    refs = dict(hub.refs)
    assert Publisher(releases[0], REPO).publish().tagged
    build(small_recipe("1.0.0", 5, arithmetics=3), tmp_path)
    with pytest.raises(rc.InputError, match="raise the version"):
        Publisher(tmp_path, REPO).publish()
    assert hub.refs == refs


def test_a_dry_run_and_a_faulty_release_change_nothing(hub, tmp_path, capsys):
    shard = build(small_recipe(), tmp_path).shards[0]
    before = contents(tmp_path)
    assert publish(tmp_path, "--dry-run") == 0
    assert f"upload {shard.path}" in capsys.readouterr().out and contents(tmp_path) == before
    (tmp_path / shard.path).write_bytes(b"damaged")
    assert publish(tmp_path) == 1
    assert [path for method, path in hub.requests if method != "GET"] == ["/api/validate-yaml"]


def test_the_token_is_never_printed(hub, releases, capsys):
    hub.fault = lambda *_: Fault(403)
    assert publish(releases[0]) == 1
    printed = "".join(capsys.readouterr())
    assert "403" in printed and TOKEN not in printed


@pytest.mark.parametrize("files_a_commit", [90, 7], ids=["one-commit", "pull-request"])
@pytest.mark.parametrize(("status", "acts", "lasting"), [(429, False, False), (502, True, False), (500, False, True)])
def test_a_failure_at_any_request_leaves_no_half_release(
    hub, releases, monkeypatch, files_a_commit, status, acts, lasting
):
    monkeypatch.setattr(publishing, "FILES_A_COMMIT", files_a_commit)
    old, new = map(contents, releases)

    def publish_over_old(fault):
        hub.reset()
        hub.refs["1.0.0"], hub.fault = hub.commit(old), fault
        Publisher(releases[1], REPO).publish()

    publish_over_old(lambda *_: None)
    for failing in range(1, len(hub.requests) + 1):

        def fault(number, *_, failing=failing):
            return Fault(status, acts, ERROR_PAGE) if number == failing or (lasting and number > failing) else None

        if lasting:
            with pytest.raises(PublishError):
                publish_over_old(fault)
            stored, hub.fault, hub.requests = len(hub.blobs), lambda *_: None, []
            Publisher(releases[1], REPO).publish()
            assert sum(method == "PUT" for method, _ in hub.requests) == 3 - stored
        else:
            publish_over_old(fault)
        assert all(files in (old, new) for files in hub.history_of_main)
        assert [request["status"] for request in hub.pull_requests] == ["merged"] * (files_a_commit == 7)
        assert (hub.files("1.0.0"), hub.files("2.0.0"), hub.files()) == (old, new, new)


@pytest.mark.parametrize("failing", ["xet-write-token", "/xorbs/", "/shards"])
def test_a_503_over_xet_is_retried(xet_hub, releases, failing):
    xet_hub.fault = lambda _, method, path: Fault(503) if failing in path and xet_hub.clock < 3 else None
    Publisher(releases[1], REPO).publish()
    assert published(xet_hub, "2.0.0") == contents(releases[1]) and xet_hub.clock == 1 + 2
    assert {"xorbs", "shards"} <= set(xet_hub.xet_uploads)
    assert all(path in xet_hub.proxied for _, path in xet_hub.requests if "xet" in path)


@pytest.mark.parametrize("failing", ["xet-write-token", "/xorbs/"])
def test_a_refusal_over_xet_is_not_retried(xet_hub, releases, failing):
    xet_hub.fault = lambda _, method, path: Fault(403) if failing in path else None
    with pytest.raises(PublishError, match="status 403"):
        Publisher(releases[1], REPO).publish()
    assert xet_hub.clock == 0


def test_a_spent_rate_limit_is_waited_out(hub, releases, capsys):
    hub.limited_until = 240
    Publisher(releases[1], REPO).publish()
    assert published(hub, "2.0.0") == contents(releases[1]) and hub.clock == 241
    assert "answered 429: trying again in 241 s" in capsys.readouterr().err


def test_a_rate_limit_with_requests_left_or_of_a_day_is_not_waited_for(hub, releases):
    hub.fault = lambda number, *_: Fault(429) if number == 1 else None
    Publisher(releases[1], REPO).plan()
    hub.limited_until = 86_400
    with pytest.raises(PublishError, match="a wait of 86,400 seconds"):
        Publisher(releases[1], REPO).plan()
    assert hub.clock == 1


@pytest.mark.parametrize(("status", "cause"), [(400, "must be one of"), (413, "status 413"), (502, "502 Bad Gateway")])
def test_a_refused_card_is_found_before_anything_goes_up(hub, releases, tmp_path, capsys, status, cause):
    folder = shutil.copytree(releases[1], tmp_path / "release")
    if status == 400:
        card = (folder / "README.md").read_text(encoding="utf-8")
        (folder / "README.md").write_text(card.replace("license: mit", "license: no-such-licence"), encoding="utf-8")
    else:
        hub.fault = lambda _, method, path: Fault(status, body=ERROR_PAGE) if "validate-yaml" in path else None
    with pytest.raises(PublishError, match=cause) as refusal:
        Publisher(folder, REPO).publish()
    assert "\n" not in str(refusal.value) and hub.blobs == hub.commits == {}


@pytest.fixture(scope="module")
def large_release(releases, tmp_path_factory):
    """As many files as the paper's recipe gives. The shards are stand-ins, as publishing does not read them."""
    folder = shutil.copytree(releases[1], tmp_path_factory.mktemp("large") / "release")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    for number in range(700):
        path = f"data/planning-l3/train-{number:05}-of-00700.parquet"
        (folder / path).write_text(path[-30:-17] if number < 5 else "alike")
        manifest["shards"].append(manifest["shards"][0] | {"path": path})
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def commits_asked(hub):
    return sum("/commit/" in path for _, path in hub.requests)


def test_a_large_release_goes_up_in_small_commits_and_appears_at_once(hub, releases, large_release):
    hub.commit(contents(releases[0]))
    # Every commit fails once: more failures than are allowed in a row.
    hub.fault = lambda _, method, path: Fault(504) if "/commit/" in path and commits_asked(hub) % 2 else None
    Publisher(large_release, REPO).publish()
    assert hub.history_of_main == [contents(releases[0]), contents(large_release)]
    assert hub.refs["2.0.0"] == hub.refs["main"] and commits_asked(hub) == 2 * 8


def test_only_our_own_pull_request_for_the_same_plan_is_resumed(hub, releases, monkeypatch):
    monkeypatch.setattr(publishing, "FILES_A_COMMIT", 4)
    hub.commit(contents(releases[0]))
    theirs = {"NOTES.md": b"added during the upload"}

    def edit_main(_, method, path):
        if path.endswith("/status") and "NOTES.md" not in hub.files():
            hub.commit(hub.files() | theirs)

    hub.fault = edit_main
    with pytest.raises(PublishError, match="changed during the upload"):
        Publisher(releases[1], REPO).publish()
    hub.fault = lambda _, method, path: Fault(403) if "/commit/" in path else None
    with pytest.raises(PublishError, match="403"):
        Publisher(releases[1], REPO).publish()
    hub.pull_requests[1]["author"]["name"], hub.fault = "stranger", lambda *_: None
    Publisher(releases[1], REPO).publish()
    assert [request["status"] for request in hub.pull_requests] == ["closed", "draft", "merged"]
    assert published(hub, "2.0.0") == contents(releases[1]) | theirs
