"""No command loses a user's files or obeys a user's names, and each refuses before it works."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

import petbalance
from petbalance.reports.common.overwrite import RECEIPT_FILE
from petbalance.reports.common.pictures import Picture
from petbalance.runtime import engine
from petbalance.runtime.skirmish_model import Skirmish

pytestmark = pytest.mark.slow  # They run every command, most of them twice.

NAME = "<i>é [red]x[/nope] $\\nope{$ ../up \x1b[2J\u202e"
CAT = {"name": NAME, "fight": {"length_s": 20}, "pet": {"family": "cat", "level": 20, "name": NAME}}
DUEL = "[red]duel $é$.json"  # An arena config is named by its file.
FILES = {
    DUEL: {"team1": ["Mage"], "team2": ["Warlock"]},
    "chat é.json": CAT,
    "grid é.json": CAT | {"sweep": {"timelines": 30, "grid": {"pet.family": ["cat", "wolf"]}}},
    "mage é.json": {"name": NAME, "spec": "mage/fire", "fight": {"length_s": 20}},
}
FEW = "--timelines", 30
COMMANDS = {
    "run": ("chat é.json", *FEW),
    "trace": ("chat é.json", "--timeline", "best", *FEW),
    "families": ("chat é.json", *FEW),
    "rules": ("chat é.json", *FEW),
    "sweep": ("grid é.json",),
    "weights": ("chat é.json", "--stat", "target.armor", *FEW),
    "sensitivity": ("chat é.json", "--range", "target.armor=0:900", "--range", "owner.hit_pct=0:8", "--samples", 16),
    "solve": ("chat é.json", "--knob", "claw.ap_coefficient", "--goal", 30, "--tolerance", 1000, *FEW),
    "talents": ("chat é.json", *FEW),
    "compare": ("chat é.json", "--set", "pet.level=21", *FEW),
    "arena": (DUEL, "--matches", 2),
    "rotation": ("mage é.json", "--timelines", 2),
    "gate": ("mage/fire", "--level", 15),
}
OUT = Path("résultats d'été")


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, document in FILES.items():
        Path(name).write_text(json.dumps(document))
    monkeypatch.setattr(Picture, "png", lambda self: b"")  # Drawing is tested with the charts.


@pytest.fixture
def run(cli):
    return lambda command, *more: cli(command, *COMMANDS[command], "--out", OUT, *more)


def forbid_work(monkeypatch):
    def fail(*_, **__):
        pytest.fail("it simulated before refusing")

    monkeypatch.setattr(engine, "batches", fail)
    monkeypatch.setattr(Skirmish, "batch", fail)


def snapshot():
    return {path: path.read_bytes() for path in OUT.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", COMMANDS)
def test_names_stay_text_and_another_result_is_refused_beforehand(run, command, monkeypatch):
    status, out, errors = run(command)
    assert status == 0, errors
    assert Path(re.search("^Wrote (.*)", errors, re.M)[1]).parent == OUT
    pages = "".join(path.read_text("utf-8") for path in OUT.glob("*.html"))
    assert not re.search("[\x1b\u202e]", out + errors + pages) and "<i>" not in pages
    assert command in ("gate", "compare") or "[red]" in out
    before = snapshot()
    forbid_work(monkeypatch)
    status, out, errors = run(command, "--seed", 2)
    assert (status, out) == (2, "") and "seed" in errors and "--overwrite" in errors
    assert snapshot() == before


@pytest.mark.parametrize("command", [name for name in COMMANDS if name not in ("run", "trace")])
def test_another_commands_folder_is_refused_beforehand(run, command, monkeypatch):
    run("run")
    forbid_work(monkeypatch)
    status, out, errors = run(command)
    assert (status, out) == (2, "") and "--overwrite" in errors


@pytest.mark.parametrize("command", ["run", "sweep"])
def test_a_repeat_keeps_the_page_that_another_command_put_there(run, cli, command):
    assert run(command)[0] == run(command)[0] == run("weights", "--overwrite")[0] == run("weights")[0] == 0
    assert "holds a result of `petbalance weights`" in run(command)[2]
    assert cli("report", OUT)[0] == 2
    assert "Stat weights" in (OUT / "report.html").read_text("utf-8")


def test_an_edited_file_is_kept(run):
    run("solve")
    (OUT / "tuning.toml").write_text("# mine")
    assert "tuning.toml has been changed" in run("solve")[2]
    assert (OUT / "tuning.toml").read_text() == "# mine"


@pytest.mark.parametrize("receipt", ["", "[]", '{"files": {"report.html": {"command": "run", "identity": 1}}}'])
def test_a_damaged_receipt_vouches_for_nothing(run, receipt):
    run("run")
    (OUT / RECEIPT_FILE).write_text(receipt)
    assert [run("run", *more)[0] for more in ((), ("--overwrite",), ())] == [2, 0, 0]


def test_sql_and_check_are_refused_beforehand(cli, monkeypatch):
    forbid_work(monkeypatch)
    Path("mine.sql").write_text("-- mine")
    assert "mine.sql already exists" in cli("solve", *COMMANDS["solve"], "--sql", "mine.sql")[2]
    assert "cannot be written as SQL" in cli("solve", "cat", "--knob", "target.armor", "--goal", 9, "--sql", "a.sql")[2]
    Path("flat.toml").write_text('[sweep.grid]\n"target.armor" = [0, 1]')
    assert "needs a balance band" in cli("sweep", "flat.toml", "--out", OUT, "--check")[2]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("command", ["compare", "baseline", "solve"])
def test_a_file_name_need_not_be_utf8(cli, command):
    name = os.fsdecode(b"caf\xe9.toml")
    Path(name).write_text('pet = { family = "cat" }')
    status, out, _ = cli(command, name, *COMMANDS.get(command, (name, *FEW))[1:], "--out", OUT, "--json")
    assert (status, json.loads(out)["results"][0]["scenario"]) == (0, "caf\ufffd")


def test_a_stored_hunter_compares_with_its_scenario():
    stored = petbalance.simulate("hunter-bm", timelines=30)
    (row,) = petbalance.compare(stored).results.to_dict("records")
    assert (row["metric"], row["verdict"], row["base"]) == ("total_dps", "identical", stored.moments("total_dps").mean)
