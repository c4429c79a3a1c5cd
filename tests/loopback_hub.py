"""A stand-in for the Hugging Face Hub, with as much of its API as publishing and loading use.

It follows the source of huggingface-hub and the Hub's pages on rate limits and storage limits. Where the Hub only
advises a limit, this one enforces it.
"""

import base64
import json
import re
from hashlib import sha1, sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

REPO = "org/reasoning-core"
USER = "publisher"
DATE = "2026-01-01T00:00:00.000Z"
MOST_FILES_A_COMMIT = 99
ERROR_PAGE = b"<html>\n<head><title>Error</title></head>\n<body>The request could not be served.</body>\n</html>"


class Refusal(Exception):
    def __init__(self, status, code="", body=b'{"error": "refused"}', **headers):
        self.status, self.body, self.headers = status, body, {"X-Error-Code": code} | headers


class Fault(NamedTuple):
    status: int
    acts: bool = False
    """Whether the request takes effect all the same."""
    body: bytes | None = None


def is_large(name):
    return name.endswith(".parquet")


def file_entry(name, data):
    entry = {"type": "file", "path": name, "size": len(data)}
    if is_large(name):
        large = {"oid": sha256(data).hexdigest(), "size": len(data), "pointerSize": 130}
        return entry | {"oid": sha1(repr(large).encode()).hexdigest(), "lfs": large}
    return entry | {"oid": sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()}


class Hub:
    """One repository. `fault(number, method, path)` may return a `Fault`. Time passes only through `sleep`."""

    def __init__(self):
        self.reset()
        self.lock = Lock()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.hub = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self):
        self.private, self.commits, self.refs, self.blobs, self.requests = None, {}, {}, {}, []
        self.fault = lambda number, method, path: None
        self.pull_requests, self.history_of_main, self.strays, self.proxied = [], [], [], []
        self.clock, self.limited_until = 0, 0
        # Xet's chunks are not unpacked: a test lists here the files that they may add up to.
        self.xet_files, self.xet_uploads = {}, []

    def sleep(self, seconds):
        self.clock += seconds

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def commit(self, files, branch="main"):
        commit = sha1(f"{len(self.commits)}{sorted(files.items())}".encode()).hexdigest()
        self.commits[commit], self.refs[branch] = files, commit
        if branch == "main":
            self.history_of_main.append(files)
        return commit

    def resolve(self, revision):
        commit = self.refs.get(revision, revision)
        if commit not in self.commits:
            raise Refusal(404, "RevisionNotFound")
        return commit

    def files(self, revision="main"):
        return self.commits[self.resolve(revision)]

    def answer(self, method, path, query, body):
        if path.startswith("/api/") and self.clock < self.limited_until:
            limit = f'"api";r=0;t={int(self.limited_until - self.clock)}'
            raise Refusal(429, **{"RateLimit": limit, "RateLimit-Policy": '"fixed window";"api";q=1000;w=300'})
        if path == "/api/validate-yaml":
            return self.validate_card(json.loads(body)["content"])
        if path == "/api/whoami-v2":
            return {"name": USER}
        if path.startswith("/xet/"):
            return self.xet_storage(path.split("/")[3], body)
        if path == "/api/repos/create":
            if self.commits:
                raise Refusal(409)
            asked = json.loads(body)
            self.private = bool(asked.get("private") or asked.get("visibility") == "private")
            self.commit({".gitattributes": b"*.parquet filter=lfs"})
            return {"url": f"{self.url}/datasets/{REPO}"}
        if path.startswith("/blob/"):
            assert sha256(body).hexdigest() == path[6:]
            self.blobs[path[6:]] = body
            return {}
        match = re.fullmatch(rf"(?:/api)?/datasets/{REPO}(?:\.git)?(?:/([\w-]+)/?(refs/pr/\d+|[^/]*)/?(.*))?", path)
        if not match or not self.commits:
            raise Refusal(404, "RepoNotFound")
        action, revision, rest = match[1] or "revision", match[2] or "main", match[3] or ""
        if action == "info":
            return {"objects": [self.upload_action(item) for item in json.loads(body)["objects"]]}
        if action == "discussions":
            return self.discuss(method, match[2], rest, query, json.loads(body or "{}"))
        if action == "commit":
            return self.apply_commit(revision, body)
        return getattr(self, "on_" + action.replace("-", "_"))(self.resolve(revision), rest, query, body)

    def validate_card(self, card):
        if "license: no-such-licence" in card:
            errors = [{"message": '"license" must be one of [mit, apache-2.0]'}]
            raise Refusal(400, body=json.dumps({"errors": errors, "warnings": []}).encode())
        return {"errors": [], "warnings": []}

    def on_xet_write_token(self, *_):
        return {"casUrl": f"{self.url}/xet", "accessToken": "made-up", "exp": 4_000_000_000}

    def xet_storage(self, kind, body):
        if kind not in ("xorbs", "shards"):
            raise Refusal(404)
        self.xet_uploads.append(kind)
        if kind == "shards":
            # A Xet shard registers files, and holds each one's SHA-256 as four little-endian words.
            for data in self.xet_files.values():
                digest = sha256(data).digest()
                if b"".join(digest[start : start + 8][::-1] for start in range(0, 32, 8)) in body:
                    self.blobs[digest.hex()] = data
        return {"type": "result", "result": 1} if kind == "shards" else {"was_inserted": True}

    def open_pull_request(self, title, author=USER):
        number = len(self.pull_requests) + 1
        self.refs[f"refs/pr/{number}"] = self.refs["main"]
        request = {"num": number, "title": title, "author": {"name": author}, "status": "draft", "createdAt": DATE}
        request |= {"repo": {"name": REPO, "type": "dataset"}, "isPullRequest": True, "filesWithConflicts": []}
        request |= {"events": [], "changes": {"base": "refs/heads/main"}, "forkedAt": self.refs["main"]}
        self.pull_requests.append(request)
        return request

    def discuss(self, method, number, action, query, asked):
        if not number and method == "POST":
            return self.open_pull_request(asked["title"])
        if not number:
            found = [one for one in self.pull_requests if query.get("author") in (None, [one["author"]["name"]])]
            return {"discussions": found, "count": len(found), "start": 0}
        request = self.pull_requests[int(number) - 1]
        if action == "status":
            request["status"] = asked["status"]
            return {"newStatus": {"id": "0", "type": "status-change", "createdAt": DATE, "data": asked}}
        if action == "merge":
            self.merge(request)
        return request

    def merge(self, request):
        base, theirs, files = self.files(request["forkedAt"]), self.files(f"refs/pr/{request['num']}"), self.files()
        changed = {name for name in base | theirs if base.get(name) != theirs.get(name)}
        if request["status"] != "open" or any(files.get(name) != base.get(name) for name in changed):
            raise Refusal(400)
        kept = {name: data for name, data in files.items() if name not in changed}
        merged = self.commit(kept | {name: theirs[name] for name in changed & theirs.keys()})
        request["status"], request["changes"]["mergeCommitId"] = "merged", merged

    def upload_action(self, item):
        actions = {"actions": {"upload": {"href": f"{self.url}/blob/{item['oid']}"}}}
        return item | ({} if item["oid"] in self.blobs else actions)

    def on_revision(self, commit, *_):
        siblings = [{"rfilename": name} for name in self.commits[commit]]
        return {"id": REPO, "sha": commit, "private": self.private, "siblings": siblings}

    def entries(self, commit):
        files = self.commits[commit]
        folders = {name[:end] for name in files for end, character in enumerate(name) if character == "/"}
        listed = [{"type": "directory", "path": name, "oid": "0", "size": 0} for name in sorted(folders)]
        return listed + [file_entry(name, data) for name, data in files.items()]

    def on_tree(self, commit, folder, query, _):
        deep, prefix = query.get("recursive", [""])[0].lower() in ("true", "1"), folder and f"{folder}/"
        below = [entry for entry in self.entries(commit) if entry["path"].startswith(prefix)]
        if not below:
            raise Refusal(404, "EntryNotFound")
        return [entry for entry in below if deep or "/" not in entry["path"].removeprefix(prefix)]

    def on_paths_info(self, commit, rest, query, body):
        return [entry for entry in self.entries(commit) if entry["path"] in parse_qs(body.decode())["paths"]]

    def on_resolve(self, commit, name, *_):
        if name not in self.commits[commit]:
            raise Refusal(404, "EntryNotFound")
        return commit, self.commits[commit][name]

    def on_preupload(self, commit, rest, query, body):
        paths = [file["path"] for file in json.loads(body)["files"]]
        modes = {path: "lfs" if is_large(path) else "regular" for path in paths}
        return {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()]}

    def apply_commit(self, branch, body):
        if len(body.splitlines()) - 1 > MOST_FILES_A_COMMIT:
            raise Refusal(413)
        commit = self.resolve(branch)
        files = dict(self.commits[commit])
        for line in map(json.loads, body.splitlines()):
            kind, value = line["key"], line["value"]
            if kind == "header" and value.get("parentCommit", commit) != commit:
                raise Refusal(412)
            if kind == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif kind == "lfsFile":
                files[value["path"]] = self.blobs[value["oid"]]
            elif kind == "deletedFile":
                del files[value["path"]]
        made = self.commit(files, branch)
        return {"commitOid": made, "commitUrl": f"{self.url}/datasets/{REPO}/commit/{made}"}

    def on_tag(self, commit, rest, query, body):
        tag = json.loads(body)["tag"]
        if tag in self.refs:
            raise Refusal(409)
        self.refs[tag] = commit
        return {}


class Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        hub, url = self.server.hub, urlsplit(self.path)
        body, path = self.rfile.read(int(self.headers.get("Content-Length", 0))), unquote(url.path)
        if self.command == "CONNECT" or (url.netloc and f"{url.scheme}://{url.netloc}" != hub.url):
            # As a proxy, it passes nothing on.
            hub.strays.append(self.path)
            return self.reply(403, b"", {})
        with hub.lock:
            hub.requests.append((self.command, path))
            if url.netloc:
                hub.proxied.append(path)
            fault = hub.fault(len(hub.requests), self.command, path)
            try:
                result = hub.answer(self.command, path, parse_qs(url.query), body) if not fault or fault.acts else None
            except Refusal as refusal:
                if not fault:
                    return self.reply(refusal.status, refusal.body, refusal.headers)
        if fault:
            # Some proxies echo the request, so the token is in this error.
            echo = json.dumps({"error": f"failed for {self.headers.get('Authorization')}"}).encode()
            return self.reply(fault.status, fault.body or echo, {"RateLimit": '"api";r=900;t=299'})
        if not isinstance(result, tuple):
            return self.reply(200, json.dumps(result).encode(), {"Content-Type": "application/json"})
        commit, data = result
        headers = {"X-Repo-Commit": commit, "ETag": f'"{sha1(data).hexdigest()}"'}
        if span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            start, end = int(span[1]), min(int(span[2] or len(data)), len(data) - 1)
            return self.reply(
                206, data[start : end + 1], headers | {"Content-Range": f"bytes {start}-{end}/{len(data)}"}
            )
        return self.reply(200, data, headers)

    do_GET = do_HEAD = do_POST = do_PUT = do_CONNECT = handle_any

    def reply(self, status, data, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *_):
        pass
