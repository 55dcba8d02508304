"""The manual's examples run, each page in order in an empty folder, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import yaml
from helpers import read_document

from petbalance.runtime.skirmish_model import MOST_EVENTS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
GUIDES = ROOT / "docs/guides"
FENCE = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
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


def save_input(text):
    """It is saved under the name in its first comment."""
    path = Path(re.match(r"(?:--|#) (\S+)\n", text)[1])
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8")


def run_sh(text, cli):
    """Runs each line, and returns what petbalance printed."""
    printed = ""
    for line in text.replace("\\\n", "").splitlines():
        if line.startswith(INSTALLS):  # This test runs in what such a line has installed.
            line = line.rpartition("&& .venv/bin/")[2]
        if line.startswith("petbalance "):
            status, output, errors = cli(*shlex.split(line, comments=True)[1:])
            assert status == 0, f"{line}\n{errors}"
            printed += output
        elif not line.startswith("pytest"):
            subprocess.run(line, shell=True, check=True)
    return printed


def check_quoted(quoted, printed):
    """A page may shorten what a command printed, but each figure that it quotes must be there."""
    missing = set(NUMBER.findall(quoted)) - set(NUMBER.findall(printed))
    assert not missing, f"The page quotes {sorted(missing)}, but the command printed:\n{printed}"


def run_examples(markdown, cli):
    names = {}
    printed = ""
    for language, text in FENCE.findall(markdown):
        if language == "python":
            exec(text, names)
        elif language == "csv":
            Path("variants.csv").write_text(text, "utf-8")
            run_toml('sweep.variants = "variants.csv"', cli)
        elif language == "sh":
            printed = run_sh(text, cli)
        elif language == "output":
            check_quoted(text, printed)
        elif language == "toml":
            run_toml(text, cli)
        elif language in ("sql", "ini"):
            save_input(text)
        else:
            assert language in ("text", "yaml")
    plt.close("all")


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if FENCE.search(page.read_text("utf-8"))], ids=lambda p: p.stem
)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(GUIDES / "rex-log.txt", tmp_path)
    (tmp_path / ".gitconfig").write_text("[user]\nname = Reader\nemail = reader@example.com\n", "utf-8")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / ".gitconfig"))
    run_examples(page.read_text("utf-8"), cli)


@pytest.mark.parametrize("example", ["```sh\npetbalance run kat\n```", "```toml\npet.famly = 'cat'\n```"])
def test_a_broken_example_is_caught(example, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError, match="did you mean"):
        run_examples(example, cli)


def test_a_figure_that_the_command_does_not_print_is_caught(cli):
    example = "```sh\npetbalance list tuning claw.cost\n```\n```output\nclaw.cost  {}\n```"
    run_examples(example.format(25), cli)
    with pytest.raises(AssertionError, match="The page quotes"):
        run_examples(example.format(2.5), cli)


def links(page):
    """Where the page's links and pictures lead, but for those to the web."""
    return re.findall(r'(?:\]\(|<img src=")(?!https?:)([^)"]+)', FENCE.sub("", page.read_text("utf-8")))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CREDITS.md"], ids=lambda page: page.stem)
@pytest.mark.slow
def test_the_links_lead_somewhere(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    """The pages of keys are reached through their own list."""
    listed = {page.parent / link for page in (PAGES[0], ROOT / "docs/keys.md") for link in links(page)}
    assert [page.name for page in PAGES[1:] if page not in listed] == []


def test_every_picture_is_shown():
    shown = {(page.parent / link).resolve() for page in PAGES for link in links(page)}
    assert [path.name for path in (ROOT / "docs/images").iterdir() if path.resolve() not in shown] == []


def test_the_workflow_example_gives_the_action_inputs_that_it_has():
    (example,) = (
        text
        for language, text in FENCE.findall((GUIDES / "review-a-pull-request.md").read_text("utf-8"))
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
