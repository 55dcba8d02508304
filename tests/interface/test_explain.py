import pytest
from helpers import EXAMPLE, events, uses

import petbalance


def ranges(ledger, subject):
    rows = ledger[(ledger["subject"] == subject) & (ledger["depth"] == 0)]
    return {step: (low, high) for step, low, high in rows[["step", "low", "high"]].to_numpy()}


def test_claw_from_base_range_to_crit():
    steps = ranges(petbalance.explain(EXAMPLE, "Claw", overrides={"rules": "azerothcore"}), "claw")
    assert list(steps.items())[:2] == [("Base damage", (118, 168)), ("From attack power", (258, 308))]
    assert (steps["Hit"], steps["Crit"]) == ((159, 191), (318, 382))


def test_timed_auras_can_be_counted_as_up():
    settings = {"cooldowns.kill_command": 0, "pet.autocast.prowl": True}
    ledger = petbalance.explain(EXAMPLE, auras=["kill_command", "prowl"], overrides=settings)
    found = [
        ranges(ledger, subject)[step][0] for subject, step in (("rake", "Hit"), ("rake_tick", "Tick"), ("melee", "Hit"))
    ]
    assert found == [91, 95, 424]
    assert (
        ranges(petbalance.explain(EXAMPLE, "52472", auras={"kill_command": 2}, overrides=settings), "claw")["Hit"][0]
        == 245
    )


def test_the_ledgers_ranges_are_those_that_the_kernel_deals():
    settings = {
        "rules": "azerothcore",
        "fight.length_s": 14_400,
        "pet.attack_power": None,
        "pet.crit_pct": 40,
        "owner.ranged_attack_power": 4321,
        "pet.buffs": ["blessing_of_kings", "horn_of_winter", "unleashed_rage", "sanctified_retribution"],
        "target.debuffs": ["sunder_armor", "expose_armor", "mangle", "blood_frenzy"],
        "tuning.rules.happy_from": 0,
        "tuning.rules.content_from": 0,
    }
    ledger, log = petbalance.explain(EXAMPLE, overrides=settings), events(settings)
    for name in ("melee", "claw", "rake"):
        for outcome in ("hit", "crit"):
            dealt = uses(log, name).query("outcome == @outcome")["damage"]
            assert (dealt.min(), dealt.max()) == ranges(ledger, name)[outcome.title()]


def test_stats_name_their_origins():
    buffs = {"pet.buffs": ["npc_bloodlust", "npc_enrage", "windfury_totem", "improved_icy_talons"]}
    swing = petbalance.explain("cat", "swing interval", overrides=buffs)
    assert swing["origin"].tolist()[1:4] == ["spell 6742", "spell 8599", "spell 55610; suppresses Windfury Totem"]
    assert swing["low"].iloc[-1] == int(2000 * 0.591716 / 1.2)
    power = ranges(petbalance.explain("wolf", "attack_power", auras="furious_howl"), "attack_power")
    assert [low for low, _ in power.values()] == [-20, 364, 1534, 1854, 1854]


def test_an_ability_that_the_pet_lacks_is_an_error():
    with pytest.raises(petbalance.ScenarioError, match="this Wolf has no attack or stat 'claw'"):
        petbalance.explain("wolf", "claw")


def test_the_ledger_counts_the_stacks_that_a_member_of_a_pack_has():
    def tick(stacks):
        ledger = petbalance.explain(
            {"pet": {"family": "venomous_snake"}}, "deadly_poison", auras={"deadly_poison": stacks}
        )
        return ranges(ledger, "deadly_poison_tick")["Tick"]

    assert (tick(1), tick(5)) == ((15, 15), (75, 75))
