"""Putting a stored comparison where reviewers see it: a pull request's comment, and the job summary."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from ...reports.common.files import StorageError
from ...reports.comparison import storage
from ...scenarios.inputs.errors import ScenarioError, shown
from .github import GitHubError, Repository

BRANCH = "petbalance-plots"

# GitHub Actions sets all but the token. None has a default, so a token goes nowhere that was not named.
_SETTINGS = {
    "GITHUB_API_URL": r"https://[!-~]+|http://(127\.0\.0\.1|localhost)(:\d+)?(/[!-~]*)?",
    "GITHUB_SERVER_URL": r"https?://[\w.:/-]+",
    "GITHUB_REPOSITORY": r"[\w.-]+/[\w.-]+",
    "GITHUB_TOKEN": r"[!-~]+",
}


def post(folder: Path, number: int | None, key: str, env: Mapping[str, str], say: Callable[[str], None]) -> None:
    """Does as much as the token allows. The job summary needs none, so it is always written."""
    if not re.fullmatch(r"[A-Za-z0-9]+([_.-][A-Za-z0-9]+)*", key) or len(key) > 60:
        raise ScenarioError("--key", f"should be a short name of letters, digits and hyphens, not {shown(key)}.")
    comparison, summary = storage.load(folder), env.get("GITHUB_STEP_SUMMARY")
    if number is None and not summary:
        raise ScenarioError("--pull-request", "is missing, and there is no job summary to write to; give its number.")
    image = None
    try:
        if number is not None:
            repository = _repository(env)
            image = _host(repository, f"pull-{number}-{key}.png", _plot(folder), say)
            body = comparison.to_markdown(image) + _footer(env, image)
            say(f"Posted {repository.keep_comment(number, f'<!-- petbalance:{key} -->', body)}")
    except GitHubError as error:
        if error.status == 401:
            raise ScenarioError("GITHUB_TOKEN", f"was refused ({error}); supply a valid token.") from None
        cure = "It needs `pull-requests: write`, which forks do not get." if error.forbidden else "Try again later."
        if not summary:
            raise ScenarioError("", f"The comment could not be posted ({error}). {cure}") from None
        say(f"The comment could not be posted ({error}). {cure} See the job summary instead.")
    finally:
        if summary:
            _append(Path(summary), comparison.to_markdown(image) + _footer(env, image))


def _repository(env: Mapping[str, str]) -> Repository:
    values = [env.get(name, "").strip().rstrip("/") for name in _SETTINGS]
    for (name, pattern), value in zip(_SETTINGS.items(), values, strict=True):
        if not re.fullmatch(pattern, value, re.ASCII):
            raise ScenarioError(name, f"is {'not valid' if value else 'not set'}; set it as GitHub Actions does.")
    return Repository(*values)


def _plot(folder: Path) -> bytes:
    path = (folder if folder.is_dir() else folder.parent) / storage.PLOT_FILE
    try:
        return path.read_bytes()
    except OSError as error:
        raise StorageError(f"{path} cannot be read ({error.strerror}). Run the comparison again.") from None


def _host(repository: Repository, file: str, plot: bytes, say: Callable[[str], None]) -> str | None:
    try:
        return repository.host(BRANCH, file, plot)
    except GitHubError as error:
        if error.status == 401:
            raise
        say(f"The plot could not be hosted ({error}).{' It needs `contents: write`.' if error.forbidden else ''}")
        return None


def _footer(env: Mapping[str, str], image: str | None) -> str:
    server, name, run = (env.get(f"GITHUB_{part}") for part in ("SERVER_URL", "REPOSITORY", "RUN_ID"))
    if not (server and name and run):
        return ""
    held = "The full report is" if image else "The plot and the full report are"
    return f"\n{held} among [this run's artifacts]({server}/{name}/actions/runs/{run}#artifacts).\n"


def _append(path: Path, text: str) -> None:
    try:
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\n{text}")
    except OSError as error:
        raise StorageError(f"Cannot write the job summary {path}: {error.strerror}. Check its path.") from None
