"""The manual's examples run, each page in order in an empty folder, and its links lead somewhere."""

import re
import shlex
import subprocess
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import yaml
from helpers import read_document

from petbalance.runtime.skirmish_model import MOST_EVENTS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
INSTALLS = "python3 -m venv .venv && "


def run_toml(text, cli):
    """It is saved under the name in its first comment, if any, and given to the command that takes its kind."""
    named = re.match(r"# (\S+\.toml)\n", text)
    path = Path(named[1] if named else "example.toml")
    path.write_text(text, "utf-8")
    document = read_document(path)
    if "sweep" in document.data:
        run_sh(f"petbalance sweep {path} --dry-run", cli)
    else:
        run_sh(f"petbalance {document.command} {path} --set timelines=8", cli)


def run_sh(text, cli):
    for line in text.replace("\\\n", "").splitlines():
        if line.startswith(INSTALLS):  # This test runs in what such a line has installed.
            line = line.rpartition("&& .venv/bin/")[2]
        if line.startswith("petbalance "):
            status, _, errors = cli(*shlex.split(line, comments=True)[1:])
            assert status == 0, f"{line}\n{errors}"
        elif not line.startswith("pytest"):
            subprocess.run(line, shell=True, check=True)


def run_examples(markdown, cli):
    names = {}
    for language, text in FENCE.findall(markdown):
        if language == "python":
            exec(text, names)
        elif language == "csv":
            Path("variants.csv").write_text(text, "utf-8")
            run_toml('sweep.variants = "variants.csv"', cli)
        elif language not in ("text", "yaml"):
            {"sh": run_sh, "toml": run_toml}[language](text, cli)
    plt.close("all")


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if FENCE.search(page.read_text("utf-8"))], ids=lambda p: p.stem
)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page.read_text("utf-8"), cli)


@pytest.mark.parametrize("example", ["```sh\npetbalance run kat\n```", "```toml\npet.famly = 'cat'\n```"])
def test_a_broken_example_is_caught(example, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError, match="did you mean"):
        run_examples(example, cli)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CREDITS.md"], ids=lambda page: page.stem)
def test_the_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", FENCE.sub("", page.read_text("utf-8"))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_workflow_example_gives_the_action_inputs_that_it_has():
    (example,) = (
        text
        for language, text in FENCE.findall((ROOT / "docs/pull-requests.md").read_text("utf-8"))
        if language == "yaml"
    )
    given = yaml.safe_load(example)["jobs"]["compare"]["steps"][-1]["with"]
    assert given.keys() <= yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))["inputs"].keys()


def test_the_documented_limit_of_a_log_is_the_real_one():
    assert f"{MOST_EVENTS:,} events" in (ROOT / "docs/limits.md").read_text("utf-8")


def test_ci_runs_the_readmes_test_command():
    lines = PAGES[0].read_text("utf-8").splitlines()
    (command,) = (line for line in lines if line.startswith(INSTALLS) and "pytest" in line)
    assert command in (ROOT / ".ci/run").read_text("utf-8")
