"""Hosting a plot and keeping one comment up to date on GitHub. PyGithub does the HTTP, the retries and the paging."""

from __future__ import annotations

import base64
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

if TYPE_CHECKING:
    import github.Repository
    from github.GitTree import GitTree
    from github.IssueComment import IssueComment

_ATTEMPTS = 4
_LONGEST_WAIT_S = 60
_TIMEOUT_S = 30


class GitHubError(Exception):
    """A request that failed for good."""

    def __init__(self, message: str, status: int = 0, is_rate_limit: bool = False) -> None:
        super().__init__(f"{status} {message}" if status else message)
        self.status = status  # 0 if there was no usable answer.
        self.is_rate_limit = is_rate_limit

    @property
    def is_forbidden(self) -> bool:
        """Whether the token lacks a permission. GitHub answers 404, too, where a token may not look."""
        return self.status in (403, 404) and not self.is_rate_limit

    @property
    def is_temporary(self) -> bool:
        return self.status == 0 or self.status >= 500


@dataclass(frozen=True)
class Repository:
    api_url: str
    server_url: str
    name: str  # owner/name
    token: str = field(repr=False)

    def host(self, branch: str, file: str, content: bytes) -> str:
        """Commits a file to a branch that shares no history with the code, and returns its lasting address."""
        from github import InputGitTreeElement

        with self._client() as client:
            repository = client.get_repo(self.name)
            blob = repository.create_git_blob(base64.b64encode(content).decode(), "base64")
            tree = repository.create_git_tree([InputGitTreeElement(file, mode="100644", type="blob", sha=blob.sha)])
            commit = _append_despite_races(repository, branch, tree, f"Add {file}")
        return f"{self.server_url}/{self.name}/blob/{commit}/{quote(file)}?raw=true"

    def keep_comment(self, number: int, marker: str, body: str) -> str:
        """Edits our comment that starts with `marker`, or writes the first. Returns its address."""
        login = self._login()
        text = f"{marker}\n{body}"
        for attempt in range(_ATTEMPTS - 1):
            if url := self._try_comment(number, marker, login, text, is_last=False):
                return url
            time.sleep(2**attempt)
        return self._try_comment(number, marker, login, text, is_last=True)

    def update_comment(self, number: int, marker: str, body: str) -> str | None:
        """Edits our comment that starts with `marker`, and returns its address. Without one, it does nothing."""
        login = self._login()
        with self._client() as client:
            comments = client.get_repo(self.name).get_issue(number).get_comments()
            if own := next((comment for comment in comments if _is_own(comment, marker, login)), None):
                own.edit(f"{marker}\n{body}")
            return own.html_url if own else None

    def _try_comment(self, number: int, marker: str, login: str | None, text: str, is_last: bool) -> str:
        """The comment's address, or "" if the comments must be read again before another try."""
        from github import UnknownObjectException

        with self._client() as client:
            comments = client.get_repo(self.name).get_issue(number).get_comments()
            if own := next((comment for comment in comments if _is_own(comment, marker, login)), None):
                try:
                    own.edit(text)
                except UnknownObjectException:  # It was deleted meanwhile.
                    if is_last:
                        raise
                    return ""
                return own.html_url
        try:
            with self._client(may_repeat=False) as client:
                return client.get_repo(self.name).get_issue(number).create_comment(text).html_url
        except GitHubError as error:  # It may have been written despite the error.
            if is_last or not error.is_temporary:
                raise
            return ""

    def _login(self) -> str | None:
        """The token's user. None for the token of a workflow or an app, which has none."""
        try:
            with self._client() as client:
                return client.get_user().login
        except GitHubError as error:
            if not error.is_forbidden:
                raise
            return None

    @contextmanager
    def _client(self, may_repeat: bool = True) -> Iterator[github.Github]:
        """A connection whose failures are GitHubErrors. Unless it `may_repeat`, it retries only what was refused."""
        import github
        import requests

        not_repeated: dict[str, Any] = {} if may_repeat else {"status_forcelist": [], "read": 0}
        retry = github.GithubRetry(
            total=_ATTEMPTS - 1,
            backoff_factor=1,
            max_rate_limit_wait=_LONGEST_WAIT_S,
            retry_after_max=_LONGEST_WAIT_S,
            allowed_methods=("GET", "POST", "PATCH"),
            raise_on_status=False,
            **not_repeated,
        )
        client = github.Github(
            base_url=self.api_url,
            auth=github.Auth.Token(self.token),
            user_agent="petbalance",
            timeout=_TIMEOUT_S,
            retry=retry,
            per_page=100,
            lazy=True,
            seconds_between_requests=None,  # A run makes about ten, far below any limit.
            seconds_between_writes=None,
        )
        try:
            with client:
                yield client
        except github.GithubException as error:
            message = error.data.get("message") if isinstance(error.data, dict) else None
            asks_to_wait = "retry-after" in map(str.lower, error.headers or {})
            is_rate_limit = asks_to_wait or isinstance(error, github.RateLimitExceededException)
            raise GitHubError(str(message or "with no message"), error.status, is_rate_limit) from None
        except (AssertionError, RuntimeError):  # How PyGithub refuses a link and a redirect to another place.
            raise GitHubError("an answer leads outside the API, where the token must not go") from None
        except (requests.RequestException, ValueError, github.BadAttributeException) as error:
            raise GitHubError(f"no usable answer from {self.api_url} ({error})") from None


def _append_despite_races(repository: github.Repository.Repository, branch: str, tree: GitTree, message: str) -> str:
    from github import GithubException

    for _ in range(_ATTEMPTS - 1):
        try:
            return _append(repository, branch, tree, message)
        except GithubException as error:
            if error.status not in (409, 422):  # Those two mean that another run moved the branch first.
                raise
    return _append(repository, branch, tree, message)


def _append(repository: github.Repository.Repository, branch: str, tree: GitTree, message: str) -> str:
    """Adds a commit that holds only this tree, and returns its id. The branch keeps the earlier commits alive."""
    from github import UnknownObjectException

    ref = repository.get_git_ref(f"heads/{branch}")
    try:
        head = ref.object.sha
    except UnknownObjectException:
        commit = repository.create_git_commit(message, tree, parents=[])
        repository.create_git_ref(f"refs/heads/{branch}", commit.sha)
    else:
        commit = repository.create_git_commit(message, tree, parents=[repository.get_git_commit(head)])
        ref.edit(commit.sha, force=False)
    return commit.sha


def _is_own(comment: IssueComment, marker: str, login: str | None) -> bool:
    """Whether we wrote a comment. Anyone can paste the marker, so its author counts too."""
    if not (comment.body or "").startswith(marker) or comment.user is None:  # None is a deleted account.
        return False
    return comment.user.login == login if login else comment.user.type == "Bot"
