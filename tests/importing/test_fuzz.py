"""Mangled files give a result or a ScenarioError, and nothing else. FUZZ_ROUNDS asks for a longer run."""

import json
import os
import random
import re
import tomllib
from contextlib import suppress
from pathlib import Path

from petbalance.importing.audit import audit
from petbalance.importing.sql_patch import read_patch
from petbalance.importing.wowsims import import_export
from petbalance.scenarios.catalog import Catalog
from petbalance.scenarios.errors import ScenarioError
from petbalance.scenarios.importers.logs.pets import read_log
from petbalance.scenarios.loading import Document, check

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "12"))
ODDITIES = [
    "",
    " ",
    "\n",
    "(",
    ")",
    ",",
    ";",
    "'",
    '"',
    "`",
    "-",
    "*",
    "/*",
    "@",
    ".",
    "\\",
    "é",
    "²",
    "٣",
    "NULL",
    "nil",
]
ODDITIES += ["0", "-1", "1e999", "1e-999999", "9" * 30, "9" * 5000, "0x1F", "NaN", "SELECT", "DEFAULT", "NOT", "()"]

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


def mangled(text, chance):
    tokens = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(0, 3)):
        at, other = chance.randrange(len(tokens)), chance.choice(tokens)
        tokens[at : at + chance.choice([0, 1, 1, 1, 3])] = [chance.choice([other, chance.choice(ODDITIES)])]
    return "".join(tokens)


def test_sql(tmp_path):
    chance, statuses = random.Random(1), set()
    for _ in range(ROUNDS):
        # Whole statements, as one open quote would hide the rest.
        statements = (mangled(chance.choice(SQL), chance) for _ in range(60))
        closed = [each for each in statements if not any(each.count(mark) % 2 for mark in ("'", '"', "`", "/*"))]
        (tmp_path / "a.sql").write_text(";\n".join([*closed, mangled(SQL[2], chance)]), "utf-8")
        patch = read_patch(tmp_path / "a.sql")
        Catalog(check(Document({}, "", ""), patch.overrides))
        statuses |= {statement.status for statement in patch.statements}
    assert statuses == {"applied", "irrelevant", "not understood"}


def test_logs(tmp_path):
    chance = random.Random(2)
    for _ in range(ROUNDS):
        lines = [LOG[0], *(mangled(chance.choice(LOG), chance) for _ in range(1000))]
        (tmp_path / "a.txt").write_bytes("\n".join(lines).encode() + chance.randbytes(200))
        report = audit(read_log(tmp_path / "a.txt"))
        assert 0 < report["garbled_lines"] < report["lines"] and report["pets"]
        json.dumps(report, allow_nan=False)


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def test_exports(tmp_path):
    chance, text, accepted = random.Random(3), (Path(__file__).parent / "hunter.json").read_text(), 0
    values = [*ODDITIES, None, True, 0, -1, 3, 0.5, 1e308, float("nan"), 10**40, "\ud800", [], {}, [[]], {"a": {}}]
    for _ in range(20 * ROUNDS):
        export = json.loads(text)
        node, key = chance.choice(list(places(export)))
        node[key] = chance.choice(values)
        if isinstance(node, dict) and chance.random() < 0.2:
            node[chance.choice([*ODDITIES, "\ud800"])] = 1
        (tmp_path / "a.json").write_text(
            mangled(text, chance) if chance.random() < 0.2 else json.dumps(export), "utf-8"
        )
        with suppress(ScenarioError):
            written = import_export(tmp_path / "a.json", {}, lambda key: 5).text()
            assert tomllib.loads(written.encode().decode())["rules"] == "classic"
            accepted += 1
    assert accepted > ROUNDS
