"""Publish a release to the Hugging Face Hub: check the card, upload, switch in one step, then tag."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import file_digest, sha1, sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, Discussion, HfApi, get_session
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError, RevisionNotFoundError
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, validate_repo_id  # type: ignore[attr-defined]

from reasoning_core.core.errors import InputError
from reasoning_core.publish.hub_failures import PublishError, may_pass, retrying
from reasoning_core.publish.manifest import MAIN_CARD, MANIFEST, Manifest, parse_manifest, read_manifest
from reasoning_core.publish.recipe import UNVERSIONED

# The Hub advises under 100 files a commit, as a larger one can time out.
FILES_A_COMMIT = 90


@dataclass(frozen=True)
class Plan:
    repo: str
    tag: str
    private: bool
    head: str | None
    """The commit to build on; None if the repository is yet to be created."""
    uploads: list[str]
    """The files that the Hub lacks, or has with other contents."""
    deletions: list[str]
    tagged: bool = False


class _Revision(NamedTuple):
    commit: str
    private: bool
    files: dict[str, RepoFile]


class Publisher:
    def __init__(self, folder: Path, repo: str, public: bool = False) -> None:
        try:
            validate_repo_id(repo)
        except HFValidationError:
            repo = ""
        if "/" not in repo:
            raise InputError("name the repository as ORG/NAME, in letters, digits, dots, dashes and underscores")
        self._folder, self._repo, self._public = folder, repo, public
        self._manifest = read_manifest(folder)
        self._tag = self._manifest.origin.recipe.version
        if self._tag == UNVERSIONED:
            raise InputError(f"{folder} has no version: make it with `release build` from a recipe")
        self._api = HfApi()
        self._files_staged = 0

    def plan(self) -> Plan:
        """What `publish` would do. This writes nothing, but has the Hub check the card."""
        return retrying(self._plan)

    def publish(self) -> Plan:
        """Safe to run again after any failure: files that the Hub already has are not sent twice."""
        return retrying(self._publish, progress=lambda: self._files_staged)

    def _revision(self, name: str | None) -> _Revision:
        info = self._api.dataset_info(self._repo, revision=name)
        tree = self._api.list_repo_tree(self._repo, repo_type="dataset", revision=info.sha, recursive=True)
        files = {entry.path: entry for entry in tree if isinstance(entry, RepoFile)}
        return _Revision(str(info.sha), bool(info.private), files)

    def _release_at(self, revision: _Revision) -> Manifest | None:
        if MANIFEST not in revision.files:
            return None
        with TemporaryDirectory() as cache:
            path = self._api.hf_hub_download(
                self._repo, MANIFEST, repo_type="dataset", revision=revision.commit, cache_dir=cache
            )
            return parse_manifest(Path(path).read_bytes(), f"the {MANIFEST} of {self._repo}")

    def _missing(self, files: list[str], revision: _Revision) -> list[str]:
        return [file for file in files if not _is_same(self._folder / file, revision.files.get(file))]

    def _plan(self) -> Plan:
        plan = self._compare()
        if MAIN_CARD in plan.uploads:
            self._check_card()
        return plan

    def _compare(self) -> Plan:
        ours = [file for file in self._manifest.files if (self._folder / file).exists()]
        try:
            main = self._revision(None)
        except RepositoryNotFoundError:
            return Plan(self._repo, self._tag, not self._public, None, ours, [])
        try:
            tagged = self._revision(self._tag)
        except RevisionNotFoundError:
            pass
        else:
            if self._release_at(tagged) != self._manifest:
                raise InputError(f"{self._repo} has another release under the tag {self._tag}: raise the version")
            return Plan(self._repo, self._tag, main.private, tagged.commit, [], [], tagged=True)
        current = self._release_at(main)
        previous = main.files.keys() & current.files if current else set()
        if strangers := sorted((main.files.keys() & ours) - previous - {MAIN_CARD}):
            raise InputError(f"{self._repo} holds {strangers[0]}, which is not from a release and would be replaced")
        uploads, deletions = self._missing(ours, main), sorted(previous.difference(ours))
        return Plan(self._repo, self._tag, main.private, main.commit, uploads, deletions)

    def _check_card(self) -> None:
        """Ask now what a commit of the card would ask only after the shards went up."""
        card = self._folder / MAIN_CARD
        response = get_session().post(
            f"{self._api.endpoint}/api/validate-yaml",
            json={"content": card.read_text(encoding="utf-8"), "repoType": "dataset"},
            headers=build_hf_headers(),
        )
        if response.is_error and not may_pass(response.status_code):
            refusal = f"the Hub refuses the card {card} with status {response.status_code}"
            raise PublishError(f"{refusal}: {response.text or response.reason_phrase}")
        hf_raise_for_status(response)

    def _publish(self) -> Plan:
        plan = self._plan()
        if plan.head is None:
            self._api.create_repo(self._repo, repo_type="dataset", private=plan.private, exist_ok=True)
            plan = self._compare()
        if plan.tagged:
            return plan
        changes = [*plan.uploads, *plan.deletions]
        if len(changes) > FILES_A_COMMIT:
            commit = self._switch_by_pull_request(plan)
        else:
            commit = self._commit(plan, changes, f"Release {self._tag}", "main", plan.head) if changes else plan.head
        self._api.create_tag(self._repo, tag=self._tag, revision=commit, repo_type="dataset")
        return plan

    def _commit(self, plan: Plan, changes: list[str], message: str, branch: str, parent: str | None) -> str:
        additions = [CommitOperationAdd(file, self._folder / file) for file in changes if file not in plan.deletions]
        deletions = [CommitOperationDelete(file, is_folder=False) for file in changes if file in plan.deletions]
        # The repository's own .gitignore would silently leave files out.
        self._api.preupload_lfs_files(
            self._repo, additions, repo_type="dataset", revision=branch, free_memory=False, gitignore_content=""
        )
        commit = self._api.create_commit(
            self._repo,
            [*additions, *deletions],
            commit_message=message,
            repo_type="dataset",
            revision=branch,
            parent_commit=parent,
        )
        return commit.oid

    def _switch_by_pull_request(self, plan: Plan) -> str | None:
        """Fill a pull request in small commits and merge it: the Hub's API can merge no other kind of branch."""
        request = self._pull_request(plan)
        branch = str(request.git_reference)
        staged = self._revision(branch)
        changes = self._missing(plan.uploads, staged) + [file for file in plan.deletions if file in staged.files]
        head = staged.commit
        for start in range(0, len(changes), FILES_A_COMMIT):
            part = changes[start : start + FILES_A_COMMIT]
            head = self._commit(plan, part, f"Stage {len(part)} files of release {self._tag}", branch, head)
            self._files_staged += len(part)
        if request.status == "draft":
            self._api.change_discussion_status(self._repo, request.num, "open", repo_type="dataset")
        # A merge cannot name the commit that it expects, so that is checked just before.
        if self._api.dataset_info(self._repo).sha != plan.head:
            raise PublishError(f"{self._repo} was changed during the upload; run again to resume")
        self._api.merge_pull_request(self._repo, request.num, repo_type="dataset")
        return self._api.get_discussion_details(self._repo, request.num, repo_type="dataset").merge_commit_oid

    def _pull_request(self, plan: Plan) -> Discussion:
        """The one that an earlier attempt at this very plan left, or a new one. Outdated ones are closed."""
        prefix = f"Release {self._tag}, upload "
        title = prefix + sha256(repr((plan.head, plan.uploads, plan.deletions)).encode()).hexdigest()[:12]
        # Anyone can open a pull request on a public repository, and give it our title.
        requests = self._api.get_repo_discussions(
            self._repo, repo_type="dataset", discussion_type="pull_request", author=self._user
        )
        resumed = None
        for request in list(requests):
            if request.status not in ("draft", "open") or not request.title.startswith(prefix):
                continue
            if request.title == title and resumed is None:
                resumed = request
            else:
                self._api.change_discussion_status(self._repo, request.num, "closed", repo_type="dataset")
        description = "`reasoning-core release publish` merges this when all files are up. Please do not merge it."
        return resumed or self._api.create_pull_request(self._repo, title, description=description, repo_type="dataset")

    @cached_property
    def _user(self) -> str:
        return str(self._api.whoami()["name"])


def _is_same(path: Path, remote: RepoFile | None) -> bool:
    if remote is None or remote.size != path.stat().st_size:
        return False
    if remote.lfs is None:
        return remote.blob_id == sha1(b"blob %d\0%b" % (remote.size, path.read_bytes())).hexdigest()
    with path.open("rb") as file:
        return remote.lfs.sha256 == file_digest(file, "sha256").hexdigest()
