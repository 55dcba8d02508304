"""The little of GitHub's REST API that a comment with a picture needs."""

from __future__ import annotations

import base64
import http.client
import json
import re
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import Message
from typing import Any
from urllib.parse import quote

_ATTEMPTS = 4
_LONGEST_WAIT_S = 60
_TIMEOUT_S = 30
_MOST_PAGES = 100


class GitHubError(Exception):
    def __init__(self, status: int, message: str, wait_s: float | None = None) -> None:
        super().__init__(f"{status} {message}" if status else message)
        self.status = status  # 0 if there was no usable answer
        self.wait_s = wait_s  # set by a rate limit

    @property
    def forbidden(self) -> bool:
        """GitHub answers 404, too, where a token may not look."""
        return self.status in (403, 404) and self.wait_s is None

    @property
    def passing(self) -> bool:
        return self.status == 0 or self.status >= 500


@dataclass(frozen=True)
class Repository:
    api_url: str
    server_url: str
    name: str  # owner/name
    token: str = field(repr=False)

    def host(self, branch: str, file: str, content: bytes) -> str:
        """Commits a file to a branch that shares no history with the code, and returns its lasting address."""
        blob = self._call("POST", "git/blobs", {"content": base64.b64encode(content).decode(), "encoding": "base64"})
        entry = {"path": file, "mode": "100644", "type": "blob", "sha": blob["sha"]}
        tree = self._call("POST", "git/trees", {"tree": [entry]})["sha"]
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                commit = self._append(branch, tree, f"Add {file}")
                break
            except GitHubError as error:
                if error.status not in (409, 422) or not attempts_left:  # Those two: another run got there first.
                    raise
        return f"{self.server_url}/{self.name}/blob/{commit}/{quote(file)}?raw=true"

    def keep_comment(self, number: int, marker: str, body: str) -> str:
        """Edits our comment that starts with `marker`, or writes the first. Returns its address."""
        login, content = self._login(), {"body": f"{marker}\n{body}"}
        for attempt in range(_ATTEMPTS):
            own = next((found for found in self._comments(number) if _is_own(found, marker, login)), None)
            try:
                if own:
                    return str(self._call("PATCH", f"issues/comments/{own['id']}", content)["html_url"])
                return str(self._call("POST", f"issues/{number}/comments", content, repeatable=False)["html_url"])
            except GitHubError as error:
                # It may have been written despite the error, or deleted meanwhile, so look again.
                if not (error.status == 404 if own else error.passing) or attempt == _ATTEMPTS - 1:
                    raise
                time.sleep(2**attempt)
        raise AssertionError

    def _append(self, branch: str, tree: str, message: str) -> str:
        """Each commit holds one file. Addresses name the commit, which the branch keeps alive."""
        try:
            parents = [self._call("GET", f"git/ref/heads/{quote(branch)}")["object"]["sha"]]
        except GitHubError as error:
            if error.status != 404:
                raise
            parents = []
        commit = str(self._call("POST", "git/commits", {"message": message, "tree": tree, "parents": parents})["sha"])
        if parents:
            self._call("PATCH", f"git/refs/heads/{quote(branch)}", {"sha": commit, "force": False})
        else:
            self._call("POST", "git/refs", {"ref": f"refs/heads/{branch}", "sha": commit})
        return commit

    def _login(self) -> str | None:
        """None for the token of a workflow or an app, which has no user."""
        try:
            return str(self._request("GET", f"{self.api_url}/user")[0]["login"])
        except GitHubError as error:
            if not error.forbidden:
                raise
            return None

    def _comments(self, number: int) -> Iterator[dict[str, Any]]:
        url = f"{self.api_url}/repos/{self.name}/issues/{number}/comments?per_page=100"
        for _ in range(_MOST_PAGES):
            comments, headers = self._request("GET", url)
            yield from comments
            following = re.search(r'<([^>]+)>;\s*rel="next"', headers.get("Link", ""))
            if not following:
                return
            if not (url := following[1]).startswith(f"{self.api_url}/"):
                raise GitHubError(0, "the next page lies outside the API, where the token must not go")
        raise GitHubError(0, f"the pull request has more than {_MOST_PAGES} pages of comments")

    def _call(self, method: str, path: str, body: Any = None, repeatable: bool = True) -> Any:
        return self._request(method, f"{self.api_url}/repos/{self.name}/{path}", body, repeatable)[0]

    def _request(self, method: str, url: str, body: Any = None, repeatable: bool = True) -> tuple[Any, Message]:
        for attempt in range(_ATTEMPTS - 1):
            try:
                return self._send(method, url, body)
            except GitHubError as error:
                wait_s = 2**attempt if error.passing and repeatable else error.wait_s
                if wait_s is None or wait_s > _LONGEST_WAIT_S:
                    raise
                time.sleep(wait_s)
        return self._send(method, url, body)

    def _send(self, method: str, url: str, body: Any) -> tuple[Any, Message]:
        headers = {
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": "petbalance",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        request = urllib.request.Request(url, body and json.dumps(body).encode(), headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urllib.request.urlopen(request, timeout=_TIMEOUT_S) as response:
                return json.load(response), response.headers
        except urllib.error.HTTPError as error:
            with error:
                message = _message(error)
            raise GitHubError(error.code, message, _wait_s(error.code, error.headers, message)) from None
        except (OSError, http.client.HTTPException, json.JSONDecodeError) as error:
            raise GitHubError(0, f"no usable answer from {self.api_url} ({error})") from None


def _is_own(comment: dict[str, Any], marker: str, login: str | None) -> bool:
    """Anyone can paste the marker, so the author counts too. A deleted author is null."""
    author = comment.get("user") or {}
    ours = author.get("login") == login if login else author.get("type") == "Bot"
    return ours and (comment.get("body") or "").startswith(marker)


def _message(error: urllib.error.HTTPError) -> str:
    try:
        return str(json.load(error)["message"])
    except (OSError, ValueError, LookupError, TypeError, http.client.HTTPException):
        return str(error.reason)


def _wait_s(status: int, headers: Message, message: str) -> float | None:
    """How long a rate limit asks us to wait, by the rules that GitHub documents."""
    if status not in (403, 429):
        return None
    if (after := headers.get("Retry-After", "")).isdecimal():
        return int(after)
    if headers.get("X-RateLimit-Remaining") == "0" and (reset := headers.get("X-RateLimit-Reset", "")).isdecimal():
        return max(int(reset) - time.time(), 1)
    return 60 if status == 429 or "rate limit" in message.lower() else None
