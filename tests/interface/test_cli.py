import json
import subprocess
import sys

import pandas as pd
import pytest
from helpers import GAME, preset_names

import petbalance
from petbalance.cli import waiting
from petbalance.scenarios.arena.rows import tuned
from petbalance.scenarios.game.class_catalog import ClassCatalog
from petbalance.scenarios.game.class_tables import stock_table
from petbalance.scenarios.game.row_index import at_rank
from petbalance.scenarios.rotations.schema import RotationScenario


@pytest.mark.parametrize("preset", preset_names("run"))
@pytest.mark.slow
def test_every_preset_runs(cli, preset):
    status, out, _ = cli("run", preset, "--timelines", 100)
    assert status == 0
    assert f"{petbalance.simulate(preset, timelines=100).mean:,.0f}"[:2] in out
    assert "95% interval" in out


@pytest.mark.slow
def test_json_is_one_object_with_the_fixed_fields(cli, tmp_path):
    arguments = "--timelines", 50, "--seed", 9, "--set", "tuning.claw.ap_coefficient=0.08", "--out", tmp_path
    document = json.loads(cli("run", "cat", "--json", *arguments)[1])
    result = petbalance.simulate("cat", timelines=50, seed=9, overrides={"tuning.claw.ap_coefficient": 0.08})
    assert document["timelines"] == 50 and document["simulate_s"] > 0
    assert [document["pet_dps"][key] for key in ("mean", "stdev", "stderr")] == [
        result.mean,
        result.stdev,
        result.stderr,
    ]
    fixed = {"casts", "hits", "crits", "misses", "dodges", "ticks", "damage", "tick_damage"}
    assert all(fixed <= document["abilities"][name].keys() for name in ("melee", "claw", "rake"))


@pytest.mark.slow
def test_out_holds_all_that_is_needed_to_run_it_again(cli, tmp_path):
    assert cli("run", "wolf", "--timelines", 70, "--seed", 5, "--set", "pet.level=71", "--out", tmp_path)[0] == 0
    assert len(list(tmp_path.glob("*.png"))) == 6 and (tmp_path / "report.html").exists()
    again = petbalance.simulate(petbalance.load(tmp_path).provenance.scenario)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "timelines.parquet"), again.timelines)
    status, _, errors = cli("run", "cat", "--out", tmp_path)
    assert status == 2 and "--overwrite" in errors


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("run", "cat", "--set", "pet.family=kat"), "did you mean cat?"),
        (("run", "cat", "--set", "pet.family"), "KEY=VALUE"),
        (("run", "cat", "--timelines", 0), "timelines"),
        (("run", "cat", "--timelines", 3 * 10**9), "timelines"),
        (("trace", "cat", "--timeline", "best", "--timelines", 10**9), "at most"),
        (("run", "cat", "--threads", 0), "threads"),
        (("run", "cat", "--seed", -1), "seed"),
        (("trace", "cat", "--timeline", "last"), "best, worst or median"),
        (("explain", "cat", "--with", "kill_command=9"), "0 to 3"),
        (("families", "felguard"), "needs a hunter's scenario"),
        (("run", "cat", "--set", "claw.ap_coefficient=0.08"), "did you mean tuning.claw.ap_coefficient?"),
        (("run", "cat", "--set", "cat.level_80.health=1"), "did you mean tuning.cat.level_80.health?"),
        (("run", "cat", "--set", "ownr.hit_pct=8"), "did you mean owner?"),
        (("arena", "felhunter-vs-cat", "--set", "spell_lock.lockout_s=8"), "did you mean tuning.spell_lock.lockout_s?"),
        (("rotation", "mage/fire", "--set", "mage.fireball.max=2000"), "did you mean tuning.mage.fireball.max?"),
        (("rotation", "mage/fire", "--set", "fireball.max=2000"), "did you mean tuning.fireball.max?"),
        (("rotation", "mage/fire", "--set", "tuning.fireball.when=mana_pct>20"), "did you mean resource_pct?"),
        (("rotation", "warrior/arms", "--set", "tuning.rend.when=rage>20"), "did you mean resource?"),
        (("arena", "cat"), "`petbalance run`"),
        (("arena", "slice-and-dice"), "`petbalance rotation`"),
        (("list", "familys"), "did you mean families?"),
    ],
)
@pytest.mark.slow
def test_bad_input_exits_2(cli, arguments, expected):
    status, out, errors = cli(*arguments)
    assert (status, out) == (2, "")
    assert expected in errors


def test_trace_writes_a_log_and_a_chart(cli, tmp_path):
    status, out, _ = cli("trace", "cat", "--timeline", 7, "--out", tmp_path)
    assert status == 0 and "Rake" in out
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == ["timeline-7.log", "timeline-7.png"]


def test_explain_prints_a_ledger(cli):
    assert "× 1.4" in cli("explain", "cat", "claw", "--with", "Kill Command=2")[1]


def test_every_listed_tuning_key_is_accepted_and_changes_nothing_at_its_own_value(cli):
    listed = json.loads(cli("list", "--json")[1])
    assert {"presets", "families", "abilities", "auras", "tuning"} <= listed.keys()
    tuning = {row["name"]: row["value"] for row in listed["tuning"]}
    assert tuning["claw.ap_coefficient"] == 0.07
    tuned = petbalance.simulate("cat", timelines=10, overrides={"tuning": tuning})
    assert tuned.mean == petbalance.simulate("cat", timelines=10).mean
    assert "furious_howl, bite" in cli("list", "families", "wolf")[1]


@pytest.mark.slow
def test_list_has_specs_and_the_keys_of_arenas_and_rotations(cli):
    assert "spell_lock.lockout_s" in cli("list", "tuning", "spell_lock")[1]
    shown = cli("list", "tuning", "fireball")[1]
    assert "mage.fireball.max" in shown and "(none)" not in shown
    assert "(none)" in cli("list", "tuning", "nothing_has_this_name")[1]
    listed = json.loads(cli("list", "--json")[1])
    assert len(listed["specs"]) == 31 and listed["policy"] and "rotation_tuning" not in listed


@pytest.mark.slow
def test_each_listed_arena_and_rotation_key_tunes_the_number_shown(cli):
    listed = json.loads(cli("list", "tuning", "--json")[1])
    arena, rotation = ({row["name"]: row["value"] for row in listed[f"{k}_tuning"]} for k in ("arena", "rotation"))
    assert tuned(arena)[1] == arena
    assert len(rotation) == len(listed["rotation_tuning"])
    book = ClassCatalog(GAME, RotationScenario(spec="mage/fire", tuning=rotation).class_changes())
    stated_elsewhere = ("class_rules.", "mage.image_", "mage.guardians.mirror_image.")
    assert all(key.startswith(stated_elsewhere) for key in book.spell_tuning)
    for table, raw in book.own.items():
        assert _bare(at_rank(raw, 99)) == _bare(at_rank(stock_table(GAME, table), 99))


def _bare(row):
    """An effect that has only a value may be written as that value."""
    if not isinstance(row, dict):
        return row
    return row["value"] if list(row) == ["value"] else {key: _bare(value) for key, value in row.items()}


def test_the_compile_notice_names_each_kernel_once(capsys):
    from numba.core import event

    from petbalance.kernels.skirmish import loop as skirmish
    from petbalance.kernels.timeline import loop as timeline

    with waiting.compile_notice():
        for kernel in (timeline.run_timelines, timeline.run_timelines, skirmish.run_matches):
            event.start_event("numba:compile", {"dispatcher": kernel})
    first, second = capsys.readouterr().err.splitlines()
    assert "pet scenarios" in first and "arena matches and rotations" in second


def test_a_long_run_shows_progress_on_standard_error(cli, monkeypatch):
    monkeypatch.setattr("petbalance.runtime.progress._PATIENCE_S", 0)
    _, out, errors = cli("run", "cat", "--json")
    assert "of 10,000 timelines" in errors and json.loads(out)


@pytest.mark.slow
def test_help_and_bad_input_load_no_heavy_library():
    script = (
        "import sys, petbalance.cli, petbalance.jobs.run as run, petbalance.scenarios.game.database as game;"
        "run.plan(run.Request(scenario='cat'), game.bundled()).claim;"
        "print([name for name in ('numba', 'pandas', 'matplotlib') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.slow
def test_a_run_that_is_only_printed_loads_no_pandas():
    script = (
        "import sys, petbalance; result = petbalance.simulate('hunter-bm', timelines=10); str(result);"
        "result.to_dict(); print('pandas' in sys.modules, result.abilities.index.name, 'pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "ability", "True"]


@pytest.mark.slow
def test_families_ranks_all_32(cli, tmp_path):
    document = json.loads(
        cli("families", "bm-raid", "--timelines", 200, "--estimator", "plain", "--json", "--out", tmp_path)[1]
    )
    values = {row["name"]: row["value"] for row in document["results"]}
    assert len(values) == 32 and list(values.values()) == sorted(values.values(), reverse=True)
    assert values["cat"] == petbalance.simulate("bm-raid", timelines=200).mean
    assert {row["detail"][-9:] for row in document["results"]} == {"20 points"}
    assert sorted(path.suffix for path in tmp_path.glob("[!.]*")) == [".html", ".json", ".png"]
    assert cli("families", "cat", "--timelines", 9, "--out", tmp_path)[0] == 2


@pytest.mark.slow
def test_rules_weighs_each_switch_that_matters(cli):
    worth = {
        row["name"]: row["value"]
        for row in json.loads(cli("rules", "cat", "--timelines", 300, "--estimator", "plain", "--json")[1])["results"]
    }
    base, moved = (
        petbalance.simulate("cat", timelines=300, overrides=change).mean
        for change in ({}, {"switches.happiness_scope": "classic"})
    )
    assert worth["happiness_scope: classic"] == pytest.approx(moved - base)
    assert not any(name.startswith("cobra_reflexes") for name in worth)
    assert "all rules: classic" in cli("rules", "cat", "--timelines", 30)[1]


def test_pet_shows_training_and_stealth(cli):
    pets = json.loads(cli("pet", "solo-pulls", "--observer-level", 83, "--set", "pet.level=61", "--json")[1])["pets"]
    assert (pets[0]["talent_points"], pets[0]["ranks"]["bite"], pets[0]["next_ranks_at_level"]["bite"]) == (11, 8, 64)
    assert pets[1]["seen_from_the_front_within_yd"] == 13.5
    assert "Whiskers" in cli("pet", "solo-pulls")[1]


def test_a_scenario_of_another_kind_names_its_command(cli):
    status, _, errors = cli("run", "felhunter-vs-mage")
    assert (status, "petbalance arena" in errors) == (2, True)


@pytest.mark.slow
def test_load_asks_which_of_two_results_is_meant(tmp_path):
    result = petbalance.simulate("cat", timelines=8)
    result.save(tmp_path)
    petbalance.compare("cat", timelines=8).save(tmp_path, overwrite=True)
    with pytest.raises(petbalance.StorageError, match="Name the one"):
        petbalance.load(tmp_path)
    assert petbalance.load(tmp_path / "timelines.parquet").mean == result.mean
