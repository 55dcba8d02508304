"""The comment job: a stored comparison, put where reviewers see it, on a pull request and in the job summary."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from pydantic import Field

from ...reports.common.files import StorageError
from ...reports.comparison import markdown, storage
from ...reports.comparison.data import ComparisonData
from ...runtime.job import Context
from ...scenarios.game.database import GameData
from ...scenarios.inputs.errors import ScenarioError, needs_extra, shown
from ...scenarios.inputs.fields import Table, Whole, validated
from .github import GitHubError, Repository

BRANCH = "petbalance-plots"

_KEY = re.compile(r"[A-Za-z0-9]+([_.-][A-Za-z0-9]+)*")
_LONGEST_KEY = 60
_BAD_CREDENTIALS = 401
# GitHub Actions sets all but the token. None has a default, so a token goes nowhere that was not named.
_VARIABLES = {
    "GITHUB_API_URL": r"https://[!-~]+|http://(127\.0\.0\.1|localhost)(:\d+)?(/[!-~]*)?",
    "GITHUB_SERVER_URL": r"https?://[\w.:/-]+",
    "GITHUB_REPOSITORY": r"[\w.-]+/[\w.-]+",
    "GITHUB_TOKEN": r"[!-~]+",
}


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.comment`, and the environment variables to go by."""

    folder: str | os.PathLike[str]
    pull_request: int | None = None
    key: str = "compare"
    only_update: bool = False
    environment: Mapping[str, str] = field(repr=False)


class _Options(Table):
    pull_request: Annotated[Whole, Field(ge=1)] | None = None


def plan(request: Request, game: GameData) -> CommentJob:
    """A stored comparison needs nothing of the game, which is taken only to match every other job."""
    key = request.key
    if not isinstance(key, str) or len(key) > _LONGEST_KEY or not _KEY.fullmatch(key):
        raise ScenarioError("--key", f"should be a short name of letters, digits and hyphens, not {shown(key)}.")
    number = validated(_Options, {"pull_request": request.pull_request}).pull_request
    data_file = storage.FORMAT.data_file(request.folder)
    comparison = storage.read(data_file)
    summary = request.environment.get("GITHUB_STEP_SUMMARY")
    if number is None and not summary:
        raise ScenarioError("--pull-request", "is missing, and there is no job summary to write to; give its number.")
    return CommentJob(
        comparison=comparison,
        plot_file=data_file.with_name(storage.PLOT_FILE),
        pull_request=number,
        key=key,
        only_update=bool(request.only_update),
        summary_file=Path(summary) if summary else None,
        environment=request.environment,
    )


@dataclass(frozen=True)
class CommentJob:
    comparison: ComparisonData
    plot_file: Path
    pull_request: int | None
    key: str
    only_update: bool
    summary_file: Path | None
    environment: Mapping[str, str] = field(repr=False)

    claim = None

    def run(self, context: Context) -> str | None:
        """Does as much as the token allows, and returns the comment's address if one was posted.

        The job summary needs no token, so it is always written. So the token is checked here, and not in `plan`.
        """
        image = None
        try:
            if self.pull_request is None:
                return None
            repository = _repository(self.environment)
            context.report(0, 2, "uploads")
            if self.comparison.touches_pets or not self.only_update:
                image = self._host_plot(repository, context) if len(self.comparison.results) else None
            context.report(1, 2, "uploads")
            marker = f"<!-- petbalance:{self.key} -->"
            if self.only_update:
                return repository.update_comment(self.pull_request, marker, self._text(image))
            return repository.keep_comment(self.pull_request, marker, self._text(image))
        except GitHubError as error:
            context.on_remark(self._excuse(error))
            return None
        finally:
            if self.summary_file:
                _append_summary(self.summary_file, self._text(image))

    def _host_plot(self, repository: Repository, context: Context) -> str | None:
        """The plot's address, or None if it could not be hosted."""
        try:
            plot = self.plot_file.read_bytes()
        except OSError as error:
            problem = f"{self.plot_file} cannot be read ({error.strerror})."
            raise StorageError(f"{problem} Run the comparison again.") from None
        try:
            return repository.host(BRANCH, f"pull-{self.pull_request}-{self.key}.png", plot)
        except GitHubError as error:
            if error.status == _BAD_CREDENTIALS:
                raise
            cure = " It needs `contents: write`." if error.is_forbidden else ""
            context.on_remark(f"The plot could not be hosted ({error}).{cure}")
            return None

    def _excuse(self, error: GitHubError) -> str:
        """Says why there is no comment. Raises ScenarioError if the token is bad, or no job summary stands in."""
        if error.status == _BAD_CREDENTIALS:
            raise ScenarioError("GITHUB_TOKEN", f"was refused ({error}); supply a valid token.") from None
        cure = "It needs `pull-requests: write`, which forks do not get." if error.is_forbidden else "Try again later."
        problem = f"The comment could not be posted ({error}). {cure}"
        if not self.summary_file:
            raise ScenarioError("", problem) from None
        return f"{problem} See the job summary instead."

    def _text(self, image: str | None) -> str:
        """The comment. Within a workflow, it ends with a link to the run's artifacts."""
        text = markdown.comment(self.comparison, image)
        server = self.environment.get("GITHUB_SERVER_URL")
        repository = self.environment.get("GITHUB_REPOSITORY")
        run = self.environment.get("GITHUB_RUN_ID")
        if not (server and repository and run):
            return text
        held = "The full report is" if image or self.comparison.results.empty else "The plot and the full report are"
        return f"{text}\n{held} among [this run's artifacts]({server}/{repository}/actions/runs/{run}#artifacts).\n"


def _repository(environment: Mapping[str, str]) -> Repository:
    values = {}
    for name, pattern in _VARIABLES.items():
        value = environment.get(name, "").strip().rstrip("/")
        if not re.fullmatch(pattern, value, re.ASCII):
            raise ScenarioError(name, f"is {'not valid' if value else 'not set'}; set it as GitHub Actions does.")
        values[name] = value
    if find_spec("github") is None:
        raise ScenarioError("", f"Posting a comment {needs_extra('PyGithub', 'github')}")
    return Repository(
        api_url=values["GITHUB_API_URL"],
        server_url=values["GITHUB_SERVER_URL"],
        name=values["GITHUB_REPOSITORY"],
        token=values["GITHUB_TOKEN"],
    )


def _append_summary(path: Path, text: str) -> None:
    try:
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\n{text}")
    except OSError as error:
        raise StorageError(f"Cannot write the job summary {path}: {error.strerror}. Check its path.") from None
