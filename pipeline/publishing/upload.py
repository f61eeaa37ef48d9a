"""Publish a release as one commit, then tag it. Every step can be repeated, so a retry picks up where it failed.

A version never changes once it is tagged. Only files that a published manifest lists are replaced or removed.
"""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, RepoCard, RepoFile, get_token
from huggingface_hub.errors import HfHubHTTPError

from pipeline.project import Project
from pipeline.publishing.diff import Release, compare_releases, format_diff, open_folder, summarize_diff
from pipeline.publishing.hub import LOG_IN, Hub, call_with_retries, connect
from pipeline.publishing.readiness import check_readiness
from pipeline.publishing.target import VERSION, check_target, rank_version
from pipeline.release.fingerprint import CARD_TEXT
from pipeline.release.identity import bind_release
from pipeline.release.manifest import CARD, MANIFEST
from pipeline.util.files import digest_path
from schemas.errors import UserError

SHOWN_IN_A_DRY_RUN = 10


@dataclass(frozen=True)
class Remote:
    """The repository as it stands. One that does not exist yet has no head."""

    private: bool
    head: str | None = None
    versions: list[str] = field(default_factory=list)
    files: dict[str, RepoFile] = field(default_factory=dict)


def publish_release(project: Project) -> list[str]:
    """Do what `project.request` asks with the release in build/, and say what was done."""
    request = project.request
    repo, version = request.repo or "", request.version or ""
    check_target(repo, version)
    release = open_folder(project.release)
    check_readiness(release, project)
    if not request.dry_run and not get_token():
        raise UserError(f"Publishing needs a Hugging Face token; {LOG_IN}.")
    with connect(repo) as hub:
        return call_with_retries(lambda: _publish(hub, release, version, project))


def _publish(hub: Hub, release: Release, version: str, project: Project) -> list[str]:
    public, dry_run = project.request.public, project.request.dry_run
    remote = _look(hub) or Remote(private=not public)
    if version in remote.versions:
        tagged = hub.open_release(version)
        if not tagged or tagged.manifest != release.manifest:
            raise UserError(f"{hub.repo} already has a version {version} with other content; choose a new version.")
        if not dry_run:
            bind_release(project)
        return [f"{hub.repo} already has this release as {version}; nothing was changed."]
    last = max(remote.versions, key=rank_version, default=None)
    if last and rank_version(last) > rank_version(version):
        raise UserError(f"{hub.repo} is already at version {last}; choose a version above it.")

    # Before the repository is made, or a refused card would leave an empty one behind.
    hub.validate_card(release.locate(CARD))
    uploads, removals, notes = _plan_commit(hub, remote, release)
    previous = hub.open_release(last) if last else None
    diff = compare_releases(previous, release)
    summary = f"Since {last}: {summarize_diff(diff)}." if previous else f"First version: {summarize_diff(diff)}."
    place = f"{hub.repo} ({'private' if remote.private else 'public'}{'' if remote.head else ', new'})"
    if public and remote.private:
        notes.append("--public applies to a new repository only; change this one in its settings on the Hub.")
    if dry_run:
        if not remote.head and not get_token():
            notes.append("There is no token, so a private repository of that name would not have been seen.")
        plan = f"Would publish {version} to {place}: upload {len(uploads):,} files and remove {len(removals):,}."
        shown = f"Since {last}: {format_diff(diff, SHOWN_IN_A_DRY_RUN)}" if previous else summary
        return [shown, plan, *notes, "This was a dry run; nothing was changed."]

    # Before the upload, so that no published version has an id that state/ could give to another question.
    bind_release(project)
    if not remote.head:
        hub.api.create_repo(hub.repo, repo_type="dataset", private=remote.private)
    commit = remote.head
    if uploads or removals:
        commit = hub.api.create_commit(
            hub.repo,
            [
                *(CommitOperationAdd(name, release.locate(name)) for name in uploads),
                *map(CommitOperationDelete, removals),
            ],
            repo_type="dataset",
            commit_message=f"Release {version}",
            commit_description=f"{release.manifest.items:,} items. {summary}",
            parent_commit=remote.head,
        ).oid
        # The client silently leaves out whatever the repository's .gitignore names.
        if missing := sorted(set(uploads) - _list_files(hub, commit).keys()):
            raise UserError(
                f"{missing[0]} did not arrive; take it out of the .gitignore of {hub.repo}, then try again."
            )
    hub.api.create_tag(hub.repo, repo_type="dataset", tag=version, revision=commit)
    done = (
        f"Published {version} to {place}" if commit != remote.head else f"Tagged what {place} already had as {version}"
    )
    return [f"{done}: {hub.api.endpoint}/datasets/{hub.repo}/tree/{version}", summary, *notes]


def _look(hub: Hub) -> Remote | None:
    try:
        info = hub.api.dataset_info(hub.repo, timeout=60)
    except HfHubHTTPError as error:
        # Without a token, the Hub answers 401 for a repository that does not exist.
        if error.response.status_code == (404 if get_token() else 401):
            return None
        raise
    tags = hub.api.list_repo_refs(hub.repo, repo_type="dataset").tags
    versions = [tag.name for tag in tags if VERSION.fullmatch(tag.name)]
    return Remote(bool(info.private), info.sha, versions, _list_files(hub, info.sha))


def _list_files(hub: Hub, commit: str | None) -> dict[str, RepoFile]:
    tree = hub.api.list_repo_tree(hub.repo, repo_type="dataset", revision=commit, recursive=True)
    return {entry.path: entry for entry in tree if isinstance(entry, RepoFile)}


def _plan_commit(hub: Hub, remote: Remote, release: Release) -> tuple[list[str], list[str], list[str]]:
    """The files to upload, the files to remove, and remarks."""
    head = remote.head or ""
    published = hub.open_release(head) if MANIFEST in remote.files else None
    ours = {*published.manifest.files, MANIFEST} if published else set()
    names = [*release.manifest.files, MANIFEST]
    uploads = [name for name in names if not _is_same(remote.files.get(name), release.locate(name))]
    notes = []
    for name in sorted(remote.files.keys() & set(uploads)):
        if name == CARD and name in ours:
            if published and digest_path(hub.download(head, CARD)) != published.manifest.files[CARD]:
                notes.append(
                    f"{CARD} was edited on the Hub. Its history has the edit; only {CARD_TEXT} is kept in new versions."
                )
        # A repository made on the website comes with a card that has no text.
        elif name not in ours and (
            name != CARD or RepoCard.load(hub.download(head, CARD), ignore_metadata_errors=True).text.strip()
        ):
            advice = f"move its text into {CARD_TEXT}, then delete it there" if name == CARD else "move it"
            raise UserError(
                f"{hub.repo} has a {name} that imtihan did not publish; {advice}, or choose another repository."
            )
    return uploads, sorted((ours & remote.files.keys()) - set(names)), notes


def _is_same(remote: RepoFile | None, path: Path) -> bool:
    if remote is None or remote.size != path.stat().st_size:
        return False
    if remote.lfs:
        return remote.lfs.sha256 == digest_path(path)
    return remote.blob_id == hashlib.sha1(b"blob %d\0" % remote.size + path.read_bytes()).hexdigest()
