"""Runs the shell steps of action.yml as a runner would, short of installing and uploading."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
CAT = '[pet]\nfamily = "cat"\n'
STRENGTH = "UPDATE pet_levelstats SET str = {} WHERE creature_entry = 1 AND level = 80"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the action runs on Linux and macOS")


@pytest.fixture
def action(repo, github, tmp_path):
    launcher = tmp_path / "runner temp/petbalance-venv/bin/petbalance"
    launcher.parent.mkdir(parents=True)
    launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m petbalance "$@"\n')
    launcher.chmod(0o755)

    def run(base, event=None, name="pull_request", sha=None, **inputs):
        """Gives the last exit status and the outputs, from a clone as shallow as actions/checkout makes it."""
        clone, outputs = tmp_path / "clone", tmp_path / "outputs"
        (tmp_path / "event.json").write_text(json.dumps(event or {}))
        repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(clone))
        values = {f"inputs.{key}": inputs.get(key, spec["default"]) for key, spec in ACTION["inputs"].items()} | {
            "inputs.token": github.environment["GITHUB_TOKEN"],
            "github.event.pull_request.base.sha || github.event.before": base,
            "github.event.pull_request.number": "7",
        }
        runner = {
            "RUNNER_TEMP": str(launcher.parents[2]),
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
            "GITHUB_SHA": sha or repo.git("rev-parse", "HEAD"),
            "GITHUB_OUTPUT": str(outputs),
        }
        given, status = {}, 0
        for step in ACTION["runs"]["steps"][2:]:
            condition = re.fullmatch(r"steps\.compare\.outputs\.(\w+) (==|!=) '(\w*)'", step.get("if", ""))
            if (
                status
                or "run" not in step
                or (condition and (given.get(condition[1], "") == condition[3]) != (condition[2] == "=="))
            ):
                continue
            values |= {f"steps.compare.outputs.{name}": value for name, value in given.items()}
            env = {name: values[value.strip("${ }")] for name, value in step.get("env", {}).items()}
            status = subprocess.run(
                ["bash", "-eo", "pipefail", "-c", step["run"]], cwd=clone, env=os.environ | runner | env
            ).returncode
            given = dict(line.split("=", 1) for line in outputs.read_text().splitlines()) if outputs.exists() else {}
        return status, given

    return run


@pytest.mark.slow
def test_a_failed_gate_still_gets_its_comment_and_plot(action, repo, github):
    stale = repo.commit({"my pets/cat.toml": CAT + "level = 70"})
    repo.commit({"my pets/cat.toml": CAT})
    repo.commit({"my pets/cat.toml": CAT + '[tuning]\n"claw.ap_coefficient" = 0.3'})
    status, outputs = action(stale, scenarios="my pets", timelines="50", **{"fail-on": "lower, higher"})
    (comment,) = github.comments
    assert status == 1 and outputs["changed"] == "true"
    assert "Gate higher failed" in comment["body"] and "pet.level" not in comment["body"]
    assert github.image_in(comment["body"]) == Path(outputs["folder"], "comparison.png").read_bytes()


@pytest.mark.slow
def test_the_patches_that_a_pull_request_adds_are_applied_in_order(action, repo, github):
    base = repo.commit({"sql/0.sql": STRENGTH.format(200)})
    repo.commit(
        {"sql/1 a.sql": STRENGTH.format(300), "sql/2.sql": "\ufeff" + STRENGTH.format("str + 31"), "sql/x.md": "?"}
    )
    status, outputs = action(base, patches="sql", timelines="50", **{"fail-on": "not-understood"})
    assert status == 0 and "`200 → 331`" in github.comments[0]["body"]
    statements = json.loads(Path(outputs["folder"], "results.json").read_text())["statements"]
    assert [statement["status"] for statement in statements] == ["applied", "applied"]


@pytest.mark.slow
def test_a_sweep_gets_its_spread_and_its_gate(action, repo, github):
    sweep = '[sweep]\ngrid = { "pet.family" = ["cat", "wolf"], "pet.level" = [20, 80] }'
    base = repo.commit({"levels.toml": sweep})
    repo.commit({"tuning.toml": '[tuning]\n"wolf.physical_damage_pct" = 50'})
    status, outputs = action(base, scenarios="levels.toml", patches="tuning.toml", timelines="50", spread="20")
    (comment,) = github.comments
    assert status == 1 and "beyond 20% at 2 of 2 points" in comment["body"]
    assert github.image_in(comment["body"]) == Path(outputs["folder"], "comparison.png").read_bytes()


@pytest.mark.slow
def test_a_pull_request_that_changes_only_loot_gets_no_comment(action, repo, github):
    base = repo.commit({})
    repo.commit({"README.md": "Hello", "sql/loot.sql": "DELETE FROM creature_loot_template WHERE Entry = 17252;"})
    assert action(base, patches="sql") == (0, {"changed": "false"}) and not github.requests


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pull_request", "pull_request_target"])
def test_only_the_pull_requests_own_files_are_judged(action, repo, github, name):
    """The base has moved a pending file since the branch began. Either the head or the base is checked out."""
    repo.git("config", "uploadpack.allowAnySHA1InWant", "true")
    fork = repo.commit({"sql/pending/theirs.sql": STRENGTH.format(250)})
    head = repo.commit({"sql/pending/ours.sql": "DELETE FROM spell_script_names WHERE spell_id = 34902;"})
    repo.git("checkout", "-q", "-b", "trunk", fork)
    repo.git("mv", "sql/pending/theirs.sql", "sql/released.sql")
    base = repo.commit({})
    if name == "pull_request":
        repo.git("checkout", "-q", "-")
    status, outputs = action(base, {"pull_request": {"head": {"sha": head}}}, name, sha="0" * 40, patches="sql/pending")
    (statement,) = json.loads(Path(outputs["folder"], "results.json").read_text())["statements"]
    assert (status, statement["file"]) == (0, "ours.sql") and "### Not priced" in github.comments[0]["body"]


def test_an_event_without_its_head_is_refused(action, repo, github):
    assert action(repo.commit({}), name="pull_request_target", patches="sql") == (2, {})


@pytest.mark.slow
def test_bad_input_fails_the_job(action, repo, github):
    base = repo.commit({"cat.toml": CAT})
    repo.commit({"cat.toml": CAT + "level = 99"})
    assert action(base, scenarios="cat.toml") == (2, {}) and not github.requests


def test_the_extras_that_it_needs_are_installed():
    assert ".[github,sql]" in ACTION["runs"]["steps"][1]["run"]


def test_no_input_is_pasted_into_a_script():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
