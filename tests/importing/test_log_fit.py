"""What a log says alone: its fights, a drafted scenario, the owner's power, and the chart."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from helpers import GAME

import petbalance
from petbalance.jobs.log_audit import figures, log_check
from petbalance.jobs.log_audit.hit_model import HitModel
from petbalance.jobs.log_audit.power_fit import fit_power
from petbalance.reports.common.checksums import with_checksum
from petbalance.scenarios.game.catalog import Catalog
from petbalance.scenarios.game.documents import read_scenario
from petbalance.scenarios.importers.logs.pets import read_log
from petbalance.scenarios.inputs.errors import ScenarioError
from petbalance.scenarios.pets.setup import resolve

REAL = Path(__file__).resolve().parents[3] / "shared" / "reference" / "combat_logs"
PET, DUMMY = '0xF140000007000001,"Rex",0x1111', '0xF130007993000001,"Dummy",0xa28'
HUNTER = '0x0000000000000001,"Anna",0x511'
POWER = 4200
WOLF = {"fight": {"length_s": 400}, "owner": {"ranged_attack_power": POWER, "hit_pct": 8}, "pet": {"family": "wolf"}}


def line(time_s, event):
    return f"4/14 {12 + time_s // 3600:02.0f}:{time_s // 60 % 60:02.0f}:{time_s % 60:06.3f}  {event}"


def swing(time_s, source=PET, damage=300):
    return line(time_s, f"SWING_DAMAGE,{source},{DUMMY},{damage},0,1,0,0,0,nil,nil,nil")


def aura(time_s, target, spell, event="APPLIED", tail=""):
    return line(time_s, f"SPELL_AURA_{event},{HUNTER},{target},{spell},0x1,BUFF{tail}")


def fought(scenario, seed=1, source=PET, **overrides):
    """One simulated fight, auras and all, as a 3.3.5a client would log it."""
    setup = resolve(read_scenario(scenario, GAME), overrides)
    loadout = setup.pet.loadout
    timed = loadout.auras.timed | loadout.target_auras.timed
    lines = []
    for event in petbalance.trace(scenario, seed=seed, overrides=overrides).events.itertuples():
        if event.event == "aura" and event.name in timed:
            spell = timed[event.name].spell
            word, tail = ("REMOVED", "") if event.outcome == "faded" else ("APPLIED_DOSE", f",{event.stacks}")
            on = DUMMY if spell.on == "target" else source
            lines.append(aura(event.time_s, on, f'{spell.spell_id},"Aura"', word, tail))
        elif event.event != "aura" and event.name in setup.pet.attacks:
            spell_id = setup.pet.attacks[event.name].spell.spell_id
            spell = f',{spell_id},"Special",0x1' if spell_id else ""
            if event.event == "cast" and spell and not setup.pet.attacks[event.name].hit:
                lines.append(line(event.time_s, f"SPELL_CAST_SUCCESS,{source},{DUMMY}{spell}"))
                continue
            prefix = {"swing": "SWING", "cast": "SPELL", "tick": "SPELL_PERIODIC"}[event.event if spell else "swing"]
            crit, glance = ("1" if word in event.outcome else "nil" for word in ("crit", "glance"))
            tail = f"{event.damage:.0f},0,1,0,0,0,{crit},{glance},nil" if event.damage else event.outcome.upper()
            suffix = "DAMAGE" if event.damage else "MISSED"
            lines.append(line(event.time_s, f"{prefix}_{suffix},{source},{DUMMY}{spell},{tail}"))
    return lines


@pytest.fixture
def logged(tmp_path):
    def write(lines):
        (tmp_path / "log.txt").write_text("\n".join(lines) + "\n")
        return tmp_path / "log.txt"

    return write


@pytest.fixture(autouse=True)
def quick_comparisons(monkeypatch):
    monkeypatch.setattr(figures, "_EVENTS", 30_000)
    monkeypatch.setattr(log_check, "variants", lambda *arguments: [])


def test_fights_are_listed_and_chosen(logged, cli):
    path = logged([swing(0), swing(2), swing(60, damage=7), swing(62, damage=7), swing(64, damage=7), swing(200)])
    fights = petbalance.audit_log(path).to_dict()["fights"]
    assert [(each["start"], each["length_s"], each["attacks"]) for each in fights] == [
        ("4/14 12:00:00", 2, 2),
        ("4/14 12:01:00", 4, 3),
        ("4/14 12:03:20", 0, 1),
    ]
    for choice in ({"fight": 2}, {"span": "12:01-12:02"}, {"span": "4/14 12:00:59.5 to 12:01:04"}):
        assert petbalance.audit_log(path, **choice).to_dict()["pets"][0]["damage"] == 21
    assert petbalance.audit_log(path, span="12:03-12:00:01").to_dict()["pets"][0]["damage"] == 600
    assert "2. Dummy" in cli("audit-log", path)[1]


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"fight": 2}, "has no fight 2"),
        ({"fight": 0}, "from 1"),
        ({"fight": 1, "span": "1:00-2:00"}, "give one"),
        ({"span": "noon"}, "should be like"),
        ({"span": "4/15 12:00-13:00"}, "no damage by a pet in 4/15"),
    ],
)
def test_a_wrong_choice_is_refused(logged, choice, cause):
    with pytest.raises(ScenarioError, match=cause):
        petbalance.audit_log(logged([swing(0)]), **choice)


@pytest.mark.parametrize(
    "event",
    [
        f"SWING_DAMAGE,{PET},0x0,{DUMMY},0x0,5000,-1,1,0,0,0,nil,nil,nil",
        f"SWING_DAMAGE,{PET},{DUMMY},200,1,0,0,0,nil,nil,nil",
        "COMBAT_LOG_VERSION,20,ADVANCED_LOG_ENABLED,1,BUILD_VERSION,10.2.5,PROJECT_ID,1",
    ],
)
def test_another_version_of_the_game_is_refused(logged, cli, event):
    status, _, error = cli("audit-log", logged([line(0, event)]))
    assert status == 2 and "another version of the game" in error


def test_guardians_whose_summoning_is_not_logged_join_their_only_possible_owner(logged):
    def treant(number):
        return f'0xF1300007AC00000{number},"Treant",0x2114'

    def summon(name, number):
        return line(1, f'SPELL_SUMMON,0x000000000000000{number},"{name}",0x514,{treant(number)},33831,"Call",0x8')

    def pets(lines):
        return {pet["owner"]: pet["damage"] for pet in petbalance.audit_log(logged(lines)).to_dict()["pets"]}

    one_druid = [swing(0, treant(8)), summon("Ash", 1), swing(2, treant(1)), swing(240, treant(9))]
    assert pets(one_druid) == {"Ash": 900}
    assert pets([*one_druid, summon("Elm", 2), swing(2, treant(2))]) == {"Ash": 300, "Elm": 300, "": 600}


@pytest.mark.parametrize("name", ["spirit_wolves", "treants", "bloodworms"])
def test_each_of_a_pack_has_its_own_swing_interval(logged, name):
    family = Catalog(GAME).any_family(name)
    pack = [f'0xF130{family.creature_entry:06X}00000{number},"Guardian",0x1111' for number in (1, 2)]
    lines = [swing(family.swing_s * step, member) for step in range(20) for member in pack]
    checks = petbalance.audit_log(logged(lines), {"pet": {"family": name}}).to_dict()["comparison"]["checks"]
    interval = next(check for check in checks if check["figure"] == "swing_interval")
    assert (interval["model"], interval["verdict"]) == (pytest.approx(family.swing_s, abs=0.001), "agrees")
    assert draft_verdicts(petbalance.audit_log(logged(lines)))["swing_interval"] != "off"


def test_one_miss_disproves_a_chance_of_zero(logged):
    lines = [*(swing(2 * step) for step in range(199)), line(398, f"SWING_MISSED,{PET},{DUMMY},MISS")]
    checks = petbalance.audit_log(logged(lines), WOLF).to_dict()["comparison"]["checks"]
    misses = next(check for check in checks if check["figure"] == "miss_share")
    assert (misses["model"], misses["log"], misses["verdict"]) == (0, 0.5, "off")


HINTS = [
    aura(0, DUMMY, '58567,"Rüstung"'),
    aura(0, DUMMY, '58567,"Rüstung"', "APPLIED_DOSE", ",5"),
    aura(0, DUMMY, '770,"Faerie Fire"'),
    aura(0, PET, '53401,"Rabid"'),
    swing(1),
    line(1, f'SPELL_ENERGIZE,{HUNTER},{PET},34952,"Throat",0x1,25,2'),
    aura(2, PET, '2825,"Bloodlust"'),
    line(3, f'SPELL_DAMAGE,{PET},{DUMMY},52473,"Bite",0x1,160,0,1,0,0,0,nil,nil,nil'),
    aura(4, PET, '2825,"Bloodlust"', "REMOVED"),
    line(4, f'SPELL_CAST_SUCCESS,{PET},{DUMMY},64494,"Howl",0x1'),
    swing(5),
]


def test_notes_name_the_debuffs_and_talents_that_a_scenario_lacks(logged):
    def lacking(**overrides):
        notes = petbalance.audit_log(logged(HINTS), "wolf", overrides=overrides).to_dict()["comparison"]["notes"]
        return next(note for note in notes if "lacks" in note).partition(": ")[2]

    assert lacking() == "Faerie Fire, Rabid, Rüstung, Throat."
    assert lacking(**{"target.debuffs": ["expose_armor", "curse_of_weakness"]}) == "Rabid, Throat."


def test_the_draft_holds_what_the_log_shows(logged):
    draft = petbalance.audit_log(logged(HINTS)).draft
    assert draft["pet"] == {"family": "wolf", "level": 79, "talents": {"rabid": 1}, "autocast": {"kill_command": False}}
    assert draft["target"] == {"debuffs": ["sunder_armor", "faerie_fire"]}
    assert (draft["owner"]["talents"], draft["owner"]["ranged_crits_per_s"]) == ({"go_for_the_throat": 1}, 0.25)
    assert (draft["fight"], draft["events"]) == ({"length_s": 5}, [{"at_s": 2, "apply": "bloodlust", "duration_s": 1}])


@pytest.mark.slow
def test_the_interval_holds_the_planted_power(logged):
    setup = resolve(read_scenario(WOLF, GAME), {"owner.ranged_attack_power": 0})
    seeds = 100
    covered = alarms = 0
    for seed, power in enumerate(np.random.default_rng(1).integers(2000, 8000, seeds).tolist()):
        (pet,) = read_log(logged(fought(WOLF, seed, **{"owner.ranged_attack_power": power}))).pets
        fit = fit_power(HitModel(setup, pet), pet.guid)
        covered += fit["power"]["low"] <= power <= fit["power"]["high"]
        alarms += fit["verdict"] != "fitted"
        assert fit["power"]["high"] - fit["power"]["low"] < 400
    assert covered >= 95 - 2 * math.sqrt(seeds * 0.95 * 0.05) and alarms <= 5


def test_a_coefficient_that_is_too_high_is_caught_from_the_log_alone(logged):
    fit = petbalance.audit_log(logged(fought(WOLF, **{"tuning.bite.ap_coefficient": 0.098}))).fit
    key, value = fit["explained_by"][0].split("=")
    assert (fit["verdict"], key, float(value)) == ("off", "tuning.bite.ap_coefficient", pytest.approx(0.098, abs=0.006))


def test_a_ratio_that_no_power_gives_is_off(logged):
    fit = petbalance.audit_log(logged(fought(WOLF, **{"tuning.bite.ap_coefficient": 0.3}))).fit
    assert [ratio["verdict"] for ratio in fit["ratios"]] == ["off"]


def test_other_armor_is_offered_beside_a_coefficient(logged):
    path = logged(fought(WOLF, **{"target.armor": 3000}))
    fit = petbalance.audit_log(path).fit
    low, high = fit["power_at_any_armor"]
    assert fit["verdict"] == "off" and low < POWER < high and "cannot separate a coefficient" in fit["findings"][-1]
    told = petbalance.audit_log(path, overrides={"target.armor": 3000}).fit
    assert told["verdict"] == "fitted" and told["power"]["value"] == pytest.approx(POWER, rel=0.05)


def test_swings_alone_cannot_separate_power_from_armor(logged):
    path = logged(fought(WOLF, **{"pet.autocast.bite": False}))
    findings = petbalance.audit_log(path, overrides={"pet.family": "wolf"}).fit["findings"]
    assert "cannot separate the power from armor" in findings[1] and "from a coefficient" in findings[2]


def test_procs_that_the_log_hides_make_the_fit_unreliable(logged):
    lines = [each for each in fought(WOLF) if "AURA" not in each]
    assert petbalance.audit_log(logged(lines)).fit["verdict"] == "unreliable"


def test_a_scenario_takes_the_fitted_power(logged):
    path = logged(fought(WOLF))
    wrong = {"owner.ranged_attack_power": 1000}
    assert petbalance.audit_log(path, WOLF, overrides=wrong).verdict == "off"
    assert petbalance.audit_log(path, WOLF, overrides=wrong, fit=True).verdict != "off"


CAT = WOLF | {"pet": {"family": "cat"}}


def draft_verdicts(audit):
    return {check["figure"]: check["verdict"] for check in audit.to_dict()["draft_check"]["checks"]}


def test_ticks_without_power_are_caught_and_charted_from_the_log_alone(logged, cli):
    path = logged(fought(CAT, **{"tuning.rake.tick_ap_coefficient": 0}))
    audit = petbalance.audit_log(path)
    assert draft_verdicts(audit) == {"tick_damage": "off", "swing_interval": "agrees"}
    key, value = audit.to_dict()["draft_check"]["checks"][0]["explained_by"][0].split("=")
    assert (key, float(value)) == ("tuning.rake.tick_ap_coefficient", pytest.approx(0, abs=0.002))
    ticks = [hit for hit in audit._chart.hits if hit.outcome == "tick"]
    assert ticks and all(tick.damage < tick.low for tick in ticks)
    out = cli("audit-log", path)[1]
    assert "Off: Rake tick damage." in out and "Not checked: how often" in out


def test_slow_swings_are_caught_from_the_log_alone(logged):
    audit = petbalance.audit_log(logged(fought(CAT, **{"pet.swing_s": 2.4})))
    assert draft_verdicts(audit)["swing_interval"] == "off" and "Melee swing interval" in repr(audit)


def test_logged_haste_and_damage_auras_put_no_tick_or_swing_off(logged):
    events = [{"at_s": at_s, "apply": name} for at_s in (20, 200) for name in ("bloodlust", "bestial_wrath")]
    audit = petbalance.audit_log(logged(fought(CAT | {"events": events})))
    assert draft_verdicts(audit) == {"tick_damage": "agrees", "swing_interval": "agrees"}


def test_a_tick_goes_by_the_auras_at_its_cast(logged):
    overrides = {
        "pet.family": "serpent",
        "target.level": 80,
    }  # Kill Command raises some casts, and is gone by the ticks.
    audit = petbalance.audit_log(logged(fought(WOLF, **overrides)), overrides=overrides)
    assert draft_verdicts(audit)["tick_damage"] == "agrees"


def test_what_could_not_be_checked_is_named(logged):
    tick = line(4, f'SPELL_PERIODIC_DAMAGE,{PET},{DUMMY},59886,"Rake",0x1,9,0,1,0,0,0,nil,nil,nil')
    result = petbalance.audit_log(logged([swing(0), swing(3.5), tick])).to_dict()["draft_check"]
    assert result["checks"] == [] and result["not_checked"][:2] == ["Melee hit damage", "Rake tick damage"]
    assert result["not_checked"][2].startswith("the swing interval")


def summons():
    catalog = Catalog(GAME)
    families = [catalog.any_family(name) for name in catalog.family_names()]
    return [family for family in families if family.creature_entry > 1]


@pytest.mark.slow
@pytest.mark.parametrize("family", summons(), ids=lambda family: family.name)
def test_every_summon_is_known_and_fitted(logged, family):
    scenario = {"fight": {"length_s": 900}, "owner": {family.owner_power: 2000}, "pet": {"family": family.name}}
    source = f'0xF130{family.creature_entry:06X}000001,"Summon",0x2111'
    if family.abilities and not family.lasts_s:
        source = PET
    unresisted = {"target.level": 80}  # A trace does not give the resisted part of a hit, as a log does.
    audit = petbalance.audit_log(logged(fought(scenario, source=source, **unresisted)), overrides=unresisted)
    assert audit.draft["pet"]["family"] == family.name
    if (
        resolve(read_scenario(scenario, GAME), {}).pet.loadout.summoning.pack_size == 1
    ):  # `fought` gives a pack one GUID.
        assert not audit.to_dict()["draft_check"]["is_off"]
    if audit.fit:
        margin = audit.fit["power"]["high"] - audit.fit["power"]["value"]
        assert audit.fit["verdict"] == "fitted" and abs(audit.fit["power"]["value"] - 2000) < 2 * margin


@pytest.mark.slow
def test_out_writes_a_draft_that_runs_and_a_chart(logged, cli, tmp_path):
    path = logged(fought(WOLF))
    assert cli("audit-log", path, "--out", tmp_path / "out")[0] == 0
    audit = petbalance.audit_log(path)
    audit.save(tmp_path / "out")  # The same result, so it is not refused.
    assert json.loads((tmp_path / "out" / "audit.json").read_text()) == with_checksum({"format": 1, **audit.to_dict()})
    assert (tmp_path / "out" / "hits.png").read_bytes().startswith(b"\x89PNG")
    drafted, planted = (petbalance.simulate(each, timelines=64).mean for each in (tmp_path / "out/scenario.toml", WOLF))
    assert drafted == pytest.approx(planted, rel=0.03)
    assert cli("audit-log", path, "--fight", 1, "--out", tmp_path / "out")[0] == 2


@pytest.mark.skipif(not REAL.is_dir(), reason="other people's logs are not shipped; see ../shared")
@pytest.mark.parametrize(
    ("file", "family"), [("wotlk335_wolf_bite_keleseth.txt", "wolf"), ("classic341_advanced_ghoul_arena.txt", "ghoul")]
)
def test_real_logs_draft_scenarios_that_run(file, family):
    draft = petbalance.audit_log(REAL / file).draft
    assert draft["pet"]["family"] == family and petbalance.simulate(draft, timelines=8).mean > 50
