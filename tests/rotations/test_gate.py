"""The ability audit, the readiness gate, and who gets into a comparison."""

import json

import pytest
from helpers import GAME
from rotations.playing import BOLT, adept

from petbalance.api.rotations import gate, rotation
from petbalance.scenarios.game.class_catalog import stock_specs
from petbalance.scenarios.game.class_tables import stock_table

READY = ["warrior/protection", "priest/discipline", "hunter/marksmanship", "mage/fire", "rogue/assassination"]
FIRE = stock_table(GAME, "mage")["specs"]["fire"]["priority"]


def failures(result):
    return dict(result.checks.query("not passed")[["check", "problems"]].itertuples(index=False))


def specs_in(*arguments, **options):
    result = rotation(*arguments, timelines=1, overrides={"fight.length_s": 5}, **options)
    return set(result.specs["spec"]), " ".join(result.provenance.notes)


@pytest.mark.slow
def test_the_five_ready_specs_pass_in_every_bracket():
    result = gate()
    assert failures(result) == {} and result.passed
    assert set(result.checks["spec"]) == set(READY) and len(result.checks) == 5 * 5 * 6


@pytest.mark.parametrize(
    ("spec", "planted", "check", "words"),
    [
        ("mage/fire", {"talents": "-0055"}, "build", "61 talent points are unspent"),
        ("hunter/marksmanship", {"stats.ranged": None, "tuning.marksmanship.fights": "ranged"}, "setup", "no ranged"),
        ("mage/fire", {"priority": ["fireball", *FIRE]}, "actions", "Living Bomb: hidden behind Fireball"),
        ("mage/fire", {"tuning.counterspell.own.interrupt.chance_pct": 0}, "responses", "never interrupts"),
        ("warrior/protection", {"tuning.defensive_stance.threat_pct": -99}, "responses", "holds the boss for only"),
        ("mage/fire", {"policy.durable_s": 0}, "cooldowns", "Combustion is wasted"),
        ("mage/fire", {"tuning.fireball.when": "time_s < 9", "tuning.scorch.when": "time_s < 9"}, "idling", "idles"),
    ],
)
@pytest.mark.slow
def test_a_planted_defect_fails_its_check(spec, planted, check, words):
    assert words in failures(gate(spec, levels=[80], overrides=planted))[check]


@pytest.mark.slow
def test_a_failure_exits_1(cli):
    status, out, _ = cli("gate", "shaman/restoration", "--level", 80, "--json")
    found = json.loads(out)
    assert (status, found["passed"]) == (1, False)
    assert "exclude each other" in next(row["problems"] for row in found["checks"] if row["check"] == "actions")


@pytest.mark.parametrize(
    ("spec", "ability", "words"),
    [
        ("mage/arcane", "arcane_missiles", "hidden behind Arcane Blast"),
        ("warlock/destruction", "shadow_bolt", "hidden behind Incinerate"),
        ("paladin/retribution", "judgement_of_wisdom", "needs has(seal)"),
    ],
)
@pytest.mark.slow
def test_the_audit_reports_the_lists_own_defects(spec, ability, words):
    row = rotation(spec, timelines=1, audit=True).audit.set_index("ability").loc[ability]
    assert row["status"] == "rotation defect" and words in row["evidence"]


@pytest.mark.slow
def test_the_audit_sorts_each_ability_and_explains_each_idle_window():
    abilities = {
        "bolt": BOLT | {"resource": "energy", "cost": 60},
        "kick": {"use": "interrupt", "hit_table": "always", "cooldown_s": 10, "own": {"interrupt": {}}},
        "portal": {"use": "unsupported", "not_modelled": "travel"},
        "spare": BOLT | {"resource": "energy", "cost": 60},
    }
    result = rotation(adept(abilities, {"resource": "energy"}), timelines=1, audit=True)
    assert result.audit["status"].tolist() == ["in use", "conditional", "unsupported", "rotation defect"]
    (steady,) = result.idle.query("encounter == 'steady'").itertuples()
    assert steady.reason == "waiting for resources"
    assert (steady.share, steady.longest_s) == pytest.approx((1 - 1.5 * 51 / 300, 6 - 1.5), abs=0.02)


@pytest.mark.slow
def test_talents_that_are_not_modelled_are_listed(cli):
    assert "hot_streak" in rotation("mage/fire", timelines=1).to_dict()["unmodelled_talents"]
    assert "Hot Streak" in cli("rotation", "mage/fire", "--timelines", 1)[1]


@pytest.mark.slow
def test_comparisons_leave_out_needs_testing_unless_it_is_named():
    specs, notes = specs_in(matrix="ready")
    assert specs == set(READY) and "26 specializations" in notes
    assert specs_in(matrix=["frost mage", "druid/balance"])[0] == {"mage/frost", "druid/balance"}


@pytest.mark.slow
def test_beta_is_by_opt_in_and_ready_must_be_earned():
    marks = {"mage.frost.readiness": "beta", "rogue.combat.readiness": "ready", "mage.arcane.readiness": "ready"}
    marks |= {f"{spec.replace('/', '.')}.readiness": "needs_testing" for spec in READY}
    specs, notes = specs_in({"tuning": marks}, matrix="beta")
    assert specs == {"mage/frost", "rogue/combat"} and "mage/arcane is marked Ready and is left out" in notes
    assert specs_in({"tuning": {"mage.frost.readiness": "beta"}}, matrix="ready")[0] == set(READY)


@pytest.mark.slow
def test_all_31_specs_run_to_one_chart(cli, tmp_path):
    status, out, _ = cli("rotation", "--matrix", "all", "--timelines", 2, "--out", tmp_path, "--json")
    rows = json.loads(out)["specs"]
    assert (
        status == 0 and sorted(row["spec"] for row in rows) == sorted(map(str, stock_specs(GAME))) and len(rows) == 31
    )
    assert all(row["hps_mean" if row["role"] == "healer" else "total_dps_mean"] > 1000 for row in rows)
    assert {file.name for file in tmp_path.glob("[!.]*")} == {"specs.parquet", "specs.png", "report.html"}
