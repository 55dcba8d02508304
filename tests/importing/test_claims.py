"""Typed claims: how they are read, refused and judged."""

import json
import math
import random

import pytest
from helpers import GAME, load

import petbalance
from petbalance.jobs.log_audit import figures, suspects
from petbalance.jobs.log_audit.claims import Request, plan
from petbalance.scenarios.importers.logs.claims import LONGEST_CLAIM, MOST_CLAIMS, read_claims
from petbalance.scenarios.inputs.errors import ScenarioError

READ = {
    "my Bite hits for 150 to 190": ("range", "bite", "hit", 150, 190, None),
    "My wolf\u2019s bites crit 300\u2013380 over 25 crits.": ("range", "bite", "crit", 300, 380, 25),
    "my pet hits for between 1,000 and 1,200 damage": ("range", "melee", "hit", 1000, 1200, None),
    "white hits glance for about 200": ("mean", "melee", "glance", 200, 200, None),
    "52474 averages 170.5 over 40 hits": ("mean", "bite", "hit", 170.5, 170.5, 40),
    "Bite averages 340 over 12 crits": ("mean", "bite", "crit", 340, 340, 12),
    "Bite hit for 900": ("one", "bite", "hit", 900, 900, None),
    "50 misses in 1,000": ("share", "melee", "miss", 5, 5, 1000),
    "30 crits out of 200 Bites": ("share", "bite", "crit", 15, 15, 200),
    "Bite was dodged 3 times in 60": ("share", "bite", "dodge", 5, 5, 60),
    "my pet misses 8% of 500 swings": ("share", "melee", "miss", 8, 8, 500),
    "Bite never crits in 200 hits": ("share", "bite", "crit", 0, 0, 200),
    "my wolf didn\u2019t miss in 80 swings": ("share", "melee", "miss", 0, 0, 80),
    "no dodges in 50 Bites": ("share", "bite", "dodge", 0, 0, 50),
    "swings every 1.4s": ("interval", "melee", "hit", 1.4, 1.4, None),
}
STEADY = {
    "owner": {"ranged_attack_power": 5000, "hit_pct": 8},
    "pet": {"family": "wolf", "autocast": {"furious_howl": False, "kill_command": False}},
}


@pytest.fixture(autouse=True)
def fewer_fights(monkeypatch):
    monkeypatch.setattr(figures, "_EVENTS", 100_000)


@pytest.mark.parametrize(("text", "expected"), READ.items())
def test_claims_as_people_write_them(text, expected):
    assert read_claims(text, load("wolf"))[0][1:] == expected


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ("my pet is weak", "has 'weak', which is not understood; write it like"),
        ("my wolf does 110 dps", "DPS, which cannot be claimed"),
        ("for 150 Bite hits", "in a form that is not understood"),
        ("Bite never crits", "of how many attacks"),
        ("Bite hits for 150 to 190 with Kings", "has 'with', 'kings', which are not understood"),
        ("Bite never hits for 150 to 190", "has 'never', which is not understood"),
        ("Bight hits for 150 to 190", "did you mean bite"),
        ("Bite hits for 190 to 150", "lowest first"),
        ("5% misses", "of how many attacks"),
        ("60 misses in 50", "no possible share"),
        ("1 miss in 0", "whole number from 1"),
        ("Bite missed 5 in 100 swings", "should name one attack"),
        ("Bite swings every 2 s", "only swings have an interval"),
        ("hits for 99999999999", "number over"),
        ("x" * (LONGEST_CLAIM + 1), "over 200 characters"),
        (["1 miss in 9"] * (MOST_CLAIMS + 1), "give 1 to 20"),
        (["1 miss in 9", "2 misses in 9"], "same figure"),
        ([], "give 1 to 20"),
        (5, "should be text"),
    ],
)
def test_refusals(claims, cause):
    with pytest.raises(ScenarioError, match=cause):
        plan(Request(scenario="wolf", claims=claims), GAME)


def test_mangled_claims_are_read_soundly_or_refused():
    chance = random.Random(4)
    setup = load("wolf")
    pieces = [*" ".join(READ).split(), "0", "-1", "1e999", "nan", "٣", "²", "%", "\0", "\ud800", "9" * 150, "[b]", ""]
    accepted = 0
    for _ in range(3000):
        words = chance.choice(list(READ)).split()
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(words) + 1)
            words[at : at + chance.randint(0, 1)] = [chance.choice(pieces)]
        try:
            (claim,) = read_claims(" ".join(words), setup)
        except ScenarioError as error:
            assert str(error).encode().startswith(b"claim ")
            continue
        accepted += 1
        assert claim.attack in setup.pet.attacks and 0 <= claim.value <= claim.high < math.inf
        assert claim.sample_size is None or claim.sample_size >= 1
        assert claim.kind != "share" or claim.value <= 100
    assert 100 < accepted < 2900


def bite_range(**overrides):
    ledger = petbalance.explain(STEADY, "bite", overrides=overrides)
    hit = ledger[ledger["step"] == "Hit"].iloc[0]
    return f"my Bite hits for {hit['low']:.0f} to {hit['high']:.0f}"


def test_true_claims_are_consistent_and_thin_ones_are_too_few():
    assert petbalance.check_claim(STEADY, [bite_range(), "0 misses in 1,000"]).verdict == "consistent"
    thin = petbalance.check_claim(STEADY, "1 crit in 12").to_dict()
    assert thin["verdict"] == "too few swings" and thin["swings_needed"] > 12


@pytest.mark.slow
def test_the_switch_behind_a_range_is_named():
    result = petbalance.check_claim(STEADY, bite_range(**{"switches.happiness_scope": "classic"})).to_dict()
    assert result["verdict"] == "off" and "switches.happiness_scope=classic" in result["explained_by"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "key", "value"), [("50 misses in 1,000", "owner.hit_pct", 3), (None, "tuning.bite.ap_coefficient", 0.12)]
)
def test_the_number_behind_a_claim_is_found(monkeypatch, claim, key, value):
    monkeypatch.setattr(suspects, "rule_changes", lambda setup: [])
    result = petbalance.check_claim(STEADY, claim or bite_range(**{key: value})).to_dict()
    cures = dict(setting.split("=") for setting in result["explained_by"])
    assert result["verdict"] == "off" and float(cures[key]) == pytest.approx(value, rel=0.2)


@pytest.mark.parametrize(
    ("claim", "cures"),
    [
        ("swings every 2.4 s over 60 swings", ["pet.swing_s=2.4"]),
        ("swings every 3.3 s over 60 swings", ["pet.swing_s=3.3"]),
        ("Bite missed 13 times out of 100", ["owner.hit_pct=0", "rules=trinitycore"]),
        ("Bite averages 2 over 40 hits", []),
    ],
)
def test_the_players_stats_come_first_and_the_note_fits_what_was_found(monkeypatch, claim, cures):
    monkeypatch.setattr(suspects, "rule_changes", lambda setup: [suspects.Change("rules", "trinitycore", "")])
    result = petbalance.check_claim(STEADY, claim).to_dict()
    assert (result["verdict"], result["explained_by"]) == ("off", cures)
    assert any("Several settings" in note for note in result["notes"]) == (len(cures) > 1)


def test_the_command(cli):
    status, out, _ = cli("check-claim", "wolf", "1 miss in 20", "--json", "--check")
    assert (status, json.loads(out)) == (1, petbalance.check_claim("wolf", "1 miss in 20").to_dict())
    assert "Too few attacks" in cli("check-claim", "wolf", "1 miss in 20")[1]
    status, _, error = cli("check-claim", "wolf", "Bite glances for 100 to 120")
    assert status == 2 and "no glance damage" in error
