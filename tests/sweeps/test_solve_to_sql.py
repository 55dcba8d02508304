"""The SQL that `solve` writes is read back as a patch, and must give the very fights that its tuning gives."""

import lzma
import struct
from pathlib import Path

import pytest

import petbalance
from petbalance.jobs.game import load_game
from petbalance.scenarios.game.documents import read_scenario
from petbalance.scenarios.importers.server.writing import as_sql
from petbalance.scenarios.importers.world.columns import FLOATS, LAYOUTS, NAME
from petbalance.scenarios.importers.world.stock import stock_rows

pytest.importorskip("sqlglot")

CLIENTS_FILE = Path(__file__).parents[3] / "shared/reference/server/dbc/Spell.dbc.xz"
DESCRIPTION = 170
TUNING = {
    "tuning.rake.base_amounts": "*1.4",
    "tuning.rake.coefficients": "*0.5",
    "tuning.rake.cost": 15,
    "tuning.rake.cooldown_s": 8,
    "tuning.furious_howl.base_amounts": "*0.4",
    "tuning.cat.physical_damage_pct": -3,
    "tuning.hunter_pet.level_80.strength": "*2",
}


def own_spell_file():
    """A Spell.dbc of the bundled stock records, whose descriptions need escaping."""
    strings = b"\0It's a \\ and a\r\nbreak\0"
    records = []
    for row in stock_rows().table("Spell.dbc").values():
        values = [0 if column == NAME else row.get(column, 0) for column in LAYOUTS["spell_dbc"]]
        values[DESCRIPTION] = 1
        records.append(
            struct.pack("<" + "".join("f" if each in FLOATS else "i" for each in LAYOUTS["spell_dbc"]), *values)
        )
    return struct.pack("<4s4I", b"WDBC", len(records), 234, 936, len(strings)) + b"".join(records) + strings


def written(tuning, server=None, scenario="cat"):
    return as_sql(tuning, read_scenario(scenario, load_game(server, None)))


@pytest.mark.slow
@pytest.mark.parametrize("whose", ["own", "client's"])
def test_whole_spell_rows_give_the_fights_of_the_tuning(whose, tmp_path):
    if whose != "own" and not CLIENTS_FILE.exists():
        pytest.skip("The client's Spell.dbc is not beside this checkout.")
    spells = tmp_path / "Spell.dbc"
    spells.write_bytes(own_spell_file() if whose == "own" else lzma.decompress(CLIENTS_FILE.read_bytes()))
    sql = written(TUNING, spells)
    assert sql.left == []
    (tmp_path / "patch.sql").write_text(sql.text, "utf-8")
    grid = {"pet.family": ["cat", "wolf", "turtle"], "pet.level": [20, 80]}

    def means(**changes):
        return petbalance.sweep("cat", grid=grid, timelines=8, server=spells, **changes).cells["pet_dps_mean"].tolist()

    assert means(patch=tmp_path / "patch.sql") == pytest.approx(means(overrides=TUNING), rel=1e-6)
    assert means(overrides=TUNING) != pytest.approx(means(), rel=1e-3)


def test_without_spell_dbc_it_writes_the_rest_and_says_what_is_left():
    sql = written(TUNING | {"target.armor": 0})
    assert "(59886, 0.01495, 0.01495, 0.00875, 0.00875, 'Pet - Rake rank 6')" in sql.text
    assert "UPDATE `pet_levelstats` SET `str` = " in sql.text
    assert "INTO `spell_dbc`" not in sql.text
    assert [line.partition(".")[0] for line in sql.left] == ["rake", "furious_howl", "cat", "target"]
    assert all("Spell.dbc with --server" in line for line in sql.left[:3])


@pytest.mark.parametrize(
    ("scenario", "tuning", "reason"),
    [
        ({}, {"tuning.cat.level_80.strength": 1}, "use hunter_pet.level_80.strength"),
        ({}, {"tuning.hunter_pet.level_80.weapon_max": 500}, "does not read it"),
        ({}, {"tuning.greater_fire_elemental.level_80.weapon_max": 500}, "does not read it"),
        ({"tuning": {"claw.ap_coefficient": 0.2}}, {"tuning.claw.coefficients": "*1"}, None),
        ({"tuning": {"claw.ap_coefficient": 0.2}}, {"tuning.claw.ap_coefficient": 0.1}, "0.07 on the server"),
        ({"abilities": {"maul": {"like": "rake"}}}, {"tuning.maul.coefficients": "*2"}, "no spell_id of its own"),
    ],
)
def test_what_would_make_another_change_on_the_server_is_left(scenario, tuning, reason):
    sql = written(tuning, scenario=scenario)
    assert sql.is_empty
    assert reason in sql.left[0] if reason else not sql.left


@pytest.mark.slow
def test_the_command_writes_the_patch_of_a_sweep_and_names_the_rest(cli, tmp_path):
    arguments = "--families", "cat,wolf,sporebat", "--spread", 8, "--set", "sweep.grid.gear=raid", "--timelines", 128
    status, _, errors = cli("solve", "levels", *arguments, "--set", "fight.length_s=60", "--sql", tmp_path / "a.sql")
    assert status == 0
    assert "Spore Cloud rank 6" in (tmp_path / "a.sql").read_text()
    assert ("Left out of" in errors) == ("-- Left out: " in (tmp_path / "a.sql").read_text())


@pytest.mark.parametrize(("knob", "is_partial"), [("cat.physical_damage_pct", True), ("rake.coefficients", False)])
def test_the_verdict_says_when_the_sql_holds_less_than_the_answer(cli, tmp_path, knob, is_partial):
    goal = 1.01 * petbalance.simulate("cat", overrides={"fight.length_s": 20}, timelines=4000).mean
    arguments = "--goal", goal, "--set", "fight.length_s=20", "--set", "sweep.grid.pet.level=80", "--timelines", 256
    status, output, errors = cli("solve", "cat", "--knob", knob, *arguments, "--sql", tmp_path / "a.sql")
    assert status == 0
    assert ("The SQL alone is not known to meet the goal" in " ".join(output.split())) == is_partial
    assert ("a.sql alone is not known" in errors) == is_partial
    assert ("-- Left out: cat.physical" in (tmp_path / "a.sql").read_text()) == is_partial
