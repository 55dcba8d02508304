import pytest
from helpers import GAME, load

from petbalance.scenarios.importers.sql.coverage import covering
from petbalance.scenarios.importers.sql.patch import read_patch
from petbalance.scenarios.importers.sql.writing import as_sql
from petbalance.scenarios.inputs.errors import ScenarioError
from petbalance.scenarios.pets.setup import resolve

CLAW = "tuning.claw.rank_11.ap_coefficient"
EVERY_CLAW = [f"tuning.claw.rank_{rank}.ap_coefficient" for rank in range(1, 12)]
STRENGTH = "tuning.hunter_pet.level_80.strength"
AT_80 = "WHERE creature_entry = 1 AND level = 80"
CLAWS = "16827, 16828, 16829, 16830, 16831, 16832, 3010, 3009, 27049, 52471, 52472"
DROP_CLAW = "DELETE FROM spell_bonus_data WHERE entry = 52472;"


@pytest.fixture
def patch(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "patch.sql").write_bytes(text.encode(encoding))
        return read_patch(tmp_path / "patch.sql", GAME)

    return read


@pytest.mark.parametrize(
    "text",
    [
        DROP_CLAW + "INSERT INTO `spell_bonus_data` (`entry`, `direct_bonus`, `dot_bonus`, `ap_bonus`, `ap_dot_bonus`,"
        " `comments`) VALUES\n(52472, 0.119658, 0, 0.08, 0, 'Claw; it''s \\' -- here'), (133, 1, 0, 0, 0, NULL);",
        DROP_CLAW + "insert into spell_bonus_data values ('52472', '0.119658', '0', '0.08', '0', \"Griffe é\")",
        "REPLACE INTO world.spell_bonus_data (ap_bonus, entry, direct_bonus) VALUES (.08, 52472, -1)",
        "SET @Claw := 52470 + 2, @up = 0.01; UPDATE spell_bonus_data SET ap_bonus = ap_bonus + @up WHERE entry=@CLAW",
        "INSERT INTO spell_bonus_data (entry, ap_bonus) VALUES (52472, 0.08) "
        "ON DUPLICATE KEY UPDATE ap_bonus = VALUES(ap_bonus)",
        DROP_CLAW + "INSERT INTO spell_bonus_data SELECT 52472, direct_bonus, 0, ap_bonus * 8 / 7, 0, comments "
        "FROM spell_bonus_data WHERE entry = 52474",
        "--note\n# it's\n/* DELETE FROM spell_bonus_data; */ UPDATE spell_bonus_data s SET s.ap_bonus = 0.08 -- ;\n"
        "WHERE (entry >= 52472 && entry < 52473) || entry IN (1, 2);;",
        "/*!40000 UPDATE spell_bonus_data SET ap_bonus = IF(entry = 52472, 0.08, ap_bonus) */;",
        "DELIMITER //\nUPDATE spell_bonus_data SET ap_bonus = CASE entry WHEN 52472 THEN 0.08 ELSE ap_bonus END//",
    ],
)
def test_each_way_to_write_a_coefficient(patch, text):
    result = patch(text)
    assert result.overrides == {CLAW: pytest.approx(0.08)}
    assert result.statements[-1].status == "applied"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_strength_reaches_the_pets_attack_power(patch, encoding):
    result = patch(f"-- Stärke\r\n\r\nUPDATE `pet_levelstats` SET `str` = 331 {AT_80};\r\n", encoding)
    assert result.overrides == {STRENGTH: 331}
    assert (result.statements[0].line, result.statements[0].detail) == (3, "Hunter Pet level 80: str 192 to 331")
    before, after = (load("cat", each).pet.stats.attack_power.value for each in ({}, result.overrides))
    assert after - before == 2 * (331 - 192)


def test_halves_round_up_and_assignments_see_earlier_ones(patch):
    result = patch("UPDATE pet_levelstats SET str = str * 1.5, agi = str WHERE creature_entry = 1 AND level = 2")
    assert result.overrides == {"tuning.hunter_pet.level_2.strength": 35, "tuning.hunter_pet.level_2.agility": 35}


def test_a_row_for_rank_one_alone_is_flagged(patch):
    result = patch("UPDATE spell_bonus_data SET ap_bonus = 0.1 WHERE entry = 16827")
    assert result.overrides == {"tuning.claw.rank_1.ap_coefficient": 0.1}
    assert "each higher rank has its own row" in result.statements[0].detail


def test_ranks_without_a_row_read_rank_one(patch):
    text = f"DELETE FROM spell_bonus_data WHERE entry IN ({CLAWS});"
    result = patch(text + "INSERT INTO spell_bonus_data VALUES (16827, 0.119658, 0, 0.1, 0, '')")
    assert result.overrides == dict.fromkeys(EVERY_CLAW, 0.1)
    assert "reads rank 1's" in result.statements[0].detail


def test_a_bare_delete_is_a_change(patch):
    assert patch(f"DELETE FROM spell_bonus_data WHERE entry IN ({CLAWS})").overrides == dict.fromkeys(EVERY_CLAW, 0)
    assert patch(f"DELETE FROM pet_levelstats {AT_80}").overrides[STRENGTH] == 189


@pytest.mark.parametrize(
    ("text", "status", "why"),
    [
        ("UPDATE creature_template SET name = 'pet_levelstats'", "irrelevant", "creature_template"),
        ("UPDATE spell_bonus_data SET ap_bonus = 1 WHERE entry = 133", "irrelevant", "matches no row"),
        (f"UPDATE pet_levelstats SET mindmg = 90 {AT_80}", "irrelevant", "does not depend on min_dmg"),
        ("UPDATE spell_bonus_data SET dot_bonus = 1 WHERE entry = 52472", "irrelevant", "does not depend"),
        ("INSERT INTO backup SELECT * FROM pet_levelstats", "irrelevant", "backup"),
        ("CREATE TABLE backup LIKE pet_levelstats", "irrelevant", "backup"),
        ("INSERT INTO pet_levelstats VALUES (1) ON DUPLICATE KEY UPDATE str = VALUES()", "not understood", "empty"),
        ("UPDATE pet_levelstats " + "JOIN a " * 40 + "SET str = 1", "not understood", "joins"),
        ("UPDATE pet_levelstats SET str = " + "ARRAY[" * 40 + "1" + "]" * 40, "not understood", "square"),
        ("LOCK TABLES pet_levelstats WRITE", "irrelevant", "changes no row"),
        ("INSERT IGNORE INTO spell_bonus_data VALUES (52472, 0, 0, 1, 0, '')", "applied", "values that it had"),
        ("ALTER TABLE pet_levelstats DROP COLUMN str", "not understood", "only INSERT"),
        ("UPDATE pet_levelstats SET strr = 1", "not understood", "did you mean str"),
        ("UPDATE pet_levelstats SET str = 100 - level * 2", "not understood", "out of range"),
        ("UPDATE pet_levelstats SET str = 1 / 0", "not understood", "no usable number"),
        ("UPDATE spell_bonus_data SET ap_bonus = comments", "not understood", "comments is not known"),
        ("UPDATE pet_levelstats SET str = 1 LIMIT 1", "not understood", "LIMIT"),
        ("UPDATE x JOIN pet_levelstats p SET p.str = 1", "not understood", "joins"),
        ("SET @a = 1; SET @a = (SELECT 1 FROM x); UPDATE pet_levelstats SET str = @a", "not understood", "@a"),
        ("DELETE FROM spell_bonus_data WHERE comments LIKE '%Claw%'", "not understood", "not supported"),
        ("INSERT INTO spell_bonus_data VALUES (52472, 0)", "not understood", "2 values for 6 columns"),
        ("DELETE FROM pet_levelstats WHERE creature_entry = 1", "not understood", "no stats"),
        ("DELETE FROM creature\nUPDATE pet_levelstats SET str = 1", "not understood", "semicolon"),
        ("UPDATE x SET a = 'b; UPDATE pet_levelstats SET str = 1", "not understood", "never closed"),
        ("UPDATE spell_dbc SET EffectBasePoints_1 = 200 WHERE ID = 52472", "not understood", "names Claw"),
        ("UPDATE pet_levelstats SET str = " + "(" * 2000 + "1" + ")" * 2000, "not understood", "too deeply"),
    ],
    ids=lambda value: value[:50],
)
def test_what_changes_nothing_says_why(patch, text, status, why):
    result = patch(text)
    assert (result.overrides, result.statements[-1].status) == ({}, status)
    assert why in result.statements[-1].detail


@pytest.mark.slow
def test_scenarios_use_the_ranks_and_levels_touched(patch):
    documents = covering(
        patch("UPDATE spell_bonus_data SET ap_bonus = 0.1 WHERE entry IN (59883, 59886)").concerned, GAME
    )
    assert [document.name for document in documents] == ["cat-80", "cat-47"]
    assert [resolve(document).pet.attacks["rake"].spell.rank for document in documents] == [6, 3]
    everything = patch("UPDATE pet_levelstats SET str = str + 10, min_dmg = ROUND(min_dmg * 1.5)")
    documents = covering(everything.concerned, GAME)
    assert {"cat-20", "cat-40", "cat-60", "cat-80", "wolf-80"} <= {document.name for document in documents}
    for document in documents[::7]:
        before, after = (resolve(document, each).pet.stats.base for each in ({}, everything.overrides))
        assert after.strength == before.strength + 10


def test_a_written_patch_reads_back(patch):
    tuning = {CLAW: 0.0812, STRENGTH: 331}
    result = patch(as_sql(tuning | {"tuning.rake.tick_ap_coefficient": 0.02}, {}, GAME))
    assert result.overrides == tuning | {f"tuning.rake.rank_{rank}.tick_ap_coefficient": 0.02 for rank in range(1, 7)}
    assert {statement.status for statement in result.statements} == {"applied"}
    assert "`str` = 331 WHERE" in as_sql({"hunter_pet.level_80.strength": 330.6}, {}, GAME)


@pytest.mark.parametrize(
    "key",
    ["tuning.claw.cost", "owner.stamina", "tuning.cat.level_80.strength", "tuning.hunter_pet.level_80.weapon_max"],
)
def test_keys_that_sql_cannot_hold(key):
    with pytest.raises(ScenarioError, match="cannot be written as SQL"):
        as_sql({key: 100}, {}, GAME)


def test_endless_work_is_refused(patch, monkeypatch):
    monkeypatch.setattr("petbalance.scenarios.importers.sql.stock_replay.expressions.MOST_STEPS", 20_000)
    with pytest.raises(ScenarioError, match=r"patch\.sql: takes more than 20,000 steps"):
        patch("UPDATE pet_levelstats SET str = 5;" * 1000)


def test_a_dump_replaces_the_table(patch):
    columns = "`entry` int unsigned NOT NULL DEFAULT '0', direct_bonus float, dot_bonus float, ap_bonus float, "
    result = patch(
        "DROP TABLE IF EXISTS `spell_bonus_data`; /*!40101 SET @saved = @@character_set_client */;"
        f"CREATE TABLE `spell_bonus_data` ({columns} ap_dot_bonus float, comments varchar(255), PRIMARY KEY (entry)) "
        "ENGINE=InnoDB PACK_KEYS=0 COMMENT='a;b'; /*!40000 ALTER TABLE `spell_bonus_data` DISABLE KEYS */;"
        "INSERT INTO spell_bonus_data VALUES (16827, 0.119658, 0, 0.07, 0, 'Claw')"
    )
    assert [each.status for each in result.statements[1:]] == ["irrelevant"] * 3 + ["applied"]
    assert result.overrides["tuning.bite.rank_11.ap_coefficient"] == 0
    assert not any(".claw." in key for key in result.overrides)


def test_a_summons_weapon_comes_from_the_table(patch):
    result = patch("UPDATE pet_levelstats SET dmg_min = ROUND(min_dmg * 1.5) WHERE level = 80")
    # The Succubus' 350 becomes 525, above her maximum of 524, and the server swaps them.
    assert [result.overrides[f"tuning.succubus.level_80.weapon_{end}"] for end in ("min", "max")] == [524, 525]
    covered = {each.name for each in covering(result.concerned, GAME)}
    assert covered >= {"felguard-80", "felhunter-80", "imp-80", "succubus-80", "voidwalker-80", "infernal-80"}


def test_every_ability_has_a_scenario_that_feels_its_row(patch):
    result = patch("UPDATE spell_bonus_data SET ap_bonus = 0.5, ap_dot_bonus = 0.5")
    used = set()
    for document in covering(result.concerned, GAME):
        used |= resolve(document).pet.attacks.keys() if document.name.endswith("-80") else set()
    assert {key.split(".", 1)[1].partition(".rank_")[0] for key in result.overrides} - used <= {"intercept"}


def test_a_magic_ability_without_a_row_is_flagged(patch):
    result = patch("DELETE FROM spell_bonus_data WHERE entry IN (47964, 3110)")
    assert (result.overrides, result.statements[0].status) == ({}, "not understood")
