"""Mangled files give a result or a ScenarioError, and nothing else. FUZZ_ROUNDS asks for a longer run."""

import json
import random
import tomllib
from contextlib import suppress
from pathlib import Path

import extremes
import pytest
from helpers import GAME, read_document
from mangling import ODDITIES, ROUNDS, VALUES, mangled, places, spoiled

from petbalance import audit_log, import_wowsims
from petbalance.runtime import models
from petbalance.scenarios.game.catalog import Catalog
from petbalance.scenarios.game.documents import presets
from petbalance.scenarios.importers.sql.applying import apply_sql
from petbalance.scenarios.importers.world.reading import difference
from petbalance.scenarios.importers.world.stock import stock_rows
from petbalance.scenarios.inputs.errors import ScenarioError
from petbalance.scenarios.inputs.overrides import parse_setting
from petbalance.scenarios.sweeps.reading import read_sweep

SQL = [
    "SET @a := 52472, @b = ROUND(1.25, 1)",
    "DELETE FROM `spell_bonus_data` WHERE `entry` IN (@a, 52474) AND NOT ap_bonus BETWEEN 1 AND 2",
    "INSERT INTO spell_bonus_data (entry, ap_bonus) VALUES (52472, '0.08'), (1, -1) ON DUPLICATE KEY UPDATE ap_bonus = "
    "VALUES(ap_bonus) * POW(2, 2)",
    "REPLACE INTO pet_levelstats SELECT 416, level, hp, mana, armor, str, agi, sta, inte, spi, 1, 2 "
    "FROM pet_levelstats WHERE creature_entry = 1 AND level = 80",
    "UPDATE pet_levelstats p SET p.str = CASE WHEN level > 3 THEN LEAST(str, 7) % 4 ELSE IF(hp, 1, 2) END, level = 79 "
    "WHERE creature_entry = 1 && level = 79",
    "TRUNCATE TABLE world.spell_bonus_data",
    "DROP TABLE IF EXISTS spell_bonus_data",
    "CREATE TABLE spell_bonus_data (entry int NOT NULL, PRIMARY KEY (entry)) ENGINE=InnoDB",
]
PET, BOSS = '0xF140000007000001,"Rex",0x1111', '0xF130005D9100007A,"Boss",0xa48'
CLASSIC = 'Pet-0-1-2-3-416-0100864ED5,"Rex",0x1111,0x0,Creature-0-1-2-3-16011-00001,"Boss",0xa48,0x0'
LOG = [
    f"4/14 11:52:30.000  SWING_DAMAGE,{PET},{BOSS},400,0,1,0,0,0,nil,nil,nil",
    f'4/14 11:52:31.500  SPELL_PERIODIC_DAMAGE,{PET},{BOSS},59886,"Rake",0x1,500,0,1,0,40,60,1,nil,nil',
    f'4/14 11:52:32.000  SPELL_MISSED,{PET},{BOSS},52472,"Claw",0x1,DODGE',
    f'4/14 11:52:32.000  SPELL_ENERGIZE,{BOSS},{PET},34952,"Gain",0x1,25,2',
    f'4/14 11:52:32.000  SPELL_SUMMON,{BOSS},0xF130007250000001,"Wolf",0x2111,51533,"Feral Spirit",0x8',
    f"2/14 23:59:59.500  SWING_DAMAGE,{CLASSIC}{',0' * 16},139,386,-1,1,0,0,0,nil,1,nil",
]


@pytest.mark.slow
def test_sql(tmp_path):
    chance, statuses = random.Random(1), set()
    for _ in range(ROUNDS):
        files = [tmp_path / f"{number}.sql" for number in range(60)]  # An invalid statement ends its file.
        for file in files:
            file.write_text(mangled(chance.choice(SQL), chance), "utf-8")
        rows, statements = apply_sql(files, stock_rows(), Catalog(GAME), is_patch=True)
        Catalog(GAME.overlay(difference(stock_rows(), rows, Catalog(GAME)).overlay))
        statuses |= {statement.status for statement in statements}
    assert statuses >= {"applied", "irrelevant", "not understood", "invalid"}


@pytest.mark.slow
def test_logs(tmp_path):
    chance = random.Random(2)
    for _ in range(ROUNDS):
        lines = [LOG[0], *(mangled(chance.choice(LOG), chance) for _ in range(1000))]
        (tmp_path / "a.txt").write_bytes("\n".join(lines).encode() + chance.randbytes(200))
        report = audit_log(tmp_path / "a.txt").to_dict()
        assert 0 < report["garbled_lines"] < report["lines"] and report["pets"]
        json.dumps(report, allow_nan=False)


TOTALS = {"owner.ranged_attack_power": 5, "owner.stamina": 5, "owner.hit_pct": 5}


@pytest.mark.slow
def test_exports(tmp_path):
    chance, text, accepted = random.Random(3), (Path(__file__).parents[1] / "importing" / "hunter.json").read_text(), 0
    for _ in range(20 * ROUNDS):
        export = json.loads(text)
        node, key = chance.choice(list(places(export)))
        node[key] = chance.choice(VALUES)
        if isinstance(node, dict) and chance.random() < 0.2:
            node[chance.choice([*ODDITIES, "\ud800"])] = 1
        (tmp_path / "a.json").write_text(
            mangled(text, chance) if chance.random() < 0.2 else json.dumps(export), "utf-8"
        )
        with suppress(ScenarioError):
            written = import_wowsims(tmp_path / "a.json", overrides=TOTALS).to_toml()
            assert tomllib.loads(written.encode().decode())["rules"] == "classic"
            accepted += 1
    assert accepted > ROUNDS


def prepared(path, overrides=None):
    return models.prepare(read_document(path), overrides).provenance


def swept(path):
    plan = read_sweep(path, GAME)
    cells = plan.design.diagonal(2)
    return plan.design.labels(cells), [models.prepare(plan.document, plan.design.settings(cell)) for cell in cells]


def share_accepted(attempt, inputs):
    accepted = []
    for each in inputs:
        try:
            accepted.append(bool(attempt(each)))
        except ScenarioError:
            accepted.append(False)
        except Exception as error:
            error.add_note(f"Given {each!r:.3000}")
            raise
    return sum(accepted) / len(accepted)


SWEEP = {
    "extends": "cat",
    "sweep": {
        **{"timelines": 5, "seed": 2, "band_pct": 3, "band_across": "pet.family"},
        "grid": {"pet.family": ["cat", "wolf"], "target.armor": {"start": 0, "stop": 9, "step": 3}},
        "sample": {"count": 2, "ranges": {"owner.hit_pct": [0, 8], "pet.level": {"low": 1, "high": 9, "whole": True}}},
        "variants": {"a": {"owner": {"stamina": 1}}, "b": {"pet.buffs": ["rampage"], "events.0.apply": "bloodlust"}},
    },
}
ROTATION = {
    "extends": "beastcaller",
    "fight": {"length_s": 5},
    "policy": {"execute_pct": 30},
    "raid_buffs": ["bloodlust"],
    "pet": {"family": "cat", "talents": {"cobra_reflexes": 2}},
    "stats": {"main_hand": {"min": 1, "max": 2, "speed_s": 2}},
    "talents": {"keen": 1},
    "classes": {"beastcaller": {"talents": {"keen": {"tree": "a", "ranks": 2, "effects": {"crit_pct": [1, 2]}}}}},
    "tuning": {"spear.cost": 5, "keen.rank_2.crit_pct": 3, "class_rules.rune_s": 9, "boss.armor": 1, "claw.cost": 9},
}


@pytest.mark.parametrize(
    ("make", "read", "count"),
    [
        pytest.param(extremes.pet_scenario, prepared, 15, id="pet"),
        pytest.param(extremes.match_config, prepared, 10, id="arena"),
        pytest.param(extremes.rotation, prepared, 5, id="rotation"),
        pytest.param(lambda _: read_document(ROTATION).data, prepared, 10, id="own class"),
        pytest.param(lambda _: SWEEP, swept, 15, id="sweep"),
    ],
)
@pytest.mark.slow
def test_documents(tmp_path, make, read, count):
    def attempt(text):
        (tmp_path / "a.json").write_text(text, "utf-8")
        return read(tmp_path / "a.json")

    chance = random.Random(4)
    texts = (json.dumps(spoiled(make(number), chance)) for number in range(count * ROUNDS))
    assert 0 < share_accepted(attempt, texts) < 1


@pytest.mark.slow
def test_toml(tmp_path):
    def attempt(text):
        (tmp_path / "a.toml").write_text(text, "utf-8")
        return prepared(tmp_path / "a.toml")

    chance, texts = random.Random(5), [presets()[name].read_text() for name in ("bm-raid", "solo-pulls", "hamhock")]
    assert 0 < share_accepted(attempt, (mangled(chance.choice(texts), chance) for _ in range(10 * ROUNDS))) < 1


@pytest.mark.slow
def test_settings():
    chance = random.Random(6)
    settings = [
        *("pet.level=70", "pet.buffs=[rampage, 20217]", "events.0={at_s = 5, apply = 'bloodlust'}", "format=1"),
        *(
            'tuning."claw.rank_3.cost"=[1, 2]',
            'pet={"talents": "0100"}',
            "extends=turtle",
            "tuning.cat.level_80.health=9",
        ),
    ]
    texts = (mangled(chance.choice(settings), chance) for _ in range(25 * ROUNDS))
    assert 0 < share_accepted(lambda text: prepared("cat", dict([parse_setting(text)])), texts) < 1


@pytest.mark.slow
def test_conditions():
    def attempt(when):
        return prepared({**ROTATION, "priority": [{"ability": "spear", "when": when}, "barb", "howl"]})

    chance = random.Random(7)
    texts = (mangled(extremes.condition(chance, ["barb", "howl"]), chance) for _ in range(8 * ROUNDS))
    assert 0 < share_accepted(attempt, texts) < 1
